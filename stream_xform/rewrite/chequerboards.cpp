#include "stream_xform/rewrite/chequerboards.h"

#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/definitions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "core/ir/range.h"
#include "dc_matrix/colours.h"
#include "stream_xform/directives.h"
#include "stream_xform/rewrite/boundaries.h"
#include "stream_xform/rewrite/rewrite_profit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Op;
using ir::Stmt;

/// The loop, and each that follows only integer scalars in the one before.
struct RowLoops {
  dc::Nest loops;
  Expr first;  ///< Of the last.

  RowLoops(const Stmt& outer, ir::Definitions definitions, const ir::Program& program) : loops{&outer} {
    while (true) {
      const Block& body = ir::body_of(*loops.back());
      if (body.empty() || body.back().as<ir::Do>() == nullptr ||
          !std::all_of(body.begin(), body.end() - 1, sets_only_integers))
        return;
      for (const Stmt& each : std::span(body).first(body.size() - 1)) definitions.pass(each);
      first = definitions.resolved(body.back().as<ir::Do>()->first);
      loops.push_back(&body.back());
      definitions.forget(ir::Changes(program, {loops.back(), 1}));
    }
  }
};

/// The constant that it is whether the lowest bit of one integer in it is set or not; or else itself.
Expr in_either_pass(const Expr& value) {
  Expr bit;
  const auto with_bit = [&](int set) {
    return ir::rewrite(value, [&](const Expr& node) {
      if (!bit && node.is(Op::bit_and) && node.operands()[1].integer() == 1) bit = node;
      return bit && node == bit ? ir::integer(set, node.type()) : node;
    });
  };
  const Expr cleared = with_bit(0);
  return cleared.is_constant() && cleared == with_bit(1) ? cleared : value;
}

class BoardFiller {
 public:
  BoardFiller(const ir::Program& program, const Machine& machine, bool strict_fp, ir::Diagnostics& remarks)
      : program_(program), machine_(machine), strict_fp_(strict_fp), liveness_(program), remarks_(remarks) {}

  Block run(const Block& block, ir::Definitions definitions, ir::Procedure& procedure) {
    Block result;
    for (const Stmt& stmt : block) {
      const bool has_loops = ir::find_stmt({&stmt, 1}, ir::is_loop) != nullptr;
      has_loops ? definitions.forget(ir::Changes(program_, {&stmt, 1})) : definitions.pass(stmt);
      std::optional<Stmt> filled =
          stmt.as<ir::Do>() != nullptr ? fill(stmt, definitions, procedure) : std::nullopt;
      result.push_back(filled.value_or(stmt));
      const auto inside = ir::blocks_of(stmt);
      for (std::size_t i = 0; has_loops && !filled && i < inside.size(); ++i)
        *ir::blocks_of(result.back())[i] = run(*inside[i], definitions, procedure);
    }
    return result;
  }

 private:
  /// The start of a row where each sum whose parity it reads is even, or else odd. It holds where
  /// `tests_` do.
  Expr start_at(const Expr& first, int parity, const dc::Nest& outer, const ir::Changes& changes) {
    return ir::rewrite(first, [&](const Expr& node) {
      const bool is_remainder = node.is(Op::remainder) && node.operands()[1].integer() == 2;
      if (!(is_remainder || (node.is(Op::bit_and) && node.operands()[1].integer() == 1)) ||
          changes.is_invariant(node))
        return node;
      const Expr& sum = node.operands()[0];
      if (!colour_) colour_ = sum;
      const std::optional<std::int64_t> gap = dc::parity_of(sum - colour_).integer();
      const Expr least = dc::extreme(sum, outer, -1);
      if (!gap || !least) return node;
      if (is_remainder) tests_.push_back(ir::compare(Op::greater_equal, least, ir::integer(0)));
      return ir::integer((*gap + parity) % 2, node.type());
    });
  }

