#include "sf95/lower/calls.h"

#include <fmt/ranges.h>

#include <utility>
#include "sf95/error.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/constructors.h"
#include "sf95/lower/declarations.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/intrinsics.h"
#include "sf95/lower/passed_procedures.h"
#include "sf95/lower/passing.h"
#include "sf95/lower/type_specs.h"
#include "sf95/lower/units.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

/// That of a CHARACTER function as its caller declares it.
ir::Expr declared_length(Unit& caller, const Symbol* symbol) {
  const syntax::TypeSpec* spec = symbol != nullptr ? spec_of(*symbol) : nullptr;
  if (spec == nullptr || spec->word != "character") return {};
  const syntax::Expr& length = symbol->declared_length != nullptr ? *symbol->declared_length : spec->length;
  if (length.kind == Kind::star) return {};
  if (!length) return ir::integer(1);
  const std::optional<ir::Expr> known =
      try_fold_scalar(*symbol->owner, length, Category::integer, "a length");
  return at_least_zero(known ? ir::convert(*known, ir::Type::i32)
                             : evaluate_index(caller, length, "a length"));
}

Value at_declared_length(Unit& caller, Value value, const Symbol* symbol) {
  const ir::Expr length = declared_length(caller, symbol);
  if (!length) return value;
  Value text = new_temporary(caller.code, text_type(length), {});
  copy(caller.code, text, value);
  return text;
}

Value call_specific(Unit& caller, const Symbol* symbol, const syntax::Expr& name, const Actuals& actuals,
                    ir::Location location, std::string_view word) {
  const Unit& callee = find_procedure(caller, symbol, name, word);
  const syntax::Stmt* interface = symbol != nullptr ? symbol->interface : nullptr;
  const bool is_implicit = interface == nullptr && (symbol == nullptr || symbol->procedure == nullptr);
  return make_call(
      caller.code, callee,
      fit_actuals(caller, callee, actuals, location, is_implicit ? Fit::loose : Fit::usual, interface),
      location, is_implicit ? declared_length(caller, symbol) : ir::Expr{});
}

syntax::Expr name_of(const Symbol& symbol, ir::Location location) {
  return {Kind::name, symbol.name, {}, location};
}

/// An inner scope goes before its host, and in each a plain procedure before an elemental one.
const Symbol* choose_specific(Unit& caller, const std::string& generic, const Actuals& actuals,
                              ir::Location location) {
  for (const Unit* scope = &caller; scope != nullptr; scope = scope->host) {
    const auto found = scope->names.find(generic);
    if (found == scope->names.end() || found->second == nullptr) continue;
    const Symbol* elemental = nullptr;
    for (const Symbol* specific : found->second->specifics) {
      if (specific->procedure == nullptr && find_global(caller.world, specific->name) == nullptr) continue;
      if (specific->procedure != nullptr && specific->procedure->progress == Progress::under_way) continue;
      const Unit& callee = find_procedure(caller, specific, name_of(*specific, location), "");
      ir::Diagnostics ignored;
      if (!attempt(ignored,
                   [&] { fit_actuals(caller, callee, actuals, location, Fit::exact, specific->interface); }))
        continue;
      if (!callee.heading.is_elemental) return specific;
      elemental = specific;
    }
    if (elemental != nullptr) return elemental;
  }
  return nullptr;
}

/// Nothing if the name is also that of a type or an intrinsic procedure, and no specific procedure fits.
std::optional<Value> call_generic(Unit& caller, const Symbol& generic, const syntax::Expr& call,
                                  std::string_view word) {
  const std::string& name = base_of(call).text;
  if (generic.definition != nullptr ||
      (word == "function" ? is_intrinsic_function(name) : is_intrinsic_subroutine(name))) {
    bool fits = false;
    caller.code.block([&] {
      fits = choose_specific(caller, name, evaluate_actuals(caller, call), call.location) != nullptr;
    });
    if (!fits) return std::nullopt;
  }
  const Actuals actuals = evaluate_actuals(caller, call);
  const Symbol* specific = choose_specific(caller, name, actuals, call.location);
  if (specific != nullptr)
    return call_specific(caller, specific, name_of(*specific, call.location), actuals, call.location, word);
  std::vector<std::string> given;
  for (const Actual& each : actuals) {
    given.push_back(!each.value ? "a procedure or NULL()"
                    : each.value.is_array()
                        ? fmt::format("{} of rank {}", each.value.type.name(), each.value.rank())
                        : each.value.type.name());
  }
  fail(call.location, fmt::format("no procedure of the generic '{}' takes these arguments", name),
       fmt::format("they are: {}", fmt::join(given, ", ")));
}

Value call_statement_function(Unit& caller, const Symbol& function, const syntax::Expr& call) {
  const std::span<const syntax::Expr> dummies = arguments_of(function.formula->target);
  if (arguments_of(call).size() != dummies.size())
    fail(call.location,
         fmt::format("the statement function '{}' takes {} arguments", function.name, dummies.size()));
  if (mentions(function.formula->value, function.name))
    fail(function.formula->target.location, fmt::format("'{}' is not an array", function.name),
         "declare its bounds");
  std::vector<Symbol> values;
  for (std::size_t i = 0; i < dummies.size(); ++i) {
    const Symbol* declared = function.owner->look_up(dummies[i]);
    const Symbol implicit{.name = dummies[i].text, .location = dummies[i].location, .owner = function.owner};
    if (declared == nullptr) declared = &implicit;
    const Type type = type_of(*declared);
    Value actual =
        hoisted(caller.code, converted(caller.code, evaluate(caller, arguments_of(call)[i]), type));
    if (actual.is_array()) fail(actual.location, "a statement function takes scalars");
    actual = at_declared_length(caller, std::move(actual), declared);
    values.push_back(
        {.name = dummies[i].text, .progress = Progress::done, .type = actual.type, .value = actual.scalar()});
  }
  std::list<Binding> bindings;
  for (Symbol& value : values) bindings.emplace_back(caller, std::move(value));
  Value result = converted(caller.code, evaluate(caller, function.formula->value), type_of(function));
  result = at_declared_length(caller, std::move(result), &function);
  result.place.reset();
  result.location = call.location;
  return result;
}

