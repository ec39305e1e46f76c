#include "stream_xform/rewrite/invariants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/region.h"
#include "stream_xform/fine/nest.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

bool uses_the_divider(const Expr& node) {
  const auto is_power_of_two = [](const Expr& each) {
    int exponent = 0;
    return each.is_constant() &&
           std::abs(std::frexp(isa::real_value(each.type(), each.bits()), &exponent)) == 0.5;
  };
  return isa::is_real(node.type()) &&
         (node.is(Op::sqrt) || (node.is(Op::divide) && !is_power_of_two(node.operands()[1])));
}

bool is_a_function(const Expr& node) {
  return node.kind() == Expr::Kind::operation && node.op() >= Op::power;
}

/// For an outermost loop. The tables stand before it, so that its steps can still be tiled in time.
class Tabulator {
 public:
  Tabulator(ir::Statements loop, ir::Program& program, const Machine& machine)
      : arrays(program, loop.front().location),
        program_(program),
        machine_(machine),
        changes_(program, loop) {}

  ScratchArrays arrays;
  Block fills;
  std::vector<Expr> tests;  ///< That the fills do not fault, though the source might not have run.
  ir::Diagnostics remarks;

  void run(Block& block) {
    for (Stmt& stmt : block) {
      if (!ir::is_loop(stmt) || program_.is_directed(stmt)) continue;
      Block& body = *ir::blocks_of(stmt).front();
      nest_.push_back(&stmt);
      if (!dc::is_innermost(stmt)) {
        run(body);
      } else if (dc::is_plain({&stmt, 1}) && waits_for_arithmetic(body)) {
        for (Stmt& each : body) {
          if (auto* assign = std::get_if<ir::Assign>(&each.what))
            assign->value = tabulated(assign->value, each.location);
        }
      }
      nest_.pop_back();
    }
  }

 private:
  struct Table {
    Expr value;
    std::vector<Expr> headers;  ///< The counter and the bounds of each of its loops.
    Expr element;
  };

  bool waits_for_arithmetic(const Block& body) const {
    double divisions = 0;
    bool has_functions = false;
    std::set<ir::VariableId> streams;
    ir::for_each_use(program_, body, [&](const Expr& node) {
      divisions += uses_the_divider(node) ? 1 : 0;
      has_functions = has_functions || is_a_function(node);
      if (node.operands().size() > 1 && node.is_element()) streams.insert(node.variable());
    });
    const double dividers = machine_.clusters.count * machine_.clusters.dividers;
    return has_functions ||
           divisions * machine_.latency.divide_interval * machine_.peak_memory_words_per_cycle() >
               dividers * static_cast<double>(streams.size());
  }

  Expr tabulated(const Expr& expr, ir::Location location) {
    bool is_costly = false;
    ir::for_each_node(expr, [&](const Expr& node) {
      is_costly = is_costly || uses_the_divider(node) || is_a_function(node);
    });
    if (!is_costly || expr.kind() != Expr::Kind::operation) return expr;
    if (Expr element = isa::is_real(expr.type()) ? element_for(expr, location) : Expr{}) return element;
    std::vector<Expr> operands = expr.operands();
    for (Expr& each : operands) each = tabulated(each, location);
    return expr.with_operands(std::move(operands));
  }

  /// The host can count its iterations beforehand.
  bool runs_through(const Stmt& stmt) const {
    const auto* loop = stmt.as<ir::Do>();
    const auto may_stop = [](const Stmt& each) {
      const auto* call = each.as<ir::CallRoutine>();
      return call != nullptr && call->routine >= isa::Routine::stop && call->routine <= isa::Routine::exit;
    };
    return loop != nullptr && loop->step.is_constant() && changes_.is_invariant(loop->first) &&
           changes_.is_invariant(loop->last) && ir::is_closed({&stmt, 1}) && ir::is_closed(loop->body) &&
           ir::find_stmt(loop->body, may_stop) == nullptr;
  }

  /// Those that change the value, outermost first; none unless a table over them serves and pays.
  dc::Nest loops_of_table(const Expr& value) const {
    dc::Nest own;
    Expr rest = value;
    double uses = 1;
    double points = 1;
    for (const Stmt* stmt : nest_) {
      const auto* loop = stmt->as<ir::Do>();
      const bool moves_it = loop != nullptr && ir::depends_on(program_, value, loop->counter.variable());
      if (!runs_through(*stmt) && moves_it) return {};
      if (!runs_through(*stmt)) continue;
      const auto trips = static_cast<double>(ir::trip_count(loop->first, loop->last, loop->step)
                                                 .integer()
                                                 .value_or(room_for_trips(*stmt, program_)));
      points *= trips;
      if (!moves_it) {
        uses *= trips;
        continue;
      }
      if (loop->step.integer() != 1 || loop->counter.type() != ir::Type::i32) return {};
      own.push_back(stmt);
      rest = ir::with_value(rest, loop->counter, loop->first);
    }
    // The host computes what the innermost loop does not change, unless the clusters run the loops around it
    // too.
    const auto is_outside = [&](const Stmt* stmt) { return dc::perfect_loops(*stmt).back() != nest_.back(); };
    const bool pays = uses >= plan::thresholds::fewest_uses_of_a_table &&
                      points >= plan::thresholds::fewest_points_for_a_table &&
                      !std::ranges::all_of(own, is_outside);
    return pays && changes_.is_invariant(rest) ? own : dc::Nest{};
  }

