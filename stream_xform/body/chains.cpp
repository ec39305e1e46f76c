#include "stream_xform/body/chains.h"

#include <algorithm>

namespace sf95c::xform {
namespace {

/// The scalars that the first needs, in any number of iterations.
std::vector<bool> needed_in_time(const LoopBody& body, int first) {
  std::vector<NodeId> roots = {body.scalars[first].final};
  std::vector<bool> marks(body.scalars.size());
  for (std::size_t known = 0; known < roots.size();) {
    known = roots.size();
    const std::vector<bool> needed = body.flow.needed_by(roots);
    for (std::size_t number = 0; number < marks.size(); ++number) {
      const Scalar& scalar = body.scalars[number];
      if (marks[number] || !needed[scalar.initial] || body.flow[scalar.initial].is_invariant()) continue;
      marks[number] = true;
      roots.push_back(scalar.final);
    }
  }
  return marks;
}

}  // namespace

std::optional<ScalarChain> chain_through(const LoopBody& body, int scalar) {
  const Dataflow& flow = body.flow;
  const std::vector<bool> behind = needed_in_time(body, scalar);
  ScalarChain chain;
  std::vector<NodeId> finals;
  std::vector<bool> follows(flow.size());
  std::set<NodeId> initials;
  for (int other = 0; behind[scalar] && other < std::ssize(behind); ++other) {
    if (!behind[other] || !needed_in_time(body, other)[scalar]) continue;
    chain.scalars.push_back(other);
    finals.push_back(body.scalars[other].final);
    initials.insert(body.scalars[other].initial);
    const std::vector<bool> own = flow.computed_from(body.scalars[other].initial);
    for (NodeId id = 0; id < flow.size(); ++id) follows[id] = follows[id] || own[id];
  }
  const std::vector<bool> needed = flow.needed_by(finals);
  std::set<NodeId> inputs;
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (!follows[id] || !needed[id] || initials.contains(id)) continue;
    if (!flow[id].is(flow[id].op)) return std::nullopt;
    chain.nodes.push_back(id);
    std::ranges::copy_if(flow[id].operands, std::inserter(inputs, inputs.end()),
                         [&](NodeId each) { return !follows[each]; });
  }
  chain.inputs.assign(inputs.begin(), inputs.end());
  return chain.scalars.empty() ? std::nullopt : std::optional(chain);
}

}  // namespace sf95c::xform
