#include "driver/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/machine/presets.h"
#include "core/machine/words.h"
#include "driver/failure.h"
#include "driver/report/sweep/point.h"

namespace sf95c::driver {
namespace {

std::optional<double> amount_in(const std::string& text) {
  if (const std::optional<double> number = report::number_in(text)) return number;
  const std::optional<std::int64_t> size = parse_size(text);
  return size ? std::optional(static_cast<double>(*size)) : std::nullopt;
}

bool orders(const Condition& condition) {
  return condition.relation != "==" && condition.relation != "!=";
}

}  // namespace

Condition parse_condition(const std::string& text) {
  const std::size_t start = text.find_first_of("<>=!");
  const std::size_t end = text.find_first_not_of("<>=!", start);
  if (start != 0 && end != std::string::npos) {
    const std::string relation = text.substr(start, end - start);
    Condition condition{pieces_of(text, text[start]).front(), relation == "=" ? "==" : relation,
                        pieces_of(text.substr(end), '\n').front()};
    const std::array relations = {"<", "<=", "==", "!=", ">=", ">"};
    if (std::ranges::count(relations, condition.relation) > 0 && !condition.value.empty() &&
        condition.value.find_first_of("<>=") == std::string::npos)
      return condition;
  }
  throw misuse(fmt::format(
      "--where cannot test '{}'\nwrite a name, one of < <= == != >= >, and a value, in quotes for "
      "the shell, as in --where 'area.total_mm2<=300'; give each test its own --where",
      text));
}

void check_condition(const Condition& condition, const std::vector<SweptKey>& keys) {
  std::map<std::string, std::string> example = report::design_cells(preset("imagine"));
  for (const SweptKey& each : keys) example.try_emplace(each.key, each.values.front());
  if (!example.contains(condition.name)) {
    std::vector<std::string_view> known;
    known.reserve(example.size());
    for (const auto& [name, value] : example) known.push_back(name);
    throw misuse(
        fmt::format("--where cannot test {}\nit takes what is known before a run: area.total_mm2 and its "
                    "parts, the swept keys "
                    "and those of the machine; the nearest in spelling is {}",
                    condition.name, nearest(condition.name, known)));
  }
  const bool is_amount = amount_in(example[condition.name]).has_value();
  if (orders(condition) && !is_amount)
    throw misuse(fmt::format("--where cannot order the values of {}\ntest it with == or !=", condition.name));
  const auto other = example.find(condition.value);
  if (is_amount && !report::takes_text(condition.name) &&
      !amount_in(other != example.end() ? other->second : condition.value))
    throw misuse(fmt::format(
        "--where cannot compare {} with '{}'\ngive a number, a size such as 256KiB, or another key",
        condition.name, condition.value));
}

bool passes(const Condition& condition, const std::map<std::string, std::string>& design) {
  const auto own = design.find(condition.name);
  if (own == design.end()) return true;
  const auto other = design.find(condition.value);
  const std::string& value = other != design.end() ? other->second : condition.value;
  const std::optional<double> left = amount_in(own->second);
  const std::optional<double> right = amount_in(value);
  if (!left || !right) return orders(condition) || (own->second == value) == (condition.relation == "==");
  if (*left == *right) return condition.relation.ends_with('=') && condition.relation != "!=";
  return condition.relation == "!=" || condition.relation.starts_with(*left < *right ? '<' : '>');
}

}  // namespace sf95c::driver
