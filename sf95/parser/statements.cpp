#include "sf95/parser/statements.h"

#include "sf95/error.h"
#include "sf95/parser/expressions.h"

namespace sf95c::sf95 {
namespace {

using syntax::Expr;
using syntax::Exprs;
using syntax::Stmt;
using Kind = Expr::Kind;

class StatementBuilder : public ExpressionBuilder {
 public:
  using ExpressionBuilder::ExpressionBuilder;

  Stmt statement(Grammar::StatementContext& stmt) {
    if (stmt.action() != nullptr) return action(*stmt.action());
    if (stmt.heading() != nullptr) return heading(*stmt.heading());
    if (stmt.typed() != nullptr) return typed(*stmt.typed());
    if (stmt.specification() != nullptr) return specification(*stmt.specification());
    if (stmt.opening() != nullptr) return opening(*stmt.opening());
    if (stmt.branch() != nullptr) return branch(*stmt.branch());
    Grammar::EndingContext& end = *stmt.ending();
    return {.what = syntax::End{build(end.what).text}, .construct_name = build(end.name(1)).text};
  }

 private:
  Stmt unit(syntax::Heading heading, const std::vector<Grammar::PrefixContext*>& prefixes,
            const std::vector<Grammar::SuffixContext*>& suffixes) {
    for (Grammar::SuffixContext* suffix : suffixes) {
      if (suffix->name() != nullptr) heading.result = build(suffix->name());
    }
    for (Grammar::PrefixContext* prefix : prefixes) {
      heading.is_recursive = heading.is_recursive || prefix->getText() == "recursive";
      heading.is_elemental = heading.is_elemental || prefix->getText() == "elemental";
    }
    if (heading.word == "entry") return {syntax::Entry{std::move(heading)}};
    return {.what = std::move(heading), .is_open = true};
  }

  Stmt heading(Grammar::HeadingContext& stmt) {
    if (stmt.function() != nullptr) return function(*stmt.function(), stmt.typeSpec(), stmt.prefix());
    if (stmt.word->getText() == "contains") return {syntax::Contains{}};
    syntax::Heading result{stmt.word->getText(), build(stmt.name()), build(stmt.arguments())};
    for (Grammar::AttributeContext* attribute : stmt.attribute()) {
      if (attribute->word->getText() != "bind") result.access = attribute->word->getText();
    }
    return unit(std::move(result), stmt.prefix(), stmt.suffix());
  }

  Stmt function(Grammar::FunctionContext& stmt, Grammar::TypeSpecContext* type,
                std::vector<Grammar::PrefixContext*> prefixes) {
    for (Grammar::PrefixContext* prefix : stmt.prefix()) prefixes.push_back(prefix);
    syntax::Heading result{"function", build(stmt.name()), build(stmt.arguments())};
    if (type != nullptr) result.type = type_spec(*type);
    set_size(result.type, build(stmt.length()));
    return unit(std::move(result), prefixes, stmt.suffix());
  }

  syntax::Declaration declaration(const std::vector<Grammar::AttributeContext*>& attributes,
                                  const std::vector<Grammar::EntityContext*>& entities) {
    syntax::Declaration result;
    Exprs bounds;
    for (Grammar::AttributeContext* attribute : attributes) {
      std::string word = attribute->word->getText();
      if (word == "dimension") bounds = build(attribute->arguments());
      if (word == "intent") {
        word = build(attribute->name(0)).text + build(attribute->name(1)).text;
        if (word != "in" && word != "out" && word != "inout")
          fail(place(attribute), "an intent is IN, OUT or INOUT");
      }
      result.attributes.push_back(std::move(word));
    }
    for (Grammar::EntityContext* entity : entities) {
      if (entity->dataValues() != nullptr)
        result.data.sets.push_back({{build(entity->name())}, values(*entity->dataValues())});
      result.entities.push_back({build(entity->name()),
                                 entity->arguments() != nullptr ? build(entity->arguments()) : bounds,
                                 build(entity->length()), build(entity->expression())});
    }
    return result;
  }

  Stmt typed(Grammar::TypedContext& stmt) {
    if (stmt.function() != nullptr) return function(*stmt.function(), stmt.typeSpec(), {});
    syntax::Declaration result = declaration(stmt.attribute(), stmt.entity());
    result.type = type_spec(*stmt.typeSpec());
    return {std::move(result)};
  }

