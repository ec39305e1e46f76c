#include "stream_xform/fine/order.h"

#include <algorithm>
#include <utility>

#include <numeric>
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

constexpr std::int64_t most_counted = std::numeric_limits<std::int32_t>::max() / 2;

bool fixes_order(const dc::Schedule& schedule, int loop) {
  const bool has_flow = std::ranges::any_of(schedule.dependences, [](const Dependence& each) {
    return each.kind == Dependence::Kind::flow || each.kind == Dependence::Kind::output;
  });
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

/// Whether no dependence runs along the loop, and all parts have the same iterations of it.
bool is_free(const dc::Schedule& schedule, int loop) {
  const auto is_still = [&](const Dependence& each) {
    return each.kind == Dependence::Kind::repeat || (each.distance && (*each.distance)[loop] == 0);
  };
  const auto is_alike = [&](const dc::Part& part) {
    return ir::constant_difference(part.trips[loop], schedule.trips[loop]) == 0;
  };
  return schedule.trips[loop].integer() != 1 && std::ranges::all_of(schedule.dependences, is_still) &&
         std::ranges::all_of(schedule.parts, is_alike);
}

bool can_divide(const Machine& machine) {
  return isa::clusters_can_compute(machine, ir::Op::divide, ir::Type::i32) &&
         isa::clusters_can_compute(machine, ir::Op::multiply, ir::Type::i32);
}

Expr fits_a_counter(const Expr& count) {
  return ir::combine(ir::Op::less, count, wide(most_counted));
}

/// For the loops from the innermost out. Nothing if the access runs on from each row to the next.
std::optional<dc::Lattice> lattice_of(const dc::Access& access, const std::vector<int>& loops,
                                      const std::vector<Expr>& trips, const ir::Program& program) {
  std::vector<Expr> strides(trips.size(), wide(0));
  std::int64_t unit = 0;
  bool is_contiguous = true;
  Expr next;
  for (const int loop : loops) {
    const Expr& stride = strides[loop] = ir::tidy(access.stride(loop, program));
    is_contiguous = is_contiguous && (!next || ir::constant_difference(next, stride) == 0);
    next = stride * trips[loop];
    unit = std::gcd(unit, stride.integer().value_or(isa::size_of(program.variables[access.array].type)));
  }
  if (is_contiguous) return std::nullopt;
  dc::Lattice lattice{std::move(strides), wide(unit), wide(0), wide(1)};
  for (const int loop : loops) {
    const Expr& pace = lattice.paces[loop] = lattice.paces[loop] / lattice.unit;
    lattice.first = lattice.first - ir::combine(ir::Op::min, pace, wide(0)) * (trips[loop] - wide(1));
    lattice.limit = lattice.limit + ir::apply(ir::Op::abs, {pace}) * (trips[loop] - wide(1));
  }
  return lattice;
}

bool can_collapse(const MappedNest& nest, int inner, int outer, const Context& context) {
  const dc::Schedule& schedule = nest.schedule;
  if (!is_free(schedule, inner) || !is_free(schedule, outer)) return false;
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

/// As in a transposition: each word would open another row of the DRAM, which the price of indices leaves
/// out, although another loop takes the words in order.
bool walks_across_rows(const dc::Access& access, int inner, const ir::Program& program) {
  const std::optional<std::int64_t> stride = access.stride(inner, program).integer();
  const std::int64_t bytes = isa::size_of(program.variables[access.array].type);
  if (stride && std::abs(*stride) <= plan::thresholds::widest_indexed_step * bytes) return false;
  for (int loop = 0; loop < access.loops(); ++loop) {
    if (loop != inner && access.subscript_of(loop) < access.subscript_of(inner) &&
        std::abs(access.coefficient(0, loop).integer().value_or(0)) == 1)
      return true;
  }
  return false;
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
      if (divides && !can_divide(context.machine)) continue;
      join_loops(schedule, inner, outer);
      if (divides) nest.condition = ir::both(nest.condition, fits_a_counter(schedule.trips[inner]));
      return collapse(nest, context).value_or(nest);
    }
  }
  return std::nullopt;
}

std::optional<MappedNest> collapse_by_index(MappedNest nest, Context& context) {
  dc::Schedule& schedule = nest.schedule;
  const std::vector<Site> sites = schedule.sites();
  std::vector<int> loops;
  for (int loop = schedule.depth() - 1; loop >= 0; --loop) {
    const auto repeats = [&](Site site) {
      return schedule.use(site).stores && !schedule.use(site).access.moves_with(loop);
    };
    if (is_free(schedule, loop) && std::ranges::none_of(sites, repeats)) loops.push_back(loop);
  }
  if (loops.size() < 2 || !nest.body().is_regular() || nest.form == MappedNest::Form::inner_nests ||
      !can_divide(context.machine) ||
      !isa::clusters_can_compute(context.machine, ir::Op::to_f32, ir::Type::i32))
    return std::nullopt;
  std::int64_t likely = 1;
  for (const int loop : loops)
    likely = std::min(likely * likely_trips(schedule, loop, context), most_counted);
  std::vector<Expr> tests = {nest.condition};
  for (const Site site : sites) {
    dc::Use& use = schedule.use(site);
    use.lattice = lattice_of(use.access, loops, schedule.trips, context.program);
    if (!use.lattice) continue;
    if (walks_across_rows(use.access, loops.front(), context.program)) return std::nullopt;
    tests.push_back(fits_a_counter(use.lattice->limit));
    for (int subscript = 0; subscript < use.access.rank(); ++subscript) {
      const auto moves_it = [&](int loop) { return use.access.coefficient(subscript, loop).integer() != 0; };
      const auto movers = std::ranges::count_if(loops, moves_it);
      std::int64_t& pace = use.access.matrix(subscript, loops.front());
      if (movers > 0 && (movers > 1 || pace == 0)) pace = 1;
    }
    std::erase_if(use.access.symbolic, [&](const auto& each) { return each.loop == loops.front(); });
  }
  for (const int outer : std::span(loops).subspan(1)) join_loops(schedule, loops.front(), outer);
  schedule.collapses.back().likely_trips = likely;
  const Expr& trips = schedule.trips[loops.front()];
  tests.push_back(fits_a_counter(trips));

  if (!schedule.collapses.back().inner_trips.is_constant())
    tests.push_back(ir::combine(ir::Op::less, trips, wide(most_indexed_points)));
  nest.condition = ir::all_of(tests);
  return schedule.has_lattices() ? std::optional(std::move(nest)) : std::nullopt;
}

}  // namespace sf95c::xform
