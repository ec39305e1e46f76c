#include "stream_xform/rewrite/ghost_zones.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/model.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "core/ir/quote.h"
#include "core/ir/range.h"
#include "dc_matrix/array_liveness.h"
#include "dc_matrix/matrix.h"
#include "stream_xform/rewrite/longer_loops.h"
#include "stream_xform/rewrite/probe.h"
#include "stream_xform/rewrite/scratch_arrays.h"
#include "stream_xform/rewrite/stretched_loop.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

/// The steps between two fillings, at which the ghosts' work and the fillings cost least together.
std::int64_t steps_of_a_turn(const PeriodicStep& grid, const ir::Program& program) {
  std::map<ir::VariableId, std::vector<std::optional<std::int64_t>>> lengths;
  for (const auto& [dimension, period] : grid.periods)
    lengths[dimension.first].push_back(period.length.integer());
  const auto largest =
      std::ranges::max_element(lengths, {}, [](const auto& entry) { return entry.second.size(); });
  const std::vector<std::optional<std::int64_t>>& widest = largest->second;
  const ir::Variable& array = program.variables[largest->first];
  // A length that only the run knows is taken to be that of a typical grid of as many dimensions.
  const std::int64_t usual =
      std::llround(std::pow(plan::typical_extent, 2.0 / static_cast<double>(std::ssize(array.dimensions) -
                                                                            array.first_subscript())));
  return std::ranges::min(plan::thresholds::tile_depths, {}, [&](std::int64_t steps) {
    double cost = 1 + plan::thresholds::steps_for_a_refresh / static_cast<double>(steps);
    for (const std::optional<std::int64_t> length : widest) {
      const double share =
          static_cast<double>((steps + 1) * grid.reach) / static_cast<double>(length.value_or(usual));
      cost *= share * plan::thresholds::ghost_zone_parts > 1 ? HUGE_VAL : 1 + 2 * share;
    }
    return cost;
  });
}

class GhostZones {
 public:
  GhostZones(const Stmt& loop, PeriodicStep grid, ir::Program& program, dc::Solver& solver)
      : loop_(loop),
        grid_(std::move(grid)),
        program_(program),
        changes_(grid_.changes),
        matrix_(program, dc::region_of(program, {&loop, 1}), solver),
        references_(dc::region_of(program, grid_.step).references),
        copies_(program, loop.location),
        turn_(steps_of_a_turn(grid_, program)),
        conditions_{grid_.condition} {}

  /// Its condition is 0 if it cannot be done.
  StretchedLoop::Stretch run(const StretchedLoop& loop, Probe& probe) {
    const Machine& machine = probe.machine();
    const std::int64_t capacity = plan::stream_capacity(machine);
    for (const auto& entry : grid_.periods) {
      if (!padded_.contains(entry.first.first)) add_copy(entry.first.first);
    }
    std::optional<Block> step = with_longer_loops(grid_, turn_ * grid_.reach, program_);
    const Expr condition = ir::all_of(conditions_);
    const bool wraps = grid_.halo_copies.empty();
    const std::int64_t ring_words =
        wraps ? plan::thresholds::ring_words_for_wraps : plan::thresholds::ring_words_for_halos;
    const bool is_worth_it =
        planes() * ring_words * machine.host.cycles_per_instruction <= capacity && (wraps || dimensions_ < 3);
    if (!step || !is_worth_it || !names_only_its_arrays() || condition.integer() == 0 ||
        !changes_.is_invariant(condition + words_))
      return {.pays = ir::integer(0)};
    std::erase_if(*step, [](const Stmt& each) { return each.as<ir::CallRoutine>() != nullptr; });
    ir::rewrite(*step, [&](const Expr& node) {
      const auto copy = padded_.find(node.variable());
      return copy != padded_.end() ? ir::read(copy->second, node.type(), node.operands(), node.location())
                                   : node;
    });
    if (!streams(*step, probe)) return {.pays = ir::integer(0)};

    Block code = loop.look().value().start;
    append(code, copy_in_);
    code.push_back(turns_of(loop, std::move(*step)));
    append(code, copy_out_);
    for (int pass = 0; pass < 2; ++pass) append(code, grid_.halo_copies);  // a corner may need both
    code.push_back(loop.added(ir::Assign{loop.ran, loop.steps}));
    return {{loop.added(ir::If{condition, copies_.around(std::move(code))})},
            plan::thresholds::fewest_periodic_steps,
            !grid_.halo_copies.empty(),
            loop.pays_for(words_, capacity)};
  }

