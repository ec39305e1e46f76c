#include "stream_xform/lower/strips/strip_order.h"

#include <algorithm>

#include "dc_matrix/hazards.h"

namespace sf95c::xform {
namespace {

using dc::Dependence;

/// Whether a load from an array of records may move components that its references do not name.
bool spans_other_components(const plan::Transfer& load) {
  if (load.origins.size() == 1)
    return load.record_words.integer() != 1 && load.dealing == isa::Dealing::by_record;
  std::set<std::vector<std::optional<std::int64_t>>> fields;
  for (const plan::Origin& each : load.origins) {
    std::vector<std::optional<std::int64_t>> constants;
    for (const ir::Expr& subscript : each.element.operands()) constants.push_back(subscript.integer());
    if (!constants[0]) return true;
    fields.insert(std::move(constants));
  }
  return load.record_words.integer() != std::ssize(fields);
}

}  // namespace

bool must_delay(const Group& stored, const Groups& groups, StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const int across = schedule.across();
  const int along = schedule.along();
  if ((!schedule.runs_rounds() && along != no_loop) || schedule.use(stored.anchor).lattice) return false;
  std::int64_t back = 0;  // along the innermost axis
  bool reaches_back = false;
  bool reaches_sideways = false;
  for (const Group& loaded : groups.groups) {
    for (const Dependence& each : schedule.dependences) {
      if (!dc::relates(each, loaded.loads, stored.values)) continue;
      const dc::Access& anchor = loaded.fields > 1 ? schedule.use(each.other).access : loaded.access;
      const Vector gap = dc::distance(schedule.use(each.store).access, anchor).value();
      if (schedule.on_host(gap) != 0) continue;
      const auto behind = [&](int loop) { return loop == no_loop ? 0 : -gap[loop] - loaded.halo.low[loop]; };
      back = std::max(back, behind(along != no_loop ? along : across));
      reaches_back = reaches_back || behind(across) > 0 || behind(along) > 0;
      reaches_sideways =
          reaches_sideways || behind(across) != 0 || gap[across] + loaded.halo.high[across] != 0;
    }
  }
  if (!reaches_back) return false;
  if (along != no_loop && reaches_sideways) strips.axis(across).freedom = plan::Axis::Freedom::whole;
  plan::Axis& innermost = strips.loop.axes.back();
  if (back > innermost.size && innermost.freedom == plan::Axis::Freedom::fixed)
    strips.refuse({"its halo is deeper than a strip"});
  innermost.least = std::max(innermost.least, back);
  return back > 0;
}

void put_free_loads_first(std::vector<Move>& loads, const dc::Schedule& schedule) {
  const auto is_free = [&](const Move& load) {
    const ir::VariableId array = schedule.use(load.sites.front()).access.array;
    return std::ranges::none_of(schedule.sites(), [&](Site site) {
      return schedule.use(site).stores && schedule.use(site).access.array == array;
    });
  };
  const auto free =
      static_cast<int>(std::stable_partition(loads.begin(), loads.end(), is_free) - loads.begin());
  for (plan::Conflict bound{plan::same_loop, free}; bound.step < std::ssize(loads); ++bound.step) {
    for (Move& load : std::span(loads).first(free)) load.transfer.conflicts.push_back(bound);
  }
}

void order_strips(StripBuilder& strips) {
  std::vector<dc::Moved> moved;
  std::vector<int> steps;
  const auto transfer_at = [&](int step) -> plan::Transfer& {
    return std::get<plan::Transfer>(strips.loop.steps[step]);
  };
  for (const auto& [step, sites] : strips.sites) {
    const plan::Transfer& transfer = transfer_at(steps.emplace_back(step));
    moved.push_back({.array = transfer.array(),
                     .sites = sites,
                     .level = strips.loop.level_of(transfer),
                     .is_store = transfer.is_store,
                     .is_indexed = transfer.indices.has_value(),
                     .may_stray = transfer.may_stray(),
                     .is_by_record = transfer.dealing == isa::Dealing::by_record,
                     .spans_other_components = !transfer.is_store && spans_other_components(transfer)});
  }
  for (const auto& [later, earlier, level] : dc::find_hazards(moved, strips.schedule, strips.context.program))
    transfer_at(steps[later]).conflicts.push_back({plan::same_loop, steps[earlier], level});
}

}  // namespace sf95c::xform
