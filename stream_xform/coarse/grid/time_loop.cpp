#include "stream_xform/coarse/grid/time_loop.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "core/ir/quote.h"
#include "dc_matrix/legality.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;

class StepReader {
 public:
  /// `empty` has only its source and its loop.
  StepReader(TimeLoop empty, ir::Statements body, GridReader& reader)
      : reader_(reader),
        program_(reader.context.program),
        body_(body),
        changes_(program_, empty.source),
        result_(std::move(empty)) {
    const auto is_around = [&](const ir::Stmt& each) {
      return ir::is_loop(each) && ir::holds(ir::body_of(each), result_.source.front());
    };
    result_.runs_once = reader.matrix.region.runs_once &&
                        ir::find_stmt(reader.matrix.region.statements, is_around) == nullptr;
    result_.scratch =
        program_.scalar(program_.add({.name = "scratch", .type = ir::Type::i64, .is_temporary = true}));
    ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
      if (!ir::is_loop(stmt)) return;
      ir::for_each_use(program_, {&stmt, 1}, [&](const Expr& node) {
        if (node.is_element()) arrays_of_nests_.insert(node.variable());
      });
    });
  }

  Result<TimeLoop> run() {
    const ir::Do& loop = result_.loop;
    if (loop.step.integer().value_or(0) == 0 || !changes_.is_invariant(loop.first + loop.last))
      return Obstacle{"its bounds change, or its step is no constant"};
    result_.conditions = {is_safe(loop.first + loop.last, program_)};
    next_.guard = ir::integer(1);
    if (Refusal refusal = read(body_, result_.scalar_work)) return *refusal;
    if (!allocated_.empty()) return Obstacle{"it allocates memory"};
    if (std::ranges::count_if(result_.statements, [](const GridStatement& each) {
          return each.log.has_value();
        }) > plan::thresholds::most_samples)
      return Obstacle{
          fmt::format("a step records over {} points of the grid", plan::thresholds::most_samples)};
    return std::move(result_);
  }

 private:
  /// Adds what the host does of it to `work`.
  Refusal read(ir::Statements block, ir::Block& work) {
    for (const ir::Stmt& stmt : block) {
      if (Refusal refusal = read(stmt, work)) return refusal;
    }
    return {};
  }

  Refusal read(const ir::Stmt& stmt, ir::Block& work) {
    if (Refusal refusal = require_no_second_name(stmt)) return refusal;
    if (const auto* assign = stmt.as<ir::Assign>())
      return is_in_a_field(assign->target) ? read_assignment(stmt) : read_scalar_work(stmt, work);
    if (stmt.as<ir::If>() != nullptr) return read_test(stmt, work);
    if (stmt.as<ir::Do>() != nullptr)
      return are_stages(stmt, program_) ? read_stages(stmt, work) : read_nest(stmt, work);
    if (is_for_a_temporary(stmt)) return {};
    return Obstacle{
        fmt::format("line {} may end a step early, or does more than compute", stmt.location.line),
        "a counted loop of several steps between two tests could be"};
  }

  /// Memory holds no field's present values, and only an element can be logged.
  Refusal require_no_second_name(const ir::Stmt& stmt) const {
    Refusal refusal;
    ir::for_each_use(program_, {&stmt, 1}, [&](const Expr& node) {
      const auto is_its_array = [&](ir::VariableId each) {
        return changes_.changes(each) && ir::may_alias(program_, each, node.variable());
      };
      if (node.is_read() && !node.is_element() && std::ranges::any_of(arrays_of_nests_, is_its_array))
        refusal = {
            fmt::format("{} may be another name for a point of the grid", ir::to_string(node, program_))};
    });
    return refusal;
  }

  /// An array that one step allocates and releases never leaves the chip, and so needs no memory.
  bool is_for_a_temporary(const ir::Stmt& stmt) {
    const auto* call = stmt.as<ir::CallRoutine>();
    if (call != nullptr && call->routine == isa::Routine::allocate)
      return allocated_.insert(call->result.variable()).second;
    return call != nullptr && call->routine == isa::Routine::release &&
           allocated_.erase(call->arguments.front().variable()) > 0;
  }

  /// Whether it is an element whose present value only the rings have.
  bool is_in_a_field(const Expr& expr) const {
    if (!expr.is_element() || changes_.is_invariant(ir::read(expr.variable(), expr.type()))) return false;
    return changes_.moves(expr.variable()) || std::ranges::any_of(arrays_of_nests_, [&](ir::VariableId each) {
             return ir::may_alias(program_, each, expr.variable());
           });
  }

  ir::VariableId add_log(const Expr& logged) {
    const ir::VariableId log =
        program_.add({.name = program_.variables[logged.variable()].name + "_log",
                      .type = logged.type(),
                      .dimensions = {{.lower = ir::wide(0), .stride = ir::wide(isa::size_of(logged.type()))}},
                      .storage = ir::Storage::view,
                      .base = result_.scratch + result_.log_bytes,
                      .is_temporary = true,
                      .meaning = "the log of " + ir::name_for_user(logged.variable(), program_)});
    // Room for the widest type keeps the next log aligned.
    result_.log_bytes = ir::tidy(result_.log_bytes + result_.steps() * ir::wide(isa::size_of(ir::Type::i64)));
    return log;
  }

  /// That of the present step.
  Expr entry_of(ir::VariableId log) const {
    const ir::Do& loop = result_.loop;
    const auto as_i64 = [](const Expr& each) { return ir::convert(each, ir::Type::i64); };
    return ir::read(log, program_.variables[log].type,
                    {(as_i64(loop.counter) - as_i64(loop.first)) / as_i64(loop.step)});
  }

  /// The expression as the host evaluates it after the strips, with a sample for each element of a field.
  Expr from_logs(const Expr& expr, ir::Location location) {
    if (is_in_a_field(expr)) return entry_of(log_of(expr, location));
    if (expr.operands().empty()) return expr;
    std::vector<Expr> operands = expr.operands();
    for (Expr& each : operands) each = from_logs(each, location);
    return expr.with_operands(std::move(operands));
  }

  /// A sample is taken in every step, so the tests around it are the host's alone, and may read samples too.
  ir::VariableId log_of(const Expr& element, ir::Location location) {
    std::vector<GridStatement>& statements = result_.statements;
    for (auto each = statements.rbegin(); each != statements.rend() && each->log; ++each) {
      if (each->resolved(each->body.accesses.front().element) == next_.resolved(element))
        return each->log.value();
    }
    const ir::VariableId log = add_log(element);
    GridStatement& sample = statements.emplace_back(GridStatement{.location = location,
                                                                  .live = {true},
                                                                  .guard = ir::integer(1),
                                                                  .definitions = next_.definitions,
                                                                  .log = log});
    const NodeId load = sample.body.flow.add({.kind = Node::Kind::load, .type = element.type(), .access = 0});
    sample.body.accesses = {{.element = element, .loaded = load}};
    return log;
  }

  Refusal read_scalar_work(const ir::Stmt& stmt, ir::Block& work) {
    const auto& [target, value] = *stmt.as<ir::Assign>();
    if (!target.is_element() && program_.variables[target.variable()].has_aliases)
      return Obstacle{fmt::format("line {} assigns {}, which may have another name", stmt.location.line,
                                  ir::to_string(target, program_))};
    work.push_back(stmt);
    work.back().what = ir::Assign{from_logs(target, stmt.location), from_logs(value, stmt.location)};
    if (!target.is_element()) define(target, next_.resolved(value));
    return {};
  }

  void define(const Expr& target, const Expr& definition) {
    int size = 0;
    ir::for_each_node(definition, [&](const Expr&) { ++size; });
    next_.definitions[target.variable()] =
        size <= plan::thresholds::largest_closed_form ? definition : target;
  }

  /// The compiler's own tests, as that a peeled iteration exists, nearly always hold.
  Refusal read_test(const ir::Stmt& stmt, ir::Block& work) {
    const ir::If& test = *stmt.as<ir::If>();
    ir::If on_host{from_logs(test.condition, stmt.location)};
    Expr condition = next_.resolved(test.condition);
    const bool is_usual = stmt.is_added && changes_.is_invariant(condition) && condition.integer() != 0;
    if (is_usual) {
      result_.conditions.push_back(both(is_safe(condition, program_), condition));
      condition = ir::integer(1);
    }
    const GridStatement outside = next_;
    next_.guard = both(outside.guard, condition);
    if (Refusal refusal = read(test.then_body, on_host.then_body)) return refusal;
    const GridStatement if_true = std::exchange(next_, outside);
    next_.guard = both(outside.guard, ir::logical_not(condition));
    if (Refusal refusal = is_usual ? Refusal{} : read(test.else_body, on_host.else_body)) return refusal;
    const GridStatement if_false = std::exchange(next_, outside);
    for (const GridStatement* known : {&outside, &if_true, &if_false}) {
      for (const auto& entry : known->definitions) {
        const Expr scalar = program_.scalar(entry.first);
        const Expr one = if_true.resolved(scalar);
        define(scalar, one == if_false.resolved(scalar)
                           ? one
                           : ir::select(condition, one, if_false.resolved(scalar)));
      }
    }
    work.push_back({std::move(on_host), stmt.location, stmt.is_added});
    return {};
  }

  Refusal read_stages(const ir::Stmt& stmt, ir::Block& work) {
    const ir::Do& loop = *stmt.as<ir::Do>();
    const std::int64_t trips = ir::trip_count(loop.first, loop.last, loop.step).integer().value();
    for (std::int64_t trip = 0;; ++trip) {
      const Expr counter = loop.first + loop.step * ir::integer(trip, loop.counter.type());
      if (Refusal refusal = read_scalar_work({ir::Assign{loop.counter, counter}, stmt.location}, work))
        return refusal;
      if (trip == trips) return {};
      if (Refusal refusal = read(loop.body, work)) return refusal;
    }
  }

  /// Such a definition would take the nest's counter for what that variable held before.
  static bool reads_a_scalar_of(const ir::Changes& changes, const Expr& definition) {
    bool reads = false;
    ir::for_each_node(definition, [&](const Expr& node) {
      reads = reads || (node.is_read() && !node.is_element() && changes.changes(node.variable()));
    });
    return reads;
  }

  Refusal read_nest(const ir::Stmt& nest, ir::Block& work) {
    const dc::Nest loops = dc::perfect_loops(nest);
    if (!dc::is_innermost(*loops.back()))
      return Obstacle{fmt::format("the nest at line {} is not perfect", nest.location.line)};
    const ir::Changes changes(program_, {&nest, 1});
    const GridStatement before = next_;
    std::erase_if(next_.definitions, [&](const auto& entry) {
      return changes.changes(entry.first) || reads_a_scalar_of(changes, entry.second);
    });
    if (Refusal refusal = add_statement(reader_.analysis_of(nest), nest.location)) return refusal;
    GridStatement& statement = result_.statements.back();
    statement.loops = loops;

    ir::Builder code(program_, work, nest.location);
    for (const ir::Stmt* each : loops) {
      const ir::Do& loop = *each->as<ir::Do>();
      if (std::abs(loop.step.integer().value_or(0)) != 1 ||
          !changes_.is_invariant(statement.resolved(loop.first + loop.last))) {
        return Obstacle{
            fmt::format("the loop at line {} skips elements, or its bounds move", each->location.line)};
      }
      result_.conditions.push_back(is_safe(statement.resolved(loop.first + loop.last), program_));
      code.assign(loop.counter, loop.last + loop.step);
    }
    for (Reduction& each : statement.body.reductions) {
      // The terms alone might overflow where their sum with the start does not.
      if (each.may_overflow && before.resolved(each.home) != ir::real(0, each.home.type()))
        return Obstacle{fmt::format("the real sum at line {} does not start from zero", nest.location.line),
                        "a sum of its own for each step would allow that"};
      const Expr total = ir::apply(each.op, {each.home, entry_of(each.log.emplace(add_log(each.home)))});
      const Expr is_number = ir::combine(ir::Op::equal, each.home, each.home);
      code.assign(each.home, each.initial_nan_wins ? ir::select(is_number, total, each.home) : total);
      each.scaled_home = {};
    }
    return {};
  }

  /// It is converted as a loop of one iteration, which moves the elements of the arrays that change.
  Refusal read_assignment(const ir::Stmt& stmt) {
    const Expr counter = program_.scalar(program_.add({.name = "once", .is_temporary = true}));
    ir::Block body = {stmt};
    ir::rewrite(body, [&](const Expr& node) {
      if (!node.is_element() || !changes_.changes(node.variable())) return node;
      std::vector<Expr> subscripts = node.operands();
      subscripts[0] = subscripts[0] + counter;
      return node.with_operands(std::move(subscripts));
    });
    const Expr zero = ir::integer(0);
    const ir::Stmt& once =
        reader_.matrix.adopt({ir::Do{counter, zero, zero, ir::integer(1), std::move(body)}, stmt.location});
    const Band band{.source = {&stmt, 1},
                    .loops = {&once},
                    .overlaps = dc::Overlaps::of_whole_arrays,
                    .is_needed_after = [](const Expr&) { return true; }};
    Refusal refusal = add_statement(analyse_nest(band, reader_.matrix, reader_.context), stmt.location);
    result_.statements.back().definitions[counter.variable()] = zero;
    return refusal;
  }

  /// Its terms may come in any order, and nothing but the host's work can see its home.
  bool can_be_logged(const Reduction& reduction) const {
    return reduction.op != ir::Op::copy && !reduction.keeps_order && !reduction.is_scanned &&
           !reduction.last_of && !reduction.home.is_element() &&
           !program_.variables[reduction.home.variable()].has_aliases;
  }

  Refusal add_statement(const Result<MappedNest>& nest, ir::Location location) {
    GridStatement& statement = result_.statements.emplace_back(next_);
    statement.location = location;
    if (!nest)
      return Obstacle{
          fmt::format("line {} cannot run on the clusters: {}", location.line, nest.obstacle().cause)};
    statement.body = nest->body();
    for (const BodyAccess& access : statement.body.accesses) {
      if (access.is_indexed())
        return Obstacle{fmt::format("line {} gathers or scatters elements of {}", location.line,
                                    ir::name_for_user(access.element.variable(), program_))};
    }
    const dc::Dependence* serial = dc::check_parallel(nest->schedule);
    const auto is_scanned = [](const dc::Use& use) { return use.kind == dc::Use::Kind::scanned; };
    if (std::ranges::any_of(nest->schedule.parts.front().uses, is_scanned))
      return Obstacle{fmt::format("the loop at line {} is a recurrence", location.line)};
    for (const Reduction& each : statement.body.reductions) {
      if (can_be_logged(each)) continue;
      const Expr& home = each.last_of ? each.last_of : each.home;
      const bool is_named = !program_.variables[home.variable()].is_temporary;
      return Obstacle{
          fmt::format("the loop at line {} leaves {} for the host in each step", statement.location.line,
                      is_named ? ir::to_string(home, program_) : "a value"),
          "a sum, a minimum or a maximum in a scalar of its own would allow that"};
    }
    if (serial != nullptr)
      return Obstacle{
          fmt::format("at line {}, {}", location.line, dc::explain(*serial, nest->schedule, program_).cause)};
    if (!statement.body.is_regular())
      return Obstacle{fmt::format("line {} scans, may fail or may end early", location.line)};
    statement.live = statement.body.live_nodes();
    Refusal refusal = require_known(statement.guard, statement);
    if (const Expr apart = statement.resolved(ir::all_of(nest->tests)); !refusal) {
      refusal = why_unknown(apart, statement);
      require(apart);
    }
    for (NodeId id = 0; !refusal && id < statement.body.flow.size(); ++id) {
      if (statement.live[id] && statement.body.flow[id].is_invariant())
        refusal = require_known(statement.resolved(statement.body.flow[id].expr), statement);
    }
    return refusal;
  }

  /// The host must be able to evaluate it for any step at any time.
  Refusal require_known(const Expr& expr, const GridStatement& statement) {
    require(is_safe(expr, program_));
    return why_unknown(expr, statement);
  }

  void require(const Expr& test) {
    (changes_.is_invariant(test) ? result_.conditions : result_.conditions_of_each_step).push_back(test);
  }

  Refusal why_unknown(const Expr& expr, const GridStatement& statement) const {
    Expr unknown;
    ir::for_each_node(expr, [&](const Expr& node) {
      if (node.is_read() && node != result_.loop.counter &&
          !changes_.is_invariant(ir::read(node.variable(), node.type())))
        unknown = node;
    });
    if (unknown) {
      const std::string name = ir::to_source(unknown, program_);
      if (unknown.is_element())
        return Obstacle{
            fmt::format("line {} depends on {}, which each step changes", statement.location.line, name)};
      for (const GridStatement& each : result_.statements) {
        if (std::ranges::count(each.body.reductions, unknown, &Reduction::home) > 0)
          return Obstacle{fmt::format("line {} needs the reduction at line {}, which takes the whole grid",
                                      statement.location.line, each.location.line)};
      }
      return Obstacle{fmt::format("a step needs {} from the one before", name),
                      "computing it from the loop's counter would allow that"};
    }
    return {};
  }

  GridReader& reader_;
  ir::Program& program_;
  ir::Statements body_;
  ir::Changes changes_;
  TimeLoop result_;
  GridStatement next_;  ///< Has the guard and the definitions that hold here.
  std::set<ir::VariableId> allocated_;
  std::set<ir::VariableId> arrays_of_nests_;
};

}  // namespace

