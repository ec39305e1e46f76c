#pragma once

// Interval arithmetic on expressions, for tests that the host makes before some statements run.

#include <functional>

#include "core/ir/program.h"

namespace sf95c::ir {

/// An integer is one of low, low + step, ... up to high. The parts are i64, and are absent if nothing is
/// known.
struct Range {
  Expr low;
  Expr high;
  Expr step;  ///< Never negative; 0 if there is one value.

  explicit operator bool() const { return static_cast<bool>(low); }
  bool operator==(const Range&) const = default;
  bool is_exact() const { return low && low == high; }
};

Range exactly(const Expr& value);
Range operator+(const Range& a, const Range& b);
Range operator*(const Range& a, const Range& b);

/// A range that holds both.
Range hull(const Range& a, const Range& b);

/// Gives the range of a read or an address.
using RangeOfLeaf = std::function<Range(const Expr& leaf)>;

/// Its parts cannot fault, unless those of the leaves can.
Range range_of(const Expr& expr, const RangeOfLeaf& of_leaf);

/// The values with which the body runs.
Range range_of_counter(const Do& loop, const RangeOfLeaf& of_leaf);

/// 0, 1, ... for each run of the body.
Range range_of_trip(const Do& loop, const RangeOfLeaf& of_leaf);

/// A comparison of integers, settled if their form alone settles it.
Expr compare(Op op, const Expr& a, const Expr& b);

/// Whether a test should do without the expression, which would take the host too long.
bool is_too_long(const Expr& expr);

}  // namespace sf95c::ir
