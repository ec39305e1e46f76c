#include "driver/report/spans.h"

#include <fmt/format.h>

#include "driver/report/figures.h"

namespace sf95c::report {

std::string Span::name() const {
  if (kind == Kind::kernel) return std::string(subject);
  return fmt::format("{}{}{}", kind_names.at(static_cast<int>(kind)), subject.empty() ? "" : " ", subject);
}

std::string track_name(int track) {
  if (track == Span::host_track) return "host";
  return track == Span::cluster_track ? "clusters" : fmt::format("transfers {}", track - Span::cluster_track);
}

void SpanObserver::task_ends(const sim::Task& task) {
  constexpr std::array kinds = {Span::Kind::load, Span::Kind::store, Span::Kind::microcode,
                                Span::Kind::kernel};
  Span span{kinds.at(static_cast<int>(task.kind)), Span::cluster_track, task.start, task.end, task.place};
  span.words = task.words;
  if (span.kind != Span::Kind::kernel) span.track += 1 + task.generator;
  if (span.kind == Span::Kind::load || span.kind == Span::Kind::store) {
    if (!task.arrays.empty()) span.subject = task.arrays.front();
  } else {
    span.subject = program_.kernels[task.kernel].name;
  }
  add(span);
}

void SpanObserver::host_spends(sim::HostState state, Cycles start, Cycles end, isa::Place place) {
  const Span::Kind kind = state == sim::HostState::sending ? Span::Kind::sending : Span::Kind::scalar;
  if (state == sim::HostState::waiting || (host_ && (host_->kind != kind || host_->place != place))) flush();
  if (state == sim::HostState::waiting) return;
  host_ = {kind, Span::host_track, host_ ? host_->start : start, end, place};
}

void SpanObserver::flush() {
  if (host_) add(*host_);
  host_.reset();
}

std::string SpanObserver::place_text(isa::Place place) const {
  return place.line > 0 ? fmt::format("{}:{}", base_name(program_.files.at(place.file)), place.line) : "";
}

}  // namespace sf95c::report
