#include "stream_xform/rewrite/time_steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/region.h"
#include "stream_xform/directives.h"
#include "stream_xform/rewrite/rotation.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using Scalars = std::set<ir::VariableId>;

class Evener {
 public:
  Evener(ir::Program& program, const ir::Liveness& liveness, ir::Diagnostics& remarks)
      : program_(program), liveness_(liveness), remarks_(remarks) {}

  ir::Block run(const ir::Block& block) {
    ir::Block result;
    for (const ir::Stmt& stmt : block) {
      if (may_be_tiled(stmt) && add_evened(stmt, result)) continue;
      result.push_back(stmt);
      const auto inside = ir::blocks_of(stmt);
      for (std::size_t i = 0; i < inside.size(); ++i) *ir::blocks_of(result.back())[i] = run(*inside[i]);
    }
    return result;
  }

 private:
  bool may_be_tiled(const ir::Stmt& stmt) const {
    const auto* loop = stmt.as<ir::Do>();
    const auto is_in_the_way = [](const ir::Stmt& each) {
      const auto* call = each.as<ir::CallRoutine>();
      if (call != nullptr) return isa::is_input_output(call->routine) || isa::takes_the_time(call->routine);
      return each.as<ir::Assign>() == nullptr && each.as<ir::If>() == nullptr && each.as<ir::Do>() == nullptr;
    };
    return loop != nullptr && loop->step.integer() > 0 &&
           ir::count_statements(loop->body) <= plan::thresholds::longest_evened_step &&
           ir::find_stmt(loop->body, is_in_the_way) == nullptr &&
           directives_on(program_, {&stmt, 1}).empty() &&
           ir::Changes(program_, {&stmt, 1}).is_invariant(loop->first + loop->last) &&
           dc::has_stencil(stmt, program_);
  }

  /// Each store in a nest moves with all its loops, and not with the counter.
  bool stays_in_place(const ir::Block& body, const Expr& counter) const {
    return std::ranges::all_of(dc::region_of(program_, body).references, [&](const dc::Reference& each) {
      const auto moves_it = [&](const ir::Stmt* loop) {
        return ir::depends_on(program_, each.element, loop->as<ir::Do>()->counter.variable());
      };
      return !each.is_write || each.nest.empty() ||
             (std::ranges::all_of(each.nest, moves_it) &&
              !ir::depends_on(program_, each.element, counter.variable()));
    });
  }

  /// What remains if only the elements and those scalars matter. Adds the scalars that it reads.
  ir::Block needed_of(const ir::Block& block, Scalars& needed) const {
    ir::Block kept;
    for (const ir::Stmt& source : block) {
      ir::Stmt stmt = source;
      const Expr target = ir::target_of(stmt);
      bool matters = stmt.as<ir::Assign>() != nullptr
                         ? target.is_element() || needed.contains(target.variable())
                     : stmt.as<ir::Do>() != nullptr ? liveness_.is_live_after(source, target.variable())
                                                    : ir::blocks_of(stmt).empty();
      for (std::size_t number = 0; ir::Block * inner : ir::blocks_of(stmt))
        matters = !(*inner = needed_of(*ir::blocks_of(source)[number++], needed)).empty() || matters;
      if (!matters) continue;
      ir::for_each_use(program_, {&stmt, 1}, [&](const Expr& node) { needed.insert(node.variable()); });
      kept.push_back(std::move(stmt));
    }
    return kept;
  }

  static bool reduces(const ir::Block& body, const ir::Program& program) {
    return std::ranges::any_of(dc::region_of(program, body).nests, [&](const dc::Nest& nest) {
      const ir::Block& inside = ir::body_of(*nest.back());
      const ir::Changes changes(program, inside);
      return std::ranges::any_of(ir::exposed_scalars(program, inside),
                                 [&](ir::VariableId id) { return changes.changes(id); });
    });
  }

  /// The body without the reductions that each step starts afresh, if it then has none.
  std::optional<ir::Block> without_residuals(const ir::Stmt& stmt) const {
    const ir::Block& body = ir::body_of(stmt);
    if (!reduces(body, program_)) return std::nullopt;
    ir::Block and_after = body;
    ir::for_each_stmt(body, [&](const ir::Stmt& each) {
      const Expr target = each.as<ir::Assign>() != nullptr ? ir::target_of(each) : Expr{};
      if (target && !target.is_element() && liveness_.is_live_after(stmt, target.variable()))
        and_after.push_back({ir::If{ir::combine(ir::Op::equal, target, target)}});
    });
    Scalars needed = ir::exposed_scalars(program_, and_after);

    for (ir::VariableId id = 0; id < std::ssize(program_.variables); ++id) {
      if (program_.variables[id].has_aliases) needed.insert(id);
    }
    ir::Block rest;
    std::size_t known = 0;
    do {
      known = needed.size();
      rest = needed_of(body, needed);
    } while (known < needed.size());
    return reduces(rest, program_) ? std::nullopt : std::optional(rest);
  }

  bool add_evened(const ir::Stmt& stmt, ir::Block& result) {
    const ir::Do& source = *stmt.as<ir::Do>();
    const std::optional<ir::Block> lean = without_residuals(stmt);
    ir::Do steady{source.counter, source.first, source.last, source.step, lean.value_or(source.body)};
    int period = 1;
    for (int each = 2; each <= plan::thresholds::longest_period && period == 1; ++each) {
      if (std::optional<ir::Block> round = without_rotation(steady, each, result, program_)) {
        steady.body = std::move(*round);
        period = each;
      }
    }
    if ((!lean && period == 1) || reduces(steady.body, program_) ||
        !stays_in_place(steady.body, source.counter))
      return false;

    const ir::Type type = source.counter.type();
    const auto number = [&](int value) { return ir::integer(value, type); };
    const Expr trips = ir::tidy(ir::convert(ir::trip_count(source.first, source.last, source.step), type));
    const Expr done =
        ir::combine(ir::Op::max, trips - number(lean ? 1 : 0), number(0)) / number(period) * number(period);
    const auto counter_at = [&](const Expr& trip) { return source.first + trip * source.step; };
    steady.last = counter_at(done - number(1));
    steady.step = source.step * number(period);
    result.push_back({std::move(steady), stmt.location});
    ir::Builder code(program_, result, stmt.location);
    for (int left = 0; left < period - (lean ? 0 : 1); ++left) {
      code.assign(source.counter, counter_at(done + number(left)));
      code.add(ir::If{ir::combine(ir::Op::less, done + number(left), trips), source.body});
    }
    code.assign(source.counter, counter_at(trips));

    if (period > 1)
      remarks_.add(
          {ir::Severity::remark, stmt.location,
           fmt::format("this loop takes {} steps at a time, so that its time levels need not change places",
                       period)});
    if (lean)
      remarks_.add({ir::Severity::remark, stmt.location,
                    "this loop's last step runs by itself, and alone computes its reductions"});
    return true;
  }

  ir::Program& program_;
  const ir::Liveness& liveness_;
  ir::Diagnostics& remarks_;
};

}  // namespace

void even_out_steps(ir::Program& program, ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  for (ir::Procedure& procedure : program.procedures)
    procedure.body = Evener(program, liveness, remarks).run(procedure.body);
}

}  // namespace sf95c::xform::stencil
