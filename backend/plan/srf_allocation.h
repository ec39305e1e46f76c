#pragma once

// Places in the SRF, by colouring the graph of what is in use at the same time.

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::plan {

/// Whether they have a statement in common.
bool do_scopes_meet(ir::Statements a, ir::Statements b);

/// Two residents interfere if their scopes meet. Each takes the highest place that its neighbours leave, the
/// widest scopes first. False if one finds none.
bool place_residents(Region& region, const Machine& machine);

/// The words below all residents with which the loop interferes.
std::int64_t room_for(const StripLoop& loop, const Region& region, const Machine& machine);

/// One after another from `start`; gives their end.
std::int64_t place_buffers(StripLoop& loop, std::int64_t start, const Machine& machine);

/// The buffers of different loops do not interfere. Still, loops follow one another through their room, and
/// start again at its bottom when they must, so that neighbours wait for each other's space as seldom as can
/// be.
void place_loops(Region& region, const Machine& machine);

}  // namespace sf95c::plan
