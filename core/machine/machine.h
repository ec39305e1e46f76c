#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "core/machine/coefficients.h"

namespace sf95c {

/// A time or a duration, in core cycles.
using Cycles = std::int64_t;

enum class DramScheduler { in_order, first_ready, column_first, row_first };
enum class RowPolicy { open, closed };

/// The digits of an address below its row. `bank` numbers the banks of a group.
enum class AddressDigit { channel, column, group, bank };
using AddressOrder = std::array<AddressDigit, 4>;  ///< The lowest first.

/// One stream processor, as the compiler and the simulator both see it. The members mirror the keys of a
/// machine file; their values come from a preset (core/machine/presets.h), never from code.
struct Machine {
  std::string name;
  int clock_mhz = 0;
  int word_bits = 0;

  struct Clusters {
    int count = 0;
    int adders = 0;
    int multipliers = 0;
    bool multiply_add = false;  ///< Multipliers have a third input, and can do all that an adder can.
    int dividers = 0;
    int comm_units = 0;
    int scratchpad_words = 0;
    int lrf_words = 0;
    int multiplier_lrf_words = 0;
    int condition_registers = 0;
  } clusters;

  /// Core cycles from an operation's issue to the first word that can read its result.
  struct Latency {
    int float_add = 0;
    int multiply = 0;
    int int_add = 0;
    int compare = 0;
    int logic = 0;
    int convert = 0;
    int divide = 0;
    int sqrt = 0;
    int int_divide = 0;
    int divide_interval = 0;  ///< Cycles between two issues to one divider.
    int scratchpad = 0;
    int comm = 0;
  } latency;

  struct Microcontroller {
    int store_instructions = 0;
    int instruction_words = 0;
    int registers = 0;
    int launch_cycles = 0;
  } microcontroller;

  struct Srf {
    std::int64_t size = 0;  ///< Bytes.
    int block_words = 0;
    int cycles_per_block = 0;
    int cluster_buffers = 0;
    int buffer_blocks = 0;
    int descriptors = 0;
    bool indexed = false;  ///< A kernel may read any word of a stream.
    bool timed_access = false;
  } srf;

  struct Controller {
    int scoreboard = 0;
    int issue_cycles = 0;
  } controller;

  /// The t_ values, turnaround and refresh are in DRAM cycles.
  struct Memory {
    int address_generators = 0;
    int generator_words = 0;
    int address_registers = 0;
    int reorder_entries = 0;
    int merge_entries = 0;
    int pipeline_cycles = 0;
    int channels = 0;
    int clock_mhz = 0;
    int burst_bytes = 0;  ///< 0 if an access is one element.
    int burst_cycles = 0;
    int banks = 0;
    int bank_groups = 0;
    int rows = 0;
    int columns = 0;
    AddressOrder address_map = {};
    int t_rp = 0;
    int t_rcd = 0;
    int t_cas = 0;
    int t_ras = 0;
    int t_rrd = 0;

    // 0 for a rule that the DRAM does not have.
    int t_rrd_l = 0;
    int t_faw = 0;
    int t_ccd_s = 0;
    int t_ccd_l = 0;
    int t_cwl = 0;
    int t_wr = 0;
    int t_rtp = 0;
    int t_wtr_s = 0;
    int t_wtr_l = 0;

    int turnaround = 0;
    int refresh_interval = 0;
    int refresh_cycles = 0;
    int queue_entries = 0;
    DramScheduler scheduler = DramScheduler::in_order;
    RowPolicy row_policy = RowPolicy::open;
    bool scatter_add = false;  ///< A store may add its words to those in memory.

    // Currents are in mA, for one device.
    int devices = 0;
    double vdd = 0;
    double idd0 = 0;
    double idd2n = 0;
    double idd3n = 0;
    double idd4r = 0;
    double idd4w = 0;
    double idd5 = 0;
    double io_pj = 0;

    bool has_bursts() const { return burst_bytes > 0; }
  } memory;

  struct Host {
    int cycles_per_instruction = 0;
    int cycles_per_operation = 0;
    int cycles_per_access = 0;
  } host;

  struct Technology {
    int node_nm = 0;
  } technology;

  Coefficients cost;

  int word_bytes() const { return word_bits / 8; }
  std::int64_t srf_words() const { return srf.size / word_bytes(); }

  /// What the SRF port moves at once: `srf.block_words`, or one word for each cluster if that is more.
  int block_words() const { return std::max(srf.block_words, clusters.count); }

  std::int64_t memory_bytes() const {
    return std::int64_t{memory.channels} * memory.banks * memory.rows * memory.columns * word_bytes();
  }

  /// Floating-point operations a cycle with every adder and multiplier busy.
  int peak_flops_per_cycle() const {
    return clusters.count * (clusters.adders + clusters.multipliers * (clusters.multiply_add ? 2 : 1));
  }

  /// `srf.cycles_per_block`, or the array's access time if that is longer and counts.
  int cycles_per_block() const {
    return srf.timed_access ? std::max(srf.cycles_per_block, srf_access_cycles()) : srf.cycles_per_block;
  }
  int srf_access_cycles() const;

  double peak_srf_words_per_cycle() const { return static_cast<double>(block_words()) / cycles_per_block(); }

  /// What one read or write of the DRAM moves.
  int access_bytes() const { return memory.has_bursts() ? memory.burst_bytes : word_bytes(); }
  int access_words() const { return access_bytes() / word_bytes(); }

  double peak_dram_words_per_cycle() const {
    return static_cast<double>(memory.channels) * access_words() * memory.clock_mhz / clock_mhz /
           memory.burst_cycles;
  }
  int peak_generator_words_per_cycle() const { return memory.address_generators * memory.generator_words; }

  /// The lesser of what the channels can deliver and what the address generators can ask for.
  double peak_memory_words_per_cycle() const {
    return std::min<double>(peak_dram_words_per_cycle(), peak_generator_words_per_cycle());
  }
};

}  // namespace sf95c
