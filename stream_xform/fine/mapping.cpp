#include "stream_xform/fine/mapping.h"

#include <algorithm>

#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

using Shape = Mapping::Shape;

/// Each has streams of its own.
constexpr int most_wave_rounds = 4;

bool respects(const Dependence& dependence, const Mapping& mapping) {
  const Vector& distance = dependence.distance;
  if (const std::int64_t carried = mapping.on_host(distance); carried != 0) return carried > 0;
  if (mapping.shape == Shape::rows) return !dependence.is_flow;
  if (mapping.shape == Shape::wavefront) {
    const std::int64_t lanes = distance[mapping.across];
    const std::int64_t delay = mapping.skew * lanes + distance[mapping.along];
    return lanes >= 0 &&
           (dependence.is_flow ? lanes <= 1 && delay > 0 && delay <= longest_delay : delay >= 0);
  }
  return distance[mapping.across] == 0 && (mapping.jammed == no_loop || distance[mapping.jammed] == 0) &&
         distance[mapping.along] >= 0 && (!dependence.is_flow || distance[mapping.along] <= longest_delay);
}

/// An element that several iterations write must see them in their order.
bool writes_in_order(const Form& store, const Nest& nest, const Mapping& mapping) {
  for (int loop = 0; loop < nest.depth(); ++loop) {
    if (store.moves_with(loop) || nest.loops[loop].trips.integer() == 1) continue;
    if (!mapping.is_host(loop) && (loop != mapping.along || mapping.shape != Shape::register_tile))
      return false;
    if (mapping.along != no_loop && !store.moves_with(mapping.along) && loop > mapping.along) return false;
  }
  return true;
}

bool is_legal(const Nest& nest, const Mapping& mapping) {
  for (const Member& member : nest.members) {
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      if (member.is_kept[access] && !writes_in_order(member.forms[access], nest, mapping)) return false;
      if (member.feeds[access] && mapping.on_host(member.feeds[access]->distance) != 0) return false;
    }
  }
  return std::ranges::all_of(nest.dependences,
                             [&](const Dependence& each) { return respects(each, mapping); });
}

/// Rows serve as well, unless a value can stay in registers or the references disagree about the layout.
bool can_gain_from_registers(const Nest& nest) {
  const Member& member = nest.members.front();
  if (nest.members.size() > 1 || member.forms.empty()) return false;
  return std::ranges::any_of(nest.dependences, &Dependence::is_flow) ||
         std::ranges::any_of(member.forms, [&](const Form& form) {
           for (int loop = 0; loop < nest.depth(); ++loop) {
             if (!form.moves_with(loop) && nest.loops[loop].trips.integer() != 1) return true;
           }
           return form.matrix.front() != member.forms.front().matrix.front();
         });
}

void add_register_tiles(Mapping mapping, Passes passes, std::vector<Mapping>& mappings) {
  mapping.order = {mapping.across, mapping.along};
  if (mapping.jammed != no_loop) mapping.order.push_back(mapping.jammed);
  std::ranges::sort(mapping.order);
  do {
    for (const int rounds :
         mapping.jammed == no_loop ? std::vector{1, 2, 4, 8, 16} : std::vector{1, 2, 3, 4}) {
      mapping.rounds = rounds;
      if (rounds > 1 && !passes.has(Pass::unroll)) continue;
      mappings.push_back(mapping);

      const bool is_jammed = mapping.jammed != no_loop;
      if (is_jammed || rounds == 1)
        mappings.emplace_back(mapping).swept = is_jammed ? mapping.jammed : mapping.across;
      if (!is_jammed && passes.has(Pass::swizzle)) mappings.emplace_back(mapping).turns = true;
    }
  } while (passes.has(Pass::interchange) && std::ranges::next_permutation(mapping.order).found);
}

/// With the least skew that is legal, if neither loop is parallel.
void add_wavefronts(const Nest& nest, int across, int along, Passes passes, std::vector<Mapping>& mappings) {
  Mapping mapping{
      .shape = Shape::wavefront, .across = across, .along = along, .skew = 1, .order = {across, along}};
  bool has_flow = false;
  bool crosses = false;
  for (const Dependence& each : nest.dependences) {
    if (mapping.on_host(each.distance) != 0) continue;
    has_flow = has_flow || each.is_flow;
    crosses = crosses || each.distance[across] != 0;
  }
  if (nest.members.size() > 1 || !has_flow || !crosses) return;
  while (!is_legal(nest, mapping)) {
    if (++mapping.skew > longest_delay) return;
  }
  for (; mapping.rounds <= (passes.has(Pass::unroll) ? most_wave_rounds : 1); ++mapping.rounds)
    mappings.push_back(mapping);
}

}  // namespace

std::int64_t Mapping::on_host(const Vector& distance) const {
  for (int loop = 0; loop < std::ssize(distance); ++loop) {
    if (is_host(loop) && distance[loop] != 0) return distance[loop];
  }
  return 0;
}

std::vector<int> Mapping::axis_order(int depth) const {
  std::vector<int> loops;
  for (int loop = 0; loop < depth; ++loop) {
    if (is_host(loop)) loops.push_back(loop);
  }
  loops.insert(loops.end(), order.begin(), order.end());
  return loops;
}

std::vector<Mapping> legal_mappings(const Nest& nest, Passes passes) {
  std::vector<int> loops;
  for (int loop = nest.depth() - 1; loop >= 0; --loop) {
    if (nest.loops[loop].trips.integer() != 1) loops.push_back(loop);
  }
  std::vector<Mapping> mappings;
  const auto is_allowed = [&](const Mapping& mapping, const std::vector<int>& inner_to_outer) {
    return is_legal(nest, mapping) &&
           (passes.has(Pass::interchange) ||
            std::equal(inner_to_outer.begin(), inner_to_outer.end(), loops.begin()));
  };
  const Mapping edge{.across = 1, .along = 0, .order = {1, 0}};
  if (nest.is_edge && passes.has(Pass::tiling) && is_legal(nest, edge)) mappings.push_back(edge);
  const bool tries_registers = can_gain_from_registers(nest);
  for (const int across : loops) {
    if (Mapping row{.across = across, .order = {across}}; is_allowed(row, {across})) {
      mappings.push_back(row);
      row.weaves = true;
      if (passes.has(Pass::swizzle)) mappings.push_back(row);
    }
    for (const int along : loops) {
      if (along == across || !passes.has(Pass::tiling)) continue;
      Mapping mapping{.across = across, .along = along, .order = {across, along}};
      if (is_allowed(mapping, {across, along})) mappings.push_back(mapping);
      if (passes.has(Pass::wavefronts) && passes.has(Pass::swizzle))
        add_wavefronts(nest, across, along, passes, mappings);
      mapping.shape = Shape::register_tile;
      for (const int jammed : loops) {
        mapping.jammed = jammed == across ? no_loop : jammed;
        if (!tries_registers || jammed == along || (jammed != across && !passes.has(Pass::unroll))) continue;
        if (is_allowed(mapping,
                       jammed == across ? std::vector{along, across} : std::vector{along, across, jammed})) {
          add_register_tiles(mapping, passes, mappings);
        }
      }
    }
  }
  return mappings;
}

}  // namespace sf95c::xform
