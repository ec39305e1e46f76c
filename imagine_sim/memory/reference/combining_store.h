#pragma once

#include <algorithm>
#include <deque>

#include "imagine_sim/memory/reference/request.h"

namespace sf95c::sim::reference {

/// The words of an adding store between their address generator and the DRAM. They are added in their order.
/// Of those that are here for one address at a time, only the first reads it and only the last writes it.
class CombiningStore {
 public:
  struct Entry {
    isa::Address address = 0;
    DramLocation location;
    isa::Bits addend = 0;
    /// Of its read. If it has none, the entry before it for that address leaves its sum here.
    Receipt receipt = {.unserved = 1};
    bool reads = true;
    Cycles passed_at = 0;  ///< When that sum came.
    Entry* successor = nullptr;
  };

  std::int64_t size() const { return std::ssize(entries_); }
  bool is_empty() const { return entries_.empty(); }

  /// The last entry for the address, or null.
  Entry* find(isa::Address address) {
    const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), address, &Entry::address);
    return found == entries_.rend() ? nullptr : &*found;
  }

  /// `predecessor` is what `find` gave.
  Entry& add(const Entry& entry, Entry* predecessor) {
    Entry& added = entries_.emplace_back(entry);
    added.reads = predecessor == nullptr;
    if (predecessor != nullptr) predecessor->successor = &added;
    return added;
  }

  const Entry& oldest() const { return entries_.front(); }

  /// Removes the oldest entry.
  void retire(isa::Bits sum, Cycles now) {
    if (Entry* const next = entries_.front().successor) {
      next->receipt.value = sum;
      next->passed_at = now;
    }
    entries_.pop_front();
  }

 private:
  std::deque<Entry> entries_;  ///< They keep their addresses, which receipts and successors rely on.
};

}  // namespace sf95c::sim::reference
