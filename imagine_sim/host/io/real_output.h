#pragma once

#include <string>

#include "imagine_sim/host/io/format.h"

namespace sf95c::sim::io {

/// F, E, EN, ES, D or G editing of a real whose kind is `bytes`.
std::string real_field(const Edit& edit, const Modes& modes, double value, int bytes);

std::string list_directed_real(double value, int bytes, Modes modes);
std::string list_directed_complex(double real, double imaginary, int bytes, Modes modes);

}  // namespace sf95c::sim::io
