#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "imagine_sim/simulate.h"

namespace sf95c::driver {

/// Whether the program's counting program must be given the same input, files and clock readings again.
bool counting_replays(const isa::Program& program);

/// The count of one source with one set of arguments, input and files. Runs on any machines and threads may
/// share it.
class FlopCount {
 public:
  /// What a run of the program has had, and has taken.
  struct Run {
    const Machine& machine;
    const sim::Environment& environment;
    const std::string& input;
    const std::vector<sim::Observer*>& watchers;
    Cycles cycles = 0;
  };

  /// Runs the counting program, unless an earlier run's count holds for this one too. Throws `sim::RunError`
  /// if it fails, or does not end.
  std::int64_t after(const Run& run, const isa::Program& counting);

 private:
  std::mutex mutex_;
  std::optional<std::int64_t> count_;
};

}  // namespace sf95c::driver
