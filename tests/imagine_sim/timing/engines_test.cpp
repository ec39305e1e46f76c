// The engines must agree in every cycle, counter, bit and DRAM command, on random programs and machines.

#include <gtest/gtest.h>

#include <algorithm>

#include "driver/validation/dram_check.h"
#include "tests/imagine_sim/timing/rig.h"

namespace sf95c::sim {
namespace {

constexpr int slots = 8;  ///< Parts of the SRF; the last is for indices.
constexpr int slot_words = 512;
constexpr int index_slot = slots - 1;
constexpr int areas = 4;  ///< Parts of the memory.
constexpr std::int64_t area_bytes = 1 << 16;
constexpr isa::Address index_address = data_address + areas * area_bytes;
constexpr isa::Address dump_address = index_address + area_bytes;
constexpr isa::Address end_address = dump_address + area_bytes;
constexpr int index_limit = 40;

Machine random_machine(Dice& dice) {
  Machine machine = imagine_with();
  machine.controller.scoreboard = dice.of({1, 3, 32, 70});
  machine.host.cycles_per_instruction = dice.of({1, 1, 7, 100});
  machine.memory.scatter_add = true;
  if (dice.between(0, 3) == 0) return machine;

  machine.word_bits = dice.of({32, 64});
  machine.clock_mhz = dice.of({200, 200, 500, 77});
  machine.clusters.count = 1 << dice.between(0, 6);
  machine.microcontroller.launch_cycles = dice.of({0, 8});
  machine.srf.block_words = 1 << dice.between(0, 6);
  machine.srf.cycles_per_block = dice.between(1, 3);
  machine.srf.buffer_blocks = dice.between(1, 3);
  machine.controller.issue_cycles = dice.between(1, 5);
  Machine::Memory& memory = machine.memory;
  memory.address_generators = dice.of({1, 2, 2, 3, 8});
  memory.reorder_entries = dice.of({1, 5, 64, 64, 100});
  memory.pipeline_cycles = dice.of({0, 5, 12});
  memory.channels = dice.of({1, 2, 3, 4, 32});
  memory.clock_mhz = dice.of({100, 100, 167, 200, 450});
  memory.banks = dice.of({1, 2, 3, 4});
  memory.columns = dice.of({4, 24, 512});
  memory.rows = static_cast<int>(end_address / 4 / memory.channels / memory.banks / memory.columns + 1);
  for (int* time : {&memory.t_rp, &memory.t_rcd, &memory.t_cas, &memory.t_ras, &memory.t_rrd}) {
    *time = dice.between(1, 6);
  }
  memory.turnaround = dice.between(0, 3);
  memory.refresh_interval = dice.of({40, 150, 1562});
  memory.refresh_cycles = dice.between(1, 9);
  memory.queue_entries = dice.of({1, 3, 16, 16, 80});
  memory.scheduler = static_cast<DramScheduler>(dice.of({0, 1, 2, 2, 2, 3}));
  memory.row_policy = static_cast<RowPolicy>(dice.between(0, 1));
  if (dice.between(0, 2) == 0) return machine;

  memory.generator_words = dice.of({1, 1, 3, 16});
  memory.merge_entries = dice.of({1, 2, 16});
  memory.burst_bytes = machine.word_bytes() * dice.of({0, 1, 4, memory.columns == 512 ? 32 : 2});
  for (int swap = dice.between(-1, 3); swap > 0; --swap)
    std::swap(memory.address_map[swap], memory.address_map[dice.between(0, 3)]);
  if (dice.between(0, 3) > 0) {
    add_further_rules(memory, dice);
    memory.refresh_interval += 40;
  }
  return machine;
}

/// Writes random commands with just the dependences that they need.
class RandomProgram {
 public:
  RandomProgram(Dice& dice, const Machine& machine) : dice_(dice), machine_(machine) {
    for (int kernel = slow_copy; kernel <= echo; ++kernel) {
      add(load_microcode(kernel, {0, dice.of({7, 64, slot_words})}), {}, {{srf, 0}, {code, kernel}});
    }
    add(write_access(0, {.base = index_address, .stride = 4}), {}, {{address, 0}});
    add(load(0, {describe(index_slot, slot_words)}), {{address, 0}, {descriptor, index_slot}},
        {{srf, index_slot}});
    for (int step = 0; step < 24; ++step) dice.between(0, 2) == 0 ? add_kernel() : add_transfer();

    commands.push_back(barrier());
    const int bytes = machine.word_bytes();
    add(write_access(0, {.base = dump_address, .stride = bytes, .element_bytes = bytes}), {}, {{address, 0}});
    add(store(0, {describe(0, index_slot * slot_words)}), {{address, 0}, {descriptor, 0}}, {});
  }

  std::vector<Command> commands;

 private:
  enum Resource { descriptor, address, scalar, srf, area, code };
  using Uses = std::vector<std::pair<Resource, int>>;

  void add(Command command, const Uses& reads, const Uses& writes) {
    for (const auto& [resource, number] : reads) {
      command.tags.push_back({2 * resource, number});
      command.after_completion.push_back({2 * resource + 1, number});
    }
    for (const auto& [resource, number] : writes) {
      command.tags.push_back({2 * resource + 1, number});
      command.after_completion.push_back({2 * resource + 1, number});
      (resource <= scalar ? command.after_issue : command.after_completion).push_back({2 * resource, number});
    }
    commands.push_back(command);
  }

  int describe(int slot, int length) {
    add(write_descriptor(slot, slot * slot_words, length), {}, {{descriptor, slot}});
    return slot;
  }
  int random_length() { return dice_.of({0, 1, 33, slot_words, slot_words, dice_.between(2, slot_words)}); }

