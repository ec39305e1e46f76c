#pragma once

#include "stream_xform/lower/scratch_tile.h"
#include "stream_xform/organise/tiler.h"

namespace sf95c::xform {

/// The references of a register tile that differ only by a few iterations of its `along` loop.
struct Operand {
  std::vector<std::pair<int, int>>
      loads;  ///< Each access, and how many iterations it lies ahead of the anchor.
  std::optional<int> store;

  // The loops that move it.
  bool is_across = false;
  bool is_along = false;
  bool is_jammed = false;
  ir::Expr argument;  ///< If none does.

  // The operands that follow it in the list may be further fields of its record, and then share its streams.
  int field = 0;
  int fields = 1;

  // The kernel's streams: one, or one for each round.
  std::vector<int> inputs;
  std::vector<int> outputs;

  // Where its words wait, if the kernel does not take or give them in the order of its streams.
  std::optional<ScratchTile> filled;
  std::optional<ScratchTile> drained;

  int anchor() const { return store.value_or(loads.empty() ? 0 : loads.front().first); }
  int behind() const;
  int window() const;  ///< The elements that an iteration spans.

  /// If not, all but the first few values come from the store.
  bool reads_ahead() const;
};

struct TileTerms {
  const Mapping& mapping;
  int jam = 1;
  ir::Expr width;
  ir::Expr length;
  ir::Expr tiles;                        ///< In a call; absent if there is only ever one.
  std::vector<ir::Expr> first_counters;  ///< By loop.
};

KernelDraft build_tile_kernel(const Member& member, const std::vector<Operand>& operands,
                              const TileTerms& terms, const Machine& machine, Swizzles& swizzles);

}  // namespace sf95c::xform
