#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/machine/machine_file.h"
#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "core/machine/technology.h"
#include "imagine_sim/cost/area.h"
#include "imagine_sim/cost/energy.h"

namespace sf95c::cost {
namespace {

double area_of(const Machine& machine) {
  return floorplan_of(machine).mm2.total();
}

/// A value of the key that makes the machine faster; empty if the key is not the chip's or buys nothing.
std::string faster(const Parameter& parameter) {
  const std::string_view key = parameter.key;
  const std::set<std::string_view> free = {"name", "srf.timed_access", "memory.address_map",
                                           "memory.row_policy"};
  const std::set<std::string_view> of_the_dram = {"memory.bank_groups", "memory.rows", "memory.columns",
                                                  "memory.turnaround"};
  if (parameter.only_prices || free.contains(key) || of_the_dram.contains(key) || key.starts_with("host.") ||
      key.starts_with("memory.t_") || key.starts_with("memory.refresh_"))
    return "";
  if (key == "memory.scheduler") return "first-ready";
  if (std::holds_alternative<bool>(parameter.value)) return "true";
  const bool is_a_time = key.starts_with("latency.") || key.find("cycles") != std::string_view::npos ||
                         key == "microcontroller.instruction_words";
  const std::int64_t value = std::get<std::int64_t>(parameter.value);
  return std::to_string(is_a_time ? value - 1 : 2 * value);
}

TEST(Area, RisesWithEveryKeyThatBuysSpeedOnTheChip) {
  for (const char* node : {"180", "45", "22"}) {
    const Machine base = load_machine("imagine", {{"technology.node_nm", node},
                                                  {"memory.preset", "hbm2"},
                                                  {"memory.scheduler", "in-order"},
                                                  {"latency.logic", "2"}});
    int priced = 0;
    for (const Parameter& each : parameters_of(base)) {
      if (faster(each).empty()) continue;
      Machine machine = base;
      set_parameter(machine, each.key, faster(each));
      EXPECT_GT(area_of(machine), area_of(base)) << each.key << " at " << node;
      ++priced;
    }
    EXPECT_GT(priced, 45);
  }
}

TEST(Area, OfASwitchGrowsFasterThanWhatItConnects) {
  const ByPart base = floorplan_of(preset("imagine")).mm2;
  const ByPart wider = floorplan_of(load_machine("imagine", {{"clusters.count", "32"}})).mm2;
  EXPECT_DOUBLE_EQ(wider[Part::units], 4 * base[Part::units]);
  EXPECT_GT(wider[Part::intercluster_switch], 8 * base[Part::intercluster_switch]);
  const ByPart fuller = floorplan_of(load_machine("imagine", {{"clusters.adders", "12"},
                                                              {"clusters.multipliers", "8"},
                                                              {"srf.cluster_buffers", "32"}}))
                            .mm2;
  EXPECT_GT(fuller[Part::cluster_switches], 8 * base[Part::cluster_switches]);
}

TEST(Area, FallsWithEachFinerNode) {
  Machine machine = preset("merrimac");
  double coarser = HUGE_VAL;
  for (machine.technology.node_nm = 180; machine.technology.node_nm >= 22; --machine.technology.node_nm) {
    EXPECT_LT(area_of(machine), coarser) << machine.technology.node_nm;
    coarser = area_of(machine);
  }
}

TEST(SrfAccess, LengthensAMoveOnlyIfItIsTimed) {
  Machine machine = load_machine("merrimac", {{"srf.size", "16MiB"}});
  EXPECT_NEAR(srf_access_ns(machine), 0.873 * std::pow(128, 0.27), 1e-9);
  EXPECT_EQ(machine.cycles_per_block(), 2);
  machine.srf.timed_access = true;
  EXPECT_EQ(machine.cycles_per_block(), 4);
  machine.srf.size = 16 << 10;
  EXPECT_EQ(machine.cycles_per_block(), 2);
}

/// The expected values are those of DRAMsim3's formulas.
TEST(Energy, OfTheDramFollowsFromItsCurrents) {
  const Machine machine = load_machine("ft64", {{"memory.preset", "ddr4-2400"}});
  const auto picojoules = [&](const sim::DramCounters& counted) {
    return 1e12 * energy_of({.dram = counted}, machine)[Part::dram];
  };
  EXPECT_NEAR(picojoules({.activations = 1}), 3464, 1);
  EXPECT_NEAR(picojoules({.reads = 1}), 2944, 1);
  EXPECT_NEAR(picojoules({.writes = 1}), 2560, 1);
  EXPECT_NEAR(picojoules({.refreshes = 1}), 695'520, 1);
  EXPECT_NEAR(picojoules({.cycles = 1200}), 326'400, 1);
  EXPECT_NEAR(picojoules({.cycles = 1200, .open_cycles = 1200}), 412'800, 1);
}

TEST(Energy, OfAnIdleMachineIsItsClockAndLeakage) {
  sim::Statistics idle;
  idle.total[sim::Cause::host_scalar] = 1000;
  const ByPart joules = energy_of(idle, preset("merrimac"));
  EXPECT_GT(joules[Part::clock], 0);
  EXPECT_GT(joules[Part::leakage], 0);
  EXPECT_DOUBLE_EQ(joules.total(), joules[Part::clock] + joules[Part::leakage]);
}

TEST(Energy, OfAnSrfWordGrowsWithTheSrf) {
  const auto read = [](const char* size) {
    return energy_of({.srf_words = 32}, load_machine("imagine", {{"srf.size", size}}))[Part::srf_array];
  };
  EXPECT_NEAR(read("128KiB"), 1110e-12, 1e-15);
  EXPECT_NEAR(read("2MiB") / read("128KiB"), std::pow(16, 0.59), 1e-9);
}

}  // namespace
}  // namespace sf95c::cost
