#include "sf95/lower/passed_procedures.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/calls.h"
#include "sf95/lower/declarations.h"
#include "sf95/lower/intrinsics.h"
#include "sf95/lower/passing.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using Kind = syntax::Expr::Kind;

Passed passed_as(Unit& unit, const Symbol& symbol, ir::Location location) {
  if (symbol.is_intrinsic && is_intrinsic_function(symbol.name)) return {.intrinsic = symbol.name};
  if (symbol.procedure != nullptr && symbol.procedure->host != nullptr &&
      symbol.procedure->host->heading.is_recursive)
    unsupported(location, "an internal procedure of a recursive one as an argument", "put it in a module");
  return {&find_procedure(unit, &symbol, {Kind::name, symbol.name, {}, location}, "")};
}

class Choice {
 public:
  Choice(Unit& caller, const Symbol& dummy, const syntax::Expr& call, std::string_view word)
      : caller_(caller),
        code_(caller.code),
        dummy_(dummy),
        call_(call),
        word_(word),
        actuals_(evaluate_actuals(caller, call)) {}

  Value make() {
    std::vector<std::pair<int, Fit>> candidates;
    const std::vector<Passed>& all = caller_.world.passed;
    for (int number = 1; number <= std::ssize(all); ++number) {
      for (const Fit fit : {Fit::usual, Fit::loose}) {
        if (!try_out(all[number - 1], fit)) continue;
        candidates.emplace_back(number, fit);
        break;
      }
    }
    make_result();
    choose(candidates);
    return result_;
  }

 private:
  Value call(const Passed& callee, Fit fit) {
    if (callee.procedure != nullptr)
      return make_call(
          code_, *callee.procedure,
          fit_actuals(caller_, *callee.procedure, actuals_, call_.location, fit, dummy_.interface),
          call_.location);
    syntax::Expr renamed = call_;
    renamed.operands[0].text = callee.intrinsic;
    return call_intrinsic_function(caller_, renamed);
  }

  /// Whether that procedure could be meant. One that fits only loosely is passed over in silence.
  bool try_out(const Passed& callee, Fit fit) {
    if (callee.procedure != nullptr ? !callee.procedure->is(word_) : word_ != "function") return false;
    const ir::Diagnostics before = caller_.world.diagnostics;
    Value value;
    ir::Diagnostics ignored;
    const bool fits = attempt(ignored, [&] { code_.block([&] { value = call(callee, fit); }); });
    caller_.world.diagnostics = before;
    if (!fits || word_ != "function") return fits;
    if (dummy_.interface == nullptr &&
        (value.is_array() ||
         (dummy_.declared_type != nullptr && value.type.category != type_of(dummy_).category)))
      return false;
    if (!sample_) sample_ = value;
    return value.rank() == sample_.rank() && value.type.category == sample_.type.category;
  }

  /// The program passes nothing that fits, so only the interface tells the type and the rank.
  Value described_result() {
    World& world = caller_.world;
    world.units.push_back(
        {world, *dummy_.interface, *dummy_.interface->as<syntax::Heading>(), dummy_.interface_host});
    Unit& described = world.units.back();
    declare(described);
    if (described.progress == Progress::failed) throw AlreadyReported();
    if (described.result == nullptr)
      fail(call_.location, fmt::format("'{}' is a subroutine, not a function", dummy_.name));
    return value_of(described, *described.result, call_.location);
  }

  void make_result() {
    if (word_ != "function") {
      result_ = scalar_value({}, code_.variable("return", ir::integer(0)));
      return;
    }
    if (!sample_ && dummy_.interface != nullptr) sample_ = described_result();
    Type type = sample_ && (dummy_.interface != nullptr || dummy_.declared_type == nullptr)
                    ? sample_.type
                    : Type{Category::real};
    if (dummy_.declared_type != nullptr || (dummy_.interface == nullptr && !dummy_.owner->has_implicit_none))
      type = type_of(dummy_);
    type.length = {};
    result_ = sample_.is_array() || type.is_text() ? temporary_holder(code_, type, sample_.rank(), false)
                                                   : new_temporary(code_, type, {});
  }

  void choose(std::span<const std::pair<int, Fit>> candidates) {
    if (candidates.empty()) {
      fail_at_run_time(code_, fmt::format("the procedure given for {} does not fit this call", dummy_.name));
      return;
    }
    const auto take_first = [&] {
      const ir::Diagnostics before = caller_.world.diagnostics;
      const Value value = call(caller_.world.passed[candidates[0].first - 1], candidates[0].second);
      caller_.world.diagnostics = before;
      if (descriptor_of(result_) != nullptr)
        allocate(code_, result_, shape_from_one(value.extents), value.type.length);
      if (value) copy(code_, result_, converted(code_, value, result_.type));
    };
    code_.when(
        ir::combine(ir::Op::equal, dummy_.presence, ir::integer(candidates[0].first)), take_first,
        [&] { choose(candidates.subspan(1)); }, Author::compiler);
  }

  Unit& caller_;
  Code& code_;
  const Symbol& dummy_;
  const syntax::Expr& call_;
  std::string_view word_;
  Actuals actuals_;
  Value sample_;  ///< What the first candidate gives.
  Value result_;
};

}  // namespace

void note_passed_procedures(Unit& unit) {
  for_each_statement(unit.source.body, [&](const syntax::Stmt& stmt) {
    for (const std::string& name : stmt.passed) {
      ir::Diagnostics reported_later;
      attempt(reported_later, [&] {
        const Symbol* symbol = unit.look_up({Kind::name, name});
        if (symbol != nullptr && symbol->is_procedure()) number_of_procedure(unit, *symbol, stmt.location);
      });
    }
  });
}

Expr number_of_procedure(Unit& unit, const Symbol& symbol, ir::Location location) {
  if (symbol.is_dummy) return symbol.presence;
  std::vector<Passed>& all = unit.world.passed;
  const Passed passed = passed_as(unit, symbol, location);
  if (std::ranges::count(all, passed) == 0) all.push_back(passed);
  return ir::integer(std::ranges::find(all, passed) - all.begin() + 1);
}

Value call_dummy_procedure(Unit& caller, const Symbol& dummy, const syntax::Expr& call,
                           std::string_view word) {
  Value result = Choice(caller, dummy, call, word).make();
  result.location = call.location;
  return result;
}

}  // namespace sf95c::sf95
