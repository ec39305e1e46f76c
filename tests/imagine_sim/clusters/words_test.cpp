// Microcode written by hand, for what a scheduler never does. The latencies are those of the imagine preset:
// 1 for a read or a copy, 2 for an integer sum, the scratchpad and the communication unit, 4 for a product.

#include <gtest/gtest.h>

#include <numeric>

#include "core/machine/presets.h"
#include "imagine_sim/run_error.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

Machine with_clusters(int count) {
  Machine machine = preset("imagine");
  machine.clusters.count = count;
  return machine;
}

/// Reads the register of a product in each of the five words after the multiplication.
constexpr std::string_view early_reader = R"(
    kernel early(in x, out y) scheduled
      word
        in0: read x -> mul0.a[0], mul0.b[0], add0.a[0]
      word
        mul0: multiply.i32 r0, r0 -> add0.a[0]
      word
        add0: copy.i32 r0 -> y
      word
        add0: copy.i32 r0 -> y
      word
        add0: copy.i32 r0 -> y
      word
        add0: copy.i32 r0 -> y
      word
        add0: copy.i32 r0 -> y
    end)";

TEST(Words, AWordThatReadsTooEarlyGetsTheOldValue) {
  const Ending ending = Rig(early_reader, with_clusters(1)).run(0, {{7}, Words(5)});
  EXPECT_EQ(ending.integers(1), (Integers{7, 7, 7, 49, 49}));
  EXPECT_TRUE(ending.took_vector_path);
}

TEST(Words, TheMachineSetsTheLatency) {
  Machine machine = with_clusters(1);
  machine.latency.multiply = 2;
  EXPECT_EQ(Rig(early_reader, machine).run(0, {{7}, Words(5)}).integers(1), (Integers{7, 49, 49, 49, 49}));
}

TEST(Words, InALoopTheOldValueIsThatOfAnEarlierIteration) {
  Rig rig(R"(kernel early(in x, out y) scheduled
               loop stream x across interval 1 stages 5
                 word
                   in0: read x -> mul0.a[0], mul0.b[0]
                   mul0: multiply.i32 r0, r0 -> add0.a[0] stage 1
                   add0: copy.i32 r0 -> y stage 3
               end
             end)",
          with_clusters(1));
  const Ending first = rig.run(0, {{1, 2, 3, 4, 5}, Words(5)});
  EXPECT_EQ(first.integers(1), (Integers{0, 0, 1, 4, 9}));
  EXPECT_TRUE(first.took_vector_path);
  EXPECT_EQ(rig.run(0, {{6, 7, 8}, Words(3)}).integers(1), (Integers{25, 25, 36}));
}

TEST(Words, AResultInFlightLandsOnTimeInTheNextLoop) {
  Rig rig(R"(kernel late(in x, out y) scheduled
               word
                 in0: read x -> mul0.a[0], mul0.b[0], add0.a[0]
               word
                 mul0: multiply.i32 r0, r0 -> add0.a[0]
               loop 5 times
                 word
                   add0: copy.i32 r0 -> y
               end
             end)",
          with_clusters(1));
  const Ending ending = rig.run(0, {{7}, Words(5)});
  EXPECT_EQ(ending.integers(1), (Integers{7, 7, 7, 49, 49}));
  EXPECT_FALSE(ending.took_vector_path);
}

TEST(Words, TheScratchpadIsReadBeforeItIsWrittenInOneWord) {
  Rig rig(R"(kernel swap(in x, out y) scheduled
               loop stream x across interval 1 stages 3
                 word
                   in0: read x -> sp0.b[0]
                   sp0: scratch_write 9, r0 stage 1
                   sp0: scratch_read 9 -> y stage 1
               end
             end)",
          with_clusters(2));
  EXPECT_EQ(rig.run(0, {{1, 2, 3, 4, 5}, Words(5)}).integers(1), (Integers{0, 0, 1, 2, 3}));
  EXPECT_EQ(rig.run(0, {{8, 9}, Words(2)}).integers(1), (Integers{5, 4}));
}

TEST(Words, ScratchpadAccessesMeetInThePipelinesOrder) {
  Rig rig(R"(kernel ahead(in x, out y) scheduled
               loop stream x across interval 1 stages 6
                 word
                   in0: read x -> sp0.b[0]
                   sp0: scratch_write 9, r0 stage 1
                   sp0: scratch_read 9 -> y stage 4
               end
             end)",
          with_clusters(1));
  // By the time that an iteration reads, the next two have written.
  Words x(1100);
  std::iota(x.begin(), x.end(), 0);
  Words y(x.begin() + 2, x.end());
  y.resize(x.size(), x.back());
  const Ending ending = rig.run(0, {x, Words(x.size())});
  EXPECT_EQ(ending.streams[1], y);
  EXPECT_TRUE(ending.took_vector_path);
}

