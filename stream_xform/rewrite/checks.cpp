#include "stream_xform/rewrite/checks.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/fallback.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

const Expr& fault_of(const Stmt& test) {
  return test.as<ir::CallRoutine>()->arguments.front();
}

bool never_fails(const Stmt& check) {
  const auto may_fail = [](const Stmt& each) {
    return ir::is_check(each) && ir::settle_inequalities(fault_of(each)).integer() != 0;
  };
  return ir::find_stmt({&check, 1}, may_fail) == nullptr;
}

/// Whether the second can fail only where the first does.
bool covers(const Stmt& first, const Stmt& second) {
  if (ir::is_check(first)) {
    const auto is_another = [&](const Stmt& each) {
      return ir::is_check(each) && fault_of(each) != fault_of(first);
    };
    return ir::find_stmt({&second, 1}, is_another) == nullptr;
  }
  const auto* outer = first.as<ir::If>();
  const auto* other = second.as<ir::If>();
  return outer != nullptr && other != nullptr && outer->condition == other->condition &&
         outer->then_body.size() == 1 && other->then_body.size() == 1 && other->else_body.empty() &&
         covers(outer->then_body.front(), other->then_body.front());
}

/// Whether control, unless the run fails, goes through it once and on to the next, and nobody sees when.
bool is_passable(const Stmt& stmt) {
  const auto is_seen = [](const Stmt& each) {
    const auto* call = each.as<ir::CallRoutine>();
    return call != nullptr ? call->routine > isa::Routine::trimmed_length && !ir::is_check(each)
                           : each.as<ir::Call>() != nullptr || each.as<ir::Return>() != nullptr ||
                                 each.as<ir::Forever>() != nullptr;
  };
  return stmt.as<ir::Label>() == nullptr && ir::find_stmt({&stmt, 1}, is_seen) == nullptr &&
         ir::is_closed({&stmt, 1});
}

/// Whether the check sees none of the changes, but for its own reads of the scalar `except`.
bool is_blind_to(const ir::Changes& changes, const Stmt& check, const Expr& except = {}) {
  bool is_blind = true;
  const auto look = [&](const Expr& node) {
    if (node.variable() == ir::no_variable) return;
    const bool is_changed = node.is_read() && !(except && node == except) && changes.changes(node.variable());
    is_blind = is_blind && !is_changed && !changes.moves(node.variable());
  };
  ir::for_each_stmt({&check, 1}, [&](const Stmt& each) {
    for (const Expr& input : ir::inputs_of(each)) ir::for_each_node(input, look);
  });
  return is_blind;
}

int size_of(const Stmt& check) {
  int nodes = 0;
  ir::for_each_stmt({&check, 1}, [&](const Stmt& each) {
    for (const Expr& input : ir::inputs_of(each)) ir::for_each_node(input, [&](const Expr&) { ++nodes; });
  });
  return nodes;
}

Stmt substituted(Stmt check, const Expr& scalar, const Expr& value) {
  Block block = {std::move(check)};
  ir::substitute(block, scalar, value);
  return std::move(block.front());
}

/// A block, as it is put together again from its start.
class Sequence {
 public:
  void add(Stmt stmt, ir::Changes changes) {
    const bool can_be_passed = is_passable(stmt);
    entries_.push_back({std::move(stmt), std::move(changes), can_be_passed});
  }

  void add_check(Stmt check) {
    for (auto entry = entries_.rbegin();; ++entry) {
      Block& checks = entry == entries_.rend() ? first_checks_ : entry->checks_after;
      if (std::ranges::any_of(checks, [&](const Stmt& each) { return covers(each, check); })) return;
      if (entry == entries_.rend() || !entry->can_be_passed) return checks.push_back(std::move(check));
      if (is_blind_to(entry->changes, check)) continue;

      const auto* assign = entry->stmt.as<ir::Assign>();
      const bool can_follow = assign != nullptr && !assign->target.is_element() &&
                              is_blind_to(entry->changes, check, assign->target) &&
                              size_of(check) * size_of(entry->stmt) <= plan::thresholds::largest_check;
      if (!can_follow) return checks.push_back(std::move(check));
      check = substituted(std::move(check), assign->target, assign->value);
      if (never_fails(check)) return;
    }
  }

  Block finish() {
    Block block = std::move(first_checks_);
    for (Entry& entry : entries_) {
      block.push_back(std::move(entry.stmt));
      std::ranges::move(entry.checks_after, std::back_inserter(block));
    }
    return block;
  }

 private:
  struct Entry {
    Stmt stmt;
    ir::Changes changes;
    bool can_be_passed = false;
    Block checks_after;
  };

  Block first_checks_;
  std::vector<Entry> entries_;
};

/// What to do just before `around` in place of a check at the start of its block, if anything will do.
std::optional<Stmt> lifted(const Stmt& check, const Stmt& around, const Block& block,
                           const ir::Changes& changes, ir::Program& program) {
  const auto free = [&](auto what) { return Stmt{std::move(what), check.location, true}; };
  if (const auto* test = around.as<ir::If>()) {
    return free(&block == &test->then_body ? ir::If{test->condition, {check}}
                                           : ir::If{test->condition, {}, {check}});
  }
  const auto* loop = around.as<ir::Do>();
  if (is_blind_to(changes, check)) {
    if (loop == nullptr) return check;
    const Expr trips = ir::tidy(ir::trip_count(loop->first, loop->last, loop->step));
    return trips.integer() > 0 ? check
                               : free(ir::If{ir::combine(ir::Op::greater, trips, ir::integer(0)), {check}});
  }
  if (loop == nullptr || !is_passable(around) || !is_blind_to(changes, check, loop->counter))
    return std::nullopt;
  Block unused;
  const Expr counter = ir::Builder(program, unused, {}).temporary("k", loop->counter.type());
  return free(
      ir::Do{counter, loop->first, loop->last, loop->step, {substituted(check, loop->counter, counter)}});
}

void raise_in(Block& block, ir::Program& program, bool is_in_loop) {
  if (ir::find_stmt(block, ir::is_check) == nullptr) return;
  Sequence sequence;
  for (Stmt& stmt : block) {
    if (ir::only_checks(stmt)) {
      if (!never_fails(stmt)) sequence.add_check(std::move(stmt));
      continue;
    }
    ir::Changes changes(program, {&stmt, 1});
    const bool repeats = is_in_loop || ir::is_loop(stmt);
    for (Block* inner : ir::blocks_of(stmt)) {
      raise_in(*inner, program, repeats);
      for (auto check = inner->begin(); repeats && check != inner->end() && ir::only_checks(*check);) {
        std::optional<Stmt> outside = lifted(*check, stmt, *inner, changes, program);
        if (outside) sequence.add_check(std::move(*outside));
        check = outside ? inner->erase(check) : check + 1;
      }
    }
    sequence.add(std::move(stmt), std::move(changes));
  }
  block = sequence.finish();
}

}  // namespace

void raise_checks(ir::Program& program) {
  for (ir::Procedure& procedure : program.procedures) raise_in(procedure.body, program, false);
}

}  // namespace sf95c::xform
