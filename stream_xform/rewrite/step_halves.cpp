#include "stream_xform/rewrite/step_halves.h"

#include <algorithm>

#include <fmt/format.h>
#include "backend/plan/thresholds.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "core/ir/quote.h"
#include "dc_matrix/region.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;
using Variables = std::set<ir::VariableId>;

bool is_routine(const Stmt& stmt) {
  return stmt.as<ir::CallRoutine>() != nullptr;
}

/// It allocates or releases an array of the compiler's, which a tile keeps on the chip.
bool is_for_a_temporary(const Stmt& stmt) {
  return stmt.is_added && is_routine(stmt) && stmt.as<ir::CallRoutine>()->routine <= isa::Routine::release;
}

bool is_output(const Stmt& stmt) {
  return is_routine(stmt) && !is_for_a_temporary(stmt);
}

bool is_nest(const Stmt& stmt) {
  return stmt.as<ir::Do>() != nullptr && dc::is_plain({&stmt, 1});
}

/// The nests, the events and the assignments to what may be an element, with the scalar work that they need.
Block needed_of(const Block& block, Variables& needed, const ir::Program& program) {
  Block kept;
  for (Stmt stmt : block) {
    if (auto* test = std::get_if<ir::If>(&stmt.what)) {
      test->then_body = needed_of(test->then_body, needed, program);
      test->else_body = needed_of(test->else_body, needed, program);
      if (test->then_body.empty() && test->else_body.empty()) continue;
    }
    const auto* assign = stmt.as<ir::Assign>();
    if (assign != nullptr && !assign->target.is_element() && !needed.contains(assign->target.variable()) &&
        !program.variables[assign->target.variable()].has_aliases)
      continue;
    ir::for_each_use(program, {&stmt, 1}, [&](const Expr& node) { needed.insert(node.variable()); });
    kept.push_back(std::move(stmt));
  }
  return kept;
}

class StepSplitter {
 public:
  StepSplitter(ir::Statements body, Expr step, ir::Program& program, const ir::Liveness& liveness)
      : step_(std::move(step)), program_(program), liveness_(liveness) {
    Block quiet;
    survey(body, quiet);
    const ir::Changes changes(program, quiet);
    std::erase_if(fields_, [&](ir::VariableId id) { return !changes.changes(id); });
  }

  dc::Result<StepHalves> run(ir::Statements top, ir::Statements body, ir::Statements bottom) {
    for (const Stmt& each : body) {
      if (needs_the_grid(each))
        return dc::Obstacle{fmt::format("line {} needs the whole grid in every step", each.location.line),
                            "an IF that lets it run only now and then would allow that"};
    }
    Block ahead;
    for (const ir::Statements part : {top, body, bottom}) add(part, ahead, halves_.on_host);
    Variables needed;
    std::size_t known = 0;
    do {
      known = needed.size();
      halves_.ahead = needed_of(ahead, needed, program_);
    } while (known < needed.size());

    const ir::Changes by_host(program_, only_on_host_);
    needed.erase(ir::no_variable);
    for (const ir::VariableId id : needed) {
      if (by_host.changes(id))
        return dc::Obstacle{fmt::format("its nests or its tests read {}, which the host changes in each step",
                                        ir::name_for_user(id, program_))};
    }
    return std::move(halves_);
  }

 private:
  /// Finds the arrays of the nests, and gathers the statements that compute.
  void survey(ir::Statements block, Block& quiet) {
    for (const Stmt& stmt : block) {
      if (stmt.as<ir::If>() != nullptr) {
        for (const Block* branch : ir::blocks_of(stmt)) survey(*branch, quiet);
      }
      if (stmt.as<ir::Assign>() != nullptr || is_nest(stmt)) quiet.push_back(stmt);
      if (!is_nest(stmt)) continue;
      ir::for_each_use(program_, {&stmt, 1}, [&](const Expr& node) {
        if (node.is_element()) fields_.insert(node.variable());
      });
    }
  }

  bool is_in_a_field(const Expr& node) const {
    return node.variable() != ir::no_variable && std::ranges::any_of(fields_, [&](ir::VariableId each) {
             return ir::may_alias(program_, each, node.variable());
           });
  }

  /// The statement itself, whatever is inside its branches.
  bool needs_the_grid(const Stmt& stmt) const {
    if (const auto* call = stmt.as<ir::CallRoutine>()) {
      bool is_given_a_field = false;
      for (const Expr& argument : call->arguments) {
        ir::for_each_node(argument, [&](const Expr& node) {
          is_given_a_field = is_given_a_field || (!node.is_read() && is_in_a_field(node));
        });
      }
      return is_given_a_field ||
             !(isa::is_input_output(call->routine) || ir::is_check(stmt) || is_for_a_temporary(stmt));
    }
    return stmt.as<ir::Assign>() == nullptr && stmt.as<ir::If>() == nullptr &&
           stmt.as<ir::Label>() == nullptr && !is_nest(stmt);
  }

