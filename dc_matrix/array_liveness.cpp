#include "dc_matrix/array_liveness.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Stmt;
using Readers = ArrayLiveness::Readers;

/// Whether the program's statements give the view no address but those of new allocations.
bool allocates(const ir::Program& program, const ir::Variable& view) {
  if (!view.base.is_read() || program.variables[view.base.variable()].storage == ir::Storage::view)
    return false;
  std::set<ir::VariableId> fresh;
  std::vector<Expr> given;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      if (const auto* call = stmt.as<ir::CallRoutine>();
          call != nullptr && call->routine <= isa::Routine::try_allocate) {
        fresh.insert(call->result.variable());
      }
      if (const auto* assign = stmt.as<ir::Assign>(); assign != nullptr && assign->target == view.base)
        given.push_back(assign->value);
    });
  }
  const auto is_fresh = [&](const Expr& value) {
    return value.is_constant() || fresh.contains(value.variable());
  };
  return fresh.contains(view.base.variable()) || (!given.empty() && std::ranges::all_of(given, is_fresh));
}

/// Whether every element of the box between the extremes is written.
bool is_dense(const Expr& target, const Nest& loops) {
  std::size_t used = 0;
  for (const Stmt* stmt : loops) {
    const ir::Do& loop = *stmt->as<ir::Do>();
    std::int64_t weight = 0;
    for (const Expr& subscript : target.operands())
      weight += std::abs(ir::affine_form(subscript).coefficient_of(loop.counter));
    if (weight != 1 || std::abs(loop.step.integer().value_or(0)) != 1) return false;
  }
  for (const Expr& subscript : target.operands()) {
    const ir::Affine form = ir::affine_form(subscript);
    used +=
        std::ranges::any_of(
            loops, [&](const Stmt* each) { return form.coefficient_of(each->as<ir::Do>()->counter) != 0; })
            ? 1
            : 0;
  }
  return used == loops.size();
}

class Search {
 public:
  Search(const ir::Program& program, ir::VariableId array, ir::Statements producer)
      : program_(program), array_(array), producer_(producer) {}

  /// Leaves out the producer, and takes no read as covered across it.
  void add_readers(const ir::Block& block, Readers& readers) const {
    for (std::size_t count = 1; count <= block.size(); ++count)
      add_readers_in_last(std::span(block).first(count), readers);
  }

  void add_readers_in_last(ir::Statements statements, Readers& readers) const {
    const Stmt& stmt = statements.back();
    if (is_producer(stmt)) return;
    if (const ir::Statements stretch = covering_stretch(statements); !stretch.empty()) {
      if (stretch.size() > 1) readers.covered.push_back(stretch);
      return;
    }
    if (reads_array(stmt)) readers.exposed.push_back(&stmt);
    for (const ir::Block* inner : ir::blocks_of(stmt)) add_readers(*inner, readers);
  }

  bool meets_producer(ir::Statements statements) const {
    return ir::find_stmt(statements, [&](const Stmt& each) { return is_producer(each); }) != nullptr;
  }

 private:
  bool reads_array(const Stmt& stmt) const {
    return std::ranges::any_of(ir::inputs_of(stmt),
                               [&](const Expr& input) { return ir::depends_on(program_, input, array_); });
  }

  bool is_producer(const Stmt& stmt) const {
    return std::ranges::any_of(producer_, [&](const Stmt& each) { return &each == &stmt; });
  }

