#include "imagine_sim/host/io/real_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <charconv>
#include "imagine_sim/host/io/output_fields.h"

namespace sf95c::sim::io {
namespace {

using Kind = Edit::Kind;

/// The magnitude 0.digits times ten to the `exponent`. The digits neither start nor end with 0, so zero has
/// none.
struct Decimal {
  bool negative = false;
  std::string digits;
  int exponent = 0;

  bool is_zero() const { return digits.empty(); }

  /// `count` digits from position `first`, with zeros on both sides of those that are kept.
  std::string slice(int first, int count) const {
    std::string result(std::max(count, 0), '0');
    for (int index = std::max(first, 0); index < std::min<int>(first + count, digits.size()); ++index) {
      result[index - first] = digits[index];
    }
    return result;
  }
};

Decimal exact_decimal(double value) {
  Decimal decimal = {.negative = std::signbit(value)};
  if (value == 0) return decimal;

  // A double has no more decimal digits than binary ones, counting those up to the point.
  const int precision = std::numeric_limits<double>::digits + std::abs(std::ilogb(value));
  std::string text(precision + sizeof "0.e+308", '\0');
  std::to_chars(&text.front(), &text.back(), std::abs(value), std::chars_format::scientific, precision);
  const std::size_t mark = text.find('e');
  decimal.digits = text[0] + text.substr(2, mark - 2);
  decimal.digits.erase(decimal.digits.find_last_not_of('0') + 1);
  decimal.exponent = std::stoi(text.substr(mark + 1)) + 1;
  return decimal;
}

/// Whether the magnitude grows when digits are dropped from position `kept`, which is negative if the value
/// is below a tenth of the last place.
bool rounds_away(const Decimal& decimal, int kept, Rounding rounding) {
  if (rounding == Rounding::to_zero) return false;
  if (rounding == Rounding::up || rounding == Rounding::down) {
    return decimal.negative == (rounding == Rounding::down);
  }
  if (kept < 0) return false;
  const int against_half = decimal.digits.compare(kept, std::string::npos, "5");
  const bool odd = kept > 0 && (decimal.digits[kept - 1] - '0') % 2 != 0;
  return against_half > 0 || (against_half == 0 && (odd || rounding == Rounding::nearest_away));
}

Decimal rounded(Decimal decimal, int kept, Rounding rounding) {
  if (decimal.is_zero() || kept >= std::ssize(decimal.digits)) return decimal;
  const bool away = rounds_away(decimal, kept, rounding);
  decimal.digits.resize(std::max(kept, 0));
  decimal.digits.erase(decimal.digits.find_last_not_of(away ? '9' : '0') + 1);
  if (away && decimal.digits.empty()) {
    decimal.digits.push_back('1');
    decimal.exponent += 1 - std::min(kept, 0);
  } else if (away) {
    ++decimal.digits.back();
  }
  return decimal;
}

std::string sign_of(bool negative, const Modes& modes) {
  return negative ? "-" : modes.plus_sign ? "+" : "";
}

std::string non_finite_field(double value, int width, const Modes& modes) {
  if (std::isnan(value)) return fit("NaN", width);
  const std::string sign = sign_of(value < 0, modes);
  if (width >= std::ssize(sign + "Infinity")) return fit(sign + "Infinity", width);
  return fit(value > 0 && width == 3 ? "Inf" : sign + "Inf", width);
}

/// Enough digits to tell any two values of the kind apart.
Edit default_edit(int bytes) {
  if (bytes == 4) return {.kind = Kind::g, .width = 16, .digits = 9, .exponent_digits = 2};
  return {.kind = Kind::g, .width = 25, .digits = 17, .exponent_digits = 3};
}

/// A number in pieces. One with no digit before the point gets a zero there if the field has room; a field of
/// width 0 has `usual_width` for that.
struct Number {
  bool negative = false;
  std::string whole;
  std::string fraction;
  std::string exponent;

