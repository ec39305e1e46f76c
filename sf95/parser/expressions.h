#pragma once

// From the parse contexts of expressions and types to their trees.

#include "sf95/parser/statements.h"

namespace sf95c::sf95 {

/// A part that the source leaves out is a null context, and becomes an absent expression or an empty list.
class ExpressionBuilder {
 public:
  explicit ExpressionBuilder(const StatementText& text) : text_(text) {}

  // For `syntax::Stmt`.
  std::vector<std::string> called;
  std::vector<std::string> passed;

  ir::Location place(const antlr4::Token* token) const;
  ir::Location place(const antlr4::ParserRuleContext* context) const;

  syntax::Expr build(Grammar::NameContext* name);
  syntax::Expr build(antlr4::tree::TerminalNode* literal) { return build(literal->getSymbol()); }
  syntax::Expr build(const antlr4::Token* literal);
  syntax::Expr build(Grammar::ExpressionContext* expr);
  syntax::Expr build(Grammar::PrimaryContext* primary);
  syntax::Expr build(Grammar::BoundContext* bound);
  syntax::Expr build(Grammar::ArgumentContext* argument);
  syntax::Expr build(Grammar::DataConstantContext* constant);
  syntax::Expr build(Grammar::LengthContext* length);
  syntax::Exprs build(Grammar::ArgumentsContext* list);
  syntax::Exprs build(Grammar::ItemsContext* list);

  template <class Context>
  syntax::Exprs build(const std::vector<Context*>& list) {
    syntax::Exprs result;
    result.reserve(list.size());
    for (Context* each : list) result.push_back(build(each));
    return result;
  }

  syntax::TypeSpec type_spec(Grammar::TypeSpecContext& spec, bool has_selector = true);

  /// Applies the number in REAL*8, COMPLEX*16 or CHARACTER*10.
  static void set_size(syntax::TypeSpec& type, syntax::Expr size);

 private:
  syntax::Expr build_parentheses(Grammar::PrimaryContext* primary);
  syntax::Expr build_constructor(Grammar::PrimaryContext* primary);

  const StatementText& text_;
};

}  // namespace sf95c::sf95
