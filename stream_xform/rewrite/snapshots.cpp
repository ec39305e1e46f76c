#include "stream_xform/rewrite/snapshots.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/access.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/dependence.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

class NodeSplitter {
 public:
  NodeSplitter(const Stmt& around, const std::set<const Stmt*>& long_loops, ScratchArrays& arrays,
               const ir::Program& program, dc::Solver& solver)
      : around_(around),
        long_loops_(long_loops),
        arrays_(arrays),
        program_(program),
        region_(dc::region_of(program, {&around, 1})),
        dependences_(program, region_, solver),
        changes_(dependences_.changes_in(around)) {}

  std::optional<Snapshots> run() {
    for (const dc::Reference& each : region_.references) {
      if (each.is_write || !changes_.changes(each.element.variable()) || !is_affine(each)) continue;
      for (std::size_t level = 0; level < each.nest.size(); ++level) {
        if (long_loops_.contains(each.nest[level]) && is_steady(each, level) && copy(each, level)) break;
      }
    }
    if (copies_.empty()) return std::nullopt;
    return Snapshots{rebuilt({&around_, 1}).front(), ir::all_of(tests_)};
  }

 private:
  bool moves(const Stmt* loop, const Expr& value) const {
    return ir::depends_on(program_, value, loop->as<ir::Do>()->counter.variable());
  }

  bool is_affine(const dc::Reference& read) const {
    const dc::Access access = dc::access_of(read.element, read.nest, changes_);
    return !access.is_indirect() && access.symbolic.empty() && !changes_.moves(access.array) &&
           !program_.variables[access.array].is_mixed();
  }

  /// Whether the loop neither moves the element nor writes it, and the loops that do move it are the same in
  /// each iteration.
  bool is_steady(const dc::Reference& read, std::size_t level) {
    const Stmt* loop = read.nest[level];
    const ir::Changes& inside = dependences_.changes_in(*loop);
    const auto varies = [&](const Stmt* each) {
      return moves(each, read.element) &&
             !inside.is_invariant(each->as<ir::Do>()->first + each->as<ir::Do>()->last);
    };
    const auto overwrites_it = [&](const dc::Reference& each) {
      return each.is_write && each.nest.size() > level && each.nest[level] == loop &&
             dependences_.in_one_run({loop, 1}, each, read);
    };
    return !moves(loop, read.element) &&
           std::none_of(read.nest.begin() + level + 1, read.nest.end(), varies) &&
           std::ranges::none_of(region_.references, overwrites_it);
  }

  /// Before the loop of that level. False if no array can hold the values.
  bool copy(const dc::Reference& read, std::size_t level) {
    if (copy_of(read.element, read.nest.back())) return true;
    dc::Nest loops;
    for (std::size_t each = 0; each < read.nest.size(); ++each) {
      if (each < level || moves(read.nest[each], read.element)) loops.push_back(read.nest[each]);
    }
    Bounds bounds;
    std::vector<Expr> subscripts;
    for (std::size_t each = loops.size(); each-- > 1;) {
      const ir::Do& loop = *loops[each]->as<ir::Do>();
      const auto& [low, high] =
          loop.step.integer() > 0 ? std::tie(loop.first, loop.last) : std::tie(loop.last, loop.first);
      const std::optional<std::int64_t> span = ir::constant_difference(high, low);
      const dc::Interval& own = bounds.emplace_back(
          span ? dc::Interval{ir::integer(0), ir::integer(*span)}
               : dc::Interval{dc::furthest(low, loops, -1), dc::furthest(high, loops, 1)});
      if (!is_known(own.low) || !is_known(own.high)) return false;
      subscripts.push_back(span ? ir::tidy(loop.counter - low) : loop.counter);
    }
    const ir::Variable source = program_.variables[read.element.variable()];
    std::vector<Expr> tests = {ir::exists(source, program_)};
    for (std::size_t d = 0; d < source.dimensions.size(); ++d) {
      for (const int side : {-1, 1}) {
        const Expr end = dc::furthest(read.element.operands()[d], loops, side);
        if (!is_known(end)) return false;
        tests.push_back(ir::both(ir::is_safe(end, program_), ir::can_be_reached(end, source, d, program_)));
      }
    }
    const Expr exists = ir::all_of(tests);
    if (exists.integer() == 0) return false;
    tests_.push_back(exists);

    const ir::VariableId array = arrays_.add(
        {.name = source.name, .type = source.type, .meaning = "the pivots' copy of " + source.name}, bounds);
    const Expr element = ir::read(array, source.type, subscripts);
    replacements_[read.nest.back()].emplace_back(read.element, element);
    Stmt stmt{ir::Assign{element, read.element}, read.statement->location, true};
    for (std::size_t each = loops.size(); each-- > level;) {
      const ir::Do& loop = *loops[each]->as<ir::Do>();
      stmt = {ir::Do{loop.counter, loop.first, loop.last, loop.step, {stmt}}, loops[each]->location, true};
    }
    copies_[read.nest[level]].push_back(std::move(stmt));
    return true;
  }

  bool is_known(const Expr& value) const { return value && changes_.is_invariant(value); }

  /// For an element that stands directly in that loop; absent if it has none.
  Expr copy_of(const Expr& element, const Stmt* loop) {
    const std::vector<std::pair<Expr, Expr>>& own = replacements_[loop];
    const auto found = std::ranges::find(own, element, &std::pair<Expr, Expr>::first);
    return found != own.end() ? found->second : Expr{};
  }

  Block rebuilt(ir::Statements block, const Stmt* around = nullptr) {
    Block result;
    for (const Stmt& stmt : block) {
      std::ranges::copy(copies_[&stmt], std::back_inserter(result));
      Block own = {stmt};
      if (stmt.as<ir::Do>() != nullptr) {
        std::get<ir::Do>(own.front().what).body = rebuilt(ir::body_of(stmt), &stmt);
      } else {
        ir::rewrite(own, [&](const Expr& node) {
          const Expr copy = copy_of(node, around);
          return copy ? copy : node;
        });
      }
      result.push_back(std::move(own.front()));
    }
    return result;
  }

  const Stmt& around_;
  const std::set<const Stmt*>& long_loops_;
  ScratchArrays& arrays_;
  const ir::Program& program_;
  dc::Region region_;
  dc::Dependences dependences_;
  const ir::Changes& changes_;
  std::vector<Expr> tests_;
  std::map<const Stmt*, std::vector<std::pair<Expr, Expr>>> replacements_;
  std::map<const Stmt*, Block> copies_;  ///< That stand before each loop.
};

}  // namespace

std::optional<Snapshots> with_snapshots(const Stmt& around, const std::set<const Stmt*>& long_loops,
                                        ScratchArrays& arrays, const ir::Program& program,
                                        dc::Solver& solver) {
  return NodeSplitter(around, long_loops, arrays, program, solver).run();
}

}  // namespace sf95c::xform
