// Plain kernels through the scheduler and both engines, against loops written here. All of them are ordinary,
// so the fast engine must take its vector path.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "core/machine/presets.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

constexpr int untouched = -77;

/// None, less than a round, whole and broken rounds, and several of the vector engine's batches.
constexpr auto lengths = std::to_array({0, 1, 7, 8, 9, 64, 67, 512, 1301});

constexpr std::string_view saxpy = R"(
    kernel saxpy(in x, in y, out z)
      a = argument 0
      loop stream x across
        xi = read x
        yi = read y
        product = multiply.f32 a, xi
        sum = add.f32 product, yi
        write z, sum
      end
    end)";

/// From `lowest` to `highest`, in no order.
Integers scattered(int count, int lowest, int highest) {
  Integers values(count);
  for (int i = 0; i < count; ++i) values[i] = lowest + (i * i / 3 + 7 * i + count) % (highest - lowest + 1);
  return values;
}

Reals fractions(int count, float divisor) {
  Reals values;
  for (const int value : scattered(count, -500, 500)) values.push_back(static_cast<float>(value) / divisor);
  return values;
}

Words blank(int count) {
  return words_of(Integers(count, untouched));
}

/// The parameter is a preset and a number of clusters.
class Kernels : public testing::TestWithParam<std::pair<const char*, int>> {
 protected:
  void load(std::string_view text) {
    Machine machine = preset(GetParam().first);
    machine.clusters.count = clusters;
    rig_.emplace(text, machine);
  }

  Ending run(int kernel, const std::vector<Words>& streams, const Words& arguments = {}) {
    Ending ending = rig_->run(kernel, streams, arguments);
    EXPECT_TRUE(ending.took_vector_path);
    return ending;
  }

  int whole_rounds(int length) const { return (length + clusters - 1) / clusters * clusters; }

  const int clusters = GetParam().second;

 private:
  std::optional<Rig> rig_;
};

INSTANTIATE_TEST_SUITE_P(On, Kernels,
                         testing::Values(std::pair("imagine", 8), std::pair("imagine", 1),
                                         std::pair("imagine", 64), std::pair("ft64", 4),
                                         std::pair("merrimac", 16)),
                         [](const auto& each) {
                           return each.param.first + std::to_string(each.param.second);
                         });

TEST_P(Kernels, ClustersPastTheEndOfAStreamWriteAndCountNothing) {
  load(saxpy);
  for (const int n : lengths) {
    const Reals x = fractions(n, 7);
    const Reals y = fractions(n, 3);
    Reals z(n + 2 * clusters, untouched);
    const Ending ending = run(0, {words_of(x), words_of(y), words_of(z)}, {isa::to_bits(1.1F)});
    for (int i = 0; i < n; ++i) z[i] = 1.1F * x[i] + y[i];
    EXPECT_EQ(ending.reals(2), z) << n;
    EXPECT_EQ(ending.counted.flops, 2 * n);
  }
}

TEST_P(Kernels, AShortInputGivesZerosAndAShortOutputDropsWords) {
  load(R"(kernel increment(in x, out y, out z)
            loop argument 0 across
              xi = read x
              next = add.i32 xi, 1
              write y, next
              write z, next
            end
          end)");
  const Ending ending = run(0, {words_of(Integers{10, 20, 30}), blank(6), blank(2)}, {5});
  EXPECT_EQ(ending.integers(1), (Integers{11, 21, 31, 1, 1, untouched}));
  EXPECT_EQ(ending.integers(2), (Integers{11, 21}));
  EXPECT_EQ(run(0, {blank(3), blank(3), blank(3)}, {isa::to_bits(-4)}).integers(1), Integers(3, untouched));
}

