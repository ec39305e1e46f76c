#pragma once

// Statements that count real operations, and their algebra.

#include <optional>

#include "backend/codegen/counting/storage_classes.h"
#include "core/ir/walk.h"

namespace sf95c::codegen {

/// The real operations of the statement itself, as an i64. Of a select, only the chosen operand counts.
ir::Expr flops_of(const ir::Stmt& stmt);

/// What the statement adds to the count, or nothing if it is another kind of statement.
ir::Expr amount_of(const ir::Stmt& stmt);

/// Appends a statement. A count joins one that stands before it, or is dropped if it is 0.
void append(ir::Block& block, ir::Stmt stmt);
void append_count(ir::Block& block, const ir::Expr& amount, ir::Location location);

/// Statements that do and count what the loop does, but for setting its counter; or nothing unless every
/// iteration does the same.
std::optional<ir::Block> closed_form(const ir::Do& loop, ir::Location location, const ir::Program& program,
                                     StorageClasses& classes);

}  // namespace sf95c::codegen
