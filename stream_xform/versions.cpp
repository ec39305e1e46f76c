#include "stream_xform/versions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "stream_xform/size_classes.h"

namespace sf95c::xform {
namespace {

// The shares of the SRF that the data take: at the least, at the top of each class, and typically beyond
// them.
constexpr double least_share = 0.01;
constexpr std::array class_shares = {0.25, 0.6, 0.9, 1.3, 1.7, 2.5, 5.0, 15.0};
constexpr double typical_share = 40;

}  // namespace

plan::Region plan_versions(const dc::Region& region, Context& context,
                           const std::function<plan::Region()>& make_plan) {
  SizeClasses classes(region, context.program, context.machine);
  if (!context.passes.has(Pass::versions) || !directives_on(context.program, region.statements).empty() ||
      !classes.are_needed())
    return make_plan();

  std::vector<plan::Region> versions;
  std::vector<std::int64_t> sizes;
  const ir::Diagnostics remarks = context.remarks;
  const bool has_warned = context.has_warned_of_word_size;
  std::int64_t least = classes.size_at(least_share);
  for (const double share : class_shares) {
    const std::int64_t most = classes.size_at(share);
    if (most <= std::max<std::int64_t>(least, context.machine.clusters.count)) continue;
    context.model.size = most;
    context.assumptions = {region, least, most, context.program};
    plan::Region version = make_plan();
    version.guard = context.assumptions.guard();
    classes.keep_arrays_of(version);
    if (!classes.are_needed() || version.guard.is_constant()) break;
    versions.push_back(std::move(version));
    sizes.push_back(least = most);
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
