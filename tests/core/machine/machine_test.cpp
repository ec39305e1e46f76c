#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <regex>

#include "core/machine/machine_error.h"
#include "core/machine/machine_file.h"
#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "core/machine/words.h"
#include "tests/scratch_folder.h"

namespace sf95c {
namespace {

using testing::IsSubstring;

/// As "FILE:LINE: MESSAGE".
std::string refusal(const std::string& source, const std::vector<Override>& overrides = {}) {
  try {
    load_machine(source, overrides);
  } catch (const MachineError& error) {
    return error.place.file + ":" + std::to_string(error.place.line) + ": " + error.what();
  }
  return "accepted";
}

TEST(Presets, HaveTheirPublishedPeaks) {
  struct Case {
    const char* name;
    double gflops;
    double memory_gb_per_second;
    int memory_mib;
  };
  for (const Case& each :
       {Case{"imagine", 8, 1.6, 128}, Case{"imagine-500", 20, 2.67, 128}, Case{"ft64", 16, 6.4, 2048},
        Case{"merrimac", 128, 20, 2048}, Case{"modern", 256, 256, 8192}}) {
    const Machine machine = preset(each.name);
    EXPECT_EQ(machine.name, each.name);
    EXPECT_EQ(machine.peak_flops_per_cycle() * machine.clock_mhz, each.gflops * 1000) << each.name;
    EXPECT_NEAR(machine.peak_memory_words_per_cycle() * machine.word_bytes() * machine.clock_mhz / 1000,
                each.memory_gb_per_second, 0.05);
    EXPECT_EQ(machine.memory_bytes() >> 20, each.memory_mib);
  }
}

TEST(Presets, SayWhereEachValueComesFrom) {
  std::map<std::string_view, std::string_view> files = {{"defaults", defaults_text()}};
  for (const std::string_view name : preset_names()) files[name] = preset_text(name).value();
  for (const std::string_view name : memory_preset_names()) files[name] = memory_preset_text(name).value();
  for (const auto& [name, file] : files) {
    std::istringstream text{std::string(file)};
    for (std::string line; std::getline(text, line);) {
      if (line.find(" = ") == std::string::npos || line.starts_with("name") || line.starts_with("base"))
        continue;
      const auto marked = [&](const char* mark) { return line.find(mark) != std::string::npos; };
      EXPECT_TRUE(marked("# published") || marked("# derived") || marked("# recalled") ||
                  marked("# assumed") || marked("# fitted"))
          << name << ": " << line;
    }
  }
}

TEST(Parameters, EachHasAMemberOfItsOwn) {
  const std::vector<Parameter> before = parameters_of(preset("imagine"));
  for (const Parameter& changed : before) {
    std::string other;
    if (const auto* number = std::get_if<std::int64_t>(&changed.value))
      other =
          std::to_string(changed.key == "technology.node_nm" ? 90 : std::max<std::int64_t>(2 * *number, 1));
    if (const auto* number = std::get_if<double>(&changed.value)) other = std::to_string(2 * *number);
    if (std::holds_alternative<ByNode>(changed.value)) other = "[1, 1, 1, 1]";
    if (other.empty()) continue;
    Machine machine = preset("imagine");
    set_parameter(machine, changed.key, other);
    const std::vector<Parameter> after = parameters_of(machine);
    for (std::size_t i = 0; i < after.size(); ++i) {
      EXPECT_EQ(after[i].value != before[i].value, after[i].key == changed.key) << changed.key;
    }
  }
}

TEST(Parameters, AreInTheManualWithTheirRanges) {
  std::ostringstream manual;
  manual << std::ifstream(SF95C_MACHINES_PAGE).rdbuf();
  for (const Parameter& each : parameters_of(preset("imagine"))) {
    const std::string row = fmt::format("| `{}` | {} | {} |", each.key, each.allowed, each.help);
    EXPECT_TRUE(manual.str().find(row) != std::string::npos) << "docs/machines.md lacks " << row;
  }
}

TEST(Sizes, AreReadAsPeopleTypeThem) {
  for (const char* text : {"65536", "64KiB", "64K", "64KB", "64k", "64 kB", "0.0625MiB", "65536B"}) {
    EXPECT_EQ(parse_size(text), 65536) << text;
  }
  EXPECT_EQ(parse_size("3GiB"), std::int64_t{3} << 30);
  for (const char* text : {"", "K", "-4K", "64Q", "0.5", "64,000", "nan", "inf", "1e3", "99999999999T"}) {
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
  }
}

TEST(Overrides, MemorySizeHoldsWhateverTheOrder) {
  EXPECT_EQ(load_machine("imagine", {{"memory.size", "1GiB"}, {"memory.channels", "1"}}).memory_bytes(),
            1 << 30);
  EXPECT_EQ(load_machine("imagine", {{"memory.size", "33K"}}).memory.rows, 2);
  EXPECT_EQ(load_machine("imagine", {{"memory.size", "1GiB"}, {"memory.rows", "7"}}).memory.rows, 7);
}

TEST(Overrides, AreRefusedWithTheRemedy) {
  const std::vector<std::pair<std::vector<Override>, const char*>> cases = {
      {{{"srf.sise", "1K"}}, "the nearest is srf.size"},
      {{{"srf", "64K"}}, "the nearest is srf.size"},
      {{{"channels", "2"}}, "the nearest is memory.channels"},
      {{{"memory.clock", "2"}}, "the nearest is memory.clock_mhz"},
      {{{"cluster.count", "2"}}, "the nearest is clusters.count"},
      {{{"Memory.tRCD", "2"}}, "the nearest is memory.t_rcd"},
      {{{"clusters.count", "0"}}, "a power of two from 1 to 64"},
      {{{"clusters.count", "6"}}, "a power of two from 1 to 64"},
      {{{"word_bits", "48"}}, "32 or 64"},
      {{{"memory.channels", "2.5"}}, "a whole number from 1 to 32"},
      {{{"memory.channels", "4294967298"}}, "a whole number from 1 to 32"},
      {{{"srf.size", "1K"}}, "from 4KiB to 16MiB"},
      {{{"clusters.multiply_add", "yes"}}, "true or false"},
      {{{"memory.row_policy", "ajar"}}, "open or closed"},
      {{{"memory.size", "0"}}, "such as 512MiB"},
      {{{"memory.size", "1TiB"}}, "at most 256GiB"},
      {{{"clusters.adders", "0"}}, "clusters.multiply_add"},
      {{{"srf.size", "5000"}}, "would do is 5KiB"},
      {{{"srf.size", "4K"}, {"srf.block_words", "512"}}, "srf.block_words = 512"},
      {{{"memory.refresh_cycles", "1562"}}, "memory.refresh_interval = 1562"},
      {{{"memory.preset", "ddr5"}}, "ddr4-2400, ddr4-3200, hbm2 or none"},
      {{{"memory.bank_groups", "3"}}, "the banks of all groups"},
      {{{"memory.burst_bytes", "48"}}, "0, or a power of two"},
      {{{"memory.burst_bytes", "2"}}, "a burst is whole words"},
      {{{"memory.preset", "hbm2"}, {"memory.columns", "100"}}, "a row is whole bursts"},
      {{{"memory.row_size", "1001"}}, "with memory.row_size"},
      {{{"memory.address_map", "channel-column-bank"}}, "channel-column-group-bank, in any order"},
      {{{"memory.idd4r", "1"}}, "less at work than on standby"},
      {{{"technology.node_nm", "7"}}, "from 22 to 180"},
      {{{"cost.layout", "nan"}}, "a number from"},
      {{{"cost.gate_ps", "[1, 2, 3]"}}, "a list of 4 numbers"},
  };
  for (const auto& [overrides, remedy] : cases)
    EXPECT_PRED_FORMAT2(IsSubstring, remedy, refusal("imagine", overrides));
}

TEST(Files, ReadBackAsPrinted) {
  const ScratchFolder folder;
  for (const std::string_view name : preset_names()) {
    const std::string printed = to_toml(load_machine(std::string(name), {{"name", "a \"b\" \\ é"}}));
    folder.write("printed.toml", printed);
    EXPECT_EQ(to_toml(load_machine("printed.toml", {})), printed);
  }
}

TEST(Files, NeedNotMentionTheOptions) {
  const ScratchFolder folder;
  const std::regex options("\n(indexed|scatter_add) = .*");
  folder.write("plain.toml", std::regex_replace(std::string(preset_text("imagine").value()), options, ""));
  EXPECT_EQ(to_toml(load_machine("plain.toml", {})), to_toml(preset("imagine")));
}

TEST(MemoryPresets, ComeBeforeTheOtherKeysOfTheirFileOrCommand) {
  const ScratchFolder folder;
  folder.write("mine.toml", "base = 'ft64'\n[memory]\nt_cas = 20\npreset = 'DDR4-3200'\n");
  EXPECT_EQ(load_machine("mine.toml", {}).memory.t_cas, 20);
  EXPECT_EQ(load_machine("mine.toml", {}).memory.t_rcd, 22);
  EXPECT_EQ(load_machine("mine.toml", {{"memory.preset", "none"}}).memory.t_cas, 20);
  EXPECT_EQ(load_machine("mine.toml", {{"memory.preset", "hbm2"}}).memory.t_cas, 14);
  EXPECT_EQ(load_machine("ft64", {{"memory.t_cas", "9"}, {"memory.preset", "hbm2"}}).memory.t_cas, 9);
}

TEST(MemoryPresets, HaveTheSameBytesAtEitherWordSize) {
  for (const char* bits : {"32", "64"}) {
    const Machine machine = load_machine("imagine", {{"memory.preset", "ddr4-2400"}, {"word_bits", bits}});
    EXPECT_EQ(machine.memory_bytes() / machine.memory.channels, std::int64_t{8} << 30);
    EXPECT_DOUBLE_EQ(machine.peak_dram_words_per_cycle() * machine.word_bytes() * machine.clock_mhz,
                     4 * 19'200);
  }
}

TEST(Files, MayReplaceTheCoefficients) {
  const ScratchFolder folder;
  folder.write("mine.toml",
               "base = 'ft64'\n[cost]\nlayout = 3\ngate_ps = [\n  60, 30.5, # mine\n  1e1, 8,\n]\n");
  const Machine machine = load_machine("mine.toml", {});
  EXPECT_EQ(machine.cost.layout, 3);
  EXPECT_EQ(machine.cost.gate_ps, (ByNode{60, 30.5, 10, 8}));
}

TEST(Files, ExtendAPresetOrAFileBesideThem) {
  const ScratchFolder folder;
  folder.write("lab/wide.toml",
               "\xef\xbb\xbf"
               "base = 'ft64'\r\n[clusters]\r\ncount = 16\r\n[srf]\r\nsize = '1M'");
  folder.write("lab/slow.toml",
               "format_version = 1\nbase = 'wide.toml'\nclock_mhz = 100.0\nsrf.size = 8192\n");
  const Machine machine = load_machine("lab/slow.toml", {{"clusters.dividers", "0"}});
  EXPECT_EQ(machine.name, "slow");
  EXPECT_EQ(machine.word_bits, 64);
  EXPECT_EQ(machine.clusters.count, 16);
  EXPECT_EQ(machine.clock_mhz, 100);
  EXPECT_EQ(machine.srf.size, 8192);
  EXPECT_EQ(machine.clusters.dividers, 0);
}

TEST(Files, TakeAnyLetterCase) {
  const ScratchFolder folder;
  folder.write("m.toml",
               "Base = 'FT64'\nName = 'Mine'\n[MEMORY]\nRow_Policy = 'Closed'\nscatter_add = 'True'");
  const Machine machine = load_machine("m.toml", {});
  EXPECT_EQ(machine.name, "Mine");
  EXPECT_EQ(machine.word_bits, 64);
  EXPECT_EQ(machine.memory.row_policy, RowPolicy::closed);
  EXPECT_TRUE(machine.memory.scatter_add);
}

TEST(Files, WithEndlessKeysAreRefused) {
  const ScratchFolder folder;
  std::string key;
  for (int part = 0; part < 100'000; ++part) key += "a.";
  key += "a";
  for (const std::string& text : {key + " = 1", "[" + key + "]", "[[" + key + "]]", "x = {" + key + " = 1}",
                                  "x = ['''\n# ''', {" + key + " = 1}]"}) {
    folder.write("m.toml", text);
    EXPECT_PRED_FORMAT2(IsSubstring, "the keys have over 1000 dots", refusal("m.toml"));
  }
  folder.write("m.toml", "# " + key + "\nbase = 'ft64'");
  EXPECT_EQ(load_machine("m.toml", {}).word_bits, 64);
}

TEST(Files, AreRefusedWithPlaceAndCause) {
  const ScratchFolder folder;
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"base = 'imagine'\n[srf]\nsise = 4096", "m.toml:3: a machine has no key 'srf.sise'"},
      {"base = 'imagine'\nclock_mhz = [1]", "m.toml:2: clock_mhz cannot be"},
      {"base = 'imagine'\nsrf.size = 64KiB", "m.toml:2: this is not TOML"},
      {"base = 'imagine'\r\nsrf.size = 64KiB\r\n", "with text in quotes"},
      {"base = 'imagine'\rclock_mhz = 100\r", "with LF or CRLF line ends"},
      {"base = \u201cimagine\u201d", "plain spaces and quotes"},
      {"base = 'imagine'\nclock_mhz\u00a0= 100", "plain spaces and quotes"},
      {"# f\xfcr\nbase = 'imagine'", "as UTF-8"},
      {"base = 'imagine'\nclock_mhz = 1\nCLOCK_MHZ = 2", "m.toml:3: clock_mhz is set twice"},
      {"base = 'imagin'", "m.toml:1: 'imagin' is neither a preset nor a file"},
      {"base = 'm.toml'", "m.toml:1: m.toml is its own base"},
      {"[srf]\nbase = 'imagine'", "m.toml:2: base stands inside a table"},
      {"new_key = 1\nformat_version = 2", "m.toml:2: this file has format_version 2"},
      {"base = 'imagine'\nmemory.rows = 8\nmemory.size = '1G'", "m.toml:3: memory.size and memory.rows"},
      {"clock_mhz = 100", "m.toml does not set word_bits"},
  };
  for (const auto& [text, cause] : cases) {
    folder.write("m.toml", text);
    EXPECT_PRED_FORMAT2(IsSubstring, cause, refusal("m.toml"));
  }
}

}  // namespace
}  // namespace sf95c
