#include "stream_xform/rewrite/corners.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "dc_matrix/dependence.h"
#include "stream_xform/fine/inner_loops.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

/// Scalar replacement in statements without loops or jumps.
class ElementCache {
 public:
  ElementCache(const Block& block, ir::Program& program, Block& result)
      : block_(block), program_(program), changes_(program, block), result_(result) {
    ir::for_each_use(program, block, [&](const Expr& node) {
      if (node.is_element() && find(node) == nullptr) entries_.push_back({node});
    });
    for (Entry& entry : entries_) {
      const auto may_be_it = [&](const Entry& other) {
        return &other != &entry &&
               (changes_.changes(entry.element.variable()) || changes_.changes(other.element.variable())) &&
               dc::are_same(entry.element, other.element, program) != false;
      };
      entry.can_be_held = is_steady(entry.element) && std::ranges::none_of(entries_, may_be_it);
    }
  }

  void run() {
    for (const Stmt& stmt : block_) {
      ir::Builder code(program_, result_, stmt.location);
      for (const Expr& input : ir::inputs_of(stmt)) hold(input, code);
      if (Entry* entry = find(ir::target_of(stmt)); entry != nullptr && entry->can_be_held && !entry->scalar)
        entry->scalar = code.temporary("element", entry->element.type());
      ir::for_each_stmt({&stmt, 1}, [&](const Stmt& each) {
        if (Entry* entry = find(ir::target_of(each))) entry->is_dirty = entry->is_dirty || entry->scalar;
      });
      Block own = {stmt};
      ir::rewrite(own, [&](const Expr& node) {
        const Entry* entry = find(node);
        return entry != nullptr && entry->scalar ? entry->scalar : node;
      });
      result_.push_back(std::move(own.front()));
    }
    for (const Entry& each : entries_) {
      if (each.is_dirty) result_.push_back({ir::Assign{each.element, each.scalar}, block_.back().location});
    }
  }

 private:
  struct Entry {
    Expr element;
    Expr scalar;  ///< That has its value by now.
    bool can_be_held = false;
    bool is_dirty = false;
  };

  bool is_steady(const Expr& element) const {
    int elements = 0;
    ir::for_each_node(element, [&](const Expr& node) { elements += node.is_element() ? 1 : 0; });
    return elements == 1 && !changes_.moves(element.variable()) &&
           std::ranges::all_of(element.operands(),
                               [&](const Expr& each) { return changes_.is_invariant(each); });
  }

  Entry* find(const Expr& node) {
    if (!node || !node.is_element()) return nullptr;
    const auto found = std::ranges::find_if(entries_, [&](const Entry& each) {
      return each.element.type() == node.type() && ir::same_element(each.element, node);
    });
    return found != entries_.end() ? &*found : nullptr;
  }

  /// Only what the expression is sure to read, since the rest may lie out of bounds.
  void hold(const Expr& expr, ir::Builder& code) {
    const bool guards = expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or);
    for (const Expr& operand : std::span(expr.operands()).first(guards ? 1 : expr.operands().size()))
      hold(operand, code);
    if (Entry* entry = find(expr); entry != nullptr && entry->can_be_held && !entry->scalar)
      entry->scalar = code.remember("element", expr);
  }

  const Block& block_;
  ir::Program& program_;
  ir::Changes changes_;
  Block& result_;
  std::vector<Entry> entries_;
};

}  // namespace

Block with_corners_in_scalars(const Block& body, ir::Program& program) {
  Block result;
  Block corner;
  const auto close = [&] {
    if (!corner.empty()) ElementCache(corner, program, result).run();
    corner.clear();
  };
  for (const Stmt& stmt : body) {
    std::optional<Block> straight =
        ir::is_loop(stmt) ? unrolled(stmt, plan::thresholds::largest_corner, program) : std::nullopt;
    if (!straight) {
      close();
      result.push_back(stmt);
      continue;
    }
    const auto sets_a_counter = [&](const Stmt& each) {
      const auto assigns_it = [&](const Stmt& other) {
        return other.as<ir::Assign>() != nullptr && ir::target_of(other) == ir::target_of(each);
      };
      return ir::target_of(each) && !ir::target_of(each).is_element() &&
             ir::find_stmt({&stmt, 1}, assigns_it) == nullptr;
    };
    std::ranges::remove_copy_if(*straight, std::back_inserter(corner), sets_a_counter);
  }
  close();
  return result;
}

}  // namespace sf95c::xform
