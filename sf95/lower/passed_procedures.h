#pragma once

// Procedures as arguments. The whole program is at hand, so a dummy procedure is a number, and a call of it
// chooses among direct calls. Once the number is known, the choice folds and the call can be inlined.

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Adds those that the unit passes to `World::passed`. All units have been declared, and none lowered.
void note_passed_procedures(Unit& unit);

/// What a call passes for a name of a procedure.
ir::Expr number_of_procedure(Unit& unit, const Symbol& symbol, ir::Location location);

/// Gives what `make_call` gives.
Value call_dummy_procedure(Unit& caller, const Symbol& dummy, const syntax::Expr& call,
                           std::string_view word);

}  // namespace sf95c::sf95
