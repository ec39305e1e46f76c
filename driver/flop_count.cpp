#include "driver/flop_count.h"

#include <algorithm>
#include <sstream>

namespace sf95c::driver {
namespace {

bool looks_outside(const isa::HostInstruction& instruction) {
  const auto* call = std::get_if<isa::CallRoutine>(&instruction.what);
  return call != nullptr &&
         (isa::is_input_output(call->routine) || call->routine == isa::Routine::read_clock ||
          call->routine == isa::Routine::glance_at_clock);
}

/// A loop that ends on the machine may not end in source order, if its test is at the limit of rounding. No
/// cluster does 16 iterations in a cycle, and the rest allows for loops that the compiler has dropped.
Cycles most_jumps(Cycles cycles, const Machine& machine) {
  return 100'000'000 + std::min(cycles, Cycles{1} << 48) * machine.clusters.count * 16;
}

}  // namespace

bool counting_replays(const isa::Program& program) {
  return !program.counting.empty() &&
         std::ranges::any_of(program.counting.front().procedures, [](const isa::Procedure& each) {
           return std::ranges::any_of(each.code, looks_outside);
         });
}

std::int64_t count_source_flops(const isa::Program& counting, const Machine& machine,
                                const sim::Environment& environment, const std::string& input,
                                Cycles cycles) {
  std::istringstream given(input);
  std::ostringstream ignored;
  sim::Environment again = environment.replay();
  const sim::Settings settings{.max_cycles = most_jumps(cycles, machine), .environment = &again};
  return sim::simulate(counting, machine, settings, {given, ignored, ignored}).statistics.host.flops;
}

}  // namespace sf95c::driver
