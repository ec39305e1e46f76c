#include "sf95/intrinsics/arguments.h"

#include <fmt/ranges.h>

#include <sstream>

#include "sf95/error.h"
#include "sf95/lower/actuals.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

/// In the order of `Category`.
constexpr std::string_view category_letters = "irlcz";

struct Parameter {
  std::string keyword;
  std::string flags;

  bool has(char flag) const { return flags.find(flag) != std::string::npos; }
};

std::vector<Parameter> parameters_of(std::string_view signature, std::size_t given) {
  std::vector<Parameter> parameters;
  std::istringstream words{std::string(signature)};
  for (std::string word; words >> word;) {
    const std::size_t colon = word.find(':');
    parameters.push_back({word.substr(0, colon), colon == std::string::npos ? "?" : word.substr(colon + 1)});
  }
  while (!parameters.empty() && parameters.back().has('+') && parameters.size() < given) {
    parameters.push_back({fmt::format("a{}", parameters.size() + 1), parameters.back().flags});
  }
  return parameters;
}

/// Whether a standard after Fortran 95 lets the function take that type.
bool is_later_form(const std::string& function, const Type& type) {
  const auto functions = type.is_text() ? std::vector{"max", "maxloc", "maxval", "min", "minloc", "minval"}
                         : type.is_complex()
                             ? std::vector{"acos", "acosh", "asin", "asinh", "atan", "atanh", "tan", "tanh"}
                             : std::vector<const char*>{};
  return std::ranges::count(functions, function) > 0;
}

void check(const Value& value, const Parameter& parameter, const std::string& function, const Value& first) {
  const auto reject = [&](std::string_view wanted, std::string_view found) {
    fail(value.location, fmt::format("the argument '{}' of '{}' must be {}, and this is {}",
                                     parameter.keyword, function, wanted, found));
  };
  std::vector<std::string> allowed;
  for (std::size_t c = 0; c < category_letters.size(); ++c) {
    if (parameter.has(category_letters[c])) allowed.push_back(Type{static_cast<Category>(c)}.name());
  }
  if (!allowed.empty() &&
      (value.type.is_derived() || !parameter.has(category_letters[static_cast<int>(value.type.category)]))) {
    if (is_later_form(function, value.type))
      unsupported(value.location, fmt::format("'{}' of {} values", function, value.type.name()));
    reject(fmt::format("{}", fmt::join(allowed, " or ")), value.type.name());
  }
  const bool may_mix =
      parameter.has('+') && value.type.is_numeric() && !value.type.is_complex();  // as in MAX(x, 0)
  if (parameter.has('=') && !value.type.is(first.type.category) && !may_mix) {
    reject(first.type.name() + " like the first", value.type.name());
  }
  if (parameter.has('#') && !value.is_array()) reject("an array", "a scalar");
  if (parameter.has('!') && value.is_array()) reject("a scalar", "an array");
  if (!parameter.has('*')) require_known_size(value);
}

void promote(Arguments& arguments, const std::vector<Parameter>& parameters) {
  if (arguments.values.empty()) return;
  std::vector<Value*> alike;
  Type widest = arguments[0].type;
  for (std::size_t i = 0; i < arguments.values.size(); ++i) {
    if (!arguments[i] || (i != 0 && !parameters[i].has('='))) continue;
    alike.push_back(&arguments.values[i]);
    widest = common_type(widest, arguments[i].type);
  }
  for (Value* value : alike) *value = converted(arguments.code, *value, widest);
}

/// So that a constant expression such as `size(shape(a))` serves as DIM.
Value evaluate_argument(Unit& unit, const syntax::Expr& expr, const Parameter& parameter) {
  const Symbol* symbol = expr.kind == syntax::Expr::Kind::name ? unit.find(expr) : nullptr;
  if (symbol != nullptr && symbol->is_procedure() && symbol->is_optional) {  // for PRESENT
    Value number = scalar_value({}, symbol->presence, expr.location);
    number.place = Place{.symbol = symbol, .is_whole = true};
    return number;
  }
  Value value = evaluate_any_size(unit, expr);
  if (parameter.keyword != "dim" || !value.type.is(Category::integer) || value.is_array()) return value;
  const std::optional<ir::Expr> known = try_fold_scalar(unit, expr, Category::integer, "DIM");
  return known ? scalar_value(value.type, *known, value.location) : value;
}

