#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <memory>

#include "imagine_sim/checks/effects.h"

namespace sf95c::sim {

/// Watches the commands in the order in which the host sends them, and objects to what could go wrong under
/// some timing, whether or not it does in this run. It shares no logic with the controller.
///
/// For each instruction it works out which earlier ones are sure to have issued, and which to be complete,
/// when it issues: by its dependences, theirs in turn, barriers and the host's waits. It must conflict with
/// none of the others.
class StreamChecker {
 public:
  /// Each instruction is compared with so many before it.
  static constexpr std::size_t window = 1024;

  StreamChecker(const isa::Program& program, const Machine& machine);

  /// Throws `RunError`.
  void sends(const Command& command);

  /// As an `IndexWatcher`. Throws `RunError` if the indices show that a dependence was missing.
  void takes_indices(std::int64_t serial, std::vector<std::int32_t> indices);

  /// The host has waited for every instruction.
  void drains();

  /// The host has waited for every transfer that could stand in the way of the access.
  void accesses(isa::Address address, std::int64_t bytes, bool writes);

  /// While this is false, the checker need not hear of accesses.
  bool watches_memory() const { return !transferred_.empty(); }

 private:
  /// Bit n is for the instruction with n others between it and the one that has this knowledge.
  struct Knowledge {
    std::bitset<window> issued;
    std::bitset<window> complete;
  };

  struct Instruction {
    Command command;
    checks::Effects effects;
    Knowledge known;  ///< When it issues.

    /// Of an indexed transfer: `effects.memory`, which is given the indices when it issues.
    std::shared_ptr<checks::MemoryFootprint> moved;

    const checks::MemoryFootprint& memory() const { return moved ? *moved : effects.memory; }
  };

  /// Two transfers that nothing orders, and that may meet. Indices that are yet to come will tell.
  struct Suspicion {
    Instruction earlier;
    Instruction later;
    std::size_t age = 0;
  };

  void learn(Knowledge& known, std::size_t age, bool is_complete) const;
  Knowledge knowledge_at_issue(const Command& command) const;
  void check_against(const Instruction& later, std::size_t age);
  bool are_apart_in_memory(const Instruction& earlier, const Instruction& later, std::size_t age) const;
  [[noreturn]] void object(const Instruction& earlier, const Instruction& later, std::size_t age,
                           const std::string& what, bool needs_issue) const;
  void note_transfer(const checks::Effects& effects);
  void list_transfers();

  const isa::Program& program_;
  checks::EffectFinder finder_;
  std::deque<Instruction> recent_;  ///< The latest first.
  Knowledge known_;                 ///< Of whatever the host sends next.
  std::size_t sent_ = 0;            ///< Without the barriers.
  std::int64_t serial_ = 0;
  std::map<std::int64_t, std::shared_ptr<checks::MemoryFootprint>> awaiting_indices_;  ///< By serial.
  std::vector<Suspicion> suspicions_;

  // At least the bytes that are covered by the transfers, and the stores, not known to be complete.
  checks::RangeSet transferred_;
  checks::RangeSet stored_;
};

}  // namespace sf95c::sim
