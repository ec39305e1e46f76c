#include "stream_xform/rewrite/tallies.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/legality.h"
#include "stream_xform/body/large_terms.h"
#include "stream_xform/directives.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

/// The scalars that one iteration may take from the one before, other than to accumulate into them.
std::set<ir::VariableId> recurrences_of(const Block& body, const ir::Program& program) {
  const std::set<ir::VariableId> exposed = ir::exposed_scalars(program, body);
  std::set<ir::VariableId> found;
  ir::for_each_stmt(body, [&](const Stmt& each) {
    const auto* assign = each.as<ir::Assign>();
    if (assign != nullptr && !assign->target.is_element() && exposed.contains(assign->target.variable()) &&
        !accumulation(assign->value, assign->target))
      found.insert(assign->target.variable());
  });
  return found;
}

class TallyMover {
 public:
  TallyMover(const Stmt& source, ir::Program& program, ir::Procedure& procedure)
      : source_(source), program_(program), procedure_(procedure), arrays_(program, source.location) {
    ir::for_each_use(program, {&source, 1}, [&](const Expr& node) { ++uses_[node.variable()]; });
  }

  std::vector<std::string> names;

  std::optional<Block> run(dc::Solver& solver) {
    const auto is_updated_once = [&](const Stmt& each) {
      return each.as<ir::Assign>() != nullptr && term_of(*each.as<ir::Assign>()) >= 0 &&
             uses_.at(ir::target_of(each).variable()) == 2;
    };
    if (ir::find_stmt({&source_, 1}, is_updated_once) == nullptr ||
        !recurrences_of(ir::body_of(source_), program_).empty())
      return std::nullopt;
    Block nest = ir::copy_of({&source_, 1}, procedure_);
    Block with_holes = nest;
    dc::Nest around;
    move_from(with_holes, around, false);
    if (tallied_.empty() || !dc::is_independent(with_holes.front(), program_, solver)) return std::nullopt;
    tallied_.clear();
    move_from(nest, around, true);
    std::ranges::move(afterwards_, std::back_inserter(nest));
    return arrays_.around(std::move(nest), ir::copy_of({&source_, 1}, procedure_), ir::all_of(tests_));
  }

 private:
  /// The operand that is not the element itself.
  static int term_of(const ir::Assign& assign) {
    if (!assign.target.is_element() || !accumulation(assign.value, assign.target)) return -1;
    const auto own = std::ranges::find(assign.value.operands(), assign.target);
    return own == assign.value.operands().end() ? -1 : own == assign.value.operands().begin() ? 1 : 0;
  }

  bool is_tally(const Stmt& stmt, const dc::Nest& around) const {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr || term_of(*assign) < 0 || around.size() > plan::thresholds::most_expanded_loops)
      return false;
    const ir::VariableId array = assign->target.variable();
    if (uses_.at(array) != 2 || program_.variables[array].has_aliases || changes_.moves(array) ||
        ir::depends_on(program_, assign->target, ir::target_of(source_).variable()) ||
        !can_be_dimensions(program_, around))
      return false;

