#pragma once

#include "core/ir/walk.h"
#include "stream_xform/body/loop_body.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// Executes the body of an innermost DO symbolically. IFs and forward jumps become selects:
///
///     if (x(i) > 0) y(i) = t        store y(i) = select(load x(i) > 0, t, load y(i))
///
/// It treats distinct references as distinct elements; `require_independence` checks that they may be.
/// `loops` are perfectly nested, and `changes` are those of the first. Node n is the counter of loop n.
/// Divisions by constants and library functions become recipes, as far as the context allows.
LoopBody convert_body(const Context& context, const std::vector<const ir::Stmt*>& loops,
                      const ir::Changes& changes);

/// The same for one loop, with what irregular/ can stream. An indexed access has a guard, and a gather is
/// made where an IF spares a scattered element. If the loop may end early, it stores nothing from then on.
LoopBody convert_irregular_body(const Context& context, const ir::Stmt& loop, const ir::Changes& changes);

}  // namespace sf95c::xform
