#include "driver/validation/experiment.h"

#include <sstream>

#include "backend/kernel_sched/schedule.h"
#include "core/isa/verifier.h"
#include "imagine_sim/simulate.h"

namespace sf95c::validation {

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
  sched::Scheduled scheduled = sched::schedule_kernel(graph, machine_);
  if (!scheduled.code) throw std::runtime_error(scheduled.misfit);
  program_.kernels.push_back({.name = name, .graph = graph, .microcode = std::move(scheduled.code)});
  isa::require_valid({&program_.kernels.back(), 1}, machine_);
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
  isa::place_kernels(program, machine_);

  std::stringstream console;
  const sim::Statistics statistics =
      sim::simulate(program, machine_, {.dram_log = log}, {console, console, console}).statistics;
  return {statistics.total.cycles(), statistics.clusters.flops, statistics.srf_words, statistics.memory_words,
          statistics.stream_instructions};
}

Work Experiment::measure(int rounds, sim::DramLog* log) const {
  const Work shorter = run(rounds, nullptr);
  const Work longer = run(2 * rounds, log);
  return {longer.cycles - shorter.cycles, longer.flops - shorter.flops, longer.srf_words - shorter.srf_words,
          longer.memory_words - shorter.memory_words, longer.instructions - shorter.instructions};
}

}  // namespace sf95c::validation
