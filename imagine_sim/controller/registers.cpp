#include "imagine_sim/controller/registers.h"

#include <fmt/format.h>

#include <algorithm>

#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

using Kind = Command::Kind;

void add_once(std::vector<int>& numbers, int number) {
  if (std::ranges::find(numbers, number) == numbers.end()) numbers.push_back(number);
}

void check_stream(isa::Descriptor stream, const Machine& machine, isa::Place place) {
  if (stream.length < 0 || stream.start < 0 || stream.start > machine.srf_words() - stream.length) {
    throw RunError(fmt::format("a stream of {} words from word {} is outside the SRF\n"
                               "the SRF has {} words; srf.size enlarges it",
                               stream.length, stream.start, machine.srf_words()),
                   place);
  }
  if (stream.start % machine.block_words() != 0) {
    throw RunError(fmt::format("a stream starts at SRF word {}, which is not on a block boundary\n"
                               "start it at a multiple of {}",
                               stream.start, machine.block_words()),
                   place);
  }
}

}  // namespace

ControllerRegisters::ControllerRegisters(const isa::Program& program, const Machine& machine)
    : program_(program),
      machine_(machine),
      descriptors_(machine.srf.descriptors),
      is_variable_(machine.srf.descriptors),
      addresses_(machine.memory.address_registers),
      scalars_(machine.microcontroller.registers),
      writers_(descriptors_.size() + addresses_.size() + scalars_.size()) {
  for (const isa::Kernel& kernel : program.kernels)
    kernels_.push_back(registers_of(kernel.microcode.value()));
}

ControllerRegisters::KernelRegisters ControllerRegisters::registers_of(const isa::Microcode& microcode) {
  KernelRegisters used;
  for (const isa::MicroWord& word : microcode.words) {
    for (const isa::MicroOp& op : word.ops) {
      if (op.action == isa::Action::argument) add_once(used.arguments, static_cast<int>(op.immediate));
      if (op.action == isa::Action::result) add_once(used.results, static_cast<int>(op.immediate));
    }
  }
  for (const isa::MicroLoop& loop : microcode.loops) {
    if (loop.trips.source == isa::TripCount::Source::argument) add_once(used.arguments, loop.trips.value);
  }
  for (int stream = 0; stream < std::ssize(microcode.streams); ++stream) {
    if (microcode.streams[stream].sets_length()) used.variable_streams.push_back(stream);
  }
  return used;
}

void ControllerRegisters::bind(Instruction& instruction) const {
  instruction.sources.clear();
  instruction.streams.clear();
  instruction.written_streams = 0;
  instruction.has_variable_length = false;
  switch (instruction.command.kind) {
    case Kind::read_result: add_source(instruction, scalar_slot(instruction.command.number)); break;
    case Kind::read_length: add_source(instruction, instruction.command.number); break;
    case Kind::load:
    case Kind::store: bind_transfer(instruction); break;
    case Kind::load_microcode: bind_microcode_load(instruction); break;
    case Kind::run_kernel: bind_kernel(instruction); break;
    default: break;
  }
}

void ControllerRegisters::add_source(Instruction& instruction, int slot) const {
  instruction.sources.push_back({slot, writers_.at(slot)});
}

void ControllerRegisters::add_stream(Instruction& instruction, isa::Descriptor stream,
                                     bool is_written) const {
  if (stream.length == 0) stream.start = 0;  // an empty stream lies nowhere
  check_stream(stream, machine_, instruction.command.place);
  if (is_written) instruction.written_streams |= std::uint64_t{1} << instruction.streams.size();
  instruction.streams.push_back(stream);
}

void ControllerRegisters::add_described_stream(Instruction& instruction, int descriptor,
                                               bool is_written) const {
  add_source(instruction, descriptor);
  instruction.has_variable_length |= is_variable_[descriptor];
  add_stream(instruction, descriptors_[descriptor], is_written);
}

void ControllerRegisters::bind_transfer(Instruction& instruction) const {
  const Command& command = instruction.command;
  const bool is_store = command.kind == Kind::store;
  const isa::AddressRegister& access = addresses_[command.number];
  if (command.streams.size() != (access.indexed ? 2U : 1U)) {
    throw RunError(fmt::format("this {} names {} stream(s), but address register {} is {}\n"
                               "a strided transfer takes its data stream, and an indexed one its indices too",
                               is_store ? "store" : "load", command.streams.size(), command.number,
                               access.indexed ? "indexed" : "strided"),
                   command.place);
  }
  add_source(instruction, address_slot(command.number));
  add_described_stream(instruction, command.streams[0], !is_store);
  if (access.indexed) add_described_stream(instruction, command.streams[1], false);
  isa::Descriptor& data = instruction.streams.front();
  const isa::Descriptor indices = instruction.streams.back();
  if (access.indexed && is_variable_[command.streams[1]])
    data.length = std::min(data.length, words_for_records(indices.length, access, machine_));
  instruction.transfer = plan_transfer(is_store, access, data, indices, command.place, machine_);
  if (!command.arrays.empty()) instruction.transfer.array = command.arrays.front();
  if (command.adds) make_adding(instruction.transfer, *command.adds, machine_);
  if (access.indexed) instruction.streams.back() = instruction.transfer.indices;
}

