// Each kind of reuse, seen in the words that go to and from memory.

#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

/// Microcode is traffic too.
constexpr int slack = 2500;

std::string program_of(const std::string& declarations, const std::string& statements) {
  return "implicit integer (a-z)\n" + declarations + "\n" + statements + "\nend\n";
}

/// The words with all reuse, once the output is seen to be that without any.
std::int64_t words(const std::string& source, std::vector<std::string_view> disabled = {},
                   std::vector<Override> overrides = {}) {
  const Outcome outcome = outcome_of(source, {std::move(disabled), std::move(overrides)});
  EXPECT_EQ(outcome.output, outcome_of(source, {{"reuse", "fusion"}}).output) << outcome.messages;
  EXPECT_NE(outcome.output, "") << outcome.messages;
  return outcome.words();
}

/// The reduction keeps producer and consumer out of one strip loop.
std::string producer_then(const std::string& produced, const std::string& consumer) {
  return program_of(
      "parameter (n = 12000)\ninteger a(n)",
      "do i = " + produced + "; a(i) = i * i; s = ieor(s, a(i)); end do\n" + consumer + "\nprint *, t");
}

TEST(WholeStream, AProducersStreamWaitsForItsConsumerAndIsNeverStored) {
  const std::string source = producer_then("1, n", "t = count(a > s)");
  EXPECT_LT(words(source), slack);
  EXPECT_GT(words(source, {"whole-stream-reuse"}), 24000);
  EXPECT_TRUE(outcome_of(source).says("a stays in the SRF from here through line 5, and is never stored"));
}

TEST(WholeStream, OneThatIsReadLaterIsStoredOnce) {
  EXPECT_NEAR(words(producer_then("1, n", "t = count(a > s)\nprint *, a(7)")), 12000, slack);
}

TEST(Partial, AConsumerInsideItsProducer) {
  const std::string source = producer_then("1, n", "t = count(a(6:9000) > s)");
  EXPECT_LT(words(source), slack);
  EXPECT_GT(words(source, {"partial-reuse"}), 20000);
}

TEST(Partial, AProducerInsideItsConsumer) {
  EXPECT_NEAR(words(producer_then("1004, 11000", "t = count(a > s)")), 2000 + slack / 2.0, slack / 2.0);
}

TEST(Partial, SeveralProducersForOneConsumer) {
  EXPECT_LT(words(producer_then("1, 5003", "do i = 5004, n; a(i) = s + i; end do\nt = count(a > s)")), slack);
}

TEST(Partial, AShiftedOverlap) {
  EXPECT_LT(words(producer_then("1, n", "t = count(a(2:) - a(:n-1) > s)")), slack);
}

TEST(Partial, TheSameDataInAnotherOrder) {
  const std::string source = program_of(
      "parameter (n = 90000)\ninteger a(n)",
      "do i = 1, n; a(i) = 7 * i; end do\ndo i = 1, n; t = ieor(t, a(n+1-i) + i); end do\nprint *, t");
  EXPECT_LT(words(source, {"fusion"}), slack);
  EXPECT_GT(words(source, {"partial-reuse"}), 180000);
}

TEST(Partial, APartOfAnArrayDoesNotShutOutTwoWindowsOfIt) {
  const std::string source = program_of("parameter (n = 3072 + 300 * 256)\ninteger a(n)", R"(
      do i = 1, n; a(i) = iand(i * i, 63); end do
      do j = 0, 299; t = iand(sum(ieor(a(j*256+1:j*256+3072), t)), 99); end do
      do j = 0, 299; t = iand(maxval(ieor(a(j*256+1:j*256+3072), t)), 99); end do
      print *, t)");
  EXPECT_LT(words(source, {}, {{"srf.size", "256KiB"}}), 3.2 * (3072 + 300 * 256));
}

