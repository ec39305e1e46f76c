#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// How an I/O statement ended, and where it asks to go then. What it does not ask for is absent.
struct IoOutcome {
  ir::Expr status;
  syntax::Expr at_end;
  syntax::Expr at_end_of_record;
  syntax::Expr on_error;
};

/// Any I/O statement, but for its jumps.
IoOutcome lower_input_output(Unit& unit, const syntax::InputOutput& statement, ir::Location location);

/// Writes a line to standard error: the words, and then the value if there is one.
void write_notice(Code& code, const std::string& words, const Value& value);

}  // namespace sf95c::sf95
