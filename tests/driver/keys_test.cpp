// Every key of a machine must act on a program that is compiled and simulated for it.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "core/machine/machine_file.h"
#include "core/machine/parameters.h"
#include "driver/report/text.h"
#include "driver/run.h"

namespace sf95c::driver {
namespace {

/// Something for every functional unit, with a result that the host must wait for.
constexpr const char* arithmetic = R"(
real :: x(800), y(800), s
integer :: k(800)
do i = 1, 800
  k(i) = iand(i * i + 7, 255) / 3
  x(i) = sqrt(real(k(i))) / 1.5
end do
s = 0
do i = 1, 800
  y(i) = ((x(i) * 0.5 + 1.0) * x(i) - 2.0) * x(i) + 3.0
  if (y(i) > 9.0) y(i) = x(i)
  s = max(s, y(i))
end do
print *, s, y(800)
end
)";

/// Several transfers at once, some across the layout, and then scalar code.
constexpr const char* traffic = R"(
real :: a(600,12), b(12,600), c(600,12)
do j = 1, 12
  do i = 1, 600
    a(i,j) = i + j
  end do
end do
b = 1
do j = 1, 12
  do i = 1, 600
    c(i,j) = a(i,j) + b(j,i) + a(i,13-j)
  end do
end do
do i = 2, 9
  c(i,12) = c(i-1,12) * 2
end do
print *, c(9,12), c(600,1)
end
)";

constexpr const char* wide_reals = "real(8) :: x(500)\nx = 2\nx = x * x\nprint *, x(500)\nend\n";

/// One loop in which many values are live at once: each is used in order, and again in reverse.
std::string crowded() {
  constexpr int values = 20;
  std::string text = "real :: x(400), y(400)\nx = 0.5\ndo i = 1, 400\nt0 = x(i)\n";
  for (int n = 1; n <= values; ++n) text += fmt::format("t{0} = t{1} * t{1} + 0.25\n", n, n - 1);
  text += fmt::format("s = t{}\n", values);
  for (int n = values - 1; n >= 0; --n) text += fmt::format("s = (s + t{0}) * t{0}\n", n);
  return text + "y(i) = s\nend do\nprint *, y(400)\nend\n";
}

/// Two kernels that take turns.
constexpr const char* alternating = R"(
real :: x(200), y(200)
x = 1
do n = 1, 5
  y = x / 3.0
  x = sqrt(y)
end do
print *, x(200)
end
)";

/// A condition that is used early and again late, and three scalar arguments.
constexpr const char* selecting = R"(
real :: x(400), y(400)
x = 3; a = 1; b = 2; c = 4
do i = 1, 400
  t = merge(x(i), b, x(i) > a)
  y(i) = merge(t * t * t * t, c, x(i) > a)
end do
print *, y(400)
end
)";

/// Look-ups in a table, and sums at places that repeat: both too large for the scratchpads.
constexpr const char* irregular = R"(
real :: table(5000), y(20000)
integer :: k(20000), bins(5000)
table = 2; bins = 0
do i = 1, 20000
  k(i) = iand(i * 37, 4095) + 1
end do
do i = 1, 20000
  y(i) = table(k(i))
end do
do i = 1, 20000
  bins(k(i)) = bins(k(i)) + 1
end do
print *, y(20000), bins(38)
end
)";

struct Case {
  std::string value;
  std::string source;
  bool direct = true;
  std::vector<Override> base = {};
};

