#include "stream_xform/search/rings/tile_time.h"

#include <cmath>

#include "backend/plan/thresholds.h"
#include "backend/time_model/step_cost.h"

namespace sf95c::xform::stencil {

double cycles_of(const Grid& grid, const Lowered& lowered, const Geometry& geometry, std::int64_t slices,
                 plan::Model& model) {
  const Machine& machine = model.machine;
  const RingLayout& rings = lowered.ring_layout;
  const auto real = [](const ir::Expr& expr) { return static_cast<double>(expr.integer().value()); };
  const double columns = real(geometry.tiles[x] * geometry.tiles[y]);
  const double all_slices = columns * static_cast<double>(slices);
  const double words = all_slices * real(geometry.slice_words);
  const double strips = all_slices / real(geometry.strip_slices) + columns;
  double ring_slices = 0;
  for (const int kind : {0, 1})
    ring_slices += static_cast<double>(rings.rings.count(kind)) * real(geometry.ring_slices[kind]);
  const double revolutions = all_slices * rings.count() / ring_slices;

  // For one step.
  double clusters = 0;
  double port = 0;
  double instructions = 0;
  for (std::size_t phase = 0; phase < rings.calls.size(); ++phase) {
    const auto& [first_step, end_step, wraps] = rings.calls[phase];
    const double edges = columns * static_cast<double>(grid.phases[phase].cuts.size());
    const double calls = std::min(strips + edges + wraps * revolutions, all_slices);
    for (int step = first_step; step < end_step; ++step) {
      const auto& call = std::get<plan::KernelCall>(lowered.loop.steps[step]);
      const auto with_words = [&](std::int64_t count) {
        return plan::cost_of(
                   call, [&](const ir::Expr&) { return count; }, machine)
            .cycles;
      };
      const auto streams = static_cast<double>(call.streams.size());
      const isa::MicroLoop& main = call.code().loops.back();
      const double interval = static_cast<double>(main.interval) / main.trips.record_words;
      clusters +=
          calls * (with_words(main.trips.record_words) + machine.controller.issue_cycles) +
          words * std::max(interval / machine.clusters.count, streams / machine.peak_srf_words_per_cycle());
      port += words * streams;
      instructions +=
          calls * streams + edges +
          columns * static_cast<double>(call.arguments.size()) / real(geometry.steps / geometry.passes);
    }
  }

  constexpr double instructions_of_a_sample = 4;  // two descriptors, an argument and the call
  instructions +=
      instructions_of_a_sample * static_cast<double>(std::ranges::count_if(
                                     grid.phases, [](const Phase& each) { return each.sample.has_value(); }));

  // For one pass. A transfer takes a descriptor and an address register too.
  const auto transfers = static_cast<double>(std::ssize(lowered.loop.transfers()) - rings.logs());
  const double pieces =
      grid.stencil.dimensions == std::ssize(axes) ? all_slices : std::min(strips + revolutions, all_slices);
  const plan::AccessPattern load{.record_words = 1};
  const plan::AccessPattern store{.is_store = true};
  const int side_by_side = std::min(machine.memory.address_generators, 2);
  const double memory =
      transfers *
      (words * model.memory.cycles_per_word(side_by_side > 1 ? std::vector{load, store} : std::vector{load}) +
       pieces * model.memory.latency(false)) /
      side_by_side;

  const double steps = real(geometry.steps);
  const double passes = real(geometry.passes);
  const double sending = machine.host.cycles_per_instruction +
                         plan::thresholds::ring_operations * machine.host.cycles_per_operation;
  const std::array demands = {
      steps * clusters, (steps * port + passes * transfers * words) / machine.peak_srf_words_per_cycle(),
      (steps * instructions + 3 * passes * (transfers * pieces + rings.logs())) * sending, passes * memory};

  // In lockstep, what does not bind still shows in the strips that differ from the mean.
  double sum = 0;
  for (const double each : demands) sum += std::pow(each, plan::thresholds::lockstep_power);
  const double clearing = ring_slices * real(geometry.slice_words) / machine.clusters.count;
  return clearing + std::pow(sum, 1 / plan::thresholds::lockstep_power) +
         passes * memory * std::min(2 / strips, 1.0);
}

}  // namespace sf95c::xform::stencil
