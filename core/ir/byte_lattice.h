#pragma once

// The bytes that references may reach, and a test that two such sets have none in common.

#include <optional>

#include "core/ir/range.h"

namespace sf95c::ir {

/// Pieces of `size` bytes, at `start` plus one multiple of each run's step, up to that run's length.
struct ByteLattice {
  struct Run {
    Expr length;
    Expr step;
    bool operator==(const Run&) const = default;
  };
  Expr start;
  Expr size;
  std::vector<Run> runs;

  bool operator==(const ByteLattice&) const = default;
  Expr end() const;
};

/// A variable's place in memory, with values put in for what its descriptor reads.
struct Placed {
  Range base;
  std::int64_t size = 0;
  std::vector<Dimension> dimensions;  ///< An upper bound that is not known is absent.

  bool operator==(const Placed&) const = default;

  Range address_of(const std::vector<Range>& subscripts) const;

  /// A subscript that is not known, or not given, may be any within the bounds.
  ByteLattice bytes_at(const std::vector<Range>& subscripts) const;
};

std::optional<Placed> place_of(const Program& program, VariableId variable, const RangeOfLeaf& of_leaf);

/// All bytes from the first of any to the last of any, unless their bounds are too long to work out.
std::optional<ByteLattice> span_of_all(const std::vector<ByteLattice>& lattices);

/// Holds if one ends before the other starts, or if each lies in the gaps of the other, as two rows of a
/// matrix do.
Expr are_apart(const ByteLattice& a, const ByteLattice& b);

/// `a` or `b`, where the host evaluates `b` only if it must.
Expr or_else(const Expr& a, const Expr& b);

}  // namespace sf95c::ir
