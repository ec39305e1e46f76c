#include "stream_xform/rewrite/work_arrays.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "stream_xform/coarse/inner_fusion.h"
#include "stream_xform/coarse/merging.h"
#include "stream_xform/rewrite/expansion.h"
#include "stream_xform/rewrite/replacement.h"
#include "stream_xform/rewrite/rewrite_profit.h"

namespace sf95c::xform {
namespace {

using ir::Block;
using ir::Expr;
using ir::Stmt;

bool is_call_of(const Stmt& stmt, isa::Routine routine) {
  return stmt.as<ir::CallRoutine>() != nullptr && stmt.as<ir::CallRoutine>()->routine == routine;
}

/// Whether it has inner loops, and each iteration writes elements of its own.
bool walks_an_array(const Stmt& loop, const ir::Program& program) {
  const auto writes_its_own = [&](const Stmt& each) {
    const Expr target = ir::target_of(each);
    return target && target.is_element() &&
           ir::depends_on(program, target, loop.as<ir::Do>()->counter.variable());
  };
  return loop.as<ir::Do>() != nullptr && !dc::is_innermost(loop) &&
         ir::find_stmt(ir::body_of(loop), writes_its_own) != nullptr;
}

class AllocationRaiser {
 public:
  AllocationRaiser(Stmt& loop, const ir::Program& program)
      : loop_(loop), source_(std::get<ir::Do>(loop.what)), program_(program) {}

  Block before;
  Block after;

  void run() {
    Block& body = source_.body;
    const auto allocates = [](const Stmt& each) { return is_call_of(each, isa::Routine::allocate); };
    if (std::ranges::none_of(body, allocates) || source_.step.integer().value_or(0) == 0 ||
        !ir::is_closed(body))
      return;
    for (const ir::Procedure& each : program_.procedures) count_uses(each.body, 1);
    count_uses({&loop_, 1}, -1);
    const Block original = body;
    for (std::size_t at = 0; at < body.size();) {
      if (raise(at)) {
        body.erase(body.begin() + at);
      } else {
        ++at;
      }
    }
    if (after.empty()) {
      before.clear();
      body = original;
    }
  }

 private:
  void count_uses(ir::Statements statements, int weight) {
    ir::for_each_use(program_, statements,
                     [&](const Expr& node) { uses_outside_[node.variable()] += weight; });
  }

  /// It gives a local scalar its only value, before anything reads it, and only the loop uses
  /// that.
  bool defines_alone(const Stmt& stmt) const {
    const Expr target = ir::target_of(stmt);
    const auto sets_it_too = [&](const Stmt& other) {
      return &other != &stmt && ir::target_of(other) == target;
    };
    return target && !target.is_element() && uses_outside_.at(target.variable()) == 0 &&
           program_.variables[target.variable()].storage == ir::Storage::local &&
           std::ranges::count(program_.procedures, target.variable(), &ir::Procedure::result) == 0 &&
           !program_.variables[target.variable()].has_aliases &&
           ir::find_stmt({&loop_, 1}, sets_it_too) == nullptr &&
           !ir::exposed_scalars(program_, {&loop_, 1}).contains(target.variable());
  }

  bool raise(std::size_t at) {
    Block& body = source_.body;
    const Stmt& stmt = body[at];
    const bool allocates = is_call_of(stmt, isa::Routine::allocate);
    if (!(allocates || stmt.as<ir::Assign>() != nullptr) || !defines_alone(stmt)) return false;
    const ir::Changes changes(program_, {&loop_, 1});
    const auto is_steady = [&](const Expr& each) {
      return changes.is_invariant(each) && ir::is_safe(each, program_).integer() == 1;
    };
    if (!std::ranges::all_of(ir::inputs_of(stmt), is_steady)) return false;
    const auto releases_it = [&](const Stmt& each) {
      return is_call_of(each, isa::Routine::release) &&
             each.as<ir::CallRoutine>()->arguments.front() == ir::target_of(stmt);
    };
    const auto release = std::find_if(body.begin() + at, body.end(), releases_it);
    if (allocates && (release == body.end() || !ir::is_closed(std::span(body.begin(), release))))
      return false;
    before.push_back(stmt);
    if (!allocates) return true;
    Expr& bytes = std::get<ir::CallRoutine>(before.back().what).arguments.front();
    bytes = ir::select(ir::is_not_zero(ir::trip_count(source_.first, source_.last, source_.step)), bytes,
                       ir::wide(0));
    after.insert(after.begin(), *release);
    body.erase(release);
    return true;
  }

