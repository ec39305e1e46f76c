// What the loops of a region are, whatever their sizes. Each answer is worked out once, and serves every
// candidate of every version.
#pragma once

#include "stream_xform/coarse/forms.h"
#include "stream_xform/coarse/grid/time_loop.h"

namespace sf95c::xform {

class Analyses {
 public:
  Analyses(dc::Matrix& region, Context& shared) : matrix(region), context(shared), grids(region, shared) {}

  dc::Matrix& matrix;
  Context& context;
  stencil::GridReader grids;

  const Result<MappedNest>& perfect(const ir::Stmt& loop);
  /// Of an innermost loop, with the baseline's roles.
  const Result<MappedNest>& direct(const ir::Stmt& loop, bool assumes_small_tables = false);
  /// Of one loop, or of neighbours that are merged.
  const Result<IndependentLoops>& independent(ir::Statements loops);
  const std::vector<Result<MappedNest>>& with_all_inside(const IndependentLoops& outer);

 private:
  using Stretch = std::pair<const ir::Stmt*, std::size_t>;

  std::map<const ir::Stmt*, Result<MappedNest>> perfect_;
  std::map<std::pair<const ir::Stmt*, bool>, Result<MappedNest>> direct_;
  std::map<Stretch, Result<IndependentLoops>> independent_;
  std::map<Stretch, std::vector<Result<MappedNest>>> whole_;
};

}  // namespace sf95c::xform
