// What each pass achieves, seen by counting what the machine did with and without it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "core/machine/presets.h"
#include "tests/outcome.h"

namespace sf95c {
namespace {

constexpr int points = 200 * 200;

/// Reuse would make up for some of the passes that are switched off.
Outcome run_source(const std::string& text, std::string_view disabled = "none") {
  return outcome_of(text, {{"reuse", disabled}});
}

Outcome run(const std::string& statements, std::string_view disabled = "none") {
  return run_source(
      "parameter (n = 200)\nreal, dimension(n,n) :: a, b, c, t\nreal v(n*n+9), w(n*n+9), r(3,n*n)\n" +
          statements + "\nend\n",
      disabled);
}

/// In strips of 2000 points, or as near as they can be.
double instructions(const std::string& source, std::string_view disabled = "none") {
  return static_cast<double>(
      outcome_of(source, {.disabled = {"reuse", disabled}, .options = {.strip_size = 2000}})
          .counted.stream_instructions);
}

/// How many times the cycles it takes without the pass.
double gain(const std::string& statements, std::string_view pass) {
  return static_cast<double>(run(statements, pass).cycles()) / static_cast<double>(run(statements).cycles());
}

/// Words of memory traffic for each grid point.
double traffic(const std::string& statements, std::string_view disabled = "none") {
  return static_cast<double>(run(statements, disabled).words()) / points;
}

const std::string stencil =
    "do j = 2, n-1; do i = 2, n-1; t(i,j) = a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1); end do; end do\n";
const std::string relaxation = stencil + "a(2:n-1,2:n-1) = t(2:n-1,2:n-1)\n";

TEST(Organise, AStencilLoadsEachWordOnce) {
  EXPECT_LT(traffic(stencil), 2.3);
  EXPECT_GT(traffic(stencil, "swizzle"), 3.8);
  EXPECT_GT(traffic(stencil, "sharing"), 4.8);
}

TEST(Organise, SoDoesOneOnAGridInOneDimension) {
  EXPECT_LT(traffic("do j = 2, n-1; do i = 2, n-1; k = i + n * (j-1); w(k) = v(k-1) + v(k+1) + v(k-n) + "
                    "v(k+n); end do; end do"),
            2.3);
}

TEST(Organise, SwizzlesTakeOverlappingRecordsApart) {
  const std::string restriction = "do i = 1, n*n/2; w(i) = v(2*i-1) + v(2*i) + v(2*i+1); end do";
  EXPECT_LT(traffic(restriction), 1.6);
  EXPECT_GT(traffic(restriction, "swizzle"), 1.9);
}

TEST(Organise, ASmallTableLiesInTheScratchpad) {
  const std::string lookup = "real table(0:99)\ndo i = 1, n*n; w(i) = table(int(v(i))); end do";
  EXPECT_LT(traffic(lookup), 2.1);
  EXPECT_GT(traffic(lookup, "scratchpad"), 2.9);
}

TEST(Organise, TheFieldsOfARecordAreOneTransfer) {
  const std::string update = "do i = 1, n*n; r(:,i) = r(:,i) * v(i); end do";
  const std::string source = "parameter (n = 200)\nreal v(n*n), r(3,n*n)\n" + update + "\nend\n";
  EXPECT_LT(instructions(source), instructions(source, "organise"));
  EXPECT_TRUE(run(update).says("it stores r(:,i) and 2 more as one"));
}

TEST(Organise, ArraysThatAreWalkedInStepStartInDifferentBanks) {
  const std::string source = "real, dimension(262136) :: a, b, c\na = b + c\nend\n";
  EXPECT_LT(run_source(source).counted.dram.activations,
            run_source(source, "placement").counted.dram.activations);
}

TEST(Organise, SoDoAllocatedOnes) {
  const std::string source =
      "real, allocatable, dimension(:) :: a, b, c\nread *, n\nn = n + 262144 - 200\n"
      "allocate(a(n), b(n), c(n))\na = b + c\nprint *, a(1)\nend\n";
  EXPECT_LT(2 * run_source(source).counted.dram.activations,
            run_source(source, "placement").counted.dram.activations);
}

TEST(Coarse, FusionAndContractionKeepATemporaryOnTheChip) {
  EXPECT_LT(traffic(relaxation), 2.3);
  EXPECT_NEAR(traffic(relaxation, "contraction"), 3.1, 0.3);
  EXPECT_GT(traffic(relaxation, "fusion"), 3.9);
  EXPECT_NEAR(traffic(relaxation + "print *, t(5,5)"), 3.1, 0.3);
  EXPECT_LT(traffic(relaxation + "print *, a(5,5)\n" + relaxation), 4.6);
}

TEST(Coarse, ARemarkSaysWhyNestsThatShareAnArrayAreNotFused) {
  EXPECT_TRUE(run("a(2:,:) = b(2:,:)\nc = a").says(": a reads elements that a(2:,:) does not write"));
  EXPECT_FALSE(run("a(2:,:) = b(2:,:)\nc = t").says("is not fused"));
}

TEST(Coarse, AScalarIsNotExpandedAlongATimeLoop) {
  EXPECT_FALSE(
      run("do k = 1, 8; s = 0; do i = 1, n; s = max(s, v(i)); end do; w = v / s; v(2:) = w(:n*n+8); end do")
          .says("becomes an array"));
}

TEST(Coarse, AStoreThatIsOverwrittenIsDropped) {
  EXPECT_LT(traffic("a = b\na = a + c\nprint *, a(1,1)"), 3.1);
}

TEST(Coarse, ANestMovesUpToItsProducer) {
  const std::string apart = "t = a + 1\nv(1:9) = 2\nb = t * 2";
  EXPECT_LT(traffic(apart), 2.1);
  EXPECT_GT(traffic(apart, "reordering"), 3.9);
}

TEST(Coarse, ALoopIsCutWhereOneStatementFeedsAnother) {
  EXPECT_GT(gain("do i = 10, n*n; v(i) = r(1,i); w(i) = v(i-9); end do", "distribution"), 5);
  EXPECT_GT(
      gain("do i = 10, n*n; v(i) = v(i-9) / 2; w(i) = r(1,i) * r(2,i) + r(3,i); end do", "distribution"),
      1.5);
}

TEST(Fine, TheOrderOfAProductsLoopsDoesNotMatter) {
  const auto product = [](std::string_view order) {
    return run(fmt::format("do {} = 1, n; do {} = 1, n; do {} = 1, n; c(i,j) = c(i,j) + a(i,k) * b(k,j); end "
                           "do; end do; end do",
                           order[0], order[1], order[2]))
        .cycles();
  };
  const Machine machine = preset("imagine");
  const double least = 200.0 * points / (machine.clusters.count * machine.clusters.multipliers);
  for (const char* order : {"ijk", "ikj", "jik", "jki", "kij", "kji"})
    EXPECT_LT(product(order), 1.4 * least) << order;
}

TEST(Fine, EachPassOfAProductPays) {
  const std::string product =
      "do i = 1, n; do j = 1, n; s = 0; do k = 1, n; s = s + a(i,k) * b(k,j); end do; c(i,j) = s; end do; "
      "end do";
  for (const char* pass : {"expansion", "unroll", "tiling"}) EXPECT_GT(gain(product, pass), 3) << pass;
  // In one order of the loops, since another would make up for some of the loss.
  const std::string source = "parameter (n = 200)\nreal, dimension(n,n) :: a, b, c\n" + product + "\nend\n";
  EXPECT_GT(outcome_of(source, {{"reuse", "interchange", "hoisting"}}).words(),
            1.5 * outcome_of(source, {{"reuse", "interchange"}}).words());
}

TEST(Fine, ARecurrenceRunsInEveryClusterAtOnce) {
  EXPECT_GT(gain("do j = 1, n; do i = 2, n; a(i,j) = a(i,j) + a(i-1,j) / 2; end do; end do", "fine"), 10);
}

TEST(Fine, BoundaryTestsAreSplitOff) {
  const std::string guarded =
      "do j = 1, n; do i = 1, n; if (i > 1 .and. j < n) b(i,j) = a(i-1,j+1); end do; end do";
  EXPECT_LT(traffic(guarded), 2.1);
  EXPECT_GT(gain(guarded, "splitting"), 2);
}

TEST(Fine, SoIsATestThatMendsASubscript) {
  EXPECT_LT(
      traffic(
          "do j = 1, n; do i = 1, n; k = i + 1; if (k > n) k = 1; b(i,j) = a(i,j) + a(k,j); end do; end do"),
      2.4);
}

TEST(Fine, ALongFilterLoadsEachWordOnce) {
  EXPECT_LT(
      traffic("do i = 1, n*n-100; s = 0; do k = 1, 100; s = s + v(i+k) * a(k,1); end do; w(i) = s; end do"),
      3);
}

TEST(Fine, AShiftInPlaceRunsForward) {
  const std::string upwind = "a(2:,2:) = a(2:,2:) + a(:n-1,2:) + a(2:,:n-1)";
  EXPECT_LT(traffic(upwind), 2.3);
  EXPECT_FALSE(run(upwind).says("at stride"));
}

TEST(Fine, ATriangleRunsAsItsRectangle) {
  const std::string update =
      "a = 1\nc = 2\ndo j = 1, n; do k = 1, n; do i = j, n; c(i,j) = c(i,j) + a(i,k) * a(j,k); end do; end "
      "do; end do\nprint *, int(c(8,7)), int(c(7,8))";
  EXPECT_GT(gain(update, "triangles"), 2);
  EXPECT_EQ(run(update).output, "         202           2\n");
  EXPECT_GT(gain("do j = 1, n-20; do i = j, j+20; a(i,j) = b(i,j); end do; end do", "triangles"), 2);
}

TEST(Fine, ClampsAndPeriodicSubscriptsAreSplitOff) {
  for (const char* neighbours :
       {"a(max(i-1,1),j) + a(i,min(j+1,n))", "a(modulo(i-2,n)+1,j) + a(i,mod(j,n)+1)"}) {
    EXPECT_LT(traffic(fmt::format("do j = 1, n; do i = 1, n; b(i,j) = {}; end do; end do", neighbours)), 2.4)
        << neighbours;
  }
  EXPECT_LT(
      traffic(
          "do i = 1, n*n; s = 0; do k = max(-2,1-i), min(2,n*n-i); s = s + v(i+k); end do; w(i) = s; end do"),
      2.1);
}

TEST(Fine, BlocksCutByHandAndOuterTapsCostNothing) {
  EXPECT_EQ(run("do l = 1, n, 16; do k = 1, n, 16; do j = l, min(l+15,n); do i = k, min(k+15,n); b(i,j) = "
                "a(j,i); end do; end do; end do; end do")
                .cycles(),
            run("do j = 1, n; do i = 1, n; b(i,j) = a(j,i); end do; end do").cycles());
  EXPECT_LT(traffic("do k = 0, 8; w(:n*n) = w(:n*n) + a(k+1,1) * v(k+1:k+n*n); end do"), 3.1);
}

TEST(Fine, TwoTimeLevelsInOneArrayAreToldApartAtRunTime) {
  const auto step = [](std::string_view old_level) {
    return run(
        fmt::format("real u(n*n,2)\nread *, k\nu = 1\ndo i = 2, n*n; u(i,k-199) = u(i-1,{}) + 1; end "
                    "do\nprint *, int(u(9,1))",
                    old_level));
  };
  const Outcome same = step("k/200");
  const Outcome apart = step("k/100");
  EXPECT_EQ(same.output, "           9\n");
  EXPECT_EQ(apart.output, "           2\n");
  EXPECT_LT(apart.cycles(), same.cycles() / 5);
}

TEST(Coarse, AProductMayHaveAWorkVectorOrSkipZeros) {
  const Cycles plain = run("c = matmul(a, b)").cycles();
  for (const char* product :
       {"do j = 1, n; c(:,j) = matmul(a, b(:,j)); end do",
        "real y(n)\ndo i = 1, n; y = a(i,:); do j = 1, n; c(i,j) = sum(y * b(:,j)); end do; end do",
        "do j = 1, n; do k = 1, n; if (b(k,j) == 0) c(:,j) = c(:,j) + a(:,k) * b(k,j); end do; end do"}) {
    EXPECT_LT(run(product).cycles(), 1.6 * plain) << product;
  }
}

TEST(Fine, TransfersOfOneArrayByIndexRunSideBySide) {
  const Outcome outcome = outcome_of(R"(complex a(0:8191), t
a = 1
read *, last
n = 1
do while (n < last / 6 - 1)
  n = 2 * n
  do j = 0, 8191, 2 * n
    do k = 0, n - 1
      t = a(j+k+n)
      a(j+k+n) = a(j+k) - t
      a(j+k) = a(j+k) + t
    end do
  end do
end do
print *, a(3), a(4)
end
)");
  EXPECT_TRUE(outcome.says("by index"));
  EXPECT_LT(1.5 * outcome.cycles(), outcome.words());  // one address generator gives a word a cycle
}

TEST(Fine, ALoopThatGathersSharesItsOtherStreams) {
  EXPECT_LT(traffic("do i = 1, n*n; w(i) = r(1, 1 + iand(i * i, 7)) * (v(i) + v(i+1) + v(i+2)); end do"),
            3.2);
}

TEST(Fine, TheComplexNumbersOfOneStepAreOneRecord) {
  const Outcome outcome =
      run_source("complex a(20000), b(10000)\ndo i = 1, 10000; b(i) = a(2*i) * a(2*i-1); end do\nend\n");
  EXPECT_TRUE(outcome.says("and 3 more as one")) << outcome.messages;
}

TEST(Fine, ContiguousLoopsCollapse) {
  const std::string source = "real, dimension(10,10,20,20) :: a, b\na = b + 1\nend\n";
  EXPECT_TRUE(run_source(source).says("is collapsed into another"));
  EXPECT_GT(run_source(source, "collapsing").cycles(), run_source(source).cycles());
}

TEST(Fine, DivisionByAConstantAndFunctionsAvoidTheDividerAndTheHost) {
  EXPECT_GT(gain("do i = 1, n*n; k = k + i / 7 + mod(i, 10); end do\nprint *, k", "division"), 1.5);
  EXPECT_GT(gain("w = exp(v)", "functions"), 5);
}

TEST(Fine, ASmallVectorBecomesScalars) {
  const std::string pairs =
      "real d(3)\ndo i = 1, n; d = 0; do j = 1, n; d = d + r(:,i) * r(:,j); end do; a(1:3,i) = d; end do";
  EXPECT_TRUE(run(pairs).says("the elements of d become scalars"));
  EXPECT_FALSE(run(pairs, "scalars").says("the elements of d become scalars"));
  EXPECT_GT(gain(pairs, "fine"), 5);
}

TEST(Fine, AProductOfFewTermsIsTiledForTheScratchpad) {
  for (const std::string_view factor : {"b(k,j)", "b(j,k)"}) {
    const std::string update = fmt::format(
        "do j = 1, n; do k = 1, 12; do i = 1, n; c(i,j) = c(i,j) + a(i,k) * {}; end do; end do; end do",
        factor);
    EXPECT_TRUE(run(update).says("words of the scratchpad")) << factor;
    EXPECT_GT(gain(update, "scratchpad"), 1.25) << factor;
  }
}

TEST(Organise, SwizzlesTransposeWhereTheMemoryCannotSortRecords) {
  const std::string source =
      "real a(2048,64), b(64,2048)\nforall (i = 1:2048, j = 1:64) a(i,j) = i + 2048 * j\nprint *\n"
      "b = transpose(a)\nprint *, int(b(37,1001))\nend\n";
  for (const char* clusters : {"4", "8", "16"}) {
    const std::vector<Override> machine = {{"memory.queue_entries", "4"}, {"clusters.count", clusters}};
    const Outcome turned = outcome_of(source, {{}, machine});
    EXPECT_TRUE(turned.says("swizzles transpose it")) << clusters;
    EXPECT_EQ(turned.output, "\n       76777\n");
    EXPECT_LT(turned.cycles(), outcome_of(source, {{"swizzle"}, machine}).cycles()) << clusters;
  }
}

TEST(Procedures, NestsFuseAcrossCalls) {
  const std::string calls =
      "call add(a, t, n)\ncall add(t, b, n)\nend\nsubroutine add(x, y, m)\nreal x(m,m), y(m,m)\ny = x + 1";
  EXPECT_LT(traffic(calls), 2.1);
  EXPECT_GT(traffic(calls, "inline"), 3.9);
}

TEST(Procedures, ACallThatIsNotInlinedGetsItsConstants) {
  const std::string call =
      "call add(r, r(1,n*n/2+1), w, 3, n*n/2)\nend\nsubroutine add(x, y, z, k, m)\nreal x(k,m), y(k,m), "
      "z(m)\n"
      "do i = 1, m; z(i) = sum(x(:,i) * y(:,i)); end do\nx(1,1) = 0";
  EXPECT_TRUE(run(call).says("it is given r twice"));
  EXPECT_TRUE(run(call).says("a loop of 3 iterations is unrolled"));
  EXPECT_FALSE(run(call, "cloning").says("a loop of 3 iterations is unrolled"));
}

TEST(Procedures, ANestMovesPastACallThatWritesAnotherSection) {
  const auto around_call = [](std::string_view column) {
    return fmt::format(
        "t(:,:99) = a(:,:99) + 1\ncall fill(t(1,{}))\nb(:,:99) = t(:,:99) * 2\nend\nsubroutine fill(x)\nreal "
        "x(200,2)\nx = 7",
        column);
  };
  EXPECT_TRUE(run(around_call("100"), "inline").says("this loop moves up"));
  EXPECT_FALSE(run(around_call("99"), "inline").says("this loop moves up"));
}

TEST(Procedures, SectionsMayHaveBoundsThatAreRead) {
  const auto moves_past = [](std::string_view call) {
    return run_source(
               fmt::format(
                   "real, allocatable :: v(:), w(:), t(:,:)\nread *, n\nallocate(v(2*n), w(n), t(n,2*n))\n"
                   "do i = 1, n; v(i) = i; t(i,n) = i; end do\n{}\n"
                   "do i = 1, n; w(i) = v(i) + t(i,n); end do\ncontains\n"
                   "subroutine line(x, m)\nreal x(m)\nx = 7\nend subroutine\n"
                   "subroutine back(x, m)\nreal x(*)\nm = m - 1\nx(m) = 7\nm = m + 1\nend subroutine\n"
                   "subroutine sheet(x)\nreal x(:,:)\nx = 7\nend subroutine\nend\n",
                   call),
               "inline")
        .says("this loop moves up");
  };
  EXPECT_TRUE(moves_past("call line(v(n+1), n)"));
  EXPECT_FALSE(moves_past("call line(v(n), n)"));
  EXPECT_FALSE(moves_past("k = n + 1\ncall back(v, k)"));
  EXPECT_TRUE(moves_past("call sheet(t(:,n+1:))"));
  EXPECT_FALSE(moves_past("call sheet(t(:,2:n))"));
  EXPECT_FALSE(moves_past("call sheet(t(:,n+1:1:-1))"));
}

TEST(Procedures, SizesThatAreReadCostLittle) {
  const std::string steps = "do k = 1, 4\n" + relaxation + "end do\n";
  const Outcome read = run_source(
      "real, allocatable :: a(:,:), t(:,:)\nread *, n\nallocate(a(n,n), t(n,n))\n" + steps + "end\n");
  EXPECT_LT(read.cycles(), 1.15 * run(steps).cycles());
  const Outcome set_up =
      run_source("real, allocatable, dimension(:,:) :: a, t, p, q, r\ncall set_up()\n" + steps +
                 "contains\nsubroutine set_up()\nread *, n\nallocate(a(n,n), t(n,n), p(n,n), q(n,n), "
                 "r(n,n))\nend subroutine\nend\n");
  EXPECT_TRUE(set_up.says("set_up is inlined here"));
}

TEST(Remarks, CallTheCompilersOwnArraysAndCountersByWhatTheyHold) {
  EXPECT_TRUE(run("a(2:,:) = b(:n-1,:)").says("the loop over dimension 1 runs across the clusters"));
  EXPECT_TRUE(run("do i = 1, n\ns = 0\ndo j = 1, n\ns = s + a(i,j) * v(j)\nend do\nw(i) = s + w(i)\nend do")
                  .says("the expanded s"));
}

TEST(Directives, HostKeepsANestThere) {
  EXPECT_EQ(run("!$sf95 host\n" + stencil).words(), 0);
  EXPECT_EQ(run("  !$SF95  Host ! why\r\na = b").words(), 0);
}

TEST(Directives, IndependentAllowsAnUpdateThroughAnIndex) {
  const std::string start = "integer at(n*n)\nat = (/ (n*n + 1 - i, i = 1, n*n) /)\n";
  const std::string update = "do i = 1, n*n; v(at(i)) = v(at(i)) + i; end do\nprint *, v(1), v(n)";
  const Outcome serial = run(start + update);
  const Outcome promised = run(start + "!$sf95 independent\n" + update);
  EXPECT_LT(promised.cycles(), serial.cycles() / 3);
  EXPECT_EQ(promised.output, serial.output);
}

TEST(Directives, SetSizes) {
  using Shape = std::vector<std::int64_t>;
  EXPECT_EQ(run("!$sf95 strip(512)\nw = v").first_loop().shape, Shape{512});
  EXPECT_EQ(run("!$sf95 tile(7, 50)\n" + stencil).first_loop().shape, (Shape{7, 50}));
  EXPECT_EQ(run("!$sf95 tile(16, 8)\ndo j = 1, n\ndo i = 1, 8\na(i,j) = 1\nend do\nend do")
                .first_loop()
                .shape.size(),
            2);
  const Shape jammed =
      run("!$sf95 unroll(4)\ndo j = 1, n\ndo k = 1, n\n!$sf95 unroll(3)\ndo i = 1, n\nc(i,j) = c(i,j) + "
          "a(i,k) * b(k,j)\n"
          "end do\nend do\nend do")
          .first_loop()
          .shape;
  EXPECT_EQ(std::ranges::count(jammed, 4) + std::ranges::count(jammed, 24), 2);
  EXPECT_TRUE(run("do i = 1, n\n!$sf95 unroll(40)\ndo k = 1, 40\nv(i) = v(i) + a(i,k)\nend do\nend do")
                  .says("a loop of 40 iterations is unrolled"));
}

TEST(Directives, KernelFusesEvenWithFusionOff) {
  EXPECT_LT(traffic("!$sf95 kernel\n" + relaxation + "!$sf95 end kernel", "fusion"), 2.3);
}

TEST(Directives, OneThatCannotBeObeyedIsAnErrorThatSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"!$sf95 strip(30000)\nw = v", "the longest strips that fit"},
      {"!$sf95 tile(200, 200)\n" + stencil, "do not fit in the SRF"},
      {"!$sf95 tile(2, 2, 2)\n" + stencil, "only 2 loops are perfectly nested"},
      {"!$sf95 unroll(4)\nw = v", "can be unrolled"},
      {"!$sf95 strip(64)\ndo i = 2, n; v(i) = v(i-1); end do",
       "v(i-1) may read an element that an earlier iteration wrote as v(i)"},
      {"!$sf95 strip(64)\ndo i = 1, n; print *, i; end do", "does input or output"},
      {"!$sf95 kernel\na = b\nc = transpose(a)\n!$sf95 end kernel", "no constant distance"},
      {"!$sf95 kernel\na = b\nb(1,1) = a(2,2)\nc = b\n!$sf95 end kernel", "other statements stand between"},
      {"!$sf95 kernel\na = b", "this kernel has no end"},
      {"!$sf95 host\nx = 1", "no loop follows"},
      {"!$sf95 strip(0)\nw = v", "strip takes one number from 1 up"},
      {"!$sf95 tile(4,)\nw = v", "tile takes numbers"},
      {"!$sf95 vector\nw = v", "there is no such directive"},
  };
  for (const auto& [source, cause] : cases) {
    const Outcome outcome = run(source);
    EXPECT_TRUE(outcome.says("test.f95:4:1: error:") && outcome.says(cause)) << source << "\n"
                                                                             << outcome.messages;
  }
}

}  // namespace
}  // namespace sf95c