  bool walks_the_grid(const Stmt& loop) const {
    const std::vector<dc::Reference> references = dc::region_of(program_, {&loop, 1}).references;
    return std::ranges::any_of(references, [&](const dc::Reference& each) {
      return ir::depends_on(program_, each.element, loop.as<ir::Do>()->counter.variable());
    });
  }

  std::optional<Stmt> fill(const Stmt& stmt, const ir::Definitions& definitions, ir::Procedure& procedure) {
    const RowLoops chain(stmt, definitions, program_);
    const ir::Do& row = *chain.loops.back()->as<ir::Do>();
    if (chain.loops.size() < 2 || row.step.integer() != 2 || !dc::is_innermost(*chain.loops.back()) ||
        !dc::is_plain({&stmt, 1}) || !walks_the_grid(stmt) ||
        liveness_.is_live_after(*chain.loops.back(), row.counter.variable()) ||
        !directives_on(program_, {&stmt, 1}).empty() ||
        !may_stream(*chain.loops.back(), {&stmt, 1}, program_, machine_, strict_fp_))
      return std::nullopt;
    const ir::Changes changes(program_, {&stmt, 1});
    const dc::Nest outer(chain.loops.begin(), chain.loops.end() - 1);
    colour_ = {};
    tests_.clear();
    const Expr even = ir::tidy(start_at(chain.first, 0, outer, changes));
    if (!colour_) return std::nullopt;
    const Expr odd = ir::tidy(start_at(chain.first, 1, outer, changes));
    const std::optional<std::int64_t> gap = ir::constant_difference(odd, even);
    const Expr lowest = !gap ? in_either_pass(ir::combine(Op::min, even, odd)) : *gap < 0 ? odd : even;
    tests_.push_back(
        in_either_pass(ir::combine(Op::equal, ir::apply(Op::abs, {ir::tidy(odd - even)}), ir::integer(1))));
    const Expr condition = ir::all_of(tests_);
    if (!changes.is_invariant(even) || !changes.is_invariant(odd) || !changes.is_invariant(condition) ||
        condition.integer() == 0 || ir::is_safe(even + odd + condition, program_).integer() != 1 ||
        !ir::Changes(program_, row.body).is_invariant(colour_))
      return std::nullopt;

    Block filled = ir::copy_of({&stmt, 1}, procedure);
    auto* dense = &std::get<ir::Do>(filled.front().what);
    for (std::size_t depth = 1; depth < chain.loops.size(); ++depth)
      dense = &std::get<ir::Do>(dense->body.back().what);
    const Expr bit = ir::combine(Op::bit_and, dc::parity_of(row.counter + colour_ + even), ir::integer(1));
    dense->first = ir::convert(lowest, row.counter.type());
    dense->step = ir::integer(1, row.counter.type());
    dense->body = {{ir::If{ir::combine(Op::equal, bit, ir::integer(0)), std::move(dense->body)},
                    chain.loops.back()->location}};
    remarks_.add({ir::Severity::remark, chain.loops.back()->location,
                  "this loop runs over both colours, and a test picks its own"});
    return Stmt{ir::If{condition, std::move(filled), {stmt}}, stmt.location, true};
  }

  const ir::Program& program_;
  const Machine& machine_;
  bool strict_fp_;
  ir::Liveness liveness_;
  ir::Diagnostics& remarks_;
  Expr colour_;  ///< The first such sum.
  std::vector<Expr> tests_;
};

}  // namespace

void fill_in_chequerboards(ir::Program& program, const Machine& machine, bool strict_fp,
                           ir::Diagnostics& remarks) {
  BoardFiller filler(program, machine, strict_fp, remarks);
  const auto skips = [](const Stmt& each) {
    return each.as<ir::Do>() != nullptr && each.as<ir::Do>()->step.integer() == 2;
  };
  for (ir::Procedure& procedure : program.procedures) {
    if (ir::find_stmt(procedure.body, skips) != nullptr)
      procedure.body = filler.run(procedure.body, ir::Definitions(program), procedure);
  }
}

}  // namespace sf95c::xform
