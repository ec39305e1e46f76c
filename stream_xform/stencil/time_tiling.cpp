#include "stream_xform/stencil/time_tiling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/organise/tiler.h"
#include "stream_xform/rewrite/time_steps.h"
#include "stream_xform/stencil/tile_sizes.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

/// Two plans that differ so much differ in the model's error too.
constexpr double least_gain = 0.97;

/// In a step. Longer ones are slow to analyse, and have too many fields for a tile.
constexpr int most_statements = 400;

/// The tile of one loop.
class TileMaker {
 public:
  TileMaker(const ir::Stmt& loop, dc::Nest host_loops, const plan::Region& plan, TileRequest request,
            Context& context, dc::Solver& solver)
      : host_loops_(std::move(host_loops)),
        plan_(plan),
        request_(request),
        context_(context),
        solver_(solver),
        source_(loop),
        schedule_{find_stencil(read_time_loop(loop, context), context, solver)} {
    const auto scalar = [&](const char* name) {
      return context.program.scalar(
          context.program.add({.name = name, .type = ir::Type::i64, .is_temporary = true}));
    };
    schedule_.position = {
        scalar("pitch"), scalar("slice_words"), {scalar("x"), scalar("y"), scalar("z")}, scalar("time")};
  }

  ReadyCover run() {
    const double to_beat =
        request_.depth ? HUGE_VAL : least_gain * plan::forecast(plan_, {&source_, 1}, context_.model).cycles;
    const auto require_gain = [&](double cycles) {
      if (cycles >= to_beat) throw Obstacle("the time model finds it no faster that way");
    };
    require_gain(sized(build(Effort::sketch)).front().loop.time_tile.value().likely_cycles);

    const RingLoop rings = build(Effort::schedule);
    std::vector<SizedLoop> candidates = sized(rings);
    for (SizedLoop& each : candidates) {
      each.loop.host_loops = host_loops_;
      each.loop.time_tile.value().likely_cycles = plan::traced_cycles(each.loop, plan_, context_.model);
    }
    const auto cycles = [](const SizedLoop& each) { return each.loop.time_tile.value().likely_cycles; };
    SizedLoop& best = *std::ranges::min_element(candidates, {}, cycles);
    require_gain(cycles(best));
    return {cover_of(rings, best), std::move(best.loop)};
  }

 private:
  /// A phase that is too large for one kernel may overwrite in one what the next needs. Its statements then
  /// go apart.
  RingLoop build(Effort effort) {
    for (bool fuses = context_.passes.has(Pass::fusion);; fuses = false) {
      schedule_.phases = form_phases(schedule_.stencil, schedule_.position, fuses);
      if (schedule_.phases.empty()) throw Obstacle("nothing that it computes is used");
      schedule_.skew =
          find_skew(schedule_.phases, static_cast<int>(schedule_.stencil.fields.size()), solver_);
      try {
        return build_ring_loop(schedule_, context_, effort);
      } catch (const Obstacle&) {
        if (!fuses) throw;
      }
    }
  }

  std::vector<SizedLoop> sized(const RingLoop& rings) const {
    return size_tiles(schedule_, rings, request_, context_.model.values_at(source_, plan_.procedure),
                      context_);
  }

  /// The plan that it has beaten was priced at likely sizes, and leaves smaller ones to the host.
  Expr beats_the_host(const SizedLoop& tile) const {
    const TimeLoop& time_loop = schedule_.stencil.time_loop;
    Expr on_host = ir::real(0, ir::Type::f64);
    for (const GridStatement& statement : time_loop.statements) {
      if (statement.loops.empty()) continue;
      Expr cycles =
          ir::real(plan::host_cycles_per_trip(*statement.loops.back(), context_.machine), ir::Type::f64);
      for (const ir::Stmt* each : statement.loops) {
        const ir::Do& loop = *each->as<ir::Do>();
        cycles = cycles * ir::tidy(statement.resolved((loop.last - loop.first) * loop.step) + wide(1));
      }
      on_host = on_host + cycles;
    }
    // However few the steps are, each transfer takes a descriptor and an address register too.
    const double start =
        plan::first_run_cycles(tile.loop, context_.model) +
        3 * static_cast<double>(tile.loop.transfers().size()) * context_.machine.host.cycles_per_instruction;
    const ir::Do& loop = time_loop.loop();
    return ir::combine(Op::greater,
                       (on_host - tile.step_cycles) * ir::trip_count(loop.first, loop.last, loop.step),
                       ir::real(start, ir::Type::f64));
  }

