#include "stream_xform/coarse/grid/phases.h"

#include <utility>

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "dc_matrix/lags.h"
#include "stream_xform/coarse/grid/places.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;
using Offset = ByAxis<std::int64_t>;

/// What one store of a statement gives its field.
struct Update {
  const GridStatement* statement = nullptr;
  const FieldAccess* store = nullptr;
  NodeId value = no_node;
};

/// One part. Its uses are by access.
struct Merged {
  Phase phase;
  LoopBody body;
  std::vector<dc::Use> uses;
};

/// So many rows and slices on from the iteration's point. It neither loads nor stores yet.
dc::Use use_of_field(const Stencil& stencil, int field, std::int64_t rows = 0, std::int64_t slices = 0) {
  dc::Access access{stencil.fields[field].array(),
                    dc::Coefficients::Zero(std::ssize(axes), std::ssize(axes) + 1),
                    {wide(slices), wide(rows), wide(0)}};
  access.matrix.rightCols(std::ssize(axes)).setIdentity();
  return {.element = stencil.fields[field].element, .access = std::move(access), .ring = field};
}

class PhaseBuilder {
 public:
  PhaseBuilder(Stencil& stencil, const CallPosition& position) : stencil_(&stencil), position_(&position) {}

  /// False if the statement needs the phase's results at other points, or would overwrite one that is sampled
  /// after the phase; then nothing that is live has changed.
  bool add(std::size_t number) {
    const GridStatement& statement = stencil_->time_loop.statements[number];
    const std::vector<FieldAccess>& uses = stencil_->uses[number];
    std::vector<Update> updates;
    for (int access = 0; access < std::ssize(uses); ++access) {
      if (!statement.stores(access)) continue;
      const auto is_overwritten = [&](const FieldAccess* sampled) { return meet(*sampled, uses[access]); };
      const NodeId value = std::ranges::any_of(sampled_, is_overwritten)
                               ? no_node
                               : translate(statement, uses, access, statement.body.accesses[access].stored);
      if (value == no_node) return false;
      updates.push_back({&statement, &uses[access], value});
    }
    std::vector<Reduction> reductions = statement.body.reductions;
    for (Reduction& each : reductions) {
      const int anchor = stencil_->anchors[number];
      const NodeId term = translate(statement, uses, anchor, each.value);
      if (term == no_node) return false;
      const NodeId nothing = flow().invariant(identity_of(each.op, each.home.type()));
      each.value =
          flow().add_operation(Op::select, {mask_of({&statement, &uses[anchor]}, nullptr), term, nothing});
    }
    std::ranges::move(reductions, std::back_inserter(part_.body.reductions));
    updates_.insert(updates_.end(), updates.begin(), updates.end());
    return true;
  }

  bool writes(int field) const {
    return std::ranges::any_of(updates_, [&](const Update& each) { return each.store->field == field; });
  }

  bool writes(const FieldAccess& use) const {
    return std::ranges::any_of(updates_, [&](const Update& each) { return meet(*each.store, use); });
  }

  /// It is taken just after the phase.
  void add_sample(std::size_t number) {
    const GridStatement& statement = stencil_->time_loop.statements[number];
    const FieldAccess& use = *sampled_.emplace_back(&stencil_->uses[number].front());
    Sample sample{statement.log.value()};
    for (const int axis : axes)
      sample.point[axis] = ir::tidy(use.box[axis].low - stencil_->fields[use.field].hull[axis].low);
    samples_.push_back({{sample}, statement.body, {use_of_field(*stencil_, use.field)}});
    samples_.back().uses.front().loads = true;
  }

  const std::vector<Merged>& samples() const { return samples_; }

  /// Unless it `has_values`, nothing reads the field outside the boxes of its updates.
  void add_output(int field, bool has_values) {
    const NodeId value = overlay(field, stencil_->fields[field].hull, ir::integer(1), has_values);
    part_.uses.emplace_back(use_of_field(*stencil_, field)).stores = true;
    part_.body.accesses.push_back({.stored = value});
  }

