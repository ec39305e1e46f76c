#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/ir/affine.h"
#include "core/ir/quote.h"
#include "stream_xform/body/converter.h"
#include "stream_xform/body/truth.h"

namespace sf95c::xform {

using ir::Expr;
using ir::Op;
using ir::Type;

std::optional<Converter::Slot> Converter::scalar_slot(const Expr& read) const {
  for (int i = 0; i < std::ssize(body_.scalars); ++i) {
    if (ir::same_element(body_.scalars[i].home, read)) return Slot{true, i};
  }
  return std::nullopt;
}

Element Converter::subscripted(const Expr& read, NodeId guard) {
  if (changes_.moves(read.variable())) {
    body_.refuse({fmt::format("it changes where {} is", program_.variables[read.variable()].name),
                  {},
                  {read.location()}});
  }
  Element result;
  std::vector<Expr> closed_forms;
  for (const Expr& subscript : read.operands()) {
    const Node& node = flow_[result.subscripts.emplace_back(evaluate(subscript, guard))];
    closed_forms.push_back(node.is_linear() ? node.expr : subscript);
  }
  result.element = read.with_operands(std::move(closed_forms));
  return result;
}

/// The slot of a scalar or an element. One that has none does not change, and is added to `fixed_reads`.
std::optional<Converter::Slot> Converter::locate(const Element& element, NodeId guard, bool to_write) {
  const Expr& read = element.element;
  BodyAccess access{element.element, element.subscripts};
  const auto all_are = [&](bool (Node::*test)() const) {
    return std::ranges::all_of(access.subscripts, [&](NodeId id) { return (flow_[id].*test)(); });
  };
  if (all_are(&Node::is_invariant)) {
    const std::optional<Slot> slot = scalar_slot(access.element);
    if (!slot) body_.fixed_reads.push_back(access.element);
    return slot;
  }
  if (!all_are(&Node::is_linear)) {
    const auto is_inner = [&](NodeId id) { return flow_[id].scope != whole_body; };
    const bool can_repeat = conversion_.indexes_memory && !changes_.changes(read.variable());
    if (!can_repeat && (is_inner(guard) || std::ranges::any_of(access.subscripts, is_inner)))
      body_.refuse({fmt::format("an inner loop decides whether, or where, it gathers {}",
                                ir::to_source(read, program_)),
                    {},
                    {read.location()}});
    compute_index(access);
    if (conversion_.is_irregular) return guarded_slot(std::move(access), guard);
    if (!to_write) access.index = flow_.select(guard, access.index, flow_.invariant(ir::integer(0)));
    count_repeats(access);
  }
  return access_slot(std::move(access));
}

/// All references to an element that the loop writes are one access, made if any of them is.
Converter::Slot Converter::guarded_slot(BodyAccess access, NodeId guard) {
  if (may_end_early_) guard = leave_if_outside(access, guard);
  for (int number = 0; number < std::ssize(body_.accesses); ++number) {
    BodyAccess& other = body_.accesses[number];
    if (other.element.variable() != access.element.variable() || other.subscripts != access.subscripts)
      continue;
    if (implies(flow_, guard, other.guard)) return {false, number};
    if (!changes_.changes(access.element.variable())) continue;
    other.guard = flow_.either(other.guard, guard);
    return {false, number};
  }
  access.guard = guard;
  body_.accesses.push_back(std::move(access));
  return {false, static_cast<int>(body_.accesses.size()) - 1};
}

/// The clusters run iterations past the exit too, so an index out of range is left to the host, as an exit
/// is. Gives the guard that remains.
NodeId Converter::leave_if_outside(const BodyAccess& access, NodeId guard) {
  const NodeId limit = flow_.invariant(ir::convert(access.index_limit, Type::i32));
  const NodeId is_inside =
      flow_.both(flow_.apply(Op::greater_equal, {access.index, flow_.invariant(ir::integer(0))}),
                 flow_.apply(Op::less, {access.index, limit}));
  body_.exit = flow_.either(body_.exit, flow_.both(guard, flow_.opposite(is_inside)));
  return flow_.both(guard, is_inside);
}

Converter::Slot Converter::access_slot(BodyAccess access) {
  const auto known = std::ranges::find_if(body_.accesses, [&](const BodyAccess& other) {
    if (other.index != access.index || other.way != access.way ||
        other.element.variable() != access.element.variable())
      return false;
    return access.is_indexed() ? other.subscripts == access.subscripts
                               : ir::same_element(other.element, access.element);
  });
  const Slot slot{false, static_cast<int>(known - body_.accesses.begin())};
  if (known == body_.accesses.end()) body_.accesses.push_back(std::move(access));
  return slot;
}

NodeId Converter::is_outside(NodeId subscript, const ir::Dimension& bounds) {
  const auto passes = [&](Op test, const Expr& bound) {
    return flow_.apply(test, {subscript, flow_.invariant(ir::convert(bound, flow_[subscript].type))});
  };
  const NodeId is_below = passes(Op::less, bounds.lower);
  return flow_.either(is_below, passes(Op::greater, bounds.upper));
}

/// Numbers the elements that the access can reach from the lowest address, since strides may be negative.
void Converter::compute_index(BodyAccess& access) {
  const ir::Variable& array = program_.variables[access.element.variable()];
  std::vector<Expr> lowest = access.element.operands();
  Expr offset = ir::integer(0);
  Expr limit = ir::integer(1, Type::i64);
  Expr elements = limit;
  NodeId index = flow_.invariant(offset);
  NodeId strays = index;
  std::optional<std::size_t> previous;
  for (std::size_t d = 0; d < array.dimensions.size(); ++d) {
    NodeId subscript = access.subscripts[d];
    if (flow_[subscript].is_invariant()) continue;
    // The limit of the index keeps only the last of these subscripts within its bounds.
    if (previous)
      strays = flow_.either(strays, is_outside(access.subscripts[*previous], array.dimensions[*previous]));
    previous = d;
    const auto& [lower, upper, bytes] = array.dimensions[d];
    const Expr stride = ir::convert(bytes / ir::integer(isa::size_of(array.type)), Type::i32);
    lowest[d] = upper ? ir::select(ir::combine(Op::less, stride, ir::integer(0)),
                                   ir::convert(upper, Type::i32), ir::convert(lower, Type::i32))
                      : ir::convert(lower, Type::i32);
    offset = offset + lowest[d] * stride;
    const Expr extent = upper ? ir::combine(Op::max, ir::convert(upper, Type::i64) - lower, ir::integer(-1))
                              : ir::integer(std::numeric_limits<std::int32_t>::max());
    limit = limit + extent * ir::apply(Op::abs, {stride});
    elements = elements * (ir::convert(extent, Type::i64) + ir::integer(1));
    if (flow_[subscript].type != Type::i32) subscript = flow_.apply(Op::to_i32, {subscript});
    index = flow_.apply(Op::add, {index, flow_.apply(Op::multiply, {subscript, flow_.invariant(stride)})});
  }
  access.index = flow_.apply(Op::subtract, {index, flow_.invariant(offset)});
  access.index = flow_.select(strays, flow_.invariant(ir::integer(std::numeric_limits<std::int32_t>::min())),
                              access.index);
  access.is_dense = ir::combine(Op::equal, ir::tidy(elements - limit), ir::integer(0));
  access.base = ir::address_of(access.element.with_operands(std::move(lowest)));
  access.index_limit = ir::combine(Op::min, limit, ir::integer(std::numeric_limits<std::int32_t>::max()));
}

}  // namespace sf95c::xform
