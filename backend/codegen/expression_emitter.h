#pragma once

#include <map>

#include "backend/codegen/assembler.h"
#include "backend/codegen/data_layout.h"
#include "core/ir/program.h"

namespace sf95c::codegen {

/// Whether the host pays for the operations and array accesses of an expression. It never pays for the
/// arithmetic in subscripts, which is part of the price of an access.
enum class Price { free, accesses, all };

/// Turns the expressions and assignments of one procedure into bytecode.
class ExpressionEmitter {
 public:
  ExpressionEmitter(const ir::Program& program, DataLayout& layout, Assembler& code)
      : program_(program), layout_(layout), code_(code) {}

  /// The parameter arrives in this register.
  void receive(ir::VariableId parameter, isa::Operand source);

  /// A constant, a variable's own register, or a scratch register. `no_operand` for no expression.
  isa::Operand value(const ir::Expr& expr, Price price = Price::free);
  void value_into(isa::Operand result, const ir::Expr& expr, Price price);

  /// Of the variable's storage, plus so many bytes.
  isa::Operand base_address(ir::VariableId id, std::int64_t offset);

  void assign(const ir::Expr& target, const ir::Expr& source, Price price = Price::free);
  void store(const ir::Expr& target, isa::Operand source, Price price = Price::free);

  /// scalar = scalar op operand
  void update(const ir::Expr& scalar, ir::Op op, isa::Operand operand);

  /// An address is not tested as an access is, unless this is asked for. It may stand in a select.
  void check_subscripts(const ir::Expr& address);

 private:
  isa::Operand register_of(ir::VariableId id);
  isa::Operand compute(ir::Op op, ir::Type type, std::array<isa::Operand, 3> operands,
                       Price price = Price::free);
  void choose_into(isa::Operand result, const std::array<ir::Expr, 3>& choice, Price price);
  isa::Operand address(const ir::Expr& element, Price price);
  void check_subscript(const ir::Variable& array, int dimension, isa::Operand index, isa::Operand lower);

  const ir::Program& program_;
  DataLayout& layout_;
  Assembler& code_;
  std::map<ir::VariableId, isa::Operand> registers_;
  std::map<ir::VariableId, std::int64_t> frame_offsets_;
};

}  // namespace sf95c::codegen
