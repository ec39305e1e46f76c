#include "stream_xform/rewrite/run_ahead.h"

#include <fmt/format.h>

#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "stream_xform/rewrite/look_ahead.h"
#include "stream_xform/rewrite/probe.h"
#include "stream_xform/rewrite/time_steps.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::Type;

void append(Block& block, const Block& more) {
  block.insert(block.end(), more.begin(), more.end());
}

template <class What>
Block with_events(Block block, const What& what) {
  for (Stmt& stmt : block) {
    if (stmt.as<ir::Return>() != nullptr) stmt.what = what;
    for (Block* inner : ir::blocks_of(stmt)) *inner = with_events(std::move(*inner), what);
  }
  return block;
}

bool only_computes(const Stmt& loop) {
  const Block& body = ir::body_of(loop);
  return loop.as<ir::Do>() != nullptr && ir::is_closed(body) &&
         ir::find_stmt(body, dc::ends_a_region) == nullptr;
}

/// The copies of the fields that a stretch changes.
struct Checkpoint {
  Block allocate;
  Expr has_room = ir::integer(1);
  Block save;
  Block restore;
  Block release;

  void add(const Field& field, ir::Location location, ir::Program& program) {
    ir::Builder code(program, allocate, location);
    const ir::Variable source = program.variables[field.array()];
    ir::Variable copy{.name = source.name + "_saved",
                      .type = field.element.type(),
                      .storage = ir::Storage::view,
                      .base = code.temporary("address", Type::i64),
                      .is_temporary = true,
                      .meaning = "the saved " + source.name};
    Expr bytes = wide(isa::size_of(copy.type));
    ByAxis<Expr> place;
    std::vector<Expr> counters;
    for (const int axis : axes) {
      if (field.subscripts[axis] == no_subscript) continue;
      const ir::Dimension& bounds = source.dimensions[field.subscripts[axis]];
      const auto& [low, high] = field.hull[axis];
      const Expr first = ir::convert(ir::combine(Op::max, low, bounds.lower), Type::i32);
      const Expr last =
          ir::convert(bounds.upper ? ir::combine(Op::min, high, bounds.upper) : high, Type::i32);
      copy.dimensions.push_back({first, last, bytes});
      bytes = code.remember("bytes", bytes * ir::tidy(ir::trip_count(first, last, ir::integer(1))));
      counters.push_back(place[axis] = code.temporary("point", Type::i32));
      program.variables[place[axis].variable()].meaning = fmt::format("dimension {}", counters.size());
    }
    code.add(ir::CallRoutine{isa::Routine::try_allocate, {bytes}, copy.base});
    has_room = ir::both(has_room, ir::is_not_zero(copy.base));
    ir::Builder(program, release, location).add(ir::CallRoutine{isa::Routine::release, {copy.base}});

    const Expr saved = ir::read(program.add(copy), copy.type, counters);
    const auto nest_of = [&](const Expr& to, const Expr& from) {
      Stmt nest{ir::Assign{to, from}, location, true};
      for (std::size_t d = 0; d < counters.size(); ++d) {
        nest = {
            ir::Do{counters[d], copy.dimensions[d].lower, copy.dimensions[d].upper, ir::integer(1), {nest}},
            location, true};
      }
      return nest;
    };
    const Expr element = ir::read(field.array(), copy.type, field.element_at(place).operands());
    save.push_back(nest_of(saved, element));
    restore.push_back(nest_of(element, saved));
  }
};

/// What the rewrite of every loop needs.
struct Surroundings {
  ir::Program& program;
  ir::Procedure& procedure;
  const Probe& original;  ///< Of the program before it.
  ir::Diagnostics& remarks;
};

class LoopRewriter {
 public:
  LoopRewriter(const Stmt& loop, Surroundings around)
      : loop_(loop), around_(around), program_(around.program), code_(program_, before_, loop.location) {}

