#include "stream_xform/rewrite/block_scalars.h"

#include <algorithm>

#include "core/ir/edit.h"
#include "dc_matrix/region.h"
#include "stream_xform/rewrite/expansion.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using Scalars = std::set<ir::VariableId>;

class Expander {
 public:
  Expander(const ir::Stmt& loop, Expr column, std::int64_t size, ScratchArrays& arrays,
           const ir::Program& program)
      : loop_(loop),
        column_(std::move(column)),
        size_(size),
        arrays_(arrays),
        program_(program),
        changes_(program, {&loop, 1}) {}

  /// `inner` is the loop around the body, if that is not the pivots'.
  void expand(ir::Block& body, const ir::Do* inner, Scalars live) {
    live.merge(ir::exposed_scalars(program_, body));
    for (auto at = body.begin(); at != body.end(); ++at) {
      if (auto* loop = std::get_if<ir::Do>(&at->what); loop != nullptr && inner == nullptr) {
        Scalars after = ir::exposed_scalars(program_, {at + 1, body.end()});
        after.insert(live.begin(), live.end());
        expand(loop->body, loop, std::move(after));
      }
      const auto* assign = at->as<ir::Assign>();
      if (assign == nullptr || assign->target.is_element() || live.contains(assign->target.variable()))
        continue;
      const Expr scalar = assign->target;
      const auto is_read_from = [&](auto from) {
        return ir::exposed_scalars(program_, {from, body.end()}).contains(scalar.variable());
      };
      auto end = at + 1;
      while (is_read_from(end)) ++end;
      const Expr element =
          is_read_from(at) || std::none_of(at, end, ir::is_loop) ? Expr{} : element_for(scalar, inner);
      if (!element) continue;
      ir::Block range(at, end);
      ir::rewrite(range, [&](const Expr& node) { return node == scalar ? element : node; });
      std::ranges::move(range, at);
    }
  }

 private:
  /// Absent if the inner loop has no hull.
  Expr element_for(const Expr& scalar, const ir::Do* inner) {
    const ir::Variable& variable = program_.variables[scalar.variable()];
    Bounds bounds = {{ir::integer(0), ir::integer(size_ - 1)}};
    std::vector<Expr> subscripts = {column_};
    if (inner != nullptr) {
      const bool rises = inner->step.integer() > 0;
      const Expr low = dc::extreme(rises ? inner->first : inner->last, {&loop_}, -1);
      const Expr high = dc::extreme(rises ? inner->last : inner->first, {&loop_}, 1);
      if (!changes_.is_invariant(low + high)) return {};
      bounds.insert(bounds.begin(), {low, high});
      subscripts.insert(subscripts.begin(), inner->counter);
    }
    const std::string meaning =
        variable.is_temporary ? "the array of partial results" : "the expanded " + variable.name;
    const ir::VariableId array =
        arrays_.add({.name = variable.name, .type = scalar.type(), .meaning = meaning}, bounds);
    return ir::read(array, scalar.type(), subscripts);
  }

  const ir::Stmt& loop_;
  Expr column_;
  std::int64_t size_;
  ScratchArrays& arrays_;
  const ir::Program& program_;
  ir::Changes changes_;
};

}  // namespace

ir::Block with_block_scalars(const ir::Stmt& loop, const Expr& column, std::int64_t size,
                             const Scalars& read_later, ScratchArrays& arrays, const ir::Program& program) {
  ir::Block body = ir::body_of(loop);
  Scalars kept = read_later;
  for (const ir::VariableId id : ir::assigned_scalars(body)) {
    if (!is_only_a_value(program, id, body)) kept.insert(id);
  }
  Expander(loop, column, size, arrays, program).expand(body, nullptr, kept);
  return body;
}

}  // namespace sf95c::xform
