#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/isa/operation.h"
#include "imagine_sim/dram_geometry.h"

namespace sf95c::sim {

/// How an address generator learns that the DRAM has served one read, or all the writes of a store.
struct Receipt {
  std::int64_t unserved = 0;
  DramCycles last_column = 0;  ///< The cycle of the latest column command.
  isa::Bits value = 0;         ///< Of a read, in the reference engine.

  void sign(DramCycles column) {
    --unserved;
    last_column = std::max(last_column, column);
  }
};

/// An access on its way from an address generator to the DRAM.
struct DramRequest {
  Receipt* receipt = nullptr;

  // Only the reference engine moves values with its requests.
  isa::Address address = 0;
  isa::Bits value = 0;
  int bytes = 0;
  bool is_write = false;
};

/// A channel's waiting requests. Those for one row in one direction are equal to every scheduler and so leave
/// in order: they form a line, and a decision looks only at the head of each line.
class RequestQueue {
 public:
  struct Line {
    std::int64_t page = 0;
    std::int64_t age = 0;  ///< Of its head; a smaller number is older.
    std::int64_t lowest_word = 0;
    std::int64_t highest_word = 0;
    int bank = 0;
    int head = 0;
    int tail = 0;
    bool is_write = false;
  };

  explicit RequestQueue(int entries) : slots_(entries) {
    for (int slot = 0; slot < entries; ++slot) slots_[slot].next = slot + 1;
  }

  int size() const { return size_; }
  const std::vector<Line>& lines() const { return lines_; }

  /// Adds a request, which the caller then fills in. It may have begun a new line, which is then the last.
  DramRequest& push(const DramLocation& location, bool is_write) {
    const int number = free_;
    Slot& slot = slots_[number];
    free_ = slot.next;
    ++size_;
    slot.word = location.word;
    slot.age = arrivals_++;
    slot.after = none;

    Line* own = nullptr;
    for (Line& line : lines_) {
      if (line.page != location.page) continue;
      if (line.is_write == is_write) {
        own = &line;
      } else if (may_hold(line, location.word)) {
        wait_for_same_word(slot, line);
      }
    }
    if (own == nullptr) {
      lines_.push_back(
          {location.page, slot.age, location.word, location.word, location.bank, number, number, is_write});
      return slot.request;
    }
    slots_[own->tail].next = number;
    own->tail = number;
    own->lowest_word = std::min(own->lowest_word, location.word);
    own->highest_word = std::max(own->highest_word, location.word);
    return slot.request;
  }

  /// Whether the line's head waits for an older access to its address in the other direction.
  bool is_held(const Line& line) const {
    const Slot& head = slots_[line.head];
    return head.after != none && slots_[head.after].age < head.age;
  }

  /// False if no request is for the word.
  bool may_hold(std::int64_t word) const {
    return std::ranges::any_of(lines_, [word](const Line& line) { return may_hold(line, word); });
  }

  const DramRequest& head(int line) const { return slots_[lines_[line].head].request; }

  /// Returns whether the line is left. If not, another may have taken its number.
  bool pop(int number) {
    Line& line = lines_[number];
    const int slot = line.head;
    const bool is_last = slot == line.tail;
    line.head = slots_[slot].next;
    slots_[slot].next = free_;
    slots_[slot].age = vacant;
    free_ = slot;
    --size_;
    if (is_last) {
      line = lines_.back();
      lines_.pop_back();
    } else {
      line.age = slots_[line.head].age;
    }
    return !is_last;
  }

 private:
  static constexpr int none = -1;
  static constexpr std::int64_t vacant = std::numeric_limits<std::int64_t>::max();

  struct Slot {
    DramRequest request;
    std::int64_t word = 0;
    std::int64_t age = vacant;
    int next = none;   ///< In its line, or among the free slots.
    int after = none;  ///< The slot that it waits for, until that is vacant or holds a younger request.
  };

  static bool may_hold(const Line& line, std::int64_t word) {
    return word >= line.lowest_word && word <= line.highest_word;
  }

  void wait_for_same_word(Slot& slot, const Line& line) const {
    for (int other = line.head;; other = slots_[other].next) {
      if (slots_[other].word == slot.word) slot.after = other;
      if (other == line.tail) return;
    }
  }

  std::vector<Slot> slots_;
  std::vector<Line> lines_;
  int free_ = 0;
  int size_ = 0;
  std::int64_t arrivals_ = 0;
};

}  // namespace sf95c::sim
