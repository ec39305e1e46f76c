#include "stream_xform/search/cover.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "stream_xform/coarse/fusion.h"
#include "stream_xform/coarse/kernel_sets.h"
#include "stream_xform/lower/kernel/scaled_sums.h"
#include "stream_xform/search/choice_notes.h"
#include "stream_xform/search/nest_profit.h"
#include "stream_xform/search/options.h"

namespace sf95c::xform {
namespace {

/// A single loop in which no references share a stream, or need telling apart, is just as well streamed
/// directly.
bool is_direct(const Choice& choice) {
  const dc::Schedule& schedule = choice.nest.schedule;
  const std::vector<Site> sites = schedule.sites();
  for (const Site store : sites) {
    const auto may_meet = [&](Site other) {
      return !dc::in_other_planes(schedule.use(store).access, schedule.use(other).access).is_constant();
    };
    if (schedule.use(store).stores && std::ranges::any_of(sites, may_meet)) return false;
  }
  return schedule.depth() == 1 && schedule.copies_of(0) == 1 &&
         dc::is_innermost(schedule.statements.front()) &&
         std::ranges::none_of(choice.loops.front().transfers(),
                              [](const plan::Transfer* each) { return each->origins.size() > 1; });
}

bool share_an_array(std::span<const MappedNest> nests, const MappedNest& other) {
  std::set<ir::VariableId> arrays;
  for (const Site site : other.schedule.sites()) arrays.insert(other.schedule.use(site).access.array);
  return std::ranges::any_of(nests, [&](const MappedNest& nest) {
    return std::ranges::any_of(nest.schedule.sites(), [&](Site site) {
      return arrays.contains(nest.schedule.use(site).access.array);
    });
  });
}

const ir::Stmt& source_of(const MappedNest& nest) {
  return nest.schedule.statements.front();
}

class Coverer {
 public:
  Coverer(plan::Region& region, Analyses& analyses)
      : region_(region),
        matrix_(analyses.matrix),
        context_(analyses.context),
        chooser_(matrix_, context_),
        options_(analyses, chooser_) {}

  void search(ir::Statements block) {
    const ir::Statements outside = std::exchange(block_, block);
    for (ir::Statements rest = block; !rest.empty();) {
      std::size_t count = cover_merged(rest);
      if (count == 0) count = cover_fusible(rest);
      if (count == 0) cover_statement(rest[count++]);
      rest = rest.subspan(count);
    }
    for (const ir::Stmt& stmt : block) {
      const ir::Directive* kernel = kernel_of(stmt);
      if (kernel != nullptr && ir::is_loop(stmt) && options_.fusible(stmt) == nullptr)
        context_.directives.hindered(
            *kernel,
            {fmt::format("the nest at line {} is not perfect, or it gathers or scans", stmt.location.line)});
    }
    for (const ir::Stmt& stmt : block) {
      const ir::Directive* kernel = kernel_of(stmt);
      if (kernel != nullptr)
        context_.directives.hindered(*kernel, {"other statements stand between its loops"});
    }
    block_ = outside;
  }

 private:
  /// Gives how many statements it has covered, like the next.
  std::size_t cover_merged(ir::Statements rest) {
    for (ir::Statements loops = options_.mergeable(rest); !loops.empty();
         loops = options_.mergeable(loops.first(loops.size() - 1))) {
      const std::optional<Obstacle> obstacle = cover_if_faster(options_.merged(loops), loops, false);
      if (obstacle) {
        context_.model.log.rejected(loops.front().location, fmt::format("{} loops as one", loops.size()),
                                    obstacle->cause);
        continue;
      }
      add_spares([&] {
        for (const ir::Stmt& loop : loops) cover_statement(loop);
      });
      return loops.size();
    }
    return 0;
  }

  std::size_t cover_fusible(ir::Statements rest) {
    std::vector<MappedNest> nests;
    for (; !rest.empty() && options_.fusible(rest.front()) != nullptr; rest = rest.subspan(1)) {
      if (!nests.empty() && !options_.mergeable(rest).empty()) break;
      nests.push_back(*options_.fusible(rest.front()));
    }
    cover_all(nests);
    return nests.size();
  }

