#include "sf95/lower/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sf95/error.h"
#include "sf95/lower/conformance.h"
#include "sf95/lower/expressions.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using isa::Routine;

/// The compiler holds a constant in its own memory, and writes it into the program's text.
constexpr std::int64_t largest_constant = std::int64_t{1} << 30;

struct NotConstant : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs the statements of an expression. Each temporary has bytes of its own, whatever its base says.
class Machine {
 public:
  Machine(const ir::Program& program, ir::Location location) : program_(program), location_(location) {}

  void run(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      if (const auto* assign = stmt.as<ir::Assign>()) {
        store(assign->target, value(assign->value));
      } else if (const auto* test = stmt.as<ir::If>()) {
        run(number(test->condition) != 0 ? test->then_body : test->else_body);
      } else if (const auto* loop = stmt.as<ir::Do>()) {
        const std::int64_t last = number(loop->last);
        const std::int64_t step = number(loop->step);
        for (std::int64_t i = number(loop->first); step > 0 ? i <= last : i >= last; i += step) {
          store(loop->counter, ir::integer(i, loop->counter.type()));
          run(loop->body);
        }
      } else if (const auto* call = stmt.as<ir::CallRoutine>()) {
        const std::int64_t result = run_routine(call->routine, call->arguments);
        if (call->result) store(call->result, ir::integer(result, call->result.type()));
      } else {
        throw NotConstant("it calls a function that is not intrinsic");
      }
    }
  }

  Expr value(const Expr& expr) {
    if (expr.is_constant()) return expr;
    if (expr.is_pair()) return ir::pair(value(expr.operands()[0]), value(expr.operands()[1]));
    if (expr.is_read()) {
      isa::Bits bits = 0;
      std::memcpy(&bits, bytes(expr, isa::size_of(expr.type())), isa::size_of(expr.type()));
      return ir::constant(expr.type(), bits);
    }
    if (expr.kind() == Expr::Kind::address) throw NotConstant("it asks about a variable");
    const Exprs& operands = expr.operands();
    if (expr.is(ir::Op::select)) return value(operands[number(operands[0]) != 0 ? 1 : 2]);
    if (expr.is(ir::Op::logical_and) && number(operands[0]) == 0) return ir::integer(0);
    Exprs values;
    for (const Expr& operand : operands) values.push_back(value(operand));
    Expr result = expr.with_operands(std::move(values));
    if (!result.is_constant()) fail(location_, "this divides by zero");
    return result;
  }

  std::int64_t number(const Expr& expr) { return static_cast<std::int64_t>(value(expr).bits()); }

  std::string text(const Expr& address, const Expr& length) {
    const std::int64_t count = number(length);
    return count == 0 ? "" : std::string(bytes(address, count), count);
  }

 private:
  char* bytes(const Expr& element, std::int64_t count, bool to_write = false) {
    const ir::Variable& variable = program_.variables[element.variable()];
    auto held = memory_.find(element.variable());
    if (held == memory_.end()) {
      if (!variable.is_constant && !to_write && !(variable.is_temporary && variable.is_array())) {
        throw NotConstant(
            fmt::format("'{}' is a variable", variable.name.substr(0, variable.name.find('.'))));
      }
      held = memory_.emplace(element.variable(), variable.initial).first;
    }
    std::int64_t offset = 0;
    for (std::size_t d = 0; d < variable.dimensions.size(); ++d) {
      const auto& [lower, upper, stride] = variable.dimensions[d];
      const std::int64_t index = number(element.operands()[d]);
      if (index < number(lower) || index > number(upper)) {
        fail(location_, fmt::format("the subscript {} is outside the bounds of '{}'", index, variable.name));
      }
      offset += (index - number(lower)) * number(stride);
    }
    if (offset + count > largest_constant) unsupported(location_, "constants of more than 1 GiB");
    if (offset + count > std::ssize(held->second)) held->second.resize(offset + count);
    return &held->second[offset];
  }

  void store_bytes(const Expr& element, const std::string& content) {
    if (!content.empty()) std::ranges::copy(content, bytes(element, std::ssize(content), true));
  }

  void store(const Expr& target, const Expr& constant) { store_bytes(target, bytes_of(constant)); }

  std::int64_t run_routine(Routine routine, const Exprs& arguments) {
    if (routine == Routine::allocate || routine == Routine::release) return 0;
    if (routine == Routine::trimmed_length) {
      return static_cast<std::int64_t>(text(arguments[0], arguments[1]).find_last_not_of(' ') + 1);
    }
    if (routine == Routine::fail) fail(location_, text(arguments[0], arguments[1]));
    if (routine == Routine::fail_if) {
      if (number(arguments[0]) != 0) fail(location_, "the shapes of the arrays in this constant disagree");
      return 0;
    }
    std::string right = text(arguments[2], arguments[3]);
    if (routine == Routine::assign_text) {
      right.resize(number(arguments[1]), ' ');
      store_bytes(arguments[0], right);
      return 0;
    }
    std::string left = text(arguments[0], arguments[1]);
    left.resize(std::max(left.size(), right.size()), ' ');
    right.resize(left.size(), ' ');
    return std::clamp(left.compare(right), -1, 1);
  }

  const ir::Program& program_;
  ir::Location location_;
  std::map<ir::VariableId, std::string> memory_;
};

