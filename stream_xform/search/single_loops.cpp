#include "stream_xform/search/single_loops.h"

#include <fmt/format.h>

#include <utility>

#include "core/ir/conditions.h"
#include "core/ir/fallback.h"
#include "stream_xform/fine/roles.h"
#include "stream_xform/lower/lower.h"
#include "stream_xform/search/choice_notes.h"

namespace sf95c::xform {
namespace {

class SingleLoops {
 public:
  SingleLoops(plan::Region& region, Analyses& analyses)
      : region_(region), analyses_(analyses), matrix_(analyses.matrix), context_(analyses.context) {}

  void add(const ir::Stmt& source, bool is_spare) {
    const Result<MappedNest>& nest = analyses_.direct(source);
    if (const std::optional<Obstacle> obstacle = add_loop(nest, is_spare)) {
      if (!is_spare) remark_on(source, *obstacle);
      return;
    }
    const std::size_t general = region_.loops.size() - 1;
    if (!is_spare) obey_directives(region_.loops[general]);
    if (!nest->has_tables_of_unknown_size || region_.loops[general].sized_by != nullptr) return;

    const Result<MappedNest>& special = analyses_.direct(source, true);
    if (add_loop(special, true)) return;  // the general one serves every size
    plan::StripLoop& loop = region_.loops[general];
    loop.coverage.value().condition =
        ir::both(loop.coverage.value().condition, ir::logical_not(special->tables_fit));
    loop.notes.emplace_back("if its tables turn out to fit the chip, another version keeps them there");
  }

 private:
  std::optional<Obstacle> add_loop(const Result<MappedNest>& nest, bool is_spare) {
    if (!nest) return nest.obstacle();
    Result<Lowered> lowered = lower(*nest, {Effort::schedule, next_register_}, matrix_, context_, swizzles_);
    if (!lowered) return lowered.obstacle();
    next_register_ += lowered->registers_used;
    plan::StripLoop& loop = region_.loops.emplace_back(std::move(lowered->loop));
    loop.coverage.value().condition = ir::both(loop.coverage.value().condition, lowered->condition);
    loop.id = context_.loop_count++;
    loop.is_spare = is_spare;
    if (context_.schedule_texts)
      (*context_.schedule_texts)[loop.id] = to_string(*nest, lowered->homes, context_.program);
    return std::nullopt;
  }

  /// A single loop can take a strip size.
  void obey_directives(plan::StripLoop& loop) {
    using Kind = ir::Directive::Kind;
    for (const ir::Directive* directive : directives_on(context_.program, {loop.source, 1})) {
      const bool is_size =
          directive->kind == Kind::strip || (directive->kind == Kind::tile && directive->numbers.size() == 1);
      if (!is_size) continue;
      loop.sized_by = directive;
      context_.directives.obeyed(*directive);
    }
  }

  /// Points at the references in the way, if the obstacle has any.
  void remark_on(const ir::Stmt& loop, const Obstacle& obstacle) {
    std::vector<ir::Location> places = obstacle.places;
    std::erase_if(places, [](const ir::Location& place) { return place.line == 0; });
    ir::Diagnostic remark{ir::Severity::remark,
                          places.empty() ? loop.location : places.front(),
                          "this loop stays on the host",
                          {obstacle.cause},
                          places};
    if (remark.location.line != loop.location.line)
      remark.message = fmt::format("the loop at line {} stays on the host", loop.location.line);
    if (!obstacle.remedy.empty()) remark.notes.push_back(obstacle.remedy);
    if (obstacle.needs_wider_words && !std::exchange(context_.has_warned_of_word_size, true)) {
      remark.severity = ir::Severity::warning;
      remark.message += ", like every loop with 64-bit arithmetic";
    }
    region_.host_loops.push_back({&loop, std::move(remark)});
    for (const ir::Directive* each : directives_on(context_.program, {&loop, 1}))
      context_.directives.hindered(*each, obstacle);
  }

  plan::Region& region_;
  Analyses& analyses_;
  dc::Matrix& matrix_;
  Context& context_;
  Swizzles swizzles_;
  int next_register_ = 0;
};

}  // namespace

void stream_single_loops(plan::Region& region, Analyses& analyses) {
  SingleLoops singles(region, analyses);
  const std::set<const ir::Stmt*> fallbacks = ir::fallbacks_in(region.statements);
  for (const dc::Column* column : analyses.matrix.columns()) {
    const ir::Stmt& loop = *column->nest.back();
    const plan::Cover* cover = plan::last_cover_of(loop, region);
    if (dc::is_innermost(loop) && (cover == nullptr || !cover->condition.is_constant()) &&
        !fallbacks.contains(&loop) && !ir::only_checks(loop))
      singles.add(loop, cover != nullptr);
  }
}

}  // namespace sf95c::xform
