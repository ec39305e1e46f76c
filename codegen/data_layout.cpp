#include "codegen/data_layout.h"

#include <algorithm>

#include "ir/walk.h"

namespace sf95c::codegen {

DataLayout::DataLayout(const ir::Program& program, std::vector<isa::Data>& data, const Machine& machine,
                       plan::Placement placement)
    : program_(program),
      machine_(machine),
      placement_(std::move(placement)),
      data_(data),
      addressed_(ir::addressed_variables(program)) {}

void DataLayout::start_in(int bank) {
  const std::int64_t page = plan::page_words(machine_) * machine_.word_bytes();
  const std::int64_t round = page * machine_.memory.banks;
  end_ += (bank * page - end_ % round + round) % round;
}

bool DataLayout::lives_in_register(ir::VariableId id) const {
  const ir::Variable& variable = program_.variables[id];
  return variable.storage == ir::Storage::local && !variable.is_array() && !addressed_.contains(id);
}

ir::Expr DataLayout::bytes_to_allocate(const ir::Expr& bytes) const {
  return placement_.pads_allocations ? plan::padded_allocation(bytes, machine_) : bytes;
}

isa::Address DataLayout::address_of_global(ir::VariableId id) {
  const auto [entry, is_new] = addresses_.try_emplace(id);
  if (is_new) {
    constexpr std::int64_t alignment = sizeof(isa::Bits);
    const ir::Variable& variable = program_.variables[id];
    const std::int64_t bytes = std::max<std::int64_t>(plan::storage_bytes(variable), 1);
    if (placement_.banks.contains(id)) start_in(placement_.banks.at(id));
    entry->second = end_;
    data_.push_back({variable.name, end_, bytes, variable.initial});
    end_ += (bytes + alignment - 1) / alignment * alignment;
  }
  return entry->second;
}

}  // namespace sf95c::codegen
