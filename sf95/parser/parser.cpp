#include "sf95/parser/parser.h"

#include <FortranLexer.h>
#include <fmt/ranges.h>

#include "sf95/error.h"
#include "sf95/parser/statements.h"
#include "sf95/source/classify.h"
#include "sf95/source/prescanner.h"
#include "sf95/syntax/nesting.h"

namespace sf95c::sf95 {
namespace {

/// Turns the first token that does not fit into a SourceError.
class GiveUp : public antlr4::DefaultErrorStrategy {
 public:
  explicit GiveUp(const StatementText& statement) : statement_(statement) {}

  void sync(antlr4::Parser* /*parser*/) override {}

  antlr4::Token* recoverInline(antlr4::Parser* parser) override {
    object(*parser, *parser->getCurrentToken(), true);
  }

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    object(*parser, *error.getOffendingToken(), error.getOffendingToken() == parser->getCurrentToken());
  }

 private:
  [[noreturn]] void object(antlr4::Parser& parser, const antlr4::Token& token, bool knows_expected) const {
    const std::string note = knows_expected ? expected(parser) : "";
    if (token.getType() == antlr4::Token::EOF) {
      fail(statement_.span(statement_.text.size(), 0), "the statement ends too soon", note);
    }
    const ir::Location place = statement_.span(token.getStartIndex(), token.getStopIndex());
    if (const std::string feature = feature_at(token); !feature.empty()) unsupported(place, feature);
    if (token.getTokenIndex() == 0) {
      fail(place, "this is neither an assignment nor any other statement",
           "check its spelling; a comment starts with '!', and a continued line ends with '&'");
    }
    fail(place,
         token.getType() == Grammar::TEXT ? "unexpected character constant"
                                          : fmt::format("unexpected '{}'", token.getText()),
         note);
  }

  /// Valid Fortran that the grammar leaves out.
  std::string feature_at(const antlr4::Token& token) const {
    const std::string word = token.getText();
    const std::string before = statement_.text.substr(0, token.getStartIndex());
    const std::string rest = statement_.text.substr(token.getStartIndex());
    if (before.starts_with("type") && (word == "extends" || word == "abstract")) return "type extension";
    if (before.starts_with("procedure") || (before.empty() && (word == "final" || word == "generic")))
      return "type-bound procedures and procedure pointers";
    if (before.starts_with("type") && (word == "(" || word == "*")) return "type parameters and TYPE(*)";
    if (before.starts_with("interface") && word == "(") return "defined input and output";
    if (before.find("concurrent") != std::string::npos && word != "::") return "locality in DO CONCURRENT";
    if (rest.starts_with("%val") || rest.starts_with("%ref") || rest.starts_with("%loc"))
      return "%VAL, %REF and %LOC";
    if (rest.find("quiet") != std::string::npos && word == ",") return "QUIET=";
    if (rest.starts_with("module ")) return "submodules";
    if (before.find("asynchronous") != std::string::npos || word == "asynchronous") return "ASYNCHRONOUS";
    if (word == "[" && !before.ends_with(' ')) return "coarrays";
    if (word == "::" && before.find_first_of("([") != std::string::npos &&
        rest.find_first_of(")]") < rest.find('('))
      return "a type in this statement";
    if (rest.starts_with("..")) return "assumed rank";
    if (rest.starts_with("_\"") || (rest.starts_with('"') && before.ends_with('_'))) return "character kinds";
    return "";
  }

  static std::string expected(antlr4::Parser& parser) {
    constexpr std::size_t most_listed = 4;
    const antlr4::misc::IntervalSet tokens = parser.getExpectedTokens();
    if (tokens.contains(std::size_t{Grammar::REAL})) return "expected an expression";
    if (tokens.contains(std::size_t{Grammar::NAME})) return "expected a name";
    if (tokens.size() > most_listed) return "an operator or a comma may be missing";
    std::vector<std::string> names;
    for (const auto token : tokens.toList()) {
      names.push_back(token < 0 ? "the end of the statement"
                      : token == Grammar::INTEGER
                          ? "a number"
                          : std::string(parser.getVocabulary().getDisplayName(token)));
    }
    return fmt::format("expected {}", fmt::join(names, " or "));
  }

