// Integers as strings of bits.

#include "sf95/intrinsics/table.h"
#include "sf95/lower/assignment.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;

Expr shifted(Op op, const Expr& value, const Expr& count) {
  return ir::apply(op, {value, ir::convert(count, ir::Type::i32)});
}

Expr both(const Expr& a, const Expr& b) {
  return ir::apply(Op::bit_and, {a, b});
}

Expr either(const Expr& a, const Expr& b) {
  return ir::apply(Op::bit_or, {a, b});
}

Expr inverse(const Expr& a) {
  return ir::apply(Op::bit_not, {a});
}

Expr single_bit(const Expr& like, const Expr& position) {
  return shifted(Op::shift_left, number_like(like, 1), position);
}

Expr low_bits(const Expr& like, const Expr& count) {
  return inverse(shifted(Op::shift_left, number_like(like, -1), count));
}

Expr field(const Expr& value, const Expr& position, const Expr& count) {
  return both(shifted(Op::shift_right, value, position), low_bits(value, count));
}

/// A count that is negative shifts everything out, so one of the two halves is zero unless the count is.
Expr shift_either_way(Code& code, const Exprs& x) {
  const Expr count = code.reuse(x[1]);
  if (count.integer() >= 0) return shifted(Op::shift_left, x[0], count);
  const Expr back = ir::apply(Op::negate, {count});
  if (count.is_constant()) return shifted(Op::shift_right, x[0], back);
  const Expr value = code.reuse(x[0]);
  return either(shifted(Op::shift_left, value, count), shifted(Op::shift_right, value, back));
}

Expr rotate(Code& code, const Exprs& x) {
  const Expr value = code.reuse(x[0]);
  const Expr count = code.reuse(x[1]);
  const Expr width = x[2] ? code.reuse(x[2]) : ir::integer(std::int64_t{8} * isa::size_of(value.type()));
  const Expr up = code.reuse(
      count + ir::select(ir::combine(Op::less, count, ir::integer(0)), width, number_like(width, 0)));
  const Expr mask = code.reuse(low_bits(value, width));
  const Expr part = code.reuse(both(value, mask));
  const Expr turned = either(shifted(Op::shift_left, part, up), shifted(Op::shift_right, part, width - up));
  return either(both(turned, mask), both(value, inverse(mask)));
}

auto with_code(Expr (*rule)(Code&, const Exprs&)) {
  return [rule](const Arguments& a) {
    return a.elemental(a[0].type, [rule, &code = a.code](const Exprs& x) { return rule(code, x); });
  };
}

auto plain(std::function<Expr(const Exprs&)> rule) {
  return [rule = std::move(rule)](const Arguments& a) { return a.elemental(a[0].type, rule); };
}

auto bitwise(Op op) {
  return plain([op](const Exprs& x) { return ir::apply(op, x); });
}

auto shift(Op op) {
  return plain([op](const Exprs& x) { return shifted(op, x[0], x[1]); });
}

Value test_bit(const Arguments& a) {
  return a.elemental({Category::logical}, [](const Exprs& x) { return field(x[0], x[1], ir::integer(1)); });
}

Value move_bits(const Arguments& a) {
  assign(a.code, a[3], a.elemental(a[3].type, [](const Exprs& x) {
    const Expr kept = both(x[3], inverse(shifted(Op::shift_left, low_bits(x[3], x[2]), x[4])));
    return either(kept, shifted(Op::shift_left, field(x[0], x[1], x[2]), x[4]));
  }));
  return {};
}

/// Adds neighbouring fields of 1, 2, 4 and more bits.
Expr count_ones(Code& code, Expr value) {
  for (int width = 1; width < 8 * isa::size_of(value.type()); width *= 2) {
    const Expr mask = ir::constant(value.type(), ~isa::Bits{0} / ((isa::Bits{1} << width) + 1));
    value = code.reuse(value);
    value = both(value, mask) + both(shifted(Op::shift_right, value, ir::integer(width)), mask);
  }
  return value;
}

Expr count_leading_zeros(Code& code, Expr value) {
  for (int width = 1; width < 8 * isa::size_of(value.type()); width *= 2) {
    value = code.reuse(value);
    value = either(value, shifted(Op::shift_right, value, ir::integer(width)));
  }
  return count_ones(code, inverse(value));
}

Expr count_trailing_zeros(Code& code, Expr value) {
  value = code.reuse(value);
  return count_ones(code, both(inverse(value), value - number_like(value, 1)));
}

Expr parity(Code& code, Expr value) {
  return ir::combine(Op::bit_and, count_ones(code, std::move(value)), ir::integer(1));
}

auto counted(Expr (*rule)(Code&, Expr)) {
  return [rule](const Arguments& a) {
    return a.elemental({}, [rule, &code = a.code](const Exprs& x) { return rule(code, x[0]); });
  };
}

}  // namespace

Intrinsics bit_intrinsics() {
  return {
      {"btest", "i:i pos:i", test_bit},
      {"iand", "i:i j:=", bitwise(Op::bit_and)},
      {"ibclr", "i:i pos:i",
       plain([](const Exprs& x) { return both(x[0], inverse(single_bit(x[0], x[1]))); })},
      {"ibits", "i:i pos:i len:i", plain([](const Exprs& x) { return field(x[0], x[1], x[2]); })},
      {"ibset", "i:i pos:i", plain([](const Exprs& x) { return either(x[0], single_bit(x[0], x[1])); })},
      {"ieor", "i:i j:=", bitwise(Op::bit_xor)},
      {"ior", "i:i j:=", bitwise(Op::bit_or)},
      {"ishft", "i:i shift:i", with_code(shift_either_way)},
      {"ishftc", "i:i shift:i size:i?", with_code(rotate)},
      {"leadz", "i:i", counted(count_leading_zeros)},
      {"popcnt", "i:i", counted(count_ones)},
      {"poppar", "i:i", counted(parity)},
      {"trailz", "i:i", counted(count_trailing_zeros)},
      {"not", "i:i", bitwise(Op::bit_not)},
      {"shifta", "i:i shift:i", shift(Op::shift_right_signed)},
      {"shiftl", "i:i shift:i", shift(Op::shift_left)},
      {"shiftr", "i:i shift:i", shift(Op::shift_right)},
  };
}

Intrinsics bit_subroutines() {
  return {{"mvbits", "from:i frompos:i len:i to:=> topos:i", move_bits}};
}

}  // namespace sf95c::sf95
