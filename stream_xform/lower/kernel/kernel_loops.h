// The loops of a kernel, as the serial, jam and cluster levels of its schedule give them.
#pragma once

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// All counts are i64, and of one call.
struct KernelShape {
  struct Serial {
    int loop = 0;
    /// Its iterations in the source. If absent, the loop goes through the first output stream in whole
    /// rounds.
    ir::Expr count;
  };

  std::vector<Serial> serial;  ///< Outermost first.
  int across = 0;
  int jammed = -1;
  int jam = 1;       ///< Copies of the body along `jammed`.
  int rounds = 1;    ///< Copies along `across`.
  ir::Expr width;    ///< The iterations of `across`; absent if they always fill the copies and the clusters.
  ir::Expr words;    ///< What a loop without a count goes through, for a kernel that has no output.
  int unrolled = 1;  ///< Rounds in an iteration of a loop without a count.

  // Of a wavefront. The first cluster starts at iteration `origin` of a serial loop that has `extent`.
  int skew = 0;
  ir::Expr origin;
  ir::Expr extent;

  bool runs_rounds() const { return !serial.empty() && serial.back().loop == across; }
};

/// One value for each copy of the body. The rounds count fastest.
using Values = std::vector<Value>;

class KernelLoops {
 public:
  /// One iteration of a serial loop, or at level 0 the whole call.
  struct Frame {
    Steps head;  ///< Before the loop inside it, if it has one.
    Steps tail;
    Steps advance;  ///< Last of all. Only these steps change what an iteration hands to the next.
  };

  KernelLoops(const KernelShape& whole, const std::vector<Reduction>& reductions, const Machine& machine);

  const KernelShape& shape;
  KernelWriter kernel;
  std::vector<Frame> frames;
  Steps prologue;  ///< Before all frames, for filling the scratchpad.
  Steps epilogue;

  /// The clusters that have no iteration in the last round are idle. That is not so if one may hold a word
  /// for its neighbour; they then run an iteration whose results are dropped.
  bool is_masked = false;

  int innermost() const { return static_cast<int>(shape.serial.size()); }
  int copies() const { return shape.jam * shape.rounds; }
  Steps& inside() { return frames.back().head; }

  /// `first` in the call's first iteration of the schedule's loop, and `step` more in each after it.
  Value counter(int loop, const ir::Expr& first, const ir::Expr& step, int copy);

  /// Whether the source has the iteration; `no_value` if it has all that run.
  Value has_iteration(int copy);

  /// Counts the iterations of the innermost loop, up or down. It starts `gain` further on in each iteration
  /// of the loop around that.
  Value cursor(int gain, bool runs_down);

  /// The body of a loop of so many iterations that follows the innermost one.
  Steps& spare_steps(const ir::Expr& count);

  /// The stream has a word for each iteration of the call, and so can count them.
  void offer_as_count(isa::Bits stream);

  /// Copies a stream of so many words into every cluster's scratchpad, before all else.
  void fill_table(isa::Bits stream, int first_word, const ir::Expr& words);

  KernelDraft finish();

 private:
  struct Counter {
    int loop = 0;
    ir::Expr first;
    ir::Expr step;
    Value value = isa::no_value;
  };

  ir::Expr step_across(int loop, const ir::Expr& step) const;
  int copies_along(int loop) const;
  Value variable_of(int loop, const ir::Expr& first, const ir::Expr& step);
  isa::KernelLoop close_loop(int level, Steps body);

  std::vector<Counter> counters_;
  std::map<std::pair<int, bool>, Value> cursors_;
  std::vector<std::pair<ir::Expr, Steps>> spares_;
  std::optional<int> counting_stream_;
};

}  // namespace sf95c::xform