    // Other nests, such as products, have schedules as they are.
    const Block& body = ir::body_of(*around.back());
    const auto is_worked_out = [&](const Expr& subscript) { return !follows_counters(subscript, around); };
    return dc::is_innermost(*around.back())
               ? !recurrences_of(body, program_).empty() || reads_a_total(*assign, body)
               : std::ranges::any_of(assign->target.operands(), is_worked_out);
  }

  /// Whether its term has a running sum of its own loop.
  bool reads_a_total(const ir::Assign& tally, const Block& body) const {
    const ir::Changes changes(program_, body);
    return std::ranges::any_of(ir::exposed_scalars(program_, body), [&](ir::VariableId id) {
      return changes.changes(id) && ir::depends_on(program_, tally.value, id);
    });
  }

  /// Whether a later nest could compute it again.
  bool follows_counters(const Expr& value, const dc::Nest& around) const {
    const auto counts = [&](const Stmt* loop) { return ir::target_of(*loop) == value; };
    if (std::ranges::any_of(around, counts) || changes_.is_invariant(value)) return true;
    const bool is_steady = value.is_element()
                               ? !changes_.changes(value.variable()) && !changes_.moves(value.variable())
                               : value.kind() == Expr::Kind::operation;
    return is_steady && std::ranges::all_of(value.operands(),
                                            [&](const Expr& each) { return follows_counters(each, around); });
  }

  /// No jump may skip a record.
  void move_from(Block& block, dc::Nest& around, bool records) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const ir::Statements all = block;
      if (!ir::is_closed(all.first(at)) || !ir::is_closed(all.subspan(at, 1)) ||
          !ir::is_closed(all.subspan(at + 1)))
        continue;
      if (block[at].as<ir::Do>() != nullptr) {
        around.push_back(&block[at]);
        move_from(*ir::blocks_of(block[at]).front(), around, records);
        around.pop_back();
        continue;
      }
      Block before;
      Block after;
      take(block[at], around, block[at].as<ir::If>() != nullptr, records, before, after);
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(at) + 1, after.begin(), after.end());
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(at), before.begin(), before.end());
      at += before.size() + after.size();
    }
  }

  /// Under an IF it sets scalars, so that the records are written whichever branch runs.
  void take(Stmt& stmt, const dc::Nest& around, bool is_guarded, bool records, Block& before, Block& after) {
    if (stmt.as<ir::If>() != nullptr) {
      for (Block* branch : ir::blocks_of(stmt)) {
        for (Stmt& each : *branch) take(each, around, true, records, before, after);
      }
      return;
    }
    if (!is_tally(stmt, around)) return;
    const ir::Assign tally = *stmt.as<ir::Assign>();
    tallied_.insert(tally.target.variable());
    Block kept;
    const auto recorded = [&](const Expr& value, bool is_needed = false) {
      if (!is_needed && follows_counters(value, around)) return value;
      const Expr scalar = ir::Builder(program_, kept, stmt.location).temporary("term", value.type());
      Expr element = records ? add_records(value.type(), tally.target, around) : scalar;
      before.push_back({ir::Assign{scalar, ir::convert(ir::integer(0), value.type())}, stmt.location, true});
      kept.push_back({ir::Assign{scalar, value}, stmt.location});
      after.push_back({ir::Assign{element, scalar}, stmt.location, true});
      return element;
    };
    std::vector<Expr> subscripts = tally.target.operands();
    for (Expr& each : subscripts) each = recorded(each);
    std::vector<Expr> operands(2, tally.target.with_operands(std::move(subscripts)));
    const Expr target = operands.front();
    operands[term_of(tally)] = recorded(tally.value.operands()[term_of(tally)]);
    Stmt update{ir::Assign{target, tally.value.with_operands(std::move(operands))}, stmt.location};
    if (is_guarded) update = {ir::If{recorded(ir::integer(1), true), {std::move(update)}}, stmt.location};
    stmt = {ir::If{ir::integer(1), std::move(kept)}, stmt.location, true};
    if (!records) return;
    names.push_back(ir::name_for_user(target.variable(), program_));
    for (auto loop = around.rbegin(); loop != around.rend(); ++loop) {
      const ir::Do& own = *(*loop)->as<ir::Do>();
      const std::string name = program_.variables[own.counter.variable()].name;
      const Expr counter =
          ir::Builder(program_, afterwards_, stmt.location).temporary(name, own.counter.type());
      Block body = {std::move(update)};
      ir::substitute(body, own.counter, counter);
      update = {ir::Do{counter, own.first, own.last, own.step, std::move(body)}, stmt.location};
    }
    afterwards_.push_back(std::move(update));
  }

  Expr add_records(ir::Type type, const Expr& target, const dc::Nest& around) {
    Bounds bounds;
    std::vector<Expr> counters;
    for (auto loop = around.rbegin(); loop != around.rend(); ++loop) {
      bounds.push_back({(*loop)->as<ir::Do>()->first, (*loop)->as<ir::Do>()->last});
      counters.push_back(ir::target_of(**loop));
      tests_.push_back(
          ir::both(ir::is_safe(bounds.back().low, program_), ir::is_safe(bounds.back().high, program_)));
    }
    const std::string meaning = "the terms of " + ir::name_for_user(target.variable(), program_);
    return ir::read(arrays_.add({.name = "terms", .type = type, .meaning = meaning}, bounds), type, counters);
  }

  const Stmt& source_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  ir::Changes changes_{program_, {&source_, 1}};
  ScratchArrays arrays_;
  std::map<ir::VariableId, int> uses_;
  std::set<ir::VariableId> tallied_;
  std::vector<Expr> tests_;  ///< The source may never evaluate the bounds of an inner loop.
  Block afterwards_;
};

std::optional<Block> records_if_faster(const ir::If& forms, Probe& probe) {
  const bool gains =
      cycles_per_trip(forms.then_body, false, probe) * plan::thresholds::least_gain_by_records <
      cycles_per_trip(forms.else_body, false, probe);
  return gains ? std::optional(forms.then_body) : std::nullopt;
}

}  // namespace

void defer_tallies(ir::Program& program, std::vector<Trial>& trials) {
  dc::Solver solver;
  for (ir::Procedure& procedure : program.procedures) {
    procedure.body =
        with_replacements(procedure.body, [&](ir::Statements rest) -> std::optional<Replacement> {
          const Stmt& loop = rest.front();
          if (loop.as<ir::Do>() == nullptr || dc::is_innermost(loop) || !dc::is_plain({&loop, 1}) ||
              !directives_on(program, {&loop, 1}).empty())
            return std::nullopt;
          TallyMover mover(loop, program, procedure);
          std::optional<Block> moved = mover.run(solver);
          if (!moved) return std::nullopt;
          const Expr marker = program.scalar(program.add({.name = "records", .is_temporary = true}));
          trials.push_back({marker.variable(),
                            records_if_faster,
                            {ir::Severity::remark,
                             loop.location,
                             fmt::format("the iterations of this loop record what they add to {}",
                                         fmt::join(mover.names, ", ")),
                             {"a second nest then adds it, in the same order"}}});
          return Replacement{{{ir::If{marker, std::move(*moved), {loop}}, loop.location, true}}};
        });
  }
}

}  // namespace sf95c::xform
