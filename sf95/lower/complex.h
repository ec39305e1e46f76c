#pragma once

// Complex arithmetic on pairs, operation for operation as gfortran -O0 and the C library do it, with their
// care near overflow and underflow, and their results for zeros and infinities.

#include "sf95/lower/value.h"

namespace sf95c::sf95 {

inline const ir::Expr& real_part(const ir::Expr& z) {
  return z.operands()[0];
}
inline const ir::Expr& imaginary_part(const ir::Expr& z) {
  return z.operands()[1];
}

/// +, -, *, /, ** or a test of equality. The two have one type, and need not be complex.
ir::Expr operate(Code& code, ir::Op op, const ir::Expr& a, const ir::Expr& b);

/// Negation, `abs`, `sqrt`, `exp`, `log`, `sin`, `cos`, `sinh` or `cosh`.
ir::Expr complex_function(Code& code, ir::Op op, const ir::Expr& argument);

ir::Expr conjugate(const ir::Expr& z);

}  // namespace sf95c::sf95
