#include "stream_xform/coarse/fusion.h"

#include <algorithm>
#include <numeric>

#include "core/ir/affine.h"
#include "stream_xform/coarse/array_liveness.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform {
namespace {

/// The most iterations of a loop that each strip runs again for a nest that is stored.
constexpr std::int64_t widest_repeat = 8;

void require(bool holds, const char* otherwise) {
  if (!holds) throw Obstacle(otherwise);
}

/// The member's loops by the first subscript that each moves, in its stores if it has any.
std::vector<int> layout_order(const Member& member) {
  const auto dimension_of = [&](int loop) {
    for (const bool stores : {true, false}) {
      for (std::size_t access = 0; access < member.forms.size(); ++access) {
        const std::vector<Vector>& rows = member.forms[access].matrix;
        const auto row = std::ranges::find_if(rows, [&](const Vector& each) { return each[loop] != 0; });
        if (row != rows.end() && member.is_kept[access] == stores) return row - rows.begin();
      }
    }
    return std::ptrdiff_t{0};
  };
  std::vector<int> order(member.loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, dimension_of);
  return order;
}

class Fusion {
 public:
  Fusion(std::span<const Nest> parts, Context& context, dc::Solver& solver)
      : parts_(parts),
        context_(context),
        region_{.statements = {parts.front().statements.data(), parts.size()}},
        dependences_(context.program, region_, solver),
        changes_(context.program, region_.statements) {}

  Nest run() {
    nest_ = {.statements = region_.statements,
             .host_loops = parts_.front().host_loops,
             .condition = ir::integer(1),
             .is_edge = parts_.front().is_edge};
    for (const Nest& part : parts_) add_member(part);
    for (int member = 1; member < std::ssize(nest_.members); ++member) connect(member);
    if (context_.passes.has(Pass::contraction)) contract();
    find_live_nodes();
    choose_loops();
    return std::move(nest_);
  }

 private:
  void add_member(const Nest& part) {
    require(part.depth() == parts_.front().depth() && part.is_edge == nest_.is_edge, "their depths differ");
    Member member = part.members.front();
    for (const Loop& loop : member.loops)
      require(changes_.is_invariant(loop.first + loop.trips), "one sets the other's bounds");
    for (const ir::Expr& fixed : member.body.fixed_reads)
      require(changes_.is_invariant(fixed), "one needs the other's result");
    for (const Reduction& reduction : member.body.reductions) {
      require(!reduction.home.is_element() && reduced_.insert(reduction.home.variable()).second,
              "they share a reduction");
    }
    for (const Scalar& scalar : member.body.scalars) {
      require(!context_.program.variables[scalar.home.variable()].has_aliases, "a scalar has two names");
    }
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      for (int loop = 0; loop < part.depth(); ++loop) {
        require(!member.is_kept[access] || member.forms[access].moves_with(loop),
                "one of them is not parallel");
      }
    }

    // Its loops take the order of the first member's, or that in which its producer wrote.
    std::vector<int> theirs = layout_order(parts_.front().members.front());
    std::vector<int> own = layout_order(member);
    if (part.dependences.empty() && context_.passes.has(Pass::partial_reuse))
      follow_producer(member, own, theirs);
    const auto permute = [&](auto& by_loop) {
      const auto before = by_loop;
      for (std::size_t rank = 0; rank < own.size(); ++rank) by_loop[theirs[rank]] = before[own[rank]];
    };
    permute(member.loops);
    for (std::size_t rank = 0; rank < own.size(); ++rank) member.loop_of_counter[own[rank]] = theirs[rank];
    for (Form& form : member.forms) std::ranges::for_each(form.matrix, permute);
    for (Dependence dependence : part.dependences) {
      require(!dependence.is_flow, "one of them is not parallel");
      dependence.store.member = dependence.load.member = static_cast<int>(nest_.members.size());
      permute(dependence.distance);
      nest_.dependences.push_back(std::move(dependence));
    }
    nest_.condition = both(nest_.condition, part.condition);
    nest_.members.push_back(std::move(member));
  }