TEST_P(Kernels, AReductionAddsInEachClusterAndThenByButterflies) {
  std::string text = R"(kernel dot(in x, in y)
                          sum = constant.f32 0.5
                          loop stream x across
                            xi = read x
                            yi = read y
                            product = multiply.f32 xi, yi
                            sum = add.f32 sum, product
                          end
                        )";
  int steps = 0;
  for (int distance = 1; distance < clusters; distance *= 2, ++steps) {
    const std::string name = "pairs" + std::to_string(distance);
    text += "permutation " + name + " butterfly " + std::to_string(distance);
    text += "\nother = exchange sum, " + name + "\nsum = add.f32 sum, other\n";
  }
  load(text + "result 3, sum\nend");

  for (const int n : lengths) {
    const Reals x = fractions(n, 7);
    const Reals y = fractions(n, 11);
    Reals sums(clusters, 0.5F);
    for (int i = 0; i < n; ++i) sums[i % clusters] += x[i] * y[i];
    for (int distance = 1; distance < clusters; distance *= 2) {
      for (int c = 0; c < clusters; c += 2 * distance) sums[c] += sums[c + distance];
    }
    const Ending ending = run(0, {words_of(x), words_of(y)}, {0, 0, 42});
    EXPECT_EQ(ending.registers[3], isa::to_bits(sums[0])) << n;
    EXPECT_EQ(ending.registers[2], 42U);
    EXPECT_EQ(ending.counted.flops, 2 * n + steps * clusters);
    EXPECT_EQ(ending.counted.comm_words, steps * clusters);
  }
}

// The zeros that a masked cluster reads would beat every element.
TEST_P(Kernels, MaskedClustersKeepWhatALoopCarries) {
  load(R"(kernel largest(in x, out values, out rounds)
            best = constant.i32 -1000
            where = constant.i32 -1
            round = constant.i32 0
            loop stream x across
              xi = read x
              wins = greater.i32 xi, best
              best = select.i32 wins, xi, best
              where = select.i32 wins, round, where
              round = add.i32 round, 1
            end
            write values, best
            write rounds, where
          end)");
  for (const int n : lengths) {
    const Integers x = scattered(n, -999, -1);
    Integers best(clusters, -1000);
    Integers where(clusters, -1);
    for (int i = 0; i < n; ++i) {
      if (x[i] <= best[i % clusters]) continue;
      best[i % clusters] = x[i];
      where[i % clusters] = i / clusters;
    }
    const Ending ending = run(0, {words_of(x), blank(clusters), blank(clusters)});
    EXPECT_EQ(ending.integers(1), best) << n;
    EXPECT_EQ(ending.integers(2), where) << n;
  }
}

TEST_P(Kernels, ValuesAreCarriedOverSeveralIterations) {
  load(R"(kernel filter(in x, out y)
            x1 = constant.f32 1.0
            x2 = constant.f32 2.0
            y1 = constant.f32 3.0
            loop stream x across
              x0 = read x
              t = subtract.f32 x0, x2
              fed_back = multiply.f32 y1, 0.75
              y1 = add.f32 t, fed_back
              write y, y1
              x2 = copy.f32 x1
              x1 = copy.f32 x0
            end
          end)");
  for (const int n : lengths) {
    const Reals x = fractions(n, 7);
    Reals y(n);
    for (int i = 0; i < n; ++i) {
      const float x2 = i < clusters ? 2 : i < 2 * clusters ? 1 : x[i - 2 * clusters];
      y[i] = (x[i] - x2) + (i < clusters ? 3 : y[i - clusters]) * 0.75F;
    }
    EXPECT_EQ(run(0, {words_of(x), blank(n)}).reals(1), y) << n;
  }
}

TEST_P(Kernels, ASwizzleBringsTheElementBefore) {
  load(R"(kernel differences(in x, out y)
            permutation left rotate -1
            cluster = cluster_number
            last = argument 0
            is_last = equal.i32 cluster, last
            before = constant.i32 1000
            loop argument 1 times
              xi = read x
              offered = select.i32 is_last, before, xi
              neighbour = exchange offered, left
              difference = subtract.i32 xi, neighbour
              write y, difference
              before = copy.i32 xi
            end
          end)");
  for (const int n : lengths) {
    const Integers x = scattered(n, -99, 99);
    Integers y(n);
    for (int i = 0; i < n; ++i) y[i] = x[i] - (i > 0 ? x[i - 1] : 1000);
    const Words arguments = words_of(Integers{clusters - 1, whole_rounds(n) / clusters});
    EXPECT_EQ(run(0, {words_of(x), blank(n)}, arguments).integers(1), y) << n;
  }
}

