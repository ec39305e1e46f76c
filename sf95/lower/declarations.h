#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Reads the specification part of a unit, unless that has been done, and first those that it depends on.
void declare(Unit& unit);

/// Runs `work` with the names that a BLOCK declares, between the statements that make and free their storage.
void with_declarations(Unit& unit, const syntax::Block& body, const Code::Work& work);

}  // namespace sf95c::sf95
