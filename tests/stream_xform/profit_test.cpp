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

}  // namespace
}  // namespace sf95c