/// An intrinsic hides an external procedure of its name, unless that is declared EXTERNAL. One that
/// Fortran 95 lacks gives way to the program's own.
bool may_be_intrinsic(Unit& caller, const Symbol* symbol, const std::string& name) {
  if (symbol != nullptr && (symbol->is_intrinsic || !symbol->specifics.empty())) return true;
  if (symbol != nullptr && symbol->procedure != nullptr) return false;
  const bool is_defined = caller.world.globals.contains(name);
  if (symbol != nullptr && symbol->is_external) return !is_defined && is_extension(name);
  return !is_defined || !is_extension(name);
}

}  // namespace

Unit& find_procedure(Unit& caller, const Symbol* symbol, const syntax::Expr& name, std::string_view word) {
  Unit* procedure = symbol != nullptr ? symbol->procedure : nullptr;
  if (procedure == nullptr)
    procedure = find_global(caller.world, symbol != nullptr ? symbol->name : name.text, word);
  if (procedure == nullptr) {
    excuse_unknown_name(caller);
    reject_if_missing_intrinsic(name);
    fail(name.location,
         fmt::format("there is no {} '{}'",
                     word == "function" ? "array or function"
                     : word.empty()     ? "procedure"
                                        : word,
                     name.text),
         "check its spelling; USE its module, or name its file on the command line too");
  }
  if (word.empty() ? procedure->procedure < 0 : !procedure->is(word)) {
    fail(name.location, fmt::format("'{}' is a {}, not a {}", name.text, procedure->heading.word,
                                    word.empty() ? "procedure" : word));
  }
  if (procedure->progress == Progress::under_way) {
    fail(name.location, fmt::format("the declarations of '{}' depend on itself", name.text));
  }
  declare(*procedure);
  if (procedure->progress == Progress::failed) throw AlreadyReported();
  return *procedure;
}

Value call_function(Unit& caller, const syntax::Expr& call) {
  const syntax::Expr& name = call.operands[0];
  const Symbol* symbol = caller.find(name);
  if (symbol != nullptr) {
    if (!symbol->specifics.empty()) {
      if (std::optional<Value> result = call_generic(caller, *symbol, call, "function"))
        return std::move(*result);
    }
    if (symbol->definition != nullptr) return construct_record(caller, symbol->type, call);
    if (symbol->is_intrinsic && is_intrinsic_function(symbol->name)) {
      syntax::Expr renamed = call;  // USE may have given it another name
      renamed.operands[0].text = symbol->name;
      return call_intrinsic_function(caller, renamed);
    }
    if (symbol->formula != nullptr) return call_statement_function(caller, *symbol, call);
    if (symbol->is_dummy && symbol->is_procedure())
      return call_dummy_procedure(caller, *symbol, call, "function");
    if (symbol->is_dummy || symbol->is_result || symbol->is_parameter) {
      fail(name.location, fmt::format("'{}' is not an array", name.text),
           symbol->is_result ? "a function that calls itself needs RECURSIVE and RESULT" : "give it bounds");
    }
  }
  if (is_intrinsic_function(name.text) && may_be_intrinsic(caller, symbol, name.text))
    return call_intrinsic_function(caller, call);
  find_procedure(caller, symbol, name, "function");  // before its arguments, which may be meant as subscripts
  return call_specific(caller, symbol, name, evaluate_actuals(caller, call), call.location, "function");
}

Value call_subroutine(Unit& caller, const syntax::Expr& call) {
  const syntax::Expr& name = call.kind == Kind::reference ? call.operands[0] : call;
  if (name.kind == Kind::component) unsupported(call.location, "type-bound procedures");
  if (name.kind != Kind::name) fail(call.location, "CALL needs the name of a subroutine");
  const Symbol* symbol = caller.find(name);
  if (symbol != nullptr && !symbol->specifics.empty()) {
    if (std::optional<Value> result = call_generic(caller, *symbol, call, "subroutine"))
      return std::move(*result);
  }
  if (symbol != nullptr && symbol->is_dummy) {
    if (!symbol->is_procedure())
      fail(name.location, fmt::format("'{}' is not a subroutine", name.text), "declare it EXTERNAL");
    return call_dummy_procedure(caller, *symbol, call, "subroutine");
  }
  if (is_intrinsic_subroutine(name.text) && may_be_intrinsic(caller, symbol, name.text)) {
    call_intrinsic_subroutine(caller, call);
    return {};
  }
  return call_specific(caller, symbol, name, evaluate_actuals(caller, call), call.location, "subroutine");
}

std::optional<Value> call_defined(Unit& caller, const std::string& generic,
                                  const std::vector<Value>& operands, ir::Location location) {
  if (caller.look_up({Kind::name, generic}) == nullptr) return std::nullopt;
  Actuals actuals;
  for (const Value& operand : operands) actuals.push_back({.value = operand, .location = operand.location});
  const Symbol* specific = choose_specific(caller, generic, actuals, location);
  if (specific == nullptr) return std::nullopt;
  return call_specific(caller, specific, name_of(*specific, location), actuals, location, "");
}

}  // namespace sf95c::sf95
