#include "stream_xform/rewrite/row_values.h"

#include <algorithm>
#include <span>
#include "dc_matrix/ties.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;

class Taker {
 public:
  Taker(Block& body, const RaggedNest& nest, const RaggedLoop& inner, const ir::Changes& row_changes,
        Probe& probe)
      : body_(body),
        nest_(nest),
        row_changes_(row_changes),
        probe_(probe),
        program_(probe.program()),
        changes_(program_, {&inner.stmt, 1}) {}

  std::vector<RowValue> run() {
    std::vector<Expr> sources;
    ir::for_each_stmt(body_, [&](const ir::Stmt& stmt) {
      if (const Expr target = ir::target_of(stmt); target && is_accumulator(target))
        sources.push_back(target);
    });
    take_all(sources, true);

    sources.clear();
    for (const ir::Stmt& stmt : body_) {
      for (const Expr& input : ir::inputs_of(stmt)) add_certain_elements(input, sources);
      if (!ir::is_closed({&stmt, 1})) break;
    }
    take_all(sources, false);

    sources.clear();
    for (const ir::VariableId id : ir::exposed_scalars(program_, body_)) {
      if (!program_.variables[id].is_array() && is_of_the_row(program_.scalar(id)))
        sources.push_back(program_.scalar(id));
    }
    take_all(sources, false);
    return std::move(values_);
  }

 private:
  bool is_of_the_row(const Expr& expr) const {
    return changes_.is_invariant(expr) && !mentions_a_new_scalar(expr) &&
           (!row_changes_.is_invariant(expr) || ir::depends_on(program_, expr, nest_.row.variable()));
  }

  bool mentions_a_new_scalar(const Expr& expr) const {
    return std::ranges::any_of(values_, [&](const RowValue& each) {
      return ir::depends_on(program_, expr, each.scalar.variable());
    });
  }

  /// The body names no other element of its array, and no other row has this one.
  bool is_accumulator(const Expr& target) const {
    const auto stays = [&](const Expr& subscript) { return changes_.is_invariant(subscript); };
    if (!target.is_element() || !std::ranges::all_of(target.operands(), stays) ||
        program_.variables[target.variable()].has_aliases)
      return false;
    bool is_alone = true;
    ir::for_each_use(program_, body_, [&](const Expr& node) {
      is_alone = is_alone && (node.variable() != target.variable() || node == target);
    });
    const ir::Stmt whole = nest_.around(joined(nest_.parts()));
    const auto is_its_write = [&](const dc::Reference& each) {
      return each.is_write && each.nest.size() > 1 && each.element.variable() == target.variable();
    };
    const auto joins_writes = [&](const dc::Tie& tie) {
      return is_its_write(tie.earlier) && is_its_write(tie.later);
    };
    return is_alone && !dc::Ties(program_, whole, 1, probe_.solver()).any({0, 1}, joins_writes);
  }

  /// Those that the expression reads whatever its guards say.
  void add_certain_elements(const Expr& expr, std::vector<Expr>& elements) const {
    if (expr.is_element() && is_of_the_row(expr)) return elements.push_back(expr);
    const bool guards = expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or);
    for (const Expr& operand : std::span(expr.operands()).first(guards ? 1 : expr.operands().size()))
      add_certain_elements(operand, elements);
  }

  void take_all(const std::vector<Expr>& sources, bool are_assigned) {
    const std::size_t first = values_.size();
    for (const Expr& source : sources) {
      if (std::ranges::count(values_, source, &RowValue::source) > 0) continue;
      const ir::Variable scalar = {
          .name = program_.variables[source.variable()].name, .type = source.type(), .is_temporary = true};
      values_.push_back({source, program_.scalar(program_.add(scalar)), are_assigned});
    }
    // Rewriting goes from the leaves up, so an element must go before those in its subscripts.
    std::ranges::stable_sort(std::span(values_).subspan(first), std::greater(), [](const RowValue& each) {
      int size = 0;
      ir::for_each_node(each.source, [&](const Expr&) { ++size; });
      return size;
    });
    for (const RowValue& each : std::span(values_).subspan(first))
      ir::rewrite(body_, [&](const Expr& node) { return node == each.source ? each.scalar : node; });
  }

  Block& body_;
  const RaggedNest& nest_;
  const ir::Changes& row_changes_;
  Probe& probe_;
  ir::Program& program_;
  ir::Changes changes_;  ///< Of the inner loop.
  std::vector<RowValue> values_;
};

}  // namespace

std::vector<RowValue> take_row_values(Block& body, const RaggedNest& nest, const RaggedLoop& inner,
                                      const ir::Changes& row_changes, Probe& probe) {
  return Taker(body, nest, inner, row_changes, probe).run();
}

}  // namespace sf95c::xform