  const Stmt& loop_;
  ir::Do& source_;
  std::map<ir::VariableId, int> uses_outside_;
  const ir::Program& program_;
};

/// Adds the scalars that it has raised, which copy what does not change while their arrays exist.
void raise_allocations_in(Block& block, const ir::Program& program, std::map<ir::VariableId, Expr>& bounds) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    for (Block* inner : ir::blocks_of(*stmt)) raise_allocations_in(*inner, program, bounds);
    if (!walks_an_array(*stmt, program)) continue;
    AllocationRaiser raiser(*stmt, program);
    raiser.run();
    for (const Stmt& each : raiser.before) {
      const auto* copy = each.as<ir::Assign>();
      if (copy != nullptr && copy->target.type() == ir::Type::i32)
        bounds[copy->target.variable()] = copy->value;
    }
    stmt = block.insert(stmt, raiser.before.begin(), raiser.before.end()) + std::ssize(raiser.before);
    stmt = block.insert(stmt + 1, raiser.after.begin(), raiser.after.end()) + std::ssize(raiser.after) - 1;
  }
}

class WorkArrayExpander {
 public:
  WorkArrayExpander(Probe& probe, int procedure, ir::Diagnostics& remarks)
      : probe_(probe), program_(probe.program()), procedure_(procedure), remarks_(remarks) {}

  bool has_expanded = false;

  Block run(ir::Statements block) {
    return with_replacements(block, [this](ir::Statements rest) -> std::optional<Replacement> {
      const std::optional<WorkArrays> own = work_arrays_of(rest.front());
      if (!own) return std::nullopt;
      return own->is_tested() ? in_two_versions(rest) : Replacement{expand(rest.front(), *own)};
    });
  }

 private:
  struct WorkArrays {
    std::set<ir::VariableId> arrays;
    dc::Nest loops;
    Expr are_private;
    Expr has_room;  ///< Where it holds, they are better left as they are.

    bool is_tested() const { return !are_private.is_constant() || !has_room.is_constant(); }
  };

  /// For a first loop that is expanded only at some sizes. Neighbours that may be merged with it stay beside
  /// it.
  Replacement in_two_versions(ir::Statements rest) {
    std::size_t count = 1;
    while (count < rest.size() && common_depth(rest.front(), rest[count]) > 0 &&
           dc::is_plain(rest.subspan(count, 1)))
      ++count;
    const ir::Changes changes(program_, rest.first(count));
    Expr are_private = ir::integer(1);
    Expr have_room = ir::integer(1);
    ir::If versions;
    for (const Stmt& loop : rest.first(count)) {
      const std::optional<WorkArrays> own = work_arrays_of(loop);
      const bool depends = own && own->is_tested();
      const bool is_tested =
          depends && changes.is_invariant(own->are_private) && changes.is_invariant(own->has_room);
      const Block small = depends ? Block{loop} : run({&loop, 1});
      std::ranges::copy(small, std::back_inserter(versions.else_body));
      std::ranges::move(ir::copy_of(is_tested ? expand(loop, *own) : small, program_.procedures[procedure_]),
                        std::back_inserter(versions.then_body));
      if (!is_tested) continue;
      are_private = ir::both(are_private, own->are_private);
      have_room = ir::both(have_room, own->has_room);
    }
    if (have_room.integer() == 1) return {versions.else_body, count};
    versions.condition = ir::both(are_private, ir::logical_not(have_room));
    versions.is_nearly_sure = have_room.is_constant();
    return {{{std::move(versions), rest.front().location, true}}, count};
  }

  /// Whether it writes an array that its counter does not move.
  bool may_have_work_arrays(const Stmt& loop) const {
    const auto writes_again = [&](const Stmt& each) {
      const Expr target = ir::target_of(each);
      return target && target.is_element() &&
             !ir::depends_on(program_, target, loop.as<ir::Do>()->counter.variable());
    };
    return loop.as<ir::Do>() != nullptr && walks_an_array(loop, program_) && dc::is_plain({&loop, 1}) &&
           ir::find_stmt(ir::body_of(loop), writes_again) != nullptr &&
           directives_on(program_, {&loop, 1}).empty();
  }

