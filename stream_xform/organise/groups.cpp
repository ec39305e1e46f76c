#include "stream_xform/organise/groups.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "dc_matrix/legality.h"
#include "stream_xform/organise/records.h"

namespace sf95c::xform {
namespace {

using dc::Dependence;
using dc::Layout;
using dc::Use;

Halo moved(Halo halo, const Vector& by) {
  for (std::size_t loop = 0; loop < by.size(); ++loop) {
    halo.low[loop] += by[loop];
    halo.high[loop] += by[loop];
  }
  return halo;
}

Halo hull(Halo a, const Halo& b) {
  for (std::size_t loop = 0; loop < a.low.size(); ++loop) {
    a.low[loop] = std::min(a.low[loop], b.low[loop]);
    a.high[loop] = std::max(a.high[loop], b.high[loop]);
  }
  return a;
}

class Grouper {
 public:
  Grouper(const MappedNest& nest, const Context& context)
      : nest_(nest),
        schedule_(nest.schedule),
        context_(context),
        records_(nest.schedule, context),
        across_(schedule_.across()),
        along_(schedule_.along()),
        none_(schedule_.depth()),
        has_windows_(along_ != no_loop && !schedule_.runs_rounds()),
        halos_(schedule_.parts.size()),
        stage_of_(schedule_.parts.size()) {}

  Result<Groups> run() {
    find_stages();
    if (obstacle_) return *obstacle_;
    // A window passes stored values on, so it forms around its store.
    for (const Site site : has_windows_ ? schedule_.sites() : std::vector<Site>{}) {
      if (schedule_.use(site).stores) add_window(site);
    }
    for (const Site site : schedule_.sites()) {
      const Use& use = schedule_.use(site);
      if (use.loads && !use.is_indexed && use.kind != Use::Kind::scanned && halos_[site.part])
        use.feed ? add_feed(site) : add_load(site);
    }
    for (Group& group : result_.groups) group.pace = group.fields > 1 ? group.pace : 1;
    if (has_windows_) {
      records_.pack_windows(result_);
    } else {
      add_stores();
    }
    if (schedule_.layout == Layout::woven &&
        std::ranges::count(result_.groups, 1, &Group::pace) == std::ssize(result_.groups))
      obstacle_ = {"it has no records"};
    for (const auto& [site, place] : result_.places) note_sub_stream(site, place);
    if (obstacle_) return *obstacle_;
    return std::move(result_);
  }

 private:
  bool has(Pass pass) const { return context_.passes.has(pass) && schedule_.layout != Layout::unshared; }

  /// One that has more iterations than the strips do runs the last few again with the next strip.
  Halo whole_of(int part) {
    Halo halo{none_, none_};
    for (int loop = 0; loop < schedule_.depth(); ++loop) {
      halo.high[loop] =
          ir::constant_difference(schedule_.parts[part].trips[loop], schedule_.trips[loop]).value();
      if (schedule_.has(loop, Role::host) && halo.high[loop] != 0)
        obstacle_ = {"a nest that is stored would need a halo"};
    }
    return halo;
  }

  void find_stages() {
    for (int part = static_cast<int>(halos_.size()) - 1; part >= 0; --part) {
      std::optional<Halo>& halo = halos_[part];
      if (nest_.is_root(part)) halo = whole_of(part);
      for (const Use& use : schedule_.parts[part].uses) {
        if (!halo || !use.feed || !use.loads) continue;
        const Halo needed = moved(*halo, use.feed->distance);
        halos_[use.feed->from.part] = hull(halos_[use.feed->from.part].value_or(needed), needed);
      }
    }
    std::vector<Stage>& stages = result_.stages;
    for (int part = 0; part < std::ssize(halos_); ++part) {
      const std::optional<Halo>& halo = halos_[part];
      if (!halo) continue;
      if (stages.empty() || stages.back().halo != *halo || schedule_.cuts_between_parts)
        stages.push_back({*halo});
      stages.back().parts.push_back(part);
      stage_of_[part] = static_cast<int>(stages.size()) - 1;
    }
    if (stages.empty()) obstacle_ = {"nothing that it computes is used"};
  }

  const Halo& halo_of(Site site) const { return result_.stages[stage_of_[site.part]].halo; }

  int add_group(Site anchor) {
    const Field field = records_.field_at(anchor);
    result_.groups.push_back(
        {.anchor = anchor, .access = field.record, .halo = halo_of(anchor), .fields = field.count});
    return static_cast<int>(result_.groups.size()) - 1;
  }

