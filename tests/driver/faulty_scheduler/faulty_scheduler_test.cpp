// The whole command, with a scheduler that makes mistakes: none may reach a result.

#include <gtest/gtest.h>

#include <sstream>

#include "backend/kernel_sched/schedule.h"
#include "core/machine/machine.h"
#include "driver/cli/command.h"
#include "tests/scratch_folder.h"

namespace sf95c {

sched::Scheduled real_scheduler(const isa::KernelGraph&, const Machine&, int) asm("__real_" SCHEDULER);
sched::Scheduled faulty_scheduler(const isa::KernelGraph&, const Machine&, int) asm("__wrap_" SCHEDULER);

namespace {

enum class Mistake { none, more_adders, crowded_unit, shorter_latency, wrong_operation };

Mistake& mistake() {
  static Mistake present = Mistake::none;
  return present;
}

struct Ending {
  int status = 0;
  std::string errors;
};

Ending run_with(Mistake wanted, const std::vector<std::string>& arguments) {
  mistake() = wanted;
  std::istringstream input;
  std::ostringstream output;
  std::ostringstream errors;
  const int status = driver::run_command(arguments, {input, output, errors});
  return {status, errors.str()};
}

void expect_caught(Mistake wanted, const std::vector<std::string>& arguments, const std::string& cause) {
  const Ending ending = run_with(wanted, arguments);
  EXPECT_EQ(ending.status, 4);
  EXPECT_NE(ending.errors.find("the schedule of kernel"), std::string::npos) << ending.errors;
  EXPECT_NE(ending.errors.find(cause), std::string::npos) << ending.errors;
}

const char* const products =
    "real :: a(9000) = 1\na = (a + 1) * (a + 2) - (a + 3) * (a + 4)\nprint *, a(9)\nend\n";

TEST(FaultyScheduler, IsCaughtInARunFromSource) {
  const ScratchFolder folder;
  folder.write("products.f95", products);
  const std::vector<std::string> arguments = {"products.f95", "--simulate", "--set", "clusters.adders=1"};
  EXPECT_EQ(run_with(Mistake::none, arguments).status, 0);
  expect_caught(Mistake::more_adders, arguments, "the machine has no ");
  expect_caught(Mistake::crowded_unit, arguments, "starts two operations in one cycle");
  expect_caught(Mistake::shorter_latency, arguments, "it was scheduled for a latency of 1");
  expect_caught(Mistake::wrong_operation, arguments, "gets another value than in the graph");
}

TEST(FaultyScheduler, IsCaughtBeforeAStreamFileIsWritten) {
  const ScratchFolder folder;
  folder.write("products.f95", products);
  expect_caught(Mistake::crowded_unit, {"products.f95", "-o", "products.stream"}, "starts two operations");
  EXPECT_EQ(folder.read("products.stream"), "");
}

TEST(FaultyScheduler, IsCaughtAtEachPointOfASweep) {
  const ScratchFolder folder;
  folder.write("products.f95", products);
  const Ending ending = run_with(Mistake::crowded_unit,
                                 {"products.f95", "--sweep", "memory.channels=1,2", "--csv", "points.csv"});
  EXPECT_NE(ending.status, 0);
  const std::string rows = folder.read("points.csv");
  for (const std::string point : {"\n1", "\n2"})
    EXPECT_NE(rows.find(point + ",failed,internal error of sf95c: the schedule of kernel"), std::string::npos)
        << rows;
}

TEST(FaultyScheduler, IsCaughtInValidation) {
  expect_caught(Mistake::shorter_latency, {"--validate"}, "it was scheduled for a latency of 1");
}

}  // namespace

sched::Scheduled faulty_scheduler(const isa::KernelGraph& graph, const Machine& machine,
                                  int free_scratchpad) {
  Machine imagined = machine;
  if (mistake() == Mistake::more_adders) imagined.clusters.adders += 2;
  if (mistake() == Mistake::shorter_latency) imagined.latency.float_add = 1;
  isa::Microcode code = real_scheduler(graph, imagined, free_scratchpad).code.value();
  for (isa::MicroWord& word : code.words) {
    for (isa::MicroOp& op : word.ops) {
      if (mistake() == Mistake::wrong_operation && op.op == isa::Op::subtract) op.op = isa::Op::add;
    }
    if (mistake() == Mistake::crowded_unit && !word.ops.empty()) word.ops.push_back(word.ops.front());
  }
  return {code};
}

}  // namespace sf95c
