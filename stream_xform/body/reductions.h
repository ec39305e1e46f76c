#pragma once

#include <functional>

#include "stream_xform/body/loop_body.h"

namespace sf95c::xform {

using IsNeededAfter = std::function<bool(const ir::Expr& home)>;

/// Gives each scalar that the body assigns a role. It is private, and forgotten unless `is_needed_after` says
/// otherwise; or it is reduced. The body is refused if one carries a value to the next iteration in any
/// other way.
void find_reductions(LoopBody& body, const ir::Program& program, const IsNeededAfter& is_needed_after);

/// Nothing if it restarts and accumulates too, which takes a scan.
std::optional<Reduction> reduction_of(LoopBody& body, const ir::Expr& home, const Fold& fold);

/// For a fold that must keep the source's order. The body is refused if it regroups.
void require_one_term(LoopBody& body, const ir::Expr& home, const Fold& fold);

Obstacle carried_value(const ir::Expr& home, const ir::Program& program);

}  // namespace sf95c::xform
