#include "stream_xform/lower/kernel/slice_homes.h"

#include <algorithm>

namespace sf95c::xform {
namespace {

/// The positions of the work that uses one slice.
struct Uses {
  std::set<int> all;
  std::set<int> writes;
  std::vector<NodeId> effects;  ///< In the present kernel.
};

/// What the slice holds when the work at `position` starts; nothing if that is undefined.
std::optional<SliceStream> contents_at(int position, int number, const Slice& slice, const Uses& uses) {
  const auto later = uses.writes.lower_bound(position);
  const bool is_interleaved = slice.kind != Slice::Kind::record;
  if (later == uses.writes.begin()) {
    if (!slice.is_loaded) return std::nullopt;
    return SliceStream{{StreamKey::Kind::slice, number, slice_as_loaded}, is_interleaved, slice.fields > 1};
  }
  if (later == uses.writes.end() && slice.is_stored)
    return SliceStream{{StreamKey::Kind::slice, number, slice_as_stored}, is_interleaved, slice.fields > 1};
  return SliceStream{{StreamKey::Kind::slice, number, *std::prev(later) + 1}};
}

}  // namespace

SliceHomes::SliceHomes(const LoopBody& body, const std::vector<Slice>& slices, const WorkList& work,
                       int begin, int end, int first_word, KernelLoops& loops, Swizzles& swizzles)
    : body_(body) {
  std::map<int, Uses> by_slice;
  for (int position = 0; position < work.size(); ++position) {
    for (const NodeId id : work[position].effects) {
      Uses& uses = by_slice[body.elements[body.flow[id].access].slice];
      uses.all.insert(position);
      if (body.flow[id].kind == Node::Kind::write) uses.writes.insert(position);
      if (position >= begin && position < end) uses.effects.push_back(id);
    }
  }
  for (const auto& [number, uses] : by_slice) {
    if (uses.effects.empty()) continue;
    const Slice& slice = slices[number];
    const bool is_written = uses.writes.lower_bound(begin) != uses.writes.lower_bound(end);
    const bool is_needed = slice.is_stored || *uses.all.rbegin() >= end;
    homes_.emplace(
        number, Home{SlicePort(slice, body, uses.effects, contents_at(begin, number, slice, uses),
                               is_written && is_needed ? contents_at(end, number, slice, uses) : std::nullopt,
                               loops, swizzles),
                     *uses.all.lower_bound(begin), *std::prev(uses.all.lower_bound(end)),
                     slice.kind == Slice::Kind::table});
  }
  allocate(first_word);
}

/// First fit, in the order of their first uses. A table keeps its words through the whole call.
void SliceHomes::allocate(int first_word) {
  std::vector<Home*> order;
  order.reserve(homes_.size());
  for (auto& entry : homes_) order.push_back(&entry.second);
  std::ranges::stable_sort(order, {}, [](const Home* each) { return each->is_table ? -1 : each->first; });
  scratchpad_words_ = first_word;
  std::multimap<std::int64_t, const Home*> placed;
  for (Home* home : order) {
    const std::int64_t words = home->port.scratchpad_words();
    std::int64_t start = first_word;
    for (const auto& [theirs, other] : placed) {
      if ((other->is_table || other->last >= home->first) && theirs < start + words)
        start = std::max(start, theirs + other->port.scratchpad_words());
    }
    placed.emplace(start, home);
    home->port.first_word = static_cast<int>(start);
    scratchpad_words_ = std::max(scratchpad_words_, start + words);
  }
}

std::set<int> SliceHomes::in_scratchpad() const {
  std::set<int> slices;
  for (const auto& [number, home] : homes_) {
    if (home.port.scratchpad_words() > 0) slices.insert(number);
  }
  return slices;
}

void SliceHomes::open_at(int position) {
  for (auto& [number, home] : homes_) {
    if (home.first == position) home.port.open();
  }
}

void SliceHomes::close_at(int position) {
  for (auto& [number, home] : homes_) {
    if (home.last == position) home.port.close();
  }
}

void SliceHomes::begin_loop(int loop, Steps& iteration) {
  for (auto& [number, home] : homes_) home.port.begin_loop(loop, iteration);
}

void SliceHomes::end_loop(int loop, Steps& iteration) {
  for (auto& [number, home] : homes_) home.port.end_loop(loop, iteration);
}

Values SliceHomes::read(Steps& steps, const Node& node, const Values& index) {
  const Element& element = body_.elements[node.access];
  return homes_.at(element.slice).port.read(steps, element, index);
}

void SliceHomes::write(Steps& steps, const Node& node, const Values& index, const Values& values) {
  const Element& element = body_.elements[node.access];
  homes_.at(element.slice).port.write(steps, element, index, values);
}

}  // namespace sf95c::xform
