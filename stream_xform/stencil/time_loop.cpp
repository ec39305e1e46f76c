#include "stream_xform/stencil/time_loop.h"

#include <fmt/format.h>

#include <utility>

#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/if_conversion.h"
#include "stream_xform/direct/legality.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/direct/reductions.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;

/// In nodes. A chain of scalars can double a definition at every link.
constexpr int largest_definition = 256;

class StepReader {
 public:
  StepReader(const ir::Stmt& loop, Context& context)
      : context_(context), program_(context.program), changes_(program_, {&loop, 1}), result_{&loop} {}

  TimeLoop run() {
    const ir::Do& loop = result_.loop();
    if (loop.step.integer().value_or(0) == 0 || !changes_.is_invariant(loop.first + loop.last))
      throw Obstacle("its bounds change, or its step is no constant");
    result_.conditions = {is_safe(loop.first + loop.last, program_)};
    next_.guard = ir::integer(1);
    result_.scalar_work = read(loop.body);
    if (!allocated_.empty()) throw Obstacle("it allocates memory");
    return std::move(result_);
  }

 private:
  /// Gives the scalar work.
  ir::Block read(const ir::Block& block) {
    ir::Block work;
    for (const ir::Stmt& stmt : block) {
      const auto* assign = stmt.as<ir::Assign>();
      if (assign != nullptr && assign->target.is_element()) {
        read_assignment(stmt);
      } else if (assign != nullptr) {
        define(stmt);
        work.push_back(stmt);
      } else if (const auto* test = stmt.as<ir::If>()) {
        work.push_back({read_test(*test, stmt), stmt.location, stmt.is_added});
      } else if (stmt.as<ir::Do>() != nullptr) {
        read_nest(stmt, work);
      } else if (!is_for_a_temporary(stmt)) {
        throw Obstacle(
            fmt::format("line {} may end a step early, or does more than compute", stmt.location.line),
            "a counted loop of several steps between two tests could be");
      }
    }
    return work;
  }

  /// An array that one step allocates and releases never leaves the chip, and so needs no memory.
  bool is_for_a_temporary(const ir::Stmt& stmt) {
    const auto* call = stmt.as<ir::CallRoutine>();
    if (call != nullptr && call->routine == isa::Routine::allocate)
      return allocated_.insert(call->result.variable()).second;
    return call != nullptr && call->routine == isa::Routine::release &&
           allocated_.erase(call->arguments.front().variable()) > 0;
  }

  void require_apart_from_fields(const Expr& expr, ir::Location location) const {
    ir::for_each_node(expr, [&](const Expr& node) {
      if (node.is_element() && !changes_.is_invariant(ir::read(node.variable(), node.type()))) {
        throw Obstacle(fmt::format("the host reads {} in each step, at line {}",
                                   program_.variables[node.variable()].name, location.line));
      }
    });
  }

  void define(const ir::Stmt& stmt) {
    const auto& [target, value] = *stmt.as<ir::Assign>();
    if (program_.variables[target.variable()].has_aliases) throw Obstacle("a scalar has two names");
    require_apart_from_fields(value, stmt.location);
    define(target, next_.resolved(value));
  }

  void define(const Expr& target, const Expr& definition) {
    int size = 0;
    ir::for_each_node(definition, [&](const Expr&) { ++size; });
    next_.definitions[target.variable()] = size <= largest_definition ? definition : target;
  }

  /// The compiler's own tests, as that a peeled iteration exists, nearly always hold.
  ir::If read_test(const ir::If& test, const ir::Stmt& stmt) {
    require_apart_from_fields(test.condition, stmt.location);
    Expr condition = next_.resolved(test.condition);
    if (stmt.is_added && test.else_body.empty() && changes_.is_invariant(condition)) {
      result_.conditions.push_back(both(is_safe(condition, program_), condition));
      condition = ir::integer(1);
    }
    const GridStatement outside = next_;
    ir::If work{test.condition};
    next_.guard = both(outside.guard, condition);
    work.then_body = read(test.then_body);
    const GridStatement if_true = std::exchange(next_, outside);
    next_.guard = both(outside.guard, ir::logical_not(condition));
    work.else_body = read(test.else_body);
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
    return work;
  }