bool are_stages(const ir::Stmt& stmt, const ir::Program& program) {
  const auto* loop = stmt.as<ir::Do>();
  if (loop == nullptr || dc::is_innermost(stmt) ||
      ir::trip_count(loop->first, loop->last, loop->step)
              .integer()
              .value_or(plan::thresholds::most_stages + 1) > plan::thresholds::most_stages)
    return false;
  return std::ranges::none_of(dc::region_of(program, loop->body).references, [&](const dc::Reference& each) {
    return each.is_write && ir::depends_on(program, each.element, loop->counter.variable());
  });
}

Expr GridStatement::resolved(const Expr& expr) const {
  return ir::rewrite(expr, [&](const Expr& node) {
    const auto found = node.is_read() ? definitions.find(node.variable()) : definitions.end();
    return found != definitions.end() ? found->second : node;
  });
}

std::string GridStatement::quote(const Expr& element, const ir::Program& program) const {
  const ir::Variable& array = program.variables[element.variable()];
  if (array.is_temporary) return ir::name_for_user(element.variable(), program);
  const auto is_invented = [&](const Expr& node) {
    return node.is_read() && program.variables[node.variable()].is_temporary;
  };
  const auto text_of = [&](const Expr& subscript) {
    const auto restore = [&](const Expr& node) { return is_invented(node) ? resolved(node) : node; };
    return ir::to_string(ir::tidy(ir::rewrite(subscript, restore)), program);
  };
  dc::Nest invented = loops;
  std::erase_if(invented, [&](const ir::Stmt* each) { return !is_invented(each->as<ir::Do>()->counter); });
  std::vector<std::string> subscripts;
  for (const Expr& each : std::span(element.operands()).subspan(array.first_subscript())) {
    const std::string low = text_of(dc::extreme(each, invented, -1));
    const std::string high = text_of(dc::extreme(each, invented, 1));
    subscripts.push_back(low == high ? low : fmt::format("{}:{}", low, high));
  }
  return fmt::format("{}({})", array.name, fmt::join(subscripts, ","));
}

