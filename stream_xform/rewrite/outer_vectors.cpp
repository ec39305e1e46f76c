#include "stream_xform/rewrite/outer_vectors.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/ties.h"
#include "stream_xform/body/recipes.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/trials.h"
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

/// Of one iteration of the loops with that counter, and perhaps of those that stand in further loops.
double cycles_of_pieces(const Block& block, const Expr& counter, bool counts_steps, Probe& probe) {
  double cycles = 0;
  for (const Stmt& stmt : block) {
    if (const auto* test = stmt.as<ir::If>())
      cycles += cycles_of_pieces(test->then_body, counter, counts_steps, probe);
    if (!ir::is_loop(stmt)) continue;
    if (ir::target_of(stmt) == counter) {
      cycles += probe.cycles_per_trip(stmt);
    } else if (counts_steps) {
      dc::Matrix matrix(probe.program(), dc::region_of(probe.program(), {&stmt, 1}), probe.solver());
      cycles += probe.likely_trips(stmt, matrix) * cycles_of_pieces(ir::body_of(stmt), counter, true, probe);
    }
  }
  return cycles;
}

/// What the decision needs to know of the source.
struct Proposal {
  ir::Do header;
  ir::Location location;
  ir::Location inner;
  double cycles = 0;           ///< Of an iteration.
  double cycles_per_step = 0;  ///< Of its inner loop.
  Expr fewest_active;          ///< A scalar that stands for that number until the prices are known.
  Expr has_run;  ///< Unless it is absent, the steps set it if they have found room for their arrays.
  Expr condition;
  Expr has_room;  ///< Where it holds, the clusters run the source whole.
  bool streams_inside = false;

  std::optional<Block> operator()(const ir::If& forms, Probe& probe) const {
    double step = 0;
    ir::for_each_stmt(forms.then_body, [&](const Stmt& each) {
      if (step == 0 && ir::is_loop(each) && each.location == inner && ir::target_of(each) != header.counter)
        step = cycles_of_pieces(ir::body_of(each), header.counter, true, probe);
    });
    const double ends = cycles_of_pieces(forms.then_body, header.counter, false, probe);
    const double start = limits::instructions_for_a_vector_step * probe.machine().host.cycles_per_instruction;
    // Steps in which too many iterations would idle are left to the host, so only the others are priced.
    if ((ends + cycles / cycles_per_step * step) * limits::least_gain_by_vectors > cycles)
      return std::nullopt;

    const Expr trips = ir::convert(ir::trip_count(header.first, header.last, header.step), ir::Type::f64);
    const auto in_steps = [&](double value) { return ir::real(value / cycles_per_step, ir::Type::f64); };
    const Expr fewest = trips * in_steps(step) + in_steps(start) + ir::real(1, ir::Type::f64);
    const Expr pays = ir::combine(Op::greater, trips, fewest + in_steps(start));
    const Expr runs = ir::all_of({condition, ir::logical_not(has_room), pays});
    if (runs.integer() == 0) return std::nullopt;
    Block vectors = forms.then_body;
    ir::Builder code(probe.program(), vectors, location);
    code.assign(fewest_active, fewest);
    std::rotate(vectors.begin(), vectors.end() - 1, vectors.end());
    return beside_the_source(runs, std::move(vectors), forms.else_body);
  }

  Block beside_the_source(const Expr& runs, Block vectors, const Block& source) const {
    if (runs.is_constant() && !has_run) return vectors;
    const auto either = [&](const Expr& test, Block block) {
      const bool is_rare = has_room.is_constant();
      return Stmt{
          ir::If{test, std::move(block), source, is_rare && !streams_inside, is_rare && streams_inside},
          location, true};
    };
    if (!has_run) return {either(runs, std::move(vectors))};
    return {
        {ir::Assign{has_run, ir::integer(0)}, location, true},
        {ir::If{.condition = runs, .then_body = std::move(vectors), .is_nearly_sure = true}, location, true},
        either(has_run, {})};
  }
};

class Vectoriser {
 public:
  Vectoriser(Probe& probe, ir::Procedure& procedure, std::vector<Trial>& trials)
      : probe_(probe), program_(probe.program()), procedure_(procedure), trials_(trials) {}

