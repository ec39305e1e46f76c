#include "stream_xform/lower/strips/stages.h"

#include <fmt/format.h>

#include <algorithm>

#include "stream_xform/body/recipes.h"
#include "stream_xform/lower/strips/scratch_layout.h"
#include "stream_xform/lower/strips/wavefront_rows.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;
using Key = StreamKey::Kind;

/// The loop of the schedule that moves one of a part's counters.
int loop_of(const dc::Part& part, int counter) {
  int loop = 0;
  while (part.transform(counter, loop) == 0) ++loop;
  return loop;
}

Expr step_of(const dc::Part& part, int counter) {
  return part.run_time_step ? part.run_time_step : wide(part.transform(counter, loop_of(part, counter)));
}

class StageBuilder {
 public:
  StageBuilder(const Stage& stage, const std::vector<const LoopBody*>& bodies, const Groups& groups,
               const std::vector<Buffers>& buffers, StripBuilder& strips)
      : stage_(stage),
        bodies_(bodies),
        groups_(groups),
        buffers_(buffers),
        strips_(strips),
        schedule_(strips.schedule),
        body_(result_.kernel.body = *bodies[stage.parts.front()]),
        flow_(body_.flow),
        nodes_(bodies.size()) {}

  StageSource run() {
    result_.halo = stage_.halo;
    describe_shape();
    const Port one_word{.level = static_cast<int>(result_.kernel.shape.serial.size()), .is_exact = true};
    for (BodyAccess& access : body_.accesses) {
      Port& port = result_.kernel.ports.emplace_back(one_word);
      port.fields += static_cast<int>(access.more_indices.size());
      port.is_exact = port.fields == 1;
      if (!access.is_indexed()) access.stored = no_node;
    }
    for (const int part : stage_.parts) add_part(part);
    for (int group = 0; group < std::ssize(groups_.groups); ++group) add_values(group);
    gather_reductions();
    result_.kernel.scratchpad_words = std::max(strips_.scratchpad_words, body_.table_words);
    return std::move(result_);
  }

  /// For a stage with an empty body.
  StageSource write_indices() {
    result_.halo = stage_.halo;
    describe_shape();
    for (const Member& member : strips_.nest.members) {  // they keep their registers
      for (const Reduction& each : member.body->reductions)
        body_.reductions.push_back({.home = each.home, .scaled_home = each.scaled_home});
    }
    for (const auto& [lattice, stream] : strips_.lattices) {
      NodeId index = flow_.invariant(ir::convert(lattice.first, ir::Type::i32));
      for (int loop = 0; loop < schedule_.depth(); ++loop) {
        if (lattice.paces[loop].integer() != 0)
          index =
              flow_.apply(Op::add, {index, with(Op::multiply, iteration_of(loop, 0), lattice.paces[loop])});
      }
      result_.streams[{Key::stored, static_cast<int>(body_.accesses.size())}] = stream;
      result_.kernel.ports.push_back({.is_exact = true});
      body_.accesses.push_back({.stored = index});
    }
    return std::move(result_);
  }

 private:
  Expr count_of(int loop) const { return strips_.length_of(loop) + wide(stage_.halo.width(loop)); }

  void describe_shape() {
    KernelShape& shape = result_.kernel.shape;
    for (const int loop : schedule_.loops_with(Role::serial)) shape.serial.push_back({loop, count_of(loop)});
    shape.across = schedule_.across();
    shape.jammed = schedule_.jammed();
    shape.jam = shape.jammed != no_loop ? schedule_.copies_of(shape.jammed) : 1;
    shape.rounds = schedule_.copies_of(shape.across);
    if (shape.rounds == 1 || schedule_.runs_rounds() || schedule_.skew > 0)
      shape.width = count_of(shape.across);
    shape.skew = schedule_.skew;
    if (shape.skew == 0) return;
    shape.origin = strips_.axis(schedule_.along()).origin;
    shape.extent = schedule_.trips[schedule_.along()];
  }