std::map<std::string, Case> cases() {
  const std::vector<Override> bursts = {{"memory.preset", "ddr4-2400"},
                                        {"memory.clock_mhz", "100"},
                                        {"memory.channels", "1"},
                                        {"memory.columns", "64"}};
  return {
      {"srf.timed_access", {"true", traffic, true, {{"clock_mhz", "4000"}}}},
      {"memory.generator_words", {"4", traffic, true, {{"memory.clock_mhz", "800"}}}},
      {"memory.merge_entries", {"1", irregular, false, bursts}},
      {"memory.burst_bytes", {"16", traffic}},
      {"memory.burst_cycles", {"3", traffic}},
      {"memory.bank_groups", {"1", traffic, true, bursts}},
      {"memory.address_map", {"column-bank-group-channel", traffic}},
      {"memory.t_rrd_l", {"200", traffic}},
      {"memory.t_faw", {"900", traffic}},
      {"memory.t_ccd_s", {"3", traffic}},
      {"memory.t_ccd_l", {"3", traffic}},
      {"memory.t_cwl", {"30", traffic}},
      {"memory.t_wr", {"90", traffic}},
      {"memory.t_rtp", {"90", traffic}},
      {"memory.t_wtr_s", {"30", traffic}},
      {"memory.t_wtr_l", {"30", traffic}},
      {"clock_mhz", {"400", traffic}},
      {"word_bits", {"64", wide_reals}},
      {"clusters.count", {"2", arithmetic}},
      {"clusters.adders", {"1", arithmetic}},
      {"clusters.multipliers", {"1", crowded()}},
      {"clusters.multiply_add", {"true", crowded()}},
      {"clusters.dividers", {"2", arithmetic}},
      {"clusters.comm_units", {"2", arithmetic}},
      {"clusters.scratchpad_words", {"0", crowded()}},
      {"clusters.lrf_words", {"2", crowded()}},
      {"clusters.multiplier_lrf_words", {"2", crowded()}},
      {"clusters.condition_registers", {"1", selecting}},
      {"latency.float_add", {"12", arithmetic}},
      {"latency.multiply", {"12", arithmetic}},
      {"latency.int_add", {"12", arithmetic}},
      {"latency.compare", {"12", arithmetic}},
      {"latency.logic", {"12", arithmetic}},
      {"latency.convert", {"40", arithmetic}},
      {"latency.divide", {"60", arithmetic}},
      {"latency.sqrt", {"60", arithmetic}},
      {"latency.int_divide", {"60", arithmetic}},
      {"latency.divide_interval", {"4", arithmetic}},
      {"latency.scratchpad", {"9", crowded()}},
      {"latency.comm", {"12", arithmetic}},
      {"microcontroller.store_instructions", {"32", alternating}},
      {"microcontroller.instruction_words", {"64", arithmetic}},
      {"microcontroller.registers", {"2", selecting}},
      {"microcontroller.launch_cycles", {"200", arithmetic}},
      {"srf.size", {"4KiB", traffic}},
      {"srf.block_words", {"8", traffic}},
      {"srf.cycles_per_block", {"16", traffic}},
      {"srf.cluster_buffers", {"3", traffic}},
      {"srf.buffer_blocks", {"1", traffic}},
      {"srf.descriptors", {"4", traffic}},
      {"srf.indexed", {"true", irregular, false}},
      {"controller.scoreboard", {"1", traffic}},
      {"controller.issue_cycles", {"150", traffic}},
      {"memory.address_generators", {"1", traffic}},
      {"memory.address_registers", {"1", traffic}},
      {"memory.reorder_entries", {"4", traffic}},
      {"memory.pipeline_cycles", {"100", traffic}},
      {"memory.scatter_add", {"true", irregular, false}},
      {"memory.channels", {"3", traffic}},
      {"memory.clock_mhz", {"37", traffic}},
      {"memory.banks", {"1", traffic}},
      {"memory.columns", {"16", traffic}},
      {"memory.t_rp", {"30", traffic}},
      {"memory.t_rcd", {"30", traffic}},
      {"memory.t_cas", {"30", traffic}},
      {"memory.t_ras", {"200", traffic}},
      {"memory.t_rrd", {"200", traffic}},
      {"memory.turnaround", {"30", traffic}},
      {"memory.refresh_interval", {"50", traffic}},
      {"memory.refresh_cycles", {"700", traffic}},
      {"memory.queue_entries", {"1", traffic}},
      {"memory.scheduler", {"in-order", traffic}},
      {"memory.row_policy", {"closed", traffic}},
      {"host.cycles_per_instruction", {"10", traffic}},
      {"host.cycles_per_operation", {"50", traffic}},
      {"host.cycles_per_access", {"50", traffic}},
  };
}

report::Result run_on(const std::string& source, const std::vector<Override>& overrides,
                      const std::string& machine = "imagine", bool direct = true) {
  Job job{
      {{"test.f95", source}}, load_machine(machine, overrides), {.files = {"test.f95"}, .direct = direct}};
  ir::Diagnostics diagnostics;
  const Compilation compilation = build(job, compile_options(job.options), diagnostics);
  if (!compilation.program) throw std::runtime_error(ir::render(diagnostics.sorted().at(0), job.sources));
  std::stringstream nothing;
  std::ostringstream output;
  report::Result result =
      run(job, *compilation.program, {nothing, output, output}, Log(output, Verbosity::quiet));
  result.output = output.str();
  return result;
}

TEST(Keys, EachChangesTheCyclesAndNotTheOutput) {
  const std::map<std::string, Case> known = cases();
  for (const Parameter& parameter : parameters_of({})) {
    const std::string key(parameter.key);
    if (key == "name" || key == "memory.rows" || parameter.only_prices) continue;  // they have tests below
    ASSERT_TRUE(known.contains(key)) << "add a case that shows what " << key << " does";
    const Case& each = known.at(key);
    try {
      std::vector<Override> settings = each.base;
      const report::Result before = run_on(each.source, settings, "imagine", each.direct);
      settings.push_back({key, each.value});
      const report::Result after = run_on(each.source, settings, "imagine", each.direct);
      EXPECT_NE(before.cycles(), after.cycles()) << key;
      EXPECT_EQ(before.output, after.output) << key;
    } catch (const std::exception& error) {
      ADD_FAILURE() << key << ": " << error.what();
    }
  }
}

