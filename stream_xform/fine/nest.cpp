#include "stream_xform/fine/nest.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/legality.h"
#include "stream_xform/body/analysis.h"
#include "stream_xform/body/support.h"
#include "stream_xform/body/tables.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;
using Kind = dc::Use::Kind;

/// The elements of a dimension that are `pace` apart, if something bounds them.
std::optional<std::int64_t> room_for_steps(const ir::Variable& array, int d, std::int64_t pace) {
  const ir::Dimension& bounds = array.dimensions[d];
  if (pace == 0 || !bounds.upper) return std::nullopt;
  if (const auto span = (bounds.upper - bounds.lower).integer()) return *span / pace + 1;
  return array.room.contains(d) ? std::optional((array.room.at(d) - 1) / pace + 1) : std::nullopt;
}

class NestAnalysis {
 public:
  NestAnalysis(const Band& band, dc::Matrix& matrix, Context& context)
      : band_(band),
        matrix_(matrix),
        context_(context),
        program_(context.program),
        changes_(matrix.dependences.changes_in(*band.loops.front())),
        schedule_(nest_.schedule) {}

  Result<MappedNest> run() {
    if (const std::optional<Obstacle> obstacle = obstacle_in_loops()) return *obstacle;
    schedule_ = {
        .statements = band_.source, .host_loops = band_.host_loops, .parts = {dc::part_of(band_.loops)}};
    schedule_.trips = part().trips;
    nest_.form = band_.form;
    nest_.share = band_.share;

    LoopBody body = convert();
    if (body.obstacle) return *body.obstacle;
    if (band_.form == MappedNest::Form::unrolled &&
        body.accesses.size() > plan::thresholds::most_unrolled_references)
      return Obstacle{
          fmt::format("with its inner loops unrolled, it would have {} streams", body.accesses.size())};
    const std::vector<bool> live = body.live_nodes();
    add_uses(body, live);
    dc::place_uses(part(), band_.host_loops, matrix_);
    require_steady_uses(body);
    require_one_name(body);
    if (body.obstacle) return *body.obstacle;

    const std::vector<Expr> safety = tests_of_safety(body, live);
    separate_private_copies();
    nest_.tests.insert(nest_.tests.end(), body.conditions.begin(), body.conditions.end());
    std::ranges::move(dc::find_dependences(schedule_, matrix_, band_.overlaps),
                      std::back_inserter(nest_.tests));
    for (const dc::Dependence& each : schedule_.dependences) {
      if (each.is_tested)
        body.notes.push_back(fmt::format(
            "this holds if no iteration reads as {} what an earlier one wrote, which the host tests",
            ir::to_source(schedule_.use(each.other).element, program_)));
    }
    std::vector<Expr> all = safety;
    all.insert(all.end(), nest_.tests.begin(), nest_.tests.end());
    nest_.condition = ir::all_of(all);
    nest_.members = {{std::make_shared<const LoopBody>(std::move(body)), live}};
    return std::move(nest_);
  }

 private:
  dc::Part& part() { return schedule_.parts.front(); }

  bool is_rectangular(const ir::Stmt* stmt) const {
    const ir::Do& loop = *stmt->as<ir::Do>();
    return changes_.is_invariant(loop.first) && changes_.is_invariant(loop.last) && loop.step.is_constant();
  }

  std::optional<Obstacle> obstacle_in_loops() const {
    dc::Nest all = band_.host_loops;
    all.insert(all.end(), band_.loops.begin(), band_.loops.end());
    ir::for_each_stmt(band_.source, [&](const ir::Stmt& each) {
      if (ir::is_loop(each)) all.push_back(&each);
    });
    if (std::optional<Obstacle> obstacle = host_directive(all, program_)) return obstacle;
    for (const ir::Stmt* stmt : band_.loops) {
      const auto* loop = stmt->as<ir::Do>();
      if (loop == nullptr)
        return Obstacle{"its trip count is not known when it starts",
                        "a DO loop with a counter could be streamed"};
      if (loop->step.integer() == 0) return Obstacle{"its step is zero"};
      if (band_.loops.size() > 1 && !is_rectangular(stmt)) {
        return Obstacle{fmt::format("the bounds of the loop at line {} change, or its step is no constant",
                                    stmt->location.line)};
      }
    }
    return std::nullopt;
  }

