#include <gtest/gtest.h>

#include <algorithm>

#include "core/ir/liveness.h"
#include "dc_matrix/footprint.h"
#include "dc_matrix/legality.h"
#include "sf95/front_end.h"

namespace sf95c::dc {
namespace {

class Analysis : public testing::Test {
 protected:
  void analyse(const std::string& statements) {
    ir::Diagnostics diagnostics;
    const std::string text =
        "real a(100,100), b(100,100), v(300)\ninteger at(100)\nread *, n, m\n" + statements + "\nend\n";
    std::vector<ir::SourceFile> files = {{"test.f95", text}};
    program = sf95::translate(files, diagnostics).value();
    regions = find_regions(program, diagnostics);
  }

  /// Whether the first write can reach the first read through the loop at this depth.
  bool flows_through(const std::string& statements, std::size_t depth) {
    analyse(statements);
    const Region& region = regions.at(0);
    const Reference& write = *std::ranges::find(region.references, true, &Reference::is_write);
    const Reference& read = *std::ranges::find_if(region.references, [&](const Reference& each) {
      return !each.is_write && each.element.variable() == write.element.variable();
    });
    return Dependences(program, region, solver).carried_by(*write.nest.at(depth), write, read);
  }

  /// Those of the last column, over its iterations.
  std::vector<Access> accesses_of(const std::string& array) {
    const Matrix matrix(program, regions.at(0), solver);
    const Column& column = *matrix.columns().back();
    std::vector<Access> accesses;
    for (const auto& [id, cell] : column.cells) {
      if (program.variables[id].name != array) continue;
      for (const Cell::Entry& entry : cell.entries)
        accesses.push_back(by_iteration(entry.access, column.nest));
    }
    return accesses;
  }

  /// What keeps the first loop from running across the clusters; empty if nothing does.
  std::string obstacle_to(const std::string& statements) {
    analyse(statements);
    Matrix matrix(program, regions.at(0), solver);
    const auto tests = check_independence(*matrix.region.nests.front().back(), matrix);
    return tests ? "" : tests.obstacle().cause;
  }

