#include "stream_xform/rewrite/periods.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/range.h"
#include "dc_matrix/dependence.h"
#include "stream_xform/rewrite/wraps.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

class PeriodFinder {
 public:
  PeriodFinder(const Stmt& time_loop, const ir::Program& program, dc::Solver& solver)
      : program_(program),
        source_(unwrap(ir::body_of(time_loop), program)),
        changes_(program, {&time_loop, 1}),
        dependences_(program, {.statements = {&time_loop, 1}}, solver) {}

  std::optional<PeriodicStep> run() {
    seed();
    references_ = dc::region_of(program_, result_.step).references;
    while (spread()) {
    }
    if (result_.periods.empty() || !place_periods() ||
        !std::ranges::all_of(references_, [&](const dc::Reference& each) { return fits(each); }) ||
        !cannot_fail() || !needs_no_halo_copies())
      return std::nullopt;
    if (source_.has_wraps()) {
      require_wraps();
    } else if (!dc::keeps_its_halos(source_.step, result_.periods, program_, dependences_.solver())) {
      return std::nullopt;
    }
    std::array<std::int64_t, 2> reach = {};
    for (const auto& entry : reaches_) reach = {reach[0] + entry.second[0], reach[1] + entry.second[1]};
    result_.reach = std::ranges::max(reach);
    result_.condition = ir::all_of(conditions_);
    if (result_.condition.integer() == 0 || !changes_.is_invariant(result_.condition)) return std::nullopt;
    return std::move(result_);
  }

 private:
  void seed() {
    for (const Walk& walk : source_.walks) {
      if (walk.wraps) result_.periods.try_emplace({walk.array, walk.dimension}, Period{.length = walk.trips});
    }
    for (const Stmt& stmt : source_.step) {
      const std::map<Subscript, Expr> copied =
          source_.has_wraps() ? std::map<Subscript, Expr>{} : dc::periods_copied_by(stmt, program_);
      for (const auto& [dimension, length] : copied)
        require_equal(result_.periods.try_emplace(dimension, Period{.length = length}).first->second.length,
                      length);
      (copied.empty() ? result_.step : result_.halo_copies).push_back(stmt);
    }
  }

  void require_equal(const Expr& a, const Expr& b) { conditions_.push_back(ir::compare(Op::equal, a, b)); }

  static Expr trips_of(const Stmt& loop) {
    return ir::tidy(loop.as<ir::Do>()->last - loop.as<ir::Do>()->first + ir::wide(1));
  }

  /// The one loop that moves a subscript, with steps of 1; or null.
  const Stmt* mover_of(const dc::Reference& reference, std::size_t dimension) const {
    for (const Stmt* each : reference.nest) {
      const ir::Do& loop = *each->as<ir::Do>();
      if (loop.step.integer() == 1 &&
          changes_.is_invariant(
              ir::tidy(reference.element.operands()[dimension] - loop.counter + loop.first)) &&
          changes_.is_invariant(loop.last))
        return each;
    }
    return nullptr;
  }

  static Expr start_of(const dc::Reference& reference, std::size_t dimension, const Stmt& mover) {
    return ir::tidy(reference.element.operands()[dimension] - mover.as<ir::Do>()->counter +
                    mover.as<ir::Do>()->first);
  }

  /// A loop that goes round a periodic dimension makes all that it moves periodic. Tells whether any is new.
  bool spread() {
    const std::size_t known = rounds_.size() + result_.periods.size();
    for (const dc::Reference& each : references_) {
      for (std::size_t d = 0; d < each.element.operands().size(); ++d) {
        const Stmt* mover = mover_of(each, d);
        if (mover == nullptr) continue;
        const auto period = result_.periods.find({each.element.variable(), d});
        if (period != result_.periods.end() &&
            ir::constant_difference(trips_of(*mover), period->second.length).value_or(0) == 0)
          rounds_.insert(mover);
        if (rounds_.contains(mover))
          result_.periods.try_emplace({each.element.variable(), d}, Period{.length = trips_of(*mover)});
      }
    }
    return known < rounds_.size() + result_.periods.size();
  }