  void cover_statement(const ir::Stmt& stmt) {
    if (const std::optional<Obstacle> obstacle = ir::is_loop(stmt) ? cover_alone(stmt) : Obstacle{}) {
      search_inside(stmt, *obstacle);
    } else if (!is_directed({&stmt, 1}) && !dc::is_innermost(stmt)) {
      add_spares([&] { search(ir::body_of(stmt)); });
    }
  }

  /// For the case that the condition of the latest cover fails, if it can.
  template <class Search>
  void add_spares(const Search& search_again) {
    if (region_.covers.back().condition.is_constant()) return;
    const bool was_spare = std::exchange(is_spare_, true);
    search_again();
    is_spare_ = was_spare;
  }

  void search_inside(const ir::Stmt& stmt, const Obstacle& obstacle) {
    if (ir::is_loop(stmt) && kernel_of(stmt) != nullptr) return;
    if (ir::is_loop(stmt)) remark_on(stmt, obstacle);
    if (const auto* test = stmt.as<ir::If>(); test != nullptr && (test->is_fallback || test->is_nearly_sure))
      return search(test->then_body);
    for (const ir::Block* block : ir::blocks_of(stmt)) search(*block);
  }

  /// An innermost loop gets its remark when it has had its last chance. The outer loops of an array statement
  /// have the place of its inner one, which speaks for them.
  void remark_on(const ir::Stmt& loop, const Obstacle& obstacle) {
    const ir::Stmt* inner = ir::find_stmt(ir::body_of(loop), ir::is_loop);
    if (inner == nullptr || inner->location == loop.location || matrix_.references_in(loop).empty()) return;
    region_.host_loops.push_back({&loop,
                                  {ir::Severity::remark,
                                   loop.location,
                                   "the host runs this loop, and starts those inside it",
                                   {obstacle.cause}}});
  }

  void hinder_directives(const ir::Stmt& loop, const Obstacle& obstacle) {
    for (const ir::Directive* directive : directives_on(context_.program, {&loop, 1})) {
      if (directive->applies_to(loop.location)) context_.directives.hindered(*directive, obstacle);
    }
  }

  bool is_directed(ir::Statements statements) const {
    return !directives_on(context_.program, statements).empty();
  }

  const ir::Directive* kernel_of(const ir::Stmt& stmt) const {
    return context_.program.directive(ir::Directive::Kind::kernel, stmt);
  }

  /// Whether the statements hold all that a kernel directive of theirs encloses, and nothing else.
  bool is_whole_kernel(ir::Statements statements) const {
    const ir::Directive* kernel = kernel_of(statements.front());
    const auto is_in_it = [&](const ir::Stmt& stmt) {
      return ir::is_loop(stmt) && kernel_of(stmt) == kernel;
    };
    const auto is_astray = [&](const ir::Stmt& stmt) {
      return is_in_it(stmt) && !ir::holds(statements, stmt);
    };
    return std::ranges::all_of(statements, is_in_it) &&
           (kernel == nullptr || ir::find_stmt(block_, is_astray) == nullptr);
  }

  /// Takes the longest stretch of neighbours that gains from fusion, and goes on after it.
  void cover_all(std::span<const MappedNest> nests) {
    while (!nests.empty()) {
      const bool must_fuse = kernel_of(source_of(nests.front())) != nullptr;
      const bool may_fuse = context_.passes.has(Pass::fusion) || context_.passes.has(Pass::long_stream_reuse);
      std::size_t count = must_fuse || may_fuse ? std::min(plan::thresholds::most_fused, nests.size()) : 1;
      const std::size_t cover = region_.covers.size();
      std::optional<Obstacle> parting;
      for (; count > 1; --count) {
        std::optional<Obstacle> obstacle = cover_together(nests.first(count));
        if (!obstacle) break;
        if (must_fuse && is_whole_kernel({&source_of(nests.front()), count}))
          context_.directives.hindered(*kernel_of(source_of(nests.front())), *obstacle);
        parting = std::move(obstacle);
      }
      if (count > 1) {
        add_spares([&] {
          for (const MappedNest& nest : nests.first(count)) cover_alone(source_of(nest));
        });
      } else if (const std::optional<Obstacle> obstacle = cover_alone(source_of(nests.front()))) {
        search_inside(source_of(nests.front()), *obstacle);
        parting.reset();
      }
      if (parting && context_.passes.has(Pass::fusion) && share_an_array(nests.first(count), nests[count])) {
        const int line = source_of(nests[count]).location.line;
        const std::string next = line == source_of(nests[count - 1]).location.line
                                     ? "the next nest of its line"
                                     : fmt::format("the loop at line {}", line);
        region_.covers[cover].notes.push_back(
            fmt::format("it is not fused with {}: {}", next, parting->cause));
      }
      nests = nests.subspan(count);
    }
  }

