#pragma once

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

/// The symbol that an assignment stores into.
const Symbol& assigned_symbol(Unit& unit, const syntax::Assignment& assignment);

/// As if the whole of `source` were read before anything is stored. Only elements where `mask` holds, if
/// there is one, are computed and stored.
void assign(Code& code, const Value& target, Value source, Value mask = {});

/// The same, but an allocatable target takes the shape and the length of the value, as in gfortran.
void assign_whole(Code& code, const Value& target, Value source, bool source_reads_target);

/// Calls what an interface has for such an assignment, and tells whether there is that.
bool assign_by_interface(Unit& unit, const Value& target, Value source, Value mask = {});

void lower_assignment(Unit& unit, const syntax::Assignment& assignment);

}  // namespace sf95c::sf95
