#include "dc_matrix/matrix.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::dc {

Matrix::Matrix(const ir::Program& owner, Region source, Solver& solver)
    : program(owner), region(std::move(source)), dependences(owner, region, solver) {
  for (const Reference& reference : region.references) {
    if (reference.nest.empty()) continue;
    const ir::VariableId array = reference.element.variable();
    if (std::ranges::count(rows_, array) == 0) rows_.push_back(array);
    Cell::Entry& entry = entry_of(reference.element, reference.nest);
    (reference.is_write ? entry.is_written : entry.is_read) = true;
  }
  for (const Nest& nest : region.nests) {
    if (by_nest_.contains(nest) || is_innermost(*nest.back()))
      columns_.push_back(&by_nest_.try_emplace(nest, Column{nest}).first->second);
  }
}

Cell::Entry& Matrix::entry_of(const ir::Expr& element, const Nest& nest) {
  Column& column = by_nest_.try_emplace(nest, Column{nest}).first->second;
  std::deque<Cell::Entry>& entries = column.cells[element.variable()].entries;
  for (Cell::Entry& known : entries) {
    if (ir::same_element(known.element, element)) return known;
  }
  entries.push_back({element, dc::access_of(element, nest, dependences.changes_in(*nest.back()))});
  return entries.back();
}

const Access& Matrix::access_of(const ir::Expr& element, const Nest& nest) {
  return entry_of(element, nest).access;
}

Nest Matrix::loops_around(const ir::Stmt& loop) const {
  const Nest& nest = *std::ranges::find(region.nests, &loop, [](const Nest& each) { return each.back(); });
  return {nest.begin(), nest.end() - 1};
}

std::vector<Reference> Matrix::references_in(const ir::Stmt& loop) const {
  std::vector<Reference> inside;
  for (const Reference& each : region.references) {
    if (std::ranges::find(each.nest, &loop) != each.nest.end()) inside.push_back(each);
  }
  return inside;
}

const ir::Stmt& Matrix::adopt(ir::Stmt stand_in) {
  return stand_ins_.emplace_back(std::move(stand_in));
}

}  // namespace sf95c::dc
