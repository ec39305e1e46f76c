#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "core/isa/operation.h"
#include "core/isa/transfer.h"
#include "core/machine/address_map.h"
#include "imagine_sim/dram_command.h"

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

/// The contents of a burst, in the reference engine.
struct BurstData {
  static constexpr int mask_bytes = 4;
  std::vector<std::byte> bytes;
  std::uint64_t mask = 0;  ///< Of a write: a bit for each `mask_bytes` that it changes.
};

/// An access on its way from an address generator to the DRAM.
struct DramRequest {
  Receipt* receipt = nullptr;

  // Only the reference engine moves values with its requests.
  isa::Address address = 0;
  isa::Bits value = 0;
  int bytes = 0;
  bool is_write = false;
  std::shared_ptr<BurstData> burst;  ///< In place of `value`.
};

/// A channel's waiting requests. Those for one row in one direction are equal to every scheduler and so leave
/// in order: they form a line, and a decision looks only at the head of each line.
class RequestQueue {
 public:
  struct Line {
    std::int64_t page = 0;
    std::int64_t age = 0;  ///< Of its head; a smaller number is older.
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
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
    slot.access = location.access;
    slot.age = arrivals_++;
    slot.after = none;

    Line* own = nullptr;
    for (Line& line : lines_) {
      if (line.page != location.page) continue;
      if (line.is_write == is_write) {
        own = &line;
      } else if (may_hold(line, location.access)) {
        wait_for_same_access(slot, line);
      }
    }
    if (own == nullptr) {
      lines_.push_back({location.page, slot.age, location.access, location.access, location.bank, number,
                        number, is_write});
      return slot.request;
    }
    slots_[own->tail].next = number;
    own->tail = number;
    own->lowest = std::min(own->lowest, location.access);
    own->highest = std::max(own->highest, location.access);
    return slot.request;
  }

  /// Whether the line's head waits for an older access to its address in the other direction.
  bool is_held(const Line& line) const {
    const Slot& head = slots_[line.head];
    return head.after != none && slots_[head.after].age < head.age;
  }

  /// False if no request is for that word or burst.
  bool may_hold(std::int64_t access) const {
    return std::ranges::any_of(lines_, [access](const Line& line) { return may_hold(line, access); });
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
    std::int64_t access = 0;
    std::int64_t age = vacant;
    int next = none;   ///< In its line, or among the free slots.
    int after = none;  ///< The slot that it waits for, until that is vacant or holds a younger request.
  };

  static bool may_hold(const Line& line, std::int64_t access) {
    return access >= line.lowest && access <= line.highest;
  }

  void wait_for_same_access(Slot& slot, const Line& line) const {
    for (int other = line.head;; other = slots_[other].next) {
      if (slots_[other].access == slot.access) slot.after = other;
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
