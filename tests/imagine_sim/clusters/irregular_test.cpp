// Conditional and indexed streams through the scheduler, the verifier and both engines.

#include <gtest/gtest.h>

#include "core/isa/verifier.h"
#include "core/machine/presets.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

constexpr int unwritten = -77;

constexpr std::string_view irregular_kernels = R"(
    kernel keep_odd(in x, conditional out y)
      loop stream x across
        xi = read x
        odd = bit_and.i32 xi, 1
        write_if y, odd, xi
      end
    end
    kernel spread(in x, conditional in words, out y)
      loop stream x across
        xi = read x
        odd = bit_and.i32 xi, 1
        word = read_if words, odd
        write y, word
      end
    end
    kernel look_up(in x, indexed in table, out y)
      loop stream x across
        xi = read x
        word = read_at table, xi
        write y, word
      end
    end)";

Machine indexed_imagine(int clusters = 8) {
  Machine machine = preset("imagine");
  machine.clusters.count = clusters;
  machine.srf.indexed = true;
  return machine;
}

/// From -2 to 37, in no order.
Integers scattered_keys(int count) {
  Integers values(count);
  for (int i = 0; i < count; ++i) values[i] = (i * i / 3 + 7 * i + count) % 40 - 2;
  return values;
}

TEST(IrregularStreams, MoveTheWordsOfASequentialLoop) {
  for (const int clusters : {1, 8, 64}) {
    Rig rig(irregular_kernels, indexed_imagine(clusters));
    for (const int n : {0, 1, 7, 8, 9, 67, 1301}) {
      const Integers x = scattered_keys(n);
      const Integers table = scattered_keys(30);
      Integers kept;
      Integers spread;
      Integers found;
      for (const int value : x) {
        spread.push_back(value % 2 != 0 && kept.size() < table.size() ? table[kept.size()] : 0);
        if (value % 2 != 0) kept.push_back(value);
        found.push_back(value >= 0 && value < std::ssize(table) ? table[value] : 0);
      }
      kept.resize(n, unwritten);
      const Words blank = words_of(Integers(n, unwritten));
      EXPECT_EQ(rig.run(0, {words_of(x), blank}).integers(1), kept) << n;
      EXPECT_EQ(rig.run(1, {words_of(x), words_of(table), blank}).integers(2), spread) << n;
      EXPECT_EQ(rig.run(2, {words_of(x), words_of(table), blank}).integers(2), found) << n;
    }
  }
}

TEST(IrregularStreams, LookupsInOneColumnTakeTurns) {
  const Machine machine = indexed_imagine();
  const auto turns = [&](const Integers& indices) { return indexed_use(indices, 1000, machine).turns; };
  EXPECT_EQ(turns({0, 1, 2, 3, 36, 37, 38, 39}), 1);
  EXPECT_EQ(turns({5, 5, 5, 5, 5, 5, 5, 5}), 1);
  EXPECT_EQ(turns({0, 32, 64, 1, 33, 2, 3, 4}), 3);
}

TEST(IrregularStreams, TwoConditionalAccessesTakeTwoCycles) {
  const isa::Program program = program_of(R"(
      kernel split(in x, conditional out y, conditional out z)
        loop stream x across
          xi = read x
          write_if y, xi, xi
          write_if z, xi, xi
        end
      end)",
                                          indexed_imagine());
  EXPECT_EQ(program.kernels[0].microcode.value().loops.at(0).interval, 2);
}

TEST(IrregularStreams, NeedTheirHardware) {
  const isa::Program program = program_of(irregular_kernels, indexed_imagine());
  const Machine plain = preset("imagine");
  EXPECT_THROW(program_of(irregular_kernels, plain), std::invalid_argument);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "srf.indexed",
                      isa::verify(program.kernels[2].microcode.value(), plain).at(0).message);
}

TEST(IrregularStreams, TheVerifierFollowsTheirConditions) {
  const Machine machine = indexed_imagine();
  const isa::Program program = program_of(irregular_kernels, machine);
  for (const int number : {0, 1}) {
    isa::Microcode code = program.kernels[number].microcode.value();
    for (isa::MicroWord& word : code.words) {
      for (isa::MicroOp& op : word.ops) {
        if (op.op == isa::Op::bit_and) op.op = isa::Op::bit_or;
      }
    }
    EXPECT_TRUE(isa::verify(code, machine).empty());
    EXPECT_FALSE(isa::verify(code, program.kernels[number].graph.value(), machine).empty());
  }
}

}  // namespace
}  // namespace sf95c::sim::test
