#include "stream_xform/search/host_version.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "backend/time_model/trace.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/clamps.h"

namespace sf95c::xform {
namespace {

using ir::Expr;

/// The other loops only repeat the work, which is then longer in either plan.
bool is_in_strips(const ir::Stmt& loop, const plan::Region& region) {
  const auto takes_it = [&](const plan::StripLoop& each) {
    const ir::Statements own = plan::statements_of(each, region);
    return ir::holds(own, loop) && !(each.time_tile && own.data() == &loop);
  };
  return std::ranges::any_of(region.loops, takes_it) ||
         std::ranges::any_of(region.versions, [&](const auto& each) { return is_in_strips(loop, each); });
}

class HostVersionFinder {
 public:
  HostVersionFinder(const plan::Region& plan, const dc::Region& source, Context& context)
      : plan_(plan),
        source_(source),
        model_(context.model),
        entry_(source, 1, 1, model_),
        host_{.procedure = plan.procedure, .statements = plan.statements, .runs_once = plan.runs_once},
        runs_(model_.history.count_runs(plan.statements.front(), plan.procedure)
                  .value_or(plan::typical_steps)) {}

  std::optional<HostVersion> run() {
    for (const dc::Nest& nest : source_.nests) {
      if (nest.back()->as<ir::Do>() != nullptr && is_in_strips(*nest.back(), plan_) && !add_span(nest))
        return std::nullopt;
    }
    // At size 1 most loops have no iterations, so it tells nothing.
    std::int64_t size = 2;
    if (spans_.empty() || !is_host_faster(size)) return std::nullopt;
    while (2 * size < plan::typical_extent && is_host_faster(2 * size)) size *= 2;
    for (std::int64_t step = size / 2; step > 0; step /= 2) size += is_host_faster(size + step) ? step : 0;

    const plan::Values values = values_at(size);
    std::vector<Expr> tests;
    for (const Expr& span : spans_) {
      tests.push_back(ir::is_safe(span, model_.program));
      tests.push_back(ir::combine(ir::Op::less_equal, span, ir::wide(values.of(span).integer())));
    }
    host_.guard = ir::all_of(tests);
    return HostVersion{std::move(host_), size};
  }

 private:
  /// The lowest value, or with `side` 1 the highest, in terms of what holds where the region starts.
  Expr end_of(const Expr& value, const dc::Nest& nest, int side) const {
    const Expr end = dc::furthest(value, nest, side);
    return end ? entry_.at_entry(end, *nest.back()) : end;
  }

  /// What bounds the trips of the innermost: its own bounds, or else those of an array that it walks.
  Expr span_of(const dc::Nest& nest) const {
    const ir::Do& loop = *nest.back()->as<ir::Do>();
    const Expr forward = loop.last - loop.first;
    const Expr own = loop.step.integer().value_or(1) > 0 ? forward : loop.first - loop.last;
    if (Expr span = loop.step.is_constant() ? end_of(own, nest, 1) : Expr{}) return span;
    for (const dc::Reference& each : source_.references) {
      if (std::ranges::count(each.nest, nest.back()) == 0) continue;
      for (std::size_t d = 0; d < each.element.operands().size(); ++d) {
        const Expr& subscript = each.element.operands()[d];
        if (ir::affine_form(subscript).coefficient_of(loop.counter) == 0) continue;
        const ir::Dimension& bounds = model_.program.variables[each.element.variable()].dimensions[d];
        Expr low = end_of(subscript, each.nest, -1);
        Expr high = end_of(subscript, each.nest, 1);
        if (!low) low = end_of(bounds.lower, nest, -1);
        if (!high && bounds.upper) high = end_of(bounds.upper, nest, 1);
        if (low && high && !ir::constant_difference(high, low)) return high - low;
      }
    }
    return {};
  }

  bool add_span(const dc::Nest& nest) {
    Expr span = span_of(nest);
    if (!span) return false;
    own_spans_[nest.back()] = span;
    span = ir::tidy(span - ir::integer(ir::affine_form(span).constant));
    if (!span.is_constant() && std::ranges::count(spans_, span) == 0) spans_.push_back(span);
    return true;
  }

  /// The timeline counts the trips of a loop only if it knows them.
  plan::Values values_at(std::int64_t size) const {
    plan::Values values = model_.history.values_before(plan_.statements.front(), plan_.procedure, {size});
    for (const Expr& span : spans_) {
      ir::for_each_node(span, [&](const Expr& node) {
        if (node.is_read()) values.set(node, {values.of(node).bits});
      });
    }
    return values;
  }

  /// The timeline may be wrong about a nest's tests, which must not cost the nest a large gain.
  bool are_nests_short(const plan::Values& values) const {
    return std::ranges::all_of(source_.nests, [&](const dc::Nest& nest) {
      if (!dc::is_innermost(*nest.back()) || !own_spans_.contains(nest.back())) return true;
      double cycles = plan::host_cycles_per_trip(*nest.back(), model_.machine);
      for (const ir::Stmt* loop : nest) {
        if (const auto span = own_spans_.find(loop); span != own_spans_.end())
          cycles *= static_cast<double>(std::max<std::int64_t>(values.of(span->second).integer() + 1, 1));
      }
      return cycles <=
             plan::thresholds::instructions_for_a_short_nest * model_.machine.host.cycles_per_instruction;
    });
  }

  bool is_host_faster(std::int64_t size) const {
    const plan::AtSize certain(model_, size);
    const plan::Values values = values_at(size);
    if (!are_nests_short(values)) return false;
    double guards = 0;
    const auto version = std::ranges::find_if(plan_.versions, [&](const plan::Region& each) {
      guards += runs_ * plan::host_cycles(each.guard, model_.machine);
      return values.of(each.guard).bits != 0;
    });
    return plan::cycles_of_runs(host_, values, runs_, model_) <=
           guards + plan::cycles_of_runs(version != plan_.versions.end() ? *version : plan_, values, runs_,
                                         model_);
  }

  const plan::Region& plan_;
  const dc::Region& source_;
  plan::Model& model_;
  Assumptions entry_;
  plan::Region host_;
  double runs_;
  std::map<const ir::Stmt*, Expr> own_spans_;  ///< Of the loops that strips take.
  std::vector<Expr> spans_;                    ///< The distinct ones, without their constant terms.
};

}  // namespace

std::optional<HostVersion> find_host_version(const plan::Region& plan, const dc::Region& source,
                                             Context& context) {
  return HostVersionFinder(plan, source, context).run();
}

}  // namespace sf95c::xform
