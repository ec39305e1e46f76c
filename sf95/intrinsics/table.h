#pragma once

// What the files of intrinsic functions share. Each of them gives a table.

#include <string_view>
#include <vector>

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// The checked arguments of one call, in the signature's order. KIND is not among them.
struct Arguments {
  const World& world;
  Code& code;
  ir::Location location;
  std::vector<Value> values;
  std::optional<std::int64_t> kind;
  std::optional<std::size_t>
      unknown_dimension;  ///< The position of a DIM that the function needs constant, and is not.

  /// The positions of arrays and texts that are optional arguments of the caller.
  std::vector<std::size_t> doubtful;

  const Value& operator[](std::size_t position) const { return values[position]; }

  /// That category, of the kind that was asked for.
  Type result(Category category, std::optional<std::int64_t> usual_kind = {}) const;

  Value integer(const ir::Expr& value) const {
    return scalar_value(result(Category::integer), value, location);
  }
  Value elemental(const Type& type, std::function<ir::Expr(const Exprs& elements)> rule) const;

  /// The DIM argument at that position, counted from 0.  Fails unless it is from 1 to `rank`.
  std::optional<int> dimension(std::size_t position, int rank) const;
};

/// A signature has a word for each argument, such as `mask:l?`: its keyword, and after the colon:
///
/// | i r l c z | it may be INTEGER, REAL, LOGICAL, CHARACTER or COMPLEX; with none, anything |
/// | >       | it is a variable, which a subroutine may change                            |
/// | =       | it is of the first argument's category, and both take the wider kind       |
/// | # !     | it is an array; it is a scalar                                             |
/// | *       | it may be an assumed-size array                                            |
/// | ?       | it is optional                                                             |
/// | +       | any number of the same may follow                                          |
///
/// The word `kind` stands for an optional constant.
struct Intrinsic {
  std::string_view name;
  std::string_view signature;
  std::function<Value(const Arguments&)> lower;
};

using Intrinsics = std::vector<Intrinsic>;

Intrinsics array_intrinsics();
Intrinsics bit_intrinsics();
Intrinsics complex_intrinsics();
Intrinsics inquiry_intrinsics();
Intrinsics numeric_intrinsics();
Intrinsics real_model_intrinsics();
Intrinsics reduction_intrinsics();
Intrinsics system_intrinsics();
Intrinsics text_intrinsics();

// Subroutines, which give no value.
Intrinsics allocation_subroutines();
Intrinsics bit_subroutines();
Intrinsics system_subroutines();

/// A small whole number, in the type of `like`.
inline ir::Expr number_like(const ir::Expr& like, std::int64_t value) {
  return ir::convert(ir::integer(value, ir::Type::i64), like.type());
}

/// MODULO, whose result has the sign of `divisor`.
ir::Expr modulo(Code& code, const ir::Expr& dividend, const ir::Expr& divisor);

/// HUGE.
ir::Expr largest_of(const Type& type);

}  // namespace sf95c::sf95
