#pragma once

// What the time model knows of the host's scalars at one point of a program.

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/ir/walk.h"

namespace sf95c::plan {

struct Value {
  isa::Bits bits = 0;  ///< A guess, unless it is known.

  /// 0 if it is known. Otherwise two values with the same token are equal.
  std::uint64_t token = 0;

  bool is_known() const { return token == 0; }
  std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  std::uint64_t identity() const { return is_known() ? bits : token; }
  bool operator==(const Value&) const = default;
};

/// One number for two, in their order.
std::uint64_t mix(std::uint64_t a, std::uint64_t b);

/// What the integers that are not known are taken to be.
struct Guess {
  std::int64_t size = 0;
  int sample = 0;  ///< Unless it is 0, each integer is a little less, in another way for each sample.
};

class Values {
 public:
  Values(const ir::Program& program, Guess guess);

  /// An address counts from the start of its array.
  Value of(const ir::Expr& expr) const;

  std::optional<std::int64_t> known(const ir::Expr& expr) const;

  /// The nodes that it would have evaluated, had it remembered none.
  std::int64_t effort() const { return effort_; }

  void set(const ir::Expr& scalar, Value value);
  void forget(ir::VariableId variable);

  /// Follows the assignments that are sure to run, and forgets what else the statements may change.
  void pass(ir::Statements statements);

  /// Forgets all that the statements may change.
  void skip(ir::Statements statements);

 private:
  /// Variables share so many bits, in the sets that say what a value was computed from.
  static constexpr int classes = 64;

  struct Remembered {
    ir::Expr expr;
    Value value;
    std::uint64_t inputs = 0;
    std::int64_t time = 0;
    std::int64_t effort = 0;
  };

  Value of(const ir::Expr& expr, std::uint64_t& inputs) const;
  Value compute(const ir::Expr& expr, std::uint64_t& inputs) const;
  bool still_holds(const Remembered& remembered) const;
  void assign(ir::VariableId variable, Value value);
  Value of_variable(ir::VariableId variable, ir::Type type) const;
  isa::Bits guess_for(ir::VariableId variable, ir::Type type) const;

  const ir::Program* program_;
  Guess guess_;
  std::unordered_map<ir::VariableId, Value> values_;  ///< Of an array, only a token for its contents.
  std::uint64_t forgotten_ = 0;
  mutable std::int64_t effort_ = 0;

  std::int64_t time_ = 0;  ///< It counts changes.
  std::array<std::int64_t, classes> changed_at_ = {};
  mutable std::array<std::optional<std::pair<ir::VariableId, Value>>, classes> recent_;
  mutable std::vector<Remembered> memory_;
};

}  // namespace sf95c::plan
