#include "stream_xform/rewrite/planes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::VariableId;
using Variables = std::set<VariableId>;

/// The scalars that hold nothing but 0 and what an allocation has given to them alone.
Variables owners_of_memory(const ir::Program& program) {
  Variables allocated;
  Variables others;
  std::multimap<VariableId, VariableId> copies;  // from, to
  for (const ir::Procedure& procedure : program.procedures) {
    others.insert(procedure.parameters.begin(), procedure.parameters.end());
    ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) {
      const Expr target = ir::target_of(stmt);
      const auto* assign = stmt.as<ir::Assign>();
      const auto* call = stmt.as<ir::CallRoutine>();
      if (!target || target.type() != ir::Type::i64 || (assign != nullptr && assign->value.integer() == 0))
        return;
      if (assign != nullptr && assign->value.is_read()) {
        copies.emplace(assign->value.variable(), target.variable());
      } else {
        (call != nullptr && call->routine <= isa::Routine::try_allocate ? allocated : others)
            .insert(target.variable());
      }
    });
  }
  Variables owners = allocated;
  for (const auto& [from, to] : copies) {
    (allocated.contains(from) && copies.count(from) == 1 ? owners : others).insert(to);
    others.insert(from);
  }
  std::erase_if(owners, [&](VariableId id) {
    return others.contains(id) || program.variables[id].storage == ir::Storage::view;
  });
  return owners;
}

/// The arrays with parts whose layout only their own references depend on.
Variables free_to_move(const ir::Program& program) {
  const Variables addressed = ir::addressed_variables(program);
  const Variables owners = owners_of_memory(program);
  Variables free;
  Variables bound;
  std::map<VariableId, Variables> views_by_base;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_use(program, procedure.body, [&](const Expr& node) {
      if (!node.is_element()) return;
      const ir::Variable& array = program.variables[node.variable()];
      (array.has_parts && node.operands()[0].is_constant() ? free : bound).insert(node.variable());
      if (array.base && array.base.is_read()) views_by_base[array.base.variable()].insert(node.variable());
    });
  }
  std::erase_if(free, [&](VariableId id) {
    const ir::Variable& array = program.variables[id];
    const VariableId base = array.base ? array.base.variable() : ir::no_variable;
    const bool owns_memory = !array.base || (owners.contains(base) && !addressed.contains(base) &&
                                             views_by_base[base].size() == 1);
    return bound.contains(id) || addressed.contains(id) || !owns_memory || array.has_aliases ||
           array.is_mixed() || !array.initial.empty();
  });
  return free;
}

/// Whether each of the three innermost loops moves some of the references, and leaves another where it is.
bool is_product(const ir::Program& program, const dc::Nest& nest,
                const std::vector<dc::Reference>& references) {
  return std::ranges::all_of(std::span(nest).last(3), [&](const ir::Stmt* loop) {
    const auto moves = [&](const dc::Reference& each) {
      return ir::depends_on(program, each.element, loop->as<ir::Do>()->counter.variable());
    };
    return loop->as<ir::Do>() != nullptr && std::ranges::any_of(references, moves) &&
           !std::ranges::all_of(references, moves);
  });
}

/// Gives the arrays with parts of each product, where all of them can move.
Variables find_factors(const ir::Program& program) {
  const Variables free = free_to_move(program);
  Variables chosen;
  ir::Diagnostics ignored;
  for (const dc::Region& region :
       free.empty() ? std::vector<dc::Region>{} : dc::find_regions(program, ignored)) {
    for (const dc::Nest& nest : region.nests) {
      std::vector<dc::Reference> references = region.references;
      std::erase_if(references, [&](const dc::Reference& each) {
        const bool is_around = each.nest.size() + 1 == nest.size() &&
                               std::equal(each.nest.begin(), each.nest.end(), nest.begin());
        return (each.nest != nest && !is_around) || !program.variables[each.element.variable()].has_parts;
      });
      const auto is_free = [&](const dc::Reference& each) { return free.contains(each.element.variable()); };
      if (nest.size() < 3 || !std::ranges::all_of(references, is_free) ||
          !is_product(program, nest, references))
        continue;
      for (const dc::Reference& each : references) chosen.insert(each.element.variable());
    }
  }
  return chosen;
}

void move_parts_last(ir::Variable& array) {
  std::vector<ir::Dimension>& dimensions = array.dimensions;
  const Expr parts = dimensions.front().upper;
  std::rotate(dimensions.begin(), dimensions.begin() + 1, dimensions.end());
  for (ir::Dimension& each : std::span(dimensions).first(dimensions.size() - 1)) {
    each.stride = each.stride / parts;
    dimensions.back().stride = each.stride * ir::trip_count(each.lower, each.upper, ir::integer(1));
  }
  array.has_parts = false;
}

}  // namespace

void lay_out_in_planes(ir::Program& program, ir::Diagnostics& remarks) {
  Variables factors = find_factors(program);
  std::erase_if(factors, [&](VariableId id) { return program.variables[id].dimensions.size() == 1; });
  for (const VariableId id : factors) {
    ir::Variable& array = program.variables[id];
    move_parts_last(array);
    if (array.is_temporary) continue;
    remarks.add({ir::Severity::remark,
                 array.location,
                 fmt::format("{} is laid out as one plane for each part", array.name),
                 {"a product walks it; in other remarks, its last subscript is the part"}});
  }
  ir::rewrite(program, [&](const Expr& node) {
    if (!factors.contains(node.variable())) return node;
    std::vector<Expr> subscripts = node.operands();
    std::rotate(subscripts.begin(), subscripts.begin() + 1, subscripts.end());
    return node.with_operands(std::move(subscripts));
  });
}

}  // namespace sf95c::xform
