#pragma once

// Which words of its array a transfer moves.

#include "backend/plan/plan.h"

namespace sf95c::xform {

ir::Expr replaced(const ir::Expr& expr, const ir::Expr& scalar, const ir::Expr& value);

/// In terms of the source's scalars, rather than those that a direct loop computes from its bounds.
ir::Expr in_source_terms(ir::Expr expr, const plan::StripLoop& loop);

bool moves_with(const plan::Transfer& transfer, const plan::Axis& axis, const ir::Program& program);

/// Whether a resident could stand in for its memory: it is strided, moves only its own elements, and has no
/// resident yet.
bool can_be_kept(const plan::Transfer& transfer, const plan::StripLoop& loop);

/// Whether some resident has it already.
bool is_taken(const plan::Transfer& transfer, const plan::StripLoop& loop);

/// Whether it moves adjacent words.
bool is_run(const plan::Transfer& transfer);

/// Whether the array is adjacent words when the program runs. It is false unless the array has one name, and
/// its size can be told.
ir::Expr is_one_run(const ir::Variable& array);

/// The quotient of a sum, term by term where that is exact.
ir::Expr divided(const ir::Expr& sum, std::int64_t divisor);

/// The part of an address, in words, that the dimensions [begin, end) give.
ir::Expr words_along(const ir::Expr& address, std::size_t begin, std::size_t end, const ir::Program& program);

/// The words from the start of the array to an address in it.
ir::Expr words_before(const ir::Expr& address, const ir::Program& program);

}  // namespace sf95c::xform