  /// Empty if the loop stays as it is.
  Block run() {
    if (only_computes(loop_) && survey(loop_)) return {};
    const ir::LabelId end = around_.procedure.label_count++;
    if (const auto* counted = loop_.as<ir::Do>()) count_explicitly(*counted, end);
    std::optional<StepHalves> halves =
        halves_of(top_, ir::body_of(loop_), bottom_, step_, program_, around_.original.liveness());
    const std::optional<LookAhead> look =
        halves ? look_ahead(*halves, step_, loop_.location, program_) : std::nullopt;
    if (!look)
      return refuse({halves ? "its arrays change places, or a scalar that it assigns has another name"
                            : "every step calls a procedure, or prints or reads what its nests use"});
    const Stmt stretch = stretch_of(*look);
    const Result<Survey> grid = survey(stretch);
    if (!grid) return refuse(grid.obstacle());
    const Expr pays = pays_on(*grid);
    if (pays.integer() == 0) return refuse({"its grid fits in the SRF"});

    code_.assign(wait_, wide(look->speculates() ? plan::thresholds::fewest_steps_ahead : 0));
    code_.assign(patience_, wide(plan::thresholds::fewest_steps_ahead));
    code_.assign(done_, wide(0));
    Block body = {added(ir::If{ir::is_not_zero(wait_),
                               {added(ir::Assign{wait_, wait_ - wide(1)})},
                               stretches(*look, stretch, halves->on_host, *grid)})};
    append(body, top_);
    append(body, ir::copy_of(ir::body_of(loop_), around_.procedure));
    append(body, bottom_);
    code_.add(ir::Forever{std::move(body)});
    code_.add(ir::Label{end});
    explain(look->speculates());
    if (pays.is_constant()) return std::move(before_);
    return {added(ir::If{pays, std::move(before_), {loop_}})};
  }

 private:
  template <class What>
  Stmt added(What what) const {
    return {std::move(what), loop_.location, true};
  }

  /// For the bookkeeping of a stretch, which is too short to stream.
  Stmt on_host_alone(const Expr& steps, Block body) const {
    const Expr one = ir::integer(1);
    return added(ir::If{ir::integer(0), {}, {added(ir::Do{step_, one, steps, one, std::move(body)})}, true});
  }

  Block refuse(const Obstacle& obstacle) {
    std::vector<std::string> notes = {obstacle.cause, obstacle.remedy};
    std::erase(notes, "");
    if (only_computes(loop_)) return {};  // the search will say why
    around_.remarks.add(
        {ir::Severity::remark, loop_.location, "this loop is not tiled in time", std::move(notes)});
    return {};
  }

  void explain(bool speculates) {
    around_.remarks.add(
        {ir::Severity::remark,
         loop_.location,
         fmt::format("stretches of up to {} steps of this loop run ahead of its tests and its output",
                     plan::thresholds::most_steps_ahead),
         {speculates ? "each starts from a saved grid, and is repeated up to the step that ends the loop or "
                       "needs the grid"
                     : "each stops before a step that ends the loop or needs the grid"}});
  }

  void count_explicitly(const ir::Do& loop, ir::LabelId end) {
    const Expr left = code_.temporary("left", Type::i64);
    code_.assign(left, ir::trip_count(loop.first, loop.last, loop.step));
    code_.assign(loop.counter, loop.first);
    top_ = {added(ir::If{ir::combine(Op::equal, left, wide(0)), {added(ir::Jump{end})}})};
    bottom_ = {added(ir::Assign{left, left - wide(1)}),
               added(ir::Assign{loop.counter, loop.counter + loop.step})};
  }

  Stmt stretch_of(const LookAhead& look) const {
    Block body =
        with_events(look.ahead, ir::Assign{quiet_, ir::combine(Op::min, quiet_, step_ - ir::integer(1))});
    body.push_back(added(ir::Assign{ran_, step_}));
    return {ir::Do{step_, ir::integer(1), steps_, ir::integer(1), std::move(body), true}, loop_.location};
  }

  /// The loop stands in for the procedure's body meanwhile, so that a stretch's scalars are known to be dead.
  Result<Survey> survey(const Stmt& loop) {
    const Context& context = around_.original.context();
    Block source = std::exchange(around_.procedure.body, {loop});
    Result<Survey> result = Probe(program_, context.machine, context.passes, context.strict_fp)
                                .survey(around_.procedure.body.front());
    around_.procedure.body = std::move(source);
    return result;
  }

