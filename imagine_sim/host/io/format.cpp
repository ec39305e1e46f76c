#include "imagine_sim/host/io/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "imagine_sim/host/io/item.h"

namespace sf95c::sim::io {
namespace {

using Kind = Edit::Kind;

/// Keeps a mistyped width from exhausting memory.
constexpr int largest_number = 100'000'000;

struct Spelling {
  std::string_view letters;
  Kind kind;
  int value = absent;
};

/// A name stands before the shorter ones that it starts with.
constexpr auto spellings = std::to_array<Spelling>({
    {"BN", Kind::blanks_are_zeros, 0},
    {"BZ", Kind::blanks_are_zeros, 1},
    {"SP", Kind::plus_sign, 1},
    {"SS", Kind::plus_sign, 0},
    {"S", Kind::plus_sign, 0},
    {"DC", Kind::decimal_comma, 1},
    {"DP", Kind::decimal_comma, 0},
    {"RN", Kind::rounding, static_cast<int>(Rounding::nearest_even)},
    {"RP", Kind::rounding, static_cast<int>(Rounding::nearest_even)},
    {"RC", Kind::rounding, static_cast<int>(Rounding::nearest_away)},
    {"RU", Kind::rounding, static_cast<int>(Rounding::up)},
    {"RD", Kind::rounding, static_cast<int>(Rounding::down)},
    {"RZ", Kind::rounding, static_cast<int>(Rounding::to_zero)},
    {"TL", Kind::left},
    {"TR", Kind::right},
    {"T", Kind::tab},
    {"EN", Kind::en},
    {"ES", Kind::es},
    {"E", Kind::e},
    {"I", Kind::i},
    {"B", Kind::b},
    {"O", Kind::o},
    {"Z", Kind::z},
    {"F", Kind::f},
    {"D", Kind::d},
    {"G", Kind::g},
    {"L", Kind::l},
    {"A", Kind::a},
    {"/", Kind::next_record},
    {":", Kind::colon},
    {"$", Kind::no_advance},
    {"(", Kind::open_group},
});

class Parser {
 public:
  explicit Parser(std::string_view format) : format_(format) {}

  std::vector<Edit> parse() {
    if (!accept("(")) fail("a format starts with '('");
    std::vector<Edit> edits;
    int depth = 0;
    while (true) {
      if (!edits.empty() && edits.back().kind != Kind::open_group) accept(",");
      if (accept(")")) {
        if (depth-- == 0) return edits;
        edits.push_back({.kind = Kind::close_group});
        continue;
      }
      const std::size_t start = position_;
      Edit& edit = edits.emplace_back(descriptor());
      if (edit.takes_item()) edit.text = format_.substr(start, position_ - start);
      if (edit.kind == Kind::open_group) ++depth;
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    const std::string_view shown = format_.substr(0, format_.find_last_not_of(' ') + 1);
    throw IoError(Status::bad_format, fmt::format("malformed format: {}\n{}\n{:>{}}", cause, shown, '^',
                                                  std::min(position_, shown.size()) + 1));
  }

  /// Blanks mean nothing outside literals. Gives 0 at the end.
  char peek() {
    position_ = std::min(format_.find_first_not_of(" \t\r\n", position_), format_.size());
    if (position_ == format_.size()) return 0;
    return static_cast<char>(std::toupper(static_cast<unsigned char>(format_[position_])));
  }

  bool accept(std::string_view letters) {
    peek();
    const std::size_t start = position_;
    for (const char letter : letters) {
      if (peek() != letter) {
        position_ = start;
        return false;
      }
      ++position_;
    }
    return true;
  }

  int optional_number() {
    int value = absent;
    for (char digit = peek(); digit >= '0' && digit <= '9'; digit = peek()) {
      value = std::max(value, 0) * 10 + (digit - '0');
      if (value > largest_number) fail("this number is too large");
      ++position_;
    }
    return value;
  }

  int number(std::string_view what) {
    const int value = optional_number();
    if (value == absent) fail(fmt::format("{} is missing", what));
    return value;
  }

  Edit descriptor() {
    if (peek() == '\'' || peek() == '"') return literal();
    if (accept("*(")) return {.kind = Kind::open_group, .repeat = absent};
    if (const bool negative = accept("-"); negative || accept("+")) {
      const int scale = number("the scale factor");
      if (!accept("P")) fail("only a scale factor, as in -1P, has a sign");
      return {.kind = Kind::scale, .width = negative ? -scale : scale};
    }
    const int count = optional_number();
    if (count != absent && accept("P")) return {.kind = Kind::scale, .width = count};
    if (count == 0) fail("a count must not be zero");
    if (accept("X")) return {.kind = Kind::right, .width = std::max(count, 1)};
    if (count != absent && accept("H")) return hollerith(count);

    const auto* const spelling =
        std::ranges::find_if(spellings, [this](const Spelling& each) { return accept(each.letters); });
    if (spelling == spellings.end()) {
      fail(position_ == format_.size() ? "a ')' is missing" : "an edit descriptor is expected here");
    }
    Edit edit = {.kind = spelling->kind, .repeat = std::max(count, 1), .width = spelling->value};
    if (edit.takes_item()) {
      read_widths(edit);
    } else if (count != absent && edit.kind != Kind::next_record && edit.kind != Kind::open_group) {
      fail(fmt::format("{} cannot have a repeat count", spelling->letters));
    } else if (edit.kind == Kind::left || edit.kind == Kind::right || edit.kind == Kind::tab) {
      edit.width = number("the number of columns");
      if (edit.width == 0) fail("the number of columns must not be zero");
    }
    return edit;
  }

  void read_widths(Edit& edit) {
    if (edit.kind == Kind::a || edit.kind == Kind::l) {
      edit.width = optional_number();
      if (edit.width == 0 && edit.kind == Kind::a) fail("the width of A must not be zero");
      return;
    }
    edit.width = number("the width");
    if (accept(".")) {
      edit.digits = number("the number of digits");
    } else if (edit.kind >= Kind::f && (edit.kind != Kind::g || edit.width != 0)) {
      fail("a '.' and the number of digits are missing, as in F8.3");
    }
    if (edit.kind >= Kind::e && edit.digits != absent && accept("E")) {
      edit.exponent_digits = number("the number of exponent digits");
    }
  }

  Edit literal() {
    const std::size_t start = position_;
    const char quote = format_[position_++];
    Edit edit;
    for (; position_ < format_.size(); ++position_) {
      if (format_[position_] == quote && (++position_ == format_.size() || format_[position_] != quote)) {
        return edit;
      }
      edit.text += format_[position_];
    }
    position_ = start;
    fail("this text has no closing quote");
  }

  Edit hollerith(int count) {
    Edit edit = {.text = std::string(format_.substr(position_, count))};
    if (std::ssize(edit.text) < count) fail(fmt::format("fewer than {} characters follow the H", count));
    position_ += count;
    return edit;
  }

  std::string_view format_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<Edit> parse_format(std::string_view format) {
  return Parser(format).parse();
}

}  // namespace sf95c::sim::io
