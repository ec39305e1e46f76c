#include "driver/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace sf95c::driver {
namespace {

constexpr double seconds_between_showings = 0.25;
constexpr int bar_columns = 20;

std::string clock_time(double seconds) {
  const std::int64_t whole = std::llround(std::ceil(seconds));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

StatusLine::StatusLine(std::ostream& error, Verbosity verbosity)
    : error_(error),
      is_on_(verbosity != Verbosity::quiet && &error == &std::cerr && isatty(STDERR_FILENO) != 0) {}

bool StatusLine::is_due() const {
  return is_on_ && !is_inside_a_line_ && stopwatch_.seconds() >= next_;
}

/// The cursor goes back to the start, where whatever comes next belongs.
void StatusLine::show(const std::string& text, std::optional<double> done, double skipped) {
  std::string line = text;
  if (done)
    line = fmt::format("[{:.<{}}] {}", std::string(std::lround(*done * bar_columns), '#'), bar_columns, text);
  if (done > skipped)
    line += fmt::format(", {} left", clock_time(stopwatch_.seconds() * (1 - *done) / (*done - skipped)));
  error_ << line + "\033[K\r" << std::flush;
  is_shown_ = true;
  next_ = stopwatch_.seconds() + seconds_between_showings;
}

void StatusLine::clear() {
  if (is_shown_) error_ << "\r\033[K" << std::flush;
  is_shown_ = false;
}

std::streamsize StatusLine::Passage::xsputn(const char* characters, std::streamsize count) {
  line_.clear();
  if (count > 0) line_.is_inside_a_line_ = characters[count - 1] != '\n';
  return sink_.sputn(characters, count);
}

StatusLine::Passage::int_type StatusLine::Passage::overflow(int_type next) {
  const char character = traits_type::to_char_type(next);
  return next == traits_type::eof() || xsputn(&character, 1) == 1 ? traits_type::not_eof(next)
                                                                  : traits_type::eof();
}

void RunProgress::time_passes(Cycles now) {
  if (!line_.is_due()) return;
  const double millions = static_cast<double>(now) / 1e6;
  line_.show(fmt::format("{:.1f} M cycles, {:.1f} M a second", millions, millions / stopwatch_.seconds()),
             now < expected_ ? std::optional(static_cast<double>(now) / static_cast<double>(expected_))
                             : std::nullopt);
}

}  // namespace sf95c::driver