TEST(Partial, AWindowSlidesByAnyHop) {
  for (const std::string hop : {"256", "200", "177"}) {
    const std::string source =
        program_of("parameter (hop = " + hop + ", n = 3000 + 200 * hop)\ninteger a(n)",
                   "do i = 1, n; a(i) = iand(i * i, 63); end do\nprint *, a(9)\ndo j = 0, 199; t = "
                   "iand(sum(ieor(a(j*hop+1:j*hop+3000), t)), 99); end do\nprint *, t");
    EXPECT_LT(words(source), 2 * (3000 + 200 * std::stoi(hop)) + 2 * slack) << hop;
    EXPECT_GT(words(source, {"reuse"}), 200 * 3000) << hop;
  }
}

std::string relaxation(int side) {
  return program_of(
      "parameter (n = " + std::to_string(side) + ")\ninteger u(n,n), v(n,n)",
      "forall (i = 1:n, j = 1:n) u(i,j) = iand(i * j, 1023)\ndo step = 1, 30\nchange = 0\n"
      "do j = 2, n-1; do i = 2, n-1; v(i,j) = ishft(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1), -2)\n"
      "change = max(change, abs(v(i,j) - u(i,j))); end do; end do\nu(2:n-1,2:n-1) = v(2:n-1,2:n-1)\n"
      "if (change < 1 .or. step == 20) exit\nend do\nprint *, step, u(5,7), u(n-1,n-1)");
}

TEST(TimeLoop, AnArrayThatFitsStaysEvenWithAConvergenceTest) {
  EXPECT_LT(words(relaxation(120), {"time-tiling"}), 2 * 120 * 120 + slack);
  EXPECT_GT(words(relaxation(120), {"time-tiling", "reuse"}), 38 * 120 * 120);
}

TEST(TimeLoop, AWholeArrayCopyKeepsToTheRowsOfItsStencil) {
  const std::string source = program_of("parameter (n = 70)\ninteger u(n,n), v(n,n)",
                                        "u = 9\nv = 5\ndo step = 1, 50\nv(2:n-1,2:) = iand(u(:n-2,2:) + "
                                        "u(3:,:n-1), 255)\nu = v\nend do\nprint *, u(9,9)");
  EXPECT_LT(words(source), 8 * 70 * 70);
}

TEST(TimeLoop, AnArrayThatIsUpdatedElementByElementNeedsNoSecondCopy) {
  const std::string source = program_of(
      "parameter (n = 28000)\ninteger a(n)",
      "do i = 1, n; a(i) = i; end do\ndo step = 1, 20\ndo i = 1, n; a(i) = iand(5 * a(i) + t, 4095); "
      "end do\nt = iand(sum(a), 7)\nend do\nprint *, t");
  EXPECT_LT(words(source), 2 * 28000 + slack);
}

TEST(TimeLoop, OfOneThatDoesNotFitAPartStays) {
  const std::vector<Override> larger = {{"srf.size", "256KiB"}};
  EXPECT_LT(words(relaxation(280), {"time-tiling"}, larger),
            0.8 * words(relaxation(280), {"time-tiling", "partial-reuse"}, larger));
  const std::string product = program_of("parameter (n = 256)\ninteger a(n,n), x(n)",
                                         "forall (i = 1:n, j = 1:n) a(i,j) = iand(i * j, 7)\nx = 1\ndo step "
                                         "= 1, 20; x = iand(matmul(a, x) + step, 15); end do\nprint *, x(3)");
  EXPECT_LT(words(product), 0.8 * words(product, {"partial-reuse"}));
  EXPECT_LT(words(product, {}, {{"srf.size", "512KiB"}}), 3 * 256 * 256);
}

TEST(TimeLoop, TheHostSeesAndChangesAResidentArray) {
  const std::string source = program_of("parameter (n = 9000)\ninteger a(n)",
                                        "a = 1\ndo step = 1, 40\nt = sum(a)\na = iand(a + t + step, 255)\nif "
                                        "(mod(step, 16) == 0) a(step) = a(1) + 9\nend do\nprint *, t, a(16)");
  EXPECT_LT(words(source), words(source, {"reuse"}) / 2);
}