TEST(Words, RegistersKeepTheirContentsBetweenKernelsAndInMaskedClusters) {
  Rig rig(R"(kernel keep(in x) scheduled
               loop stream x across interval 1
                 word
                   in0: read x -> add1.a[3]
                 word
                   in0: read x -> add1.a[4]
               end
             end
             kernel other() scheduled
               word
                 comm0: constant 99 -> add1.a[5], add1.b[3], add0.a[3]
               word
             end
             kernel fetch(out y) scheduled
               word
                 add1: copy.i32 r3 -> y
               word
                 add1: copy.i32 r4 -> y
             end)",
          with_clusters(2));
  const auto after_keeping = [&](const Words& x) {
    EXPECT_TRUE(rig.run(0, {x}).took_vector_path);
    rig.run(1, {});
    return rig.run(2, {Words(4)}).integers(0);
  };
  EXPECT_EQ(after_keeping({1}), (Integers{1, 0, 0, 0}));
  EXPECT_EQ(after_keeping({1, 2, 3, 4, 5, 6, 7}), (Integers{5, 6, 7, 4}));
  EXPECT_EQ(after_keeping({}), (Integers{5, 6, 7, 4}));
}

constexpr std::string_view squares = R"(
    kernel squares(in x, out y) scheduled
      permutation next rotate 1
      loop stream x across interval 1 stages 7
        word
          in0: read x -> comm0.a[0], sp0.b[0]
          sp0: scratch_write 0, r0 stage 1
          comm0: exchange r0, next -> mul0.a[0], mul0.b[0] stage 1
          mul0: multiply.f32 r0, r0 -> y stage 3
      end
    end)";

TEST(Words, CountersAreSummedOverTheClustersThatRun) {
  constexpr int n = 21;
  const ClusterCounters counted = Rig(squares, with_clusters(8)).run(0, {Words(n), Words(n)}).counted;
  EXPECT_EQ(counted.flops, n);
  EXPECT_EQ(counted.arithmetic, n);
  EXPECT_EQ(counted.lrf_words, (4 + 4) * n);
  EXPECT_EQ(counted.comm_words, n);
  EXPECT_EQ(counted.scratchpad_words, n);
}

TEST(Words, AnOutputBufferIsNeededWhenTheResultDrivesItsBus) {
  Rig rig(squares, with_clusters(8));
  EXPECT_EQ(rig.run(0, {Words(9), Words(9)}).demand, (std::vector<StreamMask>{1, 1, 0, 0, 0, 0, 2, 2}));
  EXPECT_EQ(rig.run(0, {Words(64), Words(64)}).demand,
            (std::vector<StreamMask>{1, 1, 1, 1, 1, 1, 3, 3, 2, 2, 2, 2, 2, 2}));
  EXPECT_TRUE(rig.run(0, {{}, {}}).demand.empty());
}

TEST(Words, ALongNestOfLoopsTakesTheSameCyclesInEachLaunch) {
  Rig rig(R"(kernel skip(in x, in y) scheduled
               loop 500 times
                 word
                   in1: read y
                 loop 3 times
                   word
                     in0: read x
                 end
               end
             end)",
          with_clusters(8));
  std::vector<StreamMask> demand;
  for (int trip = 0; trip < 500; ++trip) demand.insert(demand.end(), {2, 1, 1, 1});
  EXPECT_EQ(rig.run(0, {{}, {}}).demand, demand);
  EXPECT_EQ(rig.run(0, {{}, {}}).demand, demand);
}

constexpr std::string_view mover = R"(
    kernel move(in x, out y) scheduled
      loop stream x across interval 1 stages 2
        word
          in0: read x -> add0.a[0]
          add0: copy.i32 r0 -> y stage 1
      end
    end)";

TEST(Words, AKernelMayOverwriteWhatItHasRead) {
  constexpr int n = 2000;
  Words srf(n + 32);
  std::iota(srf.begin(), srf.end(), 0);
  Rig rig(mover, with_clusters(8));
  for (const int start : {0, 32}) {
    const Ending ending = rig.run_in(srf, 0, {{start, n}, {0, n}});
    EXPECT_EQ(ending.streams[1], Words(srf.begin() + start, srf.begin() + start + n));
    EXPECT_TRUE(ending.took_vector_path);
  }
}

TEST(Words, AKernelMayNotReadWhatItHasWritten) {
  try {
    Rig(mover, with_clusters(8)).run_in(Words(128), 0, {{0, 96}, {32, 96}});
    FAIL() << "no error";
  } catch (const RunError& error) {
    EXPECT_STREQ(error.what(),
                 "kernel 'move' reads SRF word 32 through stream 'x' after writing it through 'y'\n"
                 "a kernel may overwrite only what it has already read: move the output elsewhere");
  }
}

}  // namespace
}  // namespace sf95c::sim::test
