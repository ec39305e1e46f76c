#include "stream_xform/rewrite/stops.h"

#include <algorithm>
#include <limits>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/legality.h"
#include "dc_matrix/tables.h"
#include "stream_xform/body/large_terms.h"
#include "stream_xform/rewrite/replacement.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr std::int64_t no_stop = std::numeric_limits<std::int32_t>::max();

/// Whether it stops the program, after no more than some messages.
bool is_last_branch(const Block& branch) {
  const auto is_simple = [](const Stmt& each) {
    return each.as<ir::CallRoutine>() != nullptr || each.as<ir::Assign>() != nullptr;
  };
  return !branch.empty() && is_stop(branch.back()) && std::ranges::all_of(branch, is_simple);
}

void drop_last_branches(Block& block) {
  for (Stmt& stmt : block) {
    for (Block* inner : ir::blocks_of(stmt)) {
      if (stmt.as<ir::If>() != nullptr && is_last_branch(*inner)) inner->clear();
      drop_last_branches(*inner);
    }
  }
}

bool jumps_back(const Stmt& nest) {
  std::set<ir::LabelId> passed;
  return ir::find_stmt({&nest, 1}, [&](const Stmt& each) {
           if (const auto* label = each.as<ir::Label>()) passed.insert(label->id);
           return each.as<ir::Jump>() != nullptr && passed.contains(each.as<ir::Jump>()->target);
         }) != nullptr;
}

/// Outermost first, without their bodies.
using Loops = std::vector<ir::Do>;

Expr trips_of(const ir::Do& loop, ir::Type type = ir::Type::i32) {
  return ir::convert(ir::tidy(ir::trip_count(loop.first, loop.last, loop.step)), type);
}

Expr iterations_of(const Loops& loops, ir::Type type) {
  Expr count = ir::convert(ir::integer(1), type);
  for (const ir::Do& loop : loops) count = count * trips_of(loop, type);
  return count;
}

/// Of the present iteration, from 0, in the order of the source.
Expr number_in(const Loops& loops) {
  Expr number = ir::integer(0);
  for (const ir::Do& loop : loops) number = number * trips_of(loop) + (loop.counter - loop.first) * loop.step;
  return number;
}

/// The counters get no values, so that the nest need not leave its last ones.
void go_back_to(Expr number, const Loops& loops, Block& block) {
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    const Expr trips = ir::combine(Op::max, trips_of(*loop), ir::integer(1));
    ir::substitute(block, loop->counter,
                   loop->first + ir::combine(Op::remainder, number, trips) * loop->step);
    number = number / trips;
  }
}

struct Branch {
  Block body;
  const Stmt* test = nullptr;
  Expr first_code;
  Loops loops;               ///< Inside the numbered ones.
  bool is_repeated = false;  ///< By further loops.
};

class StopMover {
 public:
  StopMover(const Stmt& source, ir::Program& program)
      : source_(source), program_(program), changes_(program, {&source, 1}), nest_(source) {}

  Expr condition;  ///< Unless it holds, the source must run.

  std::optional<Block> run(dc::Solver& solver) {
    Block result;
    ir::Builder code(program_, result, source_.location);
    first_ = code.temporary("first_stop", ir::Type::i32);
    code_ = code.temporary("stop", ir::Type::i32);
    for (const Expr& each : {first_, code_}) program_.variables[each.variable()].meaning = "the first STOP";
    Block& body = numbered_loops();
    dc::Nest inside;
    take_branches(body, inside);
    if (loops_.empty() || branches_.empty() || !dc::is_plain({&nest_, 1}) || !branches_can_wait() ||
        carries_a_scalar())
      return std::nullopt;
    condition = is_harmless();
    dc::Matrix matrix(program_, dc::region_of(program_, {&source_, 1}), solver);
    if (condition.integer() == 0 || !dc::check_independence(source_, matrix)) return std::nullopt;

    const Expr key = number_in(loops_) * codes_ + code_;
    body.insert(body.begin(), added(ir::Assign{code_, ir::integer(0)}));
    body.push_back(added(ir::If{code_, {added(ir::Assign{first_, ir::combine(Op::min, first_, key)})}}));
    code.assign(first_, ir::integer(no_stop));
    result.push_back(std::move(nest_));
    code.add(ir::If{ir::combine(Op::not_equal, first_, ir::integer(no_stop)), stop_at_key()});
    return result;
  }

 private:
  template <class What>
  Stmt added(What what) const {
    return {std::move(what), source_.location, true};
  }

  bool is_countable(const ir::Do& loop) const {
    return std::abs(loop.step.integer().value_or(0)) == 1 && loop.counter.type() == ir::Type::i32 &&
           changes_.is_invariant(loop.first) && changes_.is_invariant(loop.last);
  }

