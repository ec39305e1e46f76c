#include "imagine_sim/statistics.h"

namespace sf95c::sim {
namespace {

template <class Counters, class... Members>
void accumulate_members(Counters& sum, const Counters& part, std::int64_t sign, Members... members) {
  ((sum.*members += sign * part.*members), ...);
}

void accumulate(std::int64_t& sum, std::int64_t part, int sign) {
  sum += sign * part;
}

void accumulate(KernelCounters& sum, const KernelCounters& part, int sign) {
  accumulate_members(sum, part, sign, &KernelCounters::calls, &KernelCounters::cycles);
}

template <class Counters>
void accumulate(std::vector<Counters>& sum, const std::vector<Counters>& part, int sign) {
  sum.resize(part.size());
  for (std::size_t i = 0; i < part.size(); ++i) accumulate(sum[i], part[i], sign);
}

}  // namespace

void accumulate(ClusterCounters& sum, const ClusterCounters& part, std::int64_t times) {
  accumulate_members(sum, part, times, &ClusterCounters::flops, &ClusterCounters::arithmetic,
                     &ClusterCounters::lrf_words, &ClusterCounters::comm_words,
                     &ClusterCounters::scratchpad_words, &ClusterCounters::switched_words);
  for (std::size_t width = 0; width < sum.efforts.size(); ++width) {
    for (int effort = 0; effort < effort_count; ++effort)
      sum.efforts[width][effort] += times * part.efforts[width][effort];
  }
}

void accumulate(Activity& sum, const Activity& part, int sign) {
  for (int cause = 0; cause < cause_count; ++cause)
    accumulate(sum.breakdown[cause], part.breakdown[cause], sign);
  accumulate_members(sum, part, sign, &Activity::host_busy, &Activity::host_sending, &Activity::memory_busy);
}

void accumulate(Statistics& sum, const Statistics& part, int sign) {
  accumulate(sum.total, part.total, sign);
  accumulate(sum.regions, part.regions, sign);
  accumulate(sum.region_runs, part.region_runs, sign);
  accumulate(sum.loops, part.loops, sign);
  accumulate(sum.kernels, part.kernels, sign);
  accumulate(sum.clusters, part.clusters, sign);
  accumulate_members(sum.host, part.host, sign, &HostCounters::flops, &HostCounters::arithmetic,
                     &HostCounters::accesses, &HostCounters::clock_reads);
  accumulate_members(sum.dram, part.dram, sign, &DramCounters::reads, &DramCounters::writes,
                     &DramCounters::row_hits, &DramCounters::activations, &DramCounters::refreshes,
                     &DramCounters::cycles, &DramCounters::open_cycles);
  accumulate_members(sum, part, sign, &Statistics::stream_instructions, &Statistics::microcode_loads,
                     &Statistics::memory_words, &Statistics::srf_words, &Statistics::srf_written_words);
}

}  // namespace sf95c::sim
