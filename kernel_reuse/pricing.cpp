#include "kernel_reuse/pricing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "kernel_reuse/slots.h"
#include "kernel_reuse/trial.h"

namespace sf95c::reuse {
namespace {

namespace thresholds = plan::thresholds;

/// The gain of a size that the candidate cannot have.
constexpr double impossible = -HUGE_VAL;

/// How often the host loops around a statement are likely to run it.
double runs_of(const ir::Stmt& inner, ir::Statements statements) {
  for (const ir::Stmt& stmt : statements) {
    for (const ir::Block* block : ir::blocks_of(stmt)) {
      if (ir::holds(*block, inner))
        return (ir::is_loop(stmt) ? plan::likely_trips(stmt) : 1) * runs_of(inner, *block);
    }
  }
  return 1;
}

ir::Statements outermost_around(ir::Statements scope, const plan::Region& region) {
  const auto holder = [&](const ir::Stmt& stmt) {
    return std::ranges::find_if(region.statements, [&](const ir::Stmt& each) {
      return ir::holds({&each, 1}, stmt);
    });
  };
  return {holder(scope.front()), holder(scope.back()) + 1};
}

std::int64_t room_in(ir::Statements scope, const plan::Region& region, const Machine& machine) {
  std::int64_t room = plan::stream_capacity(machine);
  for (const plan::StripLoop& loop : region.loops) {
    if (ir::holds(scope, *loop.source)) room = std::min(room, plan::room_for(loop, region, machine));
  }
  return room;
}

}  // namespace

double rough_cycles(const plan::Region& region, ir::Statements scope, plan::Model& model) {
  double cycles = 0;
  for (const plan::StripLoop& loop : region.loops) {
    if (loop.axes.empty() || loop.is_spare || !ir::holds(scope, *loop.source)) continue;
    cycles += runs_of(*loop.source, scope) * plan::demand_of(loop, plan::likely_extents(loop), model).cycles;
  }
  return cycles;
}

double traced_cost(plan::Region& region, ir::Statements statements, plan::Model& model) {
  plan::place_loops(region, model.machine);
  plan::choose_registers(region, model.machine);
  const plan::Forecast forecast = plan::forecast(region, statements, model);
  return forecast.cycles +
         thresholds::traffic_weight * forecast.memory_words / model.machine.peak_memory_words_per_cycle();
}

double Pricer::Search::doubt() const {
  return (thresholds::resident_doubt - 1) * rough * runs;
}

Offer Pricer::best_offer(const Candidate& candidate) {
  using xform::Pass;
  const std::int64_t room = room_in(candidate.scope, region_, context_.machine);
  const bool may_fit = candidate.words && *candidate.words <= room;
  const bool takes_part = context_.passes.has(Pass::partial_reuse) && candidate.can_be_partial;
  const bool takes_whole =
      context_.passes.has(candidate.is_whole_stream ? Pass::whole_stream_reuse : Pass::partial_reuse);
  if (!(may_fit ? takes_whole : takes_part)) return {};
  const ir::Statements statements = outermost_around(candidate.scope, region_);
  Search search{.candidate = candidate,
                .statements = statements,
                .runs = runs_of(candidate.scope.front(), statements),
                .room = room};
  if (!could_matter(search)) return {};
  search.rough = rough_cycles(region_, candidate.scope, context_.model);

  const double whole = may_fit ? gain_with(candidate.words.value(), search) : impossible;
  Offer& best = search.best;
  best.loses_as_a_whole = whole > impossible && whole <= 0;
  best.is_marginal = whole > 0 && whole < search.doubt();
  if (best.is_marginal && takes_part) try_a_third(search);
  if (whole <= 0 && takes_part) try_parts(search);
  best.is_doubtful = best.gain < search.doubt();
  best.is_slight = best.gain < thresholds::slight_share_of_doubt * search.doubt();
  return std::move(best);
}

void Pricer::adopt(Offer trial) {
  region_ = std::move(trial.region);
  costs_.clear();
}

bool Pricer::could_matter(const Search& search) const {
  const Candidate& candidate = search.candidate;
  const std::int64_t words = candidate.words.value_or(candidate.likely_words);
  const auto refuse = [&](const char* why) {
    if (context_.model.log.is_on())
      context_.model.log.rejected(candidate.scope.front().location,
                                  describe(candidate, words, context_.program), why);
    return false;
  };
  if (trials_ >= thresholds::most_resident_trials || context_.model.allowance < 0)
    return refuse("the search has used up its trials");
  const double held = std::min(static_cast<double>(search.room) / static_cast<double>(words), 1.0);
  if (candidate.saved_cycles <= 0 ||
      candidate.saved_cycles * held * search.runs <
          thresholds::least_resident_share * rough_cycles(region_, search.statements, context_.model))
    return refuse("it could save too little");
  return true;
}

/// Relays for all of it can cost more than the traffic of a part, which runs beside the kernels. The closed
/// form cannot tell which strips suit that overlap, so those of the whole are tried too.
void Pricer::try_a_third(Search& search) {
  const plan::Region with_whole = search.best.region;
  const std::int64_t words = search.candidate.words.value() / 3;
  gain_with(words, search);
  gain_with(words, search, &with_whole);
}

/// The gain rises with the room until the strips grow too short. A clear gain is then refined.
void Pricer::try_parts(Search& search) {
  const Candidate& candidate = search.candidate;
  const std::int64_t most = candidate.words ? *candidate.words - 1 : 2 * candidate.likely_words;
  if (const auto* slots = std::get_if<SlotsCandidate>(&candidate.kind)) {
    if (const auto words = best_words_for(*slots, candidate, search.room, region_, context_))
      gain_with(std::min(*words, most), search);
  }
  double last = impossible;
  for (const double share : thresholds::resident_shares) {
    const std::int64_t words =
        std::min(static_cast<std::int64_t>(share * static_cast<double>(search.room)), most);
    if (words == most && candidate.words) break;
    const double gain = gain_with(words, search);
    const bool is_hopeless = gain > impossible && gain < -search.doubt();
    if (gain < std::exchange(last, gain) || is_hopeless || words == most) break;
  }
  if (search.best.gain <= search.doubt()) return;
  const std::int64_t found = search.best.region.residents.back().words;
  const std::int64_t step = (search.room - found) / 4;
  for (const std::int64_t words : {found + step, found - step, found - 2 * step})
    gain_with(std::min(words, std::max(most, found)), search);
}

double Pricer::gain_with(std::int64_t words, Search& search, const plan::Region* sized_as) {
  words = words / context_.machine.block_words() * context_.machine.block_words();
  std::optional<plan::Region> trial = with_resident(region_, search.candidate, words, sized_as, context_);
  if (!trial) return impossible;
  const double rough = rough_cycles(*trial, search.candidate.scope, context_.model);
  if (rough > thresholds::resident_doubt * search.rough) {
    log(search, words, "by the closed form", search.runs * rough);
    return search.runs * (search.rough - rough);
  }
  ++trials_;
  const double before = present_cost(search.statements);
  const double cost = traced_cost(*trial, search.statements, context_.model);
  log(search, words,
      sized_as != nullptr ? "with the strips of the whole, by the timeline" : "by the timeline", cost);
  if (before - cost > search.best.gain) {
    search.best.region = std::move(*trial);
    search.best.gain = before - cost;
  }
  return before - cost;
}

double Pricer::present_cost(ir::Statements statements) {
  const auto [entry, is_new] = costs_.try_emplace({statements.data(), statements.size()});
  if (is_new) {
    entry->second = traced_cost(region_, statements, context_.model);
    context_.model.log.candidate(statements.front().location, "no further resident, by the timeline",
                                 entry->second);
  }
  return entry->second;
}

void Pricer::log(const Search& search, std::int64_t words, const char* how, double cycles) const {
  if (!context_.model.log.is_on()) return;
  context_.model.log.candidate(
      search.candidate.scope.front().location,
      fmt::format("{}, {}", describe(search.candidate, words, context_.program), how), cycles);
}

}  // namespace sf95c::reuse
