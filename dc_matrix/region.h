#pragma once

#include <vector>

#include "core/ir/program.h"
#include "core/ir/walk.h"

namespace sf95c::dc {

/// The loops of a region around some point, outermost first.
using Nest = std::vector<const ir::Stmt*>;

/// One array element, as the source names it, but for scalars that stand for a function of the counters.
struct Reference {
  ir::Expr element;
  bool is_write = false;
  Nest nest;
  bool is_whole_array = false;  ///< It may touch any element, whatever its subscripts.
  const ir::Stmt* statement = nullptr;
};

/// A maximal stretch of statements without I/O or calls that starts and ends with a loop, or with an IF
/// around one. Control enters it only at the top.
struct Region {
  int procedure = 0;
  ir::Statements statements;
  bool runs_once = false;  ///< It is in the main program, and in no loop.
  std::vector<Nest>
      nests;  ///< One for each of its loops, which is the last entry; in the order of the source.
  std::vector<Reference> references;
};

/// Leaves a remark on each loop that is in no region.
std::vector<Region> find_regions(const ir::Program& program, ir::Diagnostics& remarks);

/// For statements that have no I/O or calls, and that a pass wants to look at by themselves.
Region region_of(const ir::Program& program, ir::Statements statements);

/// Whether the statements only compute: they call nothing, and no jump leaves them.
bool is_plain(ir::Statements statements);

/// The DO, and each DO that is the whole body of the one before.
Nest perfect_loops(const ir::Stmt& loop);

bool is_innermost(const ir::Stmt& loop);

/// The lowest value of a subscript in its loops, or with `side` 1 the highest; absent if one that moves it
/// has no constant step. A term that is not affine stays as it is.
ir::Expr extreme(const ir::Expr& subscript, const Nest& loops, int side);

/// Whether a nest in the loop reads neighbouring elements of one array.
bool has_stencil(const ir::Stmt& loop, const ir::Program& program);

/// Whether the statement itself calls a procedure, does input or output, or reads the clock.
bool ends_a_region(const ir::Stmt& stmt);

/// Whether two elements of one array differ in a subscript that is a constant in both.
bool are_other_fields(const ir::Expr& a, const ir::Expr& b);

}  // namespace sf95c::dc
