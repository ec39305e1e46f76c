#include "core/machine/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "core/machine/machine_error.h"
#include "core/machine/words.h"

namespace sf95c {
namespace {

using Value = decltype(Parameter::value);

// The kinds of member. Each can say what it allows, give its value, and take one from text.

struct Count {
  int* member;
  int least;
  int most;
  bool power_of_two = false;

  std::string allowed() const {
    if (power_of_two && most == 2 * least) return fmt::format("{} or {}", least, most);
    return fmt::format("a {} from {} to {}", power_of_two ? "power of two" : "whole number", least, most);
  }
  Value get() const { return std::int64_t{*member}; }
  bool set(std::string_view text) const {
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < least || number > most) return false;
    if (power_of_two && !std::has_single_bit(static_cast<unsigned>(number))) return false;
    *member = number;
    return true;
  }
};

Count power_of_two(int* member, int least, int most) {
  return {member, least, most, true};
}

struct Size {
  std::int64_t* member;
  std::int64_t least;
  std::int64_t most;

  std::string allowed() const {
    return fmt::format("a size from {} to {}", format_size(least), format_size(most));
  }
  Value get() const { return *member; }
  bool set(std::string_view text) const {
    const std::optional<std::int64_t> bytes = parse_size(text);
    if (!bytes || *bytes < least || *bytes > most) return false;
    *member = *bytes;
    return true;
  }
};

struct Switch {
  bool* member;

  static std::string allowed() { return "true or false"; }
  Value get() const { return *member; }
  bool set(std::string_view text) const {
    const std::string word = lower_case(text);
    if (word != "true" && word != "false") return false;
    *member = word == "true";
    return true;
  }
};

struct Text {
  std::string* member;

  static std::string allowed() { return "one line of text"; }
  Value get() const { return *member; }
  bool set(std::string_view text) const {
    if (text.empty() || std::ranges::any_of(text, [](unsigned char each) { return each < ' '; }))
      return false;
    *member = text;
    return true;
  }
};

template <typename Enum>
struct Choice {
  Enum* member;
  std::vector<std::string_view> names;  ///< In the order of the enumerators.