  /// A period starts where the stores do, or else a walk that does not wrap, or else the array.
  bool place_periods() {
    for (const dc::Reference& each : references_) {
      for (std::size_t d = 0; each.is_write && d < each.element.operands().size(); ++d) {
        const auto period = result_.periods.find({each.element.variable(), d});
        if (period != result_.periods.end() && rounds_.contains(mover_of(each, d)))
          period->second.first = start_of(each, d, *mover_of(each, d));
      }
    }
    for (auto& [dimension, period] : result_.periods) {
      for (const Walk& walk : source_.walks) {
        if (!period.first && !walk.wraps && Subscript{walk.array, walk.dimension} == dimension)
          period.first = walk.start;
      }
      if (!period.first)
        period.first = program_.variables[dimension.first].dimensions[dimension.second].lower;
      if (!changes_.is_invariant(period.first + period.length) ||
          program_.variables[dimension.first].is_mixed())
        return false;
    }
    return true;
  }

  /// Whether the reference goes round with the loops around it, or else reads within the period.
  bool fits(const dc::Reference& reference) {
    std::set<const Stmt*> movers;
    for (std::size_t d = 0; d < reference.element.operands().size(); ++d) {
      const Expr& subscript = reference.element.operands()[d];
      const auto period = result_.periods.find({reference.element.variable(), d});
      const Stmt* mover = mover_of(reference, d);
      if (period != result_.periods.end() && rounds_.contains(mover)) {
        require_equal(trips_of(*mover), period->second.length);
        if (!movers.insert(mover).second ||
            !add_shift(reference,
                       ir::constant_difference(start_of(reference, d, *mover), period->second.first)))
          return false;
        continue;
      }
      if (!is_steady(subscript, reference.nest)) return false;
      if (period == result_.periods.end()) continue;
      const Expr low = dc::extreme(subscript, reference.nest, -1);
      const Expr high = dc::extreme(subscript, reference.nest, 1);
      if (reference.is_write || !low || !high || is_stored_in_its_nest(reference)) return false;
      conditions_.push_back(ir::compare(Op::less_equal, period->second.first, low));
      conditions_.push_back(ir::compare(Op::less_equal, high, period->second.last()));
    }
    const auto is_left_out = [&](const Stmt* loop) {
      return rounds_.contains(loop) && !movers.contains(loop);
    };
    if (reference.is_write) result_.loops.insert(movers.begin(), movers.end());
    return !reference.is_write || std::ranges::none_of(reference.nest, is_left_out);
  }

  /// Whether no loop that goes round moves it, nor anything that such a loop computes.
  bool is_steady(const Expr& subscript, const dc::Nest& nest) const {
    const auto outermost =
        std::ranges::find_if(nest, [&](const Stmt* each) { return rounds_.contains(each); });
    if (outermost == nest.end()) return true;
    const Expr rest = ir::rewrite(subscript, [&](const Expr& node) {
      const auto counts = [&](const Stmt* each) {
        return !rounds_.contains(each) && each->as<ir::Do>()->counter == node;
      };
      return std::ranges::any_of(nest, counts) ? ir::integer(1, node.type()) : node;
    });
    return ir::Changes(program_, {*outermost, 1}).is_invariant(rest);
  }

  /// Subscripts that wrap tell nothing of the elements, so only names and fields can keep two apart.
  bool is_stored_in_its_nest(const dc::Reference& reference) const {
    return !reference.nest.empty() && std::ranges::any_of(references_, [&](const dc::Reference& each) {
      return each.is_write && !each.nest.empty() && each.nest.front() == reference.nest.front() &&
             dependences_.may_overlap(each, reference);
    });
  }

  /// The iterations of a loop that goes round must not depend on each other.
  bool add_shift(const dc::Reference& reference, std::optional<std::int64_t> shift) {
    if (!shift || std::abs(*shift) > plan::thresholds::furthest_neighbour ||
        (*shift != 0 && is_stored_in_its_nest(reference)))
      return false;
    std::array<std::int64_t, 2>& reach = reaches_[reference.nest.front()];
    reach = {std::max(reach[0], -*shift), std::max(reach[1], *shift)};
    return true;
  }

