#include "stream_xform/body/reductions.h"

#include <fmt/format.h>

#include "core/ir/quote.h"

namespace sf95c::xform {

namespace {

/// That of the statements outside the inner loops, which those inside must agree with.
std::optional<Fold> whole_fold(LoopBody& body, const Scalar& scalar) {
  std::optional<Fold> fold = fold_of(body.flow, scalar.initial, scalar.final);
  for (const auto& [node, inner] : scalar.accumulations) {
    if (fold && fold->term == no_node)
      fold = {inner.op, body.flow.invariant(identity_of(inner.op, scalar.home.type()))};
    if (!fold || fold->op != inner.op || fold->restart != no_node) return std::nullopt;
    fold->initial_nan_wins = fold->initial_nan_wins || inner.initial_nan_wins;
    fold->regroups = fold->regroups || inner.regroups;
    fold->may_overflow = fold->may_overflow || inner.may_overflow;
    body.flow.edit(node).offset = static_cast<int>(body.reductions.size());
  }
  return fold;
}

}  // namespace

void find_reductions(LoopBody& body, const ir::Program& program, const IsNeededAfter& is_needed_after) {
  for (const Scalar& scalar : body.scalars) {
    const bool changes = scalar.final != scalar.initial || !scalar.accumulations.empty();
    if (!changes || !(scalar.is_needed || is_needed_after(scalar.home))) continue;
    // As of the counters of inner loops. Such a body is fused with no other that might assign it.
    if (!body.loops.empty() && body.flow[scalar.final].is_invariant() && scalar.accumulations.empty() &&
        !scalar.home.is_element() && !scalar.is_needed) {
      body.last_values.push_back({scalar.home, body.flow[scalar.final].expr});
      continue;
    }
    const std::optional<Fold> fold = whole_fold(body, scalar);
    const std::optional<Reduction> reduction = fold ? reduction_of(body, scalar.home, *fold) : std::nullopt;
    if (!reduction) return body.refuse(carried_value(scalar.home, program));
    body.reductions.push_back(*reduction);
  }
  const std::vector<bool> live = body.live_nodes();
  for (const Scalar& scalar : body.scalars) {
    if (live[scalar.initial]) body.refuse(carried_value(scalar.home, program));
  }
}

std::optional<Reduction> reduction_of(LoopBody& body, const ir::Expr& home, const Fold& fold) {
  if (fold.op != ir::Op::copy && fold.restart != no_node) return std::nullopt;
  const bool is_product = fold.op == ir::Op::multiply && isa::is_real(home.type());
  if (is_product) require_one_term(body, home, fold);
  return Reduction{.home = home,
                   .op = fold.op,
                   .value = fold.term,
                   .condition = fold.restart,
                   .initial_nan_wins = fold.initial_nan_wins,
                   .keeps_order = is_product,
                   .regroups = fold.regroups,
                   .may_overflow = fold.may_overflow};
}

void require_one_term(LoopBody& body, const ir::Expr& home, const Fold& fold) {
  if (!fold.regroups) return;
  body.refuse({fmt::format("a real {} keeps the source's order, which the clusters do only for one {} in "
                           "each iteration",
                           fold.op == ir::Op::add ? "running sum" : "product",
                           fold.op == ir::Op::add ? "term" : "factor"),
               "parentheses that make them one would let the loop run on the clusters",
               {home.location()}});
}

Obstacle carried_value(const ir::Expr& home, const ir::Program& program) {
  return {fmt::format("each iteration uses the value that the one before left in {}",
                      ir::to_source(home, program)),
          "computing it from the loop's counter, or only accumulating into it, would let the loop "
          "run on the clusters",
          {home.location()}};
}

}  // namespace sf95c::xform
