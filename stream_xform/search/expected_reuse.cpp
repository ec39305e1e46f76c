#include "stream_xform/search/expected_reuse.h"

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "stream_xform/search/transfer_words.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::wide;

/// For the first load that every strip moves and a host loop repeats.
void expect_slots(plan::StripLoop& loop, const Context& context) {
  for (plan::Step& step : loop.steps) {
    auto* load = std::get_if<plan::Transfer>(&step);
    const auto moves_it = [&](const plan::Axis& axis) { return moves_with(*load, axis, context.program); };
    if (load == nullptr || load->is_store || !std::ranges::all_of(loop.axes, moves_it)) continue;
    load->may_stay = repeating_loop(*load, loop, context.program) != nullptr;
    if (load->may_stay) return;
  }
}

}  // namespace

const ir::Stmt* repeating_loop(const plan::Transfer& load, const plan::StripLoop& loop,
                               const ir::Program& program) {
  std::vector<Expr> parts = {load.base, load.stride, load.record_words, load.data.length};
  for (int level = 0; level < loop.level_of(load); ++level) {
    const plan::Axis& axis = loop.axes[level];
    parts.insert(parts.end(), {axis.begin, axis.end});
  }
  const auto repeats = [&](const ir::Stmt* host) {
    const ir::Changes changes(program, {host, 1});
    const auto is_steady = [&](const Expr& part) {
      return changes.is_invariant(in_source_terms(part, loop));
    };
    // The sizes of strips may follow from the extents of all axes.
    const auto keeps_its_extent = [&](const plan::Axis& axis) {
      return loop.level_of(load) == 0 || is_steady(axis.end - axis.begin);
    };
    return !changes.changes(load.array()) && !changes.moves(load.array()) &&
           std::ranges::all_of(parts, is_steady) && std::ranges::all_of(loop.axes, keeps_its_extent);
  };
  const auto found = std::ranges::find_if(loop.host_loops, repeats);
  return found != loop.host_loops.end() && !load.indices ? *found : nullptr;
}

std::optional<Slide> slide_of(const plan::Transfer& load, const plan::StripLoop& loop,
                              const Context& context) {
  const ir::Program& program = context.program;
  const auto* host = loop.host_loops.empty() ? nullptr : loop.host_loops.back()->as<ir::Do>();
  if (host == nullptr || loop.axes.size() != 1 || loop.stop || loop.has_conditional_transfers())
    return std::nullopt;
  const ir::Changes changes(program, {loop.host_loops.back(), 1});
  const plan::Axis& axis = loop.axes.front();
  if (is_one_run(program.variables[load.array()]).integer().value_or(0) == 0 || !can_be_kept(load, loop) ||
      !is_run(load) || changes.changes(load.array()) || changes.moves(load.array()) || !axis.extent ||
      !host->first.is_constant())
    return std::nullopt;
  const Expr start = replaced(words_before(in_source_terms(load.base, loop), program), axis.origin, wide(0));
  const std::optional<std::int64_t> first = ir::tidy(replaced(start, host->counter, host->first)).integer();
  const std::optional<std::int64_t> span =
      replaced(load.data.length, axis.length, wide(*axis.extent)).integer();
  const ir::Affine form = ir::affine_form(start);
  const std::int64_t hop = form.coefficient_of(host->counter) * host->step.integer().value_or(0);
  if (!first || *first < 0 || !span || form.terms.size() != 1 || hop <= 0) return std::nullopt;
  return Slide{*first, *span, hop};
}

void mark_expected_reuse(plan::StripLoop& loop, const Context& context) {
  if (loop.axes.size() > 1 && context.passes.has(Pass::partial_reuse)) expect_slots(loop, context);
  const std::int64_t small =
      plan::stream_capacity(context.machine) / plan::thresholds::expected_resident_parts;
  if (loop.axes.size() != 1 || loop.axes[0].extent.value_or(small + 1) > small) return;
  for (plan::Step& step : loop.steps) {
    auto* load = std::get_if<plan::Transfer>(&step);
    if (load == nullptr || load->is_store) continue;
    const std::optional<Slide> slide =
        context.passes.has(Pass::partial_reuse) ? slide_of(*load, loop, context) : std::nullopt;
    if (slide)
      load->kept_share =
          std::max(1 - static_cast<double>(slide->hop) / static_cast<double>(slide->span), 0.0);
    if (context.passes.has(Pass::whole_stream_reuse) &&
        repeating_loop(*load, loop, context.program) != nullptr)
      load->kept_share = 1;
  }
}

}  // namespace sf95c::xform
