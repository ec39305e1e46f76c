#include "stream_xform/rewrite/distribution.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/plan/thresholds.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/legality.h"
#include "dc_matrix/ties.h"
#include "stream_xform/fine/nest.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/rewrite_profit.h"
#include "stream_xform/rewrite/running_values.h"
#include "stream_xform/rewrite/sinking.h"
#include "stream_xform/search/nest_profit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Stmt;
using ir::VariableId;
using Scalars = std::set<VariableId>;

/// Loops of the source, each the whole body of the one before.
using Chain = std::span<const Stmt* const>;

Block wrap(Chain chain, Block body) {
  for (auto loop = chain.rbegin(); loop != chain.rend(); ++loop) {
    const ir::Do& source = *(*loop)->as<ir::Do>();
    Stmt around{ir::Do{source.counter, source.first, source.last, source.step, std::move(body)},
                (*loop)->location, (*loop)->is_added};
    body.clear();
    body.push_back(std::move(around));
  }
  return body;
}

bool has_loop(ir::Statements statements) {
  return ir::find_stmt(statements, ir::is_loop) != nullptr;
}

bool are_closed(const Block& body) {
  return std::ranges::all_of(body, [](const Stmt& each) { return ir::is_closed({&each, 1}); });
}

class Distributor {
 public:
  Distributor(ir::Program& program, int procedure, const ir::Liveness& liveness, const Machine& machine,
              Passes passes, bool strict_fp, ir::Diagnostics& remarks)
      : program_(program),
        procedure_(procedure),
        liveness_(liveness),
        machine_(machine),
        passes_(passes),
        strict_fp_(strict_fp),
        remarks_(remarks) {}

