#include "stream_xform/fine/nest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/time_model/time_model.h"
#include "core/ir/affine.h"
#include "core/ir/print.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/if_conversion.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/fine/edges.h"
#include "stream_xform/fine/triangles.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::wide;

std::int64_t moving_count(const Vector& row) {
  return std::ssize(row) - std::ranges::count(row, 0);
}

constexpr std::int64_t widest_shift = 8;

class Analysis {
 public:
  Analysis(const ir::Stmt& outermost, Context& context, dc::Solver& solver)
      : context_(context),
        program_(context.program),
        region_{.statements = {&outermost, 1}},
        dependences_(program_, region_, solver),
        changes_(program_, region_.statements) {}

  Nest run() {
    nest_.statements = region_.statements;
    nest_.condition = ir::integer(1);
    const ir::Stmt& outermost = region_.statements.front();
    if (!dc::is_innermost(*dc::perfect_loops(outermost).back())) throw Obstacle("it is not a perfect nest");
    if (context_.passes.has(Pass::triangles)) member_.stand_in = make_rectangular(outermost, context_);
    member_.source = dc::perfect_loops(member_.stand_in ? *member_.stand_in : outermost);
    for (const ir::Stmt* loop : member_.source) add_loop(*loop->as<ir::Do>());
    convert();
    for (const Access& access : member_.body.accesses) add_form(access);
    require_safe_invariants();
    find_dependences();
    for (int loop = 0; loop < std::ssize(member_.loops); ++loop) turn_forward(loop);
    nest_.loops = member_.loops;
    nest_.members.push_back(std::move(member_));
    return std::move(nest_);
  }

 private:
  void require(const Expr& condition) {
    if (condition.integer() == 0) throw Obstacle("it would reach out of bounds, or has no iterations");
    if (std::ranges::count(required_, condition) > 0) return;
    required_.push_back(condition);
    nest_.condition = both(nest_.condition, condition);
  }

  void add_loop(const ir::Do& loop) {
    if (!changes_.is_invariant(loop.first) || !changes_.is_invariant(loop.last) || !loop.step.is_constant()) {
      throw Obstacle("it is not rectangular");
    }
    const std::int64_t step = *loop.step.integer();
    if (step == 0) throw Obstacle("its step is zero");
    const Expr span =
        ir::tidy((ir::convert(loop.last, Type::i64) - loop.first + wide(step)) * wide(step > 0 ? 1 : -1));
    member_.loop_of_counter.push_back(static_cast<int>(member_.loops.size()));
    member_.loops.push_back({loop.counter, loop.first, step, span / wide(std::abs(step))});
    require(is_safe(loop.first, program_));
    require(is_safe(loop.last, program_));
    require(ir::combine(Op::greater, member_.loops.back().trips, wide(0)));
  }

  void convert() {
    LoopBody& body = member_.body = convert_body(context_, member_.source, changes_);
    if (!body.divisions.empty()) throw Obstacle("it divides by an integer that changes, and may be zero");
    find_reductions(body, program_, [&](const Expr& home) {
      return home.is_element() ||
             context_.liveness.is_live_after(region_.statements.front(), home.variable());
    });
    for (Reduction& each : body.reductions) {
      if (each.may_overflow && (member_.loops.size() > 1 || member_.loops.front().step < 0)) {
        each.scaled_home = program_.scalar(
            context_.program.add({.name = "scaled", .type = each.home.type(), .is_temporary = true}));
      }
      if (each.op != Op::copy && !each.keeps_order) continue;
      const std::string cause = each.keeps_order ? "a real product keeps the source's order"
                                                 : fmt::format("the program needs the last value of {}",
                                                               ir::to_string(each.home, program_));
      if (member_.source.size() > 1) {
        context_.remarks.add({ir::Severity::remark,
                              region_.statements.front().location,
                              "this nest is not streamed whole",
                              {cause}});
      }
      throw Obstacle(cause);
    }
    if (context_.strict_fp) require_source_order(body, program_);
    require_machine_support(body, program_, context_.machine);
    member_.live = body.live_nodes();
  }

  void add_form(const Access& access) {
    if (access.is_indexed()) throw Obstacle("it gathers or scatters");
    Form form{access.element.variable()};
    for (const Expr& subscript : access.element.operands()) {
      const ir::Affine affine = ir::affine_form(subscript);
      Vector& row = form.matrix.emplace_back(member_.loops.size());
      Expr offset = wide(affine.constant);
      for (const auto& [atom, coefficient] : affine.terms) {
        const auto loop = std::ranges::find(member_.loops, atom, &Loop::counter);
        if (loop == member_.loops.end() && !changes_.is_invariant(atom))
          throw Obstacle("a subscript is not affine");
        if (loop != member_.loops.end()) row[loop - member_.loops.begin()] = coefficient * loop->step;
        offset = offset + (loop != member_.loops.end() ? loop->first : atom) * wide(coefficient);
      }
      form.offsets.push_back(ir::tidy(offset));
    }
    for (const Expr& each : form.tests_of_bounds(member_.loops, program_)) require(each);
    member_.forms.push_back(std::move(form));
    member_.feeds.emplace_back();
    member_.is_kept.push_back(access.stored != no_node);
  }

