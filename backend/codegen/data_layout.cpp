#include "backend/codegen/data_layout.h"

#include <algorithm>

#include "core/ir/walk.h"
#include "core/machine/address_map.h"

namespace sf95c::codegen {

DataLayout::DataLayout(const ir::Program& program, std::vector<isa::Data>& data, const Machine& machine,
                       plan::Placement placement)
    : program_(program),
      machine_(machine),
      placement_(std::move(placement)),
      data_(data),
      addressed_(ir::addressed_variables(program)) {}

void DataLayout::start_in(int bank) {
  const std::int64_t page = page_words(machine_) * machine_.word_bytes();
  const std::int64_t round = page * pages_per_round(machine_);
  end_ += (bank * page - end_ % round + round) % round;
}

bool DataLayout::lives_in_register(ir::VariableId id) const {
  const ir::Variable& variable = program_.variables[id];
  return variable.storage == ir::Storage::local && !variable.is_array() && !variable.has_aliases &&
         !addressed_.contains(id);
}

ir::Expr DataLayout::bytes_to_allocate(const ir::Expr& bytes) const {
  return placement_.pads_allocations ? plan::padded_allocation(bytes, machine_) : bytes;
}

isa::Address DataLayout::add(isa::Data data) {
  constexpr std::int64_t alignment = sizeof(isa::Bits);
  if (const int burst = machine_.memory.burst_bytes; burst > 0 && data.bytes >= burst)
    end_ = (end_ + burst - 1) / burst * burst;
  data.address = end_;
  data.bytes = std::max<std::int64_t>(data.bytes, 1);
  end_ += (data.bytes + alignment - 1) / alignment * alignment;
  return data_.emplace_back(std::move(data)).address;
}

isa::Address DataLayout::address_of_block(int block) {
  if (const auto known = blocks_.find(block); known != blocks_.end()) return known->second;
  isa::Data data{program_.blocks[block]};
  for (const ir::Variable& member : program_.variables) {
    if (!member.home || member.home->block != block) continue;
    data.bytes = std::max(data.bytes, member.home->offset + member.home->bytes);
    ir::overlay(data.initial, member.home->offset, member.initial);
  }
  return blocks_[block] = add(std::move(data));
}

isa::Address DataLayout::address_of_global(ir::VariableId id) {
  const ir::Variable& variable = program_.variables[id];
  if (variable.home) return address_of_block(variable.home->block) + variable.home->offset;
  if (const auto known = addresses_.find(id); known != addresses_.end()) return known->second;
  if (placement_.banks.contains(id)) start_in(placement_.banks.at(id));
  return addresses_[id] = add({variable.name, 0, plan::storage_bytes(variable), variable.initial});
}

}  // namespace sf95c::codegen
