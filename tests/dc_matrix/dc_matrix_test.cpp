#include <gtest/gtest.h>

#include <algorithm>

#include "core/ir/liveness.h"
#include "dc_matrix/dependence.h"
#include "dc_matrix/matrix.h"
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
    Solver solver;
    return Dependences(program, region, solver).carried_by(*write.nest.at(depth), write, read);
  }

  Cell cell_of(const std::string& array) {
    const Matrix matrix = build_matrix(program, regions.at(0));
    for (const auto& [id, cell] : matrix.columns.back().cells) {
      if (program.variables[id].name == array) return cell;
    }
    throw std::out_of_range(array);
  }

  ir::Program program;
  std::vector<Region> regions;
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
  EXPECT_EQ(cell_of("a").accesses.at(0).stride, 100);
  EXPECT_EQ(cell_of("a").accesses.at(0).subscripts.at(0).coefficients, (std::vector<std::int64_t>{1, 0}));
  EXPECT_EQ(cell_of("a").footprint, 50 * 98);
  EXPECT_FALSE(cell_of("a").has_reuse);
  EXPECT_EQ(cell_of("b").footprint, 100 * 50);
  EXPECT_EQ(cell_of("b").reuse_distance, 2);
  EXPECT_EQ(cell_of("v").footprint, 98);
  EXPECT_EQ(cell_of("v").reuse_distance, 98);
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
