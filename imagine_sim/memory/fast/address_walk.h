#pragma once

#include <span>

#include "core/machine/address_map.h"
#include "imagine_sim/memory/fast/tap.h"

namespace sf95c::sim::fast {

/// The addresses of a transfer's elements, in their order. Within a run each follows from the one before.
class AddressWalk {
 public:
  AddressWalk(const Machine& machine, const Tap& index_tap);

  void start(const Transfer& transfer, std::span<const std::int32_t> indices);

  bool done() const {
    return !has_address_ && (is_word_by_index_ ? index_tap_.has_passed_all() : cursor_.done());
  }

  /// The first word of an indexed record has none until its index has been taken from the index buffer.
  bool has_address(Cycles now) {
    if (has_address_ || done()) return has_address_;
    if (!index_tap_.can_pass(now)) return false;
    if (is_word_by_index_) {
      has_address_ = true;
      map_.move(location_, last_ = address_ = transfer_.start_of(indices_[index_tap_.passed()]));
    } else {
      begin_run(indices_[cursor_.record()]);
    }
    index_tap_.pass(1, now);
    return true;
  }
  bool waits_for_index() const { return !has_address_; }

  isa::Address address() const { return address_; }
  const DramLocation& location() const { return location_; }

  /// This element, and those after it that are adjacent to it in its burst.
  std::int64_t adjacent_in_burst() const {
    if (run_step_ != transfer_.access.element_bytes) return 1;
    const std::int64_t bytes =
        std::min(access_bytes_ - (address_ & (access_bytes_ - 1)), last_ + run_step_ - address_);
    return run_step_ == 4 ? bytes / 4 : bytes / 8;
  }

  /// Passes so many elements of one run.
  void next(std::int64_t elements) {
    const isa::Address address = address_ + elements * run_step_;
    if (static_cast<std::uint64_t>(address - near_) >= near_bytes_) {
      has_address_ = false;
      if (!is_word_by_index_) go_far(elements);
      return;
    }
    address_ = address;
    location_.access = address >> access_shift_;
    location_.channel = static_cast<int>(location_.access) & channel_mask_;
  }

 private:
  void go_far(std::int64_t elements);
  void locate();
  void find_run();
  void begin_run(std::int64_t record_number);

  bool has_address_ = false;
  bool is_word_by_index_ = false;  ///< Such a transfer needs no cursor.
  isa::Address address_ = 0;
  DramLocation location_;
  std::int64_t run_step_ = 0;

  // Addresses of the run that lie in this page, in which only the channel changes, by the access's low bits.
  isa::Address near_ = 0;
  std::uint64_t near_bytes_ = 0;
  int access_shift_;
  int channel_mask_;

  isa::Address last_ = 0;  ///< Of the run, where the cursor stands. Each element of step 0 is a run.
  AddressMap map_;
  std::int64_t access_bytes_;
  std::int64_t page_bytes_;  ///< 0 if the map is of another kind.

  Transfer transfer_;
  TransferCursor cursor_;
  std::span<const std::int32_t> indices_;
  Tap index_tap_;
};

}  // namespace sf95c::sim::fast
