#include "stream_xform/rewrite/rotation.h"

#include <algorithm>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/edit.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;
using ir::VariableId;
using Definitions = std::map<VariableId, Expr>;

Expr resolved(const Expr& expr, const Definitions& definitions) {
  return !expr ? expr : ir::rewrite(expr, [&](const Expr& node) {
    const auto found = node.is_read() ? definitions.find(node.variable()) : definitions.end();
    return found != definitions.end() ? found->second : node;
  });
}

/// The constant that the statements are sure to leave in a scalar, or else its read.
Expr value_after(ir::Statements statements, const Expr& scalar, const ir::Program& program) {
  const auto hides = [](const ir::Stmt& each) {
    return each.as<ir::Label>() != nullptr || each.as<ir::Call>() != nullptr;
  };
  for (auto stmt = statements.rbegin();
       stmt != statements.rend() && ir::find_stmt({&*stmt, 1}, hides) == nullptr; ++stmt) {
    if (!ir::Changes(program, {&*stmt, 1}).changes(scalar.variable())) continue;
    const auto* assign = stmt->as<ir::Assign>();
    return assign != nullptr && assign->value.is_constant() ? assign->value : scalar;
  }
  return scalar;
}

/// As MOVE_ALLOC does to a variable that is not allocated.
bool releases_nothing(const ir::Stmt& stmt) {
  const auto* call = stmt.as<ir::CallRoutine>();
  return call != nullptr && call->routine == isa::Routine::release && call->arguments.front().integer() == 0;
}

/// Follows the scalars through the copies, supposing that those of `start` come back.
class Unroller {
 public:
  Unroller(const ir::Do& loop, int period, const Definitions& start, const ir::Program& program)
      : loop_(loop),
        period_(period),
        start_(start),
        program_(program),
        changes_(program, loop.body),
        now_(start) {
    ir::for_each_use(program, loop.body, [&](const Expr& node) {
      if (node.is_element()) arrays_.insert(node.variable());
    });
    for (copy_ = 0; copy_ < period; ++copy_) add(loop.body);
    for (const auto& [id, value] : start) {
      if (!now_.contains(id) || now_.at(id) != value) strays.insert(id);
    }
  }

  ir::Block result;
  std::set<VariableId> strays;  ///< Those that do not come back, or cannot be followed.
  bool has_gained = false;

 private:
  /// As mod(t + 1, 2), for a counter that starts at a constant.
  Expr fold_parity(const Expr& node) {
    const bool is_odd = node.is(Op::bit_and) && node.operands()[1].integer() == 1;
    if (!is_odd && !node.is(Op::remainder)) return node;
    const std::int64_t modulus = is_odd ? 2 : node.operands()[1].integer().value_or(0);
    const std::optional<std::int64_t> first =
        ir::constant_difference(node.operands()[0] + loop_.first, loop_.counter);
    if (modulus != period_ || !(first >= 0)) return node;
    has_gained = true;
    return ir::integer(*first % modulus, node.type());
  }

  /// The array that, when the iteration starts, lies where this one does now.
  VariableId array_for(VariableId id) {
    const auto descriptor = [&](VariableId of, const Definitions& definitions) {
      std::vector<Expr> parts = ir::descriptor_of(program_.variables[of]);
      for (Expr& part : parts) part = resolved(part, definitions);
      return parts;
    };
    Definitions rotated = now_;
    std::erase_if(rotated, [&](const auto& entry) { return !start_.contains(entry.first); });
    if (descriptor(id, rotated) == descriptor(id, start_)) return id;
    for (const VariableId other : arrays_) {
      const bool is_alike = program_.variables[other].type == program_.variables[id].type;
      if (is_alike && descriptor(other, start_) == descriptor(id, rotated)) {
        has_gained = true;
        return other;
      }
    }
    for (const auto& entry : start_) {
      if (ir::depends_on(program_, ir::read(id, program_.variables[id].type), entry.first))
        strays.insert(entry.first);
    }
    return id;
  }

