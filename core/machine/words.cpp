#include "core/machine/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace sf95c {
namespace {

constexpr std::array<std::string_view, 5> units = {"", "KiB", "MiB", "GiB", "TiB"};

std::optional<int> power_of_1024(const std::string& unit) {
  if (unit.empty() || unit == "b") return 0;
  for (int power = 1; power < std::ssize(units); ++power) {
    const std::string full = lower_case(units[power]);
    const std::string prefix = full.substr(0, 1);
    if (unit == full || unit == prefix || unit == prefix + "b") return power;
  }
  return std::nullopt;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view key) {
  return key.substr(key.rfind('.') + 1);
}

/// People shorten a name more often than they mistype it, so a part of one counts as a single slip.
std::size_t unlikeness(std::string_view typed, std::string_view candidate) {
  if (candidate.starts_with(std::string(typed) + ".")) return 2;
  const std::string_view part = last_part(typed);
  const std::string_view whole = last_part(candidate);
  std::size_t slips = edit_distance(part, whole);
  if (part.size() > 2 && whole.find(part) != std::string_view::npos) slips = std::min<std::size_t>(slips, 1);
  const bool same_table =
      typed.substr(0, typed.size() - part.size()) == candidate.substr(0, candidate.size() - whole.size());
  return std::min(2 * edit_distance(typed, candidate), 2 * slips + (same_table ? 0 : 3));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& each : result) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return result;
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.begin());
  if (text.starts_with(' ')) text.remove_prefix(1);
  const std::optional<int> power = power_of_1024(lower_case(text));
  if (!power) return std::nullopt;
  const double bytes = std::ldexp(number, 10 * *power);
  if (bytes < 0 || bytes > 0x1p53 || bytes != std::floor(bytes)) return std::nullopt;
  return static_cast<std::int64_t>(bytes);
}

std::string format_size(std::int64_t bytes) {
  std::size_t power = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && power + 1 < units.size(); ++power) bytes /= 1024;
  return fmt::format("{}{}", bytes, power == 0 ? " bytes" : units[power]);
}

std::string_view nearest(std::string_view typed, const std::vector<std::string_view>& candidates) {
  const std::string wanted = lower_case(typed);
  return *std::ranges::min_element(candidates, {}, [&](std::string_view each) {
    return std::pair(unlikeness(wanted, each), edit_distance(wanted, each));
  });
}

std::string alternatives(const std::vector<std::string_view>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 < names.size() ? ", " : " or ";
    text += names[i];
  }
  return text;
}

}  // namespace sf95c
