#pragma once

// When stream instructions start and end, given how long each takes. An instruction starts once the host has
// sent it, those that it depends on are done, and its unit is free. No data moves, and no cycle is stepped.

#include <boost/container/small_vector.hpp>
#include <deque>
#include <optional>
#include <vector>

#include "backend/time_model/model.h"

namespace sf95c::plan {

class Timeline {
 public:
  template <class T>
  using Few = boost::container::small_vector<T, 8>;

  enum class Unit { controller, generator, clusters };

  struct Words {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    bool are_written = false;
  };

  struct Instruction {
    Unit unit = Unit::controller;
    double cycles = 0;  ///< Of a transfer, those before its words.
    double words = 0;   ///< Through the memory, or for a kernel through the SRF's port.
    AccessPattern pattern;
    ir::VariableId array = ir::no_variable;
    std::optional<std::int64_t> address;  ///< In words from the start of the array.

    double span = 0;  ///< The words of memory from its first to its last.

    Few<Words> srf;
    Few<int> reads;  ///< Registers, of all files in one numbering.
    Few<int> writes;
    std::int64_t tag = 0;
    Few<std::int64_t> awaited;  ///< The tags of others that must be complete.
    bool keeps_order = false;   ///< It issues after those with its own tag.
    std::int64_t beat = 0;  ///< In lockstep: it waits for kernels, and for all that have a lower one but 0.
  };

  explicit Timeline(Model& model) : model_(model), machine_(model.machine) {}

  /// How many iterations of the loops around it the host's present work stands for. Each stretch of time
  /// counts as often as the oldest instruction in the scoreboard.
  double weight = 1;

  void work(double host_cycles);
  void send(const Instruction& instruction);

  /// The same for one that only writes a register.
  void send_write(int number);

  /// The host waits for the last instruction.
  void await_answer();

  /// The host waits for the stores whose range may hold a word of the array, and before it writes for the
  /// loads too.
  void await_word(ir::VariableId array, std::optional<std::int64_t> word, bool writes);

  /// Waits for all, and gives the cycles since the start.
  double finish();

 private:
  struct Entry {
    // A bit for each register, of which several may share one. They rule most dependences out at once.
    __uint128_t read_bits = 0;
    __uint128_t written_bits = 0;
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

  Entry& admit();
  void enter(Entry& entry);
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
  std::vector<Entry*> scoreboard_;  ///< The oldest first.
  std::vector<Entry*> running_;     ///< Likewise.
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
