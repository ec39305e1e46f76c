#pragma once

// A time loop as fields on one grid. Each statement gives some of them new values in a box, from values a few
// points away.

#include "stream_xform/coarse/grid/axes.h"
#include "stream_xform/coarse/grid/time_loop.h"

namespace sf95c::xform::stencil {

constexpr int no_subscript = -1;

/// The elements of an array that differ in the subscripts which the axes move. Time levels such as u(:,:,1)
/// and u(:,:,2) are two fields.
struct Field {
  ir::Expr element;  ///< Any of them, resolved.
  ByAxis<int> subscripts = {no_subscript, no_subscript, no_subscript};

  /// The subscripts that the tiles hold. Its low corner is the grid's first point.
  Box hull;

  bool is_written = false;
  bool is_loaded = false;   ///< Something needs values that it has when a step starts.
  bool is_carried = false;  ///< A later step needs what one writes.
  bool is_stored = false;   ///< It is carried, or the rest of the program needs it.

  bool is_updated_in_place() const { return is_loaded && is_stored; }
  ir::VariableId array() const { return element.variable(); }
  ir::Expr element_at(const ByAxis<ir::Expr>& place) const;
};

/// One access of a statement.
struct FieldAccess {
  int field = -1;  ///< If the statement has no need of it.
  ByAxis<ir::Expr> place;
  Box box;  ///< All that it touches.
};

struct Stencil {
  TimeLoop time_loop;
  int dimensions = 0;
  std::vector<Field> fields;
  std::vector<std::vector<FieldAccess>> uses;  ///< By statement and access.
  /// By statement: an access that takes one point in each iteration, where the terms of its reductions count.
  std::vector<int> anchors;
  ByAxis<ir::Expr> extents;  ///< Of the grid.
  dc::BoxAlgebra algebra;
  bool is_one_column = false;  ///< The search has settled that a tile holds whole slices.

  /// Where tiles overlap, an update in place takes a pass to a copy and one back, and so two steps.
  bool can_be_cut() const {
    return !is_one_column &&
           (!time_loop.is_single_step || std::ranges::none_of(fields, &Field::is_updated_in_place));
  }

  /// The points of a field along an axis, from the grid's first.
  ir::Expr extent_of(const Field& field, int axis) const;

  /// From the point that a statement stores to that which it loads; nothing if that is not a few points. A
  /// stencil that has been found has one wherever the store needs the load.
  std::optional<ByAxis<std::int64_t>> offset(const FieldAccess& store, const FieldAccess& load) const;

  /// The axis whose subscript in a store the counter moves, or `no_subscript`.
  static int axis_of(const ir::Expr& counter, const FieldAccess& store);
};

/// Adds to the loop's conditions.
Result<Stencil> find_stencil(TimeLoop time_loop, Context& context, dc::Solver& solver);

}  // namespace sf95c::xform::stencil
