#include "driver/explain.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "driver/report/advice/easings.h"

namespace sf95c::driver {
namespace {

using report::Advice;
using report::Easing;
using report::Sensitivity;

/// A smaller speedup may be the compiler's luck.
constexpr double least_real_gain = 1.01;

/// A further setting must add this to the speedup.
constexpr double gain_for_a_setting = 1.03;

bool are_equal(const std::vector<Override>& one, const std::vector<Override>& other) {
  return std::ranges::is_permutation(report::texts_of(one), report::texts_of(other));
}

void try_all(std::vector<Easing> easings, report::Result& base, std::int64_t threads,
             const Experiment& experiment) {
  std::erase_if(easings, [&](const Easing& easing) {
    return std::ranges::any_of(
        base.sensitivity, [&](const Sensitivity& each) { return are_equal(each.settings, easing.settings); });
  });
  std::vector<std::optional<Sensitivity>> outcomes(easings.size());
  std::atomic<std::size_t> next = 0;
  const auto serve = [&] {
    for (std::size_t number = next++; number < easings.size(); number = next++) {
      const auto& [resource, settings] = easings[number];
      if (const std::optional<report::Result> result = experiment(settings))
        outcomes[number] = {resource, settings, result->cycles() > 0 ? base.seconds() / result->seconds() : 1,
                            result->mm2.total() / base.mm2.total()};
    }
  };
  std::vector<std::future<void>> crew(std::min<std::size_t>(threads, easings.size()));
  for (std::future<void>& each : crew) each = std::async(std::launch::async, serve);
  for (std::future<void>& each : crew) each.get();
  for (const std::optional<Sensitivity>& each : outcomes) {
    if (each) base.sensitivity.push_back(*each);
  }
  std::ranges::stable_sort(base.sensitivity, std::greater{}, &Sensitivity::speedup);
}

/// Units that take turns, or that bind side by side, gain more together.
std::vector<Easing> combinations(const report::Result& result) {
  std::vector<Override> best;
  for (const Sensitivity& each : result.sensitivity) {
    std::vector<Override> more = best;
    std::ranges::copy_if(each.settings, std::back_inserter(more), [&](const Override& own) {
      return std::ranges::count(best, own.key, &Override::key) == 0;
    });
    if (each.speedup >= least_real_gain && more.size() <= Advice::most_settings) best = more;
  }
  std::vector<Easing> easings;
  if (!result.advice.settings.empty()) easings.push_back({"what the counts advise", result.advice.settings});
  if (!best.empty() && !are_equal(best, result.advice.settings))
    easings.push_back({"the best together", best});
  return easings;
}

void rank_by_area(std::vector<Sensitivity>& experiments) {
  std::vector<Sensitivity*> priced;
  for (Sensitivity& each : experiments) {
    const auto is_of_host = [](const Override& setting) { return setting.key.starts_with("host."); };
    if (each.speedup >= least_real_gain && each.area > 1 && std::ranges::none_of(each.settings, is_of_host))
      priced.push_back(&each);
  }
  std::ranges::stable_sort(priced, std::greater{},
                           [](const Sensitivity* each) { return (each->speedup - 1) / (each->area - 1); });
  for (int rank = 0; Sensitivity * each : priced) each->rank_by_area = ++rank;
}

/// A gain must also be worth the area that it takes.
Advice best_advice(const std::vector<Sensitivity>& experiments) {
  Advice advice;
  double best = 0;
  for (const Sensitivity& each : experiments) {
    const double merit = each.speedup / std::pow(gain_for_a_setting, each.settings.size()) / each.area;
    if (each.speedup < Advice::least_gain || merit <= best) continue;
    best = merit;
    advice = {each.settings, each.area, each.speedup};
  }
  return advice;
}

}  // namespace

void explain(report::Result& result, bool is_code_fixed, std::int64_t threads, const Experiment& experiment) {
  try_all(report::easings_of(result.machine, is_code_fixed), result, threads, experiment);
  try_all(combinations(result), result, threads, experiment);
  rank_by_area(result.sensitivity);
  result.advice = best_advice(result.sensitivity);
}

}  // namespace sf95c::driver
