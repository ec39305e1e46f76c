#include "dc_matrix/region.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::dc {
namespace {

using ir::Expr;
using ir::Stmt;

bool calls(const Stmt& stmt, isa::Routine routine) {
  return stmt.as<ir::CallRoutine>() != nullptr && stmt.as<ir::CallRoutine>()->routine == routine;
}

/// Gathers a region's loops and references. In `k = i + 1; a(k) = 0` the reference is a(i+1).
class ReferenceScan {
 public:
  ReferenceScan(const ir::Program& program, Region& region) : program_(program), region_(region) {}

  void scan(ir::Statements statements) {
    for (const Stmt& stmt : statements) {
      for (const Expr& input : ir::inputs_of(stmt)) note_reads(input, stmt);
      const Expr target = ir::target_of(stmt);
      if (target && target.is_element())
        region_.references.push_back({expand(target), true, nest_, false, &stmt});
      const auto* assign = stmt.as<ir::Assign>();
      const bool defines = assign != nullptr && !target.is_element() && !isa::is_real(target.type());
      const Expr definition = defines ? expand(assign->value) : Expr{};

      const ir::Changes changes(program_, {&stmt, 1});
      std::erase_if(known_, [&](const auto& entry) {
        return stmt.as<ir::Label>() != nullptr || changes.changes(entry.first) ||
               !changes.is_invariant(entry.second);
      });
      if (defines && changes.is_invariant(definition) && is_affine_in_scalars(definition)) {
        known_[target.variable()] = ir::tidy(definition);  // so that a chain of definitions cannot grow
      }
      scan_inside(stmt);
    }
  }

 private:
  static bool is_affine_in_scalars(const Expr& expr) {
    return std::ranges::all_of(ir::affine_form(expr).terms, [](const ir::Affine::Term& term) {
      return term.atom.is_read() && !term.atom.is_element();
    });
  }

  Expr expand(const Expr& expr) const {
    return ir::rewrite(expr, [&](const Expr& node) {
      const auto found = node.is_read() ? known_.find(node.variable()) : known_.end();
      return found == known_.end() ? node : found->second;
    });
  }

  void note_reads(const Expr& expr, const Stmt& stmt) {
    ir::for_each_node(expr, [&](const Expr& node) {
      if (node.is_element()) region_.references.push_back({expand(node), false, nest_, false, &stmt});
    });
  }

  void scan_inside(const Stmt& stmt) {
    if (ir::is_loop(stmt)) {
      nest_.push_back(&stmt);
      region_.nests.push_back(nest_);
    }
    for (const ir::Block* block : ir::blocks_of(stmt)) {
      const auto outside = known_;
      scan(*block);
      known_ = outside;
    }
    if (ir::is_loop(stmt)) nest_.pop_back();
  }

  const ir::Program& program_;
  Region& region_;
  Nest nest_;
  std::map<ir::VariableId, Expr> known_;
};

class RegionFinder {
 public:
  RegionFinder(const ir::Program& program, int procedure, std::vector<Region>& regions,
               ir::Diagnostics& remarks)
      : program_(program), procedure_(procedure), regions_(regions), remarks_(remarks) {
    std::set<ir::LabelId> passed;
    ir::for_each_stmt(program.procedures[procedure].body, [&](const Stmt& stmt) {
      if (const auto* label = stmt.as<ir::Label>()) passed.insert(label->id);
      const auto* jump = stmt.as<ir::Jump>();
      if (jump != nullptr && passed.contains(jump->target)) revisited_.insert(jump->target);
    });
    count_jumps(program.procedures[procedure].body, jumps_);
  }

  void search(ir::Statements rest, bool runs_once) {
    while (!rest.empty()) {
      const Stmt& stmt = rest.front();
      std::size_t length = 1;
      runs_once = runs_once && !is_revisited(stmt);
      if (const Stmt* opaque = ir::find_stmt({&stmt, 1}, ends_a_region)) {
        if (calls(stmt, isa::Routine::read_clock)) {
          remarks_.add({ir::Severity::remark,
                        stmt.location,
                        "this clock waits for all outstanding work",
                        {"so no loop is fused with, or keeps data in the SRF for, one on the other side",
                         "--clocks ignore lets work move across it"}});
        }
        if (ir::is_loop(stmt) && !stmt.is_added) remark_on(stmt, *opaque);
        for (const ir::Block* block : ir::blocks_of(stmt)) search(*block, runs_once && !ir::is_loop(stmt));
      } else if (picks_by_size(stmt)) {
        for (const ir::Block* block : ir::blocks_of(stmt)) search(*block, runs_once);
      } else if (has_loop(stmt)) {
        length = region_length(rest);
        const auto repeats = [&](const Stmt& each) { return is_revisited(each); };
        runs_once = runs_once && ir::find_stmt(rest.first(length), repeats) == nullptr;
        regions_.push_back(
            {.procedure = procedure_, .statements = rest.first(length), .runs_once = runs_once});
        ReferenceScan(program_, regions_.back()).scan(regions_.back().statements);
      }
      rest = rest.subspan(length);
    }
  }

 private:
  static bool has_loop(const Stmt& stmt) { return ir::find_stmt({&stmt, 1}, ir::is_loop) != nullptr; }

  /// It runs a time loop in stretches if its grid is large. Only the other branch needs versions.
  static bool picks_by_size(const Stmt& stmt) {
    const auto* test = stmt.as<ir::If>();
    return test != nullptr && stmt.is_added && !test->else_body.empty() &&
           ir::find_stmt(test->then_body, ir::runs_ahead) != nullptr &&
           ir::find_stmt(test->else_body, ir::runs_ahead) == nullptr;
  }

