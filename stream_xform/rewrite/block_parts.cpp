#include "stream_xform/rewrite/block_parts.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Stmt;

/// The least and the greatest value of an inner counter at which it meets a pivot, in terms of that pivot.
struct Meeting {
  Expr low;
  Expr high;
};

std::map<const Stmt*, Meeting> meetings_in(const Stmt& loop, const ir::Program& program) {
  const ir::Changes changes(program, {&loop, 1});
  const std::vector<dc::Reference> references = dc::region_of(program, {&loop, 1}).references;
  const auto pace_of = [&](const Expr& subscript, const Stmt* owner) -> std::int64_t {
    const Expr& counter = owner->as<ir::Do>()->counter;
    const std::int64_t pace = ir::affine_form(subscript).coefficient_of(counter);
    const bool is_alone = changes.is_invariant(ir::tidy(subscript - counter * ir::integer(pace)));
    return is_alone && std::abs(pace * owner->as<ir::Do>()->step.integer().value_or(0)) == 1 ? pace : 0;
  };
  std::map<const Stmt*, Meeting> meetings;
  const auto add = [&](const Stmt* inner, const Expr& moving, const Expr& pivot) {
    const std::int64_t pace = pace_of(moving, inner);
    if (pace == 0 || pace_of(pivot, &loop) == 0) return;
    const Expr place = ir::tidy(inner->as<ir::Do>()->counter + (pivot - moving) * ir::integer(pace));
    Meeting& meeting = meetings.try_emplace(inner, Meeting{place, place}).first->second;
    if (ir::constant_difference(meeting.low, place) > 0) meeting.low = place;
    if (ir::constant_difference(place, meeting.high) > 0) meeting.high = place;
  };
  for (const dc::Reference& a : references) {
    for (const dc::Reference& b : references) {
      if (a.element.variable() != b.element.variable() || !changes.changes(a.element.variable())) continue;
      for (const Stmt* inner : std::span(a.nest).subspan(std::min<std::size_t>(a.nest.size(), 1))) {
        for (std::size_t d = 0; d < a.element.operands().size(); ++d)
          add(inner, a.element.operands()[d], b.element.operands()[d]);
      }
    }
  }
  return meetings;
}

class Cutter {
 public:
  Cutter(const Stmt& around, const dc::Ranges& ranges, const ir::Program& program)
      : pivots_(ir::body_of(around).front()),
        ranges_(ranges),
        meetings_(meetings_in(pivots_, program)),
        nest_{&around} {}

  ir::Block cut(const ir::Block& block) {
    ir::Block result;
    for (const Stmt& stmt : block) {
      if (stmt.as<ir::Do>() == nullptr) result.push_back(stmt);
      for (Stmt& part : stmt.as<ir::Do>() != nullptr ? parts_of(stmt) : ir::Block{}) {
        nest_.push_back(&part);
        ir::Block body = ranges_.is_empty(nest_) ? ir::Block{} : cut(ir::body_of(stmt));
        nest_.pop_back();
        if (body.empty()) continue;
        std::get<ir::Do>(part.what).body = std::move(body);
        result.push_back(std::move(part));
      }
    }
    return result;
  }

 private:
  ir::Block parts_of(const Stmt& stmt) const {
    const auto meeting = meetings_.find(&stmt);
    if (meeting == meetings_.end()) return {stmt};
    const ir::Do& loop = *stmt.as<ir::Do>();
    const int step = static_cast<int>(loop.step.integer().value_or(1));
    Expr enters = dc::extreme(meeting->second.low, {&pivots_}, -1);
    Expr leaves = dc::extreme(meeting->second.high, {&pivots_}, 1);
    if (step < 0) std::swap(enters, leaves);
    const auto clamped = [&](const Expr& bound, const Expr& limit, int side) {
      return limit ? ranges_.further(bound, ir::convert(ir::tidy(limit), bound.type()), side, nest_) : bound;
    };
    const auto part = [&](const Expr& first, const Expr& last) {
      return Stmt{
          ir::Do{loop.counter, clamped(loop.first, first, step), clamped(loop.last, last, -step), loop.step},
          stmt.location, stmt.is_added};
    };
    return {part({}, enters - loop.step), part(enters, leaves), part(leaves + loop.step, {})};
  }

  const Stmt& pivots_;
  const dc::Ranges& ranges_;
  std::map<const Stmt*, Meeting> meetings_;
  dc::Nest nest_;
};

}  // namespace

Stmt cut_at_the_block(const Stmt& around, const dc::Ranges& ranges, const ir::Program& program) {
  Stmt result = around;
  std::get<ir::Do>(result.what).body = Cutter(around, ranges, program).cut(ir::body_of(around));
  return result;
}

Expr last_inner_pivot(const Stmt& loop, const dc::Ranges& ranges, const ir::Program& program) {
  const ir::Do& pivots = *loop.as<ir::Do>();
  const ir::Changes changes(program, {&loop, 1});
  const std::map<const Stmt*, Meeting> meetings = meetings_in(loop, program);
  const int step = pivots.step.integer() > 0 ? 1 : -1;
  Expr last = pivots.last;
  ir::for_each_stmt(pivots.body, [&](const Stmt& stmt) {
    if (!meetings.contains(&stmt)) return;
    const ir::Do& inner = *stmt.as<ir::Do>();
    const auto& [low, high] = meetings.at(&stmt);
    const std::int64_t pace = ir::affine_form(low).coefficient_of(pivots.counter);
    const Expr& end = pace * step * inner.step.integer().value_or(1) > 0 ? inner.last : inner.first;
    const Expr there = ir::tidy(pivots.counter + (end - (pace * step > 0 ? high : low)) * ir::integer(pace));
    if (changes.is_invariant(there)) last = ranges.further(last, ir::convert(there, last.type()), -step, {});
  });
  return meetings.empty() ? Expr{} : last;
}

}  // namespace sf95c::xform
