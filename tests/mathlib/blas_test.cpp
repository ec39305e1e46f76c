// The BLAS routines that a program need not define, against Eigen.

#include "tests/mathlib/library_run.h"

namespace sf95c {
namespace {

class Blas : public LibraryRun {
 protected:
  /// With the routine's letter in place of each ?.
  std::string named(std::string text) const {
    std::ranges::replace(text, '?', GetParam() == 4 ? 's' : 'd');
    return text;
  }
};
INSTANTIATE_TEST_SUITE_P(Kinds, Blas, testing::Values(4, 8));

/// The elements that an increment picks; a negative one starts at the far end.
auto every(int increment, int count) {
  return Eigen::seqN(increment < 0 ? (1 - count) * increment : 0, count, increment);
}

TEST_P(Blas, GemmTakesLeadingDimensions) {
  for (const std::string letters : {"'N', 'n'", "'T', 'N'", "'n', 'c'", "'t', 'T'"}) {
    Matrix a = add("a", 47, 47).block(1, 2, 43, 43);
    Matrix b = add("b", 45, 45);
    Matrix c = add("c", 50, 40);
    if (std::tolower(letters[1]) != 'n') a.transposeInPlace();
    if (std::tolower(letters[6]) != 'n') b.transposeInPlace();
    c.topLeftCorner(41, 29) = 2 * a.topLeftCorner(41, 37) * b.topLeftCorner(37, 29) - c.topLeftCorner(41, 29);
    expect(named("call ?gemm(" + letters + ", 41, 29, 37, 2 * one, a(2,3), 47, b, 45, -one, c, 50)"), "c", c);
  }
}

TEST_P(Blas, GemvTakesIncrements) {
  for (const auto& [m, n, step_x, step_y] : {std::array{1, 1, 1, 1}, {53, 31, -2, 3}, {211, 193, 1, -1}}) {
    for (const bool turns : {false, true}) {
      Matrix a = add("a", m + 2, n).topRows(m);
      if (turns) a.transposeInPlace();
      const Eigen::VectorXd x = add_vector("x", 220);
      Eigen::VectorXd y = add_vector("y", 220);
      const auto sums = every(step_y, static_cast<int>(a.rows()));
      y(sums) = 2 * a * Matrix(x(every(step_x, static_cast<int>(a.cols())))) - y(sums);
      expect(named(fmt::format("call ?gemv('{}', {}, {}, 2 * one, a, {}, x, {}, -one, y, {})",
                               turns ? 'T' : 'N', m, n, m + 2, step_x, step_y)),
             "y", y);
    }
  }
}

TEST_P(Blas, VectorRoutinesTakeIncrements) {
  for (const auto& [n, step_x, step_y] :
       {std::array{0, 1, 1}, {1, 1, 1}, {997, -2, 3}, {997, 0, -1}, {40009, 1, 1}}) {
    const int length = std::max(n * step_y, n + 2000);
    Eigen::VectorXd x = add_vector("x", length);
    Eigen::VectorXd y = add_vector("y", length);
    y(every(step_y, n)) += 2 * x(every(step_x, n));
    const double dot = x(every(step_x, n)).dot(y(every(step_y, n)));
    if (step_y > 0) y(every(step_y, n)) *= -1;
    y(length - 1) = dot;
    expect(named(fmt::format("call ?axpy({0}, 2 * one, x, {1}, y, {2})\ny({3}) = ?dot({0}, x, {1}, y, "
                             "{2})\ncall ?scal({0}, -one, y, {2})",
                             n, step_x, step_y, length)),
           "y", y);
  }
}

TEST_P(Blas, ZerosAreAsInTheReference) {
  const auto expect_all = [&](const std::string& call, const std::string& value) {
    add("a", 2, 2);
    add("c", 2, 2);
    EXPECT_EQ(run(named("a = 0\nc = 3\n" + call + "\nprint '(2f5.1)', c(:,1)")).output, value + value + "\n")
        << call;
  };
  expect_all("call ?gemm('N', 'N', 2, 2, 2, -one, a, 2, a, 2, zero, c, 2)", "  0.0");
  expect_all("call gemm(-one, a, a, zero, c)", "  0.0");
  expect_all("call ?gemv('N', 2, 2, -one, a, 2, a, 1, zero, c, 1)", "  0.0");
  expect_all("call ?gemm('N', 'N', 2, 2, 0, one / a(1,1), a, 2, a, 2, 2 * one, c, 2)", "  6.0");
  expect_all("call ?gemm('T', 'N', 2, 2, 0, -one / a(1,1), a, 2, a, 2, zero, c, 2)", "  0.0");
  expect_all("c = 0\ncall ?gemm('N', 'N', 2, 2, 2, zero, a, 2, a, 2, -one, c, 2)", " -0.0");
}

TEST_P(Blas, AnInvalidArgumentIsNamedByItsNumber) {
  add("a", 4, 4);
  add("c", 4, 4);
  expect_refusal(named("call ?gemm('N', 'N', 4, 4, 4, one, a, 3, a, 4, zero, c, 4)"),
                 "GEMM: argument 8 is not valid");
  add("a", 4, 4);
  add("c", 4, 4);
  expect_refusal(named("call ?gemv('N', 4, 4, one, a, 4, a, 0, zero, c, 1)"),
                 "GEMV: argument 8 is not valid");
}

TEST(OwnBlas, WhatTheProgramDefinesComesFirst) {
  EXPECT_EQ(outcome_of("real x(2), y(2)\nx = 1\ncall sscal(2, 5.0, x, 1)\ncall sgemv('X', 1, 1, 1.0, x, 1, "
                       "x, 1, 0.0, y, 1)\n"
                       "print '(f3.1)', sdot(2, x, 1, x, 1)\nend\n"
                       "subroutine sscal(n, alpha, x, incx)\nreal x(*)\nx(1) = 2\nend\n"
                       "subroutine xerbla(name, info)\ncharacter(*) name\nprint '(a,i1)', name, info\nend\n")
                .output,
            "SGEMV 1\n5.0\n");
}

}  // namespace
}  // namespace sf95c
