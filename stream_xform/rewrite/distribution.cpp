#include "stream_xform/rewrite/distribution.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/liveness.h"
#include "dc_matrix/ties.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/rewrite_profit.h"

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

Scalars assigned_in(ir::Statements statements) {
  Scalars scalars;
  ir::for_each_stmt(statements, [&](const Stmt& stmt) {
    if (const ir::Expr target = ir::target_of(stmt); target && !target.is_element())
      scalars.insert(target.variable());
  });
  return scalars;
}

class Distributor {
 public:
  Distributor(ir::Program& program, int procedure, const ir::Liveness& liveness, const Machine& machine,
              Passes passes, ir::Diagnostics& remarks)
      : program_(program),
        procedure_(procedure),
        liveness_(liveness),
        machine_(machine),
        passes_(passes),
        remarks_(remarks) {}

  Block run(const Block& block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const Stmt& source = rest.front();
      if (source.as<ir::Do>() == nullptr || !dc::is_plain({&source, 1})) return std::nullopt;
      const dc::Nest chain = dc::perfect_loops(source);
      return Replacement{separate(chain, run(ir::body_of(*chain.back())))};
    });
  }

 private:
  /// Where a body can be cut: before these statements, with these scalars expanded.
  struct Cuts {
    std::vector<std::size_t> before;
    Scalars expanded;
  };

  /// The IF of a product that skips zeros, as the reference BLAS do, moves into the loop that it guards.
  void sink_test(Chain chain, Block& body) const {
    const auto* test = body.size() == 1 ? body.front().as<ir::If>() : nullptr;
    if (test == nullptr || !test->else_body.empty() || test->then_body.empty()) return;
    const VariableId counter = chain.back()->as<ir::Do>()->counter.variable();
    bool tests_a_factor = false;
    ir::for_each_node(test->condition, [&](const ir::Expr& node) {
      tests_a_factor = tests_a_factor || (node.is_element() && ir::depends_on(program_, node, counter));
    });
    if (!tests_a_factor) return;
    Block guarded = test->then_body;
    sink_scalars(*chain.back(), guarded);
    if (guarded.size() > 1 || guarded.front().as<ir::Do>() == nullptr || !dc::is_innermost(guarded.front()))
      return;
    auto& loop = std::get<ir::Do>(guarded.front().what);
    const auto accumulates = [&](const dc::Reference& each) {
      return !each.is_write || !ir::depends_on(program_, each.element, counter);
    };
    if (!ir::Changes(program_, guarded).is_invariant(test->condition) ||
        is_safe(loop.first + loop.last, program_).integer() != 1 || !loop.step.is_constant() ||
        liveness_.is_live_after(*chain.back(), loop.counter.variable()) ||
        ir::exposed_scalars(program_, body).contains(loop.counter.variable()) ||
        !std::ranges::all_of(dc::region_of(program_, guarded).references, accumulates))
      return;
    loop.body = {{ir::If{test->condition, loop.body}, body.front().location}};
    body = std::move(guarded);
  }

  bool may_expand(const Block& body) const {
    return passes_.has(Pass::expansion) && saving_per_trip(body, 0, program_, machine_) > 0;
  }

  Block separate(Chain chain, Block body) {
    sink_test(chain, body);
    if (body.size() < 2 || !std::ranges::all_of(body, [](const Stmt& each) {
          return ir::is_closed({&each, 1});
        })) {
      return wrap(chain, std::move(body));
    }
    sink_scalars(*chain.back(), body);
    for (std::size_t outer = 0; outer < chain.size() && body.size() > 1; ++outer) {
      const Chain inner = chain.subspan(outer);
      const Cuts cuts = find_cuts(inner, body);
      if (!cuts.before.empty()) return wrap(chain.first(outer), cut(inner, body, cuts));
    }
    return wrap(chain, std::move(body));
  }

  void sink_scalars(const Stmt& around, Block& body) const {
    for (std::size_t at = body.size() - 1; at > 0; --at) {
      if (!can_sink(around, body, at - 1)) continue;
      Block* inside = ir::blocks_of(body[at]).front();
      while (inside->size() == 1 && inside->front().as<ir::Do>() != nullptr)
        inside = ir::blocks_of(inside->front()).front();
      inside->insert(inside->begin(), body[at - 1]);
      body.erase(body.begin() + at - 1);
    }
  }

  /// Every iteration of the nest will run the statement again, so it must not read what it sets.
  bool can_sink(const Stmt& around, const Block& body, std::size_t at) const {
    const Stmt& nest = body[at + 1];
    const auto does_more = [](const Stmt& each) {
      return each.as<ir::If>() == nullptr &&
             (each.as<ir::Assign>() == nullptr || ir::target_of(each).is_element());
    };
    if (nest.as<ir::Do>() == nullptr || ir::find_stmt({&body[at], 1}, does_more) != nullptr) return false;
    const dc::Nest loops = dc::perfect_loops(nest);
    const ir::Changes changes(program_, {&nest, 1});
    const auto varies = [&](const Stmt& each) {
      return !std::ranges::all_of(ir::inputs_of(each),
                                  [&](const ir::Expr& input) { return changes.is_invariant(input); });
    };
    const auto can_move = [&](VariableId scalar) {
      const auto is_bound = [&](const Stmt* loop) {
        return std::ranges::any_of(ir::inputs_of(*loop), [&](const ir::Expr& each) {
          return ir::depends_on(program_, each, scalar);
        });
      };
      return !changes.changes(scalar) && std::ranges::none_of(loops, is_bound) &&
             !liveness_.is_live_after(around, scalar) &&
             !ir::exposed_scalars(program_, body).contains(scalar) &&
             !ir::exposed_scalars(program_, std::span(body).subspan(at + 2)).contains(scalar) &&
             !ir::exposed_scalars(program_, std::span(body).subspan(at, 2)).contains(scalar);
    };
    return dc::is_innermost(*loops.back()) && ir::find_stmt({&body[at], 1}, varies) == nullptr &&
           std::ranges::all_of(assigned_in({&body[at], 1}), can_move);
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
      return ties.is_recurrence[at] || std::ranges::any_of(assigned_in({&body[at], 1}), [&](VariableId id) {
               return carried.contains(id) && is_read_again(body, at, id);
             });
    };
    Cuts cuts;
    for (std::size_t at = 1; at < body.size(); ++at) {
      const bool helps = has_loop(body)
                             ? body[at - 1].as<ir::Do>() != nullptr || body[at].as<ir::Do>() != nullptr
                             : ties.feeds_later[at] || is_serial(at - 1) != is_serial(at);
      if (ties.is_tied[at] || !helps) continue;
      if (std::optional<Scalars> crossing = scalars_across(chain, body, at)) {
        cuts.before.push_back(at);
        cuts.expanded.merge(*crossing);
      }
    }
    return cuts.expanded.empty() || !has_loop(body) || isolates_a_loop(cuts, body) ? cuts : Cuts{};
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

  /// Those whose values would cross a cut; nothing if one of them cannot be expanded.
  std::optional<Scalars> scalars_across(Chain chain, const Block& body, std::size_t at) const {
    const std::array<ir::Statements, 2> sides = {std::span(body).first(at), std::span(body).subspan(at)};
    const std::array<Scalars, 2> assigned = {assigned_in(sides[0]), assigned_in(sides[1])};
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
      if (!can_expand(program_, scalar, chain, body) || !may_expand(body)) return std::nullopt;
      crossing.insert(scalar);
    }
    return crossing;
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
        std::ranges::move(separate(chain, {statements.begin() + begin, statements.begin() + end}),
                          std::back_inserter(nests));
        begin = end;
      }
      return nests;
    };
    if (cuts.expanded.empty()) return distributed(body);
    const auto as_it_was = [&] { return wrap(chain, ir::copy_of(body, program_.procedures[procedure_])); };
    return with_expanded(program_, machine_, {cuts.expanded, chain, body}, distributed, as_it_was);
  }

  ir::Program& program_;
  int procedure_;
  const ir::Liveness& liveness_;
  const Machine& machine_;
  Passes passes_;
  ir::Diagnostics& remarks_;
  dc::Solver solver_;
};

}  // namespace

void distribute(ir::Program& program, const Machine& machine, Passes passes, ir::Diagnostics& remarks) {
  const ir::Liveness liveness(program);
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    Block body =
        Distributor(program, number, liveness, machine, passes, remarks).run(program.procedures[number].body);
    program.procedures[number].body = std::move(body);
  }
}

}  // namespace sf95c::xform
