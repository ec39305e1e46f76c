#pragma once

#include <map>
#include <tuple>
#include <vector>

#include <optional>
#include "core/ir/expression.h"

namespace sf95c::xform {

/// An index into a `Dataflow`. A node's operands have lower numbers than it has, until `edit`.
using NodeId = int;
constexpr NodeId no_node = -1;

/// The scope of what no loop inside the body changes.
constexpr int whole_body = -1;

/// One value of one iteration.
struct Node {
  enum class Kind {
    invariant,  ///< `expr`, which the host can evaluate before the loop.
    counter,
    carried,  ///< What the scalar `expr` holds when the iteration starts.
    load,     ///< Through the strided access `access`.
    gather,   ///< Through the indexed access `access`; the operand is the index.
    operation,
    /// A `carried` node that the clusters compute, for reduction `offset`. From one iteration to the next it
    /// becomes itself `op` operand 0; or just operand 0, if there is an operand 1 and that holds.
    /// With `chain`, the operands are that one's inputs instead.
    scan,
    /// The iterations of the strip before this one. Unless `offset` is negative, it counts on from what that
    /// reduction had when the strip began.
    position,

    // Of a body with loops inside it. `access` is an index into `LoopBody::elements`, or for the last two
    // into `LoopBody::loops`.
    read,        ///< An element of a slice, as the effects before it leave that.
    write,       ///< The last operand becomes such an element.
    accumulate,  ///< The operand is a term of reduction `offset`.
    loop,
    recurrence,  ///< Operand 0 in the loop's first iteration, and then what operand 1 was in the one before.
    result,      ///< What the recurrence that is its operand holds after the loop.
  };
  Kind kind = Kind::invariant;
  ir::Type type = ir::Type::i32;
  ir::Op op = ir::Op::copy;
  std::vector<NodeId> operands;
  int access = -1;
  int offset = 0;  ///< Of a load: how many words on from the iteration's own, or which field of its record.

  /// Of an invariant, the counter, and an integer that is linear in the counter: the value, and by how much
  /// it grows with the counter, as an i64.
  ir::Expr expr;
  ir::Expr slope;
  std::optional<int> chain;  ///< Of a scan: an index into `LoopBody::chains`.
  int size = 1;              ///< Of `expr`, in tree nodes.

  int scope = whole_body;  ///< The innermost of `LoopBody::loops` that it changes with.

  // Of a counter, in a kernel. That of an inner loop has its first value as an operand. Any other has as
  // `access` the schedule's loop that moves it, if one does.
  ir::Expr first;
  ir::Expr step;

  bool is_invariant() const { return kind == Kind::invariant; }
  bool is_inner_gather() const { return kind == Kind::gather && scope != whole_body; }
  bool is_lookup() const { return kind == Kind::operation && access >= 0; }
  bool is_effect() const { return kind >= Kind::read && kind <= Kind::loop; }
  bool is_computed() const { return kind == Kind::operation || kind == Kind::scan; }
  bool is(ir::Op wanted) const { return kind == Kind::operation && access < 0 && op == wanted; }
  bool is_linear() const { return static_cast<bool>(slope); }
};

Node invariant_node(const ir::Expr& value);

/// The values of a loop body, without control flow. Equal operations on equal operands are one node.
class Dataflow {
 public:
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  int size() const { return static_cast<int>(nodes_.size()); }

  /// For a node that stands for an access or a scalar, once it is known how the clusters get that.
  Node& edit(NodeId id) { return nodes_[id]; }

  NodeId invariant(const ir::Expr& value);
  NodeId add(Node node);

  /// An operation on invariants is an invariant.
  NodeId apply(ir::Op op, std::vector<NodeId> operands);
  /// The same without making an invariant, which the host might fault on.
  NodeId add_operation(ir::Op op, std::vector<NodeId> operands);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false) {
    return apply(ir::Op::select, {condition, if_true, if_false});
  }

  NodeId both(NodeId a, NodeId b) { return apply(ir::Op::logical_and, {a, b}); }
  NodeId either(NodeId a, NodeId b) { return apply(ir::Op::logical_or, {a, b}); }
  NodeId opposite(NodeId condition) { return apply(ir::Op::bit_xor, {condition, invariant(ir::integer(1))}); }

  /// The type that goes with an operation node's `op`.
  ir::Type operation_type(NodeId id) const;

  bool is_integer(NodeId id, std::int64_t value) const {
    return nodes_[id].is_invariant() && nodes_[id].expr.integer() == value;
  }

  /// For each node, whether one of `roots` is computed from it.
  std::vector<bool> needed_by(const std::vector<NodeId>& roots) const;

  /// For each node, whether it is `source` or computed from it.
  std::vector<bool> computed_from(NodeId source) const;

  bool needs_itself(NodeId id) const { return needed_by(nodes_[id].operands)[id]; }

 private:
  NodeId simplify(ir::Op op, const std::vector<NodeId>& operands) const;
  ir::Expr slope_of(ir::Op op, const std::vector<NodeId>& operands) const;

  std::vector<Node> nodes_;
  std::vector<NodeId> invariants_;
  std::map<std::pair<ir::Op, std::vector<NodeId>>, NodeId> operations_;
};

}  // namespace sf95c::xform
