#include "imagine_sim/controller/controller.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "imagine_sim/memory/fast/bulk_transfer.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {

using Kind = Command::Kind;

Controller::Controller(const isa::Program& program, const Machine& machine, Engine engine, Units& units)
    : program_(program),
      machine_(machine),
      engine_(engine),
      units_(units),
      scoreboard_(machine.controller.scoreboard),
      registers_(program, machine),
      sent_registers_(program, machine),
      dependence_check_(program),
      generator_users_(machine.memory.address_generators),
      kernel_counters_(program.kernels.size()) {}

void Controller::accept(const Command& command, int region, Cycles now) {
  Instruction& instruction = scoreboard_.add(command, region);
  sent_registers_.bind(instruction);
  sent_registers_.write(instruction);
  srf_usage_.add(instruction.streams);
  if (instruction.uses_memory()) ++unfinished_transfers_;
  if (command.has_answer()) answer_.reset();
  tick(now);
}

void Controller::tick(Cycles now) {
  complete_finished(now);
  while (true) {
    if (issuing_ != nullptr) {
      if (now < next_issue_) return;
      issue(*issuing_, now);
    }
    issuing_ = scoreboard_.oldest_ready([this](const Instruction& each) { return has_unit(each); });
    next_issue_ = issuing_ != nullptr ? now + machine_.controller.issue_cycles : never;
    if (issuing_ == nullptr) return;
  }
}

/// The lowest, or the number of generators if none is free.
int Controller::free_generator() const {
  return static_cast<int>(std::ranges::find(generator_users_, nullptr) - generator_users_.begin());
}

bool Controller::has_unit(const Instruction& instruction) const {
  if (instruction.command.kind == Kind::run_kernel) return kernel_ == nullptr;
  if (instruction.command.kind == Kind::load_microcode && is_loading_microcode()) return false;
  return !instruction.uses_memory() || free_generator() < std::ssize(generator_users_);
}

void Controller::complete_finished(Cycles now) {
  if (kernel_ != nullptr && !units_.kernels.is_running()) {
    units_.kernels.clusters().deliver_results(registers_.scalars());
    registers_.write(*kernel_);
    registers_.set_lengths(*kernel_, [&](int stream) { return units_.kernels.length_written(stream); });
    kernel_counters_[kernel_->command.kernel].cycles += now - kernel_->issued_at;
    finish_task(*std::exchange(kernel_, nullptr), now);
  }
  for (const int generator : units_.memory->finished()) {
    Instruction& user = *generator_users_[generator];
    &user == microcode_load_ ? units_.loader.store_piece() : finish_task(user, now);
  }
  units_.memory->finished().clear();
  if (is_loading_microcode() && units_.loader.proceed())
    finish_task(*std::exchange(microcode_load_, nullptr), now);
}

void Controller::finish_task(Instruction& instruction, Cycles now) {
  if (units_.audience.is_listening()) {
    const Command& command = instruction.command;
    const auto generator = std::ranges::find(generator_users_, &instruction) - generator_users_.begin();
    units_.audience.task_ends({.kind = command.kind == Kind::load         ? Task::Kind::load
                                       : command.kind == Kind::store      ? Task::Kind::store
                                       : command.kind == Kind::run_kernel ? Task::Kind::kernel
                                                                          : Task::Kind::microcode,
                               .generator = static_cast<int>(generator),
                               .kernel = command.kernel,
                               .start = instruction.issued_at,
                               .end = now,
                               .words = instruction.uses_memory() ? instruction.transfer.words() : 0,
                               .place = command.place,
                               .loop = command.loop,
                               .access = instruction.transfer.access,
                               .adds = command.adds.has_value(),
                               .streams = instruction.streams,
                               .written_streams = instruction.written_streams,
                               .arrays = command.arrays});
  }
  complete(instruction);
}

void Controller::complete(Instruction& instruction) {
  if (instruction.uses_memory()) {
    *std::ranges::find(generator_users_, &instruction) = nullptr;
    --unfinished_transfers_;
  }
  srf_usage_.remove(instruction.streams);
  scoreboard_.remove(instruction);
}

void Controller::issue(Instruction& instruction, Cycles now) {
  take_operands(instruction);
  scoreboard_.mark_issued(instruction);
  instruction.issued_at = now;
  switch (instruction.command.kind) {
    case Kind::load:
    case Kind::store: {
      if (index_watcher_ && instruction.transfer.access.indexed) show_indices(instruction);
      const int generator = free_generator();
      generator_users_[generator] = &instruction;
      units_.memory->start(generator, instruction.transfer, instruction.indices);
      break;
    }
    case Kind::load_microcode: start_microcode_load(instruction); break;
    case Kind::run_kernel: start_kernel(instruction); break;
    case Kind::read_result:
      answer_ = registers_.scalars()[instruction.command.number];
      complete(instruction);
      break;
    case Kind::read_length:
      answer_ = registers_.length_of(instruction.command.number);
      complete(instruction);
      break;
    default: registers_.write(instruction); complete(instruction);
  }
}

