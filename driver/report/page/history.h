#pragma once

#include <map>
#include <vector>

#include "driver/report/page/coverage.h"
#include "driver/report/page/srf_occupancy.h"
#include "driver/report/spans.h"

namespace sf95c::report {

/// What the page shows of a run's course, in memory that does not grow with it: the load of each track in
/// bins, and every span of some stretches, which are spread evenly. They cover all of a short run.
class History : public SpanObserver {
 public:
  /// Address generators beyond these share the last.
  static constexpr int most_tracks = 10;

  struct Stretch {
    Cycles start = 0;
    Cycles end = 0;
    std::vector<Span> spans;  ///< All that overlap it.
  };

  /// Busy cycles, which overlap.
  struct Line {
    Cycles clusters = 0;
    Coverage memory;  ///< Its transfers may run side by side.
    Cycles host = 0;
  };

  using SpanObserver::flush;
  using SpanObserver::place_text;
  using SpanObserver::SpanObserver;

  void task_ends(const sim::Task& task) override;
  bool profiles() const override { return true; }
  void scalar_code_took(isa::Place place, Cycles cycles) override {
    lines[{place.file, place.line}].host += cycles;
  }

  std::map<std::pair<int, Span::Kind>, Bins> loads;  ///< By track and kind.
  std::vector<Stretch> stretches = {{}};
  std::map<std::pair<int, int>, Line> lines;  ///< By file and line.
  SrfOccupancy srf;

 private:
  void add(const Span& span) override;
  void keep(const Span& span);

  std::int64_t spans_ = 0;
  std::int64_t period_ = 1;  ///< One stretch in so many is kept.
  Cycles now_ = 0;
};

}  // namespace sf95c::report