TEST_P(Kernels, AMaskedClusterOffersZero) {
  std::string mirror = "permutation mirror table " + std::to_string(clusters - 1);
  for (int source = clusters - 2; source >= 0; --source) mirror += ", " + std::to_string(source);
  load("kernel reverse(in x, out y)\n" + mirror + R"(
          loop argument 0 across
            xi = read x
            opposite = exchange xi, mirror
            write y, opposite
          end
        end)");
  for (const int n : lengths) {
    const Integers x = scattered(whole_rounds(n), 1, 99);
    Integers y(n);
    for (int i = 0; i < n; ++i) y[i] = (i ^ (clusters - 1)) < n ? x[i ^ (clusters - 1)] : 0;
    EXPECT_EQ(run(0, {words_of(x), blank(n)}, words_of(Integers{n})).integers(1), y) << n;
  }
}

TEST_P(Kernels, AMatrixProductNestsLoopsOverTheScratchpad) {
  load(R"(kernel product(in a, in b, out c)   # cluster i holds row i of a; cluster 0 hands out b
            permutation first broadcast 0
            k = constant.i32 0
            loop argument 0 times
              aik = read a
              scratch_write 4[k], aik
              k = add.i32 k, 1
            end
            loop argument 1 times
              sum = constant.i32 0
              k = constant.i32 0
              loop argument 0 times
                word = read b
                bkj = exchange word, first
                aik = scratch_read 4[k]
                term = multiply.i32 aik, bkj
                sum = add.i32 sum, term
                k = add.i32 k, 1
              end
              write c, sum
            end
          end)");
  for (const int depth : {0, 1, 2, 5, 70}) {
    for (const int columns : {0, 1, 3}) {
      const Integers a = scattered(clusters * depth, -9, 9);
      const Integers b = scattered(clusters * depth * columns, -20, 20);
      Integers c(clusters * columns);
      for (int i = 0; i < clusters; ++i) {
        for (int j = 0; j < columns; ++j) {
          for (int k = 0; k < depth; ++k)
            c[j * clusters + i] += a[k * clusters + i] * b[(j * depth + k) * clusters];
        }
      }
      const Ending ending =
          run(0, {words_of(a), words_of(b), blank(clusters * columns)}, words_of(Integers{depth, columns}));
      EXPECT_EQ(ending.integers(2), c) << depth << " by " << columns;
      EXPECT_EQ(ending.counted.scratchpad_words, clusters * depth * (1 + columns));
    }
  }
}

TEST_P(Kernels, AnOuterLoopMasksItsInnerOnes) {
  load(R"(kernel horner(in x, out y)
            loop stream x record 3 across
              total = constant.i32 0
              loop 3 times
                xi = read x
                loop argument 0 times
                  total = add.i32 total, total
                end
                total = add.i32 total, xi
                write y, total
              end
            end
          end)");
  for (const int records : {1, 8, 13, 130}) {
    // Word w of a record lies w rounds after its first.
    const auto place = [&](int record, int word) {
      return (record / clusters * 3 + word) * clusters + record % clusters;
    };
    const Integers x = scattered(place(records - 1, 2) + 1, -99, 99);
    for (const int doublings : {0, 1, 4}) {
      Integers y(3 * whole_rounds(records), untouched);
      const Ending ending = run(0, {words_of(x), words_of(y)}, words_of(Integers{doublings}));
      for (int record = 0; record < records; ++record) {
        int total = 0;
        for (int word = 0; word < 3; ++word)
          y[place(record, word)] = total = total * (1 << doublings) + x[place(record, word)];
      }
      EXPECT_EQ(ending.integers(1), y) << records << ", " << doublings;
    }
  }
}

