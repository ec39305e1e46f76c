#include "driver/validation/cost_figures.h"

#include <algorithm>
#include <sstream>

#include "core/machine/presets.h"
#include "core/machine/technology.h"
#include "driver/validation/benchmarks.h"
#include "imagine_sim/cost/area.h"
#include "imagine_sim/cost/energy.h"

namespace sf95c::validation {
namespace {

using cost::Part;

Machine priced_like(const Machine& given, std::string_view name) {
  Machine machine = preset(name);
  machine.cost = given.cost;
  return machine;
}

cost::ByPart area_of(const Machine& given, std::string_view name) {
  return cost::floorplan_of(priced_like(given, name)).mm2;
}

/// Without the DRAM.
double chip_watts(const Machine& given, int clock_mhz, Work (*benchmark)(const Machine&)) {
  Machine machine = priced_like(given, "imagine");
  machine.clock_mhz = clock_mhz;
  const Work work = benchmark(machine);
  const cost::ByPart joules = cost::energy_of(work, machine);
  return (joules.total() - joules[Part::dram]) * clock_mhz * 1e6 / static_cast<double>(work.total.cycles());
}

Work idling(const Machine& /*any*/) {
  Work work;
  work.total[sim::Cause::host_scalar] = 1;
  return work;
}

Work loading(const Machine& machine) {
  const Traffic one_row = {.stride = 0, .record = page_words(machine)};
  return transfers(machine, {one_row, one_row}, longest_stream(machine));
}

/// Khailany's model has the clusters, their switch, the SRF and the microcontroller, and neither clock nor
/// leakage.
double in_khailanys_model(const cost::ByPart& parts) {
  return parts.of_group("clusters") + parts[Part::intercluster_switch] + parts.of_group("srf") +
         parts[Part::control_store];
}

/// Of 128 clusters against 8 at 45 nm, for each ALU. Each cluster has the same share of the SRF, and the same
/// work: that of the FFT.
double scaling(const Machine& given, bool in_energy) {
  constexpr int growth = 16;
  Machine small = priced_like(given, "imagine");
  small.technology.node_nm = 45;
  Machine large = small;
  large.clusters.count *= growth;
  large.srf.size *= growth;
  large.srf.block_words *= growth;
  if (!in_energy)
    return in_khailanys_model(cost::floorplan_of(large).mm2) /
           in_khailanys_model(cost::floorplan_of(small).mm2) / growth;
  const Work work = fourier_transform(small);
  Work more;
  accumulate(more, work, growth);
  more.total = work.total;
  return in_khailanys_model(cost::energy_of(more, large)) / in_khailanys_model(cost::energy_of(work, small)) /
         growth;
}

}  // namespace

std::vector<Figure> cost_figures() {
  using M = const Machine&;
  const auto srf_share = [](M given) {
    const cost::ByPart mm2 = area_of(given, "imagine");
    return 100 * mm2.of_group("srf") / mm2.total();
  };
  const auto watts = [](int clock_mhz, Work (*benchmark)(M)) {
    return [=](M given) { return chip_watts(given, clock_mhz, benchmark); };
  };
  constexpr std::string_view fitted = "fitted";
  constexpr std::string_view recalled = "recalled, not fitted";
  return {
      {"Imagine's die", "mm2", 256, 0.02, [](M given) { return area_of(given, "imagine").total(); }, fitted},
      {"its SRF", "% of that", 14, 0.02, srf_share, fitted},
      {"at 9.3 GFLOPS and 232 MHz", "W", 6.4, 0.02, watts(232, peak_arithmetic), fitted},
      {"idle at 200 MHz", "W", 4.72, 0, watts(200, idling), recalled},
      {"at peak GFLOPS", "W", 6.88, 0, watts(200, peak_arithmetic), recalled},
      {"at peak SRF bandwidth", "W", 5.79, 0, watts(200, srf_copies), recalled},
      {"at peak memory bandwidth", "W", 5.42, 0, watts(200, loading), recalled},
      {"Merrimac's die, never built", "mm2", 110, 0,
       [](M given) { return area_of(given, "merrimac").total(); }, recalled},
      {"Khailany: area of an ALU", "640 : 40", 1.02, 0, [](M given) { return scaling(given, false); },
       "not fitted"},
      {"energy of an operation", "640 : 40", 1.07, 0, [](M given) { return scaling(given, true); },
       "not fitted"},
  };
}

std::vector<SramErrors> sram_errors(const Machine& machine) {
  struct Table {
    std::string_view name;
    std::string_view text;
  };
  static constexpr std::array tables = {
#include "sram_table.inc"
  };
  std::string text(tables.front().text.substr(tables.front().text.find('\n')));
  std::ranges::replace(text, ',', ' ');
  std::istringstream rows(text);

  const Coefficients& cost = machine.cost;
  const std::array laws = {cost.sram_mm2, cost.sram_read_pj, cost.sram_write_pj, cost.sram_leak_mw,
                           cost.sram_ns};
  std::vector<SramErrors> errors;
  Machine at_node = machine;
  for (int &node = at_node.technology.node_nm, kibibytes = 0; rows >> node >> kibibytes;) {
    if (errors.empty() || errors.back().node_nm != node)
      errors.push_back({node, std::ranges::count(nodes_nm, node) > 0});
    for (std::size_t law = 0; law < laws.size(); ++law) {
      double measured = 0;
      rows >> measured;
      const double error = sram(laws[law], kibibytes * 1024.0, at_node) / measured - 1;
      double& worst = errors.back().worst[law];
      if (std::abs(error) > std::abs(worst)) worst = error;
    }
  }
  return errors;
}

}  // namespace sf95c::validation
