// The module's routines against Eigen and against physics, at sizes 0, 1, primes and beyond the SRF.

#include <Eigen/LU>
#include <numbers>

#include "tests/mathlib/library_run.h"

namespace sf95c {
namespace {

using Mathlib = LibraryRun;
INSTANTIATE_TEST_SUITE_P(Kinds, Mathlib, testing::Values(4, 8));

constexpr std::array<std::array<int, 2>, 6> shapes = {{{0, 0}, {0, 5}, {1, 1}, {2, 7}, {53, 31}, {211, 193}}};

TEST_P(Mathlib, GemmMultiplies) {
  for (const auto& [m, n, k] :
       {std::array{0, 3, 2}, {3, 2, 0}, {1, 1, 1}, {37, 1, 53}, {41, 29, 13}, {211, 67, 181}}) {
    const Matrix a = add("a", m, k);
    const Matrix b = add("b", k, n);
    expect("call gemm(2 * one, a, b, -one, c)", "c", 2 * a * b - add("c", m, n));
  }
}

TEST_P(Mathlib, GemmTransposesByLogicalsOrLetters) {
  const std::array<std::tuple<std::string, bool, bool>, 6> calls = {{{".true.", true, false},
                                                                     {"transb=.true.", false, true},
                                                                     {".true., .true.", true, true},
                                                                     {"'t'", true, false},
                                                                     {"transb='C'", false, true},
                                                                     {"'N', 'T'", false, true}}};
  for (const auto& [arguments, turns_a, turns_b] : calls) {
    const Matrix a = turns_a ? Matrix(add("a", 23, 37).transpose()) : add("a", 37, 23);
    const Matrix b = turns_b ? Matrix(add("b", 19, 23).transpose()) : add("b", 23, 19);
    expect("call gemm(one, a, b, one, c, " + arguments + ")", "c", a * b + add("c", 37, 19));
  }
}

TEST_P(Mathlib, GemmDoesNotReadWhatAZeroMultiplies) {
  const std::string poison = " = sqrt(-1 - abs(b(1,1)))\n";
  const Matrix a = add("a", 40, 40);
  const Matrix b = add("b", 40, 40);
  add("c", 40, 40);
  expect("c" + poison + "call gemm(one, a, b, zero, c)", "c", a * b);
  add("a", 40, 40);
  add("b", 40, 40);
  expect("a" + poison + "call gemm(zero, a, b, -one, c)", "c", -add("c", 40, 40));
}

TEST_P(Mathlib, GemmIsInlinedWithOneArrayForBothFactors) {
  const std::string gram = "call gemm(one, a, a, zero, c, transa=.true.)";
  const Matrix a = add("a", 50, 30);
  add("c", 30, 30);
  expect(gram, "c", a.transpose() * a);
  add("a", 50, 30);
  add("c", 30, 30);
  EXPECT_TRUE(run(gram).says("mathlib_gemm is inlined here"));
}

TEST_P(Mathlib, RoutinesTakeSections) {
  const Matrix a = add("a", 60, 50);
  Matrix c = add("c", 60, 50);
  c.block(1, 2, 30, 20) =
      Matrix(a(Eigen::seq(0, 58, 2), Eigen::seq(0, 9))) * Matrix(a(Eigen::seq(9, 0, -1), Eigen::seq(4, 23)));
  expect("call gemm(one, a(::2,:10), a(10:1:-1,5:24), zero, c(2:31,3:22))", "c", c);
}

TEST_P(Mathlib, TranspTransposes) {
  for (const auto& [m, n] : shapes) {
    add("b", n, m);
    expect("call transp(a, b)", "b", add("a", m, n).transpose());
  }
}

TEST_P(Mathlib, JacobiFindsWhatEliminationDoes) {
  for (const int n : {0, 1, 53, 211}) {
    Matrix a = add("a", n, n);
    a.diagonal().setConstant(2.0 * n);
    const Matrix b = add_vector("b", n);
    add_vector("x", n);
    expect(
        fmt::format("forall (i = 1:{0}) a(i,i) = 2 * {0}\ncall jacobi(a, b, x, 200, epsilon(one) / 1000)", n),
        "x", n > 0 ? Matrix(a.partialPivLu().solve(b)) : b, 2 * roundoff());
  }
}

TEST_P(Mathlib, JacobiCountsItsSteps) {
  const auto steps = [&](const std::string& diagonal, const std::string& limits) {
    add("a", 2, 2);
    add_vector("b", 2);
    add_vector("x", 2);
    return result("a = 1\nb = 1\nx = 0\nforall (i = 1:2) a(i,i) = " + diagonal + "\ncall jacobi(a, b, x, " +
                      limits + ", k)",
                  "real(k)", 1, 1)(0, 0);
  };
  EXPECT_EQ(steps("2", "50, one / 1024"), 10);  // each halves the change, from 1/2
  EXPECT_EQ(steps("2", "4, one / 1024"), 4);
  EXPECT_EQ(steps("2", "0, one"), 0);
  EXPECT_EQ(steps("1e-9", "90, one / 1024"), 90);  // it diverges, and overflows
}

TEST_P(Mathlib, LaplaceAverages) {
  for (const auto& [m, n] : shapes) {
    Matrix u = add("u", m, n);
    for (int sweep = 0; sweep < 7 && std::min(m, n) > 2; ++sweep) {
      const auto inner = [&, rows = m - 2, columns = n - 2](int i, int j) {
        return u.block(1 + i, 1 + j, rows, columns);
      };
      inner(0, 0) = Matrix((inner(-1, 0) + inner(1, 0) + inner(0, -1) + inner(0, 1)) / 4);
    }
    expect("call laplace(u, 7)", "u", u);
  }
}

TEST_P(Mathlib, LaplaceConvergesToAHarmonicFunction) {
  add("u", 23, 19);
  const Matrix harmonic = Matrix::NullaryExpr(
      23, 19, [](Eigen::Index i, Eigen::Index j) { return static_cast<double>(i * i - j * j + i * j); });
  expect("forall (i = 0:22, j = 0:18) u(i+1,j+1) = i*i - j*j + i*j\nu(2:22,2:18) = 0\ncall laplace(u, 3000)",
         "u", harmonic, 1e5 * roundoff());
}

TEST_P(Mathlib, SwimConservesMass) {
  for (const auto& [m, n] : shapes) {
    add("u", m, n);
    add("v", m, n);
    const Matrix before = 100 + 4 * add("p", m, n).array();
    const Matrix after = result("p = 100 + 4 * p\ncall swim(u, v, p, 6, one, 50 * one, 70 * one)", "p", m, n);
    EXPECT_NEAR((after - before).sum(), 0, 4 * roundoff() * before.sum());
    EXPECT_EQ((after - before).lpNorm<Eigen::Infinity>() > 0.5, m * n > 1);
  }
}

/// A low standing wave has the period of one that travels at the square root of p, and is upside down after
/// half.
TEST_P(Mathlib, SwimCarriesWavesAtTheSpeedOfShallowWater) {
  for (const bool is_along_x : {true, false}) {
    const int m = is_along_x ? 40 : 3;
    const int n = is_along_x ? 3 : 40;
    for (const char* name : {"u", "v", "p"}) add(name, m, n);
    const Matrix wanted = Matrix::NullaryExpr(m, n, [&](Eigen::Index i, Eigen::Index j) {
      return 100 - 0.1 * std::cos(static_cast<double>((is_along_x ? i : j) + 1) * std::numbers::pi / 20);
    });
    expect(fmt::format("u = 0\nv = 0\nforall (i = 1:{}, j = 1:{}) p(i,j) = 100 + 0.1 * cos({} * acos(-one) / "
                       "20)\ncall swim(u, v, p, 100, one, {} * one, {} * one)",
                       m, n, is_along_x ? "i" : "j", is_along_x ? 50 : 900, is_along_x ? 900 : 50),
           "p", wanted, 0.002);
  }
}

TEST_P(Mathlib, WrongArgumentsStopTheProgram) {
  const std::array<std::pair<std::string, std::string_view>, 6> cases = {
      {{"call gemm(one, a, a, zero, c)", "a is 4 x 3, b is 4 x 3 and c is 4 x 4"},
       {"call gemm(one, a, a, zero, c, 'N', 'x')", "must be 'N', 'T' or 'C', not 'x'"},
       {"call transp(a, c)", "a is 4 x 3, so b must be 3 x 4, but it is 4 x 4"},
       {"call jacobi(a, c(:,1), c(:,2), 5, one)", "a is 4 x 3, b has 4 elements and x 4"},
       {"c = 0\ncall jacobi(c, a(:,1), a(:,2), 5, one)", "a zero on its diagonal"},
       {"call swim(c(:,:2), c(:,3:), a, 1, one, one, one)", "they are 4 x 2, 4 x 2 and 4 x 3"}}};
  for (const auto& [call, message] : cases) {
    add("a", 4, 3);
    add("c", 4, 4);
    expect_refusal(call, message);
  }
}

TEST_P(Mathlib, ItsLoopsFuseWithTheCallersAndStandAtTheCall) {
  for (const char* name : {"a", "b"}) add(name, 300, 300);
  const Outcome outcome = run("call transp(a, b)\nb = b + 1\nprint *, b(1,1)");
  EXPECT_TRUE(outcome.says("mathlib_transp is inlined here"));
  EXPECT_TRUE(outcome.says("is fused with"));
  EXPECT_FALSE(outcome.says("<mathlib>"));
}

}  // namespace
}  // namespace sf95c
