#include "stream_xform/body/indexed.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/ir/edit.h"
#include "stream_xform/body/support.h"
#include "stream_xform/body/truth.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using Way = BodyAccess::Way;

class WayChooser {
 public:
  WayChooser(LoopBody& body, const ir::Stmt& loop, TableSizes& sizes, const Context& context)
      : body_(body),
        flow_(body.flow),
        loop_(loop),
        sizes_(sizes),
        context_(context),
        machine_(context.machine) {}

  void run(const IsNeededAfter& is_needed_after) {
    const std::set<ir::VariableId> exposed = ir::exposed_scalars(context_.program, ir::body_of(loop_));
    for (const Scalar& scalar : body_.scalars) {
      if (scalar.is_needed || scalar.start || exposed.contains(scalar.home.variable()) ||
          is_needed_after(scalar.home))
        finals_.push_back(scalar.final);
    }
    for (BodyAccess& access : body_.accesses) {
      if (!access.is_indexed()) continue;
      if (is_always_true(flow_, access.guard)) access.guard = no_node;
      access.stored == no_node ? choose_for_gather(access) : choose_for_store(access);
    }
    for (BodyAccess& access : body_.accesses) {
      for (BodyAccess& other : body_.accesses) {
        if (&access < &other) merge_scatters(access, other);
      }
    }
  }

 private:
  bool has_conditional_streams() const {
    return context_.passes.has(Pass::conditional_streams) && machine_.clusters.scratchpad_words > 0;
  }

  /// Where the guard fails, it becomes the index of some element.
  void guard_index(BodyAccess& access) {
    if (access.guard != no_node)
      access.index = flow_.select(access.guard, access.index, flow_.invariant(ir::integer(0)));
    if (access.loaded == no_node) return;
    std::vector<NodeId>& operands = flow_.edit(access.loaded).operands = {access.index};
    if (access.is_conditional) operands.push_back(access.guard);
    operands.insert(operands.end(), access.inputs.begin(), access.inputs.end());
  }

  void choose_for_gather(BodyAccess& access) {
    access.is_conditional =
        access.guard != no_node && !flow_[access.guard].is_invariant() && has_conditional_streams();
    guard_index(access);
  }

  /// Whether anything but its own store needs what the element held.
  bool is_old_value_used(const BodyAccess& access) const {
    std::vector<NodeId> roots = finals_;
    for (const BodyAccess& other : body_.accesses) {
      if (&other != &access) roots.insert(roots.end(), {other.stored, other.index, other.guard});
    }
    return flow_.needed_by(roots)[access.loaded];
  }

  void choose_for_store(BodyAccess& access) {
    if (access.loaded == no_node) return;
    const std::optional<Fold> fold =
        is_old_value_used(access) ? std::nullopt : fold_of(flow_, access.loaded, access.stored);
    if (fold && fold->op == Op::copy) {
      access.loaded = no_node;
      access.stored = fold->term;
      if (fold->term != no_node) scatter_if(access, fold->restart);
      return;
    }
    const bool may_repeat = context_.program.directive(ir::Directive::Kind::independent, loop_) == nullptr;
    if (!may_repeat || !context_.passes.has(Pass::indexed_updates) || !choose_for_update(access, fold)) {
      if (access.guard != no_node) scatter_if(access, access.guard);
    }
    guard_index(access);
  }

  void scatter_if(BodyAccess& access, NodeId condition) {
    if (access.guard == no_node || !implies(flow_, access.guard, condition)) access.guard = condition;
    if (is_always_true(flow_, access.guard)) access.guard = no_node;
    access.is_conditional = access.guard != no_node;
    if (access.is_conditional && !has_conditional_streams())
      body_.refuse(conditional_scatter(access.element, context_.program));
  }

