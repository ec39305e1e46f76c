#include <gtest/gtest.h>

#include "core/ir/affine.h"
#include "core/ir/diagnostics.h"
#include "core/ir/expression.h"

namespace sf95c::ir {
namespace {

TEST(Expr, FoldsConstantOffsets) {
  const Expr i = read(0, Type::i32);
  EXPECT_EQ((i + integer(1)) - integer(1), i);
  EXPECT_EQ((integer(2) + i) - integer(5), i - integer(3));
  EXPECT_EQ((integer(7) * integer(6)).integer(), 42);
}

TEST(Expr, LeavesWhatCouldChangeABitOrHideAFault) {
  const Expr x = read(0, Type::f32);
  EXPECT_TRUE((x + real(0)).is(Op::add));  // -0.0 + 0.0 is +0.0
  EXPECT_TRUE((x - x).is(Op::subtract));   // x may be infinite
  EXPECT_TRUE((integer(1) / integer(0)).is(Op::divide));
}

TEST(Expr, OnlyIntegersHaveAConstantDifference) {
  const Expr i = read(0, Type::i32);
  const Expr x = read(1, Type::f32);
  EXPECT_EQ(constant_difference(i + integer(2), i), 2);
  EXPECT_EQ(constant_difference(x + real(2), x), std::nullopt);
  EXPECT_EQ(constant_difference(x, x), std::nullopt);
}

TEST(Expr, RefusesOperandsOfTheWrongType) {
  EXPECT_THROW(apply(Op::add, {integer(1), real(1)}), std::logic_error);
  EXPECT_THROW(apply(Op::sqrt, {integer(4)}), std::logic_error);
}

TEST(Diagnostics, ShowPlaceCauseAndRemedy) {
  const std::vector<SourceFile> files = {{"relax.f95", "do i = 2, n\r\n\tu(i) = u(i-1)\r\n"}};
  const Diagnostic remark{
      Severity::remark, {0, 2, 2, 4}, "this loop stays on the host", {"why"}, {{0, 2, 9, 6}}};
  EXPECT_EQ(render(remark, files),
            "relax.f95:2:2: remark: this loop stays on the host\n"
            "    2 |  u(i) = u(i-1)\n"
            "      |  ^~~~   ~~~~~~\n"
            "  why\n");
}

TEST(Diagnostics, CaretCountsCharactersNotBytes) {
  const std::vector<SourceFile> files = {{"a.f95", "print *, '\xc3\xa9', ?"}};
  EXPECT_EQ(render({Severity::error, {0, 1, 16}, "bad"}, files),
            "a.f95:1:16: error: bad\n"
            "    1 | print *, '\xc3\xa9', ?\n"
            "      |               ^\n");
}

}  // namespace
}  // namespace sf95c::ir
