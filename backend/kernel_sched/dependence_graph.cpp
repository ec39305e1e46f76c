#include "backend/kernel_sched/dependence_graph.h"

#include <algorithm>
#include <map>
#include <set>

#include "backend/kernel_sched/ordering.h"

namespace sf95c::sched {
namespace {

class GraphBuilder {
 public:
  GraphBuilder(const Blocks& kernel, int block, const Homes& homes, const Cluster& cluster, GraphStyle style)
      : kernel_(kernel),
        block_(block),
        homes_(homes),
        cluster_(cluster),
        style_(style),
        definitions_(kernel.definitions()) {
    graph_.is_loop = kernel.is_pipelined(block);
  }

  DependenceGraph build() {
    for (const Step& step : kernel_.blocks[block_]) add_step(step);
    for (const auto& [cell, value] : next_of_cell_) carrier_of(cell);
    for (Node& node : graph_.nodes) {
      for (std::size_t index = 0; index < node.sources.size(); ++index) {
        const Value operand = node.step.operands[index];
        if (operand != no_value) node.sources[index] = source_of(operand);
      }
    }
    connect_results(graph_);
    order_streams(graph_, reads_before_write_);
    order_scratchpad(graph_, definitions_);
    order_results(graph_);
    if (style_.window > 0) order_within_window(graph_, style_.window);
    return std::move(graph_);
  }

 private:
  int add_node(const Step& step) {
    graph_.nodes.push_back(make_node(step, cluster_));
    return graph_.size() - 1;
  }

  int add_copy(Value value) { return add_node({{.operands = {value, no_value, no_value}}}); }

  int node_of(Value value) const {
    const auto found = node_of_value_.find(value);
    return found == node_of_value_.end() ? none : found->second;
  }

  Source source_of(Value value) const {
    if (const auto get = cell_of_get_.find(value); get != cell_of_get_.end())
      return carriers_.at(get->second);
    const int node = node_of(value);
    return node == none ? Source{.outside = value} : Source{.node = node};
  }

  void add_step(const Step& step) {
    if (graph_.is_loop && step.is_get()) {
      cell_of_get_[step.result] = step.cell;
    } else if (graph_.is_loop && step.is_put()) {
      next_of_cell_[step.cell] = step.operands[0];
    } else if (step.is_put()) {
      for (const File file : homes_.files[step.cell]) deliver(step.operands[0], {step.cell, file});
    } else if (step.action == Action::write) {
      add_write(step);
    } else {
      add_operation(step);
    }
  }

  /// No copy can read an addend file, but the integer 0 * 0 + cell keeps every bit.
  int add_get(const Step& get) {
    const File file = homes_.get_file[get.cell];
    const bool is_addend = cluster_.lrf(file).input == isa::addend_input;
    const Source zero = {.node = is_addend ? add_node({{.action = Action::constant}}) : none};
    Step step = get;
    if (is_addend) {
      step.op = isa::Op::multiply_add;
      step.type = cluster_.machine().word_bits == 64 ? isa::Type::i64 : isa::Type::i32;
    }
    const int number = add_node(step);
    Node& node = graph_.nodes[number];
    const Source cell = {.outside = get.cell};
    node.sources = is_addend ? std::array{zero, zero, cell} : std::array{cell, Source{}, Source{}};
    node.units = {unit_of(file)};
    return number;
  }

  void add_operation(const Step& step) {
    const int number = step.is_get() ? add_get(step) : add_node(step);
    Node& node = graph_.nodes[number];
    if (step.action == Action::read) last_read_[step.immediate] = number;
    if (step.result == no_value) return;
    node_of_value_[step.result] = number;
    makers_[step.result].push_back(number);
    for (const File file : homes_.files[step.result]) node.exports.push_back({step.result, file});
  }

  /// A file has one write port, so one node cannot fill two of its registers.
  void deliver(Value value, Home home) {
    std::vector<int>& makers = makers_[value];
    const auto has_port = [&](int node) {
      return std::ranges::count(graph_.nodes[node].exports, home.file, &Home::file) == 0;
    };
    auto maker = std::ranges::find_if(makers, has_port);
    if (maker == makers.end()) {
      Step again = *definitions_[value];
      again.result = no_value;
      maker = makers.insert(makers.end(), again.is_free() ? add_node(again) : add_copy(value));
    }
    graph_.nodes[*maker].exports.push_back(home);
  }

