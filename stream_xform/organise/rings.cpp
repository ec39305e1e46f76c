#include "stream_xform/organise/rings.h"

#include <algorithm>

#include "dc_matrix/lags.h"

namespace sf95c::xform {

ir::Expr Rings::lag(const ir::Expr& depth) const {
  return ir::wide(last_lag) + (depth - ir::wide(1)) * ir::wide(step);
}

ir::Expr Rings::window(const ir::Expr& depth, int kind) const {
  ir::Expr widest = ir::wide(0);
  for (const auto& [field, ring] : of_field) {
    if (ring.kind() != kind) continue;
    widest = ir::combine(ir::Op::max, widest,
                         ir::wide(ring.reach) + (depth - ir::wide(1)) * ir::wide(step + ring.shifts.back()));
  }
  return widest;
}

std::int64_t Rings::count(int kind) const {
  return std::ranges::count(of_field, kind, [](const auto& each) { return each.second.kind(); });
}

Rings find_rings(const dc::Schedule& schedule) {
  const dc::Lags& lags = schedule.lags.value();
  Rings rings{.step = lags.step, .last_lag = std::ranges::max(lags.parts)};
  for (const Site site : schedule.sites()) {  // the stores of a part follow its loads
    const dc::Use& use = schedule.use(site);
    if (!use.loads && !use.stores) continue;
    Ring& ring = rings.of_field[use.ring];
    ring.shifts.resize(schedule.parts.size() + 1);
    if (use.stores) {
      for (std::int64_t& later : std::span(ring.shifts).subspan(site.part + 1)) later += lags.shifts.at(site);
      ring.lag = lags.parts[site.part];
    }
    ring.reach = std::max(ring.reach, lags.parts[site.part] + ring.shifts.back() - dc::first_slice(use));
  }
  return rings;
}

std::array<std::int64_t, 2> halos(const MappedNest& nest, int axis, std::int64_t depth) {
  std::map<int, std::array<std::int64_t, 2>> stale;  // by ring
  std::array<std::int64_t, 2> widest = {};
  for (std::int64_t step = 0; step < depth; ++step) {
    for (int part = 0; part < std::ssize(nest.members); ++part) {
      const std::vector<dc::Use>& uses = nest.schedule.parts[part].uses;
      const Dataflow& flow = nest.body(part).flow;
      std::array<std::int64_t, 2> outputs = {};
      for (NodeId id = 0; id < flow.size(); ++id) {
        if (flow[id].kind != Node::Kind::load || !nest.members[part].live[id]) continue;
        const dc::Use& use = uses[flow[id].access];
        const std::int64_t offset = axis == stencil::x ? flow[id].offset : dc::row_of(use);
        outputs = {std::max(outputs[0], stale[use.ring][0] - offset),
                   std::max(outputs[1], stale[use.ring][1] + offset)};
      }
      for (const dc::Use& use : uses) {
        if (use.stores) stale[use.ring] = outputs;
      }
      widest = {std::max(widest[0], outputs[0]), std::max(widest[1], outputs[1])};
    }
  }
  return widest;
}

}  // namespace sf95c::xform
