#pragma once

#include <string>
#include <vector>

#include "imagine_sim/clocks.h"
#include "imagine_sim/memory/reference/burst_buffer.h"
#include "imagine_sim/memory/reference/combining_store.h"
#include "imagine_sim/memory/reference/request.h"
#include "imagine_sim/memory/transfer.h"
#include "imagine_sim/srf/srf_port.h"

namespace sf95c::sim::reference {

/// Runs one transfer: it makes the addresses, and its reorder buffer puts the loaded words into
/// the stream buffer in their order.
class AddressGenerator {
 public:
  AddressGenerator(const Machine& machine, int number, SrfPort& port);

  void start(const Transfer& transfer);

  bool is_store() const { return transfer_.is_store; }
  bool adds() const { return transfer_.adds.has_value(); }

  /// Of a load: passes the oldest word on, if it has arrived. Returns whether it has.
  bool deliver(Cycles now) {
    Entry& entry = reorder_[delivered_ & ring_mask_];
    if (!has_arrived(entry.receipt, now) || !data_.can_reach(entry.end)) return false;
    put_word(entry.receipt.value, entry.end);
    entry.receipt.unserved = 1;
    ++delivered_;
    port_.pass(data_, entry.end);
    return true;
  }

  /// Whether it has an address for this cycle, and the word to store or an entry for the word to load.
  bool has_request() {
    if (!has_address_ && (cursor_.done() || !take_index())) return false;
    return is_store() ? data_.can_reach(position_ + 1) : requested_ - delivered_ < entries_;
  }

  isa::Address address() const { return address_; }
  const DramLocation& location() const { return location_; }
  DramRequest request();

  /// A channel has accepted the request.
  void next_request() {
    next_element();
    if (is_store()) {
      ++writes_.unserved;
      port_.pass(data_, position_);
    } else {
      reorder_[requested_++ & ring_mask_].end = position_;
    }
  }

  // With bursts, in place of `deliver`, `request` and `next_request`.

  using Burst = BurstBuffer::Burst;
  bool deliver_from_burst(Cycles now);

  /// The burst that the next word can join, or null.
  Burst* burst_in_hand() { return bursts_.find(location_); }

  /// Of a load: gives the next word's burst an entry. Returns its read.
  DramRequest open_burst();
  void load_from(const Burst& burst);

  /// Of a store: the burst that must be written before it can go on, or null.
  Burst* burst_to_write();
  DramRequest close_burst(Burst& burst);
  void store_in_burst();

  // An adding store.

  /// The oldest word in the combining store, once it has been added to its element.
  const CombiningStore::Entry* finished_sum(Cycles now) const;

  /// Takes that word out. Gives the write of its sum, which is wanted unless it has a successor.
  DramRequest retire_sum(Cycles now);

  bool has_addend() { return sums_.size() < entries_ && has_request(); }
  CombiningStore::Entry* sum_in_hand() { return sums_.find(address_); }

  /// Moves the next word into the combining store. Gives the read that is wanted if it has no predecessor.
  DramRequest take_addend(CombiningStore::Entry* predecessor);

  bool is_finished(Cycles now) const {
    return cursor_.done() && data_.is_finished() && sums_.is_empty() && (!is_store() || bursts_.is_empty()) &&
           has_crossed_bus(writes_, write_delay_, now - way_out_);
  }

  /// For a report of deadlock.
  std::string waits_for() const;

 private:
  /// One that is not in use is unserved.
  struct Entry {
    Receipt receipt = {.unserved = 1};
    std::int64_t end = 0;  ///< The stream position after the word and any padding that follows it.
  };

  /// Where an entry's word comes from, with bursts.
  struct Source {
    const Burst* burst = nullptr;
    isa::Address address = 0;
  };

  /// Whether the DRAM's data bus has carried all of its words by that core cycle.
  bool has_crossed_bus(const Receipt& receipt, DramCycles delay, Cycles cycle) const {
    return receipt.unserved == 0 && clocks_.has_begun(receipt.last_column + delay, cycle);
  }
  bool has_arrived(const Receipt& read, Cycles now) const {
    return has_crossed_bus(read, read_delay_, now - round_trip_);
  }
  void next_element() {
    cursor_.next();
    find_address();
  }

  void find_address();
  void set_address(std::int64_t record_number);
  bool take_index();
  void put_word(isa::Bits value, std::int64_t end);

  SrfPort& port_;
  StreamBuffer& data_;
  StreamBuffer& index_;
  int entries_;
  Clocks clocks_;
  AddressMap map_;
  DramCycles read_delay_;  ///< From a column command to the end of its data.
  DramCycles write_delay_;

  // The pipeline's delay is charged after the channel, which shifts every channel's time alike.
  Cycles round_trip_;
  Cycles way_out_;
  std::int64_t memory_bytes_;

  Transfer transfer_;
  std::vector<std::int32_t> lane_indices_;

  // The next element.
  TransferCursor cursor_;
  std::int64_t position_ = 0;
  bool has_address_ = false;
  isa::Address address_ = 0;
  DramLocation location_;

  std::vector<Entry> reorder_;
  std::int64_t ring_mask_;
  std::int64_t requested_ = 0;  ///< Reads.
  std::int64_t delivered_ = 0;
  Receipt writes_;

  BurstBuffer bursts_;
  std::vector<Source> sources_;  ///< Beside `reorder_`.
  Burst* whole_ = nullptr;       ///< Of a store, until it is written.

  CombiningStore sums_;
  Cycles integer_add_;
  Cycles real_add_;
};

}  // namespace sf95c::sim::reference
