#include "imagine_sim/host/sender.h"

#include <fmt/format.h>

#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

std::vector<std::int64_t> result_registers_of(const isa::Kernel& kernel) {
  std::vector<std::int64_t> registers;
  for (const isa::MicroWord& word : kernel.microcode.value().words) {
    for (const isa::MicroOp& op : word.ops) {
      if (op.action == isa::Action::result) registers.push_back(static_cast<std::int64_t>(op.immediate));
    }
  }
  return registers;
}

bool share_control_store(const isa::Kernel& one, const isa::Kernel& other) {
  return one.store_address < other.store_address + std::ssize(other.microcode.value().words) &&
         other.store_address < one.store_address + std::ssize(one.microcode.value().words);
}

int register_number(std::int64_t number, int count, const char* kind, const char* key) {
  if (number >= 0 && number < count) return static_cast<int>(number);
  throw RunError(fmt::format("this machine has no {} {}\nuse a number from 0 to {}, or raise {}", kind,
                             number, count - 1, key));
}

void evaluate_tags(const std::vector<isa::Tag>& tags, std::optional<std::int64_t> no_index,
                   Registers registers, std::vector<TagValue>& values) {
  values.resize(tags.size());
  for (std::size_t place = 0; place < tags.size(); ++place) {
    values[place].name = tags[place].name;
    if (tags[place].index == isa::no_operand) {
      values[place].index = no_index;
    } else {
      values[place].index.emplace(registers.integer(tags[place].index));
    }
  }
}

}  // namespace

Sender::Sender(const isa::Program& program, const Machine& machine, ProcessorLink& link)
    : program_(program),
      machine_(machine),
      link_(link),
      descriptors_(machine.srf.descriptors),
      address_registers_(machine.memory.address_registers),
      arguments_(machine.microcontroller.registers),
      in_control_store_(program.kernels.size()) {
  for (const isa::Kernel& kernel : program.kernels) result_registers_.push_back(result_registers_of(kernel));
}

void Sender::send(const isa::Send& send, isa::Place place, Registers registers) {
  command_.streams.clear();
  if (!std::visit([&](const auto& each) { return prepare(each, registers); }, send.instruction)) return;
  evaluate_tags(send.ordering.tags, 0, registers, command_.tags);
  evaluate_tags(send.ordering.after_issue, std::nullopt, registers, command_.after_issue);
  evaluate_tags(send.ordering.after_completion, std::nullopt, registers, command_.after_completion);
  command_.place = place;
  command_.loop = link_.loop();
  command_.arrays = send.arrays;
  const isa::Bits answer = link_.send(command_);
  const auto* read = std::get_if<isa::ReadResult>(&send.instruction);
  if (read != nullptr && read->result != isa::no_operand) {
    registers[read->result] = isa::normalise(read->type, answer);
  }
  const auto* length = std::get_if<isa::ReadLength>(&send.instruction);
  if (length != nullptr && length->result != isa::no_operand) registers[length->result] = answer;
}

template <class Value>
bool Sender::update(std::optional<Value>& copy, const Value& value, bool if_changed) {
  if (if_changed) {
    link_.charge(machine_.host.cycles_per_operation);
    if (copy == value) return false;
  }
  copy = value;
  return true;
}

bool Sender::prepare(const isa::WriteDescriptor& write, Registers registers) {
  command_.kind = Command::Kind::write_descriptor;
  command_.number = descriptor_number(registers.integer(write.number));
  command_.descriptor = {registers.integer(write.start), registers.integer(write.length)};
  return update(descriptors_[command_.number], command_.descriptor, write.if_changed);
}

