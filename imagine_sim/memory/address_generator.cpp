#include "imagine_sim/memory/address_generator.h"

#include <fmt/format.h>

#include <bit>

namespace sf95c::sim {

AddressGenerator::AddressGenerator(const Machine& machine, Engine engine, int number, SrfPort& port)
    : port_(port),
      data_(port.data_buffer(number)),
      index_(port.index_buffer(number)),
      engine_(engine),
      number_(number),
      entries_(machine.memory.reorder_entries),
      clocks_(machine),
      map_(machine),
      bus_delay_(machine.memory.t_cas + 1),
      round_trip_(machine.memory.pipeline_cycles),
      way_out_(machine.memory.pipeline_cycles / 2),
      memory_bytes_(machine.memory_bytes()),
      lane_indices_(machine.clusters.count),
      reorder_(std::bit_ceil<unsigned>(entries_)),
      ring_mask_(std::ssize(reorder_) - 1),
      integer_add_(machine.latency.int_add),
      real_add_(machine.latency.float_add) {
  // As if the last write had ended before the first cycle.
  writes_.last_column = -bus_delay_ - clocks_.to_dram(way_out_);
}

void AddressGenerator::start(const Transfer& transfer, std::span<const std::int32_t> indices) {
  transfer_ = transfer;
  indices_ = indices;
  cursor_ = TransferCursor(transfer);
  run_step_ = transfer.run_step();
  port_.open(data_, transfer.data, !transfer.is_store);
  port_.open(index_, transfer.indices, false);
  find_address();
}

DramRequest AddressGenerator::request() {
  return {&receipt(is_store()), address_, is_store() ? data_.get(position_) : 0,
          transfer_.access.element_bytes, is_store()};
}

const CombiningStore::Entry* AddressGenerator::finished_sum(Cycles now) const {
  if (sums_.is_empty()) return nullptr;
  const CombiningStore::Entry& oldest = sums_.oldest();
  const Cycles started = now - (isa::is_real(transfer_.adds.value()) ? real_add_ : integer_add_);
  const bool is_added =
      oldest.reads ? has_crossed_bus(oldest.receipt, started - round_trip_) : oldest.passed_at <= started;
  return is_added ? &oldest : nullptr;
}

DramRequest AddressGenerator::retire_sum(Cycles now) {
  const CombiningStore::Entry& oldest = sums_.oldest();
  const isa::Bits sum =
      isa::evaluate(isa::Op::add, transfer_.adds.value(), oldest.receipt.value, oldest.addend);
  const DramRequest write = {&writes_, oldest.address, sum, transfer_.access.element_bytes, true};
  if (oldest.successor == nullptr) ++writes_.unserved;
  sums_.retire(sum, now);
  return write;
}

DramRequest AddressGenerator::take_addend(CombiningStore::Entry* predecessor) {
  const isa::Bits addend = engine_ == Engine::reference ? data_.get(position_) : 0;
  CombiningStore::Entry& entry = sums_.add({address_, location_, addend}, predecessor);
  next_element();
  port_.pass(data_, position_);
  return {&entry.receipt, entry.address, 0, transfer_.access.element_bytes, false};
}

/// The first word of an indexed record has no address until `take_index`.
void AddressGenerator::find_address() {
  const bool indexed = transfer_.access.indexed;
  position_ = cursor_.position();
  has_address_ = false;
  if (cursor_.done() || (indexed && cursor_.word() == 0)) return;
  set_address(indexed ? lane_indices_[cursor_.lane()] : cursor_.record());
}

inline void AddressGenerator::set_address(std::int64_t record_number) {
  has_address_ = true;
  address_ = transfer_.start_of(record_number) + cursor_.word() * transfer_.access.element_bytes;
  map_.move(location_, address_);
  if (engine_ == Engine::fast) run_left_ = cursor_.skip_run();
}

bool AddressGenerator::take_index() {
  const std::int64_t record = cursor_.record();
  if (!index_.can_reach(record + 1)) return false;
  const std::int32_t index = engine_ == Engine::reference
                                 ? checked_index(transfer_, record, index_.get(record), memory_bytes_)
                                 : indices_[record];
  port_.pass(index_, record + 1);
  lane_indices_[cursor_.lane()] = index;
  set_address(index);
  return true;
}

void AddressGenerator::put_word(const Entry& entry) {
  data_.set(data_.position(), entry.receipt.value);
  for (std::int64_t padding = data_.position() + 1; padding < entry.end; ++padding) data_.set(padding, 0);
}

std::string AddressGenerator::waits_for() const {
  std::int64_t unserved = writes_.unserved;
  for (std::int64_t read = delivered_; read < requested_; ++read) {
    unserved += reorder_[read & ring_mask_].receipt.unserved;
  }
  if (!sums_.is_empty()) return "the DRAM to read or write the words that it adds to";
  if (unserved > 0) return fmt::format("the DRAM to serve {} of its accesses", unserved);
  if (delivered_ < requested_) return "room in its stream buffer";
  if (cursor_.done()) return "the SRF's port";
  if (!has_address_) return "its index stream";
  return is_store() && !data_.can_reach(position_ + 1) ? "words from its stream buffer"
                                                       : "room in a channel's queue";
}

}  // namespace sf95c::sim
