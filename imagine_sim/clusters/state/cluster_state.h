#pragma once

// What the clusters keep from one kernel to the next, and what a kernel leaves behind.

#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "core/isa/register_map.h"
#include "imagine_sim/clusters/state/stream_log.h"
#include "imagine_sim/clusters/state/trips.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// Rows of one word for each cluster, zero at first. A word is cut to the machine's size when it is stored.
class Rows {
 public:
  Rows(const Machine& machine, std::size_t count)
      : word_bytes_(machine.word_bytes()),
        row_bytes_(word_bytes_ * machine.clusters.count),
        bytes_(count * row_bytes_) {}

  std::byte* row(std::size_t index) { return bytes_.data() + index * row_bytes_; }

  isa::Bits get(std::size_t index, int cluster) const {
    const std::byte* word = &bytes_[index * row_bytes_ + cluster * word_bytes_];
    isa::Bits bits = 0;
    word_bytes_ == 4 ? std::memcpy(&bits, word, 4) : std::memcpy(&bits, word, 8);
    return bits;
  }
  void set(std::size_t index, int cluster, isa::Bits bits) {
    std::byte* word = &bytes_[index * row_bytes_ + cluster * word_bytes_];
    word_bytes_ == 4 ? std::memcpy(word, &bits, 4) : std::memcpy(word, &bits, 8);
  }

 private:
  std::size_t word_bytes_;
  std::size_t row_bytes_;
  std::vector<std::byte> bytes_;
};

struct ClusterState {
  explicit ClusterState(const Machine& machine);

  isa::RegisterMap map;

  /// A condition register holds a whole word here. Only a select reads it, and tests the low 32 bits.
  Rows registers;
  Rows scratchpad;
  std::vector<std::optional<isa::Bits>> results;  ///< Of the last kernel, by microcontroller register.
  std::vector<StreamLog> logs;                    ///< Of the last kernel, by stream.
  Endings endings;  ///< Of the last kernel, if the fast engine has evaluated it.
  ClusterCounters counters;
  std::map<int, double> losses;  ///< What the marked additions of each sum have rounded away.

  /// Forgets what the last kernel left behind.
  void begin_kernel(std::size_t streams);
};

/// The scratchpad word that an access names; it may be out of range.
constexpr std::uint64_t scratchpad_address(isa::Bits immediate, isa::Bits index) {
  return immediate + static_cast<isa::Bits>(std::int64_t{static_cast<std::int32_t>(index)});
}

/// What one cluster counts when it runs the operation.
ClusterCounters counted_for(const isa::MicroOp& op);

}  // namespace sf95c::sim
