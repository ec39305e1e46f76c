#include "stream_xform/lower/lower.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "stream_xform/lower/kernel/slice_homes.h"
#include "stream_xform/lower/strips/coverage.h"
#include "stream_xform/lower/strips/host_work.h"
#include "stream_xform/lower/strips/indexed_streams.h"
#include "stream_xform/lower/strips/stages.h"
#include "stream_xform/lower/strips/strip_order.h"
#include "stream_xform/organise/homes.h"
#include "stream_xform/organise/records.h"

namespace sf95c::xform {
namespace {

using Key = StreamKey::Kind;

std::vector<Reduction> reductions_of(const MappedNest& nest) {
  std::vector<Reduction> all;
  for (const Member& member : nest.members)
    std::ranges::copy(member.body->reductions, std::back_inserter(all));
  return all;
}

class Lowerer {
 public:
  Lowerer(const MappedNest& nest, std::optional<plan::Coverage> coverage, Lowering how, dc::Matrix& matrix,
          Context& context, Swizzles& swizzles)
      : nest_(nest),
        schedule_(nest.schedule),
        matrix_(matrix),
        context_(context),
        swizzles_(swizzles),
        strips_(nest, std::move(coverage), context),
        reductions_(reductions_of(nest)),
        calls_(strips_.loop, reductions_, context, how.first_register, how.effort) {
    for (const Member& member : nest.members) bodies_.push_back(member.body.get());
  }

  Result<Lowered> run() {
    if (!strips_.obstacle) organise();
    if (!strips_.obstacle) lay_out_buffers();
    if (strips_.obstacle) return *strips_.obstacle;
    indexed_.emplace(*bodies_.front(), strips_,
                     [this](KernelDraft draft) { place_update(std::move(draft)); });
    // The host of a single loop may have to wait for a gather, so it sends each load just before its kernel.
    if (!strips_.loop.coverage) add_loads([](const Move&) { return true; });
    for (const Stage& stage : groups_.stages) {
      if (!strips_.obstacle) add_kernels(stage);
    }
    if (!strips_.obstacle) add_stores();
    if (!strips_.obstacle) require_descriptors();
    if (strips_.obstacle) return *strips_.obstacle;
    order_strips(strips_);
    return Lowered{std::move(strips_.loop), ir::all_of(strips_.tests), homes(), calls_.registers_used(),
                   strips_.scratchpad_words};
  }

 private:
  std::vector<Home> homes() const {
    std::vector<Home> all = homes_of(nest_, groups_, slices_);
    for (std::size_t number = 0; number < groups_.groups.size(); ++number) {
      if (buffers_[number].port.filled || buffers_[number].port.drained)
        all[number].place = Home::Place::scratchpad;
    }
    for (std::size_t number = 0; number < slices_.size(); ++number) {
      if (in_scratchpad_.contains(static_cast<int>(number)))
        all[groups_.groups.size() + number].place = Home::Place::scratchpad;
    }
    return all;
  }

  void organise() {
    const LoopBody& first = nest_.body();
    const bool merges = context_.passes.has(Pass::packing) && schedule_.layout != dc::Layout::unshared &&
                        std::ranges::count_if(first.accesses, &BodyAccess::is_indexed) > 1;
    if (merges || !first.effects.empty()) bodies_.front() = &own_body_.emplace(first);
    if (merges) merge_gathers(own_body_.value(), context_.program);
    if (!first.effects.empty()) {
      Result<Slices> slices = find_slices(own_body_.value(), schedule_, matrix_, context_);
      if (!slices) return strips_.refuse(slices.obstacle());
      slices_ = std::move(slices->slices);
      strips_.tests = std::move(slices->tests);
      if (slices->most_words) {
        strips_.loop.notes.push_back(fmt::format(
            "if an iteration walks over {} elements of an array, the host starts the inner loops instead",
            *slices->most_words));
      }
    }
    Result<Groups> groups = find_groups(nest_, context_);
    if (!groups) return strips_.refuse(groups.obstacle());
    groups_ = std::move(*groups);
    if (const std::optional<Obstacle> obstacle =
            why_not_worth_lowering(schedule_, groups_, slices_, context_.machine))
      strips_.refuse(*obstacle);
  }

  void lay_out_buffers() {
    for (const LoopBody* body : bodies_) add_host_work(*body, strips_);
    buffers_ = lay_out(groups_, strips_);
    for (std::size_t number = 0; number < buffers_.size() && !strips_.obstacle; ++number) {
      const Group& group = groups_.groups[number];
      for (Move& store : buffers_[number].stores) {
        if (must_delay(group, groups_, strips_)) store.transfer.turn = plan::Transfer::Turn::delayed;
      }
    }
    for (const Slice& slice : slices_) buffers_.push_back(lay_out(slice, strips_));
  }

