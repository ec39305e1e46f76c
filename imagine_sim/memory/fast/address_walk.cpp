#include "imagine_sim/memory/fast/address_walk.h"

#include <bit>

namespace sf95c::sim::fast {

AddressWalk::AddressWalk(const Machine& machine, const Tap& index_tap)
    : access_shift_(std::countr_zero(static_cast<unsigned>(machine.access_bytes()))),
      channel_mask_(machine.memory.channels - 1),
      map_(machine),
      access_bytes_(machine.access_bytes()),
      page_bytes_(machine.memory.address_map == AddressOrder{AddressDigit::channel, AddressDigit::column,
                                                             AddressDigit::group, AddressDigit::bank} &&
                          std::has_single_bit(static_cast<unsigned>(machine.memory.channels))
                      ? page_words(machine) * machine.word_bytes()
                      : 0),
      index_tap_(index_tap) {}

void AddressWalk::start(const Transfer& transfer, std::span<const std::int32_t> indices) {
  transfer_ = transfer;
  indices_ = indices;
  cursor_ = TransferCursor(transfer);
  run_step_ = transfer.run_step();
  index_tap_.open_indices(transfer);
  is_word_by_index_ = transfer.is_word_by_index();
  near_bytes_ = 0;
  find_run();
}

[[gnu::flatten, gnu::noinline]] void AddressWalk::go_far(std::int64_t elements) {
  if (address_ + (elements - 1) * run_step_ == last_) {
    cursor_.next();
    find_run();
  } else {
    has_address_ = true;
    address_ += elements * run_step_;
    locate();
  }
}

void AddressWalk::locate() {
  map_.move(location_, address_);
  near_bytes_ = 0;
  if (page_bytes_ == 0 || address_ == last_) return;
  const isa::Address page = location_.page_start << access_shift_;
  near_ = std::max(page, std::min(address_, last_));
  near_bytes_ = std::min(page + page_bytes_, std::max(address_, last_) + 1) - near_;
}

void AddressWalk::find_run() {
  const bool indexed = transfer_.access.indexed;
  has_address_ = false;
  if (cursor_.done() || (indexed && cursor_.word() == 0)) return;
  begin_run(indexed ? indices_[cursor_.record()] : cursor_.record());
}

[[gnu::flatten, gnu::noinline]] void AddressWalk::begin_run(std::int64_t record_number) {
  has_address_ = true;
  address_ = transfer_.start_of(record_number) + cursor_.word() * transfer_.access.element_bytes;
  last_ = address_ + (run_step_ != 0 ? cursor_.skip_run() * run_step_ : 0);
  locate();
}

}  // namespace sf95c::sim::fast
