#include "driver/report/page/history.h"

namespace sf95c::report {
namespace {

constexpr std::int64_t spans_in_a_stretch = 2000;
constexpr std::size_t most_stretches = 32;

}  // namespace

void History::task_ends(const sim::Task& task) {
  SpanObserver::task_ends(task);
  srf.add(task);
}

void History::add(const Span& span) {
  Span folded = span;
  folded.track = std::min(span.track, most_tracks - 1);
  loads[{folded.track, span.kind}].add(span.start, span.end, 1);
  keep(folded);
  if (span.kind == Span::Kind::scalar) return;
  Line& line = lines[{span.place.file, span.place.line}];
  if (span.track > Span::cluster_track) return line.memory.add(span.start, span.end);
  (span.track == Span::host_track ? line.host : line.clusters) += span.end - span.start;
}

void History::keep(const Span& span) {
  if (spans_ > 0 && spans_ % (spans_in_a_stretch * period_) == 0) {
    if (stretches.size() == most_stretches) {
      for (std::size_t i = 1; i < most_stretches / 2; ++i) stretches[i] = std::move(stretches[2 * i]);
      stretches.resize(most_stretches / 2);
      period_ *= 2;
    }
    stretches.push_back({now_, now_});
  }
  now_ = std::max(now_, span.end);
  if (spans_++ / spans_in_a_stretch % period_ == 0) stretches.back().end = now_;
  for (auto each = stretches.rbegin(); each != stretches.rend() && span.start < each->end; ++each)
    each->spans.push_back(span);
}

}  // namespace sf95c::report
