#include "stream_xform/body/scans.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "dc_matrix/legality.h"
#include "stream_xform/body/chains.h"
#include "stream_xform/body/truth.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using Way = BodyAccess::Way;

class ScanFinder {
 public:
  ScanFinder(LoopBody& body, const ir::Stmt& loop, const Context& context)
      : body_(body),
        flow_(body.flow),
        loop_(*loop.as<ir::Do>()),
        context_(context),
        program_(context.program) {}

  void run(const IsNeededAfter& is_needed_after) {
    settle_unchanged_scalars();
    if (context_.passes.has(Pass::scans)) carry_elements();
    for (const Scalar& scalar : body_.scalars) folds_.push_back(fold_of(flow_, scalar.initial, scalar.final));
    if (context_.passes.has(Pass::scans) && body_.exit == no_node) find_chains();
    for (int number = 0; number < std::ssize(body_.scalars); ++number) {
      const Scalar& scalar = body_.scalars[number];
      if (scalar.final != scalar.initial && !scalar.start &&
          (scalar.is_needed || is_needed_after(scalar.home)))
        reduce(number);
    }
    for (BodyAccess& access : body_.accesses) pack(access);
    const std::optional<Reduction> first_exit =
        body_.exit != no_node ? std::optional(find_first_exit()) : std::nullopt;
    while (!body_.obstacle && scan_a_live_scalar()) continue;
    if (body_.obstacle) return;
    unpack_where_scanned();
    if (first_exit) body_.reductions.push_back(*first_exit);
    require_no_cycles();
    if (body_.obstacle) return;
    for (const auto& [number, place] : reductions_) choose_order(number, place);
  }

 private:
  /// A scatter that has been given a position in place of its counter.
  struct Packed {
    BodyAccess* access = nullptr;
    int counter = 0;
    NodeId index = no_node;
  };

  Expr temporary(const std::string& name, ir::Type type) {
    return program_.scalar(program_.add({.name = name, .type = type, .is_temporary = true}));
  }

  /// One that ends each iteration as it began starts them all with the value that the host has.
  void settle_unchanged_scalars() {
    for (const Scalar& scalar : body_.scalars) {
      if (scalar.final == scalar.initial && !scalar.start)
        flow_.edit(scalar.initial) = invariant_node(scalar.home);
    }
  }

  /// These are proposals. The test of legality sees to it that no other store comes between.
  void carry_elements() {
    for (const BodyAccess& store : body_.accesses) {
      if (store.stored == no_node || store.is_indexed() || !loop_.step.is_constant()) continue;
      const auto behind = [&](int delay) {
        return with_value(store.element, loop_.counter,
                          loop_.counter - loop_.step * ir::integer(delay, loop_.step.type()));
      };
      const auto load_of = [&](int delay) {
        return std::ranges::find_if(body_.accesses, [&](const BodyAccess& load) {
          return &load != &store && !load.is_indexed() && load.way != Way::carried &&
                 load.loaded != no_node && ir::same_element(load.element, behind(delay));
        });
      };
      int longest = body_.exit == no_node ? plan::thresholds::longest_chained_delay : 1;
      while (longest > 0 && load_of(longest) == body_.accesses.end()) --longest;
      NodeId next = store.stored;
      for (int delay = 1; delay <= longest; ++delay) {
        const auto load = load_of(delay);
        const bool is_named = load != body_.accesses.end();
        const Expr element = is_named ? load->element : behind(delay);
        const Expr home = temporary(ir::to_source(element, program_), element.type());
        const NodeId initial = is_named ? load->loaded : flow_.add({});
        flow_.edit(initial) = {.kind = Node::Kind::carried, .type = home.type(), .expr = home};
        if (is_named) std::tie(load->way, load->delay) = std::pair(Way::carried, delay);
        body_.scalars.push_back(
            {.home = home, .initial = initial, .final = std::exchange(next, initial), .start = element});
      }
    }
  }

