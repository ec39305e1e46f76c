#pragma once

#include <string>

#include "stream_plan/plan.h"

namespace sf95c::xform {

/// For `--emit dc`: the matrix of a streamed region. Fused nests share a column, a cell counts the transfers
/// that are left, and an array that has none has no row. Empty if nothing is streamed.
std::string traffic_matrix(const plan::Region& region, const ir::Program& program);

}  // namespace sf95c::xform
