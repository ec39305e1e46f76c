#pragma once

#include <span>

#include "core/machine/address_map.h"
#include "imagine_sim/memory/fast/tap.h"

namespace sf95c::sim::fast {

/// The addresses of a transfer's elements, in their order. Within a run each follows from the one before.
class AddressWalk {
 public:
  AddressWalk(const Machine& machine, const Tap& index_tap)
      : map_(machine), access_bytes_(machine.access_bytes()), index_tap_(index_tap) {}

  void start(const Transfer& transfer, std::span<const std::int32_t> indices);

  bool done() const { return cursor_.done(); }

  /// The first word of an indexed record has none until its index has been taken from the index buffer.
  bool has_address(Cycles now) { return has_address_ || (!done() && take_index(now)); }
  bool waits_for_index() const { return !has_address_; }

  isa::Address address() const { return address_; }
  const DramLocation& location() const { return location_; }

  /// This element, and those after it that are adjacent to it in its burst.
  std::int64_t adjacent_in_burst() const {
    if (run_step_ != transfer_.access.element_bytes) return 1;
    const std::int64_t bytes = access_bytes_ - (address_ & (access_bytes_ - 1));
    return std::min(run_left_ + 1, run_step_ == 4 ? bytes / 4 : bytes / 8);
  }

  /// Passes so many elements of one run.
  void next(std::int64_t elements) {
    run_left_ -= elements;
    run_left_ >= 0 ? map_.move(location_, address_ += elements * run_step_) : next_run();
  }

 private:
  void next_run();
  void find_run();
  void begin_run(std::int64_t record_number);
  bool take_index(Cycles now);

  bool has_address_ = false;
  isa::Address address_ = 0;
  DramLocation location_;
  std::int64_t run_left_ = 0;  ///< After this element. The cursor stands at the last of them.
  std::int64_t run_step_ = 0;
  AddressMap map_;
  std::int64_t access_bytes_;

  Transfer transfer_;
  TransferCursor cursor_;
  std::span<const std::int32_t> indices_;
  Tap index_tap_;
};

}  // namespace sf95c::sim::fast
