#include "stream_xform/search/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/plan/thresholds.h"
#include "backend/time_model/region_time.h"
#include "core/ir/edit.h"
#include "stream_xform/coarse/merging.h"
#include "stream_xform/fine/edges.h"
#include "stream_xform/fine/roles.h"
#include "stream_xform/search/bounds.h"
#include "stream_xform/search/nest_profit.h"

namespace sf95c::xform {
namespace {

/// With its outermost loop on the host, a perfect nest has the same schedules as it has whole. They differ
/// only if the loops inside then reduce into one element, which the clusters may do in any order, keep to
/// their triangle, or take the irregular forms of a single loop.
bool may_be_faster_inside(const MappedNest& nest) {
  const dc::Schedule& schedule = nest.schedule;
  const auto is_reduced = [&](Site site) {
    return schedule.use(site).stores && !schedule.use(site).access.moves_with(schedule.depth() - 1);
  };
  return schedule.depth() > 1 && nest.form != MappedNest::Form::edge &&
         (nest.form == MappedNest::Form::rectangle || !nest.body().is_regular() ||
          std::ranges::any_of(schedule.sites(), is_reduced));
}

Obstacle slower_than_inside(double whole, double inside) {
  return {fmt::format("the loops inside it take about {:.0f} cycles, and as one nest they would take {:.0f}",
                      inside, whole)};
}

}  // namespace

Options::Options(Analyses& analyses, Chooser& chooser)
    : analyses_(analyses), matrix_(analyses.matrix), chooser_(chooser), context_(analyses.context) {
  for (const dc::Nest& nest : matrix_.region.nests)
    entries_[nest.back()].host_loops.assign(nest.begin(), nest.end() - 1);
}

const Result<MappedNest>& Options::perfect(const ir::Stmt& loop) {
  Entry& entry = entries_.at(&loop);
  if (!entry.perfect && entry.perfect.emplace(analyses_.perfect(loop)))
    widen_if_edge(**entry.perfect, matrix_, context_);
  return *entry.perfect;
}

const MappedNest* Options::fusible(const ir::Stmt& loop) {
  if (!is_perfect_nest(loop)) return nullptr;
  const Result<MappedNest>& nest = perfect(loop);
  return nest && nest->body().is_regular() ? &*nest : nullptr;
}

const Result<Sketches>& Options::whole(const ir::Stmt& loop) {
  Entry& entry = entries_.at(&loop);
  if (!entry.whole) entry.whole = find_whole(loop);
  return *entry.whole;
}

Result<Sketches> Options::find_whole(const ir::Stmt& loop) {
  Result<Sketches> as_it_is = sketch_perfect(loop);
  const bool is_directed = !directives_on(context_.program, {&loop, 1}).empty();
  // With all inside, the clusters would run the loops that this leaves to the host.
  const auto leaves_inner_loops = [](const dc::Schedule& best) {
    return std::ranges::any_of(best.loops_with(Role::host),
                               [&](int each) { return each > 0 && best.trips[each].integer() != 1; });
  };
  // They would need no indices for short rows either.
  const auto is_plain = [&](const dc::Schedule& best) {
    return !leaves_inner_loops(best) && !best.has_lattices();
  };
  const bool suffices =
      as_it_is && (is_directed || (fusible(loop) != nullptr && is_plain(as_it_is->front().nest.schedule)));
  if (dc::is_innermost(loop) || (suffices && (is_directed || !may_be_faster_inside(*perfect(loop)))))
    return as_it_is;
  if (suffices) return keep_faster(std::move(*as_it_is), loop);

  Result<Sketches> others = sketch_with_all_inside(loop);
  if (!as_it_is && !others) return is_perfect_nest(loop) && perfect(loop) ? as_it_is : others;
  Sketches all = as_it_is ? *as_it_is : Sketches{};
  if (others) std::ranges::move(*others, std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &Choice::cycles);
  if (is_directed) return all;
  Result<Sketches> faster = keep_faster(std::move(all), loop);
  if (faster || !as_it_is || fusible(loop) == nullptr || may_be_faster_inside(*perfect(loop))) return faster;

  // The loops inside have no schedule that the nest lacks. They look faster only because their price assumes
  // trips of middling length, which indices do not need.
  std::erase_if(*as_it_is, [&](const Choice& each) { return leaves_inner_loops(each.nest.schedule); });
  const auto is_indexed = [](const Choice& each) { return each.nest.schedule.has_lattices(); };
  if (std::ranges::none_of(*as_it_is, is_indexed)) return faster;
  entries_.at(&loop).beats_inside = true;
  return as_it_is;
}

Result<Sketches> Options::sketch_perfect(const ir::Stmt& loop) {
  const Result<MappedNest>& nest = perfect(loop);
  if (!nest) return nest.obstacle();
  return chooser_.sketch(*nest);
}

Result<Sketches> Options::sketch_with_all_inside(const ir::Stmt& loop) {
  const Result<IndependentLoops>& outer = analyses_.independent({&loop, 1});
  if (!outer) return outer.obstacle();
  const ir::Directive* own = nullptr;
  for (const ir::Directive* each : directives_on(context_.program, {&loop, 1})) {
    const auto is_its_loop = [&](const ir::Stmt* stmt) { return each->applies_to(stmt->location); };
    if (std::ranges::none_of(outer->loops, is_its_loop))
      return Obstacle{
          fmt::format("the directive at line {} asks for strips of a loop inside it", each->location.line)};
    own = each;
  }
  const double least = least_cycles(loop, outer->privates, matrix_, context_.machine);
  if (own == nullptr && least > plan::thresholds::least_gain_over_inside * cycles_inside(loop))
    return Obstacle{fmt::format(
        "the loops inside it take about {:.0f} cycles, and its arrays alone would take {:.0f} to move",
        cycles_inside(loop), least)};
  return sketch_forms(*outer);
}

Result<Sketches> Options::sketch_forms(const IndependentLoops& outer) {
  const ir::Stmt& loop = outer.source.front();
  Sketches all;
  std::optional<Obstacle> obstacle;
  for (const Result<MappedNest>& form : analyses_.with_all_inside(outer)) {
    Result<Sketches> sketches = form ? chooser_.sketch(*form) : form.obstacle();
    if (sketches) std::ranges::move(*sketches, std::back_inserter(all));
    if (!sketches)
      context_.model.log.rejected(loop.location, "the loop with all inside it", sketches.obstacle().cause);
    if (!sketches && !obstacle) obstacle = sketches.obstacle();
  }
  if (all.empty()) return obstacle.value_or(Obstacle{"the passes that would stream it whole are disabled"});
  std::ranges::stable_sort(all, {}, &Choice::cycles);
  return all;
}

ir::Statements Options::mergeable(ir::Statements rest) {
  std::size_t count = 1;
  while (count < std::min(rest.size(), plan::thresholds::most_fused) &&
         common_depth(rest.front(), rest[count]) > 0)
    ++count;
  const auto has_inner_loops = [&](const ir::Stmt& loop) {
    return fusible(loop) == nullptr && whole(loop) && whole(loop)->front().nest.has_all_inside();
  };
  const ir::Statements loops = rest.first(count);
  const bool may_merge =
      count > 1 && context_.passes.has(Pass::fusion) && directives_on(context_.program, loops).empty();
  // Distribution has parted two inner loops that walk one array, which together would move it once. Fusion
  // joins them only if both are parallel.
  const auto were_one = [&](const ir::Stmt& a, const ir::Stmt& b) {
    const auto walks = [&](const ir::Stmt& loop) {
      std::set<ir::VariableId> arrays;
      for (const dc::Reference& each : matrix_.references_in(loop)) {
        const auto moves_it = [&](const ir::Stmt* own) {
          return own->as<ir::Do>() != nullptr &&
                 ir::depends_on(context_.program, each.element, own->as<ir::Do>()->counter.variable());
        };
        if (each.nest.back() != &loop && moves_it(&loop) && moves_it(each.nest.back()))
          arrays.insert(each.element.variable());
      }
      return arrays;
    };
    const bool is_parallel = fusible(a) != nullptr && dc::check_parallel(fusible(a)->schedule) == nullptr;
    if (&a == &b || a.location != b.location || is_parallel) return false;
    const std::set<ir::VariableId> own = walks(a);
    return std::ranges::find_first_of(own, walks(b)) != own.end();
  };
  return may_merge && (std::ranges::any_of(loops, has_inner_loops) ||
                       std::ranges::find_first_of(loops, loops, were_one) != loops.end())
             ? loops
             : ir::Statements{};
}

Result<Sketches> Options::merged(ir::Statements loops) {
  const Result<IndependentLoops>& outer = analyses_.independent(loops);
  return outer ? sketch_forms(*outer) : outer.obstacle();
}

Result<Sketches> Options::keep_faster(Sketches sketches, const ir::Stmt& loop) {
  const double inside = cycles_inside(loop);
  const double best = sketches.front().cycles;
  context_.model.log.candidate(loop.location, "the loops inside, one after another", inside);
  std::erase_if(sketches, [&](const Choice& each) {
    return each.cycles > plan::thresholds::least_gain_over_inside * inside;
  });
  if (!sketches.empty()) return sketches;
  return slower_than_inside(best, inside);
}

Refusal Options::why_slower(const Choice& choice, const ir::Stmt& loop) {
  if (entries_.at(&loop).beats_inside) return std::nullopt;
  const std::optional<double>& inside = entries_.at(&loop).inside;
  return inside && choice.cycles > *inside ? Refusal(slower_than_inside(choice.cycles, *inside))
                                           : std::nullopt;
}

double Options::cycles(const ir::Stmt& loop) {
  const Result<Sketches>& sketches = whole(loop);
  if (!sketches) return dc::is_innermost(loop) ? cycles_of_single(loop) : cycles_inside(loop);
  // Where its length varies, the host keeps the short runs.
  const double on_host = cycles_on_host(sketches->front().nest, context_);
  return std::min(sketches->front().cycles,
                  std::isinf(on_host) && dc::is_innermost(loop) ? cycles_inside(loop) : on_host);
}

double Options::cycles_inside(const ir::Stmt& loop) {
  Entry& entry = entries_.at(&loop);
  if (!entry.inside) {
    entry.inside = likely_trips(loop, entry.host_loops, matrix_, context_) *
                   cycles_per_iteration(
                       loop, [this](const ir::Stmt& inner) { return cycles(inner); }, context_.machine);
  }
  return *entry.inside;
}

double Options::cycles_of_single(const ir::Stmt& loop) {
  const dc::Nest& host_loops = entries_.at(&loop).host_loops;
  const double on_host =
      likely_trips(loop, host_loops, matrix_, context_) * plan::host_cycles_per_trip(loop, context_.machine);
  const Result<MappedNest>& nest = analyses_.direct(loop);
  if (!nest) return on_host;
  const Result<Choice> streamed = chooser_.price(*nest, Effort::sketch);
  return streamed ? std::min(streamed->cycles, on_host) : on_host;
}

}  // namespace sf95c::xform
