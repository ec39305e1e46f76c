#include "core/ir/print.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "core/ir/walk.h"

namespace sf95c::ir {
namespace {

struct Infix {
  std::string_view symbol;
  int precedence = 0;  ///< 0 for an operation that is written as a function.
};

Infix infix_of(Op op) {
  switch (op) {
    case Op::logical_or: return {" .or. ", 1};
    case Op::logical_and: return {" .and. ", 2};
    case Op::equal: return {" == ", 3};
    case Op::not_equal: return {" /= ", 3};
    case Op::less: return {" < ", 3};
    case Op::less_equal: return {" <= ", 3};
    case Op::greater: return {" > ", 3};
    case Op::greater_equal: return {" >= ", 3};
    case Op::add: return {"+", 4};
    case Op::subtract: return {"-", 4};
    case Op::multiply: return {"*", 5};
    case Op::divide: return {"/", 5};
    default: return {};
  }
}

std::string constant_text(const Expr& expr) {
  if (const auto whole = expr.integer()) return std::to_string(*whole);
  const double value = isa::real_value(expr.type(), expr.bits());
  std::string text =
      expr.type() == Type::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return expr.type() == Type::f32 ? text : text + "_8";
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string expression(const Expr& expr, int outer_precedence = 0) const {
    switch (expr.kind()) {
      case Expr::Kind::constant: {
        const std::string text = constant_text(expr);
        return text.starts_with('-') && outer_precedence > 4 ? "(" + text + ")" : text;
      }
      case Expr::Kind::read: return reference(expr);
      case Expr::Kind::address: return "&" + reference(expr);
      case Expr::Kind::pair: return "pair";
      default: break;
    }
    const Infix infix = infix_of(expr.op());
    if (infix.precedence == 0) return fmt::format("{}({})", name_of(expr.op()), list(expr.operands(), ", "));
    const std::string text = fmt::format("{}{}{}", expression(expr.operands()[0], infix.precedence),
                                         infix.symbol, expression(expr.operands()[1], infix.precedence + 1));
    return infix.precedence < outer_precedence ? "(" + text + ")" : text;
  }

  std::string whole_program() {
    for (const Procedure& procedure : program_.procedures) {
      const std::set<VariableId> used = variables_of(procedure);
      choose_names(used);
      std::vector<Expr> parameters;
      parameters.reserve(procedure.parameters.size());
      for (const VariableId id : procedure.parameters) parameters.push_back(program_.scalar(id));
      line(0, fmt::format("procedure {}({}){}", procedure.name, list(parameters, ", "),
                          procedure.result == no_variable ? "" : " result " + name(procedure.result)));
      for (const VariableId id : used) line(1, declaration(id));
      block(procedure.body, 1);
      line(0, "end\n");
    }
    return std::move(text_);
  }

 private:
  std::string name(VariableId id) const {
    const auto found = names_.find(id);
    return found != names_.end() ? found->second : program_.variables[id].name;
  }

  std::string list(const std::vector<Expr>& items, std::string_view separator) const {
    std::string text;
    for (const Expr& item : items)
      text += fmt::format("{}{}", text.empty() ? "" : separator, expression(item));
    return text;
  }

  std::string reference(const Expr& expr) const {
    if (expr.operands().empty()) return name(expr.variable());
    return fmt::format("{}({})", name(expr.variable()), list(expr.operands(), ","));
  }

  void collect(const Expr& expr, std::set<VariableId>& used) const {
    for_each_node(expr, [&](const Expr& node) {
      if (node.variable() == no_variable || !used.insert(node.variable()).second) return;
      for (const Expr& part : descriptor_of(program_.variables[node.variable()])) collect(part, used);
    });
  }

  std::set<VariableId> variables_of(const Procedure& procedure) const {
    std::set<VariableId> used(procedure.parameters.begin(), procedure.parameters.end());
    for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      for (const Expr& input : inputs_of(stmt)) collect(input, used);
      if (const Expr target = target_of(stmt)) collect(target, used);
    });
    return used;
  }

  /// Variables that share a name get a number.
  void choose_names(const std::set<VariableId>& used) {
    std::map<std::string, int> uses;
    names_.clear();
    for (const VariableId id : used) {
      const std::string& plain = program_.variables[id].name;
      if (const int count = ++uses[plain]; count > 1) names_[id] = fmt::format("{}.{}", plain, count);
    }
  }

  std::string declaration(VariableId id) const {
    const Variable& variable = program_.variables[id];
    std::string shape;
    for (const Dimension& each : variable.dimensions) {
      shape += fmt::format("{}{}:{} by {}", shape.empty() ? "(" : ", ", expression(each.lower),
                           each.upper ? expression(each.upper) : "*", expression(each.stride));
    }
    std::string text =
        fmt::format("{} {}{}{}", name_of(variable.type), name(id), shape, shape.empty() ? "" : ")");
    if (variable.storage == Storage::global) text += ", global";
    if (variable.storage == Storage::view) text += ", at " + expression(variable.base);
    if (variable.home)
      text +=
          fmt::format(", at byte {} of /{}/", variable.home->offset, program_.blocks[variable.home->block]);
    if (variable.has_aliases) text += ", aliased";
    return text;
  }

  void line(int depth, std::string_view text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth, text); }

  void block(const Block& body, int depth) {
    for (const Stmt& stmt : body) statement(stmt, depth);
  }

  std::string call_text(const Stmt& stmt, std::string_view callee) const {
    const Expr result = target_of(stmt);
    const auto* call = stmt.as<Call>();
    return fmt::format("{}call {}({})", result ? expression(result) + " = " : "", callee,
                       list(call != nullptr ? call->arguments : inputs_of(stmt), ", "));
  }

  std::string heading(const Stmt& stmt) const {
    if (const auto* assign = stmt.as<Assign>())
      return expression(assign->target) + " = " + expression(assign->value);
    if (const auto* test = stmt.as<If>()) return "if " + expression(test->condition);
    if (const auto* loop = stmt.as<Do>()) {
      return fmt::format("do {} = {}  ! line {}", expression(loop->counter), list(inputs_of(stmt), ", "),
                         stmt.location.line);
    }
    if (const auto* label = stmt.as<Label>()) return fmt::format("label {}", label->id);
    if (const auto* jump = stmt.as<Jump>()) return fmt::format("jump {}", jump->target);
    if (const auto* call = stmt.as<Call>()) return call_text(stmt, program_.procedures[call->procedure].name);
    if (const auto* call = stmt.as<CallRoutine>()) return call_text(stmt, name_of(call->routine));
    return is_loop(stmt) ? "do" : "return";
  }

  void statement(const Stmt& stmt, int depth) {
    line(depth, heading(stmt));
    const auto blocks = blocks_of(stmt);
    if (blocks.empty()) return;
    block(*blocks[0], depth + 1);
    if (blocks.size() > 1 && !blocks[1]->empty()) {
      line(depth, "else");
      block(*blocks[1], depth + 1);
    }
    line(depth, "end");
  }

  const Program& program_;
  std::map<VariableId, std::string> names_;
  std::string text_;
};

}  // namespace

std::string to_string(const Expr& expr, const Program& program) {
  return Printer(program).expression(expr);
}

std::string to_string(const Program& program) {
  return Printer(program).whole_program();
}

}  // namespace sf95c::ir
