#include "stream_xform/rewrite/counted_loops.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

bool jumps_into(ir::Statements from, ir::Statements to) {
  return ir::find_stmt(from, [&](const Stmt& stmt) {
           const auto is_its_label = [&](const Stmt& other) {
             return other.as<ir::Label>() != nullptr &&
                    other.as<ir::Label>()->id == stmt.as<ir::Jump>()->target;
           };
           return stmt.as<ir::Jump>() != nullptr && ir::find_stmt(to, is_its_label) != nullptr;
         }) != nullptr;
}

/// A condition under which a loop goes on, or with `is_negated` ends.
struct Clause {
  Expr test;
  bool is_negated = false;

  Expr goes_on() const { return is_negated ? ir::logical_not(test) : test; }
};

struct CounterLimit {
  Expr bound;
  bool is_strict = false;
};

/// If the clause says that the scalar has not yet passed something.
std::optional<CounterLimit> limit_of(const Clause& clause, const Stepper& stepper) {
  const Expr& test = clause.test;
  const bool is_less = test.is(Op::less) || test.is(Op::less_equal);
  if (!is_less && !test.is(Op::greater) && !test.is(Op::greater_equal)) return std::nullopt;
  const int side = (is_less != clause.is_negated) == (stepper.step > 0) ? 0 : 1;
  if (test.operands()[side] != stepper.index) return std::nullopt;
  return CounterLimit{test.operands()[1 - side],
                      (test.is(Op::less) || test.is(Op::greater)) != clause.is_negated};
}

class LoopCounter {
 public:
  explicit LoopCounter(ir::Program& program) : program_(program) {}

  void run(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      for (Block* inner : ir::blocks_of(block[at])) run(*inner);
      const auto* end = at + 1 < block.size() ? block[at + 1].as<ir::Label>() : nullptr;
      if (block[at].as<ir::Forever>() == nullptr || block[at].is_added || end == nullptr) continue;
      const Block counted = with_counter(block[at], end->id);
      if (counted.empty()) continue;
      block.insert(block.erase(block.begin() + at), counted.begin(), counted.end());
      at += counted.size() - 1;
    }
  }

 private:
  /// That of a statement which only leaves the loop.
  static std::optional<Clause> clause_of(const Stmt& stmt, ir::LabelId end) {
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr || test->then_body.size() + test->else_body.size() != 1) return std::nullopt;
    const auto* jump = (test->then_body.empty() ? test->else_body : test->then_body).front().as<ir::Jump>();
    if (jump == nullptr || jump->target != end) return std::nullopt;
    return Clause{test->condition, test->else_body.empty()};
  }

  /// Whether only the statements' own expressions read the scalar.
  bool has_one_name(const Expr& scalar, const Block& body) const {
    bool is_hidden = program_.variables[scalar.variable()].has_aliases;
    ir::for_each_use(program_, body, [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return;
      for (const Expr& part : ir::descriptor_of(program_.variables[node.variable()]))
        is_hidden = is_hidden || ir::depends_on(program_, part, scalar.variable());
    });
    return !is_hidden;
  }

  Block with_counter(const Stmt& loop, ir::LabelId end) {
    Block body = ir::body_of(loop);
    if (body.empty()) return {};
    std::optional<Clause> clause = clause_of(body.front(), end);
    const bool tests_first = clause.has_value();
    if (!tests_first) clause = clause_of(body.back(), end);
    body.erase(tests_first ? body.begin() : body.end() - 1);
    if (!clause || !dc::is_plain(body)) return {};
    const ir::Changes changes(program_, body);
    for (const Stepper& stepper : steppers_in(body, program_)) {
      const std::optional<CounterLimit> limit = limit_of(*clause, stepper);
      if (limit && changes.is_invariant(limit->bound) && has_one_name(stepper.index, ir::body_of(loop)) &&
          (tests_first || ir::is_safe(limit->bound, program_).integer() == 1))
        return counted(body, loop.location, stepper, *limit, tests_first ? clause : std::nullopt);
    }
    return {};
  }

  /// One short of a strict bound could overflow, but only if the loop never starts. Without a clause at its
  /// start, it runs at least once.
  Block counted(const Block& source, ir::Location location, const Stepper& stepper, const CounterLimit& limit,
                const std::optional<Clause>& clause) {
    const auto& [index, step, position] = stepper;
    Block body(source.begin() + position + 1, source.end());
    ir::substitute(body, index, index + ir::integer(step));
    body.insert(body.begin(), source.begin(), source.begin() + position);

    Block result;
    ir::Builder code(program_, result, location);
    const Expr first = code.temporary("first", ir::Type::i32);
    code.assign(first, index);
    const Expr spare = ir::integer(!limit.is_strict ? 0 : step > 0 ? 1 : -1);
    const Expr last =
        (clause ? limit.bound : ir::combine(step > 0 ? Op::max : Op::min, limit.bound, first + spare)) -
        spare;
    Stmt own{ir::Do{index, first, last, ir::integer(step), std::move(body)}, location};
    if (limit.is_strict && clause) {
      code.add(ir::If{clause->goes_on(), {std::move(own)}});
    } else {
      result.push_back(std::move(own));
    }
    return result;
  }

  ir::Program& program_;
};

}  // namespace

std::vector<Stepper> steppers_in(const Block& body, const ir::Program& program) {
  std::vector<Stepper> found;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const auto* assign = body[at].as<ir::Assign>();
    if (assign == nullptr || assign->target.is_element() || assign->target.type() != ir::Type::i32) continue;
    const std::int64_t step = ir::constant_difference(assign->value, assign->target).value_or(0);
    const ir::Statements before = std::span(body).first(at);
    const ir::Statements after = std::span(body).subspan(at + 1);
    const auto changes_it = [&](ir::Statements others) {
      return !ir::Changes(program, others).is_invariant(assign->target);
    };
    if (step != 0 && !changes_it(before) && !changes_it(after) && !jumps_into(before, after) &&
        !jumps_into(after, before))
      found.push_back({assign->target, step, at});
  }
  return found;
}

void count_loops(ir::Program& program) {
  for (ir::Procedure& procedure : program.procedures) LoopCounter(program).run(procedure.body);
}

}  // namespace sf95c::xform
