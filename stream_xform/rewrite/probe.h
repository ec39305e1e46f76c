#pragma once

#include <optional>

#include "dc_matrix/dependence.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/coarse/forms.h"
#include "stream_xform/coarse/grid/stencil.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// Of a time loop that is a stencil.
struct Survey {
  std::vector<stencil::Field> fields;
  ir::Expr condition;  ///< Unless it holds, the fields may lie out of bounds.
};

/// Gives a pass that rewrites the program the test of legality, for a loop that it has in mind. It schedules
/// no kernel.
class Probe {
 public:
  Probe(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp)
      : liveness_(program), model_{program, machine}, context_{program,   liveness_, machine, model_,
                                                               strict_fp, passes,    ignored_} {}

  /// A chain counts as one, since it gains too little to be worth a rewrite.
  std::optional<Obstacle> obstacle_to(const ir::Stmt& loop, const IsNeededAfter& is_needed_after);

  /// The test under which a cluster can hold an iteration with all that is inside it; 0 if it never can, or
  /// if an inner loop has a constant bound above `most_trips`.
  ir::Expr has_room_for(const IndependentLoops& outer, dc::Matrix& matrix,
                        std::int64_t most_trips = std::numeric_limits<std::int64_t>::max());

  double likely_trips(const ir::Stmt& loop, dc::Matrix& matrix) {
    return xform::likely_trips(loop, matrix.loops_around(loop), matrix, context_);
  }

  /// Of one iteration in the fastest of the sketches; unless `may_be_whole`, of those in which no cluster
  /// runs an inner loop.
  double cycles_per_trip(const ir::Stmt& loop, bool may_be_whole = true);

  /// Of one iteration in the best sketch with all inside it, if there is one.
  std::optional<double> cycles_with_all_inside(const IndependentLoops& outer, dc::Matrix& matrix);

  Result<Survey> survey(const ir::Stmt& time_loop);

  const Context& context() const { return context_; }
  ir::Program& program() const { return context_.program; }
  const Machine& machine() const { return context_.machine; }
  bool strict_fp() const { return context_.strict_fp; }

  /// Of the statements as they were when it was made.
  const ir::Liveness& liveness() const { return liveness_; }

  dc::Solver& solver() { return solver_; }

 private:
  ir::Liveness liveness_;
  plan::Model model_;
  ir::Diagnostics ignored_;
  Context context_;
  dc::Solver solver_;
};

}  // namespace sf95c::xform