  /// Gives their group.
  int add_values(const std::vector<Site>& sites, bool are_stored) {
    const auto known = std::ranges::find(result_.groups, sites, &Group::values);
    const int number = known != result_.groups.end() ? static_cast<int>(known - result_.groups.begin())
                                                     : add_group(sites[0]);
    Group& group = result_.groups[number];
    group.values = sites;
    group.fields = static_cast<int>(sites.size());
    group.is_stored = group.is_stored || are_stored;
    return number;
  }

  void add_window(Site store) {
    const std::optional<std::map<int, Site>> record = records_.stores_to_record(store);
    if (!record) obstacle_ = {"it stores parts of several records"};
    std::vector<Site> sites;
    for (const auto& each : record.value_or(std::map{std::pair(0, store)})) sites.push_back(each.second);
    Group& group = result_.groups[add_values(sites, true)];
    group.fields = records_.field_at(store).count;
    for (int field = 0; record && field < group.fields; ++field) {
      if (!record->contains(field)) group.unchanged.insert(field);
    }
  }

  void add_feed(Site site) {
    const dc::Feed& feed = schedule_.use(site).feed.value();
    const bool is_invariant = nest_.body(feed.from.part).flow[nest_.access(feed.from).stored].is_invariant();
    if (stage_of_[feed.from.part] != stage_of_[site.part] && !is_invariant)
      result_.places[site] = {add_values({feed.from}, false), feed.distance};
  }

  void add_stores() {
    for (const std::vector<Site>& sites : records_.stored_records()) {
      Group& group = result_.groups[add_values(sites, true)];
      if (group.fields == records_.pace_of(group.access)) group.pace = group.fields;
      if (group.fields > group.pace && !has(Pass::packing)) obstacle_ = {"a record is stored in part"};
    }
  }

  bool is_stored(ir::VariableId array) const {
    return std::ranges::any_of(schedule_.sites(), [&](Site site) {
      return schedule_.use(site).stores && schedule_.use(site).access.array == array;
    });
  }

  /// The stored group whose words the load takes from a neighbouring cluster, if it does.
  std::optional<Group::Border> border_of(Site load) const {
    std::optional<Group::Border> after;
    for (const Dependence& each : schedule_.dependences) {
      if (each.other != load || !each.distance || (*each.distance)[across_] <= 0 ||
          schedule_.on_host(*each.distance) != 0)
        continue;
      const auto stores_it = [&](const Group& group) {
        return std::ranges::count(group.values, each.store) > 0;
      };
      const auto group =
          static_cast<int>(std::ranges::find_if(result_.groups, stores_it) - result_.groups.begin());
      if (each.kind == Dependence::Kind::flow) return Group::Border{group, -1};
      if (each.kind == Dependence::Kind::anti && (*each.distance)[across_] == 1 && has(Pass::sharing) &&
          std::abs((*each.distance)[along_]) + schedule_.skew <= plan::thresholds::longest_delay)
        after = {group, 1};
    }
    return after;
  }

  void add_load(Site site) {
    const dc::Access& access = schedule_.use(site).access;
    const std::vector<int> strips = schedule_.loops_with(Role::strip);
    if (std::ranges::none_of(strips, [&](int loop) { return access.moves_with(loop); })) return;
    const std::optional<Group::Border> border = schedule_.skew > 0 ? border_of(site) : std::nullopt;
    Place& place = result_.places[site] = {0, none_, records_.field_at(site).number};
    for (; place.group < std::ssize(result_.groups); ++place.group) {
      Group& group = result_.groups[place.group];
      if (group.border == border && joins(group, site, place)) break;
    }
    if (place.group == std::ssize(result_.groups)) {
      Group& group = result_.groups[add_group(site)];
      if (!is_stored(access.array)) group.pace = records_.pace_of(access);
      if (border) start_border(group, *border, site, place);
    }
    result_.groups[place.group].loads.push_back(site);
    if (!border) return;
    Group& own = result_.groups[border->of];
    const std::int64_t in_its_window = place.offset[along_] + border->side * schedule_.skew;
    own.halo.low[along_] = std::min(own.halo.low[along_], in_its_window);
    own.halo.high[along_] = std::max(own.halo.high[along_], in_its_window);
    own.serves_the_row_before = own.serves_the_row_before || border->side > 0;
  }

  /// It counts its iterations from the element beside the one that is stored.
  void start_border(Group& group, Group::Border border, Site site, Place& place) {
    std::vector<ir::Expr> shift(schedule_.depth(), ir::wide(0));
    shift[across_] = ir::wide(border.side);
    const auto same = dc::Coefficients::Identity(schedule_.depth(), schedule_.depth());
    group.access = result_.groups[border.of].access.transformed(same, shift);
    group.border = border;
    if (!joins_window(group, site, place)) obstacle_ = {"it reaches too far along its rows"};
  }