  /// That the table is small and is used again, and that filling it cannot fault. Absent if there is no such
  /// test.
  Expr test_of(const Expr& value, const dc::Nest& loops) const {
    std::vector<Expr> all;
    Expr entries = ir::real(1, ir::Type::f64);
    Expr uses = entries;
    for (const Stmt* stmt : nest_) {
      if (!runs_through(*stmt)) continue;
      const ir::Do& loop = *stmt->as<ir::Do>();
      all.insert(all.end(), {ir::is_safe(loop.first, program_), ir::is_safe(loop.last, program_)});
      Expr& product = std::ranges::count(loops, stmt) > 0 ? entries : uses;
      product = product * ir::trip_count(loop.first, loop.last, loop.step);
    }
    // The loops may allocate, so it leaves them nearly all the memory.
    const std::int64_t room =
        program_.memory_bytes / plan::thresholds::frame_memory_parts / isa::size_of(value.type());
    all.push_back(ir::combine(Op::less_equal, entries, ir::real(static_cast<double>(room), ir::Type::f64)));
    // Without the table all the loops run in their plainest form, which costs more than one use of it.
    const auto is_other = [&](const Stmt& each) {
      return ir::is_loop(each) && std::ranges::count(nest_, &each) == 0;
    };
    const bool is_alone = ir::find_stmt({nest_.front(), 1}, is_other) == nullptr;
    all.push_back(ir::combine(Op::greater, uses, ir::real(is_alone ? 1 : 0, ir::Type::f64)));
    ir::for_each_node(value, [&](const Expr& node) {
      if ((node.is(Op::divide) || node.is(Op::remainder)) && !isa::is_real(node.type()))
        all.push_back(ir::is_not_zero(node.operands()[1]));
      for (const int side : node.is_read() ? std::vector{-1, 1} : std::vector<int>{}) {
        std::vector<Expr> corner = node.operands();
        for (Expr& each : corner) each = dc::extreme(each, loops, side);
        all.push_back(ir::is_safe(corner.empty() ? node : node.with_operands(std::move(corner)), program_));
      }
    });
    const Expr test = ir::all_of(all);
    return changes_.is_invariant(test) && test.integer() != 0 ? test : Expr{};
  }

  Expr element_for(const Expr& value, ir::Location location) {
    const dc::Nest loops = loops_of_table(value);
    const Expr test = loops.empty() ? Expr{} : test_of(value, loops);
    if (!test) return {};
    Table table{value};
    Bounds bounds;
    std::vector<Expr> counters;
    for (auto stmt = loops.rbegin(); stmt != loops.rend(); ++stmt) {
      const ir::Do& loop = *(*stmt)->as<ir::Do>();
      table.headers.insert(table.headers.end(), {loop.counter, loop.first, loop.last});
      bounds.push_back({loop.first, loop.last});
      counters.push_back(loop.counter);
    }
    for (const Table& known : tables_) {
      if (known.value == value && known.headers == table.headers) return known.element;
    }
    const std::string text = ir::to_source(value, program_);
    const ir::VariableId array =
        arrays.add({.name = "table", .type = value.type(), .meaning = "the table of " + text}, bounds);
    fills.push_back(arrays.for_each_point(bounds, [&](const std::vector<Expr>& point) {
      Expr there = value;
      for (std::size_t d = 0; d < point.size(); ++d) there = ir::with_value(there, counters[d], point[d]);
      return ir::Assign{ir::read(array, value.type(), point), there};
    }));
    tests.push_back(test);
    remarks.add(
        {ir::Severity::remark, location, fmt::format("{} is computed before the loops, as a table", text)});
    table.element = ir::read(array, value.type(), counters);
    return tables_.emplace_back(std::move(table)).element;
  }

  ir::Program& program_;
  const Machine& machine_;
  ir::Changes changes_;
  dc::Nest nest_;
  std::vector<Table> tables_;
};

Block with_tables(ir::Statements block, ir::Procedure& procedure, ir::Program& program,
                  const Machine& machine, ir::Diagnostics& remarks) {
  return with_replacements(block, [&](ir::Statements rest) -> std::optional<Replacement> {
    const ir::Statements loop = rest.first(1);
    if (!ir::is_loop(loop.front())) return std::nullopt;
    Tabulator tables(loop, program, machine);
    Block result(loop.begin(), loop.end());
    tables.run(result);
    const Expr test = ir::all_of(tables.tests);
    const bool may_fail = !test.is_constant() || tables.arrays.may_lack_room();
    if (tables.fills.empty() || (may_fail && !ir::is_closed(loop))) {
      // A loop that calls procedures is not tiled in time, so tables may stand inside it.
      const auto calls = [](const Stmt& each) { return each.as<ir::Call>() != nullptr; };
      result = {loop.front()};
      Block& body = *ir::blocks_of(result.front()).front();
      if (ir::find_stmt(body, calls) != nullptr)
        body = with_tables(body, procedure, program, machine, remarks);
      return Replacement{std::move(result)};
    }
    for (const ir::Diagnostic& each : tables.remarks.sorted()) remarks.add(each);
    result.insert(result.begin(), tables.fills.begin(), tables.fills.end());
    result = tables.arrays.around(std::move(result), ir::copy_of(loop, procedure), test);
    return Replacement{std::move(result)};
  });
}

}  // namespace

void tabulate_invariants(ir::Program& program, const Machine& machine, ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures)
    procedure.body = with_tables(procedure.body, procedure, program, machine, remarks);
}

}  // namespace sf95c::xform
