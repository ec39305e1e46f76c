#include "driver/validation/figures.h"

#include "core/machine/presets.h"
#include "driver/validation/benchmarks.h"

namespace sf95c::validation {
namespace {

/// DRAM cycles between refreshes in the runs of DRAMsim3.
constexpr int reference_refresh_interval = 1953;

double gigaflops(const Machine& machine) {
  return flops_per_cycle(machine) * machine.clock_mhz / 1e3;
}

double srf_bandwidth(const Machine& machine) {
  return gigabytes_per_second(srf_words_per_cycle(machine), machine);
}

/// Both loads go round and round one row.
double memory_bandwidth(const Machine& machine) {
  const Traffic one_row = {.stride = 0, .record = page_words(machine)};
  return gigabytes_per_second(memory_words_per_cycle(machine, {one_row, one_row}, longest_stream(machine)),
                              machine);
}

double host_rate(const Machine& machine) {
  return instructions_per_cycle(machine) * machine.clock_mhz;
}

double words_per_dram_cycle(const Machine& machine, const Traffic& traffic, std::int64_t length) {
  return memory_words_per_cycle(machine, {traffic}, length) * machine.clock_mhz / machine.memory.clock_mhz;
}

double unit_stride(const Machine& whole) {
  const Machine machine = one_channel(whole);
  return words_per_dram_cycle(machine, {}, longest_stream(machine));
}

double random_reads(const Machine& whole) {
  const Machine machine = one_channel(whole);
  return words_per_dram_cycle(machine, {.random_range = usable_words(machine)}, longest_stream(machine));
}

double new_rows(const Machine& whole) {
  const Machine machine = one_channel(whole);
  const std::int64_t stride = round_words(machine);
  return words_per_dram_cycle(machine, {.stride = stride},
                              std::min(longest_stream(machine), usable_words(machine) / stride));
}

double random_reads_in_order(const Machine& whole) {
  Machine machine = whole;
  machine.memory.scheduler = DramScheduler::in_order;
  return random_reads(machine);
}

}  // namespace

std::vector<Figure> chip_figures() {
  return {
      {"floating point", "GFLOPS", 7.96, 0.02, gigaflops},
      {"SRF bandwidth", "GB/s", 12.7, 0.02, srf_bandwidth},
      {"memory bandwidth", "GB/s", 1.58, 0.02, memory_bandwidth},
      {"stream instructions", "M/s", 2, 0.02, host_rate},
  };
}

std::vector<Figure> application_figures() {
  const auto microseconds = [](const Machine& /*any*/) {
    const Machine machine = preset("imagine-500");
    return static_cast<double>(fourier_transform(machine).total.cycles()) / machine.clock_mhz;
  };
  return {{"complex FFT of 1,024 points", "us", 7.4, 0, microseconds, "another kernel; nothing is fitted"}};
}

std::vector<Figure> dram_figures() {
  return {
      {"unit-stride reads", "words/cycle", 0.984, 0.02, unit_stride},
      {"random reads", "words/cycle", 0.331, 0.02, random_reads},
      {"one bank, a new row each time", "words/cycle", 0.111, 0.02, new_rows},
      {"random reads in order", "words/cycle", 0.133, 0.05, random_reads_in_order},
  };
}

Machine one_channel(Machine machine) {
  machine.memory.channels = 1;
  machine.memory.refresh_interval = std::max(machine.memory.refresh_interval, reference_refresh_interval);
  return machine;
}

double gigabytes_per_second(double words_per_cycle, const Machine& machine) {
  return words_per_cycle * machine.word_bytes() * machine.clock_mhz / 1e3;
}

}  // namespace sf95c::validation
