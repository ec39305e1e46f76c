#include "backend/kernel_sched/reservations.h"

#include <algorithm>
#include <span>

namespace sf95c::sched {

Reservations::Reservations(const DependenceGraph& graph, const Cluster& cluster, int interval)
    : graph_(graph),
      cluster_(cluster),
      interval_(interval),
      placements_(graph.size()),
      live_ranges_(graph.size()),
      issue_((cluster.unit_count() + 1) * interval, none),
      bus_(cluster.unit_count() * interval, none),
      port_(cluster.file_count() * interval, none),
      live_(cluster.file_count() * interval),
      outside_reads_(cluster.file_count()) {}

std::vector<Placement> Reservations::placements() const {
  std::vector<Placement> all;
  all.reserve(placements_.size());
  for (const std::optional<Placement>& at : placements_) all.push_back(at.value());
  const int start = std::ranges::min(all, {}, &Placement::time).time;
  for (Placement& at : all) at.time -= start;
  return all;
}

int Reservations::issue_row(int node, int unit) const {
  return graph_.nodes[node].step.action == Action::scratch_write ? cluster_.unit_count() : unit;
}

/// The rows that a conditional read or write holds besides its own.
std::array<int, 2> Reservations::conditional_rows() const {
  return {cluster_.unit_count(), cluster_.conditional_unit()};
}

bool Reservations::is_unit_free(int node, Placement at) const {
  const Node& candidate = graph_.nodes[node];
  return issuer(node, at) == none &&
         (!candidate.drives_bus() || bus_[cell(at.unit, at.time + candidate.latency)] == none);
}

int Reservations::slots_denied(int node, Placement at, int latency) const {
  const auto is_open = [&](int time) {
    return issue_[cell(at.unit, time)] == none && bus_[cell(at.unit, time + latency)] == none;
  };
  const int shift = graph_.nodes[node].latency - latency;
  return int{is_open(at.time)} + int{shift % interval_ != 0 && is_open(at.time + shift)};
}

/// Whether a scratchpad read and write can be in one word: they need at most one register of the index file.
bool Reservations::shares_index(int node, Placement at, int other) const {
  const Source ours = graph_.nodes[node].sources[0];
  const Source theirs = graph_.nodes[other].sources[0];
  if (!ours.exists() || !theirs.exists()) return true;
  if (ours.node != theirs.node || ours.outside != theirs.outside) return false;
  return ours.node == none ||
         at.time + ours.distance * interval_ == placements_[other]->time + theirs.distance * interval_;
}

void Reservations::conflicts(int node, Placement at, std::vector<Conflict>& found) const {
  found.clear();
  const Node& candidate = graph_.nodes[node];
  const auto note = [&](int holder) {
    if (holder != none && (found.empty() || found.back().node != holder)) found.push_back({holder, holder});
  };
  const int row = issue_row(node, at.unit);
  for (int cycle = 0; cycle < candidate.occupancy; ++cycle) note(issue_[cell(row, at.time + cycle)]);
  if (candidate.drives_bus()) note(bus_[cell(at.unit, at.time + candidate.latency)]);
  if (isa::is_conditional(candidate.step.action)) {
    for (const int other : conditional_rows()) note(issue_[cell(other, at.time)]);
  } else if (cluster_.unit(at.unit).kind == isa::UnitKind::scratchpad) {
    const int partner = issue_[cell(row == at.unit ? cluster_.unit_count() : at.unit, at.time)];
    if (partner != none && !shares_index(node, at, partner)) note(partner);
  }
  for (int operand = 0; operand < std::ssize(candidate.sources); ++operand) {
    const int maker = candidate.sources[operand].node;
    if (maker == none || !placements_[maker]) continue;
    const int holder = port_[cell(operand_file(candidate, at, operand), landing(maker))];
    if (holder != none && holder != maker) found.push_back({holder, maker});
  }
  result_conflicts(node, at, found);
}

void Reservations::result_conflicts(int node, Placement at, std::vector<Conflict>& found) const {
  const Node& candidate = graph_.nodes[node];
  const int slot = modulo(at.time + candidate.latency, interval_);
  const auto check = [&](File file, int reader) {
    int holder = port_[file * interval_ + slot];
    // The port may also be one that this very placement asks for, to receive an operand.
    for (int operand = 0; unit_of(file) == at.unit && operand < std::ssize(candidate.sources); ++operand) {
      const int maker = candidate.sources[operand].node;
      if (maker != none && placements_[maker] && operand_file(candidate, at, operand) == file &&
          modulo(landing(maker), interval_) == slot) {
        holder = maker;
      }
    }
    if (holder != none) found.push_back({holder, reader == node ? holder : reader});
  };
  for (const Use use : candidate.uses) {
    if (use.node != node && !placements_[use.node]) continue;
    const Placement reader = use.node == node ? at : *placements_[use.node];
    check(operand_file(graph_.nodes[use.node], reader, use.operand), use.node);
  }
  for (const Home home : candidate.exports) check(home.file, node);
}

bool Reservations::holds(File file, Source source) const {
  if (source.node != none) return std::ranges::count(live_ranges_[source.node], file, &LiveRange::file) > 0;
  return std::ranges::find(outside_reads_[file], source.outside) != outside_reads_[file].end();
}

void Reservations::hold_unit(int node, int holder) {
  const Node& held = graph_.nodes[node];
  const Placement at = *placements_[node];
  for (int cycle = 0; cycle < held.occupancy; ++cycle) {
    issue_[cell(issue_row(node, at.unit), at.time + cycle)] = holder;
  }
  if (isa::is_conditional(held.step.action)) {
    for (const int other : conditional_rows()) issue_[cell(other, at.time)] = holder;
  }
  if (held.drives_bus()) bus_[cell(at.unit, landing(node))] = holder;
}

void Reservations::hold_invariants(int node, int change) {
  const Node& reader = graph_.nodes[node];
  for (int operand = 0; operand < std::ssize(reader.sources); ++operand) {
    const Source source = reader.sources[operand];
    if (source.outside == no_value) continue;
    const File file = operand_file(reader, *placements_[node], operand);
    std::vector<Value>& reads = outside_reads_[file];
    if (change < 0) reads.erase(std::ranges::find(reads, source.outside));
    if (!holds(file, source)) add_live({file, 0, interval_ - 1}, change);
    if (change > 0) reads.push_back(source.outside);
  }
}

void Reservations::add_live(const LiveRange& range, int change) {
  if (range.last < range.first) return;
  int* const row = &live_[range.file * interval_];
  const int full = cluster_.capacity(range.file) - (change > 0 ? 1 : 0);
  int over = 0;

  // In runs up to the end of the interval, which vectorise.
  for (int slot = modulo(range.first, interval_), left = range.last - range.first + 1; left > 0; slot = 0) {
    const int run = std::min(left, interval_ - slot);
    for (int& live : std::span(row + slot, run)) {
      over += live > full ? 1 : 0;
      live += change;
    }
    left -= run;
  }
  pressure_.in_use += change * (range.last - range.first + 1);
  pressure_.lacking += change * over;
}

/// Stays are long and mostly change at one end, so only the difference is counted.
void Reservations::recount(const std::vector<LiveRange>& before, const std::vector<LiveRange>& after) {
  for (const LiveRange& old : before) {
    const auto same = std::ranges::find(after, old.file, &LiveRange::file);
    if (same == after.end() || same->first > old.last || old.first > same->last) {
      add_live(old, -1);
      if (same != after.end()) add_live(*same, 1);
      continue;
    }
    add_live({old.file, same->first, old.first - 1}, 1);
    add_live({old.file, old.last + 1, same->last}, 1);
    add_live({old.file, old.first, same->first - 1}, -1);
    add_live({old.file, same->last + 1, old.last}, -1);
  }
  for (const LiveRange& range : after) {
    if (std::ranges::find(before, range.file, &LiveRange::file) == before.end()) add_live(range, 1);
  }
}

void Reservations::release_ports(int node) {
  if (!placements_[node]) return;
  const int slot = modulo(landing(node), interval_);
  for (const LiveRange& range : live_ranges_[node]) port_[range.file * interval_ + slot] = none;
}

/// Until a node is placed, its result is taken to stay from its first placed use to its last.
void Reservations::claim_result(int node) {
  std::vector<LiveRange>& ranges = live_ranges_[node];
  std::swap(ranges, old_ranges_);
  ranges.clear();
  const auto need = [&](File file, int time) {
    const auto range = std::ranges::find(ranges, file, &LiveRange::file);
    if (range == ranges.end()) {
      ranges.push_back({file, time, time});
    } else {
      *range = {file, std::min(range->first, time), std::max(range->last, time)};
    }
  };
  for (const Use use : graph_.nodes[node].uses) {
    if (!placements_[use.node]) continue;
    const Node& reader = graph_.nodes[use.node];
    const Placement at = *placements_[use.node];
    need(operand_file(reader, at, use.operand), at.time + reader.sources[use.operand].distance * interval_);
  }
  for (const Home home : graph_.nodes[node].exports) need(home.file, 0);  // straight code ends at time 0
  if (placements_[node]) {
    const int slot = modulo(landing(node), interval_);
    for (LiveRange& range : ranges) {
      range.first = landing(node);
      port_[range.file * interval_ + slot] = node;
    }
  }
  recount(old_ranges_, ranges);
}

void Reservations::update(int node, std::optional<Placement> at) {
  const auto for_results_touched = [&](auto&& visit) {
    const std::array<Source, 3>& sources = graph_.nodes[node].sources;
    const std::array<int, 4> touched = {node, sources[0].node, sources[1].node, sources[2].node};
    for (auto each = touched.begin(); each != touched.end(); ++each) {
      if (*each != none && std::find(touched.begin(), each, *each) == each) visit(*each);
    }
  };
  for_results_touched([&](int result) { release_ports(result); });
  placements_[node] = at;
  for_results_touched([&](int result) { claim_result(result); });
}

void Reservations::place(int node, Placement at) {
  update(node, at);
  hold_unit(node, node);
  hold_invariants(node, 1);
}

void Reservations::remove(int node) {
  hold_invariants(node, -1);
  hold_unit(node, none);
  update(node, std::nullopt);
}

}  // namespace sf95c::sched
