#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/ir/edit.h"
#include "dc_matrix/dependence.h"

namespace sf95c::xform {

/// An inner loop of a ragged nest.
struct RaggedLoop {
  ir::Stmt stmt;
  /// If each row starts where the one before has ended: the first value of its counter, from the row's.
  ir::Expr contiguous_first;

  const ir::Do& loop() const { return *stmt.as<ir::Do>(); }
};

/// A loop over rows, around inner loops whose common length comes from an array.
struct RaggedNest {
  ir::Location location;
  ir::Expr row;  ///< The counter, which steps by 1.
  ir::Expr first_row;
  ir::Expr last_row;
  ir::Expr length;  ///< From the row's counter, and from what the nest leaves alone. It may be negative.

  /// The statements before each inner loop, and those after the last. They have no loops.
  std::vector<ir::Block> row_parts;
  std::vector<RaggedLoop> loops;

  ir::Expr at_row(const ir::Expr& expr, const ir::Expr& value) const;

  /// Row parts and inner loops in their order.
  std::vector<ir::Block> parts() const;

  ir::Stmt around(ir::Block body) const {
    return {ir::Do{row, first_row, last_row, ir::integer(1), std::move(body)}, location};
  }
};

/// The values that straight statements give to scalars and elements.
class KnownValues {
 public:
  KnownValues(const ir::Program& program, const ir::Changes& changes)
      : program_(program), changes_(changes) {}

  void pass(ir::Statements statements);

  /// With the known values in place of their homes.
  ir::Expr expand(const ir::Expr& expr) const;

  /// Absent unless it follows from what the changes leave alone.
  ir::Expr value_of(const ir::Expr& expr) const;

 private:
  const ir::Program& program_;
  const ir::Changes& changes_;
  std::vector<ir::Assign> known_;
};

ir::Block joined(std::span<const ir::Block> blocks);

/// Nothing unless the statement has that form.
std::optional<RaggedNest> ragged_nest_of(const ir::Stmt& stmt, ir::Program& program);

/// Whether a part can take all its rows before a later part takes any. Gives the array that forbids it.
std::optional<ir::VariableId> array_against_distribution(const RaggedNest& nest,
                                                         std::span<const ir::Block> parts,
                                                         const ir::Program& program, dc::Solver& solver);

}  // namespace sf95c::xform
