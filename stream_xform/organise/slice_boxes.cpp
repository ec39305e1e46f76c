#include "stream_xform/organise/slice_boxes.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "dc_matrix/over_fetch.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;

const Expr& SliceBoxes::name_of(const SliceBox& box) {
  const auto inner =
      std::ranges::find_if(box.nodes, [&](NodeId id) { return flow_[id].scope != whole_body; });
  return element_of(inner != box.nodes.end() ? *inner : box.nodes.front()).element;
}

void SliceBoxes::refuse(const SliceBox& box, std::string_view why) {
  obstacle = dc::obstacle_in_box(name_of(box), why, program_);
}

bool SliceBoxes::is_written(const std::vector<NodeId>& nodes) const {
  return std::ranges::any_of(nodes, [&](NodeId id) { return flow_[id].kind == Node::Kind::write; });
}

Span SliceBoxes::whole(const ir::Dimension& bounds) {
  return {ir::convert(bounds.lower, ir::Type::i64),
          bounds.upper ? ir::convert(bounds.upper, ir::Type::i64) : Expr{}};
}

SliceBox SliceBoxes::box_of(NodeId id) {
  const Element& element = element_of(id);
  const dc::Nest loops = body_.loops_around(flow_[id].scope);
  SliceBox box{{}, {id}, element.pick};
  for (std::size_t d = 0; d < element.subscripts.size(); ++d) {
    const Node& subscript = flow_[element.subscripts[d]];
    const auto end = [&](int side) {
      return ir::convert(dc::extreme(subscript.expr, loops, side), ir::Type::i64);
    };
    const Span& span = box.spans.emplace_back(
        subscript.is_linear() ? Span{end(-1), end(1)}
                              : whole(program_.variables[element.element.variable()].dimensions[d]));
    const auto moves_it = [&](const ir::Stmt* loop) {
      return ir::depends_on(program_, span.low, loop->as<ir::Do>()->counter.variable());
    };
    if (!span.high || std::ranges::any_of(loops, moves_it)) refuse(box, "have no known bounds");
  }
  return box;
}

Expr SliceBoxes::further(const Expr& so_far, const Expr& own) {
  if (!are_lines_ || ir::tidy(own).is_constant() || !changes_.is_invariant(ir::tidy(own)))
    return ir::tidy(ir::combine(Op::max, so_far, own));
  tests.push_back(ir::combine(Op::less_equal, ir::tidy(own), so_far));
  return so_far;
}

std::optional<Span> SliceBoxes::hull(const Span& a, const Span& b) {
  const auto [entry, is_new] = hulls_.try_emplace({a, b});
  if (is_new) entry->second = find_hull(a, b);
  return entry->second;
}

std::optional<Span> SliceBoxes::find_hull(const Span& a, const Span& b) {
  const Expr low = a.low + a.below;
  const Expr high = a.high - a.above;
  const Expr below = further(a.below, low - b.low);
  const Expr above = further(a.above, b.high - high);
  if (!changes_.is_invariant(below) || !changes_.is_invariant(above)) return std::nullopt;
  return Span{ir::tidy(low - below), ir::tidy(high + above), below, above};
}

std::vector<bool> SliceBoxes::spanned_subscripts(ir::VariableId array,
                                                 const std::vector<SliceBox>& boxes) const {
  std::vector<bool> spanned(boxes.front().spans.size(), body_.privates.contains(array));
  for (std::size_t d = spanned.size(); d-- > 0;) {
    const auto is_long = [&](const SliceBox& each) { return each.spans[d].count().integer() != 1; };
    const auto is_field = [&](const SliceBox& each) { return changes_.is_invariant(each.spans[d].low); };
    const bool has_later = (d + 1 < spanned.size() && spanned[d + 1]) ||
                           (d == 0 && fields_of(program_.variables[array], boxes.front()) > 1 &&
                            std::ranges::count(spanned, true) > 0);
    spanned[d] = spanned[d] || std::ranges::any_of(boxes, is_long) ||
                 (has_later && std::ranges::all_of(boxes, is_field));
  }
  return spanned;
}

