#include "kernel_reuse/residents.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "core/ir/quote.h"
#include "kernel_reuse/image_scope.h"
#include "kernel_reuse/losses.h"
#include "kernel_reuse/pricing.h"
#include "kernel_reuse/slots.h"
#include "kernel_reuse/window.h"

namespace sf95c::reuse {
namespace {

/// Those that could fit whole come first, and among them those that save the most for their room.
std::vector<Candidate> ranked_candidates(const plan::Region& region, xform::Context& context) {
  std::vector<Candidate> candidates;
  for (const auto& find : {slot_candidates, image_candidates, window_candidates})
    std::ranges::move(find(region, context), std::back_inserter(candidates));
  std::ranges::stable_sort(candidates, std::greater{}, [&](const Candidate& each) {
    const std::int64_t words = each.words.value_or(each.likely_words);
    return std::pair(words < plan::stream_capacity(context.machine),
                     each.saved_cycles / static_cast<double>(words));
  });
  return candidates;
}

/// Slots and an image of the same words save the same traffic, at different prices. An image that barely
/// pays may also stand in the way of a part of itself, or of another array's.
bool are_alternatives(const Candidate& a, const Candidate& b, bool is_marginal) {
  const bool is_alternative = a.array == b.array ? a.is_image() != b.is_image() ||
                                                       (is_marginal && !a.can_be_partial && b.can_be_partial)
                                                 : is_marginal && b.is_image() && a.words == b.words;
  return is_alternative && b.saved_cycles > a.saved_cycles / 2 && plan::do_scopes_meet(a.scope, b.scope);
}

/// An image excludes the first candidate, and its like in other loops. Gives what they would all save, as a
/// multiple of what the first does.
double excluded_saving(std::span<const Candidate> candidates, const Candidate& alternative) {
  const Candidate& first = candidates.front();
  double saved = first.saved_cycles;
  for (const Candidate& each : candidates.subspan(1)) {
    if (!first.is_image() && !each.is_image() && each.array == first.array &&
        ir::holds(alternative.scope, each.scope.front()))
      saved += each.saved_cycles;
  }
  return saved / first.saved_cycles;
}

/// What barely pays could spoil a clear gain, so the first candidate and its alternatives go to the end.
/// Gives their number, or 0 if there are no others.
std::size_t defer_first(std::span<Candidate> candidates) {
  const Candidate first = candidates.front();
  const auto is_other = [&](const Candidate& each) {
    return each.array != first.array && !are_alternatives(first, each, true);
  };
  if (std::ranges::none_of(candidates, is_other)) return 0;
  return candidates.end() - std::stable_partition(candidates.begin(), candidates.end(), is_other);
}

class Planner {
 public:
  Planner(plan::Region& region, xform::Context& context)
      : region_(region), context_(context), pricer_(region, context) {}

  std::vector<plan::Region> run() {
    std::vector<Candidate> candidates = ranked_candidates(region_, context_);
    std::vector<plan::Region> earlier;
    std::size_t deferred = 0;
    for (std::span left(candidates); !left.empty();) {
      Offer best = best_of_alternatives(left);
      if (best.is_marginal && deferred == 0 && (deferred = defer_first(left)) > 0) continue;
      left = left.subspan(1);
      if (best.gain <= 0) continue;
      if (!best.is_doubtful) earlier.clear();
      if (best.is_slight || (best.is_doubtful && shortens_strips(best.region))) earlier.push_back(region_);
      if (earlier.size() > plan::thresholds::most_residents_doubted) earlier.erase(earlier.begin());
      pricer_.adopt(std::move(best));
    }
    std::vector<Candidate> without_room;
    std::ranges::copy_if(candidates, std::back_inserter(without_room), [&](const Candidate& each) {
      return !declined_.contains({each.array, each.scope.data()});
    });
    note_lost_reuse(region_, without_room, context_);
    for (plan::Region& each : earlier) note_lost_reuse(each, without_room, context_);
    for (const Candidate& candidate : candidates) explain_if_declined(candidate);
    return earlier;
  }

 private:
  bool shortens_strips(const plan::Region& trial) const {
    return std::ranges::any_of(region_.loops, [&](const plan::StripLoop& loop) {
      return !loop.is_spare && plan::strip_points(trial.loop(loop.id)) < plan::strip_points(loop);
    });
  }

  /// Among the first candidate and its alternatives. The winner takes the first place.
  Offer best_of_alternatives(std::span<Candidate> candidates) {
    Offer best = try_out(candidates.front());
    std::vector<bool> is_tried(candidates.size());
    for (std::size_t next = 1; next < candidates.size() && best.gain > 0; ++next) {
      Candidate& alternative = candidates[next];
      if (is_tried[next] || !are_alternatives(candidates.front(), alternative, best.is_marginal)) continue;
      is_tried[next] = true;
      Offer other = try_out(alternative);
      if (other.gain <= best.gain * excluded_saving(candidates, alternative)) continue;
      best = std::move(other);
      const bool changes_kind = alternative.is_image() != candidates.front().is_image();
      std::swap(candidates.front(), alternative);
      if (changes_kind) next = 0;  // It has other alternatives, which may stand earlier.
    }
    return best;
  }

  Offer try_out(const Candidate& candidate) {
    Offer trial = pricer_.best_offer(candidate);
    if (trial.loses_as_a_whole) declined_.emplace(candidate.array, candidate.scope.data());
    return trial;
  }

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
                     ir::name_for_user(candidate.array, context_.program)),
         {"by the time model, its relays and the shorter strips would cost more than its traffic"}});
  }

  plan::Region& region_;
  xform::Context& context_;
  Pricer pricer_;
  std::set<std::pair<ir::VariableId, const ir::Stmt*>> declined_;  ///< They fit whole, but do not pay.
};

/// The mapper priced its loops with the reuse that it expected. Real residents now take its place.
void forget_expected_reuse(plan::StripLoop& loop, xform::Context& context) {
  for (plan::Step& step : loop.steps) {
    auto* transfer = std::get_if<plan::Transfer>(&step);
    if (transfer == nullptr) continue;
    transfer->kept_share = 0;
    transfer->may_stay = false;
  }
  strips::fit_sizes(loop, plan::stream_capacity(context.machine), context.wishes, context.model);
}

}  // namespace

std::vector<plan::Region> keep_in_srf(plan::Region& region, xform::Context& context) {
  for (plan::StripLoop& loop : region.loops) {
    if (!loop.axes.empty()) forget_expected_reuse(loop, context);
  }
  if (!context.passes.has(xform::Pass::whole_stream_reuse) && !context.passes.has(xform::Pass::partial_reuse))
    return {};
  return Planner(region, context).run();
}

}  // namespace sf95c::reuse
