#include "core/machine/machine_file.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "core/machine/bounded_read.h"
#include "core/machine/consistency.h"
#include "core/machine/machine_error.h"
#include "core/machine/machine_sources.h"
#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "core/machine/words.h"

namespace sf95c {
namespace {

namespace fs = std::filesystem;

/// A machine while files and overrides are laid over one another.
struct Draft {
  Machine machine;
  std::set<std::string> given;
  std::optional<std::int64_t> memory_size;  ///< Becomes rows at the end, when the size of a row is known.
  std::optional<std::int64_t> row_size;     ///< Becomes columns, when the size of a word is known.
  std::vector<fs::path> files;              ///< Read so far, to catch a circle of bases.
  std::vector<std::string> settings;        ///< Assigned so far.
};

/// One `key = value` of a file. Values pass through text so that files and overrides obey the same rules.
struct Entry {
  std::string key;
  std::string value;
  MachineError::Place place;
};

MachineError::Place place_of(const toml::source_region& region, const std::string& file) {
  return {file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

std::string text_of(const toml::node& node) {
  if (node.is_string()) return node.ref<std::string>();
  if (node.is_integer()) return std::to_string(node.ref<std::int64_t>());
  if (node.is_floating_point()) return fmt::format("{}", node.ref<double>());
  if (node.is_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(text_of(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::ostringstream text;
  text << toml::toml_formatter(node);
  return text.str();
}

void collect(const toml::table& table, const std::string& prefix, const std::string& file,
             std::vector<Entry>& entries) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + lower_case(key.str());
    if (node.is_table()) {
      collect(*node.as_table(), name + ".", file, entries);
    } else {
      entries.push_back({name, text_of(node), place_of(key.source(), file)});
    }
  }
}

/// A file may be a pipe, which toml::parse_file cannot read.
std::string contents_of(const std::string& source) {
  if (const std::optional<std::string_view> built_in = preset_text(source)) return std::string(*built_in);
  std::ifstream file(source, std::ios::binary);
  if (!file) {
    throw MachineError(fmt::format("cannot read {}: {}", source, std::generic_category().message(errno)));
  }
  if (std::optional<std::string> text = read_at_most(file, most_machine_file_bytes)) return std::move(*text);
  throw MachineError(
      fmt::format("{} is larger than {} MiB, so it is no machine file\n--print-machine shows what one holds",
                  source, most_machine_file_bytes >> 20U));
}

/// A line that looks right may be refused for what an editor has put into it.
const char* remedy_for_line(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  if (line.ends_with('\r')) line.pop_back();
  const bool is_plain = std::ranges::all_of(
      line, [](unsigned char each) { return each == '\t' || (each >= ' ' && each <= '~'); });
  return is_plain ? "a line is [table] or key = value, with text in quotes: size = \"64KiB\""
                  : "use plain spaces and quotes, and save the file as UTF-8 with LF or CRLF line ends";
}

/// toml++ recurses once for each part of a dotted key, and has no limit of its own.
void require_few_dots(const std::string& text, const std::string& source) {
  constexpr int most_dots = 1000;
  std::istringstream lines(text);
  int dots = 0;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const bool may_end_a_text =
        line.find(R"(""")") != std::string::npos || line.find("'''") != std::string::npos;
    if (line.find('#') == line.find_first_not_of(" \t") && !may_end_a_text) continue;
    line.erase(std::unique(line.begin(), line.end()), line.end());  // a row of dots is in no key
    dots += static_cast<int>(std::ranges::count(line, '.'));
    if (dots <= most_dots) continue;
    throw MachineError(
        fmt::format("{}, line {}: the keys have over {} dots\na key has one at most, as in srf.size", source,
                    number, most_dots));
  }
}

/// In the order of the file.
std::vector<Entry> parse(const std::string& text, const std::string& source) {
  require_few_dots(text, source);
  std::vector<Entry> entries;
  try {
    collect(toml::parse(text), "", source, entries);
  } catch (const toml::parse_error& error) {
    const MachineError::Place place = place_of(error.source(), source);
    throw MachineError(
        fmt::format("this is not TOML: {}\n{}", error.description(), remedy_for_line(text, place.line)),
        place);
  }
  std::ranges::sort(entries, {},
                    [](const Entry& each) { return std::pair(each.place.line, each.place.column); });
  std::set<std::string_view> keys;
  for (const Entry& entry : entries) {
    if (keys.insert(entry.key).second) continue;
    throw MachineError(fmt::format("{} is set twice\nletter case does not matter, so keep one", entry.key),
                       entry.place);
  }
  return entries;
}

std::int64_t size_for(const std::string& key, const std::string& value, const char* example) {
  if (const std::int64_t bytes = parse_size(value).value_or(0); bytes > 0) return bytes;
  throw MachineError(fmt::format("{} cannot be '{}'\nit must be a size such as {}", key, value, example));
}

void assign_memory_preset(Draft& draft, const std::string& name);

void assign(Draft& draft, const std::string& key, const std::string& value) {
  draft.settings.push_back(key + "=" + value);
  if (key == memory_preset_key) {
    assign_memory_preset(draft, value);
  } else if (key == memory_size_key) {
    draft.memory_size = size_for(key, value, "512MiB");
    draft.given.insert("memory.rows");
  } else if (key == row_size_key) {
    draft.row_size = size_for(key, value, "8KiB");
    draft.given.insert("memory.columns");
  } else {
    set_parameter(draft.machine, key, value);
    if (key == "memory.rows") draft.memory_size.reset();
    if (key == "memory.columns") draft.row_size.reset();
    draft.given.insert(key);
  }
}

void assign_built_in(Draft& draft, std::string_view text) {
  for (const Entry& entry : parse(std::string(text), "")) assign(draft, entry.key, entry.value);
}

void assign_memory_preset(Draft& draft, const std::string& name) {
  constexpr std::string_view none = "none";
  if (const std::optional<std::string_view> text = memory_preset_text(name)) {
    assign_built_in(draft, *text);
  } else if (lower_case(name) != none) {
    std::vector<std::string_view> names = memory_preset_names();
    names.push_back(none);
    throw MachineError(
        fmt::format("{} cannot be '{}'\nit must be {}", memory_preset_key, name, alternatives(names)));
  }
}

/// The other keys of the same file, or of the same command, refine the memory's preset.
template <class Setting>
void put_memory_preset_first(std::vector<Setting>& settings) {
  std::stable_partition(settings.begin(), settings.end(),
                        [](const Setting& each) { return each.key == memory_preset_key; });
}

std::optional<Entry> take(std::vector<Entry>& entries, std::string_view key) {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  if (found == entries.end()) return std::nullopt;
  const Entry entry = *found;
  entries.erase(found);
  return entry;
}

void check_version(const Entry& version) {
  if (version.value == std::to_string(machine_format_version)) return;
  throw MachineError(fmt::format("this file has {} {}, and this sf95c reads only version {}\n"
                                 "use a later sf95c, or start again from the output of --print-machine",
                                 machine_format_key, version.value, machine_format_version),
                     version.place);
}

void check_one_of(const std::vector<Entry>& entries, std::string_view shorthand, std::string_view key,
                  std::string_view what) {
  const auto size = std::ranges::find(entries, shorthand, &Entry::key);
  if (size == entries.end() || std::ranges::count(entries, key, &Entry::key) == 0) return;
  throw MachineError(fmt::format("{} and {} both set {}\nkeep one of them", shorthand, key, what),
                     size->place);
}

/// Notes the file as read. `from` is where it was named.
void open_file(Draft& draft, const fs::path& file, const MachineError::Place& from) {
  std::error_code error;
  if (!fs::exists(file, error) || fs::is_directory(file, error)) {
    throw MachineError(fmt::format("'{}' is neither a preset nor a file\nthe presets are {}", file.string(),
                                   alternatives(preset_names())),
                       from);
  }
  for (const fs::path& earlier : draft.files) {
    if (!fs::equivalent(earlier, file, error)) continue;
    throw MachineError(
        fmt::format("{} is its own base\nend the chain of bases at a preset: base = \"imagine\"",
                    file.string()),
        from);
  }
  draft.files.push_back(file);
}

void read(Draft& draft, const std::string& source, const MachineError::Place& from) {
  if (!preset_text(source)) open_file(draft, source, from);
  std::vector<Entry> entries = parse(contents_of(source), source);
  if (const auto version = take(entries, machine_format_key)) check_version(*version);
  if (const auto base = take(entries, "base")) {
    const fs::path beside = fs::path(source).parent_path() / base->value;
    read(draft, preset_text(base->value) ? base->value : beside.string(), base->place);
  }
  check_one_of(entries, memory_size_key, "memory.rows", "the capacity");
  check_one_of(entries, row_size_key, "memory.columns", "the length of a row");
  put_memory_preset_first(entries);
  assign(draft, "name", fs::path(source).stem().string());
  for (const Entry& entry : entries) {
    if (entry.key.ends_with(".base")) {
      throw MachineError("base stands inside a table\nmove it above the first [table]", entry.place);
    }
    try {
      assign(draft, entry.key, entry.value);
    } catch (const MachineError& error) {
      throw MachineError(error.what(), entry.place);
    }
  }
}

void check_complete(const Draft& draft, const std::string& source) {
  std::vector<std::string_view> missing;
  for (const Parameter& each : parameters_of(draft.machine)) {
    if (!draft.given.contains(std::string(each.key))) missing.push_back(each.key);
  }
  if (missing.empty()) return;
  throw MachineError(
      fmt::format("{} does not set {}{}\n"
                  "to take what it leaves out from a preset, begin it with base = \"imagine\"",
                  source, missing.front(),
                  missing.size() > 1 ? fmt::format(" or {} other keys", missing.size() - 1) : ""));
}

void set_columns_for(Machine& machine, std::int64_t bytes) {
  try {
    set_parameter(machine, "memory.columns",
                  fmt::to_string(static_cast<double>(bytes) / machine.word_bytes()));
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("with memory.row_size = {}, {}", format_size(bytes), error.what()));
  }
}

void set_rows_for(Machine& machine, std::int64_t bytes) {
  machine.memory.rows = 1;
  const std::int64_t rows = (bytes + machine.memory_bytes() - 1) / machine.memory_bytes();
  try {
    set_parameter(machine, "memory.rows", std::to_string(rows));
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("memory.size = {} is too large: {}", format_size(bytes), error.what()));
  }
}

std::string toml_value(const Parameter& parameter) {
  const auto* text = std::get_if<std::string>(&parameter.value);
  if (text == nullptr)
    return std::visit([](const auto& value) { return fmt::format("{}", value); }, parameter.value);
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(*text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace

Machine load_machine(const std::string& source, const std::vector<Override>& overrides) {
  Draft draft;
  assign_built_in(draft, defaults_text());
  read(draft, source, {});
  std::vector<Override> ordered = overrides;
  put_memory_preset_first(ordered);
  for (const Override& each : ordered) {
    try {
      assign(draft, each.key, each.value);
    } catch (const MachineError& error) {
      throw MachineError(fmt::format("--set {}={}: {}", each.key, each.value, error.what()));
    }
  }
  check_complete(draft, source);
  if (draft.row_size) set_columns_for(draft.machine, *draft.row_size);
  if (draft.memory_size) set_rows_for(draft.machine, *draft.memory_size);
  check_consistency(draft.machine);
  return draft.machine;
}

MachineSources machine_sources(const std::string& source) {
  Draft draft;
  try {
    if (std::error_code error; preset_text(source) || !fs::is_other(source, error)) read(draft, source, {});
  } catch (const MachineError&) {  // `load_machine` reports it
  }
  return {{draft.files.begin(), draft.files.end()}, draft.settings};
}

std::string to_toml(const Machine& machine) {
  std::string text = fmt::format("{} = {}\n", machine_format_key, machine_format_version);
  std::string_view table;
  for (const Parameter& each : parameters_of(machine)) {
    const std::size_t dot = each.key.find('.');
    if (dot != std::string_view::npos && each.key.substr(0, dot) != table) {
      table = each.key.substr(0, dot);
      text += fmt::format("\n[{}]\n", table);
    }
    const std::string line = fmt::format("{} = {}", each.key.substr(dot + 1), toml_value(each));
    text += fmt::format("{:29} # {}\n", line, each.help);
  }
  return text;
}

}  // namespace sf95c
