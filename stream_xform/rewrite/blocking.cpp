#include "stream_xform/rewrite/blocking.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/components.h"
#include "dc_matrix/legality.h"
#include "dc_matrix/ties.h"
#include "stream_xform/fine/nest.h"
#include "stream_xform/fine/triangles.h"
#include "stream_xform/rewrite/block_parts.h"
#include "stream_xform/rewrite/block_scalars.h"
#include "stream_xform/rewrite/corners.h"
#include "stream_xform/rewrite/panels.h"
#include "stream_xform/rewrite/pivots.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/snapshots.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;
using Scalars = std::set<ir::VariableId>;
namespace limits = plan::thresholds;

/// The statements of a component, in their loops.
Block only(const dc::Component& component, ir::Statements block) {
  Block result;
  for (const Stmt& stmt : block) {
    if (std::ranges::count(component.statements, &stmt) > 0) result.push_back(stmt);
    Block body = ir::is_loop(stmt) ? only(component, ir::body_of(stmt)) : Block{};
    if (!body.empty()) std::get<ir::Do>(result.emplace_back(stmt).what).body = std::move(body);
  }
  return result;
}

/// The loop over the blocks, with the loops in it cut.
class BlockDistributor {
 public:
  BlockDistributor(const Stmt& around, const dc::Ranges& ranges, ir::Program& program, dc::Solver& solver)
      : program_(program), solver_(solver), ranges_(ranges), around_(around) {
    dc::Nest nest = {&around_};
    find_long_loops(ir::body_of(around_), nest, {});
  }

  std::set<const Stmt*> long_loops() const {
    std::set<const Stmt*> all;
    for (const auto& each : long_loops_) all.insert(each.second.begin(), each.second.end());
    return all;
  }

  /// Nothing unless that pays.
  std::optional<Stmt> run(const Scalars& read_later, ScratchArrays& arrays) {
    if (most_long_loops_ == 0) return std::nullopt;
    Block body;
    for (const dc::Component& each : dc::components_of(program_, around_, read_later, solver_)) {
      const Stmt nest = only(each, ir::body_of(around_)).front();
      const dc::Nest& long_loops = long_loops_.at(each.statements.front());
      const auto is_heavy = [&](const Stmt* stmt) { return long_loops_.at(stmt).size() == most_long_loops_; };
      const auto has_one = [&](const Stmt* stmt) { return long_loops_.at(stmt).size() == 1; };
      if (std::ranges::any_of(each.statements, is_heavy) && (each.shares_a_scalar || !is_a_product(nest)))
        return std::nullopt;
      // The search orders the loops of a product by itself.
      const bool is_panel =
          !each.shares_a_scalar && std::ranges::all_of(each.statements, has_one) && !is_a_product(nest);
      std::optional<Block> lines =
          is_panel ? line_by_line(nest, *long_loops.front(), arrays, program_, solver_) : std::nullopt;
      std::ranges::move(std::move(lines).value_or(Block{nest}), std::back_inserter(body));
    }
    Stmt result = around_;
    std::get<ir::Do>(result.what).body = std::move(body);
    return result;
  }

 private:
  void find_long_loops(const Block& block, dc::Nest& nest, const dc::Nest& long_loops) {
    for (const Stmt& stmt : block) {
      if (!ir::is_loop(stmt)) {
        long_loops_[&stmt] = long_loops;
        most_long_loops_ = std::max(most_long_loops_, long_loops.size());
        continue;
      }
      nest.push_back(&stmt);
      dc::Nest longer = long_loops;
      if (!ranges_.is_shorter_than(nest, 2 * limits::pivots_in_a_block)) longer.push_back(&stmt);
      find_long_loops(ir::body_of(stmt), nest, longer);
      nest.pop_back();
    }
  }

  /// A perfect nest whose loops are the same for each pivot, and which uses some elements for all of them.
  bool is_a_product(const Stmt& nest) const {
    const dc::Nest loops = dc::perfect_loops(nest);
    const ir::VariableId pivot = nest.as<ir::Do>()->counter.variable();
    const auto moves = [&](const Expr& each) { return ir::depends_on(program_, each, pivot); };
    const auto is_steady = [&](const Stmt* loop) {
      return std::ranges::none_of(ir::inputs_of(*loop), moves);
    };
    return dc::is_innermost(*loops.back()) && std::ranges::all_of(loops, is_steady) &&
           !std::ranges::all_of(dc::region_of(program_, {&nest, 1}).references, moves,
                                &dc::Reference::element);
  }

  ir::Program& program_;
  dc::Solver& solver_;
  const dc::Ranges& ranges_;
  const Stmt& around_;
  std::map<const Stmt*, dc::Nest> long_loops_;  ///< Around each statement that is no loop.
  std::size_t most_long_loops_ = 0;
};

