// The formula for the DRAM against the simulated DRAM.

#include "stream_plan/memory_model.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "driver/stream_input.h"
#include "imagine_sim/simulate.h"
#include "machine/machine_file.h"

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
        {"test.stream", "stream 1\ndata x i32[16000000]\nprocedure main\n" + code + "return\nend\n"},
        machine);
    std::stringstream none;
    return static_cast<double>(
        sim::simulate(program, machine, {}, {none, none, none}).statistics.total.cycles());
  };
  return (cycles_of(set_up + "barrier\n" + transfers) - cycles_of(set_up + "barrier\n")) / words;
}

TEST(MemoryModel, IsNearTheSimulator) {
  constexpr std::int64_t far = 1 << 22;
  for (const char* setting : {"memory.banks=4", "memory.scheduler=in-order", "memory.row_policy=closed",
                              "memory.scheduler=first-ready", "memory.channels=1", "memory.channels=8",
                              "memory.clock_mhz=67", "memory.queue_entries=4"}) {
    const std::string text = setting;
    const Machine machine =
        load_machine("imagine", {{"host.cycles_per_instruction", "1"},
                                 {"memory.size", "128M"},
                                 {text.substr(0, text.find('=')), text.substr(text.find('=') + 1)}});
    MemoryModel model(machine);
    fmt::print("{}\n", setting);
    const std::vector<AccessPattern> shapes = {{1, 1},        {1, 3},        {1, 512},      {1, 301},
                                               {8, 400},      {16, 512},     {32, 256},     {128, 512},
                                               {256, 512, 8}, {768, 512, 8}, {384, 401, 8}, {3, 3, 8}};
    for (const AccessPattern& shape : shapes) {
      AccessPattern store = shape;
      store.is_store = true;
      fmt::print("{:4} {:4} {}: ", shape.record_words, shape.stride, shape.interleaved);
      const auto show = [&](const std::vector<AccessPattern>& patterns, bool knows,
                            const std::vector<std::int64_t>& gaps) {
        double real = 0;
        for (const std::int64_t gap : gaps)
          real += simulated_cycles_per_word(patterns, gap, machine) / gaps.size();
        fmt::print(
            " {:5.2f} {:+4.0f} |", real,
            100 *
                (model.cycles_per_word(patterns, knows ? std::optional(gaps[0]) : std::nullopt) / real - 1));
      };
      const std::vector<std::int64_t> all = {far,        far + 1025, far + 2050, far + 3075,
                                             far + 4096, far + 5121, far + 6146, far + 7171};
      show({shape}, false, {0});
      show({shape, shape}, false, all);
      show({shape, store}, false, all);
      show({AccessPattern{}, store}, false, all);
      for (const std::int64_t gap : {0, 1024, 2048, 4096}) show({shape, store}, true, {far + gap});
      fmt::print("\n");
    }
  }
}

}  // namespace
}  // namespace sf95c::plan
