#include "stream_xform/lower/kernel/work_list.h"

#include <algorithm>
#include <map>
#include <set>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {
namespace {

constexpr int never = -1;

}  // namespace

WorkList::WorkList(const LoopBody& body)
    : body_(body),
      live_(body.live_nodes()),
      computed_at_(body.flow.size(), never),
      last_read_(body.flow.size(), never),
      records_(body.flow.size()) {
  std::ranges::copy_if(body.effects, std::back_inserter(effects_), [&](NodeId id) { return live_[id]; });
  add_gather_indices();
  for (const NodeId id : effects_) add_value(id);
  for (int number = 0; number < std::ssize(body.accesses); ++number) {
    const BodyAccess& access = body.accesses[number];
    if (access.stored == no_node) continue;
    const bool has_indices =
        (access.is_update() || access.is_conditional) && access.loaded != no_node && live_[access.loaded];
    if (access.is_indexed() && !has_indices) add_indices(number);
    if (access.is_update()) continue;
    std::vector<NodeId> fields = {access.stored};
    fields.insert(fields.end(), access.more_fields.begin(), access.more_fields.end());
    if (access.is_conditional) fields.push_back(access.guard);
    add({Work::Kind::put_value, number, std::move(fields)});
  }
  // A scan reads its register, which a reduction may then change.
  for (NodeId id = 0; id < body.flow.size(); ++id) {
    if (live_[id] && body.flow[id].kind == Node::Kind::scan) add_value(id);
  }
  for (int number = 0; number < std::ssize(body.reductions); ++number) {
    std::vector<NodeId> inputs = {body.reductions[number].value, body.reductions[number].condition};
    std::erase(inputs, no_node);
    if (!inputs.empty() && !body.reductions[number].is_scanned)
      add({Work::Kind::reduce, number, std::move(inputs)});
  }
}

/// Gathers whose indices need the same number of other gathers get them from one round of kernels.
void WorkList::add_gather_indices() {
  std::vector<int> depths(body_.flow.size(), never);
  std::map<int, std::vector<int>> rounds;
  for (int number = 0; number < std::ssize(body_.accesses); ++number) {
    const BodyAccess& access = body_.accesses[number];
    if (access.way == BodyAccess::Way::picked)
      rounds[gathers_before(access.index, depths) + 1].push_back(number);
  }
  for (NodeId id = 0; id < body_.flow.size(); ++id) {
    if (body_.flow[id].kind != Node::Kind::gather || !live_[id]) continue;
    std::vector<int>& round = rounds[gathers_before(id, depths)];
    if (std::ranges::count(round, body_.flow[id].access) == 0) round.push_back(body_.flow[id].access);
  }
  for (const auto& round : rounds) {
    std::map<int, std::vector<int>> by_loop;
    for (const int access : round.second) {
      const int scope = body_.flow[body_.accesses[access].index].scope;
      scope == whole_body ? add_indices(access) : by_loop[body_.outermost(scope)].push_back(access);
    }
    for (const auto& [loop, gathers] : by_loop) {
      add_value(predecessor_of(node_of(loop)));
      add(work_of_loop(loop, gathers));
    }
    work_.back().ends_kernel = true;
  }
}

NodeId WorkList::node_of(int loop) const {
  const int scope = body_.loops[loop].scope;
  return *std::ranges::find_if(
      scope == whole_body ? body_.effects : body_.loops[scope].effects,
      [&](NodeId id) { return body_.flow[id].kind == Node::Kind::loop && body_.flow[id].access == loop; });
}

/// The effect that must come before the node, though it gives it no operand; or `no_node`.
NodeId WorkList::predecessor_of(NodeId node) const {
  const Node& value = body_.flow[node];
  if (value.kind == Node::Kind::result) return node_of(value.access);
  if (value.is_inner_gather()) return predecessor_of(node_of(body_.outermost(value.scope)));
  const auto place = value.is_effect() ? std::ranges::find(effects_, node) : effects_.begin();
  return place != effects_.begin() ? place[-1] : no_node;
}

