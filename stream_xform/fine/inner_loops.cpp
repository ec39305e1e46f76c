#include "stream_xform/fine/inner_loops.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"
#include "dc_matrix/tables.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

class FullUnroller {
 public:
  FullUnroller(const Stmt& outermost, int most_statements, const ir::Program& program)
      : program_(program),
        changes_(program, {&outermost, 1}),
        labels_(spare_labels(outermost)),
        statements_left_(most_statements) {}

  /// False if it cannot.
  bool unroll(Block& block) {
    Block result;
    for (Stmt& stmt : block) {
      if (--statements_left_ < 0) return false;
      if (ir::is_loop(stmt)) {
        if (!add_copies(stmt, result)) return false;
        continue;
      }
      if (!std::ranges::all_of(ir::blocks_of(stmt), [&](Block* inner) { return unroll(*inner); }))
        return false;
      result.push_back(std::move(stmt));
    }
    block = std::move(result);
    return true;
  }

 private:
  bool add_copies(const Stmt& stmt, Block& result) {
    const auto* loop = stmt.as<ir::Do>();
    if (loop == nullptr || loop->step.integer().value_or(0) == 0 || !changes_.is_invariant(loop->first) ||
        program_.is_directed(stmt))
      return false;
    const std::int64_t trips = ir::trip_count(loop->first, loop->last, loop->step).integer().value_or(-1);
    if (trips < 0) return false;
    for (std::int64_t trip = 0; trip <= trips; ++trip) {
      const Expr counter = loop->first + loop->step * ir::integer(trip, loop->counter.type());
      result.push_back(
          {ir::Assign{loop->counter, counter}, stmt.location, true});  // a jump may leave the copy
      if (trip == trips) break;
      Block copy = ir::copy_of(loop->body, labels_);
      ir::substitute(copy, loop->counter, counter);
      ir::rewrite(copy, [&](const Expr& node) { return dc::from_constant_table(node, program_); });
      if (--statements_left_ < 0 || !unroll(copy)) return false;
      std::ranges::move(copy, std::back_inserter(result));
    }
    return true;
  }

  const ir::Program& program_;
  ir::Changes changes_;
  ir::Procedure labels_;
  int statements_left_;
};

class Lockstep {
 public:
  Lockstep(const Stmt& outermost, const Context& context)
      : program_(context.program),
        changes_(program_, {&outermost, 1}),
        labels_(spare_labels(outermost)),
        can_end_early_(context.passes.has(Pass::searches)) {}

  std::optional<dc::Obstacle> obstacle;

  void run(Block& block, const dc::Nest& around) {
    Block result;
    for (Stmt& stmt : block) {
      if (ir::is_loop(stmt)) {
        add_loop(stmt, around, result);
        continue;
      }
      for (Block* inner : ir::blocks_of(stmt)) run(*inner, around);
      result.push_back(std::move(stmt));
    }
    block = std::move(result);
  }

 private:
  Stmt with_counter(const Stmt& endless) {
    const Expr counter = program_.scalar(program_.add({.name = "turn", .is_temporary = true}));
    const Expr one = ir::integer(1);
    return {
        ir::Do{counter, one, ir::integer(plan::thresholds::endless_iterations), one, ir::body_of(endless)},
        endless.location};
  }

  /// Whether the loop has a constant step, and all its iterations lie in one range for all clusters.
  bool has_hull(const ir::Do& loop, const dc::Nest& around) const {
    const std::int64_t step = loop.step.integer().value_or(0);
    const int direction = step > 0 ? 1 : -1;
    return step != 0 &&
           (changes_.is_invariant(loop.first) ||
            (step == direction && furthest(loop.first, loop, around, -direction))) &&
           (changes_.is_invariant(loop.last) || furthest(loop.last, loop, around, direction));
  }

