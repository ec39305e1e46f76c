#include "tests/imagine_sim/timing/rig.h"

#include <sstream>

#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

/// Copies each input to the output after it, through an adder of its own.
isa::Microcode copy_microcode(int pairs, int interval, isa::TripCount trips) {
  isa::Microcode code = {.words = std::vector<isa::MicroWord>(interval)};
  for (int pair = 0; pair < pairs; ++pair) {
    code.streams.push_back({"in" + std::to_string(pair), false});
    code.streams.push_back({"out" + std::to_string(pair), true});
    const isa::Unit adder = {isa::UnitKind::adder, pair};
    code.words[0].ops.push_back({.unit = {isa::UnitKind::stream, 2 * pair},
                                 .action = isa::Action::read,
                                 .immediate = static_cast<isa::Bits>(2 * pair),
                                 .destinations = {{{adder, 0}, 0}}});
    code.words[1 % interval].ops.push_back({.unit = adder,
                                            .registers = {0, isa::no_register, isa::no_register},
                                            .output_stream = 2 * pair + 1,
                                            .stage = 1 / interval});
  }
  code.loops.push_back({0, interval, trips, interval, 1 + 1 / interval});
  return code;
}

isa::Microcode echo_microcode() {
  const isa::Unit comm = {isa::UnitKind::comm, 0};
  isa::Microcode code = {.words = std::vector<isa::MicroWord>(4)};
  code.words[0].ops.push_back(
      {.unit = comm, .action = isa::Action::argument, .destinations = {{{comm, 0}, 0}}});
  code.words[2].ops.push_back({.unit = comm,
                               .action = isa::Action::result,
                               .immediate = 1,
                               .registers = {0, isa::no_register, isa::no_register}});
  return code;
}

}  // namespace

Machine imagine_with(const std::string& settings) {
  static const Machine imagine = preset("imagine");
  Machine machine = imagine;
  std::istringstream words(settings);
  for (std::string word; words >> word;) {
    set_parameter(machine, word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  }
  return machine;
}

isa::Program test_program(const Machine& machine) {
  const isa::TripCount whole_stream = {.source = isa::TripCount::Source::stream, .across_clusters = true};
  isa::Program program = {.files = {"test.stream"}, .regions = {{}, {}}};
  program.kernels = {
      {.name = "slow_copy", .microcode = copy_microcode(1, 5, whole_stream)},
      {.name = "fast_copy", .microcode = copy_microcode(1, 1, whole_stream)},
      {.name = "twin_copy", .microcode = copy_microcode(2, 1, whole_stream)},
      {.name = "counted", .microcode = copy_microcode(1, 3, {.source = isa::TripCount::Source::argument})},
      {.name = "echo", .microcode = echo_microcode()},
  };
  isa::place_kernels(program, machine);
  return program;
}

Command write_descriptor(int number, std::int64_t start, std::int64_t length) {
  return {.kind = Command::Kind::write_descriptor, .number = number, .descriptor = {start, length}};
}
Command write_access(int number, const isa::AddressRegister& access) {
  return {.kind = Command::Kind::write_address_register, .number = number, .access = access};
}
Command write_argument(int number, isa::Bits value) {
  return {.kind = Command::Kind::write_argument, .number = number, .value = value};
}
Command read_result(int number) {
  return {.kind = Command::Kind::read_result, .number = number};
}
Command load(int address_register, std::vector<int> streams) {
  return {.kind = Command::Kind::load, .number = address_register, .streams = std::move(streams)};
}
Command store(int address_register, std::vector<int> streams) {
  return {.kind = Command::Kind::store, .number = address_register, .streams = std::move(streams)};
}
Command load_microcode(int kernel, isa::Descriptor staging) {
  return {.kind = Command::Kind::load_microcode, .kernel = kernel, .descriptor = staging};
}
Command run_kernel(int kernel, std::vector<int> streams) {
  return {.kind = Command::Kind::run_kernel, .kernel = kernel, .streams = std::move(streams)};
}
Command barrier() {
  return {};
}

Command tagged(Command command, TagValue tag) {
  command.tags.push_back(tag);
  return command;
}
Command after_issue(Command command, TagValue tag) {
  command.after_issue.push_back(tag);
  return command;
}
Command after(Command command, TagValue tag) {
  command.after_completion.push_back(tag);
  return command;
}

Rig::Rig(const Machine& rig_machine, const Settings& settings)
    : machine(rig_machine),
      program(test_program(machine)),
      memory(machine.memory_bytes()),
      processor(program, machine, settings, memory) {}

void Rig::run(const std::vector<Command>& commands) {
  int line = 0;
  for (Command command : commands) {
    command.place.line = ++line;
    processor.send(command);
  }
  processor.drain();
}

void Rig::run_in_turn(const std::vector<Command>& commands) {
  for (const Command& command : commands) run({command});
}

void add_further_rules(Machine::Memory& memory, Dice& dice) {
  memory.bank_groups = memory.banks % 2 == 0 ? dice.of({1, 2, memory.banks}) : dice.of({1, memory.banks});
  memory.burst_cycles = dice.between(1, 4);
  for (int* time : {&memory.t_rrd_l, &memory.t_ccd_s, &memory.t_ccd_l, &memory.t_cwl, &memory.t_wr,
                    &memory.t_rtp, &memory.t_wtr_s, &memory.t_wtr_l})
    *time = std::max(dice.between(-2, 7), 0);
  memory.t_faw = dice.of({0, 13, 24});
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
    return "";
  } catch (const RunError& error) {
    return std::to_string(error.place.line) + ": " + error.what();
  }
}

}  // namespace sf95c::sim
