#pragma once

#include <string>
#include <vector>

#include "core/isa/program.h"
#include "core/machine/machine.h"

namespace sf95c::sched {

/// A scheduled kernel, with a row for each word and a column for each unit that it uses.
struct Grid {
  std::string
      heading;  ///< Each loop's interval, its lower bound and what sets that, and how busy the units are.
  std::vector<std::vector<std::string>> rows;  ///< The first names the columns.
};

Grid grid_of(const isa::Kernel& kernel, const Machine& machine);

/// The grid as text.
std::string draw_schedule(const isa::Kernel& kernel, const Machine& machine);

}  // namespace sf95c::sched
