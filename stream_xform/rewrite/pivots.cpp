#include "stream_xform/rewrite/pivots.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "core/ir/print.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/ties.h"
#include "stream_xform/rewrite/replacement.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

bool can_split(const Stmt& stmt, const ir::Program& program) {
  const auto* loop = stmt.as<ir::Do>();
  const auto is_directed = [&](const Stmt& each) { return program.is_directed(each); };
  return loop != nullptr && loop->step.integer() == 1 && loop->counter.type() == ir::Type::i32 &&
         ir::count_statements(loop->body) <= plan::thresholds::largest_body_around_a_pivot &&
         dc::is_plain({&stmt, 1}) && ir::find_stmt({&stmt, 1}, is_directed) == nullptr &&
         ir::Changes(program, {&stmt, 1}).is_invariant(ir::combine(Op::max, loop->first, loop->last));
}

/// The counter at which one reference meets a subscript of the other that no iteration changes.
Expr meeting_of(const dc::Tie& tie, const Expr& counter, const ir::Changes& changes,
                const ir::Program& program) {
  const Expr& earlier = tie.earlier.element;
  const Expr& later = tie.later.element;
  for (std::size_t d = 0; earlier.variable() == later.variable() && d < later.operands().size(); ++d) {
    for (const auto& [still, moving] : {std::pair(later.operands()[d], earlier.operands()[d]),
                                        std::pair(earlier.operands()[d], later.operands()[d])}) {
      const Expr place = changes.is_invariant(still) ? ir::tidy(still - moving + counter) : counter;
      if (changes.is_invariant(place) && ir::is_safe(place, program).integer() == 1)
        return ir::convert(place, counter.type());
    }
  }
  return {};
}

Stmt side_of(Stmt stmt, const Expr& pivot, int side) {
  auto& loop = std::get<ir::Do>(stmt.what);
  Expr& bound = side < 0 ? loop.last : loop.first;
  const Expr beside = pivot + ir::integer(side);
  const std::optional<std::int64_t> gap = ir::constant_difference(beside, bound);
  bound = !gap ? ir::combine(side < 0 ? Op::min : Op::max, bound, beside) : *gap * side > 0 ? beside : bound;
  return stmt;
}

class PivotSplitter {
 public:
  PivotSplitter(ir::Program& program, ir::Procedure& procedure, const ir::Liveness& liveness,
                ir::Diagnostics& remarks)
      : program_(program), procedure_(procedure), remarks_(remarks) {
    ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      const auto* loop = stmt.as<ir::Do>();
      if (loop != nullptr && liveness.is_live_after(stmt, loop->counter.variable()))
        read_later_.insert(loop->counter.variable());
    });
  }

  bool has_split = false;

  ir::Block run(ir::Statements block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      if (counts_blocks(rest.front())) return Replacement{{rest.front()}};
      const Expr pivot = pivot_of(rest.front(), program_, solver_);
      if (!pivot) return std::nullopt;
      has_split = true;
      return Replacement{split(rest.front(), pivot)};
    });
  }

 private:
  /// A test such as `i /= k` has one outcome on each side.
  static Expr settled(const Expr& node, const Expr& distance, int side) {
    constexpr std::array tests = {Op::equal,      Op::not_equal, Op::less,
                                  Op::less_equal, Op::greater,   Op::greater_equal};
    if (std::ranges::none_of(tests, [&](Op op) { return node.is(op); }) ||
        isa::is_real(node.operands()[0].type()))
      return node;
    for (const int sign : {1, -1}) {
      if (ir::constant_difference((node.operands()[0] - node.operands()[1]) * ir::integer(sign), distance) ==
          0)
        return ir::combine(node.op(), ir::integer(sign * side), ir::integer(0));
    }
    return node;
  }

  ir::Block split(const Stmt& stmt, const Expr& pivot) {
    const ir::Do& loop = *stmt.as<ir::Do>();
    remarks_.add({ir::Severity::remark, stmt.location,
                  fmt::format("this loop is split around iteration {}, which shares elements with the others",
                              ir::to_string(pivot, program_))});
    ir::Block result;
    ir::Builder code(program_, result, stmt.location);
    const auto add_side = [&](int side) {
      Stmt part = side_of(stmt, pivot, side);
      auto& own = std::get<ir::Do>(part.what);
      ir::Block body = ir::copy_of(loop.body, procedure_);
      ir::rewrite(body, [&](const Expr& node) { return settled(node, loop.counter - pivot, side); });
      own.body = run(body);
      if (dc::widest(own.first, own.last).value_or(0) >= 0) result.push_back(std::move(part));
    };
    add_side(-1);
    ir::Block middle = ir::copy_of(loop.body, procedure_);
    ir::substitute(middle, loop.counter, pivot);
    code.add(ir::If{ir::both(ir::combine(Op::less_equal, loop.first, pivot),
                             ir::combine(Op::less_equal, pivot, loop.last)),
                    run(middle)});
    add_side(1);
    if (read_later_.contains(loop.counter.variable()))
      code.assign(loop.counter, ir::combine(Op::max, loop.first, loop.last + loop.step));
    return result;
  }

  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::Diagnostics& remarks_;
  dc::Solver solver_;
  std::set<ir::VariableId> read_later_;  ///< The counters that are live after some loop.
};

}  // namespace

Expr pivot_of(const Stmt& loop, const ir::Program& program, dc::Solver& solver) {
  if (!can_split(loop, program)) return {};
  const ir::Changes changes(program, {&loop, 1});
  const Expr& counter = loop.as<ir::Do>()->counter;
  const auto is_carried = [&](ir::VariableId id) {
    return id != counter.variable() && changes.changes(id) && !program.variables[id].is_array();
  };
  Expr pivot;
  const auto has_one = [&](const dc::Tie& tie) {
    return static_cast<bool>(pivot = meeting_of(tie, counter, changes, program));
  };
  if (!dc::Ties(program, loop, 1, solver).any({0, 1}, has_one) || !pivot ||
      std::ranges::any_of(ir::exposed_scalars(program, ir::body_of(loop)), is_carried))
    return {};
  for (const int side : {-1, 1}) {
    if (dc::Ties(program, side_of(loop, pivot, side), 1, solver).any({0, 1}, [](const dc::Tie&) {
          return true;
        }))
      return {};
  }
  return pivot;
}

bool counts_blocks(const Stmt& stmt) {
  const auto* loop = stmt.as<ir::Do>();
  return loop != nullptr && stmt.is_added &&
         std::abs(loop->step.integer().value_or(1)) == plan::thresholds::pivots_in_a_block;
}

bool split_at_pivots(ir::Program& program, ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  bool has_split = false;
  for (ir::Procedure& procedure : program.procedures) {
    PivotSplitter splitter(program, procedure, liveness, remarks);
    procedure.body = splitter.run(procedure.body);
    has_split = has_split || splitter.has_split;
  }
  return has_split;
}

}  // namespace sf95c::xform