  /// Those that an inner loop walks, and the private ones that cannot be scalars.
  std::set<ir::VariableId> sliced_arrays() const {
    std::set<ir::VariableId> sliced;
    const auto add_moved = [&](ir::Statements statements, const auto& is_moved) {
      ir::for_each_use(program_, statements, [&](const Expr& node) {
        if (node.is_element() &&
            std::ranges::any_of(node.operands(), [&](const Expr& each) { return is_moved(node, each); }))
          sliced.insert(node.variable());
      });
    };
    const ir::Block& body = ir::body_of(*band_.loops.back());
    ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
      if (!ir::is_loop(stmt)) return;
      const ir::Changes& inner = matrix_.dependences.changes_in(stmt);
      add_moved({&stmt, 1},
                [&](const Expr&, const Expr& subscript) { return !inner.is_invariant(subscript); });
    });
    if (band_.privates.empty() || band_.common_loops > 0) return sliced;
    add_moved(body, [&](const Expr& node, const Expr& subscript) {
      const ir::Variable& array = program_.variables[node.variable()];
      return band_.privates.contains(node.variable()) &&
             (!subscript.is_constant() || ir::is_safe(node, program_).integer() != 1 || array.is_mixed());
    });
    return sliced;
  }

  LoopBody convert() {
    TableSizes sizes(band_.assumes_small_tables);
    const auto is_needed_after = [&](const Expr& home) {
      if (band_.is_needed_after) return band_.is_needed_after(home);
      return home.is_element() || context_.liveness.is_live_after(band_.source.back(), home.variable());
    };
    Conversion conversion{.sliced = sliced_arrays(),
                          .indexes_memory = band_.form == MappedNest::Form::inner_loops};
    if (band_.common_loops == 0) conversion.privates = band_.privates;
    LoopBody body =
        analyse_body(context_, band_.loops, changes_, std::move(conversion), is_needed_after, sizes);
    if (body.obstacle) return body;
    if (context_.passes.has(Pass::scratchpad)) use_tables(body, band_.loops, changes_, sizes, context_);
    watch_indices(body, context_.program);
    body.conditions.push_back(nest_.tables_fit = sizes.condition());
    add_scaled_homes(body);
    single_out_last_iteration(body);
    nest_.has_tables_of_unknown_size = sizes.has_unknown();
    return body;
  }

  void add_scaled_homes(LoopBody& body) {
    if (band_.share == MappedNest::Share::in_range || (band_.loops.size() == 1 && part().transform(0, 0) > 0))
      return;
    for (Reduction& each : body.reductions) {
      if (each.may_overflow)
        each.scaled_home = program_.scalar(
            context_.program.add({.name = "scaled", .type = each.home.type(), .is_temporary = true}));
    }
  }

  /// For the scalars that every iteration assigns. The largest of one term is that term, with all its bits.
  void single_out_last_iteration(LoopBody& body) {
    if (band_.share == MappedNest::Share::in_range || (band_.loops.size() == 1 && body.loops.empty())) return;
    Dataflow& flow = body.flow;
    const auto can_compute = [&](Op op, ir::Type type) {
      return isa::clusters_can_compute(context_.machine, op, type);
    };
    const auto can_test = [&](const ir::Stmt* loop) {
      return loop->as<ir::Do>()->counter.type() == ir::Type::i32 && is_rectangular(loop) &&
             can_compute(Op::equal, ir::Type::i32);
    };
    for (Reduction& each : body.reductions) {
      const ir::Type type = each.home.type();
      if (each.op != Op::copy || !flow.is_integer(each.condition, 1) || each.home.is_element() ||
          program_.variables[each.home.variable()].has_aliases || !can_compute(Op::max, type) ||
          !std::ranges::all_of(band_.loops, can_test))
        continue;
      NodeId is_last = each.condition;
      for (NodeId counter = 0; counter < std::ssize(band_.loops); ++counter) {
        const ir::Do& loop = *band_.loops[counter]->as<ir::Do>();
        const Expr last =
            ir::convert(ir::tidy(loop.first + (part().trips[counter] - wide(1)) * loop.step), ir::Type::i32);
        is_last = flow.both(is_last, flow.apply(Op::equal, {counter, flow.invariant(last)}));
      }
      const std::string name = ir::name_for_user(each.home.variable(), program_);
      each = {
          .home = program_.scalar(context_.program.add(
              {.name = "last", .type = type, .is_temporary = true, .meaning = "the last value of " + name})),
          .op = Op::max,
          .value = flow.select(is_last, each.value, flow.invariant(identity_of(Op::max, type))),
          .last_of = each.home};
    }
  }

  void add_uses(const LoopBody& body, const std::vector<bool>& live) {
    std::vector<dc::Use>& uses = part().uses;
    for (const BodyAccess& access : body.accesses) {
      uses.push_back({.element = access.element,
                      .kind = access.way == BodyAccess::Way::carried ? Kind::scanned
                              : access.is_update()                   ? Kind::updated
                                                                     : Kind::plain,
                      .loads = access.loaded != no_node && live[access.loaded],
                      .stores = access.stored != no_node,
                      .is_indexed = access.is_indexed(),
                      .first_write = access.first_write,
                      .last_read = access.last_read,
                      .delay = access.delay,
                      .first_place = access.first_place});
    }
    const auto add_fixed = [&](const Expr& element, Kind kind, bool is_written) {
      const auto is_it = [&](const dc::Use& each) {
        return each.is_fixed() && ir::same_element(each.element, element);
      };
      if (!body.privates.contains(element.variable()) && std::ranges::none_of(uses, is_it))
        uses.push_back({.element = element, .kind = kind, .loads = true, .stores = is_written});
    };
    for (const Reduction& each : body.reductions) {
      if (each.op == Op::copy || each.keeps_order || each.is_scanned || body.exit != no_node)
        add_fixed(each.home, Kind::ordered, true);
    }
    for (const Scalar& scalar : body.scalars) {
      if (!scalar.start) add_fixed(scalar.home, Kind::fixed, true);
    }
    for (const Expr& fixed : body.fixed_reads) add_fixed(fixed, Kind::fixed, false);
    for (const ir::Stmt* loop : band_.loops) add_fixed(loop->as<ir::Do>()->counter, Kind::fixed, false);
  }

  void require_steady_uses(LoopBody& body) {
    for (const dc::Use& use : part().uses) {
      if (use.is_fixed() || use.is_indexed) continue;
      const auto is_steady = [&](const dc::Access::Symbolic& each) {
        return changes_.is_invariant(each.coefficient);
      };
      // A single loop may change what its first bound was made of, since its strips count from a copy.
      const auto stays = [&](const Expr& offset) {
        return use.access.loops() == 1 || changes_.is_invariant(offset);
      };
      if (use.access.is_indirect() || !std::ranges::all_of(use.access.symbolic, is_steady) ||
          !std::ranges::all_of(use.access.offsets, stays)) {
        body.refuse({fmt::format("the subscripts of {} are not affine", ir::to_source(use.element, program_)),
                     {},
                     {use.element.location()}});
      }
    }
  }

  /// Slices are not among the uses, and the test of their loop has compared them only with other arrays.
  void require_one_name(LoopBody& body) {
    for (const Element& element : body.elements) {
      for (const dc::Use& use : part().uses) {
        if (!use.element.is_element() &&
            ir::may_alias(program_, use.element.variable(), element.element.variable())) {
          body.refuse({fmt::format("{} may be another name for {}", ir::to_source(use.element, program_),
                                   ir::to_source(element.element, program_))});
        }
      }
    }
  }

  std::vector<Expr> tests_of_safety(const LoopBody& body, const std::vector<bool>& live) {
    const auto is_rectangle = [&](const ir::Stmt* loop) { return is_rectangular(loop); };
    if (!std::ranges::all_of(band_.loops, is_rectangle) || body.exit != no_node) return {ir::integer(0)};
    std::vector<Expr> tests;
    for (std::size_t number = 0; number < band_.loops.size(); ++number) {
      const ir::Do& loop = *band_.loops[number]->as<ir::Do>();
      tests.insert(tests.end(), {ir::is_safe(loop.first, program_), ir::is_safe(loop.last, program_),
                                 ir::combine(Op::greater, part().trips[number], wide(0))});
    }
    for (std::size_t number = 0; number < body.accesses.size(); ++number) {
      const dc::Use& use = part().uses[number];
      std::ranges::move(use.access.tests_of_bounds(part().trips, program_), std::back_inserter(tests));
      if (use.is_indexed)
        tests.push_back(ir::combine(Op::greater, body.accesses[number].index_limit, wide(0)));
      if (use.stores && !use.is_indexed && !use.access.symbolic.empty())
        tests.push_back(ir::is_not_zero(use.access.stride(0, program_)));
    }
    std::ranges::move(tests_of_arguments(body, live, program_), std::back_inserter(tests));
    return tests;
  }

  /// A private array gets a subscript for each of the common loops, as if it had been expanded.
  void separate_private_copies() {
    for (dc::Use& use : part().uses) {
      if (use.is_fixed() || !band_.privates.contains(use.element.variable())) continue;
      dc::Coefficients& matrix = use.access.matrix;
      const auto rank = matrix.rows();
      matrix.conservativeResize(rank + band_.common_loops, Eigen::NoChange);
      matrix.bottomRows(band_.common_loops).setIdentity();
      use.access.offsets.resize(rank + band_.common_loops, wide(0));
    }
  }

  const Band& band_;
  dc::Matrix& matrix_;
  Context& context_;
  const ir::Program& program_;
  const ir::Changes& changes_;
  MappedNest nest_;
  dc::Schedule& schedule_;
};

}  // namespace