  Expr condition_of(const RingLoop& rings, const SizedLoop& tile) const {
    const ir::Do& loop = schedule_.stencil.time_loop.loop();
    std::vector<Expr> all = schedule_.stencil.time_loop.conditions;
    all.insert(all.end(), rings.conditions.begin(), rings.conditions.end());
    Expr condition = ir::integer(1);
    for (auto each = all.begin(); each != all.end(); ++each) {
      if (std::find(all.begin(), each, *each) == each) condition = both(condition, *each);
    }
    condition = both(context_.assumptions.assume(condition, source_),
                     ir::combine(Op::greater, ir::trip_count(loop.first, loop.last, loop.step), wide(1)));
    if (condition.integer() == 0) throw Obstacle("a nest would reach out of bounds, or has no iterations");
    const Expr pays =
        request_.depth ? ir::integer(1) : context_.assumptions.assume(beats_the_host(tile), source_);
    if (pays.integer() == 0) throw Obstacle("the time model finds the host faster");
    return both(condition, pays);
  }

  plan::Cover cover_of(const RingLoop& rings, const SizedLoop& tile) const {
    const TileSizes& sizes = tile.sizes;
    const TimeLoop& time_loop = schedule_.stencil.time_loop;
    const ir::Do& loop = time_loop.loop();
    ir::Program& program = context_.program;
    plan::Cover cover{.statements = {&source_, 1},
                      .condition = condition_of(rings, tile),
                      .stand_ins = rings.stand_ins,
                      .notes = notes_on(sizes)};
    ir::Builder before(program, cover.preparation, source_.location);
    ir::Builder after(program, cover.afterwards, source_.location);
    const auto if_it_holds = [&](const Expr& more, auto what) {
      before.add(ir::If{both(cover.condition, more), {{std::move(what), source_.location, true}}});
    };

    if (!time_loop.conditions_of_each_step.empty()) {
      const Expr holds = before.temporary("holds", ir::Type::i32);
      before.assign(holds, cover.condition);
      cover.condition = holds;
      ir::Do steps{loop.counter, loop.first, loop.last, loop.step};
      for (const Expr& each : time_loop.conditions_of_each_step)
        ir::Builder(program, steps.body, source_.location).assign(holds, both(holds, each));
      if_it_holds(ir::integer(1), std::move(steps));
    }
    if (const Expr needs_copies = is_cut(sizes, schedule_.stencil.extents); needs_copies.integer() != 0) {
      before.assign(rings.copies, wide(0));
      if_it_holds(needs_copies,
                  ir::CallRoutine{isa::Routine::try_allocate, {rings.copy_bytes}, rings.copies});
      cover.condition =
          both(cover.condition, ir::select(needs_copies, is_not_zero(rings.copies), ir::integer(1)));
      after.add(ir::CallRoutine{isa::Routine::release, {rings.copies}});
    }
    cover.afterwards.push_back(
        {ir::Do{loop.counter, loop.first, loop.last, loop.step, time_loop.scalar_work}, source_.location});
    return cover;
  }

  std::vector<std::string> notes_on(const TileSizes& sizes) const {
    const Stencil& stencil = schedule_.stencil;
    std::vector<std::string> notes = {
        fmt::format("it is tiled in time: a strip takes up to {} steps while it is in the SRF", sizes.depth)};
    if (schedule_.skew.step > 0) {
      notes.push_back(fmt::format("it is skewed: each step runs {} {}{} behind the one before",
                                  schedule_.skew.step, stencil.dimensions == 2 ? "row" : "plane",
                                  schedule_.skew.step > 1 ? "s" : ""));
    }
    if (const Expr cut = is_cut(sizes, stencil.extents); cut.integer() != 0) {
      const std::size_t count = stencil.dimensions == std::ssize(axes) ? 2 : 1;
      notes.push_back(
          fmt::format("{} cut into tiles of at most {} points, which overlap; passes then go to a copy in "
                      "memory and back",
                      cut.is_constant() ? "the grid is" : "a large grid is",
                      fmt::join(std::span(sizes.widest).first(count), " x ")));
    }
    std::set<std::string> unstored;
    for (const Field& field : stencil.fields) {
      if (field.is_written && !field.is_stored)
        unstored.insert(context_.program.variables[field.array()].name);
    }
    if (!unstored.empty())
      notes.push_back(fmt::format("values of {} stay on the chip", fmt::join(unstored, ", ")));
    return notes;
  }

  dc::Nest host_loops_;
  const plan::Region& plan_;
  TileRequest request_;
  Context& context_;
  dc::Solver& solver_;
  const ir::Stmt& source_;
  RingSchedule schedule_;
};

class Search {
 public:
  Search(const plan::Region& plan, std::optional<std::int64_t> points, Context& context, dc::Solver& solver,
         ir::Diagnostics& remarks)
      : plan_(plan),
        points_(points),
        context_(context),
        program_(context.program),
        solver_(solver),
        remarks_(remarks) {}

