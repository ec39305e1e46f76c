#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "backend/codegen/expression_emitter.h"
#include "core/ir/value_numbers.h"

namespace sf95c::codegen {

/// Evaluates the expressions that the compiler has added, at their full price, but computes no value again
/// that a register still holds (local value numbering).
class SharedValues {
 public:
  SharedValues(const ir::Program& program, DataLayout& layout, Assembler& code, ExpressionEmitter& plain)
      : program_(program), layout_(layout), code_(code), plain_(plain) {}

  /// A constant, a variable's own register, or one that nothing else writes. `no_operand` for no expression.
  isa::Operand value(const ir::Expr& expr);

  /// For code that is entered only at its start. What is known before it is known after it too, unless it
  /// changes that.
  void across(const std::function<void()>& body);

  /// Emits such code, which runs only if the condition is as wanted.
  void only_if(isa::Operand condition, bool wanted, const std::function<void()>& body);

 private:
  struct Known {
    isa::Operand value = isa::no_operand;
    std::set<isa::Operand>
        inputs;  ///< The registers of the variables that it reads; `no_operand` for memory.
  };

  Known evaluate(const ir::Expr& expr);
  Known evaluate_anew(const ir::Expr& expr);
  Known evaluate_choice(const ir::Expr& condition, const ir::Expr& if_true, const ir::Expr& if_false);
  Known evaluate_address(const ir::Expr& address);
  Known compute(ir::Op op, ir::Type type, const std::vector<Known>& operands);
  bool is_safe(const ir::Expr& expr, std::set<int>& seen);
  void forget_what_has_changed();

  const ir::Program& program_;
  DataLayout& layout_;
  Assembler& code_;
  ExpressionEmitter& plain_;
  ir::ValueNumbers numbers_;
  std::map<int, Known> known_;  ///< By value number.
  int labels_seen_ = 0;
  std::size_t instructions_seen_ = 0;
};

}  // namespace sf95c::codegen
