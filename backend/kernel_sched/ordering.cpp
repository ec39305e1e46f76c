#include "backend/kernel_sched/ordering.h"

#include <cstdint>
#include <map>
#include <optional>

namespace sf95c::sched {
namespace {

/// Makes the nodes issue, or drive their buses, in different cycles and in turn.
void chain(DependenceGraph& graph, const std::vector<int>& nodes) {
  if (nodes.size() < 2) return;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const bool wraps = index + 1 == nodes.size();
    if (wraps && !graph.is_loop) break;
    const int from = nodes[index];
    const int to = nodes[wraps ? 0 : index + 1];
    graph.edges.push_back({from, to, 1 + graph.nodes[from].latency - graph.nodes[to].latency, wraps ? 1 : 0});
  }
}

void chain_by_immediate(DependenceGraph& graph, Action action) {
  std::map<isa::Bits, std::vector<int>> groups;
  for (int number = 0; number < graph.size(); ++number) {
    const Step& step = graph.nodes[number].step;
    if (step.action == action) groups[step.immediate].push_back(number);
  }
  for (const auto& [immediate, nodes] : groups) chain(graph, nodes);
}

/// What an index gains in each iteration, if that is a known constant.
std::optional<std::int64_t> stride_of(const DependenceGraph& graph, Source index,
                                      const std::vector<const Step*>& definitions) {
  if (index.node == none) return 0;
  const Node& node = graph.nodes[index.node];
  const Step& step = node.step;
  if (step.action != Action::compute || step.op != isa::Op::add || step.type != isa::Type::i32) return {};
  if (index.distance > 1) return {};  // the initial values need not be a stride apart
  for (const int side : {0, 1}) {
    const Step* other = definitions[step.operands[1 - side]];
    if (node.sources[side] == Source{index.node, 1} && other->action == Action::constant) {
      const auto stride = static_cast<std::int32_t>(other->immediate);
      // A long stride could wrap round to the same word while both iterations are in the pipeline.
      if (stride == static_cast<std::int16_t>(stride)) return stride;
    }
  }
  return {};
}

/// The fewest iterations, `least` or more, after which `later` may touch the word that `earlier` did.
std::optional<int> collision_distance(const DependenceGraph& graph, const Node& earlier, const Node& later,
                                      int least, const std::vector<const Step*>& definitions) {
  if ((earlier.step.spill_slot == none) != (later.step.spill_slot == none)) return {};
  if (earlier.sources[0] != later.sources[0]) return least;
  const auto gap = static_cast<std::int32_t>(earlier.step.immediate - later.step.immediate);
  if (gap == 0 && least == 0) return 0;
  const std::optional<std::int64_t> stride = stride_of(graph, earlier.sources[0], definitions);
  if (!stride) return 1;
  if (*stride == 0) return gap == 0 ? std::optional(least) : std::nullopt;
  if (gap % *stride != 0 || gap / *stride < 1) return {};
  return static_cast<int>(std::min<std::int64_t>(gap / *stride, graph.serial_length()));
}

}  // namespace

void order_streams(DependenceGraph& graph, const std::vector<std::pair<int, int>>& reads_before_write) {
  for (const Action action : {Action::read, Action::read_if, Action::write_if, Action::read_at})
    chain_by_immediate(graph, action);
  std::map<int, std::vector<int>> writers;
  for (int number = 0; number < graph.size(); ++number) {
    const int stream = graph.nodes[number].output_stream;
    if (stream != none) writers[stream].push_back(number);
  }
  for (const auto& [stream, nodes] : writers) chain(graph, nodes);
  for (const auto& [read, writer] : reads_before_write) {
    graph.edges.push_back({read, writer, 1 + isa::stream_read_latency - graph.nodes[writer].latency, 0});
  }
}

void order_scratchpad(DependenceGraph& graph, const std::vector<const Step*>& definitions) {
  std::vector<int> accesses;
  for (int number = 0; number < graph.size(); ++number) {
    const Action action = graph.nodes[number].step.action;
    if (action == Action::scratch_read || action == Action::scratch_write) accesses.push_back(number);
  }
  for (const int from : accesses) {
    const Node& earlier = graph.nodes[from];
    const bool writes = earlier.step.action == Action::scratch_write;
    for (const int to : accesses) {
      const Node& later = graph.nodes[to];
      if (from == to || (!writes && later.step.action == Action::scratch_read)) continue;
      const auto distance = collision_distance(graph, earlier, later, from < to ? 0 : 1, definitions);
      // A word is read at issue and written at the end of that cycle.
      if (distance && (graph.is_loop || *distance == 0)) {
        graph.edges.push_back({from, to, writes ? 1 : 0, *distance});
      }
    }
  }
}

void order_results(DependenceGraph& graph) {
  chain_by_immediate(graph, Action::result);
  chain_by_immediate(graph, Action::while_any);
}

void order_within_window(DependenceGraph& graph, int window) {
  const int count = graph.size();
  for (int from = 0; from < count; ++from) {
    // Two steps with no common factor tie every node to all that are far enough behind it.
    for (const int to : {from + window, from + window + 1}) {
      if (graph.is_loop || to < count) graph.edges.push_back({from, to % count, 0, to / count});
    }
  }
}

}  // namespace sf95c::sched