  Stmt specification(Grammar::SpecificationContext& stmt) {
    if (stmt.word == nullptr) return attribute_statement(stmt);
    const std::string word = stmt.word->getText();
    if (word == "common" || word == "namelist") return {groups(stmt)};
    if (word == "equivalence") {
      syntax::Equivalence equivalence;
      for (Grammar::ArgumentsContext* set : stmt.arguments()) equivalence.sets.push_back(build(set));
      return {std::move(equivalence)};
    }
    if (word == "use") {
      syntax::Use use{build(stmt.module), stmt.only != nullptr};
      for (Grammar::RenameContext* each : stmt.rename()) {
        use.renames.push_back(
            {build(each->local), build(each->original != nullptr ? each->original : each->local)});
      }
      return {std::move(use)};
    }
    if (word == "implicit") {
      syntax::Implicit implicit;
      for (Grammar::LettersContext* each : stmt.letters()) {  // in REAL (A-H) the letters look like a kind
        const bool has_selector = each->arguments() != nullptr;
        implicit.rules.push_back({type_spec(*each->typeSpec(), has_selector),
                                  build(has_selector ? each->arguments() : each->typeSpec()->arguments())});
      }
      return {std::move(implicit)};
    }
    if (word == "data") {
      syntax::Data data;
      for (Grammar::DataSetContext* set : stmt.dataSet())
        data.sets.push_back({build(set->primary()), values(*set->dataValues())});
      return {std::move(data)};
    }
    syntax::Declaration result = declaration(stmt.attribute(), stmt.entity());
    if (word == "procedure" && result.has("pointer")) unsupported(place(stmt.word), "procedure pointers");
    if (word == "procedure" && !stmt.arguments().empty()) {
      for (const Expr& given : build(stmt.arguments(0))) {
        const std::string& name = base_of(given).text;
        if (name != "integer" && name != "real" && name != "complex" && name != "logical") {
          result.interface = given;
        } else {
          result.type = {name, given.operands.empty() ? Expr{} : given.operands.back(), {}, given.location};
        }
      }
    }
    result.attributes.push_back(word);
    return {std::move(result)};
  }

  /// Every COMMON block is saved, and the whole program is at hand.
  Stmt attribute_statement(Grammar::SpecificationContext& stmt) {
    syntax::Declaration result = declaration(stmt.attribute(), {});
    for (Grammar::NamedContext* each : stmt.named()) {
      if (each->block == nullptr) result.entities.push_back({build(each->name()), build(each->arguments())});
    }
    const bool says_nothing = result.has("import") || (result.entities.empty() && !stmt.named().empty());
    return says_nothing ? Stmt{syntax::Equivalence{}} : Stmt{std::move(result)};
  }

  syntax::Groups groups(Grammar::SpecificationContext& stmt) {
    syntax::Groups result{stmt.word->getText() == "common"};
    std::string name;
    for (antlr4::tree::ParseTree* child : stmt.children) {
      auto* member = dynamic_cast<Grammar::MemberContext*>(child);
      if (auto* group = dynamic_cast<Grammar::GroupContext*>(child)) {
        name = build(group->name()).text;
        member = group->member();
      }
      if (member == nullptr) continue;
      if (name.empty() && !result.is_common)
        fail(place(member), "this NAMELIST has no name", "write NAMELIST /name/ variables");
      result.members.push_back({name, {build(member->name()), build(member->arguments())}});
    }
    return result;
  }

  std::vector<syntax::Data::Value> values(Grammar::DataValuesContext& list) {
    std::vector<syntax::Data::Value> result;
    for (Grammar::DataValueContext* each : list.dataValue()) {
      Expr value = build(each->value);
      if (each->sign != nullptr) value = {Kind::unary, each->sign->getText(), {value}, place(each)};
      result.push_back({build(each->repeat), std::move(value)});
    }
    return result;
  }

  /// IF or WHERE, with its first branch.
  Stmt choice(const std::string& word, Expr test, Grammar::ActionContext* governed) {
    Stmt first{syntax::Branch{word, {std::move(test)}}};
    if (governed != nullptr) first.body.push_back(inner_action(*governed));
    return {.what = syntax::Choice{word}, .body = {std::move(first)}, .is_open = governed == nullptr};
  }

  Stmt inner_action(Grammar::ActionContext& context) {
    Stmt stmt = action(context);
    stmt.location = place(&context);
    if (stmt.is_open) fail(stmt.location, "a construct cannot start here", "give it a line of its own");
    return stmt;
  }