  /// Finds the perfectly nested loops whose iterations the key counts, and gives their body.
  Block& numbered_loops() {
    Block* body = ir::blocks_of(nest_).front();
    for (Stmt* stmt = &nest_; stmt != nullptr; stmt = body->size() == 1 ? &body->front() : nullptr) {
      auto* loop = std::get_if<ir::Do>(&stmt->what);
      if (loop == nullptr || !is_countable(*loop)) break;
      loops_.push_back({loop->counter, loop->first, loop->last, loop->step});
      body = &loop->body;
    }
    return *body;
  }

  /// A branch in inner loops has a code for each of their iterations, if it reads their counters.
  void take_branches(Block& block, dc::Nest& inside) {
    for (Stmt& stmt : block) {
      if (stmt.as<ir::Do>() != nullptr) inside.push_back(&stmt);
      for (Block* inner : ir::blocks_of(stmt)) {
        if (stmt.as<ir::If>() == nullptr || !is_last_branch(*inner)) {
          take_branches(*inner, inside);
          continue;
        }
        Branch& branch = branches_.emplace_back(Branch{std::move(*inner), &stmt, codes_});
        for (const Stmt* loop : inside) {
          const ir::Do& own = *loop->as<ir::Do>();
          if (is_countable(own) &&
              ir::exposed_scalars(program_, branch.body).contains(own.counter.variable()))
            branch.loops.push_back({own.counter, own.first, own.last, own.step});
        }
        branch.is_repeated = branch.loops.size() < inside.size();
        const Expr earliest = ir::select(code_, code_, branch.first_code + number_in(branch.loops));
        *inner = {{ir::Assign{code_, earliest}, stmt.location, true}};
        all_codes_ = all_codes_ + iterations_of(branch.loops, ir::Type::f64);
        codes_ = codes_ + iterations_of(branch.loops, ir::Type::i32);
      }
      if (stmt.as<ir::Do>() != nullptr) inside.pop_back();
    }
  }

  /// Whether the element still has the value that the branch would have found: only its own iteration
  /// writes it, and before the test.
  bool outlasts_the_nest(const Expr& element, const Branch& branch) const {
    const auto picks = [&](const ir::Do& loop) {
      return std::ranges::any_of(element.operands(), [&](const Expr& subscript) {
        return changes_.is_invariant(ir::tidy(subscript - loop.counter));
      });
    };
    const ir::Variable& array = program_.variables[element.variable()];
    bool is_passed = false;
    bool does = !branch.is_repeated && !array.has_aliases && std::ranges::all_of(loops_, picks) &&
                std::ranges::all_of(branch.loops, picks);
    ir::for_each_stmt({&nest_, 1}, [&](const Stmt& each) {
      is_passed = is_passed || &each == branch.test;
      const Expr target = ir::target_of(each);
      if (target && target.variable() == element.variable())
        does = does && !is_passed && ir::same_element(target, element);
    });
    return does;
  }

  /// Of the scalars that the nest changes, they may read only the counters that the key gives back.
  bool branches_can_wait() const {
    const ir::Changes changes(program_, {&nest_, 1});
    bool can = true;
    for (const Branch& branch : branches_) {
      ir::for_each_use(program_, branch.body, [&](const Expr& node) {
        if (node.variable() == ir::no_variable || !changes.changes(node.variable())) return;
        can = can && (node.is_element() ? outlasts_the_nest(node, branch)
                                        : std::ranges::count(loops_, node, &ir::Do::counter) +
                                                  std::ranges::count(branch.loops, node, &ir::Do::counter) >
                                              0);
      });
    }
    return can;
  }

