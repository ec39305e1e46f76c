#include "imagine_sim/checks/effects.h"

#include <fmt/format.h>

#include <utility>

#include "imagine_sim/run_error.h"

namespace sf95c::sim::checks {
namespace {

using Kind = Command::Kind;
using Space = Use::Space;

std::string name_of(const Command& command, const isa::Program& program) {
  switch (command.kind) {
    case Kind::write_descriptor: return "the write_descriptor";
    case Kind::write_address_register: return "the write_address_register";
    case Kind::write_argument: return "the write_argument";
    case Kind::read_result: return "the read_result";
    case Kind::read_length: return "the read_length";
    case Kind::load: return "the load";
    case Kind::store: return "the store";
    case Kind::load_microcode: return "the microcode load of " + program.kernels[command.kernel].name;
    case Kind::run_kernel: return "the run of " + program.kernels[command.kernel].name;
    default: return "the barrier";
  }
}

}  // namespace

std::string name_of(Space space, Range range) {
  switch (space) {
    case Space::descriptor: return fmt::format("descriptor {}", range.begin);
    case Space::address_register: return fmt::format("address register {}", range.begin);
    case Space::scalar_register: return fmt::format("microcontroller register {}", range.begin);
    case Space::srf: return fmt::format("SRF words {} to {}", range.begin, range.end - 1);
    default: return fmt::format("control-store words {} to {}", range.begin, range.end - 1);
  }
}

std::string describe(const Command& command, const isa::Program& program) {
  if (command.place.line == 0) return name_of(command, program);
  return fmt::format("{} at {}:{}", name_of(command, program), program.files.at(command.place.file),
                     command.place.line);
}

EffectFinder::EffectFinder(const isa::Program& program, const Machine& machine)
    : program_(program),
      machine_(machine),
      descriptors_(machine.srf.descriptors),
      address_registers_(machine.memory.address_registers),
      scalars_(machine.microcontroller.registers) {
  for (const isa::Kernel& kernel : program.kernels) kernels_.emplace_back(kernel.microcode.value(), machine);
}

Effects EffectFinder::find(const Command& command) {
  command_ = &command;
  switch (command.kind) {
    case Kind::write_descriptor:
      use_register(Space::descriptor, command.number, true);
      descriptors_[command.number] = command.descriptor;
      break;
    case Kind::write_address_register:
      use_register(Space::address_register, command.number, true);
      address_registers_[command.number] = command.access;
      break;
    case Kind::write_argument:
      use_register(Space::scalar_register, command.number, true);
      scalars_[command.number] = command.value;
      break;
    case Kind::read_result: use_register(Space::scalar_register, command.number, false); break;
    case Kind::read_length: use_register(Space::descriptor, command.number, false); break;
    case Kind::load:
    case Kind::store: find_transfer(command); break;
    case Kind::load_microcode: find_microcode_load(command); break;
    case Kind::run_kernel: find_kernel(command); break;
    case Kind::barrier: break;
  }
  return std::exchange(effects_, {});
}

void EffectFinder::find_transfer(const Command& command) {
  const bool loads = command.kind == Kind::load;
  use_register(Space::address_register, command.number, false);
  const Range data = words_of(use_stream(command.streams[0], loads));
  effects_.memory = MemoryFootprint(address_registers_[command.number], data.end - data.begin, machine_);
  effects_.writes_memory = !loads;
  if (command.streams.size() > 1) {
    use_stream(command.streams[1], false);
    Range& indices = effects_.uses.back().range;
    indices.end = std::min(indices.end, indices.begin + effects_.memory.records_moved());
    require_written(Space::srf, indices);
    if (loads && !(data & indices).empty()) {
      object(fmt::format("has both its data and its indices in {}", name_of(Space::srf, data & indices)),
             "give the two streams different words");
    }
  }
  loads ? written_[Space::srf].add(data) : require_written(Space::srf, data);
}

void EffectFinder::find_microcode_load(const Command& command) {
  const Range places = control_store_words(command.kernel);
  const std::int64_t words = (places.end - places.begin) * machine_.microcontroller.instruction_words;
  const Range staging = words_of({command.descriptor.start, std::min(command.descriptor.length, words)});
  effects_.uses.push_back({Space::control_store, places, true});
  effects_.uses.push_back({Space::srf, staging, true});
  written_[Space::srf].remove(staging);  // what it leaves there is no data
  const int word_bytes = machine_.word_bytes();
  effects_.memory = MemoryFootprint({.base = program_.kernels[command.kernel].image_address,
                                     .stride = word_bytes,
                                     .element_bytes = word_bytes},
                                    words, machine_);
}

void EffectFinder::find_kernel(const Command& command) {
  const KernelUsage& usage = kernels_[command.kernel];
  const std::vector<isa::KernelStream>& declared = program_.kernels[command.kernel].microcode.value().streams;
  effects_.uses.push_back({Space::control_store, control_store_words(command.kernel), false});
  for (const int number : usage.arguments()) use_register(Space::scalar_register, number, false);
  std::vector<isa::Descriptor> streams;
  for (std::size_t stream = 0; stream < declared.size(); ++stream) {
    streams.push_back(use_stream(command.streams.at(stream), declared[stream].is_output));
  }
  const std::optional<KernelUsage::Trips> trips = usage.trips(streams, scalars_);

  // Without the trip counts, the kernel is taken to write all of each output and to read nothing unwritten.
  for (int stream = 0; trips && stream < std::ssize(streams); ++stream) {
    const double words = usage.rounds(stream, *trips) * machine_.clusters.count;
    if (declared[stream].kind == isa::KernelStream::Kind::conditional && !declared[stream].is_output)
      continue;
    if (declared[stream].kind == isa::KernelStream::Kind::sequential &&
        words < static_cast<double>(streams[stream].length))
      streams[stream].length = static_cast<std::int64_t>(words);
    if (!declared[stream].is_output) require_written(Space::srf, words_of(streams[stream]));
  }
  check_kernel_streams(streams, trips);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    if (declared[stream].is_output) written_[Space::srf].add(words_of(streams[stream]));
    if (declared[stream].sets_length()) use_register(Space::descriptor, command.streams[stream], true);
  }
  for (const int number : usage.results()) {
    use_register(Space::scalar_register, number, true);
    scalars_[number].reset();
  }
}

