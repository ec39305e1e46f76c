#include "core/machine/technology.h"

#include <cmath>

namespace sf95c {
namespace {

constexpr double reference_sram_bytes = 128 << 10;

}  // namespace

double at_node(const ByNode& values, const Machine& machine) {
  const double node = machine.technology.node_nm;
  std::size_t finer = 1;
  while (finer + 1 < nodes_nm.size() && node < nodes_nm[finer]) ++finer;
  const double share =
      std::log(nodes_nm[finer - 1] / node) / std::log(1.0 * nodes_nm[finer - 1] / nodes_nm[finer]);
  return std::pow(values[finer - 1], 1 - share) * std::pow(values[finer], share);
}

double sram(const Coefficients::Law& law, double bytes, const Machine& machine) {
  ByNode values = law.value;
  for (std::size_t node = 0; node < values.size(); ++node)
    values[node] *= std::pow(bytes / reference_sram_bytes, law.power[node]);
  return at_node(values, machine);
}

double srf_access_ns(const Machine& machine) {
  return sram(machine.cost.sram_ns, static_cast<double>(machine.srf.size), machine);
}

int Machine::srf_access_cycles() const {
  constexpr double longest = 1'000'000;  // a user's coefficients may give anything
  return static_cast<int>(std::min(std::ceil(srf_access_ns(*this) * clock_mhz / 1e3), longest));
}

}  // namespace sf95c
