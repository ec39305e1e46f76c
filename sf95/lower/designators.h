#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Whether a name, with whatever follows it, means part of the symbol, and not a call. It may be null.
bool is_designator(const Symbol* symbol, const syntax::Expr& expr);

enum class Subscripts {
  as_written,
  frozen,  ///< Those of a section are copied now, since a call may change their variables while it is in use.
  cut,  ///< A substring that is only compared ends with its string at the latest, as people expect of s(1:7)
        ///< == 'literal'.
};

/// The symbol, or the element, section, component or substring of it that `expr` picks.
Value designate(Unit& unit, const Symbol& symbol, const syntax::Expr& expr,
                Subscripts mode = Subscripts::as_written);

/// `reference` has the range in its parentheses.
Value substring(Unit& unit, const Value& text, const syntax::Expr& reference,
                Subscripts mode = Subscripts::as_written);

}  // namespace sf95c::sf95
