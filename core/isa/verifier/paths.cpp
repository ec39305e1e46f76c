// Reaching definitions, with time. Between two blocks, all that matters of the past is which operations are
// still under way and which writes the registers may hold. Paths that agree in the first are merged. An
// innermost loop is run for each trip count up to where its endings start to repeat, and an outer loop until
// nothing new reaches its head.

#include "core/isa/verifier/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/isa/outline.h"
#include "core/isa/register_map.h"
#include "core/isa/verifier/form.h"

namespace sf95c::isa::verifier {
namespace {

/// Each loop that may be skipped while results are in flight can double the states, so there must be a bound.
constexpr std::size_t most_states = 4096;

struct Operation {
  const MicroOp* op = nullptr;
  int word = 0;
  int latency = 0;  ///< 0 if it has no result.
  int busy = 0;     ///< Cycles for which it matters to later words.
  int first_write = 0;
  std::array<int, 3> operands = {no_register, no_register, no_register};

  int end_write() const { return first_write + static_cast<int>(op->destinations.size()); }
};

struct Issued {
  int operation = 0;
  int age = 0;  ///< Cycles since its issue.
  auto operator<=>(const Issued&) const = default;
};

using UnderWay = std::vector<Issued>;

/// A flag for each write that its register may hold; then one for each register that may be unwritten.
using Held = std::vector<std::uint8_t>;
using States = std::map<UnderWay, Held>;

/// Whether it added anything.
bool merge(States& states, const UnderWay& under_way, const Held& held) {
  const auto [found, is_new] = states.try_emplace(under_way, held);
  std::uint8_t added = is_new ? 1 : 0;
  for (std::size_t index = 0; index < held.size(); ++index) {
    added |= held[index] & ~found->second[index];
    found->second[index] |= held[index];
  }
  return added != 0;
}

class PathFollower {
 public:
  PathFollower(const Microcode& microcode, const Machine& machine, ConstantTrips constant_trips)
      : code_(microcode),
        machine_(machine),
        constant_trips_(constant_trips),
        outline_(outline_of(microcode)),
        map_(machine),
        writes_to_(map_.size()),
        entries_(outline_.size()) {
    for (int word = 0; word < std::ssize(code_.words); ++word) {
      first_operation_.push_back(static_cast<int>(operations_.size()));
      for (const MicroOp& op : code_.words[word].ops) add_operation(op, word);
    }
    first_operation_.push_back(static_cast<int>(operations_.size()));
  }

  Paths run() {
    Held unwritten(paths_.writes.size(), 0);
    unwritten.resize(paths_.writes.size() + map_.size(), 1);
    for (const auto& [under_way, held] : run_block(0, {{{}, unwritten}})) finish(under_way, held);
    for (const auto& [operand, read] : unwritten_reads_) paths_.unwritten_reads.push_back(read);
    for (const auto& [word, message] : conflicts_) paths_.conflicts.push_back({word, message});
    return std::move(paths_);
  }

 private:
  void add_operation(const MicroOp& op, int word) {
    Operation added = {.op = &op, .word = word, .first_write = static_cast<int>(paths_.writes.size())};
    added.latency = drives_bus(op) ? latency(machine_, op.action, op.op, op.type) : 0;
    added.busy =
        std::max(added.latency, op.unit.kind == UnitKind::divider ? machine_.latency.divide_interval : 0);
    for (int index = 0; index < std::ssize(op.registers); ++index) {
      if (op.registers[index] != no_register) added.operands[index] = map_.of_operand(op, index);
    }
    for (const LrfRegister& place : op.destinations) {
      writes_to_[map_.of(place)].push_back(static_cast<int>(paths_.writes.size()));
      register_of_.push_back(map_.of(place));
      paths_.writes.push_back({word, &op, place});
    }
    longest_busy_ = std::max(longest_busy_, added.busy);
    operations_.push_back(added);
  }

