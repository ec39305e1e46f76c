#pragma once

// The files of mathlib/, which are built into the program.

#include <optional>
#include <string_view>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/ir/program.h"

namespace sf95c::sf95 {

/// The one that defines a module or an external procedure of that name, if any does. The first time, all are
/// added to the list.
std::optional<int> library_file_for(std::string_view name, std::vector<ir::SourceFile>& files);

/// Whether a program may give this name of the module `mathlib` a meaning of its own, which then holds.
bool gives_way(std::string_view name);

bool is_of_library(const ir::SourceFile& file);
bool is_in_library(ir::Location location, const ir::Program& program);

}  // namespace sf95c::sf95
