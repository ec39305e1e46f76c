#include "core/machine/presets.h"

#include <algorithm>
#include <array>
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

}  // namespace

Machine preset(std::string_view name) {
  if (!preset_text(name)) throw std::logic_error("no preset is called " + std::string(name));
  return load_machine(std::string(name), {});
}

std::vector<std::string_view> preset_names() {
  std::vector<std::string_view> names;
  names.reserve(presets.size());
  for (const Preset& each : presets) names.push_back(each.name);
  std::ranges::sort(names);
  return names;
}

std::optional<std::string_view> preset_text(std::string_view name) {
  for (const Preset& each : presets) {
    if (each.name == lower_case(name)) return each.text;
  }
  return std::nullopt;
}

}  // namespace sf95c
