#pragma once

#include "core/machine/machine.h"

namespace sf95c {

/// Throws `MachineError`, naming the keys, if values that are each in range make no working machine together.
void check_consistency(const Machine& machine);

}  // namespace sf95c
