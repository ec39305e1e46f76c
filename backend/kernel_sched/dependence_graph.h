#pragma once

// The operations of one block as the units will issue them, and the constraints on their times.

#include <array>
#include <vector>

#include "backend/kernel_sched/blocks.h"
#include "backend/kernel_sched/cluster.h"

namespace sf95c::sched {

/// Where an operand comes from: a node's result of `distance` iterations ago, or another block.
struct Source {
  int node = none;
  int distance = 0;
  Value outside = no_value;  ///< A value or a cell.

  bool exists() const { return node != none || outside != no_value; }
  bool operator==(const Source&) const = default;
};

/// A register that blocks share. A value or a cell has at most one in each file.
struct Home {
  Value holds = no_value;
  File file = 0;
};

struct Use {
  int node = 0;
  int operand = 0;
};

struct Node {
  Step step;
  std::array<Source, 3> sources;
  std::vector<Use> uses;
  int output_stream = none;
  std::vector<Home> exports;  ///< What later blocks expect of it.

  /// history[k] is the cell whose initial value stands in for the result of iteration -1 - k.
  std::vector<Value> history;
  bool is_kept = false;  ///< The cell history[0] is read after the loop.

  std::vector<int> units;
  int latency = 0;
  int occupancy = 1;  ///< Cycles until its unit can start another.
  bool commutes = false;

  bool drives_bus() const { return step.action != Action::scratch_write && step.action != Action::write_if; }

  /// Cycles from its issue until it has left no trace in the pipelines.
  int duration() const { return std::max(latency, occupancy); }
};

/// time(to) + distance * interval >= time(from) + delay
struct Edge {
  int from = 0;
  int to = 0;
  int delay = 0;
  int distance = 0;
  bool carries_value = false;

  int weight(int interval) const { return delay - distance * interval; }
};

struct DependenceGraph {
  bool is_loop = false;
  std::vector<Node> nodes;  ///< In source order.
  std::vector<Edge> edges;

  int size() const { return static_cast<int>(nodes.size()); }

  /// Cycles that suffice to run the nodes one after another.
  int serial_length() const {
    int cycles = 0;
    for (const Node& node : nodes) cycles += node.duration();
    return cycles;
  }
};

/// What the blocks scheduled so far expect of the others. Both are indexed by value or cell.
struct Homes {
  explicit Homes(int value_count) : files(value_count), get_file(value_count, none) {}

  std::vector<std::vector<File>> files;
  std::vector<File> get_file;  ///< The one of a cell's files that a get outside a pipelined loop copies from.
};

/// Ways to trade speed for registers.
struct GraphStyle {
  int window = 0;            ///< If not 0, no node issues before the one that many places ahead of it.
  bool copy_cells = false;   ///< Every put of a loop is a copy, so that no result outlives an interval.
  bool copy_writes = false;  ///< A result that has other uses reaches a stream of many writes by a copy.
};

DependenceGraph build_graph(const Blocks& kernel, int block, const Homes& homes, const Cluster& cluster,
                            GraphStyle style);

/// A node for the step, with no sources yet. Some unit must be able to do it.
Node make_node(const Step& step, const Cluster& cluster);

/// Makes `uses`, and the edges that carry values, agree with `sources`.
void connect_results(DependenceGraph& graph);

}  // namespace sf95c::sched
