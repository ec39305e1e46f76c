#include "stream_xform/kernel_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/kernel_sched/schedule.h"

namespace sf95c::xform {

namespace {

dc::Result<isa::Microcode> schedule(const isa::KernelGraph& graph, int free_scratchpad,
                                    const Machine& machine) {
  if (std::ssize(graph.streams) > machine.srf.descriptors) {
    return dc::Obstacle{fmt::format("the kernel has {} streams, but srf.descriptors is {}",
                                    graph.streams.size(), machine.srf.descriptors)};
  }
  sched::Scheduled scheduled = sched::schedule_kernel(graph, machine, free_scratchpad);
  if (!scheduled.code) return dc::Obstacle{.cause = scheduled.misfit, .lacks = scheduled.lacks};
  return std::move(*scheduled.code);
}

}  // namespace

dc::Result<isa::Microcode> KernelCache::of(const isa::KernelGraph& graph, int free_scratchpad) {
  for (const Entry& each : known_) {
    if (each.free_scratchpad == free_scratchpad && each.graph == graph) return each.outcome;
  }
  return known_.emplace_back(Entry{graph, free_scratchpad, schedule(graph, free_scratchpad, machine_)})
      .outcome;
}

}  // namespace sf95c::xform
