#include "backend/codegen/check.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "backend/codegen/host_part.h"
#include "backend/codegen/sum_shadow.h"
#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/ir/print.h"
#include "core/isa/sum_marks.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::Routine;

Expr real64(double value) {
  return ir::real(value, Type::f64);
}

Expr type_code(Type type) {
  return ir::integer(static_cast<int>(type));
}

class CheckBuilder {
 public:
  CheckBuilder(const plan::StripLoop& loop, ir::Program& program) : loop_(loop), program_(program) {}

  Check of_loop() {
    return build(ir::body_of(*loop_.source), [&](ir::Builder& code) {
      const Expr begin = code.remember("begin", loop_.coverage.value().begin);
      const Expr end = code.remember("end", loop_.coverage.value().end);
      ir::Block notes;
      for (const plan::Origin& origin : strided_stores()) add_note(notes, origin.element);
      add_host_part(code, loop_, begin, end, std::move(notes));
      add_host_part(code, loop_, begin, end, instrumented(ir::body_of(*loop_.source)));
    });
  }

  Check of_cover(const plan::Cover& cover) {
    afterwards_.emplace(program_, cover.afterwards);
    const ir::Changes changes(program_, cover.statements);
    return build(cover.statements, [&](ir::Builder& code) {
      for (const plan::Origin& origin : strided_stores()) {
        if (!changes.changes(origin.element.variable())) continue;  // a log, which the source does not have
        ir::Block notes;
        add_note(notes, origin.element);
        for (auto loop = origin.loops.rbegin(); loop != origin.loops.rend(); ++loop) {
          const ir::Do& source = *(*loop)->as<ir::Do>();
          notes = {
              {ir::Do{source.counter, source.first, source.last, source.step, notes}, (*loop)->location}};
        }
        code.add(*notes.front().as<ir::Do>());
      }
      // The scalar work of a time loop runs again afterwards.
      std::vector<std::pair<Expr, Expr>> carried;
      for (const ir::VariableId id : ir::exposed_scalars(program_, cover.afterwards)) {
        if (afterwards_->changes(id))
          carried.emplace_back(program_.scalar(id), code.remember("initial", program_.scalar(id)));
      }
      code.add(ir::If{ir::integer(1), instrumented(cover.statements)});
      for (const auto& [scalar, initial] : carried) code.assign(scalar, initial);
    });
  }

 private:
  struct Watched {
    int number = 0;  ///< Among the loop's accumulators.
    Expr initial;
    std::optional<SumShadow> sum;
  };

  Check build(ir::Statements statements, const std::function<void(ir::Builder&)>& run_on_host) {
    Check check;
    ir::Builder before = builder(check.before);
    watch(statements, before);
    run_on_host(before);
    ir::Builder after = builder(check.after);
    for (const ir::VariableId id : loop_.inexact) allow_array(after, id);
    after.add(ir::CallRoutine{Routine::check_compare});
    for (const Watched& scalar : scalars_) {
      const Expr& home = loop_.accumulators[scalar.number].in_source();
      compare_scalar(after, scalar, before.remember("expected", home));
      before.assign(home, scalar.initial);
    }
    before.add(ir::CallRoutine{Routine::check_rewind});
    return check;
  }

  void watch(ir::Statements statements, ir::Builder& before) {
    for (int number = 0; number < std::ssize(loop_.accumulators); ++number) {
      const plan::Accumulator& each = loop_.accumulators[number];
      if (ir::Changes(program_, loop_.setup).changes(each.home.variable())) continue;  // not the source's
      Watched& scalar = scalars_.emplace_back(Watched{number, before.remember("initial", each.in_source())});
      if (is_plain_sum(each) || is_segmented(each))
        scalar.sum = SumShadow::of_one(each.home, statements, before);
    }
    for (const plan::Transfer* transfer : loop_.transfers()) {
      if (!transfer->is_store || !transfer->is_table() || !is_inexact(transfer->array())) continue;
      tables_.emplace(transfer->array(),
                      SumShadow::of_table(transfer->array(), transfer->element().type(), statements, before));
    }
    // What the host makes of a time tile's sums has no bound, and its extremes may be either zero.
    using Limits = std::numeric_limits<double>;
    const double least = !loop_.time_tile                 ? 0
                         : loop_.time_tile->reorders_sums ? Limits::infinity()
                                                          : Limits::denorm_min();
    before.assign(segment_bound_ = before.temporary("bound", Type::f64), real64(least));
  }