  /// Returns what stands in the way, if anything.
  std::optional<Obstacle> cover_together(std::span<const MappedNest> nests) {
    const ir::Statements statements(&source_of(nests.front()), nests.size());
    const bool must_fuse = kernel_of(statements.front()) != nullptr;
    const bool is_set = !context_.passes.has(Pass::fusion) && !must_fuse;
    if (!is_whole_kernel(statements)) return Obstacle{"a kernel directive parts them"};
    if (is_set && !are_connected(context_.program, statements)) return Obstacle{"they are no kernel set"};
    Result<MappedNest> joined = fuse(nests, statements, {}, matrix_, context_);
    if (!joined) return joined.obstacle();
    joined->schedule.cuts_between_parts = is_set;
    return cover_if_faster(chooser_.sketch(*joined), statements, must_fuse);
  }

  std::optional<Obstacle> cover_if_faster(Result<Sketches> sketches, ir::Statements statements,
                                          bool must_fuse) {
    if (!sketches) return sketches.obstacle();
    double apart = must_fuse ? HUGE_VAL : 0;
    for (const ir::Stmt& each : must_fuse ? ir::Statements{} : statements) apart += options_.cycles(each);
    const auto slower = [&](double together) {
      return Obstacle{fmt::format("they take about {:.0f} cycles apart, and would take {:.0f} together",
                                  apart, together)};
    };
    if (sketches->front().cycles >= apart) return slower(sketches->front().cycles);
    const Sketches all = *sketches;
    std::erase_if(*sketches, [&](const Choice& each) { return each.cycles >= apart; });
    Result<Choice> choice = chooser_.schedule(*sketches);
    if (!choice) return choice.obstacle();
    if (choice->cycles >= apart) return slower(choice->cycles);
    return add_covers(std::move(*choice), all);
  }

  std::optional<Obstacle> cover_alone(const ir::Stmt& loop) {
    if (!is_whole_kernel({&loop, 1})) return Obstacle{"a kernel directive joins it to other loops"};
    const Result<Sketches>& sketches = options_.whole(loop);
    if (!sketches) {
      hinder_directives(loop, sketches.obstacle());
      return sketches.obstacle();
    }
    const Choice& best = sketches->front();
    if (!is_directed({&loop, 1}) && best.nest.form != MappedNest::Form::edge) {
      if (is_direct(best)) return Obstacle{"the direct schedule serves as well"};
      if (best.cycles >= cycles_on_host(best.nest, context_)) return host_is_faster(best);
    }
    Result<Choice> choice = chooser_.schedule(*sketches);
    if (!choice) {
      hinder_directives(loop, choice.obstacle());
      return choice.obstacle();
    }
    if (Refusal refusal = is_directed({&loop, 1}) ? Refusal{} : options_.why_slower(*choice, loop))
      return refusal;
    return add_covers(std::move(*choice), *sketches);
  }

  Obstacle host_is_faster(const Choice& choice) {
    const double on_host = cycles_on_host(choice.nest, context_);
    if (std::isinf(on_host)) return {"the host runs it faster than the clusters would, at any size"};
    return {fmt::format("the host takes about {:.0f} cycles for it, and the clusters would take {:.0f}",
                        on_host, choice.cycles)};
  }

