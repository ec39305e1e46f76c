#pragma once

#include "dc_matrix/matrix.h"
#include "driver/pipeline.h"
#include "stream_xform/context.h"

namespace sf95c::driver {

/// The passes that follow the rewrites: from the matrix of one region to its strip loops, with their sizes.
plan::Region plan_region(dc::Matrix& matrix, xform::Context& context, const CompileOptions& options);

}  // namespace sf95c::driver
