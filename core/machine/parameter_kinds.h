#pragma once

// The kinds of a machine's members. Each can say what it allows, give its value, and take one from text.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>
#include <optional>
#include <sstream>

#include "core/machine/parameters.h"
#include "core/machine/words.h"

namespace sf95c::kinds {

using Value = decltype(Parameter::value);

struct Count {
  int* member;
  int least;
  int most;
  bool power_of_two = false;

  std::string allowed() const {
    if (power_of_two && least == 0) return fmt::format("0, or a power of two up to {}", most);
    if (power_of_two && most == 2 * least) return fmt::format("{} or {}", least, most);
    return fmt::format("a {} from {} to {}", power_of_two ? "power of two" : "whole number", least, most);
  }
  Value get() const { return std::int64_t{*member}; }
  bool set(std::string_view text) const {
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < least || number > most) return false;
    if (power_of_two && std::popcount(static_cast<unsigned>(number)) > 1) return false;
    *member = number;
    return true;
  }
};

inline Count power_of_two(int* member, int least, int most) {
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

struct Real {
  double* member;
  double least = 0;
  double most = 1e6;

  std::string allowed() const { return fmt::format("a number from {} to {}", least, most); }
  Value get() const { return *member; }
  bool set(std::string_view text) const {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !(number >= least && number <= most)) return false;
    *member = number;
    return true;
  }
};

/// The items of a list such as "[1, 2]" or "channel-column".
inline std::vector<std::string> items_of(std::string text, std::string_view separators) {
  std::ranges::replace_if(
      text, [&](char each) { return separators.find(each) != std::string_view::npos; }, ' ');
  std::istringstream items(text);
  return {std::istream_iterator<std::string>(items), {}};
}

struct ForNodes {
  ByNode* member;
  double most = 1e6;

  std::string allowed() const {
    return fmt::format("a list of {} numbers from 0 to {}", nodes_nm.size(), most);
  }
  Value get() const { return *member; }
  bool set(std::string_view text) const {
    const std::vector<std::string> items = items_of(std::string(text), "[](),");
    if (items.size() != member->size()) return false;
    for (std::size_t node = 0; node < items.size(); ++node) {
      if (!Real{&(*member)[node], 0, most}.set(items[node])) return false;
    }
    return true;
  }
};

struct Order {
  AddressOrder* member;
  static constexpr std::array<std::string_view, 4> names = {"channel", "column", "group", "bank"};

  static std::string allowed() {
    return "channel-column-group-bank, in any order; the row comes last by itself";
  }
  Value get() const {
    std::string text;
    for (const AddressDigit digit : *member)
      text += fmt::format("{}{}", text.empty() ? "" : "-", names.at(static_cast<int>(digit)));
    return text;
  }
  bool set(std::string_view text) const {
    const std::vector<std::string> items = items_of(lower_case(text), "-");
    if (!std::is_permutation(items.begin(), items.end(), names.begin(), names.end())) return false;
    for (std::size_t place = 0; place < items.size(); ++place)
      (*member)[place] = static_cast<AddressDigit>(std::ranges::find(names, items[place]) - names.begin());
    return true;
  }
};

}  // namespace sf95c::kinds
