// What the machine, the options and the directives ask of a loop, besides its dependences.
#pragma once

#include "core/machine/machine.h"
#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

Obstacle conditional_scatter(const ir::Expr& element, const ir::Program& program);

/// The directive that keeps one of the loops on the host, if there is one.
std::optional<Obstacle> host_directive(const dc::Nest& nest, const ir::Program& program);

/// Refuses the body unless the clusters have every type and operation that it needs.
void require_machine_support(LoopBody& body, const ir::Program& program, const Machine& machine);

/// For --strict-fp: refuses a real reduction that the clusters would reorder.
void require_source_order(LoopBody& body, const ir::Program& program);

}  // namespace sf95c::xform
