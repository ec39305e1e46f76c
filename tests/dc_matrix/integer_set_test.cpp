// A question that runs out of budget has no answer, wherever that happens.

#include "dc_matrix/integer_set.h"

#include <gtest/gtest.h>

namespace sf95c::dc {
namespace {

/// x >= 3, y >= x + 2, and 2 z = x + y + 4.
const IntegerSet wedge{3, {{4, {{0, 1}, {1, 1}, {2, -2}}}}, {{-3, {{0, 1}}}, {-2, {{0, -1}, {1, 1}}}}};

/// Raises the budget by one until `ask` has been answered, which it must not claim before.
template <class Ask>
void try_every_budget(Ask ask) {
  unsigned long budget = 1;
  for (;; ++budget) {
    ASSERT_LT(budget, Solver::usual_budget);
    Solver solver(budget);
    ask(solver);
    if (solver.surrenders() == 0) break;
  }
  EXPECT_GT(budget, 10);
}

TEST(SpentBudget, GivesNoLeastPoint) {
  try_every_budget([](Solver& solver) {
    const std::optional<std::vector<std::int64_t>> point = solver.least_point(wedge);
    const std::vector<std::int64_t> least = {3, 5, 6};
    EXPECT_EQ(point, solver.surrenders() == 0 ? std::optional(least) : std::nullopt);
  });
}

TEST(SpentBudget, ProvesNothing) {
  const IntegerSet low{3, {}, {{9, {{0, -1}}}}};
  const IntegerSet high{3, {}, {{-10, {{0, 1}}}}};
  try_every_budget([&](Solver& solver) { EXPECT_FALSE(solver.proves_empty(wedge)); });
  try_every_budget([&](Solver& solver) { EXPECT_FALSE(solver.proves_covered(wedge, {low})); });
  try_every_budget([&](Solver& solver) {
    const bool is_covered = solver.proves_covered(wedge, {low, high});
    EXPECT_EQ(is_covered, solver.surrenders() == 0);
  });
}

TEST(LeastPoint, IsAbsentIfACoordinateIsTooLargeOrHasNoBound) {
  constexpr std::int64_t large = std::int64_t{1} << 40;
  Solver solver;
  EXPECT_FALSE(solver.least_point({2, {{0, {{0, large}, {1, -1}}}}, {{-large, {{0, 1}}}}}));
  EXPECT_FALSE(solver.least_point({1, {}, {{5, {{0, -1}}}}}));
}

}  // namespace
}  // namespace sf95c::dc
