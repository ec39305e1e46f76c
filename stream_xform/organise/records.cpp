#include "stream_xform/organise/records.h"

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"

namespace sf95c::xform {
namespace {

using plan::thresholds::most_fields;

bool widen(Group& group, int field, std::int64_t widest, Place& place) {
  const int first = std::min(group.first_field, field);
  const int fields = std::max(group.first_field + group.fields, field + 1) - first;
  if (fields > widest) return false;
  group.first_field = first;
  group.fields = fields;
  place.field = field;
  return true;
}

bool have_same_matrix(const dc::Access& a, const dc::Access& b) {
  const auto moves_fields = [](const dc::Access::Symbolic& each) { return each.subscript == 0; };
  return dc::walk_alike(a, b) && std::ranges::none_of(a.symbolic, moves_fields);
}

/// The leading subscripts that no loop moves pick from a block, as in a(:,:,i,j). Gives the elements from one
/// value of each to the next, and then those of the block.
std::vector<std::int64_t> block_of(const dc::Access& access, const ir::Program& program) {
  const ir::Variable& array = program.variables[access.array];
  std::vector<std::int64_t> pitches = {1};
  for (int d = 0; d < std::ssize(array.dimensions) && !array.is_mixed(); ++d) {
    const ir::Dimension& bounds = array.dimensions[d];
    const std::int64_t last =
        bounds.upper ? ir::constant_difference(bounds.upper, bounds.lower).value_or(-1) : -1;
    if (access.movers_of(d) > 0 || last < 0 || last >= plan::thresholds::largest_block / pitches.back() ||
        bounds.stride.integer() != pitches.back() * isa::size_of(array.type))
      break;
    pitches.push_back(pitches.back() * (last + 1));
  }
  return pitches;
}

/// The blocks that one iteration steps over, if they adjoin, as the complex numbers of a(2*i) and a(2*i+1)
/// do. Otherwise 1.
std::int64_t blocks_in_a_step(const dc::Access& access, int loop, const std::vector<std::int64_t>& pitches,
                              const ir::Program& program) {
  const ir::Variable& array = program.variables[access.array];
  const int d = static_cast<int>(pitches.size()) - 1;
  const bool adjoin = d > 0 && d < access.rank() && access.symbolic.empty() &&
                      array.dimensions[d].stride.integer() == pitches.back() * isa::size_of(array.type);
  return adjoin ? std::max<std::int64_t>(std::abs(access.matrix(d, loop)), 1) : 1;
}

/// The index of a gather that waits for another, or for a slice, cannot share the first kernel. Those of one
/// inner loop share that loop.
bool is_ready_at_once(const BodyAccess& gather, const Dataflow& flow) {
  const std::vector<bool> needed = flow.needed_by({gather.index});
  for (NodeId id = 0; id < flow.size(); ++id) {
    const bool waits = flow[id].kind >= Node::Kind::read && !flow[gather.loaded].is_inner_gather();
    if (needed[id] && (flow[id].kind == Node::Kind::gather || waits)) return false;
  }
  return true;
}

/// Which field of the first's records the other gathers. The limit of the index then still tests its
/// subscripts.
std::optional<std::int64_t> field_of_gather(const BodyAccess& first, const BodyAccess& other,
                                            const LoopBody& body, const ir::Program& program) {
  if (first.element.variable() != other.element.variable() || first.index_limit != other.index_limit ||
      body.flow[first.index].scope != body.flow[other.index].scope)
    return std::nullopt;
  if (first.base == other.base) return 0;
  const ir::Variable& array = program.variables[first.element.variable()];
  const std::vector<ir::Expr>& own = first.base.operands();
  const std::vector<ir::Expr>& theirs = other.base.operands();
  const bool has_fields = body.flow[first.subscripts[0]].is_invariant() &&
                          body.flow[other.subscripts[0]].is_invariant() &&
                          array.dimensions[0].stride.integer() == isa::size_of(array.type);
  if (!has_fields || !std::equal(own.begin() + 1, own.end(), theirs.begin() + 1)) return std::nullopt;
  const std::optional<std::int64_t> field = ir::constant_difference(theirs[0], own[0]);
  return field >= 0 ? field : std::nullopt;
}

}  // namespace

bool Records::packs() const {
  return context_.passes.has(Pass::packing) && schedule_.layout != dc::Layout::unshared;
}

int Records::pace_of(const dc::Access& access) const {
  if (schedule_.layout != dc::Layout::woven) return 1;
  const ir::Variable& array = context_.program.variables[access.array];
  const int bytes = isa::size_of(array.type);
  const std::int64_t pace = access.stride(schedule_.across(), context_.program).integer().value_or(0) / bytes;
  const bool is_dense = array.dimensions[0].stride.integer() == bytes;
  return is_dense && pace > 1 && pace <= plan::thresholds::longest_weave ? static_cast<int>(pace) : 1;
}

Field Records::field_at(Site site) const {
  const dc::Access& access = schedule_.use(site).access;
  if (schedule_.skew == 0 || !packs() || !access.moves_with(schedule_.across()) ||
      !access.moves_with(schedule_.along()))
    return {access};
  const ir::Variable& array = context_.program.variables[access.array];
  Field field{access};
  for (int d = 0; d < access.subscript_of(schedule_.along()); ++d) {
    const ir::Dimension& bounds = array.dimensions[d];
    const std::optional<std::int64_t> place = ir::constant_difference(access.offsets[d], bounds.lower);
    const std::optional<std::int64_t> last = ir::constant_difference(bounds.upper, bounds.lower);
    if (access.movers_of(d) > 0 || !place || !last || *place < 0 || *place > *last || array.is_mixed() ||
        field.count * (*last + 1) > plan::thresholds::largest_wavefront_block)
      return {access};
    field.record.offsets[d] = ir::convert(bounds.lower, ir::Type::i64);
    field.number += field.count * static_cast<int>(*place);
    field.count *= static_cast<int>(*last + 1);
  }
  return field;
}

std::optional<std::map<int, Site>> Records::stores_to_record(Site store) const {
  const Field own = field_at(store);
  if (own.count == 1) return std::map{std::pair(0, store)};
  std::map<int, Site> by_field;
  bool has_others = false;
  for (const Site site : schedule_.sites()) {
    if (!schedule_.use(site).stores || schedule_.use(site).access.array != own.record.array) continue;
    const Field field = field_at(site);
    if (dc::distance(own.record, field.record) == Vector(schedule_.depth())) {
      by_field[field.number] = site;
    } else {
      has_others = true;
    }
  }
  return has_others && std::ssize(by_field) < own.count ? std::nullopt : std::optional(by_field);
}

/// Elements from the one to the other, if they are fields of one record.
std::optional<int> Records::field_of(const dc::Access& first, const dc::Access& other) const {
  if (schedule_.along() != no_loop || !(packs() || schedule_.layout == dc::Layout::woven) ||
      !have_same_matrix(first, other) || !first.moves_with(schedule_.across()))
    return std::nullopt;
  const std::vector<std::int64_t> pitches = block_of(first, context_.program);
  const bool takes_blocks = blocks_in_a_step(first, schedule_.across(), pitches, context_.program) > 1;
  std::int64_t gap = 0;
  for (int d = 0; d < first.rank(); ++d) {
    const std::optional<std::int64_t> own = ir::constant_difference(other.offsets[d], first.offsets[d]);
    const bool is_in_block = d == 0 || d + (takes_blocks ? 0 : 1) < std::ssize(pitches);
    if (!own || (*own != 0 && !is_in_block)) return std::nullopt;
    if (*own != 0) gap += *own * pitches[d];
  }
  return std::abs(gap) < widest_record(first) ? std::optional<int>(gap) : std::nullopt;
}

std::int64_t Records::widest_record(const dc::Access& access) const {
  const std::int64_t pace = std::abs(access.matrix(0, schedule_.across()));
  if (pace != 0) return std::min<std::int64_t>(pace, most_fields);
  const std::vector<std::int64_t> pitches = block_of(access, context_.program);
  const std::int64_t blocks = blocks_in_a_step(access, schedule_.across(), pitches, context_.program);
  const std::int64_t widest = std::max<std::int64_t>(most_fields, pitches.back());
  return blocks > 1 ? std::min(widest, blocks * pitches.back()) : widest;
}

bool Records::joins_record(Group& group, Site load, Place& place) const {
  const dc::Access& access = schedule_.use(load).access;
  const std::optional<int> field = packs() ? field_of(group.access, access) : std::nullopt;
  if (!field) return false;
  const auto is_field = [&](Site site) {
    const dc::Use& use = schedule_.use(site);
    return use.loads && !use.feed && !use.is_indexed && field_of(group.access, use.access);
  };
  // At most about half of a record may go unused.
  const std::int64_t used = std::ranges::count_if(schedule_.sites(), is_field);
  return widen(group, *field, std::min(widest_record(access), 2 * used), place);
}

bool Records::joins_weave(Group& group, Site load, Place& place) const {
  const dc::Access& access = schedule_.use(load).access;
  if (!have_same_matrix(group.access, access) || !access.symbolic.empty()) return false;
  const ir::Variable& array = context_.program.variables[access.array];
  ir::Expr bytes = ir::wide(0);
  for (int d = 0; d < access.rank(); ++d)
    bytes = bytes + ir::tidy(access.offsets[d] - group.access.offsets[d]) * array.dimensions[d].stride;
  const std::optional<std::int64_t> gap = (bytes / ir::wide(isa::size_of(array.type))).integer();
  return gap && std::abs(*gap) < 2 * most_fields &&
         widen(group, static_cast<int>(*gap), 2 * most_fields, place);
}

std::vector<std::vector<Site>> Records::stored_records() const {
  std::vector<Site> left = schedule_.sites();
  std::erase_if(left,
                [&](Site site) { return !schedule_.use(site).stores || schedule_.use(site).is_indexed; });
  std::vector<std::vector<Site>> records;
  while (!left.empty()) {
    const Site site = left.front();
    const dc::Access& access = schedule_.use(site).access;
    std::map<int, Site> by_field;
    for (const Site other : left) {
      const auto field =
          other.part == site.part && schedule_.use(other).lattice == schedule_.use(site).lattice
              ? field_of(access, schedule_.use(other).access)
              : std::nullopt;
      if (field) by_field[*field] = other;
    }
    by_field[0] = site;
    int first = 0;
    while (by_field.contains(first - 1)) --first;
    std::vector<Site>& record = records.emplace_back();
    for (int field = first; by_field.contains(field) && (field <= 0 || field - first < widest_record(access));
         ++field)
      std::erase(left, record.emplace_back(by_field.at(field)));
  }
  return records;
}

bool Records::is_next_field(const Group& record, const Group& next) const {
  const dc::Access& access = record.access;
  const bool is_across = access.moves_with(schedule_.across());
  const bool is_alike = record.is_stored == next.is_stored && record.loads.empty() == next.loads.empty();
  if (!is_alike || is_across == access.moves_with(schedule_.along()) ||
      access.moves_with(schedule_.jammed()) ||
      record.halo.width(schedule_.along()) + next.halo.width(schedule_.along()) > 0 ||
      access.movers_of(0) > 0 || next.fields > 1 ||
      (!is_across && record.fields >= context_.machine.clusters.count))
    return false;
  dc::Access after = access;
  after.offsets[0] = after.offsets[0] + ir::wide(record.fields);
  return dc::distance(after, next.access) == Vector(schedule_.depth());
}

void Records::pack_windows(Groups& groups) const {
  std::vector<Group>& all = groups.groups;
  for (int number = 0; packs() && schedule_.skew == 0 && number < std::ssize(all); ++number) {
    for (int other = number + 1; other < std::ssize(all); ++other) {
      Group& record = all[number];
      if (!is_next_field(record, all[other])) continue;
      for (auto& [site, place] : groups.places) {
        if (place.group == other) place = {number, place.offset, record.fields};
        if (place.group > other) --place.group;
      }
      ++record.fields;
      std::ranges::copy(all[other].loads, std::back_inserter(record.loads));
      std::ranges::copy(all[other].values, std::back_inserter(record.values));
      all.erase(all.begin() + std::exchange(other, number));
    }
  }
}

void merge_gathers(LoopBody& body, const ir::Program& program) {
  const std::vector<bool> live = body.live_nodes();
  const auto is_plain = [&](const BodyAccess& each) {
    return each.is_indexed() && each.way == BodyAccess::Way::transfer && !each.is_conditional &&
           each.stored == no_node && each.loaded != no_node && live[each.loaded] &&
           is_ready_at_once(each, body.flow);
  };
  for (int number = 0; number < std::ssize(body.accesses); ++number) {
    BodyAccess& first = body.accesses[number];
    std::vector<NodeId> gathers = {first.loaded};
    std::int64_t last_field = 0;
    for (BodyAccess& other : std::span(body.accesses).subspan(number + 1)) {
      const auto field =
          is_plain(first) && is_plain(other) ? field_of_gather(first, other, body, program) : std::nullopt;
      if (!field) continue;
      first.more_indices.push_back(
          body.flow.apply(ir::Op::add, {other.index, body.flow.invariant(ir::integer(*field))}));
      gathers.push_back(std::exchange(other.loaded, no_node));
      last_field = std::max(last_field, *field);
    }
    if (first.more_indices.empty()) continue;
    first.index_limit = first.index_limit + ir::wide(last_field);
    for (int field = 0; field < std::ssize(gathers); ++field) {
      Node& node = body.flow.edit(gathers[field]);
      node.access = number;
      node.offset = field;
      node.operands = first.more_indices;
      node.operands.push_back(first.index);
    }
  }
}

}  // namespace sf95c::xform
