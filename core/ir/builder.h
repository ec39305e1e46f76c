#pragma once

#include <string>

#include "core/ir/program.h"

namespace sf95c::ir {

/// Appends statements that a pass needs and the source did not ask for.
class Builder {
 public:
  Builder(Program& program, Block& block, Location location)
      : program_(program), block_(block), location_(location) {}

  /// The read of a new local scalar.
  Expr temporary(std::string name, Type type) {
    return program_.scalar(program_.add({.name = std::move(name), .type = type, .is_temporary = true}));
  }

  template <class What>
  void add(What what) {
    block_.push_back({std::move(what), location_, true});
  }

  void assign(const Expr& target, const Expr& value) { add(Assign{target, convert(value, target.type())}); }

  /// The value as it is at this point: itself if it is constant, or else a new scalar.
  Expr remember(std::string name, const Expr& value) {
    if (value.is_constant()) return value;
    Expr copy = temporary(std::move(name), value.type());
    assign(copy, value);
    return copy;
  }

  /// The address and the length of a constant text, as a routine takes them.
  std::vector<Expr> text(const std::string& characters) {
    const Expr length = integer(std::ssize(characters));
    const VariableId id = program_.add({.name = "text",
                                        .type = Type::i8,
                                        .dimensions = {{integer(1), length, integer(1, Type::i64)}},
                                        .storage = Storage::global,
                                        .initial = characters,
                                        .is_temporary = true});
    return {address_of(read(id, Type::i8, {integer(1)})), length};
  }

 private:
  Program& program_;
  Block& block_;
  Location location_;
};

}  // namespace sf95c::ir
