// A time loop whose steps run in stretches, ahead of the host:
//
//     do                                       ! in place of the source's loop
//       do
//         steps = those before the next event that the counters tell
//         if (too few) exit
//         the stretch: a loop that only computes, and tells how many steps it ran
//         the host's half of those steps
//       one step of the source
#pragma once

#include <functional>

#include "core/ir/builder.h"
#include "stream_xform/rewrite/look_ahead.h"

namespace sf95c::xform::stencil {

void append(ir::Block& block, const ir::Block& more);

/// Whether it is a DO whose steps neither end it, nor call, nor do input or output.
bool only_computes(const ir::Stmt& loop);

/// Whether a loop might be worth stretching, by its form alone.
bool may_be_stretched(const ir::Stmt& loop, const ir::Program& program);

/// Puts what `rewrite` gives in place of each outermost loop for which that is not empty.
ir::Block with_stretches(ir::Statements block, const ir::Program& program,
                         const std::function<ir::Block(const ir::Stmt&)>& rewrite);

class StretchedLoop {
 public:
  struct Stretch {
    ir::Block code;  ///< Sets `ran`, which is 0 before it.
    int fewest_steps = 2;
    bool needs_neighbours = false;  ///< The source must take a step without events just before it, and after.
    ir::Expr pays;                  ///< Unless this holds when the loop starts, it runs as it is.
  };

  StretchedLoop(const ir::Stmt& loop, ir::Program& program, ir::Procedure& procedure,
                const ir::Liveness& liveness);

  /// Absent if its steps cannot run ahead, for the reason that `obstacle` gives.
  const std::optional<LookAhead>& look() const { return look_; }
  const dc::Obstacle& obstacle() const { return obstacle_; }

  /// The loop over `step`. It lowers `quiet` to the steps before the first event.
  ir::Stmt steps_ahead() const;

  /// For a stretch that has met an event.
  ir::Assign note_loss() const { return {wait_, patience_}; }

  /// Whether a grid of so many words gains from stretches. One that is small stays in the SRF through the
  /// loop, unless input, output or a call ends its region.
  ir::Expr pays_for(const ir::Expr& words, std::int64_t capacity) const;

  ir::Block finish(const Stretch& stretch);

  template <class What>
  ir::Stmt added(What what) const {
    return {std::move(what), loop_.location, true};
  }

 private:
  void count_explicitly(const ir::Do& loop);
  ir::Stmt on_host_alone(const ir::Expr& count, ir::Block body) const;
  void foresee(ir::Block& block);
  ir::Block stretches(const Stretch& stretch);

  const ir::Stmt& loop_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::LabelId end_ = procedure_.label_count++;
  ir::Block before_;
  ir::Builder code_{program_, before_, loop_.location};
  ir::Block top_;  ///< What a DO does before each step, and the next after it.
  ir::Block bottom_;
  dc::Obstacle obstacle_{"its arrays change places, or a scalar that it assigns has another name"};
  ir::Block on_host_;
  std::optional<LookAhead> look_;
  ir::Expr done_ = code_.temporary("done", ir::Type::i64);  ///< By all stretches.
  ir::Expr wait_ = code_.temporary("wait", ir::Type::i64);  ///< Steps of the source before the next stretch.
  ir::Expr patience_ = code_.temporary("patience", ir::Type::i64);
  ir::Expr follows_a_step_ = code_.temporary("follows", ir::Type::i32);

 public:
  const ir::Expr step = code_.temporary("step", ir::Type::i32);    ///< Of a stretch, from 1.
  const ir::Expr steps = code_.temporary("steps", ir::Type::i32);  ///< That it should take.
  const ir::Expr ran = code_.temporary("ran", ir::Type::i32);      ///< That it took: all or none.
  const ir::Expr quiet = code_.temporary("quiet", ir::Type::i32);
};

}  // namespace sf95c::xform::stencil