/// The reference engine takes whatever the registers hold, as the chip would. The fast engine objects.
void Controller::take_operands(Instruction& instruction) {
  if (engine_ == Engine::reference) {
    if (instruction.has_variable_length || registers_.changed_source(instruction) != nullptr)
      rebind(instruction);
    return;
  }
  dependence_check_.check_registers(instruction, scoreboard_, registers_);
  if (instruction.has_variable_length) rebind(instruction);
  if (!instruction.streams.empty()) dependence_check_.check_srf(instruction, scoreboard_);
  if (instruction.uses_memory()) {
    fast::read_indices(instruction.transfer, units_.srf, machine_.memory_bytes(), instruction.indices);
    dependence_check_.check_memory(instruction, scoreboard_);
  }
}

void Controller::show_indices(const Instruction& instruction) const {
  const Transfer& transfer = instruction.transfer;
  std::vector<std::int32_t> indices(transfer.records);
  for (std::int64_t record = 0; record < transfer.records; ++record)
    indices[record] = static_cast<std::int32_t>(units_.srf.get(transfer.indices.start + record));
  index_watcher_(instruction.serial, std::move(indices));
}

void Controller::rebind(Instruction& instruction) {
  srf_usage_.remove(instruction.streams);
  registers_.bind(instruction);
  srf_usage_.add(instruction.streams);
}

void Controller::start_microcode_load(Instruction& instruction) {
  if (kernel_ != nullptr && units_.loader.share_places(instruction.command.kernel, kernel_->command.kernel)) {
    throw RunError(fmt::format("missing dependence: {} overwrites the control store during {}\n"
                               "make the load wait for the kernel's completion",
                               describe(instruction, program_), describe(*kernel_, program_)),
                   instruction.command.place);
  }
  const int generator = free_generator();
  generator_users_[generator] = microcode_load_ = &instruction;
  ++microcode_loads_;
  units_.loader.start(instruction, generator);
}

void Controller::start_kernel(Instruction& instruction) {
  const int kernel = instruction.command.kernel;
  if (!units_.loader.holds(kernel)) {
    throw RunError(
        fmt::format("kernel {} is not wholly in the control store\n"
                    "load its microcode first, and make the kernel wait for that load's completion",
                    program_.kernels[kernel].name),
        instruction.command.place);
  }
  kernel_ = &instruction;

  ++kernel_counters_[kernel].calls;
  units_.kernels.start(instruction, registers_.scalars());
}

bool Controller::is_contended(isa::Address address, std::int64_t bytes, bool host_writes) const {
  return std::ranges::any_of(scoreboard_.instructions(), [&](const Instruction* each) {
    return each->uses_memory() && (host_writes || each->transfer.is_store) &&
           each->transfer.covers(address, address + bytes);
  });
}

std::string Controller::waits_for(const Instruction& instruction) const {
  if (&instruction == kernel_) return units_.kernels.waits_for();
  if (&instruction == microcode_load_ && units_.loader.is_storing()) return "words from its stream buffer";
  if (instruction.is_issued) {
    const auto user = std::ranges::find(generator_users_, &instruction);
    return units_.memory->waits_for(static_cast<int>(user - generator_users_.begin()));
  }
  if (const Instruction* blocker = scoreboard_.blocker_of(instruction)) return describe(*blocker, program_);
  if (has_unit(instruction)) return "the controller";
  if (instruction.command.kind == Kind::run_kernel) return "the clusters";
  return free_generator() < std::ssize(generator_users_) ? "the control store" : "an address generator";
}

std::string Controller::describe_waits() const {
  std::string lines;
  for (const Instruction* each : scoreboard_.instructions()) {
    lines += fmt::format("\n{} waits for {}", describe(*each, program_), waits_for(*each));
  }
  return lines;
}

void Controller::add_counters(Statistics& statistics) const {
  statistics.kernels = kernel_counters_;
  statistics.stream_instructions = scoreboard_.count();
  statistics.microcode_loads = microcode_loads_;
  statistics.srf_peak_bytes = srf_usage_.peak_words() * machine_.word_bytes();
}

}  // namespace sf95c::sim