  std::string allowed() const { return alternatives(names); }
  Value get() const { return std::string(names.at(static_cast<int>(*member))); }
  bool set(std::string_view text) const {
    const auto found = std::ranges::find(names, lower_case(text));
    if (found == names.end()) return false;
    *member = static_cast<Enum>(found - names.begin());
    return true;
  }
};

struct Declaration {
  std::string_view key;
  std::variant<Count, Size, Switch, Text, Choice<DramScheduler>, Choice<RowPolicy>> member;
  std::string_view help;
  bool is_optional = false;
};

std::vector<Declaration> declarations(Machine& machine) {
  auto& [name, clock_mhz, word_bits, clusters, latency, micro, srf, controller, memory, host] = machine;
  constexpr int longest_latency = 256;
  constexpr int longest_wait = 1'000'000;
  return {
      {"name", Text{&name}, "what reports call the machine"},
      {"clock_mhz", Count{&clock_mhz, 1, 100'000}, "the core clock"},
      {"word_bits", power_of_two(&word_bits, 32, 64), "wider arithmetic stays on the host"},

      {"clusters.count", power_of_two(&clusters.count, 1, 64), "clusters, all running one VLIW word"},
      {"clusters.adders", Count{&clusters.adders, 0, 16}, "in each cluster; also compare, convert and logic"},
      {"clusters.multipliers", Count{&clusters.multipliers, 1, 16}, "in each cluster"},
      {"clusters.multiply_add", Switch{&clusters.multiply_add}, "multipliers also do all that adders do"},
      {"clusters.dividers", Count{&clusters.dividers, 0, 8}, "in each cluster; also take square roots"},
      {"clusters.comm_units", Count{&clusters.comm_units, 1, 8}, "in each cluster; one word a cycle each"},
      {"clusters.scratchpad_words", Count{&clusters.scratchpad_words, 0, 65'536}, "in each cluster"},
      {"clusters.lrf_words", Count{&clusters.lrf_words, 2, 1024}, "at each input of the other units"},
      {"clusters.multiplier_lrf_words", Count{&clusters.multiplier_lrf_words, 2, 1024},
       "at each input of a multiplier"},
      {"clusters.condition_registers", Count{&clusters.condition_registers, 1, 1024},
       "at each unit that can select"},

      {"latency.float_add", Count{&latency.float_add, 1, longest_latency},
       "real add; all latencies are in core cycles"},
      {"latency.multiply", Count{&latency.multiply, 1, longest_latency}, "real, integer and multiply-add"},
      {"latency.int_add", Count{&latency.int_add, 1, longest_latency}, "integer add, subtract and negate"},
      {"latency.compare", Count{&latency.compare, 1, longest_latency}, "also min and max"},
      {"latency.logic", Count{&latency.logic, 1, longest_latency}, "also shift, select and copy"},
      {"latency.convert", Count{&latency.convert, 1, longest_latency}, "between types"},
      {"latency.divide", Count{&latency.divide, 1, longest_latency}, "real division"},
      {"latency.sqrt", Count{&latency.sqrt, 1, longest_latency}, "square root"},
      {"latency.int_divide", Count{&latency.int_divide, 1, longest_latency}, "also remainder"},
      {"latency.divide_interval", Count{&latency.divide_interval, 1, longest_latency},
       "between two issues to one divider"},
      {"latency.scratchpad", Count{&latency.scratchpad, 1, longest_latency}, "a read or a write"},
      {"latency.comm", Count{&latency.comm, 1, longest_latency}, "an exchange, a constant or an argument"},

      {"microcontroller.store_instructions", Count{&micro.store_instructions, 16, 65'536},
       "VLIW words in the control store"},
      {"microcontroller.instruction_words", Count{&micro.instruction_words, 1, 256},
       "memory words in one VLIW word"},
      {"microcontroller.registers", Count{&micro.registers, 2, 1024}, "scalar arguments and results"},
      {"microcontroller.launch_cycles", Count{&micro.launch_cycles, 0, longest_wait},
       "core cycles to start a kernel"},

      {"srf.size", Size{&srf.size, 4 << 10, 16 << 20}, "bytes in the stream register file"},
      {"srf.block_words", power_of_two(&srf.block_words, 1, 1024), "what its port moves at once"},
      {"srf.cycles_per_block", Count{&srf.cycles_per_block, 1, 1024}, "core cycles for one such move"},
      {"srf.cluster_buffers", Count{&srf.cluster_buffers, 2, 64}, "the most streams of one kernel"},
      {"srf.buffer_blocks", Count{&srf.buffer_blocks, 1, 64}, "blocks in each stream buffer"},
      {"srf.descriptors", Count{&srf.descriptors, 2, 1024}, "stream descriptor registers"},
      {"srf.indexed", Switch{&srf.indexed}, "kernels may look words up in the SRF", true},

      {"controller.scoreboard", Count{&controller.scoreboard, 1, 1024}, "stream instructions in flight"},
      {"controller.issue_cycles", Count{&controller.issue_cycles, 1, longest_wait},
       "core cycles to issue one"},

      {"memory.address_generators", Count{&memory.address_generators, 1, 8},
       "transfers at once; a word a core cycle each"},
      {"memory.address_registers", Count{&memory.address_registers, 1, 1024},
       "each holds a base, a record and a stride"},
      {"memory.reorder_entries", Count{&memory.reorder_entries, 1, 4096}, "words in flight for a generator"},
      {"memory.pipeline_cycles", Count{&memory.pipeline_cycles, 0, 10'000},
       "core cycles to a channel and back"},
      {"memory.channels", Count{&memory.channels, 1, 32}, "interleaved by word"},
      {"memory.clock_mhz", Count{&memory.clock_mhz, 1, 100'000}, "a channel moves one word a DRAM cycle"},
      {"memory.banks", Count{&memory.banks, 1, 64}, "in each channel"},
      {"memory.rows", Count{&memory.rows, 1, 1 << 30}, "in each bank"},
      {"memory.columns", Count{&memory.columns, 1, 65'536}, "words in each row"},
      {"memory.t_rp", Count{&memory.t_rp, 1, 1000}, "DRAM cycles from precharge to activate"},
      {"memory.t_rcd", Count{&memory.t_rcd, 1, 1000}, "DRAM cycles from activate to read or write"},
      {"memory.t_cas", Count{&memory.t_cas, 1, 1000}, "DRAM cycles from read or write to its data"},
      {"memory.t_ras", Count{&memory.t_ras, 1, 1000}, "DRAM cycles from activate to precharge"},
      {"memory.t_rrd", Count{&memory.t_rrd, 1, 1000}, "DRAM cycles between a channel's activates"},
      {"memory.turnaround", Count{&memory.turnaround, 0, 1000}, "idle DRAM cycles between read and write"},
      {"memory.refresh_interval", Count{&memory.refresh_interval, 1, 1'000'000'000},
       "DRAM cycles from one refresh to the next"},
      {"memory.refresh_cycles", Count{&memory.refresh_cycles, 1, longest_wait},
       "DRAM cycles that a refresh takes"},
      {"memory.queue_entries", Count{&memory.queue_entries, 1, 1024}, "requests that a channel can reorder"},
      {"memory.scheduler",
       Choice<DramScheduler>{&memory.scheduler, {"in-order", "first-ready", "column-first", "row-first"}},
       "which ready DRAM command goes first"},
      {"memory.row_policy", Choice<RowPolicy>{&memory.row_policy, {"open", "closed"}},
       "whether an idle row stays open"},
      {"memory.scatter_add", Switch{&memory.scatter_add}, "a store may add to the words in memory", true},

      {"host.cycles_per_instruction", Count{&host.cycles_per_instruction, 1, longest_wait},
       "core cycles to send a stream instruction"},
      {"host.cycles_per_operation", Count{&host.cycles_per_operation, 0, longest_wait},
       "core cycles for an operation of scalar code"},
      {"host.cycles_per_access", Count{&host.cycles_per_access, 0, longest_wait},
       "core cycles for an array element in scalar code"},
  };
}

MachineError unknown_key(std::string_view key, const std::vector<Declaration>& known) {
  std::vector<std::string_view> keys;
  keys.reserve(known.size() + 1);
  for (const Declaration& each : known) keys.push_back(each.key);
  keys.push_back(memory_size_key);
  return MachineError(
      fmt::format("a machine has no key '{}'\nthe nearest is {}; --print-machine lists them all", key,
                  nearest(key, keys)));
}

}  // namespace

std::vector<Parameter> parameters_of(const Machine& machine) {
  Machine copy = machine;
  std::vector<Parameter> parameters;
  for (const Declaration& each : declarations(copy)) {
    std::visit(
        [&](const auto& member) {
          parameters.push_back({each.key, each.help, member.allowed(), member.get(), each.is_optional});
        },
        each.member);
  }
  return parameters;
}

void set_parameter(Machine& machine, std::string_view key, std::string_view text) {
  const std::vector<Declaration> known = declarations(machine);
  const auto found = std::ranges::find(known, key, &Declaration::key);
  if (found == known.end()) throw unknown_key(key, known);
  std::visit(
      [&](const auto& member) {
        if (member.set(text)) return;
        throw MachineError(fmt::format("{} cannot be '{}'\nit must be {}", key, text, member.allowed()));
      },
      found->member);
}

}  // namespace sf95c