/// On the longest way to the node, itself included.
int WorkList::gathers_before(NodeId node, std::vector<int>& known) const {
  if (node == no_node) return 0;
  if (known[node] != never) return known[node];
  const Node& value = body_.flow[node];
  int most = gathers_before(predecessor_of(node), known);
  if (value.is_inner_gather()) {
    most = std::max(most, gathers_before(work_of_loop(body_.outermost(value.scope), {value.access}), known));
  } else if (value.is_effect()) {
    most = std::max(most, gathers_before(work_of(node), known));
  } else if (value.kind != Node::Kind::result) {
    for (const NodeId input : value.operands) most = std::max(most, gathers_before(input, known));
  }
  return known[node] = most + (value.kind == Node::Kind::gather ? 1 : 0);
}

/// A slice that an index picks counts as one.
int WorkList::gathers_before(const Work& work, std::vector<int>& known) const {
  int most = 0;
  for (const NodeId input : work.inputs) most = std::max(most, gathers_before(input, known));
  for (const NodeId effect : work.effects) {
    if (const std::optional<int> pick = body_.elements[body_.flow[effect].access].pick)
      most = std::max(most, gathers_before(body_.accesses[*pick].index, known) + 1);
  }
  return most;
}

void WorkList::add_indices(int number) {
  const BodyAccess& access = body_.accesses[number];
  std::vector<NodeId> inputs = {access.index};
  inputs.insert(inputs.end(), access.more_indices.begin(), access.more_indices.end());
  if (access.is_conditional && access.way != BodyAccess::Way::packed) inputs.push_back(access.guard);
  add({Work::Kind::put_index, number, std::move(inputs)});
  for (int part = 0; part < std::ssize(access.inputs); ++part) {
    if (!body_.flow[access.inputs[part]].is_invariant())
      add({Work::Kind::put_input, number, {access.inputs[part]}, part});
  }
}

void WorkList::add(Work work) {
  for (const NodeId input : work.inputs) add_value(input);
  for (const NodeId input : work.inputs) last_read_[input] = size();
  work_.push_back(std::move(work));
}

Work WorkList::work_of(NodeId node) const {
  const Node& value = body_.flow[node];
  if (value.kind == Node::Kind::loop) return work_of_loop(value.access, {});
  Work work{Work::Kind::compute, node, value.operands};
  if (value.kind == Node::Kind::gather) work.inputs = {body_.accesses[value.access].guard};
  if (value.kind == Node::Kind::read || value.kind == Node::Kind::write) work.effects = {node};

  if (value.kind < Node::Kind::write) work.results = {node};
  return work;
}

/// For the indices of those gathers, or if there are none, for all that the loop leaves behind.
Work WorkList::work_of_loop(int loop, std::vector<int> gathers) const {
  Work work{.kind = gathers.empty() ? Work::Kind::compute : Work::Kind::put_indices,
            .number = node_of(loop),
            .runs = std::vector<bool>(body_.flow.size()),
            .gathers = std::move(gathers)};
  for (const int access : work.gathers) {
    take_into(work, body_.accesses[access].index);
    for (const NodeId index : body_.accesses[access].more_indices) take_into(work, index);
  }
  for (NodeId id = 0; id < body_.flow.size() && work.gathers.empty(); ++id) {
    const Node& node = body_.flow[id];
    if (!live_[id]) continue;
    if (node.kind == Node::Kind::result && node.access == loop) {
      work.results.push_back(id);
      take_into(work, node.operands[0]);
    }
    const bool is_kept = node.kind == Node::Kind::write || node.kind == Node::Kind::accumulate;
    if (is_kept && node.scope != whole_body && body_.outermost(node.scope) == loop) take_into(work, id);
  }
  list_effects(loop, work);
  return work;
}

/// With all that it needs. What lies outside the loops is an input, and so is a gather.
void WorkList::take_into(Work& work, NodeId node) const {
  const Node& value = body_.flow[node];
  if (work.runs[node]) return;
  work.runs[node] = true;
  if (value.scope == whole_body ? node != work.number : value.is_inner_gather()) work.inputs.push_back(node);
  if (value.scope != whole_body) take_into(work, node_of(value.scope));
  if (value.scope != whole_body && !value.is_inner_gather()) {
    for (const NodeId operand : value.operands) take_into(work, operand);
  }
  if (value.kind != Node::Kind::loop) return;
  const auto is_inside = [&](int access) {
    const dc::Nest around = body_.loops_around(body_.flow[body_.accesses[access].index].scope);
    return std::ranges::count(around, body_.loops[value.access].source) > 0;
  };
  const NodeId goes_on = body_.loops[value.access].goes_on;
  if (goes_on != no_node && std::ranges::none_of(work.gathers, is_inside)) take_into(work, goes_on);
}

