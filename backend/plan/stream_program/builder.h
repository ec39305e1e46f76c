#pragma once

#include <array>
#include <boost/container_hash/hash.hpp>
#include <functional>
#include <limits>
#include <unordered_map>

#include "backend/plan/stream_program/program.h"

namespace sf95c::stream {

/// Writes a stream program, and optimises its arithmetic as a scalar compiler would.
///
/// An operand starts as a term: a folded expression, which has the same number wherever it has the same form.
/// Its code is written when it is first used, outside every loop over strips that does not change it, and
/// serves until the block that holds it ends.
class Builder {
 public:
  enum class Scope { plain, strips, estimate };

  explicit Builder(const ir::Program& source) : source_(source) {}

  Operand constant(std::int64_t value, isa::Type type = isa::Type::i64);
  std::optional<std::int64_t> integer(Operand term) const;

  /// `no_operand` for no expression.
  Operand term(const ir::Expr& expr);
  Operand apply(isa::Op op, Operand a, Operand b, Operand c = no_operand, isa::Type type = isa::Type::i64);

  Operand assumed(Operand term, std::optional<std::int64_t> otherwise = {}, Assume::Risk risk = {});

  /// Sees to it that its register holds the term from here on.
  Operand use(Operand term);

  /// A register to assign to. No term that reads it is moved out of the present block.
  Operand variable();
  void assign(Operand variable, Operand term);
  Operand copy(Operand term);

  /// Until the present block ends, expressions find the term in place of the scalar.
  void bind(const ir::Expr& scalar, Operand term);

  /// The host may have changed any scalar, so every term is computed again when it is next used.
  void forget_all();

  /// Adds them, and forgets what they may change.
  void run_on_host(ir::Statements statements);

  void add(Statement statement) { blocks_.back().body.push_back(std::move(statement)); }
  void send(Send send);
  void only_if(Operand condition, bool when, const std::function<void()>& write);
  void estimate(const std::function<void()>& write);

  /// Gives what `write` adds, for the caller to put in a statement.
  Block nest(Scope scope, const std::function<void()>& write);

  Program finish();

 private:
  static constexpr int never = std::numeric_limits<int>::max();

  struct Term {
    std::variant<std::monostate, isa::Constant, isa::Compute, Read, Locate, Assume> definition;
    int depth = 0;  ///< Of the innermost block that changes it; `never` leaves one that reads memory.
    bool may_fault = false;  ///< Somewhere in its tree.
    bool is_ready = false;   ///< Its register holds it.
  };

  struct OpenBlock {
    Scope scope = Scope::plain;
    Block body;
    std::vector<Operand> ready;  ///< The terms that it computes, each after its operands.
  };

  using Form = std::array<std::int64_t, 5>;

  Operand add_term(Term term);
  Operand intern(const Form& form, Term term);
  Operand simplified(isa::Op op, Operand a, Operand b, isa::Type type);
  std::pair<Operand, std::int64_t> without_offset(Operand term, isa::Type type) const;
  Operand binding_of(ir::VariableId scalar) const;
  Operand read(const ir::Expr& place);
  Operand address(const ir::Expr& element);
  bool may_divide_by_zero(const isa::Compute& compute) const;
  bool is_safe(Operand term) const;
  bool is_stale(const Term& term, const ir::Changes& changes) const;
  std::size_t home_of(Operand term) const;
  void write_operation(isa::Compute compute, std::size_t home);

  const ir::Program& source_;
  std::vector<Term> terms_;
  std::unordered_map<Form, Operand, boost::hash<Form>> numbers_;
  std::unordered_map<const void*, std::pair<ir::Expr, Operand>> seen_;  ///< Under the present bindings.
  std::vector<std::pair<ir::VariableId, Operand>> bindings_;            ///< The latest counts.
  std::vector<OpenBlock> blocks_{1};                                    ///< The outermost first.
};

}  // namespace sf95c::stream
