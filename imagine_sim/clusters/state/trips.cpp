#include "imagine_sim/clusters/state/trips.h"

namespace sf95c::sim {
namespace {

std::int64_t value_of(const isa::TripCount& trips, const Launch& launch, int clusters) {
  switch (trips.source) {
    case isa::TripCount::Source::constant: return trips.value;
    case isa::TripCount::Source::argument: return static_cast<std::int32_t>(launch.arguments[trips.value]);
    default: return isa::records_in(launch.streams[trips.value].length, trips.record_words, clusters);
  }
}

}  // namespace

void count_trips(const isa::Outline& outline, const Launch& launch, int clusters, std::vector<Trips>& trips) {
  trips.resize(outline.size());
  for (std::size_t index = outline.size(); index-- > 0;) {
    const isa::Block& block = outline[index];
    const bool runs_words = block.inner.empty() || std::ranges::any_of(block.inner, [&](int inner) {
                              return trips[inner].count > 0;
                            });
    const std::int64_t value = runs_words ? value_of(block.trips, launch, clusters) : 0;
    const std::int64_t count = isa::iterations_for(block.trips, value, clusters);
    const bool is_masked = block.trips.across_clusters && count > 0;
    trips[index] = {count, is_masked ? static_cast<int>(value - (count - 1) * clusters) : clusters};
  }
}

}  // namespace sf95c::sim
