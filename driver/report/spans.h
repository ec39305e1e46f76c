#pragma once

// A run as labelled stretches of time on the tracks of its units.

#include <optional>
#include <string>

#include "core/isa/program.h"
#include "imagine_sim/observer.h"

namespace sf95c::report {

struct Span {
  enum class Kind { scalar, sending, load, store, microcode, kernel };
  static constexpr std::array kind_names = {"scalar code", "sending", "load", "store", "microcode", "kernel"};

  /// The address generators follow.
  static constexpr int host_track = 0;
  static constexpr int cluster_track = 1;

  Kind kind = Kind::scalar;
  int track = host_track;
  Cycles start = 0;
  Cycles end = 0;
  isa::Place place;
  std::string_view subject;  ///< The array or the kernel, if known.
  std::int64_t words = 0;    ///< Of a transfer.

  /// Such as "load a".
  std::string name() const;
};

std::string track_name(int track);

/// Turns a run's events into spans. The host's stretches of one kind and place are joined.
class SpanObserver : public sim::Observer {
 public:
  explicit SpanObserver(const isa::Program& program) : program_(program) {}

  void task_ends(const sim::Task& task) override;
  void host_spends(sim::HostState state, Cycles start, Cycles end, isa::Place place) override;

 protected:
  virtual void add(const Span& span) = 0;

  /// Adds the host's last span.
  void flush();

  /// As in "jacobi.f95:12"; empty for no place.
  std::string place_text(isa::Place place) const;

 private:
  const isa::Program& program_;
  std::optional<Span> host_;
};

}  // namespace sf95c::report
