#include "stream_xform/coarse/grid/stencil.h"

#include <fmt/format.h>

#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/print.h"
#include "core/ir/quote.h"
#include "dc_matrix/layout.h"
#include "dc_matrix/obstacle.h"
#include "dc_matrix/overlap.h"
#include "stream_xform/coarse/grid/hulls.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

bool moves_with(const Expr& subscript, const Expr& counter) {
  return ir::affine_form(subscript).coefficient_of(counter) != 0;
}

class StencilFinder {
 public:
  StencilFinder(TimeLoop time_loop, Context& context, dc::Solver& solver)
      : context_(context),
        program_(context.program),
        changes_(program_, time_loop.source),
        stencil_{.time_loop = std::move(time_loop), .algebra = dc::BoxAlgebra(solver)},
        statements_(stencil_.time_loop.statements) {}

  Result<Stencil> run() {
    if (Refusal refusal = find_fields()) return *refusal;
    std::vector<bool> are_filled;
    are_filled.reserve(stencil_.fields.size());
    for (int field = 0; field < std::ssize(stencil_.fields); ++field) {
      const dc::StepFlows flows = dc::flows_of(boxes_of(field), stencil_.algebra);
      stencil_.fields[field].is_loaded = flows.is_exposed;
      stencil_.fields[field].is_carried = flows.is_carried;
      are_filled.push_back(flows.is_filled);
    }
    for (int field = 0; field < std::ssize(stencil_.fields); ++field) {
      if (Refusal refusal = find_stores(field, are_filled[field])) return *refusal;
    }
    if (Refusal refusal = require_fields_apart()) return *refusal;
    find_hulls(stencil_, program_);
    for (std::size_t number = 0; number < statements_.size(); ++number) {
      if (Refusal refusal = require_near(number)) return *refusal;
    }
    return std::move(stencil_);
  }

 private:
  void require(const Expr& condition) { stencil_.time_loop.conditions.push_back(condition); }

  Refusal find_fields() {
    for (const GridStatement& statement : statements_) survey(statement);
    if (stencil_.dimensions == 0 || stencil_.dimensions > std::ssize(axes))
      return Obstacle{"its grid has not one, two or three dimensions"};
    for (const GridStatement& statement : statements_) {
      if (Refusal refusal = add_uses(statement)) return refusal;
    }
    if (stencil_.fields.size() > plan::thresholds::most_rings)
      return Obstacle{fmt::format("it uses over {} grids, or rows of them", plan::thresholds::most_rings)};
    return {};
  }

  std::string quote(const GridStatement& statement, int access) const {
    return statement.quote(statement.body.accesses[access].element, program_);
  }

  static bool is_moved(const Expr& subscript, const GridStatement& statement) {
    return std::ranges::any_of(statement.loops, [&](const ir::Stmt* each) {
      return moves_with(subscript, each->as<ir::Do>()->counter);
    });
  }

  void survey(const GridStatement& statement) {
    stencil_.dimensions = std::max(stencil_.dimensions, static_cast<int>(statement.loops.size()));
    for (const ir::Stmt* each : statement.loops) {
      const ir::Do& loop = *each->as<ir::Do>();
      const Expr span = ir::tidy(statement.resolved((loop.last - loop.first) * loop.step));
      const Expr least = wide(span.is_constant() ? 0 : plan::thresholds::fewest_trips - 1);
      stencil_.algebra.suppose(least, span);
      require(ir::combine(Op::less_equal, least, span));
    }
    for (const BodyAccess& access : statement.body.accesses) {
      std::set<int>& moved = moved_[access.element.variable()];
      for (int d = 0; d < std::ssize(access.element.operands()); ++d) {
        if (is_moved(access.element.operands()[d], statement)) moved.insert(d);
      }
    }
  }

  Obstacle off_the_grid(const GridStatement& statement, int access) const {
    return Obstacle{fmt::format("{} at line {} does not follow the grid", quote(statement, access),
                                statement.location.line)};
  }

