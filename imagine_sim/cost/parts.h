#pragma once

#include <array>
#include <numeric>
#include <string_view>

namespace sf95c::cost {

enum class Part {
  units,
  lrfs,
  scratchpads,
  cluster_switches,
  intercluster_switch,
  srf_array,
  stream_buffers,
  control_store,
  controller,
  memory_interface,
  pads,
  clock,
  leakage,
  dram,
};

struct PartName {
  std::string_view key;
  std::string_view group;  ///< The parts of a group are adjacent.
  std::string_view label;
  bool has_area = true;
  bool has_energy = true;
};

constexpr std::array part_names = {
    PartName{"units", "clusters", "arithmetic units"},
    PartName{"lrfs", "clusters", "local registers (LRF)"},
    PartName{"scratchpads", "clusters", "scratchpads"},
    PartName{"cluster_switches", "clusters", "switches in the clusters"},
    PartName{"intercluster_switch", "intercluster_switch", "switch between clusters"},
    PartName{"srf_array", "srf", "SRF array"},
    PartName{"stream_buffers", "srf", "stream buffers"},
    PartName{"control_store", "control", "control store"},
    PartName{"controller", "control", "controllers"},
    PartName{"memory_interface", "memory_interface", "memory interface"},
    PartName{.key = "pads", .group = "pads", .label = "pad ring", .has_energy = false},
    PartName{"clock", "clock", "clock", false},
    PartName{"leakage", "leakage", "leakage", false},
    PartName{"dram", "dram", "DRAM", false},
};

/// An area or an energy.
struct ByPart {
  std::array<double, part_names.size()> values = {};

  double& operator[](Part part) { return values[static_cast<int>(part)]; }
  double operator[](Part part) const { return values[static_cast<int>(part)]; }
  double total() const { return std::accumulate(values.begin(), values.end(), 0.0); }

  double of_group(std::string_view group) const {
    double sum = 0;
    for (std::size_t part = 0; part < values.size(); ++part)
      sum += part_names[part].group == group ? values[part] : 0;
    return sum;
  }
};

}  // namespace sf95c::cost