  /// The clusters count the trips, and each works out its own counter and its own end.
  void add_by_trips(const Stmt& source, const dc::Nest& around, Block& result) {
    const ir::Do& loop = *source.as<ir::Do>();
    const ir::Type type = loop.counter.type();
    const Expr zero = ir::integer(0, type);
    const Expr one = ir::integer(1, type);
    const Expr count = ir::trip_count(loop.first, loop.last, loop.step);
    if (loop.step.integer() == 0 || (!changes_.is_invariant(count) && !can_end_early_)) {
      obstacle = {fmt::format("nothing limits the iterations of the loop at line {}", source.location.line)};
      return;
    }
    ir::Builder code(program_, result, source.location);
    const Expr step = code.remember("step", loop.step);
    const Expr next = code.temporary("next", type);
    code.assign(next, loop.first);
    ir::Do trips{code.temporary("trip", type), one, ir::convert(count, type), one};
    ir::Builder inside(program_, trips.body, source.location);
    const ir::LabelId end = labels_.label_count++;
    if (!changes_.is_invariant(count)) {
      const Expr last = code.remember("last", loop.last);
      // A step of 0 is a fault, which the division reports.
      const Expr rises =
          ir::combine(Op::greater, code.remember("sign", step / ir::apply(Op::abs, {step})), zero);
      const Expr is_over =
          ir::select(rises, ir::combine(Op::greater, next, last), ir::combine(Op::less, next, last));
      inside.add(ir::If{is_over, {{ir::Jump{end}, source.location, true}}});
      trips.last = ir::integer(plan::thresholds::countless_iterations, type);
    }
    code.assign(loop.counter, next);  // which the bounds may have read
    inside.assign(loop.counter, next);
    inside.assign(next, next + step);
    trips.body.insert(trips.body.end(), loop.body.begin(), loop.body.end());
    add_loop({std::move(trips), source.location}, around, result);
    code.add(ir::Label{end});
    code.assign(loop.counter, next);
  }

  void add_loop(const Stmt& source, dc::Nest around, Block& result) {
    if (source.as<ir::Forever>() != nullptr) {
      if (can_end_early_) return add_loop(with_counter(source), std::move(around), result);
      obstacle = {fmt::format("the loop at line {} has no trip count", source.location.line)};
      return;
    }
    if (!has_hull(*source.as<ir::Do>(), around)) return add_by_trips(source, around, result);
    ir::Do loop = *source.as<ir::Do>();
    ir::Builder code(program_, result, source.location);
    Block afterwards;
    ir::Builder after(program_, afterwards, source.location);
    const Expr runs = widen_to_hull(loop, around, code, after);
    const Stmt hull{ir::Do{loop.counter, loop.first, loop.last, loop.step}, source.location};
    around.push_back(&hull);
    if (runs.integer() == 1) clear_overwritten_scalars(loop, code);
    run(loop.body, around);
    const Expr goes_on = ir::both(runs, close_exits(loop, code, after));
    if (goes_on.integer() != 1) loop.body = {{ir::If{goes_on, std::move(loop.body)}, source.location, true}};
    result.push_back({std::move(loop), source.location});
    std::ranges::move(afterwards, std::back_inserter(result));
  }

