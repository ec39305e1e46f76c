#include "stream_xform/rewrite/searches.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <set>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "stream_xform/rewrite/counted_loops.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

bool stops(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine >= isa::Routine::stop && call->routine <= isa::Routine::fail;
}

bool is_for_the_host(const Stmt& stmt) {
  return ir::is_loop(stmt) || stmt.as<ir::Call>() != nullptr ||
         (stmt.as<ir::CallRoutine>() != nullptr && !stops(stmt));
}

std::set<ir::LabelId> labels_in(ir::Statements statements) {
  std::set<ir::LabelId> labels;
  ir::for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const auto* label = stmt.as<ir::Label>()) labels.insert(label->id);
  });
  return labels;
}

class Preparer {
 public:
  Preparer(Probe& probe, int procedure)
      : probe_(probe), program_(probe.program()), procedure_(program_.procedures[procedure]) {}

  void run(Block& block) {
    Block result;
    for (Stmt& stmt : block) {
      if (ir::is_loop(stmt) && !stmt.is_added && prepare(stmt, result)) continue;
      for (Block* inner : ir::blocks_of(stmt)) run(*inner);
      result.push_back(std::move(stmt));
    }
    block = std::move(result);
  }

 private:
  /// If it has a better form, adds that to `result`.
  bool prepare(const Stmt& source, Block& result) {
    Stmt loop = source;
    Block before;
    Block exits;
    move_exits(*ir::blocks_of(loop).front(), labels_in(ir::body_of(source)), exits);
    if (ir::find_stmt(ir::body_of(loop), is_for_the_host) != nullptr) return false;
    if (source.as<ir::Forever>() != nullptr && !add_counter(loop)) return false;
    keep_best_element(loop, before);
    if (source.as<ir::Do>() != nullptr && before.empty() && exits.empty()) return false;
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, ir::body_of(loop));
    if (probe_.obstacle_to(loop, [&](const Expr& home) { return exposed.contains(home.variable()); }))
      return false;

    std::ranges::move(before, std::back_inserter(result));
    result.push_back(std::move(loop));
    if (exits.empty()) return true;
    const ir::LabelId after = procedure_.label_count++;
    result.push_back({ir::Jump{after}, source.location, true});
    run(exits);
    std::ranges::move(exits, std::back_inserter(result));
    result.push_back({ir::Label{after}, source.location, true});
    return true;
  }

  /// Each branch that does the host's work and then leaves the loop becomes a jump to a copy in `exits`.
  void move_exits(Block& block, const std::set<ir::LabelId>& inside, Block& exits) {
    for (Stmt& stmt : block) {
      if (stmt.as<ir::If>() == nullptr) continue;
      for (Block* branch : ir::blocks_of(stmt)) {
        if (ir::find_stmt(*branch, is_for_the_host) == nullptr) continue;
        if (!always_leaves(*branch, inside)) {
          move_exits(*branch, inside, exits);
          continue;
        }
        const ir::LabelId label = procedure_.label_count++;
        exits.push_back({ir::Label{label}, stmt.location, true});
        std::ranges::move(*branch, std::back_inserter(exits));
        *branch = {{ir::Jump{label}, stmt.location, true}};
      }
    }
  }

  static bool always_leaves(const Block& branch, const std::set<ir::LabelId>& inside) {
    const std::set<ir::LabelId> own = labels_in(branch);
    const auto comes_back = [&](const Stmt& stmt) {
      const auto* jump = stmt.as<ir::Jump>();
      return jump != nullptr && inside.contains(jump->target) && !own.contains(jump->target);
    };
    const Stmt& last = branch.back();
    const bool jumps_out = last.as<ir::Jump>() != nullptr && !own.contains(last.as<ir::Jump>()->target);
    return (jumps_out || last.as<ir::Return>() != nullptr || stops(last)) &&
           ir::find_stmt(branch, comes_back) == nullptr;
  }

  /// The bounds of the array that it walks then end the strips.
  bool add_counter(Stmt& loop) {
    Block body = ir::body_of(loop);
    for (const auto& [index, step, position] : steppers_in(body, program_)) {
      if (!walks_an_array(body, index)) continue;
      const Expr counter = program_.scalar(
          program_.add({.name = program_.variables[index.variable()].name, .is_temporary = true}));
      const std::int64_t furthest = std::numeric_limits<std::int32_t>::max() - std::abs(step);
      body.insert(body.begin(), {ir::Assign{index, counter}, loop.location, true});
      loop.what = ir::Do{counter, index, ir::integer(step > 0 ? furthest : -furthest), ir::integer(step),
                         std::move(body)};
      return true;
    }
    return false;
  }

  bool walks_an_array(const Block& body, const Expr& index) const {
    bool walks = false;
    ir::for_each_use(program_, body, [&](const Expr& node) {
      for (std::size_t d = 0; node.is_element() && d < node.operands().size(); ++d) {
        walks = walks || (program_.variables[node.variable()].dimensions[d].upper &&
                          ir::affine_form(node.operands()[d]).coefficient_of(index) != 0);
      }
    });
    return walks;
  }

  /// For a body that is one IF, which compares the elements at the new place and at the best so far.
  void keep_best_element(Stmt& stmt, Block& before) {
    auto& loop = std::get<ir::Do>(stmt.what);
    auto* test = loop.body.size() == 1 ? std::get_if<ir::If>(&loop.body.front().what) : nullptr;
    if (test == nullptr || !test->else_body.empty() || test->then_body.size() != 1) return;
    const auto* assign = test->then_body.front().as<ir::Assign>();
    if (assign == nullptr || assign->target.is_element() || test->condition.kind() != Expr::Kind::operation ||
        !isa::is_comparison(test->condition.op()))
      return;
    for (const int side : {0, 1}) {
      const Expr old = test->condition.operands()[side];
      const Expr next =
          ir::rewrite(old, [&](const Expr& node) { return node == assign->target ? assign->value : node; });
      if (next == old || !(next == test->condition.operands()[1 - side])) continue;
      ir::Builder code(program_, before, stmt.location);
      const Expr any_place = code.temporary("place", assign->target.type());
      if (!ir::Changes(program_, {&stmt, 1}).is_invariant(ir::with_value(old, assign->target, any_place)))
        continue;
      const Expr best = code.temporary("best", old.type());
      program_.variables[best.variable()].meaning = "the best element";
      // Under an IF it would seem to pass from one iteration of an outer loop to the next.
      const Expr has_trips = ir::select(ir::combine(ir::Op::greater, loop.step, ir::integer(0)),
                                        ir::combine(ir::Op::less_equal, loop.first, loop.last),
                                        ir::combine(ir::Op::greater_equal, loop.first, loop.last));
      code.assign(best, ir::select(has_trips, old, ir::convert(ir::integer(0), old.type())));
      test->condition =
          test->condition.with_operands(side == 0 ? std::vector{best, next} : std::vector{next, best});
      test->then_body.insert(test->then_body.begin(), {ir::Assign{best, next}, stmt.location, true});
      return;
    }
  }

  Probe& probe_;
  ir::Program& program_;
  ir::Procedure& procedure_;
};

}  // namespace

void prepare_searches(Probe& probe) {
  for (int number = 0; number < std::ssize(probe.program().procedures); ++number)
    Preparer(probe, number).run(probe.program().procedures[number].body);
}

}  // namespace sf95c::xform