  const StatementText& statement_;
};

syntax::Stmt parse_statement(const StatementText& statement) {
  antlr4::ANTLRInputStream input(statement.text);
  sf95c_grammar::FortranLexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  Grammar parser(&tokens);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  parser.setErrorHandler(std::make_shared<GiveUp>(statement));
  syntax::Stmt stmt = build_statement(*parser.statement(), statement);
  for (const antlr4::Token* token : tokens.getTokens()) {
    std::string word = token->getText();
    if (word[0] >= 'a' && word[0] <= 'z') stmt.words.push_back(std::move(word));
  }
  return stmt;
}

/// Whether the statement can be left out without changing the meaning of others.
bool stands_alone(const std::string& text) {
  if (text.starts_with("if")) return text.find('@') != std::string::npos;
  return text.starts_with('@') || text.starts_with("call ") || text.starts_with("print") ||
         text.starts_with("write") || text.starts_with("read");
}

std::optional<syntax::Block> parse_all(std::vector<StatementText>& texts, bool is_whole,
                                       ir::Diagnostics& diagnostics) {
  syntax::Block statements;
  for (StatementText& text : texts) {
    syntax::Stmt stmt;
    Preamble preamble;
    const bool is_good = attempt(diagnostics, [&] {
      preamble = classify(text);
      stmt = preamble.format ? syntax::Stmt{syntax::Format{*preamble.format}} : parse_statement(text);
    });
    is_whole = is_whole && (is_good || stands_alone(text.text));
    stmt.location = text.span(0, text.text.size());
    for (syntax::Stmt& branch : stmt.body) {
      if (branch.location.line == 0) branch.location = stmt.location;
    }
    stmt.label = preamble.label;
    if (!preamble.construct_name.empty()) stmt.construct_name = preamble.construct_name;
    statements.push_back(std::move(stmt));
  }

  std::optional<syntax::Block> units;
  if (is_whole) attempt(diagnostics, [&] { units = syntax::nest(std::move(statements)); });
  return units;
}

std::optional<syntax::Block> parse_placeless(std::string text) {
  ir::Diagnostics mistakes;
  std::vector<ir::SourceFile> file = {{"", std::move(text)}};
  std::vector<StatementText> texts;
  attempt(mistakes, [&] { texts = prescan(read_lines(file, 0, {}), mistakes); });
  for (StatementText& each : texts) std::ranges::fill(each.places, ir::Location{});
  std::optional<syntax::Block> units = parse_all(texts, true, mistakes);
  return mistakes.has_errors() ? std::nullopt : std::move(units);
}

}  // namespace

std::optional<syntax::Block> parse(const Lines& source, ir::Diagnostics& diagnostics) {
  ir::Diagnostics of_characters;
  std::vector<StatementText> texts = prescan(source, of_characters);
  for (ir::Diagnostic& each : of_characters.sorted()) diagnostics.add(std::move(each));
  return parse_all(texts, !of_characters.has_errors(), diagnostics);
}

syntax::Stmt parse_built_in(std::string_view text) {
  return std::move(parse_placeless(std::string(text)).value().front());
}

std::optional<syntax::Expr> parse_expression(const std::string& text) {
  const std::optional<syntax::Block> units = parse_placeless("program p\nx = " + text + "\nend\n");
  if (!units || units->size() != 1 || units->front().body.size() != 1) return std::nullopt;
  const auto* assignment = units->front().body.front().as<syntax::Assignment>();
  return assignment != nullptr ? std::optional(assignment->value) : std::nullopt;
}

}  // namespace sf95c::sf95