  bool joins(Group& group, Site site, Place& place) {
    if (has_windows_) return joins_window(group, site, place);
    if (group.loads.empty() || schedule_.layout == Layout::unshared) return false;
    const bool has_same_rows = group.halo == halo_of(site);
    const Use& use = schedule_.use(site);
    if (use.lattice != schedule_.use(group.anchor).lattice) return false;
    if (use.lattice)
      return dc::distance(group.access, use.access) == none_ || records_.joins_record(group, site, place);
    if (group.pace > 1) return has_same_rows && records_.joins_weave(group, site, place);
    return joins_rectangle(group, site, place) ||
           (has_same_rows && !shifted_.contains(place.group) && records_.joins_record(group, site, place));
  }

  /// A few iterations apart along the serial loop, the words pass through the LRFs.
  bool joins_window(Group& group, Site site, Place& place) const {
    const Field field = records_.field_at(site);
    std::optional<Vector> gap = dc::distance(group.access, field.record);
    if (!gap || field.count != group.fields) return false;
    const std::int64_t ahead = std::exchange((*gap)[along_], 0);
    const bool must_share = ahead == 0 || schedule_.skew > 0 || (group.is_stored && ahead < 0);
    const bool is_table = schedule_.skew > 0 && !group.access.moves_with(across_);
    if (*gap != none_ || std::abs(ahead) > plan::thresholds::longest_delay || is_table ||
        !(must_share || has(Pass::sharing)))
      return false;
    place.offset[along_] = ahead;
    group.halo = hull(group.halo, {place.offset, place.offset});
    return true;
  }

  /// A reference in another row is a sub-stream, and one along the row a swizzle.
  bool joins_rectangle(Group& group, Site site, Place& place) {
    const dc::Access& access = schedule_.use(site).access;
    std::optional<Vector> gap = dc::distance(group.access, access);
    // A stream may take in elements that no reference names only if the nest leaves its array alone.
    if (!gap && !is_stored(access.array)) {
      const std::vector<int> strips = schedule_.loops_with(Role::strip);
      gap = dc::flat_distance(group.access, access, {strips.rbegin(), strips.rend()});
    }
    if (!gap || group.fields > 1 || schedule_.on_host(*gap) != 0) return false;
    const Halo needed = moved(halo_of(site), *gap);
    const Halo halo = hull(group.halo, needed);
    if (needed != group.halo || *gap != none_) {
      if (!has(Pass::sharing) || !access.moves_with(across_) || !schedule_.runs_rounds() ||
          schedule_.copies_of(across_) > 1 || halo.width(across_) > plan::thresholds::widest_halo ||
          halo.width(along_) > plan::thresholds::deepest_halo)
        return false;
      if (!has(Pass::swizzle) &&
          (needed.low[across_] - group.halo.low[across_]) % context_.machine.block_words() != 0)
        return false;
      shifted_.insert(place.group);
    }
    group.halo = halo;
    place.offset = *gap;
    return true;
  }

  void note_sub_stream(Site site, const Place& place) {
    if (has_windows_) return;
    Group& group = result_.groups[place.group];
    const Vector corner = moved(halo_of(site), place.offset).low;
    group.has_sub_streams =
        group.has_sub_streams || (along_ != no_loop && corner[along_] != group.halo.low[along_]);
    const bool is_shifted = group.access.moves_with(across_) &&
                            (corner[across_] - group.halo.low[across_]) % context_.machine.block_words() != 0;
    if (is_shifted && !has(Pass::swizzle)) obstacle_ = {"it needs a swizzle"};
  }

  const MappedNest& nest_;
  const dc::Schedule& schedule_;
  const Context& context_;
  Records records_;
  int across_;
  int along_;
  Vector none_;
  bool has_windows_;  ///< The innermost loop of the kernel takes one element after another in each cluster.
  std::vector<std::optional<Halo>> halos_;  ///< By part; absent if nothing needs it.
  std::vector<int> stage_of_;
  std::set<int> shifted_;  ///< Groups that are read at several offsets.
  Groups result_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace

Result<Groups> find_groups(const MappedNest& nest, const Context& context) {
  return Grouper(nest, context).run();
}

bool is_contiguous(const dc::Access& access, int loop, const ir::Program& program) {
  const ir::Variable& array = program.variables[access.array];
  const ir::Expr stride = access.stride(loop, program);
  return stride.integer() == isa::size_of(array.type) ||
         (!stride.is_constant() && stride == array.dimensions[0].stride);
}

}  // namespace sf95c::xform