  std::optional<WorkArrays> work_arrays_of(const Stmt& loop) {
    if (!may_have_work_arrays(loop)) return std::nullopt;
    dc::Matrix matrix(program_, dc::region_of(program_, {&loop, 1}), probe_.solver());
    const Result<IndependentLoops> outer = find_independent_loops(loop, matrix, probe_.context());
    if (!outer || !can_be_dimensions(program_, outer->loops)) return std::nullopt;
    const Block& body = ir::body_of(*outer->loops.back());
    std::set<ir::VariableId> arrays = outer->privates;
    for (const dc::Reference& each : matrix.region.references) {
      const ir::Variable& array = program_.variables[each.element.variable()];
      if (!array.dimensions.back().upper || array.is_mixed() ||
          ir::depends_on(program_, each.element, loop.as<ir::Do>()->counter.variable()))
        arrays.erase(each.element.variable());
    }
    std::erase_if(arrays, [&](ir::VariableId id) { return belongs_to_an_inner_loop(id, body, matrix); });
    if (arrays.empty() || body.size() < 2 ||
        saving_per_trip(body, 0, program_, probe_.machine(), probe_.strict_fp()) <= 0)
      return std::nullopt;
    if (!can_be_distributed(body, loop)) return std::nullopt;
    if (outer->loops.size() > 1 && !stay_small(arrays, outer->loops))
      return std::nullopt;  // the last loop may do alone
    const bool feeds = feeds_a_nest(arrays, outer->loops.size(), matrix);
    if (!feeds && !is_slow_inside(arrays, loop)) return std::nullopt;
    Expr has_room = feeds ? ir::integer(0) : probe_.has_room_for(*outer, matrix);
    const auto has_constant_size = [&](ir::VariableId id) { return elements_of(id).is_constant(); };
    if (has_room.integer() != 0 && std::ranges::all_of(arrays, has_constant_size) &&
        is_faster_apart(*outer, matrix))
      has_room = ir::integer(0);
    if (has_room.integer() == 1) return std::nullopt;
    return WorkArrays{arrays, outer->loops, outer->are_private, has_room};
  }

  Block expand(const Stmt& loop, const WorkArrays& work) {
    has_expanded = true;
    std::set<std::string> names;
    for (const ir::VariableId id : work.arrays) names.insert(ir::name_for_user(id, program_));
    remarks_.add({ir::Severity::remark, loop.location,
                  fmt::format("{}each iteration of this loop gets its own copy of {}",
                              work.has_room.is_constant() ? "" : "at sizes too large for the scratchpad, ",
                              fmt::join(names, ", "))});
    const auto with_body = [&](const Block& own) {
      Block result = {loop};
      Block* inside = &result;
      for (std::size_t level = 0; level < work.loops.size(); ++level)
        inside = ir::blocks_of(inside->front()).front();
      *inside = own;
      return result;
    };
    return with_expanded(program_, {work.arrays, work.loops, ir::body_of(*work.loops.back())}, with_body,
                         [&] {
                           return ir::copy_of({&loop, 1}, program_.procedures[procedure_]);
                         });
  }

  /// As nests of their own, the inner loops would move every element that they name.
  bool is_faster_apart(const IndependentLoops& outer, dc::Matrix& matrix) {
    double words = 0;
    for (const dc::Column* column : matrix.columns()) {
      double trips = 1;
      for (const Stmt* loop :
           std::span(column->nest).subspan(std::min(outer.loops.size(), column->nest.size())))
        trips *= probe_.likely_trips(*loop, matrix);
      for (const auto& [array, cell] : column->cells) {
        for (const dc::Cell::Entry& each : cell.entries)
          words += trips * (int{each.is_read} + int{each.is_written});
      }
    }
    const std::optional<double> inside = probe_.cycles_with_all_inside(outer, matrix);
    return inside >
           plan::thresholds::least_gain_by_expansion * words / probe_.machine().peak_memory_words_per_cycle();
  }

  static bool belongs_to_an_inner_loop(ir::VariableId array, const Block& body, dc::Matrix& matrix) {
    const auto uses_it = [&](const Stmt& stmt) {
      bool is_used = false;
      ir::for_each_use(matrix.program, {&stmt, 1},
                       [&](const Expr& node) { is_used = is_used || node.variable() == array; });
      return is_used;
    };
    const auto user = std::ranges::find_if(body, uses_it);
    return std::ranges::count_if(body, uses_it) == 1 && user->as<ir::Do>() != nullptr &&
           !dc::is_innermost(*user) && matrix.is_private(array, *user);
  }

  /// A whole nest reads one of the vectors, and has a loop that does not move it.
  static bool feeds_a_nest(const std::set<ir::VariableId>& arrays, std::size_t depth,
                           const dc::Matrix& matrix) {
    return std::ranges::any_of(matrix.region.references, [&](const dc::Reference& each) {
      return arrays.contains(each.element.variable()) && each.element.operands().size() == 1 &&
             each.nest.size() > depth + 1 && !is_over_fields(*each.nest[depth]);
    });
  }

