// With a host that is slow to send instructions, each kind of loop must stay there until it is large enough
// to pay. Only the run knows the sizes.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/outcome.h"

namespace sf95c {
namespace {

struct LoopKind {
  const char* name;
  const char* loop;  ///< One statement, which is inside `do t = 1, steps`.
};

/// The tests' input is 200.
Outcome run_with_slow_host(const LoopKind& kind, int size, int price, bool is_on_host = false) {
  const std::string source = fmt::format(R"(
integer, allocatable :: a(:,:), b(:,:), x(:), y(:), first(:)
integer t, s, steps
read *, m
n = m + ({})
steps = m / 50
allocate (a(n,n), b(n,n), x(n*n), y(n*n), first(n+1))
!$sf95 host
do j = 1, n
  do i = 1, n
    a(i,j) = i; b(i,j) = j; x(i+n*j-n) = iand(i * j, 7) + 1; y(i+n*j-n) = 0
  end do
  first(j) = n * j - n + 1; first(j+1) = n * j + 1
end do
call system_clock(i)
{}
do t = 1, steps
{}
end do
print *, a(2,2), b(2,2), y(2)
end
)",
                                         size - 200, is_on_host ? "!$sf95 host" : "", kind.loop);
  const std::string value = std::to_string(price);
  return outcome_of(source, {{"versions"}, {{"host.cycles_per_instruction", value}}});
}

class SlowHost : public testing::TestWithParam<LoopKind> {};

TEST_P(SlowHost, IsNeverMuchSlowerThanWithoutStreams) {
  constexpr double for_guards = 2000;  // a tenth of one stream instruction
  for (const int size : {10, 40}) {
    const Outcome host = run_with_slow_host(GetParam(), size, 1, true);
    ASSERT_NE(host.output, "") << host.messages;
    for (const int price : {20'000, 1'000'000}) {
      const Outcome outcome = run_with_slow_host(GetParam(), size, price);
      EXPECT_EQ(outcome.output, host.output);
      EXPECT_LT(static_cast<double>(outcome.cycles()), 1.05 * static_cast<double>(host.cycles()) + for_guards)
          << "size " << size << ", price " << price;
    }
  }
}

TEST_P(SlowHost, StillStreamsWhatPays) {
  EXPECT_GT(run_with_slow_host(GetParam(), 80, 300).words(), 0);
}

INSTANTIATE_TEST_SUITE_P(
    Mappers, SlowHost,
    testing::Values(
        LoopKind{"rows", "b(2:,:) = b(2:,:) + a(:n-1,:) * t"},
        LoopKind{"edges",
                 "a(1,:) = t; a(n,:) = a(2,:)\nb(2:n-1,:) = a(:n-2,:) + a(3:,:)\nif (b(2,2) > 9) exit"},
        LoopKind{"transposition", "b = b + transpose(a) * t"},
        LoopKind{"time_tile",
                 "b(2:n-1,2:n-1) = a(:n-2,2:n-1) + a(2:n-1,3:)\na(2:n-1,2:n-1) = b(2:n-1,2:n-1)"},
        LoopKind{"wavefront", "do j = 2, n; do i = 2, n; a(i,j) = ieor(a(i-1,j), a(i,j-1)); end do; end do"},
        LoopKind{"expansion", "do j = 1, n\ns = sum(a(:,j))\nb(:,j) = ieor(b(:,j), s)\nend do"},
        LoopKind{
            "ragged",
            "do j = 1, n; s = 0; do i = first(j), first(j+1) - 1; s = s + x(i); end do; y(j) = s; end do"},
        LoopKind{"updates", "do i = 1, n * n; y(x(i)) = y(x(i)) + 1; y(x(i)+1) = y(x(i)+1) + i; end do"}),
    [](const testing::TestParamInfo<LoopKind>& each) { return each.param.name; });

void expect_no_slower_than_baselines(const std::string& source, bool strict_fp = false) {
  const auto cycles = [&](const driver::CompileOptions& options) {
    const Outcome outcome = outcome_of(source, {.options = options});
    EXPECT_NE(outcome.output, "") << outcome.messages;
    return static_cast<double>(outcome.cycles());
  };
  driver::CompileOptions usual;
  usual.strict_fp = strict_fp;
  driver::CompileOptions direct = usual;
  driver::CompileOptions host = usual;
  direct.direct = host.host_only = true;
  EXPECT_LT(cycles(usual), 1.05 * std::min(cycles(direct), cycles(host))) << source;
}

TEST(Baselines, TinySizesPayForOneTest) {
  for (const int size : {3, 5, 8}) {
    expect_no_slower_than_baselines(fmt::format(R"(real, allocatable :: a(:,:)
read *, n
n = n - {}
allocate (a(n,n))
a = 1
do k = 1, n - 1
  a(k+1:,k) = a(k+1:,k) / (2 + a(k,k))
  do j = k + 1, n; do i = k + 1, n; a(i,j) = a(i,j) - a(i,k) * a(k,j); end do; end do
end do
print *, a(n,n)
end
)",
                                                200 - size));
  }
}

TEST(Baselines, NoRewriteSlowsLoopsThatTheClustersCannotTake) {
  const std::string sums = R"(real(8) a(60,60), y(60), s
a = 1
do j = 1, 60; s = 0; do i = 1, 60; s = s + a(i,j); end do; y(j) = 2 * s; end do
print *, y(2)
end
)";
  expect_no_slower_than_baselines(sums);
  const std::string periodic = R"(real a(130,130), b(130,130)
a = 1
do k = 1, 8
  e = 0
  do j = 1, 130; do i = 1, 130
    b(i,j) = a(modulo(i,130)+1,j) + a(i,modulo(j,130)+1)
    e = max(e, b(i,j))
  end do; end do
  a = b
end do
print *, e
end
)";
  EXPECT_TRUE(outcome_of(periodic).says("ghost zones"));
  expect_no_slower_than_baselines(periodic, true);
}

TEST(Baselines, AShortLoopThatRunsOftenIsStreamed) {
  expect_no_slower_than_baselines(R"(real t(40,30,24), a(24), b(24), c(24), q(24)
t = 280
do j = 1, 30; do i = 1, 40
  do k = 1, 24
    d = 0.3 + 0.001 * t(i,j,k)
    a(k) = -d; c(k) = -d; b(k) = 1 + 2 * d; q(k) = t(i,j,k)
  end do
  if (b(1) == 0) print *, a, b, c, q
end do; end do
print *, a(1)
end
)");
}

}  // namespace
}  // namespace sf95c
