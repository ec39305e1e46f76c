#pragma once

// How the reader turns names into numbers.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/isa/operation.h"
#include "core/isa/text/scanner.h"

namespace sf95c::isa::text {

/// The declared things of one kind, such as "kernel".
class Names {
 public:
  explicit Names(std::string_view kind) : kind_(kind) {}

  void declare(const Token& name, int number);

  /// Reads `NAME [named "REAL NAME"]`, and gives the real name.
  std::string read_declaration(Scanner& scanner, std::size_t number);

  std::optional<int> find(std::string_view name) const;

  /// Fails if the name has not been declared.
  int number_of(const Token& name) const;
  int read(Scanner& scanner) const;

 private:
  std::string_view kind_;
  std::map<std::string_view, int> numbers_;
};

/// Registers or values. The first `numbered` are called by a prefix and their number, and any other name gets
/// the next number when it is first met.
class Variables {
 public:
  Variables(char prefix, int numbered) : prefix_(prefix), numbered_(numbered), count_(numbered) {}

  void declare(std::string_view name, int number);
  std::optional<int> find(std::string_view name) const;
  int number_of(std::string_view name);
  int add_unnamed() { return count_++; }
  int count() const { return count_; }

 private:
  char prefix_;
  int numbered_;
  int count_;
  std::map<std::string_view, int> numbers_;
};

/// Reads how many `Variables` are numbered.
int read_variable_count(Scanner& scanner);

/// The number of a name such as `r12`, if it has that prefix.
std::optional<int> number_after(std::string_view prefix, std::string_view name);

/// Reads one of the words, and gives its position among them.
int read_choice(Scanner& scanner, std::span<const std::string_view> words);

/// A name such as `add.f32` or `barrier`.
struct Mnemonic {
  explicit Mnemonic(const Token& name);

  /// Fails if it has none.
  Type required_type() const;

  /// The arithmetic that it names, if any. Fails if that does not exist for the type.
  std::optional<Op> op() const;

  Token token;
  std::string_view stem;
  std::optional<Type> type;
};

/// The remedy for a mnemonic that is neither arithmetic nor one of `others`.
std::string suggest_mnemonic(const Mnemonic& typed, std::vector<std::string_view> others);

/// How to write an operation with so many operands.
std::string_view compute_form(Op op);

}  // namespace sf95c::isa::text
