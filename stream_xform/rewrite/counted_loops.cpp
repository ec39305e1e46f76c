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

void add_clauses(const Clause& whole, std::vector<Clause>& clauses) {
  if (!whole.test.is(whole.is_negated ? Op::logical_or : Op::logical_and)) return clauses.push_back(whole);
  for (const Expr& operand : whole.test.operands()) add_clauses({operand, whole.is_negated}, clauses);
}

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
  /// Those of a first statement that only leaves the loop.
  static std::vector<Clause> clauses_of(const Block& body, ir::LabelId end) {
    const auto* test = body.empty() ? nullptr : body.front().as<ir::If>();
    if (test == nullptr || test->then_body.size() + test->else_body.size() != 1) return {};
    const auto* jump = (test->then_body.empty() ? test->else_body : test->then_body).front().as<ir::Jump>();
    std::vector<Clause> clauses;
    if (jump != nullptr && jump->target == end)
      add_clauses({test->condition, test->else_body.empty()}, clauses);
    return clauses;
  }

  Block with_counter(const Stmt& loop, ir::LabelId end) {
    const Block& body = ir::body_of(loop);
    Block closed = body;
    closed.push_back({ir::Label{end}});
    if (!dc::is_plain(closed)) return {};
    std::vector<Clause> clauses = clauses_of(body, end);
    const ir::Changes changes(program_, body);
    for (const Stepper& stepper : steppers_in(body, program_)) {
      for (auto clause = clauses.begin(); clause != clauses.end(); ++clause) {
        const std::optional<CounterLimit> limit = limit_of(*clause, stepper);
        if (!limit || !changes.is_invariant(limit->bound) ||
            ir::is_safe(limit->bound, program_).integer() != 1)
          continue;
        const Expr starts = clause->goes_on();
        clauses.erase(clause);
        return counted(loop, stepper, *limit, starts, with_clauses(body, clauses, end));
      }
    }
    return {};
  }

  static Block with_clauses(Block body, const std::vector<Clause>& clauses, ir::LabelId end) {
    const ir::Location location = body.front().location;
    body.erase(body.begin());
    for (auto clause = clauses.rbegin(); clause != clauses.rend(); ++clause) {
      ir::If test{clause->test};
      (clause->is_negated ? test.then_body : test.else_body).push_back({ir::Jump{end}, location});
      body.insert(body.begin(), {std::move(test), location});
    }
    return body;
  }

  /// One short of a strict bound could overflow, but only if the loop never starts.
  Block counted(const Stmt& loop, const Stepper& stepper, const CounterLimit& limit, const Expr& starts,
                Block body) {
    Block result;
    ir::Builder code(program_, result, loop.location);
    const Expr first = code.temporary("first", ir::Type::i32);
    code.assign(first, stepper.index);
    const Expr counter = code.temporary(program_.variables[stepper.index.variable()].name, ir::Type::i32);
    body.insert(body.begin(), {ir::Assign{stepper.index, counter}, loop.location, true});
    const Expr last = limit.bound - ir::integer(!limit.is_strict ? 0 : stepper.step > 0 ? 1 : -1);
    Stmt own{ir::Do{counter, first, last, ir::integer(stepper.step), std::move(body)}, loop.location};
    if (limit.is_strict) {
      code.add(ir::If{starts, {std::move(own)}});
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
      found.push_back({assign->target, step});
  }
  return found;
}

void count_loops(ir::Program& program) {
  for (ir::Procedure& procedure : program.procedures) LoopCounter(program).run(procedure.body);
}

}  // namespace sf95c::xform
