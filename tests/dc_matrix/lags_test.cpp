#include "dc_matrix/lags.h"

#include <gtest/gtest.h>

#include "dc_matrix/legality.h"

namespace sf95c::dc {
namespace {

Use ring_use(ir::VariableId array, bool stores, std::int64_t slice = 0) {
  return {.element = ir::read(array, ir::Type::f32, {ir::integer(1)}),
          .loads = !stores,
          .stores = stores,
          .access = {.array = array, .offsets = {ir::wide(slice), ir::wide(0)}},
          .ring = array};
}

/// b(j) = a(j-1) + a(j+2), and then a(j) = b(j+1).
Schedule two_sweeps() {
  Schedule schedule{.parts = {{.uses = {ring_use(0, false, -1), ring_use(0, false, 2), ring_use(1, true)}},
                              {.uses = {ring_use(1, false, 1), ring_use(0, true)}}}};
  find_ring_dependences(schedule);
  return schedule;
}

TEST(Lags, EachPartRunsBehindWhatItReads) {
  Solver solver;
  const Lags lags = least_lags(two_sweeps(), solver).value();
  EXPECT_EQ(lags.parts, (Vector{2, 3}));
  EXPECT_EQ(lags.step, 3);
}

TEST(Lags, TheLeastAreLegalAndAnyLessAreNot) {
  Solver solver;
  Schedule schedule = two_sweeps();
  const Lags least = least_lags(schedule, solver).value();
  schedule.lags = least;
  EXPECT_EQ(check(schedule), nullptr);
  --schedule.lags.value().step;
  EXPECT_NE(check(schedule), nullptr);
  schedule.lags = least;
  --schedule.lags.value().parts[1];
  EXPECT_NE(check(schedule), nullptr);
}

TEST(Lags, ASweepInPlaceStoresBehindWhatItStillReads) {
  Schedule schedule{.parts = {{.uses = {ring_use(0, false, -2), ring_use(0, true)}}}};
  find_ring_dependences(schedule);
  Solver solver;
  schedule.lags = least_lags(schedule, solver);
  std::int64_t& shift = schedule.lags.value().shifts.at({0, 1});
  EXPECT_EQ(shift, 2);
  --shift;
  ASSERT_NE(check(schedule), nullptr);
  EXPECT_EQ(check(schedule)->kind, Dependence::Kind::anti);
}

}  // namespace
}  // namespace sf95c::dc