  std::string field(int width, const Modes& modes, int usual_width) const {
    const std::string sign = sign_of(negative, modes);
    const std::string rest = (modes.decimal_comma ? ',' : '.') + fraction + exponent;
    const bool has_room = std::ssize(sign) + std::ssize(rest) < (width == 0 ? usual_width : width);
    return fit(sign + (whole.empty() && (has_room || fraction.empty()) ? "0" : whole) + rest, width);
  }
};

Number fixed_form(double value, int places, int scale, Rounding rounding) {
  Decimal decimal = exact_decimal(value);
  decimal.exponent += scale;
  decimal = rounded(decimal, decimal.exponent + places, rounding);
  return {decimal.negative, decimal.is_zero() ? "" : decimal.slice(0, decimal.exponent),
          decimal.slice(decimal.exponent, places)};
}

/// Nothing if it has too many digits.
std::optional<std::string> exponent_text(int exponent, const Edit& edit) {
  const char* const letter = edit.kind == Kind::d ? "D" : "E";
  const char sign = exponent < 0 ? '-' : '+';
  const int magnitude = std::abs(exponent);
  const int length = static_cast<int>(std::to_string(magnitude).size());
  if (edit.exponent_digits == 0 || (edit.exponent_digits == absent && edit.width == 0)) {
    return fmt::format("{}{}{}", letter, sign, magnitude);
  }
  if (edit.exponent_digits == absent) {
    if (length > 3) return std::nullopt;
    return fmt::format("{}{}{:02}", length == 3 ? "" : letter, sign, magnitude);
  }
  if (length > edit.exponent_digits) return std::nullopt;
  return fmt::format("{}{}{:0{}}", letter, sign, magnitude, edit.exponent_digits);
}

void require_scale_fits(const Edit& edit, int scale) {
  if (scale > -edit.digits && scale < edit.digits + 2) return;
  throw IoError(Status::bad_format, fmt::format("{} cannot print a real with the scale factor {}\n"
                                                "give it more digits, or use a scale factor from {} to {}",
                                                edit.text, scale, 1 - edit.digits, edit.digits + 1));
}

/// The digits before the point; if negative, the zeros after it.
int whole_digits(const Edit& edit, const Modes& modes, const Decimal& decimal) {
  if (edit.kind == Kind::es) return 1;
  if (edit.kind == Kind::en) return decimal.is_zero() ? 1 : ((decimal.exponent - 1) % 3 + 3) % 3 + 1;
  return modes.scale;
}

std::string exponent_field(const Edit& edit, const Modes& modes, double value, int bytes) {
  const bool scaled = edit.kind != Kind::es && edit.kind != Kind::en;
  if (scaled) require_scale_fits(edit, modes.scale);
  const int places = scaled && modes.scale > 0 ? edit.digits - modes.scale + 1 : edit.digits;
  const Decimal exact = exact_decimal(value);
  const Decimal decimal = rounded(exact, whole_digits(edit, modes, exact) + places, modes.rounding);
  const int whole = whole_digits(edit, modes, decimal);
  const int power = decimal.is_zero() ? 0 : decimal.exponent - whole;
  std::optional<std::string> exponent = exponent_text(power, edit);
  if (!exponent) return fit(std::string(edit.width + 1, '*'), edit.width);
  if (edit.width == 0 && power == 0) exponent->clear();
  const Number number = {decimal.negative, decimal.slice(0, whole), decimal.slice(whole, places), *exponent};
  return number.field(edit.width, modes, default_edit(bytes).width);
}

template <class Real>
Real power_of_ten(int exponent) {
  Real power = 1;
  for (int count = 0; count < std::abs(exponent) && std::isfinite(power); ++count) power *= 10;
  return exponent < 0 ? 1 / power : power;
}

/// The places after the point if G editing uses the F form. gfortran finds the ranges of the standard in the
/// item's own arithmetic, which decides the values next to their ends.
template <class Real>
std::optional<int> general_places(Real value, int digits, Rounding rounding) {
  if (digits == 0) return std::nullopt;
  if (value == 0) return digits - 1;
  const Real magnitude = std::abs(value);
  Real margin = 0.5;
  if (rounding == Rounding::to_zero) margin = 0;
  if (rounding == Rounding::up || rounding == Rounding::down) {
    margin = (value < 0) == (rounding == Rounding::down) ? 1 : 0;
  }
  const Real top = power_of_ten<Real>(digits);
  const Real shrink = 1 - margin / top;
  const bool too_large = margin == 1 ? top - magnitude < 1 : top - magnitude <= margin;
  if (magnitude < static_cast<Real>(0.1 * shrink) || too_large) return std::nullopt;
  int whole = 0;
  while (whole < digits && magnitude >= power_of_ten<Real>(whole) * shrink) ++whole;
  return digits - whole;
}

/// The E form has `fewer_digits` less than the descriptor says.
std::string general_field(Edit edit, const Modes& modes, double value, int bytes, int fewer_digits) {
  const std::optional<int> places =
      bytes == 4 ? general_places(static_cast<float>(value), edit.digits, modes.rounding)
                 : general_places(value, edit.digits, modes.rounding);
  if (!places) {
    edit.digits -= fewer_digits;
    return exponent_field(edit, modes, value, bytes);
  }
  const Number number = fixed_form(value, *places, 0, modes.rounding);
  if (edit.width == 0) return number.field(0, modes, default_edit(bytes).width);
  const int blanks = std::min(edit.exponent_digits <= 0 ? 4 : edit.exponent_digits + 2, edit.width - 1);
  const std::string field = number.field(edit.width - blanks, modes, 0);
  return field + std::string(blanks, field[0] == '*' ? '*' : ' ');
}

}  // namespace

std::string real_field(const Edit& edit, const Modes& modes, double value, int bytes) {
  if (!std::isfinite(value)) return non_finite_field(value, edit.width, modes);
  if (edit.kind == Kind::f) {
    return fixed_form(value, edit.digits, modes.scale, modes.rounding).field(edit.width, modes, 0);
  }
  Edit complete = edit;
  const bool default_digits = edit.width == 0 && edit.digits <= 0;
  if (default_digits) complete.digits = default_edit(bytes).digits;
  if (edit.kind != Kind::g) return exponent_field(complete, modes, value, bytes);
  return general_field(complete, modes, value, bytes, default_digits && modes.scale > 0 ? 1 : 0);
}

std::string list_directed_real(double value, int bytes, Modes modes) {
  const Edit edit = default_edit(bytes);
  if (!std::isfinite(value)) return non_finite_field(value, edit.width, modes);
  modes.scale = 1;
  return general_field(edit, modes, value, bytes, 1);
}

std::string list_directed_complex(double real, double imaginary, int bytes, Modes modes) {
  Edit edit = default_edit(bytes);
  const int width = 2 * edit.width + 3;
  ++edit.width;
  modes.scale = 1;
  const auto part = [&](double value) {
    std::string field = std::isfinite(value) ? general_field(edit, modes, value, bytes, 0)
                                             : non_finite_field(value, 0, modes);
    std::erase(field, ' ');
    return field;
  };
  return fmt::format(
      "{:>{}}", fmt::format("({}{}{})", part(real), modes.decimal_comma ? ';' : ',', part(imaginary)), width);
}

}  // namespace sf95c::sim::io
