// What the cells of the matrix say that no schedule can beat.
#pragma once

#include <set>

#include "core/machine/machine.h"
#include "dc_matrix/matrix.h"

namespace sf95c::xform {

/// The cycles in which memory moves the footprint of each array that the loop reads, and of each that it
/// writes. A cell whose footprint only the run knows counts for nothing.
double least_cycles(const ir::Stmt& loop, const std::set<ir::VariableId>& privates, const dc::Matrix& matrix,
                    const Machine& machine);

}  // namespace sf95c::xform
