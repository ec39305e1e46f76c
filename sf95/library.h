#pragma once

// The files of mathlib/, which are built into the program.

#include <optional>
#include <string_view>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/program.h"

namespace sf95c::sf95 {

/// The one that defines a module or an external procedure of that name, if any does. The first time, all are
/// added to the list.
std::optional<int> library_file_for(std::string_view name, std::vector<ir::SourceFile>& files);

bool is_in_library(const ir::Procedure& procedure, const ir::Program& program);

}  // namespace sf95c::sf95
