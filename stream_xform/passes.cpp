#include "stream_xform/passes.h"

#include <algorithm>
#include <array>

namespace sf95c::xform {
namespace {

constexpr auto pass_table = std::to_array<PassName>({
    {"inline", "procedures", "Put a procedure's statements in place of its call"},
    {"shapes", "procedures", "Propagate constants and extents; without it nothing is inlined or cloned"},
    {"cloning", "procedures",
     "Give a call that is not inlined a copy of the procedure for its constant arguments"},
    {"versions", "procedures", "Plan a region again for small sizes, if only the run knows them"},
    {"blocking", "coarse", "Take the pivots of a factorisation or a triangular solve several at a time"},
    {"distribution", "coarse", "Make perfect nests, and cut recurrences out of loops"},
    {"expansion", "coarse", "Give a scalar or a work array a subscript where that allows distribution"},
    {"reordering", "coarse", "Move statements so that nests which share arrays are neighbours"},
    {"fusion", "coarse", "Run neighbouring nests strip by strip, passing values on the chip"},
    {"contraction", "coarse", "Store no array that only its own fused nest reads"},
    {"splitting", "fine", "Peel the iterations that a boundary test or a pivot singles out"},
    {"unroll", "fine", "Unroll short inner loops; jam several rows or columns into a register tile"},
    {"triangles", "fine", "Stream a triangular or slanted nest as the rectangle around it"},
    {"interchange", "fine", "Choose which loop runs across the clusters, and which inside a kernel"},
    {"collapsing", "fine", "Treat a nest over contiguous memory as one long loop"},
    {"tiling", "fine", "Put more than one loop of a nest into a strip"},
    {"time-tiling", "fine", "Take each strip of a stencil through several time steps while it is in the SRF"},
    {"wavefronts", "fine", "Skew a sweep in place, such as Gauss-Seidel, so that each cluster takes a row"},
    {"hoisting", "fine",
     "Load a stream, allocate a work array or tabulate a quotient outside the loops that repeat it"},
    {"scalars", "fine", "Replace a small array whose subscripts are all constant by scalars"},
    {"division", "fine", "Divide integers by constants, and reals by powers of two, without the divider"},
    {"functions", "fine", "Compute EXP, LOG, SIN, COS, HYPOT and ** on the clusters, within 2 ulp"},
    {"sharing", "organise", "Load overlapping references once"},
    {"swizzle", "organise", "Shift, transpose and take apart streams across the clusters"},
    {"packing", "organise", "Transfer neighbouring elements as one record"},
    {"scratchpad", "organise", "Keep tiles and small tables in the scratchpad"},
    {"placement", "organise", "Start large arrays in different DRAM banks"},
    {"planes", "organise", "Lay the parts of complex numbers or records apart, where a product walks them"},
    {"overlap", "strips",
     "Keep two or three copies of a buffer, so that transfers overlap other strips' kernels"},
    {"kernel-reorder", "reuse", "Put the loops that share the most words side by side"},
    {"whole-stream-reuse", "reuse", "Keep a stream that fits in the SRF for the loops that use it again"},
    {"long-stream-reuse", "reuse", "Run a set of kernels in one strip loop, passing streams through the SRF"},
    {"partial-reuse", "reuse",
     "Keep streams that overlap in part, sliding windows, and a part of a large array"},
    {"scans", "irregular",
     "Compute running sums, counters, extremes and other recurrences across the clusters"},
    {"conditional-streams", "irregular", "Gather and scatter only where a condition holds, as filters do"},
    {"indexed-updates", "irregular", "Stream histograms and other updates whose indices may repeat"},
    {"searches", "irregular",
     "Stream a loop that may end early, up to its exit, and end such loops inside kernels"},
    {"flatten", "irregular", "Run a ragged nest, such as one over sparse rows, as flat loops"},
});

}  // namespace

std::span<const PassName> pass_names() {
  return pass_table;
}

std::vector<std::string_view> names_to_disable() {
  std::vector<std::string_view> names = {"none"};
  for (const PassName& each : pass_table) {
    if (std::ranges::count(names, each.family) == 0) names.push_back(each.family);
    names.push_back(each.name);
  }
  return names;
}

void Passes::disable(std::string_view name) {
  for (std::size_t pass = 0; pass < pass_table.size(); ++pass) {
    if (pass_table.at(pass).name == name || pass_table.at(pass).family == name) off_.set(pass);
  }
}

}  // namespace sf95c::xform
