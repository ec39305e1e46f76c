#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

struct isl_ctx;

namespace sf95c::dc {

/// constant + the sum of coefficient * unknown, with the unknowns numbered from 0.
struct Row {
  std::int64_t constant = 0;
  std::map<int, std::int64_t> coefficients;

  Row& add(const Row& other, std::int64_t scale);
  auto operator<=>(const Row&) const = default;
};

/// The integer points at which every equality's row is zero and no inequality's row is negative.
struct IntegerSet {
  int unknowns = 0;
  std::vector<Row> equalities;
  std::vector<Row> inequalities;
  std::vector<int> hidden;  ///< A point belongs to the set if it does with some values of these unknowns.

  auto operator<=>(const IntegerSet&) const = default;
};

/// Answers questions about integer sets exactly, with isl.
class Solver {
 public:
  /// For one question, in isl's own unit of work. One about a dependence takes some hundreds; this many take
  /// a fraction of a second.
  static constexpr unsigned long usual_budget = 200'000;

  explicit Solver(unsigned long budget = usual_budget);

  /// How often it has found a question too hard.
  int surrenders() const { return surrenders_; }

  /// False also if the question is too hard to be worth the time.
  bool proves_empty(const IntegerSet& set);

  /// Whether each of its points is in one of the others, which have the same unknowns. False also if that is
  /// too hard to tell.
  bool proves_covered(const IntegerSet& set, std::vector<IntegerSet> others);

  /// The lexicographically least, if it has one.
  std::optional<std::vector<std::int64_t>> least_point(const IntegerSet& set);

 private:
  std::optional<bool> is_covered(const IntegerSet& set, std::span<const IntegerSet> others);
  bool is_proved(std::optional<bool> answer);

  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
  std::map<std::vector<IntegerSet>, std::optional<bool>> answers_;  ///< By the set, and then its covers.
  int surrenders_ = 0;
};

}  // namespace sf95c::dc