  /// Finds which of its loops walks each subscript of the last array that an earlier member has stored for
  /// it, and turns round those that walk it backwards.
  void follow_producer(Member& member, std::vector<int>& own, std::vector<int>& theirs) const {
    const auto loop_of = [](const Vector& row) {
      return static_cast<int>(std::ranges::find_if(row, std::identity{}) - row.begin());
    };
    for (auto earlier = nest_.members.rbegin(); earlier != nest_.members.rend(); ++earlier) {
      for (std::size_t store = 0; store < earlier->forms.size(); ++store) {
        const Form& written = earlier->forms[store];
        const auto read = std::ranges::find(member.forms, written.array, &Form::array);
        if (!earlier->is_kept[store] || read == member.forms.end() || !written.is_separable() ||
            !read->is_separable())
          continue;
        std::vector<int> readers;
        std::vector<int> writers;
        for (std::size_t d = 0; d < written.matrix.size(); ++d) {
          if (loop_of(read->matrix[d]) == std::ssize(own) || loop_of(written.matrix[d]) == std::ssize(own))
            continue;
          const int reader = readers.emplace_back(loop_of(read->matrix[d]));
          if (read->matrix[d][reader] * written.matrix[d][writers.emplace_back(loop_of(written.matrix[d]))] <
              0)
            reverse(member, reader);
        }
        if (readers.size() == own.size()) std::tie(own, theirs) = std::pair(readers, writers);
        return;
      }
    }
  }

  bool meet(Site a, Site b) {
    return dependences_.anywhere({nest_.access(a).element, true, nest_.members[a.member].source},
                                 {nest_.access(b).element, false, nest_.members[b.member].source});
  }

  /// Whether each iteration of `later`, moved by `ahead`, is one of `earlier`.
  bool lies_within(const Member& later, const Vector& ahead, const Member& earlier) const {
    for (std::size_t loop = 0; loop < ahead.size(); ++loop) {
      const auto room = ir::constant_difference(earlier.loops[loop].trips, later.loops[loop].trips);
      if (ahead[loop] < 0 || !(room >= ahead[loop])) return false;
    }
    return true;
  }

  void connect(int number) {
    Member& later = nest_.members[number];
    for (int access = 0; access < std::ssize(later.forms); ++access) {
      for (int member = number - 1; member >= 0; --member) {
        for (int other = 0; other < std::ssize(nest_.members[member].forms); ++other)
          connect({member, other}, {number, access});
      }
    }
  }

  /// The latest stores come first.
  void connect(Site first, Site second) {
    Member& earlier = nest_.members[first.member];
    Member& later = nest_.members[second.member];
    const bool first_stores = nest_.access(first).stored != no_node;
    const bool flows = first_stores && later.loads(second.access) && !later.feeds[second.access];
    const bool overwrites = later.is_kept[second.access] && earlier.is_kept[first.access];
    const bool spoils =
        later.is_kept[second.access] && earlier.loads(first.access) && !earlier.feeds[first.access];
    if ((!flows && !overwrites && !spoils) || !meet(first, second)) return;
    const std::optional<Vector> ahead = distance(nest_.form(first), nest_.form(second));
    const std::optional<Vector> behind = distance(nest_.form(second), nest_.form(first));
    if (!ahead || !behind) throw Obstacle("a dependence between them has no constant distance");
    if (flows) {
      require(lies_within(later, *ahead, earlier), "one reads elements that the other does not write");
      later.feeds[second.access] = Feed{first, *ahead};
    }
    if (overwrites) {
      require(lies_within(earlier, *behind, later), "they write some of the same elements");
      earlier.is_kept[first.access] = false;
    }
    if (spoils) nest_.dependences.push_back({second, first, *behind});
  }