  void add_transfer() {
    const int bytes = dice_.of({4, machine_.word_bytes()});
    isa::AddressRegister access = {.record_words = dice_.of({1, 1, 1, 2, 3, 40}),
                                   .index_limit = index_limit,
                                   .element_bytes = bytes,
                                   .indexed = dice_.between(0, 3) == 0,
                                   .dealing = static_cast<isa::Dealing>(dice_.of({0, 0, 0, 1, 2, 3}))};
    access.stride = bytes * dice_.of({1, 1, 1, 0, -1, 2, 4, -7, static_cast<int>(access.record_words) % 8});
    int number = dice_.between(0, areas - 1);
    access.base = data_address + number * area_bytes + area_bytes / 2 + bytes * dice_.between(0, 64);
    Uses memory = {{area, number}};
    if (dice_.between(0, 3) == 0) {
      // Even or odd elements of one stretch, so that loads and stores share rows and even DRAM words.
      const int half = dice_.between(0, 1);
      access = {.base = data_address + 4 * half, .stride = 8};
      memory = {{area, areas + half}};
    }

    const int slot = dice_.between(0, index_slot - 1);
    number = dice_.between(0, 3);
    add(write_access(number, access), {}, {{address, number}});
    std::vector<int> streams = {describe(slot, random_length())};
    Uses reads = {{address, number}, {descriptor, slot}};
    if (access.indexed) {
      streams.push_back(index_slot);
      reads.insert(reads.end(), {{descriptor, index_slot}, {srf, index_slot}});
    }
    const bool is_store = dice_.between(0, 1) == 0;
    reads.push_back(is_store ? std::pair(srf, slot) : memory[0]);
    Command command = is_store ? store(number, streams) : load(number, streams);
    if (is_store && dice_.between(0, 3) == 0)
      command.adds = access.element_bytes == 4 ? isa::Type::i32 : isa::Type::f64;
    add(command, reads, is_store ? memory : Uses{{srf, slot}});
  }

  void add_kernel() {
    const int kernel = dice_.between(slow_copy, echo);
    add(write_argument(0, dice_.between(0, 80)), {}, {{scalar, 0}});
    Uses reads = {{code, kernel}, {scalar, 0}};
    Uses writes = {{scalar, 1}};
    std::vector<int> streams;
    int slot = dice_.between(0, index_slot - 1);
    for (int pair = 0; pair < (kernel == echo ? 0 : kernel == twin_copy ? 2 : 1); ++pair) {
      const int output = (slot + dice_.between(0, 1)) % index_slot;
      streams.insert(streams.end(), {describe(slot, random_length()), describe(output, random_length())});
      reads.insert(reads.end(), {{descriptor, slot}, {descriptor, output}, {srf, slot}});
      writes.emplace_back(srf, output);
      slot = (output + 1) % index_slot;
    }
    // The fast engine keeps the timetable of a launch for later ones.
    for (int runs = dice_.of({1, 1, 6}); runs > 0; --runs) add(run_kernel(kernel, streams), reads, writes);
    if (kernel == echo) add(read_result(1), {{scalar, 1}}, {});
  }

  Dice& dice_;
  const Machine& machine_;
};

struct Trace {
  std::vector<Cycles> times;
  std::vector<isa::Bits> answers;
  Statistics statistics;
  std::string memory;
  DramLog log;
};

Trace trace(const Machine& machine, const std::vector<Command>& commands, Engine engine, int seed) {
  Trace result;
  Rig rig(machine, {.engine = engine, .dram_log = seed % 2 == 0 ? &result.log : nullptr});
  for (isa::Address at = data_address; at < index_address; at += 4) rig.word(at) = static_cast<int>(at);
  Dice dice(seed);
  for (int index = 0; index < slot_words; ++index) {
    rig.word(index_address + 4 * index) = dice.between(0, index_limit - 1);
  }
  for (const Command& command : commands) {
    const int roll = dice.between(0, 40);
    if (roll < 3) rig.processor.enter_region(roll - 1);
    if (roll == 3) rig.processor.host_computes(dice.of({1, 30, 4000}));
    if (roll == 4) rig.processor.wait_for_access(data_address, area_bytes, dice.between(0, 1) == 0);
    result.answers.push_back(rig.processor.send(command));
    result.times.push_back(rig.processor.now());
  }
  rig.processor.drain();
  result.statistics = rig.processor.statistics();
  result.memory.assign(reinterpret_cast<const char*>(rig.memory.at(0)), end_address);
  std::stable_sort(
      result.log.begin(), result.log.end(),
      [](const DramCommand& one, const DramCommand& other) { return one.channel < other.channel; });
  return result;
}

/// --gtest_random_seed=N with --gtest_shuffle and --gtest_repeat tries further seeds.
TEST(Engines, AgreeOnRandomProgramsAndMachines) {
  constexpr int count = 240;
  const int first = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * count : 0;
  for (int seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Machine machine = random_machine(dice);
    const std::vector<Command> commands = RandomProgram(dice, machine).commands;
    const Trace reference = trace(machine, commands, Engine::reference, seed);
    const Trace fast = trace(machine, commands, Engine::fast, seed);
    ASSERT_EQ(fast.times, reference.times);
    ASSERT_EQ(fast.answers, reference.answers);
    ASSERT_EQ(fast.statistics.total.breakdown, reference.statistics.total.breakdown);
    ASSERT_TRUE(fast.statistics == reference.statistics);
    ASSERT_TRUE(fast.memory == reference.memory);
    ASSERT_TRUE(fast.log == reference.log);
    ASSERT_EQ(validation::check_dram_log(fast.log, machine.memory).size(), 0);
  }
}

}  // namespace
}  // namespace sf95c::sim
