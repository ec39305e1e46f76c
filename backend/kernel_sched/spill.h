#pragma once

// Takes values out of the LRFs: a constant is made again at each use, and anything else goes through the
// scratchpad.

#include <set>
#include <vector>

#include "backend/kernel_sched/blocks.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

class Spiller {
 public:
  /// Spills go to the top of the scratchpad, and no lower than `free_scratchpad`.
  Spiller(Blocks& kernel, const Machine& machine, int free_scratchpad);

  int free_words() const { return std::max(0, end_word_ - lowest_word_); }
  bool has_scratchpad() const { return free_words() > 0; }

  /// For each value and cell, a relative cost of each read once it is spilled; 0 if it cannot be.
  std::vector<int> costs() const;

  /// False if the scratchpad is too small.
  [[nodiscard]] bool spill(const std::set<Value>& victims);

 private:
  void spill_cell(Value cell);
  void spill_value(Value value);
  bool can_repeat(const Step& definition) const;
  void repeat_at_uses(Value value, Step again);
  bool assign_addresses();

  Blocks& kernel_;
  int lowest_word_;
  int end_word_;
  int slots_ = 0;
  std::set<Value> minimal_;  ///< Values that already live as briefly as they can.
};

}  // namespace sf95c::sched
