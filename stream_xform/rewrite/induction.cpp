#include "stream_xform/rewrite/induction.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/ir/affine.h"
#include "core/ir/builder.h"
#include "core/ir/conditions.h"
#include "core/ir/edit.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::VariableId;

/// The c of `k = k + c`, or nothing.
Expr increment_of(const ir::Stmt& stmt, const ir::Program& program) {
  const auto* assign = stmt.as<ir::Assign>();
  if (assign == nullptr || assign->target.is_element() || assign->target.type() < ir::Type::i32 ||
      isa::is_real(assign->target.type()) || program.variables[assign->target.variable()].has_aliases)
    return {};
  const Expr increment = ir::tidy(assign->value - assign->target);
  return ir::depends_on(program, increment, assign->target.variable()) ? Expr{} : increment;
}

/// The c of `k = c - k`, if it is constant.
std::optional<std::int64_t> sum_of_toggle(const ir::Stmt& stmt, const ir::Program& program) {
  const auto* assign = stmt.as<ir::Assign>();
  if (assign == nullptr || assign->target.is_element() || assign->target.type() != ir::Type::i32 ||
      program.variables[assign->target.variable()].has_aliases)
    return std::nullopt;
  return ir::tidy(assign->value + assign->target).integer();
}

/// What an iteration does to a scalar: it adds the amount, or takes the scalar from it.
struct Gain {
  Expr amount;
  bool toggles = false;

  Expr after(const Expr& iterations, const Expr& start) const {
    if (!toggles) return start + iterations * amount;
    return start + ir::combine(ir::Op::bit_and, iterations, ir::integer(1)) * (amount - start - start);
  }
};

/// The loop's first statement evaluates an increment, which must not fault sooner than the source would.
bool reads_an_element(const Expr& expr) {
  return expr.is_element() || std::ranges::any_of(expr.operands(), reads_an_element);
}

class Replacer {
 public:
  Replacer(ir::Program& program, ir::Diagnostics& remarks) : program_(program), remarks_(remarks) {}

  /// Inner loops go first, so that what they leave behind is an increment of the loop around them.
  void run(ir::Block& block) {
    ir::Block result;
    for (ir::Stmt& stmt : block) {
      for (ir::Block* inner : ir::blocks_of(stmt)) run(*inner);
      const ir::Block afterwards = stmt.as<ir::Do>() != nullptr ? replace_in(stmt) : ir::Block{};
      result.push_back(std::move(stmt));
      result.insert(result.end(), afterwards.begin(), afterwards.end());
    }
    block = std::move(result);
  }

 private:
  /// What one iteration adds to each of them.
  std::map<VariableId, Gain> find_gains(const ir::Stmt& stmt) const {
    const ir::Statements body = ir::body_of(stmt);
    const auto raises = [&](const ir::Stmt& each) {
      return increment_of(each, program_) || sum_of_toggle(each, program_);
    };
    if (std::ranges::none_of(body, raises) || !dc::is_plain({&stmt, 1})) return {};
    const ir::Changes changes(program_, {&stmt, 1});
    const auto is_steady = [&](const Expr& each) { return changes.is_invariant(each); };
    if (!std::ranges::all_of(ir::inputs_of(stmt), is_steady)) return {};

    std::map<VariableId, Gain> gains;
    ir::Block others;
    for (std::size_t at = 0; at < body.size(); ++at) {
      const std::optional<std::int64_t> sum = sum_of_toggle(body[at], program_);
      const Expr increment = sum ? ir::integer(*sum) : increment_of(body[at], program_);
      const bool always_runs = increment && ir::is_closed(body.first(at)) && ir::is_closed(body.subspan(at));
      if (!always_runs || !is_steady(increment) || reads_an_element(increment)) {
        others.push_back(body[at]);
        continue;
      }
      Gain& gain = gains[ir::target_of(body[at]).variable()];
      const Expr earlier = gain.amount ? gain.amount : ir::integer(0, increment.type());
      gain = {ir::tidy(sum ? increment - earlier : increment + earlier), gain.toggles != sum.has_value()};
    }
    const ir::Changes by_others(program_, others);
    const std::set<VariableId> read = ir::exposed_scalars(program_, others);
    std::erase_if(gains, [&](const auto& entry) {
      return by_others.changes(entry.first) || !read.contains(entry.first);
    });
    ir::for_each_use(program_, others, [&](const Expr& node) {
      if (node.variable() == ir::no_variable) return;
      for (const Expr& part : ir::descriptor_of(program_.variables[node.variable()]))
        std::erase_if(gains, [&](const auto& entry) { return ir::depends_on(program_, part, entry.first); });
    });
    return gains;
  }

  /// Gives the statements that must follow the loop.
  ir::Block replace_in(ir::Stmt& stmt) {
    const std::map<VariableId, Gain> gains = find_gains(stmt);
    if (gains.empty()) return {};
    auto& loop = std::get<ir::Do>(stmt.what);
    ir::Block head;
    ir::Block tail;
    ir::Builder first(program_, head, stmt.location);
    ir::Builder afterwards(program_, tail, stmt.location);
    const ir::Type type = loop.counter.type();
    const Expr trips = ir::tidy(ir::convert(ir::trip_count(loop.first, loop.last, loop.step), type));
    if (std::abs(loop.step.integer().value_or(0)) != 1) {
      const Expr trip = first.temporary("trip", type);
      first.assign(loop.counter, loop.first + trip * loop.step);
      afterwards.assign(loop.counter, loop.first + trips * loop.step);
      loop = {trip, ir::integer(0, type), trips - ir::integer(1, type), ir::integer(1, type),
              std::move(loop.body)};
    }
    const Expr done = (loop.counter - loop.first) * loop.step;
    for (const auto& [id, gain] : gains) {
      const Expr carried = program_.scalar(id);
      const ir::Variable variable = program_.variables[id];
      const Expr own = first.temporary(variable.name, carried.type());
      first.assign(own, gain.after(done, carried));
      ir::substitute(loop.body, carried, own);
      const Expr is_needed =
          is_safe(gain.amount, program_).integer() == 1 ? ir::integer(1) : is_not_zero(trips);
      const Gain safe{ir::select(is_needed, gain.amount, ir::integer(0, gain.amount.type())), gain.toggles};
      afterwards.assign(carried, safe.after(trips, carried));
      if (gain.toggles && ir::target_of(loop.body.back()) == own && !ir::is_loop(loop.body.back()))
        loop.body.pop_back();  // nothing reads it, and it would make the nest imperfect
      if (variable.is_temporary) continue;
      remarks_.add({ir::Severity::remark, stmt.location,
                    fmt::format("{} is computed from the counter of this loop", variable.name)});
    }
    loop.body.insert(loop.body.begin(), head.begin(), head.end());
    return tail;
  }

  ir::Program& program_;
  ir::Diagnostics& remarks_;
};

}  // namespace

void replace_induction_variables(ir::Program& program, ir::Diagnostics& remarks) {
  for (ir::Procedure& procedure : program.procedures) Replacer(program, remarks).run(procedure.body);
}

}  // namespace sf95c::xform
