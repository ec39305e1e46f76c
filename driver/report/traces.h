#pragma once

// The traces, which are written as the run goes. docs/pictures.md describes them.

#include <iosfwd>

#include "driver/report/spans.h"

namespace sf95c::report {

/// Chrome's trace events, in microseconds of simulated time.
class EventTrace : public SpanObserver {
 public:
  EventTrace(std::ostream& stream, const isa::Program& program, const Machine& machine);
  void finish();

 private:
  void add(const Span& span) override;

  std::ostream& stream_;
  double cycles_per_microsecond_;
};

/// A line for each request: ADDRESS READ|WRITE CYCLE.
class DramTrace : public sim::Observer {
 public:
  explicit DramTrace(std::ostream& stream) : stream_(stream) {}
  bool watches_dram() const override { return true; }
  void dram_request(isa::Address address, bool is_write, sim::DramCycles cycle) override;

 private:
  std::ostream& stream_;
};

}  // namespace sf95c::report
