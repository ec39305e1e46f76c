#include "stream_xform/rewrite/records.h"

#include <algorithm>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "stream_xform/rewrite/small_arrays.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::VariableId;

void for_each_use(const ir::Program& program, const std::function<void(const Expr&)>& visit) {
  for (const ir::Procedure& procedure : program.procedures) ir::for_each_use(program, procedure.body, visit);
}

/// Once its record is scalars, an allocatable component is an allocatable array like any other.
void free_components_of_aliases(ir::Program& program) {
  std::map<VariableId, std::set<VariableId>> views_by_base;
  for_each_use(program, [&](const Expr& node) {
    if (node.variable() == ir::no_variable) return;
    const ir::Variable& view = program.variables[node.variable()];
    if (view.base && view.base.is_read() && !view.base.is_element())
      views_by_base[view.base.variable()].insert(node.variable());
  });
  for (const auto& [base, views] : views_by_base) {
    ir::Variable& view = program.variables[*views.begin()];
    if (views.size() == 1 && view.is_component && program.variables[base].storage != ir::Storage::view)
      view.has_aliases = false;
  }
}

VariableId add_view(ir::Program& program, VariableId records, ir::Type type) {
  program.variables[records].has_aliases = true;
  ir::Variable view = program.variables[records];
  if (view.storage != ir::Storage::view) {
    std::vector<Expr> first;
    for (const ir::Dimension& each : view.dimensions) first.push_back(each.lower);
    view.base = ir::address_of(ir::read(records, view.type, std::move(first)));
  }
  const Expr size = ir::integer(isa::size_of(type));
  view.dimensions[0] = {ir::integer(1), view.dimensions[0].upper / size, ir::convert(size, ir::Type::i64)};
  return program.add({.name = view.name,
                      .type = type,
                      .dimensions = view.dimensions,
                      .storage = ir::Storage::view,
                      .base = view.base,
                      .has_aliases = true,
                      .may_be_misaligned = view.may_be_misaligned || view.home,
                      .has_parts = true,
                      .location = view.location});
}

/// Every component is aligned, so the division is exact.
Expr in_units(const Expr& byte, std::int64_t size) {
  const ir::Affine form = ir::affine_form(byte - ir::integer(1));
  Expr sum = ir::integer(form.constant / size + 1);
  for (const auto& [atom, coefficient] : form.terms) {
    if (coefficient % size != 0 || form.constant % size != 0)
      return (byte - ir::integer(1)) / ir::integer(size) + ir::integer(1);
    sum = atom * ir::integer(coefficient / size) + sum;
  }
  return sum;
}

void view_by_type(ir::Program& program) {
  std::set<VariableId> moving;
  const auto is_punned = [&](const Expr& node) {
    return node.is_element() && program.variables[node.variable()].type != node.type();
  };
  for_each_use(program, [&](const Expr& node) {
    if (is_punned(node) && !std::ranges::all_of(node.operands(), &Expr::is_constant))
      moving.insert(node.variable());
  });
  std::map<std::pair<VariableId, ir::Type>, VariableId> views;
  ir::rewrite(program, [&](const Expr& node) {
    if (!is_punned(node) || !moving.contains(node.variable())) return node;
    const auto [view, is_new] = views.try_emplace({node.variable(), node.type()});
    if (is_new) view->second = add_view(program, node.variable(), node.type());
    std::vector<Expr> subscripts = node.operands();
    subscripts[0] = in_units(subscripts[0], isa::size_of(node.type()));
    return ir::read(view->second, node.type(), std::move(subscripts), node.location());
  });
}

}  // namespace

void separate_parts(ir::Program& program, ir::Diagnostics& remarks) {
  if (std::ranges::none_of(program.variables, &ir::Variable::has_parts)) return;
  replace_small_arrays(program, Small::records, remarks);
  free_components_of_aliases(program);
  view_by_type(program);
}

}  // namespace sf95c::xform
