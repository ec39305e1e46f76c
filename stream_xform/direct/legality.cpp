#include "stream_xform/direct/legality.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/ir/print.h"
#include "core/isa/datapath.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

class IndependenceTest {
 public:
  IndependenceTest(const LoopBody& body, const dc::Nest& nest, const ir::Program& program,
                   dc::Dependences& dependences)
      : body_(body), nest_(nest), program_(program), dependences_(dependences), live_(body.live_nodes()) {}

  Expr run() {
    for (const Access& write : body_.accesses) {
      if (write.stored == no_node) continue;
      for (const Access& other : body_.accesses) {
        if (&other == &write) {
          test_with_itself(write);
        } else if (other.stored != no_node) {
          require_apart(write.element, other.element);
        } else if (is_loaded(other) && !is_settled(write, other)) {
          test_flow(write, other);
        }
      }
      for (const Expr& fixed : body_.fixed_reads) require_apart(write.element, fixed);
      require_apart(write.element, nest_.back()->as<ir::Do>()->counter);
    }
    for (const Scalar& scalar : body_.scalars) {
      if (scalar.start) continue;
      for (const Access& other : body_.accesses) require_apart(scalar.home, other.element);
      for (const Expr& fixed : body_.fixed_reads) require_apart(scalar.home, fixed);
      for (const Scalar& other : body_.scalars) {
        if (&other != &scalar) require_apart(scalar.home, other.home);
      }
    }
    return std::accumulate(tests_.begin(), tests_.end(), ir::integer(1), both);
  }

 private:
  bool is_loaded(const Access& access) const { return access.loaded != no_node && live_[access.loaded]; }
  /// Either way, the write is the only one to its array.
  static bool is_settled(const Access& write, const Access& read) {
    return write.element.variable() == read.element.variable() &&
           (write.stays_behind || read.way == Access::Way::carried);
  }

  std::string text(const Expr& element) const { return ir::to_string(element, program_); }

  bool is_tested(const Expr& a, const Expr& b) {
    const Expr test =
        test_of_aliasing(a, b, std::span(nest_).last(1), dependences_.changes_in(*nest_.back()), program_);
    if (test && std::ranges::count(tests_, test) == 0) tests_.push_back(test);
    return static_cast<bool>(test);
  }

  bool carried(const Expr& earlier, const Expr& later) {
    return !is_tested(earlier, later) &&
           dependences_.carried_by(*nest_.back(), {earlier, true, nest_}, {later, false, nest_});
  }
  bool together(const Expr& a, const Expr& b) {
    return !is_tested(a, b) &&
           dependences_.within_iteration(*nest_.back(), {a, true, nest_}, {b, false, nest_});
  }

  void test_with_itself(const Access& write) const {
    if (write.is_indexed() && is_loaded(write) && !write.is_update() &&
        program_.directive(ir::Directive::Kind::independent, *nest_.back()) == nullptr) {
      throw Obstacle(
          fmt::format("it updates {}, and two iterations may pick the same element", text(write.element)),
          "if they never do, !$sf95 independent before the loop says so", {write.element.location()});
    }
  }

  void test_flow(const Access& write, const Access& read) {
    if (carried(write.element, read.element)) throw flow_between(write.element, read.element, program_);
    if (write.first_write < read.last_read && together(write.element, read.element)) {
      throw Obstacle(fmt::format("{} may read the element that the same iteration has just written as {}",
                                 text(read.element), text(write.element)),
                     "reading it into a scalar before the write would let the loop run on the clusters",
                     {write.element.location(), read.element.location()});
    }
  }

  void require_apart(const Expr& written, const Expr& other) {
    if (together(written, other) || carried(written, other) || carried(other, written)) {
      throw Obstacle(
          text(written) == text(other)
              ? fmt::format("it writes {} in two statements, with a subscript that changes", text(written))
              : fmt::format("it writes {}, which may be the same element as {}", text(written), text(other)),
          "loop bounds that keep the two apart, or a loop for each, would let it run on the clusters",
          {written.location(), other.location()});
    }
  }

  const LoopBody& body_;
  const dc::Nest& nest_;
  const ir::Program& program_;
  dc::Dependences& dependences_;
  std::vector<bool> live_;
  std::vector<Expr> tests_;
};

