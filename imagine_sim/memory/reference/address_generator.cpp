#include "imagine_sim/memory/reference/address_generator.h"

#include <fmt/format.h>

#include <bit>

#include "core/machine/dram_gaps.h"

namespace sf95c::sim::reference {

AddressGenerator::AddressGenerator(const Machine& machine, int number, SrfPort& port)
    : port_(port),
      data_(port.data_buffer(number)),
      index_(port.index_buffer(number)),
      entries_(machine.memory.reorder_entries),
      clocks_(machine),
      map_(machine),
      read_delay_(DramGaps(machine.memory).read_to_end),
      write_delay_(DramGaps(machine.memory).write_to_end),
      round_trip_(machine.memory.pipeline_cycles),
      way_out_(machine.memory.pipeline_cycles / 2),
      memory_bytes_(machine.memory_bytes()),
      lane_indices_(machine.clusters.count),
      reorder_(std::bit_ceil<unsigned>(entries_)),
      ring_mask_(std::ssize(reorder_) - 1),
      bursts_(machine),
      sources_(machine.memory.has_bursts() ? reorder_.size() : 0),
      integer_add_(machine.latency.int_add),
      real_add_(machine.latency.float_add) {
  // As if the last write had ended before the first cycle.
  writes_.last_column = -write_delay_ - clocks_.to_dram(way_out_);
}

void AddressGenerator::start(const Transfer& transfer) {
  transfer_ = transfer;
  cursor_ = TransferCursor(transfer);
  bursts_.clear();
  port_.open(data_, transfer.data, !transfer.is_store);
  port_.open(index_, transfer.indices, false);
  find_address();
}

DramRequest AddressGenerator::request() {
  Receipt& receipt = is_store() ? writes_ : reorder_[requested_ & ring_mask_].receipt;
  return {&receipt, address_, is_store() ? data_.get(position_) : 0, transfer_.access.element_bytes,
          is_store()};
}

bool AddressGenerator::deliver_from_burst(Cycles now) {
  if (delivered_ == requested_) return false;
  const auto& [burst, address] = sources_[delivered_ & ring_mask_];
  const std::int64_t end = reorder_[delivered_ & ring_mask_].end;
  if (!has_arrived(burst->receipt, now) || !data_.can_reach(end)) return false;
  put_word(bursts_.get(*burst, address, transfer_.access.element_bytes), end);
  ++delivered_;
  port_.pass(data_, end);
  return true;
}

DramRequest AddressGenerator::open_burst() {
  if (bursts_.is_full()) bursts_.close(bursts_.oldest());
  Burst& burst = bursts_.open(location_);
  return {.receipt = &burst.receipt, .address = bursts_.address_of(burst), .burst = burst.data};
}

void AddressGenerator::load_from(const Burst& burst) {
  sources_[requested_ & ring_mask_] = {&burst, address_};
  next_request();
}

AddressGenerator::Burst* AddressGenerator::burst_to_write() {
  if (whole_ != nullptr || bursts_.is_empty()) return whole_;
  const bool needs_place = bursts_.is_full() && has_request() && burst_in_hand() == nullptr;
  return needs_place || cursor_.done() ? &bursts_.oldest() : nullptr;
}

DramRequest AddressGenerator::close_burst(Burst& burst) {
  bursts_.close(burst);
  whole_ = nullptr;
  ++writes_.unserved;
  return {.receipt = &writes_, .address = bursts_.address_of(burst), .is_write = true, .burst = burst.data};
}

void AddressGenerator::store_in_burst() {
  Burst* burst = burst_in_hand();
  if (burst == nullptr) burst = &bursts_.open(location_);
  const isa::Bits value = data_.get(position_);
  if (bursts_.put(*burst, address_, value, transfer_.access.element_bytes)) whole_ = burst;
  next_element();
  port_.pass(data_, position_);
}

const CombiningStore::Entry* AddressGenerator::finished_sum(Cycles now) const {
  if (sums_.is_empty()) return nullptr;
  const CombiningStore::Entry& oldest = sums_.oldest();
  const Cycles started = now - (isa::is_real(transfer_.adds.value()) ? real_add_ : integer_add_);
  const bool is_added = oldest.reads ? has_arrived(oldest.receipt, started) : oldest.passed_at <= started;
  return is_added ? &oldest : nullptr;
}

DramRequest AddressGenerator::retire_sum(Cycles now) {
  const CombiningStore::Entry& oldest = sums_.oldest();
  const isa::Bits sum =
      isa::evaluate(isa::Op::add, transfer_.adds.value(), oldest.receipt.value, oldest.addend);
  DramRequest write = {&writes_, oldest.address, sum, transfer_.access.element_bytes, true};
  if (oldest.successor == nullptr) ++writes_.unserved;
  sums_.retire(sum, now);
  return write;
}

DramRequest AddressGenerator::take_addend(CombiningStore::Entry* predecessor) {
  const isa::Bits addend = data_.get(position_);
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

void AddressGenerator::set_address(std::int64_t record_number) {
  has_address_ = true;
  address_ = transfer_.start_of(record_number) + cursor_.word() * transfer_.access.element_bytes;
  map_.move(location_, address_);
}

bool AddressGenerator::take_index() {
  const std::int64_t record = cursor_.record();
  if (!index_.can_reach(record + 1)) return false;
  const std::int32_t index = checked_index(transfer_, record, index_.get(record), memory_bytes_);
  port_.pass(index_, record + 1);
  lane_indices_[cursor_.lane()] = index;
  set_address(index);
  return true;
}

void AddressGenerator::put_word(isa::Bits value, std::int64_t end) {
  data_.set(data_.position(), value);
  for (std::int64_t padding = data_.position() + 1; padding < end; ++padding) data_.set(padding, 0);
}

std::string AddressGenerator::waits_for() const {
  std::int64_t unserved = writes_.unserved;
  for (std::int64_t read = delivered_; read < requested_; ++read) {
    const std::int64_t place = read & ring_mask_;
    unserved += (sources_.empty() ? reorder_[place].receipt : sources_[place].burst->receipt).unserved;
  }
  if (!sums_.is_empty()) return "the DRAM to read or write the words that it adds to";
  if (unserved > 0) return fmt::format("the DRAM to serve {} of its accesses", unserved);
  if (delivered_ < requested_) return "room in its stream buffer";
  if (cursor_.done()) return "the SRF's port";
  if (!has_address_) return "its index stream";
  return is_store() && !data_.can_reach(position_ + 1) ? "words from its stream buffer"
                                                       : "room in a channel's queue";
}

}  // namespace sf95c::sim::reference
