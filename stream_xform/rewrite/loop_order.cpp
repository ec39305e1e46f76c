#include "stream_xform/rewrite/loop_order.h"

#include <algorithm>
#include <functional>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/region.h"
#include "dc_matrix/ties.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

/// The loops of one perfect nest, without their bodies, in the order that they are to have.
class Rewriter {
 public:
  Rewriter(const ir::Program& program, const ir::Stmt& outermost)
      : program_(program),
        source_(dc::perfect_loops(outermost)),
        body_(ir::body_of(*source_.back())),
        changes_(program, {&outermost, 1}),
        references_(dc::region_of(program, body_).references) {
    for (const ir::Stmt* each : source_) {
      const ir::Do& loop = *each->as<ir::Do>();
      loops_.push_back({ir::Do{loop.counter, loop.first, loop.last, loop.step}, each->location});
    }
  }

  /// Whether no scalar outlives an iteration, and no directive speaks of the loops as they are.
  bool is_free(const ir::Liveness& liveness) const {
    const ir::Statements whole(source_.front(), 1);
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, body_);
    const auto is_in_the_way = [&](const ir::Stmt& stmt) {
      const Expr target = ir::target_of(stmt);
      if (program_.is_directed(stmt)) return true;
      return target && !target.is_element() &&
             (liveness.is_live_after(whole.front(), target.variable()) ||
              (std::ranges::count(source_, &stmt) == 0 && exposed.contains(target.variable())));
    };
    return source_.size() > 1 && dc::is_plain(whole) && ir::is_closed(body_) &&
           ir::find_stmt(whole, is_in_the_way) == nullptr;
  }

  bool join_blocks() {
    const std::size_t before = loops_.size();
    for (std::size_t outer = loops_.size(); outer-- > 0;) {
      for (std::size_t inner = outer + 1; inner < loops_.size(); ++inner) {
        if (!is_block_of(loop(inner), loop(outer))) continue;
        loop(inner).first = loop(outer).first;
        loop(inner).last = loop(outer).last;
        loops_.erase(loops_.begin() + static_cast<std::ptrdiff_t>(outer));
        break;
      }
    }
    return loops_.size() < before && can_permute() && std::ranges::count_if(loops_, repeats()) <= 1;
  }

  bool sink_taps() {
    const auto first_of_image = std::ranges::find_if_not(loops_, repeats());
    auto first_tap = first_of_image;
    while (first_tap != loops_.begin() && is_tap(*first_tap[-1].as<ir::Do>())) --first_tap;
    const bool moves = first_tap != first_of_image && first_of_image != loops_.end() && can_permute() &&
                       std::none_of(first_of_image, loops_.end(), repeats());
    std::rotate(first_tap, first_of_image, loops_.end());
    return moves;
  }

  ir::Stmt result() const { return nested(loops_); }

 private:
  ir::Do& loop(std::size_t number) { return std::get<ir::Do>(loops_[number].what); }

  static bool moves_with(const Expr& subscript, const Expr& counter) {
    return ir::affine_form(subscript).coefficient_of(counter) != 0;
  }

  /// Tells whether the iterations of a loop write some element again.
  std::function<bool(const ir::Stmt&)> repeats() const {
    return [this](const ir::Stmt& stmt) {
      return std::ranges::any_of(references_, [&](const dc::Reference& each) {
        return each.is_write && std::ranges::none_of(each.element.operands(), [&](const Expr& subscript) {
                 return moves_with(subscript, stmt.as<ir::Do>()->counter);
               });
      });
    };
  }

  bool is_block_of(const ir::Do& inner, const ir::Do& outer) const {
    const std::int64_t size = outer.step.integer().value_or(0);
    const auto is_full = [&](const Expr& last) {
      return ir::constant_difference(last, outer.counter) == size - 1;
    };
    const auto is_cut = [&](std::size_t full) {
      return is_full(inner.last.operands()[full]) &&
             ir::constant_difference(inner.last.operands()[1 - full], outer.last) == 0;
    };
    if (size < 2 || inner.step.integer() != 1 || inner.first != outer.counter ||
        ir::exposed_scalars(program_, body_).contains(outer.counter.variable()))
      return false;
    if (inner.last.is(Op::min)) return is_cut(0) || is_cut(1);
    const std::optional<std::int64_t> span = ir::constant_difference(outer.last, outer.first);
    return is_full(inner.last) && span && (*span + 1) % size == 0;
  }

  bool is_tap(const ir::Do& tap) const {
    const auto slides = [&](const Expr& subscript) {
      return moves_with(subscript, tap.counter) && moving_loops(subscript) > 1;
    };
    const std::optional<std::int64_t> trips = ir::trip_count(tap.first, tap.last, tap.step).integer();
    return trips && *trips <= plan::thresholds::most_taps &&
           std::ranges::any_of(references_, [&](const dc::Reference& each) {
             return std::ranges::any_of(each.element.operands(), slides);
           });
  }

  std::ptrdiff_t moving_loops(const Expr& subscript) const {
    return std::ranges::count_if(
        loops_, [&](const ir::Stmt& each) { return moves_with(subscript, each.as<ir::Do>()->counter); });
  }

  /// Whether the nest is rectangular, and iterations meet only where they differ in loops that repeat.
  bool can_permute() const {
    const auto is_steady = [&](const Expr& each) { return changes_.is_invariant(each); };
    ir::Block order = loops_;
    for (const ir::Stmt& each : order) {
      if (!std::ranges::all_of(ir::inputs_of(each), is_steady)) return false;
    }
    const auto others = static_cast<std::size_t>(
        std::stable_partition(order.begin(), order.end(), std::not_fn(repeats())) - order.begin());
    const ir::Stmt nest = nested(order);
    dc::Solver solver;
    return !dc::Ties(program_, nest, order.size(), solver).any({0, others}, [](const dc::Tie&) {
      return true;
    });
  }

  ir::Stmt nested(const ir::Block& loops) const {
    ir::Block body = body_;
    for (auto each = loops.rbegin(); each != loops.rend(); ++each) {
      ir::Stmt around = *each;
      std::get<ir::Do>(around.what).body = std::move(body);
      body = {around};
    }
    return body.front();
  }

  const ir::Program& program_;
  dc::Nest source_;
  const ir::Block& body_;
  ir::Changes changes_;
  std::vector<dc::Reference> references_;
  ir::Block loops_;
};

bool restore(ir::Block& block, const ir::Program& program, const ir::Liveness& liveness,
             ir::Diagnostics& remarks) {
  bool has_changed = false;
  for (ir::Stmt& stmt : block) {
    const auto attempt = [&](bool (Rewriter::*change)(), const char* remark) {
      Rewriter rewriter(program, stmt);
      if (!rewriter.is_free(liveness) || !(rewriter.*change)()) return false;
      remarks.add({ir::Severity::remark, stmt.location, remark});
      stmt = rewriter.result();
      return has_changed = true;
    };
    if (stmt.as<ir::Do>() != nullptr &&
        (attempt(&Rewriter::join_blocks, "the blocks of this nest are joined, and cut anew for the SRF") ||
         attempt(&Rewriter::sink_taps, "the loops over this filter's taps move inside the others")))
      continue;
    for (ir::Block* inner : ir::blocks_of(stmt))
      has_changed = restore(*inner, program, liveness, remarks) || has_changed;
  }
  return has_changed;
}

}  // namespace

bool restore_loop_order(ir::Program& program, ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  bool has_changed = false;
  for (ir::Procedure& procedure : program.procedures)
    has_changed = restore(procedure.body, program, liveness, remarks) || has_changed;
  return has_changed;
}

}  // namespace sf95c::xform
