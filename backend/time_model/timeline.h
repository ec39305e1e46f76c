#pragma once

// When stream instructions start and end, given how long each takes. An instruction starts once the host has
// sent it, those that it depends on are done, and its unit is free. No data moves, and no cycle is stepped.

#include <deque>
#include <optional>
#include <vector>

#include "backend/time_model/model.h"
#include "core/isa/bytecode.h"

namespace sf95c::plan {

class Timeline {
 public:
  enum class Unit { controller, generator, clusters };

  struct Instruction {
    Unit unit = Unit::controller;
    double cycles = 0;  ///< Of a transfer, those before its words.
    double words = 0;   ///< Through the memory, or for a kernel through the SRF's port.
    AccessPattern pattern;
    ir::VariableId array = ir::no_variable;
    std::optional<std::int64_t> address;  ///< In words from the start of the array.

    double span = 0;        ///< The words of memory from its first to its last.
    double port_words = 1;  ///< Those of the SRF, with its padding, for each that a transfer moves.
  };

  explicit Timeline(Model& model) : model_(model), machine_(model.machine) {}

  /// How many iterations of the loops around it the host's present work stands for. Each stretch of time
  /// counts as often as the oldest instruction in the scoreboard.
  double weight = 1;

  void work(double host_cycles);

  /// The indices of its tags are among the registers.
  void send(const Instruction& instruction, const isa::Ordering& ordering,
            const std::vector<Value>& registers);

  /// The host waits for the last instruction.
  void await_answer();

  /// The host waits for the stores whose range may hold a word of the array, and before it writes for the
  /// loads too.
  void await_word(ir::VariableId array, std::optional<std::int64_t> word, bool writes);

  /// Waits for all, and gives the cycles since the start.
  double finish();

 private:
  struct Entry {
    int unmet = 0;  ///< Dependences.
    bool is_issued = false;
    Instruction what;
    double weight = 1;
    double sent_at = 0;
    std::int64_t serial = 0;
    std::vector<Entry*> await_issue;  ///< Later ones.
    std::vector<Entry*> await_completion;
    double speed = 1;  ///< Words, or for a kernel cycles, in a cycle.
    double moved = 0;
  };

  /// An instruction with a tag. It is complete once its entry has another serial number.
  struct Carrier {
    std::int64_t index = 0;
    std::int64_t serial = 0;
    Entry* entry = nullptr;

    bool is_complete() const { return entry->serial != serial; }
  };

  Entry& admit();
  void await(const isa::Tag& tag, const std::vector<Value>& registers, std::vector<Entry*> Entry::*list,
             Entry& entry);
  void issue();
  void complete(Entry* entry);
  template <class Test>
  void run_while(Test&& is_in_the_way);
  void wait();
  double step(double at_most);
  void pick();
  void set_speeds();
  std::optional<std::int64_t> gap_between(const Entry& first, const Entry& second, int side) const;

  Model& model_;
  const Machine& machine_;
  std::deque<Entry> entries_;
  std::vector<Entry*> unused_;
  std::vector<Entry*> scoreboard_;              ///< The oldest first.
  std::vector<Entry*> running_;                 ///< Likewise.
  std::vector<std::vector<Carrier>> carriers_;  ///< By the name of the tag.
  std::vector<AccessPattern> patterns_;
  std::int64_t sent_ = 0;
  Entry* issuing_ = nullptr;
  bool may_be_ready_ = false;  ///< Something has happened since `pick` found nothing.
  double issue_left_ = 0;
  bool speeds_are_set_ = false;
  double total_ = 0;

  /// The host's own weighted time. Samples that it sends during one long wait would otherwise seem free.
  double host_total_ = 0;

  /// The memory's, likewise: a transfer may run while an older sample of less weight sets the count.
  double memory_total_ = 0;
};

}  // namespace sf95c::plan
