#include "dc_matrix/privacy.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/array_liveness.h"
#include "dc_matrix/instances.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Stmt;

/// A branch of an IF, or what a jump may skip.
struct Guard {
  const void* identity = nullptr;
  std::size_t loops = 0;  ///< It may differ from one iteration of these to the next.

  bool operator==(const Guard&) const = default;
};

using Guards = std::vector<Guard>;

/// Finds on what it depends whether each statement runs.
class GuardScan {
 public:
  std::map<const Stmt*, Guards> guards;

  void scan(const ir::Block& block, Guards around, std::size_t loops) {
    const std::size_t outside = around.size();
    std::size_t jump = block.size();  // the first statement whose jumps have not all landed
    for (std::size_t at = 0; at < block.size(); ++at) {
      const Stmt& stmt = block[at];
      if (jump < at && ir::is_closed(std::span(block).subspan(jump, at + 1 - jump))) {
        jump = block.size();
        around.resize(outside);
      }
      guards[&stmt] = around;
      for (const ir::Block* inner : ir::blocks_of(stmt)) {
        Guards inside = around;
        // An iteration that runs shows that no earlier one has left the loop.
        if (!ir::is_loop(stmt) || !ir::is_closed(*inner)) inside.push_back({inner, loops});
        scan(*inner, inside, loops + (ir::is_loop(stmt) ? 1 : 0));
      }
      const bool may_skip = stmt.as<ir::Label>() != nullptr ? jump < at : !ir::is_closed({&stmt, 1});
      if (!may_skip) continue;
      if (stmt.as<ir::Label>() != nullptr) around.resize(outside);
      jump = std::min(jump, at);
      around.push_back({&stmt, loops});
    }
  }
};

/// The loop's body, from the first statement that uses the array.
ir::Statements from_first_use(const ir::Program& program, ir::VariableId array, const Stmt& loop) {
  const auto uses_it = [&](const Stmt& stmt) {
    bool is_used = false;
    ir::for_each_use(program, {&stmt, 1},
                     [&](const Expr& node) { is_used = is_used || node.variable() == array; });
    return is_used;
  };
  const ir::Block& body = ir::body_of(loop);
  return {std::ranges::find_if(body, uses_it), body.end()};
}

class ExposureTest {
 public:
  ExposureTest(const ir::Program& program, ir::VariableId array, const Stmt& loop, Solver& solver)
      : program_(program),
        array_(program.variables[array]),
        changes_(program, {&loop, 1}),
        later_changes_(program, from_first_use(program, array, loop)),
        solver_(solver) {
    for (const Reference& each : region_of(program, {&loop, 1}).references) {
      if (each.element.variable() == array) references_.push_back(each);
    }
    scan_.scan(ir::body_of(loop), {}, 1);
    is_still_ = !changes_.moves(array) && ir::find_stmt({&loop, 1}, is_opaque_here) == nullptr;
    ir::for_each_stmt({&loop, 1}, [&](const Stmt& stmt) { join_branches(stmt); });
  }

  /// Under which no iteration reads what it has not written; 0 if there is none.
  Expr condition() {
    if (!has_exposed_read()) return ir::integer(1);
    std::vector<Expr> tests;
    for (const Reference& each : references_) {
      if (!is_still_ || !each.is_write || each.nest.size() < 2) continue;
      const ir::Do& loop = *each.nest.back()->as<ir::Do>();
      const Expr spare =
          ir::tidy((loop.last - loop.first) * loop.step - ir::integer(plan::thresholds::widest_boundary - 1));
      if (std::abs(loop.step.integer().value_or(0)) != 1 || spare.is_constant() ||
          !changes_.is_invariant(spare) || !std::ranges::all_of(ir::affine_form(spare).terms, is_scalar) ||
          std::ranges::count(spare_trips_, spare) > 0)
        continue;
      spare_trips_.push_back(spare);
      tests.push_back(
          ir::both(ir::is_safe(spare, program_), ir::combine(ir::Op::greater_equal, spare, ir::integer(0))));
    }
    return tests.empty() || has_exposed_read() ? ir::integer(0) : ir::all_of(tests);
  }

 private:
  static bool is_scalar(const ir::Affine::Term& term) {
    return term.atom.is_read() && !term.atom.is_element();
  }

  bool has_exposed_read() {
    for (std::size_t read = 0; is_still_ && read < references_.size(); ++read) {
      if (!references_[read].is_write && !is_covered(read)) return true;
    }
    return !is_still_;
  }

  static bool is_opaque_here(const Stmt& stmt) {
    return stmt.as<ir::Call>() != nullptr || stmt.as<ir::Forever>() != nullptr;
  }

