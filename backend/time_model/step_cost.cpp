#include "backend/time_model/step_cost.h"

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"

namespace sf95c::plan {
namespace {

struct KernelTimer {
  const std::vector<isa::MicroLoop>& loops;
  const KernelInputs& inputs;
  const Machine& machine;
  std::size_t next_loop = 0;

  /// The words [begin, end).
  double cycles_of(int begin, int end) {
    double cycles = end - begin;
    while (next_loop < loops.size() && loops[next_loop].begin < end) {
      const isa::MicroLoop& loop = loops[next_loop++];
      const std::size_t first_inside = next_loop;
      const double body = cycles_of(loop.begin, loop.end);
      const double trips = trips_of(loop.trips);
      cycles -= loop.end - loop.begin;
      if (trips > 0)
        cycles += next_loop > first_inside ? trips * body : (trips + loop.stages - 1) * loop.interval;
    }
    return cycles;
  }

  double trips_of(const isa::TripCount& trips) const {
    std::int64_t count = trips.value;
    if (trips.source == isa::TripCount::Source::stream)
      count = inputs.length(trips.value) / trips.record_words;
    if (trips.source == isa::TripCount::Source::argument) count = inputs.argument(trips.value);
    if (trips.may_end) count = std::min(count, thresholds::likely_tests);
    return std::ceil(static_cast<double>(count) / (trips.across_clusters ? machine.clusters.count : 1));
  }
};

}  // namespace

TransferCost cost_of(const Transfer& transfer, const TransferSize& size, const Machine& machine) {
  const isa::AddressRegister access{
      .stride = size.stride.value_or(transfer.typical_stride),
      .record_words = std::max<std::int64_t>(size.record_words.value_or(typical_extent), 1),
      .index_limit = size.index_limit.value_or(typical_extent * typical_extent),
      .element_bytes = transfer.element_bytes,
      .indexed = transfer.indices && !transfer.is_in_order,
      .dealing = transfer.dealing};
  const std::int64_t records = std::max<std::int64_t>(size.records.value_or(typical_extent), 1);
  return {pattern_of(access, records, transfer.is_store, transfer.adds.has_value(), machine),
          static_cast<double>(access.record_words) * static_cast<double>(records) * (transfer.adds ? 2 : 1)};
}

KernelCost cost_of(const isa::Microcode& code, const KernelInputs& inputs, const Machine& machine) {
  const auto outputs = std::ranges::count(code.streams, true, &isa::KernelStream::is_output);
  const auto filling = (std::ssize(code.streams) - outputs) * machine.cycles_per_block();
  const auto around = std::max<std::int64_t>(machine.microcontroller.launch_cycles, filling) + 1 +
                      std::min<std::int64_t>(outputs, 2) * machine.cycles_per_block();
  KernelCost cost{static_cast<double>(around) +
                  KernelTimer{code.loops, inputs, machine}.cycles_of(0, static_cast<int>(code.words.size()))};
  for (std::size_t stream = 0; stream < code.streams.size(); ++stream)
    cost.srf_words += static_cast<double>(whole_blocks(inputs.length(stream), machine));
  return cost;
}

TransferCost cost_of(const Transfer& transfer, const Lookup& value, const Machine& machine) {
  const auto limit = transfer.indices && !transfer.is_in_order ? value(transfer.index_limit) : std::nullopt;
  return cost_of(transfer,
                 {value(transfer.record_words), value(transfer.records), value(transfer.stride), limit},
                 machine);
}

KernelCost cost_of(const KernelCall& call, const Lookup& value, const Machine& machine) {
  const auto length = [&](std::size_t stream) {
    return value(call.streams[stream].length).value_or(typical_extent);
  };
  const auto argument = [&](std::size_t number) {
    return value(std::ranges::find(call.arguments, static_cast<int>(number), &Argument::number)->value)
        .value_or(typical_extent);
  };
  return cost_of(call.code(), {length, argument}, machine);
}

double microcode_cycles(const KernelCall& call, Model& model) {
  const double words =
      static_cast<double>(call.code().words.size()) * model.machine.microcontroller.instruction_words;
  const double pieces = std::ceil(words / static_cast<double>(staging_words(model.machine)));
  return words * (1 + model.memory.cycles_per_word({AccessPattern{}})) + pieces * model.memory.latency(false);
}

}  // namespace sf95c::plan
