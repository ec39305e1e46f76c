// Time tiles and wavefronts, seen by what the machine moved and printed with and without them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

const std::string grids =
    "parameter (n = 250)\nreal, dimension(n,n) :: a, b, c\nreal w(n,n,0:1), v(n*n), g(40,40,40), "
    "h(40,40,40)\n";
const std::string start =
    "forall (i = 1:n, j = 1:n) a(i,j) = iand(i * j, 63)\nb = a\nw(:,:,0) = a\nw(:,:,1) = a\n"
    "forall (i = 1:n*n) v(i) = iand(i, 15)\nforall (i = 1:40, j = 1:40, k = 1:40) g(i,j,k) = iand(i * j + k, "
    "7)\n";

std::string sweep(const std::string& from, const std::string& to, const std::string& bounds = "2, n-1") {
  return fmt::format(
      "do j = {2}; do i = {2}; {1}(i,j) = 0.25 * ({0}(i-1,j) + {0}(i+1,j) + {0}(i,j-1) + {0}(i,j+1)); end "
      "do; end do\n",
      from, to, bounds);
}

const std::string relax_and_copy = sweep("a", "b") + "a(2:n-1,2:n-1) = b(2:n-1,2:n-1)\n";

std::string program(const std::string& statements, const std::string& shown = "a",
                    const std::string& declarations = "") {
  return grids + declarations + start + statements + "print *, sum(iand(int(64 * " + shown +
         "), 1023))\nend\n";
}

std::string steps(const std::string& body) {
  return "do it = 1, 25\n" + body + "end do\n";
}

/// It must give the same, with under half of the traffic and in less time.
void expect_tiled(const std::string& source, Setting setting = {}) {
  const Outcome with = outcome_of(source, setting);
  setting.disabled = {"time-tiling"};
  const Outcome without = outcome_of(source, setting);
  EXPECT_EQ(with.output, without.output) << source;
  EXPECT_LT(2 * with.words(), without.words()) << source << with.messages;
  EXPECT_LT(with.cycles(), without.cycles()) << source;
}

TEST(TimeTiling, TakesGridsOfOneToThreeDimensions) {
  expect_tiled(program(steps("v(2:n*n-1) = 0.5 * (v(:n*n-2) + v(3:))\n"), "v"));
  expect_tiled(program(steps(relax_and_copy)));
  expect_tiled(program(
      steps("h = g\ng(2:39,2:39,2:39) = 0.3 * (h(:38,2:39,2:39) + h(2:39,3:,2:39) + h(2:39,2:39,:38))\n"),
      "g"));
}

TEST(TimeTiling, TakesEveryWayToChangeTimeLevels) {
  const std::string levels = "w(2:n-1,2:n-1,new) = 0.5 * (w(:n-2,2:n-1,1-new) + w(2:n-1,3:,1-new))\n";
  expect_tiled(program(steps(sweep("a", "b") + sweep("b", "a"))));
  expect_tiled(program(
      steps("if (mod(it, 2) == 1) then\n" + sweep("a", "b") + "else\n" + sweep("b", "a") + "end if\n")));
  expect_tiled(program("new = 1\n" + steps(levels + "new = 1 - new\n"), "w"));
  expect_tiled(program(steps("new = mod(it, 2)\n" + levels), "w"));
  expect_tiled(program("p => a\nq => b\n" + steps(sweep("p", "q") + "r => p\np => q\nq => r\n"), "p",
                       "target a, b\nreal, pointer :: p(:,:), q(:,:), r(:,:)\n"));
  expect_tiled(program(
      "allocate (p(n,n), q(n,n))\np = a\nq = a\n" +
          steps(sweep("p", "q") + "call move_alloc(p, r)\ncall move_alloc(q, p)\ncall move_alloc(r, q)\n"),
      "p", "real, allocatable :: p(:,:), q(:,:), r(:,:)\n"));
}

TEST(TimeTiling, TakesSourcesEdgesAndALastResidual) {
  expect_tiled(program(steps(relax_and_copy + "a(1,:) = it\na(99,7) = a(99,7) + v(it)\n")));
  expect_tiled(program(steps(sweep("a", "b") + "worst = maxval(abs(a - b))\na = b\n"), "(a + worst)"));
}