bool MappedNest::is_root(int part) const {
  const auto is_stored = [](const dc::Use& use) { return use.stores && !use.is_fixed(); };
  return !body(part).reductions.empty() || !body(part).effects.empty() ||
         std::ranges::any_of(schedule.parts[part].uses, is_stored);
}

Result<MappedNest> analyse_nest(const Band& band, dc::Matrix& matrix, Context& context) {
  return NestAnalysis(band, matrix, context).run();
}

Expr in_typical_iteration(Expr count, const dc::Nest& host_loops) {
  for (auto outer = host_loops.rbegin(); outer != host_loops.rend(); ++outer) {
    const auto* host = (*outer)->as<ir::Do>();
    if (host == nullptr) continue;
    const bool grows =
        ir::affine_form(count).coefficient_of(host->counter) * host->step.integer().value_or(1) > 0;
    const Expr third = ir::tidy(host->last - host->first) / ir::integer(3, host->counter.type());
    const Expr typical = grows ? host->last - third : host->first + third;
    const Expr there = ir::with_value(count, host->counter, typical);
    if (there != count) count = ir::tidy(there);
  }
  return count;
}

std::int64_t room_for_trips(const ir::Stmt& loop, const ir::Program& program) {
  const ir::Do& own = *loop.as<ir::Do>();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const auto visit = [&](const Expr& node) {
    for (int d = 0; node.is_read() && d < std::ssize(node.operands()); ++d) {
      if (node.operands()[d].is_constant()) continue;
      const std::int64_t pace = std::abs(ir::affine_form(node.operands()[d]).coefficient_of(own.counter) *
                                         own.step.integer().value_or(1));
      if (const auto room = room_for_steps(program.variables[node.variable()], d, pace))
        most = std::min(most, *room);
    }
  };
  ir::for_each_stmt(own.body, [&](const ir::Stmt& stmt) {
    if (const Expr target = ir::target_of(stmt)) visit(target);
    for (const Expr& input : ir::inputs_of(stmt)) ir::for_each_node(input, visit);
  });
  return most;
}

