#include "backend/codegen/source_loops.h"

#include <algorithm>
#include <set>

namespace sf95c::codegen {
namespace {

isa::Place place_of(const ir::Stmt& stmt) {
  return {stmt.location.file, stmt.location.line};
}

/// The operations and the elements that it names, but not those of subscripts.
int work_in(const ir::Expr& expr) {
  if (expr.is_read()) return expr.is_element() ? 1 : 0;
  int work = expr.operands().empty() ? 0 : 1;
  for (const ir::Expr& operand : expr.operands()) work += work_in(operand);
  return work;
}

int work_in_nest(const ir::Stmt& nest) {
  int work = 0;
  ir::for_each_stmt({&nest, 1}, [&](const ir::Stmt& stmt) {
    if (const auto* assign = stmt.as<ir::Assign>()) work += work_in(assign->target) + work_in(assign->value);
  });
  return work;
}

}  // namespace

int SourceLoops::on_host(const ir::Stmt& loop) {
  const auto [entry, is_new] = on_host_.try_emplace(place_of(loop), loops_.size());
  if (is_new) loops_.push_back({entry->first});
  return entry->second;
}

int SourceLoops::streamed(ir::Statements statements) {
  std::map<isa::Place, int> work = {{place_of(statements.front()), 0}};
  for (const ir::Stmt& nest : statements) {
    if (ir::is_loop(nest) && nest.location.line > 0) work[place_of(nest)] += work_in_nest(nest);
  }
  isa::SourceLoop loop{
      std::ranges::max_element(work, {}, [](const auto& each) { return each.second; })->first};
  std::set<isa::Place> seen = {loop.place, {}};
  for (const auto& [place, amount] : work) {
    if (seen.insert(place).second) loop.fused.push_back(place);
  }
  ir::for_each_stmt(statements, [&](const ir::Stmt& stmt) {
    if (ir::is_loop(stmt) && seen.insert(place_of(stmt)).second) loop.inside.push_back(place_of(stmt));
  });
  loops_.push_back(std::move(loop));
  return static_cast<int>(loops_.size()) - 1;
}

}  // namespace sf95c::codegen
