#include "stream_xform/lower/strips/coverage.h"

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "stream_xform/body/analysis.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// From the element of one iteration to that of the next, for an access that is not indexed.
Expr byte_stride(const BodyAccess& access, const LoopBody& body, const Expr& step,
                 const ir::Program& program) {
  const ir::Variable& array = program.variables[access.element.variable()];
  Expr bytes = ir::integer(0, Type::i64);
  for (std::size_t d = 0; d < access.subscripts.size(); ++d) {
    bytes = bytes + body.flow[access.subscripts[d]].slope * array.dimensions[d].stride;
  }
  return bytes * step;
}

class CoverageBuilder {
 public:
  CoverageBuilder(const LoopBody& body, const ir::Stmt& stmt, ir::Program& program)
      : body_(body), loop_(*stmt.as<ir::Do>()), program_(program), live_(body.live_nodes()) {
    ir::Builder bounds(program, coverage_.bounds, stmt.location);
    coverage_.first = bounds.remember("first", loop_.first);
    const Expr last = bounds.remember("last", loop_.last);
    coverage_.step = bounds.remember("step", loop_.step);
    coverage_.trips = bounds.remember("trips", ir::trip_count(coverage_.first, last, coverage_.step));
    coverage_.condition = ir::integer(1);
    coverage_.begin = ir::integer(0, Type::i64);
    coverage_.end = coverage_.trips;
  }

  plan::Coverage build() {
    for (const Expr& test : tests_of_arguments(body_, live_, program_)) require(test);
    for (const BodyAccess& access : body_.accesses) {
      if (access.stored != no_node || (access.loaded != no_node && live_[access.loaded]))
        cover_access(access);
    }
    return std::move(coverage_);
  }

 private:
  void require(const Expr& condition) {
    if (std::ranges::find(required_, condition) != required_.end()) return;
    required_.push_back(condition);
    coverage_.condition = both(coverage_.condition, condition);
  }

  void cover_access(const BodyAccess& access) {
    const ir::Variable& array = program_.variables[access.element.variable()];
    require(exists(array, program_));
    for (std::size_t d = 0; d < access.subscripts.size(); ++d) {
      const Node& subscript = body_.flow[access.subscripts[d]];
      if (access.is_indexed() && !subscript.is_invariant()) continue;
      const Expr start = with_value(subscript.expr, loop_.counter, coverage_.first);
      require(is_safe(subscript.slope, program_));
      require(is_safe(start, program_));
      if (subscript.slope.integer() == 0) {
        require(can_be_reached(start, array, d, program_));
      } else {
        require(is_not_zero(subscript.slope));
        const Expr pace = subscript.slope * coverage_.step;
        if (array.dimensions[d].upper) {
          clamp(ir::convert(start, Type::i64), pace, array.dimensions[d]);
        } else {
          for (const Expr& end : {start, start + pace * (coverage_.trips - ir::wide(1))})
            require(can_be_reached(end, array, d, program_));
        }
      }
    }
    if (access.is_indexed()) {
      require(ir::combine(Op::greater, access.index_limit, ir::integer(0)));
    } else if (access.stored != no_node) {
      require(is_not_zero(byte_stride(access, body_, coverage_.step, program_)));
    }
  }

  /// Keeps the iterations k with lower <= start + pace * k <= upper.
  void clamp(const Expr& start, const Expr& pace, const ir::Dimension& dimension) {
    const Expr zero = ir::integer(0, Type::i64);
    const Expr rises = ir::combine(Op::greater, pace, zero);
    const Expr speed = ir::apply(Op::abs, {pace});
    const Expr to_enter = ir::select(rises, dimension.lower - start, start - dimension.upper);
    const Expr to_leave = ir::select(rises, dimension.upper - start, start - dimension.lower);
    tighten(coverage_.begin, Op::max, (to_enter + (speed - ir::integer(1))) / speed);
    tighten(coverage_.end, Op::min, (to_leave + speed) / speed);
  }

  void tighten(Expr& bound, Op op, const Expr& other) {
    if (std::ranges::find(bounds_, std::pair(op, other)) != bounds_.end()) return;
    bounds_.emplace_back(op, other);
    bound = ir::combine(op, bound, other);
  }

  const LoopBody& body_;
  const ir::Do& loop_;
  ir::Program& program_;
  std::vector<bool> live_;
  plan::Coverage coverage_;
  std::vector<Expr> required_;
  std::vector<std::pair<Op, Expr>> bounds_;
};

}  // namespace

plan::Coverage cover(const LoopBody& body, const ir::Stmt& loop, ir::Program& program) {
  return CoverageBuilder(body, loop, program).build();
}

}  // namespace sf95c::xform
