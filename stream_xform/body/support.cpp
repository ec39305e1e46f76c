#include "stream_xform/body/support.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/quote.h"
#include "core/isa/datapath.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

void require_word(LoopBody& body, Type type, const Expr& reference, const ir::Program& program,
                  const Machine& machine) {
  const int bytes = isa::size_of(type);
  if (bytes >= isa::size_of(Type::i32) && bytes <= machine.word_bytes()) return;
  const bool is_named =
      reference && reference.is_read() && !program.variables[reference.variable()].is_temporary;
  const std::string what =
      is_named ? fmt::format("{} has {} bits", program.variables[reference.variable()].name, 8 * bytes)
               : fmt::format("it computes with {}-bit values", 8 * bytes);
  const bool is_wide = bytes > machine.word_bytes();
  Obstacle obstacle{
      fmt::format("{}, and the clusters of {} have {}-bit words", what, machine.name, machine.word_bits),
      is_wide ? "a 64-bit machine can stream it: try --machine ft64"
              : "with the default kind it could be streamed"};
  if (is_named) obstacle.places = {reference.location()};
  if (is_wide && type == Type::f64) obstacle.remedy += ", or give up digits with --real8-as-real4";
  obstacle.needs_wider_words = is_wide;
  body.refuse(std::move(obstacle));
}

void require_alignment(LoopBody& body, const Expr& element, const ir::Program& program) {
  const ir::Variable& array = program.variables[element.variable()];
  if (!array.home || array.home->offset % isa::size_of(array.type) == 0) return;
  body.refuse(
      {fmt::format(
           "EQUIVALENCE starts {} at byte {}, and a stream starts at a multiple of its elements' size",
           array.name, array.home->offset),
       {},
       {element.location()}});
}

void require_operation(LoopBody& body, Op op, Type type, const Machine& machine) {
  if (isa::clusters_can_compute(machine, op, type)) return;
  const bool is_library = op >= Op::power || (op == Op::remainder && isa::is_real(type));
  const std::string_view name = op == Op::remainder                          ? "MOD"
                                : op == Op::power || op == Op::power_integer ? "**"
                                                                             : name_of(op);
  if (is_library) {
    return body.refuse(
        {fmt::format("it uses {} on values that change, and only the host has that function", name),
         "the rest could be streamed if the function had a loop of its own"});
  }
  body.refuse({fmt::format("no unit of {} can do {}.{}", machine.name, name_of(op), name_of(type)),
               "see clusters.adders, clusters.multipliers and clusters.dividers"});
}

}  // namespace

Obstacle conditional_scatter(const Expr& element, const ir::Program& program) {
  return {fmt::format(
              "only some iterations write {}, whose place is computed, and that takes a conditional stream",
              ir::to_source(element, program)),
          {},
          {element.location()}};
}

std::optional<Obstacle> host_directive(const dc::Nest& nest, const ir::Program& program) {
  for (const ir::Stmt* loop : nest) {
    if (const ir::Directive* directive = program.directive(ir::Directive::Kind::host, *loop))
      return Obstacle{fmt::format("the directive at line {} keeps it there", directive->location.line)};
  }
  return std::nullopt;
}

void require_machine_support(LoopBody& body, const ir::Program& program, const Machine& machine) {
  const std::vector<bool> live = body.live_nodes();
  for (const BodyAccess& access : body.accesses) {
    if (access.stored != no_node || (access.loaded != no_node && live[access.loaded])) {
      require_word(body, access.element.type(), access.element, program, machine);
      require_alignment(body, access.element, program);
    }
  }
  for (const Reduction& reduction : body.reductions) {
    require_word(body, reduction.home.type(), reduction.home, program, machine);
    require_operation(body, reduction.op, reduction.home.type(), machine);
  }
  for (NodeId id = 0; id < body.flow.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = body.flow[id];
    if (node.kind == Node::Kind::read || node.kind == Node::Kind::write) {
      require_word(body, node.type, body.elements[node.access].element, program, machine);
      require_alignment(body, body.elements[node.access].element, program);
    }
    require_word(body, node.type, node.expr, program, machine);
    if (node.kind == Node::Kind::operation)
      require_operation(body, node.op, body.flow.operation_type(id), machine);
    if (node.kind == Node::Kind::scan) require_operation(body, node.op, node.type, machine);
  }
}

void require_source_order(LoopBody& body, const ir::Program& program) {
  for (int number = 0; number < std::ssize(body.reductions); ++number) {
    const Reduction& reduction = body.reductions[number];
    const auto is_its_scan = [&](const Scalar& scalar) {
      const Node& node = body.flow[scalar.initial];
      return node.kind == Node::Kind::scan && node.offset == number && node.op != Op::copy;
    };
    if (!isa::is_real(reduction.home.type()) || reduction.keeps_order ||
        (reduction.op == Op::copy && std::ranges::none_of(body.scalars, is_its_scan)))
      continue;
    const bool is_named = !program.variables[reduction.home.variable()].is_temporary;
    return body.refuse({fmt::format("the clusters would reorder its reduction{}, which --strict-fp forbids",
                                    is_named ? " into " + ir::to_source(reduction.home, program) : ""),
                        {},
                        {reduction.home.location()}});
  }
}

}  // namespace sf95c::xform