  /// Whether the write can be one more destination of the node that makes its value.
  bool can_fold(const Step& write, int maker) const {
    if (maker == none) return false;
    const Node& node = graph_.nodes[maker];
    if (node.step.action == Action::read || node.output_stream != none) return false;
    const auto earlier = last_write_.find(write.immediate);
    if (earlier != last_write_.end() && earlier->second > maker) return false;
    const auto is_later = [&](const auto& read) { return read.second > maker; };
    if (style_.window > 0 && std::ranges::any_of(last_read_, is_later)) return false;
    return !style_.copy_writes || !is_tied_down(write);
  }

  bool is_tied_down(const Step& write) const {
    int writes = 0;
    int uses = 0;
    for (const Step& step : kernel_.blocks[block_]) {
      writes += step.action == Action::write && step.immediate == write.immediate;
      uses += static_cast<int>(std::ranges::count(step.operands, write.operands[0]));
    }
    return writes > 1 && uses > 1;
  }

  void add_write(const Step& write) {
    int writer = node_of(write.operands[0]);
    if (!can_fold(write, writer)) writer = add_copy(write.operands[0]);
    graph_.nodes[writer].output_stream = static_cast<int>(write.immediate);
    last_write_[write.immediate] = writer;
    for (const auto& [stream, read] : last_read_) reads_before_write_.emplace_back(read, writer);
  }

  bool is_read_after_loop(Value cell) const {
    return std::ranges::any_of(kernel_.blocks[block_ + 1],
                               [&](const Step& step) { return step.is_get() && step.cell == cell; });
  }

  /// The earlier result that a get of `cell` stands for. A chain of cells (a = b; b = x) needs no copies: it
  /// is one result at growing distances.
  Source carrier_of(Value cell) {
    if (const auto known = carriers_.find(cell); known != carriers_.end()) return known->second;
    visited_.insert(cell);
    const Value next = next_of_cell_.at(cell);
    const bool is_kept = is_read_after_loop(cell);
    Source source = {.node = node_of(next)};
    if (const auto get = cell_of_get_.find(next); get != cell_of_get_.end() && !is_kept) {
      const bool closes_cycle = visited_.contains(get->second) && !carriers_.contains(get->second);
      if (!closes_cycle) source = carrier_of(get->second);
    }
    if (style_.copy_cells || source.node == none ||
        std::ssize(graph_.nodes[source.node].history) != source.distance) {
      source = {.node = add_copy(next)};
    }
    Node& node = graph_.nodes[source.node];
    node.history.push_back(cell);
    node.is_kept |= is_kept;
    ++source.distance;
    return carriers_[cell] = source;
  }

  const Blocks& kernel_;
  int block_;
  const Homes& homes_;
  const Cluster& cluster_;
  GraphStyle style_;
  std::vector<const Step*> definitions_;
  DependenceGraph graph_;

  std::map<Value, int> node_of_value_;
  std::map<Value, std::vector<int>> makers_;  ///< The node of each value, and those that repeat it.
  std::map<isa::Bits, int> last_read_;        ///< By stream.
  std::map<isa::Bits, int> last_write_;
  std::vector<std::pair<int, int>> reads_before_write_;

  std::map<Value, Value> cell_of_get_;
  std::map<Value, Value> next_of_cell_;
  std::map<Value, Source> carriers_;
  std::set<Value> visited_;
};

}  // namespace

Node make_node(const Step& step, const Cluster& cluster) {
  const Machine& machine = cluster.machine();
  Node node = {.step = step, .units = cluster.units_for(step)};
  node.latency = isa::latency(machine, step.action, step.op, step.type);
  if (cluster.unit(node.units.at(0)).kind == isa::UnitKind::divider) {
    node.occupancy = machine.latency.divide_interval;
  }
  node.commutes = step.action == Action::compute &&
                  (isa::is_commutative(step.op, step.type) || isa::is_comparison(step.op));
  return node;
}

void connect_results(DependenceGraph& graph) {
  std::erase_if(graph.edges, [](const Edge& edge) { return edge.carries_value; });
  for (Node& node : graph.nodes) node.uses.clear();
  for (int number = 0; number < graph.size(); ++number) {
    for (int operand = 0; operand < std::ssize(graph.nodes[number].sources); ++operand) {
      const Source source = graph.nodes[number].sources[operand];
      if (source.node == none) continue;
      Node& maker = graph.nodes[source.node];
      maker.uses.push_back({number, operand});
      graph.edges.push_back({source.node, number, maker.latency, source.distance, true});
    }
  }
}

DependenceGraph build_graph(const Blocks& kernel, int block, const Homes& homes, const Cluster& cluster,
                            GraphStyle style) {
  return GraphBuilder(kernel, block, homes, cluster, style).build();
}

}  // namespace sf95c::sched
