#include "stream_xform/lower/strips/strip_order.h"

#include <algorithm>

#include "dc_matrix/layout.h"

namespace sf95c::xform {
namespace {

using dc::Dependence;

/// Whether a load from an array of records may move components that its references do not name.
bool spans_other_components(const plan::Transfer& load) {
  if (load.origins.size() == 1)
    return load.record_words.integer() != 1 && load.dealing == isa::Dealing::by_record;
  std::set<std::vector<std::optional<std::int64_t>>> fields;
  for (const plan::Origin& each : load.origins) {
    std::vector<std::optional<std::int64_t>> constants;
    for (const ir::Expr& subscript : each.element.operands()) constants.push_back(subscript.integer());
    if (!constants[0]) return true;
    fields.insert(std::move(constants));
  }
  return load.record_words.integer() != std::ssize(fields);
}

bool relates(const Dependence& dependence, const std::vector<Site>& loads, const std::vector<Site>& stores) {
  return dependence.distance && dependence.kind != Dependence::Kind::feed &&
         dependence.kind != Dependence::Kind::output && std::ranges::count(loads, dependence.other) > 0 &&
         std::ranges::count(stores, dependence.store) > 0;
}

class StripOrderer {
 public:
  explicit StripOrderer(StripBuilder& strips)
      : strips_(strips), schedule_(strips.schedule), loop_(strips.loop), program_(strips.context.program) {}

  void run() {
    for (const auto& [store, stored] : strips_.sites) {
      if (!at(store).is_store) continue;
      if (!stored.empty() && !may_stray(store)) {
        const int level =
            std::min(level_of_repeats(schedule_.use(stored.front()).access), loop_.level_of(at(store)));
        if (level > 0) wait(store, store, level);
      }
      for (const auto& entry : strips_.sites) {
        may_stray(store) || may_stray(entry.first) ? order_strays(store, entry.first)
                                                   : order_strided(store, entry.first);
      }
    }
  }

 private:
  plan::Transfer& at(int step) { return std::get<plan::Transfer>(loop_.steps[step]); }

  /// The dependences hold for a lattice as they do for strides.
  bool may_stray(int step) { return at(step).may_stray() && !schedule_.has_lattices(); }

  void wait(int later, int earlier, std::optional<int> level = {}) {
    at(later).conflicts.push_back({plan::same_loop, earlier, level});
  }

  /// The stores of one strip of a wavefront take different words, and a table is loaded before all else. Any
  /// other two transfers of an array may meet.
  void order_strays(int store, int other) {
    const ir::VariableId array = at(store).array();
    const ir::VariableId theirs = at(other).array();
    const bool is_indexed = at(store).indices || at(other).indices;
    const bool may_meet = schedule_.skew > 0 ? array == theirs
                                             : ir::may_alias(program_, array, theirs) ||
                                                   dc::are_interleaved(program_, array, theirs);
    if (!may_meet || (at(other).is_store && !is_indexed)) return;
    const std::optional<int> level = schedule_.skew > 0 ? std::optional(schedule_.depth()) : std::nullopt;
    wait(store, other, level);
    if (!at(other).is_store && (is_indexed || level)) wait(other, store, level);
  }

  /// Two stores write one element only in different iterations of the host's loops.
  void order_stores(int earlier, int later) {
    const auto joins_them = [&](const Dependence& each) {
      return each.kind == Dependence::Kind::output &&
             std::ranges::count(strips_.sites.at(earlier), each.store) > 0 &&
             std::ranges::count(strips_.sites.at(later), each.other) > 0;
    };
    if (!schedule_.lags && std::ranges::any_of(schedule_.dependences, joins_them))
      wait(later, earlier, static_cast<int>(schedule_.loops_with(Role::host).size()));
  }

