#pragma once

#include "core/ir/byte_lattice.h"
#include "sf95/interprocedural/associations.h"
#include "sf95/interprocedural/facts.h"

namespace sf95c::sf95 {

/// Bytes that a call may touch, in terms of what the caller has just before it.
struct Touch {
  ir::Expr condition;  ///< Unless it holds, they are not touched.
  ir::ByteLattice bytes;
};

std::optional<ir::ByteLattice> span_of_touches(const std::vector<Touch>& touches);

/// Absent if it could be any.
using Reach = std::optional<std::vector<Touch>>;

/// What the call may touch through each of some dummies, and of some variables that the callee uses by name.
/// It follows the callee's integers through its statements and calls, so x(*) reaches only as far as its
/// loops.
std::map<ir::VariableId, Reach> reach_of(const ir::Call& call, const std::set<ir::VariableId>& names,
                                         const Facts& facts, const ir::Program& program,
                                         const std::vector<ir::Procedure>& procedures,
                                         const std::vector<Summary>& summaries,
                                         const Associations& associations);

}  // namespace sf95c::sf95
