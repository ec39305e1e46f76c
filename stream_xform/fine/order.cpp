#include "stream_xform/fine/order.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/isa/datapath.h"

namespace sf95c::xform {
namespace {

using dc::Coefficients;
using dc::Dependence;
using ir::Expr;
using ir::wide;

bool fixes_order(const dc::Schedule& schedule, int loop) {
  const bool has_flow =
      std::ranges::count(schedule.dependences, Dependence::Kind::flow, &Dependence::kind) > 0;
  return std::ranges::any_of(schedule.dependences, [&](const Dependence& each) {
    if (each.kind == Dependence::Kind::repeat) return !schedule.use(each.store).access.moves_with(loop);
    if (!each.distance) return true;
    const std::int64_t distance = (*each.distance)[loop];
    return distance != 0 && (has_flow || schedule.use(each.store).access.subscript_of(loop) > 1 ||
                             std::abs(distance) > plan::thresholds::widest_shift);
  });
}

bool reads_counter(const MappedNest& nest, int part, int loop) {
  const Coefficients& transform = nest.schedule.parts[part].transform;
  for (int counter = 0; counter < transform.rows(); ++counter) {
    if (transform(counter, loop) != 0 && nest.members[part].live[counter]) return true;
  }
  return false;
}

/// The slices of an array are as far apart as their first elements.
bool slices_are_contiguous(const MappedNest& nest, int inner, int outer, const ir::Program& program) {
  const dc::Part& part = nest.schedule.parts.front();
  const ir::Changes nothing(program, {});
  return std::ranges::all_of(nest.body().elements, [&](const Element& each) {
    dc::Access access =
        dc::access_of(each.element, part.loops, nothing).transformed(part.transform, part.origin);
    return ir::constant_difference(access.stride(inner, program) * nest.schedule.trips[inner],
                                   access.stride(outer, program)) == 0;
  });
}

bool can_collapse(const MappedNest& nest, int inner, int outer, const Context& context) {
  const dc::Schedule& schedule = nest.schedule;
  if (schedule.trips[inner].integer() == 1 || schedule.trips[outer].integer() == 1) return false;
  const auto is_still = [&](const Dependence& each) {
    return each.kind == Dependence::Kind::repeat ||
           (each.distance && (*each.distance)[inner] == 0 && (*each.distance)[outer] == 0);
  };
  if (!std::ranges::all_of(schedule.dependences, is_still)) return false;
  for (int part = 0; part < std::ssize(schedule.parts); ++part) {
    for (const int loop : {inner, outer}) {
      if (ir::constant_difference(schedule.parts[part].trips[loop], schedule.trips[loop]) != 0) return false;
    }
  }
  for (const Site site : schedule.sites()) {
    const dc::Use& use = schedule.use(site);
    if (use.is_indexed) continue;
    if (use.access.rank() > std::ssize(use.element.operands())) {  // a private array, which no transfer moves
      if (use.feed && (use.feed->distance[inner] != 0 || use.feed->distance[outer] != 0)) return false;
      continue;
    }
    const Expr whole = use.access.stride(inner, context.program) * schedule.trips[inner];
    if (ir::constant_difference(whole, use.access.stride(outer, context.program)) != 0) return false;
    if (use.stores && !use.access.moves_with(inner)) return false;
  }
  return slices_are_contiguous(nest, inner, outer, context.program);
}

bool needs_counters(const MappedNest& nest, int inner, int outer) {
  for (int part = 0; part < std::ssize(nest.members); ++part) {
    if (reads_counter(nest, part, inner) || reads_counter(nest, part, outer)) return true;
  }
  return false;
}

void join_loops(dc::Schedule& schedule, int inner, int outer) {
  schedule.collapses.push_back({inner, outer, schedule.trips[inner]});
  const auto merge = [&](std::vector<Expr>& trips) {
    trips[inner] = trips[inner] * std::exchange(trips[outer], wide(1));
  };
  merge(schedule.trips);
  for (dc::Part& part : schedule.parts) {
    merge(part.trips);
    for (dc::Use& use : part.uses) {
      if (use.is_fixed()) continue;
      use.access.matrix.col(outer).setZero();
      std::erase_if(use.access.symbolic, [&](const auto& each) { return each.loop == outer; });
    }
  }
}

}  // namespace

void reverse(dc::Part& part, int loop) {
  const auto depth = std::ssize(part.trips);
  Coefficients change = Coefficients::Identity(depth, depth);
  change(loop, loop) = -1;
  std::vector<Expr> shift(depth, wide(0));
  shift[loop] = part.trips[loop] - wide(1);
  dc::transform(part, change, shift);
}

void permute(dc::Part& part, const std::vector<int>& from, const std::vector<int>& to) {
  Coefficients change = Coefficients::Zero(std::ssize(from), std::ssize(from));
  const std::vector<Expr> trips = part.trips;
  for (std::size_t number = 0; number < from.size(); ++number) {
    change(from[number], to[number]) = 1;
    part.trips[to[number]] = trips[from[number]];
  }
  dc::transform(part, change, std::vector(from.size(), wide(0)));
}

void turn_forward(MappedNest& nest) {
  dc::Schedule& schedule = nest.schedule;
  dc::Part& part = schedule.parts.front();
  for (int loop = 0; loop < schedule.depth(); ++loop) {
    if (part.transform(loop, loop) > 0 || fixes_order(schedule, loop)) continue;
    reverse(part, loop);
    for (Dependence& each : schedule.dependences) {
      if (each.distance) (*each.distance)[loop] *= -1;
    }
  }
}

std::optional<MappedNest> collapse(MappedNest nest, const Context& context) {
  dc::Schedule& schedule = nest.schedule;
  for (int inner = 0; inner < schedule.depth(); ++inner) {
    for (int outer = 0; outer < schedule.depth(); ++outer) {
      if (inner == outer || !can_collapse(nest, inner, outer, context)) continue;
      const bool divides = needs_counters(nest, inner, outer);
      if (divides && !(isa::clusters_can_compute(context.machine, ir::Op::divide, ir::Type::i32) &&
                       isa::clusters_can_compute(context.machine, ir::Op::multiply, ir::Type::i32)))
        continue;
      join_loops(schedule, inner, outer);
      if (divides) {
        nest.condition =
            ir::both(nest.condition, ir::combine(ir::Op::less, schedule.trips[inner],
                                                 wide(std::numeric_limits<std::int32_t>::max() / 2)));
      }
      return collapse(nest, context).value_or(nest);
    }
  }
  return std::nullopt;
}

}  // namespace sf95c::xform
