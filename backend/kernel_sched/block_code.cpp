#include "backend/kernel_sched/block_code.h"

#include <algorithm>
#include <map>
#include <set>

namespace sf95c::sched {
namespace {

using isa::Op;

/// The operation that gives the same result from exchanged operands.
Op mirrored(Op op) {
  switch (op) {
    case Op::less: return Op::greater;
    case Op::less_equal: return Op::greater_equal;
    case Op::greater: return Op::less;
    case Op::greater_equal: return Op::less_equal;
    default: return op;
  }
}

/// One node's result in one file.
struct Residence {
  int last_read = 0;  ///< In the time of its own iteration.
  int distance = 0;   ///< The largest at which it is read.
  int reads = 0;
  Value home_of = no_value;    ///< If set, every iteration writes the same register, which is a home.
  std::vector<int> registers;  ///< For each unrolled copy.
};

class CodeWriter {
 public:
  /// For straight code, `interval` is its length and one more.
  CodeWriter(const DependenceGraph& graph, const std::vector<Placement>& placements, const Cluster& cluster,
             int interval)
      : graph_(graph), at_(placements), cluster_(cluster), interval_(interval), residences_(graph.size()) {
    for (int node = 0; node < graph.size(); ++node) find_residences(node);
  }

  /// Neither the number of trips nor the mask is known, so a value that is read after the loop needs one
  /// register that every iteration writes. It must be in a file from which a get can take it.
  bool keep_cells() {
    std::set<std::pair<File, int>> busy_ports;
    std::vector<int> load(cluster_.file_count());
    for (int node = 0; node < graph_.size(); ++node) {
      for (const auto& [file, residence] : residences_[node]) {
        busy_ports.emplace(file, landing(node) % interval_);
        load[file] += residence.last_read - landing(node) + 1;
      }
    }
    for (int node = 0; node < graph_.size(); ++node) {
      if (!graph_.nodes[node].is_kept) continue;
      const File file = file_to_keep(node, busy_ports, load);
      if (file == none) return false;
      busy_ports.emplace(file, landing(node) % interval_);
      load[file] += interval_;
      residences_[node][file].home_of = graph_.nodes[node].history[0];
      code_.kept.push_back({graph_.nodes[node].history[0], file});
    }
    return true;
  }

  BlockCode write() {
    for (int node = 0; node < graph_.size(); ++node) {
      for (const auto& [file, residence] : residences_[node]) {
        unroll_ = std::max(unroll_, copies_needed(node, residence));
      }
    }
    code_.words.resize(graph_.is_loop ? unroll_ * interval_ : interval_ - 1);
    for (int node = 0; node < graph_.size(); ++node) {
      for (auto& [file, residence] : residences_[node]) name_registers(node, file, residence);
    }
    for (int node = 0; node < graph_.size(); ++node) {
      for (int copy = 0; copy < unroll_; ++copy) {
        const int word = (at_[node].time + copy * interval_) % (unroll_ * interval_);
        code_.words[word].ops.push_back(micro_op(node, copy));
      }
    }
    return std::move(code_);
  }

 private:
  int landing(int node) const { return at_[node].time + graph_.nodes[node].latency; }

  void find_residences(int node) {
    for (const Use use : graph_.nodes[node].uses) {
      const Node& reader = graph_.nodes[use.node];
      const int distance = reader.sources[use.operand].distance;
      Residence& residence = residences_[node][operand_file(reader, at_[use.node], use.operand)];
      residence.last_read = std::max(residence.last_read, at_[use.node].time + distance * interval_);
      residence.distance = std::max(residence.distance, distance);
      ++residence.reads;
    }
    for (const Home home : graph_.nodes[node].exports) {
      residences_[node][home.file] = {.last_read = interval_ - 1, .home_of = home.holds};
    }
  }

  /// Initial values need a register each, however briefly the later ones live.
  int copies_needed(int node, const Residence& residence) const {
    return std::max((residence.last_read - landing(node)) / interval_ + 1, residence.distance);
  }

  File file_to_keep(int node, const std::set<std::pair<File, int>>& busy_ports,
                    const std::vector<int>& load) const {
    File best = none;
    const auto room = [&](File file) { return cluster_.capacity(file) * interval_ - load[file]; };
    for (const int input : {0, isa::addend_input}) {
      for (const File file : cluster_.copy_files()) {
        const auto there = residences_[node].find(file + input);
        if (there != residences_[node].end() && copies_needed(node, there->second) == 1) return file + input;
      }
    }
    for (const File file : cluster_.copy_files()) {
      if (busy_ports.contains({file, landing(node) % interval_})) continue;
      if (best == none || room(file) > room(best)) best = file;
    }
    return best;
  }

