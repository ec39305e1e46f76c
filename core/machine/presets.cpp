#include "core/machine/presets.h"

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string>

#include "core/machine/machine_file.h"
#include "core/machine/words.h"

namespace sf95c {
namespace {

struct Preset {
  std::string_view name;
  std::string_view text;
};

constexpr std::array presets = {
#include "preset_texts.inc"
};

constexpr std::array memories = {
#include "memory_texts.inc"
};

constexpr std::array defaults = {
#include "defaults_text.inc"
};

std::vector<std::string_view> names_of(std::span<const Preset> files) {
  std::vector<std::string_view> names;
  names.reserve(files.size());
  for (const Preset& each : files) names.push_back(each.name);
  std::ranges::sort(names);
  return names;
}

std::optional<std::string_view> text_among(std::span<const Preset> files, std::string_view name) {
  const auto found = std::ranges::find(files, lower_case(name), &Preset::name);
  return found != files.end() ? std::optional(found->text) : std::nullopt;
}

}  // namespace

Machine preset(std::string_view name) {
  if (!preset_text(name)) throw std::logic_error("no preset is called " + std::string(name));
  return load_machine(std::string(name), {});
}

std::vector<std::string_view> preset_names() {
  return names_of(presets);
}

std::optional<std::string_view> preset_text(std::string_view name) {
  return text_among(presets, name);
}

std::vector<std::string_view> memory_preset_names() {
  return names_of(memories);
}

std::optional<std::string_view> memory_preset_text(std::string_view name) {
  return text_among(memories, name);
}

std::string_view defaults_text() {
  return defaults.front().text;
}

}  // namespace sf95c