  Block run(const Block& block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& source = rest.front();
      if (source.as<ir::Do>() == nullptr || !dc::is_plain({&source, 1})) return std::nullopt;
      const dc::Nest chain = dc::perfect_loops(source);
      around_.push_back(&source);
      Block body = run(ir::body_of(*chain.back()));
      around_.pop_back();
      return Replacement{separate(chain, std::move(body))};
    });
  }

 private:
  /// Where a body can be cut: before these statements, with these scalars expanded.
  struct Cuts {
    std::vector<std::size_t> before;
    Scalars expanded;
  };

  bool may_expand(const Block& body) const {
    return passes_.has(Pass::expansion) && saving_per_trip(body, 0, program_, machine_, strict_fp_) > 0;
  }

  /// Sinking and cutting only add to the work of loops that stay on the host.
  bool stays_on_host(const Block& body) const {
    const auto streams = [&](const Stmt& each) {
      return ir::is_loop(each) && dc::is_innermost(each) &&
             may_stream(each, {}, program_, machine_, strict_fp_);
    };
    return has_loop(body) && ir::find_stmt(body, streams) == nullptr;
  }

  Block separate(Chain chain, Block body) {
    if (stays_on_host(body)) return wrap(chain, std::move(body));
    sinker_.sink_test(*chain.back(), body);
    if (body.size() == 1 && body.front().as<ir::Do>() != nullptr && dc::is_innermost(body.front())) {
      // The nest has only now become perfect.
      const Block& inside = ir::body_of(body.front());
      dc::Nest longer(chain.begin(), chain.end());
      longer.push_back(body.data());
      const auto cross = [&](const Stmt& a, const Stmt& b) { return sum_across_each_other(longer, a, b); };
      if (std::ranges::adjacent_find(inside, cross) != inside.end() && are_closed(inside)) {
        if (const Cuts cuts = find_cuts(longer, inside); !cuts.before.empty())
          return cut(longer, inside, cuts);
      }
    }
    if (body.size() < 2 || !are_closed(body)) return wrap(chain, std::move(body));
    if (may_expand(body) &&
        can_be_dimensions(program_, chain.last(1), plan::thresholds::longest_expanded_step))
      running_.merge(raise_running_values(chain.back()->as<ir::Do>()->counter, body, program_));
    sinker_.sink_scalars(*chain.back(), body);
    for (std::size_t outer = 0; outer < chain.size() && body.size() > 1; ++outer) {
      const Chain inner = chain.subspan(outer);
      const Cuts cuts = find_cuts(inner, body);
      if (!cuts.before.empty()) return wrap(chain.first(outer), cut(inner, body, cuts));
    }
    return wrap(chain, std::move(body));
  }

  Cuts find_cuts(Chain chain, const Block& body) {
    const Block whole = wrap(chain, body);
    const dc::Nest loops = dc::perfect_loops(whole.front());
    for (const Stmt* loop : std::span(loops).first(chain.size())) {
      const ir::Changes changes(program_, {loop, 1});
      const auto is_steady = [&](const ir::Expr& bound) { return changes.is_invariant(bound); };
      if (!std::ranges::all_of(ir::inputs_of(*loop), is_steady)) return {};
    }
    const Ties ties = ties_by_arrays(whole.front(), chain.size());
    const std::set<VariableId> carried = ir::exposed_scalars(program_, body);
    const auto is_serial = [&](std::size_t at) {
      return ties.is_recurrence[at] ||
             std::ranges::any_of(ir::assigned_scalars({&body[at], 1}), [&](VariableId id) {
               return carried.contains(id) && is_read_again(body, at, id);
             });
    };
    Cuts cuts;
    for (std::size_t at = 1; at < body.size(); ++at) {
      const bool helps = has_loop(body)
                             ? body[at - 1].as<ir::Do>() != nullptr || body[at].as<ir::Do>() != nullptr
                             : ties.feeds_later[at] || is_serial(at - 1) != is_serial(at) ||
                                   sum_across_each_other(chain, body[at - 1], body[at]);
      if (ties.is_tied[at] || !helps) continue;
      if (std::optional<Scalars> crossing = scalars_across(chain, body, at)) {
        cuts.before.push_back(at);
        cuts.expanded.merge(*crossing);
      }
    }
    return cuts.expanded.empty() || !has_loop(body) || isolates_a_loop(cuts, body) ? cuts : Cuts{};
  }

  /// As in `s(j) = s(j) + ...` and `q(i) = q(i) + ...`: each needs in order a loop that the other would run
  /// across the clusters.
  bool sum_across_each_other(Chain chain, const Stmt& a, const Stmt& b) const {
    const auto moves_only = [&](const Stmt& one, const Stmt& other) {
      return std::ranges::any_of(chain, [&](const Stmt* loop) {
        const VariableId counter = loop->as<ir::Do>()->counter.variable();
        return ir::depends_on(program_, ir::target_of(one), counter) &&
               !ir::depends_on(program_, ir::target_of(other), counter);
      });
    };
    return ir::target_of(a) && ir::target_of(b) && moves_only(a, b) && moves_only(b, a);
  }

  static bool isolates_a_loop(Cuts cuts, const Block& body) {
    cuts.before.push_back(body.size());
    for (std::size_t begin = 0; const std::size_t end : cuts.before) {
      if (std::count_if(body.begin() + begin, body.begin() + end, ir::is_loop) == 1) return true;
      begin = end;
    }
    return false;
  }

  /// A scalar that only the statement itself reads may be a reduction.
  bool is_read_again(const Block& body, std::size_t at, VariableId scalar) const {
    return std::ranges::any_of(body, [&](const Stmt& other) {
      return &other != &body[at] && ir::exposed_scalars(program_, {&other, 1}).contains(scalar);
    });
  }

  /// For each statement of a body.
  struct Ties {
    std::vector<bool> is_tied;  ///< A dependence runs back from it or a later one, to an earlier one.
    std::vector<bool>
        feeds_later;  ///< It or a later one reads what an earlier one wrote in an earlier iteration.
    std::vector<bool> is_recurrence;  ///< It reads what it or a later one wrote in an earlier iteration.
  };

  Ties ties_by_arrays(const Stmt& whole, std::size_t depth) {
    const ir::Do& innermost = *dc::perfect_loops(whole)[depth - 1]->as<ir::Do>();
    const std::vector<bool> none(innermost.body.size());
    Ties ties{none, none, none};
    dc::Ties all(program_, whole, depth, solver_);
    if (all.second_name()) ties.is_tied.flip();
    // Each tie marks the statements [begin, end) that `stretch` gives it.
    const auto mark = [&](std::vector<bool>& marks, std::size_t outer, const auto& stretch) {
      const auto adds_marks = [&](const dc::Tie& tie) {
        const auto [begin, end] = stretch(tie);
        return begin < end && std::count(marks.begin() + begin, marks.begin() + end, false) > 0;
      };
      all.any({outer, depth}, adds_marks, [&](const dc::Tie& tie) {
        std::fill(marks.begin() + stretch(tie).first, marks.begin() + stretch(tie).second, true);
        return false;
      });
    };
    mark(ties.is_tied, 0, [](const dc::Tie& tie) { return std::pair(tie.to + 1, tie.from + 1); });
    if (has_loop(innermost.body)) return ties;
    mark(ties.feeds_later, depth - 1,
         [](const dc::Tie& tie) { return std::pair(tie.from + 1, tie.is_flow() ? tie.to + 1 : 0); });
    mark(ties.is_recurrence, depth - 1, [&](const dc::Tie& tie) {
      const bool moves =
          tie.is_flow() && ir::depends_on(program_, tie.later.element, innermost.counter.variable());
      return std::pair(tie.to, moves ? tie.from + 1 : 0);
    });
    return ties;
  }

  bool is_accumulated(VariableId scalar, const Block& body) const {
    return ir::find_stmt(body, [&](const Stmt& each) {
             return each.as<ir::Do>() != nullptr && ir::Changes(program_, ir::body_of(each)).changes(scalar);
           }) != nullptr;
  }

  /// As in an elimination, it comes from an array that the body's one loop then walks and changes, so it
  /// cannot sink. The blocks of an independent loop are better eliminated in each cluster, if they may be
  /// small.
  bool is_a_factor(VariableId scalar, Chain chain, const Block& body) {
    const auto loop = std::ranges::find_if(body, ir::is_loop);
    if (std::ranges::count_if(body, ir::is_loop) != 1 || loop->as<ir::Do>() == nullptr ||
        !ir::exposed_scalars(program_, {loop, 1}).contains(scalar))
      return false;
    const std::vector<dc::Reference> before = dc::region_of(program_, {body.begin(), loop}).references;
    const auto changes_its_source = [&](const dc::Reference& each) {
      const auto is_source = [&](const dc::Reference& other) {
        return other.element.variable() == each.element.variable();
      };
      return each.is_write &&
             ir::depends_on(program_, each.element, loop->as<ir::Do>()->counter.variable()) &&
             std::ranges::any_of(before, is_source);
    };
    const auto is_independent = [&](const Stmt* around) {
      return dc::is_independent(*around, program_, solver_);
    };
    const std::int64_t side =
        std::min(room_for_trips(*loop, program_), room_for_trips(*chain.back(), program_));
    const bool is_large =
        side <= std::numeric_limits<int>::max() && side * side > machine_.clusters.scratchpad_words;
    return std::ranges::any_of(dc::region_of(program_, {loop, 1}).references, changes_its_source) &&
           (is_large || std::ranges::none_of(around_, is_independent));
  }

  /// Those whose values would cross a cut; nothing if one of them cannot be expanded.
  std::optional<Scalars> scalars_across(Chain chain, const Block& body, std::size_t at) {
    const std::array<ir::Statements, 2> sides = {std::span(body).first(at), std::span(body).subspan(at)};
    const std::array<Scalars, 2> assigned = {ir::assigned_scalars(sides[0]), ir::assigned_scalars(sides[1])};
    const std::array<Scalars, 2> exposed = {ir::exposed_scalars(program_, sides[0]),
                                            ir::exposed_scalars(program_, sides[1])};
    for (const Scalars& side : assigned) {
      if (std::ranges::any_of(side, [&](VariableId id) { return program_.variables[id].has_aliases; })) {
        return std::nullopt;
      }
    }
    for (const VariableId scalar : assigned[1]) {
      if (exposed[0].contains(scalar)) return std::nullopt;
    }
    const Scalars carried = ir::exposed_scalars(program_, body);
    Scalars crossing;
    for (const VariableId scalar : assigned[0]) {
      if (!exposed[1].contains(scalar) && !assigned[1].contains(scalar)) continue;
      if (carried.contains(scalar) || liveness_.is_live_after(*chain.front(), scalar)) return std::nullopt;
      if (!exposed[1].contains(scalar)) continue;
      if (!can_expand(program_, scalar, chain, body) || !may_expand(body) ||
          !(running_.contains(scalar) || is_accumulated(scalar, body) || is_a_factor(scalar, chain, body)))
        return std::nullopt;
      crossing.insert(scalar);
    }
    return crossing;
  }

  /// As `next = i + 1` is, once its value has been carried forward.
  bool is_dead(const Block& piece, const Block& body, const Stmt& outermost) const {
    return std::ranges::all_of(piece, [&](const Stmt& each) {
      const auto* assign = each.as<ir::Assign>();
      return assign != nullptr && !assign->target.is_element() &&
             ir::is_safe(assign->value, program_).integer() == 1 &&
             !liveness_.is_live_after(outermost, assign->target.variable()) &&
             !ir::exposed_scalars(program_, body).contains(assign->target.variable());
    });
  }

  /// Otherwise the host would run the pieces too, and pay for the expanded array.
  ir::Expr outlasts_its_launches(Chain chain, const Block& body, std::size_t pieces) const {
    const Block whole = wrap(chain, body);
    const ir::Do& outermost = *whole.front().as<ir::Do>();
    // One iteration gains nothing: it has none to run beside, and its inner loops stream as they are.
    const auto is_deep = [](const Stmt& each) { return ir::is_loop(each) && !dc::is_innermost(each); };
    const int alone = ir::find_stmt(outermost.body, is_deep) == nullptr ? 1 : 0;
    const ir::Expr cycles =
        host_cycles_at_run_time(whole.front(), ir::Changes(program_, whole), program_, machine_) *
        (ir::trip_count(outermost.first, outermost.last, outermost.step) - ir::wide(alone));
    const double launches = static_cast<double>(pieces) * plan::thresholds::instructions_for_a_piece *
                            machine_.host.cycles_per_instruction;
    return ir::combine(ir::Op::greater, cycles, ir::real(launches, ir::Type::f64));
  }

  Block cut(Chain chain, const Block& body, Cuts cuts) {
    const Stmt& outermost = *chain.front();
    std::vector<std::string> notes;
    for (const VariableId scalar : cuts.expanded) {
      const ir::Variable& variable = program_.variables[scalar];
      notes.push_back(
          fmt::format("{} becomes an array", variable.is_temporary ? "a reduction's result" : variable.name));
    }
    cuts.before.push_back(body.size());
    remarks_.add({ir::Severity::remark, outermost.location,
                  fmt::format("this loop is distributed into {} nests", cuts.before.size()),
                  std::move(notes)});

    const auto distributed = [&](const Block& statements) {
      Block nests;
      for (std::size_t begin = 0; const std::size_t end : cuts.before) {
        const Block piece(statements.begin() + std::exchange(begin, end), statements.begin() + end);
        const bool sets_counters = nests.empty() && end == statements.size();
        if (sets_counters || !is_dead(piece, statements, outermost))
          std::ranges::move(separate(chain, piece), std::back_inserter(nests));
      }
      return nests;
    };
    if (cuts.expanded.empty()) return distributed(body);
    const auto as_it_was = [&] { return wrap(chain, ir::copy_of(body, program_.procedures[procedure_])); };
    return with_expanded(program_,
                         {cuts.expanded, chain, body, outlasts_its_launches(chain, body, cuts.before.size())},
                         distributed, as_it_was);
  }

  ir::Program& program_;
  int procedure_;
  const ir::Liveness& liveness_;
  const Machine& machine_;
  Passes passes_;
  bool strict_fp_;
  ir::Diagnostics& remarks_;
  dc::Solver solver_;
  Sinker sinker_{program_, liveness_, solver_};
  Scalars running_;  ///< The copies of running values.
  dc::Nest around_;  ///< The outermost loop of each chain around the present one.
};

}  // namespace

void distribute(ir::Program& program, const Machine& machine, Passes passes, bool strict_fp,
                ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    Block body = Distributor(program, number, liveness, machine, passes, strict_fp, remarks)
                     .run(program.procedures[number].body);
    program.procedures[number].body = std::move(body);
  }
}

}  // namespace sf95c::xform