  ir::Program program;
  std::vector<Region> regions;
  Solver solver;
};

TEST_F(Analysis, DependencesFollowDirectionStepAndBounds) {
  EXPECT_TRUE(flows_through("do i = 2, n; v(i) = v(i-1); end do", 0));
  EXPECT_FALSE(flows_through("do i = 2, n; v(i) = v(i+1); end do", 0));
  EXPECT_TRUE(flows_through("do i = n, 2, -1; v(i) = v(i+1); end do", 0));
  EXPECT_TRUE(flows_through("do i = 2, n, m; v(i) = v(i+1); end do", 0));
  EXPECT_FALSE(flows_through("do i = 2, n, 2; v(i) = v(i-1); end do", 0));
  EXPECT_FALSE(flows_through("do i = 1, n; v(i+n) = v(i); end do", 0));
  EXPECT_TRUE(flows_through("do i = 1, n; v(i+m) = v(i); end do", 0));
  EXPECT_TRUE(flows_through("do i = 1, n; v(i) = v(at(i)); end do", 0));
}

TEST_F(Analysis, OuterBoundsSeparateColumnsUnlessTheyGoStale) {
  EXPECT_FALSE(flows_through("do j = m+1, n; do i = 2, n; a(i,j) = a(i-1,m); end do; end do", 1));
  EXPECT_TRUE(flows_through("do j = m+1, n; m = at(j); do i = 2, n; a(i,j) = a(i-1,m); end do; end do", 1));
}

TEST_F(Analysis, AScalarThatChangesIsNoSymbol) {
  EXPECT_FALSE(flows_through("do j = 1, n; do i = 1, n; a(i,j+m) = a(i,j+m) + 1; end do; end do", 0));
  EXPECT_TRUE(
      flows_through("do j = 1, n; m = at(j); do i = 1, n; a(i,j+m) = a(i,j+m) + 1; end do; end do", 0));
}

TEST_F(Analysis, RegionsHoldTimeLoopsAndEndAtOutput) {
  analyse("do k = 1, n\n a = b\n if (a(1,1) > 0) exit\n b = a\nend do\nv = 0\nprint *, v(1)\nv = 1");
  ASSERT_EQ(regions.size(), 2U);
  EXPECT_EQ(regions[0].nests.size(), 6U);
  EXPECT_EQ(regions[1].nests.size(), 1U);
}

TEST_F(Analysis, CellsGiveStrideFootprintAndReuse) {
  analyse("do j = 2, 51; do i = 2, 99; k = i + 1; a(j,i) = b(k,j) + b(i-1,j) + v(2*i); end do; end do");
  const Tile all = trips_of(regions.at(0).nests.back());
  const Access a = accesses_of("a").at(0);
  EXPECT_EQ(a.stride(1, program).integer(), 400);
  EXPECT_EQ(a.matrix, Coefficients::Identity(2, 2));
  EXPECT_EQ(footprint({a}, all), 50 * 98);
  EXPECT_FALSE(reuse_of({a}, all));
  EXPECT_EQ(footprint(accesses_of("b"), all), 100 * 50);
  EXPECT_EQ(footprint(accesses_of("b"), {4, 16}), 18 * 4);
  EXPECT_EQ(reuse_of(accesses_of("b"), all).value().distance, 2);
  EXPECT_EQ(footprint(accesses_of("v"), all), 98);
  EXPECT_EQ(reuse_of(accesses_of("v"), all).value().distance, 98);
}

TEST_F(Analysis, AWorkArrayCarriesNoValues) {
  const auto with = [&](const std::string& fill, const std::string& after) {
    return obstacle_to("do j = 1, n\n" + fill + "\n do i = 2, m; a(i,j) = v(i-1) + v(i); end do\nend do\n" +
                       after);
  };
  EXPECT_EQ(with("do i = 1, m; v(i) = b(i,j); end do", ""), "");
  EXPECT_EQ(with("v(1) = 0; do i = m, 2, -1; v(i) = b(i,j); end do", ""), "");
  EXPECT_NE(with("do i = 1, m; v(i) = b(i,j); end do", "print *, v(1)"), "");
  EXPECT_NE(with("do i = 1, m, 2; v(i) = b(i,j); end do", ""), "");
  EXPECT_NE(with("do i = 1, m; if (b(i,j) > 0) v(i) = 1; end do", ""), "");
  EXPECT_NE(with("do i = 1, m; v(i) = v(i) + b(i,j); end do", ""), "");
}

TEST_F(Analysis, AnObstacleQuotesBothReferences) {
  EXPECT_EQ(obstacle_to("do j = 2, n; do i = 2, m; a(i,j) = a(i-1,j); end do; end do"), "");
  EXPECT_EQ(obstacle_to("do j = 2, n; do i = 2, m; a(i,j) = a(i,j-1); end do; end do"),
            "a(i,j-1) may read an element that an earlier iteration wrote as a(i,j)");
}

TEST_F(Analysis, AScalarIsLiveOnlyIfSomePathReadsIt) {
  analyse(
      "do j = 1, n\n v(1) = s\n do i = 1, n\n s = v(i); t = s; u = t; v(i) = u\n end do\n t = 0\nend "
      "do\nprint *, t");
  const ir::Liveness liveness(program);
  const auto is_live = [&](const std::string& name) {
    const auto id =
        std::ranges::find(program.variables, name, &ir::Variable::name) - program.variables.begin();
    return liveness.is_live_after(*regions.at(0).nests.at(1).back(), static_cast<ir::VariableId>(id));
  };
  EXPECT_TRUE(is_live("s"));
  EXPECT_FALSE(is_live("t"));
  EXPECT_FALSE(is_live("u"));
}

}  // namespace
}  // namespace sf95c::dc
