#pragma once

// Which procedure a call means. The whole program is at hand, so every call is checked against its
// procedure, interface or none.

#include "sf95/lower/actuals.h"

namespace sf95c::sf95 {

/// The declared procedure of that name, whose symbol may be null. Fails if there is none, or it is not of the
/// kind that `word` names, unless that is empty.
Unit& find_procedure(Unit& caller, const Symbol* symbol, const syntax::Expr& name, std::string_view word);

/// A function of any kind, or a structure constructor.
Value call_function(Unit& caller, const syntax::Expr& call);

/// Gives the number of the alternate return that was taken, if it may have any.
Value call_subroutine(Unit& caller, const syntax::Expr& call);

/// Calls what an interface such as "operator(+)" or "assignment(=)" has for these operands, if anything.
std::optional<Value> call_defined(Unit& caller, const std::string& generic,
                                  const std::vector<Value>& operands, ir::Location location);

}  // namespace sf95c::sf95
