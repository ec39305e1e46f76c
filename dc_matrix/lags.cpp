#include "dc_matrix/lags.h"

#include <algorithm>

namespace sf95c::dc {
namespace {

/// The nearest store to a use's ring, from a part on or back, and the steps that it is away.
std::optional<std::pair<Site, int>> nearest_store(const Schedule& schedule, const Use& use, int from,
                                                  int direction) {
  const auto count = static_cast<int>(schedule.parts.size());
  for (int turn = from; std::abs(turn - from) < count; turn += direction) {
    const int part = (turn + count) % count;
    const std::vector<Use>& uses = schedule.parts[part].uses;
    const auto store =
        std::ranges::find_if(uses, [&](const Use& each) { return each.stores && each.ring == use.ring; });
    if (store != uses.end())
      return std::pair(Site{part, static_cast<int>(store - uses.begin())}, part != turn ? 1 : 0);
  }
  return std::nullopt;
}

/// The lags as unknowns, in the order in which they should be small: that of a step, the shifts, and the
/// parts'.
struct Unknowns {
  std::map<Site, int> shifts;
  int first_part = 0;

  explicit Unknowns(const auto& stores) {
    for (const Site store : stores) shifts[store] = ++first_part;
    ++first_part;
  }

  Row slack_of(const Dependence& dependence) const {
    const bool is_anti = dependence.kind == Dependence::Kind::anti;
    const Vector& distance = dependence.distance.value();
    Row slack{distance[1], {{0, distance[0]}}};
    slack.coefficients[first_part + dependence.other.part] += is_anti ? -1 : 1;
    slack.coefficients[first_part + dependence.store.part] += is_anti ? 1 : -1;
    if (is_anti) slack.coefficients[shifts.at(dependence.store)] = 1;
    return slack;
  }
};

}  // namespace

std::int64_t slice_of(const Use& use) {
  return use.access.offsets[0].integer().value();
}

std::int64_t row_of(const Use& use) {
  return use.access.offsets[1].integer().value();
}

std::int64_t first_slice(const Use& load) {
  return slice_of(load) - (row_of(load) < 0 ? 1 : 0);
}

void find_ring_dependences(Schedule& schedule) {
  using Kind = Dependence::Kind;
  for (const Site site : schedule.sites()) {
    const Use& use = schedule.use(site);
    const auto next = nearest_store(schedule, use, site.part + (use.stores ? 1 : 0), 1);
    if (!next || !(use.loads || use.stores)) continue;
    if (use.stores) {
      schedule.dependences.push_back({Kind::output, site, next->first, Vector{next->second, 0}});
      continue;
    }
    const auto [last, steps] = nearest_store(schedule, use, site.part - 1, -1).value();
    schedule.dependences.push_back({Kind::flow, last, site, Vector{steps, -slice_of(use)}});
    schedule.dependences.push_back({Kind::anti, next->first, site, Vector{next->second, first_slice(use)}});
  }
}

std::int64_t slack_of(const Dependence& dependence, const Lags& lags) {
  std::vector<Site> stores;
  Vector values = {lags.step};
  for (const auto& [store, shift] : lags.shifts) {
    stores.push_back(store);
    values.push_back(shift);
  }
  values.insert(values.end(), lags.parts.begin(), lags.parts.end());
  const Row row = Unknowns(stores).slack_of(dependence);
  std::int64_t slack = row.constant;
  for (const auto& [unknown, coefficient] : row.coefficients) slack += coefficient * values[unknown];
  return slack;
}

std::optional<Lags> least_lags(const Schedule& schedule, Solver& solver) {
  std::vector<Site> stores = schedule.sites();
  std::erase_if(stores, [&](Site each) { return !schedule.use(each).stores; });
  const Unknowns unknowns(stores);
  IntegerSet set{unknowns.first_part + static_cast<int>(schedule.parts.size())};
  for (int unknown = 0; unknown < set.unknowns; ++unknown) set.inequalities.push_back({0, {{unknown, 1}}});
  for (const Site site : schedule.sites()) {
    if (schedule.use(site).loads)
      set.inequalities.push_back({-slice_of(schedule.use(site)), {{unknowns.first_part + site.part, 1}}});
  }
  for (const Dependence& each : schedule.dependences) set.inequalities.push_back(unknowns.slack_of(each));

  const std::optional<Vector> least = solver.least_point(set);
  if (!least) return std::nullopt;
  Lags lags{least->front(), {least->begin() + unknowns.first_part, least->end()}};
  for (const auto& [store, unknown] : unknowns.shifts) lags.shifts[store] = (*least)[unknown];
  return lags;
}

}  // namespace sf95c::dc
