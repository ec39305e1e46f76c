#pragma once

// What the DRAM charges for the addresses of transfers that run side by side. docs/time-model.md has the
// formula.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "machine/machine.h"

namespace sf95c::plan {

/// The addresses of a transfer, in words.
struct AccessPattern {
  std::int64_t record_words = 1;
  std::int64_t stride = 1;
  std::int64_t interleaved = 1;     ///< Records whose words are taken in turn.
  std::int64_t scattered_over = 0;  ///< The words among which indices pick; 0 if it is strided.
  bool is_store = false;
  auto operator<=>(const AccessPattern&) const = default;
};

/// Remembers its answers.
class MemoryModel {
 public:
  explicit MemoryModel(const Machine& machine) : machine_(machine) {}

  /// Core cycles for each word of each transfer, while all advance in step. Of two, `gap` may say how many
  /// words the second is ahead in memory; without it, all phases of the banks are equally likely.
  double cycles_per_word(std::vector<AccessPattern> patterns, std::optional<std::int64_t> gap = std::nullopt);

  /// What a transfer takes beyond its words.
  double latency(bool is_store) const;

 private:
  const Machine& machine_;
  std::map<std::pair<std::vector<AccessPattern>, std::optional<std::int64_t>>, double> known_;
};

}  // namespace sf95c::plan
