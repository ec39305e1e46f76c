#pragma once

#include <cmath>

#include "stream_xform/rewrite/probe.h"

namespace sf95c::xform {

/// Decides the trial of a loop whose iterations go through an inner loop together, and sets the tests by
/// which the host leaves its steps when they no longer pay.
struct VectorPrice {
  ir::Do header;  ///< Of the loops over all iterations.
  ir::Location location;
  ir::Location inner;
  double cycles = 0;               ///< Of one of those in the source, where no cluster runs it whole.
  double cycles_whole = HUGE_VAL;  ///< And where one does.
  double cycles_per_step = 0;      ///< Of its inner loop.
  ir::Expr fewest_active;          ///< A scalar that the steps read, and that this sets.
  ir::Expr has_run;  ///< Unless it is absent, the steps set it if they have found room for their arrays.
  ir::Expr condition;
  ir::Expr has_room;  ///< Where it holds, the clusters run the source whole.
  bool streams_inside = false;
  bool runs_once = false;

  std::optional<ir::Block> operator()(const ir::If& forms, Probe& probe) const;
  ir::Block beside_the_source(const ir::Expr& runs, ir::Block vectors, const ir::Block& source) const;
};

}  // namespace sf95c::xform
