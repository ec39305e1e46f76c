#include "dc_matrix/colours.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/definitions.h"
#include "core/ir/edit.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Op;

/// Whether it is 0 where its operand is even, and else 1 or -1.
bool is_lowest_bit(const Expr& expr) {
  if (expr.is(Op::select)) {  // as MODULO is lowered
    const Expr& plain = expr.operands()[2];
    return is_lowest_bit(plain) && ir::constant_difference(expr.operands()[1], plain) == 2 &&
           expr.operands()[0] == ir::combine(Op::less, plain, ir::integer(0));
  }
  return (expr.is(Op::remainder) && expr.operands()[1].integer() == 2) ||
         (expr.is(Op::bit_and) && expr.operands()[1].integer() == 1);
}

Expr parity_of_atom(const Expr& atom) {
  const std::vector<Expr>& operands = atom.operands();
  const auto is_constant_of = [&](std::int64_t parity) {
    return operands[1].integer().value_or(parity + 1) % 2 == parity;
  };
  if (atom.is(Op::abs) || (atom.is(Op::remainder) && is_constant_of(0)) ||
      (atom.is(Op::bit_and) && is_constant_of(1)))
    return parity_of(operands[0]);
  if (!atom.is(Op::select)) return atom;
  const std::optional<std::int64_t> gap = parity_of(operands[1] - operands[2]).integer();
  const Expr tested = gap == 1 ? parity_tested_by(operands[0]) : Expr{};
  return gap == 0 ? parity_of(operands[1]) : tested ? parity_of(operands[1]) + tested : atom;
}

/// Expressions that are even wherever the condition has that outcome.
void add_even(const Expr& condition, bool holds, std::vector<Expr>& even) {
  if (const Expr tested = parity_tested_by(condition)) {
    even.push_back(holds ? tested : tested + ir::integer(1));
  } else if (condition.is(holds ? Op::logical_and : Op::logical_or)) {
    for (const Expr& each : condition.operands()) add_even(each, holds, even);
  } else if (condition.is(holds ? Op::equal : Op::not_equal) && !isa::is_real(condition.operation_type())) {
    even.push_back(parity_of(condition.operands()[0] - condition.operands()[1]));
  }
}

/// Of the iterations that touch an array.
std::vector<Expr> even_in(ir::Statements body, const ir::Program& program) {
  const auto has_elements = [&](ir::Statements statements) {
    bool has = false;
    ir::for_each_use(program, statements, [&](const Expr& node) { has = has || node.is_element(); });
    return has;
  };
  ir::Definitions definitions(program);
  for (; !body.empty() && body.front().as<ir::Assign>() != nullptr && !has_elements(body.first(1));
       body = body.subspan(1))
    definitions.pass(body.front());
  const auto* test = body.empty() ? nullptr : body.front().as<ir::If>();
  std::vector<Expr> even;
  if (test == nullptr || has_elements(ir::Block{{ir::If{test->condition}}})) return even;
  for (const bool holds : {true, false}) {
    const ir::Block& other = holds ? test->else_body : test->then_body;
    const auto* jump = other.size() == 1 ? other.front().as<ir::Jump>() : nullptr;
    const bool cycles = jump != nullptr && body.back().as<ir::Label>() != nullptr &&
                        body.back().as<ir::Label>()->id == jump->target;
    if (cycles || (!has_elements(other) && !has_elements(body.subspan(1)) && ir::is_closed(body)))
      add_even(definitions.resolved(test->condition), holds, even);
  }
  return even;
}

}  // namespace

Expr parity_of(const Expr& expr) {
  Expr sum = ir::wide(0);
  for (const auto& [atom, coefficient] : ir::affine_form(expr).terms)
    sum = sum + parity_of_atom(atom) * ir::wide(coefficient & 1);
  const ir::Affine form = ir::affine_form(sum);
  Expr parity = ir::integer((form.constant + ir::affine_form(expr).constant) & 1);
  for (const auto& [atom, coefficient] : form.terms) {
    if (coefficient % 2 != 0) parity = atom + parity;
  }
  return parity;
}

Expr parity_tested_by(const Expr& condition) {
  if ((!condition.is(Op::equal) && !condition.is(Op::not_equal)) || !is_lowest_bit(condition.operands()[0]))
    return {};
  const Expr& bit = condition.operands()[0];
  const std::optional<std::int64_t> value = condition.operands()[1].integer();
  if (value != 0 && (value != 1 || bit.is(Op::remainder))) return {};  // which is -1 below zero
  return parity_of(bit + ir::integer(*value + (condition.is(Op::equal) ? 0 : 1)));
}

bool have_other_colours(const Part& part, const Vector& distance, const ir::Program& program) {
  if (part.run_time_step) return false;
  return std::ranges::any_of(even_in(ir::body_of(*part.loops.back()), program), [&](Expr even) {
    std::int64_t change = 0;
    for (int counter = 0; counter < std::ssize(part.loops); ++counter) {
      const Expr& scalar = part.loops[counter]->as<ir::Do>()->counter;
      const std::int64_t coefficient = ir::affine_form(even).coefficient_of(scalar);
      even = ir::tidy(even - scalar * ir::wide(coefficient));
      for (int loop = 0; loop < std::ssize(distance); ++loop)
        change += coefficient * part.transform(counter, loop) * distance[loop];
    }
    return change % 2 != 0 && ir::Changes(program, {part.loops.front(), 1}).is_invariant(even);
  });
}

}  // namespace sf95c::dc
