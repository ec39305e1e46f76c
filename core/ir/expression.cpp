#include "core/ir/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace sf95c::ir {
namespace {

void require_types(Op op, Type type, const std::vector<Expr>& operands) {
  bool right = std::ssize(operands) == isa::operand_count(op) && isa::is_defined(op, type);
  for (int i = 0; right && i < std::ssize(operands); ++i) {
    right = !operands[i].is_pair() && operands[i].type() == isa::operand_type(op, type, i);
  }
  if (!right) throw std::logic_error(fmt::format("wrong operands for {}.{}", name_of(op), name_of(type)));
}

bool is_integer(const Expr& expr, Bits value) {
  return expr.is_constant() && expr.bits() == value;
}

Expr fold_constants(Op op, Type type, const std::vector<Expr>& operands) {
  if (!std::ranges::all_of(operands, &Expr::is_constant)) return {};
  if ((op == Op::divide || op == Op::remainder) && operands[1].integer() == 0) return {};
  const auto bits = [&](std::size_t i) { return i < operands.size() ? operands[i].bits() : 0; };
  return constant(isa::result_type(op, type), isa::evaluate(op, type, bits(0), bits(1), bits(2)));
}

/// x + c, with any constant that x already adds or subtracts merged into c.
Expr merge_offset(const Expr& x, Bits offset) {
  if (isa::normalise(x.type(), offset) == 0) return x;
  if (!(x.is(Op::add) || x.is(Op::subtract)) || !x.operands()[1].is_constant()) return {};
  const Bits inner = x.operands()[1].bits();
  const Expr total = constant(x.type(), offset + (x.is(Op::add) ? inner : -inner));
  if (total.integer() >= 0) return apply(Op::add, {x.operands()[0], total});
  return apply(Op::subtract, {x.operands()[0], constant(x.type(), -total.bits())});
}

Expr fold_integer_identity(Op op, const Expr& a, const Expr& b) {
  switch (op) {
    case Op::add:
      if (a.is_constant()) return apply(op, {b, a});
      return b.is_constant() ? merge_offset(a, b.bits()) : Expr{};
    case Op::subtract:
      if (a == b) return integer(0, a.type());
      return b.is_constant() ? merge_offset(a, -b.bits()) : Expr{};
    case Op::multiply:
      if (is_integer(a, 1) || is_integer(b, 0)) return b;
      return is_integer(b, 1) || is_integer(a, 0) ? a : Expr{};
    case Op::divide: return is_integer(b, 1) ? a : Expr{};
    case Op::logical_and:
      if (is_integer(a, 1) || is_integer(b, 0)) return b;
      return is_integer(b, 1) || is_integer(a, 0) ? a : Expr{};
    case Op::logical_or:
      if (is_integer(a, 0) || is_integer(b, 1)) return b;
      return is_integer(b, 0) || is_integer(a, 1) ? a : Expr{};
    default: return {};
  }
}

}  // namespace

Expr::Expr(Node node) {
  constexpr std::uint64_t prime = 0x100000001b3;
  node.hash = (node.bits * prime + static_cast<std::uint64_t>(node.variable)) * prime +
              static_cast<std::uint64_t>(node.op);
  for (const Expr& each : node.operands)
    node.hash = std::rotl(node.hash, 17) * prime + (each ? each.node_->hash : 0);
  node_ = std::make_shared<const Node>(std::move(node));
}

Expr Expr::with_operands(std::vector<Expr> operands) const {
  if (kind() == Kind::operation) return apply(op(), std::move(operands));
  Node node = *node_;
  node.operands = std::move(operands);
  return Expr(std::move(node));
}

bool Expr::has_form_of(const Expr& other) const {
  return kind() == other.kind() && type() == other.type() && op() == other.op() && bits() == other.bits() &&
         variable() == other.variable() && operands() == other.operands();
}

