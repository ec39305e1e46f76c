// Whether a schedule computes what the source does. `check` judges the dependences between its uses. The
// arrays that inner loops walk are no uses, so the loops of such a schedule must first pass
// `check_independence`.
//
// A strip loads, computes and then stores. So a load may come before the store of its element, but a value
// that is stored reaches a load only if the host runs the loop between them, or if the kernel passes it on.
#pragma once

#include "dc_matrix/obstacle.h"
#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// What a run-time test compares, of arrays that may be names of the same bytes.
enum class Overlaps { of_parts, of_whole_arrays };

/// Gives a schedule of one part, in the order of the source, the dependences between its uses. Those that
/// rest on a value which only the run knows are left out, and the result is the tests that rule them out.
std::vector<ir::Expr> find_dependences(Schedule& schedule, Matrix& matrix, Overlaps overlaps);

/// Two references of a loop, in different iterations, that keep it from running across the clusters with all
/// that is inside it. Arrays that are private to its iterations do not count. Without an obstacle, the result
/// is the tests that arrays with several names must pass.
Result<std::vector<ir::Expr>> check_independence(const ir::Stmt& loop, Matrix& matrix);

/// Two references that keep neighbouring loops, each of them independent, from becoming one. The first
/// `depth` loops of each have the same counters and bounds. Without an obstacle, the result is as above.
Result<std::vector<ir::Expr>> check_merge(ir::Statements loops, std::size_t depth, Matrix& matrix);

/// The first dependence that the schedule does not respect, or null.
const Dependence* check(const Schedule& schedule);

/// The same for any schedule in which all of a part's loads take the values from before it.
const Dependence* check_parallel(const Schedule& schedule);

/// What the dependence is, in the words of the source.
Obstacle explain(const Dependence& dependence, const Schedule& schedule, const ir::Program& program);

Obstacle flow_between(const ir::Expr& write, const ir::Expr& read, const ir::Program& program);

/// `check_independence` for a rewrite, which has no matrix. False if the loop does more than compute.
bool is_independent(const ir::Stmt& loop, const ir::Program& program, Solver& solver);

}  // namespace sf95c::dc
