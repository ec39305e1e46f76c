#include "stream_xform/cover.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/ir/builder.h"
#include "stream_xform/choice.h"
#include "stream_xform/choice_notes.h"
#include "stream_xform/coarse/fusion.h"
#include "stream_xform/coarse/kernel_sets.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/lower/scaled_sums.h"
#include "stream_xform/search/nest_profit.h"

namespace sf95c::xform {
namespace {

/// A host loop may keep windows and whole arrays in the SRF, which `cycles_inside` leaves out. So a mapping
/// of the whole nest must be clearly faster.
constexpr double least_gain_over_inside = 0.9;

using ir::Expr;

/// Every stretch of up to so many nests may be tried.
constexpr std::size_t most_fused = 16;

class Coverer {
 public:
  Coverer(plan::Region& region, Context& context, dc::Solver& solver)
      : region_(region), context_(context), solver_(solver), chooser_(context, region.runs_once) {}

  void search(ir::Statements block) {
    const ir::Statements outside = std::exchange(block_, block);
    for (ir::Statements rest = block; !rest.empty();) {
      std::vector<Nest> nests;
      while (nests.size() < rest.size() && ready_at(rest[nests.size()]) == nullptr) {
        std::optional<Nest> nest = analysed(rest[nests.size()]);
        if (!nest) break;
        nests.push_back(std::move(*nest));
      }
      cover_all(nests);
      rest = rest.subspan(nests.size());
      if (rest.empty()) break;
      const ReadyCover* ready = ready_at(rest.front());
      ready != nullptr ? take(*ready) : search_inside(rest.front());
      rest = rest.subspan(ready != nullptr ? ready->cover.statements.size() : 1);
    }
    for (const ir::Stmt& stmt : block) {
      const ir::Directive* kernel = kernel_of(stmt);
      if (kernel != nullptr) context_.obedience.hindered(*kernel, "other statements stand between its loops");
    }
    block_ = outside;
  }

 private:
  std::optional<Nest> analysed(const ir::Stmt& stmt) {
    try {
      if (stmt.as<ir::Do>() != nullptr) return analyse_nest(stmt, host_loops_, context_, solver_);
    } catch (
        const Obstacle& obstacle) {  // the loops inside it have their turn, and the innermost gets the remark
      note_obstacle({&stmt, 1}, obstacle.what());
    }
    return std::nullopt;
  }

  const ReadyCover* ready_at(const ir::Stmt& stmt) const {
    const auto found = context_.ready_covers.find(&stmt);
    return found != context_.ready_covers.end() && !is_in_ready_cover_ ? &found->second : nullptr;
  }

  void take(const ReadyCover& ready) {
    region_.loops.push_back(ready.loop);
    region_.covers.emplace_back(ready.cover).loops = {region_.loops.back().id = context_.loop_count++};
    if (ready.cover.condition.is_constant()) return;
    is_in_ready_cover_ = true;
    search(ready.cover.statements);
    is_in_ready_cover_ = false;
  }

  void search_inside(const ir::Stmt& stmt) {
    if (ir::is_loop(stmt) && kernel_of(stmt) != nullptr) return;
    if (ir::is_loop(stmt)) host_loops_.push_back(&stmt);
    if (const auto* test = stmt.as<ir::If>(); test != nullptr && test->is_fallback)
      return search(test->then_body);
    for (const ir::Block* block : ir::blocks_of(stmt)) search(*block);
    if (ir::is_loop(stmt)) host_loops_.pop_back();
  }

  /// With the outermost loop on the host. That differs from every mapping only if the loops inside then
  /// reduce into one element, which the clusters may do in any order, or keep to their triangle.
  double cycles_inside(const Nest& nest) {
    const Member& member = nest.members.front();
    bool may_reduce = false;
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      may_reduce =
          may_reduce || (member.is_kept[access] && !member.forms[access].moves_with(nest.depth() - 1));
    }
    if (nest.depth() == 1 || nest.is_edge || (!may_reduce && !member.stand_in)) return HUGE_VAL;
    const dc::Nest source = dc::perfect_loops(nest.statements.front());
    host_loops_.push_back(source[0]);
    double cycles = HUGE_VAL;
    if (const std::optional<Nest> inner = analysed(*source[1])) {
      const std::vector<Choice> sketches = sketches_of(*inner);
      cycles = std::min(cycles_inside(*inner), sketches.empty() ? HUGE_VAL : sketches.front().cycles);
    }
    host_loops_.pop_back();
    return cycles * static_cast<double>(likely_trips(nest, 0, context_));
  }

