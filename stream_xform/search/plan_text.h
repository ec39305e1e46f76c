#pragma once

#include <map>

#include "backend/plan/plan.h"

namespace sf95c::xform {

/// For --emit plan: each strip loop's schedule, which `schedules` has by its `id`, and then its strips,
/// buffers and kernels.
std::string to_string(const plan::Plan& plan, const std::map<int, std::string>& schedules,
                      const ir::Program& program);

}  // namespace sf95c::xform
