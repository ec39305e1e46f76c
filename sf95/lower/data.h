#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Before the variables have storage: those in a DATA statement keep their values between calls.
void mark_saved(Unit& unit, const syntax::Data& data);

/// Afterwards: gives them their first values. Reports its own errors.
void initialise(Unit& unit, const syntax::Data& data);

/// The bytes from the start of its variable to that address. Fails unless they are constant and within it.
std::int64_t constant_offset(const ir::Program& program, const ir::Expr& address, ir::Location location);

}  // namespace sf95c::sf95