  void order_strided(int store, int load) {
    if (at(load).is_store) return order_stores(store, load);
    const ir::VariableId array = at(load).array();
    const bool may_meet =
        array == at(store).array() ||
        (dc::are_interleaved(program_, array, at(store).array()) && spans_other_components(at(load)));
    if (!may_meet) return;
    const std::vector<Site>& loaded = strips_.sites.at(load);
    const std::vector<Site>& stored = strips_.sites.at(store);
    const auto is_elsewhere = [&](Site site) {
      return stored.size() == 1 && site.part == stored.front().part &&
             dc::in_other_planes(schedule_.use(stored.front()).access, schedule_.use(site).access)
                     .integer() != 0;
    };
    if (loaded.size() > 1 && at(load).dealing != isa::Dealing::by_record && schedule_.along() != no_loop &&
        std::ranges::all_of(loaded, is_elsewhere))
      return;
    wait(store, load);
    const bool has_gaps = loaded.size() > 1 &&
                          (at(load).dealing != isa::Dealing::by_record || spans_other_components(at(load)));
    if (const int level = std::min(level_of_flow(loaded, stored, has_gaps), loop_.level_of(at(load)));
        level > 0)
      wait(load, store, level);
  }

  int level_of_repeats(const dc::Access& store) const {
    int level = 0;
    for (int loop = 0; loop < schedule_.depth(); ++loop) {
      if (!store.moves_with(loop) && schedule_.trips[loop].integer() != 1)
        level = std::max(level, strips_.level_of(loop) + 1);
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
                         schedule_.on_host(distance) != 0 ? hosts : strips_.level_of(schedule_.along()) + 1);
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
      const bool is_host = strips_.level_of(loop) < hosts;
      if (is_host) spans_own_run = spans_own_run && least[loop] <= 0 && most[loop] >= 0;
      trails_a_strip = trails_a_strip || (!is_host && most[loop] > 0);
    }
    return !are_related || (spans_own_run && trails_a_strip) ? depth : level;
  }

  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  plan::StripLoop& loop_;
  const ir::Program& program_;
};

}  // namespace

bool must_delay(const Group& stored, const Groups& groups, StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const int across = schedule.across();
  const int along = schedule.along();
  if ((!schedule.runs_rounds() && along != no_loop) || schedule.use(stored.anchor).lattice) return false;
  std::int64_t back = 0;  // along the innermost axis
  bool reaches_back = false;
  bool reaches_sideways = false;
  for (const Group& loaded : groups.groups) {
    for (const Dependence& each : schedule.dependences) {
      if (!relates(each, loaded.loads, stored.values)) continue;
      const dc::Access& anchor = loaded.fields > 1 ? schedule.use(each.other).access : loaded.access;
      const Vector gap = dc::distance(schedule.use(each.store).access, anchor).value();
      if (schedule.on_host(gap) != 0) continue;
      const auto behind = [&](int loop) { return loop == no_loop ? 0 : -gap[loop] - loaded.halo.low[loop]; };
      back = std::max(back, behind(along != no_loop ? along : across));
      reaches_back = reaches_back || behind(across) > 0 || behind(along) > 0;
      reaches_sideways =
          reaches_sideways || behind(across) != 0 || gap[across] + loaded.halo.high[across] != 0;
    }
  }
  if (!reaches_back) return false;
  if (along != no_loop && reaches_sideways) strips.axis(across).freedom = plan::Axis::Freedom::whole;
  plan::Axis& innermost = strips.loop.axes.back();
  if (back > innermost.size && innermost.freedom == plan::Axis::Freedom::fixed)
    strips.refuse({"its halo is deeper than a strip"});
  innermost.least = std::max(innermost.least, back);
  return back > 0;
}

void put_free_loads_first(std::vector<Move>& loads, const dc::Schedule& schedule) {
  const auto is_free = [&](const Move& load) {
    const ir::VariableId array = schedule.use(load.sites.front()).access.array;
    return std::ranges::none_of(schedule.sites(), [&](Site site) {
      return schedule.use(site).stores && schedule.use(site).access.array == array;
    });
  };
  const auto free =
      static_cast<int>(std::stable_partition(loads.begin(), loads.end(), is_free) - loads.begin());
  for (plan::Conflict bound{plan::same_loop, free}; bound.step < std::ssize(loads); ++bound.step) {
    for (Move& load : std::span(loads).first(free)) load.transfer.conflicts.push_back(bound);
  }
}

void order_strips(StripBuilder& strips) {
  StripOrderer(strips).run();
}

}  // namespace sf95c::xform
