#include "core/machine/consistency.h"

#include <fmt/format.h>

#include "core/machine/dram_gaps.h"
#include "core/machine/machine_error.h"
#include "core/machine/words.h"

namespace sf95c {
namespace {

/// An input and an output, each double-buffered.
constexpr int fewest_srf_blocks = 4;

/// The simulator reserves address space for all of the memory.
constexpr std::int64_t most_memory_bytes = std::int64_t{256} << 30;

void check_units(const Machine::Clusters& clusters) {
  if (clusters.adders > 0 || clusters.multiply_add) return;
  throw MachineError(
      "with clusters.adders = 0 and clusters.multiply_add = false, no unit can add\n"
      "give the clusters an adder, or set clusters.multiply_add = true");
}

void check_srf(const Machine& machine) {
  const std::int64_t block_bytes = std::int64_t{machine.block_words()} * machine.word_bytes();
  const std::int64_t blocks = machine.srf.size / block_bytes;
  if (blocks >= fewest_srf_blocks && machine.srf.size % block_bytes == 0) return;
  const bool one_word_each = machine.clusters.count > machine.srf.block_words;
  throw MachineError(fmt::format(
      "srf.size = {} is not {} or more whole blocks of {} bytes ({} = {}, word_bits = {})\n"
      "the next size that would do is {}",
      format_size(machine.srf.size), fewest_srf_blocks, block_bytes,
      one_word_each ? "clusters.count" : "srf.block_words", machine.block_words(), machine.word_bits,
      format_size(std::max<std::int64_t>(blocks + 1, fewest_srf_blocks) * block_bytes)));
}

void check_geometry(const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  if (memory.banks % memory.bank_groups != 0) {
    throw MachineError(
        fmt::format("memory.banks = {} cannot be divided into memory.bank_groups = {}\n"
                    "memory.banks counts the banks of all groups",
                    memory.banks, memory.bank_groups));
  }
  if (machine.access_words() == 0 || memory.columns % machine.access_words() != 0) {
    throw MachineError(
        fmt::format("memory.burst_bytes = {} does not suit word_bits = {} and memory.columns = {}\n"
                    "a burst is whole words, and a row is whole bursts",
                    memory.burst_bytes, machine.word_bits, memory.columns));
  }
}

void check_refresh(const Machine::Memory& memory) {
  const DramGaps gaps(memory);
  const int closing = std::max({memory.t_ras, gaps.read_to_precharge, gaps.write_to_precharge});
  const int opening = std::max({memory.t_rrd, memory.t_rrd_l, memory.t_faw});
  const int needed = closing + memory.t_rp + memory.refresh_cycles + opening + memory.t_rcd;
  if (memory.refresh_interval > needed) return;
  throw MachineError(
      fmt::format("memory.refresh_interval = {} leaves no time for an access between two refreshes\n"
                  "it must exceed {}: memory.refresh_cycles, and the time to close a row and open one",
                  memory.refresh_interval, needed));
}

/// A command costs what it draws beyond standby.
void check_currents(const Machine::Memory& memory) {
  if (std::min({memory.idd0, memory.idd4r, memory.idd4w, memory.idd5}) >=
      std::max(memory.idd2n, memory.idd3n))
    return;
  throw MachineError(
      "the DRAM would draw less at work than on standby\n"
      "memory.idd0, idd4r, idd4w and idd5 must be at least memory.idd2n and idd3n");
}

void check_capacity(const Machine& machine) {
  if (machine.memory_bytes() <= most_memory_bytes) return;
  throw MachineError(
      fmt::format("memory.channels, memory.banks, memory.rows and memory.columns make {} of memory\n"
                  "at most {} can be simulated; lower memory.size",
                  format_size(machine.memory_bytes()), format_size(most_memory_bytes)));
}

}  // namespace

void check_consistency(const Machine& machine) {
  check_units(machine.clusters);
  check_srf(machine);
  check_geometry(machine);
  check_refresh(machine.memory);
  check_currents(machine.memory);
  check_capacity(machine);
}

}  // namespace sf95c
