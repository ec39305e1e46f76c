#include "backend/codegen/host_part.h"

namespace sf95c::codegen {

void add_host_part(ir::Builder& code, const plan::StripLoop& loop, const ir::Expr& begin, const ir::Expr& end,
                   ir::Block body) {
  const ir::Expr has_trips = ir::combine(ir::Op::less, begin, end);
  if (has_trips.integer() == 0) return;
  const ir::Expr& counter = loop.source->as<ir::Do>()->counter;
  const plan::Coverage& coverage = loop.coverage.value();
  const auto at = [&](const ir::Expr& iteration) {
    return ir::convert(coverage.first + iteration * coverage.step, counter.type());
  };
  ir::Do part{counter, code.remember("from", at(begin)), code.remember("to", at(end - ir::integer(1))),
              coverage.step, std::move(body)};
  code.add(
      ir::If{has_trips,
             {{std::move(part), loop.source->location, loop.source->is_added, loop.source->costs_nothing}},
             {}});
}

}  // namespace sf95c::codegen
