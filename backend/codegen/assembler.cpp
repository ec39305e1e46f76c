#include "backend/codegen/assembler.h"

#include <stdexcept>

namespace sf95c::codegen {
namespace {

constexpr int unbound = -1;

}  // namespace

Assembler::Assembler(std::string name, int parameter_count)
    : procedure_{
          .name = std::move(name), .parameter_count = parameter_count, .register_count = parameter_count} {}

isa::Operand Assembler::scratch_register() {
  if (scratch_in_use_ == scratch_.size()) scratch_.push_back(new_register());
  return scratch_[scratch_in_use_++];
}

isa::Operand Assembler::constant(isa::Type type, isa::Bits bits) {
  const auto [entry, is_new] =
      constants_.try_emplace({type, bits}, ~static_cast<isa::Operand>(constants_.size()));
  if (is_new) procedure_.constants.push_back({type, bits});
  return entry->second;
}

std::int64_t Assembler::reserve_frame(std::int64_t bytes) {
  constexpr std::int64_t alignment = sizeof(isa::Bits);
  const std::int64_t offset = procedure_.frame_bytes;
  procedure_.frame_bytes += (bytes + alignment - 1) / alignment * alignment;
  return offset;
}

int Assembler::new_label() {
  labels_.push_back(unbound);
  return static_cast<int>(labels_.size()) - 1;
}

void Assembler::bind(int label) {
  labels_[label] = static_cast<int>(procedure_.code.size());
  ++labels_bound_;
}

void Assembler::locate(ir::Location location) {
  if (location.line != 0) place_ = {location.file, location.line};
}

void Assembler::emit(isa::HostInstruction::What what, isa::Charge charge) {
  procedure_.code.push_back({std::move(what), charge, place_});
}

isa::Procedure Assembler::finish() {
  const auto resolve = [&](int& target) {
    target = labels_[target];
    if (target == unbound) throw std::logic_error("a jump in " + procedure_.name + " has no label");
  };
  for (isa::HostInstruction& instruction : procedure_.code) {
    if (auto* jump = std::get_if<isa::Jump>(&instruction.what)) resolve(jump->target);
    if (auto* branch = std::get_if<isa::Branch>(&instruction.what)) resolve(branch->target);
  }
  return std::move(procedure_);
}

}  // namespace sf95c::codegen
