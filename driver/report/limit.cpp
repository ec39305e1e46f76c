#include "driver/report/limit.h"

#include <algorithm>
#include <array>

namespace sf95c::report {

using sim::Cause;

Cycles clusters_busy(const sim::Activity& activity) {
  return activity[Cause::kernel_loop] + activity[Cause::kernel_startup] + activity[Cause::srf_stall];
}

Limit limit_of(const sim::Activity& activity) {
  const Cycles clusters = clusters_busy(activity);
  if (activity.host_busy >= std::max(clusters, activity.memory_busy)) return Limit::host;
  if (activity.memory_busy >= clusters) return Limit::memory;
  return 4 * activity[Cause::srf_stall] >= clusters ? Limit::srf_bandwidth : Limit::compute;
}

std::string_view name_of(Limit limit) {
  constexpr std::array<std::string_view, 4> names = {"compute", "srf_bandwidth", "memory", "host"};
  return names.at(static_cast<int>(limit));
}

std::string_view strip_cause(std::string_view limited_by) {
  if (limited_by == "extent") return "which is all of the loop";
  if (limited_by == "srf_capacity") return "the most that fit in the SRF";
  if (limited_by == "scratchpad") return "the most that fit in the scratchpad";
  return limited_by == "user" ? "as asked" : "which the time model prefers";
}

}  // namespace sf95c::report
