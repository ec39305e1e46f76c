#include "kernel_reuse/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backend/plan/footprint.h"
#include "backend/plan/srf_allocation.h"
#include "kernel_reuse/image_scope.h"
#include "kernel_reuse/slots.h"
#include "kernel_reuse/window.h"

namespace sf95c::reuse {
namespace {

/// A size that was asked for is not given up for a resident.
bool fit_loop(plan::StripLoop& loop, std::int64_t room, const plan::Region* sized_as,
              xform::Context& context) {
  const std::int64_t points = plan::strip_points(loop);
  if (!loop.is_spare && (context.wishes.points || loop.asked_points))
    return strips::fit_sizes(loop, room, context.wishes, context.model) && plan::strip_points(loop) == points;
  if (sized_as == nullptr) return strips::fit_sizes(loop, room, context.wishes, context.model);
  strips::Wishes wishes = context.wishes;
  const plan::StripLoop& example = sized_as->loop(loop.id);
  wishes.points = plan::strip_points(example);
  const bool fits = strips::fit_sizes(loop, room, wishes, context.model);
  loop.limited_by = example.limited_by;  // and not the user
  return fits;
}

bool fit_strips(plan::Region& trial, ir::Statements scope, const plan::Region* sized_as,
                xform::Context& context) {
  if (!plan::place_residents(trial, context.machine)) return false;
  return std::ranges::all_of(trial.loops, [&](plan::StripLoop& loop) {
    const std::int64_t room = plan::room_for(loop, trial, context.machine);
    const bool is_touched = !loop.is_spare && ir::holds(scope, *loop.source);
    if (loop.axes.empty() || (!is_touched && plan::srf_words(loop, context.machine) <= room)) return true;
    return fit_loop(loop, room, sized_as, context);
  });
}

const char* reason_for(Refusal refusal) {
  switch (refusal) {
    case Refusal::already_kept: return "an earlier resident serves the same transfers";
    case Refusal::too_few_words: return "it needs more words to be of use";
    case Refusal::relay_does_not_fit: return "one of its relays does not fit the machine";
    case Refusal::strips_do_not_fit: break;
  }
  return "the strips do not fit beside it";
}

}  // namespace

std::optional<plan::Region> with_resident(const plan::Region& region, const Candidate& candidate,
                                          std::int64_t words, const plan::Region* sized_as,
                                          xform::Context& context) {
  if (words <= 0) return std::nullopt;
  plan::Region trial = region;
  std::optional<Refusal> refusal = std::visit(
      [&](const auto& kind) { return add_resident(kind, candidate, words, trial, context); }, candidate.kind);
  if (!refusal && !fit_strips(trial, candidate.scope, sized_as, context))
    refusal = Refusal::strips_do_not_fit;
  if (!refusal) return trial;
  if (context.model.log.is_on())
    context.model.log.rejected(candidate.scope.front().location, describe(candidate, words, context.program),
                               reason_for(*refusal));
  return std::nullopt;
}

std::string describe(const Candidate& candidate, std::int64_t words, const ir::Program& program) {
  const char* kind = std::array{"slots for", "an image of", "a window of"}.at(candidate.kind.index());
  return fmt::format("{} {} in {} words", kind, program.variables[candidate.array].name, words);
}

}  // namespace sf95c::reuse
