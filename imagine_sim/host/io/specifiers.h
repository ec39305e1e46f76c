#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>

#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"

namespace sf95c::sim::io {

/// The KEYWORD= parts of one statement, by their keywords in lower case.
struct Specifiers {
  std::map<std::string, std::string> texts;  ///< Without blanks at the end.
  std::map<std::string, std::int64_t> numbers;
  std::map<std::string, Item> results;

  std::optional<std::int64_t> number(const std::string& keyword) const;

  /// In capitals; empty if it is not given. Throws `IoError` unless it is one of `allowed`.
  std::string word(const std::string& keyword, std::initializer_list<std::string_view> allowed) const;

  /// With what BLANK=, DECIMAL=, DELIM=, PAD=, ROUND= and SIGN= change.
  Modes modes(Modes usual) const;

  // Each does nothing unless the statement asks.
  void answer(const std::string& keyword, std::string_view text) const;
  void answer(const std::string& keyword, std::int64_t value) const;
};

}  // namespace sf95c::sim::io