TEST(TimeTiling, AStepMayRecordPointsOfItsFields) {
  expect_tiled(program(steps(relax_and_copy + "v(it) = a(99,7)\n"), "v"));
  expect_tiled(
      program(steps("v(it) = a(2,2)\n" + sweep("a", "b") + "v(it) = v(it) + b(9,9) * a(9,9)\na = b\n"), "v"));
  expect_tiled(program(steps(relax_and_copy + "if (mod(it, 5) == 0) v(it / 5) = a(99,7) - a(n,n)\n"), "v"));
  expect_tiled(
      program("top = 0\n" + steps(relax_and_copy + "if (a(99,7) > top) top = a(99,7)\n"), "(a + top)"));
  expect_tiled(program("new = 1\n" + steps("w(2:n-1,:,new) = 0.5 * (w(:n-2,:,1-new) + w(3:,:,1-new))\nv(it) "
                                           "= w(9,9,new)\nnew = 1 - new\n"),
                       "v"));
}

TEST(TimeTiling, ARecordedPointCostsLittle) {
  const auto cycles = [](const std::string& more) {
    return static_cast<double>(outcome_of(program(steps(relax_and_copy + more))).cycles());
  };
  EXPECT_LT(cycles("v(it) = a(99,7)\n"), 1.05 * cycles(""));
}

TEST(TimeTiling, AWorkArrayThatIsPrintedIsWrittenByTheLastStepAlone) {
  expect_tiled(program(steps(relax_and_copy), "b"));
  const auto through_srf = [](const char* shown) {
    return static_cast<double>(outcome_of(program(steps(relax_and_copy), shown)).counted.srf_words);
  };
  EXPECT_LT(through_srf("b"), 1.15 * through_srf("a"));
}

TEST(TimeTiling, AnArrayThatTheLastStepSkipsKeepsWhatAnEarlierOneWrote) {
  expect_tiled(program(steps(relax_and_copy + "if (mod(it, 7) == 0) c = a\n"), "c"));
}

TEST(TimeTiling, CutsAGridWhoseRowsDoNotFit) {
  const Setting small{.overrides = {{"srf.size", "16KiB"}, {"host.cycles_per_instruction", "5"}}};
  expect_tiled(program(steps(relax_and_copy)), small);
  EXPECT_TRUE(outcome_of(program(steps(relax_and_copy)), small).says("passes then go to a copy"));
}

TEST(TimeTiling, ADirectiveSetsTheDepth) {
  const auto passes = [](int depth) {
    const std::string source = fmt::format(
        "{}!$sf95 tile({})\ndo it = 1, 24\n{}end do\nprint *, a(9,9)\nend\n", grids, depth, relax_and_copy);
    return static_cast<double>(outcome_of(source).words()) / (2 * 250 * 250);
  };
  EXPECT_NEAR(passes(3), 8, 0.1);
  EXPECT_NEAR(passes(12), 2, 0.1);
  EXPECT_GT(passes(1), 12);
  EXPECT_TRUE(outcome_of(program("!$sf95 tile(200)\ndo it = 1, 900\n" + relax_and_copy + "end do\n"))
                  .says("do not fit in the SRF"));
}

TEST(TimeTiling, AStripHasTheSizeThatIsAskedFor) {
  const Outcome outcome =
      outcome_of(grids + steps(relax_and_copy) + "print *, a(9,9)\nend\n", {.options = {.strip_size = 2000}});
  EXPECT_TRUE(outcome.says("it is tiled in time"));
  EXPECT_NEAR(static_cast<double>(outcome.first_loop().size), 2000, 250);
}

TEST(TimeTiling, RemarksSayWhatIsInTheWay) {
  const auto says = [](const std::string& more, std::string_view text) {
    return outcome_of(program(steps(relax_and_copy + more))).says(text);
  };
  EXPECT_TRUE(says(
      "a(1,:) = a(n-1,:)\n",
      "a(1,1:250) takes its values from a(249,1:250), far across the grid, as a periodic boundary does"));
  EXPECT_TRUE(says("v(it) = a(it,7)\n", "a(it,7) at line 13 does not follow the grid"));
  EXPECT_TRUE(says("x = a(9,7)\na = a * x\n", "depends on a(9,7), which each step changes"));
  EXPECT_TRUE(says("if (a(9,9) > 99) exit\nx = maxval(a)\na = a / x\n", "needs the reduction at line 14"));
  EXPECT_TRUE(says("print *, a\n", "line 13 needs the whole grid in every step"));
  EXPECT_TRUE(says("v(it) = product(a)\n", "leaves a value for the host in each step"));
}

