#pragma once

// The state of a prediction, and the cost of the statements that the host runs as they are written.

#include <functional>
#include <map>
#include <set>

#include "backend/time_model/timeline.h"
#include "backend/time_model/values.h"
#include "core/ir/value_numbers.h"

namespace sf95c::plan {

/// The host and the stream processor, part of the way through a region.
class Trace {
 public:
  struct Register {
    std::optional<std::uint64_t> contents;  ///< What the host last wrote, unless a kernel has written since.
    std::int64_t value = 0;                 ///< An argument, or the length of a descriptor.
  };

  Trace(Model& shared, Values start);

  Model& model;
  Timeline timeline;
  Values values;
  std::vector<Register> descriptors;
  std::vector<Register> address_registers;
  std::vector<Register> arguments;
  std::vector<const isa::Kernel*> control_store;  ///< The oldest first.
  double memory_words = 0;
  std::int64_t effort = 0;   ///< Beside that of `values`.
  bool has_guessed = false;  ///< Some trip count, or whether some loop runs.

  /// Follows and charges statements that have no loops.
  void run_scalar(ir::Statements statements);

  /// Follows an IF or a sample of a loop's iterations; `run_block` follows one of its blocks. Iterations that
  /// agree in the tests are of one kind.
  void run_around(const ir::Stmt& stmt, const std::vector<ir::Expr>& tests,
                  const std::function<void(std::size_t)>& run_block);

  /// A jump among them may skip a loop.
  void note_jumps(ir::Statements statements);

  void await_reads(const ir::Expr& expr);

 private:
  void await_element(const ir::Expr& element, bool writes);
  void charge(const ir::Stmt& stmt);
  void charge(const ir::Expr& expr);
  void run_loop(const ir::Stmt& stmt, const std::vector<ir::Expr>& tests,
                const std::function<void()>& run_body);
  const std::set<ir::VariableId>& carried_by(const ir::Block& body);

  ir::ValueNumbers numbers_;
  std::set<int> computed_;  ///< In the present iteration of a host loop.
  int depth_ = 0;           ///< Of host loops.
};

/// Of an expression of the source.
double host_cycles(const ir::Expr& expr, const Machine& machine);

/// Of a statement, without those inside it.
double host_cycles(const ir::Stmt& stmt, const Machine& machine);

}  // namespace sf95c::plan
