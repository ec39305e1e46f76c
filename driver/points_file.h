#pragma once

#include "core/ir/diagnostics.h"
#include "driver/swept_values.h"

namespace sf95c::driver {

/// The columns of a file of --points, without the rows that repeat an earlier one. Throws `Failure`.
std::vector<SweptKey> read_points(const ir::SourceFile& file);

}  // namespace sf95c::driver
