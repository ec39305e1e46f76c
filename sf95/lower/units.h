#pragma once

// The program's units, and the few that come with the compiler.

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Adds those of all the source files, and finds the main program.
void add_units(World& world, syntax::Block sources);

/// The module or external procedure of that name: the user's, or else one that is built in; or null.
Unit* find_global(World& world, const std::string& name, std::string_view word = {});

}  // namespace sf95c::sf95