TEST(Keys, ThoseThatOnlyPriceChangeAreaOrEnergyAndNoCycle) {
  // At 128 KiB no power of the size would matter.
  const std::vector<Override> base = {{"srf.indexed", "true"}, {"srf.size", "64KiB"}};
  const report::Result before = run_on(arithmetic, base);
  for (const Parameter& each : parameters_of(before.machine)) {
    if (!each.only_prices) continue;
    const auto* real = std::get_if<double>(&each.value);
    std::vector<Override> settings = base;
    settings.push_back({std::string(each.key), real != nullptr ? std::to_string(*real * 1.1)
                                               : std::holds_alternative<ByNode>(each.value) ? "[1.5, 1, 1, 1]"
                                                                                            : "45"});
    const report::Result after = run_on(arithmetic, settings);
    EXPECT_EQ(after.cycles(), before.cycles()) << each.key;
    EXPECT_TRUE(after.mm2.total() != before.mm2.total() || after.joules.total() != before.joules.total() ||
                after.srf_access_ns != before.srf_access_ns)
        << each.key;
  }
}

TEST(Keys, TheNameHeadsTheReport) {
  EXPECT_TRUE(report::to_text(run_on("end\n", {{"name", "mine"}})).starts_with("test.f95 on mine "));
}

TEST(Keys, TheRowsBoundTheData) {
  EXPECT_GT(run_on(traffic, {{"memory.rows", "4"}}).cycles(), 0);
  EXPECT_THROW(run_on(traffic, {{"memory.rows", "2"}}), std::runtime_error);
}

TEST(Keys, EachDramSchedulerHasItsOwnTiming) {
  std::map<Cycles, std::string> seen;
  for (const char* name : {"in-order", "first-ready", "column-first", "row-first"}) {
    const Cycles cycles = run_on(traffic, {{"memory.scheduler", name}, {"memory.columns", "8"}}).cycles();
    EXPECT_TRUE(seen.emplace(cycles, name).second) << name << " is the same as " << seen[cycles];
  }
}

TEST(WideMachines, RunDoublePrecisionAsMultiplyAddsOnTheClusters) {
  constexpr int length = 640;
  constexpr int steps = 16;
  std::string source = fmt::format("real(8) :: x({0}), t\nx = 0.1d0\ndo i = 1, {0}\nt = x(i)\n", length);
  for (int n = 0; n < steps; ++n) source += "t = t * t + 0.1d0\n";
  source += "x(i) = t\nend do\nprint *, x(77)\nend\n";

  const report::Result narrow = run_on(source, {});
  EXPECT_EQ(narrow.statistics.clusters.flops, 0);
  for (const char* machine : {"ft64", "merrimac"}) {
    const report::Result wide = run_on(source, {}, machine);
    EXPECT_EQ(wide.statistics.clusters.flops, 2 * steps * length) << machine;
    EXPECT_EQ(wide.output, narrow.output) << machine;
    EXPECT_EQ(report::hottest(wide.kernels)->min_ii, steps / wide.machine.clusters.multipliers) << machine;
  }
}

TEST(SmallMachines, SplitAKernelWithTooManyStreams) {
  EXPECT_GT(run_on(traffic, {{"srf.cluster_buffers", "3"}}).kernels.size(),
            run_on(traffic, {}).kernels.size());
}

TEST(SmallMachines, SpillValuesThatTheLrfsCannotHold) {
  const report::Result roomy =
      run_on(crowded(), {{"clusters.lrf_words", "128"}, {"clusters.multiplier_lrf_words", "128"}});
  const report::Result small = run_on(crowded(), {});
  EXPECT_EQ(roomy.statistics.clusters.scratchpad_words, 0);
  EXPECT_GT(small.statistics.clusters.scratchpad_words, 0);
  EXPECT_EQ(small.output, roomy.output);
}

TEST(SmallMachines, ReloadMicrocodeThatTheStoreCannotKeep) {
  const report::Result roomy = run_on(alternating, {});
  const report::Result small = run_on(alternating, {{"microcontroller.store_instructions", "32"}});
  EXPECT_EQ(roomy.statistics.microcode_loads, std::ssize(roomy.kernels));
  EXPECT_GT(small.statistics.microcode_loads, std::ssize(small.kernels));
}

}  // namespace
}  // namespace sf95c::driver
