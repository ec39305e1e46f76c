// The formula for the DRAM against the simulated DRAM.

#include "backend/time_model/memory_model.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

#include "core/machine/machine_file.h"
#include "driver/stream_input.h"
#include "imagine_sim/simulate.h"

namespace sf95c::plan {
namespace {

constexpr std::int64_t words = 6144;

/// Each transfer starts `gap` words after the one before.
double simulated_cycles_per_word(const std::vector<AccessPattern>& patterns, std::int64_t gap,
                                 const Machine& machine) {
  const int bytes = machine.word_bytes();
  std::string set_up;
  std::string transfers;
  for (std::int64_t number = 0; number < std::ssize(patterns); ++number) {
    const AccessPattern& each = patterns[number];
    set_up += fmt::format(
        "write_descriptor {0} start {1} length {2}\n"
        "write_address_register {0} base {3} stride {4} record {5} element {6} dealing {7}\n",
        number, number * words, words, (32768 + number * gap) * bytes, each.stride * bytes, each.record_words,
        bytes, each.interleaved > 1 ? "by_record" : "by_word");
    transfers += fmt::format("{1}_stream {0} address {0}\n", number, each.is_store ? "store" : "load");
  }
  const auto cycles_of = [&](const std::string& code) {
    const isa::Program program = driver::load_stream_program(
        {"test.stream", "stream 1\ndata x i32[9000000]\nprocedure main\n" + code + "return\nend\n"}, machine);
    std::stringstream none;
    return static_cast<double>(
        sim::simulate(program, machine, {}, {none, none, none}).statistics.total.cycles());
  };
  return (cycles_of(set_up + "barrier\n" + transfers) - cycles_of(set_up + "barrier\n")) / words;
}

Machine imagine_with(const Override& setting) {
  return load_machine("imagine", {{"host.cycles_per_instruction", "1"}, {"memory.size", "128MiB"}, setting});
}

constexpr std::int64_t far = 1 << 22;

TEST(MemoryModel, IsNearTheSimulatorForEachPattern) {
  for (const Override& setting :
       std::vector<Override>{{"memory.banks", "4"}, {"memory.channels", "2"}, {"memory.clock_mhz", "67"}}) {
    const Machine machine = imagine_with(setting);
    MemoryModel model(machine);
    for (const AccessPattern& load :
         std::vector<AccessPattern>{{1, 1}, {1, 3}, {1, 512}, {1, 301}, {32, 256}, {384, 401, 8}}) {
      AccessPattern store = load;
      store.is_store = true;
      double together = 0;
      for (int phase = 0; phase < 8; ++phase)
        together += simulated_cycles_per_word({load, store}, far + std::int64_t{phase} * 1025, machine) / 8;
      EXPECT_NEAR(model.cycles_per_word({load}) / simulated_cycles_per_word({load}, 0, machine), 1, 0.15)
          << setting.key << " " << load.stride;
      EXPECT_NEAR(model.cycles_per_word({load, store}) / together, 1, 0.15)
          << setting.key << " " << load.stride;
    }
  }
}

TEST(MemoryModel, TellsOneBankFromTwo) {
  for (const char* scheduler : {"column-first", "in-order"}) {
    const Machine machine = imagine_with({"memory.scheduler", scheduler});
    MemoryModel model(machine);
    const std::vector<AccessPattern> copy = {{}, {.is_store = true}};
    for (const std::int64_t gap : {far, far + 4096})
      EXPECT_NEAR(model.cycles_per_word(copy, {gap}) / simulated_cycles_per_word(copy, gap, machine), 1, 0.15)
          << scheduler;
    EXPECT_GT(model.cycles_per_word(copy, {far}), 1.1 * model.cycles_per_word(copy, {far + 4096}))
        << scheduler;
  }
}

TEST(MemoryModel, LetsTransfersTakeDifferentChannelsWhenAQueueIsFull) {
  const AccessPattern columns = {192, 200, 8};  // eight words in turn on one channel
  AccessPattern store = columns;
  store.is_store = true;
  const Machine machine = imagine_with({"memory.scheduler", "in-order"});
  const std::int64_t other_banks = far + 4096;
  EXPECT_NEAR(MemoryModel(machine).cycles_per_word({store, columns}, {other_banks}) /
                  simulated_cycles_per_word({store, columns}, other_banks, machine),
              1, 0.15);
}

TEST(MemoryModel, TellsOneBankFromSeveralAmongFourTransfers) {
  const Machine machine = imagine_with({"memory.address_generators", "4"});
  MemoryModel model(machine);
  const std::vector<AccessPattern> loads(4);
  const auto predicted = [&](std::int64_t gap) {
    return model.cycles_per_word(loads, {gap, 2 * gap, 3 * gap});
  };
  const std::int64_t staggered = far / 2 + 2048;
  EXPECT_NEAR(predicted(staggered) / simulated_cycles_per_word(loads, staggered, machine), 1, 0.15);
  EXPECT_GT(predicted(far / 2), 1.2 * predicted(staggered));
}

TEST(MemoryModel, AShortReorderBufferSlowsOnlyLoads) {
  const Machine machine = imagine_with({"memory.reorder_entries", "8"});
  MemoryModel model(machine);
  const std::vector<double> speeds = model.speeds({{}, {.is_store = true}}, {far + 4096});
  EXPECT_GT(speeds[1], 2 * speeds[0]);
  EXPECT_NEAR(model.cycles_per_word({{}}) / simulated_cycles_per_word({{}}, 0, machine), 1, 0.15);
}

}  // namespace
}  // namespace sf95c::plan
