#include "stream_xform/kernel_cache.h"

#include <fmt/format.h>

#include <tuple>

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

std::size_t KernelCache::Hash::operator()(const Question& question) const {
  const isa::KernelGraph& graph = question.first;
  return boost::hash_value(std::tuple(graph.value_count, graph.body.size(), graph.streams.size()));
}

dc::Result<isa::Microcode> KernelCache::of(const isa::KernelGraph& graph, int free_scratchpad,
                                           const Machine& machine) {
  return known_.of({graph, free_scratchpad}, graph.value_count,
                   [&] { return schedule(graph, free_scratchpad, machine); });
}

}  // namespace sf95c::xform
