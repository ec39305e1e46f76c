// How a reference walks its array.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "dc_matrix/region.h"

namespace sf95c::dc {

using Coefficients = Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic>;

/// One number for each loop.
using Vector = std::vector<std::int64_t>;

/// subscripts = matrix * point + offsets. In the D&C matrix a point is the counters of the loops around the
/// reference, and in a schedule the numbers of an iteration, which count from 0.
struct Access {
  /// An entry of the matrix that only the run knows, as in a(i * inc). `matrix` has 0 in its place.
  struct Symbolic {
    int subscript = 0;
    int loop = 0;
    ir::Expr coefficient;
  };

  ir::VariableId array = ir::no_variable;
  Coefficients matrix;
  std::vector<ir::Expr> offsets;  ///< As i64. Absent for a subscript that is indirect.
  std::vector<Symbolic> symbolic;

  int rank() const { return static_cast<int>(offsets.size()); }
  int loops() const { return static_cast<int>(matrix.cols()); }
  ir::Expr coefficient(int subscript, int loop) const;
  bool is_indirect() const;
  bool moves_with(int loop) const;
  /// How many loops move the subscript.
  int movers_of(int subscript) const;
  /// The first subscript that the loop moves, or `rank()`.
  int subscript_of(int loop) const;
  /// Each subscript moves with at most one loop, and each loop with at most one subscript.
  bool is_separable() const;

  /// The same over other points: point = transform * new point + origin.
  Access transformed(const Coefficients& transform, const std::vector<ir::Expr>& origin) const;

  ir::Expr element_at(const std::vector<ir::Expr>& point, const ir::Program& program) const;

  /// Bytes from one iteration of the loop to the next; 0 for a negative `loop`.
  ir::Expr stride(int loop, const ir::Program& program) const;

  /// All hold if it stays within its array in so many iterations of each loop. Each may be evaluated once
  /// those before it hold.
  std::vector<ir::Expr> tests_of_bounds(const std::vector<ir::Expr>& trips, const ir::Program& program) const;
};

/// `innermost` is what the last loop of the nest changes. Whatever else a subscript reads is an offset.
Access access_of(const ir::Expr& element, const Nest& nest, const ir::Changes& innermost);

/// Whether the two differ only in their offsets.
bool walk_alike(const Access& a, const Access& b);

/// The d for which `other` at point k is the element that `base` is at k + d, if there is such a constant.
std::optional<Vector> distance(const Access& base, const Access& other);

/// The same for a grid that is kept in one dimension, as in a(i + n*j). There may be several; this one takes
/// as much as it can along each of `loops` in turn.
std::optional<Vector> flat_distance(const Access& base, const Access& other, const std::vector<int>& loops);

/// Whether some subscript that no loop moves differs, as for the time levels u(i,j,old) and u(i,j,new).
ir::Expr in_other_planes(const Access& a, const Access& b);

}  // namespace sf95c::dc