  /// The nodes of the first part keep their numbers.
  void add_part(int part) {
    const Dataflow& source = bodies_[part]->flow;
    const bool is_first = part == stage_.parts.front();
    const std::vector<bool> live =
        bodies_.size() > 1 ? strips_.nest.members[part].live : bodies_[part]->live_nodes();
    std::vector<NodeId>& nodes = nodes_[part];
    for (NodeId id = 0; id < source.size(); ++id) {
      const Node& node = source[id];
      NodeId own = is_first ? id : no_node;
      if (live[id] && node.kind == Node::Kind::load) {
        own = loaded({part, node.access}, node.type);
      } else if (live[id] && node.kind == Node::Kind::counter && node.scope == whole_body) {
        own = counter(schedule_.parts[part], id, node.type);
      } else if (live[id] && !is_first) {
        std::vector<NodeId> operands = node.operands;
        for (NodeId& operand : operands) operand = nodes[operand];
        own = node.is_invariant() ? flow_.invariant(node.expr)
                                  : flow_.add_operation(node.op, std::move(operands));
      }
      if (is_first && own != id) flow_.edit(id) = Node(flow_[own]);
      nodes.push_back(is_first ? id : own);
    }
  }

  // Counters

  NodeId count_from(int loop, const Expr& first, const Expr& step) {
    const bool is_argument = loop == no_loop || schedule_.has(loop, Role::host);
    return flow_.add({.kind = Node::Kind::counter,
                      .type = first.type(),
                      .access = is_argument ? no_loop : loop,
                      .first = first,
                      .step = step});
  }

  NodeId with(Op op, NodeId node, const Expr& other) {
    return flow_.apply(op, {node, flow_.invariant(ir::convert(other, flow_[node].type))});
  }

  NodeId quotient(NodeId number, const Expr& divisor) {
    const Expr by = ir::convert(divisor, ir::Type::i32);
    const plan::Recipe recipe = by.is_constant() && strips_.context.passes.has(Pass::division)
                                    ? division_recipe(Op::divide, by)
                                    : plan::Recipe{};
    if (!by.is_constant() && schedule_.has_lattices() && strips_.context.passes.has(Pass::division)) {
      // The nest's condition keeps the number so small that the roundings do not reach a whole quotient.
      const NodeId middle = with(Op::add, flow_.apply(Op::to_f32, {number}), ir::real(0.5));
      return flow_.apply(Op::to_i32,
                         {with(Op::multiply, middle, ir::real(1) / ir::convert(by, ir::Type::f32))});
    }
    if (recipe.empty()) return with(Op::divide, number, by);
    return plan::follow(
        recipe, std::vector{number, flow_.invariant(by)},
        [&](const Expr& constant) { return flow_.invariant(constant); },
        [&](Op op, std::vector<NodeId> inputs) { return flow_.apply(op, std::move(inputs)); });
  }

  /// The iteration of a loop as it was before the collapses from that one on, as an i32.
  NodeId iteration_of(int loop, std::size_t collapse) {
    if (collapse == schedule_.collapses.size()) {
      const auto [entry, is_new] = iterations_.try_emplace(loop);
      const Expr first = ir::convert(strips_.origin()[loop] + wide(stage_.halo.low[loop]), ir::Type::i32);
      if (is_new) entry->second = count_from(loop, first, wide(1));
      return entry->second;
    }
    const dc::Collapse& own = schedule_.collapses[collapse];
    if (loop != own.inner && loop != own.outer) return iteration_of(loop, collapse + 1);
    const NodeId both = iteration_of(own.inner, collapse + 1);
    const NodeId rows = quotient(both, own.inner_trips);
    return loop == own.outer ? rows
                             : flow_.apply(Op::subtract, {both, with(Op::multiply, rows, own.inner_trips)});
  }

