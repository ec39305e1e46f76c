#include "backend/plan/srf_allocation.h"

#include <algorithm>

#include "backend/plan/footprint.h"
#include "core/ir/edit.h"

namespace sf95c::plan {
namespace {

bool interfere(const Resident& a, const Resident& b) {
  return ir::holds(a.scope, b.scope.front()) || ir::holds(b.scope, a.scope.front());
}

}  // namespace

bool place_residents(Region& region, const Machine& machine) {
  std::vector<Resident*> order;
  order.reserve(region.residents.size());
  for (Resident& resident : region.residents) order.push_back(&resident);
  std::ranges::stable_sort(order, std::greater{},
                           [](const Resident* each) { return ir::count_statements(each->scope); });
  std::vector<const Resident*> placed;  // the highest end first
  for (Resident* resident : order) {
    std::int64_t end = stream_capacity(machine);
    for (const Resident* other : placed) {
      if (interfere(*resident, *other) && other->end() > end - resident->words)
        end = std::min(end, other->start);
    }
    resident->start = end - resident->words;
    if (resident->start < 0) return false;
    placed.insert(std::ranges::upper_bound(placed, end, std::greater{}, &Resident::end), resident);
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