  bool is_inexact(ir::VariableId id) const { return std::ranges::count(loop_.inexact, id) > 0; }
  bool is_segmented(const plan::Accumulator& each) const {
    return each.op == Op::copy && is_inexact(each.home.variable());
  }
  static bool is_plain_sum(const plan::Accumulator& each) {
    return each.op == Op::add && isa::is_real(each.home.type());
  }

  void allow_array(ir::Builder& after, ir::VariableId id) {
    std::vector<Expr> arguments;
    add_text(arguments, std::string(program_.variables[id].name));
    if (const auto table = tables_.find(id); table != tables_.end()) {
      const SumShadow& sum = table->second;
      arguments.insert(arguments.end(), {sum.tolerance(), ir::integer(isa::sum_of_table(id)), sum.loss()});
    } else {
      arguments.push_back(segment_bound_);
    }
    after.add(ir::CallRoutine{Routine::check_allow, std::move(arguments)});
  }

  void compare_scalar(ir::Builder& after, const Watched& scalar, const Expr& expected) {
    const plan::Accumulator& each = loop_.accumulators[scalar.number];
    const Type type = each.home.type();
    const bool may_pick_either_zero = isa::is_real(type) && (each.op == Op::min || each.op == Op::max);
    Expr tolerance = real64(may_pick_either_zero ? std::numeric_limits<double>::denorm_min() : 0);
    if (scalar.sum) tolerance = is_segmented(each) ? segment_bound_ : scalar.sum->tolerance();
    std::vector<Expr> arguments = {expected, each.home, type_code(type), tolerance};
    const bool is_named = !program_.variables[each.in_source().variable()].is_temporary;
    add_text(arguments, is_named ? ir::to_string(each.in_source(), program_) : "the reduction");
    if (scalar.sum && !is_segmented(each))
      arguments.insert(arguments.end(),
                       {ir::integer(isa::sum_of_accumulator(scalar.number)), scalar.sum->loss()});
    after.add(ir::CallRoutine{Routine::check_scalar, std::move(arguments)});
  }

  ir::Builder builder(ir::Block& block) { return {program_, block, loop_.source->location}; }

  void add_text(std::vector<Expr>& arguments, const std::string& text) {
    ir::Block none;
    std::ranges::move(builder(none).text(text), std::back_inserter(arguments));
  }

  void add_note(ir::Block& block, const Expr& element) {
    std::vector<Expr> arguments = {ir::address_of(element), type_code(element.type())};
    add_text(arguments, std::string(program_.variables[element.variable()].name));
    arguments.insert(arguments.end(), element.operands().begin(), element.operands().end());
    builder(block).add(ir::CallRoutine{Routine::check_element, std::move(arguments)});
  }

  /// A strided store also writes the elements that an IF spares, so all of its elements are compared.
  std::vector<plan::Origin> strided_stores() const {
    std::vector<plan::Origin> stores;
    for (const plan::Step& step : loop_.steps) {
      const auto* transfer = std::get_if<plan::Transfer>(&step);
      if (transfer == nullptr || !transfer->is_store || transfer->indices || transfer->is_table()) continue;
      stores.insert(stores.end(), transfer->origins.begin(), transfer->origins.end());
    }
    return stores;
  }

