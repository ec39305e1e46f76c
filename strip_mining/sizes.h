#pragma once

#include <optional>

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "strip_mining/strategy.h"

namespace sf95c::strips {

struct Wishes {
  Strategy strategy = Strategy::optimal;
  std::optional<std::int64_t> points;  ///< In a strip, as near as can be.
  bool overlaps = true;                ///< If not, each buffer has one copy.
  bool takes_longest = false;          ///< Whatever the strategy, as --direct does.
};

/// Sets a loop's open sizes and the depths of its buffers to the best by the closed form, within so many
/// words of the SRF. False if none fit.
bool sketch_sizes(plan::StripLoop& loop, std::int64_t room, const Wishes& wishes, plan::Model& model);

/// The same for a loop whose mapping is settled, while residents compete with its strips for the room. It
/// also weighs longer strips in single buffers if `choose_sizes` will, so that a resident gets no credit for
/// what those would gain without it.
bool fit_sizes(plan::StripLoop& loop, std::int64_t room, const Wishes& wishes, plan::Model& model);

/// Sets them for good, by the strategy, in the room that the region's residents leave to each loop.
void choose_sizes(plan::Region& region, const Wishes& wishes, plan::Model& model);

}  // namespace sf95c::strips