std::int64_t likely_trips(const dc::Schedule& schedule, int loop, Context& context) {
  const ir::Program& program = context.program;
  if (schedule.has_lattices() && loop == schedule.collapses.back().inner)
    return schedule.collapses.back().likely_trips;
  const Expr trips = in_typical_iteration(schedule.trips[loop], schedule.host_loops);
  if (const std::optional<std::int64_t> known = context.assumptions.bound(trips, schedule.statements.front()))
    return std::max<std::int64_t>(*known, 1);
  const int share = trips == schedule.trips[loop] ? 1 : 2;
  std::optional<std::int64_t> most;
  for (const Site site : schedule.sites()) {
    const dc::Access& access = schedule.use(site).access;
    const ir::Variable& array = program.variables[access.array];
    for (int d = 0; d < std::ssize(array.dimensions); ++d) {
      if (const auto room = room_for_steps(array, d, std::abs(access.matrix(d, loop))))
        most = std::min(most.value_or(*room), *room);
    }
  }
  // The slices of inner loops are not among the uses.
  const dc::Part& part = schedule.parts.front();
  if (!dc::is_innermost(*part.loops.back()) && part.transform(loop, loop) != 0) {
    double room = static_cast<double>(room_for_trips(*part.loops[loop], program));
    for (const dc::Collapse& each : schedule.collapses)
      room *= each.inner == loop ? static_cast<double>(room_for_trips(*part.loops[each.outer], program)) : 1;
    if (room < static_cast<double>(most.value_or(context.model.size))) most = static_cast<std::int64_t>(room);
  }
  // A loop over whole vectors has as many iterations as a nest over a grid.
  const auto is_vector = [&](Site site) { return schedule.use(site).access.rank() == 1; };
  const bool walks_vectors = share == 1 && context.model.size == plan::typical_extent &&
                             std::ranges::all_of(schedule.sites(), is_vector);
  const std::int64_t typical =
      (schedule.host_loops.empty() || walks_vectors) && dc::is_innermost(schedule.statements.front())
          ? plan::typical_extent * plan::typical_extent
          : context.model.size;
  return std::max<std::int64_t>(most.value_or(typical) / share, 1);
}

double likely_trips(const ir::Stmt& loop, const dc::Nest& host_loops, dc::Matrix& matrix, Context& context) {
  if (loop.as<ir::Do>() == nullptr) return plan::thresholds::iterations_before_exit;
  dc::Part part = dc::part_of({&loop});
  for (const dc::Reference& each : matrix.references_in(loop)) part.uses.push_back({.element = each.element});
  dc::place_uses(part, host_loops, matrix);
  const auto most =
      static_cast<double>(likely_trips({{&loop, 1}, host_loops, {part}, part.trips}, 0, context));
  if (!ir::is_closed(ir::body_of(loop))) return std::min(most, plan::thresholds::iterations_before_exit);
  const bool is_ragged =
      !host_loops.empty() && !matrix.dependences.changes_in(*host_loops.back())
                                  .is_invariant(in_typical_iteration(part.trips[0], host_loops));
  return is_ragged ? most * plan::thresholds::share_of_a_ragged_hull : most;
}

}  // namespace sf95c::xform
