#include "imagine_sim/clusters/vector/batch_plan.h"

#include <algorithm>

#include "imagine_sim/clusters/vector/evaluation_order.h"

namespace sf95c::sim {
namespace {

using Kind = Node::Kind;

/// Long enough to hide the cost of starting a step, and short enough for the live buffers to stay in the
/// first-level cache.
constexpr std::size_t batch_bytes = 2048;

constexpr std::size_t whole_vectors(std::size_t bytes) {
  return (bytes + vector_bytes - 1) / vector_bytes * vector_bytes;
}

/// A register write of one of the last iterations.
struct LastWrite {
  int node = 0;
  int back = 0;
  int lands = 0;  ///< From the start of the last iteration.
  int number = 0;
};

class Planner {
 public:
  Planner(Dataflow flow, const isa::Block& block, const ExchangeTables& exchanges, const Machine& machine)
      : flow_(std::move(flow)),
        nodes_(flow_.nodes),
        block_(block),
        exchanges_(exchanges),
        word_bytes_(machine.word_bytes()),
        row_bytes_(word_bytes_ * machine.clusters.count),
        is_skewed_(block.is_loop && has_scratchpad_conflicts(nodes_)) {}

  BatchPlan run(const RegisterSet& observed) {
    find_scans();
    separate_delays();
    is_needed_.resize(nodes_.size());
    is_carried_.resize(nodes_.size());
    last_use_.resize(nodes_.size());
    buffers_.resize(nodes_.size());
    for (int residue = 0; residue < block_.copies(); ++residue)
      last_writes_.push_back(last_writes(residue, observed));
    mark_needed();
    const std::vector<Component> components = needed_components();
    size_buffers(components);
    for (int index = 0; index < std::ssize(components); ++index) add_component(components[index], index);
    add_leftovers();
    return std::move(plan_);
  }

 private:
  /// `sum = add(delay(sum), x)` becomes `sum = scan add(x)`, which keeps the sum in a register of the host.
  void find_scans() {
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      Node& node = nodes_[index];
      for (int carried = 0; carried < 2 && node.kind == Kind::compute && node.inputs[1] != no_node;
           ++carried) {
        const Node& input = nodes_[node.inputs[carried]];
        if (input.kind != Kind::delay || input.inputs[0] != index || input.first_registers.size() != 1)
          continue;
        if (scan_routine(node.op, node.type, carried, word_bytes_) == nullptr) continue;
        node.kind = Kind::scan;
        node.first_registers = input.first_registers;
        node.inputs[carried] = no_node;
      }
    }
  }

  /// A delay needs the rows before its input's first to itself. Where it cannot have them, it gets a copy.
  void separate_delays() {
    std::vector<bool> is_taken(nodes_.size());
    for (std::size_t index = 0; index < is_taken.size(); ++index) {
      if (nodes_[index].kind != Kind::delay) continue;
      const int input = nodes_[index].inputs[0];
      const Node& source = nodes_[input];
      if (is_taken[input] || source.is_invariant() || !source.first_registers.empty()) {
        nodes_[index].inputs[0] = static_cast<int>(nodes_.size());
        nodes_.push_back({.kind = Kind::compute, .inputs = {input, no_node, no_node}, .time = source.time});
      }
      is_taken[input] = true;
    }
  }

  /// What may be left in the observed registers when the last iteration has this residue, in order of time.
  std::vector<LastWrite> last_writes(int residue, const RegisterSet& observed) const {
    const int copies = block_.copies();
    std::vector<LastWrite> all;
    for (const auto& [number, writes] : flow_.writes) {
      if (!observed[number]) continue;
      std::vector<LastWrite> candidates;
      for (const RegisterWrite& write : writes) {
        for (int back = (residue - write.residue + copies) % copies; back <= copies; back += copies) {
          candidates.push_back({write.node, back, write.lands - back * block_.interval, number});
        }
      }
      for (const LastWrite& write : candidates) {
        const auto hides_it = [&](const LastWrite& other) { return hides(other, write); };
        if (std::ranges::none_of(candidates, hides_it)) all.push_back(write);
      }
    }
    std::ranges::stable_sort(all, {}, &LastWrite::lands);
    return all;
  }

  /// Whether a write exists whenever another does, and replaces it in every cluster.
  bool hides(const LastWrite& write, const LastWrite& other) const {
    const bool spares_some = block_.trips.across_clusters && write.back == 0 && other.back > 0;
    return write.lands > other.lands && write.back <= other.back && !spares_some;
  }