  Stmt opening(Grammar::OpeningContext& stmt) {
    const std::string word = stmt.word->getText();
    const Exprs labels = build(stmt.INTEGER());
    if (word == "block") return {.what = syntax::Scope{}, .is_open = true};
    if (word == "select") return {.what = syntax::Choice{word, build(stmt.test)}, .is_open = true};
    if (word == "if") {
      if (labels.empty()) return choice(word, build(stmt.test), stmt.action());
      if (stmt.sign == nullptr) return {syntax::GoTo{labels, build(stmt.test), true}};
      Stmt outer = choice(word, build(stmt.test), nullptr);
      outer.body[0].body.push_back({syntax::GoTo{labels, build(stmt.sign), true}, place(stmt.sign)});
      outer.is_open = false;
      return outer;
    }
    syntax::Do loop{.counter = build(stmt.name()), .condition = build(stmt.test)};
    if (loop.counter) {
      loop.first = build(stmt.expression(0));
      loop.last = build(stmt.expression(1));
      loop.step = build(stmt.expression(2));
    }
    if (stmt.arguments() != nullptr) loop.concurrent = indices_of(*stmt.arguments());
    if (!labels.empty()) loop.last_label = std::stoi(labels[0].text.substr(0, 6));
    return {.what = std::move(loop), .is_open = true};
  }

  Stmt branch(Grammar::BranchContext& stmt) {
    syntax::Branch result{"select", build(stmt.arguments())};
    if (stmt.word->getText() == "else") result.word = stmt.where != nullptr ? "where" : "if";
    if (stmt.expression() != nullptr) result.tests.push_back(build(stmt.expression()));
    return {.what = std::move(result), .construct_name = build(stmt.name()).text};
  }

  Stmt action(Grammar::ActionContext& stmt) {
    const std::string word = stmt.word->getText();
    Exprs arguments = build(stmt.arguments());
    if (word == "@")
      return {
          syntax::Assignment{build(stmt.primary()), build(stmt.expression()), stmt.sign->getText() == "=>"}};
    if (word == "call") {
      called.push_back(build(stmt.primary()->name()).text);
      return {syntax::Call{build(stmt.primary())}};
    }
    if (word == "where") {
      if (arguments.size() != 1) fail(place(stmt.arguments()), "WHERE takes one mask");
      return choice(word, std::move(arguments[0]), stmt.action());
    }
    if (word == "forall") {
      Stmt result{.what = indices_of(*stmt.arguments()), .is_open = stmt.action() == nullptr};
      if (!result.is_open) result.body.push_back(inner_action(*stmt.action()));
      return result;
    }
    if (word == "exit" || word == "cycle") return {syntax::Leave{word == "exit", build(stmt.name()).text}};
    if (word == "assign") return {syntax::AssignLabel{build(stmt.INTEGER()), build(stmt.name())}};
    if (word == "go") {
      if (stmt.name() != nullptr)
        return {syntax::GoTo{
            .labels = std::move(arguments), .selector = build(stmt.name()), .is_assigned = true}};
      if (stmt.INTEGER() != nullptr) arguments.push_back(build(stmt.INTEGER()));
      return {syntax::GoTo{std::move(arguments), build(stmt.expression())}};
    }
    if (word == "continue") return {syntax::Continue{}};
    if (word == "return") return {syntax::Return{build(stmt.expression())}};
    if (word == "stop" || word == "error" || word == "pause")
      return {syntax::Stop{word, build(stmt.expression())}};
    if (word.ends_with("allocate") || word == "nullify")
      return {syntax::Allocation{word, std::move(arguments)}};
    if (stmt.expression() != nullptr) {
      arguments = {build(stmt.expression())};
    } else if (stmt.arguments() == nullptr) {
      const Expr star{Kind::star, {}, {}, place(stmt.word)};
      arguments = {star, stmt.star != nullptr ? star
                         : word == "read"     ? build(stmt.primary())
                                              : build(stmt.bound())};
    }
    return {syntax::InputOutput{word == "print" ? "write" : word, std::move(arguments), build(stmt.items())}};
  }

  syntax::Forall indices_of(Grammar::ArgumentsContext& list) {
    Exprs indices = build(&list);
    Expr mask;
    if (!indices.empty() && indices.back().kind != Kind::keyword) {
      mask = std::move(indices.back());
      indices.pop_back();
    }
    const auto is_triplet = [](const Expr& index) {
      return index.kind == Kind::keyword && index.operands[0].kind == Kind::range &&
             index.operands[0].operands[0] && index.operands[0].operands[1];
    };
    if (indices.empty() || !std::ranges::all_of(indices, is_triplet))
      fail(place(&list), "this takes indices such as i = 1:n, and then perhaps a mask");
    return {std::move(indices), std::move(mask)};
  }
};

}  // namespace

syntax::Stmt build_statement(Grammar::StatementContext& statement, const StatementText& text) {
  StatementBuilder builder(text);
  Stmt stmt = builder.statement(statement);
  stmt.called = std::move(builder.called);
  stmt.passed = std::move(builder.passed);
  return stmt;
}

}  // namespace sf95c::sf95
