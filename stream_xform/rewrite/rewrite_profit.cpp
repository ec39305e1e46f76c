#include "stream_xform/rewrite/rewrite_profit.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

constexpr int copies_of_a_buffer = 2;

}  // namespace

double saving_per_trip(ir::Statements statements, int more_streams, const ir::Program& program,
                       const Machine& machine) {
  double saving = 0;
  ir::for_each_stmt(statements, [&](const ir::Stmt& loop) {
    if (!ir::is_loop(loop) || !dc::is_innermost(loop)) return;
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