  /// Marks the times [first, last], which in a loop wrap round its words.
  void add_live(VirtualRegister& target, int first, int last) const {
    const int period = unroll_ * interval_;
    const int start = first % period;
    const int end = start + std::min(last - first, period - 1);
    target.live.push_back({start, std::min(end, period - 1)});
    if (end >= period) target.live.push_back({0, end - period});
  }

  int add_register(VirtualRegister added) {
    code_.registers.push_back(std::move(added));
    return static_cast<int>(code_.registers.size()) - 1;
  }

  void name_registers(int node, File file, Residence& residence) {
    const Node& maker = graph_.nodes[node];
    const int loop_reads = graph_.is_loop ? residence.reads : 0;
    if (residence.home_of != no_value) {
      const Span live = {graph_.is_loop ? 0 : landing(node), code_.length()};
      residence.registers.assign(unroll_, add_register({file, residence.home_of, true, loop_reads, {live}}));
      return;
    }
    for (int copy = 0; copy < unroll_; ++copy) {
      const Value holds = residence.distance > 0 ? maker.history[residence.distance - 1] : maker.step.result;
      VirtualRegister added = {file, holds, false, loop_reads};
      add_live(added, landing(node) + copy * interval_, residence.last_read + copy * interval_);
      // The last copies also stand for the iterations before the first, whose values wait from the start.
      if (const int back = unroll_ - copy; back <= residence.distance) {
        added.holds = maker.history[back - 1];
        added.is_home = true;
        add_live(added, 0, residence.last_read - back * interval_);
      }
      residence.registers.push_back(add_register(std::move(added)));
    }
  }

  int outside_register(Value value, File file, int time) {
    const auto [entry, is_new] = imports_.try_emplace({value, file}, none);
    if (is_new) entry->second = add_register({file, value, true, 0, {Span{}}});
    VirtualRegister& home = code_.registers[entry->second];
    home.live[0].last = graph_.is_loop ? code_.length() : std::max(home.live[0].last, time);
    return entry->second;
  }

  int operand_register(int node, int operand, int copy) {
    const Source source = graph_.nodes[node].sources[operand];
    const File file = operand_file(graph_.nodes[node], at_[node], operand);
    if (source.node != none) {
      return residences_[source.node].at(file).registers[modulo(copy - source.distance, unroll_)];
    }
    const int number = outside_register(source.outside, file, at_[node].time);
    if (graph_.is_loop && copy == 0) ++code_.registers[number].loop_reads;
    return number;
  }

  /// The node as the iterations that are `copy` modulo the unroll execute it.
  isa::MicroOp micro_op(int node, int copy) {
    const Node& from = graph_.nodes[node];
    const Placement at = at_[node];
    isa::MicroOp op = {cluster_.unit(at.unit), from.step.action, from.step.op, from.step.type,
                       from.step.immediate};
    for (int operand = 0; operand < std::ssize(from.sources); ++operand) {
      if (from.sources[operand].exists()) op.registers[operand] = operand_register(node, operand, copy);
    }
    if (at.swapped) {
      std::swap(op.registers[0], op.registers[1]);
      op.op = mirrored(op.op);
    }
    for (const auto& [file, residence] : residences_[node]) {
      op.destinations.push_back({cluster_.lrf(file), residence.registers[copy]});
    }
    op.output_stream = from.output_stream == none ? isa::no_stream : from.output_stream;
    op.stage = at.time / interval_;
    op.latency = from.latency;
    return op;
  }

  const DependenceGraph& graph_;
  const std::vector<Placement>& at_;
  const Cluster& cluster_;
  int interval_;
  int unroll_ = 1;
  std::vector<std::map<File, Residence>> residences_;
  std::map<std::pair<Value, File>, int> imports_;
  BlockCode code_;
};

int finish_time(const DependenceGraph& graph, const std::vector<Placement>& placements) {
  int finish = 0;
  for (int node = 0; node < graph.size(); ++node) {
    finish = std::max(finish, placements[node].time + graph.nodes[node].duration());
  }
  return finish;
}

}  // namespace

BlockCode straight_code(const DependenceGraph& graph, const std::vector<Placement>& placements,
                        const Cluster& cluster) {
  return CodeWriter(graph, placements, cluster, finish_time(graph, placements) + 1).write();
}

std::optional<BlockCode> loop_code(const DependenceGraph& graph, const std::vector<Placement>& placements,
                                   const Cluster& cluster, int interval) {
  CodeWriter writer(graph, placements, cluster, interval);
  if (!writer.keep_cells()) return std::nullopt;
  BlockCode code = writer.write();
  code.interval = interval;
  // Waiting in a further stage takes no words, so whole intervals of the drain are spent that way.
  const int finish = finish_time(graph, placements);
  const int last_issue = std::ranges::max(placements, {}, &Placement::time).time;
  code.stages = std::max(last_issue / interval + 1, finish / interval);
  code.drain = std::max(0, finish - code.stages * interval);
  return code;
}

}  // namespace sf95c::sched
