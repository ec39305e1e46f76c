#pragma once

// What the passes that rewrite statements share.

#include <functional>
#include <set>

#include "core/ir/walk.h"

namespace sf95c::ir {

using Replace = std::function<Expr(const Expr& node)>;

/// Passes every node of every expression through `replace`, from the leaves up. A target must stay a read.
void rewrite(Block& block, const Replace& replace);

/// The same in all procedures and all descriptors. `replace` may add variables.
void rewrite(Program& program, const Replace& replace);

/// Puts `value` wherever the scalar is read. The statements must not assign it.
void substitute(Block& block, const Expr& scalar, const Expr& value);

/// A copy whose own labels are new ones of the procedure.
Block copy_of(Statements statements, Procedure& procedure);

/// Whether no jump leaves the statements.
bool is_closed(Statements statements);

/// Calls `visit` on every node that the statements evaluate or assign, and on those of the descriptors behind
/// them.
void for_each_use(const Program& program, Statements statements,
                  const std::function<void(const Expr& node)>& visit);

/// Those that are targets of the statements, or of any inside them.
std::set<VariableId> assigned_scalars(Statements statements);

/// The scalars that the statements may read before they assign them.
std::set<VariableId> exposed_scalars(const Program& program, Statements statements);

/// The same for a block that no jump enters, which may be fewer.
std::set<VariableId> exposed_in_block(const Program& program, const Block& block);

/// Whether the expression or a descriptor behind it reads the variable.
bool depends_on(const Program& program, const Expr& expr, VariableId variable);

int count_statements(Statements statements);

}  // namespace sf95c::ir
