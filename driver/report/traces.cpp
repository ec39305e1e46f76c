#include "driver/report/traces.h"

#include <fmt/compile.h>

#include <cmath>
#include <ostream>

#include "driver/report/json_tree.h"

namespace sf95c::report {

EventTrace::EventTrace(std::ostream& stream, const isa::Program& program, const Machine& machine)
    : SpanObserver(program), stream_(stream), cycles_per_microsecond_(machine.clock_mhz) {
  stream_ << fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"clock_mhz":{}}},"traceEvents":[)"
                         "\n"
                         R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
                         machine.clock_mhz, text_of(machine.name));
  for (int track = 0; track <= Span::cluster_track + machine.memory.address_generators; ++track) {
    stream_ << fmt::format(
        ",\n"
        R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})",
        track + 2, track_name(track));
  }
}

/// Viewers count whole nanoseconds. Both ends are rounded to those, so that neighbours never overlap.
void EventTrace::add(const Span& span) {
  const auto time = [&](Cycles cycle) {
    return std::round(1e3 * static_cast<double>(cycle) / cycles_per_microsecond_) / 1e3;
  };
  std::string details;
  if (span.words > 0) details += fmt::format(R"(,"words":{})", span.words);
  if (span.place.line > 0) details += R"(,"line":)" + text_of(place_text(span.place));
  stream_ << fmt::format(
      ",\n"
      R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":{},"ts":{:.3f},"dur":{:.3f},"args":{{"cycle":{},"cycles":{}{}}}}})",
      span.track + 2, Span::kind_names.at(static_cast<int>(span.kind)), text_of(span.name()),
      time(span.start), time(span.end) - time(span.start), span.start, span.end - span.start, details);
}

void EventTrace::finish() {
  flush();
  stream_ << "\n]}\n";
}

void DramTrace::dram_request(isa::Address address, bool is_write, sim::DramCycles cycle) {
  std::array<char, 64> line;
  const char* end = fmt::format_to(line.data(), FMT_COMPILE("0x{:08X} {} {}\n"), address,
                                   is_write ? "WRITE" : "READ", cycle);
  stream_.write(line.data(), end - line.data());
}

}  // namespace sf95c::report
