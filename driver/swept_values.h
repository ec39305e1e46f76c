#pragma once

// What the --sweep options vary.

#include <optional>
#include <string>
#include <vector>

#include "core/machine/machine_file.h"

namespace sf95c::driver {

struct SweptKey {
  std::string key;
  std::vector<std::string> values;  ///< Sizes are in bytes. None comes twice, unless it is listed.
  bool is_listed = false;  ///< A column of --points. These come first, and take their values row by row.
};

/// The pieces between the separators, without their blanks at either end.
std::vector<std::string> pieces_of(const std::string& text, char separator);

/// If it is no key of a sweep: the cause, and the remedy on a second line.
std::optional<std::string> objection_to_key(const std::string& key);

/// A size of the machine is given in bytes. What goes to the program stays as it is typed.
std::string value_of(const std::string& key, const std::string& typed);

/// From KEY=a,b,c or KEY=lo:hi:step or KEY=lo:hi:xN. Throws `Failure` on wrong usage.
SweptKey parse_sweep(const std::string& text);

/// All their combinations. Throws `Failure` if there are too many.
std::size_t count_points(const std::vector<SweptKey>& keys);

/// Of the combination of that number, from 0. The last key varies fastest.
std::vector<Override> settings_of(std::size_t number, const std::vector<SweptKey>& keys);

}  // namespace sf95c::driver
