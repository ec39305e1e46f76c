#include "stream_xform/rewrite/flat_loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "stream_xform/body/large_terms.h"
#include "stream_xform/rewrite/row_values.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::VariableId;
using Scalars = std::set<VariableId>;

class Flattener {
 public:
  Flattener(const RaggedNest& nest, RaggedShape& shape, const std::function<bool(VariableId)>& is_live,
            Probe& probe, ir::Procedure& procedure)
      : nest_(nest),
        shape_(shape),
        is_live_(is_live),
        probe_(probe),
        program_(probe.program()),
        procedure_(procedure),
        parts_(nest.parts()),
        changes_(program_, joined(parts_)),
        known_(program_, changes_),
        has_entries_(ir::combine(Op::greater, nest.length, ir::integer(0))) {}

  Result<Block> run() {
    if (const Refusal refusal = require_order()) return *refusal;
    for (std::size_t number = 0; number <= nest_.loops.size(); ++number) {
      known_.pass(nest_.row_parts[number]);
      RowPass pass = std::exchange(next_pass_, {});
      Result<Block> flat = number < nest_.loops.size() ? flatten(number, pass) : Block{};
      if (!flat) return flat;
      add_row_pass(number, std::move(pass));
      result_.insert(result_.end(), flat->begin(), flat->end());
      if (number < nest_.loops.size()) known_.pass({&nest_.loops[number].stmt, 1});
    }
    result_.push_back(assign(nest_.row, nest_.last_row + ir::integer(1)));
    return std::move(result_);
  }

 private:
  /// What the loop over the rows has besides a row part.
  struct RowPass {
    Block before;
    Block unpacking;  ///< For the rows that have entries, like the next.
    Block packing;
  };

  Stmt assign(const Expr& target, const Expr& value) const {
    return {ir::Assign{target, value}, nest_.location};
  }
  Stmt advance(const Expr& counter) const { return assign(counter, counter + ir::integer(1)); }
  std::string name_of(VariableId id) const { return program_.variables[id].name; }

  Expr temporary(std::string name, ir::Type type = ir::Type::i32) {
    return program_.scalar(program_.add({.name = std::move(name), .type = type, .is_temporary = true}));
  }

  /// A new scalar that is 0 when the statements of `before` end.
  Expr counter(std::string name, Block& before) {
    Expr scalar = temporary(std::move(name));
    before.push_back(assign(scalar, ir::integer(0)));
    return scalar;
  }