void WorkList::list_effects(int loop, Work& work) const {
  for (const NodeId id : body_.loops[loop].effects) {
    const Node& node = body_.flow[id];
    if (!work.runs[id] || node.kind == Node::Kind::accumulate) continue;
    node.kind == Node::Kind::loop ? list_effects(node.access, work) : work.effects.push_back(id);
  }
}

void WorkList::add_value(NodeId node) {
  if (node == no_node || computed_at_[node] != never) return;
  const Node& value = body_.flow[node];
  add_value(predecessor_of(node));
  const bool is_taken = value.kind == Node::Kind::gather && body_.accesses[value.access].is_conditional;
  if (!value.is_computed() && !value.is_effect() && !is_taken) return;
  add(work_of(node));
  computed_at_[node] = size() - 1;
  for (const NodeId result : work_.back().results) computed_at_[result] = size() - 1;
}

/// For each end after `begin`, until there are more than `most`.
std::vector<WorkList::Streams> WorkList::streams_from(int begin, int limit, int most) const {
  std::set<int> read;  // the loads of one access share a stream
  std::set<NodeId> still_needed;
  int written = 0;
  std::vector<Streams> by_end;
  for (int position = begin; position < limit && std::ssize(read) + written <= most; ++position) {
    const Work& work = work_[position];
    for (const NodeId input : work.inputs) {
      const Node& node = body_.flow[input];
      const bool is_streamed =
          node.kind == Node::Kind::load || (node.kind == Node::Kind::gather && computed_at_[input] == never);
      if (is_streamed) read.insert(never - node.access);
      if (computed_at_[input] != never && computed_at_[input] < begin) read.insert(records_[input].front());
      if (last_read_[input] == position) still_needed.erase(input);
    }
    const bool computes = work.kind == Work::Kind::compute;
    if (computes && !body_.flow[work.number].is_effect() && body_.flow[work.number].access >= 0)
      read.insert(never - body_.flow[work.number].access);
    for (const NodeId result : work.results) {
      if (last_read_[result] > position) still_needed.insert(result);
    }
    if (!computes && work.kind != Work::Kind::reduce)
      written += std::max(static_cast<int>(work.gathers.size()), 1);
    by_end.push_back({static_cast<int>(read.size()) + written, static_cast<int>(still_needed.size())});
    if (work.ends_kernel) break;
  }
  return by_end;
}

int WorkList::longest_kernel(int begin, int limit, int streams, bool may_pack) const {
  int plain = 0;
  int packed = 0;
  for (int length = 1; const auto [others, values] : streams_from(begin, limit, streams)) {
    if (others + values <= streams) plain = length;
    if (may_pack && others + std::min(values, 1) <= streams) packed = length;
    ++length;
  }
  return begin + (packed > plain * plan::thresholds::least_gain_by_packing ? packed : plain);
}

void WorkList::cut(int begin, int end, int streams) {
  std::vector<NodeId> values;
  for (int position = begin; position < end; ++position)
    std::ranges::copy_if(work_[position].results, std::back_inserter(values),
                         [&](NodeId id) { return is_read_from(id, end); });
  const int spare = streams - streams_from(begin, end, streams).back().others;
  // A stream gives a cluster a word in a cycle, and the SRF's port hardly more than two.
  const std::size_t width = std::ssize(values) <= spare ? 1
                            : spare > 1                 ? (values.size() + 1) / 2
                                                        : values.size();
  std::ranges::stable_sort(values, {}, [&](NodeId id) { return last_read_[id]; });
  for (std::size_t first = 0; first < values.size(); first += width) {
    std::vector<NodeId> record(values.begin() + first,
                               values.begin() + std::min(first + width, values.size()));
    std::ranges::stable_sort(record, {}, [&](NodeId id) { return computed_at_[id]; });
    for (const NodeId id : record) records_[id] = record;
  }
}

bool WorkList::is_inner_loop(int position) const {
  return work_[position].kind == Work::Kind::compute &&
         body_.flow[work_[position].number].kind == Node::Kind::loop;
}

int WorkList::shorter_end(int begin, int end) const {
  for (int position = end - 1; position > begin; --position) {
    if (is_inner_loop(position - 1)) return position;
  }
  return begin + (end - begin) / 2;
}

}  // namespace sf95c::xform
