#include "stream_xform/coarse/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "dc_matrix/feeds.h"
#include "dc_matrix/legality.h"
#include "dc_matrix/over_fetch.h"
#include "stream_xform/fine/order.h"

namespace sf95c::xform {
namespace {

using dc::Dependence;
using dc::Part;
using dc::Use;

/// The part's loops by the first subscript that each moves, in its stores if it has any.
std::vector<int> layout_order(const Part& part) {
  const auto dimension_of = [&](int loop) {
    for (const bool stores : {true, false}) {
      for (const Use& use : part.uses) {
        if (!use.is_fixed() && use.stores == stores && use.access.moves_with(loop))
          return use.access.subscript_of(loop);
      }
    }
    return 0;
  };
  std::vector<int> order(part.trips.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, dimension_of);
  return order;
}

class Fusion {
 public:
  Fusion(ir::Statements statements, const std::set<ir::VariableId>& privates, dc::Matrix& matrix,
         Context& context)
      : privates_(privates),
        matrix_(matrix),
        context_(context),
        changes_(matrix.dependences.changes_in(statements)),
        schedule_(nest_.schedule) {
    schedule_.statements = statements;
    nest_.condition = ir::integer(1);
  }

  Result<MappedNest> run(std::span<const MappedNest> nests) {
    schedule_.host_loops = nests.front().schedule.host_loops;
    schedule_.trips = nests.front().schedule.trips;
    nest_.form = nests.front().form;
    for (const MappedNest& each : nests) {
      require_parallel(each);
      if (obstacle_) return *obstacle_;
      add_part(each);
    }
    if (const std::optional<Obstacle> obstacle = dc::connect_parts(schedule_, matrix_)) return *obstacle;
    contract();
    find_live_nodes();
    choose_trips();
    if (obstacle_) return *obstacle_;
    return std::move(nest_);
  }

 private:
  void require(bool holds, std::string otherwise) {
    if (!holds && !obstacle_) obstacle_ = {std::move(otherwise)};
  }

  std::string text(const ir::Expr& reference) const { return ir::to_source(reference, context_.program); }

  void require_parallel(const MappedNest& other) {
    const bool is_edge = nest_.form == MappedNest::Form::edge;
    require(other.schedule.depth() == schedule_.depth() && (other.form == MappedNest::Form::edge) == is_edge,
            "their depths differ");
    require(other.body().is_regular(),
            "one of them gathers, scans, divides by a changing integer or has inner loops");
    const Part& part = other.schedule.parts.front();
    for (const auto* bounds : {&part.origin, &part.trips}) {
      for (const ir::Expr& each : *bounds)
        require(changes_.is_invariant(each), "one sets the other's bounds");
    }
    for (const ir::Expr& fixed : other.body().fixed_reads) {
      if (!changes_.is_invariant(fixed))
        require(false, fmt::format("one needs {} from the other", text(fixed)));
    }
    for (const Reduction& each : other.body().reductions)
      require(!each.home.is_element() &&
                  reduced_.insert((each.last_of ? each.last_of : each.home).variable()).second,
              "they share a reduction");
    for (const Scalar& scalar : other.body().scalars)
      require(!context_.program.variables[scalar.home.variable()].has_aliases, "a scalar has two names");
    const std::vector<Dependence>& dependences = other.schedule.dependences;
    const auto has_no_distance = [](const Dependence& each) { return !each.distance; };
    const Dependence* serial = dc::check_parallel(other.schedule);
    if (const auto far = std::ranges::find_if(dependences, has_no_distance);
        serial == nullptr && far != dependences.end())
      serial = &*far;
    if (serial != nullptr && !obstacle_) obstacle_ = dc::explain(*serial, other.schedule, context_.program);
  }

  /// Its loops take the order of the first part's, or that in which its producer wrote.
  void add_part(const MappedNest& other) {
    Part part = other.schedule.parts.front();
    std::vector<int> theirs = layout_order(schedule_.parts.empty() ? part : schedule_.parts.front());
    std::vector<int> own = layout_order(part);
    if (other.schedule.dependences.empty() && context_.passes.has(Pass::partial_reuse))
      follow_producer(part, own, theirs);
    permute(part, own, theirs);
    for (Dependence each : other.schedule.dependences) {
      each.store.part = each.other.part = static_cast<int>(schedule_.parts.size());
      const Vector before = each.distance.value();
      for (std::size_t rank = 0; rank < own.size(); ++rank)
        each.distance.value()[theirs[rank]] = before[own[rank]];
      schedule_.dependences.push_back(std::move(each));
    }
    schedule_.parts.push_back(std::move(part));
    nest_.members.push_back(other.members.front());
    nest_.condition = ir::all_of({nest_.condition, other.condition});
    if (other.form != MappedNest::Form::source) nest_.form = other.form;
  }

