#include "sf95/parser/expressions.h"

#include "sf95/error.h"

namespace sf95c::sf95 {
namespace {

using syntax::Expr;
using syntax::Exprs;
using Kind = Expr::Kind;

/// .EQ. and == are one operator, also to an interface.
std::string spelled_alike(const std::string& op) {
  constexpr auto pairs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{".eq.", "=="}, {".ne.", "/="}, {".lt.", "<"}, {".le.", "<="}, {".gt.", ">"}, {".ge.", ">="}});
  for (const auto& [old, symbol] : pairs) {
    if (op == old) return std::string(symbol);
  }
  return op;
}

}  // namespace

ir::Location ExpressionBuilder::place(const antlr4::Token* token) const {
  return text_.span(token->getStartIndex(), token->getStopIndex());
}

ir::Location ExpressionBuilder::place(const antlr4::ParserRuleContext* context) const {
  return text_.span(context->start->getStartIndex(), context->stop->getStopIndex());
}

Expr ExpressionBuilder::build(Grammar::NameContext* name) {
  if (name == nullptr) return {};
  std::string text = name->getText();
  std::erase(text, ' ');
  if (text.starts_with("operator("))
    text =
        "operator(" + spelled_alike(text.substr(text.find('(') + 1, text.size() - text.find('(') - 2)) + ")";
  return {Kind::name, std::move(text), {}, place(name)};
}

Expr ExpressionBuilder::build(const antlr4::Token* literal) {
  const std::string text = literal->getText();
  const ir::Location at = place(literal);
  const std::size_t type = literal->getType();
  if (type == Grammar::TEXT) return {Kind::text, text_.literals[std::stoul(text.substr(1))], {}, at};
  if (type == Grammar::BOZ) return {Kind::boz, text[0] + text_.literals[std::stoul(text.substr(2))], {}, at};
  const std::size_t mark = text.find('_');
  const Kind kind = type == Grammar::INTEGER ? Kind::integer
                    : type == Grammar::REAL  ? Kind::real
                                             : Kind::logical;
  Expr number{kind, text.substr(0, mark), {}, at};
  if (mark != std::string::npos) {
    number.operands.push_back(
        {text[mark + 1] <= '9' ? Kind::integer : Kind::name, text.substr(mark + 1), {}, at});
  }
  return number;
}

Expr ExpressionBuilder::build(Grammar::ExpressionContext* expr) {
  if (expr == nullptr) return {};
  if (expr->op == nullptr) return build(expr->primary());
  Expr result{expr->left != nullptr ? Kind::binary : Kind::unary,
              spelled_alike(expr->op->getText()),
              {},
              place(expr)};
  if (expr->left != nullptr) result.operands.push_back(build(expr->left));
  result.operands.push_back(build(expr->right));
  return result;
}

Expr ExpressionBuilder::build(Grammar::PrimaryContext* primary) {
  if (primary->open != nullptr)
    return primary->item().empty() ? build_constructor(primary) : build_parentheses(primary);
  Expr result = primary->literal() != nullptr ? build(primary->literal()->start) : build(primary->name());
  for (Grammar::SelectorContext* selector : primary->selector()) {
    const ir::Location at = text_.span(primary->start->getStartIndex(), selector->stop->getStopIndex());
    if (selector->name() != nullptr) {
      result = {Kind::component, selector->name()->getText(), {std::move(result)}, at};
      continue;
    }
    if (result.kind == Kind::reference && result.operands[0].kind == Kind::reference)
      fail(place(selector), "nothing takes a third list in parentheses");
    Exprs operands = build(selector->arguments());
    if (result.kind == Kind::name && std::ranges::count(operands, Kind::range, &Expr::kind) == 0)
      called.push_back(result.text);
    operands.insert(operands.begin(), std::move(result));
    result = {Kind::reference, {}, std::move(operands), at};
  }
  return result;
}

Expr ExpressionBuilder::build_constructor(Grammar::PrimaryContext* primary) {
  Expr list{Kind::constructor, {}, build(primary->items()), place(primary)};
  if (primary->typeSpec() == nullptr) return list;
  const syntax::TypeSpec type = type_spec(*primary->typeSpec());
  return {Kind::typed_constructor, type.word, {type.kind, type.length, std::move(list)}, place(primary)};
}