  /// As in a(i + n*j), each loop of a subscript must step over all that those with shorter steps cover.
  bool is_one_to_one(const Form& form) const {
    const auto has_own_subscript = [&](std::size_t loop) {
      return std::ranges::any_of(form.matrix,
                                 [&](const Vector& row) { return row[loop] != 0 && moving_count(row) == 1; });
    };
    return std::ranges::all_of(form.matrix, [&](const Vector& row) {
      std::vector<std::pair<std::int64_t, std::size_t>> steps;
      for (std::size_t loop = 0; loop < row.size(); ++loop) {
        if (row[loop] != 0 && !has_own_subscript(loop)) steps.emplace_back(std::abs(row[loop]), loop);
      }
      std::ranges::sort(steps);
      for (std::size_t i = 1; i < steps.size(); ++i) {
        const std::optional<std::int64_t> trips = member_.loops[steps[i - 1].second].trips.integer();
        if (!trips || steps[i].first / steps[i - 1].first < *trips) return false;
      }
      return true;
    });
  }

  void require_safe_invariants() {
    const LoopBody& body = member_.body;
    for (NodeId id = 0; id < body.flow.size(); ++id) {
      if (member_.live[id] && body.flow[id].is_invariant()) require(is_safe(body.flow[id].expr, program_));
    }
    for (const Reduction& reduction : body.reductions) {
      require(is_safe(reduction.home, program_));
      if (reduction.initial_nan_wins) require(ir::apply(Op::equal, {reduction.home, reduction.home}));
    }
  }

  bool meet(const Expr& a, const Expr& b) {
    if (const Expr test = test_of_aliasing(a, b, member_.source, changes_, program_)) {
      require(test);
      return false;
    }
    return dependences_.anywhere({a, true, member_.source}, {b, false, member_.source});
  }

  void require_apart(const Expr& written, const Expr& other) {
    if (meet(written, other)) throw Obstacle("two of its references may be one element");
  }

  void find_dependences() {
    const LoopBody& body = member_.body;
    for (const Scalar& scalar : body.scalars) {
      for (const Access& other : body.accesses) require_apart(scalar.home, other.element);
      for (const Expr& fixed : body.fixed_reads) require_apart(scalar.home, fixed);
      for (const Scalar& other : body.scalars) {
        if (&other != &scalar) require_apart(scalar.home, other.home);
      }
    }
    for (int store = 0; store < std::ssize(body.accesses); ++store) {
      if (!member_.is_kept[store]) continue;
      const Expr& written = body.accesses[store].element;
      if (!is_one_to_one(member_.forms[store])) throw Obstacle("several iterations may write one element");
      for (const Expr& fixed : body.fixed_reads) require_apart(written, fixed);
      for (int other = 0; other < std::ssize(body.accesses); ++other) {
        const Expr apart = in_other_planes(member_.forms[store], member_.forms[other]);
        if (apart.integer() != 0) {
          require(apart);
          continue;
        }
        if (other != store && member_.is_kept[other]) require_apart(written, body.accesses[other].element);
        if (member_.loads(other) && meet(written, body.accesses[other].element)) add_dependence(store, other);
      }
    }
  }

  void add_dependence(int store, int load) {
    std::optional<Vector> ahead = distance(member_.forms[store], member_.forms[load]);
    bool repeats = false;
    for (int loop = 0; loop < std::ssize(member_.loops); ++loop)
      repeats = repeats || !member_.forms[store].moves_with(loop);
    if (!ahead || (store != load && (repeats || moving_count(*ahead) == 0)))
      throw Obstacle("a dependence has no constant distance");
    const bool is_flow = *ahead < Vector(ahead->size());
    for (std::int64_t& each : *ahead) each = is_flow ? -each : each;
    nest_.dependences.push_back({{0, store}, {0, load}, std::move(*ahead), is_flow});
  }

