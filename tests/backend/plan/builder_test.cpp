// The arithmetic of a stream program, seen in its printed form.

#include "backend/plan/stream_program/builder.h"

#include <gtest/gtest.h>

#include <regex>

#include "backend/plan/stream_program/print.h"
#include "core/machine/presets.h"

namespace sf95c::stream {
namespace {

using ir::Expr;
using ir::wide;

class Arithmetic : public testing::Test {
 protected:
  Expr scalar(const char* name) { return source.scalar(source.add({.name = name, .type = ir::Type::i64})); }
  void output(const Expr& value) { code.add({Write{out, code.use(code.term(value))}}); }

  void strips(const Expr& origin, const std::function<void()>& write) {
    Loop loop{
        .begin = code.constant(0), .end = code.constant(9), .step = code.constant(1), .strips = Strips{}};
    loop.body = code.nest(Builder::Scope::strips, [&] {
      code.bind(origin, loop.counter = code.variable());
      write();
    });
    code.add({std::move(loop)});
  }

  /// With the registers named A, B, ... in the order in which they appear.
  std::string text() {
    const plan::Region region;
    const Machine machine = preset("imagine");
    Resources resources(region, source, machine);
    std::string printed = to_string(code.finish(), resources);
    std::smatch found;
    for (char name = 'A'; std::regex_search(printed, found, std::regex("\\br\\d+\\b")); ++name)
      printed = std::regex_replace(printed, std::regex("\\b" + found.str() + "\\b"), std::string(1, name));
    return "\n" + printed;
  }

  ir::Program source;
  Builder code{source};
  Expr i = scalar("i");
  Expr j = scalar("j");
  Expr m = scalar("m");
  Expr n = scalar("n");
  Expr out = scalar("out");
};

TEST_F(Arithmetic, FoldsBoundConstantsAndComputesNoValueTwice) {
  code.bind(m, code.constant(1));
  output((n * m + m) - wide(5));
  output((n - wide(4)) * (m + m));
  EXPECT_EQ(text(), R"(
A = n
B = add A, -4
out = B
C = multiply B, 2
out = C
)");
}

TEST_F(Arithmetic, LeavesEveryLoopThatDoesNotChangeIt) {
  strips(j, [&] { strips(i, [&] { output(j * (n + m) + i); }); });
  EXPECT_EQ(text(), R"(
A = n
B = m
C = add A, B
strips D from 0 to 9 by 1
  E = multiply D, C
  strips F from 0 to 9 by 1
    G = add E, F
    out = G
)");
}

TEST_F(Arithmetic, OfAnIfIsNotCountedOnAfterIt) {
  code.only_if(code.term(m), true, [&] { output(m * m); });
  output(m * m);
  EXPECT_EQ(text(), R"(
A = m
if A
  B = multiply A, A
  out = B
B = multiply A, A
out = B
)");
}

TEST_F(Arithmetic, DividesOnlyWhereTheSelectChoosesIt) {
  output(ir::select(ir::combine(ir::Op::less, wide(0), n), m / n, wide(7)));
  EXPECT_EQ(text(), R"(
A = n
B = less 0, A
if B
  C = m
  D = divide C, A
  E = select B, D, D
unless B
  E = select B, 7, 7
out = E
)");
}

TEST_F(Arithmetic, CannotDivideByZeroForBeingComputedEarly) {
  strips(i, [&] { code.only_if(code.term(i), true, [&] { output(wide(8) / n); }); });
  EXPECT_EQ(text(), R"(
A = n
B = equal A, 0
C = select B, 1, A
D = divide 8, C
strips E from 0 to 9 by 1
  if E
    out = D
)");
}

TEST_F(Arithmetic, ReadsAnElementAtEachUse) {
  const ir::VariableId array =
      source.add({.name = "a", .type = ir::Type::i64, .dimensions = {{wide(1), wide(9), wide(8)}}});
  const Expr first = ir::read(array, ir::Type::i64, {wide(1)});
  strips(i, [&] {
    output(first);
    output(first);
    output(ir::read(array, ir::Type::i64, {i + wide(1)}));
  });
  EXPECT_EQ(text(), R"(
strips A from 0 to 9 by 1
  B = a(1)
  out = B
  C = a(1)
  out = C
  i = A
  D = a(i+1)
  out = D
)");
}

TEST_F(Arithmetic, IsComputedAgainOnlyIfTheHostHasChangedItsInputs) {
  const ir::Block change = {{ir::Assign{n, wide(3)}}};
  output(m * m + n);
  code.run_on_host(change);
  output(m * m + n);
  EXPECT_EQ(text(), R"(
A = m
B = multiply A, A
C = n
D = add B, C
out = D
host line 0
C = n
D = add B, C
out = D
)");
}

}  // namespace
}  // namespace sf95c::stream
