#include "stream_xform/rewrite/outer_vectors.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/ties.h"
#include "stream_xform/body/recipes.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/trials.h"
#include "stream_xform/rewrite/vector_price.h"
#include "stream_xform/rewrite/vector_steps.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
namespace limits = plan::thresholds;

/// Those that stand in no other loop of the block.
dc::Nest outermost_loops(const Block& block) {
  dc::Nest loops;
  for (const Stmt& stmt : block) {
    if (ir::is_loop(stmt)) loops.push_back(&stmt);
    if (const auto* test = stmt.as<ir::If>()) {
      std::ranges::copy(outermost_loops(test->then_body), std::back_inserter(loops));
      std::ranges::copy(outermost_loops(test->else_body), std::back_inserter(loops));
    }
  }
  return loops;
}

/// 0 if data decide none of the places that the loop changes. 2 if no earlier kernel could work them out, or
/// if it writes there; else 1.
int indirection_of(const Stmt& loop, const ir::Program& program) {
  const ir::Changes changes(program, {&loop, 1});
  const std::set<ir::VariableId> exposed = ir::exposed_in_block(program, ir::body_of(loop));
  const bool has_recurrence = std::ranges::any_of(
      ir::assigned_scalars(ir::body_of(loop)),
      [&](ir::VariableId id) { return exposed.contains(id) && !isa::is_real(program.variables[id].type); });
  int most = 0;
  for (const dc::Reference& each : dc::region_of(program, {&loop, 1}).references) {
    if (!each.nest.empty() && dc::access_of(each.element, each.nest, changes).is_indirect())
      most = std::max(most, each.is_write || has_recurrence || !ir::is_closed(ir::body_of(loop)) ? 2 : 1);
  }
  return most;
}

class Vectoriser {
 public:
  Vectoriser(Probe& probe, ir::Procedure& procedure, std::vector<Trial>& trials, ir::Diagnostics& remarks)
      : probe_(probe), program_(probe.program()), procedure_(procedure), trials_(trials), remarks_(remarks) {}

