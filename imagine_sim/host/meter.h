#pragma once

#include <optional>

#include "imagine_sim/host/processor_link.h"
#include "imagine_sim/simulate.h"

namespace sf95c::sim {

/// Decides what a run counts: all of it, or what lies between its `begin_measure` and `end_measure`.
class Meter {
 public:
  Meter(const isa::Program& program, ProcessorLink& link, const HostCounters& host);

  bool is_on() const { return !measured_ || depth_ > 0; }
  bool has_reached_limit() const { return measured_ && measured_->reached_limit; }

  /// Gives what is left of the limit.
  std::int64_t begin(std::int64_t limit);
  void end(std::int64_t count);

  /// When the run has ended, which it may do in the measured part.
  Outcome finish(int stop_code);

 private:
  Statistics counted_so_far() const;
  void switch_off();

  ProcessorLink& link_;
  const HostCounters& host_;
  std::optional<Measured> measured_;
  Statistics sum_;
  std::int64_t limit_ = 0;
  std::int64_t depth_ = 0;
};

}  // namespace sf95c::sim
