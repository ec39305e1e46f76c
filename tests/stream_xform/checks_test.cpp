// The tests of shapes and allocation keep no loops apart, and a solver that gives up says so.

#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

/// Only the run knows that the arrays have one shape, 200 by 200.
std::string with_unknown_shapes(const std::string& statements) {
  return "real, allocatable :: a(:,:), b(:,:), c(:,:)\nlogical :: wanted(200) = .true.\nread *, n\n"
         "m = n + command_argument_count()\nallocate (a(n,n), b(m,n), c(n,m))\n"
         "a = 1; b = 2; c = 0\nprint *, n\n" +
         statements + "\nprint *, c(7,7)\nend\n";
}

double cycles_of(const std::string& statements) {
  const Outcome outcome = outcome_of(with_unknown_shapes(statements));
  EXPECT_FALSE(outcome.says("stays on the host")) << outcome.messages;
  return static_cast<double>(outcome.cycles());
}

TEST(Checks, ArrayStatementsTakeAsLongAsTheSameWithOneShape) {
  const double alike =
      cycles_of("do k = 1, 9\nc(:n,:n) = a(:n,:n) + b(:n,:n)\na(:n,:n) = c(:n,:n) * b(:n,:n)\nend do");
  // The texts of the messages move the arrays a little.
  EXPECT_NEAR(cycles_of("do k = 1, 9\nc(:n,:n) = a + b\na(:n,:n) = c * b\nend do"), alike, alike / 500);
}

TEST(Checks, ANestWithAGuardStaysWhole) {
  EXPECT_EQ(cycles_of("do j = 1, n\nif (wanted(j)) c(:n,j) = b(:,j)\nend do"),
            cycles_of("do j = 1, n\nif (wanted(j)) c(:n,j) = b(:n,j)\nend do"));
}

TEST(SolverBudget, ALoopWhoseDependencesAreLeftOpenStaysOnTheHostWithARemark) {
  const std::string source =
      "real :: a(20000) = 1\ndo i = 1, 9000\na(2*i) = a(2*i+101) + 1\nend do\nprint *, a(2), a(3)\nend\n";
  const Outcome usual = outcome_of(source);
  const Outcome starved = outcome_of(source, {.options = {.solver_budget = 1}});
  EXPECT_GT(usual.words(), 0);
  EXPECT_FALSE(usual.says("too hard"));
  EXPECT_EQ(starved.words(), 0);
  EXPECT_TRUE(starved.says("too hard to analyse")) << starved.messages;
  EXPECT_EQ(starved.output, usual.output);
}

}  // namespace
}  // namespace sf95c