  /// Rounding in a recurrence can grow without limit, so one of reals must have the source's own functions.
  void find_chains() {
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(program_, loop_.body);
    for (int number = 0; number < std::ssize(body_.scalars); ++number) {
      const Scalar& scalar = body_.scalars[number];
      if (chain_of_.contains(number) ||
          !(scalar.start || scalar.home.is_element() || exposed.contains(scalar.home.variable())))
        continue;
      std::optional<ScalarChain> chain = chain_through(body_, number);
      const bool needs_one =
          chain && (chain->scalars.size() > 1 || !folds_[number] || needs_order(*folds_[number], scalar));
      if (!needs_one || !body_.approximations.empty() ||
          operations_of(*chain) * context_.machine.clusters.count > plan::thresholds::most_chained_operations)
        continue;
      for (const int member : chain->scalars) {
        chain_of_[member] = static_cast<int>(body_.chains.size());
        folds_[member].reset();
      }
      body_.chains.push_back(std::move(*chain));
    }
  }

  /// For each cluster: its own, a broadcast for each input, and a select for each scalar.
  std::int64_t operations_of(const ScalarChain& chain) const {
    return std::ssize(chain.nodes) + std::ssize(chain.scalars) +
           std::ranges::count_if(chain.inputs, [&](NodeId id) { return !flow_[id].is_invariant(); });
  }

  /// A running real sum or product of several terms in each iteration must take them as the source groups
  /// them.
  bool needs_order(const Fold& fold, const Scalar& scalar) const {
    const auto reads_it = [&](const BodyAccess& each) {
      return each.stored != no_node && flow_.needed_by({each.stored})[scalar.initial];
    };
    return fold.regroups && rounds(fold.op, scalar.home.type()) && fold.restart == no_node &&
           (fold.op == Op::multiply || std::ranges::any_of(body_.accesses, reads_it));
  }

  /// Each of its scalars leaves its last value in a register, from which the next strip goes on.
  void scan_chain(int number) {
    std::vector<std::string> names;
    for (const int member : body_.chains[number].scalars) {
      const Scalar& scalar = body_.scalars[member];
      const int place = reduce(member);
      Node& node = flow_.edit(scalar.initial);
      node = {.kind = Node::Kind::scan,
              .type = node.type,
              .operands = body_.chains[number].inputs,
              .offset = place,
              .expr = node.expr,
              .chain = number};
      names.push_back(scalar.start ? program_.variables[scalar.home.variable()].name
                                   : ir::to_source(scalar.home, program_));
    }
    body_.notes.push_back(fmt::format(
        "each iteration needs {} from the one before, so the clusters take that recurrence in order",
        fmt::join(names, " and ")));
  }

  void refuse(const Scalar& scalar) {
    for (const BodyAccess& load : body_.accesses) {
      if (load.loaded != scalar.initial) continue;
      const auto store = std::ranges::find_if(body_.accesses, [&](const BodyAccess& each) {
        return each.stored != no_node && each.element.variable() == load.element.variable();
      });
      return body_.refuse(dc::flow_between(store->element, load.element, program_));
    }
    if (scalar.start && scalar.start.is_constant())
      return body_.refuse({"whether it ends depends on what its earlier iterations store"});
    body_.refuse(carried_value(scalar.home, program_));
  }

  /// Gives the number of the scalar's reduction.
  int reduce(int number) {
    const auto [entry, is_new] = reductions_.try_emplace(number, static_cast<int>(body_.reductions.size()));
    if (!is_new) return entry->second;
    const Scalar& scalar = body_.scalars[number];
    const std::optional<Fold>& fold = folds_[number];
    if (chain_of_.contains(number)) {
      body_.reductions.push_back(last_value_of(scalar, false));
      return entry->second;
    }
    if (!fold) {
      refuse(scalar);
      return 0;
    }
    // One that restarts needs its earlier values, and so will be scanned.
    Reduction reduction =
        reduction_of(body_, scalar.home, *fold).value_or(last_value_of(scalar, fold->initial_nan_wins));
    if (body_.goes_on != no_node && reduction.op == Op::copy) {
      reduction.condition = flow_.both(reduction.condition, body_.goes_on);
    } else if (body_.goes_on != no_node) {
      reduction.value = flow_.select(body_.goes_on, reduction.value,
                                     flow_.invariant(identity_of(reduction.op, scalar.home.type())));
    }
    body_.reductions.push_back(reduction);
    return entry->second;
  }

