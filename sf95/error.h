#pragma once

// A mistake in the source ends the work on its statement, and the front end goes on with the next.

#include <stdexcept>
#include <string>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::sf95 {

struct SourceError : std::runtime_error {
  explicit SourceError(ir::Diagnostic found)
      : std::runtime_error(found.message), diagnostic(std::move(found)) {}
  ir::Diagnostic diagnostic;
};

/// The consequence of a mistake that has had its message.
struct AlreadyReported : std::exception {};

[[noreturn]] void fail(ir::Location location, std::string message, std::string note = {});

/// For valid Fortran that sf95c cannot compile.
[[noreturn]] void unsupported(ir::Location location, std::string feature, std::string note = {});

/// Runs `work`, and keeps its error if it has one. Tells whether all went well.
template <class Work>
bool attempt(ir::Diagnostics& diagnostics, Work&& work) {
  try {
    work();
    return true;
  } catch (const SourceError& error) {
    diagnostics.add(error.diagnostic);
    return false;
  } catch (const AlreadyReported&) {
    return false;
  }
}

}  // namespace sf95c::sf95
