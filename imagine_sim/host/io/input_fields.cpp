#include "imagine_sim/host/io/input_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "core/isa/arithmetic.h"

namespace sf95c::sim::io {
namespace {

/// gfortran refuses larger ones.
constexpr int largest_exponent = 9999;

bool take_any(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

/// Whether it was a minus.
bool take_sign(std::string_view& text) {
  return !take_any(text, "+") && take_any(text, "-");
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool is_non_finite(std::string_view text) {
  const std::string name = in_capitals(text);
  return name == "INF" || name == "INFINITY" || name == "NAN" ||
         (name.starts_with("NAN(") && name.ends_with(')'));
}

/// The letter, the sign or both, then digits, to the end of the text.
std::optional<int> parse_exponent(std::string_view text) {
  const bool has_letter = take_any(text, "eEdDqQ");
  if (!has_letter && !text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const bool negative = take_sign(text);
  const std::string_view digits = take_digits(text);
  int value = 0;
  const std::errc error = std::from_chars(digits.begin(), digits.end(), value).ec;
  if (error != std::errc() || !text.empty() || value > largest_exponent) return std::nullopt;
  return negative ? -value : value;
}

/// The magnitude as C writes it.
std::optional<std::string> c_spelling(std::string_view text, int places, int scale) {
  if (is_non_finite(text)) return std::string(text.substr(0, 3));
  const std::string_view whole = take_digits(text);
  const bool has_point = take_any(text, ".");
  const std::string_view fraction = take_digits(text);
  const std::optional<int> exponent = text.empty() ? -scale : parse_exponent(text);
  if (!exponent) return std::nullopt;
  return fmt::format("0{}.{}e{}", whole, fraction, *exponent - (has_point ? 0 : places));
}

}  // namespace

Status read_integer(std::string_view text, int radix, const Item& item) {
  const bool negative = take_sign(text);
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), magnitude, radix);
  if (error == std::errc::invalid_argument) return Status::bad_value;
  const int bits = 8 * item.bytes();
  const std::uint64_t largest =
      radix == 10 ? (std::uint64_t{1} << (bits - 1)) - (negative ? 0 : 1) : ~std::uint64_t{0} >> (64 - bits);
  if (error != std::errc() || magnitude > largest) return Status::overflow;
  if (end != text.end()) return Status::bad_value;
  item.set_bits(negative ? -magnitude : magnitude);
  return Status::ok;
}

Status read_real(std::string_view text, int places, int scale, const Item& item) {
  const bool negative = take_sign(text);
  std::optional<std::string> number = c_spelling(text, places, scale);
  if (!number) return Status::bad_value;
  if (negative && !text.empty()) number->insert(0, 1, '-');
  item.set_bits(item.bytes() == 4 ? isa::to_bits(std::strtof(number->c_str(), nullptr))
                                  : isa::to_bits(std::strtod(number->c_str(), nullptr)));
  return Status::ok;
}

Status read_logical(std::string_view text, const Item& item) {
  take_any(text, ".");
  const bool is_true = take_any(text, "tT");
  if (!is_true && !take_any(text, "fF")) return Status::bad_value;
  item.set_bits(is_true ? 1 : 0);
  return Status::ok;
}

IoError bad_input(Status status, std::string_view text, const Item& item, const RecordReader& file) {
  const std::string cause = status == Status::overflow
                                ? fmt::format("is too large for {}({})", name_of(item.category), item.bytes())
                                : fmt::format("is not a valid {} value", name_of(item.category));
  return {status,
          fmt::format("bad input: '{}' in {} {}\ncorrect the input, or catch the error with IOSTAT= or ERR=",
                      text, file.place(), cause)};
}

}  // namespace sf95c::sim::io
