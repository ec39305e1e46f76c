#pragma once

#include <chrono>
#include <iosfwd>
#include <memory>
#include <string_view>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace sf95c::driver {

enum class Verbosity {
  quiet,
  normal,
  verbose,  ///< -v: each phase.
  search,   ///< -vv: each candidate of the compiler's searches too.
};

/// What sf95c says about its own work. Each run may have its own.
class Log {
 public:
  Log(std::ostream& stream, Verbosity verbosity);

  /// Shown unless -q is given.
  void note(std::string_view text) const;

  /// Shown if -v is given.
  void phase(std::string_view name, double seconds) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace sf95c::driver