  Merged finish() {
    const std::vector<bool> live = part_.body.live_nodes();
    for (NodeId id = 0; id < flow().size(); ++id) {
      if (live[id] && flow()[id].kind == Node::Kind::load) part_.uses[flow()[id].access].loads = true;
    }
    std::vector<Expr>& cuts = part_.phase.cuts;
    for (const auto& [mask, cut] : cuts_) {
      if (live[mask] && std::ranges::count(cuts, cut) == 0) cuts.push_back(cut);
    }
    return std::move(part_);
  }

 private:
  Dataflow& flow() { return part_.body.flow; }

  bool meet(const FieldAccess& a, const FieldAccess& b) const {
    return a.field == b.field && !stencil_->algebra.are_apart(a.box, b.box);
  }

  Expr at_its_time(const Expr& expr) const {
    const Expr& counter = stencil_->time_loop.loop.counter;
    return ir::rewrite(expr, [&](const Expr& node) {
      return node == counter ? ir::convert(position_->time, node.type()) : node;
    });
  }

  NodeId load(int field, const Offset& offset) {
    const auto is_it = [&](const dc::Use& each) {
      return each.ring == field && !each.stores && dc::row_of(each) == offset[y] &&
             dc::slice_of(each) == offset[z];
    };
    const auto access = static_cast<int>(std::ranges::find_if(part_.uses, is_it) - part_.uses.begin());
    if (access == std::ssize(part_.uses)) {
      part_.uses.push_back(use_of_field(*stencil_, field, offset[y], offset[z]));
      part_.body.accesses.emplace_back();
    }
    const auto [entry, is_new] = loads_.try_emplace({access, offset[x]});
    if (is_new) {
      entry->second = flow().add({.kind = Node::Kind::load,
                                  .type = stencil_->fields[field].element.type(),
                                  .access = access,
                                  .offset = static_cast<int>(offset[x])});
    }
    return entry->second;
  }

  /// Whether the update takes place at the cluster's point, given that this lies in `within`. Without that
  /// box, the point must also be the column's own.
  NodeId mask_of(const Update& update, const Box* within) {
    const Box& hull = stencil_->fields[update.store->field].hull;
    Expr holds = at_its_time(update.statement->guard);
    std::vector<Expr> cuts;
    NodeId mask = no_node;
    for (const int axis : {z, y, x}) {
      const auto& [low, high] = update.store->box[axis];
      const Interval known =
          within != nullptr ? (*within)[axis]
                            : Interval{hull[axis].low, hull[axis].low + stencil_->extents[axis] - wide(1)};
      const bool cuts_low = !(ir::constant_difference(known.low, low) >= 0);
      const bool cuts_high = !(ir::constant_difference(high, known.high) >= 0);
      const bool has_halos =
          within == nullptr && (axis == x || (axis == y && stencil_->dimensions == std::ssize(axes)));
      if (!cuts_low && !cuts_high && !has_halos) continue;
      Interval points{ir::tidy(low - hull[axis].low), ir::tidy(high - hull[axis].low)};
      if (has_halos && stencil_->can_be_cut()) {
        const Interval& own = position_->own.at(axis);
        points = {ir::combine(Op::max, points.low, own.low), ir::combine(Op::min, points.high, own.high)};
      }
      if (axis == z) {
        if (cuts_low)
          holds =
              both(holds, ir::combine(Op::less_equal, cuts.emplace_back(points.low), position_->corner[z]));
        if (cuts_high)
          holds = both(holds, ir::combine(Op::less, position_->corner[z],
                                          cuts.emplace_back(ir::tidy(points.high + wide(1)))));
        continue;
      }
      const NodeId test = is_in(flow(), *position_, axis, points, std::exchange(holds, ir::integer(1)));
      mask = mask == no_node ? test : flow().add_operation(Op::logical_and, {mask, test});
    }
    if (mask == no_node) mask = flow().invariant(holds);
    for (const Expr& cut : cuts) cuts_.emplace_back(mask, cut);
    return mask;
  }

