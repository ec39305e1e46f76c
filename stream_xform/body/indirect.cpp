// The references of inner loops whose places come from data, in arrays that are too large for the scratchpad.
//
//     a(k, list(j))       is a slice that `list(j)` picks, and moves as one record of an indexed transfer
//     x(near(k, j))       is a gather in each iteration of k; an earlier kernel runs that loop for the
//     indices

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/quote.h"
#include "stream_xform/body/converter.h"

namespace sf95c::xform {

/// A table of unknown size is taken to be large, and an iteration's own part of an array to be small.
bool Converter::exceeds_scratchpad(const Element& element) const {
  const ir::VariableId array = element.element.variable();
  bool is_indirect = false;
  bool is_own = false;
  ir::Expr words = ir::wide(1);
  for (std::size_t d = 0; d < element.subscripts.size(); ++d) {
    const Node& subscript = flow_[element.subscripts[d]];
    const ir::Dimension& bounds = program_.variables[array].dimensions[d];
    is_indirect = is_indirect || !subscript.is_linear();
    if (subscript.is_linear() && subscript.scope == whole_body && !subscript.is_invariant()) {
      is_own = true;
    } else if (subscript.is_invariant() && is_indirect) {
      continue;  // one that comes earlier may be a field, and the others of its record come with it
    } else if (bounds.upper) {
      words = words * ir::tidy(bounds.upper - bounds.lower + ir::wide(1));
    } else {
      words = words * ir::wide(std::numeric_limits<std::int32_t>::max());
    }
  }
  const int room = context_.passes.has(Pass::scratchpad) ? context_.machine.clusters.scratchpad_words : 0;
  return conversion_.indexes_memory && is_indirect && !body_.privates.contains(array) &&
         (words.is_constant() ? words.integer() > room : !is_own);
}

/// The first of the last subscripts that no inner loop changes, if those pick a slice; or else the rank.
std::size_t Converter::first_picked(const Element& element) const {
  const std::vector<NodeId>& subscripts = element.subscripts;
  const ir::Variable& array = program_.variables[element.element.variable()];
  const auto is_outer = [&](NodeId id) { return flow_[id].scope == whole_body; };
  const auto first =
      std::ranges::find_if(subscripts, [&](NodeId id) { return is_outer(id) && !flow_[id].is_invariant(); });
  const bool picks =
      first != subscripts.begin() && std::all_of(first, subscripts.end(), is_outer) &&
      std::any_of(first, subscripts.end(), [&](NodeId id) { return !flow_[id].is_linear(); }) &&
      array.dimensions.back().upper && exceeds_scratchpad(element);
  return picks ? first - subscripts.begin() : subscripts.size();
}

/// A record must be adjacent words, so a slice that starts further in is better gathered.
bool Converter::is_gathered(const Element& element) const {
  return exceeds_scratchpad(element) && !changes_.changes(element.element.variable()) &&
         (first_picked(element) == element.subscripts.size() ||
          flow_[element.subscripts[0]].scope == whole_body);
}

void Converter::pick(Element& element, std::size_t first) {
  const ir::Variable& array = program_.variables[element.element.variable()];
  BodyAccess access{.subscripts = element.subscripts, .way = BodyAccess::Way::picked};
  std::vector<ir::Expr> corner = element.element.operands();
  for (std::size_t d = 0; d < first; ++d)
    access.subscripts[d] = flow_.invariant(corner[d] = array.dimensions[d].lower);
  access.element = element.element.with_operands(std::move(corner));
  compute_index(access);
  for (std::size_t d = first; d < element.subscripts.size(); ++d)
    element.subscripts[d] = flow_.invariant(access.base.operands()[d]);
  element.pick = access_slot(std::move(access)).index;
}

/// The indices and the data of a round of the clusters must fit in the SRF, beside those of the next round.
void Converter::count_repeats(BodyAccess& access) {
  const int own = flow_[access.index].scope;
  if (own == whole_body) return;
  for (int scope = own; scope != whole_body; scope = body_.loops[scope].scope) {
    const ir::Expr& trips = body_.loops[scope].trips;
    access.repeats = access.repeats * ir::combine(ir::Op::min, trips, ir::wide(context_.machine.srf_words()));
    access.repeats = ir::combine(ir::Op::min, access.repeats, ir::wide(context_.machine.srf_words()));
  }
  access.most_repeats = access.repeats.integer().value_or(plan::thresholds::most_gathers_of_unknown_count);
  constexpr int buffers = 4;
  if (access.most_repeats * context_.machine.clusters.count * buffers >
      plan::stream_capacity(context_.machine)) {
    body_.refuse({fmt::format("its inner loops may gather {} too often for the SRF",
                              ir::to_source(access.element, program_)),
                  {},
                  {access.element.location()}});
  }
  body_.conditions.push_back(ir::combine(ir::Op::greater, access.repeats, ir::wide(0)));
  body_.conditions.push_back(ir::combine(ir::Op::less_equal, access.repeats, ir::wide(access.most_repeats)));
}

/// A kernel that only works out the indices of a loop has none of that loop's writes.
void Converter::require_indices_ahead() {
  for (const BodyAccess& access : body_.accesses) {
    if (access.loaded == no_node || !flow_[access.loaded].is_inner_gather()) continue;
    const int loop = body_.outermost(flow_[access.loaded].scope);
    const std::vector<bool> needed = flow_.needed_by({access.index});
    std::set<ir::VariableId> read;
    std::set<ir::VariableId> written;
    for (NodeId id = 0; id < flow_.size(); ++id) {
      const Node& node = flow_[id];
      if (node.scope == whole_body || body_.outermost(node.scope) != loop) continue;
      if (node.kind == Node::Kind::read && needed[id])
        read.insert(body_.elements[node.access].element.variable());
      if (node.kind == Node::Kind::write) written.insert(body_.elements[node.access].element.variable());
    }
    if (needed[access.loaded] || std::ranges::find_first_of(read, written) != read.end()) {
      body_.refuse({fmt::format("where its inner loop reads {} depends on what that loop has read or written",
                                ir::to_source(access.element, program_)),
                    {},
                    {access.element.location()}});
    }
  }
}

}  // namespace sf95c::xform
