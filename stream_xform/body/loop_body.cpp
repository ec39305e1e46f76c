#include "stream_xform/body/loop_body.h"

#include <algorithm>

namespace sf95c::xform {
namespace {

std::vector<NodeId> outputs_of(const LoopBody& body) {
  std::vector<NodeId> roots;
  for (const BodyAccess& access : body.accesses) {
    if (access.way == BodyAccess::Way::picked) roots.push_back(access.index);
    if (access.stored == no_node) continue;
    roots.insert(roots.end(), {access.is_update() ? no_node : access.stored, access.index,
                               access.is_conditional ? access.guard : no_node});
    roots.insert(roots.end(), access.inputs.begin(), access.inputs.end());
    roots.insert(roots.end(), access.more_fields.begin(), access.more_fields.end());
  }
  for (const Reduction& each : body.reductions) roots.insert(roots.end(), {each.value, each.condition});
  return roots;
}

}  // namespace

bool LoopBody::is_regular() const {
  const auto is_scanned = [&](const Scalar& each) { return flow[each.initial].kind == Node::Kind::scan; };
  return exit == no_node && watches.empty() && effects.empty() && last_values.empty() &&
         std::ranges::none_of(accesses, &BodyAccess::is_indexed) && std::ranges::none_of(scalars, is_scanned);
}

int LoopBody::outermost(int scope) const {
  return loops[scope].scope == whole_body ? scope : outermost(loops[scope].scope);
}

dc::Nest LoopBody::loops_around(int scope) const {
  dc::Nest nest;
  for (; scope != whole_body; scope = loops[scope].scope) nest.insert(nest.begin(), loops[scope].source);
  return nest;
}

/// A write to a private array matters once some read of that array does.
std::vector<bool> LoopBody::live_nodes() const {
  std::vector<NodeId> roots = outputs_of(*this);
  if (effects.empty()) return flow.needed_by(roots);
  std::vector<NodeId> all = effects;
  for (const InnerLoop& loop : loops) all.insert(all.end(), loop.effects.begin(), loop.effects.end());
  const auto array_of = [&](NodeId id) { return elements[flow[id].access].element.variable(); };
  for (std::set<ir::VariableId> unread = privates;;) {
    for (const NodeId id : all) {
      const Node& node = flow[id];
      if (node.kind == Node::Kind::accumulate
              ? node.offset >= 0
              : node.kind == Node::Kind::write && !unread.contains(array_of(id)))
        roots.push_back(id);
    }
    std::vector<bool> live = flow.needed_by(roots);
    const std::size_t before = unread.size();
    for (const NodeId id : all) {
      if (live[id] && flow[id].kind == Node::Kind::read) unread.erase(array_of(id));
    }
    if (unread.size() < before) continue;
    const std::size_t known = roots.size();
    for (auto id = all.rbegin(); id != all.rend(); ++id) {
      if (flow[*id].kind != Node::Kind::loop) continue;
      const InnerLoop& loop = loops[flow[*id].access];
      const auto is_live = [&](NodeId each) { return static_cast<bool>(live[each]); };
      live[*id] =
          std::ranges::any_of(loop.effects, is_live) || std::ranges::any_of(loop.recurrences, is_live);
      if (live[*id] && loop.goes_on != no_node && !live[loop.goes_on]) roots.push_back(loop.goes_on);
    }
    if (roots.size() == known) return live;
  }
}

}  // namespace sf95c::xform
