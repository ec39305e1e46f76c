#pragma once

// What a run counts. Both engines give exactly the same.

#include <array>
#include <cstdint>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::sim {

/// Every cycle counts under the first of these that applies.
enum class Cause {
  kernel_loop,     ///< The clusters run a word in a loop, other than in the groups that a pipeline adds.
  kernel_startup,  ///< Launch, code outside the loops, and filling and draining software pipelines.
  srf_stall,       ///< A kernel waits for a stream buffer.
  microcode_load,
  memory_wait,  ///< A transfer is under way.
  host_issue,   ///< The host sends or waits for a stream instruction, or the controller issues one.
  host_scalar,
};

constexpr int cause_count = static_cast<int>(Cause::host_scalar) + 1;

/// Where the cycles of the run, or of one region or loop, went.
struct Activity {
  std::array<Cycles, cause_count> breakdown = {};

  // These overlap each other and the breakdown.
  Cycles host_busy = 0;     ///< Computing or sending, rather than waiting.
  Cycles host_sending = 0;  ///< Of those.
  Cycles memory_busy = 0;   ///< At least one transfer under way.

  Cycles& operator[](Cause cause) { return breakdown[static_cast<int>(cause)]; }
  Cycles operator[](Cause cause) const { return breakdown[static_cast<int>(cause)]; }
  Cycles cycles() const {
    Cycles total = 0;
    for (const Cycles each : breakdown) total += each;
    return total;
  }
  bool operator==(const Activity&) const = default;
};

/// What a unit does, by the energy that it takes.
enum class Effort { simple, int_multiply, real_add, real_multiply, divide };
constexpr int effort_count = static_cast<int>(Effort::divide) + 1;

/// Summed over the clusters that are not masked.
struct ClusterCounters {
  std::int64_t flops = 0;
  std::int64_t arithmetic = 0;  ///< Operations for which `isa::is_arithmetic` holds; a multiply-add is two.
  std::int64_t lrf_words = 0;   ///< Read and written.
  std::int64_t comm_words = 0;  ///< Taken in exchanges.
  std::int64_t scratchpad_words = 0;
  std::int64_t switched_words = 0;  ///< Results that crossed a cluster's own switch.

  /// Operations on 32 bits, and on 64. A multiply-add is a product and a sum.
  std::array<std::array<std::int64_t, effort_count>, 2> efforts = {};
  bool operator==(const ClusterCounters&) const = default;
};

struct HostCounters {
  std::int64_t flops = 0;
  std::int64_t arithmetic = 0;
  std::int64_t accesses = 0;  ///< To elements of arrays.
  std::int64_t clock_reads = 0;
  bool operator==(const HostCounters&) const = default;
};

struct DramCounters {
  std::int64_t reads = 0;
  std::int64_t writes = 0;
  std::int64_t row_hits = 0;  ///< Column accesses other than the first after an activation.
  std::int64_t activations = 0;
  std::int64_t refreshes = 0;
  std::int64_t cycles = 0;       ///< Of the DRAM's clock, summed over the channels like the rest.
  std::int64_t open_cycles = 0;  ///< Those with a row open.
  bool operator==(const DramCounters&) const = default;
};

struct KernelCounters {
  std::int64_t calls = 0;
  Cycles cycles = 0;  ///< From launch to completion.
  bool operator==(const KernelCounters&) const = default;
};

struct Statistics {
  Activity total;

  /// For each region of the program. A cycle counts for the region of the oldest instruction in the
  /// scoreboard, or for the host's if there is none.
  std::vector<Activity> regions;
  std::vector<std::int64_t> region_runs;

  /// Likewise for each of its loops, without the loops inside that have their own.
  std::vector<Activity> loops;
  std::vector<KernelCounters> kernels;

  ClusterCounters clusters;
  HostCounters host;
  DramCounters dram;
  std::int64_t stream_instructions = 0;
  std::int64_t microcode_loads = 0;
  std::int64_t memory_words = 0;       ///< Moved by transfers, microcode included.
  std::int64_t srf_words = 0;          ///< Moved through the SRF's port.
  std::int64_t srf_written_words = 0;  ///< Of those.
  std::int64_t srf_peak_bytes = 0;   ///< The most that the streams of instructions in the scoreboard covered.
  std::int64_t footprint_words = 0;  ///< Distinct elements of memory that were transferred.

  bool operator==(const Statistics&) const = default;
};

/// Adds `part` to `sum`, or with a `sign` of -1 takes it away. The SRF's peak and the footprint are no sums,
/// and are left as they are.
void accumulate(Statistics& sum, const Statistics& part, int sign);
void accumulate(ClusterCounters& sum, const ClusterCounters& part, std::int64_t times);
void accumulate(Activity& sum, const Activity& part, int sign);

}  // namespace sf95c::sim
