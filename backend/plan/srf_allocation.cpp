#include "backend/plan/srf_allocation.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <numeric>

#include "backend/plan/footprint.h"
#include "core/ir/edit.h"

namespace sf95c::plan {
namespace {

/// Vertices are a region's residents, by their numbers.
using InterferenceGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS>;

InterferenceGraph interference_of(const std::vector<Resident>& residents) {
  InterferenceGraph graph(residents.size());
  for (std::size_t a = 0; a < residents.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (do_scopes_meet(residents[a].scope, residents[b].scope)) boost::add_edge(a, b, graph);
    }
  }
  return graph;
}

/// The start of the highest gap of so many words below `end`. It is negative if there is none.
std::int64_t highest_gap(std::int64_t words, std::int64_t end, std::vector<const Resident*> taken) {
  std::ranges::sort(taken, std::greater{}, &Resident::end);
  for (const Resident* other : taken) {
    if (other->end() > end - words) end = std::min(end, other->start);
  }
  return end - words;
}

}  // namespace

bool do_scopes_meet(ir::Statements a, ir::Statements b) {
  return ir::holds(a, b.front()) || ir::holds(b, a.front());
}

bool place_residents(Region& region, const Machine& machine) {
  std::vector<Resident>& residents = region.residents;
  const InterferenceGraph graph = interference_of(residents);
  std::vector<std::size_t> order(residents.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t each) { return ir::count_statements(residents[each].scope); });
  std::vector<bool> is_placed(residents.size());
  for (const std::size_t next : order) {
    std::vector<const Resident*> taken;
    for (const std::size_t other : boost::make_iterator_range(boost::adjacent_vertices(next, graph))) {
      if (is_placed[other]) taken.push_back(&residents[other]);
    }
    residents[next].start = highest_gap(residents[next].words, stream_capacity(machine), std::move(taken));
    if (residents[next].start < 0) return false;
    is_placed[next] = true;
  }
  return true;
}

std::int64_t room_for(const StripLoop& loop, const Region& region, const Machine& machine) {
  std::int64_t room = stream_capacity(machine);
  for (const Resident& resident : region.residents) {
    if (ir::holds(resident.scope, *loop.source)) room = std::min(room, resident.start);
  }
  return room;
}

std::int64_t place_buffers(StripLoop& loop, std::int64_t start, const Machine& machine) {
  for (Buffer& buffer : loop.buffers) {
    buffer.start = start;
    start += buffer.depth * buffer_words(buffer, loop, machine);
  }
  return start;
}

void place_loops(Region& region, const Machine& machine) {
  for (const bool spare : {false, true}) {
    std::int64_t next = 0;
    for (StripLoop& loop : region.loops) {
      if (loop.is_spare != spare) continue;
      if (next + srf_words(loop, machine) > room_for(loop, region, machine)) next = 0;
      next = place_buffers(loop, next, machine);
    }
  }
}

}  // namespace sf95c::plan
