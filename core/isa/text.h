#pragma once

// The .stream form of a program. docs/stream-format.md describes it.

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/isa/program.h"

namespace sf95c::isa {

struct TextError : std::runtime_error {
  TextError(const std::string& message, int at_line, int at_column)
      : runtime_error(message), line(at_line), column(at_column) {}
  int line;
  int column;
};

/// A kernel is written as microcode if it has been scheduled, and else as plain operations.
std::string to_text(const Program& program);

/// A kernel's plain operations, as they would stand in a .stream file.
std::string graph_to_text(const Kernel& kernel);

/// Throws `TextError`. Code without a source line of its own is placed at its line in `file_name`. The
/// kernels are still to be scheduled or verified, and placed.
Program from_text(std::string_view text, const std::string& file_name);

}  // namespace sf95c::isa