const std::string residual = sweep("a", "b") + "change = maxval(abs(a(2:n-1,2:n-1) - b(2:n-1,2:n-1)))\n" +
                             "a(2:n-1,2:n-1) = b(2:n-1,2:n-1)\n";

TEST(TimeTiling, KeepsAReductionOfEachStep) {
  expect_tiled(program(steps(residual + "v(it) = change\n"), "v"));
  expect_tiled(program(steps(relax_and_copy + "v(it) = sum(aint(a))\n"), "v / 64"));
  expect_tiled(program("k = 0\n" + steps(relax_and_copy + "k = k + count(a > 20)\n"), "(a + k)"));
}

TEST(TimeTiling, CountsEachTermOnceWhereTilesOverlap) {
  const Setting small{.overrides = {{"srf.size", "16KiB"}, {"host.cycles_per_instruction", "5"}}};
  const std::string source = program(steps(relax_and_copy + "v(it) = count(a > 20)\n"), "v / 64");
  expect_tiled(source, small);
  EXPECT_TRUE(outcome_of(source, small).says("which overlap"));
}

TEST(TimeTiling, RunsAheadOfATestForConvergence) {
  const std::string test = "if (change < 0.02 .or. it == 120) exit\n";
  expect_tiled(program("do it = 1, 900\n" + residual + test + "end do\n", "(a + it)"));
  expect_tiled(program("it = 0\nchange = 9\ndo while (change > 1 .and. it < 150)\n" + residual +
                       "it = it + 1\nprint *, it, change\nend do\n"));
  expect_tiled(program(
      "do it = 1, 900\n" + sweep("a", "b") + "change = maxval(abs(a - b))\n" + test + "a = b\nend do\n",
      "(a + 2 * b)"));
}

TEST(TimeTiling, SavesNoGridWhereTheCountersTellWhatNeedsIt) {
  const std::string source =
      program("do it = 1, 90\n" + relax_and_copy + "if (mod(it, 30) == 0) print *, a(:,9)\nend do\n");
  expect_tiled(source);
  EXPECT_TRUE(outcome_of(source).says("each stops before a step"));
}

TEST(TimeTiling, AStepThatTheSourceNeverTakesCannotFail) {
  // The division and the subscript would both fail in the step after the exit.
  expect_tiled(program("k = 1\ndo it = 1, 900\n" + residual +
                       "if (100 / k + v(n * n - 99 + it) > 999) exit\n" +
                       "k = merge(0, 1, it == 99 .and. change > 0)\nif (k == 0) exit\nend do\n"));
}

TEST(TimeTiling, TablesAScalarThatEachStepAdvances) {
  expect_tiled(program("time = 0\n" + steps(relax_and_copy + "time = time + 0.1\na(5,5) = time\n")));
}

TEST(TimeTiling, TakesAStepThroughAnArrayValuedFunction) {
  const std::string function =
      "contains\nfunction mean(f)\nreal f(:,:), mean(size(f,1),size(f,2))\nmean = f\n"
      "mean(2:n-1,:) = 0.5 * (f(:n-2,:) + f(3:,:))\nend function\n";
  expect_tiled(grids + start + steps("a = mean(a)\n") + "print *, sum(int(64 * a))\n" + function + "end\n");
}

const std::string long_run = "do it = 1, 60\n";

TEST(TimeTiling, TakesEveryWayToWrapRound) {
  const auto nest = [](const std::string& body) {
    return program(long_run + "do j = 1, n; do i = 1, n\n" + body + "\nend do; end do\na = b\nend do\n");
  };
  expect_tiled(program(long_run + "a = 0.5 * (cshift(a, 1) + cshift(a, -1, 2))\nend do\n"));
  expect_tiled(nest("b(i,j) = 0.5 * (a(modulo(i - 2, n) + 1, j) + a(i, mod(j, n) + 1))"));
  expect_tiled(nest("k = i + 1\nif (k > n) k = 1\nb(i,j) = 0.5 * (a(k,j) + a(i,j)) + iand(i, 1)"));
}

TEST(TimeTiling, TakesCopiedHalosOnlyIfTheyAreWhole) {
  const std::string sides = "a(1,2:n-1) = a(n-1,2:n-1)\na(n,2:n-1) = a(2,2:n-1)\n";
  const std::string ends = "a(:,1) = a(:,n-1)\na(:,n) = a(:,2)\n";
  expect_tiled(program(long_run + sides + ends + relax_and_copy + "end do\n"));
  expect_tiled(program(long_run + relax_and_copy + ends + "end do\n"));
  EXPECT_FALSE(outcome_of(program(long_run + "a(:,1) = a(:,n-1)\n" + relax_and_copy + "end do\n"))
                   .says("ghost zones"));
}

