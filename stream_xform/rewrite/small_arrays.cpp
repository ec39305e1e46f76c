#include "stream_xform/rewrite/small_arrays.h"

#include <fmt/format.h>

#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"

namespace sf95c::xform {
namespace {

/// Bytes from the start of a small array that has its own storage; nothing if the reference is anything else.
std::optional<std::int64_t> place_of(const ir::Expr& reference, const ir::Variable& array) {
  if (!reference.is_read() || array.storage == ir::Storage::view || array.has_aliases || array.home)
    return std::nullopt;
  std::int64_t offset = 0;
  std::int64_t elements = 1;
  for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
    const auto& [lower, upper, stride] = array.dimensions[d];
    const std::optional<std::int64_t> index = reference.operands()[d].integer();
    if (!index || index < lower.integer() || index > upper.integer()) return std::nullopt;
    if (d > 0 || !array.has_parts) elements *= *upper.integer() - *lower.integer() + 1;
    if (elements > plan::thresholds::largest_scalar_array) return std::nullopt;
    offset += (*index - *lower.integer()) * *stride.integer();
  }
  return offset;
}

}  // namespace

void replace_small_arrays(ir::Program& program, Small which, ir::Diagnostics& remarks) {
  std::set<ir::VariableId> needed_whole;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_use(program, procedure.body, [&](const ir::Expr& node) {
      if (node.variable() != ir::no_variable && !place_of(node, program.variables[node.variable()]))
        needed_whole.insert(node.variable());
    });
  }

  std::map<std::pair<ir::VariableId, std::int64_t>, ir::VariableId> scalars;
  const auto replace = [&](const ir::Expr& node) {
    if (!node.is_element() || needed_whole.contains(node.variable())) return node;
    ir::Variable scalar = program.variables[node.variable()];
    const std::int64_t offset =
        place_of(node, scalar).value_or(-1);  // a descriptor that nothing uses may have any
    if (offset < 0 || (which == Small::records && (!scalar.has_parts || scalar.dimensions.size() > 1)))
      return node;
    const auto [entry, is_new] = scalars.try_emplace({node.variable(), offset});
    if (is_new) {
      if (!scalar.is_temporary && !scalar.is_constant && which == Small::arrays) {
        remarks.add({ir::Severity::remark, scalar.location,
                     fmt::format("the elements of {} become scalars", scalar.name)});
      }
      scalar.name = ir::to_string(node, program);
      scalar.dimensions.clear();
      scalar.type = node.type();
      scalar.has_parts = false;
      scalar.initial = scalar.initial.substr(std::min<std::size_t>(offset, scalar.initial.size()),
                                             isa::size_of(scalar.type));
      entry->second = program.add(std::move(scalar));
    }
    return ir::read(entry->second, node.type(), {}, node.location());
  };
  ir::rewrite(program, replace);
}

}  // namespace sf95c::xform
