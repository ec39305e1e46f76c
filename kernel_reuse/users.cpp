#include "kernel_reuse/users.h"

#include <algorithm>

#include "core/ir/edit.h"
#include "stream_xform/conditions.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;

Expr leaves_nothing_to_the_host(const plan::StripLoop& loop) {
  const plan::Coverage& coverage = loop.coverage.value();
  const Expr takes_all = xform::both(ir::combine(Op::equal, coverage.begin, wide(0)),
                                     ir::combine(Op::equal, coverage.end, coverage.trips));
  const Expr is_long = ir::combine(Op::greater_equal, coverage.trips, wide(coverage.min_trips));
  return in_source_terms(ir::select(coverage.condition, xform::both(takes_all, is_long), ir::integer(0)),
                         loop);
}

}  // namespace

bool Users::is_read_in(const Expr& expr) const {
  bool is_read = false;
  ir::for_each_node(expr, [&](const Expr& node) {
    is_read = is_read || (node.is_element() && node.variable() == layout_.array);
  });
  return is_read;
}

bool Users::is_read_by(const ir::Stmt& stmt) const {
  return std::ranges::any_of(ir::inputs_of(stmt), [&](const Expr& each) { return is_read_in(each); });
}

bool Users::can_use(const plan::StripLoop& loop) const {
  // Relays add streams, and a conditional one cannot give up its descriptor.
  if (loop.has_conditional_transfers() &&
      std::ssize(loop.buffers) + 2 * std::ssize(loop.transfers()) > descriptors_)
    return false;
  std::vector<Expr> on_host;
  ir::for_each_stmt(loop.setup, [&](const ir::Stmt& each) {
    std::ranges::move(ir::inputs_of(each), std::back_inserter(on_host));
  });
  for (const plan::Accumulator& each : loop.accumulators) on_host.push_back(each.home);
  for (const plan::KernelCall* call : loop.calls()) {
    for (const plan::Argument& each : call->arguments) on_host.push_back(each.value);
  }
  bool moves_it = false;
  for (const plan::Transfer* transfer : loop.transfers()) {
    on_host.insert(on_host.end(), {transfer->base, transfer->stride});
    if (transfer->array() != layout_.array) continue;
    if (!can_attach(*transfer, loop, layout_, program_)) return false;
    moves_it = true;
  }
  return moves_it && std::ranges::none_of(on_host, [&](const Expr& each) { return is_read_in(each); });
}

Unit Users::unit_at(ir::Statements rest) const {
  const ir::Stmt& stmt = rest.front();
  const plan::Cover* cover = region_.first_cover_at(stmt);
  const plan::StripLoop* direct = cover == nullptr ? region_.direct_loop(stmt) : nullptr;
  Unit unit{cover != nullptr ? cover->statements : rest.first(1)};
  ir::for_each_use(program_, unit.statements, [&](const Expr& node) {
    if (node.variable() == layout_.array) unit.role = Role::foreign;
  });
  if (unit.role == Role::none) return unit;
  if (cover == nullptr && direct == nullptr) {
    for (const ir::Block* block : ir::blocks_of(stmt)) {
      const auto uses = [](const Unit& each) {
        return each.role == Role::user || each.role == Role::around_users;
      };
      if (std::ranges::any_of(units_of(*block), uses)) unit.role = Role::around_users;
    }
    return unit;
  }
  unit.loops = cover != nullptr ? cover->loops : std::vector{direct->id};
  unit.is_all_streamed =
      cover != nullptr ? cover->condition : assumptions_.assume(leaves_nothing_to_the_host(*direct), stmt);
  unit.is_all_streamed = xform::both(unit.is_all_streamed, assumptions_.assume(layout_.is_contiguous, stmt));
  const bool sets_bounds = ir::find_stmt(unit.statements, [&](const ir::Stmt& each) {
                             return ir::is_loop(each) && is_read_by(each);
                           }) != nullptr;
  if (!sets_bounds && unit.is_all_streamed.integer() != 0 && !is_read_in(unit.is_all_streamed) &&
      std::ranges::all_of(unit.loops, [&](int id) { return can_use(region_.loop(id)); }))
    unit.role = Role::user;
  return unit;
}

std::vector<Unit> Users::units_of(ir::Statements block) const {
  std::vector<Unit> units;
  while (!block.empty()) block = block.subspan(units.emplace_back(unit_at(block)).statements.size());
  return units;
}

void Users::add_transfers(std::span<const Unit> units, Reach& reach) const {
  for (const Unit& unit : units) {
    if (unit.role == Role::around_users) {
      for (const ir::Block* block : ir::blocks_of(unit.statements.front()))
        add_transfers(units_of(*block), reach);
    }
    for (const int id : unit.role == Role::user ? unit.loops : std::vector<int>{}) {
      for (const plan::Transfer* transfer : region_.loop(id).transfers()) {
        if (transfer->array() == layout_.array) reach.transfers.emplace_back(transfer, &region_.loop(id));
      }
    }
  }
}

std::optional<Reach> Users::reach_of(std::span<const Unit> units) const {
  Reach reach;
  add_transfers(units, reach);
  for (const auto& [transfer, loop] : reach.transfers) {
    reach.is_written = reach.is_written || transfer->is_store;
    const std::optional<Rows> rows = rows_reached(*transfer, *loop, layout_, program_, assumptions_);
    if (!rows) continue;
    reach.is_same_for_all =
        reach.is_same_for_all && reach.rows.value_or(*rows) == *rows && transfer->origins.size() == 1;
    reach.rows = hull(reach.rows.value_or(*rows), *rows);
    if (transfer->is_store) reach.written = hull(reach.written.value_or(*rows), *rows);
  }
  return reach.transfers.empty() ? std::nullopt : std::optional(reach);
}

std::optional<Rows> Users::written_first(std::span<const Unit> units) const {
  std::optional<Rows> written;
  for (const Unit& unit : units) {
    if (unit.role == Role::none && ir::is_closed(unit.statements)) continue;
    if (unit.role != Role::user || unit.is_all_streamed.integer() != 1 || unit.loops.size() > 1) break;
    const Reach reach = reach_of({&unit, 1}).value();
    const auto& [store, loop] = reach.transfers.front();
    const std::optional<Rows> rows = reach.written;
    if (reach.transfers.size() > 1 || !rows || !fills(*store, *rows, layout_, program_)) break;

    // A relay that stores a part of a row reads the rest, and a stream over several rows their padding.
    const auto cuts_rows = [](const plan::Axis& axis) {
      return axis.crosses_clusters && axis.freedom == plan::Axis::Freedom::fixed;
    };
    const bool leaves_padding = layout_.pitch != layout_.width && !is_sheet(*store, program_);
    if (leaves_padding || (written && rows->begin != written->end) ||
        std::ranges::any_of(loop->axes, cuts_rows))
      break;
    written = hull(written.value_or(*rows), *rows);
  }
  return written;
}

}  // namespace sf95c::reuse
