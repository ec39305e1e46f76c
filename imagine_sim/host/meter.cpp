#include "imagine_sim/host/meter.h"

#include <algorithm>
#include <limits>

#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

bool begins_to_measure(const isa::HostInstruction& instruction) {
  const auto* call = std::get_if<isa::CallRoutine>(&instruction.what);
  return call != nullptr && call->routine == isa::Routine::begin_measure;
}

}  // namespace

Meter::Meter(const isa::Program& program, ProcessorLink& link, const HostCounters& host)
    : link_(link), host_(host) {
  for (const isa::Procedure& procedure : program.procedures) {
    if (std::ranges::any_of(procedure.code, begins_to_measure)) measured_.emplace();
  }
  if (!measured_) return;
  sum_ = counted_so_far();
  link_.set_measuring(false);
}

std::int64_t Meter::begin(std::int64_t limit) {
  Measured& measured = measured_.value();
  link_.drain();
  ++measured.entries;
  if (depth_++ == 0) {
    link_.set_measuring(true);
    accumulate(sum_, counted_so_far(), -1);
  }
  limit_ = limit > 0 ? limit : std::numeric_limits<std::int64_t>::max();
  return limit_ - measured.count;
}

void Meter::end(std::int64_t count) {
  if (depth_ == 0)
    throw RunError("nothing is being measured here\nput begin_measure before each end_measure");
  link_.drain();
  if (--depth_ == 0) switch_off();
  Measured& measured = measured_.value();
  measured.count += std::clamp<std::int64_t>(count, 0, limit_ - measured.count);
  measured.reached_limit = measured.count == limit_;
}

Outcome Meter::finish(int stop_code) {
  link_.drain();
  if (!measured_) return {stop_code, counted_so_far()};
  if (depth_ > 0) switch_off();
  measured_->whole_cycles = link_.now();
  return {stop_code, sum_, measured_};
}

Statistics Meter::counted_so_far() const {
  Statistics statistics = link_.statistics();
  statistics.host = host_;
  return statistics;
}

void Meter::switch_off() {
  const Statistics now = counted_so_far();
  accumulate(sum_, now, 1);
  sum_.srf_peak_bytes = now.srf_peak_bytes;
  sum_.footprint_words = now.footprint_words;
  link_.set_measuring(false);
}

}  // namespace sf95c::sim