  /// Records run forward in memory, so a loop that counts down is reversed if its order does not matter. Nor
  /// does it
  /// for a short shift in place along the first two subscripts, whose stores can wait for the next strip's
  /// loads.
  void turn_forward(int number) {
    const Loop& loop = member_.loops[number];
    const bool has_flow = std::ranges::any_of(nest_.dependences, &Dependence::is_flow);
    const auto fixes_order = [&](const Dependence& each) {
      const std::vector<Vector>& rows = member_.forms[each.store.access].matrix;
      const bool is_leading = rows[0][number] != 0 || (rows.size() > 1 && rows[1][number] != 0);
      return each.distance[number] != 0 &&
             (has_flow || !is_leading || std::abs(each.distance[number]) > widest_shift);
    };
    if (loop.step > 0 || std::ranges::any_of(nest_.dependences, fixes_order)) return;

    for (std::size_t access = 0; access < member_.forms.size(); ++access) {
      if (member_.is_kept[access] && !member_.forms[access].moves_with(number)) return;
    }
    reverse(member_, number);
    for (Dependence& each : nest_.dependences) each.distance[number] *= -1;
  }

  Context& context_;
  const ir::Program& program_;
  dc::Region region_;
  dc::Dependences dependences_;
  ir::Changes changes_;
  Nest nest_;
  Member member_;
  std::vector<Expr> required_;
};

bool can_collapse(const Nest& nest, int inner, int outer, const ir::Program& program) {
  if (nest.loops[inner].trips.integer() == 1 || nest.loops[outer].trips.integer() == 1) return false;
  const auto is_still = [&](const Vector& distance) { return distance[inner] == 0 && distance[outer] == 0; };
  if (!std::ranges::all_of(nest.dependences, is_still, &Dependence::distance)) return false;
  for (const Member& member : nest.members) {
    for (const int loop : {inner, outer}) {
      const auto counter = std::ranges::find(member.loop_of_counter, loop) - member.loop_of_counter.begin();
      if (member.live[counter] ||
          ir::constant_difference(member.loops[loop].trips, nest.loops[loop].trips) != 0)
        return false;
    }
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      const Form& form = member.forms[access];
      const Expr whole = form.stride(inner, program) * nest.loops[inner].trips;
      if (ir::constant_difference(whole, form.stride(outer, program)) != 0) return false;
      if (member.is_kept[access] && !form.moves_with(inner)) return false;
    }
  }
  return true;
}

}  // namespace

void reverse(Member& member, int number) {
  Loop& loop = member.loops[number];
  const Expr last = loop.trips - wide(1);
  for (Form& form : member.forms) {
    for (std::size_t d = 0; d < form.matrix.size(); ++d) {
      form.offsets[d] = ir::tidy(form.offsets[d] + last * wide(form.matrix[d][number]));
      form.matrix[d][number] *= -1;
    }
  }
  loop.first = ir::convert(ir::tidy(loop.first + last * wide(loop.step)), loop.counter.type());
  loop.step *= -1;
}

bool Form::moves_with(int loop) const {
  return loop >= 0 && std::ranges::any_of(matrix, [&](const Vector& row) { return row[loop] != 0; });
}

bool Form::is_separable() const {
  for (std::size_t loop = 0; loop < matrix.front().size(); ++loop) {
    if (std::ranges::count_if(matrix, [&](const Vector& row) { return row[loop] != 0; }) > 1) return false;
  }
  return std::ranges::all_of(matrix, [](const Vector& row) { return moving_count(row) <= 1; });
}

std::vector<Expr> Form::tests_of_bounds(const std::vector<Loop>& loops, const ir::Program& program) const {
  const ir::Variable& variable = program.variables[array];
  std::vector<Expr> tests = {exists(variable, program)};
  for (std::size_t d = 0; d < matrix.size(); ++d) {
    tests.push_back(is_safe(offsets[d], program));
    for (const int side : {-1, 1}) {
      Expr extreme = offsets[d];
      for (std::size_t loop = 0; loop < loops.size(); ++loop) {
        if (matrix[d][loop] * side > 0)
          extreme = extreme + (loops[loop].trips - wide(1)) * wide(matrix[d][loop]);
      }
      tests.push_back(is_within(ir::tidy(extreme), variable.dimensions[d]));
    }
  }
  return tests;
}

Expr Form::element_at(const std::vector<Expr>& iteration, const ir::Program& program) const {
  std::vector<Expr> subscripts = offsets;
  for (std::size_t d = 0; d < matrix.size(); ++d) {
    for (std::size_t loop = 0; loop < iteration.size(); ++loop)
      subscripts[d] = subscripts[d] + iteration[loop] * wide(matrix[d][loop]);
    subscripts[d] = ir::tidy(subscripts[d]);
  }
  return ir::read(array, program.variables[array].type, std::move(subscripts));
}

Expr Form::stride(int loop, const ir::Program& program) const {
  Expr bytes = wide(0);
  for (std::size_t d = 0; loop >= 0 && d < matrix.size(); ++d) {
    bytes = bytes + program.variables[array].dimensions[d].stride * wide(matrix[d][loop]);
  }
  return bytes;
}

