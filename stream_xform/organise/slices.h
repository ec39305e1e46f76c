// A slice is the box of an array that one iteration walks in its inner loops. Each cluster keeps its own in
// the scratchpad, or takes it from the SRF in order.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

struct Slice {
  enum class Kind {
    record,      ///< Its elements are adjacent in memory, and are dealt to its cluster as a record.
    column,      ///< The same elements of neighbouring iterations are adjacent.
    work,        ///< Of a private array. It never goes to memory.
    table,       ///< All clusters have the same one, and only read it.
    long_table,  ///< The same, but too long for the scratchpad. The SRF has a copy for each cluster.
  };

  Kind kind = Kind::record;
  ir::Expr element;         ///< One of its references, for its name.
  dc::Access corner;        ///< Its first element.
  ir::Expr stride;          ///< Bytes from one element to the next.
  std::optional<int> pick;  ///< As in `Element`. It is then a record.
  ir::Expr words;
  int fields = 1;  ///< Of a column of records, which lie side by side as those of neighbouring iterations do.
  std::optional<int> padded_rounds;  ///< Those of a block of the SRF, if each row of such records takes one.
  std::int64_t most_words = 0;
  bool is_capped = false;  ///< Those are all that it has room for, and it may well have more.
  bool is_loaded = false;
  bool is_stored = false;
  plan::Origin origin;  ///< A nest that names all its elements.

  /// Whether its stream serves only one tile, so that a kernel call can take no more.
  bool ends_with_a_tile() const { return kind == Kind::column || kind == Kind::long_table; }
};

struct Slices {
  std::vector<Slice> slices;
  std::vector<ir::Expr>
      tests;  ///< That they lie within their arrays, and have no more than their most words.
  std::optional<std::int64_t> most_words;  ///< Of those whose arrays may turn out to be larger.
  std::optional<int> widest_tile;          ///< If the records of so few iterations fill a block.
};

/// Also gives each element of the body its slice and its word, and replaces the subscripts among the operands
/// of its node by an index.
Result<Slices> find_slices(LoopBody& body, const dc::Schedule& schedule, MappedNest::Form form,
                           dc::Matrix& matrix, Context& context);

}  // namespace sf95c::xform
