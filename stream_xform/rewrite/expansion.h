#pragma once

// Expansion: a scalar or a work array that each iteration of some loops sets before it reads it gets an
// element for each.

#include <functional>
#include <set>
#include <span>

#include "core/ir/program.h"

namespace sf95c::xform {

struct Expansion {
  std::set<ir::VariableId> variables;      ///< Scalars or arrays.
  std::span<const ir::Stmt* const> loops;  ///< Outermost first.
  const ir::Block& body;                   ///< Of the last of them.
  ir::Expr pays = ir::integer(1);          ///< Tested only if the size is unknown.
};

/// Whether it is possible, and leaves the loops and subscripts of the body as regular as they are.
bool can_expand(const ir::Program& program, ir::VariableId scalar, std::span<const ir::Stmt* const> loops,
                const ir::Block& body);

/// The scalar is in no bound, subscript or descriptor of the body.
bool is_only_a_value(const ir::Program& program, ir::VariableId scalar, const ir::Block& body);

/// Whether the loops count up by ones, or by no more than that, over a rectangle.
bool can_be_dimensions(const ir::Program& program, std::span<const ir::Stmt* const> loops,
                       int longest_step = 1);

/// The statements that `use` makes of the body, with an array of records in place of the scalars of each
/// type. Large arrays, and those of unknown size, are allocated around them; where memory is short or it does
/// not pay, those of `otherwise` run instead.
ir::Block with_expanded(ir::Program& program, const Expansion& expansion,
                        const std::function<ir::Block(const ir::Block&)>& use,
                        const std::function<ir::Block()>& otherwise);

}  // namespace sf95c::xform