  /// An array of fewer dimensions than the grid has its subscripts' axes from a store of the same statement.
  std::optional<ByAxis<int>> subscripts_of(const Expr& element, const GridStatement& statement,
                                           const FieldAccess* store) {
    ByAxis<int> subscripts = {no_subscript, no_subscript, no_subscript};
    const std::set<int>& moved = moved_[element.variable()];
    if (std::ssize(moved) == stencil_.dimensions) {
      std::ranges::copy(moved, subscripts.begin());
      if (stencil_.dimensions == 2) std::swap(subscripts[y], subscripts[z]);
      return subscripts;
    }
    if (store == nullptr || changes_.changes(element.variable())) return std::nullopt;
    for (const ir::Stmt* each : statement.loops) {
      const Expr& counter = each->as<ir::Do>()->counter;
      for (int d = 0; d < std::ssize(element.operands()); ++d) {
        if (moves_with(element.operands()[d], counter)) subscripts.at(Stencil::axis_of(counter, *store)) = d;
      }
    }
    return subscripts;
  }

  /// Whether two elements differ only in those subscripts.
  static bool are_alike(const Expr& a, const Expr& b, const ByAxis<int>& subscripts) {
    for (int d = 0; a.variable() == b.variable() && d < std::ssize(a.operands()); ++d) {
      if (std::ranges::count(subscripts, d) == 0 &&
          ir::constant_difference(a.operands()[d], b.operands()[d]) != 0)
        return false;
    }
    return a.variable() == b.variable();
  }

  /// Nothing if the access does not follow the grid.
  std::optional<FieldAccess> use_of(const BodyAccess& access, const GridStatement& statement,
                                    const FieldAccess* store) {
    const Expr element = statement.resolved(access.element);
    const std::optional<ByAxis<int>> found = subscripts_of(element, statement, store);
    if (!found) return std::nullopt;
    const ByAxis<int>& subscripts = *found;
    std::vector<Field>& fields = stencil_.fields;
    const auto field = std::ranges::find_if(fields, [&](const Field& each) {
      return each.subscripts == subscripts && are_alike(each.element, element, subscripts);
    });
    FieldAccess use{static_cast<int>(field - fields.begin()), {wide(0), wide(0), wide(0)}};
    if (field == fields.end()) fields.push_back({element, subscripts});

    const ir::Variable& array = program_.variables[element.variable()];
    if (!changes_.moves(element.variable())) require(exists(array, program_));
    for (int d = 0; d < std::ssize(element.operands()); ++d) {
      const Expr& subscript = element.operands()[d];
      const auto end = [&](int side) {
        return ir::tidy(
            ir::convert(statement.resolved(dc::extreme(access.element.operands()[d], statement.loops, side)),
                        ir::Type::i64));
      };
      const auto axis = std::ranges::find(subscripts, d);
      const auto& [lower, upper, stride] = array.dimensions[d];
      const ir::Dimension bounds{statement.resolved(lower), upper ? statement.resolved(upper) : upper};
      for (const Expr& each : {end(-1), end(1)}) {
        const Expr fits = both(is_safe(each, program_), is_within(each, bounds));
        if (!changes_.is_invariant(each) || !changes_.is_invariant(fits) ||
            (axis == subscripts.end() && is_moved(subscript, statement)))
          return std::nullopt;
        require(fits);
      }
      if (axis == subscripts.end()) continue;
      use.place.at(axis - subscripts.begin()) = subscript;
      use.box.at(axis - subscripts.begin()) = {end(-1), end(1)};
    }
    return use;
  }

  /// Each loop must step through one axis of each store, which is then dense.
  static bool is_dense(const FieldAccess& store, const GridStatement& statement) {
    std::set<int> taken;
    for (const ir::Stmt* each : statement.loops) {
      const Expr& counter = each->as<ir::Do>()->counter;
      const int axis = Stencil::axis_of(counter, store);
      const auto moves = [&](const Expr& subscript) { return moves_with(subscript, counter); };
      if (axis == no_subscript || !taken.insert(axis).second || std::ranges::count_if(store.place, moves) > 1)
        return false;
    }
    return true;
  }

