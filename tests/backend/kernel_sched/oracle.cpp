#include "tests/backend/kernel_sched/oracle.h"

#include <fmt/format.h>

#include "core/isa/verifier.h"
#include "imagine_sim/clusters/cluster_array.h"

namespace sf95c::sched::test {
namespace {

using isa::Action;
using isa::Bits;
using Words = std::vector<Bits>;

constexpr int stream_rounds = 160;

/// All that can be seen of a kernel's run.
struct World : sim::StreamPorts {
  World(const isa::KernelGraph& graph, const Machine& machine, int elements, int trips)
      : streams(graph.streams.size(), Words(stream_rounds * machine.clusters.count)),
        positions(graph.streams.size()),
        registers(machine.microcontroller.registers) {
    int count = 0;
    const auto next = [&] { return isa::real_bits(isa::Type::f32, (++count * 7919 % 2003 - 1000) / 77.0); };
    for (Words& stream : streams) std::ranges::generate(stream, next);
    std::ranges::generate(registers, next);
    registers[0] = elements;
    registers[1] = trips;
  }

  void read(int stream, std::span<Bits> round) override {
    for (Bits& word : round) {
      const std::size_t at = positions[stream]++;
      word = at < streams[stream].size() ? streams[stream][at] : 0;
    }
  }

  void write(int stream, std::span<const Bits> round, int active) override {
    for (int cluster = 0; cluster < std::ssize(round); ++cluster) {
      const std::size_t at = positions[stream]++;
      if (cluster < active && at < streams[stream].size()) streams[stream][at] = round[cluster];
    }
  }

  Bits word_at(int stream, std::int64_t position) const override { return streams[stream][position]; }

  std::vector<Words> streams;
  std::vector<std::size_t> positions;
  Words registers;
};

class Interpreter {
 public:
  Interpreter(const isa::KernelGraph& graph, const Machine& machine, World& world)
      : graph_(graph),
        world_(world),
        clusters_(machine.clusters.count),
        word_mask_(~Bits{0} >> (64 - machine.word_bits)),
        arguments_(world.registers),
        values_(graph.value_count, Words(clusters_)),
        scratchpad_(clusters_, Words(machine.clusters.scratchpad_words)) {}

  /// Tells whether the loop around them goes on.
  bool run(const std::vector<isa::KernelStep>& steps, int active) {
    bool goes_on = true;
    for (const isa::KernelStep& step : steps) {
      if (const auto* loop = std::get_if<isa::KernelLoop>(&step)) {
        run_loop(*loop, active);
      } else if (const auto& op = std::get<isa::KernelOp>(step); op.action == Action::while_any) {
        const auto holds = [](Bits word) { return static_cast<std::uint32_t>(word) != 0; };
        goes_on = goes_on && std::ranges::any_of(std::span(values_[op.operands[0]]).first(active), holds);
      } else {
        run_op(op, active);
      }
    }
    return goes_on;
  }

 private:
  void run_loop(const isa::KernelLoop& loop, int active) {
    const isa::TripCount trips = loop.trips;
    const bool is_constant = trips.source == isa::TripCount::Source::constant;
    int left = is_constant ? trips.value : static_cast<int>(arguments_[trips.value]);
    for (; left > 0; left -= trips.across_clusters ? clusters_ : 1) {
      if (!run(loop.body, trips.across_clusters ? std::min(active, left) : active)) return;
    }
  }

  Bits operand(const isa::KernelOp& op, int index, int cluster) const {
    return op.operands[index] == isa::no_value ? 0 : values_[op.operands[index]][cluster];
  }

  Bits execute(const isa::KernelOp& op, int cluster, int active) {
    const Bits a = operand(op, 0, cluster);
    const Bits b = operand(op, 1, cluster);
    const Bits c = operand(op, 2, cluster);
    const Bits address = op.immediate + static_cast<std::int32_t>(a);
    Words& scratchpad = scratchpad_[cluster];
    switch (op.action) {
      case Action::constant: return op.immediate;
      case Action::argument: return arguments_[op.immediate];
      case Action::cluster_number: return cluster;
      case Action::result: return cluster == 0 ? world_.registers[op.immediate] = a : 0;
      case Action::write: return a;
      case Action::scratch_read: return address < scratchpad.size() ? scratchpad[address] : 0;
      case Action::scratch_write: return address < scratchpad.size() ? scratchpad[address] = b : 0;
      case Action::exchange: {
        const int source = graph_.permutations[op.immediate].source(cluster, clusters_);
        return source < active ? operand(op, 0, source) : 0;
      }
      default:
        if (op.op == isa::Op::select) return static_cast<std::uint32_t>(a) != 0 ? b : c;
        return op.op == isa::Op::copy ? a : isa::evaluate(op.op, op.type, a, b, c);
    }
  }

  void run_op(const isa::KernelOp& op, int active) {
    Words round(clusters_);
    if (op.action == Action::read) {
      world_.read(static_cast<int>(op.immediate), round);
    } else {
      for (int cluster = 0; cluster < active; ++cluster) {
        round[cluster] = execute(op, cluster, active) & word_mask_;
      }
    }
    if (op.action == Action::write) world_.write(static_cast<int>(op.immediate), round, active);
    if (op.result != isa::no_value) std::copy_n(round.begin(), active, values_[op.result].begin());
  }

  const isa::KernelGraph& graph_;
  World& world_;
  int clusters_;
  Bits word_mask_;
  Words arguments_;
  std::vector<Words> values_;
  std::vector<Words> scratchpad_;
};

void simulate(const isa::Microcode& code, const Machine& machine, World& world) {
  isa::Program program;
  program.kernels.push_back({.name = "test", .microcode = code});
  std::vector<isa::Descriptor> descriptors;
  for (const Words& stream : world.streams) {
    descriptors.push_back({std::ssize(descriptors) * std::ssize(stream), std::ssize(stream)});
  }
  sim::ClusterArray clusters(program, machine);
  clusters.start({0, descriptors, world.registers});
  while (!clusters.done()) clusters.tick(world);
  clusters.deliver_results(world.registers);
}

std::string first_difference(const std::string& what, const Words& expected, const Words& actual) {
  const auto [wanted, got] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end()) return "";
  return fmt::format("word {} of {} is {:#x}, not {:#x}", wanted - expected.begin(), what, *got, *wanted);
}

}  // namespace

std::string find_objection(const isa::KernelGraph& graph, const isa::Microcode& code,
                           const Machine& machine) {
  const std::vector<isa::Objection> objections = isa::verify(code, graph, machine);
  return objections.empty() ? "" : fmt::format("word {}: {}", objections[0].word, objections[0].message);
}

std::string find_difference(const isa::KernelGraph& graph, const isa::Microcode& code, const Machine& machine,
                            int elements, int trips) {
  World expected(graph, machine, elements, trips);
  World actual = expected;
  Interpreter(graph, machine, expected).run(graph.body, machine.clusters.count);
  simulate(code, machine, actual);
  for (std::size_t stream = 0; stream < graph.streams.size(); ++stream) {
    std::string difference =
        first_difference(graph.streams[stream].name, expected.streams[stream], actual.streams[stream]);
    if (!difference.empty()) return difference;
  }
  if (expected.positions != actual.positions) return "a stream was moved by the wrong number of words";
  return first_difference("the registers", expected.registers, actual.registers);
}

}  // namespace sf95c::sched::test
