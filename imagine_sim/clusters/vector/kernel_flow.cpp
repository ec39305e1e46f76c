#include "imagine_sim/clusters/vector/kernel_flow.h"

#include <limits>

namespace sf95c::sim {
namespace {

/// Follows the results that are in flight from one block to the next.
class BoundaryChecker {
 public:
  BoundaryChecker(const KernelFlow& kernel, int clusters)
      : kernel_(kernel), clusters_(clusters), entries_(kernel.outline.size()) {}

  bool is_clean() { return after(0, {}).empty() && !is_overtaken_; }

 private:
  /// For a register, or the complement of a stream's number, the most cycles until a write to it lands.
  using InFlight = std::map<int, std::int64_t>;

  /// Whether it added anything.
  static bool note(InFlight& in_flight, int target, std::int64_t cycles) {
    if (cycles <= 0 || in_flight[target] >= cycles) return false;
    in_flight[target] = cycles;
    return true;
  }

  static bool merge(InFlight& in_flight, const InFlight& more) {
    bool added = false;
    for (const auto& [target, cycles] : more) added |= note(in_flight, target, cycles);
    return added;
  }

  InFlight after(int index, const InFlight& before) {
    const isa::Block& block = kernel_.outline[index];
    const std::optional<std::int64_t> trips = isa::fixed_iterations(block.trips, clusters_);
    if (trips == 0) return before;
    InFlight result;
    if (block.inner.empty()) {
      result =
          after_words(block, kernel_.blocks[index], before, block.groups(trips.value_or(1)) * block.interval);
    } else {
      merge(entries_[index], before);
      do {
        result = entries_[index];
        for (const int inner : block.inner) result = after(inner, result);
      } while (trips != 1 && merge(entries_[index], result));
    }
    if (!trips) merge(result, before);
    return result;
  }

  InFlight after_words(const isa::Block& block, const Dataflow& flow, const InFlight& before,
                       std::int64_t least_cycles) {
    InFlight result;
    for (const auto& [target, cycles] : before) {
      is_overtaken_ |= is_used_within(block, flow, target, cycles);
      note(result, target, cycles - least_cycles);
    }
    const int length = block.stages * block.interval;
    for (const auto& [number, writes] : flow.writes) {
      for (const RegisterWrite& write : writes) note(result, number, write.lands - length);
    }
    for (int stream = 0; stream < std::ssize(flow.stream_uses); ++stream) {
      for (const StreamUse& use : flow.stream_uses[stream]) note(result, ~stream, use.lands - length);
    }
    return result;
  }

  static bool is_used_within(const isa::Block& block, const Dataflow& flow, int target, std::int64_t cycles) {
    if (target < 0)
      return !flow.stream_uses[~target].empty() && flow.stream_uses[~target].front().lands <= cycles;
    const auto read = flow.first_reads.find(target);
    if (read != flow.first_reads.end() && read->second < cycles) return true;
    const auto writes = flow.writes.find(target);
    return writes != flow.writes.end() &&
           std::ranges::any_of(writes->second, [&](const RegisterWrite& write) {
             return write.residue * block.interval + write.lands <= cycles;
           });
  }

  const KernelFlow& kernel_;
  int clusters_;
  std::vector<InFlight> entries_;
  bool is_overtaken_ = false;
};

std::vector<int> inputs_of(const Dataflow& flow) {
  std::vector<int> inputs;
  for (const Node& node : flow.nodes) {
    if (node.kind == Node::Kind::entry) inputs.push_back(static_cast<int>(node.immediate));
    inputs.insert(inputs.end(), node.first_registers.begin(), node.first_registers.end());
  }
  return inputs;
}

/// What a loop writes counts only for the rest of that iteration, as the loop may be skipped or masked.
void add_inputs(const KernelFlow& kernel, int index, RegisterSet& written, RegisterSet& inputs) {
  const isa::Block& block = kernel.outline[index];
  for (const int number : inputs_of(kernel.blocks[index])) {
    if (!written[number]) inputs[number] = true;
  }
  RegisterSet written_inside = written;
  for (const int inner : block.inner) add_inputs(kernel, inner, written_inside, inputs);
  if (block.is_loop) return;
  for (const auto& [number, writes] : kernel.blocks[index].writes) written[number] = true;
}

/// In rounds written less rounds read. Nested trip counts can multiply to more than an integer holds.
struct Lead {
  double most = -std::numeric_limits<double>::infinity();
  double at_end = 0;
  std::optional<double> most_while_reading;  ///< Up to the last read, if there is one.
};

Lead lead_in_iteration(const isa::Block& block, const Dataflow& flow, int input, int output) {
  const std::vector<StreamUse>& reads = flow.stream_uses[input];
  const std::vector<StreamUse>& writes = flow.stream_uses[output];
  Lead lead = {.at_end = static_cast<double>(std::ssize(writes) - std::ssize(reads))};
  for (int rank = 0; rank < std::ssize(writes); ++rank) {
    // A read that comes whole intervals after the write has yet to happen for earlier iterations too.
    int ahead = rank + 1;
    for (const StreamUse& read : reads) {
      ahead -= std::min(1, floor_divide(writes[rank].issues - read.issues, block.interval) + 1);
    }
    lead.most = std::max<double>(lead.most, ahead);
  }
  if (!reads.empty()) lead.most_while_reading = lead.most;
  return lead;
}

Lead lead_in(const KernelFlow& kernel, std::span<const Trips> trips, int index, int input, int output) {
  if (trips[index].count == 0) return {};
  const isa::Block& block = kernel.outline[index];
  Lead each = block.inner.empty() ? lead_in_iteration(block, kernel.blocks[index], input, output) : Lead{};
  for (const int inner : block.inner) {
    const Lead next = lead_in(kernel, trips, inner, input, output);
    if (next.most_while_reading)
      each.most_while_reading = std::max(each.most, each.at_end + *next.most_while_reading);
    each.most = std::max(each.most, each.at_end + next.most);
    each.at_end += next.at_end;
  }
  const auto count = static_cast<double>(trips[index].count);
  const double most = each.most + std::max(0.0, (count - 1) * each.at_end);
  return {most, count * each.at_end, each.most_while_reading && count > 1 ? most : each.most_while_reading};
}

}  // namespace

std::optional<KernelFlow> recover_kernel(const isa::Microcode& microcode, const isa::RegisterMap& map,
                                         const Machine& machine) {
  KernelFlow kernel = {isa::outline_of(microcode), {}};
  for (const isa::Block& block : kernel.outline) {
    const bool has_words = block.inner.empty() && block.begin < block.end;
    std::optional<Dataflow> flow = has_words ? recover_dataflow(microcode, block, map, machine) : Dataflow{};
    if (!flow) return std::nullopt;
    kernel.blocks.push_back(std::move(*flow));
  }
  if (!BoundaryChecker(kernel, machine.clusters.count).is_clean()) return std::nullopt;
  return kernel;
}

void add_block_inputs(const KernelFlow& kernel, RegisterSet& registers) {
  for (const Dataflow& flow : kernel.blocks) {
    for (const int number : inputs_of(flow)) registers[number] = true;
  }
}

void add_kernel_inputs(const KernelFlow& kernel, RegisterSet& registers) {
  RegisterSet written(registers.size());
  add_inputs(kernel, 0, written, registers);
}

double lead_of_writes(const KernelFlow& kernel, std::span<const Trips> trips, int input, int output) {
  return lead_in(kernel, trips, 0, input, output).most_while_reading.value_or(Lead{}.most);
}

}  // namespace sf95c::sim
