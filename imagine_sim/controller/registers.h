#pragma once

#include <span>
#include <string>
#include <vector>

#include "imagine_sim/controller/instruction.h"

namespace sf95c::sim {

/// The stream descriptors, the address registers and the microcontroller's registers. Each has a slot, which
/// records the serial number of the instruction that wrote it last.
class ControllerRegisters {
 public:
  ControllerRegisters(const isa::Program& program, const Machine& machine);

  /// Finds the instruction's sources, streams and transfer from the present values. Throws `RunError` if they
  /// make no sense.
  void bind(Instruction& instruction) const;

  /// Does a register write, or notes a kernel as the writer of its results and its conditional outputs'
  /// descriptors.
  void write(const Instruction& instruction);

  /// Until then, such a descriptor has the most that the kernel could write.
  template <class LengthOfStream>
  void set_lengths(const Instruction& kernel, LengthOfStream length_of_stream) {
    for (const int stream : kernels_[kernel.command.kernel].variable_streams)
      descriptors_[kernel.command.streams[stream]].length = length_of_stream(stream);
  }

  std::int64_t length_of(int descriptor) const { return descriptors_[descriptor].length; }

  /// A source that holds another instruction's value than the one that it was bound to, if there is one.
  const Instruction::Source* changed_source(const Instruction& instruction) const;
  std::int64_t writer_of(int slot) const { return writers_[slot]; }
  std::string name_of(int slot) const;

  std::span<isa::Bits> scalars() { return scalars_; }

 private:
  /// The microcontroller registers that a kernel reads and writes, and the streams whose length it sets.
  struct KernelRegisters {
    std::vector<int> arguments;
    std::vector<int> results;
    std::vector<int> variable_streams;
  };
  static KernelRegisters registers_of(const isa::Microcode& microcode);

  int address_slot(int number) const { return static_cast<int>(descriptors_.size()) + number; }
  int scalar_slot(int number) const { return address_slot(static_cast<int>(addresses_.size())) + number; }
  void add_source(Instruction& instruction, int slot) const;
  void add_stream(Instruction& instruction, isa::Descriptor stream, bool is_written) const;
  void add_described_stream(Instruction& instruction, int descriptor, bool is_written) const;
  void bind_transfer(Instruction& instruction) const;
  void bind_microcode_load(Instruction& instruction) const;
  void bind_kernel(Instruction& instruction) const;

  const isa::Program& program_;
  const Machine& machine_;
  std::vector<KernelRegisters> kernels_;
  std::vector<isa::Descriptor> descriptors_;
  std::vector<bool> is_variable_;  ///< For each descriptor: a kernel wrote it last.
  std::vector<isa::AddressRegister> addresses_;
  std::vector<isa::Bits> scalars_;
  std::vector<std::int64_t> writers_;
};

}  // namespace sf95c::sim
