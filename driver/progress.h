#pragma once

// How far a long command has come. It is shown only on a terminal.

#include <optional>
#include <ostream>
#include <string>

#include "driver/log.h"
#include "imagine_sim/observer.h"

namespace sf95c::driver {

/// A line that is written over, and that makes way for other output.
class StatusLine {
 public:
  StatusLine(std::ostream& error, Verbosity verbosity);
  StatusLine(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  bool is_on() const { return is_on_; }

  /// Whether it is time to show it again. A command that takes less than a second never does.
  bool is_due() const;

  /// With a bar and the time that is left, if `done` is a share. `skipped` of that took no time.
  void show(const std::string& text, std::optional<double> done, double skipped = 0);
  void clear();

  /// Passes output on, once the line is cleared. While that output ends inside a line, none is shown.
  class Passage : public std::streambuf {
   public:
    Passage(StatusLine& line, std::ostream& stream) : line_(line), sink_(*stream.rdbuf()) {}

   protected:
    std::streamsize xsputn(const char* characters, std::streamsize count) override;
    int_type overflow(int_type next) override;
    int sync() override { return sink_.pubsync(); }

   private:
    StatusLine& line_;
    std::streambuf& sink_;
  };

 private:
  std::ostream& error_;
  bool is_on_;
  bool is_shown_ = false;
  bool is_inside_a_line_ = false;
  Stopwatch stopwatch_;
  double next_ = 1;
};

/// Shows the cycles of one run. `expected` is 0 if they are not known.
class RunProgress : public sim::Observer {
 public:
  RunProgress(StatusLine& line, Cycles expected) : line_(line), expected_(expected) {}
  void time_passes(Cycles now) override;

 private:
  StatusLine& line_;
  Cycles expected_;
  Stopwatch stopwatch_;
};

}  // namespace sf95c::driver
