#include "stream_xform/rewrite/stretched_loop.h"

#include "backend/plan/thresholds.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"
#include "stream_xform/directives.h"
#include "stream_xform/rewrite/stops.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::Type;
using ir::wide;

template <class What>
Block with_events(Block block, const What& what) {
  for (Stmt& stmt : block) {
    if (stmt.as<ir::Return>() != nullptr) stmt.what = what;
    for (Block* inner : ir::blocks_of(stmt)) *inner = with_events(std::move(*inner), what);
  }
  return block;
}

}  // namespace

void append(Block& block, const Block& more) {
  block.insert(block.end(), more.begin(), more.end());
}

bool only_computes(const Stmt& loop) {
  const Block& body = ir::body_of(loop);
  return loop.as<ir::Do>() != nullptr && ir::is_closed(body) &&
         ir::find_stmt(body, dc::ends_a_region) == nullptr && ir::find_stmt(body, is_stop) == nullptr;
}

bool may_be_stretched(const Stmt& loop, const ir::Program& program) {
  if (!ir::is_loop(loop) || loop.is_added || dc::is_innermost(loop)) return false;
  const auto* counted = loop.as<ir::Do>();
  const bool is_long =
      counted == nullptr ||
      (counted->step.is_constant() &&
       ir::trip_count(counted->first, counted->last, counted->step).integer().value_or(3) > 2);
  return is_long && ir::count_statements(ir::body_of(loop)) <= plan::thresholds::longest_time_step &&
         directives_on(program, {&loop, 1}).empty();
}

Block with_stretches(ir::Statements block, const ir::Program& program,
                     const std::function<Block(const Stmt&)>& rewrite) {
  Block result;
  for (const Stmt& stmt : block) {
    const bool is_on_host = program.directive(ir::Directive::Kind::host, stmt) != nullptr ||
                            (stmt.as<ir::If>() != nullptr && stmt.as<ir::If>()->is_fallback);
    const Block loop = !is_on_host && may_be_stretched(stmt, program) ? rewrite(stmt) : Block{};
    append(result, loop.empty() ? Block{stmt} : loop);
    const auto inside = ir::blocks_of(stmt);
    const bool has_rare_branch = stmt.as<ir::If>() != nullptr && stmt.as<ir::If>()->is_nearly_sure;
    for (std::size_t i = 0; loop.empty() && !is_on_host && i < (has_rare_branch ? 1 : inside.size()); ++i)
      *ir::blocks_of(result.back())[i] = with_stretches(*inside[i], program, rewrite);
  }
  return result;
}

StretchedLoop::StretchedLoop(const Stmt& loop, ir::Program& program, ir::Procedure& procedure,
                             const ir::Liveness& liveness)
    : loop_(loop), program_(program), procedure_(procedure) {
  if (const auto* counted = loop.as<ir::Do>()) count_explicitly(*counted);
  const dc::Result<StepHalves> halves = halves_of(top_, ir::body_of(loop), bottom_, step, program, liveness);
  if (!halves) {
    obstacle_ = halves.obstacle();
    return;
  }
  on_host_ = halves->on_host;
  look_ = look_ahead(*halves, step, loop.location, program);
}

void StretchedLoop::count_explicitly(const ir::Do& loop) {
  const Expr left = code_.temporary("left", Type::i64);
  code_.assign(left, ir::trip_count(loop.first, loop.last, loop.step));
  code_.assign(loop.counter, loop.first);
  top_ = {added(ir::If{ir::combine(Op::equal, left, wide(0)), {added(ir::Jump{end_})}})};
  bottom_ = {added(ir::Assign{left, left - wide(1)}),
             added(ir::Assign{loop.counter, loop.counter + loop.step})};
}

Stmt StretchedLoop::steps_ahead() const {
  const Expr one = ir::integer(1);
  const ir::Assign note{quiet, ir::combine(Op::min, quiet, step - one)};
  return {ir::Do{step, one, steps, one, with_events(look_.value().ahead, note)}, loop_.location};
}

