#pragma once

// The lines of a source file, after the C preprocessor and with those of its INCLUDE files.

#include <algorithm>
#include "core/ir/diagnostics.h"
#include "sf95/options.h"

namespace sf95c::sf95 {

constexpr std::string_view blanks = " \t\f\r\x1a";

/// Where fixed form marks a continuation, counted from 0.
constexpr std::size_t mark_column = 5;

struct Line {
  std::string text;  ///< Without blanks at its end.
  int file = 0;
  int number = 0;

  // The preprocessor has made the characters from `first_made` to `end_made`, and the rest have moved.
  int first_made = 0;
  int end_made = 0;
  int shift = 0;

  /// Where the file has that character, or else the macro that it comes from.
  ir::Location place(std::size_t index) const {
    const int at = static_cast<int>(index);
    return {file, number, 1 + (at >= end_made ? at + shift : std::min(at, first_made))};
  }
};

struct Lines {
  std::vector<Line> lines;
  bool is_fixed_form = false;
  int width = 0;  ///< Of fixed form; 0 is no limit.

  bool is_comment(const Line& line) const;
};

/// Adds to `files` those that it includes. Throws SourceError if one cannot be read.
Lines read_lines(std::vector<ir::SourceFile>& files, int file, const Options& options);

}  // namespace sf95c::sf95