  /// `fold` is absent if the update is none, or if its old value is used.
  bool choose_for_update(BodyAccess& access, const std::optional<Fold>& fold) {
    require_machine_support(body_, context_.program, machine_);
    if (body_.obstacle) return false;
    const std::int64_t clusters = machine_.clusters.count;
    const std::int64_t words = machine_.clusters.scratchpad_words;
    const bool is_real = isa::is_real(access.element.type());
    // Real terms that are gathered into one may overflow, and so may a part of a product.
    const bool accumulates =
        fold && fold->restart == no_node && !(is_real && fold->regroups && fold->op == Op::add);
    const bool keeps_order = is_real && (context_.strict_fp || (fold && fold->op == Op::multiply));
    const bool can_add = accumulates && fold->op == Op::add && machine_.memory.scatter_add;
    const auto fits = [&](std::int64_t most) {
      access.table_words =
          (sizes_.fit(access.index_limit, most, access.is_dense).value_or(0) + clusters - 1) / clusters *
          clusters;
      return access.table_words > 0;
    };
    const int tables = accumulates && fold->may_overflow ? 2 : 1;  // the second is for the scaled terms
    if (accumulates && !keeps_order && fits(words / tables / clusters * clusters)) {
      access.way = Way::private_tables;
      access.fold = *fold;
      access.inputs = {fold->term};
    } else if (can_add) {
      access.way = Way::added;
      access.fold = *fold;
      access.loaded = no_node;
      access.stored = fold->term;
      access.is_conditional = access.guard != no_node && has_conditional_streams();
    } else if (words > 0 && find_inputs(access)) {
      access.way = fits(words * clusters) ? Way::shared_table : Way::marked;
      if (access.way == Way::marked)
        access.inputs.push_back(flow_.add({.kind = Node::Kind::position, .offset = -1}));
    }
    return access.way != Way::transfer;
  }

  /// False unless plain operations lead from the old value to the new.
  bool find_inputs(BodyAccess& access) const {
    const std::vector<bool> is_inside = flow_.computed_from(access.loaded);
    const std::vector<bool> is_needed = flow_.needed_by({access.stored});
    std::set<NodeId> inputs;
    if (!is_inside[access.stored]) inputs.insert(access.stored);
    for (NodeId id = 0; id < flow_.size(); ++id) {
      if (!is_inside[id] || !is_needed[id] || id == access.loaded) continue;
      if (flow_[id].kind != Node::Kind::operation) return false;
      for (const NodeId operand : flow_[id].operands) {
        if (!is_inside[operand]) inputs.insert(operand);
      }
    }
    access.inputs.assign(inputs.begin(), inputs.end());
    return true;
  }

  /// Two scatters of which an iteration makes one at most become one, which keeps their words in order.
  void merge_scatters(BodyAccess& one, BodyAccess& other) {
    const auto is_plain = [](const BodyAccess& each) {
      return each.is_conditional && each.way == Way::transfer && each.stored != no_node &&
             each.loaded == no_node && each.subscripts.size() == 1;
    };
    if (!is_plain(one) || !is_plain(other) || one.element.variable() != other.element.variable() ||
        !exclude_each_other(flow_, one.guard, other.guard))
      return;
    one.index = flow_.select(one.guard, one.index, other.index);
    one.subscripts = {one.index};
    one.stored = flow_.select(one.guard, one.stored, std::exchange(other.stored, no_node));
    one.first_write = std::min(one.first_write, other.first_write);
    scatter_if(one, flow_.either(std::exchange(one.guard, no_node), other.guard));
  }

  LoopBody& body_;
  Dataflow& flow_;
  const ir::Stmt& loop_;
  TableSizes& sizes_;
  const Context& context_;
  const Machine& machine_;
  std::vector<NodeId> finals_;  ///< Of the scalars that may matter.
};

}  // namespace

void choose_indexed_ways(LoopBody& body, const ir::Stmt& loop, const IsNeededAfter& is_needed_after,
                         TableSizes& sizes, const Context& context) {
  WayChooser(body, loop, sizes, context).run(is_needed_after);
}

}  // namespace sf95c::xform