TEST_P(Kernels, TheScratchpadStartsAtZeroAndKeepsItsContentsBetweenKernels) {
  load(R"(kernel tally(in bins)
            loop stream bins across
              bin = read bins
              count = scratch_read 10[bin]
              count = add.i32 count, 1
              scratch_write 10[bin], count
            end
          end
          kernel look_up(in bins, out counts)
            loop stream bins across
              bin = read bins
              count = scratch_read 10[bin]
              write counts, count
            end
          end)");
  constexpr int bins = 5;
  Integers counts(bins * clusters);
  Integers questions(counts.size());
  for (int i = 0; i < bins * clusters; ++i) questions[i] = i / clusters - 2;
  for (const int n : lengths) {
    const Integers x = scattered(n, -2, 2);
    run(0, {words_of(x)});
    for (int i = 0; i < n; ++i) ++counts[(x[i] + 2) * clusters + i % clusters];
    EXPECT_EQ(run(1, {words_of(questions), blank(bins * clusters)}).integers(1), counts) << n;
  }

  const Words outside = words_of(Integers{-11, 246, INT32_MAX, INT32_MIN});
  run(0, {outside});
  EXPECT_EQ(run(1, {outside, blank(4)}).integers(1), Integers(4, 0));
  EXPECT_EQ(run(1, {words_of(questions), blank(bins * clusters)}).integers(1), counts);
}

TEST_P(Kernels, ArithmeticGivesOneNanAndMovesKeepEveryBit) {
  load(R"(kernel moves(in x, out sums, out copies, out selected, out stored, out negated)
            permutation same rotate 0
            loop stream x across
              xi = read x
              sum = add.f32 xi, inf
              write sums, sum
              moved = exchange xi, same
              write copies, moved
              is_zero = equal.i32 xi, 0
              chosen = select.f32 is_zero, sum, xi
              write selected, chosen
              scratch_write 0, xi
              back = scratch_read 0
              write stored, back
              opposite = negate.f32 xi
              write negated, opposite
            end
          end)");
  const Words x = {0x7f800001, 0xffc12345, 0xff800000, 0x80000000, 0x00000001};
  const Ending ending = run(0, {x, blank(5), blank(5), blank(5), blank(5), blank(5)});
  EXPECT_EQ(ending.streams[1], (Words{0x7fc00000, 0x7fc00000, 0x7fc00000, 0x7f800000, 0x7f800000}));
  for (const int stream : {2, 3, 4}) EXPECT_EQ(ending.streams[stream], x) << stream;
  EXPECT_EQ(ending.streams[5], (Words{0xff800001, 0x7fc12345, 0x7f800000, 0x00000000, 0x80000001}));
}

// With a faster multiplier the sum takes the next iteration's product, and no value goes unread.
TEST(SavedSchedule, IsRefusedOnAMachineWithAnotherLatency) {
  Machine machine = preset("imagine");
  const isa::Program saved = isa::from_text(isa::to_text(program_of(saxpy, machine)), "saved");
  EXPECT_TRUE(isa::verify(saved, 0, machine).empty());
  --machine.latency.multiply;
  EXPECT_FALSE(isa::verify(saved, 0, machine).empty());
}

TEST(DoublePrecision, AMultiplyAddRoundsTwiceAndCountsTwo) {
  Rig rig(R"(kernel residue(in x, out y)
               loop stream x across
                 xi = read x
                 rest = multiply_add.f64 xi, xi, -1.0
                 write y, rest
               end
             end)",
          preset("ft64"));
  const Ending ending = rig.run(0, {words_of(std::vector{1 + 0x1p-30, 3.0}), blank(2)});
  EXPECT_EQ(values_of<double>(ending.streams[1]), (std::vector{0x1p-29, 8.0}));  // fused, 0x1p-60 more
  EXPECT_EQ(ending.counted.flops, 4);
  EXPECT_TRUE(ending.took_vector_path);
}

TEST(InPlaceKernels, MayOverwriteWhatTheyWillNeverRead) {
  Rig rig(R"(
    kernel repeat(in x, out y)
      first = read x
      loop 3 times
        write y, first
      end
    end)",
          preset("imagine"));
  const Ending ending = rig.run_in(words_of(scattered(24, 1, 99)), 0, {{0, 24}, {0, 24}});
  EXPECT_TRUE(ending.took_vector_path);
  for (int word = 0; word < 24; ++word) EXPECT_EQ(ending.integers(1)[word], scattered(24, 1, 99)[word % 8]);
}

}  // namespace
}  // namespace sf95c::sim::test
