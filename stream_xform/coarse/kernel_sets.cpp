#include "stream_xform/coarse/kernel_sets.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <map>
#include <numeric>

#include "backend/time_model/model.h"
#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

double common_words(const dc::Section& a, const dc::Section& b, const ir::Program& program) {
  if (a.variable != b.variable || a.ranges.empty()) return 0;
  double words = 1;
  for (std::size_t d = 0; d < a.ranges.size(); ++d) {
    const ir::Dimension& bounds = program.variables[a.variable].dimensions[d];
    std::int64_t span = (bounds.upper ? ir::constant_difference(bounds.upper, bounds.lower) : std::nullopt)
                            .value_or(plan::typical_extent);
    for (const ir::Expr& high : {a.ranges[d].high, b.ranges[d].high}) {
      for (const ir::Expr& low : {a.ranges[d].low, b.ranges[d].low}) {
        if (const auto gap = high && low ? ir::constant_difference(high, low) : std::nullopt)
          span = std::min(span, *gap);
      }
    }
    words *= std::max(static_cast<double>(span) + 1, 0.0);
  }
  return words;
}

}  // namespace

double shared_words(const std::vector<dc::Section>& a, const std::vector<dc::Section>& b,
                    const ir::Program& program) {
  std::map<ir::VariableId, double> by_array;
  for (const dc::Section& one : a) {
    double most = 0;
    for (const dc::Section& other : b) most = std::max(most, common_words(one, other, program));
    if (most > 0) by_array[one.variable] = std::max(by_array[one.variable], most);
  }
  return std::accumulate(by_array.begin(), by_array.end(), 0.0,
                         [](double sum, const auto& each) { return sum + each.second; });
}

bool are_connected(const ir::Program& program, ir::Statements nests) {
  dc::Sections finder(program);
  std::vector<std::vector<dc::Section>> sections;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(nests.size());
  for (std::size_t later = 0; later < nests.size(); ++later) {
    sections.push_back(finder.of(nests.subspan(later, 1)).value_or(std::vector<dc::Section>{}));
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (shared_words(sections[earlier], sections[later], program) > 0)
        boost::add_edge(earlier, later, graph);
    }
  }
  std::vector<int> components(nests.size());
  return boost::connected_components(graph, components.data()) == 1;
}

}  // namespace sf95c::xform
