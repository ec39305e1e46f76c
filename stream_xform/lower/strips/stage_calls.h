#pragma once

// Every kernel of a schedule enters its strip loop here, whatever the homes of its streams.

#include "stream_xform/lower/strips/indexed_streams.h"
#include "stream_xform/lower/strips/kernel_call.h"
#include "stream_xform/lower/strips/stages.h"

namespace sf95c::xform {

struct Lowering {
  Effort effort = Effort::sketch;
  /// Microcontroller registers are taken in turn, so that neighbouring loops keep theirs.
  int first_register = 0;
};

/// What does not fit the machine is refused through the strips.
class StageCalls {
 public:
  /// `first` is the body of the first part, which is the only one if it has gathers or slices.
  StageCalls(StripBuilder& strips, const LoopBody& first, const std::vector<Slice>& slices, Lowering how,
             Swizzles& swizzles);

  /// The load is sent just before the first kernel that reads it.
  void defer(Move load) { deferred_.push_back(std::move(load)); }

  /// Cuts the stage's work into as few kernels as fit.
  void add(StageSource source);

  /// A kernel that has no body behind it. `source` has only its streams.
  void add(KernelDraft draft, StageSource source);

  IndexedStreams& indexed() { return indexed_; }

  /// The key of the machine for want of which some stage has been cut; empty if none has.
  const std::string& cut_for() const { return cut_for_; }

  int registers_used() const { return calls_.registers_used(); }
  bool is_in_scratchpad(int slice) const { return in_scratchpad_.contains(slice); }

 private:
  KernelDraft draft_of(const WorkList& work, int begin, int end);
  KernelDraft best_unrolled(const WorkList& work, int begin, int end);
  void place_update(KernelDraft draft);
  [[nodiscard]] Refusal place(KernelDraft draft);
  void require_old_values(const std::vector<StreamKey>& keys);
  void name_streams(KernelDraft& draft) const;
  std::string name_of(StreamKey key) const;
  plan::Stream stream_of(StreamKey key, bool is_input);
  plan::Stream add_passing_buffer(StreamKey key);

  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  Context& context_;
  const LoopBody& first_;
  const std::vector<Slice>& slices_;
  Swizzles& swizzles_;
  CallBuilder calls_;
  IndexedStreams indexed_;
  std::vector<Move> deferred_;
  std::string cut_for_;
  std::set<int> in_scratchpad_;   ///< The slices that some kernel keeps there.
  StageSource source_;            ///< The present one.
  std::optional<WorkList> work_;  ///< Its work, if it has a body.
  std::set<int> overwritten_;     ///< The rings that its kernels so far write.
};

}  // namespace sf95c::xform
