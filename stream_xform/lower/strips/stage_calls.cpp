#include "stream_xform/lower/strips/stage_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/quote.h"

namespace sf95c::xform {
namespace {

using Key = StreamKey::Kind;

std::vector<Reduction> reductions_of(const MappedNest& nest) {
  std::vector<Reduction> all;
  for (const Member& member : nest.members)
    std::ranges::copy(member.body->reductions, std::back_inserter(all));
  std::erase_if(all, [](const Reduction& each) { return each.log.has_value(); });
  return all;
}

}  // namespace

StageCalls::StageCalls(StripBuilder& strips, const LoopBody& first, const std::vector<Slice>& slices,
                       Lowering how, Swizzles& swizzles)
    : strips_(strips),
      schedule_(strips.schedule),
      context_(strips.context),
      first_(first),
      slices_(slices),
      swizzles_(swizzles),
      calls_(strips.loop, reductions_of(strips.nest), context_, how.first_register, how.effort),
      indexed_(first, strips, [this](KernelDraft draft) { place_update(std::move(draft)); }) {}

void StageCalls::add(StageSource source) {
  source_ = std::move(source);
  overwritten_.clear();
  source_.kernel.slices = slices_;
  if (std::ranges::any_of(first_.accesses, &BodyAccess::is_indexed)) indexed_.describe_tables(source_.kernel);
  WorkList& work = work_.emplace(source_.kernel.body);
  if (work.size() == 0) strips_.refuse({"nothing that it computes is used"});
  if (strips_.obstacle) return;
  const auto place_stretch = [&](int begin, int end) { return place(best_unrolled(work, begin, end)); };
  // What a window passes from one iteration to the next cannot cross a cut.
  const bool has_windows = !schedule_.runs_rounds() && schedule_.along() != no_loop;
  const bool may_pack = schedule_.runs_rounds() && schedule_.along() == no_loop && slices_.empty() &&
                        !source_.words && context_.passes.has(Pass::packing);
  if (has_windows) {
    if (const Refusal refusal = place_stretch(0, work.size())) strips_.refuse(*refusal);
    return;
  }
  const Result<std::string> lacks = split_into_kernels(work, context_.machine, may_pack, place_stretch);
  if (!lacks) return strips_.refuse(lacks.obstacle());
  if (cut_for_.empty()) cut_for_ = *lacks;
}

void StageCalls::add(KernelDraft draft, StageSource source) {
  source_ = std::move(source);
  name_streams(draft);
  if (const Refusal refusal = place(std::move(draft))) strips_.refuse(*refusal);
}

KernelDraft StageCalls::draft_of(const WorkList& work, int begin, int end) {
  KernelDraft draft = build_kernel(source_.kernel, work, begin, end, context_.machine, swizzles_);
  name_streams(draft);
  return draft;
}

/// An interval is a whole number of cycles, which wastes much of a short one. A loop without a count goes
/// through whole blocks, so its iterations may take several rounds.
KernelDraft StageCalls::best_unrolled(const WorkList& work, int begin, int end) {
  const Machine& machine = context_.machine;
  KernelShape& shape = source_.kernel.shape;
  shape.unrolled = 1;
  KernelDraft best = draft_of(work, begin, end);
  if (shape.serial.empty() || shape.serial.back().count) return best;
  const double port =
      static_cast<double>(std::ssize(best.streams) * strips_.clusters) / machine.peak_srf_words_per_cycle();
  double cycles = calls_.interval_of(best);
  for (shape.unrolled = 2; shape.unrolled * strips_.clusters <= machine.block_words() && cycles > port &&
                           shape.unrolled * cycles <= plan::thresholds::longest_unrolled_interval;
       shape.unrolled *= 2) {
    KernelDraft draft = draft_of(work, begin, end);
    const double own = calls_.interval_of(draft) / shape.unrolled;
    if (own >= cycles) continue;
    best = std::move(draft);
    cycles = own;
  }
  return best;
}

void StageCalls::place_update(KernelDraft draft) {
  const ir::Expr& element = first_.accesses[draft.streams.front().number].element;
  name_streams(draft);
  if (const Refusal refusal = place(std::move(draft))) {
    strips_.refuse({fmt::format("its update of {} does not fit the machine: {}",
                                ir::to_source(element, context_.program), refusal->cause),
                    {},
                    {element.location()}});
  }
}

/// It changes nothing if it refuses.
Refusal StageCalls::place(KernelDraft draft) {
  const std::vector<StreamKey> keys = draft.streams;
  const std::vector<isa::KernelStream> declared = draft.graph.streams;
  if (schedule_.runs_rounds() && slices_.empty() &&
      std::ranges::count(keys, Key::table, &StreamKey::kind) == 0)
    draft.scratchpad_words = 0;
  const int scratchpad_words = draft.scratchpad_words;
  const std::set<int> in_scratchpad = draft.slices_in_scratchpad;
  if (!in_scratchpad.empty() && !context_.passes.has(Pass::scratchpad))
    return Obstacle{"the arrays of its inner loops need the pass scratchpad"};
  Result<plan::KernelCall> call = calls_.call_of(std::move(draft));
  if (!call) return call.obstacle();
  for (std::size_t i = 0; i < keys.size(); ++i)
    call->streams.push_back(stream_of(keys[i], !declared[i].is_output));
  in_scratchpad_.insert(in_scratchpad.begin(), in_scratchpad.end());
  if (!slices_.empty()) strips_.scratchpad_words = std::max(strips_.scratchpad_words, scratchpad_words);
  if (schedule_.lags) require_old_values(keys);
  strips_.loop.steps.emplace_back(std::move(*call));
  return std::nullopt;
}

/// A ring is overwritten in place, so no later kernel of the stage may read it.
void StageCalls::require_old_values(const std::vector<StreamKey>& keys) {
  for (const Key kind : {Key::loaded, Key::stored}) {
    for (const StreamKey key : keys) {
      if (key.kind != kind || key.number >= std::ssize(source_.kernel.ports)) continue;
      const int ring = source_.kernel.ports[key.number].ring.value();
      if (overwritten_.contains(ring)) strips_.refuse({"a nest needs more streams than one kernel has"});
      if (kind == Key::stored) overwritten_.insert(ring);
    }
  }
}

void StageCalls::name_streams(KernelDraft& draft) const {
  for (std::size_t i = 0; i < draft.streams.size(); ++i)
    draft.graph.streams[i].name = name_of(draft.streams[i]);
}

std::string StageCalls::name_of(StreamKey key) const {
  if (const auto name = source_.names.find(key); name != source_.names.end()) return name->second;
  if (const auto known = source_.streams.find(key); known != source_.streams.end())
    return strips_.loop.buffers[known->second.buffer].name;
  if (key.kind == Key::slice) return context_.program.variables[slices_[key.number].element.variable()].name;
  return key.kind == Key::node ? fmt::format("value{}", key.number) : indexed_.name_of(key);
}

plan::Stream StageCalls::stream_of(StreamKey key, bool is_input) {
  const auto known = source_.streams.find(key);
  if (known == source_.streams.end())
    return key.kind == Key::node || key.kind == Key::slice ? add_passing_buffer(key)
                                                           : indexed_.stream_of(key, is_input);
  const auto load = std::ranges::find(deferred_, known->second.buffer,
                                      [](const Move& each) { return each.transfer.data.buffer; });
  if (is_input && load != deferred_.end()) {
    strips_.add_transfer(std::move(load->transfer), load->sites);
    deferred_.erase(load);
  }
  return known->second;
}

plan::Stream StageCalls::add_passing_buffer(StreamKey key) {
  const Run words = key.kind == Key::node ? Run{ir::wide(std::ssize(work_.value().record_of(key.number)))}
                                          : Run{.count = slices_[key.number].words,
                                                .most = ir::wide(slices_[key.number].most_words)};
  const Rectangle contents =
      source_.words ? Rectangle{.records = {source_.words}} : passing_rectangle(source_.halo, words, strips_);
  const plan::Stream stream =
      strips_.add_buffer(name_of(key), contents, static_cast<int>(strips_.loop.axes.size()));
  // Kernels run one at a time, so a second copy helps only one that waits for a gather.
  const bool waits = std::ranges::any_of(first_.accesses, [](const BodyAccess& each) {
    return each.way == BodyAccess::Way::picked ||
           (each.is_indexed() && each.loaded != no_node && each.way == BodyAccess::Way::transfer);
  });
  plan::Buffer& buffer = strips_.loop.buffers.back();
  buffer.depth = buffer.least_depth = waits && context_.passes.has(Pass::overlap) ? 2 : 1;
  return source_.streams[key] = stream;
}

}  // namespace sf95c::xform
