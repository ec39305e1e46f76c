#include "stream_xform/fine/roles.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "dc_matrix/lags.h"
#include "dc_matrix/legality.h"

namespace sf95c::xform {
namespace {

using dc::Dependence;
using dc::Layout;
using dc::Level;
namespace limits = plan::thresholds;

/// The loops that have no strips are the host's, in the order of the source.
void give_roles(dc::Schedule& schedule, const std::vector<int>& strips, const std::vector<Level>& kernel,
                int across) {
  schedule.levels.clear();
  for (int loop = 0; loop < schedule.depth(); ++loop) {
    if (std::ranges::count(strips, loop) == 0) schedule.levels.push_back({loop, Role::host});
  }
  for (const int loop : strips) schedule.levels.push_back({loop, Role::strip});
  for (const Level& level : kernel) {
    const bool is_trivial = level.role == Role::jam && level.loop == across && level.copies == 1;
    if (level.loop != no_loop && !is_trivial) schedule.levels.push_back(level);
  }
  schedule.levels.push_back({across, Role::cluster});
}

class Proposer {
 public:
  Proposer(const MappedNest& nest, const Demands& demands, Context& context)
      : nest_(nest), demands_(demands), context_(context), passes_(context.passes), schedule_(nest.schedule) {
    for (int loop = schedule_.depth() - 1; loop >= 0; --loop) {
      if (schedule_.trips[loop].integer() != 1) loops_.push_back(loop);
    }
  }

  Proposals run() {
    if (schedule_.has_lattices()) {
      add_row(schedule_.collapses.front().inner);
      return std::move(result_);
    }
    if (nest_.form == MappedNest::Form::edge && passes_.has(Pass::tiling)) add_rows(1, 0);
    for (const int across : loops_) {
      if (is_in_order({across})) nest_.body().effects.empty() ? add_row(across) : add_independent(across);
      for (const int along : loops_) {
        if (along == across || !passes_.has(Pass::tiling) || has_transfers_by_index_or_slice()) continue;
        if (is_in_order({across, along})) add_rows(across, along);
        if (passes_.has(Pass::wavefronts) && passes_.has(Pass::swizzle)) add_wavefronts(across, along);
        for (const int jammed : can_gain_from_registers() ? loops_ : std::vector<int>{}) {
          if (jammed == across && is_in_order({along, across})) add_register_tiles(across, along, no_loop);
          if (jammed != across && jammed != along && passes_.has(Pass::unroll) &&
              is_in_order({along, across, jammed}))
            add_register_tiles(across, along, jammed);
        }
      }
    }
    return std::move(result_);
  }

 private:
  bool is_in_order(const std::vector<int>& inner_to_outer) const {
    return passes_.has(Pass::interchange) ||
           std::equal(inner_to_outer.begin(), inner_to_outer.end(), loops_.begin());
  }

  /// Their streams have no rows, so their kernels take one loop.
  bool has_transfers_by_index_or_slice() const {
    const auto is_transferred = [](const BodyAccess& each) {
      return each.is_indexed() && each.way != BodyAccess::Way::scratchpad &&
             each.way != BodyAccess::Way::in_srf;
    };
    return !nest_.body().effects.empty() || std::ranges::any_of(nest_.body().accesses, is_transferred);
  }

  /// Rows serve as well, unless a value can stay in registers or the references disagree about the layout.
  bool can_gain_from_registers() const {
    const std::vector<Site> sites = schedule_.sites();
    if (schedule_.parts.size() > 1 || sites.empty() || !nest_.body().is_regular()) return false;
    const dc::Access& first = schedule_.use(sites.front()).access;
    return std::ranges::count(schedule_.dependences, Dependence::Kind::flow, &Dependence::kind) > 0 ||
           std::ranges::any_of(sites, [&](Site site) {
             const dc::Access& access = schedule_.use(site).access;
             return std::ranges::any_of(loops_, [&](int loop) { return !access.moves_with(loop); }) ||
                    access.matrix.row(0) != first.matrix.row(0);
           });
  }

  void hinder(Obstacle obstacle) {
    if (!result_.obstacle) result_.obstacle = std::move(obstacle);
  }

  bool is_legal() {
    const Dependence* broken = dc::check(schedule_);
    if (broken != nullptr && !result_.obstacle) hinder(dc::explain(*broken, schedule_, context_.program));
    return broken == nullptr;
  }

