#include "dc_matrix/ties.h"

#include <algorithm>

namespace sf95c::dc {

Ties::Ties(const ir::Program& program, const ir::Stmt& nest, std::size_t depth, Solver& solver)
    : region_(region_of(program, {&nest, 1})),
      dependences_(program, region_, solver),
      loops_(region_.nests[depth - 1]) {
  const ir::Block& body = ir::body_of(*loops_.back());
  for (std::size_t at = 0; at < body.size(); ++at)
    owners_.resize(owners_.size() + region_of(program, {&body[at], 1}).references.size(), at);
}

bool Ties::any(Levels levels, const Test& matters, const Test& is_enough) {
  const std::span references = std::span(region_.references).last(owners_.size());
  for (std::size_t a = 0; a < references.size(); ++a) {
    for (std::size_t b = 0; b < references.size(); ++b) {
      const Tie tie{references[a], references[b], owners_[a], owners_[b]};
      if (!(tie.earlier.is_write || tie.later.is_write) || !matters(tie)) continue;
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
