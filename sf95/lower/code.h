#pragma once

#include <functional>
#include <string>

#include "core/ir/program.h"

namespace sf95c::sf95 {

/// Who wants a statement: see `ir::Stmt::is_added`.
enum class Author { source, compiler };

/// The IR statements of one procedure, as they are written. New ones go to the end of the innermost open
/// block.
class Code {
 public:
  using Work = std::function<void()>;

  explicit Code(ir::Program& whole) : program(whole) {}

  ir::Program& program;
  ir::Location location;  ///< Of the statements to come.
  int label_count = 0;

  /// The view of a pointer or allocatable component. Its descriptor reads copies of the record's subscripts,
  /// so that a pass may rewrite the subscripts themselves.
  struct ComponentView {
    ir::Expr address;  ///< Of the descriptor, as the source has it.
    ir::Expr steady_address;
    ir::VariableId variable = ir::no_variable;
  };
  std::vector<ComponentView> component_views;

  template <class What>
  void add(What what, Author author = Author::source) {
    statements_.push_back({std::move(what), location, author == Author::compiler});
  }
  void append(ir::Block statements);

  /// The statements that `work` adds, and then those that free its temporary arrays.
  ir::Block block(const Work& work);
  void scope(const Work& work) { append(block(work)); }
  void at_end_of_block(Work work) { endings_.push_back(std::move(work)); }
  void release_at_end_of_block(const ir::Expr& address);

  /// Converts the value to the target's type. Both may be pairs, as may the values below.
  void assign(const ir::Expr& target, const ir::Expr& value, Author author = Author::source);

  /// The read of a new local scalar.
  ir::Expr temporary(std::string name, ir::Type type);
  ir::Expr variable(std::string name, const ir::Expr& initial, Author author = Author::compiler);

  /// The value as it is at this point, whatever is assigned later.
  ir::Expr remember(const ir::Expr& value, Author author = Author::compiler);

  /// The value, in a form that may be used several times without computing it again.
  ir::Expr reuse(const ir::Expr& value);

  /// A scalar that outlives the temporary arrays that `work` needs to compute it.
  ir::Expr settle(const std::function<ir::Expr()>& work);

  /// `left` and, or `left` or, what `right` gives; the statements of `right` run only if `left` leaves the
  /// result open. People write `i <= n .and. a(i)**2 > 0`. If `right` gives nothing, so does this, and adds
  /// nothing.
  ir::Expr connect(ir::Op op, const ir::Expr& left, const std::function<ir::Expr()>& right);

  void when(const ir::Expr& condition, const Work& then, const Work& otherwise = {},
            Author author = Author::source);

  /// A loop of `counter` from 1 to `count`, or from `count` down to 1.
  void loop(const ir::Expr& counter, const ir::Expr& count, ir::Block body, Author author = Author::source,
            bool is_backward = false);
  void loop(const ir::Expr& count, const std::function<void(const ir::Expr& counter)>& body);

  void call(isa::Routine routine, std::vector<ir::Expr> arguments);
  ir::Expr call(isa::Routine routine, std::vector<ir::Expr> arguments, ir::Type result);

 private:
  ir::Block statements_;
  std::vector<Work> endings_;  ///< The last is done first.
};

}  // namespace sf95c::sf95