  bool is_revisited(const Stmt& stmt) const {
    return stmt.as<ir::Label>() != nullptr && revisited_.contains(stmt.as<ir::Label>()->id);
  }

  static void count_jumps(ir::Statements statements, std::map<ir::LabelId, int>& counts) {
    ir::for_each_stmt(statements, [&](const Stmt& stmt) {
      if (const auto* jump = stmt.as<ir::Jump>()) ++counts[jump->target];
    });
  }

  /// A label ends the region unless every jump to it has been seen inside.
  std::size_t region_length(ir::Statements rest) {
    std::map<ir::LabelId, int> seen;
    std::size_t length = 0;
    for (std::size_t i = 0; i < rest.size() && ir::find_stmt(rest.subspan(i, 1), ends_a_region) == nullptr;
         ++i) {
      const auto* label = rest[i].as<ir::Label>();
      if ((label != nullptr && seen[label->id] != jumps_[label->id]) || picks_by_size(rest[i])) break;
      count_jumps(rest.subspan(i, 1), seen);
      if (has_loop(rest[i])) length = i + 1;
    }
    return length;
  }

  void remark_on(const Stmt& loop, const Stmt& opaque) {
    if (calls(opaque, isa::Routine::begin_measure)) {
      remarks_.add({ir::Severity::remark,
                    loop.location,
                    "this loop stays on the host",
                    {"the part that --measure names is inside it"}});
      return;
    }
    const auto* call = opaque.as<ir::Call>();
    std::vector<std::string> notes = {
        call != nullptr ? fmt::format("it calls {} at line {}", program_.procedures[call->procedure].name,
                                      opaque.location.line)
                        : fmt::format("it {} at line {}",
                                      calls(opaque, isa::Routine::read_clock) ? "reads the clock"
                                                                              : "does input or output",
                                      opaque.location.line)};
    if (is_innermost(loop)) {
      notes.emplace_back(call != nullptr
                             ? "moving the loop into the procedure, or the procedure's work into the loop, "
                               "could let it run on the clusters"
                             : "a loop of its own for the arithmetic could run on the clusters");
    }
    remarks_.add({ir::Severity::remark, loop.location, "this loop stays on the host", std::move(notes)});
  }

  const ir::Program& program_;
  int procedure_;
  std::vector<Region>& regions_;
  ir::Diagnostics& remarks_;
  std::map<ir::LabelId, int> jumps_;
  std::set<ir::LabelId> revisited_;  ///< By a jump back.
};

}  // namespace

bool ends_a_region(const Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return stmt.as<ir::Call>() != nullptr ||
         (call != nullptr && (isa::is_input_output(call->routine) || isa::takes_the_time(call->routine)));
}

std::vector<Region> find_regions(const ir::Program& program, ir::Diagnostics& remarks) {
  std::vector<Region> regions;
  for (int procedure = 0; procedure < std::ssize(program.procedures); ++procedure) {
    RegionFinder(program, procedure, regions, remarks)
        .search(program.procedures[procedure].body, procedure == program.main);
  }
  return regions;
}

Region region_of(const ir::Program& program, ir::Statements statements) {
  Region region{.statements = statements};
  ReferenceScan(program, region).scan(statements);
  return region;
}

bool is_plain(ir::Statements statements) {
  const auto calls = [](const Stmt& stmt) {
    return stmt.as<ir::Call>() != nullptr || stmt.as<ir::CallRoutine>() != nullptr;
  };
  return ir::find_stmt(statements, calls) == nullptr && ir::is_closed(statements);
}

Nest perfect_loops(const Stmt& loop) {
  Nest loops = {&loop};
  for (const ir::Block* body = &ir::body_of(loop);
       body->size() == 1 && body->front().as<ir::Do>() != nullptr;) {
    loops.push_back(&body->front());
    body = &ir::body_of(body->front());
  }
  return loops;
}

Expr extreme(const Expr& subscript, const Nest& loops, int side) {
  Expr value = ir::tidy(subscript);
  for (auto stmt = loops.rbegin(); stmt != loops.rend(); ++stmt) {
    const auto* loop = (*stmt)->as<ir::Do>();
    const std::int64_t coefficient =
        loop != nullptr ? ir::affine_form(value).coefficient_of(loop->counter) : 0;
    if (coefficient == 0) continue;
    if (!loop->step.is_constant()) return {};
    const Expr& end = coefficient * side * *loop->step.integer() > 0 ? loop->last : loop->first;
    value = ir::tidy(value + (end - loop->counter) * ir::integer(coefficient));
  }
  return value;
}

bool is_innermost(const Stmt& loop) {
  return ir::find_stmt(ir::body_of(loop), ir::is_loop) == nullptr;
}

bool has_stencil(const ir::Stmt& loop, const ir::Program& program) {
  const std::vector<Reference> references = region_of(program, ir::body_of(loop)).references;
  const auto is_near = [](const Expr& a, const Expr& b) { return ir::constant_difference(a, b).has_value(); };
  const auto are_neighbours = [&](const Reference& a, const Reference& b) {
    return !a.nest.empty() && a.nest == b.nest && a.element.variable() == b.element.variable() &&
           !ir::same_element(a.element, b.element) &&
           std::ranges::equal(a.element.operands(), b.element.operands(), is_near);
  };
  return std::ranges::find_first_of(references, references, are_neighbours) != references.end();
}

bool are_other_fields(const ir::Expr& a, const ir::Expr& b) {
  return !std::ranges::equal(a.operands(), b.operands(), [](const ir::Expr& x, const ir::Expr& y) {
    return !x.is_constant() || !y.is_constant() || x.bits() == y.bits();
  });
}

}  // namespace sf95c::dc