  bool has_unrolling_as_asked() const {
    for (int loop = 0; loop < schedule_.depth(); ++loop) {
      const std::int64_t copies = demands_.unroll[loop];
      const bool can_be_jammed = schedule_.has(loop, Role::jam) && schedule_.skew == 0;
      if (copies == 1 ? schedule_.has(loop, Role::jam) : copies > 1 && !can_be_jammed) return false;
    }
    return true;
  }

  void offer(Layout layout = Layout::shared) {
    schedule_.layout = layout;
    if (!is_legal()) return;
    if (has_unrolling_as_asked()) return result_.legal.push_back(schedule_);
    result_.obstacle = {
        "only a loop of at most that many iterations, or one of a register tile, can be unrolled"};
  }

  /// The one that a directive asks for, or else those given.
  std::vector<int> rounds_of(int across, const std::vector<int>& usual) const {
    if (demands_.unroll[across] > 0 && demands_.unroll[across] <= limits::most_rounds_asked)
      return {static_cast<int>(demands_.unroll[across])};
    return passes_.has(Pass::unroll) ? usual : std::vector{1};
  }

  void add_row(int across) {
    give_roles(schedule_, {across}, {{across, Role::serial}}, across);
    offer();
    if (schedule_.has_lattices()) return;
    if (passes_.has(Pass::swizzle)) offer(Layout::woven);

    // A reduction waits for its own result, unless several rounds each have an accumulator.
    const auto waits = [](const Member& each) {
      return !each.body->reductions.empty() && each.body->is_regular();
    };
    if (!passes_.has(Pass::unroll) || std::ranges::none_of(nest_.members, waits) ||
        demands_.unroll[across] > 0)
      return;
    for (const int rounds : {2, 4}) {
      give_roles(schedule_, {across}, {{across, Role::serial}, {across, Role::jam, rounds}}, across);
      if (rounds <= most_copies()) offer();
    }
  }

  void add_rows(int across, int along) {
    give_roles(schedule_, {across, along}, {{along, Role::serial}, {across, Role::serial}}, across);
    offer();
  }

  /// The inner loops wait for their own results, so several iterations are interleaved. A kernel call takes
  /// only one tile where the slices lie across the clusters. A tile waits for its slowest member, and without
  /// a bound nothing limits that wait, so such a tile is no wider than the clusters.
  void add_independent(int across) {
    const auto is_endless = [](const InnerLoop& loop) {
      return loop.trips.integer() >= limits::endless_iterations;
    };
    const bool may_jam = std::ranges::none_of(nest_.body().loops, is_endless);
    for (const int rounds : rounds_of(across, may_jam ? std::vector{1, 2, 3, 4} : std::vector{1})) {
      for (const int serial : {across, no_loop}) {
        give_roles(schedule_, {across}, {{serial, Role::serial}, {across, Role::jam, rounds}}, across);
        offer();
      }
    }
    give_roles(schedule_, {across}, {{across, Role::serial}}, across);
    if (result_.legal.empty()) offer(Layout::unshared);
  }

  std::int64_t most_copies() const {
    if (!directives_on(context_.program, schedule_.statements).empty())
      return std::numeric_limits<int>::max();
    std::int64_t operations = 1;
    for (NodeId id = 0; id < nest_.body().flow.size(); ++id)
      operations += nest_.members[0].live[id] && !nest_.body().flow[id].operands.empty() ? 1 : 0;
    return std::max<std::int64_t>(limits::most_tile_operations / operations, 2);
  }

  /// Each takes a broadcast and a row of accumulators.
  int jam_of(int jammed, bool is_swept) const {
    if (jammed == no_loop) return 1;
    const std::int64_t clusters = context_.machine.clusters.count;
    const std::int64_t wanted = is_swept                      ? clusters
                                : demands_.unroll[jammed] > 0 ? demands_.unroll[jammed]
                                                              : limits::usual_jam;
    const auto extent = context_.assumptions.bound(schedule_.trips[jammed], schedule_.statements.front());
    return static_cast<int>(std::min({clusters, wanted, most_copies(), extent.value_or(clusters)}));
  }