  /// A grid that fits stays in the SRF through the loop, unless input, output or a call ends its region.
  Expr pays_on(const Survey& grid) const {
    if (ir::find_stmt(ir::body_of(loop_), dc::ends_a_region) != nullptr) return ir::integer(1);
    Expr words = wide(0);
    for (const Field& field : grid.fields) {
      Expr points = wide(field.is_loaded ? 1 : 0);
      for (const auto& [low, high] : field.hull) points = points * ir::tidy(high - low + wide(1));
      words = words + points;
    }
    const Expr is_large =
        ir::combine(Op::greater, words * wide(2), wide(plan::stream_capacity(around_.original.machine())));
    return ir::both(ir::is_safe(is_large, program_), is_large);
  }

  /// Whether a step after the stretch, or the rest of the program, may read what the stretch leaves in it.
  bool is_needed(const Field& field) {
    if (!field.is_written || field.is_carried) return field.is_written;
    if (program_.variables[field.array()].is_temporary &&
        ir::Changes(program_, {&loop_, 1}).moves(field.array()))
      return false;
    const auto is_read_by = [&](const Stmt& stmt) {
      bool is_read = false;
      ir::for_each_use(program_, {&stmt, 1},
                       [&](const Expr& node) { is_read = is_read || node.variable() == field.array(); });
      return is_read && !dc::is_plain({&stmt, 1});
    };
    return std::ranges::any_of(ir::body_of(loop_), is_read_by) ||
           !dc::ArrayLiveness(program_).is_dead_outside(field.array(), {&loop_, 1});
  }

  /// Sets `steps_` to those before the next event that the counters tell. A stretch that may be lost grows
  /// with the square root of the steps so far, which balances the copies against that loss.
  void foresee(const LookAhead& look, Block& block) {
    ir::Builder code(program_, block, loop_.location);
    const Expr root = ir::apply(Op::sqrt, {ir::convert(done_, Type::f64) *
                                           ir::real(plan::thresholds::steps_ahead_by_root, Type::f64)});
    const Expr most = wide(plan::thresholds::most_steps_ahead);
    const Expr limit =
        look.speculates()
            ? ir::combine(Op::min, ir::convert(root, Type::i64) + wide(plan::thresholds::fewest_steps_ahead),
                          most)
            : most;
    const ir::LabelId found = around_.procedure.label_count++;
    append(block, look.start);
    code.assign(steps_, ir::integer(0));
    Block body = with_events(look.foreseen, ir::Jump{found});
    body.push_back(added(ir::Assign{steps_, step_}));
    block.push_back(on_host_alone(ir::convert(limit, Type::i32), std::move(body)));
    code.add(ir::Label{found});
  }

  /// Runs the stretch, and again from the saved grid while it has met an event.
  void speculate(const LookAhead& look, const Stmt& stretch, const Survey& grid, Block& block) {
    Checkpoint checkpoint;
    for (const Field& field : grid.fields) {
      if (is_needed(field)) checkpoint.add(field, loop_.location, program_);
    }
    const ir::LabelId settled = around_.procedure.label_count++;
    Block attempt = look.start;
    ir::Builder code(program_, attempt, loop_.location);
    code.assign(quiet_, steps_);
    code.assign(ran_, ir::integer(0));
    attempt.push_back(stretch);
    code.add(ir::If{ir::combine(Op::greater_equal, quiet_, ran_), {added(ir::Jump{settled})}});
    append(attempt, checkpoint.restore);
    code.assign(steps_, quiet_);
    code.assign(wait_, patience_);

    append(checkpoint.save, {added(ir::Forever{std::move(attempt)}), added(ir::Label{settled})});
    checkpoint.allocate.push_back(added(ir::If{checkpoint.has_room, std::move(checkpoint.save)}));
    append(checkpoint.allocate, checkpoint.release);
    block.push_back(added(ir::If{grid.condition, std::move(checkpoint.allocate)}));
  }

