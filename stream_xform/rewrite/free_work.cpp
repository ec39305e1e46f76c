#include "stream_xform/rewrite/free_work.h"

#include <utility>

#include "core/ir/walk.h"

namespace sf95c::xform {
namespace {

class FreeWork {
 public:
  explicit FreeWork(const ir::Program& program) : program_(program), is_paid_for_(program.variables.size()) {
    for (const ir::Procedure& procedure : program.procedures) {
      if (procedure.result != ir::no_variable) is_paid_for_[procedure.result] = true;
    }
  }

  /// Gives whether all of them are free. What a charged statement reads is paid for in its turn.
  bool mark(ir::Block& block, int open_io_statements) {
    bool are_free = true;
    for (auto stmt = block.rbegin(); stmt != block.rend(); ++stmt) {
      const auto* call = stmt->as<ir::CallRoutine>();
      if (call != nullptr && call->routine == isa::Routine::end_io) ++open_io_statements;
      bool is_idle = true;
      for (ir::Block* inner : ir::blocks_of(*stmt)) is_idle = mark(*inner, open_io_statements) && is_idle;
      stmt->costs_nothing = stmt->is_added && (open_io_statements > 0 || (is_idle && does_no_work(*stmt)));
      if (!stmt->costs_nothing) pay_for(*stmt);
      if (call != nullptr && isa::begins_input_output(call->routine)) --open_io_statements;
      are_free = are_free && stmt->costs_nothing;
    }
    return are_free;
  }

  bool has_grown() { return std::exchange(has_grown_, false); }

 private:
  bool does_no_work(const ir::Stmt& stmt) const {
    if (const auto* call = stmt.as<ir::CallRoutine>()) return isa::only_observes(call->routine);
    if (const auto* assign = stmt.as<ir::Assign>()) {
      const ir::Variable& target = program_.variables[assign->target.variable()];
      return target.is_temporary && target.storage == ir::Storage::local && !target.is_array() &&
             !is_paid_for_[assign->target.variable()];
    }
    return !ir::blocks_of(stmt).empty();
  }

  void pay_for(const ir::Expr& expr) {
    ir::for_each_node(expr, [&](const ir::Expr& node) {
      if (node.variable() == ir::no_variable || is_paid_for_[node.variable()]) return;
      is_paid_for_[node.variable()] = has_grown_ = true;
      for (const ir::Expr& part : ir::descriptor_of(program_.variables[node.variable()])) pay_for(part);
    });
  }

  void pay_for(const ir::Stmt& stmt) {
    for (const ir::Expr& input : ir::inputs_of(stmt)) pay_for(input);
    if (const ir::Expr target = ir::target_of(stmt)) pay_for(target);
  }

  const ir::Program& program_;
  std::vector<bool> is_paid_for_;
  bool has_grown_ = false;
};

}  // namespace

void mark_free_work(ir::Program& program) {
  FreeWork work(program);
  do {
    for (ir::Procedure& procedure : program.procedures) work.mark(procedure.body, 0);
  } while (work.has_grown());
}

}  // namespace sf95c::xform
