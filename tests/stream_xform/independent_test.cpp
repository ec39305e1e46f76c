// Independent loops with all that is inside them, seen by counting what the machine did.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

/// A work array, a recurrence up the column and one down. The input gives `n`.
std::string columns(std::string_view declarations, std::string_view more = "") {
  return fmt::format(R"(module physics
{}
contains
subroutine solve(d)
  real d(levels), w(levels)
  w(1) = 0.5
  do k = 2, levels
    w(k) = 1 / (4 - w(k-1))
    d(k) = (d(k) - d(k-1)) * w(k)
  end do
  do k = levels - 1, 1, -1
    d(k) = d(k) - w(k) * d(k+1)
  end do
end subroutine
end module
use physics
real, allocatable :: t(:,:)
read *, n
{}
allocate (t(levels,2000))
t = 1
do j = 1, 2000
  call solve(t(:,j))
end do
print *, t(3,7)
end
)",
                     declarations, more);
}

Outcome on_the_host(const std::string& source) {
  return outcome_of(source, {.options = {.host_only = true}});
}

void expect_gain(const Outcome& outcome, const std::string& source, int gain) {
  const Outcome scalar = on_the_host(source);
  EXPECT_EQ(outcome.output, scalar.output);
  EXPECT_LT(gain * outcome.cycles(), scalar.cycles());
}

TEST(Independent, EachClusterTakesAColumnAndItsWorkArrayStaysOnTheChip) {
  const std::string source = columns("integer, parameter :: levels = 40");
  const Outcome outcome = outcome_of(source, {{"reuse"}});
  expect_gain(outcome, source, 15);
  EXPECT_LT(outcome.words(), 3.5 * 40 * 2000);  // t is filled, loaded and stored
  EXPECT_TRUE(outcome.says("values of w stay on the chip"));
  EXPECT_FALSE(outcome_of(source, {{"scratchpad"}}).says("words of the scratchpad"));
}

TEST(Independent, TheHullOfAnInnerLoopEndsAtTheNearerOfTwoLimits) {
  const auto cycles = [](std::string_view last) {
    return outcome_of(
               fmt::format("integer a(9,400), total(400), s\na = 1\ndo j = 1, 400\ns = j\ndo k = 1, {}\n"
                           "s = iand(3 * s + a(k,j), 255)\nend do\ntotal(j) = s * s\nend do\nprint *, "
                           "sum(total)\nend\n",
                           last))
        .cycles();
  };
  EXPECT_LT(cycles("min(j, 9)"), 2 * cycles("9"));
}

TEST(Independent, AnAutomaticWorkArrayWhoseSizeIsReadStaysOnTheChipToo) {
  const std::string source = columns("integer levels", "levels = n / 5");
  const Outcome outcome = outcome_of(source, {{"reuse"}});
  expect_gain(outcome, source, 10);
  EXPECT_LT(outcome.words(), 3.5 * 40 * 2000);
  EXPECT_GT(outcome_of(source, {{"hoisting"}}).cycles(), 5 * outcome.cycles());
}

TEST(Independent, AnEarlyReturnDoesNotKeepTheAllocationInTheLoop) {
  std::string source = columns("integer levels", "levels = n / 5");
  source.insert(source.find("  w(1) = 0.5"), "  if (levels < 1) return\n");
  expect_gain(outcome_of(source), source, 10);
}

TEST(Independent, WorkArraysThatNoClusterCanHoldAreExpanded) {
  const std::string source = columns("integer, parameter :: levels = 300");
  const Outcome outcome = outcome_of(source);
  expect_gain(outcome, source, 8);
  EXPECT_TRUE(outcome.says("gets its own copy of w"));
}

TEST(Independent, AColumnThatTurnsOutTooLongTakesTheExpandedVersion) {
  const std::string source = columns("integer levels", "levels = n");
  const Outcome outcome = outcome_of(source);
  expect_gain(outcome, source, 6);
  EXPECT_TRUE(outcome.says("if an iteration walks at most 128 elements of each array"));
  EXPECT_TRUE(
      outcome.says("at sizes too large for the scratchpad, each iteration of this loop gets its own copy"));
}

const std::string cells = R"(parameter (n = 4000)
real f(9,n), g(9,n), w(9), c(20,n), s(n)
f = 1; c = 2; s = 3
print *, f(1,1)
)";

