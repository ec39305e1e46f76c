#pragma once

// The program as it is written. Nothing here knows what a name means.

#include <algorithm>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::sf95::syntax {

struct Expr {
  enum class Kind {
    absent,
    star,
    integer,  ///< `text` is the number; a kind is the one operand. So too for the next two.
    real,
    logical,
    text,
    boz,      ///< `text` is b, o or z, and the digits.
    complex,  ///< (real part, imaginary part)
    label,    ///< *`text`, as an argument
    name,
    component,  ///< operand % `text`
    reference,  ///< The first operand, with the others in parentheses: a call, an element or a section.
    range,      ///< first : last : step
    keyword,    ///< `text` = operand
    unary,      ///< `text` is the operator. So too for the next.
    binary,
    parentheses,
    constructor,
    typed_constructor,  ///< [`text` (kind, length) :: ...], with the constructor as a third operand
    implied_do,         ///< `text` runs over the first three operands; the others are the items.
  };

  Kind kind = Kind::absent;
  std::string text;
  std::vector<Expr> operands;
  ir::Location location;

  explicit operator bool() const { return kind != Kind::absent; }
};

using Exprs = std::vector<Expr>;

// Declarations

struct TypeSpec {
  /// "integer", "real", "complex", "logical", "character" or "type"; empty if there is no type.
  std::string word;
  Expr kind;  ///< Or the name of a derived type.
  Expr length;
  ir::Location location;
};

struct Entity {
  Expr name;
  Exprs bounds;
  Expr length;
  Expr initial;
};

struct Data {
  struct Value {
    Expr repeat;
    Expr constant;
  };
  struct Set {
    Exprs objects;
    std::vector<Value> values;
  };
  std::vector<Set> sets;
};

/// A type declaration, or a statement that gives one attribute, such as SAVE or PARAMETER.
struct Declaration {
  TypeSpec type;
  std::vector<std::string> attributes;  ///< Their keywords; an intent is "in", "out" or "inout".
  std::vector<Entity> entities;
  Data data;       ///< As in INTEGER i /5/.
  Expr interface;  ///< As in PROCEDURE(name).

  bool has(std::string_view attribute) const { return std::ranges::count(attributes, attribute) > 0; }
};

/// COMMON or NAMELIST.
struct Groups {
  struct Member {
    std::string group;  ///< Empty for blank COMMON.
    Entity entity;
  };
  bool is_common = false;
  std::vector<Member> members;
};

struct Equivalence {
  std::vector<Exprs> sets;
};

struct Use {
  struct Rename {
    Expr local;
    Expr original;
  };
  Expr module;
  bool only = false;
  std::vector<Rename> renames;
};

/// IMPLICIT NONE has no rules.
struct Implicit {
  struct Rule {
    TypeSpec type;
    Exprs letters;
  };
  std::vector<Rule> rules;
};

struct Format {
  std::string text;
};

// Statements with a body

/// Its body has its declarations, its executable statements, and the units that it contains.
struct Heading {
  /// "program", "module", "blockdata", "subroutine" or "function"; or "interface" or "type".
  std::string word;
  Expr name;
  Exprs dummies;
  Expr result;
  TypeSpec type;
  bool is_recursive = false;
  bool is_elemental = false;
  std::string access;  ///< Of a type: "public", "private" or empty.

  bool is_unit() const { return word != "interface" && word != "type"; }
};

/// BLOCK.
struct Scope {};

/// Its body has branches only.
struct Choice {
  std::string word;  ///< "if", "where" or "select".
  Expr selector;
};

/// ELSE, ELSEWHERE and CASE DEFAULT have no tests.
struct Branch {
  std::string word;  ///< That of its choice.
  Exprs tests;
};

struct Forall {
  Exprs indices;  ///< Each is name = range.
  Expr mask;
};

struct Do {
  Expr counter;
  Expr first;
  Expr last;
  Expr step;
  Expr condition;
  int last_label = 0;
  Forall concurrent;  ///< Without indices, unless it is a DO CONCURRENT.
};

// Marks that the nesting consumes

struct Contains {};

struct End {
  std::string word;
};

// Actions

struct Assignment {
  Expr target;
  Expr value;
  bool is_pointer = false;  ///< With =>.
};

