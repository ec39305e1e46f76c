#include "stream_xform/rewrite/stops.h"

#include <algorithm>
#include <limits>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/legality.h"
#include "stream_xform/body/large_terms.h"
#include "stream_xform/rewrite/replacement.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr std::int64_t no_stop = std::numeric_limits<std::int32_t>::max();

bool stops(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine >= isa::Routine::stop && call->routine <= isa::Routine::exit;
}

/// Whether it stops the program, after no more than some messages.
bool is_last_branch(const Block& branch) {
  const auto is_simple = [](const Stmt& each) {
    return each.as<ir::CallRoutine>() != nullptr || each.as<ir::Assign>() != nullptr;
  };
  return !branch.empty() && stops(branch.back()) && std::ranges::all_of(branch, is_simple);
}

class StopMover {
 public:
  StopMover(const Stmt& source, ir::Program& program, ir::Procedure& procedure)
      : source_(source),
        program_(program),
        procedure_(procedure),
        changes_(program, {&source, 1}),
        nest_(source) {}

  std::optional<Block> run(dc::Solver& solver) {
    Block result;
    ir::Builder code(program_, result, source_.location);
    first_ = code.temporary("first_stop", ir::Type::i32);
    code_ = code.temporary("stop", ir::Type::i32);
    for (const Expr& each : {first_, code_}) program_.variables[each.variable()].meaning = "the first STOP";
    Block& body = numbered_loops();
    take_branches(body);
    if (loops_.empty() || branches_.empty() || !dc::is_plain({&nest_, 1}) || !branches_can_wait() ||
        carries_a_scalar())
      return std::nullopt;
    const Expr condition = is_harmless();
    dc::Matrix matrix(program_, dc::region_of(program_, {&source_, 1}), solver);
    if (condition.integer() == 0 || !dc::check_independence(source_, matrix)) return std::nullopt;

    body.insert(body.begin(), added(ir::Assign{code_, ir::integer(0)}));
    body.push_back(added(ir::If{code_, {added(ir::Assign{first_, ir::combine(Op::min, first_, key())})}}));
    code.assign(first_, ir::integer(no_stop));
    result.push_back(std::move(nest_));
    code.add(ir::If{ir::combine(Op::not_equal, first_, ir::integer(no_stop)), stop_at_key()});
    if (condition.is_constant()) return result;
    return Block{added(ir::If{.condition = condition,
                              .then_body = std::move(result),
                              .else_body = ir::copy_of({&source_, 1}, procedure_),
                              .is_nearly_sure = true})};
  }

 private:
  template <class What>
  Stmt added(What what) const {
    return {std::move(what), source_.location, true};
  }

  static Expr trips_of(const ir::Do& loop) {
    return ir::tidy(ir::trip_count(loop.first, loop.last, loop.step));
  }

  Expr codes() const { return ir::integer(std::ssize(branches_) + 1); }

  /// Finds the perfectly nested loops whose iterations the key counts, and gives their body.
  Block& numbered_loops() {
    Block* body = ir::blocks_of(nest_).front();
    for (Stmt* stmt = &nest_; stmt != nullptr; stmt = body->size() == 1 ? &body->front() : nullptr) {
      auto* loop = std::get_if<ir::Do>(&stmt->what);
      if (loop == nullptr || std::abs(loop->step.integer().value_or(0)) != 1 ||
          loop->counter.type() != ir::Type::i32 || !changes_.is_invariant(loop->first) ||
          !changes_.is_invariant(loop->last))
        break;
      loops_.push_back({loop->counter, loop->first, loop->last, loop->step});
      body = &loop->body;
    }
    return *body;
  }

  void take_branches(Block& block) {
    for (Stmt& stmt : block) {
      for (Block* inner : ir::blocks_of(stmt)) {
        if (stmt.as<ir::If>() == nullptr || !is_last_branch(*inner)) {
          take_branches(*inner);
          continue;
        }
        branches_.push_back(std::move(*inner));
        const Expr earliest = ir::select(code_, code_, ir::integer(std::ssize(branches_)));
        *inner = {{ir::Assign{code_, earliest}, stmt.location, true}};
      }
    }
  }

  /// Of what the nest changes, they may read only the counters that the key gives back.
  bool branches_can_wait() const {
    const ir::Changes changes(program_, {&nest_, 1});
    bool can = true;
    for (const Block& branch : branches_) {
      ir::for_each_use(program_, branch, [&](const Expr& node) {
        can = can && (node.variable() == ir::no_variable || !changes.changes(node.variable()) ||
                      std::ranges::count(loops_, node, &ir::Do::counter) > 0);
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
          const Expr end = dc::furthest(each.element.operands()[d], each.nest, side);
          require(end ? ir::can_be_reached(end, array, d, program_) : end);
        }
      }
    }
    Expr keys = ir::convert(codes(), ir::Type::f64);
    for (const ir::Do& loop : loops_) keys = keys * trips_of(loop);
    require(ir::combine(Op::less, keys, ir::real(no_stop, ir::Type::f64)));
    return ir::all_of(tests);
  }

  /// It grows in the order of the source.
  Expr key() const {
    Expr number = ir::integer(0);
    for (const ir::Do& loop : loops_)
      number = number * ir::convert(trips_of(loop), ir::Type::i32) + (loop.counter - loop.first) * loop.step;
    return number * codes() + code_;
  }

  /// The counters get no values, so that the nest need not leave its last ones.
  Block stop_at_key() {
    Block block;
    for (std::size_t number = 0; number < branches_.size(); ++number) {
      Expr iteration = first_ / codes();
      for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop) {
        const Expr trips = ir::combine(Op::max, ir::convert(trips_of(*loop), ir::Type::i32), ir::integer(1));
        ir::substitute(branches_[number], loop->counter,
                       loop->first + ir::combine(Op::remainder, iteration, trips) * loop->step);
        iteration = iteration / trips;
      }
      const Expr is_it = ir::combine(Op::equal, ir::combine(Op::remainder, first_, codes()),
                                     ir::integer(static_cast<std::int64_t>(number) + 1));
      block.push_back(added(ir::If{is_it, branches_[number]}));
    }
    return block;
  }

  const Stmt& source_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::Changes changes_;
  Stmt nest_;                  ///< Without the branches.
  std::vector<ir::Do> loops_;  ///< Without their bodies.
  std::vector<Block> branches_;
  Expr first_;  ///< The least key so far.
  Expr code_;   ///< The number of the first branch that an iteration takes, from 1.
};

}  // namespace

void defer_stops(ir::Program& program, ir::Diagnostics& remarks) {
  dc::Solver solver;
  for (ir::Procedure& procedure : program.procedures) {
    // A single loop is a search, whose strips end soon after its STOP.
    procedure.body =
        with_replacements(procedure.body, [&](ir::Statements rest) -> std::optional<Replacement> {
          const Stmt& loop = rest.front();
          if (loop.as<ir::Do>() == nullptr || dc::is_innermost(loop) ||
              ir::find_stmt({&loop, 1}, stops) == nullptr)
            return std::nullopt;
          std::optional<Block> deferred = StopMover(loop, program, procedure).run(solver);
          if (!deferred) return std::nullopt;
          remarks.add({ir::Severity::remark,
                       loop.location,
                       "a STOP in this nest waits until the nest has ended",
                       {"its iterations only note the first that they reach"}});
          return Replacement{std::move(*deferred)};
        });
  }
}

}  // namespace sf95c::xform
