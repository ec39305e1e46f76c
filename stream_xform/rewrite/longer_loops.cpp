#include "stream_xform/rewrite/longer_loops.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

class Lengthener {
 public:
  Lengthener(const PeriodicStep& grid, std::int64_t more, const ir::Program& program)
      : grid_(grid), more_(more), program_(program) {}

  std::optional<Block> run() {
    for (const Stmt* loop : grid_.loops) {
      const Block& body = ir::body_of(*loop);
      const ir::Changes changes(program_, body);
      for (const ir::VariableId id : ir::exposed_scalars(program_, body)) {
        if (changes.changes(id)) totals_.insert(id);
      }
    }
    for (const Stmt* loop : grid_.loops) {
      ir::for_each_stmt({loop, 1}, [&](const Stmt& each) {
        if (const Expr target = ir::target_of(each); target && !target.is_element() && !is_total(target))
          privates_.insert(target.variable());
      });
    }
    Block step = lengthened(grid_.step);
    return is_possible_ ? std::optional(std::move(step)) : std::nullopt;
  }

 private:
  bool is_total(const Expr& node) const { return totals_.contains(node.variable()); }

  /// Subscripts keep their counters.
  Expr in_period(const Expr& expr) const {
    for (const ir::Do* loop : loops_) {
      if (expr != loop->counter) continue;
      const Expr length = ir::tidy(loop->last - loop->first + ir::integer(1, expr.type()));
      return ir::select(ir::combine(Op::less, expr, loop->first), expr + length,
                        ir::select(ir::combine(Op::greater, expr, loop->last), expr - length, expr));
    }
    if (expr.kind() != Expr::Kind::operation) return expr;
    std::vector<Expr> operands = expr.operands();
    for (Expr& each : operands) each = in_period(each);
    return expr.with_operands(std::move(operands));
  }

  bool only_accumulates(const Stmt& stmt) const {
    return ir::find_stmt({&stmt, 1}, [&](const Stmt& each) {
             return each.as<ir::If>() == nullptr && !(ir::target_of(each) && is_total(ir::target_of(each)));
           }) == nullptr;
  }

  Stmt within_period(const Stmt& stmt) const {
    std::vector<Expr> tests;
    for (const ir::Do* loop : loops_) {
      tests.push_back(ir::combine(Op::greater_equal, loop->counter, loop->first));
      tests.push_back(ir::combine(Op::less_equal, loop->counter, loop->last));
    }
    return {ir::If{ir::all_of(tests), {stmt}}, stmt.location};
  }

  /// Outside the longer loops, nothing may read what their last iterations leave.
  void require_no_last_values(const Stmt& stmt) {
    const Stmt own = stmt.as<ir::If>() != nullptr ? Stmt{ir::If{stmt.as<ir::If>()->condition}} : stmt;
    for (const ir::VariableId id : ir::exposed_scalars(program_, {&own, 1}))
      is_possible_ = is_possible_ && !privates_.contains(id);
  }

  /// Nor may the statements after one, in a longer loop around it.
  void require_no_last_values(const Stmt& stmt, ir::Statements after) {
    const ir::Changes changes(program_, {&stmt, 1});
    for (const ir::VariableId id : ir::exposed_scalars(program_, after))
      is_possible_ = is_possible_ && !(privates_.contains(id) && changes.changes(id));
  }

  Block lengthened(const Block& block) {
    Block result;
    for (const Stmt& source : block) {
      const bool holds_a_longer_loop = ir::find_stmt({&source, 1}, [&](const Stmt& each) {
                                         return grid_.loops.contains(&each);
                                       }) != nullptr;
      if (loops_.empty()) require_no_last_values(source);
      if (holds_a_longer_loop) require_no_last_values(source, {&source + 1, std::to_address(block.end())});
      if (loops_.empty() && ir::is_loop(source) && !holds_a_longer_loop) {
        result.push_back(source);
        continue;
      }
      if (!loops_.empty() && only_accumulates(source)) {
        result.push_back(within_period(source));
        continue;
      }
      Stmt& stmt = result.emplace_back(source);
      for (const Expr& input : loops_.empty() ? std::vector<Expr>{} : ir::inputs_of(source))
        ir::for_each_node(input, [&](const Expr& node) { is_possible_ = is_possible_ && !is_total(node); });
      if (auto* assign = std::get_if<ir::Assign>(&stmt.what)) assign->value = in_period(assign->value);
      if (auto* test = std::get_if<ir::If>(&stmt.what)) test->condition = in_period(test->condition);
      const bool goes_round = grid_.loops.contains(&source);
      if (goes_round) {
        ir::Do& loop = std::get<ir::Do>(stmt.what);
        loop.first = ir::tidy(loop.first - ir::integer(more_, loop.counter.type()));
        loop.last = ir::tidy(loop.last + ir::integer(more_, loop.counter.type()));
        is_possible_ = is_possible_ && loop.counter.type() == ir::Type::i32;
        loops_.push_back(source.as<ir::Do>());
      }
      const auto inside = ir::blocks_of(source);
      for (std::size_t i = 0; i < inside.size(); ++i) *ir::blocks_of(stmt)[i] = lengthened(*inside[i]);
      if (goes_round) loops_.pop_back();
    }
    return result;
  }

  const PeriodicStep& grid_;
  std::int64_t more_;
  const ir::Program& program_;
  std::set<ir::VariableId> totals_;    ///< The scalars that pass from one iteration to the next.
  std::set<ir::VariableId> privates_;  ///< The others that the longer loops assign.
  std::vector<const ir::Do*> loops_;   ///< The longer ones around the present statement.
  bool is_possible_ = true;
};

}  // namespace

std::optional<Block> with_longer_loops(const PeriodicStep& grid, std::int64_t more,
                                       const ir::Program& program) {
  return Lengthener(grid, more, program).run();
}

}  // namespace sf95c::xform::stencil
