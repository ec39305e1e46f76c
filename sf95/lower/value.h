#pragma once

// What a Fortran expression lowers to. An array is not computed where it is written: it is a shape and a rule
// for one element, and the statement that uses it makes the loops. Whatever is not elemental, such as a call
// or a SUM, has been computed by then.

#include <functional>
#include <optional>
#include <vector>

#include "sf95/lower/code.h"
#include "sf95/lower/type.h"

namespace sf95c::sf95 {

struct Symbol;

using Exprs = std::vector<ir::Expr>;

/// i32 values. The upper bound of an assumed size is absent.
struct Bounds {
  ir::Expr lower;
  ir::Expr upper;

  ir::Expr extent() const;
};

using Shape = std::vector<Bounds>;

/// What locates the elements of a pointer or of an allocatable variable: see descriptor.h.
struct Descriptor {
  ir::Expr base;
  Shape shape;
  Exprs strides;
  Type type;
  Exprs parts;  ///< The reads, among all the above, of what an allocation or an association sets.
  Exprs unset;  ///< What each holds while there is neither.
  bool is_pointer = false;
  bool has_deferred_length = false;
};

/// Where a value that is a variable, or part of one, lies.
struct Place {
  ir::VariableId variable = ir::no_variable;
  const Symbol* symbol = nullptr;        ///< Null for what the compiler made.
  Exprs strides;                         ///< Bytes, for each dimension of the value.
  Shape shape;                           ///< If it is whole.
  std::optional<Descriptor> descriptor;  ///< Likewise.
  bool is_whole = false;                 ///< A variable or a component, without subscripts.
  bool is_component = false;             ///< It is, or lies in, a component of the symbol.
  bool is_behind_pointer = false;
  bool is_contiguous = false;  ///< If not, it may still turn out to be.
  bool is_scattered = false;   ///< It has a vector subscript, and so no strides.

  /// The start of the place of some part of it.
  Place part() const {
    return {.variable = variable,
            .symbol = symbol,
            .is_component = is_component,
            .is_behind_pointer = is_behind_pointer};
  }
};

struct Value {
  Type type;
  Exprs extents;  ///< i32 and never negative. The last one of an assumed-size array is absent.

  /// The element at these i32 indices, which count from 1; of a place, its read. A complex one is a pair, and
  /// a text or a record is the address of its first part. It may add statements, so call it where the element
  /// is used.
  std::function<ir::Expr(const Exprs& indices)> at;

  ir::Location location;
  std::optional<Place> place;

  /// If it stands in for an optional argument that may be absent: its extents count only where this holds.
  ir::Expr has_extents;

  /// An optional argument that is left out is absent.
  explicit operator bool() const { return at != nullptr; }
  int rank() const { return static_cast<int>(extents.size()); }
  bool is_array() const { return !extents.empty(); }
  ir::Expr scalar() const { return at({}); }

  /// The element that is first in memory, or would be if there were any.
  ir::Expr first() const { return at(Exprs(extents.size(), ir::integer(1))); }
};

/// A number that becomes complex gains a zero, and one that ceases to be loses its imaginary part.
ir::Expr as_element_of(const Type& type, const ir::Expr& element);

Value scalar_value(Type type, ir::Expr expr, ir::Location location = {});

/// One element as a scalar, which is a place if the array is. A scalar is its own element.
Value element_of(const Value& array, const Exprs& indices);

/// The same scalar, computed now. Loops that use it then neither repeat the work nor see what they store.
Value hoisted(Code& code, Value value);

/// Applies `rule` to the operands' elements, and converts what it gives to `type`.
Value elemental(Code& code, const Type& type, std::vector<Value> operands, ir::Location location,
                std::function<ir::Expr(const Exprs& elements)> rule);

/// As in an assignment, but a character value keeps its length. Fails if Fortran has no such conversion.
Value converted(Code& code, Value value, const Type& type);

/// The number of elements, as an i32.
ir::Expr size_of(const Exprs& extents);

/// How many elements come before this one in Fortran's order.
ir::Expr offset_of(const Exprs& indices, const Exprs& extents);

ir::Expr at_least_zero(const ir::Expr& value);
Exprs new_counters(Code& code, int rank);

/// Loops over a shape in Fortran's order: the first index is innermost.
void nest_loops(Code& code, const Exprs& counters, const Exprs& extents, ir::Block body,
                Author author = Author::source, bool is_backward = false);
void for_each_index(Code& code, const Exprs& extents, const std::function<void(const Exprs& indices)>& body,
                    Author author = Author::source);

/// Fails unless the value is a scalar of that category. `role` names it for the message, as in "a subscript".
ir::Expr require_scalar(const Value& value, Category category, std::string_view role);

}  // namespace sf95c::sf95
