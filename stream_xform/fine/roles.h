// Proposes roles for the loops of a nest. Each kind of proposal is a few levels of a schedule; the test of
// legality and the lowering are the same for all.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// The baseline, for the band's `source`, an innermost loop: its strips go through the clusters in rounds,
/// and each reference is a stream.
Result<MappedNest> schedule_directly(Band band, dc::Matrix& matrix, Context& context);

/// The same loops with one round of the clusters in a tile, for the iterations that fill no wider one.
dc::Schedule with_one_round(dc::Schedule schedule);

/// The time tile, for a hull: the loop of the steps moves inside the strips. Along the slices each part lags
/// so far behind the loads that its inputs are ready, and nothing is computed twice.
[[nodiscard]] Refusal skew_by_steps(dc::Schedule& schedule, dc::Solver& solver);

struct Proposals {
  std::vector<dc::Schedule> legal;   ///< Their transfers may yet be impossible.
  std::optional<Obstacle> obstacle;  ///< To the first of the others.
};

/// Rows, register tiles, wavefronts, and for a body with loops inside it a few jams; as far as the passes and
/// the directives allow.
Proposals propose_roles(const MappedNest& nest, const Demands& demands, Context& context);

}  // namespace sf95c::xform
