#pragma once

// What the rest of the program settles about one statement.

#include <optional>

#include "stream_plan/values.h"

namespace sf95c::plan {

/// What holds each time that control reaches the statement.
Values values_before(const ir::Stmt& stmt, int procedure, const ir::Program& program, Guess guess);

/// How often control reaches it in the whole run, if counted loops and calls alone decide that. The program
/// is taken not to stop early.
std::optional<double> count_runs(const ir::Stmt& stmt, int procedure, const ir::Program& program);

}  // namespace sf95c::plan
