#pragma once

// How transfers hold each other up in the channels' queues, and wait for their own reorder buffers.

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "backend/time_model/access_pattern.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// A short stretch of transfers that run side by side.
struct Stretch {
  const std::vector<AccessPattern>& patterns;
  std::vector<std::int64_t> bases;
  std::int64_t position = 0;  ///< The word of each at which it begins.
};

/// Whether the channel of a word is its address modulo their number.
bool takes_channels_by_word(const Machine& machine);

struct Progress {
  double dram_cycles = 0;  ///< Without refresh.
  double busy_share = 0;   ///< Of the channels, if a mean service is given.
  std::vector<double> words;
};

/// Each channel serves its queue from the front. A request takes `mean_service` DRAM cycles, or without that
/// what its own change of row and of direction costs.
class Queues {
 public:
  explicit Queues(const Machine& machine) : machine_(machine) {}

  /// Deep queues hide where the transfers begin. So with bursts and a mean service, give one stretch for each
  /// list of patterns.
  Progress progress(const Stretch& stretch, std::optional<double> mean_service);

 private:
  using Key = std::vector<std::int64_t>;

  Progress progress_in_bursts(const Stretch& stretch, double mean_service);

  const Machine& machine_;
  Key key_;

  /// With a mean service, only the order of the channels counts, which most stretches share with another.
  std::unordered_map<Key, Progress, boost::hash<Key>> known_;
};

}  // namespace sf95c::plan