  void run(ir::Statements block) {
    for (const ir::Stmt& stmt : block) {
      if (plan::last_cover_of(stmt, plan_) != nullptr) continue;
      if (ir::is_loop(stmt)) {
        if (dc::is_innermost(stmt) || (is_time_loop(stmt) && attempt(stmt))) continue;
        host_loops_.push_back(&stmt);
      }
      for (const ir::Block* inner : ir::blocks_of(stmt)) run(*inner);
      if (ir::is_loop(stmt)) host_loops_.pop_back();
    }
  }

 private:
  /// The references of the nests directly inside.
  std::vector<dc::Reference> references_in(const ir::Stmt& loop) const {
    std::vector<dc::Reference> references = dc::region_of(program_, ir::body_of(loop)).references;
    std::erase_if(references, [](const dc::Reference& each) {
      return each.nest.empty() || dc::perfect_loops(*each.nest.front()) != each.nest;
    });
    return references;
  }

  /// Each of its iterations writes the same elements again.
  bool is_time_loop(const ir::Stmt& stmt) const {
    const auto* loop = stmt.as<ir::Do>();
    const auto is_repeated = [&](const dc::Reference& each) {
      const auto moves_it = [&](const ir::Stmt* inner) {
        return ir::depends_on(program_, each.element, inner->as<ir::Do>()->counter.variable());
      };
      return each.is_write && std::ranges::all_of(each.nest, moves_it) &&
             (loop == nullptr || !moves_it(&stmt));
    };
    const auto is_counted = [](const dc::Reference& each) {
      return each.nest.front()->as<ir::Do>() != nullptr;
    };
    const std::vector<dc::Reference> references = references_in(stmt);
    return std::ranges::all_of(references, is_counted) && std::ranges::any_of(references, is_repeated);
  }

  bool attempt(const ir::Stmt& loop) {
    const ir::Directive* asked = program_.directive(ir::Directive::Kind::tile, loop);
    if (asked != nullptr && asked->numbers.size() > 1) return false;
    TileRequest request{.points = points_, .overlaps = context_.passes.has(Pass::overlap)};
    if (asked != nullptr) request.depth = asked->numbers[0];
    try {
      const auto* counted = loop.as<ir::Do>();
      const bool has_steps =
          counted == nullptr ||
          ir::trip_count(counted->first, counted->last, counted->step).integer().value_or(2) > 1;
      if (request.depth != 1 && has_steps) {
        require_allowed(loop, asked);
        context_.ready_covers.emplace(&loop,
                                      TileMaker(loop, host_loops_, plan_, request, context_, solver_).run());
      }
      if (asked != nullptr) context_.obedience.obeyed(*asked);
      return true;
    } catch (const Obstacle& obstacle) {
      if (asked != nullptr) context_.obedience.refused(*asked, obstacle.what());
      std::vector<std::string> notes = {obstacle.what(), obstacle.remedy};
      std::erase(notes, "");
      if (has_stencil(loop, program_))
        remarks_.add(
            {ir::Severity::remark, loop.location, "this loop is not tiled in time", std::move(notes)});
      return false;
    }
  }

  void require_allowed(const ir::Stmt& loop, const ir::Directive* asked) const {
    require_permission(host_loops_, program_);
    require_permission({&loop}, program_);
    for (const Pass needed : {Pass::tiling, Pass::sharing, Pass::swizzle}) {
      if (!context_.passes.has(needed))
        throw Obstacle(fmt::format("it needs the pass {}", pass_names()[static_cast<int>(needed)].name));
    }
    if (loop.as<ir::Do>() == nullptr)
      throw Obstacle("it has no trip count",
                     "a DO with a counter could be, even if it runs only the steps between two tests");
    if (std::ssize(directives_on(program_, {&loop, 1})) > (asked != nullptr ? 1 : 0))
      throw Obstacle("a directive asks for another mapping");
    if (ir::count_statements({&loop, 1}) > most_statements) throw Obstacle("its steps are too long");
  }

  const plan::Region& plan_;
  std::optional<std::int64_t> points_;
  Context& context_;
  const ir::Program& program_;
  dc::Solver& solver_;
  ir::Diagnostics& remarks_;
  dc::Nest host_loops_;
};

}  // namespace

void find_time_tiles(const plan::Region& plan, std::optional<std::int64_t> points, Context& context,
                     dc::Solver& solver, ir::Diagnostics& remarks) {
  Search(plan, points, context, solver, remarks).run(plan.statements);
}

}  // namespace sf95c::xform::stencil
