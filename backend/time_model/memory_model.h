#pragma once

// What the DRAM charges for the addresses of transfers that run side by side. docs/time-model.md has the
// formula.

#include <boost/container/small_vector.hpp>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "backend/plan/shared_answers.h"
#include "backend/time_model/memory_queues.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// For each transfer after the first, how many words it is ahead of that one in memory, where this is known.
using Gaps = boost::container::small_vector<std::optional<std::int64_t>, 3>;

/// Speeds by the numbers of their patterns and gaps, for the models of one memory. They take a few megabytes.
struct SharedSpeeds : SharedAnswers<std::vector<std::int64_t>, std::vector<double>> {
  SharedSpeeds() : SharedAnswers(1 << 14) {}
};

/// Remembers its answers.
class MemoryModel {
 public:
  explicit MemoryModel(const Machine& machine, bool with_waste = false, SharedSpeeds* shared = nullptr)
      : prices_waste(with_waste), machine_(machine), queues_(machine), shared_(shared) {}

  /// Each transfer's words in a core cycle, while all run. Without a gap, all phases of the banks are equally
  /// likely.
  const std::vector<double>& speeds(const std::vector<AccessPattern>& patterns, Gaps gaps = {});

  /// Core cycles for a word of each transfer, at their mean speed.
  double cycles_per_word(const std::vector<AccessPattern>& patterns, Gaps gaps = {});

  /// While candidates are weighed, partial bursts count for more than their time.
  bool prices_waste;

  /// What a transfer takes beyond its words.
  double latency(bool is_store, double words = HUGE_VAL) const;

 private:
  const Machine& machine_;
  Queues queues_;
  SharedSpeeds* shared_;
  using Key = std::vector<std::int64_t>;  ///< The numbers of the patterns and the gaps.
  Key key_;
  std::unordered_map<Key, std::vector<double>, boost::hash<Key>> known_;
};

}  // namespace sf95c::plan