TEST(TimeTiling, TakesBothColoursOfARedBlackSweep) {
  const std::string update = "a(i,j) = 0.25 * (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1))\n";
  const auto colours = [](const std::string& row) {
    return program(steps("do k = 0, 1\ndo j = 2, n-1\n" + row + "end do\nend do\nend do\n"));
  };
  const std::string strided = colours("do i = 2 + mod(j + k, 2), n-1, 2\n" + update);
  expect_tiled(strided);
  expect_tiled(colours("do i = 2, n-1\nif (mod(i + j, 2) == k) " + update));
  EXPECT_EQ(outcome_of(strided).output, outcome_of(strided, {{"triangles"}}).output);
  // A diagonal neighbour has the same colour.
  EXPECT_TRUE(outcome_of(colours("do i = 2, n-1\nif (mod(i + j, 2) == k) a(i,j) = a(i-1,j-1) + a(i-1,j)\n"))
                  .says("is not tiled in time"));
}

TEST(TimeTiling, GivesShorterRingsToTheFieldsThatStayInPlace) {
  // Whole planes of all three fit only so.
  const Outcome outcome = outcome_of(R"(real, dimension(0:33,0:33,0:33) :: u, f, r
u = 0
f = 1
r = 0
read *, f(9,9,9)
do k = 1, 2
  r(1:32,1:32,1:32) = f(1:32,1:32,1:32) + u(:31,1:32,1:32) + u(1:32,2:,1:32) + u(1:32,1:32,:31) + u(1:32,1:32,2:)
  u(1:32,1:32,1:32) = u(1:32,1:32,1:32) + 0.5 * r(1:32,1:32,1:32)
end do
print *, u(9,9,10), r(9,9,10)
end
)");
  EXPECT_TRUE(outcome.says("tiled in time: a strip takes up to 2 steps"));
  EXPECT_FALSE(outcome.says("cut into tiles"));
}

/// Three nests, no two of which have the same extents.
const std::string waves =
    "a(2:,:) = a(2:,:) - 0.5 * (c(2:,:) - c(:n-1,:))\nb(:,2:) = b(:,2:) - 0.5 * (c(:,2:) - c(:,:n-1))\n"
    "c(:n-1,:n-1) = c(:n-1,:n-1) - 0.5 * (a(2:,:n-1) - a(:n-1,:n-1) + b(:n-1,2:) - b(:n-1,:n-1))\n";

/// Nothing but the statements takes time, or is in their region.
std::string waves_in(const std::string& statements) {
  return grids + "read *, c(9,9)\n" + statements + "print *, a(9,9), b(9,9), c(8,9)\nend\n";
}

/// One pass moves 6 words for each point, and the nests by themselves 10.
void expect_one_pass(const std::string& source, const Setting& setting = {}) {
  const Outcome with = outcome_of(source, setting);
  const Outcome without = outcome_of(source, {{"fusion"}});
  EXPECT_TRUE(with.says("share one pass, over their hull")) << source << with.messages;
  EXPECT_FALSE(without.says("share one pass")) << source;
  EXPECT_EQ(with.output, without.output) << source;
  EXPECT_LT(4 * with.words(), 3 * without.words()) << source;
  EXPECT_LT(with.cycles(), without.cycles()) << source;
}

TEST(StaggeredRuns, TakeOnePassWhereNoTimeLoopCanBeTiled) {
  expect_one_pass(waves_in(waves));
  expect_one_pass(waves_in(steps(waves + "print *, c(:,9)\n")));
  expect_one_pass(waves_in("do it = 1, 6\n" + waves + "if (abs(c(15,9)) > 1) exit\nend do\n"),
                  {{"time-tiling"}});
}

TEST(StaggeredRuns, NeedNoTimeTiling) {
  expect_one_pass(waves_in(waves), {{"time-tiling"}});
  EXPECT_FALSE(outcome_of(waves_in(steps(waves))).says("share one pass"));
}

TEST(StaggeredRuns, EndAtANestThatIsNoStencil) {
  expect_one_pass(waves_in(waves + "c(1,:) = c(n-1,:)\n"));
}

