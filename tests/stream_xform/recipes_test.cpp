#include "stream_xform/body/recipes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

Expr value_of(const plan::Recipe& recipe, const std::vector<Expr>& arguments) {
  using Word = std::pair<Type, isa::Bits>;
  const auto word_of = [](const Expr& constant) { return Word(constant.type(), constant.bits()); };
  const auto apply = [](Op op, std::vector<Word> x) {
    const Type type = x[op == Op::select ? 1 : 0].first;
    return Word(isa::result_type(op, type),
                isa::evaluate(op, type, x[0].second, x[x.size() / 2].second, x.back().second));
  };
  std::vector<Word> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), word_of);
  const Word result = plan::follow(recipe, words, word_of, apply);
  return ir::constant(result.first, result.second);
}

TEST(Division, ByAConstantIsExact) {
  std::mt19937_64 random(1);
  for (const Type type : {Type::i32, Type::i64}) {
    const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> (type == Type::i32 ? 32 : 0);
    std::vector<std::int64_t> divisors = {1, -1, 2, -8, 3, -3, 7, 641, 1000003, most / 2, most / 2 + 1};
    for (int i = 0; i < 100; ++i)
      divisors.push_back(static_cast<std::int64_t>(random() % (most / 2) >> i % 28) + 1);
    for (const std::int64_t divisor : divisors) {
      std::vector<std::int64_t> dividends = {0, most, -most, most / divisor * divisor,
                                             most / divisor * divisor - 1};
      if (divisor != -1) dividends.push_back(-most - 1);
      for (int i = 0; i < 40; ++i)
        dividends.push_back(ir::constant(type, random() >> i % 3 * 25).integer().value());
      for (const Op op : {Op::divide, Op::remainder}) {
        const plan::Recipe recipe = division_recipe(op, ir::integer(divisor, type));
        for (const std::int64_t dividend : dividends) {
          ASSERT_EQ(value_of(recipe, {ir::integer(dividend, type)}).integer(),
                    op == Op::divide ? dividend / divisor : dividend % divisor)
              << dividend << " " << name_of(op) << " " << divisor;
        }
      }
    }
  }
}

/// The reference is long double, whose own error is a two-thousandth of an ulp.
template <class Real>
class Functions : public testing::Test {
 protected:
  using Limits = std::numeric_limits<Real>;
  static constexpr Type type = sizeof(Real) == 4 ? Type::f32 : Type::f64;
  static constexpr int samples = 4000;

  static std::vector<Real> special_values() {
    std::vector<Real> values;
    for (const Real each : {Real{0}, Limits::denorm_min(), Limits::min(), Real{0.5}, Real{0.75}, Real{1},
                            Real{2}, Real{3}, Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
      values.insert(values.end(), {each, -each});
    }
    return values;
  }

  Real any() { return static_cast<Real>(isa::real_value(type, isa::normalise(type, random()))); }
  Real between(long double low, long double high) {
    return static_cast<Real>(std::uniform_real_distribution(low, high)(random));
  }

  void check(Op op, long double exact, const std::vector<Real>& arguments) {
    const auto [recipe, is_new] = recipes.try_emplace(op);
    if (is_new) recipe->second = function_recipe(op, type);
    std::vector<Expr> constants;
    constants.reserve(arguments.size());
    for (const Real each : arguments) constants.push_back(ir::real(each, type));
    const auto found = static_cast<Real>(isa::real_value(type, value_of(recipe->second, constants).bits()));
    const auto rounded = static_cast<Real>(exact);
    const bool is_exact = std::isnan(rounded)
                              ? std::isnan(found)
                              : found == rounded && std::signbit(found) == std::signbit(rounded);
    const long double ulp =
        std::ldexp(1.0L, std::max(std::ilogb(exact), Limits::min_exponent - 1) - Limits::digits + 1);
    const long double error = is_exact ? 0 : exact == 0 ? HUGE_VALL : std::abs(found - exact) / ulp;
    if (error <= 2) return;
    if (++failures < 5)
      ADD_FAILURE() << name_of(op) << std::hexfloat << " of " << arguments.front() << ", " << arguments.back()
                    << " gives " << found << " for " << rounded;
  }

  void check_all(Op op, long double (*exact)(long double), const std::function<Real()>& telling) {
    std::vector<Real> values = special_values();
    for (int i = 0; i < samples; ++i) values.insert(values.end(), {any(), telling(), between(-2, 2)});
    for (const Real x : values) check(op, exact(x), {x});
  }

  std::mt19937_64 random{1};
  std::map<Op, plan::Recipe> recipes;
  int failures = 0;
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Functions, Reals);

TYPED_TEST(Functions, ExpIsWithinTwoUlp) {
  const double range = TestFixture::Limits::max_exponent * 0.85;
  this->check_all(Op::exp, expl, [&] { return this->between(-range, range); });
}

TYPED_TEST(Functions, LogIsWithinTwoUlp) {
  this->check_all(Op::log, logl, [&] { return this->between(0.99, 1.01); });
}

TYPED_TEST(Functions, SinAndCosAreWithinTwoUlpEvenNearTheirZeros) {
  const auto near_a_zero = [&] {
    return static_cast<TypeParam>(std::round(this->between(0, 1e6)) * std::numbers::pi_v<long double> / 2);
  };
  this->check_all(Op::sin, sinl, near_a_zero);
  this->check_all(Op::cos, cosl, near_a_zero);
}

TYPED_TEST(Functions, HypotIsWithinTwoUlpAtAnyScale) {
  const auto check = [&](TypeParam x, TypeParam y) { this->check(Op::hypot, hypotl(x, y), {x, y}); };
  for (const TypeParam x : this->special_values()) {
    for (const TypeParam y : this->special_values()) check(x, y);
  }
  for (int i = 0; i < TestFixture::samples; ++i) {
    const TypeParam x = this->any();
    check(x, this->any());
    check(x, x * this->between(-2, 2));
  }
}

TYPED_TEST(Functions, PowerIsWithinTwoUlpEvenNearOverflow) {
  const auto check = [&](TypeParam x, TypeParam y) { this->check(Op::power, powl(x, y), {x, y}); };
  for (const TypeParam x : this->special_values()) {
    for (const TypeParam y : this->special_values()) check(x, y);
  }
  const double range = TestFixture::Limits::max_exponent * 0.69;
  for (int i = 0; i < TestFixture::samples; ++i) {
    check(this->any(), this->any());
    check(this->between(-9, 9), std::round(this->between(-30, 30)));
    for (const TypeParam x : {this->between(0.5, 2), std::abs(this->any())})
      check(x, this->between(-range, range) / std::log(x));
  }
}

}  // namespace
}  // namespace sf95c::xform
