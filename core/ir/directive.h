#pragma once

#include <cstdint>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::ir {

/// A `!$sf95` comment. It finds its loops by their places, which copies of them keep.
struct Directive {
  enum class Kind { host, independent, strip, tile, unroll, kernel };
  Kind kind = Kind::host;
  std::vector<std::int64_t> numbers;
  Location location;
  Location target;    ///< The line of code after it.
  int last_line = 0;  ///< Of a `kernel`: that of its end.

  bool applies_to(Location loop) const {
    if (loop.file != target.file) return false;
    return kind == Kind::kernel ? loop.line >= target.line && loop.line < last_line
                                : loop.line == target.line;
  }
};

}  // namespace sf95c::ir