Expr ExpressionBuilder::build(Grammar::BoundContext* bound) {
  if (bound == nullptr) return {};
  return bound->expression() != nullptr ? build(bound->expression()) : Expr{Kind::star, {}, {}, place(bound)};
}

Expr ExpressionBuilder::build(Grammar::ArgumentContext* argument) {
  if (argument->label != nullptr) return {Kind::label, {}, {build(argument->label)}, place(argument)};
  Expr value = build(argument->bound());
  if (value.kind == Kind::name) passed.push_back(value.text);
  if (Grammar::RangeContext* range = argument->range()) {
    value = {Kind::range, {}, {value, build(range->bound()), build(range->step)}, place(argument)};
  }
  if (argument->name() == nullptr) return value;
  return {Kind::keyword, argument->name()->getText(), {value}, place(argument)};
}

Expr ExpressionBuilder::build(Grammar::DataConstantContext* constant) {
  if (constant == nullptr) return {};
  return constant->name() != nullptr ? build(constant->name()) : build(constant->start);
}

Expr ExpressionBuilder::build(Grammar::LengthContext* length) {
  if (length == nullptr) return {};
  return length->bound() != nullptr ? build(length->bound()) : build(length->INTEGER());
}

Exprs ExpressionBuilder::build(Grammar::ArgumentsContext* list) {
  return list == nullptr ? Exprs{} : build(list->argument());
}
Exprs ExpressionBuilder::build(Grammar::ItemsContext* list) {
  return list == nullptr ? Exprs{} : build(list->expression());
}

/// (a), the complex constant (1, 2), or the implied DO (a, b, i = 1, n).
Expr ExpressionBuilder::build_parentheses(Grammar::PrimaryContext* primary) {
  const std::vector<Grammar::ItemContext*> items = primary->item();
  Expr result{Kind::parentheses, {}, {}, place(primary)};
  Exprs control;
  for (Grammar::ItemContext* item : items) {
    if (item->name() != nullptr) {
      if (result.operands.empty() || !control.empty())
        fail(place(item), "unexpected '='", "to compare, write '=='");
      result.text = item->name()->getText();
    }
    (result.text.empty() ? result.operands : control).push_back(build(item->expression()));
  }
  if (items.size() == 1) return result;
  if (control.empty() && items.size() == 2) {
    result.kind = Kind::complex;
    return result;
  }
  if (control.size() != 2 && control.size() != 3) {
    fail(result.location, "a list in parentheses must be an implied DO", "write (items, i = first, last)");
  }
  control.resize(3);
  result.kind = Kind::implied_do;
  result.operands.insert(result.operands.begin(), control.begin(), control.end());
  return result;
}

syntax::TypeSpec ExpressionBuilder::type_spec(Grammar::TypeSpecContext& spec, bool has_selector) {
  syntax::TypeSpec type{.word = spec.word->getText(), .location = place(&spec)};
  if (spec.start != spec.word || type.word == "byte") {
    type.kind = {Kind::integer, type.word == "byte" ? "1" : "8", {}, type.location};
    if (type.word != "complex") type.word = type.word == "byte" ? "integer" : "real";
    return type;
  }
  type.kind = build(spec.name());
  const bool is_text = type.word == "character";
  set_size(type, build(spec.length()));
  for (Expr& each : has_selector ? build(spec.arguments()) : Exprs{}) {
    const bool is_named = each.kind == Kind::keyword;
    Expr& part = is_text && (is_named ? each.text == "len" : !type.length) ? type.length : type.kind;
    if (part || (is_named && &part == &type.kind && each.text != "kind")) {
      fail(each.location, is_text ? "a character type has one LEN and one KIND" : "this type has one KIND");
    }
    part = is_named ? each.operands[0] : each;
  }
  return type;
}

void ExpressionBuilder::set_size(syntax::TypeSpec& type, Expr size) {
  if (!size) return;
  if (type.word == "complex") size = {Kind::binary, "/", {size, {Kind::integer, "2"}}, size.location};
  (type.word == "character" ? type.length : type.kind) = std::move(size);
}

}  // namespace sf95c::sf95
