#include "stream_xform/rewrite/two_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "core/ir/quote.h"
#include "dc_matrix/clamps.h"
#include "dc_matrix/exposure.h"
#include "dc_matrix/legality.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

/// old(low:high) = fresh(low:high)
struct RowCopy {
  ir::VariableId old = ir::no_variable;
  ir::VariableId fresh = ir::no_variable;
  Expr low;
  Expr high;
};

std::optional<RowCopy> as_row_copy(const Stmt& stmt, const ir::Program& program) {
  const auto* loop = stmt.as<ir::Do>();
  const auto* assign =
      loop != nullptr && loop->body.size() == 1 ? loop->body.front().as<ir::Assign>() : nullptr;
  if (assign == nullptr || loop->step.integer() != 1) return std::nullopt;
  for (const Expr& each : {assign->target, assign->value}) {
    if (!each.is_read() || each.operands().size() != 1 || program.variables[each.variable()].has_aliases)
      return std::nullopt;
  }
  const Expr& place = assign->target.operands().front();
  if (ir::constant_difference(place, assign->value.operands().front()) != 0 ||
      ir::affine_form(place).coefficient_of(loop->counter) != 1 ||
      assign->target.variable() == assign->value.variable())
    return std::nullopt;
  return RowCopy{assign->target.variable(), assign->value.variable(), dc::extreme(place, {&stmt}, -1),
                 dc::extreme(place, {&stmt}, 1)};
}

class RowExpander {
 public:
  RowExpander(const Stmt& steps, bool copies_first, const RowCopy& copy, ir::Program& program)
      : source_(steps),
        copies_first_(copies_first),
        copy_(copy),
        program_(program),
        changes_(program, {&steps, 1}),
        work_(steps) {
    Block& body = std::get<ir::Do>(work_.what).body;
    body.erase(copies_first ? body.begin() : body.end() - 1);
  }

  /// Under which each step makes all of its row, from that row and the one before alone; 0 if it never does.
  Expr condition(dc::Solver& solver) const {
    const std::vector<dc::Reference> references = dc::region_of(program_, {&work_, 1}).references;
    if (!has_a_recurrence(references) || changes_.moves(copy_.old) || changes_.moves(copy_.fresh) ||
        ir::Changes(program_, {&work_, 1}).changes(copy_.old))
      return ir::integer(0);
    const ir::Do& steps = *work_.as<ir::Do>();
    const Expr length = ir::tidy(copy_.high - copy_.low);
    std::vector<Expr> tests = {
        ir::is_safe(length + steps.first + steps.last, program_),
        ir::combine(Op::greater_equal, length, ir::integer(plan::thresholds::shortest_table)),
        ir::combine(Op::greater_equal, steps.last - steps.first,
                    ir::integer(plan::thresholds::shortest_table))};
    for (const Expr& end : {copy_.low, copy_.high}) {
      for (const ir::VariableId id : {copy_.old, copy_.fresh})
        tests.push_back(ir::is_safe(element(id, end), program_));
    }
    for (const dc::Reference& each : references) {
      if (each.element.variable() != copy_.old && each.element.variable() != copy_.fresh) continue;
      const Expr low = dc::furthest(each.element.operands().front(), each.nest, -1);
      const Expr high = dc::furthest(each.element.operands().front(), each.nest, 1);
      if (!low || !high) return ir::integer(0);
      tests.insert(tests.end(), {ir::is_safe(low - high, program_),
                                 ir::combine(Op::less_equal, ir::tidy(copy_.low - low), ir::integer(0)),
                                 ir::combine(Op::less_equal, ir::tidy(high - copy_.high), ir::integer(0))});
    }
    Stmt with_copy = work_;
    const Block& body = ir::body_of(source_);
    std::get<ir::Do>(with_copy.what).body.push_back(copies_first_ ? body.front() : body.back());
    tests.push_back(dc::test_of_no_exposed_read(program_, copy_.fresh, with_copy, solver));
    const Expr all = ir::all_of(tests);
    return changes_.is_invariant(all) ? all : ir::integer(0);
  }

