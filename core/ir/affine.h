#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "core/ir/expression.h"

namespace sf95c::ir {

/// constant + the sum of coefficient * atom. An atom is any integer expression that is not itself of that
/// form: a scalar, an array element, a product of two variables.
struct Affine {  // NOLINT(bugprone-exception-escape): moving a small_vector never has to allocate
  struct Term {
    Expr atom;
    std::int64_t coefficient = 0;  ///< Never 0.
  };
  std::int64_t constant = 0;
  boost::container::small_vector<Term, 4> terms;

  std::int64_t coefficient_of(const Expr& atom) const;
};

/// Assumes that the arithmetic does not overflow, as Fortran does.
Affine affine_form(const Expr& expr);

/// The same integer with each atom once, and the constant last. Products and clamps inside it are tidied too.
Expr tidy(const Expr& expr);

/// a - b, if that is a constant by their form alone.
std::optional<std::int64_t> constant_difference(const Expr& a, const Expr& b);

/// The condition with those tests of integers for inequality settled that their form alone settles.
Expr settle_inequalities(const Expr& condition);

/// Whether two reads are the same element by their form alone, as a(i+1) and a(1+i) are.
bool same_element(const Expr& a, const Expr& b);

}  // namespace sf95c::ir
