#include "dc_matrix/feeds.h"

#include <fmt/format.h>

#include "core/ir/affine.h"
#include "core/ir/quote.h"
#include "dc_matrix/legality.h"

namespace sf95c::dc {
namespace {

bool can_meet(const Schedule& schedule, Site a, Site b, Matrix& matrix) {
  return matrix.dependences.in_one_run(
      schedule.statements, {schedule.use(a).element, true, nest_of(schedule.parts[a.part], schedule)},
      {schedule.use(b).element, false, nest_of(schedule.parts[b.part], schedule)});
}

/// `writes` tells whether the first does in the source, even if its store has since been dropped.
std::optional<Obstacle> connect(Site first, bool writes, Site second, Schedule& schedule, Matrix& matrix) {
  Use& earlier = schedule.use(first);
  Use& later = schedule.use(second);
  const bool flows = writes && later.loads && !later.feed;
  const bool overwrites = later.stores && earlier.stores;
  const bool spoils = later.stores && earlier.loads && !earlier.feed;
  if ((!flows && !overwrites && !spoils) || !can_meet(schedule, first, second, matrix)) return std::nullopt;
  const std::optional<Vector> ahead = distance(earlier.access, later.access);
  const std::optional<Vector> behind = distance(later.access, earlier.access);
  if (!ahead || !behind) return explain({Dependence::Kind::flow, first, second}, schedule, matrix.program);

  const Part& producer = schedule.parts[first.part];
  const Part& consumer = schedule.parts[second.part];
  const auto text = [&](const Use& use) { return ir::to_source(use.element, matrix.program); };
  if (flows && !lies_within(consumer, *ahead, producer))
    return Obstacle{fmt::format("{} reads elements that {} does not write", text(later), text(earlier))};
  if (overwrites && !lies_within(producer, *behind, consumer))
    return Obstacle{fmt::format("{} and {} write some of the same elements", text(earlier), text(later))};
  if (flows) later.feed = Feed{first, *ahead};
  if (overwrites) earlier.stores = false;
  if (spoils) schedule.dependences.push_back({Dependence::Kind::anti, second, first, *behind});
  return std::nullopt;
}

}  // namespace

std::optional<Obstacle> connect_parts(Schedule& schedule, Matrix& matrix) {
  const std::vector<Site> sites = schedule.sites();
  std::set<Site> writes;
  for (const Site site : sites) {
    if (schedule.use(site).stores) writes.insert(site);
  }
  for (const Site later : sites) {
    for (int part = later.part - 1; part >= 0; --part) {  // the latest stores come first
      for (const Site earlier : sites) {
        if (earlier.part != part) continue;
        if (auto obstacle = connect(earlier, writes.contains(earlier), later, schedule, matrix))
          return obstacle;
      }
    }
  }
  return std::nullopt;
}

bool lies_within(const Part& later, const Vector& ahead, const Part& earlier) {
  for (std::size_t loop = 0; loop < ahead.size(); ++loop) {
    const auto room = ir::constant_difference(earlier.trips[loop], later.trips[loop]);
    if (ahead[loop] < 0 || !(room >= ahead[loop])) return false;
  }
  return true;
}

}  // namespace sf95c::dc
