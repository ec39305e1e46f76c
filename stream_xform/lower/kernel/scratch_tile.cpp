#include "stream_xform/lower/kernel/scratch_tile.h"

#include <bit>
#include <numeric>

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;
using ir::wide;

/// A loop whose body gets an index that starts at `first`, and grows by `step`.
template <class Body>
void walk(KernelWriter& kernel, Steps& steps, const ir::Expr& count, Value first, int step, Body&& body) {
  const Value index = kernel.copy(steps, first);
  Steps inside;
  body(inside, index);
  kernel.advance(inside, index, ir::integer(step));
  steps.emplace_back(kernel.loop(count, false, std::move(inside)));
}

/// Visits the rounds of a turned tile's stream. The same round of as many rows as there are clusters makes a
/// square, and its words are adjacent.
template <class Body>
void walk_rows(const ScratchTile& tile, KernelWriter& kernel, Steps& steps, Body&& body) {
  const int clusters = kernel.clusters;
  const ir::Expr rounds = round_up(tile.length, clusters) / wide(clusters);
  walk(kernel, steps, wide(std::int64_t{tile.columns} * clusters), kernel.bring_in(ir::integer(0)), 1,
       [&](Steps& inside, Value row) {
         const auto with = [&](Op op, Value value, int number) {
           return kernel.compute(inside, op, Type::i32, {value, kernel.bring_in(ir::integer(number))});
         };
         const Value column = with(Op::shift_right, row, std::countr_zero(static_cast<unsigned>(clusters)));
         const Value first =
             kernel.compute(inside, Op::add, Type::i32,
                            {with(Op::multiply, column, tile.depth), with(Op::bit_and, row, clusters - 1)});
         walk(kernel, inside, rounds, first, clusters, body);
       });
}

void transpose_squares(const ScratchTile& tile, KernelWriter& kernel, Steps& steps, Swizzles& swizzles) {
  std::vector<int> words(kernel.clusters);
  std::iota(words.begin(), words.end(), 0);
  const Wanted wanted = taken_apart(words, kernel.clusters, kernel.clusters);
  walk(kernel, steps, wide(tile.columns * tile.depth / kernel.clusters), kernel.bring_in(ir::integer(0)),
       kernel.clusters, [&](Steps& inside, Value square) {
         swizzles.apply_in_scratchpad(kernel, inside, tile.first_word, square, wanted);
       });
}

}  // namespace

void fill(const ScratchTile& tile, const std::vector<isa::Bits>& streams, KernelWriter& kernel, Steps& steps,
          Swizzles& swizzles) {
  const auto copy = [&](Steps& inside, Value index, int column = 0) {
    kernel.write_scratchpad(inside, tile.word_of(column), index,
                            kernel.read(inside, streams[column / tile.fields % streams.size()]));
  };
  if (tile.order == ScratchTile::Order::turned) {
    walk_rows(tile, kernel, steps, copy);
    transpose_squares(tile, kernel, steps, swizzles);
    return;
  }
  walk(kernel, steps, tile.length, kernel.bring_in(ir::integer(0)), 1, [&](Steps& inside, Value index) {
    if (tile.order == ScratchTile::Order::dealt) {
      walk(kernel, inside, tile.dealt_columns, index, tile.depth, copy);
      return;
    }
    for (int column = 0; column < tile.columns; ++column) copy(inside, index, column);
  });
}

void drain(const ScratchTile& tile, const std::vector<isa::Bits>& streams, KernelWriter& kernel, Steps& steps,
           Swizzles& swizzles) {
  if (tile.order == ScratchTile::Order::reversed) {
    return walk(kernel, steps, tile.length, kernel.bring_in(ir::integer(0)), 1,
                [&](Steps& inside, Value index) {
                  for (int column = 0; column < tile.columns; ++column)
                    kernel.write(inside, streams[column / tile.fields],
                                 kernel.read_scratchpad(inside, tile.word_of(column), index));
                });
  }
  transpose_squares(tile, kernel, steps, swizzles);
  walk_rows(tile, kernel, steps, [&](Steps& inside, Value index) {
    kernel.write(inside, streams.front(), kernel.read_scratchpad(inside, tile.first_word, index));
  });
}

}  // namespace sf95c::xform