  Block expand(const Expr& condition, Block otherwise) {
    const ir::Do& steps = *work_.as<ir::Do>();
    const Expr size = ir::integer(plan::thresholds::rows_in_a_table);
    const ir::Variable fresh = program_.variables[copy_.fresh];
    ScratchArrays arrays(program_, source_.location);
    const Bounds row = {{copy_.low, copy_.high}};
    const ir::VariableId table =
        arrays.add({.name = fresh.name, .type = fresh.type, .meaning = "the table of " + fresh.name},
                   {row.front(), {ir::integer(0), size}});
    Block block;
    ir::Builder code(program_, block, source_.location);
    const Expr start = code.temporary("first", ir::Type::i32);
    const Expr end = ir::combine(Op::min, start + size - ir::integer(1), steps.last);
    const auto in_table = [&](const Expr& place, const Expr& step) {
      return ir::read(table, fresh.type, {place, ir::tidy(step - start + ir::integer(1))});
    };
    const auto copy_row = [&](ir::VariableId array, const Expr& step, bool to_table) {
      block.push_back(arrays.for_each_point(row, [&](const std::vector<Expr>& point) {
        const std::pair ends(element(array, point[0]), in_table(point[0], step));
        return to_table ? ir::Assign{ends.second, ends.first} : ir::Assign{ends.first, ends.second};
      }));
    };
    copy_row(copies_first_ ? copy_.fresh : copy_.old, start - ir::integer(1), true);
    Block body = steps.body;
    ir::rewrite(body, [&](const Expr& node) {
      if (node.variable() != copy_.old && node.variable() != copy_.fresh) return node;
      const Expr own =
          in_table(node.operands()[0], steps.counter - ir::integer(node.variable() == copy_.old ? 1 : 0));
      return ir::read(table, fresh.type, own.operands(), node.location());
    });
    block.push_back({ir::Do{steps.counter, start, end, steps.step, std::move(body)}, source_.location});
    copy_row(copy_.fresh, end, false);
    copy_row(copy_.old, end - ir::integer(copies_first_ ? 1 : 0), false);
    return arrays.around(
        {{ir::Do{start, steps.first, steps.last, size, std::move(block)}, source_.location, true}},
        std::move(otherwise), condition);
  }

 private:
  Expr element(ir::VariableId array, const Expr& place) const {
    return ir::read(array, program_.variables[array].type, {place});
  }

  /// One inner loop reads the new row behind where it writes it, and reads the old one.
  bool has_a_recurrence(const std::vector<dc::Reference>& references) const {
    return std::ranges::any_of(references, [&](const dc::Reference& write) {
      const auto is_read_beside = [&](ir::VariableId array) {
        return std::ranges::any_of(references, [&](const dc::Reference& each) {
          return !each.is_write && each.nest == write.nest && each.element.variable() == array &&
                 !ir::same_element(each.element, write.element);
        });
      };
      return write.is_write && write.element.variable() == copy_.fresh && write.nest.size() == 2 &&
             is_read_beside(copy_.fresh) && is_read_beside(copy_.old);
    });
  }

  const Stmt& source_;
  bool copies_first_;
  RowCopy copy_;
  ir::Program& program_;
  ir::Changes changes_;
  Stmt work_;  ///< The steps without their copy.
};

bool may_be_steps(const Stmt& stmt, const ir::Program& program, const ir::Liveness& liveness) {
  const auto* loop = stmt.as<ir::Do>();
  const auto is_in_the_way = [&](const Stmt& each) {
    const auto* own = each.as<ir::Do>();
    return program.is_directed(each) ||
           (own != nullptr && liveness.is_live_after(each, own->counter.variable()));
  };
  return loop != nullptr && loop->body.size() > 1 && loop->step.integer() == 1 &&
         loop->counter.type() == ir::Type::i32 && dc::is_plain({&stmt, 1}) &&
         ir::find_stmt({&stmt, 1}, is_in_the_way) == nullptr &&
         ir::find_stmt({&stmt, 1}, [](const Stmt& each) { return each.as<ir::Jump>() != nullptr; }) ==
             nullptr &&
         ir::Changes(program, {&stmt, 1}).is_invariant(ir::combine(Op::max, loop->first, loop->last));
}

}  // namespace

void expand_two_rows(ir::Program& program, ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  dc::Solver solver;
  // Each cluster then takes a whole table, with its rows on the chip.
  const auto is_spread = [&](const Stmt& loop) {
    const auto is_copy = [&](const Stmt& each) { return as_row_copy(each, program).has_value(); };
    return ir::find_stmt({&loop, 1}, is_copy) != nullptr && dc::is_independent(loop, program, solver);
  };
  for (ir::Procedure& procedure : program.procedures) {
    procedure.body =
        with_replacements(procedure.body, [&](ir::Statements rest) -> std::optional<Replacement> {
          const Stmt& steps = rest.front();
          if (steps.as<ir::Do>() == nullptr || ir::body_of(steps).empty()) return std::nullopt;
          if (!dc::is_innermost(steps) && is_spread(steps)) return Replacement{{steps}};
          for (const bool is_first : {false, true}) {
            const std::optional<RowCopy> copy =
                as_row_copy(is_first ? ir::body_of(steps).front() : ir::body_of(steps).back(), program);
            if (!copy || !may_be_steps(steps, program, liveness)) continue;
            RowExpander expander(steps, is_first, *copy, program);
            const Expr condition = expander.condition(solver);
            if (condition.integer() == 0) continue;
            remarks.add(
                {ir::Severity::remark, steps.location,
                 fmt::format("{} and {} become the rows of a table", ir::name_for_user(copy->old, program),
                             ir::name_for_user(copy->fresh, program))});
            return Replacement{expander.expand(condition, ir::copy_of({&steps, 1}, procedure))};
          }
          return std::nullopt;
        });
  }
}

}  // namespace sf95c::xform
