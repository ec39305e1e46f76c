#include "sf95/lower/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/machine/words.h"
#include "sf95/error.h"
#include "sf95/library.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/unit.h"
#include "sf95/parser/parser.h"

namespace sf95c::sf95 {
namespace {

std::string name_in(const std::string& setting) {
  return lower_case(setting.substr(0, setting.find('=')));
}

bool are_written_alike(const syntax::Expr& one, const syntax::Expr& other) {
  return one.kind == other.kind && one.text == other.text &&
         std::ranges::equal(one.operands, other.operands, are_written_alike);
}

void move_to(syntax::Expr& expr, ir::Location location) {
  expr.location = location;
  for (syntax::Expr& operand : expr.operands) move_to(operand, location);
}

/// Gives the parameter's kind to the literals that have none, so that 0.1 has all the digits of a double and
/// 2**40 does not overflow. An integer argument may be a kind or a dimension, and an inquiry asks about the
/// kind.
void widen_literals(syntax::Expr& expr, const Type& wanted, bool is_argument = false) {
  using Kind = syntax::Expr::Kind;
  constexpr auto inquiries =
      std::to_array<std::string_view>({"digits", "epsilon", "huge", "kind", "maxexponent", "minexponent",
                                       "precision", "range", "tiny", "transfer"});
  if (expr.kind == Kind::integer || expr.kind == Kind::real) {
    const bool is_long = wanted.kind == 8;
    const bool widens = expr.kind == Kind::integer
                            ? !is_argument && (is_long || !wanted.is(Category::integer))
                            : is_long && expr.text.find_first_of("dq") == std::string::npos;
    if (widens && expr.operands.empty()) expr.operands.push_back({Kind::integer, "8"});
    return;
  }
  const bool is_reference = expr.kind == Kind::reference;
  if (is_reference && std::ranges::count(inquiries, expr.operands.front().text) > 0) return;
  for (syntax::Expr& operand : expr.operands) widen_literals(operand, wanted, is_argument || is_reference);
}

/// A shell takes the quotes from a text, and few people type the dots of .true.
syntax::Expr value_in(const std::string& setting, const Symbol& symbol) {
  const std::string text = setting.substr(setting.find('=') + 1);
  const std::string word = lower_case(text);
  std::optional<syntax::Expr> value =
      parse_expression(word == "true" || word == "false" ? "." + word + "." : text);
  if (symbol.type.is_text() && text.find_first_of("'\"") != 0)
    value = syntax::Expr{syntax::Expr::Kind::text, text};
  const std::string remedy =
      fmt::format("write the value as the source would: '{}' is {}", symbol.name, symbol.type.name());
  if (!value) fail(symbol.location, fmt::format("--param {} gives no Fortran expression", setting), remedy);
  if (symbol.type.is_numeric()) widen_literals(*value, symbol.type);
  move_to(*value, symbol.location);

  try {
    const Type type = fold(*symbol.owner, *value).type;
    const bool widens = type.is(Category::integer)
                            ? symbol.type.is(Category::real) || symbol.type.is_complex()
                            : type.is(Category::real) && symbol.type.is_complex();
    if (type.category == symbol.type.category || widens) return *value;
    fail(symbol.location, "it is " + type.name());
  } catch (const SourceError& error) {
    fail(symbol.location, fmt::format("--param {} does not fit: {}", setting, error.diagnostic.message),
         remedy);
  }
}

}  // namespace

void GivenParameters::apply_to(Symbol& symbol) {
  World& world = symbol.owner->world;
  if (symbol.location.line == 0 || is_in_library(symbol.location, world.program)) return;
  const syntax::Expr& unit = symbol.owner->heading.name;
  const std::string full_name = fmt::format("{}.{}", unit ? unit.text : "main", symbol.name);
  names_.insert({symbol.name, full_name});

  const std::vector<std::string>& given = world.options.parameters;
  auto setting = std::ranges::find(given.rbegin(), given.rend(), full_name, name_in);
  if (setting == given.rend())
    setting = std::ranges::find(given.rbegin(), given.rend(), symbol.name, name_in);
  if (setting == given.rend()) return;

  const auto first = std::ranges::find(replacements_, name_in(*setting), &Replacement::name);
  if (first != replacements_.end() && !are_written_alike(*first->original, *symbol.initial)) {
    const ir::Location other = first->symbol->location;
    world.diagnostics.add(
        {ir::Severity::warning,
         symbol.location,
         fmt::format("--param sets this '{}' too, though the source gives the one at {}:{} another value",
                     symbol.name, world.program.files[other.file], other.line),
         {fmt::format("to set only one, name its unit, as in --param {}=...", full_name)}});
  }
  replacements_.push_back({name_in(*setting), &symbol, symbol.initial, value_in(*setting, symbol)});
  symbol.initial = &replacements_.back().value;
}

void GivenParameters::check_all_found(World& world) const {
  for (const std::string& setting : world.options.parameters) {
    const std::string name = name_in(setting);
    if (names_.contains(name)) continue;
    world.diagnostics.error(
        {}, fmt::format("--param {}: the source has no scalar PARAMETER '{}'", setting, name),
        {names_.empty() ? "it has none at all"
                        : fmt::format("the nearest is {}", nearest(name, {names_.begin(), names_.end()})),
         "-D sets a macro, and a variable takes its value from the program's input or arguments"});
  }
}

}  // namespace sf95c::sf95
