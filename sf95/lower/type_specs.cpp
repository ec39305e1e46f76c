#include "sf95/lower/type_specs.h"

#include <fmt/format.h>

#include "sf95/error.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/entities.h"

namespace sf95c::sf95 {
namespace {

using Kind = syntax::Expr::Kind;

/// Subscripts count the bytes of a record.
constexpr std::int64_t largest_record = std::int64_t{1} << 30;

Record& record_of(Symbol& symbol) {
  std::list<Record>& records = symbol.owner->world.records;
  if (symbol.type.record == nullptr) {
    records.push_back({symbol.name});
    symbol.type = {Category::derived, 1, {}, &records.back()};
  }
  return *std::ranges::find(records, symbol.type.record, [](const Record& each) { return &each; });
}

ir::Expr constant_bound(Unit& unit, const syntax::Expr& expr) {
  return ir::integer(fold_integer(unit, expr));
}

void add_component(Unit& unit, Record& record, const syntax::Declaration& declaration,
                   const syntax::Entity& entity) {
  const ir::Location location = entity.name.location;
  if (declaration.has("procedure")) unsupported(location, "procedure pointers");
  if (std::ranges::count(record.components, entity.name.text, &Component::name) > 0)
    fail(location, fmt::format("the type has a component '{}' already", entity.name.text));
  const bool is_pointer = declaration.has("pointer");
  Component component{entity.name.text,
                      type_of(unit, declaration.type, is_pointer),
                      {},
                      is_pointer,
                      declaration.has("allocatable")};
  const syntax::Expr& length = entity.length ? entity.length : declaration.type.length;
  if (component.type.is_text() && !(length.kind == Kind::range && component.has_descriptor()))
    component.type.length = length ? at_least_zero(constant_bound(unit, length)) : ir::integer(1);
  for (const syntax::Expr& each : entity.bounds) {
    const bool is_range = each.kind == Kind::range;
    if (component.has_descriptor() != (is_range && !each.operands[1]))
      fail(each.location, "a component has colons for bounds just if it is a POINTER or ALLOCATABLE");
    component.shape.push_back(component.has_descriptor()
                                  ? Bounds{}
                                  : Bounds{is_range ? constant_bound(unit, each.operands[0]) : ir::integer(1),
                                           constant_bound(unit, is_range ? each.operands[1] : each)});
  }
  component.has_initial = entity.initial || component.is_allocatable;
  std::string initial;
  if (component.has_descriptor()) {
    if (entity.initial && !is_null(unit, entity.initial))
      unsupported(entity.initial.location, "a default target other than NULL()");
  } else if (record.bytes + *bytes_of(component.type, component.shape).integer() > largest_record) {
    unsupported(location, "a type of more than 1 GiB", "make the component ALLOCATABLE");
  } else if (entity.initial) {
    Value target{component.type};
    for (const Bounds& bounds : component.shape) target.extents.push_back(bounds.extent());
    initial = fold_as(unit, entity.initial, target);
  }
  record.add(std::move(component), initial);
}

}  // namespace

Type type_of(Unit& unit, const syntax::TypeSpec& spec, bool is_behind_pointer) {
  if (spec.word == "type") {
    Symbol* symbol = unit.look_up(spec.kind);
    if (symbol == nullptr || symbol->definition == nullptr) {
      excuse_unknown_name(unit);
      fail(spec.kind.location, fmt::format("there is no type '{}'", spec.kind.text),
           "define it, or USE its module");
    }
    if (!is_behind_pointer && symbol->progress == Progress::under_way)
      unsupported(spec.location, "a type that holds itself other than by a POINTER");
    if (!is_behind_pointer) complete(*symbol);
    record_of(*symbol);
    return symbol->type;
  }
  constexpr std::array<std::string_view, 5> words = {"integer", "real", "logical", "character", "complex"};
  const auto category = static_cast<Category>(std::ranges::find(words, spec.word) - words.begin());
  return type_in(unit.world, category,
                 spec.kind ? std::optional(fold_integer(unit, spec.kind)) : std::nullopt, spec.location);
}

const syntax::TypeSpec* spec_of(const Symbol& symbol) {
  return symbol.declared_type != nullptr ? symbol.declared_type
                                         : symbol.owner->implicit_types.at(symbol.name[0] - 'a');
}

Type type_of(const Symbol& symbol) {
  if (const syntax::TypeSpec* spec = spec_of(symbol)) {
    if (symbol.declared_length == nullptr || spec->word == "character") return type_of(*symbol.owner, *spec);
    const std::int64_t bytes = fold_integer(*symbol.owner, *symbol.declared_length);  // as in REAL x*8
    const Category category = type_of(*symbol.owner, *spec).category;
    return type_in(symbol.owner->world, category, category == Category::complex ? bytes / 2 : bytes,
                   symbol.location);
  }
  if (symbol.owner->has_implicit_none) {
    fail(symbol.location, fmt::format("'{}' has no type", symbol.name),
         "IMPLICIT NONE holds here: declare it, or check its spelling");
  }
  const bool is_integer = symbol.name[0] >= 'i' && symbol.name[0] <= 'n';
  return type_in(symbol.owner->world, is_integer ? Category::integer : Category::real, {}, symbol.location);
}

void define_record(Symbol& symbol) {
  Record& record = record_of(symbol);
  for (const syntax::Stmt& stmt : symbol.definition->body) {
    const auto* declaration = stmt.as<syntax::Declaration>();
    if (declaration == nullptr) continue;
    record.is_sequence = record.is_sequence || declaration->has("sequence");
    for (const syntax::Entity& entity : declaration->entities)
      add_component(*symbol.owner, record, *declaration, entity);
  }
}

bool is_null(Unit& unit, const syntax::Expr& expr) {
  if (expr.kind != Kind::reference || expr.operands[0].kind != Kind::name || expr.operands[0].text != "null")
    return false;
  const Symbol* symbol = unit.look_up(expr.operands[0]);
  return symbol == nullptr || symbol->is_intrinsic;
}

}  // namespace sf95c::sf95