  /// Such a loop may be an iteration that is meant to end by its STOP, long before its bound.
  bool carries_a_scalar() const {
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, ir::body_of(nest_));
    return ir::find_stmt(ir::body_of(nest_), [&](const Stmt& each) {
             const auto* assign = each.as<ir::Assign>();
             return assign != nullptr && assign->target != code_ && !assign->target.is_element() &&
                    exposed.contains(assign->target.variable()) &&
                    !accumulation(assign->value, assign->target);
           }) != nullptr;
  }

  /// The test that the whole nest ends, and without a fault, whatever its data.
  Expr is_harmless() const {
    if (jumps_back(nest_)) return ir::integer(0);
    std::vector<Expr> tests;
    const auto require = [&](const Expr& test) {
      const bool is_steady = test && changes_.is_invariant(test);
      tests.push_back(is_steady ? ir::both(ir::is_safe(test, program_), test) : ir::integer(0));
    };
    ir::for_each_use(program_, {&nest_, 1}, [&](const Expr& node) {
      if ((node.is(Op::divide) || node.is(Op::remainder)) && !isa::is_real(node.type()))
        require(ir::is_not_zero(node.operands()[1]));
      if (node.is_read()) require(ir::exists(program_.variables[node.variable()], program_));
    });
    const dc::Region region = dc::region_of(program_, {&nest_, 1});
    for (const dc::Nest& nest : region.nests) {
      const auto* loop = nest.back()->as<ir::Do>();
      const Expr longest = loop != nullptr && loop->step.integer().value_or(0) != 0
                               ? dc::furthest((loop->last - loop->first) * loop->step, nest, 1)
                               : Expr{};
      if (!longest || !changes_.is_invariant(longest)) return ir::integer(0);
    }
    for (const dc::Reference& each : region.references) {
      const ir::Variable& array = program_.variables[each.element.variable()];
      for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
        for (const int side : {-1, 1}) {
          const Expr end = dc::furthest(dc::over_constant_tables(each.element.operands()[d], side, program_),
                                        each.nest, side);
          require(end ? ir::can_be_reached(end, array, d, program_) : end);
        }
      }
    }
    require(ir::combine(Op::less, all_codes_ * iterations_of(loops_, ir::Type::f64),
                        ir::real(no_stop, ir::Type::f64)));
    return ir::all_of(tests);
  }

  Block stop_at_key() {
    Block block;
    const Expr code = ir::combine(Op::remainder, first_, codes_);
    for (auto branch = branches_.rbegin(); branch != branches_.rend(); ++branch) {
      go_back_to(code - branch->first_code, branch->loops, branch->body);
      go_back_to(first_ / codes_, loops_, branch->body);
      if (&*branch != branches_.data())
        block.push_back(
            added(ir::If{ir::combine(Op::greater_equal, code, branch->first_code), branch->body}));
    }
    std::ranges::copy(branches_.front().body, std::back_inserter(block));
    return block;
  }

  const Stmt& source_;
  ir::Program& program_;
  ir::Changes changes_;
  Stmt nest_;    ///< Without the branches.
  Loops loops_;  ///< Whose iterations the key numbers.
  std::vector<Branch> branches_;
  Expr codes_ = ir::integer(1);
  Expr all_codes_ = ir::real(1, ir::Type::f64);  ///< The same, which cannot overflow.
  Expr first_;                                   ///< The least key so far.
  Expr code_;                                    ///< Of the first branch that an iteration takes, or 0.
};

struct StopFinder {
  ir::Program& program;
  ir::Procedure& procedure;
  ir::Diagnostics& remarks;
  dc::Solver& solver;

  /// The tests go before the outermost loop that leaves them alone, so that its steps can still be tiled.
  struct Outermost {
    ir::Changes changes;
    std::vector<Expr> tests;
  };

  Block unless(const Expr& condition, Block deferred, const Stmt& source) const {
    if (condition.is_constant()) return deferred;
    return {{ir::If{.condition = condition,
                    .then_body = std::move(deferred),
                    .else_body = ir::copy_of({&source, 1}, procedure),
                    .is_nearly_sure = true},
             source.location, true}};
  }

  /// A single loop is a search, whose strips end soon after its STOP.
  Block run(ir::Statements block, Outermost* outermost) const {
    return with_replacements(block, [&](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& loop = rest.front();
      if (!ir::is_loop(loop) || dc::is_innermost(loop) || ir::find_stmt({&loop, 1}, is_stop) == nullptr)
        return std::nullopt;
      StopMover mover(loop, program);
      if (std::optional<Block> deferred = loop.as<ir::Do>() != nullptr ? mover.run(solver) : std::nullopt) {
        remarks.add({ir::Severity::remark,
                     loop.location,
                     "a STOP in this nest waits until the nest has ended",
                     {"its iterations only note the first that they reach"}});
        if (outermost == nullptr || !outermost->changes.is_invariant(mover.condition))
          return Replacement{unless(mover.condition, std::move(*deferred), loop)};
        outermost->tests.push_back(mover.condition);
        return Replacement{std::move(*deferred)};
      }
      if (outermost != nullptr) return std::nullopt;
      Outermost own{ir::Changes(program, {&loop, 1})};
      Block copy = {loop};
      *ir::blocks_of(copy.front()).front() = run(ir::body_of(loop), &own);
      return Replacement{unless(ir::all_of(own.tests), std::move(copy), loop)};
    });
  }
};

}  // namespace

bool is_stop(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine >= isa::Routine::stop && call->routine <= isa::Routine::exit;
}

bool is_plain_but_for_stops(const Stmt& loop) {
  if (ir::find_stmt({&loop, 1}, is_stop) == nullptr) return dc::is_plain({&loop, 1});
  Block copy = {loop};
  drop_last_branches(copy);
  return dc::is_plain(copy);
}

void defer_stops(ir::Program& program, ir::Diagnostics& remarks) {
  dc::Solver solver;
  for (ir::Procedure& procedure : program.procedures)
    procedure.body = StopFinder{program, procedure, remarks, solver}.run(procedure.body, nullptr);
}

}  // namespace sf95c::xform