TEST(TimeLoop, BoundaryElementsThatTheHostSetsMoveOnlyTheirBlocks) {
  const std::string source =
      program_of("parameter (n = 6000)\ninteger a(0:n+1), b(0:n+1)",
                 "a = (/ (i, i = 0, n+1) /)\ndo step = 1, 40\nb(1:n) = iand(a(:n-1) + a(2:), 255)\nb(0) = "
                 "b(n)\nb(n+1) = b(1)\na = b\nend do\nprint *, sum(a), a(0)");
  EXPECT_LT(words(source), 6 * 6000);
}

TEST(TimeLoop, AnEdgeAcrossTheRowsUsesTheResident) {
  const std::string source = program_of("parameter (n = 70)\ninteger a(0:n,n)",
                                        "a = 1\ndo step = 1, 40\na(0,:) = a(n,:) + step\na(1:,:) = "
                                        "iand(a(1:,:) + a(:n-1,:), 255)\nend do\nprint *, sum(a)");
  EXPECT_LT(words(source, {}, {{"memory.channels", "1"}}), 5 * 70 * 70);
  EXPECT_TRUE(outcome_of(source).says("it takes a word from each row"));
}

TEST(TimeLoop, AnAllocatableOfConstantSizeFaresAsAFixedArray) {
  const auto source = [](const std::string& declaration) {
    return program_of(declaration,
                      "a = 1\ndo step = 1, 40\na(2:99,2:99) = iand(a(:98,2:99) + a(2:99,3:), 255)\nend "
                      "do\nprint *, sum(a)");
  };
  EXPECT_NEAR(words(source("allocatable a(:,:)\nallocate (a(100,100))")), words(source("integer a(100,100)")),
              slack);
}

TEST(TimeLoop, ARemarkNamesAnArrayThatFitsButIsFasterInMemory) {
  const std::string source =
      program_of("parameter (n = 101)\nreal u(0:n+1,0:n+1), w(0:n+1,0:n+1)",
                 "u = 1\ndo step = 1, 40\nw(1:n,1:n) = 0.25 * (u(:n-1,1:n) + u(2:,1:n) + u(1:n,:n-1) + "
                 "u(1:n,2:))\nu = w\nend do\nprint *, u(1,1)");
  const std::vector<Override> wide_memory = {{"memory.channels", "16"}, {"srf.size", "512KiB"}};
  // Only short strips hide the transfers of w behind the kernels.
  EXPECT_TRUE(outcome_of(source, {{"time-tiling"}, wide_memory, "imagine", {.strip_size = 1100}})
                  .says("w would fit in the SRF, but does not stay there"));
}

TEST(Partial, ARelayReadsNoWordOfAnImageThatIsYetToBeWritten) {
  const std::string source = R"(
integer :: i, t = 1, total = 0
integer, parameter :: n = 5203
integer :: a(-1:n+2), work(-1:n+2), levels(-1:n+2,2), v(n)
levels = 1
do i = -1, n + 2; a(i) = iand(21 * i, 4095); end do
forall (i = 1:n) v(i) = mod(5 * i, 23)
do t = 1, 9
  do i = 1, n; end do
  a(1:n) = work(1:n)
end do
do i = -1, n + 2; total = total + iand(ieor(8 * levels(i,2), 7 * i), 1023); end do
print '(i0)', total
end
)";
  const Setting setting{.overrides = {{"srf.size", "64KiB"}},
                        .options = {.strategy = strips::Strategy::model}};
  EXPECT_EQ(outcome_of(source, setting).output, "2645490\n");
}

TEST(Partial, AResidentOfRunTimeSizeStartsOnABlock) {
  const std::string source =
      program_of("real, allocatable :: a(:,:), r(:), c(:)\ncharacter(4) :: sizes = '33 2'",
                 "read (sizes, *) n, m\nallocate (a(n,m), r(n), c(m))\na = 3\ndo t = 1, 3\nr = maxval(a, "
                 "2)\nc = minval(a, 1)\n"
                 "do j = 1, m, 3; do i = n, 1, -2; a(i,j) = a(i,j) + r(i) + c(j); end do; end do\nend "
                 "do\nprint '(i0)', nint(a(1,1))");
  EXPECT_EQ(outcome_of(source, {{}, {{"srf.size", "64KiB"}}, "ft64"}).output, "45\n");
}

