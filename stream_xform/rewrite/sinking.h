// Moves what stands just before an inner loop into it, which makes a perfect nest without a further array.
#pragma once

#include "core/ir/liveness.h"
#include "dc_matrix/integer_set.h"

namespace sf95c::xform {

/// `body` stands for that of the loop `around`, which is in the program.
class Sinker {
 public:
  Sinker(const ir::Program& program, const ir::Liveness& liveness, dc::Solver& solver)
      : program_(program), liveness_(liveness), solver_(solver) {}

  /// The IF of a product that skips zeros, as the reference BLAS do, moves into the loop that it guards.
  void sink_test(const ir::Stmt& around, ir::Block& body);

  /// So do the assignments to scalars that only the nest after them reads, if it leaves their inputs alone.
  void sink_scalars(const ir::Stmt& around, ir::Block& body);

 private:
  bool can_sink(const ir::Stmt& around, const ir::Block& body, std::size_t at);
  bool overwrites_its_input(const ir::Stmt& around, const ir::Block& body, std::size_t at);

  const ir::Program& program_;
  const ir::Liveness& liveness_;
  dc::Solver& solver_;
};

}  // namespace sf95c::xform