  /// Whenever the guard holds.
  bool covers(const Update& update, const Box& box, const Expr& guard) const {
    return (update.statement->guard.integer() == 1 || update.statement->guard == guard) &&
           stencil_->algebra.holds(update.store->box, box);
  }

  /// The field at the cluster's point, which lies in the box, after the updates so far.
  NodeId overlay(int field, const Box& box, const Expr& guard, bool has_values = true) {
    NodeId value = has_values ? load(field, {}) : no_node;
    for (const Update& each : updates_) {
      if (each.store->field != field || stencil_->algebra.are_apart(each.store->box, box)) continue;
      value = value == no_node || covers(each, box, guard)
                  ? each.value
                  : flow().add_operation(Op::select, {mask_of(each, &box), each.value, value});
    }
    return value;
  }

  /// The value of an update at another point is at hand only if the update is a copy.
  NodeId read(const FieldAccess& use, Offset offset, const Expr& guard) {
    if (offset == Offset{}) return overlay(use.field, use.box, guard);
    const auto last = std::find_if(updates_.rbegin(), updates_.rend(),
                                   [&](const Update& each) { return meet(*each.store, use); });
    if (last == updates_.rend()) return load(use.field, offset);
    const Node& copied = flow()[last->value];
    if (copied.kind != Node::Kind::load || !covers(*last, use.box, guard)) return no_node;
    const dc::Use& source = part_.uses[copied.access];
    offset = {offset[x] + copied.offset, offset[y] + dc::row_of(source), offset[z] + dc::slice_of(source)};
    for (const int axis : axes) {
      if (stencil_->fields[source.ring].subscripts[axis] == no_subscript) offset[axis] = 0;
    }
    return load(source.ring, offset);
  }

  NodeId counter(const Expr& scalar, const FieldAccess& store) {
    const int axis = Stencil::axis_of(scalar, store);
    const Expr at_corner =
        ir::tidy(stencil_->fields[store.field].hull[axis].low + scalar - store.place[axis]) +
        position_->corner[axis];
    NodeId distance = distance_from_corner(flow(), *position_, axis);
    if (scalar.type() != ir::Type::i32) distance = flow().add_operation(Op::to_i64, {distance});
    return flow().add_operation(Op::add, {distance, flow().invariant(ir::convert(at_corner, scalar.type()))});
  }

  /// The value of a node, in the iteration in which the access is at the cluster's point.
  NodeId translate(const GridStatement& statement, const std::vector<FieldAccess>& uses, int access,
                   NodeId result) {
    const Dataflow& source = statement.body.flow;
    const std::vector<bool> needed = source.needed_by({result});
    std::vector<NodeId> nodes(source.size(), no_node);
    for (NodeId id = 0; id <= result; ++id) {
      const Node& node = source[id];
      if (!needed[id]) continue;
      if (node.is_invariant()) {
        nodes[id] = flow().invariant(at_its_time(statement.resolved(node.expr)));
      } else if (node.kind == Node::Kind::counter) {
        nodes[id] = counter(node.expr, uses[access]);
      } else if (node.kind == Node::Kind::load) {
        nodes[id] = read(uses[node.access], stencil_->offset(uses[access], uses[node.access]).value(),
                         statement.guard);
        if (nodes[id] == no_node) return no_node;
      } else {
        std::vector<NodeId> operands = node.operands;
        for (NodeId& operand : operands) operand = nodes[operand];
        nodes[id] = flow().add_operation(node.op, std::move(operands));
      }
    }
    return nodes[result];
  }

  Stencil* stencil_;
  const CallPosition* position_;
  Merged part_;
  std::vector<Update> updates_;
  std::vector<const FieldAccess*> sampled_;
  std::vector<Merged> samples_;
  std::map<std::pair<int, std::int64_t>, NodeId> loads_;  ///< By access and offset.
  std::vector<std::pair<NodeId, Expr>> cuts_;             ///< Each with the mask that needs it.
};

