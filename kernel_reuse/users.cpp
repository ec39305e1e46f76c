#include "kernel_reuse/users.h"

#include <algorithm>

#include "core/ir/conditions.h"
#include "core/ir/edit.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;

Expr leaves_nothing_to_the_host(const plan::StripLoop& loop) {
  const plan::Coverage& coverage = loop.coverage.value();
  const Expr takes_all = ir::both(ir::combine(Op::equal, coverage.begin, wide(0)),
                                  ir::combine(Op::equal, coverage.end, coverage.trips));
  const Expr is_long = ir::combine(Op::greater_equal, coverage.trips, wide(coverage.min_trips));
  return in_source_terms(ir::select(coverage.condition, ir::both(takes_all, is_long), ir::integer(0)), loop);
}

}  // namespace

bool Users::is_read_in(const Expr& expr) const {
  bool is_read = false;
  ir::for_each_node(expr, [&](const Expr& node) {
    is_read = is_read || (node.is_element() && node.variable() == shape_.array);
  });
  return is_read;
}

/// Before the statement, the latest value of an element may still be in another array's image.
bool Users::may_be_stale(const Expr& expr) const {
  bool may = false;
  ir::for_each_node(
      expr, [&](const Expr& node) { may = may || (node.is_element() && changes_.changes(node.variable())); });
  return may;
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
    if (transfer->array() != shape_.array) continue;
    if (!can_attach(*transfer, loop, shape_, program_)) return false;
    moves_it = true;
  }
  return moves_it && std::ranges::none_of(on_host, [&](const Expr& each) { return is_read_in(each); });
}

StatementGroup Users::group_at(ir::Statements rest) const {
  const ir::Stmt& stmt = rest.front();
  const plan::Cover* cover = region_.first_cover_at(stmt);
  const plan::StripLoop* direct = cover == nullptr ? region_.direct_loop(stmt) : nullptr;
  StatementGroup group{cover != nullptr ? cover->statements : rest.first(1)};
  ir::for_each_use(program_, group.statements, [&](const Expr& node) {
    if (node.variable() == shape_.array) group.role = Role::needs_memory;
  });
  if (group.role == Role::none) return group;
  if (cover == nullptr && direct == nullptr) {
    for (const ir::Block* block : ir::blocks_of(stmt)) {
      const auto uses = [](const StatementGroup& each) {
        return each.role == Role::user || each.role == Role::around_users;
      };
      if (std::ranges::any_of(groups_of(*block), uses)) group.role = Role::around_users;
    }
    return group;
  }
  group.loops = cover != nullptr ? cover->loops : std::vector{direct->id};
  group.is_all_streamed =
      cover != nullptr ? cover->condition : assumptions_.assume(leaves_nothing_to_the_host(*direct), stmt);
  group.is_all_streamed = ir::both(group.is_all_streamed, assumptions_.assume(shape_.is_contiguous, stmt));
  const bool sets_bounds = ir::find_stmt(group.statements, [&](const ir::Stmt& each) {
                             return ir::is_loop(each) && is_read_by(each);
                           }) != nullptr;
  if (!sets_bounds && group.is_all_streamed.integer() != 0 && !is_read_in(group.is_all_streamed) &&
      !may_be_stale(group.is_all_streamed) &&
      std::ranges::all_of(group.loops, [&](int id) { return can_use(region_.loop(id)); }))
    group.role = Role::user;
  return group;
}

std::vector<StatementGroup> Users::groups_of(ir::Statements block) const {
  std::vector<StatementGroup> groups;
  while (!block.empty()) block = block.subspan(groups.emplace_back(group_at(block)).statements.size());
  return groups;
}

void Users::add_transfers(std::span<const StatementGroup> groups, Accesses& accesses) const {
  for (const StatementGroup& group : groups) {
    if (group.role == Role::around_users) {
      for (const ir::Block* block : ir::blocks_of(group.statements.front()))
        add_transfers(groups_of(*block), accesses);
    }
    for (const int id : group.role == Role::user ? group.loops : std::vector<int>{}) {
      for (const plan::Transfer* transfer : region_.loop(id).transfers()) {
        if (transfer->array() == shape_.array) accesses.transfers.emplace_back(transfer, &region_.loop(id));
      }
    }
  }
}

std::optional<Accesses> Users::accesses_of(std::span<const StatementGroup> groups) const {
  Accesses accesses;
  add_transfers(groups, accesses);
  for (const auto& [transfer, loop] : accesses.transfers) {
    accesses.is_written = accesses.is_written || transfer->is_store;
    const std::optional<Rows> rows = rows_reached(*transfer, *loop, shape_, program_, assumptions_);
    if (!rows) continue;
    accesses.is_same_for_all =
        accesses.is_same_for_all && accesses.rows.value_or(*rows) == *rows && transfer->origins.size() == 1;
    accesses.rows = hull(accesses.rows.value_or(*rows), *rows);
    if (transfer->is_store) accesses.written = hull(accesses.written.value_or(*rows), *rows);
  }
  return accesses.transfers.empty() ? std::nullopt : std::optional(accesses);
}

std::optional<Rows> Users::written_first(std::span<const StatementGroup> groups) const {
  std::optional<Rows> written;
  for (const StatementGroup& group : groups) {
    if (group.role == Role::none && ir::is_closed(group.statements)) continue;
    if (group.role != Role::user || group.is_all_streamed.integer() != 1 || group.loops.size() > 1) break;
    const Accesses accesses = accesses_of({&group, 1}).value();
    const auto& [store, loop] = accesses.transfers.front();
    const std::optional<Rows> rows = accesses.written;
    if (accesses.transfers.size() > 1 || !rows || !fills(*store, *rows, shape_, program_)) break;

    // A relay that stores a part of a row reads the rest, and a stream over several rows their padding.
    const auto cuts_rows = [](const plan::Axis& axis) {
      return axis.crosses_clusters && axis.freedom == plan::Axis::Freedom::fixed;
    };
    const bool leaves_padding = shape_.pitch != shape_.width && !is_rectangle(*store, program_);
    if (leaves_padding || (written && rows->begin != written->end) ||
        std::ranges::any_of(loop->axes, cuts_rows))
      break;
    written = hull(written.value_or(*rows), *rows);
  }
  return written;
}

}  // namespace sf95c::reuse
