#include "stream_xform/rewrite/expansion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/region.h"
#include "stream_xform/fine/nest.h"
#include "stream_xform/rewrite/scratch_arrays.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Type;

/// The loops in the order of the subscripts that they count, so that the new array lies as its neighbours do.
dc::Nest in_layout_order(const ir::Program& program, const Expansion& expansion) {
  std::vector<dc::Reference> references = dc::region_of(program, expansion.body).references;
  std::stable_partition(references.begin(), references.end(), std::mem_fn(&dc::Reference::is_write));
  const auto dimension_of = [&](const ir::Stmt* loop) {
    for (const dc::Reference& reference : references) {
      const std::vector<Expr>& subscripts = reference.element.operands();
      const auto moving = std::ranges::find_if(subscripts, [&](const Expr& each) {
        return ir::depends_on(program, each, loop->as<ir::Do>()->counter.variable());
      });
      if (moving != subscripts.end()) return moving - subscripts.begin();
    }
    return std::ptrdiff_t{0};
  };
  dc::Nest loops(expansion.loops.rbegin(), expansion.loops.rend());
  std::ranges::stable_sort(loops, {}, dimension_of);
  return loops;
}

std::string meaning_of(const std::vector<ir::VariableId>& fields, const ir::Program& program) {
  std::set<std::string> names;
  std::set<std::string> expanded;
  for (const ir::VariableId id : fields) {
    const ir::Variable& variable = program.variables[id];
    const bool is_result = !variable.is_array() && variable.location.line > 0;
    if (!variable.is_temporary) {
      expanded.insert(variable.name);
    } else {
      names.insert(is_result ? fmt::format("the array of partial results of line {}", variable.location.line)
                             : ir::name_for_user(id, program));
    }
  }
  if (!expanded.empty()) {
    names.insert(expanded.size() == 1 ? "the expanded " + *expanded.begin()
                                      : fmt::format("the expanded ({})", fmt::join(expanded, ", ")));
  }
  return fmt::to_string(fmt::join(names, " and "));
}

}  // namespace

bool can_be_dimensions(const ir::Program& program, std::span<const ir::Stmt* const> loops, int longest_step) {
  const ir::Changes changes(program, {loops.front(), 1});
  return std::ranges::all_of(loops, [&](const ir::Stmt* loop) {
    const ir::Do& counted = *loop->as<ir::Do>();
    const bool is_rectangular = changes.is_invariant(counted.first) && changes.is_invariant(counted.last);
    return counted.step.integer() >= 1 && counted.step.integer() <= longest_step && is_rectangular &&
           counted.counter.type() == Type::i32;
  });
}

bool can_expand(const ir::Program& program, ir::VariableId scalar, std::span<const ir::Stmt* const> loops,
                const ir::Block& body) {
  return can_be_dimensions(program, loops, plan::thresholds::longest_expanded_step) &&
         loops.size() <= plan::thresholds::most_expanded_loops && is_only_a_value(program, scalar, body);
}

bool is_only_a_value(const ir::Program& program, ir::VariableId scalar, const ir::Block& body) {
  bool holds = true;
  const auto keeps_out_of = [&](const std::vector<Expr>& places) {
    for (const Expr& each : places) holds = holds && !ir::depends_on(program, each, scalar);
  };
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Do>()) {
      // No nest could have a loop whose step varies.
      holds = holds && (loop->step.is_constant() || ir::Changes(program, body).is_invariant(loop->step));
      keeps_out_of({loop->counter, loop->first, loop->last, loop->step});
    }
  });
  ir::for_each_use(program, body, [&](const Expr& node) {
    if (node.variable() == ir::no_variable) return;
    keeps_out_of(node.operands());
    keeps_out_of(ir::descriptor_of(program.variables[node.variable()]));
  });
  return holds;
}

ir::Block with_expanded(ir::Program& program, const Expansion& expansion,
                        const std::function<ir::Block(const ir::Block&)>& use,
                        const std::function<ir::Block()>& otherwise) {
  const dc::Nest loops = in_layout_order(program, expansion);
  ScratchArrays arrays(program, expansion.loops.front()->location);
  ir::Block body = expansion.body;
  std::map<std::pair<Type, ir::VariableId>, std::vector<ir::VariableId>> records;
  for (const ir::VariableId id : expansion.variables)
    records[{program.variables[id].type, program.variables[id].is_array() ? id : ir::no_variable}].push_back(
        id);
  for (const auto& record : records) {
    const std::vector<ir::VariableId>& fields = record.second;
    ir::Variable array{.name = program.variables[fields[0]].name,
                       .type = record.first.first,
                       .meaning = meaning_of(fields, program),
                       .room = program.variables[fields[0]].room};
    Bounds bounds;
    if (fields.size() > 1) {
      array.name = "sums";
      bounds.push_back({ir::integer(1), ir::integer(std::ssize(fields))});
    }
    for (const ir::Dimension& own : program.variables[fields[0]].dimensions)
      bounds.push_back({own.lower, own.upper});
    std::vector<Expr> subscripts(bounds.size());
    for (const ir::Stmt* stmt : loops) {
      const ir::Do* loop = stmt->as<ir::Do>();
      if (const std::int64_t room = room_for_trips(*stmt, program); room <= std::numeric_limits<int>::max())
        array.room[static_cast<int>(bounds.size())] = room;
      bounds.push_back({loop->first, loop->last});
      subscripts.push_back(loop->counter);
    }
    const ir::VariableId id = arrays.add(array, bounds);
    ir::rewrite(body, [&](const Expr& node) {
      const auto field = std::ranges::find(fields, node.variable());
      if (field == fields.end()) return node;
      if (fields.size() > 1) subscripts[0] = ir::integer(field - fields.begin() + 1);
      std::ranges::copy(node.operands(), subscripts.begin());
      return ir::read(id, array.type, subscripts, node.is_element() ? node.location() : ir::Location{});
    });
  }
  ir::Block expanded = use(body);
  if (!arrays.may_lack_room()) return expanded;
  return arrays.around(std::move(expanded), otherwise(),
                       expansion.pays.is_constant() ? ir::integer(1) : expansion.pays);
}

}  // namespace sf95c::xform