  Block run(ir::Statements block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& stmt = rest.front();
      if (!ir::is_loop(stmt)) return std::nullopt;
      if (program_.is_directed(stmt) && program_.directive(ir::Directive::Kind::independent, stmt) == nullptr)
        return Replacement{{stmt}};
      return stmt.as<ir::Do>() != nullptr && inner_loop_of(stmt) ? consider(stmt) : std::nullopt;
    });
  }

 private:
  /// The number of the one that the host should run, among the outermost.
  std::optional<std::size_t> inner_loop_of(const Stmt& loop) const {
    const dc::Nest loops = outermost_loops(ir::body_of(loop));
    const auto is_its_promise = [&](const ir::Directive* each) {
      return each == program_.directive(ir::Directive::Kind::independent, loop);
    };
    if (loops.empty() || ir::count_statements({&loop, 1}) > limits::largest_vectorised_body ||
        !dc::is_plain({&loop, 1}) || !ir::is_closed(ir::body_of(loop)) ||
        !std::ranges::all_of(directives_on(program_, {&loop, 1}), is_its_promise))
      return std::nullopt;
    const auto indirection = [&](const Stmt* each) { return indirection_of(*each, program_); };
    const auto worst = std::ranges::max_element(loops, {}, indirection);
    const auto* counted = (*worst)->as<ir::Do>();
    if (indirection(*worst) == 0 ||
        (counted != nullptr ? counted->step.integer().value_or(0) == 0 : approximates(**worst)))
      return std::nullopt;
    return worst - loops.begin();
  }

  bool runs_once(const Stmt& loop) const {
    const auto is_around = [&](const Stmt& each) {
      return ir::is_loop(each) && ir::holds(ir::body_of(each), loop);
    };
    return &procedure_ == &program_.procedures[program_.main] &&
           ir::find_stmt(procedure_.body, is_around) == nullptr;
  }

  /// With the clusters' library functions, a loop without a bound might never end.
  bool approximates(const Stmt& loop) const {
    bool does = false;
    ir::for_each_use(program_, {&loop, 1}, [&](const Expr& node) {
      does = does || (node.kind() == Expr::Kind::operation && isa::is_real(node.type()) &&
                      !function_recipe(node.op(), node.type()).empty());
    });
    return does && !probe_.strict_fp();
  }

  /// The loop alone, if all that passes between its iterations goes to a later piece, or stays in the first
  /// or in the last. A histogram of what the searches find is such.
  std::optional<IndependentLoops> with_ordered_ends(const Stmt& loop, dc::Matrix& matrix) {
    const Block& body = ir::body_of(loop);
    const Stmt& inner = *outermost_loops(body)[inner_loop_of(loop).value()];
    const auto holder = static_cast<std::size_t>(std::ranges::find_if(body,
                                                                      [&](const Stmt& each) {
                                                                        return ir::holds({&each, 1}, inner);
                                                                      }) -
                                                 body.begin());
    IndependentLoops own{{&loop, 1}, {&loop}};
    const auto is_in_the_way = [&](const dc::Tie& tie) { return tie.from >= holder && tie.to <= holder; };
    const auto is_by_value = [&](const dc::Tie& tie) {
      const ir::VariableId array = tie.earlier.element.variable();
      if (matrix.is_private(array, loop)) own.privates.insert(array);
      return !own.privates.contains(array);
    };
    if (dc::Ties(program_, loop, 1, probe_.solver()).any({0, 1}, is_in_the_way, is_by_value))
      return std::nullopt;
    return own;
  }

  /// Nothing if the loops inside it may do better.
  std::optional<Replacement> consider(const Stmt& loop) {
    dc::Matrix matrix(program_, dc::region_of(program_, {&loop, 1}), probe_.solver());
    const Result<IndependentLoops> whole = find_independent_loops(loop, matrix, probe_.context());
    const std::optional<IndependentLoops> outer = whole ? *whole : with_ordered_ends(loop, matrix);
    if (!outer || dc::Ties(program_, loop, 1, probe_.solver()).second_name()) return std::nullopt;
    const std::optional<std::size_t> number = inner_loop_of(*outer->loops.back());
    if (!number) return std::nullopt;
    const Stmt& inner = *outermost_loops(ir::body_of(*outer->loops.back()))[*number];

    VectorPrice price{.location = loop.location,
                      .inner = inner.location,
                      .condition = ir::all_of(outer->tests),
                      .has_room = whole ? probe_.has_room_for(*outer, matrix) : ir::integer(0),
                      .runs_once = runs_once(loop)};
    if (price.has_room.integer() == 1) {
      price.cycles_whole = probe_.cycles_with_all_inside(*outer, matrix).value_or(HUGE_VAL);
      if (indirection_of(inner, program_) < 2 && std::isfinite(price.cycles_whole))
        return Replacement{{loop}};
      price.has_room = ir::integer(0);
    }
    double rows = 1;  // of the loops inside the first
    for (const Stmt* each : std::span(outer->loops).subspan(1)) rows *= probe_.likely_trips(*each, matrix);
    const bool has_long_rows =
        outer->loops.size() > 1 && probe_.likely_trips(*outer->loops.back(), matrix) >= limits::long_vector;
    if (has_long_rows || rows * probe_.likely_trips(loop, matrix) < limits::shortest_vector)
      return std::nullopt;

    const Expr marker = temporary("has_run");
    Result<Block> vectors = in_steps(*outer, *number, marker, matrix, price);
    price.streams_inside =
        ir::find_stmt({&loop, 1}, [&](const Stmt& each) { return streams(each); }) != nullptr;
    const std::string what =
        fmt::format("the iterations of this loop {} through the loop at line {} together",
                    vectors ? "go" : "cannot go", inner.location.line);
    if (!vectors) {
      if (!price.streams_inside && !std::isfinite(price.cycles_whole))
        remarks_.add({ir::Severity::remark, loop.location, what, {vectors.obstacle().cause}});
      return Replacement{{loop}};
    }
    price.cycles = probe_.cycles_per_trip(loop, false) / rows;
    price.cycles_per_step = probe_.cycles_per_trip(inner);
    trials_.push_back(
        {marker.variable(),
         price,
         {ir::Severity::remark,
          loop.location,
          (price.has_room.is_constant() ? "" : "at sizes too large for the scratchpad, ") + what,
          {"a kernel cannot reach memory, so the host runs that loop, and each of its steps is streamed"}}});
    return Replacement{
        {{ir::If{marker, std::move(*vectors), ir::copy_of({&loop, 1}, procedure_)}, loop.location, true}}};
  }

  bool streams(const Stmt& stmt) const {
    const auto is_needed_after = [&](const Expr& home) {
      return home.is_element() || probe_.liveness().is_live_after(stmt, home.variable());
    };
    return stmt.as<ir::Do>() != nullptr && dc::is_innermost(stmt) &&
           !probe_.obstacle_to(stmt, is_needed_after);
  }

  Expr temporary(std::string name) const {
    return program_.scalar(program_.add({.name = std::move(name), .is_temporary = true}));
  }

  /// The loops as one that counts up by ones. It adds to the condition.
  Result<Stmt> collapsed(const dc::Nest& loops, Expr& condition) const {
    const Stmt& outermost = *loops.front();
    if (loops.size() == 1 && can_be_dimensions(program_, loops)) return outermost;
    const Expr counter = temporary("iteration");
    Block body = ir::body_of(*loops.back());
    Expr count = ir::wide(1);
    for (auto each = loops.rbegin(); each != loops.rend(); ++each) {
      const ir::Do& loop = *(*each)->as<ir::Do>();
      if (loop.counter.type() != ir::Type::i32 || loop.step.integer().value_or(0) == 0 ||
          !ir::Changes(program_, {&outermost, 1}).is_invariant(ir::combine(Op::max, loop.first, loop.last)))
        return Obstacle{
            fmt::format("the loop at line {} needs a default integer, steady bounds and a constant step",
                        (*each)->location.line)};
      if (probe_.liveness().is_live_after(outermost, loop.counter.variable()))
        return Obstacle{fmt::format("{} is read after its loop", ir::to_source(loop.counter, program_))};
      const Expr trips = ir::tidy(ir::trip_count(loop.first, loop.last, loop.step));
      Expr own = counter / ir::convert(count, ir::Type::i32);
      if (*each != &outermost) own = ir::combine(Op::remainder, own, ir::convert(trips, ir::Type::i32));
      ir::substitute(body, loop.counter, loop.first + own * loop.step);
      count = count * trips;
      condition = ir::all_of({condition, ir::is_safe(trips, program_),
                              ir::combine(Op::less, count, ir::wide(limits::endless_iterations))});
    }
    return Stmt{ir::Do{counter, ir::integer(0), ir::convert(count - ir::wide(1), ir::Type::i32),
                       ir::integer(1), std::move(body)},
                outermost.location, outermost.is_added};
  }

  Result<Block> in_steps(const IndependentLoops& outer, std::size_t number, const Expr& has_run,
                         dc::Matrix& matrix, VectorPrice& price) {
    const Result<Stmt> loop = collapsed(outer.loops, price.condition);
    if (!loop) return loop.obstacle();
    const ir::Do& header = *loop->as<ir::Do>();
    price.header = {header.counter, header.first, header.last, header.step};
    price.fewest_active = temporary("fewest");
    const ir::Changes changes(program_, {&*loop, 1});
    const Stmt& inner = *outermost_loops(ir::body_of(*outer.loops.back()))[number];
    std::set<ir::VariableId> work = outer.privates;
    std::erase_if(work, [&](ir::VariableId id) {
      return inner.as<ir::Do>() != nullptr && matrix.is_private(id, inner);
    });
    for (const ir::VariableId id : work) {
      const ir::Variable& array = program_.variables[id];
      if (!array.dimensions.back().upper || array.is_mixed() || changes.moves(id))
        return Obstacle{
            fmt::format("each would need its own copy of {}, which has no fixed size or several types",
                        ir::name_for_user(id, program_))};
    }

    const auto is_read_later = [&](ir::VariableId id) {
      return probe_.liveness().is_live_after(outer.source.front(), id);
    };
    Refusal refusal;
    ScratchArrays arrays(program_, loop->location);
    const auto cut = [&](const Block& body) {
      const std::optional<LoopPieces> pieces =
          cut_around(*outermost_loops(body)[number], body, changes, program_, procedure_);
      Result<Block> steps = pieces ? in_vector_steps(*loop, inner.location, *pieces, price.fewest_active,
                                                     arrays, is_read_later, program_, procedure_)
                                   : Obstacle{"a jump goes back over it"};
      if (!steps) {
        refusal = steps.obstacle();
        return Block{};
      }
      steps->push_back({ir::Assign{has_run, ir::integer(1)}, loop->location, true});
      return arrays.around(std::move(*steps));
    };
    const auto needs_room = [&] {
      price.has_run = has_run;
      return Block{};
    };
    Block result = with_expanded(program_, {work, std::array{&*loop}, header.body}, cut, needs_room);
    if (arrays.may_lack_room()) price.has_run = has_run;
    if (refusal) return *refusal;
    return result;
  }

  Probe& probe_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  std::vector<Trial>& trials_;
  ir::Diagnostics& remarks_;
};

