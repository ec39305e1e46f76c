#pragma once

#include "core/ir/program.h"

namespace sf95c::xform {

/// Marks the statements that the compiler has added and the host is not charged for: those that serve only to
/// test for the program's faults, to walk an I/O list, or to measure. It pays for all else, whoever wrote it.
void mark_free_work(ir::Program& program);

}  // namespace sf95c::xform
