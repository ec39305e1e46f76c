#include "imagine_sim/checks/stream_checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

using Kind = Command::Kind;

/// The list is in the order of its names.
bool is_listed(const Command& earlier, const std::vector<TagValue>& list) {
  for (const TagValue& carried : earlier.tags) {
    for (auto each = std::ranges::lower_bound(list, carried.name, {}, &TagValue::name);
         each != list.end() && each->name == carried.name; ++each) {
      if (!each->index || each->index == carried.index) return true;
    }
  }
  return false;
}

std::vector<TagValue> by_name(std::vector<TagValue> list) {
  std::ranges::sort(list, {}, &TagValue::name);
  return list;
}

bool completes_at_issue(Kind kind) {
  return kind != Kind::load && kind != Kind::store && kind != Kind::load_microcode &&
         kind != Kind::run_kernel;
}

}  // namespace

StreamChecker::StreamChecker(const isa::Program& program, const Machine& machine)
    : program_(program), finder_(program, machine) {}

void StreamChecker::sends(const Command& command) {
  ++serial_;
  if (command.kind == Kind::barrier) return drains();  // no later instruction can tell the two apart
  Instruction instruction = {command, finder_.find(command), knowledge_at_issue(command)};
  if (instruction.effects.memory.lacks_indices()) {
    instruction.moved = std::make_shared<checks::MemoryFootprint>(instruction.effects.memory);
    awaiting_indices_[serial_] = instruction.moved;
  }
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    if (!instruction.known.complete[age]) check_against(instruction, age);
  }

  note_transfer(instruction.effects);
  recent_.push_front(std::move(instruction));
  if (recent_.size() > window) recent_.pop_back();
  known_.issued <<= 1;
  known_.complete <<= 1;
  if (command.has_answer()) learn(known_, 0, true);
  if (++sent_ % window == 0) list_transfers();
}

void StreamChecker::takes_indices(std::int64_t serial, std::vector<std::int32_t> indices) {
  const auto awaited = awaiting_indices_.extract(serial);
  if (awaited.empty()) return;
  awaited.mapped()->set_indices(std::move(indices));
  std::erase_if(suspicions_, [&](const Suspicion& each) {
    return are_apart_in_memory(each.earlier, each.later, each.age);
  });
}

void StreamChecker::drains() {
  recent_.clear();
  known_ = {};
  list_transfers();
}

void StreamChecker::accesses(isa::Address address, std::int64_t bytes, bool writes) {
  const checks::Range range = {address, address + bytes};
  if (!(writes ? transferred_ : stored_).touches(range)) return;
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    if (known_.complete[age]) continue;
    const checks::Effects& effects = recent_[age].effects;
    if ((writes || effects.writes_memory) && !(effects.memory.hull() & range).empty())
      learn(known_, age, true);
  }
  list_transfers();
}

/// Adds that the instruction has issued or is complete, and all that was so when it issued.
void StreamChecker::learn(Knowledge& known, std::size_t age, bool is_complete) const {
  const Instruction& instruction = recent_[age];
  known.issued |= instruction.known.issued << (age + 1);
  known.complete |= instruction.known.complete << (age + 1);
  known.issued.set(age);
  if (is_complete || completes_at_issue(instruction.command.kind)) known.complete.set(age);
}

StreamChecker::Knowledge StreamChecker::knowledge_at_issue(const Command& command) const {
  Knowledge known = known_;
  const std::vector<TagValue> after_completion = by_name(command.after_completion);
  const std::vector<TagValue> after_issue = by_name(command.after_issue);
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    if (known.complete[age]) continue;
    const Command& earlier = recent_[age].command;
    if (is_listed(earlier, after_completion)) {
      learn(known, age, true);
    } else if (!known.issued[age] && is_listed(earlier, after_issue)) {
      learn(known, age, false);
    }

    // Only one kernel runs at a time.
    if (command.kind == Kind::run_kernel && earlier.kind == Kind::run_kernel && known.issued[age]) {
      known.complete.set(age);
    }
  }
  return known;
}

/// False if it is too early to tell. Objects if they meet.
bool StreamChecker::are_apart_in_memory(const Instruction& earlier, const Instruction& later,
                                        std::size_t age) const {
  if (earlier.memory().lacks_indices() || later.memory().lacks_indices())
    return (earlier.memory().hull() & later.memory().hull()).empty();
  if (const std::optional<isa::Address> address = earlier.memory().shared_address(later.memory()))
    object(earlier, later, age, fmt::format("memory address {}", *address), false);
  return true;
}

void StreamChecker::check_against(const Instruction& later, std::size_t age) {
  const Instruction& earlier = recent_[age];
  if ((earlier.effects.writes_memory || later.effects.writes_memory) &&
      !are_apart_in_memory(earlier, later, age))
    suspicions_.push_back({earlier, later, age});
  for (const checks::Use& first : earlier.effects.uses) {
    if (first.ends_at_issue() && later.known.issued[age]) continue;
    for (const checks::Use& second : later.effects.uses) {
      const checks::Range shared = first.range & second.range;
      if (first.space == second.space && (first.writes || second.writes) && !shared.empty()) {
        object(earlier, later, age, name_of(first.space, shared), first.ends_at_issue());
      }
    }
  }
}

void StreamChecker::object(const Instruction& earlier, const Instruction& later, std::size_t age,
                           const std::string& what, bool needs_issue) const {
  throw RunError(fmt::format("missing dependence: {} does not wait for {} to {}\n"
                             "both use {}, and one of them writes; they are sent {} instruction{} apart\n"
                             "give the earlier one a tag, and name that in the later one's '{}' list",
                             checks::describe(later.command, program_),
                             checks::describe(earlier.command, program_), needs_issue ? "issue" : "complete",
                             what, age + 1, age == 0 ? "" : "s", needs_issue ? "after_issue" : "after"),
                 later.command.place);
}

void StreamChecker::note_transfer(const checks::Effects& effects) {
  transferred_.add(effects.memory.hull());
  if (effects.writes_memory) stored_.add(effects.memory.hull());
}

void StreamChecker::list_transfers() {
  transferred_ = {};
  stored_ = {};
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    if (!known_.complete[age]) note_transfer(recent_[age].effects);
  }
}

}  // namespace sf95c::sim
