#pragma once

#include "dc_matrix/region.h"

namespace sf95c::dc {

/// Whether each iteration of the loop packs a list into the array, and the read stays within that list:
///
///     count = 0
///     do i = 1, n
///       if (a(i) > 0) then;  count = count + 1;  list(count) = a(i)
///     do k = 1, count
///       ... list(k)
bool reads_packed_list(const Reference& read, const ir::Stmt& loop, const ir::Program& program);

}  // namespace sf95c::dc