bool Sender::prepare(const isa::WriteAddressRegister& write, Registers registers) {
  const bool indexed = write.index_limit != isa::no_operand;
  command_.kind = Command::Kind::write_address_register;
  command_.number = address_register_number(registers.integer(write.number));
  command_.access = {.base = registers.integer(write.base),
                     .stride = registers.integer(write.stride),
                     .record_words = registers.integer(write.record_words),
                     .index_limit = indexed ? registers.integer(write.index_limit) : 0,
                     .element_bytes = write.element_bytes,
                     .indexed = indexed,
                     .dealing = write.dealing};
  return update(address_registers_[command_.number], command_.access, write.if_changed);
}

bool Sender::prepare(const isa::WriteArgument& write, Registers registers) {
  command_.kind = Command::Kind::write_argument;
  command_.number = argument_number(registers.integer(write.number));
  command_.value = registers[write.value];
  return update(arguments_[command_.number], command_.value, write.if_changed);
}

bool Sender::prepare(const isa::ReadResult& read, Registers registers) {
  command_.kind = Command::Kind::read_result;
  command_.number = argument_number(registers.integer(read.number));
  return true;
}

bool Sender::prepare(const isa::ReadLength& read, Registers registers) {
  command_.kind = Command::Kind::read_length;
  command_.number = descriptor_number(registers.integer(read.descriptor));
  return true;
}

bool Sender::prepare(const isa::Transfer& transfer, Registers registers) {
  command_.adds = transfer.adds;
  command_.kind = transfer.is_store ? Command::Kind::store : Command::Kind::load;
  command_.number = address_register_number(registers.integer(transfer.address_register));
  command_.streams.push_back(descriptor_number(registers.integer(transfer.descriptor)));
  if (transfer.index_descriptor != isa::no_operand) {
    command_.streams.push_back(descriptor_number(registers.integer(transfer.index_descriptor)));
  }
  return true;
}

bool Sender::prepare(const isa::LoadMicrocode& load, Registers registers) {
  link_.charge(machine_.host.cycles_per_operation);
  if (in_control_store_[load.kernel]) return false;
  for (std::size_t other = 0; other < program_.kernels.size(); ++other) {
    if (share_control_store(program_.kernels[load.kernel], program_.kernels[other])) {
      in_control_store_[other] = false;
    }
  }
  in_control_store_[load.kernel] = true;
  command_.kind = Command::Kind::load_microcode;
  command_.kernel = load.kernel;
  command_.descriptor = {registers.integer(load.staging_start), registers.integer(load.staging_length)};
  return true;
}

bool Sender::prepare(const isa::RunKernel& run, Registers registers) {
  if (!in_control_store_[run.kernel]) {
    throw RunError(
        fmt::format("kernel {} is not in the control store\n"
                    "send load_microcode before each run; it is skipped while the kernel is still there",
                    program_.kernels[run.kernel].name));
  }
  command_.kind = Command::Kind::run_kernel;
  command_.kernel = run.kernel;
  const std::vector<isa::KernelStream>& streams = program_.kernels[run.kernel].microcode.value().streams;
  for (std::size_t stream = 0; stream < run.descriptors.size(); ++stream) {
    command_.streams.push_back(descriptor_number(registers.integer(run.descriptors[stream])));
    if (stream < streams.size() && streams[stream].sets_length())
      descriptors_[command_.streams.back()].reset();
  }
  for (const std::int64_t number : result_registers_[run.kernel]) arguments_[argument_number(number)].reset();
  return true;
}

bool Sender::prepare(const isa::Barrier& /*barrier*/, Registers /*registers*/) {
  command_.kind = Command::Kind::barrier;
  return true;
}

int Sender::descriptor_number(std::int64_t number) const {
  return register_number(number, machine_.srf.descriptors, "stream descriptor", "srf.descriptors");
}

int Sender::address_register_number(std::int64_t number) const {
  return register_number(number, machine_.memory.address_registers, "address register",
                         "memory.address_registers");
}

int Sender::argument_number(std::int64_t number) const {
  return register_number(number, machine_.microcontroller.registers, "microcontroller register",
                         "microcontroller.registers");
}

}  // namespace sf95c::sim
