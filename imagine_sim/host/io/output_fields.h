#pragma once

// The characters that an edit descriptor makes of an item, as gfortran makes them.

#include <string>

#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"

namespace sf95c::sim::io {

/// For any descriptor that can edit the item.
std::string formatted_field(const Edit& edit, const Modes& modes, const Item& item);

/// Without the blank that separates it from the item before.
std::string list_directed_field(const Item& item, const Modes& modes);

/// Right-justified, or stars if it does not fit. A width of 0 fits anything.
std::string fit(std::string_view text, int width);

}  // namespace sf95c::sim::io