  NodeId counter(const dc::Part& part, int number, ir::Type type) {
    const int loop = loop_of(part, number);
    const auto takes_it = [&](const dc::Collapse& each) { return each.inner == loop || each.outer == loop; };
    if (std::ranges::none_of(schedule_.collapses, takes_it))
      return count_from(loop, first_counter(part, number, stage_.halo, strips_), step_of(part, number));
    NodeId iteration = iteration_of(loop, 0);
    if (type != ir::Type::i32) iteration = flow_.apply(Op::to_i64, {iteration});
    return with(Op::add, with(Op::multiply, iteration, step_of(part, number)), part.origin[number]);
  }

  // Streams

  NodeId stored_by(Site site) const {
    return nodes_[site.part][bodies_[site.part]->accesses[site.use].stored];
  }

  NodeId loaded(Site site, ir::Type type) {
    const dc::Use& use = schedule_.use(site);
    if (const auto place = groups_.places.find(site); place != groups_.places.end())
      return read(place->second, type);
    if (use.feed && !nodes_[use.feed->from.part].empty()) return stored_by(use.feed->from);
    if (use.feed) {
      const LoopBody& producer = *bodies_[use.feed->from.part];
      return flow_.invariant(producer.flow[producer.accesses[use.feed->from.use].stored].expr);
    }
    if (std::ranges::count(schedule_.dependences, site, &dc::Dependence::other) > 0)
      strips_.refuse({"the host would read what the strips write"});
    return count_from(no_loop, use.access.element_at(strips_.origin(), strips_.context.program), wide(0));
  }

  /// An access for the group's streams, from so many rows and words in.
  int access_of(int group, bool is_output, std::int64_t rows = 0, std::int64_t words = 0) {
    const bool is_in_place = !schedule_.runs_rounds();
    const auto [entry, is_new] = accesses_.try_emplace({group, is_output && !is_in_place, rows, words},
                                                       static_cast<int>(body_.accesses.size()));
    const int number = entry->second;
    if (!is_new) return number;
    const Buffers& buffers = buffers_[group];
    const Group& source = groups_.groups[group];
    body_.accesses.emplace_back();
    result_.kernel.ports.push_back(buffers.port);
    for (int part = 0; part < std::ssize(buffers.outputs); ++part)
      result_.streams[{Key::stored, number, part}] = buffers.outputs[part];
    for (int part = 0; part < std::ssize(buffers.inputs); ++part) {
      plan::Stream& stream = result_.streams[{Key::loaded, number, part}] = buffers.inputs[part];
      if (!schedule_.runs_rounds()) continue;
      stream.offset = buffers.pitch * wide(rows) + wide(words);
      stream.length = stream.length - stream.offset;
    }
    if (source.border) {
      const int beside = access_of(source.border->of, false);
      result_.kernel.ports[number].beside = beside;
      result_.kernel.ports[number].side = source.border->side;
    }
    if (schedule_.runs_rounds()) describe_rows(number, source, buffers.pitch, is_output ? -1 : rows);
    return number;
  }

  /// `row` is negative for an output.
  void describe_rows(int access, const Group& group, const Expr& pitch, std::int64_t row) {
    Port& port = result_.kernel.ports[access];
    const Expr own_pitch = round_up(count_of(schedule_.across()), strips_.clusters);
    if (schedule_.along() != no_loop && port.is_dealt && pitch != own_pitch)
      port.spare_rounds = (pitch - own_pitch) / wide(strips_.clusters);
    port.is_exact = port.fields == 1 && port.pace == 1 &&
                    group.halo.width(schedule_.across()) == stage_.halo.width(schedule_.across());
    if (group.has_sub_streams && row >= 0)
      result_.names[{Key::loaded, access}] =
          fmt::format("{} row {}", strips_.name_of(schedule_.use(group.anchor).element), row);
  }

