#pragma once

// The modulo reservation table: who holds each unit, bus and LRF write port in each cycle of the interval,
// and how many registers of each file are in use.

#include <optional>
#include <vector>

#include "backend/kernel_sched/dependence_graph.h"

namespace sf95c::sched {

struct Placement {
  int time = 0;  ///< Of issue, in iteration 0.
  int unit = 0;
  bool swapped = false;  ///< Its first two operands have changed places.
  bool operator==(const Placement&) const = default;
};

/// The file from which a node so placed reads an operand.
inline File operand_file(const Node& node, Placement at, int operand) {
  const int index = at.swapped && operand < 2 ? 1 - operand : operand;
  return file_of(at.unit, isa::input_of(node.step.action, node.step.op, index));
}

inline int modulo(int time, int interval) {
  const int rest = time % interval;
  return rest < 0 ? rest + interval : rest;
}

/// A placed node that stands in the way. If the conflict is over a write port, moving `other` would end it
/// too.
struct Conflict {
  int node = 0;
  int other = 0;
};

/// The cycles for which one result stays in one file, in the time of its own iteration.
struct LiveRange {
  File file = 0;
  int first = 0;
  int last = 0;
};

/// Registers times cycles, over one interval.
struct Pressure {
  std::int64_t in_use = 0;
  std::int64_t lacking = 0;  ///< Those in use that their files do not have.
};

class Reservations {
 public:
  Reservations(const DependenceGraph& graph, const Cluster& cluster, int interval);

  const std::optional<Placement>& placement(int node) const { return placements_[node]; }

  /// Once all nodes are placed: their places, moved so that the earliest is at time 0.
  std::vector<Placement> placements() const;

  /// Whether the node could issue there, and its result have the bus. It is the quick part of `conflicts`.
  bool is_unit_free(int node, Placement at) const;

  /// The node that has the issue slot that this one would need there, if any.
  int issuer(int node, Placement at) const { return issue_[cell(issue_row(node, at.unit), at.time)]; }

  /// The issue slots that a node placed there would newly deny to operations of another latency.
  int slots_denied(int node, Placement at, int latency) const;

  /// Replaces `found` with what must move before the node can be placed there.
  void conflicts(int node, Placement at, std::vector<Conflict>& found) const;

  void place(int node, Placement at);
  void remove(int node);

  /// Whether a placed node already reads the source from this file.
  bool holds(File file, Source source) const;

  int live(File file, int time) const { return live_[cell(file, time)]; }

  Pressure pressure() const { return pressure_; }

  const std::vector<LiveRange>& live_ranges(int node) const { return live_ranges_[node]; }

 private:
  int cell(int row, int time) const { return row * interval_ + modulo(time, interval_); }
  int issue_row(int node, int unit) const;
  std::array<int, 2> conditional_rows() const;
  int landing(int node) const { return placements_[node]->time + graph_.nodes[node].latency; }
  bool shares_index(int node, Placement at, int other) const;
  void result_conflicts(int node, Placement at, std::vector<Conflict>& found) const;
  void hold_unit(int node, int holder);
  void hold_invariants(int node, int change);
  void release_ports(int node);
  void recount(const std::vector<LiveRange>& before, const std::vector<LiveRange>& after);
  void claim_result(int node);
  void add_live(const LiveRange& range, int change);
  void update(int node, std::optional<Placement> at);

  const DependenceGraph& graph_;
  const Cluster& cluster_;
  int interval_;
  std::vector<std::optional<Placement>> placements_;
  std::vector<std::vector<LiveRange>> live_ranges_;

  // A row for each unit or file, and a column for each cycle of the interval. The first three hold nodes.
  std::vector<int> issue_;  ///< Its last row is for the scratchpad's writes.
  std::vector<int> bus_;
  std::vector<int> port_;
  std::vector<int> live_;

  Pressure pressure_;
  std::vector<LiveRange> old_ranges_;  ///< Kept between calls only to save allocations.
  std::vector<std::vector<Value>>
      outside_reads_;  ///< For each file, one entry for each read of such a value.
};

}  // namespace sf95c::sched
