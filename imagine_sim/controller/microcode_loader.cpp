#include "imagine_sim/controller/microcode_loader.h"

#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {

MicrocodeLoader::MicrocodeLoader(const isa::Program& program, const Machine& machine, MemorySystem& memory,
                                 SrfPort& port)
    : program_(program),
      machine_(machine),
      memory_(memory),
      port_(port),
      buffer_(port.microcode_buffer()),
      is_held_(program.kernels.size()) {}

bool MicrocodeLoader::share_places(int kernel, int other) const {
  const auto places = [&](int number) {
    const isa::Kernel& each = program_.kernels[number];
    return isa::Descriptor{each.store_address, std::ssize(each.microcode.value().words)};
  };
  return overlap(places(kernel), places(other));
}

void MicrocodeLoader::start(const Instruction& instruction, int generator) {
  instruction_ = &instruction;
  generator_ = generator;
  fetched_ = 0;
  for (int other = 0; other < std::ssize(is_held_); ++other) {
    if (share_places(instruction.command.kernel, other)) is_held_[other] = false;
  }
  fetch_piece();
}

void MicrocodeLoader::fetch_piece() {
  const Transfer& image = instruction_->transfer;
  piece_ = instruction_->streams.front();
  piece_.length = std::min(piece_.length, image.data.length - fetched_);
  isa::AddressRegister access = image.access;
  access.base += fetched_ * access.element_bytes;
  fetched_ += piece_.length;
  memory_.start(generator_, plan_transfer(false, access, piece_, {}, image.place, machine_), {});
}

void MicrocodeLoader::store_piece() {
  port_.open(buffer_, piece_, false);
  is_storing_ = true;
}

bool MicrocodeLoader::proceed() {
  if (!piece_is_stored_) return false;
  piece_is_stored_ = false;
  if (fetched_ < instruction_->transfer.data.length) {
    fetch_piece();
    return false;
  }
  is_held_[instruction_->command.kernel] = true;
  return true;
}

}  // namespace sf95c::sim
