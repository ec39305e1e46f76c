#include "stream_xform/versions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/ir/affine.h"
#include "stream_xform/search/size_classes.h"

namespace sf95c::xform {
namespace {

// The shares of the SRF that the data take: at the least, at the top of each class, and typically beyond
// them.
constexpr double least_srf_share = 0.01;
constexpr std::array class_shares = {0.25, 0.6, 0.9, 1.3, 1.7, 2.5, 5.0, 15.0};
constexpr double typical_share = 40;

/// Each version compiles its loops again, so a program has at most this many copies of them in all.
constexpr std::size_t most_copies = 160;

std::size_t count_loops_of_unknown_length(const ir::Program& program) {
  std::size_t count = 0;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_stmt(procedure.body, [&](const ir::Stmt& stmt) {
      const auto* loop = stmt.as<ir::Do>();
      if (loop != nullptr && !stmt.is_added && dc::is_innermost(stmt) &&
          !ir::constant_difference(loop->last, loop->first))
        ++count;
    });
  }
  return count;
}

/// As many as the program can afford, evenly spread.
std::vector<double> shares_for(const ir::Program& program) {
  const std::size_t count = std::min(
      class_shares.size(), most_copies / std::max<std::size_t>(count_loops_of_unknown_length(program), 1));
  std::vector<double> shares;
  shares.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    shares.push_back(class_shares.at((2 * i + 1) * class_shares.size() / (2 * count)));
  return shares;
}

}  // namespace

plan::Region plan_versions(const dc::Region& region, Context& context,
                           const std::function<plan::Region()>& make_plan) {
  SizeClasses classes(region, context.model);
  if (!context.passes.has(Pass::versions) || !directives_on(context.program, region.statements).empty() ||
      !classes.are_needed())
    return make_plan();

  std::vector<plan::Region> versions;
  std::vector<std::int64_t> sizes;
  const ir::Diagnostics remarks = context.remarks;
  const bool has_warned = context.has_warned_of_word_size;
  std::int64_t least = classes.size_at(least_srf_share);
  for (const double share : shares_for(context.program)) {
    const std::int64_t most = classes.size_at(share);
    if (most <= std::max<std::int64_t>(least, context.machine.clusters.count)) continue;
    context.model.size = most;
    context.assumptions = {region, least, most, context.model};
    plan::Region version = make_plan();
    version.guard = context.assumptions.guard();
    classes.keep_arrays_of(version);
    if (!classes.are_needed() || version.guard.is_constant()) break;
    versions.push_back(std::move(version));
    sizes.push_back(least = most);
    if (context.model.allowance < 0) break;
  }
  context.remarks = remarks;
  context.has_warned_of_word_size = has_warned;

  context.assumptions = {};
  context.model.size = std::max(versions.empty() ? 0 : classes.size_at(typical_share), plan::typical_extent);
  plan::Region general = make_plan();
  context.model.size = plan::typical_extent;
  if (!versions.empty()) {
    context.remarks.add(
        {ir::Severity::remark,
         region.statements.front().location,
         fmt::format("these loops have versions for sizes of up to {}", fmt::join(sizes, ", ")),
         {"each keeps what it can in the SRF; the other remarks are about larger sizes"}});
  }
  general.versions = std::move(versions);
  return general;
}

}  // namespace sf95c::xform