  /// A nest whose result is printed or tested now and then is better not computed in every step. A branch
  /// that updates the grid is taken for the usual one.
  bool is_event(const Block& branch) const {
    const auto is_in_the_way = [&](const Stmt& each) { return needs_the_grid(each); };
    const auto updates = [&](const Stmt& each) {
      const Expr target = ir::target_of(each);
      return target && is_in_a_field(target) && !program_.variables[target.variable()].is_temporary;
    };
    if (std::ranges::any_of(branch, is_in_the_way)) return true;
    const auto is_update = [&](const Stmt& each) {
      return is_nest(each) && ir::find_stmt({&each, 1}, updates) != nullptr;
    };
    return std::ranges::any_of(branch, ir::is_loop) && std::ranges::none_of(branch, is_update) &&
           (ir::find_stmt(branch, is_in_the_way) != nullptr || ir::find_stmt(branch, is_output) != nullptr);
  }

  void add(ir::Statements block, Block& ahead, Block& on_host) {
    for (const Stmt& stmt : block) {
      const Expr target = ir::target_of(stmt);
      if (stmt.as<ir::Label>() != nullptr) continue;  // only events jump to it
      if (is_nest(stmt)) {
        add_nest(stmt, ahead, on_host);
      } else if (stmt.as<ir::If>() != nullptr) {
        add_test(stmt, ahead, on_host);
      } else if ((target && is_in_a_field(target)) || is_for_a_temporary(stmt)) {
        ahead.push_back(stmt);
      } else {
        Block copy = {stmt};
        ir::rewrite(copy, [&](const Expr& node) { return sampled(node, stmt.location, ahead, on_host); });
        on_host.push_back(copy.front());
        (is_routine(stmt) || target.is_element() ? only_on_host_ : ahead).push_back(copy.front());
      }
    }
  }

  void add_test(const Stmt& stmt, Block& ahead, Block& on_host) {
    const ir::If& test = *stmt.as<ir::If>();
    Stmt early{
        ir::If{ir::rewrite(test.condition,
                           [&](const Expr& node) { return sampled(node, stmt.location, ahead, on_host); })},
        stmt.location, stmt.is_added};
    Stmt late = early;
    for (std::size_t number = 0; number < 2; ++number) {
      const Block& branch = *ir::blocks_of(stmt)[number];
      if (is_event(branch)) {
        ir::blocks_of(early)[number]->push_back({ir::Return{}, stmt.location});
        add_causes(early.as<ir::If>()->condition, number == 0, stmt.location, ahead);
      } else {
        add(branch, *ir::blocks_of(early)[number], *ir::blocks_of(late)[number]);
      }
    }
    ahead.push_back(std::move(early));
    if (ir::count_statements({&late, 1}) > 1) on_host.push_back(std::move(late));
  }

  /// As in `change < tolerance .or. step == most`: the counters may tell one cause of an event by itself.
  static void add_causes(const Expr& condition, bool holds, ir::Location location, Block& ahead) {
    if (!condition.is(holds ? ir::Op::logical_or : ir::Op::logical_and)) return;
    for (const Expr& cause : condition.operands()) {
      ahead.push_back({ir::If{holds ? cause : ir::logical_not(cause), {{ir::Return{}, location}}}, location});
      add_causes(cause, holds, location, ahead);
    }
  }

  void add_nest(const Stmt& nest, Block& ahead, Block& on_host) {
    ahead.push_back(nest);
    Variables results;
    ir::for_each_stmt({&nest, 1}, [&](const Stmt& each) {
      const Expr target = ir::target_of(each);
      if (target && !target.is_element() && liveness_.is_live_after(nest, target.variable()))
        results.insert(target.variable());
    });
    for (const ir::VariableId id : results) record(program_.scalar(id), nest.location, ahead, on_host);
  }

  /// A scalar in place of an element of a field.
  Expr sampled(const Expr& node, ir::Location location, Block& ahead, Block& on_host) {
    if (!is_in_a_field(node)) return node;
    Expr sample =
        ir::Builder(program_, ahead, location).remember(program_.variables[node.variable()].name, node);
    halves_.samples.insert(sample.variable());
    record(sample, location, ahead, on_host);
    return sample;
  }

  void record(const Expr& scalar, ir::Location location, Block& ahead, Block& on_host) {
    const Expr entry = add_table_of(scalar, step_, program_);
    ir::Builder(program_, ahead, location).assign(entry, scalar);
    ir::Builder(program_, on_host, location).assign(scalar, entry);
  }

  Expr step_;
  ir::Program& program_;
  const ir::Liveness& liveness_;
  Variables fields_;  ///< The arrays of the nests that a step changes.
  Block only_on_host_;
  StepHalves halves_;
};

}  // namespace

Expr add_table_of(const Expr& scalar, const Expr& step, ir::Program& program) {
  const ir::Dimension steps{ir::integer(1), ir::integer(plan::thresholds::most_steps_ahead),
                            ir::wide(isa::size_of(scalar.type()))};
  return ir::read(program.add({.name = program.variables[scalar.variable()].name + "_table",
                               .type = scalar.type(),
                               .dimensions = {steps},
                               .is_temporary = true}),
                  scalar.type(), {step});
}

dc::Result<StepHalves> halves_of(ir::Statements top, ir::Statements body, ir::Statements bottom,
                                 const Expr& step, ir::Program& program, const ir::Liveness& liveness) {
  return StepSplitter(body, step, program, liveness).run(top, body, bottom);
}

}  // namespace sf95c::xform::stencil