Expr StretchedLoop::pays_for(const Expr& words, std::int64_t capacity) const {
  if (ir::find_stmt(ir::body_of(loop_), dc::ends_a_region) != nullptr) return ir::integer(1);
  const Expr is_large = ir::combine(Op::greater, words * wide(2), wide(capacity));
  return ir::both(ir::is_safe(is_large, program_), is_large);
}

/// For the bookkeeping of a stretch, which is too short to stream.
Stmt StretchedLoop::on_host_alone(const Expr& count, Block body) const {
  const Expr one = ir::integer(1);
  return added(ir::If{ir::integer(0), {}, {added(ir::Do{step, one, count, one, std::move(body)})}, true});
}

/// A stretch that may be lost grows with the square root of the steps so far, which balances the copies
/// against that loss.
void StretchedLoop::foresee(Block& block) {
  const LookAhead& ahead = look_.value();
  ir::Builder code(program_, block, loop_.location);
  const Expr root = ir::apply(
      Op::sqrt, {ir::convert(done_, Type::f64) * ir::real(plan::thresholds::steps_ahead_by_root, Type::f64)});
  const Expr most = wide(plan::thresholds::most_steps_ahead);
  const Expr limit =
      ahead.speculates()
          ? ir::combine(Op::min, ir::convert(root, Type::i64) + wide(plan::thresholds::fewest_steps_ahead),
                        most)
          : most;
  const ir::LabelId found = procedure_.label_count++;
  append(block, ahead.start);
  code.assign(steps, ir::integer(0));
  Block body = with_events(ahead.foreseen, ir::Jump{found});
  body.push_back(added(ir::Assign{steps, step}));
  block.push_back(on_host_alone(ir::convert(limit, Type::i32), std::move(body)));
  code.add(ir::Label{found});
}

/// Up to the next step that the source must take. After a stretch that was lost, or did not run, the source
/// takes twice as many as the time before.
Block StretchedLoop::stretches(const Stretch& stretch) {
  const ir::LabelId end = procedure_.label_count++;
  Block body;
  ir::Builder code(program_, body, loop_.location);
  const auto leave_if = [&](const Expr& condition, const ir::Assign& first) {
    code.add(ir::If{condition, {added(first), added(ir::Jump{end})}});
  };
  foresee(body);
  leave_if(ir::combine(Op::less, steps, ir::integer(stretch.fewest_steps)),
           {follows_a_step_, ir::integer(0)});
  if (stretch.needs_neighbours) {
    leave_if(ir::logical_not(follows_a_step_), {follows_a_step_, ir::integer(1)});
    code.assign(steps, steps - ir::integer(1));
  }
  code.assign(ran, ir::integer(0));
  append(body, stretch.code);
  body.push_back(on_host_alone(ran, on_host_));
  code.assign(done_, done_ + ran);
  code.assign(wait_, ir::select(ir::is_not_zero(ran), wait_, patience_));
  if (stretch.needs_neighbours) code.assign(follows_a_step_, ir::is_not_zero(ran));
  leave_if(ir::is_not_zero(wait_), {patience_, patience_ * wide(2)});
  if (stretch.needs_neighbours) code.add(ir::Jump{end});
  return {added(ir::Forever{std::move(body), true}), added(ir::Label{end})};
}

Block StretchedLoop::finish(const Stretch& stretch) {
  code_.assign(wait_, wide(look_.value().speculates() ? plan::thresholds::fewest_steps_ahead : 0));
  code_.assign(patience_, wide(plan::thresholds::fewest_steps_ahead));
  code_.assign(done_, wide(0));
  code_.assign(follows_a_step_, ir::integer(0));
  Block body = {
      added(ir::If{ir::is_not_zero(wait_), {added(ir::Assign{wait_, wait_ - wide(1)})}, stretches(stretch)})};
  append(body, top_);
  append(body, ir::copy_of(ir::body_of(loop_), procedure_));
  append(body, bottom_);
  code_.add(ir::Forever{std::move(body)});
  code_.add(ir::Label{end_});
  if (stretch.pays.is_constant()) return before_;
  return {added(ir::If{stretch.pays, before_, {loop_}})};
}

}  // namespace sf95c::xform::stencil
