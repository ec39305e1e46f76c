#include "driver/report/advice/advice.h"

#include <algorithm>
#include <cmath>

#include "driver/report/advice/easings.h"
#include "driver/report/limit.h"
#include "imagine_sim/cost/area.h"

namespace sf95c::report {
namespace {

/// The estimate must promise this, for the gain to be likely.
constexpr double least_promise = 1.3;

/// A further setting must add this to the speedup.
constexpr double worth_a_setting = 1.08;

/// A unit that is busy for less of the time is not worth easing, unless the run is very uneven.
constexpr double least_busy_share = 0.15;

/// Those that the estimator knows, of the units that matter.
std::vector<std::string_view> keys_worth_trying(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  std::vector<std::string_view> keys;
  const auto add = [&](double busy, std::initializer_list<std::string_view> more) {
    if (busy >= least_busy_share * static_cast<double>(result.cycles())) keys.insert(keys.end(), more);
  };
  add(total.memory_busy,
      {"memory.channels", "memory.address_generators", "memory.generator_words", "memory.reorder_entries"});
  add(clusters_busy(total), {"clusters.count", "clusters.adders", "clusters.multipliers", "clusters.dividers",
                             "clusters.comm_units"});
  add(result.statistics.srf_words / result.machine.peak_srf_words_per_cycle(),
      {result.machine.cycles_per_block() == result.machine.srf.cycles_per_block &&
               result.machine.cycles_per_block() > 1
           ? "srf.cycles_per_block"
           : "srf.block_words"});
  add(total.host_sending, {"host.cycles_per_instruction", "controller.issue_cycles"});
  add(total.host_sending + total[sim::Cause::kernel_startup], {"srf.size"});
  add(total.host_busy - total.host_sending, {"host.cycles_per_access", "host.cycles_per_operation"});
  add(total[sim::Cause::microcode_load], {"microcontroller.store_instructions"});
  return keys;
}

double area_of(const Machine& machine) {
  return cost::floorplan_of(machine).mm2.total();
}

/// A gain must also be worth the area that it takes.
class AdviceSearch {
 public:
  AdviceSearch(Estimator& estimator, std::vector<Override> offers)
      : estimator_(estimator), offers_(std::move(offers)) {}

  /// Tries each way to add offers from `first` on to the settings, which have given that machine.
  void extend(const std::vector<Override>& settings, const Machine& machine, std::size_t first) {
    for (std::size_t offer = first; offer < offers_.size(); ++offer) {
      const std::optional<Machine> better = eased(machine, {offers_[offer]});
      if (!better) continue;
      std::vector<Override> more = settings;
      more.push_back(offers_[offer]);
      const double promise = estimator_.speedup_on(*better);
      const double merit = promise / std::pow(worth_a_setting, more.size()) / area_of(*better);
      if (promise >= least_promise && merit > best_merit_) {
        best_merit_ = merit;
        best = more;
      }
      if (more.size() < Advice::most_settings) extend(more, *better, offer + 1);
    }
  }

  std::vector<Override> best;

 private:
  Estimator& estimator_;
  std::vector<Override> offers_;
  double best_merit_ = 0;
};

}  // namespace

Advice advise(const isa::Program& program, const Result& result, const Traffic& traffic, bool is_code_fixed,
              const Scheduler& schedule) {
  const std::vector<std::string_view> keys = keys_worth_trying(result);
  std::vector<Override> offers;
  for (const Easing& easing : easings_of(result.machine, is_code_fixed)) {
    if (easing.settings.size() == 1 && std::ranges::count(keys, easing.settings.front().key) > 0)
      offers.push_back(easing.settings.front());
  }
  Estimator estimator(program, result, traffic);
  for (;;) {
    AdviceSearch search(estimator, offers);
    search.extend({}, result.machine, 0);
    const Machine advised = eased(result.machine, search.best).value();
    if (!estimator.schedule_kernels(advised, schedule))
      return {.settings = search.best, .area = area_of(advised) / result.mm2.total()};
  }
}

}  // namespace sf95c::report
