#pragma once

// The coefficients of a machine at its own process node.

#include "core/machine/machine.h"

namespace sf95c {

/// Between two of the nodes for which it is given, a coefficient is a power of the feature size.
double at_node(const ByNode& values, const Machine& machine);

/// Of an SRAM of eight arrays that together move `sram_access_bytes` at once.
double sram(const Coefficients::Law& law, double bytes, const Machine& machine);
constexpr int sram_access_bytes = 128;

double srf_access_ns(const Machine& machine);

}  // namespace sf95c
