#pragma once

// --measure: one part of the program is set between markers, which tell the simulator what to count. No work
// moves across them, and inside them the code is what it would be anyway.
//
//     do step = 1, 500        left = begin_measure(10)
//       ...                   do step = 1, 10
//     end do                    ...
//                             end do
//                             end_measure(10)

#include <set>
#include <string>

#include "core/ir/program.h"

namespace sf95c::xform {

struct Measure {
  std::string target;      ///< PROCEDURE or FILE:LINE; empty for the whole program.
  std::int64_t limit = 0;  ///< Calls or iterations; 0 for all.
};

/// Sets the markers, before inlining hides procedures and calls. Reports a target that is not there.
void mark_measured_part(ir::Program& program, const Measure& measure, ir::Diagnostics& diagnostics);

/// Makes a measured loop count its iterations and stop at the limit. It comes after the propagation of
/// constants, so that a bound that is constant stays so.
void count_measured_iterations(ir::Program& program, const Measure& measure, ir::Diagnostics& diagnostics);

/// Those between markers, and those of the procedures that they call.
std::set<const ir::Stmt*> measured_statements(const ir::Program& program);

}  // namespace sf95c::xform
