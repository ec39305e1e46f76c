#pragma once

#include <random>

#include "core/isa/program.h"

namespace sf95c::sim::test {

/// Each kernel has this many inputs, and then as many outputs.
constexpr int random_inputs = 2;

/// Random kernels take their trip counts from the microcontroller registers below this, or from stream 0.
constexpr int random_trip_registers = 2;

/// Kernels that keep the rules of the hardware and no others: they read a few registers and scratchpad words,
/// whatever these hold, and overwrite them at any time. Kernel 0 fills those from its first stream. If asked,
/// the last kernel writes them all to its first output.
isa::Program random_microcode(std::mt19937& random, const Machine& machine, bool with_dump);

}  // namespace sf95c::sim::test
