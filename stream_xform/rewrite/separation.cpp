#include "stream_xform/rewrite/separation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "dc_matrix/ties.h"
#include "stream_xform/body/large_terms.h"
#include "stream_xform/rewrite/rewrite_profit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using StmtSet = std::set<const Stmt*>;

/// The assignments in `kept`, with the IFs around them and all jumps.
Block only(ir::Statements block, const StmtSet& kept) {
  Block result;
  for (const Stmt& stmt : block) {
    if (const auto* test = stmt.as<ir::If>()) {
      ir::If copy{test->condition, only(test->then_body, kept), only(test->else_body, kept)};
      if (!copy.then_body.empty() || !copy.else_body.empty())
        result.push_back({std::move(copy), stmt.location, stmt.is_added});
    } else if (stmt.as<ir::Assign>() == nullptr || kept.contains(&stmt)) {
      result.push_back(stmt);
    }
  }
  return result;
}

std::vector<const Stmt*> assignments_in(ir::Statements statements) {
  std::vector<const Stmt*> found;
  ir::for_each_stmt(statements, [&](const Stmt& stmt) {
    if (stmt.as<ir::Assign>() != nullptr) found.push_back(&stmt);
  });
  return found;
}

class Separator {
 public:
  Separator(const Stmt& source, Probe& probe, ir::Procedure& procedure)
      : source_(source),
        loop_(*source.as<ir::Do>()),
        probe_(probe),
        program_(probe.program()),
        procedure_(procedure),
        changes_(program_, loop_.body),
        assignments_(assignments_in(loop_.body)) {}

  /// Nothing unless the clusters can run all the loops, and not the source.
  Block run() {
    std::vector<StmtSet> rounds = find_rounds();
    const auto is_needed = [&](const Expr& home) {
      return (has_skipped_ && home == has_skipped_) ||
             probe_.liveness().is_live_after(source_, home.variable());
    };
    if (rounds.empty() || !changes_.is_invariant(loop_.first + loop_.last + loop_.step) ||
        !probe_.obstacle_to(source_, is_needed))
      return {};
    const bool sums_go_first = !real_sums_.empty() && order_of(slice_of(real_sums_)).value_or(false);
    if (sums_go_first) rounds.push_back(first_of_real_sums_);
    Block start;
    ir::Builder code(program_, start, source_.location);
    if (!real_sums_.empty())
      code.assign(has_skipped_ = code.temporary("skipped", ir::Type::i32), ir::integer(0));

    StmtSet rest(assignments_.begin(), assignments_.end());
    for (const StmtSet& round : rounds)
      std::erase_if(rest, [&](const Stmt* each) { return round.contains(each); });
    Block loops = {streamed_loop_with(rest)};
    std::ptrdiff_t place_of_rest = 0;
    for (StmtSet round : rounds) {
      Stmt loop = streamed_loop_with(slice_of(round));
      round.insert(real_sums_.begin(), real_sums_.end());  // whose large terms come after it
      const std::optional<bool> goes_first = order_of(slice_of(round));
      if (!goes_first) return {};
      loops.insert(*goes_first ? loops.begin() : loops.end(), std::move(loop));
      place_of_rest += *goes_first ? 1 : 0;
    }
    const auto fails = [&](const Stmt& loop) { return probe_.obstacle_to(loop, is_needed).has_value(); };
    if (std::ranges::any_of(loops, fails)) return {};
    if (has_skipped_)
      loops.insert(sums_go_first ? loops.begin() + place_of_rest : loops.end(), add_large_terms());
    loops.insert(loops.begin(), start.begin(), start.end());
    return loops;
  }

 private:
  static const Expr& target(const Stmt* stmt) { return stmt->as<ir::Assign>()->target; }

  bool is_indexed(const Expr& element) const {
    bool found = false;
    for (const Expr& subscript : element.operands()) {
      ir::for_each_node(subscript, [&](const Expr& node) {
        found = found ||
                (node.is_element() ? ir::depends_on(program_, node, loop_.counter.variable())
                                   : node.kind() == Expr::Kind::read && changes_.changes(node.variable()));
      });
    }
    return found;
  }

  /// Whether they all accumulate in one way, and nothing else touches their array.
  bool commute(const std::vector<const Stmt*>& updates) const {
    const Expr& first = target(updates.front());
    const auto op_of = [](const Stmt* stmt) {
      return accumulation(stmt->as<ir::Assign>()->value, target(stmt));
    };
    const std::optional<Op> op = op_of(updates.front());
    if (!op || (probe_.strict_fp() && isa::is_real(first.type())) ||
        std::ranges::count(updates, op, op_of) < std::ssize(updates))
      return false;
    const ir::Changes written(program_, {updates.front(), 1});
    std::size_t uses = 0;
    ir::for_each_use(program_, loop_.body, [&](const Expr& node) {
      if (node.kind() == Expr::Kind::read && written.changes(node.variable())) ++uses;
    });
    return uses == 2 * updates.size();
  }

