#include "sf95/lower/actuals.h"

#include <fmt/ranges.h>

#include "sf95/error.h"
#include "sf95/lower/designators.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/passed_procedures.h"
#include "sf95/lower/type_specs.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

std::string list_of(const std::vector<std::string>& names) {
  return names.empty() ? "it has none" : fmt::format("the arguments are: {}", fmt::join(names, ", "));
}

/// Deals arguments to names, by position or keyword.
class Matcher {
 public:
  Matcher(const std::string& callee, const std::vector<std::string>& names)
      : callee_(callee), names_(names), is_taken_(names.size()) {}

  std::size_t next(const std::string& keyword, ir::Location location) {
    const std::size_t index =
        keyword.empty() ? position_++ : std::ranges::find(names_, keyword) - names_.begin();
    if (index >= names_.size())
      fail(location, fmt::format("{} has no such argument", callee_), list_of(names_));
    if (is_taken_[index]) fail(location, fmt::format("'{}' is given twice", names_[index]), list_of(names_));
    is_taken_[index] = true;
    return index;
  }

 private:
  const std::string& callee_;
  const std::vector<std::string>& names_;
  std::vector<bool> is_taken_;
  std::size_t position_ = 0;
};

Actual evaluate_actual(Unit& caller, const syntax::Expr& expr) {
  const syntax::Expr& base = base_of(expr);
  const Symbol* symbol = base.kind == Kind::name ? caller.find(base) : nullptr;
  Actual actual{.location = expr.location, .is_null = is_null(caller, expr)};
  if (expr.kind == Kind::name && symbol != nullptr && symbol->is_procedure()) {
    actual.procedure = number_of_procedure(caller, *symbol, expr.location);
  } else if (actual.is_null && !arguments_of(expr).empty()) {
    const syntax::Expr& given = arguments_of(expr).front();
    const Value mold = evaluate(caller, given.kind == Kind::keyword ? given.operands[0] : given);
    actual.value = temporary_holder(caller.code, mold.type, mold.rank(), !is_allocatable(mold));
  } else if (!actual.is_null) {
    actual.value = is_designator(symbol, expr) ? designate(caller, *symbol, expr, Subscripts::frozen)
                                               : evaluate_any_size(caller, expr);
  }
  return actual;
}

std::string rank_text(std::size_t rank) {
  return rank == 0 ? "a scalar" : fmt::format("an array of rank {}", rank);
}

void check(const Unit& caller, const Unit& callee, const Symbol& dummy, const Actual& actual, Fit fit) {
  const auto object = [&](const std::string& given, const std::string& wanted, bool is_fatal = true) {
    const std::string message =
        fmt::format("this is {}, and '{}' of {} is {}", given, dummy.name, callee.heading.name.text, wanted);
    const std::string note = fmt::format(
        "it is declared at {}:{}", caller.world.program.files[dummy.location.file], dummy.location.line);
    if (is_fatal) fail(actual.location, message, note);
    caller.world.diagnostics.add(
        {ir::Severity::warning, actual.location, message, {note, "its bytes are passed as they are"}});
  };
  if (dummy.is_procedure() != static_cast<bool>(actual.procedure) &&
      (dummy.is_procedure() || fit != Fit::loose))
    object(actual.procedure ? "a procedure" : "not declared EXTERNAL",
           actual.procedure ? "not" : "a procedure");
  const Value& value = actual.value;
  if (actual.is_null && !dummy.has_descriptor() && !dummy.is_optional) object("NULL()", "not a pointer");
  if (!value) return;
  const bool takes_sequence = dummy.form == Form::explicit_shape || dummy.form == Form::assumed_size;
  const bool is_fatal = fit != Fit::loose || dummy.has_descriptor() || dummy.form == Form::assumed_shape;
  if (!value.type.matches(dummy.type)) object(value.type.name(), dummy.type.name(), is_fatal);
  if (value.type.alignment() < dummy.type.alignment()) caller.world.misaligns = true;
  const Symbol* symbol = value.place ? value.place->symbol : nullptr;
  const bool is_element = symbol != nullptr && (!symbol->shape.empty() || value.place->is_component);
  const bool is_sequence = value.is_array() || value.type.is_text() || is_element;
  if (takes_sequence && fit != Fit::exact
          ? !is_sequence
          : value.extents.size() != dummy.shape.size() && !callee.heading.is_elemental)
    object(rank_text(value.extents.size()), rank_text(dummy.shape.size()), is_fatal);
  if (!takes_sequence && is_fatal) require_known_size(value);
  if (dummy.is_allocatable && !is_allocatable(value)) object("not an allocatable array", "allocatable");
  if (dummy.is_pointer && !dummy.is_in && !is_pointer(value)) object("not a pointer", "one");
  if ((dummy.is_out || dummy.is_inout) && fit == Fit::usual && !actual.is_null)
    require_definable(caller, value);
}

}  // namespace

Actuals evaluate_actuals(Unit& caller, const syntax::Expr& call) {
  Actuals actuals;
  for (const syntax::Expr& argument : arguments_of(call)) {
    if (argument.kind == Kind::label) continue;
    const bool is_named = argument.kind == Kind::keyword;
    actuals.push_back(evaluate_actual(caller, is_named ? argument.operands[0] : argument));
    if (is_named) actuals.back().keyword = argument.text;
  }
  return actuals;
}

std::vector<const syntax::Expr*> match_arguments(const syntax::Expr& call,
                                                 const std::vector<std::string>& names) {
  std::vector<const syntax::Expr*> matched(names.size());
  Matcher matcher(base_of(call).text, names);
  for (const syntax::Expr& argument : arguments_of(call)) {
    const bool is_named = argument.kind == Kind::keyword;
    matched[matcher.next(is_named ? argument.text : "", argument.location)] =
        is_named ? &argument.operands.front() : &argument;
  }
  return matched;
}

Actuals fit_actuals(const Unit& caller, const Unit& callee, const Actuals& actuals, ir::Location location,
                    Fit fit, const syntax::Stmt* interface) {
  std::vector<std::string> names;
  const syntax::Heading& described =
      interface != nullptr ? *interface->as<syntax::Heading>() : callee.heading;
  const bool is_alike = described.dummies.size() == callee.heading.dummies.size();
  for (const syntax::Expr& dummy : (is_alike ? described : callee.heading).dummies) {
    if (dummy.kind == Kind::name) names.push_back(dummy.text);
  }
  Actuals fitted(callee.dummies.size());
  Matcher matcher(callee.heading.name.text, names);
  for (const Actual& actual : actuals) fitted.at(matcher.next(actual.keyword, actual.location)) = actual;
  for (std::size_t i = 0; i < fitted.size(); ++i) {
    const Symbol& dummy = *callee.dummies[i];
    if (fitted[i].is_given()) {
      check(caller, callee, dummy, fitted[i], fit);
    } else if (!dummy.is_optional) {
      fail(location, fmt::format("this call gives nothing for '{}'", dummy.name), list_of(names));
    }
  }
  return fitted;
}

}  // namespace sf95c::sf95
