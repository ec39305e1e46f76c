#pragma once

#include <optional>
#include <vector>

#include "imagine_sim/host/processor_link.h"
#include "imagine_sim/host/registers.h"

namespace sf95c::sim {

/// Turns the host's stream instructions into commands, and leaves out those that would change nothing.
class Sender {
 public:
  Sender(const isa::Program& program, const Machine& machine, ProcessorLink& link);

  void send(const isa::Send& send, isa::Place place, Registers registers);

 private:
  // Each fills `command_`, and says whether it has to be sent.
  bool prepare(const isa::WriteDescriptor& write, Registers registers);
  bool prepare(const isa::WriteAddressRegister& write, Registers registers);
  bool prepare(const isa::WriteArgument& write, Registers registers);
  bool prepare(const isa::ReadResult& read, Registers registers);
  bool prepare(const isa::ReadLength& read, Registers registers);
  bool prepare(const isa::Transfer& transfer, Registers registers);
  bool prepare(const isa::LoadMicrocode& load, Registers registers);
  bool prepare(const isa::RunKernel& run, Registers registers);
  bool prepare(const isa::Barrier& barrier, Registers registers);

  template <class Value>
  bool update(std::optional<Value>& copy, const Value& value, bool if_changed);

  int descriptor_number(std::int64_t number) const;
  int address_register_number(std::int64_t number) const;
  int argument_number(std::int64_t number) const;

  const isa::Program& program_;
  const Machine& machine_;
  ProcessorLink& link_;
  Command command_;

  // What was last sent to each register.
  std::vector<std::optional<isa::Descriptor>> descriptors_;
  std::vector<std::optional<isa::AddressRegister>> address_registers_;
  std::vector<std::optional<isa::Bits>> arguments_;

  // For each kernel.
  std::vector<bool> in_control_store_;
  std::vector<std::vector<std::int64_t>> result_registers_;
};

}  // namespace sf95c::sim
