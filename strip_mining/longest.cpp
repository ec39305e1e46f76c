#include "strip_mining/longest.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backend/plan/footprint.h"

namespace sf95c::strips {
namespace {

/// The longest strip that fits; 0 if none does. A kernel counts its elements in an i32.
std::int64_t longest_fit(plan::StripLoop& loop, const Machine& machine) {
  const int round = machine.clusters.count;
  std::int64_t fits = 0;
  std::int64_t too_many = std::numeric_limits<std::int32_t>::max() / 2 / round;
  while (too_many - fits > 1) {
    const std::int64_t rounds = (fits + too_many) / 2;
    loop.axes.back().size = rounds * round;
    (plan::srf_words(loop, machine) <= plan::stream_capacity(machine) ? fits : too_many) = rounds;
  }
  return fits * round;
}

bool choose_size(plan::StripLoop& loop, const Machine& machine, std::optional<std::int64_t> wanted,
                 ir::Diagnostics& diagnostics) {
  const bool is_directed = !wanted && loop.sized_by != nullptr;
  if (is_directed) wanted = loop.asked_points = loop.sized_by->numbers[0];
  std::int64_t longest = longest_fit(loop, machine);
  if (longest == 0) {
    for (plan::Buffer& buffer : loop.buffers) buffer.depth = buffer.least_depth = 1;
    longest = longest_fit(loop, machine);
  }
  if (longest == 0) {
    diagnostics.add(
        {loop.is_spare ? ir::Severity::remark : ir::Severity::warning,
         loop.source->location,
         "this loop stays on the host",
         {fmt::format("the SRF cannot hold one block of each of its {} streams", loop.buffers.size()),
          "a larger srf.size would let it run on the clusters"}});
    return false;
  }

  plan::Axis& axis = loop.axes.back();
  const int round = machine.clusters.count;
  const std::int64_t extent =
      std::max<std::int64_t>(axis.extent.value_or(std::numeric_limits<std::int64_t>::max()), 1);
  const std::int64_t legal =
      wanted ? std::max<std::int64_t>((std::min(*wanted, 2 * longest) + round / 2) / round, 1) * round
             : extent;
  axis.size = std::min({legal, extent, longest, axis.most});
  const bool covers_all = axis.size == extent || (loop.buffers.empty() && !wanted);
  loop.limited_by = covers_all                           ? plan::SizeLimit::extent
                    : axis.size == legal                 ? plan::SizeLimit::user
                    : axis.size == axis.scratchpad_holds ? plan::SizeLimit::scratchpad
                                                         : plan::SizeLimit::srf_capacity;
  if (is_directed && loop.is_cut_short()) {
    diagnostics.error(loop.sized_by->location, "this directive cannot be obeyed",
                      {fmt::format("the longest strips that fit in the {} have {} iterations",
                                   plan::store_of(loop.limited_by), axis.size)});
  }
  return true;
}

}  // namespace

void choose_longest_strips(plan::Region& region, const Machine& machine, std::optional<std::int64_t> wanted,
                           ir::Diagnostics& diagnostics) {
  std::vector<plan::StripLoop> kept;
  for (plan::StripLoop& loop : region.loops) {
    if (loop.coverage && !choose_size(loop, machine, wanted, diagnostics)) {
      region.lacks_srf = region.lacks_srf || !loop.is_spare;
      continue;
    }
    kept.push_back(std::move(loop));
  }
  region.loops = std::move(kept);
}

}  // namespace sf95c::strips
