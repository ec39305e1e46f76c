#pragma once

#include <string>

#include "core/ir/expression.h"

namespace sf95c::sf95 {

enum class Category { integer, real, logical, character, complex, derived };

struct Record;

/// Kinds are sizes in bytes, as in gfortran; that of a complex type is the size of each part.
struct Type {
  Category category = Category::integer;
  int kind = 4;
  ir::Expr length;                 ///< Of a character type: an i32, never negative.
  const Record* record = nullptr;  ///< Of a derived type.

  bool is(Category wanted) const { return category == wanted; }
  bool is_text() const { return is(Category::character); }
  bool is_complex() const { return is(Category::complex); }
  bool is_derived() const { return is(Category::derived); }
  bool is_numeric() const { return is(Category::integer) || is(Category::real) || is_complex(); }

  /// Whether an element is given by its address, and not by its value.
  bool is_addressed() const { return is_text() || is_derived(); }

  /// Whether its variables have an extra first dimension, whose elements are of the type `machine`.
  bool has_parts() const { return is_addressed() || is_complex(); }

  /// Whether category and kind agree; lengths do not count.
  bool matches(const Type& other) const;

  /// That of a value, or of one of its parts.
  ir::Type machine() const;

  /// Of one element, as an i64.
  ir::Expr bytes() const;

  std::int64_t alignment() const;

  /// Such as "REAL" or "INTEGER(8)".
  std::string name() const;
};

inline Type text_type(ir::Expr length) {
  return {Category::character, 1, std::move(length)};
}

/// Fails if there is no such kind.
Type type_of_kind(Category category, std::int64_t kind, ir::Location location);

}  // namespace sf95c::sf95