Constant run(Unit& unit, ir::Location location, const std::function<Value()>& lower) {
  Value value;
  const ir::Block statements = unit.code.block([&] {
    value = lower();
    if (value.is_array()) value = materialised(unit.code, value);
  });
  Machine machine(unit.world.program, location);
  machine.run(statements);
  Constant result{value.type};
  if (value.type.is_text()) result.type.length = machine.value(value.type.length);
  for (const Expr& extent : value.extents) result.extents.push_back(machine.value(extent));
  result.bytes = value.is_array() || value.type.is_addressed()
                     ? machine.text(address_of(value), bytes_of(result.type, shape_from_one(result.extents)))
                     : bytes_of(machine.value(value.scalar()));
  return result;
}

Constant require_constant(Unit& unit, ir::Location location, const std::function<Value()>& lower) {
  try {
    return run(unit, location, lower);
  } catch (const NotConstant& reason) {
    fail(location, "this must be a constant", reason.what());
  }
}

Expr scalar_of(const Constant& constant) {
  isa::Bits bits = 0;
  std::memcpy(&bits, constant.bytes.data(), constant.bytes.size());
  return ir::constant(constant.type.machine(), bits);
}

Value checked_scalar(Value value, Category category, std::string_view role) {
  require_scalar(value, category, role);
  return value;
}

}  // namespace

Constant fold(Unit& unit, const syntax::Expr& expr) {
  return require_constant(unit, expr.location, [&] { return evaluate(unit, expr); });
}

std::int64_t fold_integer(Unit& unit, const syntax::Expr& expr) {
  return *scalar_of(require_constant(unit, expr.location, [&] {
            return checked_scalar(evaluate(unit, expr), Category::integer, "this constant");
          })).integer();
}

std::string fold_as(Unit& unit, const syntax::Expr& expr, const Value& target) {
  const Constant constant = require_constant(
      unit, expr.location, [&] { return converted(unit.code, evaluate(unit, expr), target.type); });
  if (!constant.extents.empty() && !target.is_array())
    fail(expr.location, "an array cannot be the value of a scalar");
  common_extents(unit.code, {target, {.extents = constant.extents, .location = expr.location}});

  const auto total = static_cast<std::int64_t>(bytes_of(target.type, shape_from_one(target.extents)).bits());
  if (total > largest_constant)
    unsupported(expr.location, "constants of more than 1 GiB", "assign it in a statement");
  const std::size_t given = constant.type.bytes().bits();
  std::string bytes;
  for (std::size_t i = 0; std::ssize(bytes) < total; ++i) {
    std::string element = constant.bytes.substr(constant.extents.empty() ? 0 : i * given, given);
    element.resize(target.type.bytes().bits(), ' ');
    bytes += element;
  }
  return bytes;
}

std::optional<Expr> try_fold_scalar(Unit& unit, const syntax::Expr& expr, Category category,
                                    std::string_view role) {
  try {
    return scalar_of(
        run(unit, expr.location, [&] { return checked_scalar(evaluate(unit, expr), category, role); }));
  } catch (const NotConstant&) {
    return std::nullopt;
  }
}

}  // namespace sf95c::sf95