  Block run(ir::Statements block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& stmt = rest.front();
      if (!ir::is_loop(stmt)) return std::nullopt;
      if (program_.is_directed(stmt) && program_.directive(ir::Directive::Kind::independent, stmt) == nullptr)
        return Replacement{{stmt}};
      const std::optional<std::size_t> inner =
          stmt.as<ir::Do>() != nullptr ? inner_loop_of(stmt) : std::nullopt;
      return inner ? consider(stmt, *inner) : std::nullopt;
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

  /// With the clusters' library functions, a loop without a bound might never end.
  bool approximates(const Stmt& loop) const {
    bool does = false;
    ir::for_each_use(program_, {&loop, 1}, [&](const Expr& node) {
      does = does || (node.kind() == Expr::Kind::operation && isa::is_real(node.type()) &&
                      !function_recipe(node.op(), node.type()).empty());
    });
    return does && !probe_.strict_fp();
  }

  /// Nothing if the loops inside it may do better.
  std::optional<Replacement> consider(const Stmt& loop, std::size_t number) {
    dc::Matrix matrix(program_, dc::region_of(program_, {&loop, 1}), probe_.solver());
    const Result<IndependentLoops> outer = find_independent_loops(loop, matrix, probe_.context());
    if (!outer || !can_be_dimensions(program_, std::array{&loop}) ||
        dc::Ties(program_, loop, 1, probe_.solver()).second_name())
      return std::nullopt;
    const Expr has_room = probe_.has_room_for(*outer, matrix);
    if (has_room.integer() == 1) return Replacement{{loop}};
    const auto is_long = [&](const Stmt& each) {
      return probe_.likely_trips(each, matrix) >= limits::shortest_vector;
    };
    if (!is_long(loop) || (outer->loops.size() > 1 && is_long(*outer->loops[1]))) return std::nullopt;

    const ir::Do& source = *loop.as<ir::Do>();
    const Stmt& inner = *outermost_loops(source.body)[number];
    Proposal proposal{.header = {source.counter, source.first, source.last, source.step},
                      .location = loop.location,
                      .inner = inner.location,
                      .fewest_active = temporary("fewest"),
                      .condition = ir::all_of(outer->tests),
                      .has_room = has_room};
    std::optional<Block> vectors = in_steps(loop, number, *outer, matrix, proposal);
    if (!vectors) return std::nullopt;
    proposal.cycles = probe_.cycles_per_trip(loop, false);
    proposal.cycles_per_step = probe_.cycles_per_trip(inner);
    proposal.streams_inside =
        ir::find_stmt(source.body, [&](const Stmt& each) { return streams(each); }) != nullptr;
    const Expr marker = temporary("in_vectors");
    trials_.push_back(
        {marker.variable(),
         proposal,
         {ir::Severity::remark,
          loop.location,
          fmt::format("{}the iterations of this loop go through the loop at line {} together",
                      has_room.is_constant() ? "" : "at sizes too large for the scratchpad, ",
                      inner.location.line),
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

  std::optional<Block> in_steps(const Stmt& loop, std::size_t number, const IndependentLoops& outer,
                                dc::Matrix& matrix, Proposal& proposal) {
    const ir::Changes& changes = matrix.dependences.changes_in(loop);
    const Stmt& inner = *outermost_loops(ir::body_of(loop))[number];
    std::set<ir::VariableId> work = outer.privates;
    std::erase_if(work, [&](ir::VariableId id) {
      return inner.as<ir::Do>() != nullptr && matrix.is_private(id, inner);
    });
    const auto can_be_expanded = [&](ir::VariableId id) {
      const ir::Variable& array = program_.variables[id];
      return array.dimensions.back().upper && !array.is_mixed() && !changes.moves(id);
    };
    if (!std::ranges::all_of(work, can_be_expanded)) return std::nullopt;

    const Expr has_run = temporary("has_run");
    const auto needs_room = [&] {
      proposal.has_run = has_run;
      return Block{};
    };
    std::optional<Block> steps;
    ScratchArrays arrays(program_, loop.location);
    const auto cut = [&](const Block& body) {
      const std::optional<LoopPieces> pieces =
          cut_around(*outermost_loops(body)[number], body, changes, program_, procedure_);
      if (pieces)
        steps = in_vector_steps(loop, inner.location, *pieces, proposal.fewest_active, arrays,
                                probe_.liveness(), program_, procedure_);
      Block result = steps.value_or(Block{});
      result.push_back({ir::Assign{has_run, ir::integer(1)}, loop.location, true});
      return arrays.around(std::move(result));
    };
    Block result = with_expanded(program_, {work, std::array{&loop}, ir::body_of(loop)}, cut, needs_room);
    if (arrays.may_lack_room()) proposal.has_run = has_run;
    return steps ? std::optional(std::move(result)) : std::nullopt;
  }

  Probe& probe_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  std::vector<Trial>& trials_;
};

/// In the whole program, or with `earlier`, in the pieces that those have made.
std::vector<Trial> propose(const std::vector<Trial>* earlier, Probe& probe) {
  std::vector<Trial> trials;
  std::vector<Block> bodies;
  for (ir::Procedure& procedure : probe.program().procedures) {
    Vectoriser vectoriser(probe, procedure, trials);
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
  while (rounds.size() < limits::most_vectorised_inner_loops && (rounds.empty() || !rounds.back().empty())) {
    Probe probe(program, machine, passes, strict_fp);
    rounds.push_back(propose(rounds.empty() ? nullptr : &rounds.back(), probe));
  }
  for (auto trials = rounds.rbegin(); trials != rounds.rend(); ++trials) {
    if (trials->empty()) continue;
    Probe probe(program, machine, passes, strict_fp);
    decide_trials(*trials, probe, remarks);
  }
}

}  // namespace sf95c::xform
