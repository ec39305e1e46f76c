#include "imagine_sim/controller/instruction.h"

#include <fmt/format.h>

namespace sf95c::sim {
namespace {

std::string name_of(const Command& command, const isa::Program& program) {
  using Kind = Command::Kind;
  switch (command.kind) {
    case Kind::write_descriptor: return fmt::format("the write of descriptor {}", command.number);
    case Kind::write_address_register: return fmt::format("the write of address register {}", command.number);
    case Kind::write_argument: return fmt::format("the write of microcontroller register {}", command.number);
    case Kind::read_result: return fmt::format("the read of microcontroller register {}", command.number);
    case Kind::read_length: return fmt::format("the read of descriptor {}", command.number);
    case Kind::load: return "the load";
    case Kind::store: return "the store";
    case Kind::load_microcode: return "the microcode load of " + program.kernels[command.kernel].name;
    case Kind::run_kernel: return "the run of kernel " + program.kernels[command.kernel].name;
    default: return "the barrier";
  }
}

}  // namespace

std::string describe(const Instruction& instruction, const isa::Program& program) {
  const isa::Place place = instruction.command.place;
  const std::string name = name_of(instruction.command, program);
  if (place.line == 0 || place.file >= std::ssize(program.files)) {
    return fmt::format("{} (stream instruction {})", name, instruction.serial);
  }
  return fmt::format("{} at {}:{} (stream instruction {})", name, program.files[place.file], place.line,
                     instruction.serial);
}

}  // namespace sf95c::sim
