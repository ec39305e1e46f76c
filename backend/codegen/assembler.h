#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/isa/bytecode.h"

namespace sf95c::codegen {

/// Builds one procedure of bytecode: its registers, constants, labels and frame.
class Assembler {
 public:
  Assembler(std::string name, int parameter_count);

  /// A register that nothing else will use, and which is therefore zero when the procedure starts.
  isa::Operand new_register() { return procedure_.register_count++; }

  /// A register that is good until the innermost `Scope` ends.
  isa::Operand scratch_register();

  class Scope {
   public:
    explicit Scope(Assembler& code) : code_(code), mark_(code.scratch_in_use_) {}
    ~Scope() { code_.scratch_in_use_ = mark_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Assembler& code_;
    std::size_t mark_;
  };

  isa::Operand constant(isa::Type type, isa::Bits bits);
  isa::Operand integer(std::int64_t value) { return constant(isa::Type::i64, static_cast<isa::Bits>(value)); }

  /// The offset of new bytes in the frame.
  std::int64_t reserve_frame(std::int64_t bytes);

  /// The target of a jump or branch is a label until `finish`.
  int new_label();
  void bind(int label);
  int labels_bound() const { return labels_bound_; }

  /// Where the instructions from now on come from. No place leaves it as it is.
  void locate(ir::Location location);

  void emit(isa::HostInstruction::What what, isa::Charge charge = isa::Charge::none);

  const std::vector<isa::HostInstruction>& instructions() const { return procedure_.code; }

  isa::Procedure finish();

 private:
  isa::Procedure procedure_;
  std::map<std::pair<isa::Type, isa::Bits>, isa::Operand> constants_;
  std::vector<isa::Operand> scratch_;
  std::size_t scratch_in_use_ = 0;
  std::vector<int> labels_;
  int labels_bound_ = 0;
  isa::Place place_;
};

}  // namespace sf95c::codegen
