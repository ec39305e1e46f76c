#pragma once

// Runs statements that use the library, over matrices that Eigen has too.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <utility>

#include "tests/outcome.h"

namespace sf95c {

using Matrix = Eigen::MatrixXd;

/// The parameter is the kind of the reals, which run on a machine of that width.
class LibraryRun : public testing::TestWithParam<int> {
 protected:
  double roundoff() const { return GetParam() == 4 ? 0x1p-24 : 0x1p-53; }

  /// Declares and fills an array. Its elements are eighths, so that sums of their products are exact.
  Matrix add(const std::string& name, int rows, int columns, bool is_vector = false) {
    const int seed = ++arrays_;
    declarations_ +=
        fmt::format("real(wp) :: {}({}{})\n", name, rows, is_vector ? "" : fmt::format(",{}", columns));
    statements_ += fmt::format("forall (i = 1:{}, j = 1:{}) {}(i{}) = (mod(i * j + {} * i, 17) - 8) / 8.0\n",
                               rows, columns, name, is_vector ? "" : ",j", seed);
    return Matrix::NullaryExpr(rows, columns, [seed](Eigen::Index i, Eigen::Index j) {
      return static_cast<double>((i + 1) * (j + 1 + seed) % 17 - 8) / 8;
    });
  }

  Matrix add_vector(const std::string& name, int length) { return add(name, length, 1, true); }

  /// Ends the program.
  Outcome run(const std::string& statements) {
    const std::string source = fmt::format(
        "use mathlib\ninteger, parameter :: wp = {}\nreal(wp), parameter :: zero = 0, one = 1\nreal(8), "
        "external :: ddot\n{}{}{}\nend\n",
        GetParam(), std::exchange(declarations_, {}), std::exchange(statements_, {}), statements);
    Outcome outcome = outcome_of(source, {.machine = GetParam() == 4 ? "imagine" : "ft64"});
    EXPECT_FALSE(outcome.says("error:")) << outcome.messages;
    return outcome;
  }

  /// The value of an expression after the statements.
  Matrix result(const std::string& statements, const std::string& expression, Eigen::Index rows,
                Eigen::Index columns) {
    std::istringstream output(run(fmt::format("{}\nprint '(es26.17e3)', {}", statements, expression)).output);
    Matrix values(rows, columns);
    for (double& each : values.reshaped()) output >> each;
    EXPECT_FALSE(output.fail()) << output.str().substr(0, 300);
    return values;
  }

  void expect(const std::string& statements, const std::string& expression, const Matrix& wanted,
              double tolerance = 0) {
    const Matrix found = result(statements, expression, wanted.rows(), wanted.cols());
    EXPECT_LE((found - wanted).lpNorm<Eigen::Infinity>(), tolerance)
        << statements << " for " << wanted.rows() << " x " << wanted.cols();
  }

  void expect_refusal(const std::string& statements, std::string_view message) {
    const std::string output = run(statements + "\nprint *, 'goes on'").output;
    EXPECT_NE(output.find(message), std::string::npos) << output;
    EXPECT_TRUE(output.ends_with("STOP 1\n")) << output;
  }

 private:
  std::string declarations_;
  std::string statements_;
  int arrays_ = 0;
};

}  // namespace sf95c