  /// The mask of an exit hides that the first iteration runs up to that exit, and so that the scalars which
  /// it assigns there keep nothing from before the loop.
  void clear_overwritten_scalars(const ir::Do& loop, ir::Builder& code) const {
    if (ir::is_closed(loop.body) ||
        ir::trip_count(loop.first, loop.last, loop.step).integer().value_or(0) <= 0)
      return;
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop.body);
    for (const Stmt& stmt : loop.body) {
      if (!ir::is_closed({&stmt, 1})) return;
      if (stmt.as<ir::Assign>() == nullptr) continue;
      const Expr target = ir::target_of(stmt);
      if (target.is_read() && !target.is_element() && !exposed.contains(target.variable()))
        code.assign(target, ir::constant(target.type(), 0));
    }
  }

  /// Gives whether the source runs an iteration.
  Expr widen_to_hull(ir::Do& loop, const dc::Nest& around, ir::Builder& code, ir::Builder& after) {
    if (changes_.is_invariant(loop.first) && changes_.is_invariant(loop.last)) return ir::integer(1);
    const Expr first = code.remember("first", loop.first);
    const Expr last = code.remember("last", loop.last);
    const Expr trips =
        ir::combine(Op::max, (last - first + loop.step) / loop.step, ir::integer(0, first.type()));
    after.assign(loop.counter, first + trips * loop.step);
    const int direction = loop.step.integer() > 0 ? 1 : -1;
    Expr runs = ir::integer(1);
    for (const int end : {-1, 1}) {
      Expr& bound = end < 0 ? loop.first : loop.last;
      if (changes_.is_invariant(bound)) continue;
      const int side = end * direction;
      const Expr& own = end < 0 ? first : last;
      runs = ir::both(runs, ir::combine(side > 0 ? Op::less_equal : Op::greater_equal, loop.counter, own));
      bound =
          at_a_constant_distance(furthest(bound, loop, around, side), end < 0 ? loop.last : loop.first, side);
    }
    return runs;
  }

  /// A hull of constant length is worth more than the iterations that a clamp might save.
  static Expr at_a_constant_distance(const Expr& bound, const Expr& other_end, int side) {
    for (const Expr& each : bound.is(side > 0 ? Op::min : Op::max) ? bound.operands() : std::vector<Expr>{}) {
      if (!each.is_constant() && ir::constant_difference(each, other_end)) return each;
    }
    return bound;
  }

  /// One iteration beyond an array that every iteration subscripts, where the program has its fault.
  Expr furthest(const Expr& bound, const ir::Do& loop, const dc::Nest& around, int side) const {
    const ir::Type type = loop.counter.type();
    const Expr extreme = dc::extreme(bound, around, side);
    if (extreme && changes_.is_invariant(extreme)) return ir::convert(extreme, type);
    if (bound.is(side > 0 ? Op::min : Op::max)) {
      const Expr one = furthest(bound.operands()[0], loop, around, side);
      const Expr other = furthest(bound.operands()[1], loop, around, side);
      if (one || other) return one && other ? ir::combine(bound.op(), one, other) : one ? one : other;
    }
    for (const Stmt& stmt : loop.body) {
      std::vector<Expr> evaluated = ir::inputs_of(stmt);
      if (const Expr target = ir::target_of(stmt)) evaluated.push_back(target);
      for (const Expr& each : evaluated) {
        if (const Expr end = end_of_array(each, loop.counter, side))
          return ir::convert(end + ir::integer(side), type);
      }
      if (!ir::is_closed({&stmt, 1})) break;
    }
    return {};
  }

  /// The counter at which the expression reaches the end of some array; it must be a constant.
  Expr end_of_array(const Expr& expr, const Expr& counter, int side) const {
    const std::vector<Expr>& operands = expr.operands();
    for (std::size_t d = 0; expr.is_element() && d < operands.size(); ++d) {
      const ir::Dimension& bounds = program_.variables[expr.variable()].dimensions[d];
      const std::optional<std::int64_t> offset = ir::constant_difference(operands[d], counter);
      const Expr& end = side > 0 ? bounds.upper : bounds.lower;
      if (offset && bounds.upper && end.is_constant()) return end - ir::integer(*offset);
    }
    const bool guards = expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or);
    for (const Expr& operand : std::span(operands).first(guards ? 1 : operands.size())) {
      if (Expr found = end_of_array(operand, counter, side)) return found;
    }
    return {};
  }

  /// Each jump out of the loop only notes where it goes, and is taken afterwards. Gives whether none has
  /// been.
  Expr close_exits(ir::Do& loop, ir::Builder& code, ir::Builder& after) {
    if (ir::is_closed(loop.body)) return ir::integer(1);
    Exits exits{code.temporary("goes_on", ir::Type::i32), code.temporary("exit", ir::Type::i32),
                code.temporary("counter", loop.counter.type()), loop.counter, labels_.label_count++};
    ir::for_each_stmt(loop.body, [&](const Stmt& each) {
      if (const auto* label = each.as<ir::Label>()) exits.inside.insert(label->id);
    });
    code.assign(exits.goes_on, ir::integer(1));
    code.assign(exits.taken, ir::integer(0));
    code.assign(exits.last_counter, ir::integer(0));
    redirect(loop.body, exits);
    loop.body.push_back({ir::Label{exits.end}, {}, true});
    for (std::size_t number = 0; number < exits.jumps.size(); ++number) {
      const Stmt restore{ir::Assign{loop.counter, exits.last_counter}, {}, true};
      const Expr is_taken = exits.jumps.size() == 1
                                ? ir::logical_not(exits.goes_on)
                                : ir::combine(Op::equal, exits.taken, ir::integer(number + 1));
      after.add(ir::If{is_taken, {restore, exits.jumps[number]}});
    }
    return exits.goes_on;
  }

  struct Exits {
    Expr goes_on;
    Expr taken;  ///< The number of the jump, from 1.
    Expr last_counter;
    Expr counter;
    ir::LabelId end = 0;
    std::set<ir::LabelId> inside;
    Block jumps;
  };

  void redirect(Block& block, Exits& exits) {
    Block result;
    for (Stmt& stmt : block) {
      for (Block* inner : ir::blocks_of(stmt)) redirect(*inner, exits);
      const auto* jump = stmt.as<ir::Jump>();
      if (stmt.as<ir::Return>() == nullptr && (jump == nullptr || exits.inside.contains(jump->target))) {
        result.push_back(std::move(stmt));
        continue;
      }
      exits.jumps.push_back(stmt);
      ir::Builder code(program_, result, stmt.location);
      code.assign(exits.goes_on, ir::integer(0));
      code.assign(exits.taken, ir::integer(std::ssize(exits.jumps)));
      code.assign(exits.last_counter, exits.counter);
      code.add(ir::Jump{exits.end});
    }
    block = std::move(result);
  }

  ir::Program& program_;
  ir::Changes changes_;
  ir::Procedure labels_;
  bool can_end_early_;
};