  template <class Test>
  void add_loads(Test&& is_due) {
    for (Buffers& each : buffers_) {
      std::erase_if(each.loads, [&](const Move& load) {
        if (is_due(load)) strips_.add_transfer(load.transfer, load.sites);
        return is_due(load);
      });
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
    indexed_.value().add_stores();
  }

  void require_descriptors() {
    const plan::StripLoop& loop = strips_.loop;
    if (loop.has_conditional_transfers() && std::ssize(loop.buffers) > context_.machine.srf.descriptors) {
      strips_.refuse({fmt::format("with conditional streams, each of its {} streams needs a descriptor",
                                  loop.buffers.size()),
                      "see srf.descriptors"});
    }
  }

  void add_kernels(const Stage& stage) {
    stage_ = &stage;
    source_ = build_stage(stage, bodies_, groups_, buffers_, strips_);
    source_.kernel.slices = slices_;
    if (bodies_.size() == 1) indexed_.value().describe_tables(source_.kernel);
    for (int number = 0; number < std::ssize(slices_); ++number) {
      const Buffers& own = buffers_[groups_.groups.size() + number];
      if (!own.inputs.empty()) source_.streams[{Key::slice, number, slice_as_loaded}] = own.inputs.front();
      if (!own.outputs.empty()) source_.streams[{Key::slice, number, slice_as_stored}] = own.outputs.front();
    }
    const WorkList work(source_.kernel.body);
    if (work.size() == 0) strips_.refuse({"nothing that it computes is used"});
    if (strips_.obstacle) return;
    const auto place_stretch = [&](int begin, int end) {
      return place(build_kernel(source_.kernel, work, begin, end, context_.machine, swizzles_));
    };
    // What a window passes from one iteration to the next cannot cross a cut.
    const bool has_windows = !schedule_.runs_rounds() && schedule_.along() != no_loop;
    const std::optional<Obstacle> obstacle = has_windows
                                                 ? place_stretch(0, work.size())
                                                 : split_into_kernels(work, context_.machine, place_stretch);
    if (obstacle) strips_.refuse(*obstacle);
  }

  void place_update(KernelDraft draft) {
    const ir::Expr& element = bodies_.front()->accesses[draft.streams.front().number].element;
    if (const std::optional<Obstacle> obstacle = place(std::move(draft))) {
      strips_.refuse({fmt::format("its update of {} does not fit the machine: {}",
                                  ir::to_source(element, context_.program), obstacle->cause),
                      {},
                      {element.location()}});
    }
  }

  /// It changes nothing if there is an obstacle.
  std::optional<Obstacle> place(KernelDraft draft) {
    const std::vector<StreamKey> keys = draft.streams;
    for (std::size_t i = 0; i < keys.size(); ++i) draft.graph.streams[i].name = name_of(keys[i]);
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
    strips_.loop.steps.emplace_back(std::move(*call));
    return std::nullopt;
  }

  std::string name_of(StreamKey key) const {
    if (const auto name = source_.names.find(key); name != source_.names.end()) return name->second;
    if (const auto known = source_.streams.find(key); known != source_.streams.end())
      return strips_.loop.buffers[known->second.buffer].name;
    if (key.kind == Key::slice)
      return context_.program.variables[slices_[key.number].element.variable()].name;
    return key.kind == Key::node ? fmt::format("value{}", key.number) : indexed_.value().name_of(key);
  }

  plan::Stream stream_of(StreamKey key, bool is_input) {
    if (const auto known = source_.streams.find(key); known != source_.streams.end()) {
      add_loads(
          [&](const Move& load) { return is_input && load.transfer.data.buffer == known->second.buffer; });
      return known->second;
    }
    if (key.kind != Key::node && key.kind != Key::slice) return indexed_.value().stream_of(key, is_input);
    const Run words = key.kind == Key::node ? Run{}
                                            : Run{.count = slices_[key.number].words,
                                                  .most = ir::wide(slices_[key.number].most_words)};
    const plan::Stream stream =
        strips_.add_buffer(name_of(key), passing_rectangle(stage_->halo, words, strips_), schedule_.depth());
    // Kernels run one at a time, so a second copy helps only one that waits for a gather.
    const bool waits = std::ranges::any_of(bodies_.front()->accesses, [](const BodyAccess& each) {
      return each.is_indexed() && each.loaded != no_node && each.way == BodyAccess::Way::transfer;
    });
    plan::Buffer& buffer = strips_.loop.buffers.back();
    buffer.depth = buffer.least_depth = waits && context_.passes.has(Pass::overlap) ? 2 : 1;
    return source_.streams[key] = stream;
  }

  const MappedNest& nest_;
  const dc::Schedule& schedule_;
  dc::Matrix& matrix_;
  Context& context_;
  Swizzles& swizzles_;
  StripBuilder strips_;
  std::vector<Reduction> reductions_;
  CallBuilder calls_;
  std::vector<const LoopBody*> bodies_;
  std::optional<LoopBody> own_body_;  ///< The first, if its gathers or slices are organised.
  Groups groups_;
  std::vector<Slice> slices_;
  std::set<int> in_scratchpad_;   ///< The slices that some kernel keeps there.
  std::vector<Buffers> buffers_;  ///< Of the groups, and then of the slices.
  std::optional<IndexedStreams> indexed_;
  const Stage* stage_ = nullptr;  ///< The present one.
  StageSource source_;
};

}  // namespace

Result<Lowered> lower(const MappedNest& nest, Lowering how, dc::Matrix& matrix, Context& context,
                      Swizzles& swizzles) {
  if (nest.share == MappedNest::Share::all)
    return Lowerer(nest, std::nullopt, how, matrix, context, swizzles).run();

  // The loop may change what its bounds were made of, so the strips count from copies of them.
  plan::Coverage coverage = cover(nest.body(), nest.schedule.statements.front(), context.program);
  coverage.condition = ir::both(coverage.condition, ir::all_of(nest.tests));
  MappedNest own = nest;
  dc::Part& part = own.schedule.parts.front();
  part.origin = {ir::convert(coverage.first, ir::Type::i64)};
  if (part.run_time_step) part.run_time_step = coverage.step;
  dc::place_uses(part, own.schedule.host_loops, matrix);
  return Lowerer(own, std::move(coverage), how, matrix, context, swizzles).run();
}

}  // namespace sf95c::xform