  std::optional<std::int64_t> fixed_trips(int block) const {
    const bool is_varied = constant_trips_ == ConstantTrips::varied && outline_[block].is_loop;
    return is_varied ? std::nullopt : fixed_iterations(outline_[block].trips, machine_.clusters.count);
  }

  /// The states after the block, leaving out what earlier calls for it have already led to.
  States run_block(int index, const States& before) {
    const std::optional<std::int64_t> trips = fixed_trips(index);
    States after = trips.value_or(0) == 0 ? before : States{};
    if (trips == 0) return after;
    const Block& block = outline_[index];
    for (States entering = unseen(index, before); !entering.empty();) {
      if (block.inner.empty()) {
        for (const auto& [under_way, held] : entering) run_innermost(block, trips, under_way, held, after);
        break;
      }
      for (const int inner : block.inner) entering = run_block(inner, entering);
      for (const auto& [under_way, held] : entering) merge(after, under_way, held);
      entering = trips == 1 ? States{} : unseen(index, entering);
    }
    return after;
  }

  States unseen(int block, const States& states) {
    States result;
    for (const auto& [under_way, held] : states) {
      if (merge(entries_[block], under_way, held)) result.emplace(under_way, held);
    }
    if (entries_[block].size() <= most_states) return result;
    conflicts_.emplace(
        outline_[block].begin,
        "too many combinations of results may be in flight here to check; let them land first");
    return {};
  }

  void run_innermost(const Block& block, std::optional<std::int64_t> trips, const UnderWay& under_way,
                     const Held& held, States& after) {
    // From this many iterations on, the end of the loop depends only on which copy comes last.
    const std::int64_t settled = block.stages + block.copies() + longest_busy_ / block.interval;
    std::int64_t fewest = 1;
    std::int64_t most = settled + block.copies() - 1;
    if (trips) fewest = most = *trips <= most ? *trips : settled + (*trips - settled) % block.copies();

    // Runs of any length start alike, so each adds one group to the last, and then drains a copy.
    UnderWay running = under_way;
    Held running_held = held;
    for (std::int64_t count = 1; count <= most; ++count) {
      run_group(block, count - 1, count, running, running_held);
      if (count < fewest) continue;
      UnderWay draining = running;
      Held draining_held = running_held;
      for (std::int64_t group = count; group < block.groups(count); ++group) {
        run_group(block, group, count, draining, draining_held);
      }
      merge(after, draining, draining_held);
    }
  }

  void run_group(const Block& block, std::int64_t group, std::int64_t trips, UnderWay& under_way,
                 Held& held) {
    const int first = block.first_word(group);
    for (int word = first; word < first + block.interval; ++word) {
      for (int index = first_operation_[word]; index < first_operation_[word + 1]; ++index) {
        const std::int64_t iteration = group - operations_[index].op->stage;
        if (iteration >= 0 && iteration < trips) issue(index, under_way, held);
      }
      for (Issued& issued : under_way) {
        if (++issued.age == operations_[issued.operation].latency) land(operations_[issued.operation], held);
      }
      std::erase_if(under_way,
                    [&](Issued issued) { return issued.age >= operations_[issued.operation].busy; });
    }
  }

  void issue(int index, UnderWay& under_way, const Held& held) {
    const Operation& operation = operations_[index];
    for (int operand = 0; operand < std::ssize(operation.operands); ++operand) {
      if (operation.operands[operand] != no_register) read(index, operand, under_way, held);
    }
    for (const Issued issued : under_way) {
      const Operation& earlier = operations_[issued.operation];
      if (operation.latency > 0 && earlier.latency - issued.age == operation.latency) {
        check_landing_together(earlier, operation);
      }
      if (operation.op->unit.kind == UnitKind::divider && earlier.op->unit == operation.op->unit &&
          issued.age < machine_.latency.divide_interval) {
        conflict(operation,
                 fmt::format("it starts {} cycles after word {} started one, but a divider needs {} "
                             "(latency.divide_interval)",
                             issued.age, earlier.word, machine_.latency.divide_interval));
      }
    }
    if (operation.busy > 0) under_way.push_back({index, 0});
  }

