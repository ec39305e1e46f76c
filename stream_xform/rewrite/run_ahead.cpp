#include "stream_xform/rewrite/run_ahead.h"

#include <fmt/format.h>

#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/model.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "stream_xform/rewrite/probe.h"
#include "stream_xform/rewrite/scratch_arrays.h"
#include "stream_xform/rewrite/stretched_loop.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

/// The copies of the fields that a stretch changes.
struct Checkpoint {
  ScratchArrays copies;
  Block save;
  Block restore;

  void add(const Field& field, const ir::Program& program) {
    const ir::Variable source = program.variables[field.array()];
    const ir::Type type = field.element.type();
    Bounds bounds;
    std::vector<int> subscripts;
    for (const int axis : axes) {
      if (field.subscripts[axis] == no_subscript) continue;
      const ir::Dimension& declared = source.dimensions[subscripts.emplace_back(field.subscripts[axis])];
      const auto& [low, high] = field.hull[axis];
      bounds.push_back({ir::combine(Op::max, low, declared.lower),
                        declared.upper ? ir::combine(Op::min, high, declared.upper) : high});
    }
    const ir::VariableId copy = copies.add(
        {.name = source.name + "_saved", .type = type, .meaning = "the saved " + source.name}, bounds);
    for (Block* block : {&save, &restore}) {
      block->push_back(copies.for_each_point(bounds, [&](const std::vector<Expr>& point) {
        std::vector<Expr> place = field.element.operands();
        for (std::size_t d = 0; d < point.size(); ++d) place[subscripts[d]] = point[d];
        ir::Assign assign{ir::read(copy, type, point), ir::read(field.array(), type, place)};
        if (block == &restore) std::swap(assign.target, assign.value);
        return assign;
      }));
    }
  }
};

class AheadRunner {
 public:
  AheadRunner(const Stmt& loop, const Probe& original, ir::Procedure& procedure, ir::Diagnostics& remarks)
      : loop_(loop),
        context_(original.context()),
        program_(context_.program),
        procedure_(procedure),
        remarks_(remarks) {}

  /// Empty if the loop stays as it is.
  Block run() {
    if (only_computes(loop_) && survey(loop_)) return {};
    StretchedLoop loop(loop_, program_, procedure_, context_.liveness);
    if (!loop.look()) return refuse(loop.obstacle());
    const LookAhead& look = loop.look().value();
    Stmt steps = loop.steps_ahead();
    std::get<ir::Do>(steps.what).optional_trips =
        look.speculates() ? plan::thresholds::likely_steps_ahead : plan::typical_steps;
    std::get<ir::Do>(steps.what).body.push_back(loop.added(ir::Assign{loop.ran, loop.step}));
    const Result<Survey> grid = survey(steps);
    if (!grid) return refuse(grid.obstacle());

    StretchedLoop::Stretch stretch{
        .code = look.start,
        .pays = loop.pays_for(loaded_words(*grid), plan::stream_capacity(context_.machine))};
    // Even a grid that stays in the SRF would wait for the host's test in every step.
    if (look.speculates()) stretch.pays = ir::integer(1);
    if (stretch.pays.integer() == 0) return refuse({"its grid fits in the SRF"});
    stretch.code.push_back(steps);
    if (look.speculates())
      stretch.code = {loop.added(ir::If{grid->condition, speculation(loop, stretch.code, *grid)})};
    remarks_.add({ir::Severity::remark,
                  loop_.location,
                  fmt::format("stretches of up to {} steps of this loop run ahead of the host",
                              plan::thresholds::most_steps_ahead),
                  {look.speculates() ? "each starts from a saved grid, and is repeated up to the step that "
                                       "ends the loop or needs the grid"
                                     : "each stops before a step that ends the loop or needs the grid"}});
    return loop.finish(stretch);
  }

 private:
  Block refuse(const Obstacle& obstacle) {
    if (only_computes(loop_)) return {};  // the search will say why
    std::vector<std::string> notes = {obstacle.cause, obstacle.remedy};
    std::erase(notes, "");
    remarks_.add({ir::Severity::remark, loop_.location, "this loop is not tiled in time", std::move(notes)});
    return {};
  }

  /// The loop stands in for the procedure's body meanwhile, so that a stretch's scalars are known to be dead.
  Result<Survey> survey(const Stmt& loop) {
    Block source = std::exchange(procedure_.body, {loop});
    Result<Survey> result = Probe(program_, context_.machine, context_.passes, context_.strict_fp)
                                .survey(procedure_.body.front());
    procedure_.body = std::move(source);
    return result;
  }

  static Expr loaded_words(const Survey& grid) {
    Expr words = wide(0);
    for (const Field& field : grid.fields) {
      Expr points = wide(field.is_loaded ? 1 : 0);
      for (const auto& [low, high] : field.hull) points = points * ir::tidy(high - low + wide(1));
      words = words + points;
    }
    return words;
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

  /// Runs the steps, and again from the saved grid for as long as they meet an event.
  Block speculation(const StretchedLoop& loop, const Block& steps, const Survey& grid) {
    Checkpoint checkpoint{{program_, loop_.location}};
    for (const Field& field : grid.fields) {
      if (is_needed(field)) checkpoint.add(field, program_);
    }
    const ir::LabelId settled = procedure_.label_count++;
    Block attempt;
    ir::Builder code(program_, attempt, loop_.location);
    code.assign(loop.quiet, loop.steps);
    code.assign(loop.ran, ir::integer(0));
    append(attempt, steps);
    code.add(ir::If{ir::combine(Op::greater_equal, loop.quiet, loop.ran), {loop.added(ir::Jump{settled})}});
    append(attempt, checkpoint.restore);
    code.assign(loop.steps, loop.quiet);
    code.add(loop.note_loss());
    append(checkpoint.save, {loop.added(ir::Forever{std::move(attempt)}), loop.added(ir::Label{settled})});
    return checkpoint.copies.around(std::move(checkpoint.save));
  }

  const Stmt& loop_;
  const Context& context_;  ///< Of the program before any rewrite.
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::Diagnostics& remarks_;
};

/// As in time = time + dt, of which a tile needs a table.
bool carries_a_scalar(const Block& body, const ir::Program& program) {
  const ir::Changes changes(program, body);
  return std::ranges::any_of(ir::exposed_scalars(program, body),
                             [&](ir::VariableId id) { return changes.changes(id); });
}

/// Its steps are perfect nests, and something may keep it from being tiled as it is.
bool may_gain(const Stmt& loop, const ir::Program& program) {
  const Block& body = ir::body_of(loop);
  const auto is_imperfect = [&](const Stmt& each) {
    return ir::is_loop(each) && !are_stages(each, program) &&
           (each.as<ir::Do>() == nullptr || !dc::is_innermost(*dc::perfect_loops(each).back()));
  };
  return (!only_computes(loop) || carries_a_scalar(body, program)) &&
         std::ranges::none_of(body, is_imperfect) && dc::has_stencil(loop, program);
}

}  // namespace

void run_steps_ahead(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                     ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures) {
    std::optional<Probe> original;
    procedure.body = with_stretches(procedure.body, program, [&](const Stmt& loop) {
      if (!may_gain(loop, program)) return Block{};
      return AheadRunner(loop, original ? *original : original.emplace(program, machine, passes, strict_fp),
                         procedure, remarks)
          .run();
    });
  }
}

}  // namespace sf95c::xform::stencil
