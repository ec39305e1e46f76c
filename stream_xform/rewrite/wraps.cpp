#include "stream_xform/rewrite/wraps.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/definitions.h"
#include "core/ir/edit.h"
#include "core/ir/range.h"
#include "stream_xform/rewrite/boundaries.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;

class Unwrapper {
 public:
  explicit Unwrapper(const ir::Program& program) : program_(program) {}

  std::vector<Walk> walks;

  void run(ir::Block& block, ir::Definitions definitions) {
    for (ir::Stmt& stmt : block) {
      const ir::Stmt source = stmt;
      const auto unwrap_in = [&](Expr& expr) {
        expr = ir::rewrite(
            expr, [&](const Expr& node) { return node.is_element() ? unwrapped(node, definitions) : node; });
      };
      if (auto* assign = std::get_if<ir::Assign>(&stmt.what)) {
        unwrap_in(assign->target);
        unwrap_in(assign->value);
      } else if (auto* test = std::get_if<ir::If>(&stmt.what)) {
        unwrap_in(test->condition);
        for (ir::Block* branch : ir::blocks_of(stmt)) run(*branch, definitions);
      } else if (auto* loop = std::get_if<ir::Do>(&stmt.what)) {
        loops_.push_back({loop->counter, loop->first = definitions.resolved(loop->first),
                          loop->last = definitions.resolved(loop->last), loop->step});
        definitions.forget(ir::Changes(program_, {&source, 1}));
        run(loop->body, definitions);
        loops_.pop_back();
      }
      definitions.pass(source);
    }
  }

 private:
  Expr unwrapped(const Expr& element, const ir::Definitions& definitions) {
    std::vector<Expr> subscripts = element.operands();
    for (std::size_t d = 0; d < subscripts.size(); ++d) {
      const Expr source = subscripts[d] = definitions.resolved(subscripts[d]);
      for (const ir::Do& loop : loops_) {
        if (loop.step.integer() != 1 || !ir::depends_on(program_, source, loop.counter.variable())) continue;
        bool wraps = false;
        subscripts[d] = ir::tidy(ir::rewrite(subscripts[d], [&](const Expr& node) {
          const std::optional<Boundary> boundary = boundary_of(node, loop);
          wraps = wraps || (boundary && boundary->front + boundary->back > 0);
          return boundary ? boundary->outcome : node;
        }));
        walks.push_back({element.variable(), d, ir::tidy(subscripts[d] - loop.counter + loop.first),
                         ir::tidy(loop.last - loop.first + ir::wide(1)), wraps, loop, source});
      }
    }
    return element.with_operands(std::move(subscripts));
  }

  const ir::Program& program_;
  std::vector<ir::Do> loops_;
};

}  // namespace

/// Between its boundaries it is known to follow the counter, so the few iterations at each end settle it.
Expr Walk::goes_round(const Expr& first) const {
  const std::optional<std::int64_t> shift = ir::constant_difference(start, first);
  if (!shift || std::abs(*shift) > plan::thresholds::widest_boundary) return ir::integer(0);
  if (!wraps) return ir::integer(*shift == 0 ? 1 : 0);
  std::vector<Expr> tests;
  for (std::int64_t trip = 0; trip <= plan::thresholds::widest_boundary; ++trip) {
    const auto expect = [&](const Expr& counter, const Expr& subscript) {
      tests.push_back(ir::compare(ir::Op::equal, ir::with_value(source, loop.counter, counter), subscript));
    };
    expect(loop.first + ir::wide(trip), start + ir::wide(trip) + trips * ir::wide(trip + *shift < 0 ? 1 : 0));
    expect(loop.last - ir::wide(trip), start - ir::wide(trip + 1) + trips * ir::wide(trip < *shift ? 0 : 1));
  }
  return ir::all_of(tests);
}

bool Unwrapped::has_wraps() const {
  return std::ranges::any_of(walks, &Walk::wraps);
}

Unwrapped unwrap(const ir::Block& step, const ir::Program& program) {
  Unwrapped result{step};
  Unwrapper unwrapper(program);
  unwrapper.run(result.step, ir::Definitions(program));
  result.walks = std::move(unwrapper.walks);
  return result;
}

}  // namespace sf95c::xform::stencil