  void read(int reader, int operand, const UnderWay& under_way, const Held& held) {
    const Operation& operation = operations_[reader];
    const int number = operation.operands[operand];
    for (const int write : writes_to_[number]) paths_.writes[write].is_read |= held[write] != 0;

    std::optional<int> in_flight_from;
    for (const Issued issued : under_way) {
      const Operation& writer = operations_[issued.operation];
      if (issued.age == 0 || issued.age >= writer.latency) continue;
      for (int write = writer.first_write; write < writer.end_write(); ++write) {
        if (register_of_[write] != number) continue;
        paths_.writes[write].read_in_flight_by = operation.word;
        in_flight_from = writer.word;
      }
    }
    if (held[paths_.writes.size() + number] == 0) return;
    const UnwrittenRead found = {operation.word, operation.op, operand_register(*operation.op, operand),
                                 in_flight_from};
    unwritten_reads_.try_emplace({reader, operand}, found);
  }

  void land(const Operation& operation, Held& held) {
    for (int write = operation.first_write; write < operation.end_write(); ++write) {
      for (const int old : writes_to_[register_of_[write]]) {
        if (held[old] != 0) paths_.writes[old].overwritten_by = operation.word;
        held[old] = 0;
      }
      held[paths_.writes.size() + register_of_[write]] = 0;
      held[write] = 1;
    }
  }

  void check_landing_together(const Operation& earlier, const Operation& later) {
    const auto both_need = [&](const std::string& what) {
      conflict(later, fmt::format("its result needs {} in the same cycle as that of {} in word {}", what,
                                  describe(*earlier.op), earlier.word));
    };
    if (earlier.op->unit == later.op->unit) both_need("the unit's bus");
    if (const int stream = later.op->output_stream;
        stream != no_stream && stream == earlier.op->output_stream) {
      both_need(fmt::format("the buffer of stream '{}'", code_.streams[stream].name));
    }
    for (const LrfRegister& place : later.op->destinations) {
      for (const LrfRegister& other : earlier.op->destinations) {
        if (place.lrf == other.lrf) both_need("the write port at " + describe(place.lrf));
      }
    }
  }

  void finish(const UnderWay& under_way, const Held& held) {
    for (const Issued issued : under_way) {
      const Operation& operation = operations_[issued.operation];
      if (issued.age >= operation.latency) continue;
      conflict(operation,
               fmt::format("its result, of latency {}, may still be in flight when the kernel ends; "
                           "add empty words",
                           operation.latency));
    }
    for (std::size_t write = 0; write < paths_.writes.size(); ++write) {
      paths_.writes[write].outlives_kernel |= held[write] != 0;
    }
  }

  void conflict(const Operation& operation, const std::string& message) {
    conflicts_.emplace(operation.word, describe(*operation.op) + ": " + message);
  }

  const Microcode& code_;
  const Machine& machine_;
  ConstantTrips constant_trips_;
  Outline outline_;
  RegisterMap map_;

  std::vector<Operation> operations_;
  std::vector<int> first_operation_;         ///< Of each word, and of the end.
  std::vector<int> register_of_;             ///< For each write.
  std::vector<std::vector<int>> writes_to_;  ///< For each register.
  int longest_busy_ = 0;

  std::vector<States> entries_;  ///< What has reached the first word of each block.
  std::set<std::pair<int, std::string>> conflicts_;
  std::map<std::pair<int, int>, UnwrittenRead> unwritten_reads_;
  Paths paths_;
};

}  // namespace

Paths follow_paths(const Microcode& microcode, const Machine& machine, ConstantTrips constant_trips) {
  return PathFollower(microcode, machine, constant_trips).run();
}

}  // namespace sf95c::isa::verifier