void ControllerRegisters::bind_microcode_load(Instruction& instruction) const {
  const Command& command = instruction.command;
  const isa::Kernel& kernel = program_.kernels[command.kernel];
  const std::int64_t length = std::ssize(kernel.microcode.value().words);
  if (kernel.store_address + length > machine_.microcontroller.store_instructions) {
    throw RunError(fmt::format("kernel {} has {} instructions, but the control store holds {}\n"
                               "split the kernel, or raise microcontroller.store_instructions",
                               kernel.name, length, machine_.microcontroller.store_instructions),
                   command.place);
  }
  const std::int64_t words = length * machine_.microcontroller.instruction_words;
  if (command.descriptor.length == 0 && words > 0) {
    throw RunError(fmt::format("the microcode load of {} has no SRF words to pass through\n"
                               "give it a staging area, best of {} words or more",
                               kernel.name, machine_.block_words()),
                   command.place);
  }
  check_stream(command.descriptor, machine_, command.place);
  add_stream(instruction, {command.descriptor.start, std::min(command.descriptor.length, words)}, true);
  const isa::AddressRegister image = {
      .base = kernel.image_address, .stride = machine_.word_bytes(), .element_bytes = machine_.word_bytes()};
  instruction.transfer = plan_transfer(false, image, {0, words}, {}, command.place, machine_);
}

void ControllerRegisters::bind_kernel(Instruction& instruction) const {
  const Command& command = instruction.command;
  const isa::Kernel& kernel = program_.kernels[command.kernel];
  const std::vector<isa::KernelStream>& streams = kernel.microcode.value().streams;
  if (command.streams.size() != streams.size()) {
    throw RunError(fmt::format("kernel {} has {} stream(s), but is run with {}\nname one descriptor for each",
                               kernel.name, streams.size(), command.streams.size()),
                   command.place);
  }
  if (std::ssize(streams) > machine_.srf.cluster_buffers) {
    throw RunError(fmt::format("kernel {} has {} streams, but the clusters have {} stream buffers\n"
                               "split the kernel, or raise srf.cluster_buffers",
                               kernel.name, streams.size(), machine_.srf.cluster_buffers),
                   command.place);
  }
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    add_described_stream(instruction, command.streams[stream], streams[stream].is_output);
  }
  for (const int number : kernels_[command.kernel].arguments) add_source(instruction, scalar_slot(number));
}

void ControllerRegisters::write(const Instruction& instruction) {
  const Command& command = instruction.command;
  switch (command.kind) {
    case Kind::write_descriptor:
      descriptors_[command.number] = command.descriptor;
      is_variable_[command.number] = false;
      writers_[command.number] = instruction.serial;
      break;
    case Kind::write_address_register:
      addresses_[command.number] = command.access;
      writers_[address_slot(command.number)] = instruction.serial;
      break;
    case Kind::write_argument:
      scalars_[command.number] = command.value;
      writers_[scalar_slot(command.number)] = instruction.serial;
      break;
    case Kind::run_kernel:
      for (const int number : kernels_[command.kernel].results) {
        writers_.at(scalar_slot(number)) = instruction.serial;
      }
      for (const int stream : kernels_[command.kernel].variable_streams) {
        writers_[command.streams[stream]] = instruction.serial;
        is_variable_[command.streams[stream]] = true;
      }
      break;
    default: break;
  }
}

const Instruction::Source* ControllerRegisters::changed_source(const Instruction& instruction) const {
  for (const Instruction::Source& source : instruction.sources) {
    if (writers_[source.slot] != source.writer) return &source;
  }
  return nullptr;
}

std::string ControllerRegisters::name_of(int slot) const {
  if (slot >= scalar_slot(0)) return fmt::format("microcontroller register {}", slot - scalar_slot(0));
  if (slot >= address_slot(0)) return fmt::format("address register {}", slot - address_slot(0));
  return fmt::format("descriptor {}", slot);
}

}  // namespace sf95c::sim
