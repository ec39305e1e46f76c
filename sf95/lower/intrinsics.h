#pragma once

#include <string>

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

bool is_intrinsic_function(const std::string& name);
Value call_intrinsic_function(Unit& unit, const syntax::Expr& call);

bool is_intrinsic_subroutine(const std::string& name);
void call_intrinsic_subroutine(Unit& unit, const syntax::Expr& call);

/// Whether it is the name of an intrinsic procedure that Fortran 95 does not have.
bool is_extension(const std::string& name);

/// Fails if the name is that of an intrinsic procedure that this compiler lacks.
void reject_if_missing_intrinsic(const syntax::Expr& name);

}  // namespace sf95c::sf95