  Expr translate(const Expr& node) {
    if (node == loop_.counter) return node + loop_.step * ir::integer(copy_, node.type());
    if (node.variable() == ir::no_variable) return fold_parity(node);
    if (const auto known = now_.find(node.variable()); known != now_.end()) {
      has_gained = has_gained ||
                   (is_in_nest_ && start_.contains(known->first) && known->second != start_.at(known->first));
      return known->second;
    }
    const VariableId array = array_for(node.variable());
    if (array == node.variable()) return node;
    const Expr read = ir::read(array, program_.variables[array].type, node.operands(), node.location());
    return node.is_read() ? read : ir::address_of(read);
  }

  Expr translated(const Expr& expr) {
    return ir::rewrite(expr, [&](const Expr& node) { return translate(node); });
  }

  /// It has one value throughout the iteration.
  bool is_steady(const Expr& expr) const {
    if (expr.is_element() || expr == loop_.counter || isa::is_real(expr.type())) return false;
    if (expr.variable() != ir::no_variable)
      return expr.is_read() && (start_.contains(expr.variable()) || changes_.is_invariant(expr));
    return std::ranges::all_of(expr.operands(), [&](const Expr& each) { return is_steady(each); });
  }

  void add(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      const auto* assign = stmt.as<ir::Assign>();
      const auto* test = stmt.as<ir::If>();
      const bool had_gained = has_gained;
      if (const Expr outcome = test != nullptr ? translated(test->condition) : Expr{};
          outcome && outcome.is_constant()) {
        if (test->else_body.empty()) has_gained = had_gained;  // a tile can skip such a sweep by itself

        add(outcome.bits() != 0 ? test->then_body : test->else_body);
        continue;
      }
      const bool sets_scalar = assign != nullptr && !assign->target.is_element() &&
                               !program_.variables[assign->target.variable()].has_aliases;
      const Expr value = sets_scalar ? translated(assign->value) : Expr{};
      forget(stmt, value && is_steady(value));
      if (!sets_scalar) {
        ir::Block copy = {stmt};
        is_in_nest_ = ir::find_stmt(copy, ir::is_loop) != nullptr;
        ir::rewrite(copy, [&](const Expr& node) { return translate(node); });
        is_in_nest_ = false;
        if (!releases_nothing(copy.front())) result.push_back(std::move(copy.front()));
        continue;
      }
      if (is_steady(value)) now_[assign->target.variable()] = ir::convert(ir::tidy(value), value.type());
      if (!start_.contains(assign->target.variable()))
        result.push_back({ir::Assign{assign->target, value}, stmt.location, stmt.is_added});
    }
  }

  void forget(const ir::Stmt& stmt, bool is_followed) {
    const ir::Changes changes(program_, {&stmt, 1});
    for (const auto& entry : start_) {
      if (!is_followed && changes.changes(entry.first)) strays.insert(entry.first);
    }
    std::erase_if(now_, [&](const auto& entry) { return changes.changes(entry.first); });
  }

  const ir::Do& loop_;
  int period_;
  const Definitions& start_;
  const ir::Program& program_;
  ir::Changes changes_;
  Definitions now_;
  std::set<VariableId> arrays_;
  int copy_ = 0;
  bool is_in_nest_ = false;
};

}  // namespace

std::optional<ir::Block> without_rotation(const ir::Do& loop, int period, ir::Statements before,
                                          const ir::Program& program) {
  const ir::Changes changes(program, loop.body);
  Definitions start;
  for (const VariableId id : ir::exposed_scalars(program, loop.body)) {
    const ir::Variable& scalar = program.variables[id];
    if (changes.changes(id) && !isa::is_real(scalar.type) && !scalar.has_aliases &&
        scalar.storage != ir::Storage::view)
      start[id] = value_after(before, program.scalar(id), program);
  }
  while (true) {
    Unroller unroller(loop, period, start, program);
    if (unroller.strays.empty())
      return unroller.has_gained ? std::optional(std::move(unroller.result)) : std::nullopt;
    std::erase_if(start, [&](const auto& entry) { return unroller.strays.contains(entry.first); });
  }
}

}  // namespace sf95c::xform::stencil