  /// By the scalar work of a time loop, which may record values in arrays.
  bool is_assigned_afterwards(const Expr& target) const {
    return target.is_element() && afterwards_ && afterwards_->changes(target.variable());
  }

  bool is_scattered(const Expr& target) const {
    return std::ranges::any_of(loop_.steps, [&](const plan::Step& step) {
      const auto* transfer = std::get_if<plan::Transfer>(&step);
      return transfer != nullptr && transfer->is_store && (transfer->indices || transfer->is_table()) &&
             transfer->element().variable() == target.variable();
    });
  }

  /// With the clusters' recipes in place of library functions. `guard` is whether the source evaluates it.
  Expr approximated(ir::Builder& code, const Expr& expr, const Expr& guard) const {
    if (expr.operands().empty() || loop_.approximations.empty()) return expr;
    std::vector<Expr> operands;
    for (const Expr& operand : expr.operands()) {
      Expr inner = guard;
      if (!operands.empty() && (expr.is(Op::select) || expr.is(Op::logical_and) || expr.is(Op::logical_or))) {
        const bool if_false = expr.is(Op::logical_or) || operands.size() == 2;
        inner = ir::apply(Op::logical_and, {guard, if_false ? ir::logical_not(operands[0]) : operands[0]});
      }
      operands.push_back(approximated(code, operand, inner));
    }
    const auto found = std::ranges::find(loop_.approximations, expr, &plan::Approximation::call);
    if (found == loop_.approximations.end()) return expr.with_operands(std::move(operands));
    for (Expr& operand : operands)
      operand = code.remember("argument", ir::select(guard, operand, ir::constant(operand.type(), 0)));
    return plan::follow(found->recipe, operands, std::identity{}, [&](Op op, std::vector<Expr> inputs) {
      return code.remember("step", ir::apply(op, std::move(inputs)));
    });
  }

  /// The source's body, which also notes what it scatters and measures what it reduces.
  ir::Block instrumented(ir::Statements body) {
    ir::Block result;
    ir::Builder code = builder(result);
    for (ir::Stmt stmt : body) {
      if (auto* test = std::get_if<ir::If>(&stmt.what))
        test->condition = approximated(code, test->condition, ir::integer(1));
      if (auto* assign = std::get_if<ir::Assign>(&stmt.what)) {
        *assign = {approximated(code, assign->target, ir::integer(1)),
                   approximated(code, assign->value, ir::integer(1))};
      }
      if (const auto* assign = stmt.as<ir::Assign>()) {
        if (is_scattered(assign->target) || is_assigned_afterwards(assign->target))
          add_note(result, assign->target);
        follow_sums(code, *assign);
      }
      result.push_back(stmt);
      for (ir::Block* inner : ir::blocks_of(result.back())) *inner = instrumented(*inner);
    }
    return result;
  }

  void follow_sums(ir::Builder& code, const ir::Assign& assign) {
    for (auto& [array, sum] : tables_) sum.follow(code, assign);
    for (Watched& scalar : scalars_) {
      const Expr bound = scalar.sum ? scalar.sum->follow(code, assign) : Expr{};
      if (bound && is_segmented(loop_.accumulators[scalar.number]))
        code.assign(segment_bound_, ir::apply(Op::max, {segment_bound_, bound}));
    }
  }

  const plan::StripLoop& loop_;
  ir::Program& program_;

  std::optional<ir::Changes> afterwards_;  ///< Of a cover.
  std::vector<Watched> scalars_;
  std::map<ir::VariableId, SumShadow> tables_;
  Expr segment_bound_;  ///< The most that two orders can take a total of a segmented sum apart.
};

}  // namespace

Check make_check(const plan::StripLoop& loop, ir::Program& program) {
  return CheckBuilder(loop, program).of_loop();
}

Check make_check(const plan::Cover& cover, const plan::StripLoop& piece, ir::Program& program) {
  return CheckBuilder(piece, program).of_cover(cover);
}

}  // namespace sf95c::codegen