  /// Whatever values its nests find, the stale ones at the edge of a ghost zone included. So the bounds of
  /// its references must be the same in all steps, to be tested once.
  bool cannot_fail() {
    bool cannot = true;
    ir::for_each_stmt(result_.step, [&](const Stmt& each) {
      const auto* loop = each.as<ir::Do>();
      if (loop == nullptr) return;
      cannot = cannot && loop->step.is_constant() && changes_.is_invariant(loop->first + loop->last);
      ir::for_each_use(program_, loop->body, [&](const Expr& node) {
        if (node.kind() != Expr::Kind::operation || isa::is_real(node.operation_type())) return;
        if (node.is(Op::divide) || node.is(Op::remainder))
          conditions_.push_back(ir::is_not_zero(node.operands()[1]));
        cannot = cannot && !node.is(Op::power);
      });
    });
    for (const dc::Reference& each : references_) {
      const ir::Variable& array = program_.variables[each.element.variable()];
      if (each.nest.empty() && (array.is_temporary || !changes_.changes(each.element.variable())))
        continue;  // the host has seen to those
      if (!has_a_steady_box(each)) return false;
      if (changes_.moves(each.element.variable())) continue;
      conditions_.push_back(ir::exists(array, program_));
      for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
        if (result_.periods.contains({each.element.variable(), d})) continue;
        for (const int side : {-1, 1}) {
          const Expr end = dc::extreme(each.element.operands()[d], each.nest, side);
          conditions_.push_back(
              ir::both(ir::is_safe(end, program_), ir::is_within(end, array.dimensions[d])));
        }
      }
    }
    return cannot;
  }

  bool has_a_steady_box(const dc::Reference& reference) const {
    return std::ranges::all_of(reference.element.operands(), [&](const Expr& subscript) {
      const Expr low = dc::extreme(subscript, reference.nest, -1);
      const Expr high = dc::extreme(subscript, reference.nest, 1);
      return low && high && changes_.is_invariant(low) && changes_.is_invariant(high);
    });
  }

  /// Whether those of the last step do all that the others would, and nothing reads their counters.
  bool needs_no_halo_copies() const {
    const ir::Changes copying(program_, result_.halo_copies);
    const auto reads_a_counter = [&](const Stmt& stmt) {
      return std::ranges::any_of(ir::exposed_scalars(program_, {&stmt, 1}),
                                 [&](ir::VariableId id) { return copying.changes(id); });
    };
    return std::ranges::none_of(result_.step, reads_a_counter) &&
           std::ranges::all_of(dc::region_of(program_, result_.halo_copies).references,
                               [&](const dc::Reference& each) { return has_a_steady_box(each); });
  }

  /// Of a walk that takes only a part of its period, `fits` has required that it stays within.
  void require_wraps() {
    for (const Walk& walk : source_.walks) {
      const auto period = result_.periods.find({walk.array, walk.dimension});
      if (period == result_.periods.end()) continue;
      if (walk.wraps) require_equal(walk.trips, period->second.length);
      if (ir::constant_difference(walk.trips, period->second.length).value_or(0) != 0) continue;
      const Expr test = walk.goes_round(period->second.first);
      // A clamp or a mirror is known by its failing at a usual size.
      const Expr at_usual_size = ir::rewrite(test, [](const Expr& node) {
        return node.is_read() && !isa::is_real(node.type())
                   ? ir::integer(plan::thresholds::usual_period, node.type())
                   : node;
      });
      conditions_.push_back(at_usual_size.integer() == 0 ? at_usual_size
                                                         : ir::both(ir::is_safe(test, program_), test));
    }
  }

  const ir::Program& program_;
  Unwrapped source_;
  ir::Changes changes_;
  dc::Dependences dependences_;
  PeriodicStep result_{changes_};
  std::vector<dc::Reference> references_;
  std::set<const Stmt*> rounds_;                                ///< The loops that go round a period.
  std::map<const Stmt*, std::array<std::int64_t, 2>> reaches_;  ///< Of each nest, to either side.
  std::vector<Expr> conditions_;
};

}  // namespace

std::optional<PeriodicStep> find_periods(const Stmt& time_loop, const ir::Program& program,
                                         dc::Solver& solver) {
  return PeriodFinder(time_loop, program, solver).run();
}

bool may_be_periodic(const Stmt& time_loop, const ir::Program& program) {
  const ir::Block& step = ir::body_of(time_loop);
  const Expr counter = ir::target_of(time_loop);
  const auto is_in_the_way = [&](const Stmt& each) {
    const auto moves_on = [&](const Stmt& inside) {
      const Expr target = ir::target_of(inside);
      return target && target.is_element() && ir::depends_on(program, target, counter.variable());
    };
    return each.as<ir::Forever>() != nullptr ||
           (counter && ir::is_loop(each) && ir::find_stmt({&each, 1}, moves_on) != nullptr);
  };
  if (ir::find_stmt(step, is_in_the_way) != nullptr) return false;
  return std::ranges::any_of(
             step, [&](const Stmt& each) { return !dc::periods_copied_by(each, program).empty(); }) ||
         unwrap(step, program).has_wraps();
}

}  // namespace sf95c::xform::stencil
