#include "stream_xform/organise/homes.h"

#include <algorithm>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {
namespace {

Home::Place place_of_indexed(const BodyAccess& access) {
  const bool is_in_scratchpad = access.way == BodyAccess::Way::scratchpad ||
                                access.way == BodyAccess::Way::window || access.is_update();
  return is_in_scratchpad ? Home::Place::scratchpad : Home::Place::srf;
}

/// The values that a register tile keeps from one iteration of its serial loop to the next.
std::int64_t values_kept(const dc::Schedule& schedule, const Groups& groups) {
  std::int64_t kept = 0;
  for (const Group& group : groups.groups) {
    std::int64_t copies = group.fields;
    for (const int loop : {schedule.across(), schedule.jammed()})
      copies *= group.access.moves_with(loop) ? schedule.copies_of(loop) : 1;
    kept += copies * (group.access.moves_with(schedule.along()) ? group.halo.width(schedule.along()) : 1);
  }
  return kept;
}

}  // namespace

std::vector<Home> homes_of(const MappedNest& nest, const Groups& groups, const std::vector<Slice>& slices) {
  const dc::Schedule& schedule = nest.schedule;
  std::vector<Home> homes;
  std::set<Site> placed;
  for (const Group& group : groups.groups) {
    const bool stays =
        !schedule.runs_rounds() && schedule.along() != no_loop && !group.access.moves_with(schedule.along());
    std::set<Site> sites(group.loads.begin(), group.loads.end());
    sites.insert(group.values.begin(), group.values.end());
    homes.push_back({schedule.use(group.anchor).element, stays ? Home::Place::lrf : Home::Place::srf,
                     !group.loads.empty(), group.is_stored, static_cast<int>(sites.size())});
    placed.merge(sites);
  }
  for (const Slice& slice : slices)
    homes.push_back({slice.element, Home::Place::srf, slice.is_loaded, slice.is_stored});
  for (const Site site : schedule.sites()) {
    const dc::Use& use = schedule.use(site);
    if (use.is_indexed && (use.loads || use.stores)) {
      homes.push_back({use.element, place_of_indexed(nest.access(site)), use.loads, use.stores});
    } else if (!placed.contains(site) && nest.access(site).stored != no_node) {
      homes.push_back({use.element, Home::Place::lrf});
    } else if (!placed.contains(site) && use.loads && !use.feed && use.kind == dc::Use::Kind::plain) {
      homes.push_back({use.element, Home::Place::argument});
    }
  }
  return homes;
}

std::vector<Home> homes_of(const MappedNest& nest, const Rings& rings) {
  const stencil::Stencil& stencil = nest.grid->stencil;
  std::vector<Home> homes;
  for (int number = 0; const stencil::Field& field : stencil.fields) {
    int references = 0;
    for (const std::vector<stencil::FieldAccess>& accesses : stencil.uses)
      references += static_cast<int>(std::ranges::count(accesses, number, &stencil::FieldAccess::field));
    homes.push_back({field.element, rings.of_field.contains(number++) ? Home::Place::ring : Home::Place::lrf,
                     field.is_loaded, field.is_stored, references});
  }
  return homes;
}

std::optional<Obstacle> why_not_worth_lowering(const dc::Schedule& schedule, const Groups& groups,
                                               const std::vector<Slice>& slices, const Machine& machine) {
  if (schedule.runs_rounds()) return std::nullopt;
  if (schedule.along() == no_loop) {
    if (std::ranges::any_of(slices, &Slice::ends_with_a_tile)) return std::nullopt;
    return Obstacle{.cause = "its kernel could as well take many tiles", .is_incidental = true};
  }
  const Machine::Clusters& cluster = machine.clusters;
  const int files = 2 * (cluster.adders > 0 ? cluster.adders * cluster.lrf_words
                                            : cluster.multipliers * cluster.multiplier_lrf_words);
  if (schedule.skew == 0 && schedule.copies_of(schedule.across()) > 1 &&
      plan::thresholds::lrf_parts * values_kept(schedule, groups) > files)
    return Obstacle{"a tile of that size does not fit the LRFs"};
  return std::nullopt;
}

}  // namespace sf95c::xform
