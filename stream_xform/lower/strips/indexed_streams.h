// The streams of gathers, scatters, tables and updates. They are made when a kernel first asks for them,
// since a gather can start only after the kernel that writes its indices.
#pragma once

#include "stream_xform/lower/kernel/kernel_builder.h"
#include "stream_xform/lower/strips/buffers.h"

namespace sf95c::xform {

class IndexedStreams {
 public:
  /// Adds a kernel that no cut can help.
  using Place = std::function<void(KernelDraft)>;

  /// `body` is that of the schedule's one part.
  IndexedStreams(const LoopBody& body, StripBuilder& strips, Place place)
      : body_(body), strips_(strips), place_(std::move(place)) {}

  /// Gives the ports of the tables their sizes.
  void describe_tables(KernelSource& kernel) const;

  std::string name_of(StreamKey key) const;

  /// For an input that no kernel has written, this first adds the steps that fill it.
  plan::Stream stream_of(StreamKey key, bool is_input);

  /// Makes the transfer of a slice take each record from where the access's index says.
  void pick(int number, plan::Transfer& slice);
  /// With the kernels of the updates whose old values nothing has asked for.
  void add_stores();

 private:
  ir::Expr length() const { return strips_.length_of(strips_.schedule.across()); }
  ir::Expr first_counter() const;
  void fetch(StreamKey key);
  void add_update(int number, bool returns_old_values);
  void limit_strips(std::int64_t iterations);
  plan::Stream add_buffer(StreamKey key);
  plan::Transfer transfer_of(StreamKey key, bool is_store);
  void add_table_transfer(int number, bool is_store);
  void add_transfer(StreamKey key, bool is_store);
  bool follows_a_counter(NodeId index) const;

  const LoopBody& body_;
  StripBuilder& strips_;
  Place place_;
  std::map<StreamKey, plan::Stream> streams_;
};

}  // namespace sf95c::xform
