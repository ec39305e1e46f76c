// The scalar definitions, on values worked out from IEEE 754 and the Fortran standard.

#include <gtest/gtest.h>

#include "core/isa/arithmetic.h"
#include "core/isa/datapath.h"
#include "core/machine/presets.h"

namespace sf95c::isa {
namespace {

using enum Op;
using enum Type;

struct Case {
  Op op;
  Type type;
  std::array<Bits, 3> operands;
  Bits result;
};

void expect_all(std::initializer_list<Case> cases) {
  for (const Case& each : cases) {
    EXPECT_EQ(evaluate(each.op, each.type, each.operands[0], each.operands[1], each.operands[2]), each.result)
        << name_of(each.op) << '.' << name_of(each.type) << " of " << std::hex << each.operands[0] << ", "
        << each.operands[1];
  }
}

Bits integer(std::int64_t value) {
  return to_bits(value);
}

Bits real(float value) {
  return to_bits(value);
}

constexpr Bits one_nan = 0x7fc00000;
constexpr Bits odd_nan = 0xff812345;
constexpr Bits infinity = 0x7f800000;

TEST(Operations, IntegersWrapAndNeverTrap) {
  const Bits lowest = integer(INT32_MIN);
  expect_all({{add, i32, {INT32_MAX, 1}, lowest},
              {add, i8, {127, 1}, integer(-128)},
              {multiply, i32, {0x10001, 0x10001}, 0x20001},
              {divide, i32, {integer(-7), 2}, integer(-3)},
              {remainder, i32, {integer(-7), 2}, integer(-1)},
              {divide, i32, {7, 0}, 0},
              {remainder, i32, {7, 0}, 0},
              {divide, i32, {lowest, integer(-1)}, lowest},
              {remainder, i64, {integer(INT64_MIN), integer(-1)}, 0},
              {abs, i32, {lowest}, lowest},
              {less, i32, {0xffffffff, 0}, 1},
              {power, i32, {integer(-3), 3}, integer(-27)},
              {power, i32, {2, integer(-1)}, 0},
              {power, i32, {integer(-1), integer(-3)}, integer(-1)}});
}

TEST(Operations, AShiftOutOfRangeShiftsEveryBitOut) {
  expect_all({{shift_left, i32, {1, 31}, integer(INT32_MIN)},
              {shift_left, i32, {1, 32}, 0},
              {shift_left, i64, {1, 32}, 0x100000000},
              {shift_left, i32, {2, integer(-1)}, 0},
              {shift_right, i32, {integer(-1), 28}, 15},
              {shift_right, i16, {integer(-1), 16}, 0},
              {shift_right_signed, i32, {integer(-16), 2}, integer(-4)},
              {shift_right_signed, i32, {integer(-16), 32}, integer(-1)}});
}

TEST(Operations, ArithmeticGivesOneNanAndMovesKeepPayloads) {
  expect_all({{subtract, f32, {infinity, infinity}, one_nan},
              {divide, f32, {0, 0}, one_nan},
              {sqrt, f64, {to_bits(-1.0)}, 0x7ff8000000000000},
              {multiply, f32, {odd_nan, real(1)}, one_nan},
              {to_f64, f32, {odd_nan}, 0x7ff8000000000000},
              {copy, f32, {odd_nan}, odd_nan},
              {select, f32, {0x100000000, 0, odd_nan}, odd_nan},
              {negate, f32, {odd_nan}, 0x7f812345},
              {copy_sign, f32, {odd_nan, real(1)}, 0x7f812345},
              {not_equal, f32, {one_nan, one_nan}, 1},
              {greater_equal, f32, {one_nan, 0}, 0},
              {min, f32, {odd_nan, real(2)}, real(2)},
              {max, f32, {real(2), odd_nan}, real(2)},
              {max, f32, {odd_nan, odd_nan}, one_nan},
              {min, f32, {real(0.0F), real(-0.0F)}, real(0.0F)}});
}

TEST(Operations, RoundingAndConversions) {
  expect_all(
      {{multiply_add, f32, {real(1 + 0x1p-13F), real(1 + 0x1p-13F), real(-1)}, real(0x1p-12F)},
       {multiply, f32, {real(0x1p-126F), real(0.5F)}, 0x00400000},
       {round, f32, {real(-2.5F)}, real(-3)},
       {floor, f32, {real(-0.25F)}, real(-1)},
       {ceiling, f32, {real(-0.25F)}, real(-0.0F)},
       {to_i32, f32, {real(-2.9F)}, integer(-2)},
       {to_i32, f32, {real(0x1p31F)}, integer(INT32_MIN)},
       {to_i64, f32, {one_nan}, integer(INT64_MIN)},
       {to_f32, i32, {0x1000001}, real(0x1p24F)},
       {to_f32, i64, {0x20000020000001}, real(0x1p53F + 0x1p30F)},  // by way of f64, it would round down
       {reinterpret, f32, {real(-0.0F)}, integer(INT32_MIN)},
       {reinterpret, i32, {integer(INT32_MIN)}, real(-0.0F)}});
}

TEST(Operations, NamesLeadBack) {
  for (int number = 0; number < op_count; ++number) EXPECT_EQ(op_named(name_of(Op(number))), Op(number));
  EXPECT_EQ(op_named("shift_right_signed"), shift_right_signed);
  EXPECT_EQ(op_named("power_integer"), power_integer);
  EXPECT_EQ(op_named("plus"), std::nullopt);
}

TEST(Datapath, OnlyWideMachinesHaveDoublePrecisionAndNoneHasLibraryFunctions) {
  const Machine imagine = preset("imagine");
  const Machine ft64 = preset("ft64");
  EXPECT_TRUE(clusters_can_compute(imagine, add, f32));
  EXPECT_FALSE(clusters_can_compute(imagine, add, f64));
  EXPECT_FALSE(clusters_can_compute(imagine, to_f64, f32));
  EXPECT_FALSE(clusters_can_compute(imagine, multiply_add, f32));
  EXPECT_TRUE(clusters_can_compute(ft64, add, f64));
  EXPECT_TRUE(clusters_can_compute(ft64, multiply_add, f64));
  EXPECT_FALSE(clusters_can_compute(ft64, exp, f64));
}

}  // namespace
}  // namespace sf95c::isa
