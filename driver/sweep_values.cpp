#include "driver/sweep_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "driver/failure.h"
#include "machine/parameters.h"
#include "machine/presets.h"
#include "machine/words.h"

namespace sf95c::driver {
namespace {

constexpr std::size_t most_values = 100'000;

/// The pieces between the separators, without their blanks at either end.
std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text + separator);
  for (std::string piece; std::getline(stream >> std::ws, piece, separator);)
    pieces.push_back(piece.erase(piece.find_last_not_of(" \t") + 1));
  return pieces;
}

void check_key(const std::string& key) {
  std::vector<std::string_view> known = {"machine", "strip-size", "strip-strategy", "disable",
                                         memory_size_key};
  for (const Parameter& each : parameters_of(preset(preset_names().front()))) known.push_back(each.key);
  if (std::ranges::count(known, key) > 0) return;
  throw failure(Exit::usage, fmt::format("--sweep has no key '{}'\nthe nearest is {}; it takes the keys of "
                                         "--print-machine, machine, strip-size, strip-strategy and disable",
                                         key, nearest(key, known)));
}

std::vector<std::string> range_of(const std::string& text) {
  const std::vector<std::string> parts = pieces_of(text, ':');
  const bool multiplies = parts.size() == 3 && (parts[2].starts_with('x') || parts[2].starts_with('X'));
  const std::optional<std::int64_t> low = parse_size(parts.front());
  const std::optional<std::int64_t> high = parse_size(parts[1]);
  const std::int64_t step =
      parts.size() == 3 ? parse_size(parts[2].substr(multiplies ? 1 : 0)).value_or(0) : 0;
  if (!low || !high || *low > *high || step < (multiplies ? 2 : 1) || (multiplies && *low < 1)) {
    throw failure(Exit::usage,
                  fmt::format("--sweep cannot count through '{}'\nwrite LOW:HIGH:STEP or LOW:HIGH:xFACTOR in "
                              "rising whole numbers, as in 2:8:2 or 16KiB:1MiB:x2",
                              text));
  }
  std::vector<std::string> values;
  for (std::int64_t value = *low;; value = multiplies ? value * step : value + step) {
    values.push_back(std::to_string(value));
    if (value > (multiplies ? *high / step : *high - step)) return values;
    if (values.size() >= most_values)
      throw failure(Exit::usage,
                    fmt::format("'{}' has over {} values\ntake a longer step", text, most_values));
  }
}

}  // namespace

SweptKey parse_sweep(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw failure(Exit::usage, fmt::format("--sweep {} has no values\nwrite KEY=VALUES, as in --sweep "
                                           "srf.size=16KiB:1MiB:x2 or --sweep strip-size=512,2048",
                                           text));
  }
  SweptKey swept{pieces_of(text, '=').front()};
  check_key(swept.key);
  const bool has_names = swept.key == "machine" || swept.key == "name";
  for (const std::string& item : pieces_of(text.substr(equals + 1), ',')) {
    if (item.empty())
      throw failure(Exit::usage,
                    fmt::format("--sweep {} has an empty value\nput one between each two commas", text));
    const std::optional<std::int64_t> number = has_names ? std::nullopt : parse_size(item);
    if (!has_names && item.find(':') != std::string::npos) {
      std::ranges::move(range_of(item), std::back_inserter(swept.values));
    } else {
      swept.values.push_back(number ? std::to_string(*number) : item);
    }
  }
  return swept;
}

}  // namespace sf95c::driver
