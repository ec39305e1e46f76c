#pragma once

// The arguments of a call: their values, and which dummies they go with.

#include <span>

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// Data, a procedure or NULL(). With none of them it is absent.
struct Actual {
  Value value;
  std::string keyword;
  ir::Location location;
  ir::Expr procedure;  ///< A position in `World::passed`.
  bool is_null = false;

  bool is_given() const { return value || procedure || is_null; }
};

using Actuals = std::vector<Actual>;

/// In the order of the source, without the labels of alternate returns.
Actuals evaluate_actuals(Unit& caller, const syntax::Expr& call);

/// For each of the names, the argument that goes with it by position or keyword, or null.
std::vector<const syntax::Expr*> match_arguments(const syntax::Expr& call,
                                                 const std::vector<std::string>& names);

/// How well the arguments of a call must fit.
enum class Fit {
  loose,  ///< Without an interface, a wrong type or rank is only worth a warning, as in old code.
  usual,
  exact,  ///< To choose a specific procedure: no array is a mere sequence.
};

/// One for each dummy. Fails if they do not fit. `interface` may give the dummies other names.
Actuals fit_actuals(const Unit& caller, const Unit& callee, const Actuals& actuals, ir::Location location,
                    Fit fit, const syntax::Stmt* interface = nullptr);

}  // namespace sf95c::sf95
