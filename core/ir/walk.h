#pragma once

// Ways over the statement tree, and simple facts gathered on the way.

#include <array>
#include <set>
#include <span>
#include <vector>

#include "core/ir/aliasing.h"

namespace sf95c::ir {

using Statements = std::span<const Stmt>;

/// The blocks directly inside a statement: none, a loop's body, or an IF's two branches. Every walk asks each
/// statement for these, so they take no memory from the heap.
template <class B>
class Blocks {
 public:
  template <class S>
  explicit Blocks(S& stmt) {
    if (auto* test = std::get_if<If>(&stmt.what)) blocks_ = {&test->then_body, &test->else_body};
    if (auto* loop = std::get_if<Do>(&stmt.what)) blocks_[0] = &loop->body;
    if (auto* loop = std::get_if<Forever>(&stmt.what)) blocks_[0] = &loop->body;
  }

  bool empty() const { return front() == nullptr; }
  std::size_t size() const { return empty() ? 0 : blocks_[1] == nullptr ? 1 : 2; }
  B* front() const { return blocks_[0]; }
  B* operator[](std::size_t number) const { return blocks_[number]; }
  B* const* begin() const { return blocks_.data(); }
  B* const* end() const { return begin() + size(); }

 private:
  std::array<B*, 2> blocks_ = {};
};

inline Blocks<const Block> blocks_of(const Stmt& stmt) {
  return Blocks<const Block>(stmt);
}

inline Blocks<Block> blocks_of(Stmt& stmt) {
  return Blocks<Block>(stmt);
}

/// What the statement itself evaluates, the subscripts of its target included.
std::vector<Expr> inputs_of(const Stmt& stmt);

/// The read of what the statement itself assigns, or nothing.
Expr target_of(const Stmt& stmt);

/// The base, bounds and strides that locate a variable's elements.
std::vector<Expr> descriptor_of(const Variable& variable);

/// Calls `visit` on each statement, and then on those inside it.
template <class Visit>
void for_each_stmt(Statements statements, Visit&& visit) {
  for (const Stmt& stmt : statements) {
    visit(stmt);
    for (const Block* block : blocks_of(stmt)) for_each_stmt(*block, visit);
  }
}

/// The first statement, at any depth, that passes the test; or null.
template <class Test>
const Stmt* find_stmt(Statements statements, Test&& test) {
  for (const Stmt& stmt : statements) {
    if (test(stmt)) return &stmt;
    for (const Block* block : blocks_of(stmt)) {
      if (const Stmt* found = find_stmt(*block, test)) return found;
    }
  }
  return nullptr;
}

/// Whether the statement is one of them, or inside one.
inline bool holds(Statements statements, const Stmt& stmt) {
  return find_stmt(statements, [&](const Stmt& each) { return &each == &stmt; }) != nullptr;
}

inline bool is_loop(const Stmt& stmt) {
  return stmt.as<Do>() != nullptr || stmt.as<Forever>() != nullptr;
}

inline bool runs_ahead(const Stmt& stmt) {
  return stmt.as<Forever>() != nullptr && stmt.as<Forever>()->runs_ahead;
}

inline bool is_optional(const Stmt& stmt) {
  return stmt.as<Do>() != nullptr && stmt.as<Do>()->optional_trips > 0;
}

/// Whether it only ends the run if the program has a fault: see `isa::Routine::fail_if`.
inline bool is_check(const Stmt& stmt) {
  return stmt.as<CallRoutine>() != nullptr && stmt.as<CallRoutine>()->routine == isa::Routine::fail_if;
}

/// Whether it only calls routines that report a fault or a figure, perhaps under tests that the compiler
/// made.
bool only_observes(const Stmt& stmt);

/// The body of a `Do` or a `Forever`.
const Block& body_of(const Stmt& loop);

/// How often a DO with these bounds runs, as an i64 that is never negative.
Expr trip_count(const Expr& first, const Expr& last, const Expr& step);

/// The variables whose address some statement or view takes.
std::set<VariableId> addressed_variables(const Program& program);

/// The variables that some statements may change. A procedure that they call may change all that it can
/// reach.
class Changes {
 public:
  Changes(const Program& program, Statements statements);

  /// The same, but a procedure changes only what its statements and those of its callees do.
  static Changes with_callees(const Program& program, Statements statements);

  bool changes(VariableId variable) const;

  /// Whether the variable's base, bounds or strides may change.
  bool moves(VariableId variable) const;

  /// Whether the expression has one value throughout the statements.
  bool is_invariant(const Expr& expr) const;

 private:
  const Program* program_;
  std::set<VariableId> variables_;
  bool calls_ = false;
  std::vector<VariableId> aliased_;  ///< Those of them that have aliases.
};

}  // namespace sf95c::ir
