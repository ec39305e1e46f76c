#include "imagine_sim/memory/fast/address_walk.h"

namespace sf95c::sim::fast {

void AddressWalk::start(const Transfer& transfer, std::span<const std::int32_t> indices) {
  transfer_ = transfer;
  indices_ = indices;
  cursor_ = TransferCursor(transfer);
  run_step_ = transfer.run_step();
  index_tap_.open_indices(transfer);
  find_run();
}

[[gnu::flatten, gnu::noinline]] void AddressWalk::next_run() {
  cursor_.next();
  find_run();
}

void AddressWalk::find_run() {
  const bool indexed = transfer_.access.indexed;
  has_address_ = false;
  if (cursor_.done() || (indexed && cursor_.word() == 0)) return;
  begin_run(indexed ? indices_[cursor_.record()] : cursor_.record());
}

void AddressWalk::begin_run(std::int64_t record_number) {
  has_address_ = true;
  address_ = transfer_.start_of(record_number) + cursor_.word() * transfer_.access.element_bytes;
  map_.move(location_, address_);
  run_left_ = cursor_.skip_run();
}

[[gnu::flatten, gnu::noinline]] bool AddressWalk::take_index(Cycles now) {
  if (!index_tap_.can_pass(now)) return false;
  index_tap_.pass(1, now);
  begin_run(indices_[cursor_.record()]);
  return true;
}

}  // namespace sf95c::sim::fast