  void add_register_tiles(int across, int along, int jammed) {
    const int clusters = context_.machine.clusters.count;
    const bool is_jammed = jammed != no_loop;
    if (is_jammed && (!nest_.body().reductions.empty() || clusters == 1)) return;
    if (is_jammed && demands_.unroll[jammed] > clusters) {
      result_.obstacle = {"no more iterations can be jammed than there are clusters"};
      return;
    }
    std::vector<int> strips = {across, along, jammed};
    std::erase(strips, no_loop);
    std::ranges::sort(strips);
    const auto add = [&](int rounds, int swept, Layout layout) {
      const int jam = jam_of(jammed, swept != no_loop);
      give_roles(schedule_, strips,
                 {{swept, Role::serial},
                  {along, Role::serial},
                  {jammed, Role::jam, jam},
                  {across, Role::jam, rounds}},
                 across);
      if (std::int64_t{rounds} * jam <= most_copies()) offer(layout);
    };
    do {
      for (const int rounds :
           rounds_of(across, is_jammed ? std::vector{1, 2, 3, 4} : std::vector{1, 2, 4, 8, 16})) {
        add(rounds, no_loop, Layout::shared);
        if (is_jammed || rounds == 1) add(rounds, is_jammed ? jammed : across, Layout::shared);
        if (!is_jammed && passes_.has(Pass::swizzle)) add(rounds, no_loop, Layout::transposed);
      }
    } while (passes_.has(Pass::interchange) && std::ranges::next_permutation(strips).found);
  }

  /// With the least skew that is legal, if neither loop is parallel.
  void add_wavefronts(int across, int along) {
    give_roles(schedule_, {across, along}, {{along, Role::serial}}, across);
    bool has_flow = false;
    bool crosses = false;
    for (const Dependence& each : schedule_.dependences) {
      if (!each.distance || schedule_.on_host(*each.distance) != 0) continue;
      has_flow = has_flow || each.kind == Dependence::Kind::flow;
      crosses = crosses || (*each.distance)[across] != 0;
    }
    if (schedule_.parts.size() > 1 || !nest_.body().is_regular() || !has_flow || !crosses) return;
    for (schedule_.skew = 1; schedule_.skew < limits::longest_delay && !is_legal();) ++schedule_.skew;
    // What a skew cannot mend says more than the dependences that it does.
    if (const Dependence* broken = dc::check(schedule_))
      result_.obstacle = dc::explain(*broken, schedule_, context_.program);
    for (int rounds = 1; rounds <= (passes_.has(Pass::unroll) ? limits::most_wavefront_rounds : 1);
         ++rounds) {
      give_roles(schedule_, {across, along}, {{along, Role::serial}, {across, Role::jam, rounds}}, across);
      offer();
    }
    schedule_.skew = 0;
  }

  const MappedNest& nest_;
  const Demands& demands_;
  Context& context_;
  Passes passes_;
  dc::Schedule schedule_;
  std::vector<int> loops_;  ///< Those of more than one iteration, the innermost first.
  Proposals result_;
};

}  // namespace

Result<MappedNest> schedule_directly(Band band, dc::Matrix& matrix, Context& context) {
  band.loops = {&band.source.front()};
  band.share = MappedNest::Share::in_range;
  Result<MappedNest> nest = analyse_nest(band, matrix, context);
  if (!nest) return nest;
  give_roles(nest->schedule, {0}, {{0, Role::serial}}, 0);
  nest->schedule.layout = Layout::unshared;
  if (const Dependence* broken = dc::check(nest->schedule))
    return dc::explain(*broken, nest->schedule, context.program);
  return nest;
}

dc::Schedule with_one_round(dc::Schedule schedule) {
  const int across = schedule.across();
  std::erase_if(schedule.levels,
                [&](const Level& each) { return each.role == Role::jam && each.loop == across; });
  if (schedule.layout == Layout::transposed) schedule.layout = Layout::shared;
  return schedule;
}

Refusal skew_by_steps(dc::Schedule& schedule, dc::Solver& solver) {
  enum : int { steps, slices, rows, points };
  schedule.levels = {{steps, Role::strip},  {rows, Role::strip},    {points, Role::strip},
                     {slices, Role::strip}, {steps, Role::host},    {slices, Role::serial},
                     {rows, Role::serial},  {points, Role::serial}, {points, Role::cluster}};
  schedule.lags = dc::least_lags(schedule, solver);
  if (!schedule.lags || dc::check(schedule) != nullptr)
    return Obstacle{"no skew of its statements was found"};
  return {};
}

Proposals propose_roles(const MappedNest& nest, const Demands& demands, Context& context) {
  return Proposer(nest, demands, context).run();
}

}  // namespace sf95c::xform
