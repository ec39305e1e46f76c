// The routines for sorted, ragged and sparse data, against the standard library and Eigen.

#include <algorithm>
#include <map>
#include <numeric>

#include "tests/mathlib/library_run.h"

namespace sf95c {
namespace {

using Irregular = LibraryRun;
INSTANTIATE_TEST_SUITE_P(Kinds, Irregular, testing::Values(4, 8));

constexpr std::array lengths = {0, 1, 13, 9001};

std::vector<double> list_of(const Matrix& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

Matrix vector_of(const std::vector<double>& list) {
  return Eigen::Map<const Matrix>(list.data(), std::ssize(list), 1);
}

std::string integers(const std::string& names, int length) {
  return fmt::format("block\ninteger, dimension({}) :: {}\n", length, names);
}

TEST_P(Irregular, SortIsStable) {
  for (const int n : lengths) {
    for (const bool has_integer_keys : {false, true}) {
      const Matrix keys = add_vector("x", n);
      add_vector("v", n);
      std::vector<double> order(n);
      std::iota(order.begin(), order.end(), 1);
      std::ranges::stable_sort(order, {}, [&](double place) { return keys(static_cast<int>(place) - 1); });
      const std::string call = has_integer_keys ? "k = nint(x * 2e8)\ncall sort(k, v)" : "call sort(x, v)";
      expect(integers("k", n) + "forall (i = 1:size(v)) v(i) = i\n" + call + "\nend block", "v",
             vector_of(order));
    }
  }
}

TEST_P(Irregular, SortOrdersEveryKindOfNumber) {
  add_vector("x", 8);
  const std::string output = run("x = [one, -huge(one), sqrt(-1 - abs(x(1))), tiny(one) / 4, -zero, 1 + "
                                 "epsilon(one), -one, zero]\n" +
                                 integers("k", 8) +
                                 "k = [(i, i = 1, 8)]\ncall sort(x, k)\nprint '(8i2)', k\n"
                                 "k = [huge(1), 0, -huge(1), -1, 65536, 255, -256, 1]\ncall sort(k)\nprint "
                                 "'(8(1x,i0))', k\nend block")
                                 .output;
  EXPECT_EQ(output, " 2 7 5 8 4 1 6 3\n -2147483647 -256 -1 0 1 255 65536 2147483647\n");
}

TEST_P(Irregular, SearchFindsTheFirstEntryThatIsNotLess) {
  for (const int entries : {0, 1, 8, 100, 3000}) {
    std::vector<double> table = list_of(add_vector("t", entries));
    std::ranges::sort(table);
    std::vector<double> places = list_of(1.5 * add_vector("x", 700));
    for (double& each : places)
      each = static_cast<double>(std::ranges::lower_bound(table, each) - table.begin() + 1);
    expect(integers("k", 700) + "call sort(t)\ncall search(t, 1.5_wp * x, k)\nx = k\nend block", "x",
           vector_of(places));
  }
}

TEST_P(Irregular, PrefixSumIncludesOrExcludes) {
  for (const int n : lengths) {
    for (const bool is_exclusive : {false, true}) {
      std::vector<double> sums = list_of(add_vector("x", n));
      is_exclusive ? std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), 0.0)
                   : std::inclusive_scan(sums.begin(), sums.end(), sums.begin());
      add_vector("s", n);
      expect(is_exclusive ? "call prefix_sum(x, s, exclusive=.true.)" : "call prefix_sum(x, s)", "s",
             vector_of(sums));
    }
  }
}

TEST_P(Irregular, ExpandRepeatsEachValue) {
  for (const int n : lengths) {
    std::vector<double> wanted;
    for (const double value : list_of(add_vector("x", n))) {
      for (int rank = 1; rank <= static_cast<int>(4 * value); ++rank) wanted.push_back(value + 10 * rank);
    }
    add_vector("y", 4 * n);
    expect(integers("ranks", 4 * n) +
               "call expand(x, int(4 * x), y, m, ranks)\ny(:m) = y(:m) + 10 * ranks(:m)\nend block",
           "y(:m)", vector_of(wanted));
  }
}

TEST_P(Irregular, ReduceByKeyGivesAResultForEachRun) {
  for (const int n : lengths) {
    for (const std::string operation : {"sum", "min", "max"}) {
      const Matrix values = add_vector("x", n);
      std::map<int, double> groups;
      for (int i = 1; i <= n; ++i) {
        const double value = values(i - 1);
        const auto [group, is_new] = groups.try_emplace(i * i / 40'000 + std::min(i, 9), value);
        double& sofar = group->second;
        if (!is_new)
          sofar = operation == "sum"                        ? sofar + value
                  : (operation == "min") == (value < sofar) ? value
                                                            : sofar;
      }
      std::vector<double> wanted;
      wanted.reserve(groups.size());
      for (const auto& [key, result] : groups) wanted.push_back(result + 64 * key);
      add_vector("y", n);
      expect(
          integers("k, d", n) +
              "forall (i = 1:size(k)) k(i) = i * i / 40000 + min(i, 9)\ncall reduce_by_key(k, x, d, y, m, '" +
              operation + "')\ny(:m) = y(:m) + 64 * d(:m)\nend block",
          "y(:m)", vector_of(wanted));
    }
  }
}

/// Statements that put the nonzero entries of `a` into first, column and value, and then make the call.
std::string with_sparse_rows(int rows, int columns, const std::string& call) {
  return fmt::format(
      "block\ninteger :: first({0} + 1), column({0} * {1})\nreal(wp) :: value({0} * {1})\nfirst(1) = 1\ndo i "
      "= 1, {0}\n"
      "first(i+1) = first(i) + count(a(i,:) /= 0)\n"
      "column(first(i):first(i+1)-1) = pack([(j, j = 1, {1})], a(i,:) /= 0)\n"
      "value(first(i):first(i+1)-1) = pack(a(i,:), a(i,:) /= 0)\nend do\n{2}\nend block",
      rows, columns, call);
}

TEST_P(Irregular, SpmvMultiplies) {
  for (const auto& [rows, columns] : {std::pair(0, 3), {1, 1}, {150, 90}}) {
    const Matrix a = add("a", rows, columns).unaryExpr([](double each) { return each > 0.3 ? each : 0; });
    const Matrix x = add_vector("x", columns);
    add_vector("y", rows);
    expect(
        "where (a <= 0.3) a = 0\n" + with_sparse_rows(rows, columns, "call spmv(first, column, value, x, y)"),
        "y", a * x);
  }
}

TEST_P(Irregular, CgSolvesWithinItsTolerance) {
  constexpr int n = 120;
  add("a", n, n);
  const Matrix b = add_vector("b", n);
  add_vector("x", n);
  const std::string matrix =
      "forall (i = 1:120, j = 1:120) a(i,j) = merge(30, merge(-1, 0, mod(abs(i - j), 7) == 1), i == j)\n";
  const std::string call =
      "m = 100\ncall cg(first, column, value, b, x, 100 * epsilon(one), m)\nif (m > 60) x = 0";
  expect(matrix + "forall (i = 1:120) a(i,i) = 40\n" + with_sparse_rows(n, n, call), "matmul(a, x)", b,
         4000 * roundoff());
}

TEST_P(Irregular, SizesThatDisagreeAreRefused) {
  add_vector("x", 5);
  add_vector("v", 4);
  expect_refusal("call sort(x, v)", "sort: values must have 5 elements, but it has 4");
  add_vector("x", 2);
  add_vector("v", 4);
  expect_refusal("call expand(x, [2, 3], v, m)",
                 "expand: copies must have at least 5 elements, but it has 4");
}

TEST(LibraryNames, GiveWayToAProgramsOwn) {
  const std::string own = "module own\ninteger :: expand = 4\nend module\nsubroutine sort(k)\nk = 3\nend\n";
  const std::string user =
      "use mathlib\nuse own\nreal :: search(2)\ncg = 1\nsearch = 2\ncall sort(k)\nprint '(2f4.1,2i2)', cg, "
      "search(2), k, expand\nend\n";
  const Outcome outcome = outcome_of(own + user);
  EXPECT_EQ(outcome.output, " 1.0 2.0 3 4\n") << outcome.messages;
}

}  // namespace
}  // namespace sf95c
