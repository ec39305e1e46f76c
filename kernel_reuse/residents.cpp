#include "kernel_reuse/residents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/register_choice.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/time_model.h"
#include "kernel_reuse/image_scope.h"
#include "kernel_reuse/slots.h"
#include "kernel_reuse/trial.h"
#include "kernel_reuse/window.h"

namespace sf95c::reuse {
namespace {

namespace thresholds = plan::thresholds;

using xform::Pass;

class Planner {
 public:
  Planner(plan::Region& region, xform::Context& context)
      : region_(region), context_(context), machine_(context.machine) {}

  void run() {
    std::vector<Candidate> candidates;
    for (const auto& find : {slot_candidates, image_candidates, window_candidates})
      std::ranges::move(find(region_, context_), std::back_inserter(candidates));
    const auto worth = [&](const Candidate& each) {
      const std::int64_t words = each.words.value_or(each.likely_words);
      return std::pair(words < plan::stream_capacity(machine_),
                       each.saved_cycles / static_cast<double>(words));
    };
    std::ranges::stable_sort(candidates, std::greater{}, worth);
    for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
      Trial best = try_out(*candidate);
      for (auto alternative = candidate + 1; best.gain > 0 && alternative != candidates.end();
           ++alternative) {
        if (!are_alternatives(*candidate, *alternative, best.is_marginal)) continue;
        Trial other = try_out(*alternative);
        if (other.gain <= best.gain * shut_out({candidate, candidates.end()}, *alternative)) continue;
        best = std::move(other);
        std::iter_swap(candidate, alternative);
      }
      if (best.gain <= 0) continue;
      region_ = std::move(best.region);
      costs_.clear();
    }
    for (const Candidate& candidate : candidates) explain_if_declined(candidate);
  }

 private:
  struct Trial {
    plan::Region region;
    double gain = 0;  ///< Cycles.
    bool is_marginal = false;
  };

  void explain_if_declined(const Candidate& candidate) {
    const ir::Stmt& loop = candidate.scope.front();
    const auto keeps_it = [&](const plan::Resident& each) { return each.array == candidate.array; };
    if (candidate.scope.size() > 1 || std::ranges::any_of(region_.residents, keeps_it) ||
        declined_.erase({candidate.array, &loop}) == 0)
      return;
    context_.remarks.add(
        {ir::Severity::remark,
         loop.location,
         fmt::format("{} would fit in the SRF, but does not stay there",
                     context_.program.variables[candidate.array].name),
         {"by the time model, its relays and the shorter strips would cost more than its traffic"}});
  }

  /// Slots and an image of the same words save the same traffic, at different prices. An image that barely
  /// pays may also stand in the way of a part of itself, or of another array's.
  static bool are_alternatives(const Candidate& a, const Candidate& b, bool is_marginal) {
    const bool is_alternative =
        a.array == b.array
            ? a.is_image() != b.is_image() || (is_marginal && !a.can_be_partial && b.can_be_partial)
            : is_marginal && b.is_image() && a.words == b.words;
    return is_alternative && b.saved_cycles > a.saved_cycles / 2 && plan::do_scopes_meet(a.scope, b.scope);
  }

  /// An image shuts out the first candidate and its like in other loops: their worth, in units of the
  /// first's.
  static double shut_out(std::span<const Candidate> candidates, const Candidate& alternative) {
    const Candidate& first = candidates.front();
    double saved = first.saved_cycles;
    for (const Candidate& each : candidates.subspan(1)) {
      if (!first.is_image() && !each.is_image() && each.array == first.array &&
          each.scope.data() != first.scope.data() && ir::holds(alternative.scope, each.scope.front()))
        saved += each.saved_cycles;
    }
    return saved / first.saved_cycles;
  }

  /// The outermost statements of the region that hold the scope.
  ir::Statements around(ir::Statements scope) const {
    const auto holder = [&](const ir::Stmt& stmt) {
      return std::ranges::find_if(region_.statements, [&](const ir::Stmt& each) {
        return ir::holds({&each, 1}, stmt);
      });
    };
    return {holder(scope.front()), holder(scope.back()) + 1};
  }

  double cost_of(plan::Region& region, ir::Statements statements) const {
    plan::place_loops(region, machine_);
    plan::choose_registers(region, machine_);
    const plan::Forecast forecast = plan::forecast(region, statements, context_.model);
    return forecast.cycles +
           thresholds::traffic_weight * forecast.memory_words / machine_.peak_memory_words_per_cycle();
  }

  std::int64_t room_in(ir::Statements scope) const {
    std::int64_t room = plan::stream_capacity(machine_);
    for (const plan::StripLoop& loop : region_.loops) {
      if (ir::holds(scope, *loop.source)) room = std::min(room, plan::room_for(loop, region_, machine_));
    }
    return room;
  }

  /// By the closed form, which leaves out filling and emptying the residents, and so is hopeful.
  double rough_cycles(const plan::Region& region, ir::Statements scope) const {
    double cycles = 0;
    for (const plan::StripLoop& loop : region.loops) {
      if (loop.axes.empty() || loop.is_spare || !ir::holds(scope, *loop.source)) continue;
      cycles += runs_of(*loop.source, scope) *
                plan::demand_of(loop, plan::likely_extents(loop), context_.model).cycles;
    }
    return cycles;
  }

