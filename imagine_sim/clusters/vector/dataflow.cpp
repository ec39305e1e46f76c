#include "imagine_sim/clusters/vector/dataflow.h"

#include <algorithm>
#include <utility>

#include "imagine_sim/clusters/state/cluster_state.h"

namespace sf95c::sim {
namespace {

using isa::Action;
using isa::MicroOp;
using Kind = Node::Kind;

/// An operation of one iteration.
struct Operation {
  int time = 0;
  int lands = 0;
  std::vector<const MicroOp*> by_residue;  ///< The copy of it that each iteration runs.

  const MicroOp& op() const { return *by_residue.front(); }
};

/// What an operand reads: the result of an operation `distance` iterations earlier.
struct Source {
  int operation = 0;
  int distance = 0;
  bool operator==(const Source&) const = default;
};

Kind kind_of(Action action) {
  switch (action) {
    case Action::constant: return Kind::constant;
    case Action::argument: return Kind::argument;
    case Action::cluster_number: return Kind::cluster_number;
    case Action::exchange: return Kind::exchange;
    case Action::read: return Kind::read;
    case Action::scratch_read: return Kind::scratch_read;
    case Action::scratch_write: return Kind::scratch_write;
    case Action::read_if: return Kind::read_if;
    case Action::write_if: return Kind::write_if;
    case Action::read_at: return Kind::read_at;
    default: return Kind::compute;
  }
}

/// Until `resolve`, the input of a delay and the node of a register write are numbers of operations.
class Recovery {
 public:
  Recovery(const isa::Microcode& microcode, const isa::Block& block, const isa::RegisterMap& map,
           const Machine& machine)
      : code_(microcode), block_(block), map_(map), machine_(machine), copies_(block.copies()) {}

  std::optional<Dataflow> run() {
    list_operations();
    list_accesses();
    flow_.stream_uses.resize(code_.streams.size());
    for (const Operation& operation : operations_) {
      if (!add_operation(operation)) return std::nullopt;
    }
    resolve();
    if (!rank_stream_uses()) return std::nullopt;
    return std::move(flow_);
  }

 private:
  void list_operations() {
    for (int word = 0; word < block_.interval; ++word) {
      for (const MicroOp& op : code_.words[block_.begin + word].ops) {
        const int time = op.stage * block_.interval + word;
        Operation operation = {time, time + isa::latency(machine_, op.action, op.op, op.type), {}};
        for (int residue = 0; residue < copies_; ++residue) {
          const std::vector<MicroOp>& ops = code_.words[block_.first_word(residue + op.stage) + word].ops;
          operation.by_residue.push_back(&*std::ranges::find_if(
              ops, [&](const MicroOp& other) { return other.unit == op.unit && other.action == op.action; }));
        }
        operations_.push_back(std::move(operation));
        accumulate(flow_.counted, counted_for(op), 1);
      }
    }
    std::ranges::stable_sort(operations_, {}, [](const Operation& operation) {
      return std::pair(operation.time, operation.op().action == Action::scratch_write);
    });
  }

  void list_accesses() {
    for (int index = 0; index < std::ssize(operations_); ++index) {
      const Operation& operation = operations_[index];
      for (int residue = 0; residue < copies_; ++residue) {
        const MicroOp& op = *operation.by_residue[residue];
        for (const isa::LrfRegister& place : op.destinations) {
          flow_.writes[map_.of(place)].push_back({index, residue, operation.lands});
        }
        for (int operand = 0; operand < std::ssize(op.registers); ++operand) {
          if (op.registers[operand] == isa::no_register) continue;
          const int time = residue * block_.interval + operation.time;
          int& first = flow_.first_reads.try_emplace(map_.of_operand(op, operand), time).first->second;
          first = std::min(first, time);
        }
      }
    }
  }

  /// The last write to land before an iteration reads the register. With `only_existing`, iterations before
  /// the first are left out.
  std::optional<Source> last_write(int number, int iteration, int time, bool only_existing) const {
    const auto found = flow_.writes.find(number);
    if (found == flow_.writes.end()) return std::nullopt;
    std::optional<Source> last;
    int last_lands = 0;
    for (const RegisterWrite& write : found->second) {
      const int slack = (iteration - write.residue) * block_.interval + time - write.lands;
      const int writer = write.residue + copies_ * floor_divide(slack, copies_ * block_.interval);
      const int lands = writer * block_.interval + write.lands;
      if ((only_existing && writer < 0) || (last && lands < last_lands)) continue;
      last = {write.node, iteration - writer};
      last_lands = lands;
    }
    return last;
  }

