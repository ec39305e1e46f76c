#pragma once

#include <functional>
#include <map>

#include "backend/codegen/assembler.h"
#include "backend/codegen/expression_emitter.h"
#include "backend/codegen/shared_values.h"
#include "backend/codegen/source_loops.h"
#include "core/ir/walk.h"

namespace sf95c::codegen {

/// Turns the statements of one procedure into bytecode.
class HostEmitter {
 public:
  /// Gets each stretch of statements first. It may emit code of its own for some at the front, and says how
  /// many.
  using Override = std::function<std::size_t(ir::Statements rest)>;

  /// Without `loops`, no cycles count for any.
  HostEmitter(const ir::Program& program, const ir::Procedure& procedure, DataLayout& layout,
              SourceLoops* loops);

  Assembler& code() { return code_; }
  ExpressionEmitter& expressions() { return expressions_; }

  SharedValues& shared() { return shared_; }
  void override_with(Override handler) { override_ = std::move(handler); }

  void emit(ir::Statements statements);

  /// One statement, with what `inside` emits in place of each of its blocks.
  using Inside = std::function<void(std::size_t block)>;
  void emit_around(const ir::Stmt& stmt, const Inside& inside);

  /// What `body` emits for the statements, as a region of the report. They may be emitted again.
  void emit_region(int region, ir::Statements statements, const std::function<void()>& body);

  /// The cycles of what `body` emits count for the statement, if that is a loop.
  void count_on_host(const ir::Stmt& stmt, const std::function<void()>& body);

  /// Likewise for a strip loop that stands for the statements. Gives its number in `isa::Program::loops`.
  int count_streamed(ir::Statements statements, const std::function<void()>& body);

  /// Statements that may each hold a copy of some of the procedure's. A copy gets labels of its own.
  void emit_copy(ir::Statements statements);

  /// Runs what `body` emits only if the condition holds.
  void emit_if(const ir::Expr& condition, const std::function<void()>& body);

  isa::Procedure finish();

 private:
  void count_for(int loop, const std::function<void()>& body);
  int label(ir::LabelId id);
  void forget_labels(ir::Statements statements);
  void emit_test(const ir::If& test, isa::Operand condition, const Inside& inside);
  void emit_do(const ir::Do& loop, Price price, const Inside& inside);
  void emit_call(const ir::Stmt& stmt, Price price);
  void emit_return();

  const ir::Program& program_;
  const ir::Procedure& procedure_;
  const DataLayout& layout_;
  SourceLoops* loops_;
  Assembler code_;
  ExpressionEmitter expressions_;
  SharedValues shared_;
  Override override_;
  std::map<ir::LabelId, int> labels_;
  int region_ = isa::no_region;
  int loop_ = isa::callers_loop;
};

}  // namespace sf95c::codegen