/// An optional argument of the caller stands for the default where it is absent.
void allow_absence(Arguments& arguments, std::size_t position, const Parameter& parameter) {
  Value& value = arguments.values[position];
  const ir::Expr is_there = presence_of(value);
  if (!is_there || parameter.has('>') || !(parameter.has('?') || parameter.has('+'))) return;
  if (parameter.has('#') || value.type.is_text()) {
    arguments.doubtful.push_back(position);
    return;
  }
  const Value& first = arguments[0];
  const int usual = parameter.keyword == "mask" || parameter.keyword == "dim" ? 1
                    : parameter.keyword == "size"                             ? 8 * first.type.kind
                                                                              : 0;
  const Value otherwise = parameter.has('+') ? first : scalar_value(value.type, ir::integer(usual));
  value = elemental(
      arguments.code, value.type, {otherwise, value}, value.location,
      [is_there](const Exprs& x) { return ir::select(is_there, x[1], ir::convert(x[0], x[1].type())); });
  if (!otherwise.is_array()) value.has_extents = is_there;
}

}  // namespace

Arguments evaluate_arguments(Unit& unit, const syntax::Expr& call, std::string_view signature) {
  const std::string& function = syntax::base_of(call).text;
  std::vector<Parameter> parameters = parameters_of(signature, syntax::arguments_of(call).size());
  std::vector<std::string> keywords;
  keywords.reserve(parameters.size());
  for (const Parameter& parameter : parameters) keywords.push_back(parameter.keyword);
  const std::vector<const syntax::Expr*> given = match_arguments(call, keywords);

  Arguments arguments{unit.world, unit.code, call.location};
  std::vector<Value>& values = arguments.values;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (keywords[i] != "kind") {
      values.push_back(given[i] != nullptr ? evaluate_argument(unit, *given[i], parameters[i]) : Value{});
    } else if (given[i] != nullptr) {
      arguments.kind = fold_integer(unit, *given[i]);
    }
  }
  std::erase_if(parameters, [](const Parameter& each) { return each.keyword == "kind"; });
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& keyword = parameters[i].keyword;
    const bool may_be_mask = keyword == "dim" && i + 1 < values.size() && !values[i + 1];
    if (may_be_mask && values[i].type.is(Category::logical)) std::swap(values[i], values[i + 1]);
    if (values[i]) {
      check(values[i], parameters[i], function, values[0]);
      if (parameters[i].has('>')) require_definable(unit, values[i]);
      if (keyword == "dim" && !parameters[0].has('*') && !values[i].scalar().is_constant())
        arguments.unknown_dimension = i;
      allow_absence(arguments, i, parameters[i]);
    } else if (!parameters[i].has('?')) {
      fail(call.location, fmt::format("'{}' needs its argument '{}'", function, keyword),
           fmt::format("it is called as {}({})", function, fmt::join(keywords, ", ")));
    }
  }
  if ((function == "real" || function == "dble") && given[0]->kind == syntax::Expr::Kind::boz) {
    const Type type = arguments.result(Category::real, function == "dble" ? std::optional(8) : std::nullopt);
    values[0] =
        scalar_value(type, ir::constant(type.machine(), values[0].scalar().bits()), values[0].location);
  }
  promote(arguments, parameters);
  return arguments;
}

Type Arguments::result(Category category, std::optional<std::int64_t> usual_kind) const {
  return type_in(world, category, kind ? kind : usual_kind, location);
}

Value Arguments::elemental(const Type& type, std::function<ir::Expr(const Exprs& elements)> rule) const {
  return sf95::elemental(code, type, values, location, std::move(rule));
}

std::optional<int> Arguments::dimension(std::size_t position, int rank) const {
  const Value& given = values[position];
  if (!given) return std::nullopt;
  const std::int64_t number = given.scalar().integer().value();
  if (number < 1 || number > rank) {
    fail(given.location, fmt::format("DIM must be from 1 to {}, and this is {}", rank, number));
  }
  return static_cast<int>(number) - 1;
}

}  // namespace sf95c::sf95
