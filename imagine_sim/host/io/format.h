#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sf95c::sim::io {

/// A width, or a number of digits, that the format leaves out.
constexpr int absent = -1;

enum class Rounding { nearest_even, nearest_away, up, down, to_zero };

/// What OPEN, the statement and its control descriptors have set so far.
struct Modes {
  int scale = 0;
  bool plus_sign = false;
  bool blanks_are_zeros = false;
  bool decimal_comma = false;
  Rounding rounding = Rounding::nearest_even;
  bool pads = true;
  std::optional<std::string> delimiter;  ///< Of a text in a list or a namelist, if one has been chosen.
};

/// One edit descriptor, or one end of a group.
struct Edit {
  enum class Kind {
    // Those that take an item.
    i,
    b,
    o,
    z,
    f,
    e,
    en,
    es,
    d,
    g,
    l,
    a,
    // Those that move in the file or write to it. The distance or column is in `width`.
    literal,
    right,
    left,
    tab,
    next_record,
    no_advance,
    // Those that concern the format alone. A mode's value is in `width`.
    colon,
    scale,
    plus_sign,
    blanks_are_zeros,
    decimal_comma,
    rounding,
    open_group,
    close_group,
  };

  Kind kind = Kind::literal;
  int repeat = 1;  ///< `absent` for the group `*(...)`.
  int width = absent;
  int digits = absent;
  int exponent_digits = absent;
  std::string text;  ///< A literal's characters; of the others, the descriptor as it was written.

  bool takes_item() const { return kind <= Kind::a; }
};

/// The descriptors between the outermost parentheses. Throws `IoError` if the format is malformed.
std::vector<Edit> parse_format(std::string_view format);

}  // namespace sf95c::sim::io