  /// An element that both branches assign is written whichever is taken.
  void join_branches(const Stmt& stmt) {
    const auto* test = stmt.as<ir::If>();
    if (test == nullptr || !ir::is_closed({&stmt, 1})) return;
    const auto is_write_in = [](const Reference& each, const ir::Block& block) {
      return each.is_write &&
             std::ranges::any_of(block, [&](const Stmt& own) { return &own == each.statement; });
    };
    for (const Reference& second : references_) {
      const auto is_first = [&](const Reference& first) {
        return is_write_in(first, test->then_body) && ir::same_element(first.element, second.element) &&
               scan_.guards.at(first.statement).size() == scan_.guards.at(&stmt).size() + 1;
      };
      if (is_write_in(second, test->else_body) && std::ranges::any_of(references_, is_first) &&
          scan_.guards.at(second.statement).size() == scan_.guards.at(&stmt).size() + 1)
        certain_under_[&second] = scan_.guards.at(&stmt);
    }
  }

  Guards guards_of(const Reference& reference) const {
    const auto found = certain_under_.find(&reference);
    if (found != certain_under_.end()) return found->second;
    return reference.nest.empty() ? Guards{} : scan_.guards.at(reference.statement);
  }

  static bool are_other_fields(const Reference& a, const Reference& b) {
    const Expr& one = a.element.operands().front();
    const Expr& other = b.element.operands().front();
    return one.is_constant() && other.is_constant() && one.integer() != other.integer();
  }

  bool is_covered(std::size_t number) {
    const Reference& read = references_[number];
    if (read.nest.empty()) return false;  // it is in the loop's bounds
    Instances instances(later_changes_);
    std::vector<Instances::Counters> counters(1);  // inside so many of the read's loops
    for (const Stmt* loop : read.nest) {
      counters.push_back(counters.back());
      const ir::Do& own = *loop->as<ir::Do>();
      const bool has_stale_bounds = loop == read.nest.front() && !changes_.is_invariant(own.first + own.last);
      instances.enter({own.counter, own.first, own.last, has_stale_bounds ? ir::integer(0) : own.step},
                      counters.back());
    }
    const int element = name_element(read, instances, counters.back());
    for (const Expr& each : spare_trips_)
      instances.set.inequalities.push_back(instances.row(each, {}).value());
    IntegerSet reads = instances.set;

    std::vector<IntegerSet> covers;
    for (std::size_t other = 0; other < references_.size(); ++other) {
      const Reference& write = references_[other];
      const Guards own = guards_of(write);
      if (!write.is_write || are_other_fields(write, read) ||
          std::ranges::mismatch(own, guards_of(read)).in1 != own.end())
        continue;
      const std::size_t common = std::ranges::mismatch(write.nest, read.nest).in1 - write.nest.begin();
      // So many loops are in the read's iteration. If one more is around both, it is in an earlier one.
      for (std::size_t same = std::max<std::size_t>(own.empty() ? 1 : own.back().loops, 1);
           same < common + (other < number ? 1 : 0); ++same) {
        const int first_own = instances.set.unknowns;
        instances.set = {first_own};
        if (!add_write(write, same, same < common ? &counters[same + 1] : nullptr, counters[same], element,
                       instances))
          continue;
        IntegerSet& cover = covers.emplace_back(instances.set);
        for (int unknown = first_own; unknown < cover.unknowns; ++unknown) cover.hidden.push_back(unknown);
      }
    }
    if (instances.set.unknowns > plan::thresholds::most_privacy_unknowns) return false;
    const std::vector<int> symbols = instances.symbols();
    for (IntegerSet& cover : covers) {
      cover.unknowns = instances.set.unknowns;
      std::erase_if(cover.hidden, [&](int unknown) { return std::ranges::count(symbols, unknown) > 0; });
    }
    reads.unknowns = instances.set.unknowns;
    return solver_.proves_covered(reads, covers);
  }

  /// Gives the first of an unknown for each subscript. One that is not affine may be any within its bounds.
  int name_element(const Reference& read, Instances& instances, const Instances::Counters& counters) const {
    const int first = instances.set.unknowns;
    instances.set.unknowns += static_cast<int>(array_.dimensions.size());
    for (int d = 0; d < std::ssize(array_.dimensions); ++d) {
      const Row subscript{0, {{first + d, 1}}};
      if (std::optional<Row> value = instances.row(read.element.operands()[d], counters))
        instances.set.equalities.push_back(value->add(subscript, -1));
      const ir::Dimension& bounds = array_.dimensions[d];
      if (bounds.upper) instances.bound({{}, bounds.lower, bounds.upper, ir::integer(1)}, subscript, {});
    }
    return first;
  }

