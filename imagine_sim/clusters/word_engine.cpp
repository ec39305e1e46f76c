#include "imagine_sim/clusters/word_engine.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/isa/sum_marks.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {

using isa::Action;
using isa::Bits;
using isa::MicroOp;

WordEngine::WordEngine(const Machine& machine, ClusterState& state) : machine_(machine), state_(state) {}

void WordEngine::start(const isa::Kernel& kernel, const isa::Outline& outline, const Launch& launch) {
  kernel_ = &kernel;
  code_ = &*kernel.microcode;
  arguments_.assign(launch.arguments.begin(), launch.arguments.end());
  streams_.assign(launch.streams.begin(), launch.streams.end());
  words_moved_.assign(streams_.size(), 0);
  in_hand_.assign(streams_.size(), {});
  state_.begin_kernel(streams_.size());

  int longest = 1;
  for (const isa::MicroWord& each : code_->words) {
    for (const MicroOp& op : each.ops) longest = std::max(longest, latency(op));
  }
  pipeline_.assign(longest, {});

  count_trips(outline, launch, machine_.clusters.count, trips_);
  control_.start(outline, trips_, machine_.clusters.count);
  cycle_ = 0;
  word_in_group_ = 0;
  demand_ = next_demand();
}

void WordEngine::tick(StreamPorts& ports) {
  const std::vector<MicroOp>& ops = word().ops;
  for (const MicroOp& op : ops) {
    if (const int active = control_.active(op.stage); active > 0) issue(op, active, ports);
  }
  for (const MicroOp& op : ops) {
    if (op.action == Action::scratch_write) write_scratchpad(op, control_.active(op.stage));
  }
  drive_buses(ports);

  ++cycle_;
  if (++word_in_group_ == control_.words()) {
    word_in_group_ = 0;
    control_.advance();
  }
  demand_ = next_demand();
}

Bits WordEngine::operand(const MicroOp& op, int index, int cluster) const {
  if (op.registers[index] == isa::no_register) return 0;
  return state_.registers.get(state_.map.of_operand(op, index), cluster);
}

void WordEngine::issue(const MicroOp& op, int active, StreamPorts& ports) {
  accumulate(state_.counters, counted_for(op), active);
  if (op.action == Action::scratch_write) return;
  if (op.action == Action::write_if) return write_conditionally(op, active, ports);
  if (op.action == Action::while_any) {
    int cluster = 0;
    while (cluster < active && !holds(op, cluster)) ++cluster;
    if (cluster == active) control_.end_loop();
    return;
  }
  if (op.action == Action::result) {
    state_.results[op.immediate] = operand(op, 0, 0);
    return;
  }

  const int clusters = machine_.clusters.count;
  Buses& buses = buses_after(latency(op) - 1);
  buses.results.push_back({&op, active});
  buses.words.resize(buses.words.size() + clusters);
  const std::span<Bits> round = std::span(buses.words).last(clusters);
  if (op.action == Action::read) return read_round(static_cast<int>(op.immediate), round, ports);
  if (op.action == Action::read_if) return read_conditionally(op, round.first(active), ports);
  if (op.action == Action::read_at) return look_up(op, round.first(active), ports);
  const Bits word_mask = ~Bits{0} >> (64 - machine_.word_bits);
  for (int cluster = 0; cluster < active; ++cluster)
    round[cluster] = result_of(op, cluster, active) & word_mask;
  const std::optional<isa::SumMark> mark = isa::mark_of(op);
  for (int cluster = 0; mark && cluster < active; cluster += mark->stride) {
    const Bits third = op.op == isa::Op::multiply_add ? operand(op, 2, cluster) : 0;
    state_.losses[mark->sum] += isa::loss_of(op, {operand(op, 0, cluster), operand(op, 1, cluster), third});
  }
}

void WordEngine::read_round(int stream, std::span<Bits> round, StreamPorts& ports) {
  check_not_overwritten(stream);
  ports.read(stream, round);
  words_moved_[stream] += std::ssize(round);
}

void WordEngine::read_conditionally(const MicroOp& op, std::span<Bits> results, StreamPorts& ports) {
  std::vector<Bits>& words = in_hand_[op.immediate];
  for (int cluster = 0; cluster < std::ssize(results); ++cluster) {
    if (!holds(op, cluster)) continue;
    if (words.empty()) {
      words.resize(machine_.clusters.count);
      read_round(static_cast<int>(op.immediate), words, ports);
    }
    results[cluster] = words.front();
    words.erase(words.begin());
  }
}

void WordEngine::write_conditionally(const MicroOp& op, int active, StreamPorts& ports) {
  std::vector<Bits>& words = in_hand_[op.immediate];
  for (int cluster = 0; cluster < active; ++cluster) {
    if (holds(op, cluster)) words.push_back(operand(op, 1, cluster));
    if (std::ssize(words) == machine_.clusters.count) flush(static_cast<int>(op.immediate), ports);
  }
}

void WordEngine::flush(int stream, StreamPorts& ports) {
  std::vector<Bits>& words = in_hand_[stream];
  const int count = static_cast<int>(words.size());
  if (count == 0 || !code_->streams[stream].is_output) return;
  words.resize(machine_.clusters.count);
  ports.write(stream, words, count);
  words_moved_[stream] += std::ssize(words);
  words.clear();
}

