#pragma once

#include <string_view>

#include "imagine_sim/statistics.h"

namespace sf95c::report {

constexpr std::array<const char*, sim::cause_count> cause_labels = {
    "kernel loops",       "kernel start and finish",   "kernels waiting for SRF", "loading microcode",
    "waiting for memory", "host issuing instructions", "host running scalar code"};

/// In the JSON.
constexpr std::array<const char*, sim::cause_count> cause_keys = {
    "kernel_loop", "kernel_startup", "srf_stall",  "microcode_load",
    "memory_wait", "host_issue",     "host_scalar"};

enum class Limit { compute, srf_bandwidth, memory, host };

/// Cycles in which a kernel was running or stalled.
Cycles clusters_busy(const sim::Activity& activity);

/// The clusters, the memory system and the host work side by side, so the one that is busy longest binds; a
/// tie goes to the later. Clusters that stall for a quarter of their time are bound by the SRF.
Limit limit_of(const sim::Activity& activity);

std::string_view name_of(Limit limit);

/// A clause about strips for their `limited_by`, such as "the most that fit in the SRF".
std::string_view strip_cause(std::string_view limited_by);

}  // namespace sf95c::report