  /// The instances of the write that reach the element. False unless they are known exactly.
  static bool add_write(const Reference& write, std::size_t same, const Instances::Counters* later,
                        Instances::Counters counters, int element, Instances& instances) {
    for (std::size_t depth = same; depth < write.nest.size(); ++depth) {
      const ir::Do& loop = *write.nest[depth]->as<ir::Do>();
      if (!instances.enter(loop, counters)) return false;
      if (depth > same || later == nullptr) continue;
      const ir::VariableId counter = loop.counter.variable();
      const int sign = loop.step.integer() > 0 ? 1 : -1;
      instances.set.inequalities.push_back({-1, {{later->at(counter), sign}, {counters.at(counter), -sign}}});
    }
    for (int d = 0; d < std::ssize(write.element.operands()); ++d) {
      std::optional<Row> value = instances.row(write.element.operands()[d], counters);
      if (!value) return false;
      instances.set.equalities.push_back(value->add({0, {{element + d, 1}}}, -1));
    }
    return true;
  }

  const ir::Program& program_;
  const ir::Variable& array_;
  ir::Changes changes_;
  ir::Changes later_changes_;  ///< What an iteration sets before it uses the array is a symbol, as `l` in `do
                               ///< k = 1, l`.
  Solver& solver_;
  std::vector<Reference> references_;  ///< In the order in which an iteration makes them.
  GuardScan scan_;
  std::map<const Reference*, Guards> certain_under_;
  std::vector<Expr> spare_trips_;  ///< Taken not to be negative.
  bool is_still_ = false;
};

/// Whether the condition has one value at all runs of the loops in the array's lifetime. If not, a run at
/// which it fails could read what one at which it held has left out.
bool is_settled(const ir::Program& program, ir::VariableId array, const Expr& condition, const Nest& loops) {
  const ir::Variable& variable = program.variables[array];
  const ir::Storage storage =
      variable.base ? program.variables[variable.base.variable()].storage : variable.storage;
  return std::ranges::any_of(program.procedures, [&](const ir::Procedure& procedure) {
    const ir::Block& body = procedure.body;
    std::set<ir::Block::const_iterator> places;
    for (const Stmt* loop : loops)
      places.insert(std::ranges::find_if(body, [&](const Stmt& each) {
        return ir::holds({&each, 1}, *loop);
      }));
    const auto is_label = [](const Stmt& each) { return each.as<ir::Label>() != nullptr; };
    const auto last = *places.rbegin();
    return (storage == ir::Storage::local || &procedure == &program.procedures[program.main]) &&
           last != body.end() && std::none_of(body.begin(), last, is_label) &&
           ir::Changes(program, {*places.begin(), last + 1}).is_invariant(condition);
  });
}

/// Looks at the reads outside the loop, which must be in other loops that fill the array for themselves.
class OtherReaders {
 public:
  OtherReaders(const ir::Program& program, ir::VariableId array, const Stmt& loop, Solver& solver)
      : program_(program), array_(array), loop_(loop), solver_(solver) {}

  std::vector<Expr> conditions;

  bool fill_it_again(const ir::Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& stmt) {
      const auto reads_it = [&](const Stmt& each) {
        return std::ranges::any_of(
            ir::inputs_of(each), [&](const Expr& input) { return ir::depends_on(program_, input, array_); });
      };
      if (&stmt == &loop_ || ir::find_stmt({&stmt, 1}, reads_it) == nullptr) return true;
      if (reads_it(stmt)) return false;
      return fills_it(stmt) || std::ranges::all_of(ir::blocks_of(stmt), [&](const ir::Block* inner) {
               return fill_it_again(*inner);
             });
    });
  }

 private:
  bool fills_it(const Stmt& stmt) {
    if (stmt.as<ir::Do>() == nullptr || !is_plain({&stmt, 1}) || ir::holds({&stmt, 1}, loop_)) return false;
    const Expr condition = ExposureTest(program_, array_, stmt, solver_).condition();
    if (condition.is_constant()) return condition.integer() != 0;
    if (!is_settled(program_, array_, condition, {&loop_, &stmt})) return false;
    conditions.push_back(condition);
    return true;
  }

  const ir::Program& program_;
  ir::VariableId array_;
  const Stmt& loop_;
  Solver& solver_;
};

}  // namespace

PrivacyIf privacy_of(const ir::Program& program, ir::VariableId array, const Stmt& loop, Solver& solver) {
  if (has_other_names(program, array)) return {};
  const Expr own = ExposureTest(program, array, loop, solver).condition();
  if (own.is_constant() ? own.integer() == 0 : !is_settled(program, array, own, {&loop})) return {};
  if (ArrayLiveness(program).is_dead_outside(array, {&loop, 1})) return {Privacy::is_private, own};
  OtherReaders others(program, array, loop, solver);
  const auto fills_it_again = [&](const ir::Procedure& each) { return others.fill_it_again(each.body); };
  if (!std::ranges::all_of(program.procedures, fills_it_again)) return {Privacy::is_read_later, own};
  return {Privacy::is_private, ir::both(own, ir::all_of(others.conditions))};
}

}  // namespace sf95c::dc
