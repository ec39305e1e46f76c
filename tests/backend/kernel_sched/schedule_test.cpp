#include "backend/kernel_sched/schedule.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "backend/kernel_sched/bounds.h"
#include "backend/kernel_sched/grid.h"
#include "core/machine/machine_file.h"
#include "core/machine/presets.h"
#include "tests/backend/kernel_sched/kernels.h"
#include "tests/backend/kernel_sched/oracle.h"

namespace sf95c::sched::test {
namespace {

using isa::KernelGraph;
using isa::Microcode;

Machine imagine(const std::vector<Override>& overrides = {}) {
  return load_machine("imagine", overrides);
}

/// The first thing wrong with the microcode, if any. The trip counts include none, fewer than the stages, a
/// masked last iteration, and several rounds of an unrolled loop.
std::string find_fault(const KernelGraph& graph, const Microcode& code, const Machine& machine) {
  if (std::string objection = find_objection(graph, code, machine); !objection.empty()) return objection;
  const int width = machine.clusters.count;
  for (const auto& [elements, trips] :
       {std::pair(0, 0), {0, 3}, {1, 2}, {width + 1, 1}, {3 * width, 0}, {6 * width - 1, 5}}) {
    const std::string difference = find_difference(graph, code, machine, elements, trips);
    if (!difference.empty()) return fmt::format("{} elements, {} trips: {}", elements, trips, difference);
  }
  for (const isa::MicroLoop& loop : code.loops) {
    if (loop.interval < loop.min_interval) return "an interval is below its lower bound";
  }
  return bound_kernel(graph, machine).words > std::ssize(code.words) ? "the bound on words is too high" : "";
}

Microcode checked(const KernelGraph& graph, const Machine& machine) {
  Microcode code = schedule_kernel(graph, machine, kernel_scratchpad).code.value();
  EXPECT_EQ(find_fault(graph, code, machine), "");
  return code;
}

/// Such as "4, bound 4 (recurrence)", of the last loop.
std::string interval_of(const KernelGraph& graph, const Machine& machine) {
  const isa::MicroLoop loop = checked(graph, machine).loops.back();
  return fmt::format("{}, bound {} ({})", loop.interval, loop.min_interval, loop.bound);
}

std::string misfit_of(const KernelGraph& graph, const Machine& machine) {
  const Scheduled scheduled = schedule_kernel(graph, machine);
  return scheduled.code ? "it fits" : scheduled.misfit;
}

int count_of(Action action, const Microcode& code) {
  int count = 0;
  for (const isa::MicroWord& word : code.words) {
    count += static_cast<int>(std::ranges::count(word.ops, action, &isa::MicroOp::action));
  }
  return count;
}

TEST(Interval, IsSetByTheBusiestResource) {
  const Machine machine = imagine();
  EXPECT_EQ(interval_of(saxpy(), machine), "1, bound 1 (adders)");
  EXPECT_EQ(interval_of(filter(9), machine), "5, bound 5 (multipliers)");
  EXPECT_EQ(interval_of(quotient(), machine), "12, bound 12 (dividers)");
  EXPECT_EQ(interval_of(stencil(), machine), "2, bound 2 (communication)");
  EXPECT_EQ(interval_of(early_and_late_writes(), machine), "2, bound 2 (stream s0)");
  EXPECT_EQ(interval_of(matrix_tile(4, 4, 2), machine), "16, bound 16 (multipliers)");
}

TEST(Interval, IsSetByTheSlowestRecurrence) {
  const Machine machine = imagine();
  EXPECT_EQ(interval_of(dot_product(), machine), "4, bound 4 (recurrence)");  // an add
  EXPECT_EQ(interval_of(arg_max(), machine), "3, bound 3 (recurrence)");      // a comparison and a select
  EXPECT_EQ(interval_of(tally(true), machine), "7, bound 7 (recurrence)");    // a load, an add and a store
  EXPECT_EQ(interval_of(tally(false), machine), "2, bound 2 (recurrence)");   // the counter alone
}

TEST(Interval, FollowsTheMachine) {
  EXPECT_EQ(interval_of(dot_product(), imagine({{"latency.float_add", "9"}})), "9, bound 9 (recurrence)");
  EXPECT_EQ(interval_of(filter(9), imagine({{"clusters.multipliers", "1"}})), "9, bound 9 (multipliers)");
  EXPECT_EQ(interval_of(filter(9), imagine({{"clusters.adders", "1"}})), "8, bound 8 (adders)");
  EXPECT_EQ(interval_of(stencil(), imagine({{"clusters.comm_units", "2"}})), "1, bound 1 (adders)");
  EXPECT_EQ(interval_of(matrix_tile(4, 8, 1), preset("ft64")), "9, bound 9 (multipliers)");  // fused
}

TEST(Kernels, RunRightOnEveryPreset) {
  for (const std::string_view name : preset_names()) {
    const Machine machine = preset(name);
    int number = 0;
    for (const KernelGraph& graph :
         {saxpy(), copy_streams(4), dot_product(), arg_max(), quotient(), filter(16), stencil(), tally(true),
          matrix_tile(4, 4, 1), tally(false), early_and_late_writes(), rotation(), crowded(8)}) {
      SCOPED_TRACE(fmt::format("kernel {} on {}", number++, name));
      checked(graph, machine);
    }
  }
}

TEST(Kernels, RunRightForEveryTripCountUpToTwiceTheStages) {
  const Machine machine = imagine();
  const KernelGraph graph = filter(5);
  const Microcode code = checked(graph, machine);
  const int stages = code.loops.at(0).stages;
  ASSERT_GT(stages, 4);
  for (int elements = -1; elements <= 2 * stages * machine.clusters.count; elements += 3) {
    EXPECT_EQ(find_difference(graph, code, machine, elements, 0), "") << elements << " elements";
  }
}

TEST(Kernels, WithNothingToDoHaveNoWords) {
  Builder k;
  k.begin_loop(across);
  k.add(k.real(1), k.argument(2));
  k.end_loop();
  EXPECT_TRUE(checked(k.graph(), imagine()).words.empty());
}

TEST(Oracle, NoticesALoopOfTooFewStages) {
  const Machine machine = imagine();
  Microcode code = schedule_kernel(filter(5), machine).code.value();
  code.loops.at(0).stages -= 2;
  EXPECT_NE(find_difference(filter(5), code, machine, 40, 0), "");
}

TEST(RandomKernels, RunRightOnThePresets) {
  for (const std::string_view name : preset_names()) {
    const Machine machine = preset(name);
    for (unsigned seed = 0; seed < 60; ++seed) {
      SCOPED_TRACE(fmt::format("seed {} on {}", seed, name));
      checked(random_kernel(seed + 100 * name.size(), 1 + static_cast<int>(seed), machine), machine);
    }
  }
}

TEST(RandomKernels, RunRightOnRandomMachinesOrNameWhatTheyLack) {
  constexpr int trials = 400;
  int spilled = 0;
  int misfits = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Machine machine = random_machine(seed);
    const KernelGraph graph = random_kernel(seed, 1 + static_cast<int>(seed % 50), machine);
    const auto [code, misfit, lacks] = schedule_kernel(graph, machine, kernel_scratchpad);
    if (!code) {
      ++misfits;
      EXPECT_EQ(machine.clusters.scratchpad_words, 0) << misfit;
      EXPECT_NE(misfit.find("clusters."), std::string::npos) << misfit;
      continue;
    }
    EXPECT_EQ(find_fault(graph, *code, machine), "");
    spilled += std::ranges::any_of(code->words, [](const isa::MicroWord& word) {
      return std::ranges::any_of(word.ops, [](const isa::MicroOp& op) {
        return op.action == Action::scratch_write && op.immediate >= kernel_scratchpad;
      });
    });
  }
  EXPECT_GT(spilled, trials / 20);
  EXPECT_LT(misfits, trials / 10);
}

TEST(SmallFiles, SpillToTheScratchpad) {
  const Machine machine = imagine({{"clusters.lrf_words", "2"}, {"clusters.multiplier_lrf_words", "2"}});
  EXPECT_EQ(count_of(Action::scratch_write, checked(crowded(8), imagine())), 0);
  EXPECT_GT(count_of(Action::scratch_write, checked(crowded(24), machine)), 0);
  checked(matrix_tile(4, 4, 1), machine);
  checked(filter(16), machine);
}

TEST(SmallControlStore, LengthensTheIntervalToUnrollLess) {
  const Microcode roomy = checked(filter(9), imagine());
  const Microcode tight = checked(filter(9), imagine({{"microcontroller.store_instructions", "48"}}));
  EXPECT_GT(roomy.words.size(), 48U);
  EXPECT_LE(tight.words.size(), 48U);
  EXPECT_EQ(tight.loops.at(0).min_interval, roomy.loops.at(0).min_interval);
}

TEST(Misfit, NamesTheKeyThatIsTooSmall) {
  EXPECT_EQ(misfit_of(copy_streams(5), imagine()), "the kernel has 10 streams, but srf.cluster_buffers is 8");
  EXPECT_EQ(misfit_of(quotient(), imagine({{"clusters.dividers", "0"}})),
            "the kernel needs divide of f32, but clusters.dividers is 0");
  EXPECT_EQ(misfit_of(tally(true), imagine({{"clusters.scratchpad_words", "0"}})),
            "the kernel uses the scratchpad, but clusters.scratchpad_words is 0");
  EXPECT_EQ(misfit_of(saxpy(), imagine({{"microcontroller.registers", "2"}})),
            "the kernel uses microcontroller register 2, but microcontroller.registers is 2");
  EXPECT_EQ(misfit_of(crowded(20), imagine({{"microcontroller.store_instructions", "16"}})),
            "the kernel needs at least 21 words, but microcontroller.store_instructions is 16");
  const Machine bare = imagine({{"clusters.lrf_words", "2"}, {"clusters.scratchpad_words", "0"}});
  EXPECT_NE(misfit_of(crowded(20), bare).find("clusters.lrf_words is 2, and the scratchpad has no room"),
            std::string::npos);
}

TEST(Bounds, AreKnownWithoutScheduling) {
  const KernelBounds bounds = bound_kernel(matrix_tile(4, 4, 1), imagine());
  ASSERT_EQ(bounds.loops.size(), 2U);
  EXPECT_EQ(bounds.loops[1].interval, 8);
  EXPECT_EQ(bounds.loops[1].cause, "multipliers");
  EXPECT_EQ(bounds.resident_values, 18);  // the sums, the index and its step
  EXPECT_EQ(bound_kernel(copy_streams(5), imagine()).misfit, misfit_of(copy_streams(5), imagine()));
}

TEST(Grid, NamesTheBoundAndShowsEachUnit) {
  const Machine machine = imagine({{"clusters.adders", "1"}, {"clusters.multipliers", "1"}});
  const std::string text = draw_schedule({.name = "saxpy", .microcode = checked(saxpy(), machine)}, machine);
  EXPECT_EQ(text, R"(kernel saxpy: 3 words
  loop 1, words 2 to 2, over argument 0 across the clusters
    interval 1, lower bound 1 (adders), 9 stages
    issue slots used: adders 1/1, multipliers 1/1

  word  loop  s0      s1      add0           mul0            comm0
     0        .       .       .              .               argument 2
     1        .       .       .              .               .
     2  1     0:read  4:read  5:add.f32 >s2  1:multiply.f32  .
)");
}

}  // namespace
}  // namespace sf95c::sched::test
