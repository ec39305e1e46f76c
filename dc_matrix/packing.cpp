#include "dc_matrix/packing.h"

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::dc {
namespace {

using ir::Expr;

/// Follows every assignment to the count, to see that the elements from 1 up to it are always written.
class PackingTest {
 public:
  PackingTest(Expr count, Expr read, const ir::Program& program)
      : count_(std::move(count)), read_(std::move(read)), program_(program) {}

  bool holds_in(const ir::Block& block) const {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const auto holds_inside = [&](const ir::Block* inner) { return holds_in(*inner); };
      if (!std::ranges::all_of(ir::blocks_of(block[at]), holds_inside)) return false;
      const bool may_change = ir::blocks_of(block[at]).empty()
                                  ? ir::Changes(program_, {&block[at], 1}).changes(count_.variable())
                                  : ir::target_of(block[at]) == count_;
      if (!may_change) continue;
      const auto* assign = block[at].as<ir::Assign>();
      const bool keeps_it = assign != nullptr && (assign->value.integer() == 0 ||
                                                  (ir::constant_difference(assign->value, count_) == 1 &&
                                                   appends(std::span(block).subspan(at + 1))));
      if (!keeps_it) return false;
    }
    return true;
  }

 private:
  /// Whether the assignments at the front write the new last element before they read the list.
  bool appends(ir::Statements statements) const {
    std::vector<Expr> subscripts = read_.operands();
    subscripts.back() = count_;
    const Expr last = read_.with_operands(std::move(subscripts));
    for (const ir::Stmt& stmt : statements) {
      const auto* assign = stmt.as<ir::Assign>();
      if (assign == nullptr || assign->target == count_ ||
          ir::depends_on(program_, assign->value, read_.variable()))
        return false;
      if (ir::same_element(assign->target, last)) return true;
    }
    return false;
  }

  Expr count_;
  Expr read_;
  const ir::Program& program_;
};

}  // namespace

bool reads_packed_list(const Reference& read, const ir::Stmt& loop, const ir::Program& program) {
  const std::vector<Expr>& subscripts = read.element.operands();
  if (read.nest.size() < 2 ||
      !std::all_of(subscripts.begin(), subscripts.end() - 1, std::mem_fn(&Expr::is_constant)))
    return false;
  const Nest inside(read.nest.begin() + 1, read.nest.end());
  const Expr low = extreme(subscripts.back(), inside, -1);
  const Expr high = extreme(subscripts.back(), inside, 1);
  if (!low || !high || low.integer() < 1) return false;
  const ir::Affine end = ir::affine_form(high);
  if (end.terms.size() != 1 || end.terms[0].coefficient != 1 || end.constant > 0) return false;
  const Expr& count = end.terms[0].atom;
  if (!count.is_read() || count.is_element() || program.variables[count.variable()].has_aliases) return false;

  // The count must be the same at the read as where the loops that walk the list take their bounds.
  const auto is_steady = [&](const ir::Stmt* each) {
    const auto is_bounded = [&](const Expr& bound) {
      return ir::depends_on(program, bound, count.variable());
    };
    return std::ranges::none_of(ir::inputs_of(*each), is_bounded) ||
           !ir::Changes(program, {each, 1}).changes(count.variable());
  };
  const ir::Block& body = ir::body_of(loop);
  const auto counts = [&](const ir::Stmt& each) { return ir::target_of(each) == count; };
  return ir::find_stmt(body, counts) != nullptr && PackingTest(count, read.element, program).holds_in(body) &&
         std::ranges::all_of(inside, is_steady) &&
         !ir::exposed_scalars(program, body).contains(count.variable());
}

}  // namespace sf95c::dc