  void mark_needed() {
    std::vector<int> pending;
    for (const std::vector<LastWrite>& writes : last_writes_) {
      for (const LastWrite& write : writes) pending.push_back(write.node);
    }
    for (const ResultWrite& result : flow_.results) pending.push_back(result.node);
    pending.insert(pending.end(), flow_.conditions.begin(), flow_.conditions.end());
    for (const int node : pending) is_carried_[node] = true;
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      if (nodes_[index].has_no_value() || nodes_[index].is_irregular()) pending.push_back(index);
    }
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (node == no_node || is_needed_[node]) continue;
      is_needed_[node] = true;
      pending.insert(pending.end(), nodes_[node].inputs.begin(), nodes_[node].inputs.end());
    }
  }

  int lag(int node) const { return is_skewed_ ? nodes_[node].time / block_.interval : 0; }

  int distance(int node) const { return static_cast<int>(nodes_[node].first_registers.size()); }

  std::vector<Component> needed_components() const {
    std::vector<Component> components = evaluation_order(nodes_);
    for (Component& component : components) {
      std::erase_if(component.nodes, [&](int node) { return !is_needed_[node]; });
      std::ranges::stable_sort(component.nodes, {}, [&](int node) {
        return std::pair(nodes_[node].time - lag(node) * block_.interval,
                         nodes_[node].kind == Kind::scratch_write);
      });
    }
    std::erase_if(components, [](const Component& component) { return component.nodes.empty(); });
    return components;
  }

  void size_buffers(const std::vector<Component>& components) {
    int longest_delay = 0;
    for (int index = 0; index < std::ssize(components); ++index) {
      for (const int node : components[index].nodes) {
        longest_delay = std::max(longest_delay, distance(node));
        plan_.longest_lag = std::max(plan_.longest_lag, lag(node));
        if (distance(node) > 0) is_carried_[node] = true;
        for (const int input : nodes_[node].inputs) {
          if (input == no_node) continue;
          last_use_[input] = index;
          if (lag(node) > lag(input) || nodes_[node].kind == Kind::delay) is_carried_[input] = true;
        }
      }
    }
    if (!block_.is_loop) return;
    plan_.batch = static_cast<int>(std::max<std::size_t>(1, batch_bytes / row_bytes_));
    const int furthest_back = plan_.longest_lag + longest_delay + block_.copies();
    plan_.history = static_cast<int>(whole_vectors(furthest_back * row_bytes_) / row_bytes_);
    plan_.workspace_bytes = plan_.history * row_bytes_;  // so that no delay starts before the workspace
  }

  std::size_t new_buffer(std::size_t rows) {
    const std::size_t buffer = plan_.workspace_bytes;
    plan_.workspace_bytes += whole_vectors(rows * row_bytes_) + vector_bytes;
    return buffer;
  }

  bool has_own_buffer(int node) const { return nodes_[node].is_invariant() || is_carried_[node]; }

  void give_buffer(int node) {
    if (nodes_[node].has_no_value() || nodes_[node].kind == Kind::delay) return;
    if (nodes_[node].is_invariant()) {
      buffers_[node] = new_buffer(1);
    } else if (is_carried_[node] || free_buffers_.empty()) {
      buffers_[node] = new_buffer(plan_.history + plan_.batch);
      if (is_carried_[node]) plan_.carried_buffers.push_back(buffers_[node]);
    } else {
      buffers_[node] = free_buffers_.back();
      free_buffers_.pop_back();
    }
  }

  /// For a delay or scan, once the buffer that it looks back into exists.
  void look_back(int node) {
    const Node& looker = nodes_[node];
    const std::size_t buffer = buffers_[looker.kind == Kind::delay ? looker.inputs[0] : node];
    const std::size_t back = buffer - distance(node) * row_bytes_;
    if (looker.kind == Kind::delay) buffers_[node] = back;
    for (int row = 0; row < distance(node); ++row)
      plan_.seeds.push_back({back + (plan_.history + row) * row_bytes_, looker.first_registers[row]});
  }

  void add_component(const Component& component, int index) {
    for (const int node : component.nodes) give_buffer(node);
    for (const int node : component.nodes) {
      if (distance(node) > 0) look_back(node);
    }
    if (nodes_[component.nodes.front()].is_invariant()) {
      plan_.invariants.push_back(step_for(component.nodes.front()));
      return;
    }
    if (component.is_recurrence || plan_.segments.empty() || plan_.segments.back().is_recurrence) {
      const int begin = static_cast<int>(plan_.steps.size());
      plan_.segments.push_back({begin, begin, component.is_recurrence});
    }
    for (const int node : component.nodes) {
      if (nodes_[node].kind == Kind::delay) continue;
      plan_.steps.push_back(step_for(node));
      ++plan_.segments.back().end;
      plan_.segments.back().only_computes &= nodes_[node].kind == Kind::compute && lag(node) == 0;
      for (const int input : nodes_[node].inputs) {
        if (input == no_node || has_own_buffer(input) || last_use_[input] != index) continue;
        free_buffers_.push_back(buffers_[input]);
        last_use_[input] = -1;
      }
    }
  }

  std::size_t wrap_of(int node) const {
    return nodes_[node].is_invariant() ? row_bytes_ - 1 : ~std::size_t{0};
  }

  NodeStep step_for(int index) const {
    const Node& node = nodes_[index];
    NodeStep step = {.node = node, .lag = lag(index)};
    step.operands = {.result = buffers_[index], .row_bytes = row_bytes_, .op = node.op};
    for (std::size_t operand = 0; operand < node.inputs.size(); ++operand) {
      if (node.inputs[operand] == no_node) continue;
      step.operands.inputs[operand] = buffers_[node.inputs[operand]];
      step.operands.wraps[operand] = wrap_of(node.inputs[operand]);
    }
    if (node.kind == Kind::compute) {
      step.routine = compute_routine(node.op, node.type, word_bytes_);
    } else if (node.kind == Kind::scan) {
      step.routine = scan_routine(node.op, node.type, node.inputs[0] == no_node ? 0 : 1, word_bytes_);
    } else if (node.kind == Kind::exchange) {
      step.routine = exchange_routine();
      step.operands.sources = exchanges_[node.immediate].data();
    }
    return step;
  }

  void add_leftovers() {
    for (const std::vector<LastWrite>& writes : last_writes_) {
      std::vector<Leftover>& leftovers = plan_.registers.emplace_back();
      for (const LastWrite& write : writes) {
        leftovers.push_back({buffers_[write.node], wrap_of(write.node), write.back, write.number});
      }
    }
    for (const ResultWrite& result : flow_.results) {
      plan_.results.push_back({buffers_[result.node], wrap_of(result.node), 0, result.number});
    }
    for (const int node : flow_.conditions) plan_.conditions.push_back({buffers_[node], wrap_of(node)});
  }

  Dataflow flow_;
  std::vector<Node>& nodes_;
  const isa::Block& block_;
  const ExchangeTables& exchanges_;
  int word_bytes_;
  std::size_t row_bytes_;
  bool is_skewed_;

  std::vector<std::vector<LastWrite>> last_writes_;
  std::vector<bool> is_needed_;
  std::vector<bool> is_carried_;  ///< Its rows are read after the batch that computes them.
  std::vector<int> last_use_;     ///< A component.
  std::vector<std::size_t> buffers_;
  std::vector<std::size_t> free_buffers_;
  BatchPlan plan_;
};

}  // namespace

ExchangeTables exchange_tables(const isa::Microcode& microcode, const Machine& machine) {
  const int clusters = machine.clusters.count;
  const int lanes_per_word = machine.word_bytes() / static_cast<int>(sizeof(std::int32_t));
  const std::size_t lanes = whole_vectors(clusters * machine.word_bytes()) / sizeof(std::int32_t);
  ExchangeTables tables;
  for (const isa::Permutation& permutation : microcode.permutations) {
    std::vector<std::int32_t>& table = tables.emplace_back(lanes);
    for (int lane = 0; lane < std::ssize(table); ++lane) {
      const int cluster = lane / lanes_per_word % clusters;
      table[lane] = lane + (permutation.source(cluster, clusters) - cluster) * lanes_per_word;
    }
  }
  return tables;
}

BatchPlan plan_batches(Dataflow flow, const isa::Block& block, const RegisterSet& observed,
                       const ExchangeTables& exchanges, const Machine& machine) {
  return Planner(std::move(flow), block, exchanges, machine).run(observed);
}

}  // namespace sf95c::sim
