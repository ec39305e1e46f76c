// Periodic edges that the source keeps by hand, as in u(0,:) = u(n,:).
#pragma once

#include "dc_matrix/integer_set.h"
#include "stream_xform/rewrite/periods.h"

namespace sf95c::xform::stencil {

/// Of a statement that only copies elements across their own arrays: the period of each dimension that it
/// crosses. Empty for any other.
std::map<Dimension, ir::Expr> periods_copied_by(const ir::Stmt& stmt, const ir::Program& program);

/// Whether from the second step on, every read beyond a period finds what lies a period away, and every step
/// leaves the halos as the periods alone decide.
bool keeps_its_halos(const ir::Block& step, const std::map<Dimension, Period>& periods,
                     const ir::Program& program, dc::Solver& solver);

}  // namespace sf95c::xform::stencil