  void contract() {
    std::set<ir::VariableId> loaded;
    for (const Member& member : nest_.members) {
      for (int access = 0; access < std::ssize(member.forms); ++access) {
        if (member.loads(access) && !member.feeds[access]) loaded.insert(member.forms[access].array);
      }
    }
    for (const Member& member : nest_.members) {
      for (const std::optional<Feed>& feed : member.feeds) {
        if (!feed || !nest_.members[feed->from.member].is_kept[feed->from.access]) continue;
        const ir::VariableId array = nest_.form(feed->from).array;
        if (!loaded.contains(array) && context_.array_liveness.is_dead_outside(array, region_.statements)) {
          nest_.members[feed->from.member].is_kept[feed->from.access] = false;
        }
      }
    }
  }

  void find_live_nodes() {
    std::vector<std::vector<NodeId>> roots(nest_.members.size());
    for (std::size_t number = nest_.members.size(); number-- > 0;) {
      Member& member = nest_.members[number];
      for (const Reduction& reduction : member.body.reductions) roots[number].push_back(reduction.value);
      for (std::size_t access = 0; access < member.forms.size(); ++access) {
        if (member.is_kept[access]) roots[number].push_back(member.body.accesses[access].stored);
      }
      member.live = member.body.flow.needed_by(roots[number]);
      for (int access = 0; access < std::ssize(member.forms); ++access) {
        const std::optional<Feed>& feed = member.feeds[access];
        if (feed && member.loads(access)) roots[feed->from.member].push_back(nest_.access(feed->from).stored);
      }
    }
    std::erase_if(nest_.dependences, [&](const Dependence& each) {
      const Member& reader = nest_.members[each.load.member];
      return !nest_.members[each.store.member].is_kept[each.store.access] ||
             !reader.loads(each.load.access) || reader.feeds[each.load.access];
    });
  }

  /// Whether running some of its iterations twice does no harm.
  bool can_repeat(int number) const {
    const Member& member = nest_.members[number];
    const auto is_loaded = [&](const Form& stored) {
      return std::ranges::any_of(nest_.members, [&](const Member& other) {
        for (int access = 0; access < std::ssize(other.forms); ++access) {
          if (other.loads(access) && !other.feeds[access] &&
              ir::may_alias(context_.program, other.forms[access].array, stored.array))
            return true;
        }
        return false;
      });
    };
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      if (member.is_kept[access] && is_loaded(member.forms[access])) return false;
    }
    return member.body.reductions.empty() && context_.passes.has(Pass::long_stream_reuse);
  }

  /// The strips count the iterations of the smallest root.
  void choose_loops() {
    const Vector none(parts_.front().depth());
    const Member* smallest = nullptr;
    for (const Member& member : nest_.members) {
      if (member.is_root() && (smallest == nullptr || lies_within(member, none, *smallest)))
        smallest = &member;
    }
    if (smallest == nullptr) throw Obstacle("nothing that they compute is used");
    nest_.loops = smallest->loops;
    for (int number = 0; number < std::ssize(nest_.members); ++number) {
      const Member& member = nest_.members[number];
      if (!member.is_root()) continue;
      const bool is_near =
          lies_within(member, none, *smallest) || (can_repeat(number) && is_little_longer(member, *smallest));
      require(lies_within(*smallest, none, member) && is_near, "they have different numbers of iterations");
    }
  }

  static bool is_little_longer(const Member& member, const Member& smallest) {
    return std::ranges::equal(member.loops, smallest.loops, [](const Loop& own, const Loop& other) {
      return ir::constant_difference(own.trips, other.trips) <= widest_repeat;
    });
  }

  std::span<const Nest> parts_;
  Context& context_;
  dc::Region region_;
  dc::Dependences dependences_;
  ir::Changes changes_;
  Nest nest_;
  std::set<ir::VariableId> reduced_;
};

}  // namespace

Nest fuse(std::span<const Nest> nests, Context& context, dc::Solver& solver) {
  return Fusion(nests, context, solver).run();
}

}  // namespace sf95c::xform
