#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/isa/program.h"
#include "driver/log.h"

namespace sf95c::driver {

enum class Exit {
  done = 0,
  bad_input = 1,  ///< The source, the machine or a file; or a program that cannot fit the machine.
  usage = 2,
  failed_run = 3,
  our_fault = 4,
};

/// Ends the command. The text is ready to print.
struct Failure : std::runtime_error {
  Failure(Exit exit, const std::string& text) : runtime_error(text), status(exit) {}
  Exit status;
};

/// Column 0 stands for the whole line.
struct SourcePlace {
  std::string file;
  int line = 0;
  int column = 0;
};

SourcePlace source_place(const isa::Program& program, isa::Place place);

/// Formats a message whose first line is the cause, and whose others are the remedy. The source line is shown
/// if its file is among `sources`.
std::string error_text(const std::string& message, const SourcePlace& place = {},
                       const std::vector<ir::SourceFile>& sources = {});

/// Prints a warning that has no place, unless -q is given. The message is as for `error_text`.
void warn(const std::string& message, Verbosity verbosity, std::ostream& error);

/// A failure that has no place.
Failure failure(Exit status, const std::string& message);

/// A failure of wrong usage.
Failure misuse(const std::string& message);

/// Says that the fault is ours, and how to repeat it.
std::string internal_fault_text(const std::string& cause, const std::vector<std::string>& arguments);

/// Of the computer that runs sf95c.
Failure lack_of_memory();

}  // namespace sf95c::driver
