#include "stream_xform/rewrite/ragged_nest.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "dc_matrix/ties.h"
#include "stream_xform/directives.h"
#include "stream_xform/lower/strips/coverage.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

bool counts_by_one(const Stmt& stmt) {
  const auto* loop = stmt.as<ir::Do>();
  return loop != nullptr && loop->step.integer() == 1 && loop->counter.type() == ir::Type::i32;
}

bool mentions(const ir::Program& program, ir::Statements statements, ir::VariableId variable) {
  bool found = false;
  ir::for_each_use(program, statements,
                   [&](const Expr& node) { found = found || node.variable() == variable; });
  return found;
}

/// `offset = offset + length` after a loop that reads the offset moves before it, and the loop gets a copy.
void advance_offsets(RaggedNest& nest, std::size_t number, ir::Program& program) {
  Block& after = nest.row_parts[number + 1];
  for (std::size_t at = 0; at < after.size(); ++at) {
    const auto* assign = after[at].as<ir::Assign>();
    Block passed = {nest.loops[number].stmt};
    if (assign == nullptr || assign->target.is_element() ||
        !ir::exposed_scalars(program, passed).contains(assign->target.variable()))
      continue;
    passed.insert(passed.end(), after.begin(), after.begin() + static_cast<std::ptrdiff_t>(at));
    const ir::Changes changes(program, passed);
    if (!changes.is_invariant(assign->value) || !changes.is_invariant(assign->target) ||
        mentions(program, std::span(passed).subspan(1), assign->target.variable()))
      continue;
    const Expr copy = program.scalar(program.add({.name = program.variables[assign->target.variable()].name,
                                                  .type = assign->target.type(),
                                                  .is_temporary = true}));
    passed.resize(1);
    ir::substitute(passed, assign->target, copy);
    nest.loops[number].stmt = passed.front();
    nest.row_parts[number].push_back({ir::Assign{copy, assign->target}, after[at].location, true});
    nest.row_parts[number].push_back(after[at]);
    after.erase(after.begin() + static_cast<std::ptrdiff_t>(at--));
  }
}

/// Whether both reach an element only in the row that has its number among all the entries.
bool keep_to_their_rows(const dc::Reference& a, const dc::Reference& b, const RaggedNest& nest) {
  const auto entry_subscripts = [&](const dc::Reference& reference) {
    std::vector<Expr> subscripts(reference.element.operands().size());
    if (reference.nest.size() < 2) return subscripts;
    const ir::Do& inner = *reference.nest[1]->as<ir::Do>();
    const auto loop = std::ranges::find_if(nest.loops, [&](const RaggedLoop& each) {
      return each.stmt.location == reference.nest[1]->location && each.loop().first == inner.first;
    });
    for (std::size_t d = 0; d < subscripts.size() && loop != nest.loops.end() && loop->contiguous_first;
         ++d) {
      if (const std::optional<std::int64_t> offset =
              ir::constant_difference(reference.element.operands()[d], inner.counter))
        subscripts[d] = ir::tidy(loop->contiguous_first + ir::integer(*offset));
    }
    return subscripts;
  };
  if (a.element.variable() != b.element.variable()) return false;
  const std::vector<Expr> ours = entry_subscripts(a);
  const std::vector<Expr> theirs = entry_subscripts(b);
  for (std::size_t d = 0; d < ours.size(); ++d) {
    if (ours[d] && theirs[d] && ir::constant_difference(ours[d], theirs[d]) == 0) return true;
  }
  return false;
}

}  // namespace

Expr RaggedNest::at_row(const Expr& expr, const Expr& value) const {
  return ir::rewrite(ir::with_value(expr, row, value), [&](const Expr& node) {
    if (!node.is_element()) return node;
    std::vector<Expr> subscripts = node.operands();
    std::ranges::transform(subscripts, subscripts.begin(), ir::tidy);
    return node.with_operands(std::move(subscripts));
  });
}

std::vector<Block> RaggedNest::parts() const {
  std::vector<Block> all = {row_parts.front()};
  for (std::size_t number = 0; number < loops.size(); ++number) {
    all.push_back({loops[number].stmt});
    all.push_back(row_parts[number + 1]);
  }
  return all;
}