/// ASSIGN label TO variable.
struct AssignLabel {
  Expr label;
  Expr variable;
};

struct Entry {
  Heading heading;
};

struct Call {
  Expr procedure;  ///< A name or a reference.
};

/// EXIT or CYCLE.
struct Leave {
  bool is_exit = false;
  std::string construct;
};

/// A plain GO TO has no selector.
struct GoTo {
  Exprs labels;
  Expr selector;
  bool is_arithmetic_if = false;
  bool is_assigned = false;
};

struct Continue {};

struct Return {
  Expr alternate;
};

struct Stop {
  std::string word;  ///< "stop", "error" or "pause".
  Expr code;
};

struct Allocation {
  std::string word;  ///< "allocate", "deallocate" or "nullify".
  Exprs arguments;
};

struct InputOutput {
  /// "read", "write", "open", "close", "inquire", "rewind", "backspace", "endfile" or "flush".
  std::string word;
  Exprs controls;
  Exprs items;
};

struct Stmt {
  std::variant<Continue, Declaration, Use, Implicit, Data, Groups, Equivalence, Format, Heading, Scope,
               Choice, Branch, Do, Forall, Contains, End, Assignment, AssignLabel, Entry, Call, Leave, GoTo,
               Return, Stop, Allocation, InputOutput>
      what;
  ir::Location location;
  int label = 0;
  std::string construct_name;
  std::vector<Stmt> body;
  bool is_open = false;             ///< Its body follows it, up to an END.
  std::vector<std::string> words;   ///< Every name and keyword in it.
  std::vector<std::string> called;  ///< The names in it that might be procedures, from how they are used.
  std::vector<std::string> passed;  ///< Those that are a whole argument.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&what);
  }
};

using Block = std::vector<Stmt>;

/// The name that a designator or a call starts with; or the expression itself, if it is neither.
inline const Expr& base_of(const Expr& expr) {
  const bool has_base = expr.kind == Expr::Kind::reference || expr.kind == Expr::Kind::component;
  return has_base ? base_of(expr.operands.front()) : expr;
}

inline Expr counter_of(const Expr& implied_do) {
  return {Expr::Kind::name, implied_do.text, {}, implied_do.location};
}

inline std::span<const Expr> items_of(const Expr& implied_do) {
  return std::span(implied_do.operands).subspan(3);
}

/// What is in the parentheses of a reference; nothing for a name.
inline std::span<const Expr> arguments_of(const Expr& expr) {
  return std::span(expr.operands).subspan(expr.operands.empty() ? 0 : 1);
}

inline bool mentions(const Expr& expr, const std::string& name) {
  if (expr.kind == Expr::Kind::name) return expr.text == name;
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, name); });
}

/// Calls `visit` on a unit's own statements, at any depth.
template <class Visit>
void for_each_statement(const Block& block, Visit&& visit) {
  for (const Stmt& stmt : block) {
    if (stmt.as<Heading>() != nullptr && stmt.as<Heading>()->word != "type") continue;
    visit(stmt);
    for_each_statement(stmt.body, visit);
  }
}

inline bool is_specification(const Stmt& stmt) {
  const auto* heading = stmt.as<Heading>();
  return stmt.as<Declaration>() != nullptr || stmt.as<Use>() != nullptr || stmt.as<Implicit>() != nullptr ||
         stmt.as<Groups>() != nullptr || stmt.as<Equivalence>() != nullptr ||
         (heading != nullptr && !heading->is_unit());
}

inline bool is_executable(const Stmt& stmt) {
  return !is_specification(stmt) && stmt.as<Data>() == nullptr && stmt.as<Format>() == nullptr &&
         stmt.as<Entry>() == nullptr;
}

/// As in f(x, y) = ..., which is a statement function unless f is an array.
inline bool may_define_a_function(const Stmt& stmt) {
  const auto* assignment = stmt.as<Assignment>();
  return assignment != nullptr && !assignment->is_pointer &&
         assignment->target.kind == Expr::Kind::reference &&
         std::ranges::all_of(assignment->target.operands,
                             [](const Expr& each) { return each.kind == Expr::Kind::name; });
}

}  // namespace sf95c::sf95::syntax