  NodeId read(const Place& place, ir::Type type) {
    const Group& group = groups_.groups[place.group];
    const Port& port = buffers_[place.group].port;
    if (is_looked_up(port, schedule_.skew)) return look_up(place.group, type);
    const int along = schedule_.along();
    const auto distance = [&](int loop) {
      return loop == no_loop ? 0 : stage_.halo.low[loop] + place.offset[loop] - group.halo.low[loop];
    };
    const std::int64_t words = schedule_.runs_rounds() && port.is_dealt ? distance(schedule_.across()) : 0;
    const std::int64_t rest = words % strips_.context.machine.block_words();
    const int access = schedule_.runs_rounds() ? access_of(place.group, false, distance(along), words - rest)
                                               : access_of(place.group, false);
    const std::int64_t offset =
        schedule_.runs_rounds() || along == no_loop ? rest : place.offset[along] * group.fields;
    return flow_.add({.kind = Node::Kind::load,
                      .type = type,
                      .access = access,
                      .offset = static_cast<int>(offset) + place.field - group.first_field});
  }

  /// Each cluster of a wavefront is at its own place along the row.
  NodeId look_up(int group, ir::Type type) {
    const int access = access_of(group, false);
    const Reach reach = reach_of_strip(strips_);
    Port& port = result_.kernel.ports[access];
    port.table_words = reach.count;
    result_.streams[{Key::table, access}] = buffers_[group].inputs.front();
    const Expr first = ir::convert(strips_.axis(schedule_.along()).origin - reach.first, ir::Type::i32);
    const NodeId index = count_from(schedule_.along(), first, wide(1));
    return flow_.add({.kind = Node::Kind::operation,
                      .type = type,
                      .operands = {index},
                      .access = access,
                      .offset = port.filled.value().first_word});
  }

  void add_values(int group) {
    const std::vector<Site>& sites = groups_.groups[group].values;
    if (sites.empty() || nodes_[sites.front().part].empty()) return;
    const int number = access_of(group, true);
    std::vector<NodeId> fields;
    fields.reserve(groups_.groups[group].fields);
    for (const Site site : sites) fields.push_back(stored_by(site));
    for (const int field : groups_.groups[group].unchanged)
      fields.insert(fields.begin() + field,
                    read({group, Vector(schedule_.depth()), field}, flow_[fields.front()].type));
    body_.accesses[number].stored = fields.front();
    body_.accesses[number].more_fields.assign(fields.begin() + 1, fields.end());
  }

  void gather_reductions() {
    if (bodies_.size() == 1) return;
    body_.reductions.clear();
    for (std::size_t part = 0; part < bodies_.size(); ++part) {
      for (Reduction each : bodies_[part]->reductions) {
        each.value = nodes_[part].empty() ? no_node : nodes_[part][each.value];
        body_.reductions.push_back(std::move(each));
      }
    }
  }

  const Stage& stage_;
  const std::vector<const LoopBody*>& bodies_;
  const Groups& groups_;
  const std::vector<Buffers>& buffers_;
  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  StageSource result_;
  LoopBody& body_;
  Dataflow& flow_;
  std::vector<std::vector<NodeId>> nodes_;  ///< By part of the stage: what each of its nodes has become.
  std::map<int, NodeId> iterations_;        ///< By loop.
  std::map<std::tuple<int, bool, std::int64_t, std::int64_t>, int> accesses_;
};

}  // namespace

StageSource build_stage(const Stage& stage, const std::vector<const LoopBody*>& bodies, const Groups& groups,
                        const std::vector<Buffers>& buffers, StripBuilder& strips) {
  return StageBuilder(stage, bodies, groups, buffers, strips).run();
}

StageSource build_index_stage(StripBuilder& strips) {
  const LoopBody empty;
  const Vector none(strips.schedule.depth());
  return StageBuilder({{none, none}, {0}}, {&empty}, {}, {}, strips).write_indices();
}

Expr first_counter(const dc::Part& part, int counter, const Halo& halo, const StripBuilder& strips) {
  const int loop = loop_of(part, counter);
  return ir::convert(
      part.origin[counter] + (strips.origin()[loop] + wide(halo.low[loop])) * step_of(part, counter),
      part.loops[counter]->as<ir::Do>()->counter.type());
}

}  // namespace sf95c::xform