  /// It stands in for the store of a statement that only reduces. Null if it has none.
  const FieldAccess* add_dense_load(const GridStatement& statement, std::vector<FieldAccess>& uses) {
    for (int access = 0; access < std::ssize(uses); ++access) {
      if (!statement.loads(access)) continue;
      const std::optional<FieldAccess> use = use_of(statement.body.accesses[access], statement, nullptr);
      if (use && is_dense(*use, statement)) return &(uses[access] = *use);
    }
    return nullptr;
  }

  Refusal add_uses(const GridStatement& statement) {
    std::vector<FieldAccess>& uses = stencil_.uses.emplace_back(statement.body.accesses.size());
    const FieldAccess* store = nullptr;
    for (int access = 0; access < std::ssize(uses); ++access) {
      if (!statement.stores(access)) continue;
      const std::optional<FieldAccess> use = use_of(statement.body.accesses[access], statement, nullptr);
      if (!use || !is_dense(*use, statement)) return off_the_grid(statement, access);
      store = &(uses[access] = *use);
      stencil_.fields[store->field].is_written = true;
    }
    if (store == nullptr && !statement.body.reductions.empty()) store = add_dense_load(statement, uses);
    if (store == nullptr && !statement.body.reductions.empty())
      return Obstacle{
          fmt::format("the reduction at line {} does not follow the grid", statement.location.line)};
    stencil_.anchors.push_back(store != nullptr ? static_cast<int>(store - uses.data()) : 0);
    for (int access = 0; access < std::ssize(uses); ++access) {
      if (!statement.loads(access) || statement.stores(access)) continue;
      const std::optional<FieldAccess> use = use_of(statement.body.accesses[access], statement, store);
      if (!use) return off_the_grid(statement, access);
      uses[access] = *use;
    }
    return {};
  }

  Refusal require_near(std::size_t number) const {
    const GridStatement& statement = statements_[number];
    const std::vector<FieldAccess>& uses = stencil_.uses[number];
    for (int store = 0; store < std::ssize(uses); ++store) {
      std::vector<NodeId> results = {statement.body.accesses[store].stored};
      for (const Reduction& each : statement.body.reductions) {
        if (store == stencil_.anchors[number]) results.push_back(each.value);
      }
      const std::vector<bool> needed = statement.body.flow.needed_by(results);
      for (int load = 0; load < std::ssize(uses); ++load) {
        if (!statement.loads(load) || !needed[statement.body.accesses[load].loaded] ||
            stencil_.offset(uses[store], uses[load]))
          continue;
        return Obstacle{fmt::format(
            "at line {}, {} takes its values from {}, far across the grid, as a periodic boundary does",
            statement.location.line, quote(statement, store), quote(statement, load))};
      }
    }
    return {};
  }

  /// A statement loads before it stores.
  std::vector<dc::BoxUse> boxes_of(int field) const {
    std::vector<dc::BoxUse> boxes;
    for (std::size_t number = 0; number < statements_.size(); ++number) {
      const GridStatement& statement = statements_[number];
      for (const bool is_write : {false, true}) {
        for (int access = 0; access < std::ssize(stencil_.uses[number]); ++access) {
          const FieldAccess& use = stencil_.uses[number][access];
          if (use.field == field && (is_write ? statement.stores(access) : statement.loads(access)))
            boxes.push_back({use.box, is_write, statement.guard});
        }
      }
    }
    return boxes;
  }

  Refusal find_stores(int number, bool is_filled) {
    Field& field = stencil_.fields[number];
    field.is_stored = field.is_carried;
    if (field.is_written && !field.is_stored && !is_dead_afterwards(field.array())) {
      field.is_stored = true;
      // A step that skips a statement passes on what an earlier step wrote.
      field.is_carried = std::ranges::any_of(boxes_of(number), [&](const dc::BoxUse& each) {
        return each.is_write && !changes_.is_invariant(each.guard);
      });
      field.is_loaded = field.is_loaded || !is_filled;
    }
    if ((field.is_loaded || field.is_stored) && changes_.moves(field.array()))
      return Obstacle{
          fmt::format("it changes where {} is", array_name(field)),
          "an array that stays in its place would allow that; for a swap, take two steps in each iteration"};
    return {};
  }

