#include "imagine_sim/host/io/specifiers.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace sf95c::sim::io {

std::optional<std::int64_t> Specifiers::number(const std::string& keyword) const {
  const auto found = numbers.find(keyword);
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

std::string Specifiers::word(const std::string& keyword,
                             std::initializer_list<std::string_view> allowed) const {
  const auto found = texts.find(keyword);
  if (found == texts.end()) return "";
  std::string given = in_capitals(found->second);
  if (std::ranges::count(allowed, given) > 0) return given;
  throw IoError(Status::bad_option,
                fmt::format("{}= cannot be '{}'\nit may be {}", in_capitals(keyword), found->second,
                            fmt::join(allowed.begin(), allowed.end(), ", ")));
}

Modes Specifiers::modes(Modes usual) const {
  if (texts.empty()) return usual;
  const auto set = [&](bool& mode, const std::string& keyword,
                       std::initializer_list<std::string_view> allowed) {
    if (texts.contains(keyword)) mode = word(keyword, allowed) == *allowed.begin();
  };
  set(usual.blanks_are_zeros, "blank", {"ZERO", "NULL"});
  set(usual.decimal_comma, "decimal", {"COMMA", "POINT"});
  set(usual.pads, "pad", {"YES", "NO"});
  set(usual.plus_sign, "sign", {"PLUS", "SUPPRESS", "PROCESSOR_DEFINED"});
  if (const std::string delim = word("delim", {"APOSTROPHE", "QUOTE", "NONE"}); !delim.empty())
    usual.delimiter = std::string(delim == "NONE" ? 0 : 1, delim == "QUOTE" ? '"' : '\'');
  const std::initializer_list<std::string_view> roundings = {"NEAREST", "COMPATIBLE", "UP",
                                                             "DOWN",    "ZERO",       "PROCESSOR_DEFINED"};
  if (const std::string round = word("round", roundings); !round.empty())
    usual.rounding = static_cast<Rounding>((std::ranges::find(roundings, round) - roundings.begin()) %
                                           (roundings.size() - 1));
  return usual;
}

void Specifiers::answer(const std::string& keyword, std::string_view text) const {
  if (const auto found = results.find(keyword); found != results.end()) found->second.set_text(text);
}

void Specifiers::answer(const std::string& keyword, std::int64_t value) const {
  if (const auto found = results.find(keyword); found != results.end()) found->second.set_bits(value);
}

}  // namespace sf95c::sim::io