  /// Where only the run knows how often the host would start the strips, it chooses between rows and indices.
  std::optional<Obstacle> add_covers(Choice choice, const Sketches& sketches) {
    const auto is_indexed = [](const Choice& each) { return each.nest.schedule.has_lattices(); };
    Sketches others;
    std::ranges::copy_if(sketches, std::back_inserter(others),
                         [&](const Choice& each) { return is_indexed(each) != is_indexed(choice); });
    if (others.empty()) return add_cover(std::move(choice));
    const dc::Schedule& schedule = (is_indexed(choice) ? others.front() : choice).nest.schedule;
    const auto is_open = [&](int loop) {
      return !context_.assumptions.bound(in_typical_iteration(schedule.trips[loop], schedule.host_loops),
                                         schedule.statements.front());
    };
    if (std::ranges::none_of(schedule.loops_with(Role::host), is_open)) return add_cover(std::move(choice));
    Result<Choice> indexed = chooser_.schedule(others);
    if (!indexed) return add_cover(std::move(choice));
    if (is_indexed(choice)) std::swap(choice, *indexed);
    const ir::Expr is_faster = has_shorter_time(*indexed, choice, region_, context_.model);
    choice.condition = ir::both(choice.condition, ir::logical_not(is_faster));
    if (add_cover(std::move(choice))) return add_cover(std::move(*indexed));
    region_.covers.back().notes.emplace_back(
        "if its rows turn out to be short, it runs as one loop, by index");
    add_spares([&] { add_cover(std::move(*indexed)); });
    return std::nullopt;
  }

  std::optional<Obstacle> add_cover(Choice choice) {
    const dc::Schedule& schedule = choice.nest.schedule;
    const ir::Expr pays = is_worthwhile(choice, is_directed(schedule.statements), region_, context_);
    if (pays.integer() == 0) return host_is_faster(choice);
    plan::Cover cover{.statements = schedule.statements,
                      .condition = context_.assumptions.assume(ir::both(choice.condition, pays),
                                                               schedule.statements.front()),
                      .notes = describe(choice, context_.program),
                      .is_kernel_set = schedule.cuts_between_parts,
                      .is_spare = is_spare_};
    for (const ir::Directive* each : directives_on(context_.program, cover.statements))
      context_.directives.obeyed(*each);
    ir::Builder preparation(context_.program, cover.preparation, cover.statements.front().location);
    ir::Builder afterwards(context_.program, cover.afterwards, cover.statements.back().location);
    for (int part = 0; part < std::ssize(schedule.parts); ++part) {
      for (const Reduction& each : choice.nest.body(part).reductions) {
        if (each.scaled_home) preparation.add(forget_scaled_total(each));
        if (!each.last_of) continue;
        preparation.assign(each.home, identity_of(each.op, each.home.type()));
        afterwards.assign(each.last_of, each.home);
      }
      for (const ir::Stmt* stmt : schedule.parts[part].loops) {
        const ir::Do& loop = *stmt->as<ir::Do>();
        afterwards.assign(loop.counter,
                          loop.first + ir::trip_count(loop.first, loop.last, loop.step) * loop.step);
      }
    }
    for (plan::StripLoop& loop : choice.loops) {
      cover.loops.push_back(loop.id = context_.loop_count++);
      loop.is_spare = is_spare_;
      region_.loops.push_back(std::move(loop));
    }
    if (context_.schedule_texts)
      (*context_.schedule_texts)[cover.loops.front()] =
          to_string(choice.nest, choice.homes, context_.program);
    region_.covers.push_back(std::move(cover));
    return std::nullopt;
  }

  plan::Region& region_;
  dc::Matrix& matrix_;
  Context& context_;
  Chooser chooser_;
  Options options_;
  ir::Statements block_;  ///< The one that is being searched.
  bool is_spare_ = false;
};

}  // namespace

void cover_nests(plan::Region& region, Analyses& analyses) {
  Coverer(region, analyses).search(region.statements);
}

}  // namespace sf95c::xform