  /// A value may pass from row to row only within one part.
  Refusal require_order() {
    if (const std::optional<VariableId> array =
            array_against_distribution(nest_, parts_, program_, probe_.solver()))
      return Obstacle{fmt::format("a row may need what an earlier one leaves in {}", name_of(*array))};
    // A row that may leave a scalar alone passes it on to what follows the nest.
    Block row = joined(parts_);
    for (const VariableId id : ir::assigned_scalars(row)) {
      if (is_live_(id)) row.push_back(assign(program_.scalar(id), program_.scalar(id)));
    }
    const Scalars carried = ir::exposed_scalars(program_, row);
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      const Scalars read_earlier = ir::exposed_scalars(program_, joined(std::span(parts_).first(part)));
      for (const VariableId id : ir::assigned_scalars(parts_[part])) {
        if (++assigners_[id] > 1 ? carried.contains(id) : read_earlier.contains(id))
          return Obstacle{fmt::format("each row uses the value that the one before left in {}", name_of(id))};
        if (program_.variables[id].has_aliases)
          return Obstacle{fmt::format("{} has other names", name_of(id))};
      }
    }
    Refusal refusal;
    ir::for_each_use(program_, joined(parts_), [&](const Expr& node) {
      if (node.variable() != ir::no_variable && changes_.moves(node.variable()))
        refusal = {fmt::format("it changes where {} is", name_of(node.variable()))};
    });
    return refusal;
  }

  /// Those that the parts from this one on may read, or that the nest must leave as its last row does.
  Scalars needed_from(std::size_t part) const {
    Scalars needed =
        ir::exposed_scalars(program_, joined(std::span(parts_).subspan(std::min(part, parts_.size()))));
    for (const auto& [id, count] : assigners_) {
      if (count > 1 && is_live_(id)) needed.insert(id);
    }
    return needed;
  }

  /// Its value, if that is known and the same in all rows.
  Expr steady_value_of(const Expr& home) const {
    const Expr value = known_.value_of(home);
    return value && !ir::depends_on(program_, value, nest_.row.variable()) &&
                   is_safe(value, program_).integer() == 1
               ? value
               : Expr{};
  }

  /// What one inner loop becomes, while it is written.
  struct Flat {
    Block before;
    Block head;
    Block outputs;
    Block restarts;
    Expr
        filled;  ///< How many rows with entries came before: in the pass before, here, and in the pass after.
    Expr row;
    Expr emptied;
  };

  /// Gives the value in the loop over the entries.
  Expr hand_in(const std::string& name, const Expr& value, const Flat& flat, RowPass& pass) {
    const Expr element = shape_.add_row_array(name, value.type(), flat.filled);
    pass.packing.push_back(assign(element, value));
    return element.with_operands({flat.row});
  }

  void hand_out(const Expr& scalar, const Expr& home, Flat& flat) {
    const Expr element = shape_.add_row_array(name_of(scalar.variable()), scalar.type(), flat.row);
    flat.outputs.push_back(assign(element, scalar));
    const Stmt store = assign(home, element.with_operands({flat.emptied}));
    const Expr is_there = home.is_element() ? is_safe(home, program_) : ir::integer(1);
    next_pass_.unpacking.push_back(is_there.is_constant() ? store
                                                          : Stmt{ir::If{is_there, {store}}, nest_.location});
  }

  /// The scalar starts each row with the value that `home` has before the loop.
  void restart(const Expr& scalar, const Expr& home, Flat& flat, RowPass& pass) {
    Expr first = steady_value_of(home);
    if (!first) first = hand_in(name_of(scalar.variable()), safe_read(home), flat, pass);
    flat.before.push_back(assign(scalar, first));
    flat.restarts.push_back(assign(scalar, first));
  }

  Expr safe_read(const Expr& home) const {
    return ir::select(is_safe(home, program_), home, ir::constant(home.type(), 0));
  }

  Result<Block> flatten(std::size_t number, RowPass& pass) {
    const RaggedLoop& inner = nest_.loops[number];
    const Scalars needed = needed_from(2 * number + 2);
    const VariableId own_counter = inner.loop().counter.variable();
    if (needed.contains(own_counter) || is_live_(own_counter))
      return Obstacle{fmt::format("{} is used after its loop", name_of(own_counter))};
    Flat flat{.filled = counter("filled", pass.before)};
    flat.row = counter("row", flat.before);
    flat.emptied = counter("row", next_pass_.before);
    const Expr entry = temporary("entry");
    flat.head.push_back(assign(inner.loop().counter, entry + first_of(inner, flat, pass)));

    Block body = inner.loop().body;
    const Scalars assigned = ir::assigned_scalars(body);
    const Scalars exposed = ir::exposed_scalars(program_, body);
    for (const RowValue& each : take_row_values(body, nest_, inner, changes_, probe_)) {
      if (each.is_assigned) {
        restart(each.scalar, each.source, flat, pass);
        hand_out(each.scalar, each.source, flat);
        continue;
      }
      const Expr steady = steady_value_of(each.source);
      flat.head.push_back(assign(
          each.scalar, steady ? steady : hand_in(name_of(each.scalar.variable()), each.source, flat, pass)));
    }
    for (const VariableId id : assigned) {
      const Expr scalar = program_.scalar(id);
      const bool is_shared = assigners_.at(id) > 1;
      if (is_shared && (exposed.contains(id) || needed.contains(id))) restart(scalar, scalar, flat, pass);
      if (!needed.contains(id)) continue;
      hand_out(scalar, scalar, flat);
      if (is_shared) continue;
      const Expr start = temporary(name_of(id), scalar.type());
      flat.before.push_back(assign(start, scalar));
      next_pass_.before.push_back(assign(scalar, start));
    }
    if (!pass.packing.empty()) pass.packing.push_back(advance(flat.filled));
    if (!next_pass_.unpacking.empty()) next_pass_.unpacking.push_back(advance(flat.emptied));

    const Scalars sums = sums_of_rows(body, flat);
    const Block row_end = joined(std::array{flat.outputs, Block{advance(flat.row)}, flat.restarts});
    const auto loop_with = [&](const Block& work) {
      const Block whole = joined(
          std::array{flat.head, work, Block{{ir::If{shape_.ends_row(entry), row_end}, inner.stmt.location}}});
      return Stmt{ir::Do{entry, ir::integer(0), shape_.entries() - ir::integer(1), ir::integer(1), whole},
                  inner.stmt.location};
    };
    Expr skipped;
    Block after;
    if (!sums.empty()) {
      skipped = counter("skipped", flat.before);
      after = {if_skipped(skipped, run_again(loop_with(body), flat.before), inner.stmt.location)};
      skip_large_terms(body, sums, skipped);
    }
    flat.before.push_back(loop_with(body));
    const auto is_needed_after = [&](const Expr& home) {
      return home.is_element() || (skipped && home == skipped) ||
             (assigned.contains(home.variable()) && is_live_(home.variable()));
    };
    if (const std::optional<Obstacle> obstacle = probe_.obstacle_to(flat.before.back(), is_needed_after))
      return *obstacle;
    return joined(std::array{flat.before, after});
  }

  /// The real sums that start again in each row, and that nothing else in the body reads. None if the body
  /// writes to an array, since then the loop cannot run again. Kernels that skip their large terms are much
  /// faster than those that guard against them.
  Scalars sums_of_rows(const Block& body, const Flat& flat) const {
    const auto writes_element = [](const Stmt& stmt) {
      return stmt.as<ir::Assign>() != nullptr && ir::target_of(stmt).is_element();
    };
    Scalars sums;
    if (ir::find_stmt(body, writes_element) != nullptr) return sums;
    for (const Stmt& restart : flat.restarts) {
      const Expr scalar = ir::target_of(restart);
      int updates = 0;
      int uses = 0;
      ir::for_each_stmt(
          body, [&](const Stmt& stmt) { updates += is_real_sum(stmt) && ir::target_of(stmt) == scalar; });
      ir::for_each_use(program_, body, [&](const Expr& node) { uses += node == scalar; });
      if (updates > 0 && uses == 2 * updates) sums.insert(scalar.variable());
    }
    return sums;
  }

  /// A copy of the loop, which starts from the scalars as they are at the end of `before`.
  Block run_again(const Stmt& loop, Block& before) {
    const Block& body = ir::body_of(loop);
    const Scalars exposed = ir::exposed_scalars(program_, body);
    Block again;
    for (const VariableId id : ir::assigned_scalars(body)) {
      if (!exposed.contains(id)) continue;
      const Expr scalar = program_.scalar(id);
      const Expr start = temporary(name_of(id), scalar.type());
      before.push_back(assign(start, scalar));
      again.push_back(assign(scalar, start));
    }
    return joined(std::array{again, ir::copy_of({&loop, 1}, procedure_)});
  }

  /// The counter less the number of the entry.
  Expr first_of(const RaggedLoop& inner, Flat& flat, RowPass& pass) {
    if (inner.contiguous_first) {
      Expr first = temporary("first");
      flat.before.push_back(assign(first, nest_.at_row(inner.contiguous_first, nest_.first_row)));
      return first;
    }
    const Expr done = counter("entries", pass.before);
    Expr offset = hand_in("offset", inner.loop().first - done, flat, pass);
    pass.packing.push_back(assign(done, done + nest_.length));
    return offset;
  }

  void add_row_pass(std::size_t number, RowPass pass) {
    const auto if_filled = [&](const Block& block) {
      return block.empty() ? block : Block{{ir::If{has_entries_, block}, nest_.location}};
    };
    Block body =
        joined(std::array{if_filled(pass.unpacking), nest_.row_parts[number], if_filled(pass.packing)});
    const bool is_last = number == nest_.loops.size();
    Scalars needed = needed_from(2 * number + 2);
    needed.merge(ir::exposed_scalars(program_, next_pass_.unpacking));
    std::map<VariableId, Expr> saved = saved_;
    bool has_effect =
        !pass.unpacking.empty() || !pass.packing.empty() ||
        !std::ranges::all_of(nest_.row_parts[number], [&](const Stmt& stmt) {
          const Expr target = stmt.as<ir::Assign>() != nullptr ? ir::target_of(stmt) : Expr{};
          return target && !target.is_element() && known_.value_of(target) && !is_live_(target.variable());
        });
    for (const VariableId id : ir::assigned_scalars(body)) {
      if (!assigners_.contains(id) || is_last) continue;
      const Expr scalar = program_.scalar(id);
      saved[id] = known_.value_of(scalar);
      if (saved[id] || !needed.contains(id)) continue;
      saved[id] = shape_.add_row_array(name_of(id), scalar.type(), nest_.row - nest_.first_row);
      body.push_back(assign(saved[id], scalar));
      has_effect = true;
    }
    Scalars wanted = ir::exposed_scalars(program_, body);
    if (is_last) wanted.insert(needed.begin(), needed.end());
    for (const VariableId id : wanted) {
      if (!saved_.contains(id) || !saved_.at(id)) continue;
      body.insert(body.begin(), assign(program_.scalar(id), saved_.at(id)));
      has_effect = has_effect || is_last;
    }
    saved_ = std::move(saved);
    if (!has_effect) return;
    result_.insert(result_.end(), pass.before.begin(), pass.before.end());
    result_.push_back(nest_.around(std::move(body)));
  }

  const RaggedNest& nest_;
  RaggedShape& shape_;
  const std::function<bool(VariableId)>& is_live_;
  Probe& probe_;
  ir::Program& program_;
  ir::Procedure& procedure_;
  std::vector<Block> parts_;
  ir::Changes changes_;  ///< Of one row.
  KnownValues known_;
  Expr has_entries_;
  std::map<VariableId, int> assigners_;  ///< How many parts assign each scalar.
  std::map<VariableId, Expr> saved_;     ///< What each held in the row after the last pass that assigned it.
  RowPass next_pass_;
  Block result_;
};

}  // namespace

Result<Block> flat_loops_of(const RaggedNest& nest, RaggedShape& shape,
                            const std::function<bool(VariableId)>& is_live, Probe& probe,
                            ir::Procedure& procedure) {
  return Flattener(nest, shape, is_live, probe, procedure).run();
}

}  // namespace sf95c::xform