  /// Up to the next step that the source must take. After a stretch that was lost, or not tiled, the source
  /// takes twice as many as the time before.
  Block stretches(const LookAhead& look, const Stmt& stretch, const Block& on_host, const Survey& grid) {
    const ir::LabelId end = around_.procedure.label_count++;
    Block body;
    ir::Builder code(program_, body, loop_.location);
    foresee(look, body);
    code.add(ir::If{ir::combine(Op::less, steps_, ir::integer(2)), {added(ir::Jump{end})}});
    code.assign(ran_, ir::integer(0));
    if (look.speculates()) {
      speculate(look, stretch, grid, body);
    } else {
      append(body, look.start);
      body.push_back(stretch);
    }
    body.push_back(on_host_alone(ran_, on_host));
    code.assign(done_, done_ + ran_);
    code.assign(wait_, ir::select(ir::is_not_zero(ran_), wait_, patience_));
    code.add(ir::If{ir::is_not_zero(wait_),
                    {added(ir::Assign{patience_, patience_ * wide(2)}), added(ir::Jump{end})}});
    return {added(ir::Forever{std::move(body)}), added(ir::Label{end})};
  }

  const Stmt& loop_;
  Surroundings around_;
  ir::Program& program_;
  Block before_;
  ir::Builder code_;
  Block top_;  ///< What a DO does before each step, and the next after it.
  Block bottom_;
  Expr step_ = code_.temporary("step", Type::i32);    ///< Of a stretch, from 1.
  Expr steps_ = code_.temporary("steps", Type::i32);  ///< That it should take.
  Expr ran_ = code_.temporary("ran", Type::i32);      ///< That it took: all or none.
  Expr quiet_ = code_.temporary("quiet", Type::i32);  ///< Before its first event.
  Expr done_ = code_.temporary("done", Type::i64);    ///< By all stretches.
  Expr wait_ = code_.temporary("wait", Type::i64);    ///< Steps of the source before the next stretch.
  Expr patience_ = code_.temporary("patience", Type::i64);
};

/// As in time = time + dt, of which a tile needs a table.
bool carries_a_scalar(const Block& body, const ir::Program& program) {
  const ir::Changes changes(program, body);
  return std::ranges::any_of(ir::exposed_scalars(program, body),
                             [&](ir::VariableId id) { return changes.changes(id); });
}

/// Its steps are perfect nests, and something may keep it from being tiled as it is.
bool is_candidate(const Stmt& stmt, const ir::Program& program) {
  if (!ir::is_loop(stmt) || stmt.is_added) return false;
  const Block& body = ir::body_of(stmt);
  const auto* counted = stmt.as<ir::Do>();
  const auto is_imperfect = [](const Stmt& each) {
    return ir::is_loop(each) &&
           (each.as<ir::Do>() == nullptr || !dc::is_innermost(*dc::perfect_loops(each).back()));
  };
  const bool is_long =
      counted == nullptr ||
      (counted->step.is_constant() &&
       ir::trip_count(counted->first, counted->last, counted->step).integer().value_or(3) > 2);
  return is_long && (!only_computes(stmt) || carries_a_scalar(body, program)) &&
         std::ranges::none_of(body, is_imperfect) &&
         ir::count_statements(body) <= plan::thresholds::longest_time_step &&
         directives_on(program, {&stmt, 1}).empty() && has_stencil(stmt, program);
}

Block rewritten(ir::Statements block, Surroundings around) {
  Block result;
  for (const Stmt& stmt : block) {
    const Block loop = is_candidate(stmt, around.program) ? LoopRewriter(stmt, around).run() : Block{};
    append(result, loop.empty() ? Block{stmt} : loop);
    const auto* test = stmt.as<ir::If>();
    if (!loop.empty() || (test != nullptr && test->is_fallback) ||
        around.program.directive(ir::Directive::Kind::host, stmt) != nullptr)
      continue;
    const auto inside = ir::blocks_of(stmt);
    for (std::size_t i = 0; i < inside.size(); ++i)
      *ir::blocks_of(result.back())[i] = rewritten(*inside[i], around);
  }
  return result;
}

}  // namespace

void run_steps_ahead(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                     ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures) {
    if (ir::find_stmt(procedure.body, [&](const Stmt& each) { return is_candidate(each, program); }) ==
        nullptr)
      continue;
    const Probe original(program, machine, passes, strict_fp);
    procedure.body = rewritten(procedure.body, {program, procedure, original, remarks});
  }
}

}  // namespace sf95c::xform::stencil