void WordEngine::look_up(const MicroOp& op, std::span<Bits> results, const StreamPorts& ports) const {
  const int stream = static_cast<int>(op.immediate);
  for (int cluster = 0; cluster < std::ssize(results); ++cluster) {
    const auto index = static_cast<std::int32_t>(operand(op, 0, cluster));
    if (index >= 0 && index < streams_[stream].length) results[cluster] = ports.word_at(stream, index);
  }
}

Bits WordEngine::result_of(const MicroOp& op, int cluster, int active) const {
  const Bits first = operand(op, 0, cluster);
  switch (op.action) {
    case Action::constant: return op.immediate;
    case Action::argument: return arguments_[op.immediate];
    case Action::cluster_number: return cluster;
    case Action::exchange: {
      const int source = code_->permutations[op.immediate].source(cluster, machine_.clusters.count);
      return source < active ? operand(op, 0, source) : 0;
    }
    case Action::scratch_read: {
      const std::uint64_t address = scratchpad_address(op.immediate, first);
      const bool exists = address < static_cast<std::uint64_t>(machine_.clusters.scratchpad_words);
      return exists ? state_.scratchpad.get(address, cluster) : 0;
    }
    default:
      if (op.op == isa::Op::copy) return first;
      if (op.op == isa::Op::select)
        return operand(op, static_cast<std::uint32_t>(first) != 0 ? 1 : 2, cluster);
      return isa::evaluate(op.op, op.type, first, operand(op, 1, cluster), operand(op, 2, cluster));
  }
}

void WordEngine::write_scratchpad(const MicroOp& op, int active) {
  for (int cluster = 0; cluster < active; ++cluster) {
    const std::uint64_t address = scratchpad_address(op.immediate, operand(op, 0, cluster));
    if (address < static_cast<std::uint64_t>(machine_.clusters.scratchpad_words)) {
      state_.scratchpad.set(address, cluster, operand(op, 1, cluster));
    }
  }
}

void WordEngine::drive_buses(StreamPorts& ports) {
  const int clusters = machine_.clusters.count;
  Buses& buses = buses_after(0);
  std::span<const Bits> words = buses.words;
  for (const Result& result : buses.results) {
    for (const isa::LrfRegister& destination : result.op->destinations) {
      const int row = state_.map.of(destination);
      for (int cluster = 0; cluster < result.active; ++cluster)
        state_.registers.set(row, cluster, words[cluster]);
    }
    if (const int stream = result.op->output_stream; stream != isa::no_stream) {
      ports.write(stream, words.first(clusters), result.active);
      words_moved_[stream] += clusters;
    }
    words = words.subspan(clusters);
  }
  buses.results.clear();
  buses.words.clear();
}

/// Whether such a read gave the old word or the new would depend on how far the buffers had got.
void WordEngine::check_not_overwritten(int input) const {
  const isa::Descriptor& in = streams_[input];
  const std::int64_t begin = in.start + words_moved_[input];
  const std::int64_t end = std::min(begin + machine_.clusters.count, in.start + in.length);
  for (std::size_t output = 0; output < code_->streams.size(); ++output) {
    if (!code_->streams[output].is_output) continue;
    const isa::Descriptor& out = streams_[output];
    const std::int64_t first = std::max(begin, out.start);
    if (first >= std::min(end, out.start + std::min(out.length, words_moved_[output]))) continue;
    throw RunError(
        fmt::format("kernel '{}' reads SRF word {} through stream '{}' after writing it through '{}'\n"
                    "a kernel may overwrite only what it has already read: move the output elsewhere",
                    kernel_->name, first, code_->streams[input].name, code_->streams[output].name),
        kernel_->place);
  }
}

void WordEngine::log_use(const MicroOp& op, int active) {
  std::vector<std::int32_t> firsts(active);
  for (int cluster = 0; cluster < active; ++cluster)
    firsts[cluster] = static_cast<std::int32_t>(operand(op, 0, cluster));
  StreamLog& log = state_.logs[op.immediate];
  if (op.action == Action::read_at) {
    log.uses.push_back(indexed_use(firsts, streams_[op.immediate].length, machine_));
  } else {
    log.add_conditional(active - static_cast<int>(std::ranges::count(firsts, 0)),
                        op.action == Action::write_if, machine_.clusters.count);
  }
}

StreamMask WordEngine::next_demand() {
  if (done()) return 0;
  StreamMask mask = 0;
  for (const Result& result : buses_after(0).results) {
    if (result.op->output_stream != isa::no_stream) mask |= StreamMask{1} << result.op->output_stream;
    if (result.op->action == Action::read_at) mask |= StreamMask{1} << result.op->immediate;
  }
  for (const MicroOp& op : word().ops) {
    if (control_.active(op.stage) == 0) continue;
    if (isa::is_irregular(op.action)) log_use(op, control_.active(op.stage));
    if (op.action == Action::read || isa::is_conditional(op.action)) mask |= StreamMask{1} << op.immediate;
    if (op.action == Action::read_at) mask |= StreamMask{1} << address_bit(static_cast<int>(op.immediate));
    if (op.output_stream != isa::no_stream && latency(op) == 1) mask |= StreamMask{1} << op.output_stream;
  }
  return mask;
}

}  // namespace sf95c::sim
