#include "core/isa/verifier/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace sf95c::isa::verifier {
namespace {

/// Enough to go round a loop.
constexpr std::int64_t usual_iterations = 2;

/// The loops that share a trip count and a depth.
struct Family {
  TripCount trips;
  int depth = 0;
  std::int64_t filled = 0;  ///< Iterations that fill each of their pipelines.
  std::int64_t period = 1;  ///< Iterations after which each is back at the same copy.
};

void gather(const Outline& outline, int index, int depth, const Trial& trial, std::vector<Family>& families) {
  const Block& block = outline[index];
  if (block.is_loop) {
    auto family = std::ranges::find_if(
        families, [&](const Family& each) { return each.trips == block.trips && each.depth == depth; });
    if (family == families.end()) family = families.insert(family, {block.trips, depth});
    family->filled = std::max<std::int64_t>(family->filled, block.stages + block.copies());
    family->period = std::lcm(family->period, block.copies());
  }
  for (const int inner : block.inner)
    gather(outline, inner, trial.depth_inside(block.trips, depth), trial, families);
}

}  // namespace

Trial::Key Trial::key_of(const TripCount& trips, int depth) {
  return {depth, trips.source, trips.value, trips.record_words, trips.across_clusters, trips.may_end};
}

std::int64_t Trial::iterations(const TripCount& trips, int depth) const {
  const auto found = iterations_.find(key_of(trips, depth));
  if (found != iterations_.end()) return found->second;
  const std::int64_t count = fixed_iterations(trips, clusters_).value_or(usual_iterations);
  return trips.may_end ? std::min(count, usual_iterations) : count;
}

void Trial::set(const TripCount& trips, int depth, std::int64_t iterations) {
  iterations_[key_of(trips, depth)] = iterations;
}

bool Trial::masks(const TripCount& trips) const {
  const bool is_constant = trips.source == TripCount::Source::constant;
  return trips.across_clusters && clusters_ > 1 && (!is_constant || trips.value % clusters_ != 0);
}

int Trial::depth_inside(const TripCount& trips, int depth) const {
  return fixed_iterations(trips, clusters_) == 1 ? depth : depth + 1;
}

std::string Trial::describe() const {
  std::string counts;
  for (const auto& [key, count] : iterations_)
    counts += fmt::format("{}{}", counts.empty() ? "" : ", ", count);
  return counts.empty() ? "no loops" : fmt::format("loops of {} iterations", counts);
}

std::vector<Trial> trials_for(const Outline& outline, int clusters) {
  Trial usual(clusters);
  std::vector<Family> families;
  gather(outline, 0, 0, usual, families);
  for (const Family& family : families) {
    const std::int64_t count = usual.iterations(family.trips, family.depth);
    usual.set(family.trips, family.depth,
              count <= family.filled ? count : family.filled + (count - family.filled) % family.period);
  }

  std::vector<Trial> trials = {usual};
  for (const Family& family : families) {
    if (family.trips.source == TripCount::Source::constant) {
      if (family.trips.may_end && usual.iterations(family.trips, family.depth) > 1)
        trials.emplace_back(usual).set(family.trips, family.depth, 1);
      continue;
    }
    for (std::int64_t count = 0; count <= family.filled; ++count) {
      if (count != usual_iterations) trials.emplace_back(usual).set(family.trips, family.depth, count);
    }
  }
  return trials;
}

}  // namespace sf95c::isa::verifier