void require_word(Type type, const Expr& reference, const ir::Program& program, const Machine& machine) {
  const int bytes = isa::size_of(type);
  if (bytes >= isa::size_of(Type::i32) && bytes <= machine.word_bytes()) return;
  const bool is_named =
      reference && reference.is_read() && !program.variables[reference.variable()].is_temporary;
  const std::string what =
      is_named ? fmt::format("{} has {} bits", program.variables[reference.variable()].name, 8 * bytes)
               : fmt::format("it computes with {}-bit values", 8 * bytes);
  const bool is_wide = bytes > machine.word_bytes();
  Obstacle obstacle(
      fmt::format("{}, and the clusters of {} have {}-bit words", what, machine.name, machine.word_bits),
      is_wide ? "a 64-bit machine can stream it: try --machine ft64"
              : "with the default kind it could be streamed");
  if (is_named) obstacle.places = {reference.location()};
  if (is_wide && type == Type::f64) obstacle.remedy += ", or give up digits with --real8-as-real4";
  obstacle.needs_wider_words = is_wide;
  throw obstacle;
}

void require_alignment(const Expr& element, const ir::Program& program) {
  const ir::Variable& array = program.variables[element.variable()];
  if (!array.home || array.home->offset % isa::size_of(array.type) == 0) return;
  throw Obstacle(
      fmt::format("EQUIVALENCE starts {} at byte {}, and a stream starts at a multiple of its elements' size",
                  array.name, array.home->offset),
      {}, {element.location()});
}

void require_operation(Op op, Type type, const Machine& machine) {
  if (isa::clusters_can_compute(machine, op, type)) return;
  const bool is_library = op >= Op::power || (op == Op::remainder && isa::is_real(type));
  const std::string_view name = op == Op::remainder                          ? "MOD"
                                : op == Op::power || op == Op::power_integer ? "**"
                                                                             : name_of(op);
  if (is_library) {
    throw Obstacle(fmt::format("it uses {} on values that change, and only the host has that function", name),
                   "the rest could be streamed if the function had a loop of its own");
  }
  throw Obstacle(fmt::format("no unit of {} can do {}.{}", machine.name, name_of(op), name_of(type)),
                 "see clusters.adders, clusters.multipliers and clusters.dividers");
}

}  // namespace

Expr require_independence(const LoopBody& body, const dc::Nest& nest, const ir::Program& program,
                          dc::Dependences& dependences) {
  return IndependenceTest(body, nest, program, dependences).run();
}

Obstacle flow_between(const Expr& write, const Expr& read, const ir::Program& program) {
  return Obstacle(
      fmt::format("{} may read an element that an earlier iteration wrote as {}",
                  ir::to_string(read, program), ir::to_string(write, program)),
      "if it should see the old values, writing to a second array would let the loop run on the clusters",
      {write.location(), read.location()});
}

Obstacle conditional_scatter(const Expr& element, const ir::Program& program) {
  return Obstacle(
      fmt::format(
          "only some iterations write {}, whose place is computed, and that takes a conditional stream",
          ir::to_string(element, program)),
      {}, {element.location()});
}

void require_permission(const dc::Nest& nest, const ir::Program& program) {
  for (const ir::Stmt* loop : nest) {
    if (const ir::Directive* directive = program.directive(ir::Directive::Kind::host, *loop)) {
      throw Obstacle(fmt::format("the directive at line {} keeps it there", directive->location.line));
    }
  }
}

void require_machine_support(const LoopBody& body, const ir::Program& program, const Machine& machine) {
  const std::vector<bool> live = body.live_nodes();
  for (const Access& access : body.accesses) {
    if (access.stored != no_node || (access.loaded != no_node && live[access.loaded])) {
      require_word(access.element.type(), access.element, program, machine);
      require_alignment(access.element, program);
    }
  }
  for (const Reduction& reduction : body.reductions) {
    require_word(reduction.home.type(), reduction.home, program, machine);
    require_operation(reduction.op, reduction.home.type(), machine);
  }
  for (NodeId id = 0; id < body.flow.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = body.flow[id];
    require_word(node.type, node.expr, program, machine);
    if (node.kind == Node::Kind::operation) require_operation(node.op, body.flow.operation_type(id), machine);
    if (node.kind == Node::Kind::scan) require_operation(node.op, node.type, machine);
  }
}

void require_source_order(const LoopBody& body, const ir::Program& program) {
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
    throw Obstacle(fmt::format("the clusters would reorder its reduction{}, which --strict-fp forbids",
                               is_named ? " into " + ir::to_string(reduction.home, program) : ""),
                   {}, {reduction.home.location()});
  }
}

}  // namespace sf95c::xform