  /// Finds which of its loops walks each subscript of the last array that an earlier part has stored for it,
  /// and turns round those that walk it backwards.
  void follow_producer(Part& part, std::vector<int>& own, std::vector<int>& theirs) const {
    const auto loop_of = [](const dc::Access& access, int subscript) {
      int loop = 0;
      while (loop < access.loops() && access.matrix(subscript, loop) == 0) ++loop;
      return loop;
    };
    for (auto earlier = schedule_.parts.rbegin(); earlier != schedule_.parts.rend(); ++earlier) {
      for (const Use& store : earlier->uses) {
        if (store.is_fixed() || !store.stores) continue;
        const dc::Access& written = store.access;
        const auto read = std::ranges::find_if(
            part.uses, [&](const Use& each) { return each.access.array == written.array; });
        if (read == part.uses.end() || !written.is_separable() || !read->access.is_separable()) continue;
        std::vector<int> readers;
        std::vector<int> writers;
        for (int d = 0; d < written.rank(); ++d) {
          const int reader = loop_of(read->access, d);
          const int writer = loop_of(written, d);
          if (reader == written.loops() || writer == written.loops()) continue;
          readers.push_back(reader);
          writers.push_back(writer);
          if (read->access.matrix(d, reader) * written.matrix(d, writer) < 0) reverse(part, reader);
        }
        if (readers.size() == own.size()) std::tie(own, theirs) = std::pair(readers, writers);
        return;
      }
    }
  }

  void contract() {
    std::set<ir::VariableId> loaded;
    for (const Site site : schedule_.sites()) {
      if (schedule_.use(site).loads && !schedule_.use(site).feed)
        loaded.insert(schedule_.use(site).access.array);
    }
    for (const Site site : schedule_.sites()) {
      Use& use = schedule_.use(site);
      if (privates_.contains(use.access.array)) {
        if (loaded.contains(use.access.array))
          require(false, fmt::format("{} would have to go through memory", text(use.element)));
        use.stores = false;
      }
      if (!use.feed || !context_.passes.has(Pass::contraction)) continue;
      Use& store = schedule_.use(use.feed->from);
      if (store.stores && !loaded.contains(store.access.array) &&
          context_.array_liveness.is_dead_outside(store.access.array, schedule_.statements))
        store.stores = false;
    }
  }

  void find_live_nodes() {
    std::vector<std::vector<NodeId>> roots(nest_.members.size());
    for (int number = static_cast<int>(nest_.members.size()) - 1; number >= 0; --number) {
      const LoopBody& body = nest_.body(number);
      std::vector<Use>& uses = schedule_.parts[number].uses;
      for (const Reduction& reduction : body.reductions) roots[number].push_back(reduction.value);
      for (std::size_t access = 0; access < body.accesses.size(); ++access) {
        if (uses[access].stores) roots[number].push_back(body.accesses[access].stored);
      }
      const std::vector<bool>& live = nest_.members[number].live = body.flow.needed_by(roots[number]);
      for (std::size_t access = 0; access < body.accesses.size(); ++access) {
        Use& use = uses[access];
        use.loads = use.loads && live[body.accesses[access].loaded];
        if (use.feed && use.loads) roots[use.feed->from.part].push_back(nest_.access(use.feed->from).stored);
      }
    }
    std::erase_if(schedule_.dependences, [&](const Dependence& each) {
      const Use& load = schedule_.use(each.other);
      return !schedule_.use(each.store).stores || !load.loads || load.feed;
    });
    for (const Site site : schedule_.sites()) {
      const Use& use = schedule_.use(site);
      if (use.feed)
        schedule_.dependences.push_back({Dependence::Kind::feed, use.feed->from, site, use.feed->distance});
    }
  }

  /// Whether running some of its iterations twice does no harm.
  bool can_repeat(int part) const {
    return dc::can_repeat(part, schedule_, context_.program) && nest_.body(part).reductions.empty() &&
           context_.passes.has(Pass::long_stream_reuse);
  }

  /// The strips count the iterations of the smallest root.
  void choose_trips() {
    const Vector none(schedule_.depth());
    const Part* smallest = nullptr;
    for (int part = 0; part < std::ssize(schedule_.parts); ++part) {
      if (nest_.is_root(part) && (smallest == nullptr || lies_within(schedule_.parts[part], none, *smallest)))
        smallest = &schedule_.parts[part];
    }
    if (smallest == nullptr) return require(false, "nothing that they compute is used");
    schedule_.trips = smallest->trips;
    const auto is_little_more = [](const ir::Expr& own, const ir::Expr& least) {
      return ir::constant_difference(own, least) <= plan::thresholds::widest_repeat;
    };
    for (int number = 0; number < std::ssize(schedule_.parts); ++number) {
      const Part& part = schedule_.parts[number];
      if (!nest_.is_root(number)) continue;
      const bool is_near =
          lies_within(part, none, *smallest) ||
          (can_repeat(number) && std::ranges::equal(part.trips, smallest->trips, is_little_more));
      require(lies_within(*smallest, none, part) && is_near, "they have different numbers of iterations");
    }
  }

  const std::set<ir::VariableId>& privates_;
  dc::Matrix& matrix_;
  Context& context_;
  const ir::Changes& changes_;
  MappedNest nest_;
  dc::Schedule& schedule_;
  std::set<ir::VariableId> reduced_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace

Result<MappedNest> fuse(std::span<const MappedNest> nests, ir::Statements statements,
                        const std::set<ir::VariableId>& privates, dc::Matrix& matrix, Context& context) {
  return Fusion(statements, privates, matrix, context).run(nests);
}

}  // namespace sf95c::xform
