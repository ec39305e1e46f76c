#pragma once

// The body of a time loop, as statements over a grid and the scalar work beside them.

#include "dc_matrix/region.h"
#include "stream_xform/context.h"
#include "stream_xform/direct/loop_body.h"
#include "stream_xform/stencil/result.h"

namespace sf95c::xform::stencil {

/// A perfect nest, or one assignment to an element.
struct GridStatement {
  ir::Location location;
  dc::Nest loops;  ///< None for an assignment.
  LoopBody body;
  std::vector<bool> live;  ///< For each node.
  ir::Expr guard;          ///< Whether it runs in a step; resolved.

  /// What the step has assigned to scalars so far.
  std::map<ir::VariableId, ir::Expr> definitions;

  bool stores(int access) const { return body.accesses[access].stored != no_node; }
  bool loads(int access) const {
    return body.accesses[access].loaded != no_node && live[body.accesses[access].loaded];
  }

  /// In terms of the counters, and of what holds when the step starts.
  ir::Expr resolved(const ir::Expr& expr) const;

  /// One of its references, for a remark. That of an array statement is a section, as in u(2:99,1).
  std::string quote(const ir::Expr& element, const ir::Program& program) const;
};

struct TimeLoop {
  const ir::Stmt* source = nullptr;
  std::vector<GridStatement> statements;

  /// The body without its grid statements. It leaves every live scalar as the whole would.
  ir::Block scalar_work;

  // What the host must find before the statements can run out of their order.
  std::vector<ir::Expr> conditions;
  std::vector<ir::Expr> conditions_of_each_step;  ///< They read the counter.

  const ir::Do& loop() const { return *source->as<ir::Do>(); }
};

/// The grid statements must take from the scalars only what follows from the counter, and give them nothing.
Result<TimeLoop> read_time_loop(const ir::Stmt& loop, Context& context);

}  // namespace sf95c::xform::stencil
