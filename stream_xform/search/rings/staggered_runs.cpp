#include "stream_xform/search/rings/staggered_runs.h"

#include <fmt/format.h>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/edit.h"
#include "stream_xform/search/rings/ring_cover.h"

namespace sf95c::xform::stencil {
namespace {

/// A statement, or several that the plan has fused already. A run takes all of them or none.
struct RunUnit {
  ir::Statements statements;
  std::set<ir::VariableId> arrays;  ///< None unless it is a nest.
  std::vector<ir::Expr> spans;      ///< Of its loops: one less than the iterations.
  std::optional<bool> can_join;     ///< Found when it is first asked for.
};

ir::Statements statements_of(std::span<const RunUnit> run) {
  return {run.front().statements.data(), &run.back().statements.back() + 1};
}

bool shares_an_array(const RunUnit& a, const RunUnit& b) {
  return &a != &b && std::ranges::find_first_of(a.arrays, b.arrays) != a.arrays.end();
}

/// Whether a pass could save traffic that plain fusion cannot, and needs both ends of the run for it.
bool is_staggered(std::span<const RunUnit> run) {
  const auto is_linked = [&](const RunUnit& unit) {
    return std::ranges::any_of(run, [&](const RunUnit& other) { return shares_an_array(unit, other); });
  };
  const auto are_staggered = [](const RunUnit& a, const RunUnit& b) {
    const auto are_equal = [](const ir::Expr& one, const ir::Expr& other) {
      return ir::constant_difference(one, other) == 0;
    };
    return shares_an_array(a, b) && !std::ranges::equal(a.spans, b.spans, are_equal);
  };
  return is_linked(run.front()) && is_linked(run.back()) &&
         std::ranges::find_first_of(run, run, are_staggered) != run.end();
}

class RunSearch {
 public:
  RunSearch(const Rivals& rivals, ReadyCovers& covers, Analyses& analyses)
      : rivals_(rivals),
        request_{.points = analyses.context.wishes.points,
                 .overlaps = analyses.context.passes.has(Pass::overlap)},
        context_(analyses.context),
        reader_(analyses.grids),
        covers_(covers) {}

  void search(ir::Statements block) {
    std::vector<RunUnit> units;
    while (!block.empty()) block = block.subspan(units.emplace_back(unit_at(block)).statements.size());
    for (std::span<RunUnit> rest = units; !rest.empty();) {
      const std::span<const RunUnit> run = longest_run(rest);
      const std::size_t count = std::max<std::size_t>(run.size(), 1);
      if (run.empty() || !covers_.contains(run.front().statements.data())) {
        for (const RunUnit& each : rest.first(count)) search_inside(each.statements.front());
      }
      rest = rest.subspan(count);
    }
  }

 private:
  RunUnit unit_at(ir::Statements rest) const {
    const plan::Cover* cover = rivals_.best.first_cover_at(rest.front());
    RunUnit unit{cover != nullptr ? cover->statements : rest.first(1)};
    if (rest.front().as<ir::Do>() == nullptr) return unit;
    ir::for_each_use(context_.program, unit.statements, [&](const ir::Expr& node) {
      if (node.is_element()) unit.arrays.insert(node.variable());
    });
    for (const ir::Stmt* each : dc::perfect_loops(rest.front())) {
      const ir::Do& loop = *each->as<ir::Do>();
      unit.spans.push_back((loop.last - loop.first) * loop.step);
    }
    return unit;
  }

  void search_inside(const ir::Stmt& stmt) {
    if (rivals_.best.first_cover_at(stmt) != nullptr) return;
    if (const auto* test = stmt.as<ir::If>(); test != nullptr && (test->is_fallback || test->is_nearly_sure))
      return search(test->then_body);
    if (ir::is_loop(stmt)) host_loops_.push_back(&stmt);
    if (!require_rings_allowed(host_loops_, context_)) {
      for (const ir::Block* inner : ir::blocks_of(stmt)) search(*inner);
    }
    if (ir::is_loop(stmt)) host_loops_.pop_back();
  }

  /// An allocation makes sense only together with its release, so the whole run decides on those.
  bool can_join(RunUnit& unit) {
    const ir::Stmt& first = unit.statements.front();
    if (!unit.can_join) {
      unit.can_join = !covers_.contains(&first) && directives_on(context_.program, unit.statements).empty() &&
                      (first.as<ir::CallRoutine>() != nullptr || reader_.read_single_step(unit.statements));
    }
    return *unit.can_join;
  }

  /// The longest that starts with the first unit and is a stencil; it gets a cover if that is faster.
  std::span<const RunUnit> longest_run(std::span<RunUnit> units) {
    for (std::size_t count = std::min(units.size(), plan::thresholds::longest_staggered_run);
         count > 1 && tried_ < plan::thresholds::most_staggered_runs; --count) {
      const std::span<RunUnit> run = units.first(count);
      if (!is_staggered(run) || !std::ranges::all_of(run, [&](RunUnit& each) { return can_join(each); }))
        continue;
      ++tried_;
      Result<TimeLoop> step = reader_.read_single_step(statements_of(run));
      if (!step) continue;
      if (Result<Stencil> stencil =
              find_stencil(std::move(*step), context_, reader_.matrix.dependences.solver())) {
        offer(statements_of(run), std::move(*stencil));
        return run;
      }
    }
    return {};
  }

  /// A run that only fills arrays, and then their edges, is not worth a remark.
  void offer(ir::Statements run, Stencil stencil) {
    const bool updates = std::ranges::any_of(stencil.fields, &Field::is_updated_in_place);
    Result<ReadyCover> cover =
        cover_with_rings(std::move(stencil), host_loops_, request_, rivals_, context_, reader_.matrix);
    if (cover) {
      covers_.emplace(run.data(), std::move(*cover));
    } else if (updates) {
      context_.remarks.add(
          {ir::Severity::remark,
           run.front().location,
           fmt::format("the nests from here to line {} do not share one pass", run.back().location.line),
           {cover.obstacle().cause}});
    }
  }

  Rivals rivals_;
  TileRequest request_;
  Context& context_;
  GridReader& reader_;
  ReadyCovers& covers_;
  dc::Nest host_loops_;
  int tried_ = 0;
};

}  // namespace

ReadyCovers with_staggered_runs(const Rivals& rivals, ReadyCovers tiles, Analyses& analyses) {
  if (!require_rings_allowed({}, analyses.context))
    RunSearch(rivals, tiles, analyses).search(rivals.best.statements);
  return tiles;
}

}  // namespace sf95c::xform::stencil