  /// The fewest statements, up to the last, that write all that it reads; or none.
  ir::Statements covering_stretch(ir::Statements statements) const {
    const ir::Statements last = statements.last(1);
    if (last[0].as<ir::Do>() == nullptr || !is_plain(last) || meets_producer(last)) return {};
    if (ir::find_stmt(last, [&](const Stmt& each) { return reads_array(each); }) == nullptr) return last;
    std::vector<Reference> reads = region_of(program_, last).references;
    std::erase_if(reads,
                  [&](const Reference& each) { return each.is_write || each.element.variable() != array_; });
    if (reads.empty()) return last;
    for (std::size_t count = 2; count <= statements.size(); ++count) {
      const ir::Statements stretch = statements.last(count);
      const ir::Statements first = stretch.first(1);
      if (first[0].as<ir::Label>() != nullptr || !is_plain(first) || meets_producer(first)) break;
      if (first[0].as<ir::Do>() == nullptr) continue;
      const ir::Changes changes(program_, stretch);
      const Nest loops = perfect_loops(first[0]);
      for (const Expr& target : dense_writes(loops, changes))
        std::erase_if(reads, [&](const Reference& read) { return takes_in(target, loops, read, changes); });
      if (reads.empty()) return stretch;
    }
    return {};
  }

  /// The elements of the array that every iteration of the nest writes, and that fill their boxes.
  std::vector<Expr> dense_writes(const Nest& loops, const ir::Changes& changes) const {
    const auto is_steady = [&](const Expr& bound) { return changes.is_invariant(bound); };
    const auto has_steady_bounds = [&](const Stmt* loop) {
      return std::ranges::all_of(ir::inputs_of(*loop), is_steady);
    };
    if (changes.moves(array_) || !std::ranges::all_of(loops, has_steady_bounds)) return {};
    std::vector<Expr> targets;
    for (const Stmt& stmt : ir::body_of(*loops.back())) {
      const auto* assign = stmt.as<ir::Assign>();
      if (ir::find_stmt({&stmt, 1}, [](const Stmt& each) { return each.as<ir::Jump>(); }) != nullptr) break;
      if (assign != nullptr && assign->target.variable() == array_ && is_dense(assign->target, loops))
        targets.push_back(assign->target);
    }
    return targets;
  }

  static bool takes_in(const Expr& target, const Nest& loops, const Reference& read,
                       const ir::Changes& changes) {
    if (are_other_fields(target, read.element)) return false;
    for (std::size_t d = 0; d < read.element.operands().size(); ++d) {
      for (const int side : {-1, 1}) {
        const Expr written = extreme(target.operands()[d], loops, side);
        const Expr wanted = extreme(read.element.operands()[d], read.nest, side);
        if (!written || !wanted || !changes.is_invariant(written) ||
            !(ir::constant_difference(written * ir::integer(side), wanted * ir::integer(side)) >= 0))
          return false;
      }
    }
    return true;
  }

  const ir::Program& program_;
  ir::VariableId array_;
  ir::Statements producer_;
};

Readers readers_of(const ir::Program& program, ir::VariableId array) {
  Readers readers;
  for (const ir::Procedure& each : program.procedures)
    Search(program, array, {}).add_readers(each.body, readers);
  return readers;
}

}  // namespace

bool ArrayLiveness::has_other_names(ir::VariableId array) {
  const ir::Variable& variable = program_.variables[array];
  if (variable.has_aliases || variable.storage != ir::Storage::view) return variable.has_aliases;
  const auto [answer, is_new] = has_other_names_.try_emplace(array, true);
  if (is_new && allocates(program_, variable)) {
    if (!addressed_) addressed_ = ir::addressed_variables(program_);
    answer->second = addressed_->contains(variable.base.variable());
  }
  return answer->second;
}

bool ArrayLiveness::is_dead_outside(ir::VariableId array, ir::Statements statements) {
  const auto [answer, is_new] = answers_.try_emplace({array, statements.data(), statements.size()}, false);
  if (!is_new || has_other_names(array)) return answer->second;
  if (!readers_.contains(array)) readers_[array] = readers_of(program_, array);
  const Readers& all = readers_.at(array);
  const auto is_inside = [&](const Stmt* each) { return ir::holds(statements, *each); };
  if (!std::ranges::all_of(all.exposed, is_inside)) return false;

  const Search search(program_, array, statements);
  Readers uncovered;
  for (const ir::Statements stretch : all.covered) {
    if (search.meets_producer(stretch)) search.add_readers_in_last(stretch, uncovered);
  }
  return answer->second = uncovered.exposed.empty();
}

}  // namespace sf95c::dc
