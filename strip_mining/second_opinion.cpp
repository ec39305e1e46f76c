#include "strip_mining/second_opinion.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/time_model/region_time.h"

namespace sf95c::strips {
namespace {

/// Two plans that differ in more than their sizes differ in the model's error too.
constexpr double least_gain_over_first = 0.97;

/// A size that gains less than this has found the first plan again, and its neighbours are not tried.
constexpr double least_promise = 0.995;

/// Shorter strips are given up once a step down has cost this much.
constexpr double clear_loss = 1.02;

/// The first sizes are the SRF's words over this, and over its square and its cube.
constexpr std::int64_t spacing = 4;
constexpr int first_sizes = 3;

/// A region with versions is planned many times already.
constexpr int most_loops_in_a_version = 8;

/// A forced size would replace the one that the host works out from extents that only the run knows.
bool has_a_choice(const plan::Region& region, bool is_guess) {
  bool is_cut = false;
  for (const plan::StripLoop& loop : region.loops) {
    if (loop.is_spare || loop.axes.empty()) continue;
    if (is_guess && std::ranges::any_of(loop.axes, [](const plan::Axis& axis) { return !axis.extent; }))
      return false;
    is_cut = is_cut || loop.limited_by != plan::SizeLimit::extent;
  }
  return is_cut;
}

}  // namespace

std::optional<std::int64_t> better_points(const plan::Region& region, const Replan& replan,
                                          plan::Model& model) {
  const auto is_main = [](const plan::StripLoop& loop) { return !loop.is_spare && !loop.axes.empty(); };
  if (model.size != plan::typical_extent &&
      std::ranges::count_if(region.loops, is_main) > most_loops_in_a_version)
    return std::nullopt;
  const plan::Forecast first = plan::forecast(region, region.statements, model);
  if (!has_a_choice(region, first.is_guess)) return std::nullopt;
  double fastest = HUGE_VAL;
  std::int64_t best = 0;
  // Returns whether it is near the best so far.
  const auto consider = [&](std::int64_t points) {
    if (points < model.machine.block_words() || model.allowance < 0) return false;
    const plan::Region other = replan(points);
    const double cycles = plan::forecast(other, other.statements, model).cycles;
    if (cycles < fastest) {
      fastest = cycles;
      best = points;
    }
    return cycles < clear_loss * fastest;
  };
  auto points = static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(plan::stream_capacity(model.machine))));
  // A tile of a product has more points than words.
  if (std::ranges::any_of(region.loops, [](const plan::StripLoop& loop) { return loop.axes.size() > 2; }))
    consider(points);
  for (int count = 0; count < first_sizes && consider(points /= spacing); ++count) continue;
  if (fastest > least_promise * first.cycles) return std::nullopt;
  for (const std::int64_t neighbour : {best * 2, best / 2}) consider(neighbour);
  return fastest < least_gain_over_first * first.cycles ? std::optional(best) : std::nullopt;
}

}  // namespace sf95c::strips
