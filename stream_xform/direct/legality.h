#pragma once

// Each of these throws an `Obstacle` unless the loop passes.

#include "core/machine/machine.h"
#include "dc_matrix/dependence.h"
#include "stream_xform/body/loop_body.h"
#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform {

/// Strip by strip, everything is loaded first and stored last. That is right if no element is read after it
/// is written, or written twice, other than through one reference in one iteration. A scatter may repeat
/// elements, since its words arrive in order. A stride that is not constant is taken to be other than zero,
/// which `cover` tests at run time. Gives the test that its pointers and their like must pass then.
ir::Expr require_independence(const LoopBody& body, const dc::Nest& nest, const ir::Program& program,
                              dc::Dependences& dependences);

Obstacle flow_between(const ir::Expr& write, const ir::Expr& read, const ir::Program& program);
Obstacle conditional_scatter(const ir::Expr& element, const ir::Program& program);

/// No directive keeps it, or a loop around it, on the host.
void require_permission(const dc::Nest& nest, const ir::Program& program);

/// The clusters have every type and operation that the kernel needs.
void require_machine_support(const LoopBody& body, const ir::Program& program, const Machine& machine);

/// For --strict-fp: no real reduction that the clusters would reorder.
void require_source_order(const LoopBody& body, const ir::Program& program);

}  // namespace sf95c::xform