  Reduction last_value_of(const Scalar& scalar, bool initial_nan_wins) {
    return {scalar.home, Op::copy, scalar.final, flow_.invariant(ir::integer(1)), initial_nan_wins};
  }

  bool scan_a_live_scalar() {
    std::vector<bool> live = body_.live_nodes();
    const std::vector<bool> decides_exit = flow_.needed_by({body_.exit});
    for (int number = 0; number < std::ssize(body_.scalars); ++number) {
      const NodeId initial = body_.scalars[number].initial;
      if (flow_[initial].kind != Node::Kind::carried || !(live[initial] || decides_exit[initial])) continue;
      scan(number);
      return true;
    }
    return false;
  }

  void scan(int number) {
    const Scalar& scalar = body_.scalars[number];
    if (chain_of_.contains(number)) return scan_chain(chain_of_.at(number));
    const bool is_stop = scalar.start && scalar.start.is_constant();
    if (!is_stop && !context_.passes.has(Pass::scans)) return refuse(scalar);
    const int place = reduce(number);
    if (body_.obstacle) return;
    const Fold fold = folds_[number].value();
    if ((fold.initial_nan_wins || fold.term == no_node) && scalar.start) return refuse(scalar);
    Node& node = flow_.edit(scalar.initial);
    node.kind = Node::Kind::scan;
    node.op = fold.op;
    node.offset = place;
    node.operands = {fold.term, fold.restart};
    std::erase(node.operands, no_node);

    // The scan runs on past an exit, and one that only shifts its terms cannot pass masked clusters.
    const bool only_shifts = fold.op == Op::copy && flow_.is_integer(fold.restart, 1);
    Reduction& reduction = body_.reductions[place];
    if (is_stop || (body_.goes_on == no_node && !only_shifts))
      reduction = {scalar.home, fold.op, scalar.initial, no_node, fold.initial_nan_wins, true};
    if (body_.goes_on != no_node && rounds(fold.op, node.type)) {  // a sum beside the scan would round apart
      reduction = last_value_of(scalar, false);
      reduction.condition = body_.goes_on;
    }
    if (is_stop) return;
    body_.notes.push_back(fmt::format(
        "{} is {}",
        scalar.start || ir::has_name(scalar.home.variable(), program_) ? ir::to_source(scalar.home, program_)
                                                                       : "a counter",
        fold.op == Op::copy
            ? "passed from cluster to cluster"
            : fmt::format("a {}scan by {}", fold.restart != no_node ? "segmented " : "", name_of(fold.op))));
  }

  /// A running sum whose values came from different orders could fall where the source's does not, and end
  /// beside its total. So only the totals of segments are reordered, as any other sum is.
  void choose_order(int number, int place) {
    const Scalar& scalar = body_.scalars[number];
    if (chain_of_.contains(number)) return;
    const Fold& fold = folds_[number].value();
    if (flow_[scalar.initial].kind != Node::Kind::scan || !rounds(fold.op, scalar.home.type())) return;
    Reduction& reduction = body_.reductions[place];
    if (fold.op == Op::add && gives_only_totals(scalar, fold)) {
      reduction = last_value_of(scalar, false);  // that scan loses its carry in a masked round
      reduction.regroups = fold.regroups;
      reduction.may_overflow = fold.may_overflow;
    } else {
      require_one_term(body_, scalar.home, fold);
      reduction.keeps_order = true;
    }
  }

  /// Whether all that the loop does with a segmented sum is to store it where it restarts.
  bool gives_only_totals(const Scalar& sum, const Fold& fold) {
    if (fold.restart == no_node || body_.goes_on != no_node) return false;
    const std::vector<bool> from_sum = flow_.computed_from(sum.initial);
    const auto follows = [&](NodeId id) { return id != no_node && from_sum[id]; };
    const auto is_spared = [&](const Reduction& other) {
      return other.home == sum.home || (!follows(other.value) && !follows(other.condition));
    };
    const auto takes_total_at_most = [&](const BodyAccess& access) {
      if (follows(access.index) || follows(access.guard)) return false;
      if (!follows(access.stored)) return true;
      if (!access.is_conditional || access.way == Way::added || !implies(flow_, access.guard, fold.restart))
        return false;
      const std::optional<Fold> total = fold_of(flow_, sum.initial, access.stored);
      return total && (total->op == Op::add || total->op == Op::copy);
    };
    return std::ranges::all_of(body_.reductions, is_spared) &&
           std::ranges::all_of(body_.accesses, takes_total_at_most);
  }

