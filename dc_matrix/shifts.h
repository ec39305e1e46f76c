// The least shifts with which the statements inside one iteration can be a single loop. That loop counts
// *turns*. An inner loop runs one iteration in each of its turns, and any other statement has one turn.
#pragma once

#include <array>
#include <optional>

#include "core/ir/liveness.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// A turn, or a subscript, a constant distance from the first or the last bound of the first inner loop.
struct NearEnd {
  int end = 0;
  std::int64_t offset = 0;
};

/// The elements of an array that differ in the subscript that the inner loops walk, or are their fields.
struct Line {
  ir::Expr element;
  std::size_t subscript = 0;
  std::set<std::int64_t> fields;  ///< Its first subscripts, if those are constants. Else it is empty.
  bool is_written = false;
  std::array<std::int64_t, 2> window = {};  ///< The least and the greatest distance from the loops' turn.
  std::array<std::int64_t, 2> reach = {};   ///< Of all its references, each from that end.
};

struct Shifted {
  struct Touch {
    ir::Expr element;
    std::size_t line = 0;
    std::int64_t field = 0;
    std::int64_t distance = 0;  ///< Of its walked subscript from the turn.
    bool is_write = false;
  };

  std::array<NearEnd, 2> turns;  ///< The first and the last.
  std::int64_t lag = 0;          ///< Of a loop's counter behind the turn.
  std::vector<Touch> touches;
};

struct Shifts {
  std::array<ir::Expr, 2> ends;
  std::vector<Line> lines;
  std::vector<Shifted> statements;

  /// From each end, the turns that all loops have and no other statement does. The windows then hold all that
  /// the turns before have touched and those after will. The shifts hold only if there is such a turn.
  std::array<std::int64_t, 2> steady = {};
};

/// For the body of the last of the loops, which stand for the source's up to `last`. Nothing if the inner
/// loops do not count up by ones between nearly the same bounds, or one needs what another ends with.
std::optional<Shifts> least_shifts(const ir::Program& program, const Nest& loops, const ir::Stmt& last,
                                   const ir::Liveness& liveness, std::int64_t most_distance);

}  // namespace sf95c::dc