  /// The second update of each array, then the third, and so on.
  std::vector<StmtSet> find_rounds() {
    std::map<ir::VariableId, std::vector<const Stmt*>> writes;
    for (const Stmt* stmt : assignments_) {
      if (target(stmt).is_element()) writes[target(stmt).variable()].push_back(stmt);
    }
    std::vector<StmtSet> rounds;
    for (const auto& [array, updates] : writes) {
      if (updates.size() < 2 ||
          std::ranges::none_of(updates, [&](const Stmt* each) { return is_indexed(target(each)); }) ||
          !commute(updates))
        continue;
      accumulated_.insert(array);
      if (is_real_sum(*updates.front())) {
        summed_.insert(array);
        real_sums_.insert(updates.begin(), updates.end());
        first_of_real_sums_.insert(updates.front());
      }
      rounds.resize(std::max(rounds.size(), updates.size() - 1));
      for (std::size_t number = 1; number < updates.size(); ++number)
        rounds[number - 1].insert(updates[number]);
    }
    return rounds;
  }

  /// With every assignment of the scalars that they need.
  StmtSet slice_of(StmtSet slice) const {
    for (std::size_t size = 0; size != slice.size();) {
      size = slice.size();
      std::set<ir::VariableId> used;
      ir::for_each_use(program_, only(loop_.body, slice), [&](const Expr& node) {
        if (node.kind() == Expr::Kind::read && !node.is_element()) used.insert(node.variable());
      });
      for (const Stmt* stmt : assignments_) {
        if (used.contains(target(stmt).variable())) slice.insert(stmt);
      }
    }
    return slice;
  }

  /// Whether the slice's loop must go before that of the rest, to read what the source did. Nothing if
  /// neither order does that.
  std::optional<bool> order_of(const StmtSet& slice) const {
    const Block body = only(loop_.body, slice);
    for (const ir::VariableId id : ir::exposed_scalars(program_, body)) {
      if (changes_.changes(id)) return std::nullopt;
    }
    // The slice reads in its own statements, and in the tests around those.
    const auto is_in_slice = [&](const dc::Reference& each) {
      return !each.is_write && !only({each.statement, 1}, slice).empty();
    };
    const auto is_in_rest = [&](const dc::Reference& each) {
      return each.is_write && !slice.contains(each.statement) &&
             !accumulated_.contains(each.element.variable());
    };
    dc::Ties ties(program_, source_, 1, probe_.solver());
    const bool reads_old = ties.any(
        {0, 1, true}, [&](const dc::Tie& tie) { return is_in_rest(tie.later) && is_in_slice(tie.earlier); });
    const bool reads_new = ties.any(
        {0, 1, true}, [&](const dc::Tie& tie) { return is_in_rest(tie.earlier) && is_in_slice(tie.later); });
    return reads_old && reads_new ? std::nullopt : std::optional(reads_old);
  }

  Stmt loop_with(const StmtSet& kept) {
    return {ir::Do{loop_.counter, loop_.first, loop_.last, loop_.step,
                   ir::copy_of(only(loop_.body, kept), procedure_)},
            source_.location};
  }

  Stmt streamed_loop_with(const StmtSet& kept) {
    Stmt loop = loop_with(kept);
    skip_large_terms(std::get<ir::Do>(loop.what).body, summed_, has_skipped_);
    return loop;
  }

  Stmt add_large_terms() {
    Stmt loop = loop_with(slice_of(real_sums_));
    skip_small_terms(std::get<ir::Do>(loop.what).body, summed_);
    return if_skipped(has_skipped_, {std::move(loop)}, source_.location);
  }

  const Stmt& source_;
  const ir::Do& loop_;
  Probe& probe_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::Changes changes_;
  std::vector<const Stmt*> assignments_;
  std::set<ir::VariableId> accumulated_;
  std::set<ir::VariableId> summed_;  ///< Those of them that are real sums.
  StmtSet real_sums_;                ///< Their updates.
  StmtSet first_of_real_sums_;
  Expr has_skipped_;
};

void separate_in(Block& block, Probe& probe, ir::Procedure& procedure, ir::Diagnostics& remarks) {
  for (Stmt& stmt : block) {
    const auto* test = stmt.as<ir::If>();
    if ((test != nullptr && test->is_fallback) ||
        (ir::is_loop(stmt) && probe.program().directive(ir::Directive::Kind::host, stmt) != nullptr))
      continue;
    const auto* loop = stmt.as<ir::Do>();
    if (loop == nullptr || !dc::is_innermost(stmt)) {
      for (Block* inner : ir::blocks_of(stmt)) separate_in(*inner, probe, procedure, remarks);
      continue;
    }
    const double saving = 1 + saving_per_trip({&stmt, 1}, 0, probe.program(), probe.machine(), false);
    if (!dc::is_plain({&stmt, 1}) || !ir::is_closed(loop->body) || saving <= 0) continue;
    Block loops = Separator(stmt, probe, procedure).run();
    const auto count = std::ranges::count_if(loops, ir::is_loop);
    const std::int64_t least =
        std::llround(std::ceil(static_cast<double>(count) * plan::thresholds::instructions_for_an_update *
                               probe.machine().host.cycles_per_instruction / saving));
    const Expr pays = ir::combine(Op::greater_equal, ir::trip_count(loop->first, loop->last, loop->step),
                                  ir::integer(least, ir::Type::i64));
    if (loops.empty() || pays.integer() == 0) continue;
    remarks.add({ir::Severity::remark,
                 stmt.location,
                 fmt::format("this loop becomes {}, each with one update of an array", count),
                 {fmt::format("with fewer than {} iterations it runs on the host", least)}});
    stmt = {ir::If{pays, std::move(loops), {stmt}, true}, stmt.location};
  }
}

}  // namespace

void separate_updates(Probe& probe, ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : probe.program().procedures)
    separate_in(procedure.body, probe, procedure, remarks);
}

}  // namespace sf95c::xform
