#include <gtest/gtest.h>

#include "core/isa/verifier.h"
#include "core/machine/presets.h"
#include "imagine_sim/run_error.h"
#include "tests/imagine_sim/clusters/random_microcode.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

/// Small numbers, which are indices into the scratchpad, and any bits.
Words random_words(std::mt19937& random, std::size_t count) {
  Words words(count);
  for (isa::Bits& word : words) word = random() % 4 != 0 ? random() % 3 : random() << 32 | random();
  return words;
}

// For a longer search, give --gtest_shuffle --gtest_repeat=N, which changes the seeds.
TEST(RandomMicrocode, TheEnginesAgreeOnAnyMicrocode) {
  constexpr unsigned programs = 200;
  const unsigned first =
      testing::GTEST_FLAG(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * programs : 0;
  const std::array<Machine, 2> presets = {preset("imagine"), preset("ft64")};
  int runs = 0;
  int vector_runs = 0;
  int refused_in_place = 0;
  for (unsigned seed = first; seed < first + programs; ++seed) {
    std::mt19937 random(seed);
    Machine machine = presets[seed % 2];
    const int clusters = machine.clusters.count = 1 << random() % 7;
    const bool with_dump = random() % 2 == 0;
    Rig rig(random_microcode(random, machine, with_dump), machine);
    const auto run = [&](int kernel, std::size_t length) {
      const Words arguments = {random() % (length + 1), random() % 6, random()};
      const std::size_t room = 3 * length;
      return rig.run(
          kernel, {random_words(random, length), random_words(random, room), Words(room, 1), Words(room, 2)},
          arguments);
    };
    try {
      for (int round = 0; round < 6; ++round) {
        if (round % 3 == 0) run(0, 32 * clusters);
        const std::size_t longest =
            round < 5 || clusters < 8 ? 9 * clusters : 1200;  // past the end of a batch
        vector_runs += run(2 - round % 2, random() % longest).took_vector_path ? 1 : 0;
        ++runs;
        if (with_dump) run(3, 8 * clusters);
      }
      for (int lead = 3; lead >= -3; --lead) {
        const std::int64_t length = 6 * clusters;
        const std::vector<isa::Descriptor> in_place = {
            {length, length}, {3 * length, length}, {length - lead * clusters, length}, {4 * length, length}};
        rig.run_in(random_words(random, 5 * length), 1, in_place, {random() % length, random() % 6});
      }
    } catch (const RunError&) {
      ++refused_in_place;
    } catch (const std::logic_error& difference) {
      ADD_FAILURE() << "seed " << seed << ": " << difference.what();
    }
  }
  // Otherwise the test would compare the word engine with itself, or never see the fast engine fall back.
  EXPECT_GT(vector_runs, runs / 3);
  EXPECT_LT(vector_runs, runs);
  EXPECT_GT(refused_in_place, 0);
}

/// Changes a register, a stage or an operation's place in time, or drops an operation or a destination.
void damage(isa::Microcode& code, std::mt19937& random) {
  const std::size_t word = random() % (code.words.size() - 1);
  std::vector<isa::MicroOp>& ops = code.words[word].ops;
  if (ops.empty()) return void(std::swap(ops, code.words[word + 1].ops));
  const auto op = ops.begin() + static_cast<int>(random() % ops.size());
  const int step = random() % 2 == 0 ? 1 : -1;
  switch (random() % 7) {
    case 0: op->registers[random() % 2] += step; break;
    case 1: op->stage += step; break;
    case 2: op->immediate += step; break;
    case 3: code.words[word + 1].ops.push_back(*op); [[fallthrough]];
    case 4: ops.erase(op); break;
    case 5: op->destinations.resize(op->destinations.size() / 2); break;
    default:
      for (isa::LrfRegister& place : op->destinations) place.number += step;
  }
}

TEST(RandomMicrocode, DamageThatTheVerifierPassesChangesNoValue) {
  const Machine machine = preset("imagine");
  const isa::Program good = program_of(R"(
      kernel k(in x, in y, out z)
        permutation next rotate 1
        total = argument 2
        loop stream x across
          xi = read x
          loop argument 0 times
            yi = read y
            bin = bit_and.i32 yi, 3
            old = scratch_read 8[bin]
            product = multiply.i32 yi, xi
            scratch_write 8[bin], product
            other = exchange product, next
            mixed = subtract.i32 other, old
            write z, mixed
            total = add.i32 total, yi
          end
          write z, total
        end
        result 1, total
      end)",
                                       machine);
  const auto behaviour = [&](const isa::Program& program) {
    std::mt19937 random(1);
    Rig rig(program, machine);
    std::vector<Words> values;
    for (isa::Bits trips = 0; trips < 7; ++trips) {
      const Ending ending =
          rig.run(0, {random_words(random, 19), random_words(random, 150), Words(170)}, {trips, 0, 77});
      values.insert(values.end(), {ending.streams[2], ending.registers});
    }
    return values;
  };

  const std::vector<Words> wanted = behaviour(good);
  constexpr unsigned trials = 600;
  unsigned refused = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    std::mt19937 random(seed);
    isa::Program damaged = good;
    isa::Kernel& kernel = damaged.kernels[0];
    damage(kernel.microcode.value(), random);
    if (!isa::verify(damaged, 0, machine).empty()) {
      ++refused;
    } else if (damaged != good) {
      EXPECT_TRUE(behaviour(damaged) == wanted) << "seed " << seed;
    }
  }
  EXPECT_GT(refused, trials / 3);
}

}  // namespace
}  // namespace sf95c::sim::test