TEST(LongStream, KernelsPassStreamsThatDoNotFitWithTheirHalos) {
  const auto source = [](const std::string& printed) {
    return program_of("parameter (n = 300)\ninteger a(n,n), b(n,n), c(n,n)",
                      "b = a + 1\nc(:n-1,:n-1) = b(2:,:n-1) + b(:n-1,2:)\nprint *, c(3,3)" + printed);
  };
  EXPECT_NEAR(words(source(""), {"fusion"}) / 9e4, 2, 0.2);
  EXPECT_NEAR(words(source(", b(n,n)"), {"fusion"}) / 9e4, 3, 0.3);
  EXPECT_GT(words(source(""), {"fusion", "long-stream-reuse", "partial-reuse"}) / 9e4, 4);
  EXPECT_TRUE(outcome_of(source(""), {{"fusion"}}).says("is in a kernel set with the one at line 4"));
}

TEST(LongStream, KernelsAreReorderedByWhatTheyShare) {
  const std::string source = program_of("parameter (n = 90000)\ninteger a(n), b(n), c(n/2), d(n/2), e(n)",
                                        "a = e + 1\nc = d + 1\nb = a * 2\nprint *, b(1), c(1)");
  EXPECT_LT(words(source, {"fusion", "reordering"}),
            words(source, {"fusion", "reordering", "kernel-reorder"}) - 100000);
}

TEST(Capacity, MoreNeverCostsMuch) {
  const std::string two_loops =
      program_of("parameter (n = 101)\nreal u(0:n+1,0:n+1), w(0:n+1,0:n+1)",
                 "u = 1\ndo step = 1, 20\nw(1:n,1:n) = 0.25 * (u(:n-1,1:n) + u(2:,1:n) + u(1:n,:n-1) + "
                 "u(1:n,2:))\nu = w\nend do\nprint *, u(1,1)");
  const auto expect_within = [](double margin, const std::string& source, Setting setting) {
    Cycles best = std::numeric_limits<Cycles>::max() / 2;
    for (const char* size : {"16KiB", "32KiB", "64KiB", "128KiB", "256KiB", "1MiB"}) {
      setting.overrides = {{"srf.size", size}};
      const Cycles cycles = outcome_of(source, setting).cycles();
      EXPECT_LT(cycles, margin * best) << size;
      best = std::min(best, cycles);
    }
  };
  expect_within(1.05, two_loops, {});
  expect_within(1.05, relaxation(150), {{"time-tiling"}});
  // Its time tiles are sized for a long run, and deepen with the SRF, but it ends after 20 steps.
  expect_within(1.1, relaxation(150), {});
}

std::string search_log_of(const std::string& source, std::vector<Override> overrides) {
  std::ostringstream log;
  const std::vector<ir::SourceFile> files = {{"test.f95", source}};
  const Outcome outcome =
      outcome_of(source, {.overrides = std::move(overrides), .options = {.log = {log, files}}});
  EXPECT_EQ(outcome.output, outcome_of(source, {{"reuse"}}).output) << outcome.messages;
  return log.str();
}

TEST(Search, LogsEachResidentWithItsPrice) {
  const std::string log = search_log_of(relaxation(120), {});
  EXPECT_PRED_FORMAT2(testing::IsSubstring,
                      "test.f95:4: an image of u in 15360 words, by the timeline: ", log);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no further resident, by the timeline: ", log);
}

TEST(Search, TurnsDownAResidentWhoseRelayDoesNotFit) {
  // A relay that stores a part of each row has three streams.
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "rejected, since one of its relays does not fit the machine",
                      search_log_of(relaxation(120), {{"srf.cluster_buffers", "2"}}));
}

}  // namespace
}  // namespace sf95c