  /// No jump and no last value of a scalar ties its statements together, so that the copies would serve
  /// nothing.
  bool can_be_distributed(const Block& body, const Stmt& loop) const {
    std::map<ir::VariableId, const Stmt*> writers;
    const auto is_tied = [&](const Stmt& stmt) {
      const auto shares_a_result = [&](const Stmt& each) {
        const Expr target = ir::target_of(each);
        return target && !target.is_element() &&
               writers.try_emplace(target.variable(), &stmt).first->second != &stmt &&
               probe_.liveness().is_live_after(loop, target.variable());
      };
      return !ir::is_closed({&stmt, 1}) || ir::find_stmt({&stmt, 1}, shares_a_result) != nullptr;
    };
    return std::ranges::none_of(body, is_tied);
  }

  Expr elements_of(ir::VariableId array) const {
    Expr elements = ir::real(1, ir::Type::f64);
    for (const ir::Dimension& each : program_.variables[array].dimensions)
      elements = elements * ir::trip_count(each.lower, each.upper, ir::integer(1, each.lower.type()));
    return elements;
  }

  static bool is_at_most(const Expr& count, std::int64_t most) {
    return ir::combine(ir::Op::less_equal, count, ir::wide(most)).integer() == 1;
  }

  bool stay_small(const std::set<ir::VariableId>& arrays, const dc::Nest& loops) const {
    Expr elements = ir::real(0, ir::Type::f64);
    for (const ir::VariableId id : arrays) elements = elements + elements_of(id);
    for (const Stmt* each : loops) {
      const ir::Do& loop = *each->as<ir::Do>();
      const Expr trips = ir::trip_count(loop.first, loop.last, loop.step);
      elements = elements * (trips.is_constant() ? trips : ir::wide(room_for_trips(*each, program_)));
    }
    const Machine& machine = probe_.machine();
    return is_at_most(
        elements, machine.memory_bytes() / machine.word_bytes() / plan::thresholds::expanded_memory_parts);
  }

  /// Its inner loops are short, or one of them cannot be streamed by itself.
  bool is_slow_inside(const std::set<ir::VariableId>& arrays, const Stmt& loop) {
    const auto is_short = [&](ir::VariableId id) {
      return is_at_most(elements_of(id), plan::thresholds::short_work_array);
    };
    const auto is_serial = [&](const Stmt& inner) {
      const auto is_needed_after = [&](const Expr& home) {
        return home.is_element() || probe_.liveness().is_live_after(inner, home.variable());
      };
      return ir::is_loop(inner) && dc::is_innermost(inner) && probe_.obstacle_to(inner, is_needed_after);
    };
    return std::ranges::all_of(arrays, is_short) || ir::find_stmt(ir::body_of(loop), is_serial) != nullptr;
  }

  Probe& probe_;
  ir::Program& program_;
  int procedure_;
  ir::Diagnostics& remarks_;
};

}  // namespace

void raise_allocations(ir::Program& program) {
  std::map<ir::VariableId, Expr> bounds;
  for (ir::Procedure& procedure : program.procedures) raise_allocations_in(procedure.body, program, bounds);
  if (bounds.empty()) return;

  // The loops count to the originals of those bounds, and the tests of dependence must see that they are
  // equal.
  const auto original = [&](const Expr& node) {
    return node.is_read() && bounds.contains(node.variable()) ? bounds.at(node.variable()) : node;
  };
  for (ir::Variable& variable : program.variables) {
    for (ir::Dimension& each : variable.dimensions) {
      for (Expr* part : {&each.lower, &each.upper, &each.stride}) {
        if (*part) *part = ir::rewrite(*part, original);
      }
    }
  }
}

bool expand_work_arrays(Probe& probe, ir::Diagnostics& remarks) {
  ir::Program& program = probe.program();
  std::vector<Block> bodies;
  bool has_expanded = false;
  bodies.reserve(program.procedures.size());
  for (int number = 0; number < std::ssize(program.procedures); ++number) {
    WorkArrayExpander expander(probe, number, remarks);
    bodies.push_back(expander.run(program.procedures[number].body));
    has_expanded = has_expanded || expander.has_expanded;
  }
  for (std::size_t number = 0; number < bodies.size(); ++number)
    program.procedures[number].body = std::move(bodies[number]);
  return has_expanded;
}

}  // namespace sf95c::xform
