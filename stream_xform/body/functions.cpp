// Each function reduces its argument to a short interval, and sums a Taylor series there. Nothing branches,
// and nothing is wider than the argument: where more precision is needed, a number is the unrounded sum of
// two.

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <numbers>

#include "stream_xform/body/recipe_writer.h"
#include "stream_xform/body/recipes.h"

namespace sf95c::xform {
namespace {

using namespace recipes;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr long double ln2 = std::numbers::ln2_v<long double>;

struct Format {
  int digits;
  int bias;
  Type word;
  int exp_terms;
  int log_terms;
  int sine_terms;
};

Format format_of(Term x) {
  return x.type == Type::f32 ? Format{24, 127, Type::i32, 6, 5, 4} : Format{53, 1023, Type::i64, 12, 11, 8};
}

/// The sum of coefficient(n) x^n, for n below `terms`.
template <class Coefficient>
Term series(Term x, int terms, Coefficient coefficient) {
  Term sum = x.number(coefficient(terms - 1));
  for (int n = terms - 2; n >= 0; --n) sum = sum * x + x.number(coefficient(n));
  return sum;
}

double inverse_factorial(int n) {
  return n <= 1 ? 1 : inverse_factorial(n - 1) / n;
}

struct Pair {
  Term high;
  Term low;
};

/// Exact, if the first is zero or at least as large.
Pair add_exactly(Term a, Term b) {
  const Term sum = a + b;
  return {sum, b - (sum - a)};
}

/// The halves' products are exact.
Pair multiply_exactly(Term a, Term b) {
  const auto halves = [](Term x) {
    const Term bits = reinterpret(x);
    const Term high = reinterpret(bits & bits.whole(-(std::int64_t{1} << (format_of(x).digits + 1) / 2)));
    return Pair{high, x - high};
  };
  const Pair x = halves(a);
  const Pair y = halves(b);
  const Term product = a * b;
  return {product, x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

Pair multiply(Pair a, Pair b) {
  const Pair product = multiply_exactly(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

/// A constant whose high part has so many binary places.
Pair split(Term like, long double value, int places) {
  const long double high = std::ldexp(std::floor(std::ldexp(value, places)), -places);
  return {like.number(static_cast<double>(high)), like.number(static_cast<double>(value - high))};
}

/// Its high part times any exponent is exact.
Pair log_of_two(Term like) {
  return split(like, ln2, format_of(like).digits * 2 / 3);
}

double largest_exponent(Term x) {
  return (format_of(x).bias + format_of(x).digits + 2) * static_cast<double>(ln2);
}

/// e^(x + tail) = 2^k e^r. The power of two goes on in two steps, since it may not be a normal number.
Term exponential(Term x, std::optional<Term> tail) {
  const Format format = format_of(x);
  const double limit = largest_exponent(x);
  const Term bounded = apply(Op::max, {apply(Op::min, {x, x.number(limit)}), x.number(-limit)});
  const Term k = apply(Op::round, {bounded * x.number(std::numbers::log2e)});
  const Pair unit = log_of_two(x);
  const Term head = bounded - k * unit.high;
  const Term rest = tail ? k * unit.low - *tail : k * unit.low;
  const Term r = head - rest;
  const Term curve = r * r * series(r, format.exp_terms, [](int n) { return inverse_factorial(n + 2); });
  const Term near_one = x.number(1) + (head + (curve - rest));
  const Term power = convert(k, format.word);
  const Term half = shift_signed(power, 1);
  const auto two_to = [&](Term exponent) {
    return reinterpret((exponent + exponent.whole(format.bias)) << (format.digits - 1));
  };
  return select(equal(x, x), near_one * two_to(half) * two_to(power - half), x);
}

/// x = 2^high (1 + low), where 1 + low is within a factor of the root of two of 1.
Pair exponent_and_excess(Term x) {
  const Format format = format_of(x);
  const Term is_subnormal = x < x.number(std::ldexp(1.0, 1 - format.bias));
  const Term bits = reinterpret(select(is_subnormal, x * x.number(std::ldexp(1.0, format.digits)), x));
  const auto lowest = static_cast<std::int64_t>(isa::real_bits(x.type, std::numbers::sqrt2 / 2));
  const Term exponent = shift_signed(bits - bits.whole(lowest), format.digits - 1);
  return {convert(exponent, x.type) - select(is_subnormal, x.number(format.digits), x.number(0)),
          reinterpret(bits - (exponent << (format.digits - 1))) - x.number(1)};
}

Term with_ends_of_logarithm(Term x, Term inside) {
  return select(equal(x, x.number(0)), x.number(-infinity), select(x < x.number(infinity), inside, x));
}

/// log(1 + f) = 2 artanh s, with s = f / (2 + f).
Term logarithm(Term x) {
  const auto [k, f] = exponent_and_excess(x);
  const Term s = f / (x.number(2) + f);
  const Term z = s * s;
  const Term curve = z * series(z, format_of(x).log_terms - 1, [](int n) { return 2.0 / (2 * n + 3); });
  const Pair unit = log_of_two(x);
  const Term result = k * unit.high + (f - (s * (f - curve) - k * unit.low));
  return select(x < x.number(0), x.number(not_a_number), with_ends_of_logarithm(x, result));
}

/// The same to about half as many digits again, for a positive finite x.
Pair long_logarithm(Term x) {
  const Format format = format_of(x);
  const auto [k, f] = exponent_and_excess(x);
  const Pair divisor = add_exactly(x.number(2), f);
  const Term inverse = x.number(1) / divisor.high;
  Pair s{f * inverse, {}};
  const Pair back = multiply_exactly(s.high, divisor.high);
  s.low = (f - back.high - back.low - s.high * divisor.low) * inverse;

  const Pair z = multiply(s, s);
  const Pair two_thirds = split(x, 2.0L / 3, format.digits);
  const Term curve = z.high * series(z.high, format.log_terms, [](int n) { return 2.0 / (2 * n + 5); });
  const Pair third = multiply(z, add_exactly(two_thirds.high, two_thirds.low + curve));
  const Pair factor = add_exactly(x.number(2), third.high);
  const Pair of_fraction = multiply(s, {factor.high, factor.low + third.low});
  const Pair unit = log_of_two(x);
  const Pair sum = add_exactly(k * unit.high, of_fraction.high);
  return add_exactly(sum.high, sum.low + (of_fraction.low + k * unit.low));
}

Term power(Term x, Term y) {
  const Term size = magnitude(x);
  Pair log = long_logarithm(size);
  log.high = with_ends_of_logarithm(size, log.high);
  const Pair product = multiply_exactly(y, log.high);
  const Term is_moderate = magnitude(product.high) < x.number(largest_exponent(x));
  const Term of_size = exponential(product.high, select(is_moderate, product.low + y * log.low, x.number(0)));
  const Term result = select(equal(y, x.number(0)) | equal(size, x.number(1)), x.number(1), of_size);

  const auto is_whole = [](Term value) { return equal(apply(Op::floor, {value}), value); };
  const Term when_whole = select(is_whole(y * x.number(0.5)), result, apply(Op::copy_sign, {result, x}));
  const Term has_no_root = (x < x.number(0)) & (size < x.number(infinity));
  return select(is_whole(y), when_whole, select(has_no_root, x.number(not_a_number), result));
}

/// A power of two keeps the squares in range.
Term hypotenuse(Term x, Term y) {
  const int bias = format_of(x).bias;
  const Term larger = apply(Op::max, {magnitude(x), magnitude(y)});
  const auto two_to = [&](int exponent) { return x.number(std::ldexp(1.0, exponent)); };
  const Term is_large = two_to(bias / 2 - 3) < larger;
  const Term is_small = larger < two_to(3 - bias / 2);
  const auto scale = [&](int exponent) {
    return select(is_large, two_to(-exponent), select(is_small, two_to(exponent), x.number(1)));
  };
  const Term factor = scale(bias * 3 / 4);
  const Term a = x * factor;
  const Term b = y * factor;
  const Term root = apply(Op::sqrt, {a * a + b * b}) * scale(-(bias * 3 / 4));
  return select(equal(larger, x.number(infinity)), larger, root);
}

/// The binary places of 2 / pi, after one word of zeros, from Machin's formula.
std::vector<std::int64_t> words_of_two_over_pi(int width, int count) {
  using Big = boost::multiprecision::cpp_int;
  const int places = width * count;
  const auto arccot = [&](int n) {
    Big sum = 0;
    Big term = (Big(1) << places) / n;
    for (int k = 1; term != 0; k += 2, term /= -n * n) sum += term / k;
    return sum;
  };
  const Big ratio = (Big(2) << (2 * places - width)) / (16 * arccot(5) - 4 * arccot(239));
  std::vector<std::int64_t> words;
  for (int word = count - 1; word >= 0; --word) {
    words.push_back(static_cast<std::int64_t>(
        static_cast<std::uint64_t>((ratio >> (word * width)) & ((Big(1) << width) - 1))));
  }
  return words;
}

/// Two words of x 2 / pi mod 4, with the point after two bits, for any x from 1/2 up (Payne and Hanek, 1983).
/// The places of 2 / pi that would only add multiples of 4 are left out.
Pair quarter_turns(Term x) {
  const Format format = format_of(x);
  const Term bits = reinterpret(x);
  const int width = bits.width();
  const std::int64_t hidden = std::int64_t{1} << (format.digits - 1);
  const Term significand = (bits & bits.whole(hidden - 1)) | bits.whole(hidden);
  const Term field = convert(bits >> (format.digits - 1), Type::i32);
  const Term skipped = field + field.whole(width - format.bias - format.digits - 1);

  const int last_word = (format.bias + width - format.digits - 1) / width;
  const std::vector<std::int64_t> table = words_of_two_over_pi(width, last_word + 5);
  std::array<Term, 4> words;
  for (int i = 0; i < 4; ++i) {
    words.at(i) = bits.whole(table[last_word + i]);
    for (int first = last_word - 1; first >= 0; --first) {
      words.at(i) = select(skipped < field.whole(std::int64_t{first + 1} * width),
                           bits.whole(table[first + i]), words.at(i));
    }
  }
  const Term left = skipped & field.whole(width - 1);
  const auto window = [&](int i) {
    return apply(Op::shift_left, {words.at(i), left}) |
           apply(Op::shift_right, {words.at(i + 1), field.whole(width) - left});
  };
  const Term middle = window(1);
  const Term partial = significand * middle;
  const Term low = partial + multiply_high(significand, window(2));
  const Term carry =
      (partial & apply(Op::bit_not, {low})) >> (width - 1);  // the other term is below half a word
  return {significand * window(0) + multiply_high(significand, middle) + carry, low};
}

/// The signed fraction of a quarter turn, in radians.
Pair radians(Pair turns, Type type) {
  const int width = turns.high.width();
  const Term top = (turns.high << 2) | (turns.low >> (width - 2));
  const Term bottom = turns.low << 2;
  const int part = width * 3 / 8;  // three pieces, each of which a real holds exactly
  const auto scaled = [&](Term piece, int places) {
    const Term value = convert(piece, type);
    return value * value.number(std::ldexp(1.0, -places));
  };
  const Pair head = add_exactly(
      scaled(shift_signed(top, part), width - part),
      scaled((top << (width - part) >> (width - 2 * part)) | (bottom >> (width - part)), width + part));
  const Pair fraction = add_exactly(head.high, head.low + scaled(bottom << part >> part, 2 * width));
  const Pair product = multiply(
      fraction, split(fraction.high, std::numbers::pi_v<long double> / 2, format_of(head.high).digits - 1));
  return add_exactly(product.high, product.low);
}

Term sine(Term x, bool is_cosine) {
  const Term size = magnitude(x);
  const Pair turns = quarter_turns(size);
  const Pair reduced = radians(turns, x.type);
  const Term is_small = size < x.number(0.75);
  const Term r = select(is_small, size, reduced.high);
  const Term tail = select(is_small, x.number(0), reduced.low);
  const int width = turns.high.width();
  const Term nearest =
      convert((turns.high + turns.high.whole(std::int64_t{1} << (width - 3))) >> (width - 2), Type::i32);
  const Term quadrant = select(is_small, nearest.whole(0), nearest) + nearest.whole(is_cosine ? 1 : 0);

  const Term z = r * r;
  const auto from_term = [&](int first) {
    return series(z, format_of(x).sine_terms,
                  [=](int n) { return (n % 2 == 0 ? 1 : -1) * inverse_factorial(2 * n + first); });
  };
  const Term odd = r + (tail - r * z * from_term(3));
  const Term even = x.number(1) - (z * x.number(0.5) - (z * z * from_term(4) - r * tail));
  const Term value = select(quadrant & quadrant.whole(1), even, odd);
  Term result = select((quadrant >> 1) & quadrant.whole(1), negate(value), value);
  if (!is_cosine) result = result * apply(Op::copy_sign, {x.number(1), x});
  return select(size < x.number(infinity), result, x.number(not_a_number));
}

}  // namespace

plan::Recipe function_recipe(ir::Op op, ir::Type type) {
  plan::Recipe recipe;
  const Term x = argument(recipe, type);
  switch (op) {
    case Op::exp: exponential(x, std::nullopt); break;
    case Op::log: logarithm(x); break;
    case Op::sin: sine(x, false); break;
    case Op::cos: sine(x, true); break;
    case Op::power: power(x, argument(recipe, type)); break;
    case Op::hypot: hypotenuse(x, argument(recipe, type)); break;
    default: return {};
  }
  return recipe;
}

}  // namespace sf95c::xform
