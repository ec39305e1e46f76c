#include "stream_xform/body/truth.h"

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"

namespace sf95c::xform {
namespace {

using ir::Op;

/// Tries every outcome of the tests that two formulas are made of.
class Cases {
 public:
  Cases(const Dataflow& flow, NodeId a, NodeId b) : flow_(flow), a_(add(a)), b_(add(b)) {}

  template <class Claim>
  bool all_have(Claim claim) const {
    if (atoms_.size() > plan::thresholds::most_atoms) return false;
    std::vector<std::int64_t> values(parts_.size());
    for (unsigned outcomes = 0; outcomes < 1U << atoms_.size(); ++outcomes) {
      for (std::size_t atom = 0; atom < atoms_.size(); ++atom) values[atoms_[atom]] = outcomes >> atom & 1U;
      for (std::size_t part = 0; part < parts_.size(); ++part) evaluate(parts_[part], values, values[part]);
      if (!claim(values[a_], values[b_])) return false;
    }
    return true;
  }

 private:
  struct Part {
    NodeId node = no_node;
    std::vector<std::size_t> operands;
  };

  std::size_t add(NodeId id) {
    if (const auto known = numbers_.find(id); known != numbers_.end()) return known->second;
    const Node& node = flow_[id];
    const bool is_logic = node.is(Op::logical_and) || node.is(Op::logical_or) || node.is(Op::select) ||
                          (node.is(Op::bit_xor) && flow_.is_integer(node.operands[1], 1));
    Part part{id};
    for (const NodeId operand : is_logic ? node.operands : std::vector<NodeId>{})
      part.operands.push_back(add(operand));
    if (!is_logic && !(node.is_invariant() && node.expr.integer())) atoms_.push_back(parts_.size());
    parts_.push_back(std::move(part));
    return numbers_[id] = parts_.size() - 1;
  }

  void evaluate(const Part& part, const std::vector<std::int64_t>& values, std::int64_t& value) const {
    const Node& node = flow_[part.node];
    if (part.operands.empty()) {
      if (node.is_invariant()) value = node.expr.integer().value_or(value);
      return;
    }
    const auto operand = [&](std::size_t index) {
      return static_cast<isa::Bits>(values[part.operands[std::min(index, part.operands.size() - 1)]]);
    };
    value = static_cast<std::int64_t>(isa::evaluate(node.op, node.type, operand(0), operand(1), operand(2)));
  }

  const Dataflow& flow_;
  std::map<NodeId, std::size_t> numbers_;
  std::vector<Part> parts_;  ///< Each after its operands.
  std::vector<std::size_t> atoms_;
  std::size_t a_;
  std::size_t b_;
};

}  // namespace

bool implies(const Dataflow& flow, NodeId a, NodeId b) {
  if (a == b || flow.is_integer(b, 1)) return true;
  return Cases(flow, a, b).all_have([](std::int64_t x, std::int64_t y) { return x == 0 || y != 0; });
}

bool exclude_each_other(const Dataflow& flow, NodeId a, NodeId b) {
  return Cases(flow, a, b).all_have([](std::int64_t x, std::int64_t y) { return x == 0 || y == 0; });
}

bool is_always_true(const Dataflow& flow, NodeId condition) {
  return Cases(flow, condition, condition).all_have([](std::int64_t x, std::int64_t) { return x != 0; });
}

bool counts(const Dataflow& flow, NodeId integer, NodeId condition) {
  return Cases(flow, integer, condition).all_have([](std::int64_t x, std::int64_t y) {
    return x == (y != 0 ? 1 : 0);
  });
}

}  // namespace sf95c::xform
