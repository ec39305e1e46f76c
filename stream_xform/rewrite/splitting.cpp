#include "stream_xform/rewrite/splitting.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/region.h"
#include "stream_xform/rewrite/boundaries.h"
#include "stream_xform/rewrite/stops.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;

class Splitter {
 public:
  Splitter(const ir::Program& program, ir::Procedure& procedure, const ir::Liveness& liveness,
           ir::Diagnostics& remarks)
      : program_(program), procedure_(procedure), liveness_(liveness), remarks_(remarks) {}

  /// Inner loops go first, so that `source` is always the statement that liveness knows.
  ir::Block run(const ir::Block& block) {
    ir::Block result;
    for (const ir::Stmt& source : block) {
      ir::Stmt stmt = source;
      const auto inside = ir::blocks_of(source);
      for (std::size_t i = 0; i < inside.size(); ++i) *ir::blocks_of(stmt)[i] = run(*inside[i]);
      const auto* loop = stmt.as<ir::Do>();
      if (loop != nullptr &&
          ir::count_statements(ir::body_of(source)) <= plan::thresholds::largest_peeled_body &&
          can_split(stmt) && !liveness_.is_live_after(source, loop->counter.variable())) {
        split(std::move(stmt), result);
      } else {
        result.push_back(std::move(stmt));
      }
    }
    return result;
  }

 private:
  bool can_split(const ir::Stmt& stmt) const {
    const ir::Do& loop = *stmt.as<ir::Do>();
    if (loop.step.integer() != 1 ||
        !(dc::is_innermost(stmt) ? dc::is_plain({&stmt, 1}) : is_plain_but_for_stops(stmt)) ||
        ir::count_statements(loop.body) > plan::thresholds::largest_split_body)
      return false;
    const ir::Changes changes(program_, {&stmt, 1});
    if (!changes.is_invariant(loop.first) || !changes.is_invariant(loop.last)) return false;

    // A test between the loops, as for the first time step, costs nothing where it is, unless it sets a
    // subscript.
    bool is_in_the_way = false;
    ir::for_each_stmt({&stmt, 1}, [&](const ir::Stmt& each) {
      const bool is_innermost = ir::is_loop(each) && dc::is_innermost(each);
      if (!is_innermost && !sets_only_integers(each)) return;
      ir::for_each_use(program_, is_innermost ? ir::Statements(ir::body_of(each)) : ir::Statements(&each, 1),
                       [&](const Expr& node) { is_in_the_way = is_in_the_way || boundary_of(node, loop); });
    });
    return is_in_the_way;
  }

  void split(ir::Stmt stmt, ir::Block& result) {
    const ir::Do whole = *stmt.as<ir::Do>();
    auto& middle = std::get<ir::Do>(stmt.what);
    std::int64_t front = 0;
    std::int64_t back = 0;
    ir::rewrite(middle.body, [&](const Expr& node) {
      const std::optional<Boundary> boundary = boundary_of(node, whole);
      if (!boundary) return node;
      front = std::max(front, boundary->front);
      back = std::max(back, boundary->back);
      return boundary->outcome;
    });
    const std::int64_t added = (front + back) * ir::count_statements(whole.body);
    if (added > allowance_) {
      result.push_back({whole, stmt.location, stmt.is_added});
      return;
    }
    allowance_ -= added;
    const ir::Type type = whole.counter.type();
    middle.first = whole.first + ir::integer(front, type);
    middle.last = whole.last - ir::integer(back, type);
    const Expr after_front = middle.first;

    const ir::Location location = stmt.location;
    const auto peel = [&](const Expr& counter, const Expr& exists) {
      ir::Block copy = ir::copy_of(whole.body, procedure_);
      ir::substitute(copy, whole.counter, counter);
      result.push_back({ir::If{exists, std::move(copy)}, location, true});
    };
    for (std::int64_t trip = 0; trip < front; ++trip) {
      const Expr counter = whole.first + ir::integer(trip, type);
      peel(counter, ir::combine(Op::less_equal, counter, whole.last));
    }
    result.push_back(std::move(stmt));
    for (std::int64_t trip = back - 1; trip >= 0; --trip) {
      const Expr counter = whole.last - ir::integer(trip, type);
      peel(counter, ir::combine(Op::greater_equal, counter, after_front));
    }
    if (front + back == 0) return;
    remarks_.add({ir::Severity::remark,
                  location,
                  "this loop is split at its boundary tests",
                  {fmt::format("its first {} and last {} iterations run by themselves", front, back)}});
  }

  const ir::Program& program_;
  ir::Procedure& procedure_;
  const ir::Liveness& liveness_;
  ir::Diagnostics& remarks_;
  std::int64_t allowance_ = plan::thresholds::most_added_by_splitting + ir::count_statements(procedure_.body);
};

}  // namespace

bool split_at_boundaries(ir::Program& program, ir::Diagnostics& remarks) {
  bool has_split = false;
  const ir::Liveness liveness(program);
  for (ir::Procedure& procedure : program.procedures) {
    ir::Block body = Splitter(program, procedure, liveness, remarks).run(procedure.body);
    has_split = has_split || ir::count_statements(body) > ir::count_statements(procedure.body);
    procedure.body = std::move(body);
  }
  return has_split;
}

}  // namespace sf95c::xform
