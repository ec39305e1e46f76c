#pragma once

// The arrays that a statement uses must exist, and their shapes must agree. What cannot be told now is tested
// when it runs, free of charge.

#include "sf95/lower/value.h"

namespace sf95c::sf95 {

/// The shape that the arrays among the values share.
Exprs common_extents(Code& code, const std::vector<Value>& values);

/// One dimension of each, counted from 0, has the same extent.
void require_same_extent(Code& code, const Value& a, int in_a, const Value& b, int in_b);

/// If it is an allocatable or pointer array, it has a target.
void require_target(Code& code, const Value& value);

/// Of an element or a regular section: the addresses of its first and last elements, each 0 if it has none.
Exprs ends_of(const Value& part);

/// Those elements exist.
void require_within_bounds(Code& code, const Value& part);

}  // namespace sf95c::sf95
