// What each statement of a region would cost: on the host, as one nest, or with the host running its outer
// loop. Each is worked out once, when it is first asked for.
#pragma once

#include <map>

#include "stream_xform/search/analyses.h"
#include "stream_xform/search/choice.h"

namespace sf95c::xform {

class Options {
 public:
  Options(Analyses& analyses, Chooser& chooser);

  /// The loop as a perfect nest that may be fused with its neighbours; or null.
  const MappedNest* fusible(const ir::Stmt& loop);

  /// The schedules of the loop with all that is inside it, which beat those of the loops inside it.
  const Result<Sketches>& whole(const ir::Stmt& loop);

  /// The neighbours from the first that may be merged: they have a common depth, and in one of them each
  /// cluster would run the inner loops, or two of them walk one array. Empty if there are none.
  ir::Statements mergeable(ir::Statements rest);

  /// The schedules of such neighbours as one loop.
  Result<Sketches> merged(ir::Statements loops);

  /// The cycles of one run of the loop, in the fastest way.
  double cycles(const ir::Stmt& loop);

  /// The same if the host runs the loop itself.
  double cycles_inside(const ir::Stmt& loop);

  /// Why a scheduled choice for the loop is no better than the loops inside it, after all.
  Refusal why_slower(const Choice& choice, const ir::Stmt& loop);

 private:
  struct Entry {
    dc::Nest host_loops;
    std::optional<Result<MappedNest>> perfect;
    std::optional<Result<Sketches>> whole;
    std::optional<double> inside;
    bool beats_inside = false;  ///< Whatever `inside` says.
  };

  const Result<MappedNest>& perfect(const ir::Stmt& loop);
  Result<Sketches> find_whole(const ir::Stmt& loop);
  Result<Sketches> sketch_perfect(const ir::Stmt& loop);
  Result<Sketches> sketch_with_all_inside(const ir::Stmt& loop);
  Result<Sketches> sketch_forms(const IndependentLoops& outer);
  Result<Sketches> keep_faster(Sketches sketches, const ir::Stmt& loop);
  double cycles_of_single(const ir::Stmt& loop);

  Analyses& analyses_;
  dc::Matrix& matrix_;
  Chooser& chooser_;
  Context& context_;
  std::map<const ir::Stmt*, Entry> entries_;
};

}  // namespace sf95c::xform
