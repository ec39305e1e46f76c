#pragma once

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform {

/// The references of a wavefront to one row of an array.
struct WaveOperand {
  enum class Kind {
    rows,      ///< A stream for each round, with a record for each lane.
    border,    ///< The row before that of `below`. One stream has the first lane's; the others take results.
    table,     ///< It moves only along the rows, and is looked up in the scratchpad.
    per_lane,  ///< It moves only across them.
    argument,
  };
  Kind kind = Kind::rows;
  int anchor = 0;  ///< An access.
  std::vector<std::pair<int, int>>
      loads;               ///< Each access, and how many iterations it lies ahead of the anchor.
  bool is_stored = false;  ///< By the anchor.
  int below = 0;           ///< An operand that is stored.

  // The iterations that its streams have before and after the strip's.
  int behind = 0;
  int ahead = 0;

  std::vector<int> inputs;  ///< Streams of the kernel.
  std::vector<int> outputs;
  int first_word = 0;  ///< Of the scratchpad.
  ir::Expr value;      ///< Of an argument.
};

struct WaveTerms {
  int rounds = 1;
  int skew = 1;

  /// The loops run down through memory. Each stream then waits in `depth` words of the scratchpad, since
  /// records run up.
  bool is_reversed = false;
  int depth = 0;

  // All i64. The first lane's iterations are [origin, origin + length), and a row has [0, extent).
  ir::Expr origin;
  ir::Expr length;
  ir::Expr extent;
  ir::Expr lanes;  ///< Those that have a row.
  ir::Expr table_origin;
  ir::Expr table_length;
};

KernelDraft build_wave_kernel(const Trial& trial, const Tiler& tiler,
                              const std::vector<WaveOperand>& operands, const WaveTerms& terms);

}  // namespace sf95c::xform
