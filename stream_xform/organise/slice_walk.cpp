#include "stream_xform/organise/slice_walk.h"

#include <algorithm>
#include <utility>
#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

/// The iterations of a loop that takes `pace` words of the slice in each. Sets the walk's words, if they
/// follow.
std::optional<std::int64_t> trips_of(const InnerLoop& loop, std::int64_t pace, const Slice& slice,
                                     SliceWalk& walk) {
  if (slice.words.is_constant()) return loop.trips.integer();
  constexpr std::int64_t many = 1 << 20;
  const std::optional<std::int64_t> rest = ir::constant_difference(slice.words, loop.span() * ir::wide(pace));
  if (!rest || (walk.words > 0 && walk.words != *rest + pace * many)) return std::nullopt;
  walk.words = *rest + pace * many;
  return many;
}

/// Nothing unless each effect is at a constant word, or walks forward in an outermost loop.
std::optional<SliceWalk> find_runs(const Slice& slice, const LoopBody& body,
                                   const std::vector<NodeId>& effects) {
  SliceWalk walk{slice.words.integer().value_or(0)};
  int position = 0;
  int last_scope = whole_body;
  for (const NodeId id : effects) {
    const Node& node = body.flow[id];
    const bool writes = node.kind == Node::Kind::write;
    const Element& element = body.elements[node.access];
    const bool has_index = std::ssize(node.operands) > (writes ? 1 : 0) && !element.from_end;
    if (element.from_end && walk.words == 0) return std::nullopt;
    if (std::exchange(last_scope, node.scope) != node.scope || node.scope == whole_body) ++position;
    SliceRun run{.loop = node.scope, .start = element.word_among(walk.words), .position = position};
    std::int64_t trips = 1;
    if (has_index != (node.scope != whole_body)) return std::nullopt;
    if (has_index) {
      const Node& index = body.flow[node.operands.front()];
      const InnerLoop& loop = body.loops[node.scope];
      if (loop.scope != whole_body || index.kind != Node::Kind::counter || index.scope != node.scope ||
          !body.flow.is_integer(index.operands[0], 0) || !(index.step.integer() > 0))
        return std::nullopt;
      run.pace = index.step.integer().value();
      const std::optional<std::int64_t> own = trips_of(loop, run.pace, slice, walk);
      if (!own) return std::nullopt;
      trips = *own;
    }
    std::vector<SliceRun>& runs = writes ? walk.writes : walk.reads;
    if (runs.empty() || runs.back().position != position) runs.push_back(run);
    SliceRun& own = runs.back();
    own.words.insert(run.start);
    own.start = *own.words.begin() / (has_index ? slice.fields : 1) * (has_index ? slice.fields : 1);
    own.end = own.start + own.pace * trips;
    if (own.pace != run.pace || (has_index && own.pace % slice.fields != 0) ||
        *own.words.rbegin() >= own.start + own.pace)
      return std::nullopt;
  }
  return walk;
}

/// A single word that is read waits in the LRFs if the stream passes it early; one that is written, until its
/// turn comes.
bool are_in_order(const std::vector<SliceRun>& runs, std::int64_t words, bool may_wait) {
  std::int64_t passed = 0;
  for (const SliceRun& run : runs) {
    const auto takes_it = [&](const SliceRun& other) {
      return other.loop != whole_body && other.start <= run.start && run.start < other.end;
    };
    const bool is_single = run.loop == whole_body;
    if (run.end > words || (is_single && std::ranges::any_of(runs, takes_it))) return false;
    if (run.start < passed && (!is_single || may_wait)) return false;
    if (!is_single || !may_wait) passed = std::max(passed, run.end);
  }
  return true;
}

bool reads_own_writes(const SliceWalk& walk) {
  return std::ranges::any_of(walk.writes, [&](const SliceRun& write) {
    return std::ranges::any_of(walk.reads, [&](const SliceRun& read) {
      const bool is_ahead = read.position == write.position && read.pace == write.pace &&
                            (read.start == write.start || read.start >= write.start + write.pace);
      return read.position >= write.position && !is_ahead && read.start < write.end && write.start < read.end;
    });
  });
}

std::int64_t words_written(const SliceWalk& walk) {
  std::set<std::int64_t> singles;
  std::int64_t written = 0;
  for (const SliceRun& run : walk.writes) {
    if (run.loop != whole_body || singles.insert(run.start).second)
      written += std::ssize(run.words) * (run.end - run.start) / run.pace;
  }
  return written;
}

/// Adds the effect if it is a live read or write, or those of its loop.
void gather_by_slice(const LoopBody& body, const std::vector<bool>& live, NodeId effect,
                     std::map<int, std::vector<NodeId>>& by_slice) {
  const Node& node = body.flow[effect];
  if (!live[effect] || node.kind == Node::Kind::accumulate) return;
  if (node.kind != Node::Kind::loop) return by_slice[body.elements[node.access].slice].push_back(effect);
  for (const NodeId inner : body.loops[node.access].effects) gather_by_slice(body, live, inner, by_slice);
}

/// In one kernel that has all the work.
bool is_streamed_whole(const Slice& slice, int number, const LoopBody& body, const std::vector<bool>& live) {
  std::map<int, std::vector<NodeId>> by_slice;
  for (const NodeId effect : body.effects) gather_by_slice(body, live, effect, by_slice);
  return walk_in_order(slice, body, by_slice[number], slice.is_loaded).has_value();
}

}  // namespace

std::optional<SliceWalk> walk_in_order(const Slice& slice, const LoopBody& body,
                                       const std::vector<NodeId>& effects, bool has_contents) {
  if (slice.kind == Slice::Kind::table) return std::nullopt;
  std::optional<SliceWalk> walk = find_runs(slice, body, effects);
  const bool is_in_order = walk && are_in_order(walk->reads, walk->words, false) &&
                           are_in_order(walk->writes, walk->words, true) && !reads_own_writes(*walk) &&
                           (walk->writes.empty() || !has_contents || words_written(*walk) == walk->words);
  return is_in_order ? walk : std::nullopt;
}

bool can_be_streamed(const Slice& slice, int number, const LoopBody& body) {
  const std::vector<bool> live = body.live_nodes();
  bool has_contents = slice.is_loaded;
  return is_streamed_whole(slice, number, body, live) ||
         std::ranges::all_of(body.effects, [&](NodeId effect) {
           std::map<int, std::vector<NodeId>> by_slice;
           gather_by_slice(body, live, effect, by_slice);
           return !by_slice.contains(number) ||
                  walk_in_order(slice, body, by_slice.at(number), std::exchange(has_contents, true));
         });
}

std::int64_t least_scratchpad_words(const LoopBody& body, const std::vector<Slice>& slices) {
  const std::vector<bool> live = body.live_nodes();
  std::int64_t most = 0;
  std::set<int> used;
  for (const NodeId effect : body.effects) {
    std::map<int, std::vector<NodeId>> by_slice;
    gather_by_slice(body, live, effect, by_slice);
    std::int64_t words = 0;
    for (const auto& [number, effects] : by_slice) {
      const Slice& slice = slices[number];
      if (!walk_in_order(slice, body, effects, !used.insert(number).second || slice.is_loaded) &&
          !is_streamed_whole(slice, number, body, live))
        words += slice.most_words;
    }
    if (body.flow[effect].kind == Node::Kind::loop) most = std::max(most, words);
  }
  return most;
}

}  // namespace sf95c::xform
