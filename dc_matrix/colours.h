// The colours of a red-black sweep: which iterations a test of parity lets through.
#pragma once

#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// A sum of some of the expression's atoms, and perhaps 1, that is odd exactly where the expression is.
ir::Expr parity_of(const ir::Expr& expr);

/// An expression that is even exactly where the condition holds; absent if it is no test of parity.
ir::Expr parity_tested_by(const ir::Expr& condition);

/// Whether of any two iterations at that distance, a test lets at most one touch an array.
bool have_other_colours(const Part& part, const Vector& distance, const ir::Program& program);

}  // namespace sf95c::dc
