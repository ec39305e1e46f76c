#include "driver/validation/experiment.h"

#include <sstream>

#include "backend/kernel_sched/schedule.h"
#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "imagine_sim/simulate.h"

namespace sf95c::validation {
namespace {

void schedule(isa::Kernel& kernel, const Machine& machine) {
  sched::Scheduled scheduled = sched::schedule_kernel(kernel.graph.value(), machine);
  if (!scheduled.code) throw std::runtime_error(scheduled.misfit);
  kernel.microcode = std::move(scheduled.code);
  isa::require_valid({&kernel, 1}, machine);
}

Work simulated(isa::Program& program, const Machine& machine, sim::DramLog* log) {
  isa::place_kernels(program, machine);
  std::stringstream console;
  return sim::simulate(program, machine, {.dram_log = log}, {console, console, console}).statistics;
}

}  // namespace

Experiment::Experiment(Machine machine) : machine_(std::move(machine)) {
  program_.procedures.push_back({.name = "benchmark"});
}

isa::Operand Experiment::constant(std::int64_t value) {
  std::vector<isa::Constant>& constants = program_.procedures.front().constants;
  constants.push_back({isa::Type::i64, static_cast<isa::Bits>(value)});
  return ~static_cast<isa::Operand>(constants.size() - 1);
}

isa::Address Experiment::add_indices(const std::vector<std::int32_t>& indices) {
  const isa::Address address =
      program_.data.empty() ? isa::first_address : program_.data.back().address + program_.data.back().bytes;
  const std::string bytes(reinterpret_cast<const char*>(indices.data()),
                          indices.size() * sizeof(std::int32_t));
  program_.data.push_back({"indices", address, std::ssize(bytes), bytes});
  return address;
}

int Experiment::add_kernel(const std::string& name, const isa::KernelGraph& graph) {
  const int kernel = static_cast<int>(program_.kernels.size());
  schedule(program_.kernels.emplace_back(isa::Kernel{.name = name, .graph = graph}), machine_);
  set_up(isa::LoadMicrocode{kernel, constant(0), constant(machine_.srf_words())});
  return kernel;
}

void Experiment::set_up(const isa::StreamInstruction& instruction) {
  std::vector<isa::HostInstruction>& code = program_.procedures.front().code;
  code.push_back({isa::Send{instruction}});
  code.push_back({isa::Send{isa::Barrier{}}});
}

void Experiment::describe_stream(int descriptor, isa::Descriptor stream) {
  set_up(isa::WriteDescriptor{constant(descriptor), constant(stream.start), constant(stream.length)});
}

void Experiment::describe_access(int number, const isa::AddressRegister& access) {
  set_up(isa::WriteAddressRegister{
      constant(number), constant(access.base), constant(access.stride), constant(access.record_words),
      access.indexed ? constant(access.index_limit) : isa::no_operand, access.element_bytes, access.dealing});
}

void Experiment::add_to_round(const isa::StreamInstruction& instruction) {
  const isa::Tag tag = {static_cast<int>(program_.tags.size())};
  program_.tags.push_back("step" + std::to_string(tag.name));
  round_.push_back({isa::Send{instruction, {.tags = {tag}, .after_completion = {tag}}}});
}

Work Experiment::run(int rounds, sim::DramLog* log) const {
  isa::Program program = program_;
  isa::Procedure& main = program.procedures.front();

  // Reading a register keeps the host from sending the rounds while the set-up is still under way.
  main.constants.push_back({isa::Type::i64, 0});
  const isa::Operand zero = ~static_cast<isa::Operand>(main.constants.size() - 1);
  main.code.push_back({isa::Send{isa::ReadResult{.number = zero}}});
  for (int round = 0; round < rounds; ++round)
    main.code.insert(main.code.end(), round_.begin(), round_.end());
  main.code.push_back({isa::Return{}});
  return simulated(program, machine_, log);
}

Work Experiment::measure(int rounds, sim::DramLog* log) const {
  Work work = run(2 * rounds, log);
  accumulate(work, run(rounds, nullptr), -1);
  return work;
}

Work run_stream_program(std::string_view text, const Machine& machine) {
  isa::Program program = isa::from_text(text, "benchmark");
  for (isa::Kernel& kernel : program.kernels) schedule(kernel, machine);
  return simulated(program, machine, nullptr);
}

}  // namespace sf95c::validation
