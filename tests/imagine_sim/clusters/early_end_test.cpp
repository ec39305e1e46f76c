// Loops that end when no cluster is active, through the scheduler, the verifier and both engines.

#include <gtest/gtest.h>

#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "core/machine/presets.h"
#include "tests/imagine_sim/clusters/rig.h"

namespace sf95c::sim::test {
namespace {

/// Every cluster of a round counts up to the round's largest word, but at least to 1 and at most to 20.
constexpr std::string_view counting_kernel = R"(
    kernel count_up(in x, out y)
      loop stream x across
        limit = read x
        count = constant.i32 0
        loop at_most 20 times
          count = add.i32 count, 1
          is_short = less.i32 count, limit
          while_any is_short
        end
        write y, count
      end
    end)";

TEST(EarlyEnd, ComesWhenTheLastUnmaskedClusterIsDone) {
  Machine machine = preset("imagine");
  machine.clusters.count = 4;
  Rig rig(counting_kernel, machine);
  const Integers limits = {1, 5, 2, 3, 0, 0, -4, 0, 7, 99, 1, 1, 3, 2};
  const Ending ending = rig.run(0, {words_of(limits), Words(limits.size())});
  EXPECT_EQ(ending.integers(1), (Integers{5, 5, 5, 5, 1, 1, 1, 1, 20, 20, 20, 20, 3, 3}));
  EXPECT_TRUE(ending.took_vector_path);
}

TEST(EarlyEnd, SavesTheCyclesOfTheIterationsLeftOut) {
  Rig rig(counting_kernel, preset("imagine"));
  const auto cycles = [&](int limit) {
    return std::ssize(rig.run(0, {words_of(Integers(8, limit)), Words(8)}).demand);
  };
  const auto each = cycles(2) - cycles(1);
  EXPECT_GT(each, 0);
  EXPECT_EQ(cycles(12), cycles(1) + 11 * each);
  EXPECT_EQ(cycles(500), cycles(20));
}

TEST(EarlyEnd, IsKeptInAStreamFile) {
  const isa::Program program = program_of(counting_kernel, preset("imagine"));
  EXPECT_EQ(isa::from_text(isa::to_text(program), "test").kernels[0].microcode, program.kernels[0].microcode);
}

TEST(EarlyEnd, IsVerified) {
  const Machine machine = preset("imagine");
  const isa::Kernel kernel = program_of(counting_kernel, machine).kernels[0];
  const auto objection_to = [&](const auto& spoil) {
    isa::Microcode code = kernel.microcode.value();
    spoil(code);
    const std::vector<isa::Objection> objections = isa::verify(code, kernel.graph.value(), machine);
    return objections.empty() ? "" : objections.front().message;
  };
  const auto says = [](const std::string& message, const char* part) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, message);
  };
  says(objection_to([](isa::Microcode& code) { code.loops[1].trips.may_end = false; }), "directly around it");
  says(objection_to([](isa::Microcode& code) { code.loops[0].trips.may_end = true; }), "can use no stream");
  says(objection_to([](isa::Microcode& code) {
         for (isa::MicroWord& word : code.words) {
           for (isa::MicroOp& op : word.ops) op.op = op.op == isa::Op::less ? isa::Op::less_equal : op.op;
         }
       }),
       "while_any gets another value");
}

TEST(EarlyEnd, APlainKernelThatBreaksItsRulesIsRefused) {
  for (const char* body : {"loop at_most 3 times\nv = read x\nwhile_any v\nend", "v = read x\nwhile_any v"}) {
    EXPECT_THROW(program_of(std::string("kernel k(in x)\n") + body + "\nend", preset("imagine")),
                 std::invalid_argument);
  }
}

}  // namespace
}  // namespace sf95c::sim::test
