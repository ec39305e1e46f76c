#include "stream_xform/lower/lower.h"

#include <fmt/format.h>

#include <set>

#include <algorithm>

#include "core/ir/conditions.h"
#include "stream_xform/lower/kernel/slice_homes.h"
#include "stream_xform/lower/rings/ring_steps.h"
#include "stream_xform/lower/strips/coverage.h"
#include "stream_xform/lower/strips/host_work.h"
#include "stream_xform/lower/strips/strip_order.h"
#include "stream_xform/organise/records.h"

namespace sf95c::xform {
namespace {

using Key = StreamKey::Kind;

class Lowerer {
 public:
  Lowerer(const MappedNest& nest, std::optional<plan::Coverage> coverage, dc::Matrix& matrix,
          Context& context)
      : nest_(nest),
        schedule_(nest.schedule),
        matrix_(matrix),
        context_(context),
        strips_(nest, std::move(coverage), context) {
    for (const Member& member : nest.members) bodies_.push_back(member.body.get());
  }

  Result<Lowered> run(Lowering how, Swizzles& swizzles) {
    if (!strips_.obstacle) organise();
    if (strips_.obstacle) return *strips_.obstacle;
    StageCalls calls(strips_, *bodies_.front(), slices_, how, swizzles);
    for (const LoopBody* body : bodies_) add_host_work(*body, strips_);
    schedule_.lags ? stencil::add_ring_steps(ring_layout_, strips_, calls, matrix_) : add_steps(calls);
    if (!strips_.obstacle) require_descriptors();
    if (strips_.obstacle) return *strips_.obstacle;
    order_strips(strips_);
    if (!calls.cut_for().empty()) {
      std::set<const isa::Kernel*> kernels;
      for (const plan::KernelCall* call : strips_.loop.calls()) {
        if (!call->is_relay) kernels.insert(call->kernel.get());
      }
      strips_.loop.give_up({fmt::format("it is cut into {} kernels", kernels.size()), calls.cut_for()});
    }
    return Lowered{std::move(strips_.loop), ir::all_of(strips_.tests), homes(calls),
                   calls.registers_used(),  strips_.scratchpad_words,  std::move(ring_layout_)};
  }

 private:
  std::vector<Home> homes(const StageCalls& calls) const {
    if (schedule_.lags) return homes_of(nest_, ring_layout_.rings);
    std::vector<Home> all = homes_of(nest_, groups_, slices_);
    for (std::size_t number = 0; number < groups_.groups.size(); ++number) {
      if (buffers_[number].port.filled || buffers_[number].port.drained)
        all[number].place = Home::Place::scratchpad;
    }
    for (std::size_t number = 0; number < slices_.size(); ++number) {
      if (calls.is_in_scratchpad(static_cast<int>(number)))
        all[groups_.groups.size() + number].place = Home::Place::scratchpad;
    }
    return all;
  }

  void organise() {
    if (schedule_.lags) {
      ring_layout_.rings = find_rings(schedule_);
      return;
    }
    const LoopBody& first = nest_.body();
    const bool merges = context_.passes.has(Pass::packing) && schedule_.layout != dc::Layout::unshared &&
                        std::ranges::count_if(first.accesses, &BodyAccess::is_indexed) > 1;
    if (merges || !first.effects.empty()) bodies_.front() = &own_body_.emplace(first);
    if (merges) merge_gathers(own_body_.value(), context_.program);
    if (!first.effects.empty()) {
      Result<Slices> slices = find_slices(own_body_.value(), schedule_, nest_.form, matrix_, context_);
      if (!slices) return strips_.refuse(slices.obstacle());
      slices_ = std::move(slices->slices);
      strips_.tests = std::move(slices->tests);
      note_likely_counts();
      if (slices->widest_tile) {
        plan::Axis& across = strips_.axis(schedule_.across());
        across.size = across.unit = *slices->widest_tile;
      }
      if (slices->most_words) {
        strips_.loop.notes.push_back(fmt::format(
            "this holds if an iteration walks at most {} elements of each array", *slices->most_words));
      }
    }
    Result<Groups> groups = find_groups(nest_, context_);
    if (!groups) return strips_.refuse(groups.obstacle());
    groups_ = std::move(*groups);
    if (const std::optional<Obstacle> obstacle =
            why_not_worth_lowering(schedule_, groups_, slices_, context_.machine))
      strips_.refuse(*obstacle);
  }

  void note_likely_counts() {
    const auto note = [&](const ir::Expr& count, std::int64_t most) {
      if (!count.is_constant()) strips_.loop.likely_counts.emplace_back(count, most);
    };
    for (const Slice& each : slices_) {
      const std::int64_t typical = context_.model.size * each.fields;
      note(each.words, each.is_capped ? typical : std::min(each.most_words, typical));
    }
    for (const InnerLoop& each : nest_.body().loops)
      note(each.trips, std::min(room_for_trips(*each.source, context_.program), context_.model.size));
  }