  std::optional<int> operand_node(const Operation& reader, int operand) {
    const auto register_of = [&](int iteration) {
      return map_.of_operand(*reader.by_residue[iteration % copies_], operand);
    };
    const std::optional<Source> source = last_write(register_of(0), 0, reader.time, !block_.is_loop);
    for (int iteration = 1; iteration < copies_; ++iteration) {
      if (last_write(register_of(iteration), iteration, reader.time, false) != source) return std::nullopt;
      if (!source && register_of(iteration) != register_of(0)) return std::nullopt;
    }
    if (!source) return entry_node(register_of(0));
    if (source->distance < 0) return std::nullopt;
    if (source->distance == 0) return node_of_[source->operation];

    Node delay = {.kind = Kind::delay, .inputs = {source->operation, no_node, no_node}, .time = reader.time};
    for (int iteration = 0; iteration < source->distance; ++iteration) {
      if (last_write(register_of(iteration), iteration, reader.time, true)) return std::nullopt;
      delay.first_registers.push_back(register_of(iteration));
    }
    return add_node(delay);
  }

  int entry_node(int number) {
    const auto [found, is_new] = entries_.try_emplace(number);
    if (is_new) found->second = add_node({.kind = Kind::entry, .immediate = static_cast<isa::Bits>(number)});
    return found->second;
  }

  int add_node(const Node& node) {
    flow_.nodes.push_back(node);
    return static_cast<int>(flow_.nodes.size()) - 1;
  }

  bool add_operation(const Operation& operation) {
    const MicroOp& op = operation.op();
    Node node = {kind_of(op.action),          op.op,         op.type, op.immediate,
                 {no_node, no_node, no_node}, operation.time};
    for (int operand = 0; operand < std::ssize(op.registers); ++operand) {
      if (op.registers[operand] == isa::no_register) continue;
      const std::optional<int> input = operand_node(operation, operand);
      if (!input) return false;
      node.inputs[operand] = *input;
    }
    const int value = add_value(op, node);
    node_of_.push_back(value);
    if (op.action == Action::read) note_stream_use(value, operation);
    if (isa::is_irregular(op.action)) stream_nodes_.emplace(operation.time + 1, value);
    if (op.output_stream != isa::no_stream) {
      const auto stream = static_cast<isa::Bits>(op.output_stream);
      note_stream_use(add_node({.kind = Kind::write,
                                .immediate = stream,
                                .inputs = {value, no_node, no_node},
                                .time = node.time}),
                      operation);
    }
    return true;
  }

  int add_value(const MicroOp& op, Node node) {
    if (op.action == Action::while_any) {
      flow_.conditions.push_back(node.inputs[0]);
      return no_node;
    }
    if (op.action == Action::result) {
      flow_.results.push_back({node.inputs[0], static_cast<int>(op.immediate)});
      return no_node;
    }
    if (op.action == Action::compute && op.op == isa::Op::copy) return node.inputs[0];
    if (op.action == Action::compute && op.op == isa::Op::multiply_add) {
      // It rounds twice, so the product can leave a recurrence through the addend.
      const int addend = std::exchange(node.inputs[2], no_node);
      node.op = isa::Op::multiply;
      node.inputs = {add_node(node), addend, no_node};
      node.op = isa::Op::add;
    }
    return add_node(node);
  }

  void note_stream_use(int node, const Operation& operation) { stream_nodes_.emplace(operation.lands, node); }

  void resolve() {
    for (Node& node : flow_.nodes) {
      if (node.kind == Kind::delay) node.inputs[0] = node_of_[node.inputs[0]];
    }
    for (auto& [number, writes] : flow_.writes) {
      for (RegisterWrite& write : writes) write.node = node_of_[write.node];
    }
  }

  bool rank_stream_uses() {
    for (const auto& [lands, index] : stream_nodes_) {
      Node& node = flow_.nodes[index];
      std::vector<StreamUse>& uses = flow_.stream_uses[node.immediate];
      node.rank = static_cast<int>(uses.size());
      uses.push_back({node.time, lands});
      if (block_.is_loop && lands - uses.front().lands >= block_.interval) return false;
      if (node.rank > 0 && (node.kind == Kind::read_if || node.kind == Kind::write_if)) return false;
    }
    return true;
  }

  const isa::Microcode& code_;
  const isa::Block& block_;
  const isa::RegisterMap& map_;
  const Machine& machine_;
  int copies_;

  std::vector<Operation> operations_;     ///< In order of time.
  std::vector<int> node_of_;              ///< For each operation.
  std::map<int, int> entries_;            ///< By register.
  std::multimap<int, int> stream_nodes_;  ///< By the time at which they land.
  Dataflow flow_;
};

}  // namespace

std::optional<Dataflow> recover_dataflow(const isa::Microcode& microcode, const isa::Block& block,
                                         const isa::RegisterMap& map, const Machine& machine) {
  return Recovery(microcode, block, map, machine).run();
}

}  // namespace sf95c::sim
