#pragma once

// The items of a READ or a WRITE, which go to the run-time library one scalar at a time.

#include "sf95/lower/unit.h"

namespace sf95c::sf95 {

enum class Direction { read, write };

/// A text as two arguments of a routine.
Exprs text_arguments(Code& code, const std::string& text);

void transfer_value(Code& code, Direction direction, const Value& value);

/// Calls `visit` on each item, inside the loops of its implied DOs. If `may_fail`, those end at the item that
/// fails, where old code then finds their counters.
void for_each_item(Unit& unit, std::span<const syntax::Expr> items, bool may_fail,
                   const std::function<void(const Value&)>& visit);

void transfer_namelist(Unit& unit, Direction direction, const Symbol& group);

}  // namespace sf95c::sf95
