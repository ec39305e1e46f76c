#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "core/machine/machine_file.h"
#include "core/machine/presets.h"
#include "driver/validation/benchmarks.h"
#include "driver/validation/cost_figures.h"
#include "driver/validation/dram_check.h"
#include "driver/validation/figures.h"
#include "driver/validation/validate.h"

namespace sf95c::validation {
namespace {

using Kind = sim::DramCommand::Kind;
using Rules = std::set<std::string>;

Rules broken_rules(const sim::DramLog& log, const Machine& machine) {
  Rules rules;
  for (const DramViolation& violation : check_dram_log(log, machine.memory)) rules.insert(violation.rule);
  return rules;
}

/// Reads beside writes, some in runs and some scattered.
sim::DramLog real_log(const Machine& machine) {
  const std::vector<Traffic> traffic = {
      {.stride = 5, .record = 5, .random_range = 9000},
      {.first = 1 << 20, .stride = 3, .random_range = 5000, .is_store = true}};
  sim::DramLog log;
  memory_words_per_cycle(machine, traffic, 64, &log);
  return log;
}

/// Its queue is always full.
Machine slow_ddr4() {
  return load_machine("imagine", {{"memory.preset", "ddr4-2400"},
                                  {"memory.channels", "1"},
                                  {"memory.clock_mhz", "100"},
                                  {"memory.columns", "256"}});
}

TEST(DramCheck, AcceptsEverySchedulerAndPolicy) {
  const Machine odd = load_machine("imagine", {{"memory.channels", "3"},
                                               {"memory.clock_mhz", "167"},
                                               {"memory.banks", "5"},
                                               {"memory.columns", "96"},
                                               {"memory.t_rp", "4"},
                                               {"memory.t_rcd", "2"},
                                               {"memory.t_cas", "5"},
                                               {"memory.t_ras", "9"},
                                               {"memory.t_rrd", "3"},
                                               {"memory.turnaround", "2"},
                                               {"memory.refresh_interval", "200"},
                                               {"memory.queue_entries", "7"}});
  for (Machine machine : {preset("imagine"), odd, slow_ddr4()}) {
    for (int variant = 0; variant < 8; ++variant) {
      machine.memory.scheduler = static_cast<DramScheduler>(variant / 2);
      machine.memory.row_policy = static_cast<RowPolicy>(variant % 2);
      const sim::DramLog log = real_log(machine);
      std::set<Kind> kinds;
      for (const sim::DramCommand& command : log) kinds.insert(command.kind);
      EXPECT_EQ(kinds.size(), 6);
      EXPECT_EQ(broken_rules(log, machine), Rules()) << "variant " << variant;
    }
  }
}

/// So the channels issue commands in their first legal cycle, and the checker knows each rule.
TEST(DramCheck, ObjectsToARealLogIfAnyTimeIsOneCycleLonger) {
  const Machine machine = preset("imagine");
  const sim::DramLog log = real_log(machine);
  using Memory = Machine::Memory;
  const std::pair<int Memory::*, std::string> keys[] = {
      {&Memory::t_rp, "t_rp"},
      {&Memory::t_rcd, "t_rcd"},
      {&Memory::t_ras, "t_ras"},
      {&Memory::t_rrd, "t_rrd"},
      {&Memory::turnaround, "turnaround"},
      {&Memory::refresh_cycles, "refresh_cycles"},
      {&Memory::refresh_interval, "refresh_interval"},
  };
  for (const auto& [member, rule] : keys) {
    Machine stricter = machine;
    stricter.memory.*member += rule == "refresh_interval" ? 20 : 1;
    EXPECT_EQ(broken_rules(log, stricter), Rules{rule});
  }
}

TEST(DramCheck, KnowsEachRuleOfADramWithBursts) {
  Machine machine = slow_ddr4();
  machine.memory.t_ccd_s = 5;  // or the data bus would hide it
  const sim::DramLog log = real_log(machine);
  using Memory = Machine::Memory;
  const std::pair<int Memory::*, std::string> keys[] = {
      {&Memory::t_rrd_l, "t_rrd_l"}, {&Memory::t_faw, "t_faw"},     {&Memory::t_ccd_s, "t_ccd_s"},
      {&Memory::t_ccd_l, "t_ccd_l"}, {&Memory::t_wr, "t_wr"},       {&Memory::t_rtp, "t_rtp"},
      {&Memory::t_wtr_s, "t_wtr_s"}, {&Memory::t_wtr_l, "t_wtr_l"}, {&Memory::turnaround, "turnaround"},
  };
  for (const auto& [member, rule] : keys) {
    Machine stricter = machine;
    ++(stricter.memory.*member);
    EXPECT_EQ(broken_rules(log, stricter), Rules{rule});
  }
  machine.memory.burst_cycles = 6;
  EXPECT_TRUE(broken_rules(log, machine).contains("burst_cycles"));
}

/// Four activates in a window, or one burst in `t_ccd_l`, less the time of the refreshes.
TEST(BurstMemories, ReachTheBoundsOfTheirRules) {
  for (const auto& [name, by_window, by_group] :
       {std::tuple("ddr4-2400", 16.0 / 26, 4.0 / 6), std::tuple("ddr4-3200", 16.0 / 34, 4.0 / 8)}) {
    Machine machine = load_machine(
        "modern",
        {{"memory.preset", name}, {"memory.channels", "1"}, {"memory.refresh_interval", "100000000"}});
    const auto share = [&](const Traffic& traffic, std::int64_t length) {
      const Work work = transfers(machine, {traffic}, length);
      return static_cast<double>(work.dram.reads * machine.memory.burst_cycles) /
             static_cast<double>(work.dram.cycles);
    };
    EXPECT_NEAR(share({.random_range = 1 << 26}, 8192), by_window, 0.02) << name;
    EXPECT_NEAR(share({.stride = 4 * machine.access_words()}, 8192), by_group, 0.02) << name;
  }
}

TEST(DramCheck, ObjectsToEachWayOfBreakingAGoodLog) {
  Machine machine = preset("imagine");
  machine.memory.refresh_interval = 40;
  // Each command, and the rule that it breaks one cycle earlier.
  const std::pair<sim::DramCommand, std::string> steps[] = {
      {{0, 1, Kind::activate, 0, 7}, ""},
      {{2, 1, Kind::activate, 1, 8}, "t_rrd"},
      {{3, 1, Kind::read, 0, 7}, ""},
      {{5, 1, Kind::read, 1, 8}, "t_rcd"},
      {{6, 1, Kind::read, 1, 8}, "one command a cycle"},
      {{8, 1, Kind::write, 1, 8}, "turnaround"},
      {{10, 1, Kind::read, 1, 8}, "turnaround"},
      {{11, 1, Kind::precharge, 0, 7}, ""},
      {{14, 1, Kind::activate, 0, 9}, "t_rp"},
      {{17, 1, Kind::write, 0, 9}, "t_rcd"},
      {{20, 1, Kind::precharge, 0, 9}, "t_ras"},
      {{38, 1, Kind::activate, 0, 9}, ""},
      {{44, 1, Kind::precharge_all}, "t_ras"},
      {{47, 1, Kind::refresh}, "t_rp"},
      {{56, 1, Kind::activate, 2, 1}, "refresh_cycles"},
      {{62, 1, Kind::precharge, 2, 1}, "t_ras"},
      {{80, 1, Kind::refresh}, "refresh_interval"},
  };
  sim::DramLog good;
  for (const auto& step : steps) good.push_back(step.first);
  EXPECT_EQ(broken_rules(good, machine), Rules());

  for (std::size_t step = 0; step < good.size(); ++step) {
    if (steps[step].second.empty()) continue;
    sim::DramLog early = good;
    --early[step].cycle;
    Rules broken = {steps[step].second};
    if (broken.contains("one command a cycle")) broken.insert("burst_cycles");  // the data collide too
    EXPECT_EQ(broken_rules(early, machine), broken) << "step " << step;
  }
  const std::pair<int, std::string> omissions[] = {
      {1, "row not open"}, {7, "bank not precharged"}, {12, "bank not precharged"}, {13, "refresh_interval"}};
  for (const auto& [step, rule] : omissions) {
    sim::DramLog shorter = good;
    shorter.erase(shorter.begin() + step);
    EXPECT_EQ(broken_rules(shorter, machine), Rules{rule}) << "step " << step;
  }
  good[2].row = 6;
  EXPECT_EQ(broken_rules(good, machine), Rules{"row not open"});
  good[2].bank = 4;
  EXPECT_EQ(broken_rules(good, machine), Rules{"no such channel, bank or row"});
}

TEST(Validation, TheImaginePresetMeetsThePublishedFigures) {
  std::ostringstream out;
  EXPECT_TRUE(validate(preset("imagine"), out)) << out.str();
  for (const char* text : {"7.96", "12.7", "1.58", "0.984", "+79%", "two address generators",
                           "break 0 timing", "hbm2", "FFT", "Khailany"}) {
    EXPECT_NE(out.str().find(text), std::string::npos) << text;
  }
  EXPECT_EQ(out.str().find("cannot run"), std::string::npos) << out.str();
}

TEST(Validation, EveryFigureIsOffOnAChangedImagine) {
  Machine machine = preset("imagine");
  machine.clusters.adders = 2;
  machine.srf.cycles_per_block = 3;
  machine.host.cycles_per_instruction = 104;
  machine.memory.t_rp = 4;
  machine.memory.refresh_cycles = 100;
  for (const std::vector<Figure>& figures : {chip_figures(), dram_figures()}) {
    for (const Figure& figure : figures) EXPECT_FALSE(figure.accepts(figure.measure(machine))) << figure.name;
  }
  machine.srf.size = 4096;  // short streams make the test quick
  std::ostringstream out;
  EXPECT_FALSE(validate(machine, out));
  EXPECT_NE(out.str().find("OFF by more than 2%"), std::string::npos) << out.str();
}

TEST(Validation, TheFittedCostsAreOffWithOtherCoefficients) {
  const Machine machine =
      load_machine("imagine", {{"cost.layout", "5"}, {"cost.sram_ns_power", "[1, 1, 1, 1]"}});
  for (const Figure& figure : cost_figures())
    EXPECT_EQ(figure.accepts(figure.measure(machine)), figure.standing != "fitted") << figure.name;
  for (const SramErrors& row : sram_errors(machine)) EXPECT_GT(row.worst.back(), sram_tolerance);
}

TEST(Validation, OnAnotherMachineThePublishedFiguresDoNotApply) {
  Machine machine = preset("ft64");
  machine.srf.size = 4096;
  machine.memory.address_registers = 1;
  std::ostringstream out;
  EXPECT_TRUE(validate(machine, out)) << out.str();
  EXPECT_NE(out.str().find("do not apply"), std::string::npos);
  EXPECT_NE(out.str().find("cannot run: this machine has no address register 1"), std::string::npos)
      << out.str();
}

}  // namespace
}  // namespace sf95c::validation
