#include "stream_xform/body/reductions.h"

#include <fmt/format.h>

#include "core/ir/print.h"

namespace sf95c::xform {

void find_reductions(LoopBody& body, const ir::Program& program, const IsNeededAfter& is_needed_after) {
  for (const Scalar& scalar : body.scalars) {
    if (scalar.final == scalar.initial || !(scalar.is_needed || is_needed_after(scalar.home))) continue;
    const std::optional<Fold> fold = fold_of(body.flow, scalar.initial, scalar.final);
    const std::optional<Reduction> reduction = fold ? reduction_of(scalar.home, *fold) : std::nullopt;
    if (!reduction) throw carried_value(scalar.home, program);
    body.reductions.push_back(*reduction);
  }
  const std::vector<bool> live = body.live_nodes();
  for (const Scalar& scalar : body.scalars) {
    if (live[scalar.initial]) throw carried_value(scalar.home, program);
  }
}

std::optional<Reduction> reduction_of(const ir::Expr& home, const Fold& fold) {
  if (fold.op != ir::Op::copy && fold.restart != no_node) return std::nullopt;
  const bool is_product = fold.op == ir::Op::multiply && isa::is_real(home.type());
  if (is_product) require_one_term(home, fold);
  return Reduction{.home = home,
                   .op = fold.op,
                   .value = fold.term,
                   .condition = fold.restart,
                   .initial_nan_wins = fold.initial_nan_wins,
                   .keeps_order = is_product,
                   .regroups = fold.regroups,
                   .may_overflow = fold.may_overflow};
}

void require_one_term(const ir::Expr& home, const Fold& fold) {
  if (!fold.regroups) return;
  throw Obstacle(fmt::format("a real {} keeps the source's order, which the clusters do only for one {} in "
                             "each iteration",
                             fold.op == ir::Op::add ? "running sum" : "product",
                             fold.op == ir::Op::add ? "term" : "factor"),
                 "parentheses that make them one would let the loop run on the clusters", {home.location()});
}

Obstacle carried_value(const ir::Expr& home, const ir::Program& program) {
  return Obstacle(fmt::format("each iteration uses the value that the one before left in {}",
                              ir::to_string(home, program)),
                  "computing it from the loop's counter, or only accumulating into it, would let the loop "
                  "run on the clusters",
                  {home.location()});
}

}  // namespace sf95c::xform
