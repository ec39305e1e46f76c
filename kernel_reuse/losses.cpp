#include "kernel_reuse/losses.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backend/plan/footprint.h"
#include "backend/plan/srf_allocation.h"
#include "backend/plan/thresholds.h"
#include "core/ir/quote.h"
#include "core/machine/words.h"
#include "kernel_reuse/pricing.h"

namespace sf95c::reuse {
namespace {

constexpr std::size_t most_named = 3;

/// The fewest words that would hold each array whose traffic matters, if the loop does not have so many.
std::map<ir::VariableId, std::int64_t> missing_words(const plan::StripLoop& loop, const plan::Region& region,
                                                     const std::vector<const Candidate*>& wanted) {
  std::map<ir::VariableId, std::int64_t> missing;
  for (const Candidate* each : wanted) {
    const auto is_moved = [&](const plan::Transfer* transfer) { return transfer->array() == each->array; };
    if (!ir::holds(each->scope, *loop.source) || std::ranges::none_of(loop.transfers(), is_moved)) continue;
    const std::int64_t words = each->words.value();
    std::int64_t& fewest = missing.try_emplace(each->array, words).first->second;
    fewest = std::min(fewest, words);
  }
  for (const plan::Resident& resident : region.residents) {
    const auto found = missing.find(resident.array);
    if (found != missing.end() && ir::holds(resident.scope, *loop.source) && resident.words >= found->second)
      missing.erase(found);
  }
  return missing;
}

}  // namespace

void note_lost_reuse(plan::Region& region, std::span<const Candidate> candidates, xform::Context& context) {
  std::vector<const Candidate*> wanted;
  for (const Candidate& each : candidates) {
    if (each.words && !std::holds_alternative<WindowCandidate>(each.kind) && each.saved_cycles > 0 &&
        each.saved_cycles >=
            plan::thresholds::least_reported_loss * rough_cycles(region, each.scope, context.model))
      wanted.push_back(&each);
  }
  for (plan::StripLoop& loop : region.loops) {
    if (loop.axes.empty() || loop.time_tile) continue;
    std::vector<std::string> names;
    std::int64_t words = 0;
    for (const auto& [array, own] : missing_words(loop, region, wanted)) {
      names.push_back(ir::name_for_user(array, context.program));
      words += own;
    }
    const std::int64_t room = plan::room_for(loop, region, context.machine);
    if (names.empty() || words + plan::srf_words(loop, context.machine) <= room) continue;
    if (const std::size_t count = names.size(); count > most_named + 1) {
      names.resize(most_named);
      names.push_back(fmt::format("{} more", count - most_named));
    }
    const std::string last = names.back();
    names.pop_back();
    constexpr std::int64_t kib = 1024;
    loop.give_up({fmt::format("it cannot keep all of {}{}{} ({}) on the chip", fmt::join(names, ", "),
                              names.empty() ? "" : " and ", last,
                              format_size((words * context.machine.word_bytes() + kib - 1) / kib * kib)),
                  "srf.size"});
  }
}

}  // namespace sf95c::reuse
