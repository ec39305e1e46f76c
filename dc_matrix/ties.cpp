#include "dc_matrix/ties.h"

#include <algorithm>
#include <set>

namespace sf95c::dc {
namespace {

std::optional<ir::VariableId> second_name_in(const ir::Program& program, const ir::Block& body) {
  std::set<ir::VariableId> aliased;
  ir::for_each_use(program, body, [&](const ir::Expr& node) {
    if (node.is_read() && program.variables[node.variable()].has_aliases) aliased.insert(node.variable());
  });
  std::set<ir::VariableId> written;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    if (const ir::Expr target = ir::target_of(stmt)) written.insert(target.variable());
  });
  for (const ir::VariableId scalar : aliased) {
    const auto meets_it = [&](ir::VariableId other) {
      return other != scalar && (written.contains(scalar) || written.contains(other)) &&
             ir::may_alias(program, scalar, other);
    };
    if (program.variables[scalar].dimensions.empty() && std::ranges::any_of(aliased, meets_it)) return scalar;
  }
  return std::nullopt;
}

}  // namespace

Ties::Ties(const ir::Program& program, const ir::Stmt& nest, std::size_t depth, Solver& solver)
    : region_(region_of(program, {&nest, 1})),
      dependences_(program, region_, solver),
      loops_(region_.nests[depth - 1]) {
  const ir::Block& body = ir::body_of(*loops_.back());
  second_name_ = second_name_in(program, body);
  for (std::size_t at = 0; at < body.size(); ++at)
    owners_.resize(owners_.size() + region_of(program, {&body[at], 1}).references.size(), at);
}

bool Ties::any(Levels levels, const Test& matters, const Test& is_enough) {
  if (second_name_) return true;
  const std::span references = std::span(region_.references).last(owners_.size());
  for (std::size_t a = 0; a < references.size(); ++a) {
    for (std::size_t b = 0; b < references.size(); ++b) {
      const Tie tie{references[a], references[b], owners_[a], owners_[b]};
      if (!(tie.earlier.is_write || tie.later.is_write) ||
          !dependences_.may_overlap(tie.earlier, tie.later) || !matters(tie))
        continue;
      const auto carries = [&](const ir::Stmt* loop) {
        return dependences_.carried_by(*loop, tie.earlier, tie.later);
      };
      const bool exists =
          std::any_of(loops_.begin() + levels.outer, loops_.begin() + levels.inner, carries) ||
          (levels.or_none && a < b && dependences_.within_iteration(*loops_.back(), tie.earlier, tie.later));
      if (exists && is_enough(tie)) return true;
    }
  }
  return false;
}

}  // namespace sf95c::dc