TEST(Independent, InnerLoopsOfNineIterationsAreOneKernel) {
  const std::string source = cells + R"(do i = 1, n
  rho = 0
  do k = 1, 9; rho = rho + f(k,i); end do
  do k = 1, 9; w(k) = rho / k; end do
  do k = 1, 9; g(k,i) = f(k,i) + w(10-k); end do
end do
print *, g(2,2)
end
)";
  expect_gain(outcome_of(source), source, 10);
}

TEST(Independent, NeighboursAreMergedSoThatAColumnIsLoadedOnce) {
  const std::string source = cells + R"(do i = 1, n
  do k = 1, 20; c(k,i) = c(k,i) * s(i); end do
end do
do i = 1, n
  do k = 2, 20; c(k,i) = c(k,i) + c(k-1,i); end do
  do k = 19, 1, -1; c(k,i) = c(k,i) - 0.5 * c(k+1,i); end do
  s(i) = c(1,i)
end do
print *, c(2,2)
end
)";
  const Outcome merged = outcome_of(source, {{"reuse", "distribution"}});
  const Outcome apart = outcome_of(source, {{"reuse", "distribution", "fusion"}});
  EXPECT_EQ(merged.output, apart.output);
  EXPECT_LT(merged.words(), apart.words() - 1.9 * 20 * 4000);
}

TEST(Independent, ALoopThatMayEndEarlyIsNotRunToALargeBound) {
  const std::string source = cells + R"(do i = 1, n
  x = s(i)
  do k = 1, 10000
    x = (x + s(i) / x) / 2
    if (abs(x * x - s(i)) < 1e-5) exit
  end do
  s(i) = x
end do
print *, s(2)
end
)";
  EXPECT_LE(outcome_of(source).cycles(), on_the_host(source).cycles());
}

TEST(Independent, AWorkArrayMayHaveABoundThatEachIterationSets) {
  const std::string source = cells + R"(do i = 1, n
  l = 9 - mod(i, 2)
  do k = 1, l; w(k) = f(k,i) / k; end do
  do k = 2, l; g(k,i) = g(k-1,i) / 3 + w(k); end do
end do
print *, g(2,2)
)";
  EXPECT_TRUE(outcome_of(source + "end\n").says(" w stay on the chip"));
  EXPECT_TRUE(
      outcome_of(source + "print *, w\nend\n").says("the program may read what the last one leaves there"));
}

TEST(Independent, AnInnerCounterMayBeReadAfterwards) {
  const std::string source = R"(real a(40,60,50), w(40)
a = 1
print *, a(1,1,1)
do j = 1, 50
  do i = 1, 60
    w(1) = 1
    do k = 2, 40
      w(k) = 0.5 * w(k-1) + a(k,i,j)
    end do
    do k = 39, 1, -1
      a(k,i,j) = w(k) * a(k+1,i,j) / 4
    end do
  end do
end do
print *, k, a(3,4,5)
end
)";
  const Outcome outcome = outcome_of(source);
  expect_gain(outcome, source, 10);
  EXPECT_TRUE(outcome.says("values of w stay on the chip"));
}

TEST(Independent, AnInnerLoopEndsWithItsLastCluster) {
  const std::string source = R"(real c(4000)
integer steps(4000)
c = (/ (0.3 + i / 8000.0, i = 1, 4000) /)
do i = 1, 4000
  x = 0
  do k = 1, 200
    x = x * x + c(i)
    if (x > 2) exit
  end do
  steps(i) = k
end do
print *, sum(steps)
end
)";
  const Outcome outcome = outcome_of(source);
  expect_gain(outcome, source, 3);
  const Outcome to_the_bound = outcome_of(source, {{"searches"}});
  EXPECT_EQ(outcome.output, to_the_bound.output);
  EXPECT_LT(3 * outcome.cycles(), to_the_bound.cycles());
}

TEST(Independent, AnArrayThatNothingReadsIsStillStored) {
  const std::string source =
      "real a(200,200), b(200,200)\ndo j = 1, 200; s = j\n"
      "do i = 1, 200; s = s / 2 + a(i,j); b(i,j) = s; end do; end do\nend\n";
  EXPECT_GT(outcome_of(source, {{"distribution"}}).words(), 1.9 * 200 * 200);
}

