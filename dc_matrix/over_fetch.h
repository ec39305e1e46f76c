// A transfer may move more than its references name: the box around what inner loops walk, the corners of a
// halo, or the other components of a record. These are the parts of the test of legality that allow for it.
#pragma once

#include "dc_matrix/obstacle.h"
#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// A box of an array that each iteration of the schedule's one part loads whole, and perhaps stores whole.
struct MovedBox {
  ir::Expr name;  ///< A reference of the source that lies in it.
  /// Its nest is the part's, and then a loop for each side of the box. One that data pick is a whole array.
  Reference elements;
};

/// Two boxes that may share an element which one of them stores, in any iterations. Without an obstacle, the
/// result is the tests that boxes of run-time size must pass.
Result<std::vector<ir::Expr>> check_boxes(std::span<const MovedBox> boxes, const Schedule& schedule,
                                          Matrix& matrix);

/// For a load that takes in elements between its references: that no store changes those by another name.
std::vector<ir::Expr> tests_of_gaps(Site load, const Schedule& schedule, const ir::Program& program);

/// Whether the bytes between the array's elements may be those of another that the schedule moves.
bool lies_among_others(ir::VariableId array, const Schedule& schedule, const ir::Program& program);

/// Whether the part stores nothing that the schedule loads, so that its iterations may run twice.
bool can_repeat(int part, const Schedule& schedule, const ir::Program& program);

/// "The elements of a(k,j) that one iteration uses", and then `why`.
Obstacle obstacle_in_box(const ir::Expr& name, std::string_view why, const ir::Program& program);

}  // namespace sf95c::dc