/// In the whole program, or with `earlier`, in the pieces that those have made.
std::vector<Trial> propose(const std::vector<Trial>* earlier, Probe& probe, ir::Diagnostics& remarks) {
  std::vector<Trial> trials;
  std::vector<Block> bodies;
  for (ir::Procedure& procedure : probe.program().procedures) {
    Vectoriser vectoriser(probe, procedure, trials, remarks);
    const auto in_pieces = [&](ir::Statements rest) -> std::optional<Replacement> {
      if (trial_of(rest.front(), *earlier) == nullptr) return std::nullopt;
      Stmt forms = rest.front();
      std::get<ir::If>(forms.what).then_body = vectoriser.run(rest.front().as<ir::If>()->then_body);
      return Replacement{{std::move(forms)}};
    };
    bodies.push_back(earlier != nullptr ? with_replacements(procedure.body, in_pieces)
                                        : vectoriser.run(procedure.body));
  }
  for (std::size_t number = 0; number < bodies.size(); ++number)
    probe.program().procedures[number].body = std::move(bodies[number]);
  return trials;
}

}  // namespace

/// A piece may hold a further such loop. Its trial is decided first, since the price of the whole rests on
/// it.
void vectorise_outer_loops(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                           ir::Diagnostics& remarks) {
  std::vector<std::vector<Trial>> rounds;
  ir::Diagnostics ignored;
  while (rounds.size() < limits::most_vectorised_inner_loops && (rounds.empty() || !rounds.back().empty())) {
    Probe probe(program, machine, passes, strict_fp);
    rounds.push_back(
        propose(rounds.empty() ? nullptr : &rounds.back(), probe, rounds.empty() ? remarks : ignored));
  }
  for (auto trials = rounds.rbegin(); trials != rounds.rend(); ++trials) {
    if (trials->empty()) continue;
    Probe probe(program, machine, passes, strict_fp);
    decide_trials(*trials, probe, ignored);
  }
  // One that has won may have gone with the pieces of one that has lost.
  for (const ir::Procedure& procedure : program.procedures) {
    const std::set<ir::VariableId> assigned = ir::assigned_scalars(procedure.body);
    for (const std::vector<Trial>& trials : rounds) {
      for (const Trial& trial : trials) {
        if (assigned.contains(trial.marker)) remarks.add(trial.remark);
      }
    }
  }
}

}  // namespace sf95c::xform
