#include "backend/kernel_sched/bounds.h"

#include <fmt/format.h>

#include <set>

#include "backend/kernel_sched/interval.h"
#include "backend/kernel_sched/selection.h"

namespace sf95c::sched {
namespace {

/// An indexed stream takes a second buffer number, for its addresses, and there are 64 in all.
constexpr int most_streams_with_indexed = 32;

/// This and the next two give the first misfit, or nothing.
std::string check_interface(const Blocks& kernel, const Machine& machine) {
  if (std::ssize(kernel.streams) > machine.srf.cluster_buffers) {
    return fmt::format("the kernel has {} streams, but srf.cluster_buffers is {}", kernel.streams.size(),
                       machine.srf.cluster_buffers);
  }
  if (std::ssize(kernel.streams) > most_streams_with_indexed &&
      std::ranges::count(kernel.streams, isa::KernelStream::Kind::indexed, &isa::KernelStream::kind) > 0) {
    return fmt::format("the kernel has {} streams, but one with an indexed stream may have {}",
                       kernel.streams.size(), most_streams_with_indexed);
  }
  std::vector<isa::Bits> registers;
  for (const Loop& loop : kernel.loops) {
    if (loop.trips.source == isa::TripCount::Source::argument) registers.push_back(loop.trips.value);
  }
  for (const Block& block : kernel.blocks) {
    for (const Step& step : block) {
      if (step.action == Action::argument || step.action == Action::result)
        registers.push_back(step.immediate);
    }
  }
  for (const isa::Bits number : registers) {
    if (number >= static_cast<isa::Bits>(machine.microcontroller.registers))
      return fmt::format("the kernel uses microcontroller register {}, but microcontroller.registers is {}",
                         number, machine.microcontroller.registers);
  }
  return {};
}

std::string check_early_ends(const Blocks& kernel) {
  for (int block = 0; block < kernel.size(); ++block) {
    bool is_inside = false;
    bool is_directly_inside = false;
    for (const Loop& loop : kernel.loops) {
      if (loop.contains(block)) is_inside |= is_directly_inside = loop.trips.may_end;
    }
    for (const Step& step : kernel.blocks[block]) {
      if (step.action == Action::while_any && !is_directly_inside)
        return "the loop directly around a while_any must be one of 'at_most' so many iterations";
      if (is_inside && isa::uses_stream(step.action)) return "a loop that may end early can use no stream";
    }
  }
  return {};
}

std::string check_units(const Blocks& kernel, const Cluster& cluster) {
  std::vector<isa::KernelOp> needed;
  for (const Block& block : kernel.blocks) {
    std::ranges::copy_if(block, std::back_inserter(needed),
                         [](const Step& step) { return step.action != Action::write; });
  }
  // Values travel by copies, and leave an addend file with the help of a constant.
  needed.emplace_back();
  for (File file = 0; file < cluster.file_count(); ++file) {
    if (cluster.lrf(file).input == isa::addend_input && cluster.capacity(file) > 0)
      needed.push_back({.action = Action::constant});
  }
  for (const isa::KernelOp& op : needed) {
    if (std::string lack = cluster.lack_for(op); !lack.empty()) return lack;
  }
  return {};
}

int resident_values(const DependenceGraph& graph) {
  std::set<Value> values;
  for (const Node& node : graph.nodes) {
    values.insert(node.history.begin(), node.history.end());
    for (const Source& source : node.sources) values.insert(source.outside);
  }
  values.erase(no_value);
  return static_cast<int>(values.size());
}

int longest_chain(const DependenceGraph& graph) {
  std::vector<Edge> edges = graph.edges;
  std::ranges::sort(edges, {}, &Edge::from);
  std::vector<int> start(graph.nodes.size());
  for (const Edge& edge : edges) {
    if (edge.distance == 0) start[edge.to] = std::max(start[edge.to], start[edge.from] + edge.delay);
  }
  int cycles = 0;
  for (int node = 0; node < graph.size(); ++node)
    cycles = std::max(cycles, start[node] + graph.nodes[node].latency);
  return cycles;
}

int arithmetic_registers(const Cluster& cluster) {
  int registers = 0;
  for (const File first : cluster.copy_files()) {
    for (int input = 0; input < isa::inputs_per_unit; ++input) registers += cluster.capacity(first + input);
  }
  return registers;
}

/// The words of a block outside the pipelined loops, leaving out the copies that its gets and puts may need.
int straight_words(const Blocks& kernel, int block, const Cluster& cluster) {
  DependenceGraph graph;
  for (const Step& step : kernel.blocks[block]) {
    if (step.cell == no_value && step.action != Action::write)
      graph.nodes.push_back(make_node(step, cluster));
  }
  return resource_bound(graph, kernel, cluster).interval;
}

}  // namespace

KernelBounds bound_blocks(const Blocks& kernel, const Cluster& cluster) {
  const Machine& machine = cluster.machine();
  KernelBounds bounds = {.registers = arithmetic_registers(cluster),
                         .misfit = check_interface(kernel, machine)};
  if (bounds.misfit.empty()) bounds.misfit = check_early_ends(kernel);
  if (bounds.misfit.empty()) bounds.misfit = check_units(kernel, cluster);
  if (!bounds.misfit.empty()) return bounds;
  for (int block = 0; block < kernel.size(); ++block) {
    if (kernel.is_pipelined(block)) {
      const BoundedGraph loop = loop_graph(kernel, block, cluster, {});
      bounds.loops.emplace_back(loop.bound).depth = longest_chain(loop.graph);
      bounds.words += loop.bound.interval;
      bounds.resident_values = std::max(bounds.resident_values, resident_values(loop.graph));
    } else {
      bounds.words += straight_words(kernel, block, cluster);
    }
  }
  if (bounds.words > machine.microcontroller.store_instructions) {
    bounds.lacks = "microcontroller.store_instructions";
    bounds.misfit =
        fmt::format("the kernel needs at least {} words, but microcontroller.store_instructions is {}",
                    bounds.words, machine.microcontroller.store_instructions);
  }
  return bounds;
}

KernelBounds bound_kernel(const isa::KernelGraph& graph, const Machine& machine) {
  const Cluster cluster(machine, static_cast<int>(graph.streams.size()));
  return bound_blocks(select_instructions(graph, machine), cluster);
}

}  // namespace sf95c::sched
