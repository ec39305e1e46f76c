#include "dc_matrix/hazards.h"

#include <algorithm>

#include "dc_matrix/layout.h"

namespace sf95c::dc {
namespace {

class HazardFinder {
 public:
  HazardFinder(std::span<const Moved> transfers, const Schedule& schedule, const ir::Program& program)
      : transfers_(transfers), schedule_(schedule), program_(program) {}

  std::vector<Hazard> run() {
    for (const Moved& store : transfers_) {
      if (!store.is_store) continue;
      if (!store.sites.empty() && !may_stray(store)) {
        const int level = std::min(level_of_repeats(schedule_.use(store.sites.front()).access), store.level);
        if (level > 0) wait(store, store, level);
      }
      for (const Moved& other : transfers_) {
        may_stray(store) || may_stray(other) ? order_strays(store, other)
        : other.is_store                     ? order_stores(store, other)
                                             : order_strided(store, other);
      }
    }
    return std::move(hazards_);
  }

 private:
  /// The dependences hold for a lattice as they do for strides.
  bool may_stray(const Moved& transfer) const { return transfer.may_stray && !schedule_.has_lattices(); }

  void wait(const Moved& later, const Moved& earlier, std::optional<int> level = {}) {
    hazards_.push_back({static_cast<int>(&later - transfers_.data()),
                        static_cast<int>(&earlier - transfers_.data()), level});
  }

  /// The stores of one strip of a wavefront take different words, and a table is loaded before all else. Any
  /// other two transfers of an array may meet.
  void order_strays(const Moved& store, const Moved& other) {
    const bool is_indexed = store.is_indexed || other.is_indexed;
    const bool may_meet = schedule_.skew > 0 ? store.array == other.array
                                             : ir::may_alias(program_, store.array, other.array) ||
                                                   are_interleaved(program_, store.array, other.array);
    if (!may_meet || (other.is_store && !is_indexed)) return;
    const std::optional<int> level = schedule_.skew > 0 ? std::optional(schedule_.depth()) : std::nullopt;
    wait(store, other, level);
    if (!other.is_store && (is_indexed || level)) wait(other, store, level);
  }

  /// Two stores write one element only in different iterations of the host's loops.
  void order_stores(const Moved& earlier, const Moved& later) {
    const auto joins_them = [&](const Dependence& each) {
      return each.kind == Dependence::Kind::output && std::ranges::count(earlier.sites, each.store) > 0 &&
             std::ranges::count(later.sites, each.other) > 0;
    };
    if (!schedule_.lags && std::ranges::any_of(schedule_.dependences, joins_them))
      wait(later, earlier, static_cast<int>(schedule_.loops_with(Role::host).size()));
  }

  void order_strided(const Moved& store, const Moved& load) {
    if (load.array != store.array &&
        !(are_interleaved(program_, load.array, store.array) && load.spans_other_components))
      return;
    const auto is_elsewhere = [&](Site site) {
      return store.sites.size() == 1 && site.part == store.sites.front().part &&
             in_other_planes(schedule_.use(store.sites.front()).access, schedule_.use(site).access)
                     .integer() != 0;
    };
    const bool is_shared = load.sites.size() > 1;
    if (is_shared && !load.is_by_record && schedule_.along() != no_loop &&
        std::ranges::all_of(load.sites, is_elsewhere))
      return;
    wait(store, load);
    const bool has_gaps = is_shared && (!load.is_by_record || load.spans_other_components);
    if (const int level = std::min(level_of_flow(load.sites, store.sites, has_gaps), load.level); level > 0)
      wait(load, store, level);
  }

  int level_of_repeats(const Access& store) const {
    int level = 0;
    for (int loop = 0; loop < schedule_.depth(); ++loop) {
      if (!store.moves_with(loop) && schedule_.trips[loop].integer() != 1)
        level = std::max(level, schedule_.axis_of(loop) + 1);
    }
    return level;
  }

  /// The outer axes across which the load may read what the store has written; 0 if it never does. With
  /// `has_gaps`, it may move elements that no reference names.
  int level_of_flow(const std::vector<Site>& loads, const std::vector<Site>& stores, bool has_gaps) const {
    const int depth = schedule_.depth();
    const auto hosts = static_cast<int>(schedule_.loops_with(Role::host).size());
    bool are_related = false;
    int level = 0;
    Vector least(depth, INT64_MAX);  // iterations by which a load is behind the store
    Vector most(depth, INT64_MIN);
    for (const Dependence& each : schedule_.dependences) {
      if (!relates(each, loads, stores)) continue;
      const Vector& distance = each.distance.value();
      const bool is_flow = each.kind == Dependence::Kind::flow;
      are_related = true;
      level = std::max(level, level_of_repeats(schedule_.use(each.store).access));
      for (int loop = 0; loop < depth; ++loop) {
        least[loop] = std::min(least[loop], is_flow ? distance[loop] : -distance[loop]);
        most[loop] = std::max(most[loop], is_flow ? distance[loop] : -distance[loop]);
      }
      if (each.kind == Dependence::Kind::either && schedule_.on_host(distance) != 0)
        level = std::max(level, hosts);
      if (is_flow)
        level = std::max(level,
                         schedule_.on_host(distance) != 0 ? hosts : schedule_.axis_of(schedule_.along()) + 1);
    }
    if (!has_gaps) return level;

    // A record may span the elements between two references, which the host's other iterations store.
    const auto widens_the_record = [&](Site site) {
      const auto moves_it = [&](int loop) { return schedule_.use(site).access.matrix(0, loop) != 0; };
      const auto is_related = [&](const Dependence& each) { return relates(each, {site}, stores); };
      return std::ranges::any_of(schedule_.loops_with(Role::host), moves_it) &&
             std::ranges::none_of(schedule_.dependences, is_related);
    };
    if (std::ranges::any_of(loads, widens_the_record)) level = std::max(level, hosts);

    // The box around several references may take in elements that none of them names, and an earlier strip
    // stores.
    bool spans_own_run = hosts > 0;
    bool trails_a_strip = false;
    for (int loop = 0; loop < depth; ++loop) {
      const bool is_host = schedule_.axis_of(loop) < hosts;
      if (is_host) spans_own_run = spans_own_run && least[loop] <= 0 && most[loop] >= 0;
      trails_a_strip = trails_a_strip || (!is_host && most[loop] > 0);
    }
    return !are_related || (spans_own_run && trails_a_strip) ? depth : level;
  }

  std::span<const Moved> transfers_;
  const Schedule& schedule_;
  const ir::Program& program_;
  std::vector<Hazard> hazards_;
};

}  // namespace

std::vector<Hazard> find_hazards(std::span<const Moved> transfers, const Schedule& schedule,
                                 const ir::Program& program) {
  return HazardFinder(transfers, schedule, program).run();
}

bool relates(const Dependence& dependence, const std::vector<Site>& loads, const std::vector<Site>& stores) {
  return dependence.distance && dependence.kind != Dependence::Kind::feed &&
         dependence.kind != Dependence::Kind::output && std::ranges::count(loads, dependence.other) > 0 &&
         std::ranges::count(stores, dependence.store) > 0;
}

}  // namespace sf95c::dc