  std::string describe() const {
    return fmt::format("they are {} points wide, and are filled again every {} steps", width(), turn_);
  }

 private:
  std::int64_t width() const { return (turn_ + 1) * grid_.reach; }

  /// The ghosts only add work to a step that the clusters cannot take. A short loop may yet be unrolled.
  bool streams(const Block& step, Probe& probe) const {
    return ir::find_stmt(step, [&](const Stmt& each) {
             const auto* loop = each.as<ir::Do>();
             if (loop == nullptr || !dc::is_innermost(each)) return false;
             const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop->body);
             const std::optional<Obstacle> obstacle =
                 probe.obstacle_to(each, [&](const Expr& home) { return exposed.contains(home.variable()); });
             const bool is_long =
                 ir::constant_difference(loop->last, loop->first).value_or(width()) >= width();
             return obstacle && (is_long || obstacle->needs_wider_words);
           }) == nullptr;
  }

  /// Each needs a ring.
  std::int64_t planes() const {
    std::vector<Expr> distinct;
    for (const dc::Reference& each : references_) {
      const auto is_its_plane = [&](const Expr& other) {
        return other.variable() == each.element.variable() && !dc::are_other_fields(other, each.element);
      };
      if (padded_.contains(each.element.variable()) && std::ranges::none_of(distinct, is_its_plane))
        distinct.push_back(each.element);
    }
    return std::ssize(distinct);
  }

  /// Of a subscript that is not periodic: all that the steps touch.
  Interval hull_of(ir::VariableId array, std::size_t dimension) const {
    std::optional<Interval> hull;
    const ir::Dimension& declared = program_.variables[array].dimensions[dimension];
    for (const dc::Reference& each : references_) {
      if (each.element.variable() != array) continue;
      const Expr low = dc::extreme(each.element.operands()[dimension], each.nest, -1);
      const Expr high = dc::extreme(each.element.operands()[dimension], each.nest, 1);
      if (!hull) hull = {low, high};
      const auto outer = [](Op op, const Expr& a, const Expr& b) {
        return ir::tidy(
            ir::select(ir::compare(op, a, b), ir::convert(a, ir::Type::i64), ir::convert(b, ir::Type::i64)));
      };
      hull = {outer(Op::less, hull->low, low), outer(Op::greater, hull->high, high)};
    }
    return hull.value_or(Interval{declared.lower, declared.upper});
  }

  void add_copy(ir::VariableId array) {
    const ir::Variable source = program_.variables[array];
    const bool is_temporary = changes_.moves(array);
    Bounds own;
    Bounds padded;
    Expr words = wide(1);
    conditions_.push_back(is_temporary
                              ? ir::integer(dc::ArrayLiveness(program_).has_other_names(array) ? 0 : 1)
                              : ir::exists(source, program_));
    for (std::size_t d = 0; d < source.dimensions.size(); ++d) {
      const auto period = grid_.periods.find({array, d});
      const bool is_periodic = period != grid_.periods.end();
      const Interval& used = own.emplace_back(
          is_periodic ? Interval{period->second.first, period->second.last()} : hull_of(array, d));
      if (!used.high) return conditions_.push_back(ir::integer(0));
      const Expr ghosts = wide(is_periodic ? width() : 0);
      const Expr extent = ir::tidy(used.high - used.low + wide(1));
      padded.push_back({used.low - ghosts, used.high + ghosts});
      words = words * extent;
      conditions_.push_back(ir::both(
          ir::is_safe(extent, program_),
          ir::compare(Op::greater_equal, extent, ghosts * wide(plan::thresholds::ghost_zone_parts / 2))));
      if (!is_temporary)
        conditions_.push_back(ir::both(ir::is_within(used.low, source.dimensions[d]),
                                       ir::is_within(used.high, source.dimensions[d])));
    }
    dimensions_ = std::max(dimensions_, std::ssize(own) - source.first_subscript());
    const ir::VariableId copy = padded_[array] =
        copies_.add({.name = source.name + "_padded",
                     .type = source.type,
                     .has_parts = source.has_parts,
                     .meaning = "the padded " + ir::name_for_user(array, program_)},
                    padded);
    if (is_temporary || (loop_.as<ir::Do>() != nullptr && matrix_.is_private(array, loop_))) return;

    words_ = words_ + words;
    const auto copy_of = [&](ir::VariableId to, ir::VariableId from) {
      return copies_.for_each_point(own, [&](const std::vector<Expr>& point) {
        return ir::Assign{ir::read(to, source.type, point), ir::read(from, source.type, point)};
      });
    };
    copy_in_.push_back(copy_of(copy, array));
    if (changes_.changes(array)) copy_out_.push_back(copy_of(array, copy));
    for (std::size_t d = 0; d < own.size(); ++d) {
      if (grid_.periods.contains({array, d}))
        fill_ghosts(copy, padded, d, own[d], changes_.changes(array) ? filling_ : copy_in_);
    }
  }

  void fill_ghosts(ir::VariableId copy, const Bounds& padded, std::size_t dimension, const Interval& period,
                   Block& block) {
    const ir::Type type = program_.variables[copy].type;
    const Expr length = ir::convert(ir::tidy(period.high - period.low + wide(1)), ir::Type::i32);
    for (const bool is_low : {true, false}) {
      Bounds zone = padded;
      (is_low ? zone[dimension].high : zone[dimension].low) =
          is_low ? period.low - wide(1) : period.high + wide(1);
      block.push_back(copies_.for_each_point(zone, [&](const std::vector<Expr>& point) {
        std::vector<Expr> image = point;
        image[dimension] = is_low ? point[dimension] + length : point[dimension] - length;
        return ir::Assign{ir::read(copy, type, point), ir::read(copy, type, image)};
      }));
    }
  }

  /// Whether nothing that is left as it is can see the arrays that are copied, or needs an allocation.
  bool names_only_its_arrays() {
    bool does = true;
    ir::for_each_use(program_, grid_.step, [&](const Expr& node) {
      const ir::VariableId id = node.variable();
      if (id == ir::no_variable) return;
      does = does && node.is_read() && (padded_.contains(id) || !changes_.moves(id));
      for (const auto& entry : padded_)
        does = does && (entry.first == id || !ir::may_alias(program_, entry.first, id));
    });
    return does;
  }

  Stmt turns_of(const StretchedLoop& loop, Block step) {
    Block body = filling_;
    ir::Builder code(program_, body, loop_.location);
    const Expr earlier = code.temporary("turn", ir::Type::i32);
    const Expr counter = code.temporary("step", ir::Type::i32);
    const Expr one = ir::integer(1);
    ir::substitute(step, loop.step, earlier + counter);
    const Expr count = ir::combine(Op::min, loop.steps - earlier, ir::integer(turn_));
    body.push_back({ir::Do{counter, one, count, one, std::move(step)}, loop_.location});
    return loop.added(ir::Do{earlier, ir::integer(0), loop.steps - one, ir::integer(turn_), std::move(body)});
  }

  const Stmt& loop_;
  PeriodicStep grid_;
  ir::Program& program_;
  const ir::Changes& changes_;
  dc::Matrix matrix_;
  std::vector<dc::Reference> references_;
  ScratchArrays copies_;
  std::int64_t turn_;
  std::vector<Expr> conditions_;
  std::map<ir::VariableId, ir::VariableId> padded_;
  Expr words_ = wide(0);  ///< That are copied.
  std::ptrdiff_t dimensions_ = 0;
  Block copy_in_;
  Block filling_;
  Block copy_out_;
};

}  // namespace

void add_ghost_zones(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                     ir::Diagnostics& remarks) {
  dc::Solver solver;
  for (ir::Procedure& procedure : program.procedures) {
    std::optional<ir::Liveness> liveness;
    procedure.body = with_stretches(procedure.body, program, [&](const Stmt& source) {
      if (!may_be_periodic(source, program)) return Block{};
      StretchedLoop loop(source, program, procedure, liveness ? *liveness : liveness.emplace(program));
      if (!loop.look() || loop.look().value().speculates()) return Block{};
      std::optional<PeriodicStep> grid = find_periods(loop.steps_ahead(), program, solver);
      if (!grid || grid->reach == 0) return Block{};
      GhostZones zones(source, std::move(*grid), program, solver);
      Probe probe(program, machine, passes, strict_fp);
      const StretchedLoop::Stretch stretch = zones.run(loop, probe);
      if (stretch.pays.integer() == 0) return Block{};
      remarks.add({ir::Severity::remark,
                   source.location,
                   "stretches of this loop run on copies of its periodic arrays, with ghost zones",
                   {zones.describe()}});
      return loop.finish(stretch);
    });
  }
}

}  // namespace sf95c::xform::stencil