Expr TimeLoop::steps() const {
  return ir::tidy(ir::trip_count(loop.first, loop.last, loop.step));
}

std::optional<std::int64_t> TimeLoop::most_steps() const {
  const bool is_clamped = loop.last.is(ir::Op::min) && loop.step.integer() > 0;
  return ir::tidy(ir::trip_count(loop.first, is_clamped ? loop.last.operands()[1] : loop.last, loop.step))
      .integer();
}

Result<TimeLoop> GridReader::read_time_loop(const ir::Stmt& loop) {
  const ir::Do& source = *loop.as<ir::Do>();
  return StepReader({{&loop, 1}, {source.counter, source.first, source.last, source.step}}, source.body,
                    *this)
      .run();
}

Result<TimeLoop> GridReader::read_single_step(ir::Statements statements) {
  const Expr counter = context.program.scalar(context.program.add({.name = "step", .is_temporary = true}));
  const Expr one = ir::integer(1);
  return StepReader({.source = statements, .loop = {counter, one, one, one}, .is_single_step = true},
                    statements, *this)
      .run();
}

const Result<MappedNest>& GridReader::analysis_of(const ir::Stmt& nest) {
  if (const auto known = nests_.find(&nest); known != nests_.end()) return known->second;
  const Band band{.source = {&nest, 1},
                  .host_loops = matrix.loops_around(nest),
                  .loops = dc::perfect_loops(nest),
                  .overlaps = dc::Overlaps::of_whole_arrays};
  return nests_.emplace(&nest, analyse_nest(band, matrix, context)).first->second;
}

}  // namespace sf95c::xform::stencil
