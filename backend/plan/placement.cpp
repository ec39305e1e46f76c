#include "backend/plan/placement.h"

#include <set>

#include "core/ir/edit.h"
#include "core/machine/address_map.h"

namespace sf95c::plan {
namespace {

/// Far more than any machine's memory, and far from overflow when many are added up.
constexpr std::int64_t hopeless_bytes = std::int64_t{1} << 48;

}  // namespace

Placement stagger_arrays(const ir::Program& program, const Machine& machine) {
  const std::int64_t round = round_words(machine) * machine.word_bytes();
  Placement placement{.pads_allocations = true};
  std::set<ir::VariableId> seen;
  std::int64_t taken = 0;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_use(program, procedure.body, [&](const ir::Expr& node) {
      const ir::VariableId id = node.variable();
      if (id == ir::no_variable || program.variables[id].storage != ir::Storage::global ||
          program.variables[id].home || !seen.insert(id).second)
        return;
      const std::int64_t bytes = storage_bytes(program.variables[id]);
      taken = std::min(taken + bytes + (bytes >= round ? round : 0), hopeless_bytes);
      if (bytes >= round && taken <= machine.memory_bytes() / 2)
        placement.banks.emplace(id, placement.banks.size() % pages_per_round(machine));
    });
  }
  return placement;
}

ir::Expr padded_allocation(const ir::Expr& bytes, const Machine& machine) {
  const auto wide = [](std::int64_t value) { return ir::integer(value, ir::Type::i64); };
  const std::int64_t page = page_words(machine) * machine.word_bytes();
  const std::int64_t round = page * pages_per_round(machine);
  const ir::Expr is_padded = ir::apply(
      ir::Op::logical_and, {ir::apply(ir::Op::greater_equal, {bytes, wide(round)}),
                            ir::apply(ir::Op::less_equal, {bytes, wide(machine.memory_bytes() / 8)})});
  const ir::Expr padded = (bytes + wide(round - page - 1)) / wide(round) * wide(round) + wide(page);
  return ir::apply(ir::Op::select, {is_padded, padded, bytes});
}

std::int64_t storage_bytes(const ir::Variable& variable) {
  std::int64_t bytes = isa::size_of(variable.type);
  for (const ir::Dimension& dimension : variable.dimensions) {
    const std::int64_t extent = dimension.upper.integer().value() - dimension.lower.integer().value() + 1;
    if (extent <= 0) return 0;
    bytes = extent > hopeless_bytes / bytes ? hopeless_bytes : bytes * extent;
  }
  return bytes;
}

}  // namespace sf95c::plan
