#include "backend/time_model/sampling.h"

#include <algorithm>
#include <map>

namespace sf95c::plan {
namespace {

constexpr std::int64_t most_probes = 512;

/// A prime, so that the probes fall on every phase of a periodic test.
constexpr std::int64_t jitter = 7919;

}  // namespace

std::vector<Sample> sample(std::int64_t count, Sampling sampling,
                           const std::function<std::uint64_t(std::int64_t)>& kind_of) {
  std::vector<Sample> samples;
  const std::int64_t inner = count - 2 * sampling.ends > sampling.middle ? count - 2 * sampling.ends : 0;
  for (std::int64_t next = 0; next < count; next += next + 1 == sampling.ends ? inner + 1 : 1) {
    if (sampling.ends == 0 && inner > 0) break;
    samples.push_back({next});
  }
  const bool is_dense = !kind_of && !sampling.is_spread;
  const std::int64_t probes = std::min<std::int64_t>(inner, is_dense ? sampling.middle : most_probes);
  std::map<std::uint64_t, std::vector<std::int64_t>> kinds;
  for (std::int64_t probe = 0; probe < probes; ++probe) {
    const std::int64_t share = inner / probes;
    const std::int64_t place = probe * share + probe * (inner % probes) / probes + probe * jitter % share;
    const std::int64_t iteration = sampling.ends + (is_dense ? probe : place);
    kinds[kind_of ? kind_of(iteration) : 0].push_back(iteration);
  }
  for (const auto& [kind, members] : kinds) {
    // Where one kind gives way to another, the pipeline settles again.
    const std::int64_t edge = kind_of && !sampling.is_spread ? sampling.ends : 0;
    const std::int64_t taken = std::min<std::int64_t>(std::ssize(members), sampling.middle + 2 * edge);
    const std::int64_t light = taken > 2 * edge ? edge : 0;
    const double all =
        static_cast<double>(inner) * static_cast<double>(members.size()) / static_cast<double>(probes);
    const double weight = (all - static_cast<double>(2 * light)) / static_cast<double>(taken - 2 * light);
    for (std::int64_t number = 0; number < taken; ++number) {
      samples.push_back(
          {members[sampling.is_spread ? (2 * number + 1) * std::ssize(members) / (2 * taken) : number],
           number < light || number >= taken - light ? 1 : weight});
    }
  }
  std::ranges::sort(samples, {}, &Sample::iteration);
  return samples;
}

}  // namespace sf95c::plan
