// The time model and the strategies, against the simulator.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/outcome.h"

namespace sf95c {
namespace {

const std::string declarations = "parameter (n = 230)\nreal a(n,n), b(n,n), v(n*n), w(n*n)\n";
const std::vector<std::string> loops = {
    "w = 2 * v + w",
    "w = sqrt(v) / (1 + v * v)",
    "b = transpose(a)",
    "do k = 1, 3; b(2:n-1,2:) = a(:n-2,2:) + a(3:,2:) + a(2:n-1,:n-1); a(2:n-1,2:) = b(2:n-1,2:); end do",
    "do k = 1, 40; w(:k*100) = w(:k*100) + v(k); end do",
};

Outcome run(const std::string& loop, Setting setting) {
  return outcome_of(declarations + loop + "\nend\n", std::move(setting));
}

double error_of(const Outcome& outcome) {
  return static_cast<double>(outcome.regions.at(0).predicted_cycles.value_or(0)) /
             static_cast<double>(outcome.counted.regions.at(0).cycles()) -
         1;
}

TEST(TimeModel, PredictsTheChosenAndForcedSizesOnSeveralMachines) {
  const std::vector<Setting> machines = {{},
                                         {.machine = "imagine-500"},
                                         {.machine = "ft64"},
                                         {.overrides = {{"memory.address_generators", "1"}}}};
  for (Setting setting : machines) {
    for (const std::string& loop : loops) {
      setting.options.strip_size.reset();
      EXPECT_NEAR(error_of(run(loop, setting)), 0, 0.08) << loop << " on " << setting.machine;
      for (const int size : {256, 2048}) {
        setting.options.strip_size = size;
        EXPECT_NEAR(error_of(run(loop, setting)), 0, 0.15)
            << loop << " at " << size << " on " << setting.machine;
      }
    }
  }
}

TEST(TimeModel, CountsEveryRunOfARegionOrNone) {
  EXPECT_NEAR(error_of(run("do k = 1, 9; w = w + v; print *, k; end do", {})), 0, 0.08);
  EXPECT_FALSE(
      run("read *, m\ndo k = 1, m/100; w = w + v; print *, k; end do", {}).regions.at(0).predicted_cycles);
}

TEST(Strategies, AreAllNearTheBestOfASweep) {
  for (const std::string& loop : loops) {
    Setting setting;
    Cycles best = std::numeric_limits<Cycles>::max();
    for (int size = 256; size <= 16384; size *= 2) {
      setting.options.strip_size = size;
      best = std::min(best, run(loop, setting).cycles());
    }
    setting.options.strip_size.reset();
    for (const std::string_view name : strips::strategy_names()) {
      setting.options.strategy = strips::strategy_named(name);
      EXPECT_LT(run(loop, setting).cycles(), (name == "optimal" ? 1.05 : 1.2) * best) << name << ": " << loop;
    }
  }
}

TEST(Strategies, OptimalWithResidentsIsNearTheBestForcedSize) {
  const std::string plate =
      "real u(100,100), v(100,100)\nu = 0\ndo k = 1, 30\n"
      "v(2:99,2:99) = (u(:98,2:99) + u(3:,2:99) + u(2:99,:98) + u(2:99,3:)) / 4\n"
      "change = maxval(abs(v(2:99,2:99) - u(2:99,2:99)))\nu(2:99,2:99) = v(2:99,2:99)\n"
      "if (change < 0) exit\nend do\nprint *, u(5,5)\nend\n";
  Cycles with_less_room = std::numeric_limits<Cycles>::max() / 2;
  for (const char* room : {"32KiB", "64KiB", "128KiB", "512KiB"}) {
    Setting setting{.overrides = {{"srf.size", room}}};
    const Cycles chosen = outcome_of(plate, setting).cycles();
    EXPECT_LT(chosen, 1.05 * with_less_room) << room;
    with_less_room = std::min(with_less_room, chosen);
    for (const int size : {512, 1024, 4096}) {
      setting.options.strip_size = size;
      EXPECT_LT(chosen, 1.05 * outcome_of(plate, setting).cycles()) << room << " at " << size;
    }
  }
}

/// The closed form prices several register tiles of this product alike, though their transfers differ.
TEST(Strategies, TheTimelineOrdersNearTies) {
  const std::string product =
      "real a(701,150), c(150,150)\ndo j = 1, 150\ndo i = 1, 150\nc(i,j) = dot_product(a(:,i), a(:,j))\n"
      "end do\nend do\nprint *, c(77,3)\nend\n";
  Setting setting{
      .overrides = {{"clusters.count", "4"}, {"srf.size", "32KiB"}, {"memory.address_generators", "3"}}};
  const Cycles chosen = outcome_of(product, setting).cycles();
  setting.options.strip_size = 8192;
  EXPECT_LT(chosen, 1.05 * outcome_of(product, setting).cycles());
}

TEST(Strategies, ModelGrowsWithTheRootOfTheLoopAndLongStreamDoesNot) {
  const auto size_for = [](int length, strips::Strategy strategy) {
    Setting setting{.overrides = {{"srf.size", "4MiB"}}, .machine = "imagine-500"};
    setting.options.strategy = strategy;
    return static_cast<double>(
        outcome_of("real v(" + std::to_string(length) + ")\nv = sqrt(v)\nend\n", setting).first_loop().size);
  };
  EXPECT_NEAR(size_for(1'600'000, strips::Strategy::model) / size_for(100'000, strips::Strategy::model), 4,
              0.4);
  EXPECT_NEAR(
      size_for(1'600'000, strips::Strategy::long_stream) / size_for(100'000, strips::Strategy::long_stream),
      1, 0.1);
}

TEST(Strategies, OverlapHidesTransfersBehindKernels) {
  const std::string loop = "w = sqrt(v)";
  EXPECT_LT(run(loop, {}).cycles(), 0.75 * run(loop, {{"overlap"}}).cycles());
}

}  // namespace
}  // namespace sf95c
