#pragma once

// Scalar expressions. They have no side effects: lowering moves calls out into statements.

#include <memory>
#include <optional>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/isa/operation.h"

namespace sf95c::ir {

using isa::Bits;
using isa::Op;
using isa::Type;

/// An index into `Program::variables`.
using VariableId = int;
constexpr VariableId no_variable = -1;

/// An immutable tree, cheap to copy. Operands have exactly the types that their operation asks for, but a
/// subscript may be any integer. `select`, `logical_and` and `logical_or` guard their later operands: one
/// whose value is not needed cannot fault.
class Expr {
 public:
  enum class Kind {
    constant,
    read,       ///< A scalar variable, or the element of an array that the operands subscript.
    address,    ///< The i64 address of the same, whose subscripts are not checked.
    operation,  ///< Its `type()` is the result's; `operation_type()` is what goes with `op()`.
    pair,       ///< The parts of a complex value, whose type it has. No statement holds one.
  };

  Expr() = default;
  explicit operator bool() const { return node_ != nullptr; }

  Kind kind() const { return node_->kind; }
  Type type() const { return node_->type; }
  Bits bits() const { return node_->bits; }
  VariableId variable() const { return node_->variable; }
  Op op() const { return node_->op; }
  Type operation_type() const { return operands()[op() == Op::select ? 1 : 0].type(); }
  const std::vector<Expr>& operands() const { return node_->operands; }
  Location location() const { return node_->location; }  ///< Of a read.

  bool is(Op wanted) const { return kind() == Kind::operation && op() == wanted; }
  bool is_constant() const { return kind() == Kind::constant; }
  bool is_read() const { return kind() == Kind::read; }
  bool is_pair() const { return kind() == Kind::pair; }
  bool is_element() const { return is_read() && !operands().empty(); }

  /// The same for all copies of one tree, and for no other while it lives.
  const void* identity() const { return node_.get(); }

  /// The value, if it is an integer constant.
  std::optional<std::int64_t> integer() const {
    if (!is_constant() || isa::is_real(type())) return std::nullopt;
    return static_cast<std::int64_t>(bits());
  }

  /// The same node over other operands, folded again.
  Expr with_operands(std::vector<Expr> operands) const;

  /// Whether the trees have the same form; locations do not count.
  bool operator==(const Expr& other) const {
    return node_ == other.node_ || (node_ && other.node_ && hash() == other.hash() && has_form_of(other));
  }

  /// Equal for equal trees.
  std::uint64_t hash() const { return node_->hash; }

  friend Expr constant(Type type, Bits bits);
  friend Expr read(VariableId variable, Type type, std::vector<Expr> subscripts, Location location);
  friend Expr address_of(const Expr& element);
  friend Expr pair(const Expr& first, const Expr& second);
  friend Expr apply(Op op, std::vector<Expr> operands);

 private:
  struct Node {
    Kind kind = Kind::constant;
    Type type = Type::i32;
    Op op = Op::copy;
    Bits bits = 0;
    VariableId variable = no_variable;
    std::vector<Expr> operands;
    Location location;
    std::uint64_t hash = 0;
  };
  explicit Expr(Node node);
  bool has_form_of(const Expr& other) const;

  std::shared_ptr<const Node> node_;
};

Expr constant(Type type, Bits bits);
Expr integer(std::int64_t value, Type type = Type::i32);
inline Expr wide(std::int64_t value) {
  return integer(value, Type::i64);
}
Expr real(double value, Type type = Type::f32);
Expr read(VariableId variable, Type type, std::vector<Expr> subscripts = {}, Location location = {});

/// The address of what a read reads.
Expr address_of(const Expr& element);

/// `convert` and `select` work on each part.
Expr pair(const Expr& first, const Expr& second);

/// Folds constants and the identities that change no bit, such as i + 0 and (i + 1) - 1 on integers. An
/// integer division by zero is left for the run to report. Operands of the wrong type are a fault of the
/// caller.
Expr apply(Op op, std::vector<Expr> operands);

Expr convert(const Expr& value, Type type);
Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false);
Expr logical_not(const Expr& condition);

// For index arithmetic: of two integer types, the narrower is widened.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr combine(Op op, const Expr& a, const Expr& b);

/// Calls `visit` on the expression and on everything in it, operands first.
template <class Visit>
void for_each_node(const Expr& expr, Visit&& visit) {
  for (const Expr& operand : expr.operands()) for_each_node(operand, visit);
  visit(expr);
}

/// The node over what `change` makes of each operand. It is the same node if they are.
template <class Change>
Expr map_operands(const Expr& expr, Change&& change) {
  const std::vector<Expr>& before = expr.operands();
  std::vector<Expr> operands;
  for (std::size_t i = 0; i < before.size(); ++i) {
    Expr operand = change(before[i]);
    if (operand.identity() == before[i].identity()) continue;
    if (operands.empty()) operands = before;
    operands[i] = std::move(operand);
  }
  return operands.empty() ? expr : expr.with_operands(std::move(operands));
}

/// Rebuilds the tree from the leaves up, passing each rebuilt node through `replace`.
template <class Replace>
Expr rewrite(const Expr& expr, Replace&& replace) {
  if (expr.operands().empty()) return replace(expr);
  Expr node = map_operands(expr, [&](const Expr& operand) { return rewrite(operand, replace); });
  // If (i + 1) - 1 folds to a read, that one is a replacement already.
  return node.is_read() && !expr.is_read() ? node : replace(node);
}

}  // namespace sf95c::ir
