#pragma once

#include <map>
#include <vector>

#include "backend/time_model/access_pattern.h"
#include "imagine_sim/observer.h"

namespace sf95c::report {

/// Sorts a run's transfers into a few kinds, and its SRF traffic by loop.
class Traffic : public sim::Observer {
 public:
  struct Kind {
    plan::AccessPattern pattern;  ///< Of the first.
    std::int64_t transfers = 0;
    std::int64_t words = 0;
    Cycles cycles = 0;  ///< Summed over the generators.
  };

  Traffic(const Machine& machine, std::size_t loops) : machine_(machine), srf_words_(loops + 1) {}

  void task_ends(const sim::Task& task) override;

  /// The slowest first.
  std::vector<Kind> kinds() const;

  /// Of a negative loop, those outside all.
  std::int64_t srf_words(int loop) const { return srf_words_[1 + loop]; }

 private:
  const Machine& machine_;
  std::map<plan::AccessPattern, Kind> kinds_;  ///< By their patterns, in powers of two.
  std::vector<std::int64_t> srf_words_;
};

}  // namespace sf95c::report
