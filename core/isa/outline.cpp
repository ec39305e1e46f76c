#include "core/isa/outline.h"

#include <algorithm>
#include <tuple>

namespace sf95c::isa {
namespace {

int add_block(Outline& outline, int parent, const Block& block) {
  const int index = static_cast<int>(outline.size());
  outline.push_back(block);
  outline[parent].inner.push_back(index);
  return index;
}

void add_words(Outline& outline, int parent, int begin, int end) {
  if (begin == end) return;
  add_block(outline, parent,
            {.begin = begin, .end = end, .interval = end - begin, .in_loop = outline[parent].in_loop});
}

/// Divides a block among the loops from `next` on that lie in it, and the words between them.
void divide(Outline& outline, int parent, const std::vector<MicroLoop>& loops, std::size_t& next) {
  int word = outline[parent].begin;
  while (next < loops.size() && loops[next].begin < outline[parent].end) {
    const MicroLoop& loop = loops[next++];
    add_words(outline, parent, word, loop.begin);
    const Block block = {loop.begin, loop.end, loop.interval, loop.stages, loop.trips, true, true, {}};
    divide(outline, add_block(outline, parent, block), loops, next);
    word = loop.end;
  }
  if (!outline[parent].inner.empty() || outline[parent].trips.may_end)
    add_words(outline, parent, word, outline[parent].end);
}

}  // namespace

Outline outline_of(const Microcode& microcode) {
  const int words = static_cast<int>(microcode.words.size());
  Outline outline = {{.end = words, .interval = std::max(words, 1), .trips = {.value = words > 0 ? 1 : 0}}};
  std::size_t next = 0;
  divide(outline, 0, microcode.loops, next);
  return outline;
}

const MicroLoop* main_loop(const Microcode& microcode) {
  const std::vector<MicroLoop>& loops = microcode.loops;
  const auto weight = [&](const MicroLoop& loop) {
    const auto depth =
        std::count_if(loops.data(), &loop, [&](const MicroLoop& outer) { return loop.end <= outer.end; });
    return std::tuple(depth, loop.trips.source != TripCount::Source::constant, loop.interval);
  };
  return loops.empty() ? nullptr : &*std::ranges::max_element(loops, {}, weight);
}

}  // namespace sf95c::isa