Expr constant(Type type, Bits bits) {
  // Index arithmetic makes these by the million. They are made once, and their copies count no references.
  constexpr std::int64_t shared_range = 1024;
  static const std::vector<Expr> shared = [] {
    std::vector<Expr> all;
    for (std::int64_t value = -shared_range; value < shared_range; ++value) {
      for (const Type each : {Type::i32, Type::i64})
        all.push_back(Expr({.kind = Expr::Kind::constant, .type = each, .bits = static_cast<Bits>(value)}));
    }
    return all;
  }();
  bits = isa::normalise(type, bits);
  if ((type != Type::i32 && type != Type::i64) || bits + shared_range >= 2 * shared_range)
    return Expr({.kind = Expr::Kind::constant, .type = type, .bits = bits});
  Expr result;
  result.node_ = {std::shared_ptr<void>(),
                  shared[2 * (bits + shared_range) + (type == Type::i64 ? 1 : 0)].node_.get()};
  return result;
}

Expr integer(std::int64_t value, Type type) {
  return constant(type, static_cast<Bits>(value));
}

Expr real(double value, Type type) {
  return constant(type, isa::real_bits(type, value));
}

Expr read(VariableId variable, Type type, std::vector<Expr> subscripts, Location location) {
  return Expr({.kind = Expr::Kind::read,
               .type = type,
               .variable = variable,
               .operands = std::move(subscripts),
               .location = location});
}

Expr pair(const Expr& first, const Expr& second) {
  return Expr({.kind = Expr::Kind::pair, .type = first.type(), .operands = {first, second}});
}

Expr address_of(const Expr& element) {
  if (element.is_pair()) return address_of(element.operands()[0]);
  Expr::Node node = *element.node_;
  node.kind = Expr::Kind::address;
  node.type = Type::i64;
  return Expr(std::move(node));
}

Expr apply(Op op, std::vector<Expr> operands) {
  const Type type = operands.at(op == Op::select ? 1 : 0).type();
  require_types(op, type, operands);
  if (op == Op::copy) return operands[0];
  if (op == Op::select && operands[0].is_constant()) return operands[operands[0].bits() != 0 ? 1 : 2];
  if (Expr folded = fold_constants(op, type, operands)) return folded;
  if (!isa::is_real(type) && operands.size() == 2) {
    if (Expr folded = fold_integer_identity(op, operands[0], operands[1])) return folded;
  }
  return Expr({.kind = Expr::Kind::operation,
               .type = isa::result_type(op, type),
               .op = op,
               .operands = std::move(operands)});
}

Expr convert(const Expr& value, Type type) {
  if (value.type() == type) return value;
  if (value.is_pair()) return pair(convert(value.operands()[0], type), convert(value.operands()[1], type));
  if (value.integer() && !isa::is_real(type)) return constant(type, value.bits());
  return apply(static_cast<Op>(static_cast<int>(Op::to_i8) + static_cast<int>(type)), {value});
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  if (!if_true.is_pair()) return apply(Op::select, {condition, if_true, if_false});
  return pair(select(condition, if_true.operands()[0], if_false.operands()[0]),
              select(condition, if_true.operands()[1], if_false.operands()[1]));
}

Expr logical_not(const Expr& condition) {
  return apply(Op::bit_xor, {condition, integer(1, condition.type())});
}

Expr combine(Op op, const Expr& a, const Expr& b) {
  const Type type = std::max(a.type(), b.type());
  const bool is_arithmetic = op == Op::add || op == Op::subtract || op == Op::multiply;
  if (!isa::is_real(type) && (is_arithmetic || op == Op::min || op == Op::max || op == Op::less_equal)) {
    if (a.is_constant() && b.is_constant())
      return constant(isa::result_type(op, type), isa::evaluate(op, type, a.bits(), b.bits()));
    if (a.type() == b.type() && !a.is_pair() && !b.is_pair()) {
      if (Expr folded = fold_integer_identity(op, a, b)) return folded;
    }
  }
  return apply(op, {convert(a, type), convert(b, type)});
}

Expr operator+(const Expr& a, const Expr& b) {
  return combine(Op::add, a, b);
}

Expr operator-(const Expr& a, const Expr& b) {
  return combine(Op::subtract, a, b);
}

Expr operator*(const Expr& a, const Expr& b) {
  return combine(Op::multiply, a, b);
}

Expr operator/(const Expr& a, const Expr& b) {
  return combine(Op::divide, a, b);
}

}  // namespace sf95c::ir
