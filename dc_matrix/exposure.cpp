#include "dc_matrix/exposure.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/instances.h"
#include "dc_matrix/packing.h"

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
    is_always_covered_.resize(references_.size());
    scan_.scan(ir::body_of(loop), {}, 1);
    const auto calls = [](const Stmt& stmt) { return stmt.as<ir::Call>() != nullptr; };
    is_still_ =
        !changes_.moves(array) && loop.as<ir::Do>() != nullptr && ir::find_stmt({&loop, 1}, calls) == nullptr;
    ir::for_each_stmt({&loop, 1}, [&](const Stmt& stmt) { join_branches(stmt); });
  }

  /// Under which no iteration reads what it has not written; 0 if there is none.
  Expr condition() {
    if (!has_exposed_read()) return ir::integer(1);
    if (!is_still_) return ir::integer(0);
    for (const Reference& each : references_)
      each.is_write ? assume_some_trips(each) : assume_within_first_write(each);
    if (margins_.empty() || has_exposed_read()) return ir::integer(0);
    std::vector<Expr> tests;
    for (std::size_t number = margins_.size(); number-- > 0;) {
      const Expr margin = margins_[number];
      margins_.erase(margins_.begin() + static_cast<std::ptrdiff_t>(number));
      if (!has_exposed_read()) continue;
      margins_.push_back(margin);
      tests.push_back(ir::both(ir::is_safe(margin, program_),
                               ir::combine(ir::Op::greater_equal, margin, ir::integer(0))));
    }
    return ir::all_of(tests);
  }

 private:
  /// Of two that differ by a constant, the smaller says more.
  void assume(const Expr& difference) {
    const auto is_scalar = [](const ir::Affine::Term& term) {
      return term.atom.is_read() && std::ranges::all_of(term.atom.operands(), &Expr::is_constant);
    };
    const Expr margin = ir::tidy(difference);
    if (margin.is_constant() || !changes_.is_invariant(margin) ||
        !std::ranges::all_of(ir::affine_form(margin).terms, is_scalar))
      return;
    for (Expr& known : margins_) {
      const std::optional<std::int64_t> excess = ir::constant_difference(known, margin);
      if (excess > 0) known = margin;
      if (excess) return;
    }
    margins_.push_back(margin);
  }

  /// So that the statements at the two ends of a line are apart.
  void assume_some_trips(const Reference& write) {
    if (write.nest.size() < 2 || write.nest.back()->as<ir::Do>() == nullptr) return;
    const ir::Do& loop = *write.nest.back()->as<ir::Do>();
    if (std::abs(loop.step.integer().value_or(0)) == 1)
      assume((loop.last - loop.first) * loop.step - ir::integer(plan::thresholds::widest_boundary - 1));
  }

  /// As where one loop fills w(1:n), and the next reads w(first-1:last+1).
  void assume_within_first_write(const Reference& read) {
    const auto write = std::ranges::find_if(references_, [&](const Reference& each) {
      return each.is_write && each.nest.size() > 1 && !are_other_fields(each.element, read.element);
    });
    if (read.nest.empty() || write == references_.end() || &*write > &read || write->nest == read.nest)
      return;
    for (std::size_t d = 0; d < read.element.operands().size(); ++d) {
      for (const int side : {-1, 1}) {
        const auto end_of = [&](const Reference& each) {
          return extreme(each.element.operands()[d], {each.nest.begin() + 1, each.nest.end()}, side);
        };
        if (end_of(*write) && end_of(read)) assume((end_of(*write) - end_of(read)) * ir::integer(side));
      }
    }
  }

  bool has_exposed_read() {
    for (std::size_t read = 0; is_still_ && read < references_.size(); ++read) {
      if (references_[read].is_write || is_always_covered_[read]) continue;
      if (!is_covered(read)) return true;
      is_always_covered_[read] = margins_.empty();
    }
    return !is_still_;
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

  /// The same iteration has written the element, or has read it, which has been found covered.
  bool is_like_an_earlier(std::size_t number) const {
    const Reference& read = references_[number];
    const auto is_steady = [&](const Expr& subscript) {
      return std::ranges::all_of(ir::affine_form(subscript).terms, [&](const ir::Affine::Term& term) {
        const auto counts = [&](const Stmt* loop) { return ir::target_of(*loop) == term.atom; };
        return later_changes_.is_invariant(term.atom) || std::ranges::any_of(read.nest, counts);
      });
    };
    const auto is_alike = [&](const Reference& other) {
      return !are_other_fields(other.element, read.element) && other.nest == read.nest &&
             ir::same_element(other.element, read.element) &&
             scan_.guards.at(other.statement) == guards_of(read);
    };
    return std::any_of(references_.rend() - number, references_.rend(), is_alike) &&
           std::ranges::all_of(read.element.operands(), is_steady);
  }

  bool is_covered(std::size_t number) {
    const Reference& read = references_[number];
    if (read.nest.empty()) return false;  // it is in the loop's bounds
    if (is_like_an_earlier(number) || reads_packed_list(read, *read.nest.front(), program_)) return true;
    Instances instances(later_changes_);
    std::vector<Instances::Counters> counters(1);  // inside so many of the read's loops
    for (const Stmt* loop : read.nest) {
      counters.push_back(counters.back());
      if (loop->as<ir::Do>() == nullptr) continue;
      const ir::Do& own = *loop->as<ir::Do>();
      const bool has_stale_bounds = loop == read.nest.front() && !changes_.is_invariant(own.first + own.last);
      instances.enter({own.counter, own.first, own.last, has_stale_bounds ? ir::integer(0) : own.step},
                      counters.back());
    }
    const std::vector<Row> element = name_element(read, instances, counters.back());
    for (const Expr& each : margins_) instances.set.inequalities.push_back(instances.row(each, {}).value());
    const IntegerSet reads = instances.set;

    std::vector<IntegerSet> covers;
    for (std::size_t other = 0; other < references_.size(); ++other) {
      const Reference& write = references_[other];
      if (!write.is_write || are_other_fields(write.element, read.element)) continue;
      const Guards own = guards_of(write);
      if (std::ranges::mismatch(own, guards_of(read)).in1 != own.end()) continue;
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
    const std::vector<int> symbols = instances.symbols();
    for (IntegerSet& cover : covers)
      std::erase_if(cover.hidden, [&](int unknown) { return std::ranges::count(symbols, unknown) > 0; });
    const auto has_loops = [](const IntegerSet& cover) { return !cover.hidden.empty(); };
    return std::ranges::count_if(covers, has_loops) <= plan::thresholds::most_covering_writes &&
           solver_.proves_covered(reads, covers);
  }

  /// Gives its subscripts. One that is not affine may be any within its bounds.
  std::vector<Row> name_element(const Reference& read, Instances& instances,
                                const Instances::Counters& counters) const {
    std::vector<Row> subscripts;
    for (int d = 0; d < std::ssize(array_.dimensions); ++d) {
      const std::optional<Row> value = instances.row(read.element.operands()[d], counters);
      subscripts.push_back(value ? *value : Row{0, {{instances.set.unknowns++, 1}}});
      const ir::Dimension& bounds = array_.dimensions[d];
      if (bounds.upper)
        instances.bound({{}, bounds.lower, bounds.upper, ir::integer(1)}, subscripts.back(), {});
    }
    return subscripts;
  }

  /// The instances of the write that reach the element. False unless they are known exactly.
  static bool add_write(const Reference& write, std::size_t same, const Instances::Counters* later,
                        Instances::Counters counters, const std::vector<Row>& element, Instances& instances) {
    for (std::size_t depth = same; depth < write.nest.size(); ++depth) {
      if (write.nest[depth]->as<ir::Do>() == nullptr) return false;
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
      instances.set.equalities.push_back(value->add(element[d], -1));
    }
    return true;
  }

  const ir::Program& program_;
  const ir::Variable& array_;
  ir::Changes changes_;
  ir::Changes later_changes_;  ///< What an iteration sets before it uses the array is a symbol, as `l` in `do
                               ///< k = 1, l`.
  Solver& solver_;
  std::vector<Reference> references_;    ///< In the order in which an iteration makes them.
  std::vector<bool> is_always_covered_;  ///< By reference: whatever the trips.
  GuardScan scan_;
  std::map<const Reference*, Guards> certain_under_;
  std::vector<Expr> margins_;  ///< Taken not to be negative.
  bool is_still_ = false;
};

}  // namespace

Expr test_of_no_exposed_read(const ir::Program& program, ir::VariableId array, const Stmt& loop,
                             Solver& solver) {
  return ExposureTest(program, array, loop, solver).condition();
}

}  // namespace sf95c::dc
