#include "imagine_sim/host/io/output_fields.h"

#include <fmt/format.h>

#include <limits>

#include "imagine_sim/host/io/real_output.h"

namespace sf95c::sim::io {
namespace {

using Kind = Edit::Kind;

std::string number_field(std::string_view sign, std::string digits, int width, int least_digits) {
  if (least_digits == 0 && digits == "0") return fit(" ", width);
  if (std::ssize(digits) < least_digits) digits.insert(0, least_digits - digits.size(), '0');
  return fit(digits.insert(0, sign), width);
}

std::string integer_field(std::int64_t value, int width, int least_digits, bool plus_sign) {
  const auto bits = static_cast<std::uint64_t>(value);
  const std::string_view sign = value < 0 ? "-" : plus_sign ? "+" : "";
  return number_field(sign, std::to_string(value < 0 ? -bits : bits), width, least_digits);
}

std::string logical_field(const Item& item, int width) {
  return fit(item.bits() != 0 ? "T" : "F", width);
}

std::string text_field(std::string_view text, int width) {
  return width <= 0 ? std::string(text) : fit(text.substr(0, width), width);
}

std::string general_field(const Edit& edit, const Modes& modes, const Item& item) {
  switch (item.category) {
    case Category::integer: return integer_field(item.integer(), edit.width, absent, modes.plus_sign);
    case Category::real: return real_field(edit, modes, item.real(), item.bytes());
    case Category::logical: return logical_field(item, edit.width);
    default: return text_field(item.text(), edit.width);
  }
}

std::string delimited(std::string_view text, const std::string& quote) {
  std::string result = quote;
  for (const char c : text) result.append(quote.starts_with(c) ? 2 : 1, c);
  return result + quote;
}

/// Room for the most negative integer of the kind.
int list_directed_width(int bytes) {
  return static_cast<int>(
      std::to_string(std::numeric_limits<std::int64_t>::min() >> (64 - 8 * bytes)).size());
}

}  // namespace

std::string fit(std::string_view text, int width) {
  if (width <= 0) return std::string(text);
  std::string field(width, std::ssize(text) > width ? '*' : ' ');
  if (std::ssize(text) <= width) text.copy(&field[width - text.size()], text.size());
  return field;
}

std::string formatted_field(const Edit& edit, const Modes& modes, const Item& item) {
  switch (edit.kind) {
    case Kind::i: return integer_field(item.integer(), edit.width, edit.digits, modes.plus_sign);
    case Kind::b: return number_field("", fmt::format("{:b}", item.bits()), edit.width, edit.digits);
    case Kind::o: return number_field("", fmt::format("{:o}", item.bits()), edit.width, edit.digits);
    case Kind::z: return number_field("", fmt::format("{:X}", item.bits()), edit.width, edit.digits);
    case Kind::l: return logical_field(item, edit.width);
    case Kind::a: return text_field(item.text(), edit.width);
    case Kind::g: return general_field(edit, modes, item);
    default: return real_field(edit, modes, item.real(), item.bytes());
  }
}

std::string list_directed_field(const Item& item, const Modes& modes) {
  switch (item.category) {
    case Category::integer:
      return integer_field(item.integer(), list_directed_width(item.bytes()), absent, modes.plus_sign);
    case Category::real: return list_directed_real(item.real(), item.bytes(), modes);
    case Category::complex:
      return list_directed_complex(item.part(0).real(), item.part(1).real(), item.bytes() / 2, modes);
    case Category::logical: return logical_field(item, 1);
    default: return delimited(item.text(), modes.delimiter.value_or(""));
  }
}

}  // namespace sf95c::sim::io
