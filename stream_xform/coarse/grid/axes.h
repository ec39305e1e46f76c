#pragma once

#include "dc_matrix/boxes.h"

namespace sf95c::xform::stencil {

using dc::Box;
using dc::Interval;
using ir::wide;

/// The axes of a grid. Strips slide along `z`, so a grid of two dimensions has no `y`; one of one has only
/// `x`.
constexpr int x = 0;
constexpr int y = 1;
constexpr int z = 2;
constexpr std::array axes = {x, y, z};

template <class T>
using ByAxis = std::array<T, axes.size()>;

}  // namespace sf95c::xform::stencil
