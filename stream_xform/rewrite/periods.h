// A step on a periodic grid, as one that could run over any longer stretch of that grid's images.
#pragma once

#include <map>
#include <optional>

#include "dc_matrix/halo_copies.h"

namespace sf95c::xform::stencil {

using dc::Period;
using dc::Subscript;

struct PeriodicStep {
  ir::Changes changes;  ///< Those of the time loop.
  ir::Block step;       ///< Its subscripts go past the ends of the periods, and it copies no halos.
  ir::Block halo_copies;
  std::map<Subscript, Period> periods;
  std::set<const ir::Stmt*> loops;  ///< Those of `step` that go once round a period, and store.
  std::int64_t reach = 0;           ///< How far beyond the periods a step's results depend on their images.
  ir::Expr condition;
};

/// Nothing unless some subscript wraps or some halo is copied, and every nest treats all points of a period
/// alike. Where its condition holds, no nest can fail.
std::optional<PeriodicStep> find_periods(const ir::Stmt& time_loop, const ir::Program& program,
                                         dc::Solver& solver);

/// Whether `find_periods` might find some in the steps of this loop of the source, whose nests must be
/// counted.
bool may_be_periodic(const ir::Stmt& time_loop, const ir::Program& program);

}  // namespace sf95c::xform::stencil
