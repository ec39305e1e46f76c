#include "stream_plan/region_time.h"

#include <algorithm>
#include <cmath>

#include "ir/edit.h"
#include "stream_plan/time_model.h"

namespace sf95c::plan {
namespace {

using ir::Expr;

/// As code generation charges: the arithmetic in subscripts is part of the access.
double host_cycles(const Expr& expr, const Machine& machine, bool in_subscript = false) {
  double cycles = expr.is_element() ? machine.host.cycles_per_access : 0;
  if (expr.kind() == Expr::Kind::operation && !in_subscript) cycles += machine.host.cycles_per_operation;
  for (const Expr& operand : expr.operands())
    cycles += host_cycles(operand, machine, in_subscript || expr.is_read());
  return cycles;
}

/// Of the statement itself, without those inside it.
double own_cycles(const ir::Stmt& stmt, const Machine& machine) {
  if (stmt.is_free) return 0;
  if (const auto* assign = stmt.as<ir::Assign>())
    return host_cycles(assign->target, machine) + host_cycles(assign->value, machine);
  double cycles = 0;
  for (const Expr& input : ir::inputs_of(stmt)) cycles += host_cycles(input, machine);
  return cycles;
}

double straight_cycles(ir::Statements statements, const Machine& machine) {
  double cycles = 0;
  for (const ir::Stmt& stmt : statements) {
    cycles += own_cycles(stmt, machine);
    for (const ir::Block* branch : ir::blocks_of(stmt)) cycles += straight_cycles(*branch, machine) / 2;
  }
  return cycles;
}

bool has_loop(ir::Statements statements) {
  return ir::find_stmt(statements, ir::is_loop) != nullptr;
}

/// Whether a jump or a return could skip or cut short a loop.
bool has_jump_over_loops(ir::Statements statements) {
  return std::ranges::any_of(statements, [](const ir::Stmt& stmt) { return !ir::is_closed({&stmt, 1}); });
}

std::optional<double> cover_cycles(const Cover& cover, const Region& region, const Machine& machine) {
  double cycles = 0;
  for (const int id : cover.loops) {
    const StripLoop& loop = region.loop(id);
    const auto is_known = [](const Axis& axis) { return (axis.end - axis.begin).is_constant(); };
    if (!std::ranges::all_of(loop.axes, is_known)) return std::nullopt;
    cycles += streamed_cycles(loop, likely_extents(loop), region, machine);
  }
  return cycles;
}

std::optional<double> block_cycles(ir::Statements statements, const Region& region, const Machine& machine) {
  if (!has_loop(statements)) return straight_cycles(statements, machine);
  if (has_jump_over_loops(statements)) return std::nullopt;
  double cycles = 0;
  for (std::size_t at = 0; at < statements.size(); ++at) {
    const ir::Stmt& stmt = statements[at];
    const auto cover =
        std::ranges::find(region.covers, &stmt, [](const Cover& each) { return each.statements.data(); });
    if (cover != region.covers.end()) {
      const std::optional<double> streamed = cover_cycles(*cover, region, machine);
      if (!streamed) return std::nullopt;
      cycles += *streamed;
      at += cover->statements.size() - 1;
      continue;
    }
    if (!has_loop({&stmt, 1})) {
      cycles += straight_cycles({&stmt, 1}, machine);
      continue;
    }
    const auto* loop = stmt.as<ir::Do>();
    const auto trips =
        loop != nullptr ? ir::trip_count(loop->first, loop->last, loop->step).integer() : std::nullopt;
    if (!trips) return std::nullopt;
    if (const StripLoop* streamed = region.direct_loop(stmt)) {
      cycles += streamed_cycles(*streamed, {*trips}, region, machine);
    } else if (const std::optional<double> body = block_cycles(loop->body, region, machine)) {
      cycles += *trips * (*body + machine.host.cycles_per_operation);
    } else {
      return std::nullopt;
    }
  }
  return cycles;
}

}  // namespace

double host_cycles_per_trip(const ir::Stmt& loop, const Machine& machine) {
  return straight_cycles(ir::body_of(loop), machine) + machine.host.cycles_per_operation;
}

std::optional<Cycles> predict_cycles(const Region& region, const Machine& machine) {
  const std::optional<double> cycles = block_cycles(region.statements, region, machine);
  if (!cycles || *cycles >= 0x1p62) return std::nullopt;
  return std::llround(*cycles);
}

}  // namespace sf95c::plan
