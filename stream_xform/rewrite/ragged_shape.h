#pragma once

#include <string>

#include "stream_xform/rewrite/ragged_nest.h"

namespace sf95c::xform {

/// What the flat loops of a nest know of its rows: the number of entries, and a bit for each that tells
/// whether it is the last of its row. It also owns the arrays in which values pass between the loops.
class RaggedShape {
 public:
  RaggedShape(const RaggedNest& nest, ir::Program& program);

  const ir::Expr& entries() const { return entries_; }

  /// Entries are counted from 0.
  ir::Expr ends_row(const ir::Expr& entry) const;

  /// Gives an element of a new array, which has one for each row and one more, counted from 0.
  ir::Expr add_row_array(std::string name, ir::Type type, const ir::Expr& subscript);

  /// Before the first use, and again after `release`.
  ir::Block forget() const;

  /// Finds the shape, unless it is known.
  ir::Block find(std::int64_t least_entries);

  /// Once found: it has so many entries, the memory had room, and no row that should be contiguous is not.
  ir::Expr is_usable() const;

  ir::Block release() const;

 private:
  struct Array {
    ir::Expr address;
    ir::Expr bytes;
  };

  ir::Expr scalar(std::string name, ir::Type type = ir::Type::i32);
  ir::Expr add_array(std::string name, ir::Type type, const ir::Expr& last, const ir::Expr& subscript);
  ir::Stmt assign(const ir::Expr& target, const ir::Expr& value) const {
    return {ir::Assign{target, value}, nest_.location};
  }
  ir::Expr word_of(const ir::Expr& entry) const;
  ir::Block count_entries() const;
  ir::Block mark_row_ends();

  const RaggedNest& nest_;
  ir::Program& program_;
  std::vector<Array> arrays_;
  ir::Expr state_;
  ir::Expr entries_;
  ir::Expr rows_;
  ir::Expr ends_;  ///< Its first word.
};

}  // namespace sf95c::xform
