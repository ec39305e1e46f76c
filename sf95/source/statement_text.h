#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::sf95 {

/// One statement in plain ASCII, without comments and continuation marks.
struct StatementText {
  std::string text;                   ///< Character literal number n stands as "n".
  std::vector<ir::Location> places;   ///< Of each character of `text`.
  std::vector<std::string> literals;  ///< Without their quotes.

  void insert(std::size_t at, std::string_view more, ir::Location place) {
    text.insert(at, more);
    places.insert(places.begin() + static_cast<std::ptrdiff_t>(at), more.size(), place);
  }

  /// The place of the characters from `first` to `last`, as far as they are on one line.
  ir::Location span(std::size_t first, std::size_t last) const {
    ir::Location place = places[std::min(first, places.size() - 1)];
    if (first >= places.size()) ++place.column;
    for (std::size_t i = first; i <= last && i < places.size() && places[i].line == place.line; ++i) {
      place.length = places[i].column - place.column + 1;
    }
    return place;
  }
};

}  // namespace sf95c::sf95
