#include "stream_xform/rewrite/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

/// The integer scalars whose values are known at one point.
class Constants {
 public:
  explicit Constants(const ir::Program& program) : program_(&program) {}

  Expr in(const Expr& expr) const {
    return ir::rewrite(expr, [&](const Expr& node) {
      const auto found = node.is_read() ? values_.find(node.variable()) : values_.end();
      return found != values_.end() ? found->second : node;
    });
  }

  void pass(const Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    const Expr value = assign != nullptr && !isa::is_real(assign->value.type()) ? in(assign->value) : Expr{};
    forget(stmt);
    if (value && value.is_constant() && !assign->target.is_element() &&
        !program_->variables[assign->target.variable()].has_aliases)
      values_[assign->target.variable()] = value;
  }

  void forget(const Stmt& stmt) {
    if (stmt.as<ir::Label>() != nullptr) values_.clear();
    if (values_.empty()) return;
    const ir::Changes changes(*program_, {&stmt, 1});
    std::erase_if(values_,
                  [&](const auto& each) { return !changes.is_invariant(program_->scalar(each.first)); });
  }

 private:
  const ir::Program* program_;
  std::map<ir::VariableId, Expr> values_;
};

/// Runs the scalar work of one loop.
class StageRunner {
 public:
  StageRunner(const Stmt& loop, const Stmt* next, Constants known, ir::Procedure& procedure)
      : loop_(loop),
        end_(next != nullptr ? next->as<ir::Label>() : nullptr),
        known_(std::move(known)),
        procedure_(procedure) {}

  Block unrolled;
  std::int64_t stages = 0;

  /// Whether the loop ends after a few stages, which differ as no affine loops do.
  bool run() {
    const auto* counted = loop_.as<ir::Do>();
    const Expr first = counted != nullptr ? known_.in(counted->first) : Expr{};
    const Expr step = counted != nullptr ? known_.in(counted->step) : Expr{};
    std::optional<std::int64_t> trips;
    if (counted != nullptr) {
      trips = ir::trip_count(first, known_.in(counted->last), step).integer();
      if (!trips || !first.is_constant() || *trips > plan::thresholds::most_unrolled_stages) return false;
    }
    for (Outcome outcome = Outcome::goes_on; outcome == Outcome::goes_on;) {
      if (counted != nullptr) {
        const Expr value = first + step * ir::integer(stages, first.type());
        known_.pass(unrolled.emplace_back(Stmt{ir::Assign{counted->counter, value}, loop_.location, true}));
      }
      outcome = stages == trips ? Outcome::ends : take_stage();
      if (outcome == Outcome::is_unknown || stages > plan::thresholds::most_unrolled_stages) return false;
    }
    return std::ranges::any_of(shapes_, [](const auto& each) { return is_curved(each.second); });
  }

 private:
  enum class Outcome { goes_on, ends, is_unknown };

  /// No two steps in a row are equal, which rules out blocks of which only the last is shorter.
  static bool is_curved(const std::vector<std::int64_t>& values) {
    for (std::size_t at = 2; at < values.size(); ++at) {
      if (values[at] - values[at - 1] == values[at - 1] - values[at - 2]) return false;
    }
    return values.size() > 3;
  }

  /// The condition under which the statement leaves the loop, if that is all that it does.
  Expr exit_of(const Stmt& stmt) const {
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr || end_ == nullptr || test->then_body.size() + test->else_body.size() != 1) return {};
    const auto* jump = (test->then_body.empty() ? test->else_body : test->then_body).front().as<ir::Jump>();
    if (jump == nullptr || jump->target != end_->id) return {};
    return test->then_body.empty() ? ir::logical_not(test->condition) : test->condition;
  }

  Outcome take_stage() {
    Block stage;
    Outcome outcome = Outcome::goes_on;
    for (const Stmt& stmt : ir::body_of(loop_)) {
      if (const Expr exit = exit_of(stmt)) {
        const std::optional<std::int64_t> leaves = known_.in(exit).integer();
        if (!leaves) return Outcome::is_unknown;
        if (*leaves == 0) continue;
        outcome = Outcome::ends;
        break;
      }
      if (!dc::is_plain({&stmt, 1})) return Outcome::is_unknown;
      if (stmt.as<ir::Label>() != nullptr) continue;  // no jump goes there, since the others are closed
      known_.pass(stage.emplace_back(stmt));
      note_shapes(stmt);
    }
    stages += stage.empty() ? 0 : 1;
    std::ranges::move(ir::copy_of(stage, procedure_), std::back_inserter(unrolled));
    return stage.empty() && outcome == Outcome::goes_on ? Outcome::is_unknown : outcome;
  }

  void note_shapes(const Stmt& stmt) {
    ir::for_each_stmt({&stmt, 1}, [&](const Stmt& each) {
      const auto* inner = each.as<ir::Do>();
      if (inner == nullptr) return;
      if (const auto span = ir::constant_difference(known_.in(inner->last), known_.in(inner->first)))
        shapes_[{inner, false}].push_back(*span);
      if (const auto step = known_.in(inner->step).integer()) shapes_[{inner, true}].push_back(*step);
    });
  }

  const Stmt& loop_;
  const ir::Label* end_;
  Constants known_;
  ir::Procedure& procedure_;
  /// For each inner loop its spans, or its steps, from stage to stage.
  std::map<std::pair<const ir::Do*, bool>, std::vector<std::int64_t>> shapes_;
};

struct StageUnroller {
  const ir::Program& program;
  ir::Procedure& procedure;
  ir::Diagnostics& remarks;
  bool has_unrolled = false;

  bool may_have_stages(const Stmt& stmt) const {
    const auto is_directed = [&](const Stmt& each) { return program.is_directed(each); };
    return ir::is_loop(stmt) && !stmt.is_added && !dc::is_innermost(stmt) &&
           ir::count_statements({&stmt, 1}) <= plan::thresholds::largest_stage &&
           ir::find_stmt({&stmt, 1}, is_directed) == nullptr;
  }

  void run(Block& block, Constants known) {
    Block result;
    for (std::size_t at = 0; at < block.size(); ++at) {
      Stmt& stmt = block[at];
      StageRunner runner(stmt, at + 1 < block.size() ? &block[at + 1] : nullptr, known, procedure);
      const bool has_stages = may_have_stages(stmt) && runner.run();
      known.pass(stmt);
      if (has_stages) {
        has_unrolled = true;
        std::ranges::move(runner.unrolled, std::back_inserter(result));
        remarks.add({ir::Severity::remark,
                     stmt.location,
                     fmt::format("a loop of {} stages is unrolled here", runner.stages),
                     {"the loops inside it then have constant bounds and strides"}});
        continue;
      }
      for (Block* inner : ir::blocks_of(stmt)) run(*inner, known);
      result.push_back(std::move(stmt));
    }
    block = std::move(result);
  }
};

}  // namespace

bool unroll_stages(ir::Program& program, ir::Diagnostics& remarks) {
  bool has_unrolled = false;
  for (ir::Procedure& procedure : program.procedures) {
    StageUnroller unroller{program, procedure, remarks};
    unroller.run(procedure.body, Constants(program));
    has_unrolled = has_unrolled || unroller.has_unrolled;
  }
  return has_unrolled;
}

}  // namespace sf95c::xform
