#include "backend/time_model/prediction.h"

#include <algorithm>
#include <cmath>

#include "backend/plan/stream_program/control.h"
#include "backend/time_model/interpreter.h"

namespace sf95c::plan {
namespace {

/// The shorter of the two lengths of an open loop: enough to pass the first steps, which load the microcode.
constexpr std::int64_t few_steps = 4;

/// Beyond this a double no longer counts.
constexpr double most_cycles = 0x1p53;

struct Followed {
  double cycles = 0;
  std::vector<Trace::Calls> calls;
  std::vector<Trace::OpenLoop> open_loops;

  double calls_of(const isa::Kernel* kernel) const {
    const auto found = std::ranges::find(calls, kernel, &Trace::Calls::kernel);
    return found != calls.end() ? found->count : 0;
  }
};

std::optional<Followed> follow(const Region& region, double runs, Trace::OpenLoop shortened, Model& model) {
  Trace trace(model, model.values_at(region.statements.front(), region.procedure));
  trace.shortened = shortened;
  trace.wants_like_steps = true;
  stream::Resources resources(region, model.program, model.machine);
  Interpreter control(stream::lower_control(region.statements, resources), resources, trace);
  trace.note_jumps(region.statements, false);
  model.memory.prices_waste = false;
  const double cycles = trace.repeat(runs, [&] { control.run(); });
  model.memory.prices_waste = true;
  if (trace.has_guessed || std::max(cycles, runs) >= most_cycles) return std::nullopt;
  return Followed{cycles, std::move(trace.calls), std::move(trace.open_loops)};
}

/// Steps are counted by the kernel that has the fewest calls in each. It must not serve an earlier loop too.
std::optional<Prediction::Rate> rate_between(const Followed& few, const Followed& all,
                                             const Prediction& so_far) {
  std::optional<Prediction::Rate> rate;
  for (const auto& [kernel, count] : all.calls) {
    const std::int64_t more = std::llround(count - few.calls_of(kernel));
    if (more <= 0) continue;
    if (std::ranges::count(so_far.rates, kernel, &Prediction::Rate::kernel) > 0) return std::nullopt;
    if (!rate || more < rate->calls)
      rate = {std::llround(std::max(all.cycles - few.cycles, 0.0)), more, kernel};
  }
  return rate;
}

}  // namespace

std::optional<Prediction> predict(const Region& region, Model& model) {
  const std::optional<double> runs = model.history.count_runs(region.statements.front(), region.procedure);
  const std::optional<Followed> all = runs ? follow(region, *runs, {}, model) : std::nullopt;
  if (!runs || !all || (all->calls.empty() && !all->open_loops.empty())) return std::nullopt;
  Prediction prediction{.runs = std::llround(*runs)};
  double rest = all->cycles;
  for (const auto& [loop, trips] : all->open_loops) {
    const std::optional<Followed> few = follow(region, *runs, {loop, std::min(trips / 2, few_steps)}, model);
    std::optional<Prediction::Rate> rate = few ? rate_between(*few, *all, prediction) : std::nullopt;
    if (!rate) return std::nullopt;

    // The error of the samples must not leave less than nothing for the rest.
    const double multiple = all->calls_of(rate->kernel) / static_cast<double>(rate->calls);
    rate->cycles = std::min<Cycles>(rate->cycles, std::llround(rest / multiple));
    rest -= multiple * static_cast<double>(rate->cycles);
    prediction.rates.push_back(*rate);
  }
  prediction.cycles = std::llround(std::max(rest, 0.0));
  return prediction;
}

}  // namespace sf95c::plan
