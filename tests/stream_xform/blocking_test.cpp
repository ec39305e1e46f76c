// Blocks of pivots and tables of invariants, seen by counting what the machine did.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

std::string on_a_matrix(std::string_view loops, int size = 131) {
  return fmt::format(R"(parameter (n = {})
real a(n,n), b(n)
do j = 1, n
  do i = 1, n
    a(i,j) = 1.0 / (i + 2 * j)
  end do
  a(j,j) = n
  b(j) = j
end do
{}
print *, k, a(n,n-1), a(n-1,n), a(50,9), b(1), b(n)
end
)",
                     size, loops);
}

/// The order of each sum stays, so all the digits do.
void expect_blocks(const std::string& source, double gain) {
  const Outcome blocked = outcome_of(source, {.options = {.strict_fp = true}});
  EXPECT_TRUE(blocked.says("runs in blocks"));
  EXPECT_EQ(blocked.output, outcome_of(source, {.options = {.host_only = true}}).output);
  EXPECT_LT(gain * blocked.cycles(), outcome_of(source, {{"blocking"}}).cycles());
}

constexpr std::string_view elimination = R"(do k = 1, n - 1
  a(k+1:n,k) = a(k+1:n,k) / a(k,k)
  a(k+1:n,k+1:n) = a(k+1:n,k+1:n) - spread(a(k+1:n,k), 2, n - k) * spread(a(k,k+1:n), 1, n - k)
end do)";

TEST(Blocking, AnEliminationMovesItsMatrixOnceForEachBlock) {
  const std::string source = on_a_matrix(elimination, 203);
  expect_blocks(source, 2);
  EXPECT_LT(4 * outcome_of(source).words(), outcome_of(source, {{"blocking"}}).words());
}

TEST(Blocking, TheSumsOfALeftLookingFactorisationBecomeArrays) {
  expect_blocks(on_a_matrix(R"(do k = 1, n
  a(k,k) = sqrt(a(k,k) - sum(a(k,1:k-1) ** 2))
  do i = k + 1, n
    s = a(i,k)
    do j = 1, k - 1
      s = s - a(i,j) * a(k,j)
    end do
    a(i,k) = s / a(k,k)
  end do
end do)"),
                1.3);
}

TEST(Blocking, PivotsMayRunBackward) {
  expect_blocks(on_a_matrix(R"(do k = n, 1, -1
  b(k) = b(k) / a(k,k)
  b(1:k-1) = b(1:k-1) - b(k) * a(1:k-1,k)
end do)"),
                1.3);
}

TEST(Blocking, ThePivotsMayEndBeforeTheMatrixDoes) {
  std::string loops(elimination);
  expect_blocks(on_a_matrix("read *, m\n" + loops.replace(loops.find("n - 1"), 5, "m"), 203), 2);
}

TEST(Blocking, ALoopStaysAsItIsUnlessItsLongPartsSeparate) {
  const auto is_blocked = [](std::string_view loops) {
    return outcome_of(on_a_matrix(loops)).says("runs in blocks");
  };
  EXPECT_FALSE(is_blocked(
      "do k = 1, n\n s = b(k)\n do i = k + 1, min(n, k + 3)\n b(i) = b(i) - s * a(i,k)\n end do\n end do"));
  EXPECT_FALSE(
      is_blocked("do k = n, 1, -1\n do j = k + 1, n\n b(k) = b(k) - a(k,j) * b(j)\n end do\n end do"));
  EXPECT_FALSE(outcome_of(on_a_matrix(elimination, 63)).says("runs in blocks"));
}

/// The input is 200.
std::string with_coefficients(std::string_view columns, std::string_view rows, std::string_view more = "") {
  return fmt::format(R"(real u(200,200), dx(200), dy(200)
read *, n
u = 1
dx = [(1 + i / 7.0, i = 1, 200)]
dy = dx + 2
do j = 1, {}
  do i = 1, {}
    u(i,j) = (3 / dx(i) + 5 / dy(j)) * u(i,j) + sqrt(dx(i)) / 3 + 7 / (dy(j) + 1) * u(i,j) + sqrt(dy(j)) / 3
  end do
  {}
end do
print *, u(7,9), u(200,200)
end
)",
                     columns, rows, more);
}

TEST(Invariants, QuotientsThatALoopRepeatsComeFromTables) {
  const std::string source = with_coefficients("n", "n");
  const Outcome outcome = outcome_of(source);
  const Outcome plain = outcome_of(source, {{"hoisting"}});
  EXPECT_EQ(outcome.output, plain.output);
  EXPECT_LT(1.3 * outcome.cycles(), plain.cycles());
}

TEST(Invariants, ATableReadsNothingOutOfBoundsThatTheSourceSkips) {
  const std::string source = with_coefficients("n - 200", "n + 50");
  const Outcome outcome = outcome_of(source);
  EXPECT_TRUE(outcome.says("as a table"));
  EXPECT_EQ(outcome.output, outcome_of(source, {.options = {.host_only = true}}).output);
}

TEST(Invariants, ALoopThatMayEndEarlyHasNoTable) {
  EXPECT_FALSE(outcome_of(with_coefficients("n", "n", "if (u(1,j) > 0) exit")).says("as a table"));
}

TEST(Invariants, WhatTheLoopsChangeIsNoTable) {
  const std::string source = with_coefficients("n", "n", "dx(j) = u(1,j)");
  const Outcome outcome = outcome_of(source);
  EXPECT_EQ(outcome.output, outcome_of(source, {.options = {.host_only = true}}).output);
}

}  // namespace
}  // namespace sf95c