  /// The invariant that the node adds to `base`, or nothing.
  Expr offset_from(NodeId id, NodeId base) const {
    if (id == base) return ir::integer(0);
    const Node& node = flow_[id];
    if (!node.is(Op::add) && !node.is(Op::subtract)) return {};
    for (const int side : {0, 1}) {
      const Node& other = flow_[node.operands[1 - side]];
      const Expr rest = other.is_invariant() && (side == 0 || node.is(Op::add))
                            ? offset_from(node.operands[side], base)
                            : Expr{};
      if (rest) return ir::combine(node.op, rest, other.expr);
    }
    return {};
  }

  /// if (c) then; k = k + 1; a(k) = x; end if
  void pack(BodyAccess& access) {
    if (!access.is_conditional || access.way != Way::transfer || access.stored == no_node ||
        access.loaded != no_node)
      return;
    for (int number = 0; number < std::ssize(body_.scalars); ++number) {
      const Scalar& counter = body_.scalars[number];
      const std::optional<Fold>& fold = folds_[number];
      if (!fold || fold->op != Op::add || fold->restart != no_node || counter.home.type() != ir::Type::i32 ||
          counter.start)
        continue;
      const Expr offset = offset_from(access.index, counter.initial);
      if (!offset || !counts(flow_, fold->term, access.guard)) continue;
      packed_.push_back({&access, number, access.index});
      const NodeId position = flow_.add({.kind = Node::Kind::position, .offset = reduce(number)});
      access.index = flow_.apply(Op::add, {position, flow_.invariant(offset)});
      access.way = Way::packed;
      if (const Expr first =
              access.subscripts.size() == 1 ? offset_from(access.subscripts[0], counter.initial) : Expr{})
        access.first_place = counter.home + first;
      return;
    }
  }

  /// A scan changes its register before a later kernel could take the position from there.
  void unpack_where_scanned() {
    for (const Packed& each : packed_) {
      if (flow_[body_.scalars[each.counter].initial].kind != Node::Kind::scan) continue;
      each.access->index = each.index;
      each.access->way = Way::transfer;
    }
  }

  Reduction find_first_exit() {
    if (!loop_.step.is_constant()) body_.refuse({"it may end early, and only the run knows its step"});
    const Expr none = identity_of(Op::min, loop_.counter.type());
    const Expr home = temporary("exit", none.type());
    const NodeId counter = 0;
    const NodeId key =
        exit_key(loop_.counter, loop_) == loop_.counter ? counter : flow_.apply(Op::negate, {counter});
    return {home, Op::min, flow_.select(body_.exit, key, flow_.invariant(none))};
  }

  void require_no_cycles() {
    for (const Scalar& scalar : body_.scalars) {
      if (flow_.needs_itself(scalar.initial)) refuse(scalar);
    }
    for (const BodyAccess& access : body_.accesses) {
      if (access.is_indexed() && access.loaded != no_node && flow_.needs_itself(access.loaded)) {
        body_.refuse({fmt::format("whether it touches {} depends on what that holds",
                                  ir::to_source(access.element, program_)),
                      {},
                      {access.element.location()}});
      }
    }
  }

  LoopBody& body_;
  Dataflow& flow_;
  const ir::Do& loop_;
  const Context& context_;
  ir::Program& program_;
  std::vector<std::optional<Fold>> folds_;  ///< For each scalar.
  std::map<int, int> reductions_;           ///< By scalar.
  std::map<int, int> chain_of_;             ///< Likewise.
  std::vector<Packed> packed_;
};

}  // namespace

void find_scans(LoopBody& body, const ir::Stmt& loop, const IsNeededAfter& is_needed_after,
                const Context& context) {
  ScanFinder(body, loop, context).run(is_needed_after);
}

Expr exit_key(const Expr& counter, const ir::Do& loop) {
  return loop.step.integer() < 0 ? ir::apply(Op::negate, {counter}) : counter;
}

}  // namespace sf95c::xform
