#pragma once

#include <string>

#include "backend/plan/plan.h"
#include "dc_matrix/print.h"

namespace sf95c::xform {

/// The matrix of a streamed region. Fused nests share a column, a cell counts the transfers
/// that are left, and an array that has none has no row. Empty if nothing is streamed.
dc::Table traffic_matrix(const plan::Region& region, const ir::Program& program);

}  // namespace sf95c::xform