TEST(Independent, TheRemarkOnAnOuterLoopQuotesWhatTiesItsIterations) {
  const Outcome outcome = outcome_of(cells + R"(do i = 2, n
  do k = 2, 20; c(k,i) = c(k,i) + c(k-1,i); end do
  do k = 1, 20; c(k,i) = c(k,i) * c(21-k,i-1); end do
end do
end
)");
  EXPECT_TRUE(outcome.says("c(21-k,i-1) may read an element that an earlier iteration wrote as c(k,i)"))
      << outcome.messages;
}

/// Sweeps along the first dimension of a grid of records and then along the second. The input gives `n`.
std::string sweeps(std::string_view size) {
  return fmt::format(R"(real, allocatable :: q(:,:,:)
{}
allocate (q(4,n,n))
q = 1
q(2,5,7) = 3
do j = 1, n
  call sweep(q(:,:,j), n)
end do
do i = 1, n
  call sweep(q(:,i,:), n)
end do
print *, q(2,4:6,6:8)
contains
subroutine sweep(cells, n)
  real cells(:,:), line(4,0:n+1), flux(4,0:n)
  line(:,1:n) = cells
  line(:,0) = line(:,1)
  line(:,n+1) = line(:,n)
  flux = 0.25 * (line(:,1:) - line(:,:n))
  do k = 1, n
    cells(1:4,k) = line(:,k) + flux(:,k) - flux(:,k-1)
  end do
end subroutine
end
)",
                     size);
}

TEST(Independent, MoveALineWithBoundaryCellsOnceEachWay) {
  for (const char* size : {"parameter (n = 200)", "read *, n"}) {
    const Outcome outcome = outcome_of(sweeps(size));
    expect_gain(outcome, sweeps(size), 20);
    EXPECT_LT(outcome.words(), 4 * 200 * 200 * 5.1) << size;
  }
}

TEST(Independent, KeepTheirLoopsApartWhereTheSrfCannotHoldALineForEachCluster) {
  const std::string source = sweeps("parameter (n = 200)");
  const Outcome outcome = outcome_of(source, {.overrides = {{"srf.size", "32KiB"}}});
  expect_gain(outcome, source, 5);
  EXPECT_TRUE(outcome.says("gets its own copy"));
}

TEST(Independent, InnerLoopsThatTurnOutShortStayOnTheHost) {
  const std::string source = R"(integer a(200,64), s
a = 3
read *, stride
do j = 1, 64
  s = 0
  do i = 1, 200, int(stride) / 2
    s = iand(s * 3 + a(i,j), 255)
    a(i,j) = s
  end do
end do
print *, a(101,5)
end
)";
  EXPECT_LE(outcome_of(source).cycles(), outcome_of(source, {.options = {.direct = true}}).cycles());
}

TEST(Independent, SmallBlocksAreEliminatedInTheClusters) {
  const std::string source = R"(real a(7,7,2000), w(7,7)
a = 1
do n = 1, 2000
  w = a(:,:,n)
  do k = 1, 6
    do i = k + 1, 7
      f = w(i,k) / 8
      do j = k, 7
        w(i,j) = w(i,j) - f * w(k,j)
      end do
    end do
  end do
  a(:,:,n) = w
end do
print *, a(7,7,9)
end
)";
  expect_gain(outcome_of(source), source, 10);
}

TEST(Independent, LoopsOfUnknownLengthArePricedByTheRoomInTheirArrays) {
  const std::string source = R"(real a(5,0:12,12)
a = 1
read *, n
n = n / 20
do k = 1, 20
  do j = 1, n
    do i = 0, n
      f = 1 / (a(3,i,j) + 1)
      a(4:5,i,j) = f * a(4:5,i,j)
      a(3:4,i+1,j) = a(3:4,i+1,j) - a(2,i+1,j) * a(4:5,i,j)
      a(2:3,i+2,j) = a(2:3,i+2,j) - a(1,i+2,j) * a(4:5,i,j)
    end do
  end do
  print *, a(3,7,7)
end do
end
)";
  expect_gain(outcome_of(source, {{"versions"}}), source, 3);
}

}  // namespace
}  // namespace sf95c