std::optional<Vector> distance(const Form& base, const Form& other) {
  if (base.array != other.array || base.matrix != other.matrix) return std::nullopt;
  Vector result(base.matrix.front().size());
  for (std::size_t d = 0; d < base.matrix.size(); ++d) {
    const std::optional<std::int64_t> gap = ir::constant_difference(other.offsets[d], base.offsets[d]);
    if (gap == 0) continue;
    const Vector& row = base.matrix[d];
    const auto moving = std::ranges::find_if(row, [](std::int64_t each) { return each != 0; });
    if (!gap || !base.is_separable() || moving == row.end() || *gap % *moving != 0) return std::nullopt;
    result[moving - row.begin()] = *gap / *moving;
  }
  return result;
}

Expr in_other_planes(const Form& a, const Form& b) {
  Expr differ = ir::integer(0);
  for (std::size_t d = 0; a.array == b.array && d < a.matrix.size(); ++d) {
    if (moving_count(a.matrix[d]) + moving_count(b.matrix[d]) > 0) continue;
    Expr here = is_not_zero(ir::tidy(a.offsets[d] - b.offsets[d]));
    if (here.integer() == 1) return here;
    differ = ir::apply(Op::logical_or, {differ, here});
  }
  return differ;
}

std::int64_t likely_trips(const Nest& nest, int loop, Context& context) {
  const ir::Program& program = context.program;
  Expr trips = nest.loops[loop].trips;
  for (auto outer = nest.host_loops.rbegin(); outer != nest.host_loops.rend(); ++outer) {
    const auto* host = (*outer)->as<ir::Do>();
    if (host == nullptr) continue;
    const bool grows =
        ir::affine_form(trips).coefficient_of(host->counter) * host->step.integer().value_or(1) > 0;
    const Expr third = (host->last - host->first) / ir::integer(3, host->counter.type());
    const Expr typical = grows ? host->last - third : host->first + third;
    trips = ir::rewrite(trips, [&](const Expr& node) { return node == host->counter ? typical : node; });
  }
  if (const std::optional<std::int64_t> known = context.assumptions.bound(trips, nest.statements.front()))
    return std::max<std::int64_t>(*known, 1);
  const int share = trips == nest.loops[loop].trips ? 1 : 2;
  std::optional<std::int64_t> most;
  for (const Member& member : nest.members) {
    for (const Form& form : member.forms) {
      for (std::size_t d = 0; d < form.matrix.size(); ++d) {
        const ir::Dimension& bounds = program.variables[form.array].dimensions[d];
        const auto span = bounds.upper && form.matrix[d][loop] != 0 ? (bounds.upper - bounds.lower).integer()
                                                                    : std::nullopt;
        if (span) most = std::min(most.value_or(*span + 1), *span / std::abs(form.matrix[d][loop]) + 1);
      }
    }
  }
  const std::int64_t typical = nest.depth() == 1 && nest.host_loops.empty()
                                   ? plan::typical_extent * plan::typical_extent
                                   : context.model.size;
  return std::max<std::int64_t>(most.value_or(typical) / share, 1);
}

std::optional<Vector> flat_distance(const Form& base, const Form& other, const std::vector<int>& loops) {
  if (base.array != other.array || base.matrix != other.matrix || base.matrix.size() > 1) return std::nullopt;
  std::optional<std::int64_t> gap = ir::constant_difference(other.offsets[0], base.offsets[0]);
  Vector result(base.matrix[0].size());
  for (const int loop : loops) {
    const std::int64_t step = base.matrix[0][loop];
    if (!gap || step == 0) continue;
    result[loop] = std::llround(static_cast<double>(*gap) / static_cast<double>(step));
    *gap -= result[loop] * step;
  }
  return gap == 0 ? std::optional(result) : std::nullopt;
}

Nest analyse_nest(const ir::Stmt& outermost, const dc::Nest& host_loops, Context& context,
                  dc::Solver& solver) {
  require_permission(host_loops, context.program);
  require_permission(dc::perfect_loops(outermost), context.program);
  Nest nest = Analysis(outermost, context, solver).run();
  nest.host_loops = host_loops;
  widen_if_edge(nest, context);
  return nest;
}

std::optional<Nest> collapse(Nest nest, const ir::Program& program) {
  for (int inner = 0; inner < nest.depth(); ++inner) {
    for (int outer = 0; outer < nest.depth(); ++outer) {
      if (inner == outer || !can_collapse(nest, inner, outer, program)) continue;
      const auto merge = [&](std::vector<Loop>& loops) {
        loops[inner].trips = loops[inner].trips * std::exchange(loops[outer].trips, wide(1));
      };
      merge(nest.loops);
      nest.is_collapsed = true;
      for (Member& member : nest.members) {
        merge(member.loops);
        for (Form& form : member.forms) {
          for (Vector& row : form.matrix) row[outer] = 0;
        }
      }
      return collapse(nest, program).value_or(nest);
    }
  }
  return std::nullopt;
}

}  // namespace sf95c::xform
