#include "driver/validation/burst_memories.h"

#include "core/machine/machine_file.h"
#include "driver/validation/benchmarks.h"
#include "imagine_sim/cost/energy.h"

namespace sf95c::validation {
namespace {

/// Either makes about 16,384 bursts.
constexpr std::int64_t unit_stride_words = 131'072;
constexpr std::int64_t random_words = 16'384;
constexpr std::int64_t random_range = 1 << 23;

}  // namespace

std::vector<BurstCase> burst_cases() {
  return {
      {"ddr4-2400", false, true, false, {18.26, 4.718}}, {"ddr4-2400", false, false, true, {18.22, 4.338}},
      {"ddr4-2400", false, true, true, {17.78, 4.579}},  {"ddr4-2400", true, true, false, {11.29, 9.2}},
      {"ddr4-2400", true, false, true, {11.26, 8.818}},  {"ddr4-2400", true, true, true, {10.75, 9.169}},
      {"ddr4-3200", false, true, false, {24.39, 4.326}}, {"ddr4-3200", false, false, true, {24.33, 3.898}},
      {"ddr4-3200", false, true, true, {23.52, 4.185}},  {"ddr4-3200", true, true, false, {11.51, 10.154}},
      {"ddr4-3200", true, false, true, {11.51, 9.716}},  {"ddr4-3200", true, true, true, {11.09, 10.093}},
      {"hbm2", false, true, false, {29.53, 1.006}},      {"hbm2", false, false, true, {29.57, 1.269}},
      {"hbm2", false, true, true, {28.24, 1.149}},       {"hbm2", true, true, false, {7.88, 2.283}},
      {"hbm2", true, false, true, {7.88, 2.548}},        {"hbm2", true, true, true, {7.82, 2.424}},
  };
}

BurstRates measure(const BurstCase& each, Audit& audit) {
  const Machine machine = load_machine("modern", {{"memory.preset", each.preset}, {"memory.channels", "1"}});
  const std::int64_t range = each.is_random ? random_range : 0;
  std::vector<Traffic> traffic;
  if (each.loads) traffic.push_back({.random_range = range});
  if (each.stores)
    traffic.push_back(
        {.first = 4 * random_range + 2 * page_words(machine), .random_range = range, .is_store = true});
  sim::DramLog log;
  const Work work = transfers(machine, traffic, each.is_random ? random_words : unit_stride_words, &log);
  audit.add(log, machine.memory);
  const auto bursts = static_cast<double>(work.dram.reads + work.dram.writes);
  const double nanoseconds = static_cast<double>(work.total.cycles()) * 1e3 / machine.clock_mhz;
  return {bursts * machine.memory.burst_bytes / nanoseconds,
          cost::energy_of(work, machine)[cost::Part::dram] * 1e9 / bursts};
}

}  // namespace sf95c::validation
