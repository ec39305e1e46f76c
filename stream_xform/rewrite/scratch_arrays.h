// Arrays that a rewrite needs for the time of a few statements.
#pragma once

#include <functional>

#include "core/ir/builder.h"
#include "dc_matrix/boxes.h"

namespace sf95c::xform {

/// One interval for each subscript.
using Bounds = std::vector<dc::Interval>;

class ScratchArrays {
 public:
  ScratchArrays(ir::Program& program, ir::Location location) : program_(program), location_(location) {}

  /// The bounds must not change while it lives. A small one of constant size lies in the procedure's frame,
  /// and the others are allocated.
  ir::VariableId add(ir::Variable array, const Bounds& bounds);

  bool may_lack_room() const { return !addresses_.empty(); }

  /// Runs the statements between the allocations and the releases. Where memory is short, or the
  /// condition fails, the others run instead.
  ir::Block around(ir::Block statements, ir::Block otherwise = {}, ir::Expr condition = ir::integer(1)) const;

  /// A nest that makes the assignment at each point of the box.
  ir::Stmt for_each_point(const Bounds& box,
                          const std::function<ir::Assign(const std::vector<ir::Expr>&)>& assign) const;

 private:
  ir::Program& program_;
  ir::Location location_;
  ir::Block allocations_;
  std::vector<ir::Expr> addresses_;
};

}  // namespace sf95c::xform
