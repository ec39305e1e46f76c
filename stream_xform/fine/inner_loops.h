// Stand-ins for a nest whose outer loops are to run across the clusters, with all that is inside them.
#pragma once

#include "dc_matrix/obstacle.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// That of the last of so many perfectly nested loops.
ir::Block& body_at(ir::Stmt& outermost, int depth);

/// Its new labels are none of the procedure's. A stand-in is only ever converted, so they need not be.
ir::Procedure spare_labels(const ir::Stmt& outermost);

/// The nest with every loop inside its first `depth` unrolled, and the elements of constant tables put in.
/// Nothing if some trip count is no constant, or the body would be too long.
std::optional<ir::Stmt> with_inner_loops_unrolled(const ir::Stmt& outermost, int depth,
                                                  const Context& context);

/// The same for a loop without labels, and all those inside it.
std::optional<ir::Block> unrolled(const ir::Stmt& loop, int most_statements, const ir::Program& program);

/// The nest with inner loops that all clusters can run in step. One whose bounds differ from cluster to
/// cluster runs through all that it ever does, and one that may end early runs on, each under a test.
/// One without a counter gets one, with a distant bound. One without such a hull, or whose step is no
/// constant, counts its trips instead. The nest stands for the source's statements up to `last`.
///
///     do k = 1, top(i)              do k = 1, size(a, 1)
///       if (a(k,i) < 0) exit          if (k <= top(i) .and. .not. has_left) then
///       ...                             if (a(k,i) < 0) has_left = .true.
///                                       ...
dc::Result<ir::Stmt> with_inner_loops_in_step(const ir::Stmt& outermost, int depth, const ir::Stmt& last,
                                              const Context& context);

}  // namespace sf95c::xform