Block with_fast_corners(const Block& block, ir::Program& program) {
  return with_replacements(block, [&](ir::Statements rest) -> std::optional<Replacement> {
    if (!counts_blocks(rest.front())) return std::nullopt;
    Stmt loop = rest.front();
    std::get<ir::Do>(loop.what).body = with_corners_in_scalars(ir::body_of(loop), program);
    return Replacement{{std::move(loop)}};
  });
}

std::optional<Block> blocks_if_faster(const ir::If& forms, Probe& probe) {
  const double cycles = cycles_per_trip(forms.then_body, true, probe) / limits::pivots_in_a_block;
  if (cycles * limits::least_gain_by_blocking > cycles_per_trip(forms.else_body, false, probe))
    return std::nullopt;
  return with_fast_corners(forms.then_body, probe.program());
}

class Blocker {
 public:
  Blocker(ir::Program& program, const ir::Liveness& liveness, std::vector<Trial>& trials)
      : program_(program), liveness_(liveness), trials_(trials) {}

  Block run(ir::Statements block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& stmt = rest.front();
      if (trial_of(stmt, trials_) != nullptr) return Replacement{{stmt}};
      if (stmt.as<ir::Do>() == nullptr || dc::is_innermost(stmt)) return std::nullopt;
      around_.push_back(&stmt);
      std::optional<Block> result = is_regular(stmt) ? in_blocks(stmt) : std::nullopt;
      if (!result) std::get<ir::Do>(result.emplace(Block{stmt}).front().what).body = run(ir::body_of(stmt));
      around_.pop_back();
      return Replacement{std::move(*result)};
    });
  }

 private:
  /// A loop that is independent, but perhaps for one iteration, is better spread over the clusters.
  bool may_pay(const Stmt& loop) {
    const auto is_independent = [&](const Stmt* each) {
      return dc::is_independent(*each, program_, solver_) || pivot_of(*each, program_, solver_);
    };
    return room_for_trips(loop, program_) >= limits::fewest_blocked_pivots &&
           !dc::Ties(program_, loop, 1, solver_).second_name() &&
           std::ranges::none_of(around_, is_independent);
  }

  Stmt with_sections_in_place(const Stmt& loop) const {
    Stmt copy = loop;
    shift_sections(std::get<ir::Do>(copy.what).body, ir::Changes(program_, {&loop, 1}));
    return copy;
  }

  void shift_sections(Block& block, const ir::Changes& changes) const {
    for (Stmt& stmt : block) {
      auto* loop = std::get_if<ir::Do>(&stmt.what);
      if (loop == nullptr) continue;
      if (program_.variables[loop->counter.variable()].is_temporary)
        count_subscripts(*loop, changes, program_);
      shift_sections(loop->body, changes);
    }
  }

  /// It has only assignments, IFs around those, and counted loops whose bounds depend on the counters alone.
  bool is_regular(const Stmt& loop) const {
    const ir::Changes changes(program_, {&loop, 1});
    const auto is_known = [&](const Expr& bound, const dc::Nest& nest) {
      Expr rest = bound;
      for (const Stmt* outer : std::span(nest).first(nest.size() - 1))
        rest = ir::with_value(rest, outer->as<ir::Do>()->counter, ir::integer(1));
      return changes.is_invariant(rest) && changes.is_invariant(ir::is_safe(bound, program_));
    };
    const auto is_odd = [&](const Stmt& stmt) {
      const auto* own = stmt.as<ir::Do>();
      if (program_.is_directed(stmt)) return true;
      if (stmt.as<ir::If>() != nullptr) return ir::find_stmt({&stmt, 1}, ir::is_loop) != nullptr;
      if (own == nullptr) return stmt.as<ir::Assign>() == nullptr;
      return std::abs(own->step.integer().value_or(0)) != 1 || own->counter.type() != ir::Type::i32 ||
             (&stmt != &loop && liveness_.is_live_after(stmt, own->counter.variable()));
    };
    if (ir::count_statements({&loop, 1}) > limits::largest_body_around_a_pivot ||
        ir::find_stmt({&loop, 1}, is_odd) != nullptr)
      return false;
    return std::ranges::all_of(dc::region_of(program_, {&loop, 1}).nests, [&](const dc::Nest& nest) {
      const ir::Do& own = *nest.back()->as<ir::Do>();
      return nest.size() <= limits::deepest_blocked_nest && is_known(own.first, nest) &&
             is_known(own.last, nest);
    });
  }

  static Expr trips_of(const ir::Do& loop) {
    return ir::tidy(ir::trip_count(loop.first, loop.last, loop.step));
  }

  /// The blocks evaluate the bounds of inner loops that the source may never reach.
  Expr condition_for(const Stmt& loop, const ir::Do& range) const {
    std::vector<Expr> tests;
    ir::for_each_stmt(ir::body_of(loop), [&](const Stmt& stmt) {
      for (const Expr& bound : ir::is_loop(stmt) ? ir::inputs_of(stmt) : std::vector<Expr>{})
        tests.push_back(ir::is_safe(bound, program_));
    });
    tests.push_back(
        ir::combine(ir::Op::greater_equal, trips_of(range), ir::wide(limits::fewest_blocked_pivots)));
    return ir::all_of(tests);
  }

  /// As the loops are, or else with copies of what the long ones read. Those add to the condition.
  std::optional<Stmt> distributed(const Stmt& uncut, const Scalars& read_later, ScratchArrays& arrays,
                                  Expr& condition) {
    const ir::Changes changes(program_, {&uncut, 1});
    const dc::Ranges ranges(changes, solver_);
    const Stmt cut = cut_at_the_block(uncut, ranges, program_);
    BlockDistributor plain(cut, ranges, program_, solver_);
    if (std::optional<Stmt> blocks = plain.run(read_later, arrays)) return blocks;
    const std::optional<Snapshots> copied =
        with_snapshots(cut, plain.long_loops(), arrays, program_, solver_);
    if (!copied) return std::nullopt;
    condition = ir::both(condition, copied->condition);
    return BlockDistributor(copied->around, ranges, program_, solver_).run(read_later, arrays);
  }

  std::optional<Block> in_blocks(const Stmt& stmt) {
    const ir::Do& loop = *stmt.as<ir::Do>();
    const Stmt in_place = with_sections_in_place(stmt);
    const ir::Changes changes(program_, {&stmt, 1});
    const ir::Do range{loop.counter, loop.first, last_inner_pivot(in_place, {changes, solver_}, program_),
                       loop.step};
    Expr condition = range.last ? condition_for(stmt, range) : ir::integer(0);
    if (condition.integer() == 0 || !may_pay(stmt)) return std::nullopt;
    const Expr size = ir::integer(limits::pivots_in_a_block);
    const Expr span = loop.step * ir::integer(limits::pivots_in_a_block - 1);
    Scalars read_later = ir::assigned_scalars(loop.body);
    std::erase_if(read_later, [&](ir::VariableId id) { return !liveness_.is_live_after(stmt, id); });

    Block result;
    ir::Builder code(program_, result, stmt.location);
    const Expr start = code.temporary(program_.variables[loop.counter.variable()].name + "0", ir::Type::i32);
    ScratchArrays arrays(program_, stmt.location);
    Stmt pivots{ir::Do{loop.counter, start, ir::tidy(start + span), loop.step,
                       with_block_scalars(in_place, ir::tidy((loop.counter - start) * loop.step),
                                          limits::pivots_in_a_block, read_later, arrays, program_)},
                stmt.location, stmt.is_added};
    const Stmt uncut{ir::Do{start,
                            loop.first,
                            dc::shifted(range.last, ir::integer(0) - span),
                            loop.step * size,
                            {std::move(pivots)}},
                     stmt.location, true};
    const std::optional<Stmt> blocks = distributed(uncut, read_later, arrays, condition);
    if (!blocks) return std::nullopt;

    // The loop of the source takes the pivots that are left.
    ir::Do rest = loop;
    const bool is_sure = condition.is_constant() && trips_of(range).is_constant() && !arrays.may_lack_room();
    rest.first =
        is_sure ? ir::tidy(loop.first + ir::convert(trips_of(range) / size * size, ir::Type::i32) * loop.step)
                : start;
    if (!is_sure) code.assign(start, loop.first);
    std::ranges::move(arrays.around({*blocks}, {}, condition), std::back_inserter(result));
    if (trips_of(rest).integer() == 0) {
      code.assign(loop.counter, rest.first);
    } else {
      result.push_back({std::move(rest), stmt.location, stmt.is_added});
    }
    const Expr marker = code.temporary("in_blocks", ir::Type::i32);
    trials_.push_back({marker.variable(),
                       blocks_if_faster,
                       {ir::Severity::remark,
                        stmt.location,
                        fmt::format("this loop runs in blocks of {} iterations", limits::pivots_in_a_block),
                        {"the loops inside it are cut at the block, and their long parts serve all its "
                         "iterations at once"}}});
    return Block{{ir::If{marker, std::move(result), {stmt}}, stmt.location, true}};
  }

  ir::Program& program_;
  const ir::Liveness& liveness_;
  std::vector<Trial>& trials_;
  dc::Solver solver_;
  dc::Nest around_;  ///< The present loop is the last.
};

}  // namespace

void block_pivots(ir::Program& program, std::vector<Trial>& trials) {
  const ir::Liveness liveness(program);
  Blocker blocker(program, liveness, trials);
  for (ir::Procedure& procedure : program.procedures) procedure.body = blocker.run(procedure.body);
}

}  // namespace sf95c::xform