  void read_nest(const ir::Stmt& nest, ir::Block& work) {
    const dc::Nest loops = dc::perfect_loops(nest);
    if (!dc::is_innermost(*loops.back()))
      throw Obstacle(fmt::format("the nest at line {} is not perfect", nest.location.line));
    require_permission(loops, program_);
    const ir::Changes changes(program_, {&nest, 1});
    std::erase_if(next_.definitions, [&](const auto& entry) { return changes.changes(entry.first); });
    GridStatement& statement = add_statement(loops, changes, [&](const Expr& home) {
      return home.is_element() || context_.liveness.is_live_after(nest, home.variable());
    });
    statement.loops = loops;

    ir::Builder code(program_, work, nest.location);
    for (const ir::Stmt* each : loops) {
      const ir::Do& loop = *each->as<ir::Do>();
      if (std::abs(loop.step.integer().value_or(0)) != 1 ||
          !changes_.is_invariant(statement.resolved(loop.first + loop.last))) {
        throw Obstacle(
            fmt::format("the loop at line {} skips elements, or its bounds move", each->location.line));
      }
      result_.conditions.push_back(is_safe(statement.resolved(loop.first + loop.last), program_));
      code.assign(loop.counter, loop.last + loop.step);
    }
  }

  /// It is converted as a loop of one iteration, which moves the elements of the arrays that change.
  void read_assignment(const ir::Stmt& stmt) {
    const Expr counter = program_.scalar(program_.add({.name = "once", .is_temporary = true}));
    ir::Block body = {stmt};
    ir::rewrite(body, [&](const Expr& node) {
      if (!node.is_element() || !changes_.changes(node.variable())) return node;
      std::vector<Expr> subscripts = node.operands();
      subscripts[0] = subscripts[0] + counter;
      return node.with_operands(std::move(subscripts));
    });
    const Expr zero = ir::integer(0);
    const ir::Stmt once{ir::Do{counter, zero, zero, ir::integer(1), std::move(body)}, stmt.location};
    add_statement({&once}, {program_, {&once, 1}}, [](const Expr&) {
      return true;
    }).definitions[counter.variable()] = zero;
  }

  GridStatement& add_statement(const dc::Nest& loops, const ir::Changes& changes,
                               const std::function<bool(const Expr&)>& is_needed_after) {
    GridStatement& statement = result_.statements.emplace_back(next_);
    statement.location = loops.front()->location;
    try {
      statement.body = convert_body(context_, loops, changes);
      find_reductions(statement.body, program_, is_needed_after);
      require_machine_support(statement.body, program_, context_.machine);
    } catch (const Obstacle&) {
      throw Obstacle(fmt::format("line {} cannot run on the clusters", statement.location.line));
    }
    if (!statement.body.reductions.empty()) {
      const Expr& home = statement.body.reductions.front().home;
      const bool is_named = !program_.variables[home.variable()].is_temporary;
      throw Obstacle(
          fmt::format("the loop at line {} leaves {} for the host in each step", statement.location.line,
                      is_named ? ir::to_string(home, program_) : "a reduction"),
          "one that did so only after several steps could be");
    }
    statement.live = statement.body.live_nodes();
    require_known(statement.guard);
    for (NodeId id = 0; id < statement.body.flow.size(); ++id) {
      if (statement.live[id] && statement.body.flow[id].is_invariant())
        require_known(statement.resolved(statement.body.flow[id].expr));
    }
    return statement;
  }

  /// The host must be able to evaluate it for any step at any time.
  void require_known(const Expr& expr) {
    const Expr& counter = result_.loop().counter;
    ir::for_each_node(expr, [&](const Expr& node) {
      if (!node.is_read() || node == counter || changes_.is_invariant(ir::read(node.variable(), node.type())))
        return;
      throw Obstacle(fmt::format("a step needs {} from the one before", ir::to_string(node, program_)),
                     node.is_element() ? "" : "computing it from the loop's counter would allow that");
    });
    const Expr safe = is_safe(expr, program_);
    (changes_.is_invariant(safe) ? result_.conditions : result_.conditions_of_each_step).push_back(safe);
  }

  Context& context_;
  ir::Program& program_;
  ir::Changes changes_;
  TimeLoop result_;
  GridStatement next_;  ///< Has the guard and the definitions that hold here.
  std::set<ir::VariableId> allocated_;
};

}  // namespace

Expr GridStatement::resolved(const Expr& expr) const {
  return ir::rewrite(expr, [&](const Expr& node) {
    const auto found = node.is_read() ? definitions.find(node.variable()) : definitions.end();
    return found != definitions.end() ? found->second : node;
  });
}

TimeLoop read_time_loop(const ir::Stmt& loop, Context& context) {
  return StepReader(loop, context).run();
}

}  // namespace sf95c::xform::stencil
