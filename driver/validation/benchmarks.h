#pragma once

// The micro-benchmarks. Each builds a stream program for the machine and simulates it, and throws what the
// scheduler or the simulator throws if the machine is too small for it.

#include <vector>

#include "core/machine/address_map.h"
#include "driver/validation/experiment.h"

namespace sf95c::validation {

/// A kernel of independent sums and products, enough to fill every adder and multiplier.
Work peak_arithmetic(const Machine& machine);
double flops_per_cycle(const Machine& machine);

/// A kernel that copies two streams to two others, which together fill the SRF.
Work srf_copies(const Machine& machine);
double srf_words_per_cycle(const Machine& machine);

/// The ten stages of examples/fft.stream, which checks its own result.
Work fourier_transform(const Machine& machine);

/// Writes of a descriptor.
double instructions_per_cycle(const Machine& machine);

/// A load or a store, in words of memory.
struct Traffic {
  std::int64_t first = 0;  ///< From the start of a row of bank 0.
  std::int64_t stride = 1;
  std::int64_t record = 1;
  std::int64_t random_range = 0;  ///< If not 0, the records are picked at random from so many.
  bool is_store = false;
};

/// Words of memory that traffic may use.
std::int64_t usable_words(const Machine& machine);

/// The longest streams of which two fit the SRF together with their indices.
std::int64_t longest_stream(const Machine& machine);

/// Runs the transfers side by side, again and again, each with streams of `length` words.
Work transfers(const Machine& machine, const std::vector<Traffic>& traffic, std::int64_t length,
               sim::DramLog* log = nullptr);
double memory_words_per_cycle(const Machine& machine, const std::vector<Traffic>& traffic,
                              std::int64_t length, sim::DramLog* log = nullptr);

}  // namespace sf95c::validation
