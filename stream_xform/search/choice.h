// Prices the schedules of a nest by the time model.
#pragma once

#include "stream_xform/lower/lower.h"

namespace sf95c::xform {

/// A schedule as strip loops, with their sizes.
struct Choice {
  MappedNest nest;
  std::vector<plan::StripLoop> loops;
  std::vector<Home> homes;
  ir::Expr condition;
  double cycles = 0;
  int registers_used = 0;
  int scratchpad_words = 0;
};

/// Not empty, and the fastest first.
using Sketches = std::vector<Choice>;

class Chooser {
 public:
  Chooser(dc::Matrix& matrix, Context& context) : matrix_(matrix), context_(context) {}

  /// Lowers each legal schedule, and estimates its kernels without scheduling them. The obstacle is that of
  /// the schedule with the most loops in a strip.
  Result<Sketches> sketch(const MappedNest& nest);

  /// Schedules the sketches' kernels in turn, for as long as the next might be faster than the best so far.
  Result<Choice> schedule(const Sketches& sketches);

  /// Of a nest whose schedule has its roles.
  Result<Choice> price(MappedNest nest, Effort effort);

 private:
  dc::Matrix& matrix_;
  Context& context_;
  Swizzles swizzles_;
  int next_register_ = 0;
};

}  // namespace sf95c::xform
