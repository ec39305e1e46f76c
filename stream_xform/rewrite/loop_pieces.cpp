#include "stream_xform/rewrite/loop_pieces.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

class PieceCutter {
 public:
  PieceCutter(const Stmt& inner, const ir::Changes& changes, ir::Program& program, ir::Procedure& procedure)
      : inner_(inner), changes_(changes), program_(program), procedure_(procedure) {}

  std::optional<LoopPieces> run(const Block& body) {
    const ir::LabelId end_of_step = procedure_.label_count++;
    pieces_.before = redirected(up_to_the_loop(body), entered_);
    pieces_.before.push_back(added(ir::Label{entered_}));
    pieces_.step = redirected(pieces_.step, end_of_step);
    pieces_.step.push_back(added(ir::Label{end_of_step}));
    if (!destinations_.empty() || !pieces_.common) {
      pieces_.state = state_;
      pieces_.before.insert(pieces_.before.begin(), added(ir::Assign{state_, ir::integer(0)}));
    }
    resume();
    const bool are_closed =
        ir::is_closed(pieces_.before) && ir::is_closed(pieces_.step) && ir::is_closed(pieces_.after);
    return are_closed ? std::optional(std::move(pieces_)) : std::nullopt;
  }

 private:
  template <class What>
  Stmt added(What what) const {
    return {std::move(what), inner_.location, true};
  }

  /// What follows the loop, in this block and in those inside it, goes to the last piece behind a label.
  Block up_to_the_loop(const Block& block) {
    const auto holder = std::ranges::find_if(block, [&](const Stmt& each) {
      return ir::holds({&each, 1}, inner_);
    });
    if (holder == block.end()) return block;
    Block result(block.begin(), holder);
    const ir::LabelId next = procedure_.label_count++;
    if (const auto* test = holder->as<ir::If>()) {
      result.push_back(
          {ir::If{test->condition, up_to_the_loop(test->then_body), up_to_the_loop(test->else_body)},
           holder->location, holder->is_added});
    }
    pieces_.after.push_back(added(ir::Label{next}));
    pieces_.after.insert(pieces_.after.end(), holder + 1, block.end());
    if (&*holder == &inner_) enter(result, next);
    result.push_back(added(ir::Jump{&*holder == &inner_ ? entered_ : next}));
    return result;
  }

  void enter(Block& before, ir::LabelId behind) {
    ir::Builder code(program_, before, inner_.location);
    Block& step = pieces_.step = ir::body_of(inner_);
    const auto* loop = inner_.as<ir::Do>();
    const auto is_common = [&](const Expr& bound) {
      return changes_.is_invariant(bound) && ir::is_safe(bound, program_).integer() == 1;
    };
    if (loop != nullptr && is_common(loop->first) && is_common(loop->last)) {
      const Expr counter =
          code.temporary(program_.variables[loop->counter.variable()].name, loop->counter.type());
      pieces_.common = ir::Do{counter, loop->first, loop->last, loop->step};
      ir::substitute(step, loop->counter, counter);
      step.insert(step.begin(), added(ir::Assign{loop->counter, counter}));
      return;
    }
    if (loop != nullptr) {
      const Expr last = code.remember("last", loop->last);
      code.assign(loop->counter, loop->first);
      const Expr is_over =
          ir::combine(loop->step.integer() > 0 ? Op::greater : Op::less, loop->counter, last);
      step.insert(step.begin(), added(ir::If{is_over, {added(ir::Jump{behind})}}));
      step.push_back(added(ir::Assign{loop->counter, loop->counter + loop->step}));
    }
    // A test at the top is made before the first step and at the end of each, which saves a step.
    const auto* test = step.empty() ? nullptr : step.front().as<ir::If>();
    if (test == nullptr || test->then_body.size() + test->else_body.size() != 1) return;
    const auto* exit = (test->then_body.empty() ? test->else_body : test->then_body).front().as<ir::Jump>();
    if (exit == nullptr || ir::find_stmt(step, is_label(exit->target)) != nullptr) return;
    before.push_back(step.front());
    std::rotate(step.begin(), step.begin() + 1, step.end());
  }

  static std::function<bool(const Stmt&)> is_label(ir::LabelId id) {
    return
        [id](const Stmt& each) { return each.as<ir::Label>() != nullptr && each.as<ir::Label>()->id == id; };
  }

  /// Each jump to the last piece only notes its destination, and ends its own.
  Block redirected(const Block& block, ir::LabelId end) {
    Block result;
    for (Stmt stmt : block) {
      for (Block* inside : ir::blocks_of(stmt)) *inside = redirected(*inside, end);
      auto* jump = std::get_if<ir::Jump>(&stmt.what);
      if (jump != nullptr && std::ranges::any_of(pieces_.after, is_label(jump->target))) {
        const auto entry = destinations_.try_emplace(jump->target, std::ssize(destinations_) + 1).first;
        result.push_back(added(ir::Assign{state_, ir::integer(entry->second)}));
        jump->target = end;
      }
      result.push_back(std::move(stmt));
    }
    return result;
  }

  void resume() {
    Block& after = pieces_.after;
    Block head;
    const auto add_if = [&](std::int64_t state, const Stmt& stmt) {
      head.push_back(pieces_.state ? added(ir::If{ir::combine(Op::equal, state_, ir::integer(state)), {stmt}})
                                   : stmt);
    };
    const auto* loop = inner_.as<ir::Do>();
    if (pieces_.common) {
      const Expr past = loop->first + ir::trip_count(loop->first, loop->last, loop->step) * loop->step;
      add_if(0, added(ir::Assign{loop->counter, ir::convert(past, loop->counter.type())}));
    }
    const auto start =
        std::ranges::find_if(after, [](const Stmt& each) { return each.as<ir::Label>() == nullptr; });
    for (const auto& [label, state] : destinations_) {
      if (std::none_of(after.begin(), start, is_label(label))) add_if(state, added(ir::Jump{label}));
    }
    after.insert(after.begin(), head.begin(), head.end());
  }

  const Stmt& inner_;
  const ir::Changes& changes_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::LabelId entered_ = procedure_.label_count++;
  Expr state_ =
      program_.scalar(program_.add({.name = "state",
                                    .is_temporary = true,
                                    .meaning = fmt::format("the mask of line {}", inner_.location.line)}));
  std::map<ir::LabelId, std::int64_t> destinations_;  ///< The state that stands for each.
  LoopPieces pieces_;
};

}  // namespace

std::optional<LoopPieces> cut_around(const Stmt& inner, const Block& body, const ir::Changes& changes,
                                     ir::Program& program, ir::Procedure& procedure) {
  return PieceCutter(inner, changes, program, procedure).run(body);
}

}  // namespace sf95c::xform
