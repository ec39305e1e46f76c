#pragma once

#include <map>

#include "core/isa/text/reader.h"

namespace sf95c::isa::text {

/// Reads the operands of one procedure, and keeps its registers and its table of constants.
class OperandReader {
 public:
  OperandReader(Scanner& scanner, Variables registers, Procedure& procedure, Declarations& declarations)
      : scanner_(scanner),
        registers_(std::move(registers)),
        procedure_(procedure),
        declarations_(declarations) {}

  /// A register, a number, the address of data, or an entry of the table. `type` is for a number.
  Operand value(std::optional<Type> type = std::nullopt);
  Operand integer();
  Operand address() { return value(Type::i64); }

  /// `keyword` and an integer.
  Operand clause(std::string_view keyword);
  Operand optional_clause(std::string_view keyword);

  /// The address and the length of a string that stands here.
  std::pair<Operand, Operand> string();

  Operand result(const Token& name);
  Operand constant(const Constant& constant);
  std::optional<Constant> constant_of(Operand operand) const;

  /// Appends the numbers of a `constants` line to the table.
  void read_constants();

  /// Sets the number of registers. Fails if one with a name of its own is read but never assigned.
  void finish();

 private:
  Scanner& scanner_;
  Variables registers_;
  Procedure& procedure_;
  Declarations& declarations_;
  std::map<std::pair<Type, Bits>, Operand> first_entries_;
  std::map<Operand, Token> unassigned_;  ///< With the place where each is first read.
};

/// Nothing if the mnemonic is not that of a stream instruction. One that reads gets `result`.
std::optional<Send> read_send(const Mnemonic& mnemonic, Operand result, Scanner& scanner,
                              OperandReader& operands, Declarations& declarations);

}  // namespace sf95c::isa::text
