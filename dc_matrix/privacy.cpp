#include "dc_matrix/privacy.h"

#include <algorithm>

#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/exposure.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Stmt;

/// Whether the statement is one of the loops, or may come to one, through calls too.
bool leads_to(const ir::Program& program, const Stmt& stmt, const Nest& loops, std::set<int>& visited) {
  return ir::find_stmt({&stmt, 1}, [&](const Stmt& each) {
           const auto* call = each.as<ir::Call>();
           const auto leads_on = [&](const Stmt& inner) { return leads_to(program, inner, loops, visited); };
           return std::ranges::count(loops, &each) > 0 ||
                  (call != nullptr && visited.insert(call->procedure).second &&
                   std::ranges::any_of(program.procedures[call->procedure].body, leads_on));
         }) != nullptr;
}

bool may_jump(ir::Statements from, ir::Statements to) {
  return ir::find_stmt(from, [&](const Stmt& each) {
           const auto* jump = each.as<ir::Jump>();
           return jump != nullptr && std::ranges::any_of(to, [&](const Stmt& other) {
                    return other.as<ir::Label>() != nullptr && other.as<ir::Label>()->id == jump->target;
                  });
         }) != nullptr;
}

/// The statements that run from the first run of one of the loops to the last; nothing if a jump may add
/// others.
std::optional<ir::Statements> stretch_with(const ir::Program& program, const ir::Block& block,
                                           const Nest& loops) {
  const auto leads_to_them = [&](const Stmt& stmt) {
    std::set<int> visited;
    return leads_to(program, stmt, loops, visited);
  };
  const auto first = std::ranges::find_if(block, leads_to_them);
  const auto end = std::find_if(block.rbegin(), block.rend(), leads_to_them).base();
  if (first == block.end() || may_jump({first, block.end()}, {block.begin(), first}) ||
      may_jump({end, block.end()}, {first, end}))
    return std::nullopt;
  if (const auto* test = first->as<ir::If>(); test != nullptr && first + 1 == end) {
    if (std::ranges::none_of(test->else_body, leads_to_them))
      return stretch_with(program, test->then_body, loops);
    if (std::ranges::none_of(test->then_body, leads_to_them))
      return stretch_with(program, test->else_body, loops);
  }
  return ir::Statements{first, end};
}

/// Whether the condition has one value at all runs of the loops in the array's lifetime. If not, a run at
/// which it fails could read what one at which it held has left out.
bool is_settled(const ir::Program& program, ir::VariableId array, const Expr& condition, const Nest& loops) {
  const ir::Variable& variable = program.variables[array];
  const ir::Storage storage =
      variable.base ? program.variables[variable.base.variable()].storage : variable.storage;
  const ir::Procedure* owner = &program.procedures[program.main];
  for (const Stmt* loop : loops) {
    const auto holder = std::ranges::find_if(
        program.procedures, [&](const ir::Procedure& each) { return ir::holds(each.body, *loop); });
    if (holder == program.procedures.end()) return false;
    if (storage != ir::Storage::local) continue;
    if (loop != loops.front() && owner != &*holder) return false;
    owner = &*holder;
  }
  const std::optional<ir::Statements> stretch = stretch_with(program, owner->body, loops);
  return stretch && ir::Changes::with_callees(program, *stretch).is_invariant(condition);
}

}  // namespace

/// Looks at the reads outside the loop, which must be in other loops that fill the array for themselves.
class PrivateArrays::OtherReaders {
 public:
  OtherReaders(PrivateArrays& known, ir::VariableId array, const Stmt& loop)
      : known_(known), program_(known.program_), array_(array), loop_(loop) {}

  std::vector<Expr> conditions;

  bool fill_it_again(const ir::Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& stmt) {
      if (&stmt == &loop_ ||
          ir::find_stmt({&stmt, 1}, [&](const Stmt& each) { return reads_it(each); }) == nullptr)
        return true;
      if (reads_it(stmt)) return false;
      return fills_it(stmt) || std::ranges::all_of(ir::blocks_of(stmt), [&](const ir::Block* inner) {
               return fill_it_again(*inner);
             });
    });
  }

 private:
  bool reads_it(const Stmt& stmt) const {
    return std::ranges::any_of(ir::inputs_of(stmt),
                               [&](const Expr& input) { return ir::depends_on(program_, input, array_); });
  }

  bool fills_it(const Stmt& stmt) {
    const auto passes_it = [&](const Stmt& each) {
      return each.as<ir::CallRoutine>() != nullptr && reads_it(each);
    };
    if (stmt.as<ir::Do>() == nullptr || !ir::is_closed({&stmt, 1}) || ir::holds({&stmt, 1}, loop_) ||
        ir::find_stmt({&stmt, 1}, passes_it) != nullptr)
      return false;
    const Expr& condition = known_.test_of_filling(array_, stmt);
    if (condition.is_constant()) return condition.integer() != 0;
    if (!is_settled(program_, array_, condition, {&loop_, &stmt})) return false;
    conditions.push_back(condition);
    return true;
  }

  PrivateArrays& known_;
  const ir::Program& program_;
  ir::VariableId array_;
  const Stmt& loop_;
};

const PrivacyIf& PrivateArrays::of(ir::VariableId array, const Stmt& loop) {
  const auto [entry, is_new] = answers_.try_emplace({array, &loop});
  if (is_new) entry->second = find(array, loop);
  return entry->second;
}

const Expr& PrivateArrays::test_of_filling(ir::VariableId array, const Stmt& loop) {
  const auto [entry, is_new] = tests_.try_emplace({array, &loop});
  if (is_new) entry->second = test_of_no_exposed_read(program_, array, loop, solver_);
  return entry->second;
}

PrivacyIf PrivateArrays::find(ir::VariableId array, const Stmt& loop) {
  if (liveness_.has_other_names(array)) return {};
  const Expr& own = test_of_filling(array, loop);
  if (own.is_constant() ? own.integer() == 0 : !is_settled(program_, array, own, {&loop})) return {};
  if (liveness_.is_dead_outside(array, {&loop, 1})) return {Privacy::is_private, own};
  OtherReaders others(*this, array, loop);
  const auto fills_it_again = [&](const ir::Procedure& each) { return others.fill_it_again(each.body); };
  if (!std::ranges::all_of(program_.procedures, fills_it_again)) return {Privacy::is_read_later, own};
  return {Privacy::is_private, ir::both(own, ir::all_of(others.conditions))};
}

}  // namespace sf95c::dc
