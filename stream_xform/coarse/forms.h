// The ways in which a loop of the source, with all that is inside it, can be one nest.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// A DO whose innermost body has no loops, and no other statements stand between its loops.
bool is_perfect_nest(const ir::Stmt& stmt);

/// All the loops of a perfect nest are the schedule's.
Result<MappedNest> as_perfect_nest(const ir::Stmt& outermost, const dc::Nest& host_loops, dc::Matrix& matrix,
                                   Context& context);

/// The outer loops whose iterations share no values, as far as they are perfectly nested and rectangular.
struct IndependentLoops {
  ir::Statements source;  ///< That they stand for.
  dc::Nest loops;         ///< Not empty, and the last is not innermost.
  std::set<ir::VariableId> privates;
  std::vector<ir::Expr> tests;
  ir::Expr are_private = ir::integer(1);  ///< One of those.
};

Result<IndependentLoops> find_independent_loops(const ir::Stmt& outermost, dc::Matrix& matrix,
                                                const Context& context);

/// Those loops are the schedule's. The loops inside them are unrolled, or run in step in every cluster, or
/// are fused with each other and join the schedule. Each of these gives a nest or an obstacle.
std::vector<Result<MappedNest>> with_all_inside(const IndependentLoops& outer, const dc::Nest& host_loops,
                                                dc::Matrix& matrix, Context& context);

}  // namespace sf95c::xform
