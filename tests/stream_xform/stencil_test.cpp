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
  EXPECT_TRUE(says("if (it > n) exit\nif (x > 1) exit\n", "may end a step early"));
  EXPECT_TRUE(says("time = time + 0.1\na(5,5) = time\n", "a step needs time from the one before"));
  EXPECT_TRUE(says("total = total + sum(a)\n", "leaves a reduction for the host in each step"));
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
  expect_one_pass(waves_in(steps(waves + "print *, c(9,9)\n")));
  expect_one_pass(waves_in(steps(waves + "if (abs(c(15,9)) > 1) exit\n")));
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

TEST(Wavefronts, ShortRowsOfRunTimeLengthStayOnTheHost) {
  const std::string source =
      "real, allocatable :: a(:,:)\nread *, n\nm = n / 50\nallocate (a(m,n))\na = 1\n"
      "do j = 2, n-1; do i = 2, m-1; a(i,j) = a(i-1,j) * a(i-1,j) + a(i,j-1); end do; end do\nprint *, "
      "a(2,9)\nend\n";
  EXPECT_LE(outcome_of(source).cycles(), outcome_of(source, {{"wavefronts"}}).cycles());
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
