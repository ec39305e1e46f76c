#pragma once

// From what declarations say of types to the types.

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Without its length. Behind a pointer, a derived type need not be complete yet.
Type type_of(Unit& unit, const syntax::TypeSpec& spec, bool is_behind_pointer = false);

/// What a declaration or the implicit rules say of the symbol; null for the default rule, or under IMPLICIT
/// NONE.
const syntax::TypeSpec* spec_of(const Symbol& symbol);

/// Without its length. Fails if it has none.
Type type_of(const Symbol& symbol);

/// Lays out the components of the type that the symbol names.
void define_record(Symbol& symbol);

/// Whether it is a call of the intrinsic NULL.
bool is_null(Unit& unit, const syntax::Expr& expr);

}  // namespace sf95c::sf95
