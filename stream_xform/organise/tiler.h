#pragma once

// What rows and register tiles share: the axes of a mapping, and transfers of rectangles.

#include "stream_xform/fine/mapping.h"
#include "stream_xform/lower/kernel_call.h"
#include "stream_xform/lower/swizzle.h"

namespace sf95c::xform {

/// All that one trial of a mapping needs.
struct Trial {
  const Nest& nest;
  const Mapping& mapping;
  Context& context;
  Swizzles& swizzles;
  Effort effort = Effort::sketch;
  int first_register = 0;
};

/// A strip loop whose sizes are open, and what must hold at run time for it, beyond the nest's own condition.
struct Tiled {
  plan::StripLoop loop;
  ir::Expr condition = ir::integer(1);
  int registers_used = 0;
  int scratchpad_words = 0;
};

/// So many iterations of a loop. With `no_loop`, so many adjacent elements.
struct Run {
  int loop = no_loop;
  ir::Expr count = ir::integer(1, ir::Type::i64);
};

using ir::wide;

inline ir::Expr round_up(const ir::Expr& count, std::int64_t unit) {
  return (count + wide(unit - 1)) / wide(unit) * wide(unit);
}

class Tiler {
 public:
  explicit Tiler(const Trial& trial);

  Tiled result;

  int level_of(int loop) const { return levels_[loop]; }
  plan::Axis& axis(int loop) { return result.loop.axes[levels_[loop]]; }

  /// The first iteration of the present strip.
  std::vector<ir::Expr> origin() const;

  /// The counter of a member's loop at the strip's first iteration, plus `ahead` iterations.
  ir::Expr counter_at(const Member& member, int loop, std::int64_t ahead) const;

  /// Whether the loop walks the form's elements one after another in memory, as far as the compiler can tell.
  bool is_contiguous(const Form& form, int loop) const;

  /// The words from a stream's first to its last.
  ir::Expr length_of(const ir::Expr& record_words, const ir::Expr& records, isa::Dealing dealing) const;

  plan::Stream add_buffer(std::string name, const ir::Expr& words, const ir::Expr& length, int level);

  /// A transfer of `records` of `words` each, from the element at iteration `first`. It has no buffer yet.
  /// Throws an `Obstacle` unless the words of a record are adjacent.
  plan::Transfer transfer(const Form& form, const std::vector<ir::Expr>& first, const Run& words,
                          const Run& records, isa::Dealing dealing);

  /// The reference of the source that a stream is named after.
  std::string name_of(Site site) const;

  /// Adds a step that moves the elements of those sites.
  void add_transfer(plan::Transfer transfer, const std::vector<Site>& sites);

  /// Throws an `Obstacle` if one kernel cannot have them all.
  void require_few(const std::vector<plan::Stream>& streams) const;

  /// Adds the one kernel of a nest of one member. Throws an `Obstacle` if it does not fit.
  void add_kernel(KernelDraft draft, const std::vector<plan::Stream>& streams);

  /// Orders the transfers that may touch the same memory in one run. Call it when all have been added.
  void order_transfers();

 private:
  /// The outer axes across which the load may read what the store has written; 0 if it never does.
  int level_of_flow(const std::vector<Site>& loads, const std::vector<Site>& stores) const;
  int level_of_repeats(const Form& store) const;

  const Trial& trial_;
  const ir::Program& program_;
  std::vector<int> levels_;
  std::map<int, std::vector<Site>> sites_;  ///< By step.
};

}  // namespace sf95c::xform
