#pragma once

// A program after lowering: scalar statements in loops, over variables that are views of bytes.
//
// The IR has machine types only. A text, a complex number or a record is an array with an extra first
// dimension, which runs over its parts. A descriptor is a set of ordinary scalars, or of a record's parts,
// that the bounds, strides and base of an array read, so that the passes see run-time shapes as symbols.

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/ir/directive.h"
#include "core/ir/expression.h"
#include "core/isa/routine.h"

namespace sf95c::ir {

/// Each part is evaluated at each access, so it is built from constants and from scalars that change only
/// when the array is allocated or associated.
struct Dimension {
  Expr lower;
  Expr upper;   ///< Absent where subscripts cannot be checked, as in the last dimension of an assumed size.
  Expr stride;  ///< Bytes, an i64; a multiple of the element's size.

  bool operator==(const Dimension&) const = default;
};

enum class Storage {
  local,   ///< Its own, for each call of the one procedure that uses it. Its shape is constant.
  global,  ///< Its own, for the whole run; any procedure may use it. Its shape is constant.
  view,    ///< At the address `base`: a dummy argument, an allocatable or automatic array, a part of a block.
};

/// Where COMMON or EQUIVALENCE puts a global.
struct Home {
  int block = 0;  ///< An index into `Program::blocks`.
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

struct Variable {
  std::string name;  ///< For messages; need not be unique.
  Type type = Type::i32;
  std::vector<Dimension> dimensions;  ///< None for a scalar. One that owns its storage is contiguous.
  Storage storage = Storage::local;
  Expr base;            ///< Of a view: the i64 address of the element at the lower bounds.
  std::string initial;  ///< Of a global: its first bytes; the rest are zero.

  std::optional<Home> home;

  /// Two variables that one procedure uses share no byte that it writes, unless both have this: see
  /// aliasing.h.
  bool has_aliases = false;

  bool may_be_misaligned = false;  ///< A view that may start at no multiple of its elements' size.
  bool has_parts = false;          ///< It holds complex numbers or records.
  bool is_text = false;            ///< Its first dimension counts characters.
  bool is_component =
      false;  ///< An allocatable one, so that no other view has its bytes but by its descriptor.

  bool is_constant = false;   ///< A global that always holds `initial`.
  bool is_temporary = false;  ///< Made by the compiler.
  std::string meaning;        ///< What a remark calls such a one, as in "the expanded w".
  Location location;

  /// For estimates alone, by dimension, where only the run knows the bounds: more elements would overrun
  /// another array.
  std::map<int, std::int64_t> room;

  bool is_array() const { return !dimensions.empty(); }

  /// The first dimension that the source gives a subscript.
  int first_subscript() const { return has_parts || is_text ? 1 : 0; }

  /// Its parts are bytes, and each read has the type of the component that starts at its byte.
  bool is_mixed() const { return has_parts && type == Type::i8; }
};

struct Stmt;
using Block = std::vector<Stmt>;

/// Unique within a procedure, from 0.
using LabelId = int;

/// `target` is a read, of the same type as `value`.
struct Assign {
  Expr target;
  Expr value;
};

struct If {
  Expr condition;  ///< An i32.
  Block then_body;
  Block else_body;
  /// The ELSE is the source of what a pass has put in the THEN. It runs on the host, in the rare case.
  bool is_fallback = false;
  /// The same, but the innermost loops of the ELSE are streamed, each by itself.
  bool is_nearly_sure = false;
};

/// Fortran's DO: the bounds, which have the type of the counter, are evaluated once, and afterwards the
/// counter holds the first value that it did not run with.
struct Do {
  Expr counter;  ///< The read of an integer scalar.
  Expr first;
  Expr last;
  Expr step;
  Block body;
  /// Unless this is 0, the program is right whether it runs or not, and it runs only as a time tile, likely
  /// of so many steps.
  int optional_trips = 0;
};

/// Repeats until a jump leaves it.
struct Forever {
  Block body;
  bool runs_ahead = false;  ///< It is the compiler's, and takes the steps of a time loop in stretches.
};

struct Label {
  LabelId id = 0;
};

/// EXIT is a jump to a label after the loop, and CYCLE to one at the end of its body. A jump may leave
/// blocks, but enters none.
struct Jump {
  LabelId target = 0;
};

/// Arguments are passed by value; a Fortran dummy is a view whose base is a parameter.
struct Call {
  int procedure = 0;
  std::vector<Expr> arguments;
  Expr result;  ///< The read of a scalar, or absent.

  /// Addresses of elements that the callee will trust to exist, so their subscripts are tested first. One
  /// that counts only on a condition stands in a select. Inlined code tests each access instead.
  std::vector<Expr> trusted;
};

struct CallRoutine {
  isa::Routine routine = isa::Routine::stop;
  std::vector<Expr> arguments;
  Expr result;  ///< The read of a scalar, or absent.
};

struct Return {};

struct Stmt {
  std::variant<Assign, If, Do, Forever, Label, Jump, Call, CallRoutine, Return> what;
  Location location;

  /// The compiler has added it: to fill in a descriptor, say, or to walk an I/O list. This does not extend to
  /// the statements inside.
  bool is_added = false;

  /// The host is not charged for it: see stream_xform/rewrite/free_work.h. Nor does this extend to those
  /// inside.
  bool costs_nothing = false;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&what);
  }
};

struct Procedure {
  std::string name;
  Location location;
  std::vector<VariableId> parameters;  ///< Local scalars.
  VariableId result = no_variable;     ///< A local scalar, whose value a return gives.
  int label_count = 0;
  Block body;  ///< Returns at its end.
};

struct Program {
  std::vector<std::string> files;                          ///< What `Location::file` indexes.
  std::shared_ptr<const std::vector<SourceFile>> sources;  ///< The same with their texts, for remarks.
  std::vector<Variable> variables;
  std::vector<std::string> blocks;  ///< The names of COMMON blocks and of sets of equivalent variables.
  std::vector<Procedure> procedures;
  int main = 0;
  std::vector<Directive> directives;
  std::int64_t memory_bytes = std::numeric_limits<std::int64_t>::max();  ///< Of the machine.

  /// The one of that kind that applies to the loop, or null.
  const Directive* directive(Directive::Kind kind, const Stmt& loop) const {
    for (const Directive& each : directives) {
      if (each.kind == kind && each.applies_to(loop.location)) return &each;
    }
    return nullptr;
  }

  /// Whether one of any kind does.
  bool is_directed(const Stmt& loop) const {
    return std::ranges::any_of(directives,
                               [&](const Directive& each) { return each.applies_to(loop.location); });
  }

  VariableId add(Variable variable) {
    variables.push_back(std::move(variable));
    return static_cast<VariableId>(variables.size()) - 1;
  }

  /// The read of a scalar variable.
  Expr scalar(VariableId id) const { return read(id, variables[id].type); }
};

}  // namespace sf95c::ir