  std::vector<Choice> sketches_of(const Nest& nest) {
    try {
      std::vector<Choice> sketches = chooser_.sketch(nest);
      if (sketches.empty()) throw Obstacle(chooser_.obstacle());
      return sketches;
    } catch (const Obstacle& obstacle) {
      note_obstacle(nest.statements, obstacle.what());
      return {};
    }
  }

  void note_obstacle(ir::Statements statements, const std::string& cause) {
    for (const ir::Directive* directive : directives_on(context_.program, statements)) {
      const auto applies = [&](const ir::Stmt& stmt) { return directive->applies_to(stmt.location); };
      if (std::ranges::any_of(statements, applies)) context_.obedience.hindered(*directive, cause);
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

  void cover_all(std::span<const Nest> nests) {
    std::vector<std::vector<Choice>> alone;
    std::vector<double> cycles_alone;
    for (const Nest& nest : nests) {
      alone.push_back(is_whole_kernel(nest.statements) ? sketches_of(nest) : std::vector<Choice>{});
      const double inside = is_directed(nest.statements) ? HUGE_VAL : cycles_inside(nest);
      std::erase_if(alone.back(),
                    [&](const Choice& each) { return each.cycles > least_gain_over_inside * inside; });
      const double streamed = alone.back().empty() ? HUGE_VAL : alone.back().front().cycles;
      cycles_alone.push_back(std::min({streamed, inside, cycles_on_host(nest, context_.machine), 0x1p62}));
    }
    for (std::size_t first = 0; first < nests.size();) {
      const bool must_fuse = kernel_of(nests[first].statements.front()) != nullptr;
      std::size_t count =
          context_.passes.has(Pass::fusion) || context_.passes.has(Pass::long_stream_reuse) || must_fuse
              ? std::min(most_fused, nests.size() - first)
              : 1;
      const auto apart = [&] {
        return std::accumulate(cycles_alone.begin() + first, cycles_alone.begin() + first + count, 0.0);
      };
      const std::size_t cover = region_.covers.size();
      std::optional<Obstacle> parting;
      for (; count > 1; --count) {
        auto obstacle = cover_together(nests.subspan(first, count), must_fuse ? HUGE_VAL : apart());
        if (!obstacle) break;
        parting = std::move(obstacle);
      }
      const std::span<const Nest> group = nests.subspan(first, count);
      const bool is_spare = count > 1;
      for (const std::size_t end = first + count; first < end; ++first) {
        if (is_spare && region_.covers[cover].condition.is_constant()) continue;
        if (cover_alone(alone[first], is_spare) || is_spare) continue;
        search_inside(nests[first].statements.front());
        parting.reset();
      }
      if (parting && context_.passes.has(Pass::fusion) && share_an_array(group, nests[first])) {
        region_.covers[cover].notes.push_back(fmt::format("it is not fused with the loop at line {}: {}",
                                                          nests[first].statements.front().location.line,
                                                          parting->what()));
      }
    }
  }

  static bool share_an_array(std::span<const Nest> nests, const Nest& other) {
    return std::ranges::any_of(nests, [&](const Nest& nest) {
      const std::vector<Form>& forms = nest.members.front().forms;
      return std::ranges::find_first_of(forms, other.members.front().forms, {}, &Form::array, &Form::array) !=
             forms.end();
    });
  }

  /// Returns what stands in the way, if anything.
  std::optional<Obstacle> cover_together(std::span<const Nest> nests, double cycles_apart) {
    const ir::Statements statements(nests.front().statements.data(), nests.size());
    const bool is_set = !context_.passes.has(Pass::fusion) && kernel_of(statements.front()) == nullptr;
    if (!is_whole_kernel(statements)) return Obstacle("a kernel directive parts them");
    if (is_set && !are_connected(context_.program, statements)) return Obstacle("they are no kernel set");
    try {
      Nest joined = fuse(nests, context_, solver_);
      joined.is_kernel_set = is_set;
      std::vector<Choice> sketches = chooser_.sketch(joined);
      if (sketches.empty()) throw Obstacle(chooser_.obstacle());
      std::erase_if(sketches, [&](const Choice& each) { return each.cycles >= cycles_apart; });
      std::optional<Choice> choice = chooser_.schedule(sketches);
      if (!choice && !sketches.empty()) throw Obstacle(chooser_.obstacle());
      if (!choice || choice->cycles >= cycles_apart) throw Obstacle("the time model finds them faster apart");
      if (!add_cover(std::move(*choice), false)) throw Obstacle("the time model finds the host faster");
      return std::nullopt;
    } catch (const Obstacle& obstacle) {
      if (const ir::Directive* kernel = kernel_of(statements.front()))
        context_.obedience.hindered(*kernel, obstacle.what());
      return obstacle;
    }
  }

  /// A single loop in which no references share a stream, or need telling apart, is just as well streamed
  /// directly.
  static bool is_direct(const Choice& choice) {
    const Member& member = choice.nest.members.front();
    for (std::size_t store = 0; store < member.forms.size(); ++store) {
      const auto may_meet = [&](const Form& other) {
        return !in_other_planes(member.forms[store], other).is_constant();
      };
      if (member.is_kept[store] && std::ranges::any_of(member.forms, may_meet)) return false;
    }
    return choice.nest.depth() == 1 &&
           std::ranges::none_of(choice.loops.front().steps, [](const plan::Step& step) {
             return std::holds_alternative<plan::Transfer>(step) &&
                    std::get<plan::Transfer>(step).origins.size() > 1;
           });
  }

  bool cover_alone(const std::vector<Choice>& sketches, bool is_spare) {
    if (sketches.empty()) return false;
    const Choice& best = sketches.front();
    if (!is_directed(best.nest.statements) && !best.nest.is_edge &&
        (is_direct(best) || best.cycles >= cycles_on_host(best.nest, context_.machine)))
      return false;
    std::optional<Choice> choice = chooser_.schedule(sketches);
    if (!choice) note_obstacle(best.nest.statements, chooser_.obstacle());
    return choice && add_cover(std::move(*choice), is_spare);
  }

  /// False if the host is faster at any size.
  bool add_cover(Choice choice, bool is_spare) {
    const Expr pays = is_worthwhile(choice, is_directed(choice.nest.statements), region_, context_.model);
    if (pays.integer() == 0) return false;
    is_spare = is_spare || is_in_ready_cover_;
    plan::Cover cover{.statements = choice.nest.statements,
                      .condition = context_.assumptions.assume(both(choice.condition, pays),
                                                               choice.nest.statements.front()),
                      .notes = describe(choice, context_.program),
                      .is_kernel_set = choice.nest.is_kernel_set,
                      .is_spare = is_spare};
    for (const ir::Directive* each : directives_on(context_.program, cover.statements))
      context_.obedience.obeyed(*each);
    ir::Builder preparation(context_.program, cover.preparation, cover.statements.front().location);
    ir::Builder afterwards(context_.program, cover.afterwards, cover.statements.back().location);
    for (const Member& member : choice.nest.members) {
      for (const Reduction& each : member.body.reductions) {
        if (each.scaled_home) preparation.add(forget_scaled_total(each));
      }
      if (member.stand_in) cover.stand_ins.push_back(member.stand_in);
      for (const ir::Stmt* stmt : member.source) {
        const ir::Do& loop = *stmt->as<ir::Do>();
        afterwards.assign(loop.counter,
                          loop.first + ir::trip_count(loop.first, loop.last, loop.step) * loop.step);
      }
    }
    for (plan::StripLoop& loop : choice.loops) {
      cover.loops.push_back(loop.id = context_.loop_count++);
      loop.is_spare = is_spare;
      region_.loops.push_back(std::move(loop));
    }
    region_.covers.push_back(std::move(cover));
    return true;
  }

  plan::Region& region_;
  Context& context_;
  dc::Solver& solver_;
  Chooser chooser_;
  dc::Nest host_loops_;
  ir::Statements block_;            ///< The one that is being searched.
  bool is_in_ready_cover_ = false;  ///< What is found runs only if that cover's condition fails.
};

}  // namespace

void cover_nests(plan::Region& region, Context& context, dc::Solver& solver) {
  Coverer(region, context, solver).search(region.statements);
}

}  // namespace sf95c::xform