void KnownValues::pass(ir::Statements statements) {
  for (const Stmt& stmt : statements) {
    const auto* assign = stmt.as<ir::Assign>();
    const Expr value = assign != nullptr ? expand(assign->value) : Expr{};
    const ir::Changes changes(program_, {&stmt, 1});
    std::erase_if(known_, [&](const ir::Assign& each) {
      return !changes.is_invariant(each.target) || !changes.is_invariant(each.value);
    });
    int size = 0;
    if (value) ir::for_each_node(value, [&](const Expr&) { ++size; });
    const auto stays = [&](const Expr& subscript) { return changes_.is_invariant(subscript); };
    if (value && size <= plan::thresholds::largest_known_value && changes.is_invariant(value) &&
        std::ranges::all_of(assign->target.operands(), stays))
      known_.push_back({assign->target, value});
  }
}

Expr KnownValues::expand(const Expr& expr) const {
  return ir::rewrite(expr, [&](const Expr& node) {
    const auto found = std::ranges::find(known_, node, &ir::Assign::target);
    return found != known_.end() ? found->value : node;
  });
}

Expr KnownValues::value_of(const Expr& expr) const {
  const Expr value = expand(expr);
  return changes_.is_invariant(value) ? value : Expr{};
}

Block joined(std::span<const Block> blocks) {
  Block all;
  for (const Block& block : blocks) all.insert(all.end(), block.begin(), block.end());
  return all;
}

std::optional<RaggedNest> ragged_nest_of(const Stmt& stmt, ir::Program& program) {
  if (!counts_by_one(stmt) || dc::is_innermost(stmt) || !dc::is_plain({&stmt, 1})) return std::nullopt;
  const ir::Do& outer = *stmt.as<ir::Do>();
  const ir::Changes all_changes(program, {&stmt, 1});
  if (!all_changes.is_invariant(outer.first) || !all_changes.is_invariant(outer.last) ||
      !directives_on(program, {&stmt, 1}).empty() ||
      program.directive(ir::Directive::Kind::host, stmt) != nullptr)
    return std::nullopt;

  RaggedNest nest{stmt.location, outer.counter, outer.first, outer.last, {}, {{}}};
  const ir::Changes changes(program, outer.body);
  KnownValues known(program, changes);
  for (const Stmt& part : outer.body) {
    if (!ir::is_closed({&part, 1}) || part.as<ir::Label>() != nullptr) return std::nullopt;
    if (ir::find_stmt({&part, 1}, ir::is_loop) == nullptr) {
      nest.row_parts.back().push_back(part);
    } else if (counts_by_one(part) && dc::is_innermost(part) &&
               program.directive(ir::Directive::Kind::host, part) == nullptr) {
      const Expr first = known.expand(part.as<ir::Do>()->first);
      const Expr last = known.expand(part.as<ir::Do>()->last);
      const Expr length = ir::tidy(last - first + ir::integer(1));
      if (!changes.is_invariant(length) || (nest.length && ir::constant_difference(length, nest.length) != 0))
        return std::nullopt;
      nest.length = length;
      const bool is_contiguous = changes.is_invariant(first) &&
                                 ir::constant_difference(nest.at_row(first, nest.row + ir::integer(1)),
                                                         nest.at_row(last, nest.row)) == 1;
      nest.loops.push_back({part, is_contiguous ? first : Expr{}});
      nest.row_parts.emplace_back();
    } else {
      return std::nullopt;
    }
    known.pass({&part, 1});
  }
  bool is_ragged = false;
  ir::for_each_node(nest.length, [&](const Expr& node) {
    is_ragged = is_ragged || (node.is_element() && ir::depends_on(program, node, nest.row.variable()));
  });
  if (!is_ragged) return std::nullopt;
  for (std::size_t number = 0; number < nest.loops.size(); ++number) advance_offsets(nest, number, program);
  return nest;
}

std::optional<ir::VariableId> array_against_distribution(const RaggedNest& nest, std::span<const Block> parts,
                                                         const ir::Program& program, dc::Solver& solver) {
  const Stmt whole = nest.around(joined(parts));
  std::vector<std::size_t> part_of;  // each statement
  for (std::size_t part = 0; part < parts.size(); ++part)
    part_of.resize(part_of.size() + parts[part].size(), part);
  dc::Ties ties(program, whole, 1, solver);
  std::optional<ir::VariableId> array = ties.second_name();
  const auto runs_back = [&](const dc::Tie& tie) {
    return part_of[tie.to] < part_of[tie.from] && !keep_to_their_rows(tie.earlier, tie.later, nest);
  };
  ties.any({0, 1}, runs_back, [&](const dc::Tie& tie) {
    array = tie.earlier.element.variable();
    return true;
  });
  return array;
}

}  // namespace sf95c::xform
