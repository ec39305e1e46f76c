// Programs that read their sizes, against their twins of constant size.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

/// The tests' input is 200, so the formula picks the size.
std::string with_read_size(std::string_view formula, std::string_view statements) {
  return fmt::format(
      "integer, allocatable :: a(:,:), t(:,:)\nread *, m\nn = {}\nprint *\nallocate(a(n,n), "
      "t(n,n))\n{}\nend\n",
      formula, statements);
}

std::string with_constant_size(int size, std::string_view statements) {
  return fmt::format("parameter (n = {})\ninteger a(n,n), t(n,n)\nprint *\n{}\nend\n", size, statements);
}

constexpr std::string_view relaxation_steps = R"(
forall (i = 1:n, j = 1:n) a(i,j) = i * i - j
do step = 1, 20
  t(2:n-1,2:n-1) = ieor(a(:n-2,2:n-1), a(3:,2:n-1)) - ieor(a(2:n-1,:n-2), a(2:n-1,3:))
  a(2:n-1,2:n-1) = iand(t(2:n-1,2:n-1), 4095)
end do
print *, a(n/2+1,n/2+1), a(n,1))";

TEST(Versions, SmallArraysStayInTheSrfAsConstantOnesDo) {
  const std::string source = "integer step\n" + with_read_size("m - 110", relaxation_steps);
  const Outcome read = outcome_of(source);
  const Outcome twin = outcome_of("integer step\n" + with_constant_size(90, relaxation_steps));
  EXPECT_TRUE(read.says("these loops have versions for sizes of up to"));
  EXPECT_EQ(read.output, twin.output);
  EXPECT_LT(static_cast<double>(read.cycles()), 1.15 * static_cast<double>(twin.cycles()));
  EXPECT_LT(4 * read.words(), outcome_of(source, {{"versions", "time-tiling"}}).words());
}

TEST(Versions, SizesOnEitherSideOfAClassGiveTheSameOutputAsTheHost) {
  const driver::CompileOptions host = {.direct = true};
  for (const std::string_view formula : {"m - 199", "m - 197", "m - 136", "m - 135", "m + 1"}) {
    const std::string source = "integer step\n" + with_read_size(formula, relaxation_steps);
    const Outcome outcome = outcome_of(source);
    EXPECT_NE(outcome.output, "") << outcome.messages;
    EXPECT_EQ(outcome.output, outcome_of(source, {.options = host}).output) << formula;
  }
}

TEST(Versions, TheRowsAfterTheWideTilesStayInTheSrfToo) {
  const std::string products = R"(
forall (i = 1:n, j = 1:n) a(i,j) = 1.0 / (i + j)
x = 1
do k = 1, 20
  y = 0
  do j = 1, n
    do i = 1, n
      y(i) = y(i) + a(i,j) * x(j)
    end do
  end do
  x = y / maxval(y)
end do
print *, nint(1000 * x(n))
end
)";
  const Outcome read = outcome_of(
      "real, allocatable :: a(:,:), x(:), y(:)\nread *, m\nn = m - 150\nallocate(a(n,n), x(n), y(n))" +
      products);
  const Outcome twin = outcome_of("parameter (n = 50)\nreal a(n,n), x(n), y(n)" + products);
  EXPECT_EQ(read.output, twin.output);
  EXPECT_LT(read.words(), 2 * twin.words());
}

TEST(Versions, DataThatAreUsedOnceNeedNone) {
  EXPECT_FALSE(outcome_of(with_read_size("m", "a = 1\nprint *, a(n,n)")).says("have versions"));
}

TEST(Versions, AWorkArrayGetsNoCopyForEachTimeStep) {
  const Outcome outcome = outcome_of(
      "real, allocatable :: u(:), w(:)\nread *, n\nallocate(u(n), w(n))\nu = 1\ndo k = 1, 9\n"
      "do i = 1, n; w(i) = 2 * u(i); end do\ndo i = 1, n; u(i) = w(n+1-i); end do\nend do\n"
      "print *, int(u(1))\nend\n");
  EXPECT_EQ(outcome.output, "         512\n");
  EXPECT_FALSE(outcome.says("gets its own copy"));
}

}  // namespace
}  // namespace sf95c
