#include "stream_xform/rewrite/rewrite_profit.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "core/ir/edit.h"
#include "core/isa/datapath.h"
#include "dc_matrix/region.h"
#include "stream_xform/body/recipes.h"

namespace sf95c::xform {
namespace {

constexpr int copies_of_a_buffer = 2;

bool can_compute(const ir::Expr& expr, const ir::Changes& changes, const Machine& machine, bool strict_fp) {
  if (changes.is_invariant(expr)) return true;
  if ((expr.is_element() || isa::is_real(expr.type())) && isa::size_of(expr.type()) > machine.word_bytes())
    return false;
  if (expr.kind() != ir::Expr::Kind::operation) return true;
  if (expr.op() >= ir::Op::power && !isa::clusters_can_compute(machine, expr.op(), expr.operation_type()) &&
      (strict_fp || function_recipe(expr.op(), expr.type()).empty()))
    return false;
  return std::ranges::all_of(
      expr.operands(), [&](const ir::Expr& each) { return can_compute(each, changes, machine, strict_fp); });
}

}  // namespace

bool may_stream(const ir::Stmt& loop, ir::Statements around, const ir::Program& program,
                const Machine& machine, bool strict_fp) {
  const ir::Changes changes(program, {&loop, 1});
  const std::set<ir::VariableId> carried =
      strict_fp ? ir::exposed_scalars(program, around) : std::set<ir::VariableId>{};
  const auto is_for_the_host = [&](const ir::Stmt& each) {
    const ir::Expr target = ir::target_of(each);
    if (target && isa::is_real(target.type()) && carried.contains(target.variable())) return true;
    return !std::ranges::all_of(ir::inputs_of(each), [&](const ir::Expr& input) {
      return can_compute(input, changes, machine, strict_fp);
    }) || (target && target.is_element() && isa::size_of(target.type()) > machine.word_bytes());
  };
  return ir::find_stmt(ir::body_of(loop), is_for_the_host) == nullptr;
}

double saving_per_trip(ir::Statements statements, int more_streams, const ir::Program& program,
                       const Machine& machine, bool strict_fp) {
  double saving = 0;
  ir::for_each_stmt(statements, [&](const ir::Stmt& loop) {
    if (!ir::is_loop(loop) || !dc::is_innermost(loop)) return;
    if (!may_stream(loop, statements, program, machine, strict_fp)) {
      saving -= plan::host_cycles_per_trip(loop, machine);
      return;
    }
    const auto references = std::ranges::count_if(dc::region_of(program, {&loop, 1}).references,
                                                  &ir::Expr::is_element, &dc::Reference::element);
    const auto streams = static_cast<double>(
        std::clamp<std::int64_t>(references + more_streams, 1, machine.srf.cluster_buffers));
    const double strip = static_cast<double>(machine.srf_words()) / (copies_of_a_buffer * streams);
    saving += plan::host_cycles_per_trip(loop, machine) - plan::thresholds::instructions_for_a_stream *
                                                              streams * machine.host.cycles_per_instruction /
                                                              strip;
  });
  return saving;
}

}  // namespace sf95c::xform