  /// Whether a later run of the loop may load what this one writes, since its boxes or time levels differ.
  bool may_be_loaded_later(ir::VariableId array) const {
    bool is_loaded = false;
    bool is_fixed = true;
    for (const std::vector<FieldAccess>& uses : stencil_.uses) {
      for (const FieldAccess& use : uses) {
        if (use.field < 0 || stencil_.fields[use.field].array() != array) continue;
        const Field& field = stencil_.fields[use.field];
        is_loaded = is_loaded || field.is_loaded;
        for (const auto end : {&Interval::low, &Interval::high}) {
          const Expr corner = field.element_at({use.box[x].*end, use.box[y].*end, use.box[z].*end});
          is_fixed = is_fixed && std::ranges::all_of(corner.operands(), &Expr::is_constant);
        }
      }
    }
    return is_loaded && !is_fixed && !stencil_.time_loop.runs_once;
  }

  bool is_dead_afterwards(ir::VariableId array) const {
    return (context_.passes.has(Pass::contraction) || changes_.moves(array)) && !may_be_loaded_later(array) &&
           context_.array_liveness.is_dead_outside(array, stencil_.time_loop.source);
  }

  Refusal require_fields_apart() {
    for (const Field& written : stencil_.fields) {
      for (const Field& other : stencil_.fields) {
        // Rows are moved with what lies beside them.
        if (written.is_written && dc::are_interleaved(program_, written.array(), other.array()))
          return Obstacle{
              fmt::format("{} and {} are components of different types, which may share their records",
                          array_name(written), array_name(other))};
        if (!written.is_written || &other == &written) continue;
        const Expr apart = dc::test_of_planes(written.element, other.element, written.subscripts, program_);
        if (!apart || !changes_.is_invariant(apart))
          return Obstacle{fmt::format("{} and {} may overlap", array_name(written), array_name(other))};
        require(apart);
      }
    }
    return {};
  }

  std::string array_name(const Field& field) const { return ir::name_for_user(field.array(), program_); }

  Context& context_;
  const ir::Program& program_;
  ir::Changes changes_;
  Stencil stencil_;
  const std::vector<GridStatement>& statements_;
  std::map<ir::VariableId, std::set<int>> moved_;  ///< The subscripts of each array that some loop moves.
};

}  // namespace

Expr Field::element_at(const ByAxis<Expr>& place) const {
  std::vector<Expr> operands = element.operands();
  for (const int axis : axes) {
    if (subscripts[axis] != no_subscript) operands[subscripts[axis]] = place[axis];
  }
  return element.with_operands(std::move(operands));
}

Expr Stencil::extent_of(const Field& field, int axis) const {
  if (field.subscripts[axis] == no_subscript) return extents[axis];
  return ir::tidy(field.hull[axis].high - field.hull[axis].low + wide(1));
}

std::optional<ByAxis<std::int64_t>> Stencil::offset(const FieldAccess& store, const FieldAccess& load) const {
  ByAxis<std::int64_t> result = {};
  for (const int axis : axes) {
    if (fields[load.field].subscripts[axis] == no_subscript) continue;
    const std::optional<std::int64_t> points =
        ir::constant_difference(load.place[axis] - fields[load.field].hull[axis].low,
                                store.place[axis] - fields[store.field].hull[axis].low);
    if (!points || std::abs(*points) > plan::thresholds::furthest_neighbour) return std::nullopt;
    result[axis] = *points;
  }
  return result;
}

int Stencil::axis_of(const Expr& counter, const FieldAccess& store) {
  const auto* const axis = std::ranges::find_if(
      axes, [&](int each) { return ir::affine_form(store.place[each]).coefficient_of(counter) == 1; });
  return axis != axes.end() ? *axis : no_subscript;
}

Result<Stencil> find_stencil(TimeLoop time_loop, Context& context, dc::Solver& solver) {
  return StencilFinder(std::move(time_loop), context, solver).run();
}

}  // namespace sf95c::xform::stencil
