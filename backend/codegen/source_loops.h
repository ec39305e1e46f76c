#pragma once

#include <map>

#include "core/ir/walk.h"
#include "core/isa/program.h"

namespace sf95c::codegen {

/// Numbers the loops for which a run counts its cycles.
class SourceLoops {
 public:
  explicit SourceLoops(std::vector<isa::SourceLoop>& loops) : loops_(loops) {}

  /// All copies of a loop that the host runs share one number.
  int on_host(const ir::Stmt& loop);

  /// A new one for a strip loop that stands for these statements. It has the place of the nest with the most
  /// work, so that a loop is not blamed for a neighbour that is fused with it.
  int streamed(ir::Statements statements);

 private:
  std::vector<isa::SourceLoop>& loops_;
  std::map<isa::Place, int> on_host_;
};

}  // namespace sf95c::codegen