TEST(StaggeredRuns, StayApartIfRowsThatAreUpdatedInPlaceDoNotFit) {
  const Outcome outcome = outcome_of(waves_in(waves), {.overrides = {{"srf.size", "8KiB"}}});
  EXPECT_TRUE(outcome.says("whole rows of their arrays do not fit in the SRF together")) << outcome.messages;
  EXPECT_EQ(outcome.output, outcome_of(waves_in(waves)).output);
}

void expect_wavefront(const std::string& source) {
  const Outcome with = outcome_of(source);
  const Outcome without = outcome_of(source, {{"wavefronts", "scans"}});
  EXPECT_EQ(with.output, without.output) << source;
  EXPECT_LT(4 * with.cycles(), without.cycles()) << source << with.messages;
}

TEST(Wavefronts, SweepsInPlaceBeatTheHost) {
  expect_wavefront(program(sweep("a", "a")));
  expect_wavefront(program(sweep("a", "a", "n-1, 2, -1")));
  expect_wavefront(
      program("do j = 2, n-1; do i = 2, n-1; a(i,j) = (a(i+1,j-1) + a(i-1,j) + a(i-1,j+1) + b(i,j)) / 4; end "
              "do; end do\n"));
  expect_wavefront(
      program("do j = 2, n; do i = 2, n; a(i,j) = max(a(i-1,j-1) + merge(1, 0, v(i) == v(3*j)), a(i-1,j), "
              "a(i,j-1)); end do; end do\n"));
}

TEST(Wavefronts, TheSweptArrayMovesOnceEachWay) {
  const std::string source = program(sweep("a", "a"));
  const Outcome outcome = outcome_of(source, {{"reuse"}});
  const Outcome unshared = outcome_of(source, {{"reuse", "sharing"}});
  EXPECT_EQ(outcome.output, unshared.output);
  EXPECT_LT(1.1 * outcome.words(), unshared.words());
}

TEST(Wavefronts, ATableInTwoRowsGetsOneForEachStep) {
  for (const bool copies_first : {false, true}) {
    const std::string source = fmt::format(R"(integer old(0:500), new(0:500)
old = 3
new = 3
do j = 1, 450
  {}
  new(0) = j
  do i = 1, 500
    new(i) = min(new(i-1) + 1, old(i) + 1, old(i-1) + iand(i + j, 3))
  end do
  {}
end do
print *, sum(old), sum(new)
end
)",
                                           copies_first ? "old = new" : "", copies_first ? "" : "old = new");
    const Outcome outcome = outcome_of(source);
    EXPECT_EQ(outcome.output, outcome_of(source, {.options = {.host_only = true}}).output);
    EXPECT_LT(2 * outcome.cycles(), outcome_of(source, {{"wavefronts"}}).cycles());
  }
}

TEST(Wavefronts, ShortRowsOfRunTimeLengthStayOnTheHost) {
  const std::string source =
      "real, allocatable :: a(:,:)\nread *, n\nm = n / 50\nallocate (a(m,n))\na = 1\n"
      "do j = 2, n-1; do i = 2, m-1; a(i,j) = a(i-1,j) * a(i-1,j) + a(i,j-1); end do; end do\nprint *, "
      "a(2,9)\nend\n";
  EXPECT_LE(outcome_of(source).cycles(), outcome_of(source, {{"wavefronts"}}).cycles());
}

TEST(Wavefronts, TheDelayOfABandCountsInItsPrice) {
  const std::string source = R"(integer a(0:13,0:48)
a = 1
do k = 1, 2
  do j = 1, 47; do i = 1, 9
    a(i,j) = iand(a(i-1,j) + 3 * a(i+1,j) + 3 * a(i,j-1) + a(i,j+1), 1023)
  end do; end do
end do
print *, a(9,47)
end
)";
  const std::vector<Override> two = {{"clusters.count", "2"}};
  EXPECT_LE(outcome_of(source, {{}, two}).cycles(), outcome_of(source, {{"wavefronts"}, two}).cycles());
}

TEST(Wavefronts, ARemarkNamesAScalarThatIsInTheWay) {
  EXPECT_TRUE(outcome_of(program("do j = 2, n; do i = 2, n; if (a(i,j) > 1) r = a(i-1,j) + a(i,j-1); a(i,j) "
                                 "= a(i-1,j) + a(i,j-1);"
                                 "end do; end do\n",
                                 "(a + r)"))
                  .says("what it leaves in r depends on the order"));
}

TEST(Wavefronts, ASmallOneStaysOnTheHost) {
  EXPECT_FALSE(outcome_of(program(sweep("a", "a", "2, 5"))).says("wavefront"));
}

}  // namespace
}  // namespace sf95c