void EffectFinder::check_kernel_streams(const std::vector<isa::Descriptor>& streams,
                                        const std::optional<KernelUsage::Trips>& trips) const {
  const std::vector<isa::KernelStream>& declared =
      program_.kernels[command_->kernel].microcode.value().streams;
  for (int output = 0; output < std::ssize(streams); ++output) {
    for (int other = 0; declared[output].is_output && other < std::ssize(streams); ++other) {
      const Range shared = words_of(streams[output]) & words_of(streams[other]);
      if (other == output || shared.empty()) continue;
      const auto fault = [&](std::string_view detail) {
        return fmt::format("has its streams {} and {} overlap in {}{}", declared[output].name,
                           declared[other].name, name_of(Space::srf, shared), detail);
      };
      if (declared[other].is_output || declared[other].kind != declared[output].kind ||
          declared[output].sets_length())
        object(fault(""), "give each output stream words of its own");
      if (!trips) continue;

      // An output that starts inside an input is safe only if it is written after the last read.
      const auto head_start = static_cast<double>(streams[other].start - streams[output].start);
      const double lead = kernels_[command_->kernel].lead(other, output, head_start < 0 ? 0 : 1, *trips);
      if (lead * machine_.clusters.count > std::max(head_start, 0.0)) {
        object(
            fault(", and writes words before it has read them"),
            "start the output no later than the input and write it no faster, or give it words of its own");
      }
    }
  }
}

void EffectFinder::use_register(Space space, int number, bool writes) {
  const Range range = {number, std::int64_t{number} + 1};
  writes ? written_[space].add(range) : require_written(space, range);
  effects_.uses.push_back({space, range, writes});
}

isa::Descriptor EffectFinder::use_stream(int descriptor, bool writes) {
  use_register(Space::descriptor, descriptor, false);
  effects_.uses.push_back({Space::srf, words_of(descriptors_[descriptor]), writes});
  return descriptors_[descriptor];
}

/// None for a stream that is not in the SRF, which the controller refuses.
Range EffectFinder::words_of(isa::Descriptor stream) const {
  if (stream.start < 0 || stream.length < 0 || stream.length > machine_.srf_words() - stream.start) return {};
  return {stream.start, stream.start + stream.length};
}

Range EffectFinder::control_store_words(int kernel) const {
  const isa::Kernel& placed = program_.kernels[kernel];
  return {placed.store_address, placed.store_address + std::ssize(placed.microcode.value().words)};
}

void EffectFinder::require_written(Space space, Range range) {
  const Range gap = written_[space].first_gap(range);
  if (gap.empty()) return;
  object(fmt::format("reads {}, which nothing has written", name_of(space, gap)),
         space == Space::srf
             ? "load or compute those words first, and keep microcode from passing through them"
             : "write the register first");
}

void EffectFinder::object(const std::string& fault, const std::string& remedy) const {
  throw RunError(fmt::format("{} {}\n{}", describe(*command_, program_), fault, remedy), command_->place);
}

}  // namespace sf95c::sim::checks