  void add_steps(StageCalls& calls) {
    lay_out_buffers(calls);
    if (strips_.obstacle) return;
    if (!strips_.lattices.empty()) calls.add(build_index_stage(strips_));

    // The host of a single loop may have to wait for a gather, so it sends each load just before its kernel.
    std::vector<Move> loads;
    for (const Buffers& each : buffers_) std::ranges::copy(each.loads, std::back_inserter(loads));
    if (schedule_.skew > 0) put_free_loads_first(loads, schedule_);
    for (const Move& load : loads)
      strips_.loop.coverage || load.transfer.indices ? calls.defer(load)
                                                     : strips_.add_transfer(load.transfer, load.sites);
    for (const Stage& stage : groups_.stages) {
      if (!strips_.obstacle) calls.add(source_of(stage));
    }
    if (strips_.obstacle) return;
    add_stores();
    calls.indexed().add_stores();
  }

  void lay_out_buffers(StageCalls& calls) {
    buffers_ = lay_out(groups_, strips_);
    for (std::size_t number = 0; number < buffers_.size() && !strips_.obstacle; ++number) {
      const Group& group = groups_.groups[number];
      for (Move& store : buffers_[number].stores) {
        if (must_delay(group, groups_, strips_)) store.transfer.turn = plan::Transfer::Turn::delayed;
      }
    }
    for (const Slice& slice : slices_) {
      Buffers& own = buffers_.emplace_back(lay_out(slice, strips_));
      for (std::vector<Move>* moves : {&own.loads, &own.stores}) {
        if (slice.pick && !moves->empty()) calls.indexed().pick(*slice.pick, moves->front().transfer);
      }
    }
  }

  void add_stores() {
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
      // A part with more iterations than the strips stores its last few again.
      const bool repeats = number < groups_.groups.size() && schedule_.runs_rounds() &&
                           std::ranges::any_of(groups_.groups[number].halo.high, std::identity{});
      for (Move& store : buffers_[number].stores) {
        if (repeats)
          store.transfer.conflicts.push_back({plan::same_loop, static_cast<int>(strips_.loop.steps.size())});
        strips_.add_transfer(std::move(store.transfer), store.sites);
      }
    }
  }

  void require_descriptors() {
    const plan::StripLoop& loop = strips_.loop;
    if (loop.has_conditional_transfers() && std::ssize(loop.buffers) > context_.machine.srf.descriptors) {
      strips_.refuse({fmt::format("with conditional streams, each of its {} streams needs a descriptor",
                                  loop.buffers.size()),
                      "see srf.descriptors"});
    }
  }

  StageSource source_of(const Stage& stage) {
    StageSource source = build_stage(stage, bodies_, groups_, buffers_, strips_);
    for (int number = 0; number < std::ssize(slices_); ++number) {
      const Buffers& own = buffers_[groups_.groups.size() + number];
      if (!own.inputs.empty()) source.streams[{Key::slice, number, slice_as_loaded}] = own.inputs.front();
      if (!own.outputs.empty()) source.streams[{Key::slice, number, slice_as_stored}] = own.outputs.front();
    }
    return source;
  }

  const MappedNest& nest_;
  const dc::Schedule& schedule_;
  dc::Matrix& matrix_;
  Context& context_;
  StripBuilder strips_;
  std::vector<const LoopBody*> bodies_;
  std::optional<LoopBody> own_body_;  ///< The first, if its gathers or slices are organised.
  Groups groups_;
  std::vector<Slice> slices_;
  std::vector<Buffers> buffers_;  ///< Of the groups, and then of the slices.
  stencil::RingLayout ring_layout_;
};

}  // namespace

Result<Lowered> lower(const MappedNest& nest, Lowering how, dc::Matrix& matrix, Context& context,
                      Swizzles& swizzles) {
  if (nest.share == MappedNest::Share::all)
    return Lowerer(nest, std::nullopt, matrix, context).run(how, swizzles);

  // The loop may change what its bounds were made of, so the strips count from copies of them.
  plan::Coverage coverage = cover(nest.body(), nest.schedule.statements.front(), context.program);
  coverage.condition = ir::both(coverage.condition, ir::all_of(nest.tests));
  MappedNest own = nest;
  dc::Part& part = own.schedule.parts.front();
  part.origin = {ir::convert(coverage.first, ir::Type::i64)};
  if (part.run_time_step) part.run_time_step = coverage.step;
  dc::place_uses(part, own.schedule.host_loops, matrix);
  return Lowerer(own, std::move(coverage), matrix, context).run(how, swizzles);
}

}  // namespace sf95c::xform
