#pragma once

// The DRAMs with bursts, beside DRAMsim3. docs/validation.md has the method.

#include <string>
#include <vector>

#include "driver/validation/dram_check.h"

namespace sf95c::validation {

struct BurstRates {
  double gigabytes_per_second = 0;  ///< Of whole bursts.
  double nanojoules = 0;            ///< Of the DRAM, for each burst.
};

/// One kind of traffic on one channel.
struct BurstCase {
  std::string preset;
  bool is_random = false;
  bool loads = false;
  bool stores = false;
  BurstRates dramsim3;
};

constexpr double burst_tolerance = 0.05;

std::vector<BurstCase> burst_cases();
BurstRates measure(const BurstCase& each, Audit& audit);

}  // namespace sf95c::validation
