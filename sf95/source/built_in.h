#pragma once

#include <string_view>

namespace sf95c::sf95 {

/// The Fortran text of a module or an external procedure that comes with the compiler; empty if there is
/// none.
std::string_view built_in_source(std::string_view name);

}  // namespace sf95c::sf95
