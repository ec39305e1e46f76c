// Multiplies by a rounded-up reciprocal (Granlund and Montgomery, 1994).

#include <bit>

#include "stream_xform/body/recipe_writer.h"
#include "stream_xform/body/recipes.h"

namespace sf95c::xform {

plan::Recipe division_recipe(ir::Op op, const ir::Expr& divisor) {
  using namespace recipes;
  plan::Recipe recipe;
  const Term x = argument(recipe, divisor.type());
  const std::int64_t signed_divisor = divisor.integer().value();
  const std::uint64_t size = signed_divisor < 0 ? -divisor.bits() : divisor.bits();
  const int places = static_cast<int>(std::bit_width(size - 1));
  if (size == 0 || places >= x.width() - 1) return {};

  Term quotient;
  if (std::has_single_bit(size)) {
    quotient = shift_signed(x + (shift_signed(x, x.width() - 1) >> (x.width() - places)), places);
  } else {
    const auto reciprocal =
        static_cast<std::int64_t>((static_cast<__uint128_t>(1) << (x.width() - 1 + places)) / size + 1);
    const Term of_magnitude = multiply_high(magnitude(x), x.whole(reciprocal)) >> (places - 1);
    quotient = select(x < x.whole(0), negate(of_magnitude), of_magnitude);
  }
  if (op == Op::remainder) {
    apply(Op::subtract, {x, quotient * x.whole(static_cast<std::int64_t>(size))});
  } else if (signed_divisor < 0) {
    negate(quotient);
  }
  return recipe;
}

}  // namespace sf95c::xform
