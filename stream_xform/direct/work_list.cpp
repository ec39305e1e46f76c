#include "stream_xform/lower/work_list.h"

#include <algorithm>
#include <map>
#include <set>

namespace sf95c::xform {
namespace {

constexpr int never = -1;

}  // namespace

WorkList::WorkList(const LoopBody& body)
    : body_(body), computed_at_(body.flow.size(), never), last_read_(body.flow.size(), never) {
  add_gather_indices();
  const std::vector<bool> live = body.live_nodes();
  for (int number = 0; number < std::ssize(body.accesses); ++number) {
    const Access& access = body.accesses[number];
    if (access.stored == no_node) continue;
    const bool has_indices =
        (access.is_update() || access.is_conditional) && access.loaded != no_node && live[access.loaded];
    if (access.is_indexed() && !has_indices) add_indices(number);
    if (access.is_update()) continue;
    std::vector<NodeId> fields = {access.stored};
    fields.insert(fields.end(), access.more_fields.begin(), access.more_fields.end());
    if (access.is_conditional) fields.push_back(access.guard);
    add({Work::Kind::put_value, number, std::move(fields)});
  }
  // A scan reads its register, which a reduction may then change.
  for (NodeId id = 0; id < body.flow.size(); ++id) {
    if (live[id] && body.flow[id].kind == Node::Kind::scan) add_value(id);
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
  const std::vector<bool> live = body_.live_nodes();
  std::vector<int> depths(body_.flow.size(), never);
  std::map<int, std::vector<NodeId>> rounds;
  for (NodeId id = 0; id < body_.flow.size(); ++id) {
    if (body_.flow[id].kind == Node::Kind::gather && live[id])
      rounds[gathers_before(id, depths)].push_back(id);
  }
  for (const auto& round : rounds) {
    for (const NodeId id : round.second) add_indices(body_.flow[id].access);
    work_.back().ends_kernel = true;
  }
}

/// On the longest way to the node, itself included.
int WorkList::gathers_before(NodeId node, std::vector<int>& known) const {
  if (known[node] != never) return known[node];
  int most = 0;
  for (const NodeId operand : body_.flow[node].operands)
    most = std::max(most, gathers_before(operand, known));
  return known[node] = most + (body_.flow[node].kind == Node::Kind::gather ? 1 : 0);
}

void WorkList::add_indices(int number) {
  const Access& access = body_.accesses[number];
  const bool has_guard = access.is_conditional && access.way != Access::Way::packed;
  add({Work::Kind::put_index, number,
       has_guard ? std::vector{access.index, access.guard} : std::vector{access.index}});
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

void WorkList::add_value(NodeId node) {
  const Node& value = body_.flow[node];
  const bool is_taken = value.kind == Node::Kind::gather && body_.accesses[value.access].is_conditional;
  if (!(value.is_computed() || is_taken) || computed_at_[node] != never) return;
  add({Work::Kind::compute, node,
       is_taken ? std::vector{body_.accesses[value.access].guard} : value.operands});
  computed_at_[node] = size() - 1;
}

int WorkList::longest_kernel(int begin, int limit, int streams) const {
  std::set<int> read;  // the loads of one access share a stream
  std::set<NodeId> still_needed;
  int written = 0;
  int best = begin;
  for (int position = begin; position < limit && std::ssize(read) + written <= streams; ++position) {
    const Work& work = work_[position];
    for (const NodeId input : work.inputs) {
      const Node::Kind kind = body_.flow[input].kind;
      if (kind != Node::Kind::invariant && kind != Node::Kind::counter && kind != Node::Kind::position &&
          computed_at_[input] < begin)
        read.insert(kind == Node::Kind::load ? never - body_.flow[input].access : input);
      if (last_read_[input] == position) still_needed.erase(input);
    }
    if (work.kind == Work::Kind::compute && body_.flow[work.number].access >= 0)
      read.insert(never - body_.flow[work.number].access);
    if (work.kind == Work::Kind::compute && last_read_[work.number] > position)
      still_needed.insert(work.number);
    if (work.kind != Work::Kind::compute && work.kind != Work::Kind::reduce) ++written;
    if (std::ssize(read) + written + std::ssize(still_needed) <= streams) best = position + 1;
    if (work.ends_kernel) break;
  }
  return best;
}

}  // namespace sf95c::xform
