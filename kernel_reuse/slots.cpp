#include "kernel_reuse/slots.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/time_model/time_model.h"
#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "stream_xform/search/expected_reuse.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;

/// How the strips of one load are numbered.
struct Slots {
  const ir::Stmt* host_loop = nullptr;
  Expr number = wide(0);
  Expr count = wide(1);               ///< At most, while the strips are full.
  Expr strips = wide(1);              ///< In the present run.
  Expr words;                         ///< Of each.
  Expr is_repeated = ir::integer(0);  ///< An earlier strip of this run has loaded the same.
  double likely_words = 1;            ///< Of all.
  double uses = 1;                    ///< Of each in one run.
};

/// Without a host loop, the slots serve only the axes inside the first that does not move the load.
Slots slots_of(const plan::Transfer& load, const plan::StripLoop& loop, const xform::Context& context) {
  Slots slots{.host_loop = xform::repeating_loop(load, loop, context.program),
              .words = loop.buffers[load.data.buffer].words};
  const std::vector<std::int64_t> extents = plan::likely_extents(loop);
  std::vector<std::int64_t> lengths = extents;
  bool has_begun = slots.host_loop != nullptr;
  for (int level = 0; level < loop.level_of(load); ++level) {
    const plan::Axis& axis = loop.axes[level];
    const double likely = std::ceil(static_cast<double>(extents[level]) / static_cast<double>(axis.size));
    lengths[level] = std::min(axis.size, extents[level]);
    slots.words = replaced(slots.words, axis.length, axis.full);
    if (!moves_with(load, axis, context.program)) {
      has_begun = has_begun || likely > 1;
      if (has_begun) slots.is_repeated = either(slots.is_repeated, ir::is_not_zero(axis.number));
      slots.uses *= likely;
    } else if (has_begun) {
      const Expr strips = (axis.end - axis.begin + axis.full - wide(1)) / axis.full;
      slots.number = slots.number * strips + axis.number;
      slots.strips = slots.strips * strips;
      slots.count = slots.count * (axis.extent ? (wide(*axis.extent - 1) + axis.full) / axis.full : strips);
      slots.likely_words *= likely;
    }
  }
  slots.words = round_up(slots.words, context.machine.block_words());
  slots.likely_words *= static_cast<double>(plan::evaluate(slots.words, loop, lengths).value());
  return slots;
}

std::optional<std::int64_t> at_full_size(const Expr& expr, const plan::StripLoop& loop) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(loop.axes.size());
  for (const plan::Axis& axis : loop.axes)
    sizes.push_back(std::min(axis.size, axis.extent.value_or(axis.size)));
  return plan::evaluate(expr, loop, sizes);
}

bool is_only_read(const plan::Transfer& load, const plan::StripLoop& loop, const ir::Program& program) {
  return !load.indices && !(load.is_table() && loop.level_of(load) > 0) &&
         std::ranges::none_of(loop.transfers(), [&](const plan::Transfer* each) {
           return each->is_store && ir::may_alias(program, each->array(), load.array());
         });
}

}  // namespace

std::vector<Candidate> slot_candidates(const plan::Region& region, xform::Context& context) {
  std::vector<Candidate> candidates;
  for (const plan::StripLoop& loop : region.loops) {
    for (int step = 0; step < std::ssize(loop.steps) && !loop.is_spare && !loop.time_tile && !loop.stop;
         ++step) {
      const auto* load = std::get_if<plan::Transfer>(&loop.steps[step]);
      if (load == nullptr || !is_only_read(*load, loop, context.program)) continue;
      const Slots slots = slots_of(*load, loop, context);
      if (slots.host_loop == nullptr && slots.uses <= 1) continue;
      Candidate candidate{.kind = SlotsCandidate{loop.id, step, slots.uses > 1},
                          .array = load->array(),
                          .scope = slots.host_loop != nullptr ? ir::Statements(slots.host_loop, 1)
                                                              : statements_of(loop, region),
                          .words = at_full_size(slots.count * slots.words, loop),
                          .likely_words = std::llround(std::min(slots.likely_words, 0x1p40)),
                          .is_whole_stream = true};
      candidate.saved_cycles = cycles_spent(*load, loop, candidate.scope, context.model) -
                               cycles_spent(*load, loop, {}, context.model) / slots.uses;
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

std::optional<Refusal> add_resident(const SlotsCandidate& kind, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context) {
  plan::StripLoop& loop = region.loop(kind.loop);
  auto& load = std::get<plan::Transfer>(loop.steps[kind.step]);
  if (is_taken(load, loop)) return Refusal::already_kept;
  const Slots slots = slots_of(load, loop, context);
  const std::optional<std::int64_t> all = at_full_size(slots.count * slots.words, loop);
  plan::Resident resident{.array = candidate.array, .scope = candidate.scope, .words = words};
  const std::string name = ir::to_source(load.element(), context.program);
  resident.remark = all && *all <= words
                        ? fmt::format("{} stays in the SRF through this loop", name)
                        : fmt::format("some strips of {} stay in the SRF through this loop", name);
  Expr is_loaded = slots.is_repeated;
  if (slots.host_loop != nullptr) {
    const Expr has_run = new_flag("has_run", context.program);
    region.resident_copies.push_back({.at = slots.host_loop, .afterwards = {setting(has_run, 0)}});
    loop.afterwards.push_back(resident.when_warm.emplace_back(setting(has_run, 1)));
    is_loaded = either(is_loaded, has_run);
  }

  const Expr kept = wide(words) / slots.words;
  const Expr among = ir::combine(Op::max, slots.strips, kept);
  const auto kept_before = [&](const Expr& strip) { return (strip * kept + among / wide(2)) / among; };
  const Expr slot = kept_before(slots.number);
  const Expr has_slot = ir::combine(Op::less, slot, kept_before(slots.number + wide(1)));
  plan::Buffer& buffer = loop.buffers[load.data.buffer];

  buffer.in_resident = {static_cast<int>(region.residents.size()), has_slot, slot * slots.words, slot};
  if (!all || *all > words) buffer.in_resident->turn = slots.number - slot;
  if (all)
    buffer.words = ir::select(ir::combine(Op::less_equal, slots.count * slots.words, wide(words)), wide(0),
                              ir::convert(buffer.words, ir::Type::i64));
  load.is_needed = ir::logical_not(ir::both(has_slot, is_loaded));
  load.kept_share = std::min(static_cast<double>(words) / slots.likely_words, 1.0) *
                    (slots.host_loop != nullptr ? 1 : 1 - 1 / slots.uses);
  if (all && slots.uses == 1) load.slot_words = words;
  region.residents.push_back(std::move(resident));
  return std::nullopt;
}

std::optional<std::int64_t> best_words_for(const SlotsCandidate& kind, const Candidate& candidate,
                                           std::int64_t room, const plan::Region& region,
                                           xform::Context& context) {
  if (!candidate.words || kind.repeats_within_a_run) return std::nullopt;
  plan::StripLoop sized = region.loop(kind.loop);
  std::get<plan::Transfer>(sized.steps[kind.step]).may_stay = true;
  if (!strips::fit_sizes(sized, room, context.wishes, context.model)) return std::nullopt;
  return room - plan::srf_words(sized, context.machine);
}

}  // namespace sf95c::reuse
