#include "codegen/check.h"

#include <algorithm>
#include <limits>
#include <map>

#include "codegen/host_part.h"
#include "ir/builder.h"
#include "ir/edit.h"
#include "ir/print.h"

namespace sf95c::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::Routine;

Expr real64(double value) {
  return ir::real(value, Type::f64);
}

Expr magnitude(const Expr& value) {
  return ir::apply(Op::abs, {ir::convert(value, Type::f64)});
}

Expr type_code(Type type) {
  return ir::integer(static_cast<int>(type));
}

/// The terms of a sum, or the factors of a product.
void add_terms(const Expr& expr, Op op, std::vector<Expr>& terms) {
  if (!expr.is(op) && !(op == Op::add && expr.is(Op::subtract))) {
    terms.push_back(expr);
    return;
  }
  for (const Expr& operand : expr.operands()) add_terms(operand, op, terms);
}

class CheckBuilder {
 public:
  CheckBuilder(const plan::StripLoop& loop, ir::Program& program) : loop_(loop), program_(program) {}

  Check of_loop() {
    return build([&](ir::Builder& code) {
      const Expr begin = code.remember("begin", loop_.coverage.value().begin);
      const Expr end = code.remember("end", loop_.coverage.value().end);
      ir::Block notes;
      for (const plan::Origin& origin : strided_stores()) add_note(notes, origin.element);
      add_host_part(code, loop_, begin, end, std::move(notes));
      add_host_part(code, loop_, begin, end, instrumented(ir::body_of(*loop_.source)));
    });
  }

  Check of_cover(const plan::Cover& cover) {
    return build([&](ir::Builder& code) {
      for (const plan::Origin& origin : strided_stores()) {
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
        if (ir::Changes(program_, cover.afterwards).changes(id))
          carried.emplace_back(program_.scalar(id), code.remember("initial", program_.scalar(id)));
      }
      code.add(ir::If{ir::integer(1), instrumented(cover.statements)});
      for (const auto& [scalar, initial] : carried) code.assign(scalar, initial);
    });
  }

 private:
  Check build(const std::function<void(ir::Builder&)>& run_on_host) {
    Check check;
    ir::Builder before = builder(check.before);
    for (const plan::Accumulator& each : loop_.accumulators) {
      if (ir::Changes(program_, loop_.setup).changes(each.home.variable())) continue;  // not the source's
      scalars_.push_back({&each, before.remember("initial", each.home), before.temporary("terms", Type::f64),
                          before.temporary("magnitude", Type::f64)});
      before.assign(scalars_.back().terms, real64(1));
      before.assign(scalars_.back().magnitude, magnitude(each.home));
    }
    for (const ir::VariableId id : loop_.inexact) {
      if (!largest_.contains(id))
        before.assign(largest_[id] = before.temporary("largest", Type::f64), real64(0));
    }
    run_on_host(before);
    ir::Builder after = builder(check.after);
    for (const auto& [id, largest] : largest_) {
      std::vector<Expr> arguments;
      add_text(arguments, std::string(program_.variables[id].name));
      arguments.push_back(slack_of(id));
      after.add(ir::CallRoutine{Routine::check_allow, std::move(arguments)});
    }
    after.add(ir::CallRoutine{Routine::check_compare});
    for (const Watched& scalar : scalars_) {
      const Expr& home = scalar.accumulator->home;
      const Expr expected = before.remember("expected", home);
      before.assign(home, scalar.initial);
      std::vector<Expr> arguments = {expected, home, type_code(home.type()),
                                     tolerance(scalar, expected) + slack_of(home.variable())};
      const bool is_named = !program_.variables[home.variable()].is_temporary;
      add_text(arguments, is_named ? ir::to_string(home, program_) : "the reduction");
      after.add(ir::CallRoutine{Routine::check_scalar, std::move(arguments)});
    }
    before.add(ir::CallRoutine{Routine::check_rewind});
    return check;
  }

  struct Watched {
    const plan::Accumulator* accumulator;
    Expr initial;
    Expr terms;
    Expr magnitude;
  };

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
      if (transfer == nullptr || !transfer->is_store || transfer->indices || transfer->is_table) continue;
      stores.insert(stores.end(), transfer->origins.begin(), transfer->origins.end());
    }
    return stores;
  }

  bool is_scattered(const Expr& target) const {
    return std::ranges::any_of(loop_.steps, [&](const plan::Step& step) {
      const auto* transfer = std::get_if<plan::Transfer>(&step);
      return transfer != nullptr && transfer->is_store && (transfer->indices || transfer->is_table) &&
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
        if (is_scattered(assign->target)) add_note(result, assign->target);
        for (const Watched& scalar : scalars_) measure(code, scalar, *assign);
        if (const auto largest = largest_.find(assign->target.variable()); largest != largest_.end())
          code.assign(largest->second, ir::apply(Op::max, {largest->second, magnitude(assign->value)}));
      }
      result.push_back(stmt);
      for (ir::Block* inner : ir::blocks_of(result.back())) *inner = instrumented(*inner);
    }
    return result;
  }

  static void measure(ir::Builder& code, const Watched& scalar, const ir::Assign& assign) {
    const Expr& home = scalar.accumulator->home;
    if (assign.target.variable() != home.variable() || !isa::is_real(home.type())) return;
    std::vector<Expr> terms;
    add_terms(assign.value, scalar.accumulator->op, terms);
    std::erase(terms, assign.target);
    for (const Expr& term : terms) code.assign(scalar.magnitude, scalar.magnitude + magnitude(term));
    code.assign(scalar.terms, scalar.terms + real64(static_cast<double>(terms.size())));
  }

  static double twice_roundoff(Type type) {
    return type == Type::f32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  }

  /// For what a reordered real scan or indexed sum leads to. Nothing bounds the effect on an integer.
  Expr slack_of(ir::VariableId id) const {
    if (!largest_.contains(id)) return real64(0);
    const Type type = program_.variables[id].type;
    if (!isa::is_real(type)) return real64(std::numeric_limits<double>::infinity());
    return real64(twice_roundoff(type)) * ir::convert(loop_.coverage.value().trips, Type::f64) *
           largest_.at(id);
  }

  static Expr tolerance(const Watched& scalar, const Expr& expected) {
    const Op op = scalar.accumulator->op;
    if (!isa::is_real(expected.type()) || op == Op::copy) return real64(0);
    Expr least = real64(std::numeric_limits<double>::denorm_min());
    if (op == Op::min || op == Op::max) return least;
    return least + real64(twice_roundoff(expected.type())) * scalar.terms *
                       (op == Op::add ? scalar.magnitude : magnitude(expected));
  }

  const plan::StripLoop& loop_;
  ir::Program& program_;

  std::vector<Watched> scalars_;
  std::map<ir::VariableId, Expr> largest_;  ///< The greatest magnitude that each inexact result is given.
};

}  // namespace

Check make_check(const plan::StripLoop& loop, ir::Program& program) {
  return CheckBuilder(loop, program).of_loop();
}

Check make_check(const plan::Cover& cover, const plan::StripLoop& piece, ir::Program& program) {
  return CheckBuilder(piece, program).of_cover(cover);
}

}  // namespace sf95c::codegen
