#pragma once

// Whether a nest is faster streamed whole than on the host.

#include "stream_xform/search/choice.h"

namespace sf95c::xform {

/// One iteration of a loop on the host, in which each loop inside it takes `cycles_of` that. Each branch of
/// an IF counts half.
double cycles_per_iteration(const ir::Stmt& loop, const std::function<double(const ir::Stmt&)>& cycles_of,
                            const Machine& machine);

/// Of an iteration, with the trips that the inner loops turn out to have. One whose trips the host cannot
/// tell beforehand counts as endless.
ir::Expr host_cycles_at_run_time(const ir::Stmt& loop, const ir::Changes& changes, const ir::Program& program,
                                 const Machine& machine);

/// Infinite if only the run knows its trip counts.
double cycles_on_host(const MappedNest& nest, const Context& context);

/// Whether the first is faster than the second, which is the same nest with more loops on the host.
ir::Expr has_shorter_time(const Choice& collapsed, const Choice& in_rows, const plan::Region& region,
                          plan::Model& model);

/// A constant, or else a test of the trip counts. A mapping that a directive asks for need only pay for its
/// first strip.
ir::Expr is_worthwhile(const Choice& choice, bool is_directed, const plan::Region& region, Context& context);

}  // namespace sf95c::xform
