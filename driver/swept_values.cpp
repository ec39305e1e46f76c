#include "driver/swept_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/machine/parameters.h"
#include "core/machine/words.h"
#include "driver/failure.h"
#include "driver/report/sweep/point.h"

namespace sf95c::driver {
namespace {

constexpr std::size_t most_values = 100'000;
constexpr std::size_t most_points = 1'000'000;

std::vector<std::string> range_of(const std::string& text) {
  const std::vector<std::string> parts = pieces_of(text, ':');
  const bool multiplies = parts.size() == 3 && (parts[2].starts_with('x') || parts[2].starts_with('X'));
  const std::optional<std::int64_t> low = parse_size(parts.front());
  const std::optional<std::int64_t> high = parse_size(parts[1]);
  const std::int64_t step =
      parts.size() == 3 ? parse_size(parts[2].substr(multiplies ? 1 : 0)).value_or(0) : 0;
  if (!low || !high || *low > *high || step < (multiplies ? 2 : 1) || (multiplies && *low < 1)) {
    throw misuse(
        fmt::format("--sweep cannot count through '{}'\nwrite LOW:HIGH:STEP or LOW:HIGH:xFACTOR in "
                    "rising whole numbers, as in 2:8:2 or 16KiB:1MiB:x2",
                    text));
  }
  std::vector<std::string> values;
  for (std::int64_t value = *low;; value = multiplies ? value * step : value + step) {
    values.push_back(std::to_string(value));
    if (value > (multiplies ? *high / step : *high - step)) return values;
    if (values.size() >= most_values)
      throw misuse(fmt::format("'{}' has over {} values\ntake a longer step", text, most_values));
  }
}

bool is_name(const std::string& key) {
  return key == "machine" || key == "name" || key == "program";
}

std::vector<std::string> values_in(const std::string& item, const std::string& key) {
  const std::size_t colon = item.find(':');
  if (colon != std::string::npos && !is_name(key) &&
      (!report::changes_the_work(key) || report::number_in(item.substr(0, colon)) ||
       parse_size(item.substr(0, colon))))
    return range_of(item);
  return {value_of(key, item)};
}

}  // namespace

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text + separator);
  for (std::string piece; std::getline(stream >> std::ws, piece, separator);)
    pieces.push_back(piece.erase(piece.find_last_not_of(" \t") + 1));
  return pieces;
}

std::optional<std::string> objection_to_key(const std::string& key) {
  std::vector<std::string_view> known = {"machine", "strip-size", "strip-strategy",
                                         "disable", "program",    "args"};
  std::ranges::copy(machine_keys(), std::back_inserter(known));
  if (std::ranges::count(known, key) > 0 || (report::changes_the_work(key) && !key.ends_with('.')))
    return std::nullopt;
  const bool is_plain = key.find_first_of(".-") == std::string::npos;
  return fmt::format(
      "--sweep has no key '{}'\nthe nearest is {}; it takes the keys of --print-machine, machine, "
      "strip-size, strip-strategy, disable, program, args, param.NAME and define.NAME{}",
      key, nearest(key, known), is_plain ? "\nif it is a PARAMETER, write param." + key : "");
}

std::string value_of(const std::string& key, const std::string& typed) {
  const std::optional<std::int64_t> number =
      is_name(key) || report::changes_the_work(key) ? std::nullopt : parse_size(typed);
  return number ? std::to_string(*number) : typed;
}

SweptKey parse_sweep(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw misuse(
        fmt::format("--sweep {} has no values\nwrite KEY=VALUES, as in --sweep "
                    "srf.size=16KiB:1MiB:x2 or --sweep strip-size=512,2048",
                    text));
  }
  SweptKey swept{pieces_of(text, '=').front()};
  if (const std::optional<std::string> objection = objection_to_key(swept.key)) throw misuse(*objection);
  std::map<std::string, std::string> seen;
  for (const std::string& item : pieces_of(text.substr(equals + 1), ',')) {
    if (item.empty())
      throw misuse(fmt::format("--sweep {} has an empty value\nput one between each two commas", text));
    for (const std::string& value : values_in(item, swept.key)) {
      const auto [first, is_new] = seen.try_emplace(report::identity_of({{swept.key, value}}), value);
      if (is_new) swept.values.push_back(value);
      if (report::takes_text(swept.key) && first->second != value)
        throw misuse(
            fmt::format("two values of {} differ only in bytes that are not UTF-8\n"
                        "the results could not tell them apart, so write them in UTF-8",
                        swept.key));
    }
  }
  return swept;
}

std::size_t count_points(const std::vector<SweptKey>& keys) {
  std::size_t count = 1;
  for (const SweptKey& each : keys) {
    if (!each.is_listed || &each == keys.data()) count *= each.values.size();
    if (count > most_points)
      throw misuse(fmt::format("the sweep has over {} points\ngive fewer values", most_points));
  }
  return count;
}

std::vector<Override> settings_of(std::size_t number, const std::vector<SweptKey>& keys) {
  std::vector<Override> settings(keys.size());
  for (std::size_t key = keys.size(); key-- > 0;) {
    const std::vector<std::string>& values = keys[key].values;
    settings[key] = {keys[key].key, values[number % values.size()]};
    if (!keys[key].is_listed) number /= values.size();
  }
  return settings;
}

}  // namespace sf95c::driver
