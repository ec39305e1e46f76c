#include "stream_xform/rewrite/ragged_shape.h"

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/conditions.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Type;

enum State { unknown, usable, unusable };

constexpr int word_shift = 5;

Expr word_number(const Expr& entry) {
  return ir::apply(Op::shift_right_signed, {entry, ir::integer(word_shift)});
}

Expr bit_number(const Expr& entry) {
  return ir::apply(Op::bit_and, {entry, ir::integer((1 << word_shift) - 1)});
}

}  // namespace

RaggedShape::RaggedShape(const RaggedNest& nest, ir::Program& program)
    : nest_(nest),
      program_(program),
      state_(scalar("shape")),
      entries_(scalar("entries")),
      rows_(scalar("rows")),
      ends_(add_array("row_ends", Type::i32, word_number(entries_), ir::integer(0))) {}

Expr RaggedShape::scalar(std::string name, Type type) {
  return program_.scalar(program_.add({.name = std::move(name), .type = type, .is_temporary = true}));
}

Expr RaggedShape::add_array(std::string name, Type type, const Expr& last, const Expr& subscript) {
  const Expr stride = ir::integer(isa::size_of(type), Type::i64);
  arrays_.push_back({scalar("address", Type::i64), stride * (last + ir::integer(1))});
  std::string meaning = arrays_.size() > 1 ? "each row's " + name : "the marks of the rows' ends";
  const ir::VariableId id = program_.add({.name = std::move(name),
                                          .type = type,
                                          .dimensions = {{ir::integer(0), last, stride}},
                                          .storage = ir::Storage::view,
                                          .base = arrays_.back().address,
                                          .is_temporary = true,
                                          .meaning = std::move(meaning)});
  return ir::read(id, type, {subscript}, nest_.location);
}

Expr RaggedShape::add_row_array(std::string name, Type type, const Expr& subscript) {
  return add_array(std::move(name), type, rows_, subscript);
}

Expr RaggedShape::word_of(const Expr& entry) const {
  return ends_.with_operands({word_number(entry)});
}

Expr RaggedShape::ends_row(const Expr& entry) const {
  return ir::apply(Op::bit_and,
                   {ir::apply(Op::shift_right, {word_of(entry), bit_number(entry)}), ir::integer(1)});
}

Expr RaggedShape::is_usable() const {
  return ir::combine(Op::equal, state_, ir::integer(usable));
}

Block RaggedShape::forget() const {
  Block block;
  ir::Builder code(program_, block, nest_.location);
  code.assign(state_, ir::integer(unknown));
  for (const Array& array : arrays_) code.assign(array.address, ir::integer(0));
  return block;
}

Block RaggedShape::release() const {
  Block block;
  ir::Builder code(program_, block, nest_.location);
  for (const Array& array : arrays_) {
    code.add(ir::CallRoutine{isa::Routine::release, {array.address}});
    code.assign(array.address, ir::integer(0));
  }
  return block;
}

Block RaggedShape::count_entries() const {
  const Expr zero = ir::integer(0);
  Block block = {
      assign(rows_, ir::convert(ir::trip_count(nest_.first_row, nest_.last_row, ir::integer(1)), Type::i32)),
      assign(entries_, zero)};
  const auto contiguous = std::ranges::find_if(
      nest_.loops, [](const RaggedLoop& each) { return static_cast<bool>(each.contiguous_first); });
  if (contiguous == nest_.loops.end()) {
    block.push_back(nest_.around({assign(entries_, entries_ + ir::combine(Op::max, nest_.length, zero))}));
    return block;
  }
  const Expr& first = contiguous->contiguous_first;
  const Expr span =
      nest_.at_row(first, nest_.last_row + ir::integer(1)) - nest_.at_row(first, nest_.first_row);
  block.push_back({ir::If{is_not_zero(rows_), {assign(entries_, span)}}, nest_.location});
  return block;
}

/// The bits of a word gather in a scan, and each row stores the word as it stands.
Block RaggedShape::mark_row_ends() {
  const Expr zero = ir::integer(0);
  const Expr word = scalar("word");
  const Expr length = scalar("length");
  const Expr shortest = scalar("shortest");
  const Expr last = scalar("last");
  const Expr bits = scalar("bits");
  const ir::Location at = nest_.location;
  const Block row = {
      {ir::If{ir::combine(Op::not_equal, word_number(last), word_number(last + length)),
              {assign(bits, zero)}},
       at},
      assign(last, last + length),
      assign(bits,
             ir::apply(Op::bit_or, {bits, ir::apply(Op::shift_left, {ir::integer(1), bit_number(last)})})),
      {ir::If{ir::combine(Op::less, last, entries_), {assign(word_of(last), bits)}}, at}};
  const bool must_rise = std::ranges::any_of(
      nest_.loops, [](const RaggedLoop& each) { return static_cast<bool>(each.contiguous_first); });
  return {
      {ir::Do{word, zero, word_number(entries_), ir::integer(1), {assign(ends_.with_operands({word}), zero)}},
       at},
      assign(last, ir::integer(-1)),
      assign(bits, zero),
      assign(shortest, zero),
      nest_.around({assign(length, nest_.length),
                    assign(shortest, ir::combine(Op::min, shortest, length)),
                    {ir::If{ir::combine(Op::greater, length, zero), row}, at}}),
      assign(state_, ir::select(must_rise ? shortest : zero, ir::integer(unusable), ir::integer(usable)))};
}

Block RaggedShape::find(std::int64_t least_entries) {
  Block filling;
  ir::Builder code(program_, filling, nest_.location);
  Expr has_room = ir::integer(1);
  for (const Array& array : arrays_) {
    code.add(ir::CallRoutine{isa::Routine::try_allocate, {array.bytes}, array.address});
    has_room = both(has_room, is_not_zero(array.address));
  }
  code.add(ir::If{has_room, mark_row_ends()});

  Block finding = count_entries();
  finding.push_back(assign(state_, ir::integer(unusable)));
  finding.push_back(
      {ir::If{ir::combine(Op::greater_equal, entries_, ir::integer(least_entries)), std::move(filling)},
       nest_.location});
  return {{ir::If{ir::combine(Op::equal, state_, ir::integer(unknown)), std::move(finding)}, nest_.location}};
}

}  // namespace sf95c::xform