bool SliceBoxes::joins(SliceBox& box, const SliceBox& other, const std::vector<bool>& spanned,
                       ir::VariableId array) {
  if (box.pick != other.pick) return false;
  std::vector<Span> spans = box.spans;
  for (std::size_t d = 0; d < spans.size(); ++d) {
    std::optional<Span> both = hull(spans[d], other.spans[d]);
    if (!both && body_.privates.contains(array)) both = whole(program_.variables[array].dimensions[d]);
    if (!both || (!spanned[d] && both->count().integer() != 1)) return false;
    spans[d] = *both;
  }
  box.spans = std::move(spans);
  box.nodes.push_back(other.nodes.front());
  return true;
}

std::vector<SliceBox> SliceBoxes::boxes_of(ir::VariableId array, const std::vector<NodeId>& nodes) {
  std::vector<SliceBox> singles;
  singles.reserve(nodes.size());
  for (const NodeId id : nodes) singles.push_back(box_of(id));
  if (obstacle) return {};
  const auto is_outside = [&](const SliceBox& each) { return flow_[each.nodes.front()].scope == whole_body; };
  if (are_lines_) std::ranges::stable_sort(singles, {}, is_outside);
  const std::vector<bool> spanned = spanned_subscripts(array, singles);
  std::vector<SliceBox> boxes;
  std::vector<std::vector<Span>> inside(spanned.size());  // by subscript, each of which has tests of its own
  for (const SliceBox& single : singles) {
    bool is_new = false;
    for (std::size_t d = 0; d < inside.size(); ++d) {
      if (std::ranges::count(inside[d], single.spans[d]) > 0) continue;
      inside[d].push_back(single.spans[d]);
      is_new = true;
    }
    if (is_new) require_inside(array, single);
    if (std::ranges::none_of(boxes, [&](SliceBox& each) { return joins(each, single, spanned, array); }))
      boxes.push_back(single);
  }
  return boxes;
}

dc::Access SliceBoxes::corner_of(ir::VariableId array, const SliceBox& box, Expr Span::*end) const {
  std::vector<Expr> subscripts;
  subscripts.reserve(box.spans.size());
  for (const Span& span : box.spans) subscripts.push_back(span.*end);
  const Expr element = ir::read(array, program_.variables[array].type, std::move(subscripts));
  return dc::access_of(element, part_.loops, changes_).transformed(part_.transform, part_.origin);
}

void SliceBoxes::require_inside(ir::VariableId array, const SliceBox& box) {
  std::vector<Expr> trips = part_.trips;
  for (auto each = schedule_.collapses.rbegin(); each != schedule_.collapses.rend(); ++each) {
    trips[each->outer] = trips[each->inner] / each->inner_trips;
    trips[each->inner] = each->inner_trips;
  }
  for (Expr Span::*end : {&Span::low, &Span::high}) {
    const dc::Access corner = corner_of(array, box, end);
    if (corner.is_indirect() || !corner.symbolic.empty()) return refuse(box, "do not move by constant steps");
    std::ranges::move(corner.tests_of_bounds(trips, program_), std::back_inserter(tests));
  }
}

int SliceBoxes::fields_of(const ir::Variable& array, const SliceBox& box) const {
  const ir::Dimension& bounds = array.dimensions[0];
  if (box.spans.size() < 3 || !changes_.is_invariant(box.spans[0].low) ||
      box.spans[1].count().integer() != 1 || changes_.is_invariant(box.spans[1].low) ||
      !context_.passes.has(Pass::swizzle) || bounds.stride.integer() != isa::size_of(array.type))
    return 1;
  const std::int64_t fields = whole(bounds).count().integer().value_or(1);
  return fields <= plan::thresholds::longest_weave ? static_cast<int>(std::max<std::int64_t>(fields, 1)) : 1;
}

}  // namespace sf95c::xform
