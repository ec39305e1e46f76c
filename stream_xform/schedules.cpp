#include "stream_xform/kernel_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/kernel_sched/schedule.h"

namespace sf95c::xform {

isa::Microcode Schedules::of(const isa::KernelGraph& graph, int free_scratchpad) {
  if (std::ssize(graph.streams) > machine_.srf.descriptors) {
    throw sched::DoesNotFit(fmt::format("the kernel has {} streams, but srf.descriptors is {}",
                                        graph.streams.size(), machine_.srf.descriptors));
  }
  auto entry = std::ranges::find_if(known_, [&](const Entry& each) {
    return each.free_scratchpad == free_scratchpad && each.graph == graph;
  });
  if (entry == known_.end()) {
    entry = known_.insert(entry, {graph, free_scratchpad});
    try {
      entry->outcome = sched::schedule_kernel(graph, machine_, free_scratchpad);
    } catch (const sched::DoesNotFit& failure) {
      entry->outcome = failure.what();
    }
  }
  if (const auto* cause = std::get_if<std::string>(&entry->outcome)) throw sched::DoesNotFit(*cause);
  return std::get<isa::Microcode>(entry->outcome);
}

}  // namespace sf95c::xform