/// Once jumps are masks, a scalar that every way sets before it reads it would seem to keep its old value.
void clear_own_scalars(Block& body, const Stmt& last, const Context& context) {
  const auto is_left_early = [](const Stmt& each) {
    return ir::is_loop(each) && !ir::is_closed(ir::body_of(each));
  };
  if (ir::find_stmt(body, is_left_early) == nullptr) return;
  const std::set<ir::VariableId> exposed = ir::exposed_in_block(context.program, body);
  for (const ir::VariableId id : ir::assigned_scalars(body)) {
    if (exposed.contains(id) || context.liveness.is_live_after(last, id)) continue;
    const Expr scalar = context.program.scalar(id);
    body.insert(body.begin(), {ir::Assign{scalar, ir::constant(scalar.type(), 0)}, last.location, true});
  }
}

}  // namespace

Block& body_at(Stmt& outermost, int depth) {
  Block* body = &std::get<ir::Do>(outermost.what).body;
  for (int level = 1; level < depth; ++level) body = &std::get<ir::Do>(body->front().what).body;
  return *body;
}

ir::Procedure spare_labels(const Stmt& outermost) {
  ir::Procedure labels;
  ir::for_each_stmt({&outermost, 1}, [&](const Stmt& each) {
    if (const auto* label = each.as<ir::Label>())
      labels.label_count = std::max(labels.label_count, label->id + 1);
    if (const auto* jump = each.as<ir::Jump>())
      labels.label_count = std::max(labels.label_count, jump->target + 1);
  });
  return labels;
}

std::optional<Stmt> with_inner_loops_unrolled(const Stmt& outermost, int depth, const Context& context) {
  Stmt copy = outermost;
  if (!FullUnroller(outermost, plan::thresholds::most_unrolled_statements, context.program)
           .unroll(body_at(copy, depth)))
    return std::nullopt;
  return copy;
}

std::optional<Block> unrolled(const Stmt& loop, int most_statements, const ir::Program& program) {
  Block copy = {loop};
  return FullUnroller(loop, most_statements, program).unroll(copy) ? std::optional(std::move(copy))
                                                                   : std::nullopt;
}

dc::Result<Stmt> with_inner_loops_in_step(const Stmt& outermost, int depth, const Stmt& last,
                                          const Context& context) {
  Stmt copy = outermost;
  clear_own_scalars(body_at(copy, depth), last, context);
  dc::Nest around = dc::perfect_loops(outermost);
  around.resize(depth);
  Lockstep lockstep(outermost, context);
  lockstep.run(body_at(copy, depth), around);
  if (lockstep.obstacle) return *lockstep.obstacle;
  return copy;
}

}  // namespace sf95c::xform
