#include "driver/flop_count.h"

#include <algorithm>
#include <sstream>

namespace sf95c::driver {
namespace {

bool reads_the_clock(isa::Routine routine) {
  return routine == isa::Routine::read_clock || routine == isa::Routine::glance_at_clock;
}

bool calls_any(const isa::Program& program, bool (*is_sought)(isa::Routine)) {
  return std::ranges::any_of(program.procedures, [&](const isa::Procedure& procedure) {
    return std::ranges::any_of(procedure.code, [&](const isa::HostInstruction& instruction) {
      const auto* call = std::get_if<isa::CallRoutine>(&instruction.what);
      return call != nullptr && is_sought(call->routine);
    });
  });
}

/// A loop that ends on the machine may not end in source order, if its test is at the limit of rounding. No
/// cluster does 16 iterations in a cycle, and the rest allows for loops that the compiler has dropped.
Cycles most_jumps(Cycles cycles, const Machine& machine) {
  return 100'000'000 + std::min(cycles, Cycles{1} << 48) * machine.clusters.count * 16;
}

std::int64_t count_after(const FlopCount::Run& run, const isa::Program& counting) {
  std::istringstream given(run.input);
  std::ostringstream ignored;
  sim::Environment again = run.environment.replay();
  const sim::Settings settings{
      .max_cycles = most_jumps(run.cycles, run.machine), .environment = &again, .observers = run.watchers};
  return sim::simulate(counting, run.machine, settings, {given, ignored, ignored}).statistics.host.flops;
}

}  // namespace

bool counting_replays(const isa::Program& program) {
  return std::ranges::any_of(program.counting, [](const isa::Program& each) {
    return calls_any(each, isa::is_input_output) || calls_any(each, reads_the_clock);
  });
}

std::int64_t FlopCount::after(const Run& run, const isa::Program& counting) {
  if (calls_any(counting, reads_the_clock)) return count_after(run, counting);
  const std::scoped_lock lock(mutex_);
  if (!count_) count_ = count_after(run, counting);
  return *count_;
}

}  // namespace sf95c::driver