  /// At its best size.
  Trial try_out(const Candidate& candidate) {
    const std::int64_t room = room_in(candidate.scope);
    const bool may_fit = candidate.words && *candidate.words <= room;
    const bool takes_part = context_.passes.has(Pass::partial_reuse) && candidate.can_be_partial;
    const bool takes_whole =
        context_.passes.has(candidate.is_whole_stream ? Pass::whole_stream_reuse : Pass::partial_reuse);
    if (trials_ >= thresholds::most_resident_trials || context_.model.allowance < 0 ||
        candidate.saved_cycles <= 0 || !(may_fit ? takes_whole : takes_part))
      return {};
    const double rough = rough_cycles(region_, candidate.scope);
    const double held = std::min(
        static_cast<double>(room) / static_cast<double>(candidate.words.value_or(candidate.likely_words)),
        1.0);
    const ir::Statements statements = around(candidate.scope);
    const double runs = runs_of(candidate.scope.front(), statements);
    if (candidate.saved_cycles * held * runs <
        thresholds::least_resident_share * rough_cycles(region_, statements))
      return {};

    Trial best;
    const auto gain_with = [&](std::int64_t words) {
      std::optional<plan::Region> trial = with_resident(
          region_, candidate, words / machine_.block_words() * machine_.block_words(), context_);
      if (!trial) return -HUGE_VAL;
      if (const double after = rough_cycles(*trial, candidate.scope);
          after > thresholds::resident_doubt * rough)
        return runs * (rough - after);
      ++trials_;
      const auto [entry, is_new] = costs_.try_emplace({statements.data(), statements.size()});
      if (is_new) entry->second = cost_of(region_, statements);
      const double gain = entry->second - cost_of(*trial, statements);
      if (gain > best.gain) best = {std::move(*trial), gain};
      return gain;
    };
    const double whole = may_fit ? gain_with(candidate.words.value()) : -HUGE_VAL;
    if (whole > -HUGE_VAL && whole <= 0) declined_.emplace(candidate.array, candidate.scope.data());
    best.is_marginal = whole > 0 && whole < (thresholds::resident_doubt - 1) * rough * runs;
    // Relays for all of it can cost more than the traffic of a part, which runs beside the kernels.
    if (best.is_marginal && takes_part) gain_with(candidate.words.value() / 3);
    if (whole > 0 || !takes_part) return best;

    // The gain rises with the room until the strips grow too short.
    const std::int64_t most = candidate.words ? *candidate.words - 1 : 2 * candidate.likely_words;
    if (const auto* slots = std::get_if<SlotsCandidate>(&candidate.kind))
      gain_with(std::min(best_words_for(*slots, candidate, room, region_, context_).value_or(0), most));
    double last = -HUGE_VAL;
    for (const double share : thresholds::resident_shares) {
      const std::int64_t words = std::min(static_cast<std::int64_t>(share * static_cast<double>(room)), most);
      if (words == most && candidate.words) break;
      const double gain = gain_with(words);
      const bool is_hopeless = gain > -HUGE_VAL && gain < (1 - thresholds::resident_doubt) * rough * runs;
      if (gain < std::exchange(last, gain) || is_hopeless || words == most) break;
    }
    if (best.gain > (thresholds::resident_doubt - 1) * rough * runs) {
      const std::int64_t found = best.region.residents.back().words;
      const std::int64_t step = (room - found) / 4;
      for (const std::int64_t words : {found + step, found - step, found - 2 * step})
        gain_with(std::min(words, std::max(most, found)));
    }
    return best;
  }

  /// How often the host loops around a statement are likely to run it.
  static double runs_of(const ir::Stmt& inner, ir::Statements statements) {
    for (const ir::Stmt& stmt : statements) {
      for (const ir::Block* block : ir::blocks_of(stmt)) {
        if (ir::holds(*block, inner))
          return (ir::is_loop(stmt) ? likely_trips(stmt) : 1) * runs_of(inner, *block);
      }
    }
    return 1;
  }

  plan::Region& region_;
  xform::Context& context_;
  const Machine& machine_;
  std::map<std::pair<const ir::Stmt*, std::size_t>, double> costs_;  ///< Of the region as it is.
  std::set<std::pair<ir::VariableId, const ir::Stmt*>>
      declined_;  ///< Candidates that fit whole, but do not pay.
  int trials_ = 0;
};

}  // namespace

void keep_in_srf(plan::Region& region, xform::Context& context) {
  for (plan::StripLoop& loop : region.loops) {
    bool is_stale = loop.coverage.has_value();
    for (plan::Step& step : loop.steps) {
      auto* transfer = std::get_if<plan::Transfer>(&step);
      if (transfer == nullptr) continue;
      is_stale = is_stale || transfer->kept_share > 0 || transfer->may_stay;
      transfer->kept_share = 0;
      transfer->may_stay = false;
    }
    if (is_stale)
      strips::sketch_sizes(loop, plan::stream_capacity(context.machine), context.wishes, context.model);
  }
  if (context.passes.has(Pass::whole_stream_reuse) || context.passes.has(Pass::partial_reuse))
    Planner(region, context).run();
}

}  // namespace sf95c::reuse
