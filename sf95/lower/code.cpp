#include "sf95/lower/code.h"

#include <algorithm>
#include <utility>

#include "core/ir/affine.h"
#include "core/ir/walk.h"

namespace sf95c::sf95 {

using ir::Expr;

namespace {

/// As a and c are in `call turn(z, z)`, where c = cmplx(-aimag(a), real(a)).
bool may_be_given_twice(const Expr& a, const Expr& b, const ir::Program& program) {
  const auto [one, other] =
      std::minmax(program.variables[a.variable()].storage, program.variables[b.variable()].storage);
  return one != ir::Storage::local && other == ir::Storage::view &&
         program.variables[a.variable()].has_parts && program.variables[b.variable()].has_parts;
}

}  // namespace

void Code::append(ir::Block statements) {
  for (ir::Stmt& stmt : statements) statements_.push_back(std::move(stmt));
}

ir::Block Code::block(const Work& work) {
  struct Outside {
    Code& code;
    ir::Block statements = std::exchange(code.statements_, {});
    std::vector<Work> endings = std::exchange(code.endings_, {});
    ir::Location location = code.location;
    ~Outside() {
      code.statements_ = std::move(statements);
      code.endings_ = std::move(endings);
      code.location = location;
    }
  };
  const Outside outside{*this};
  work();
  while (!endings_.empty()) {
    const Work ending = std::move(endings_.back());
    endings_.pop_back();
    ending();
  }
  return std::move(statements_);
}

void Code::release_at_end_of_block(const Expr& address) {
  at_end_of_block([this, address] { call(isa::Routine::release, {address}); });
}

void Code::assign(const Expr& target, const Expr& value, Author author) {
  if (!target.is_pair()) {
    add(ir::Assign{target, ir::convert(value.is_pair() ? value.operands()[0] : value, target.type())},
        author);
    return;
  }
  const Expr& first = target.operands()[0];
  Expr second = value.is_pair() ? value.operands()[1] : ir::real(0);
  bool reads_first = false;
  ir::for_each_node(second, [&](const Expr& node) {
    if (!node.is_read()) return;
    const bool may_be_same = node.variable() == first.variable() || may_be_given_twice(node, first, program);
    if (!may_be_same && !ir::may_alias(program, node.variable(), first.variable())) return;
    const bool is_other_part =
        may_be_same && node.is_element() &&
        ir::constant_difference(node.operands()[0], first.operands()[0]).value_or(0) != 0;
    reads_first = reads_first || !is_other_part;
  });
  if (reads_first) second = remember(second, author);
  assign(first, value, author);
  assign(target.operands()[1], second, author);
}

Expr Code::temporary(std::string name, ir::Type type) {
  return program.scalar(
      program.add({.name = std::move(name), .type = type, .is_temporary = true, .location = location}));
}

Expr Code::variable(std::string name, const Expr& initial, Author author) {
  if (initial.is_pair()) {
    const Expr first = variable(name, initial.operands()[0], author);
    return ir::pair(first, variable(std::move(name), initial.operands()[1], author));
  }
  Expr scalar = temporary(std::move(name), initial.type());
  assign(scalar, initial, author);
  return scalar;
}

Expr Code::remember(const Expr& value, Author author) {
  if (!value || value.is_constant()) return value;
  if (!value.is_pair()) return variable("t", value, author);
  const Expr first = remember(value.operands()[0], author);
  return ir::pair(first, remember(value.operands()[1], author));
}

Expr Code::reuse(const Expr& value) {
  if (!value.is_pair()) return value.operands().empty() ? value : remember(value, Author::source);
  const Expr first = reuse(value.operands()[0]);
  return ir::pair(first, reuse(value.operands()[1]));
}

Expr Code::settle(const std::function<Expr()>& work) {
  Expr value;
  scope([&] {
    value = work();
    if (!endings_.empty()) value = remember(value, Author::source);
  });
  return value;
}

/// gfortran calls a function on either side of .AND. whatever the other side gives, so calls are not guarded.
Expr Code::connect(ir::Op op, const Expr& left, const std::function<Expr()>& right) {
  Expr value;
  ir::Block needed = block([&] { value = settle(right); });
  if (!value) return {};
  if (needed.empty() || ir::find_stmt(needed, [](const ir::Stmt& each) { return each.as<ir::Call>(); })) {
    append(std::move(needed));
    return ir::apply(op, {left, ir::convert(value, ir::Type::i32)});
  }
  Expr result = variable("t", left, Author::source);
  when(op == ir::Op::logical_and ? result : ir::logical_not(result), [&] {
    append(std::move(needed));
    assign(result, value);
  });
  return result;
}

void Code::when(const Expr& condition, const Work& then, const Work& otherwise, Author author) {
  const bool skips =
      author == Author::compiler && condition.is_constant();  // the source's own branches may have mistakes
  const auto branch = [&](const Work& work, bool when_true) {
    return !work || (skips && (condition.bits() != 0) != when_true) ? ir::Block{} : block(work);
  };
  ir::If test{ir::convert(condition, ir::Type::i32), branch(then, true), branch(otherwise, false)};
  if (test.condition.is_constant()) {
    append(std::move(test.condition.bits() != 0 ? test.then_body : test.else_body));
  } else {
    add(std::move(test), author);
  }
}

void Code::loop(const Expr& counter, const Expr& count, ir::Block body, Author author, bool is_backward) {
  const bool is_clamped = count.is(ir::Op::max) && count.operands()[1].integer() == 0;
  const Expr& last = is_clamped ? count.operands()[0] : count;  // a DO clamps too, and this is affine
  const Expr one = ir::integer(1);
  add(is_backward ? ir::Do{counter, last, one, ir::integer(-1), std::move(body)}
                  : ir::Do{counter, one, last, one, std::move(body)},
      author);
}

void Code::loop(const Expr& count, const std::function<void(const Expr& counter)>& body) {
  const Expr counter = temporary("k", ir::Type::i32);
  loop(counter, count, block([&] { body(counter); }));
}

void Code::call(isa::Routine routine, std::vector<Expr> arguments) {
  add(ir::CallRoutine{routine, std::move(arguments), {}}, Author::compiler);
}

Expr Code::call(isa::Routine routine, std::vector<Expr> arguments, ir::Type result) {
  Expr scalar = temporary(std::string(name_of(routine)), result);
  add(ir::CallRoutine{routine, std::move(arguments), scalar}, Author::compiler);
  return scalar;
}

}  // namespace sf95c::sf95
