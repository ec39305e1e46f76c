#pragma once

#include <optional>
#include <vector>

#include "core/isa/transfer.h"
#include "core/machine/machine.h"
#include "imagine_sim/checks/range_set.h"

namespace sf95c::sim::checks {

/// The bytes of memory that a transfer moves. One that is indexed counts as moving every record below its
/// limit until it is given its indices, which do not exist yet when the host sends it.
class MemoryFootprint {
 public:
  MemoryFootprint() = default;

  /// Empty if the register describes no transfer that the machine could make.
  MemoryFootprint(const isa::AddressRegister& access, std::int64_t stream_words, const Machine& machine);

  /// From its lowest byte to its highest.
  Range hull() const { return hull_; }

  /// The indices that it takes, if it is indexed.
  std::int64_t records_moved() const { return records_moved_; }

  bool lacks_indices() const { return access_.indexed && !has_indices_; }
  void set_indices(std::vector<std::int32_t> indices);

  std::optional<isa::Address> shared_address(const MemoryFootprint& other) const;

 private:
  bool moves(std::int64_t record) const;
  Range bytes_of(std::int64_t record) const;

  /// The records that would touch the bytes if they were all whole.
  Range records_near(Range bytes) const;

  isa::AddressRegister access_;
  std::int64_t stream_words_ = 0;
  std::int64_t lanes_ = 1;  ///< Records whose words take turns in the stream.
  std::int64_t pitch_ = 1;  ///< Stream words for one group of them.
  std::int64_t records_moved_ = 0;
  std::int64_t records_ = 0;
  std::int64_t record_bytes_ = 0;
  Range hull_;
  bool has_indices_ = false;
  std::vector<std::int32_t> indices_;  ///< In rising order.
};

}  // namespace sf95c::sim::checks
