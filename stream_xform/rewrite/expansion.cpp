#include "stream_xform/rewrite/expansion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/region.h"
#include "stream_xform/fine/nest.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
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
  if (!expanded.empty()) names.insert(fmt::format("the expanded {}", fmt::join(expanded, " and ")));
  return fmt::to_string(fmt::join(names, " and "));
}

}  // namespace

bool can_be_dimensions(const ir::Program& program, std::span<const ir::Stmt* const> loops) {
  const ir::Changes changes(program, {loops.front(), 1});
  return std::ranges::all_of(loops, [&](const ir::Stmt* loop) {
    const ir::Do& counted = *loop->as<ir::Do>();
    const bool is_rectangular = changes.is_invariant(counted.first) && changes.is_invariant(counted.last);
    return counted.step.integer() == 1 && is_rectangular && counted.counter.type() == Type::i32;
  });
}

bool can_expand(const ir::Program& program, ir::VariableId scalar, std::span<const ir::Stmt* const> loops,
                const ir::Block& body) {
  if (!can_be_dimensions(program, loops)) return false;

  bool is_only_a_value = loops.size() <= 3;
  const auto keeps_out_of = [&](const std::vector<Expr>& places) {
    for (const Expr& each : places)
      is_only_a_value = is_only_a_value && !ir::depends_on(program, each, scalar);
  };
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Do>()) {
      is_only_a_value = is_only_a_value && loop->step.is_constant();  // or else no nest could have it
      keeps_out_of({loop->counter, loop->first, loop->last, loop->step});
    }
  });
  ir::for_each_use(program, body, [&](const Expr& node) {
    if (node.variable() == ir::no_variable) return;
    keeps_out_of(node.operands());
    keeps_out_of(ir::descriptor_of(program.variables[node.variable()]));
  });
  return is_only_a_value;
}

ir::Block with_expanded(ir::Program& program, const Machine& machine, const Expansion& expansion,
                        const std::function<ir::Block(const ir::Block&)>& use,
                        const std::function<ir::Block()>& otherwise) {
  const ir::Location location = expansion.loops.front()->location;
  const dc::Nest loops = in_layout_order(program, expansion);
  ir::Block result;
  ir::Builder code(program, result, location);
  ir::Block body = expansion.body;
  Expr has_room = ir::integer(1);
  std::vector<Expr> allocated;
  std::map<std::pair<Type, ir::VariableId>, std::vector<ir::VariableId>> records;
  for (const ir::VariableId id : expansion.variables)
    records[{program.variables[id].type, program.variables[id].is_array() ? id : ir::no_variable}].push_back(
        id);
  for (const auto& record : records) {
    const std::vector<ir::VariableId>& fields = record.second;
    ir::Variable array{.name = program.variables[fields[0]].name,
                       .type = record.first.first,
                       .is_temporary = true,
                       .meaning = meaning_of(fields, program),
                       .room = program.variables[fields[0]].room};
    Expr bytes = ir::integer(isa::size_of(array.type), Type::i64);
    std::vector<Expr> subscripts;
    if (fields.size() > 1) {
      array.name = "sums";
      array.dimensions.push_back({ir::integer(1), ir::integer(std::ssize(fields)), bytes});
      subscripts.emplace_back();
      bytes = bytes * ir::integer(std::ssize(fields));
    }
    for (const ir::Dimension& own : program.variables[fields[0]].dimensions) {
      array.dimensions.push_back({own.lower, own.upper, bytes});
      subscripts.emplace_back();
      bytes = bytes * ir::tidy(ir::trip_count(own.lower, own.upper, ir::integer(1, own.lower.type())));
    }
    for (const ir::Stmt* stmt : loops) {
      const ir::Do* loop = stmt->as<ir::Do>();
      array.dimensions.push_back({loop->first, loop->last, bytes});
      if (const std::int64_t room = room_for_trips(*stmt, program); room <= std::numeric_limits<int>::max())
        array.room[static_cast<int>(array.dimensions.size()) - 1] = room;
      subscripts.push_back(loop->counter);
      const Expr wanted = bytes * ir::tidy(ir::trip_count(loop->first, loop->last, loop->step));
      bytes = code.remember("bytes",
                            ir::combine(Op::min, wanted, ir::integer(machine.memory_bytes() + 1, Type::i64)));
    }
    const bool is_fixed = std::ranges::all_of(array.dimensions, [](const ir::Dimension& each) {
      return each.lower.is_constant() && each.upper.is_constant();
    });
    if (!is_fixed || !bytes.is_constant() ||
        *bytes.integer() > machine.memory_bytes() / plan::thresholds::frame_memory_parts) {
      array.storage = ir::Storage::view;
      array.base = allocated.emplace_back(code.temporary("address", Type::i64));
      code.add(ir::CallRoutine{isa::Routine::try_allocate, {bytes}, array.base});
      has_room =
          ir::apply(Op::logical_and, {has_room, ir::combine(Op::not_equal, array.base, ir::integer(0))});
    }
    const ir::VariableId id = program.add(array);
    ir::rewrite(body, [&](const Expr& node) {
      const auto field = std::ranges::find(fields, node.variable());
      if (field == fields.end()) return node;
      if (fields.size() > 1) subscripts[0] = ir::integer(field - fields.begin() + 1);
      std::ranges::copy(node.operands(), subscripts.begin());
      return ir::read(id, array.type, subscripts, node.is_element() ? node.location() : ir::Location{});
    });
  }
  if (allocated.empty()) return use(body);
  code.add(ir::If{
      .condition = has_room, .then_body = use(body), .else_body = otherwise(), .is_nearly_sure = true});
  for (const Expr& address : allocated) code.add(ir::CallRoutine{isa::Routine::release, {address}});
  return result;
}

}  // namespace sf95c::xform