/// A sample follows the last phase that writes its point, where it parts the fewest statements.
std::vector<PhaseBuilder> group_statements(Stencil& stencil, const CallPosition& position, bool fuses) {
  std::vector<PhaseBuilder> builders = {{stencil, position}};
  for (std::size_t number = 0; number < stencil.uses.size(); ++number) {
    if (stencil.time_loop.statements[number].log) {
      auto writer = builders.end() - 1;
      while (writer != builders.begin() && !writer->writes(stencil.uses[number].front())) --writer;
      writer->add_sample(number);
    } else if (!fuses || !builders.back().add(number)) {
      builders.emplace_back(stencil, position).add(number);
    }
  }
  return builders;
}

/// From the end: a part writes a field to the SRF only if memory or a later part takes it from there.
std::vector<Merged> with_outputs(std::vector<PhaseBuilder> builders, const Stencil& stencil) {
  std::vector<bool> is_needed;
  for (const Field& field : stencil.fields) is_needed.push_back(field.is_stored);
  std::vector<Merged> parts;
  for (auto builder = builders.rbegin(); builder != builders.rend(); ++builder) {
    parts.insert(parts.begin(), builder->samples().begin(), builder->samples().end());
    for (const Merged& each : builder->samples()) is_needed[each.uses.front().ring] = true;
    for (int field = 0; field < std::ssize(stencil.fields); ++field) {
      const auto writes = [&](const PhaseBuilder& each) { return each.writes(field); };
      if (is_needed[field] && writes(*builder))
        builder->add_output(
            field, stencil.fields[field].is_loaded || std::any_of(builder + 1, builders.rend(), writes));
    }
    Merged part = builder->finish();
    for (const dc::Use& use : part.uses) is_needed[use.ring] = is_needed[use.ring] || use.loads;
    if (std::ranges::any_of(part.uses, &dc::Use::stores) || !part.body.reductions.empty())
      parts.insert(parts.begin(), std::move(part));
  }
  return parts;
}

}  // namespace

Result<MappedNest> merge_over_hull(Stencil stencil, const dc::Nest& host_loops, bool fuses,
                                   ir::Program& program) {
  const auto scalar = [&](const char* name) {
    return program.scalar(program.add({.name = name, .type = ir::Type::i64, .is_temporary = true}));
  };
  Grid grid{std::move(stencil),
            {scalar("pitch"),
             scalar("slice_words"),
             {scalar("x"), scalar("y"), scalar("z")},
             {{{scalar("from"), scalar("to")}, {scalar("from"), scalar("to")}}},
             scalar("time")}};
  std::vector<Merged> parts =
      with_outputs(group_statements(grid.stencil, grid.position, fuses), grid.stencil);
  if (parts.empty()) return Obstacle{"nothing that it computes is used"};

  const TimeLoop& time_loop = grid.stencil.time_loop;
  const ByAxis<Expr>& extents = grid.stencil.extents;
  MappedNest nest{.schedule = {.statements = time_loop.source,
                               .host_loops = host_loops,
                               .trips = {time_loop.steps(), extents[z], extents[y], extents[x]}},
                  .form = MappedNest::Form::hull,
                  .condition = ir::all_of(time_loop.conditions)};
  for (const GridStatement& statement : time_loop.statements)
    std::ranges::copy(statement.body.approximations, std::back_inserter(parts.front().body.approximations));
  for (Merged& part : parts) {
    nest.schedule.parts.push_back({.trips = nest.schedule.trips, .uses = std::move(part.uses)});
    std::vector<bool> live = part.body.live_nodes();
    nest.members.push_back({std::make_shared<const LoopBody>(std::move(part.body)), std::move(live)});
    grid.phases.push_back(std::move(part.phase));
  }
  dc::find_ring_dependences(nest.schedule);
  nest.grid = std::make_shared<const Grid>(std::move(grid));
  return nest;
}

}  // namespace sf95c::xform::stencil
