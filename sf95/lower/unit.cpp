#include "sf95/lower/unit.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/entities.h"

namespace sf95c::sf95 {
namespace {

Symbol index_symbol(Unit& unit, const syntax::Expr& name, const ir::Expr& value) {
  Symbol index{.name = name.text, .location = name.location, .progress = Progress::done};
  if (const Symbol* outer = unit.find(name); outer != nullptr && outer->is_data()) {
    if (!outer->type.is(Category::integer)) {
      fail(name.location,
           fmt::format("the index '{}' must be INTEGER, and it is {}", name.text, outer->type.name()));
    }
    index.type = outer->type;
  }
  index.value = ir::convert(value, index.type.machine());
  return index;
}

}  // namespace

Symbol* Unit::look_up(const syntax::Expr& name) {
  for (const Unit* scope = this; scope != nullptr; scope = scope->host) {
    const auto found = scope->names.find(name.text);
    if (found == scope->names.end()) continue;
    if (found->second == nullptr) {
      fail(name.location, fmt::format("two modules give '{}' a meaning", name.text),
           "choose one with USE, ONLY");
    }
    return found->second;
  }
  return nullptr;
}

const Symbol* Unit::find(const syntax::Expr& name) {
  for (auto bound = bindings.rbegin(); bound != bindings.rend(); ++bound) {
    if ((*bound)->name == name.text) return *bound;
  }
  Symbol* symbol = look_up(name);
  if (symbol != nullptr) complete(*symbol);
  return symbol;
}

void excuse_unknown_name(const Unit& unit) {
  for (const Unit* scope = &unit; scope != nullptr; scope = scope->host) {
    if (scope->lacks_a_module) throw AlreadyReported();
  }
}

/// A variable that a host uses without declaring it may be needed for the bounds in a procedure inside.
const Symbol& Unit::resolve(const syntax::Expr& name) {
  if (const Symbol* known = find(name)) return *known;
  excuse_unknown_name(*this);
  const bool is_hosts = host != nullptr && !host->is("module") && host->words.contains(name.text);
  Symbol& symbol = (is_hosts ? *host : *this).own_symbol(name);
  complete(symbol);
  return symbol;
}

Symbol& Unit::own_symbol(const syntax::Expr& name) {
  const auto [named, is_new] = names.try_emplace(name.text, nullptr);
  if (is_new) {
    symbols.push_back({.name = name.text, .location = name.location, .owner = this});
    named->second = &symbols.back();
  }
  if (named->second == nullptr || named->second->owner != this) {
    fail(name.location, fmt::format("'{}' already comes from a module", name.text),
         "choose another name, or leave it out with USE, ONLY");
  }
  return *named->second;
}

Binding::Binding(Unit& unit, const syntax::Expr& name, const ir::Expr& value)
    : Binding(unit, index_symbol(unit, name, value)) {}

Type type_in(const World& world, Category category, std::optional<std::int64_t> kind, ir::Location location) {
  const Precision precision = category == Category::real || category == Category::complex
                                  ? world.options.precision
                                  : Precision::as_written;
  if (!kind) kind = category == Category::character ? 1 : precision == Precision::default_real_8 ? 8 : 4;
  return type_of_kind(category, kind == 8 && precision == Precision::real8_as_real4 ? 4 : *kind, location);
}

Value value_of(const Unit& unit, const Symbol& symbol, ir::Location location) {
  if (symbol.value) return scalar_value(symbol.type, symbol.value, location);
  const ir::Program& program = unit.world.program;
  Value value = symbol.descriptor
                    ? target_of(program, symbol.variable, *symbol.descriptor, location)
                    : whole_value(program, symbol.variable, symbol.type, symbol.shape, location);
  value.place->symbol = &symbol;
  if (symbol.form == Form::assumed_shape) value.place->is_contiguous = false;
  return value;
}

ir::Expr presence_of(const Value& value) {
  const Symbol* symbol =
      value.place && value.place->is_whole && !value.place->is_component ? value.place->symbol : nullptr;
  if (symbol == nullptr || !symbol->is_optional) return {};
  return ir::combine(ir::Op::not_equal, symbol->presence, ir::integer(0));
}

void require_definable(const Unit& unit, const Value& value) {
  const Symbol* symbol = value.place ? value.place->symbol : nullptr;
  if (symbol == nullptr || symbol->is_parameter) {
    fail(value.location, "this must be a variable, since it is given a value here",
         "a constant, an expression or the index of a FORALL cannot change");
  }
  if (symbol->is_in && !value.place->is_behind_pointer) {
    fail(value.location, fmt::format("'{}' has INTENT(IN), so it cannot change", symbol->name),
         "make it INTENT(INOUT), or work on a copy");
  }
  if (unit.active_counters.contains(symbol)) {
    fail(value.location, fmt::format("'{}' counts a DO loop, so it cannot change inside it", symbol->name),
         "use another variable");
  }
}

}  // namespace sf95c::sf95
