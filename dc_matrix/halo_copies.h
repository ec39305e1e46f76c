// Periodic edges that the source keeps by hand, as in u(0,:) = u(n,:).
#pragma once

#include <map>

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// An array, and the number of one of its subscripts.
using Subscript = std::pair<ir::VariableId, std::size_t>;

struct Period {
  ir::Expr first;
  ir::Expr length;

  ir::Expr last() const { return first + length - ir::wide(1); }
};

/// Of a statement that only copies elements across their own arrays: the period of each dimension that it
/// crosses. Empty for any other.
std::map<Subscript, ir::Expr> periods_copied_by(const ir::Stmt& stmt, const ir::Program& program);

/// Whether from the second step on, every read beyond a period finds what lies a period away, and every step
/// leaves the halos as the periods alone decide.
bool keeps_its_halos(const ir::Block& step, const std::map<Subscript, Period>& periods,
                     const ir::Program& program, Solver& solver);

}  // namespace sf95c::dc
