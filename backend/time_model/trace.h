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

  /// A host loop whose steps only the run can count, and the number that is taken for them.
  struct OpenLoop {
    const ir::Stmt* loop = nullptr;
    std::int64_t trips = 0;
  };

  struct Calls {
    const isa::Kernel* kernel = nullptr;
    double count = 0;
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
  std::int64_t effort = 0;           ///< Beside that of `values`.
  bool has_guessed = false;          ///< Some trip count but an open loop's, or whether some loop runs.
  std::vector<Calls> calls;          ///< In the order of their first.
  std::vector<OpenLoop> open_loops;  ///< None is inside another, unless it `has_guessed`.
  OpenLoop shortened;                ///< One that is to take so many steps instead.

  /// Counters and what one step hands to the next count as unknown in open loops. Steps that differ in their
  /// work are then a guess.
  bool wants_like_steps = false;

  /// Follows the first run and one for all the others, each from the present values. Gives their cycles.
  double repeat(double runs, const std::function<void()>& run);

  /// Follows and charges statements that have no loops.
  void run_scalar(ir::Statements statements);

  /// Follows an IF or a sample of a loop's iterations; `run_block` follows one of its blocks. Iterations that
  /// agree in the tests are of one kind.
  void run_around(const ir::Stmt& stmt, const std::vector<ir::Expr>& tests,
                  const std::function<void(std::size_t)>& run_block);

  /// A jump among them may skip or repeat a loop. One that leaves the body of a loop only ends that.
  void note_jumps(ir::Statements statements, bool are_a_body);

  void count_call(const isa::Kernel& kernel);

  void await_reads(const ir::Expr& expr);

 private:
  void await_element(const ir::Expr& element, bool writes);
  void charge(const ir::Stmt& stmt);
  void charge(const ir::Expr& expr);
  void run_loop(const ir::Stmt& stmt, const std::vector<ir::Expr>& tests,
                const std::function<void()>& run_body);
  std::int64_t open_trips(const ir::Stmt& loop, std::int64_t likely);
  const std::set<ir::VariableId>& carried_by(const ir::Block& body);

  ir::ValueNumbers numbers_;
  std::set<int> computed_;  ///< In the present iteration of a host loop.
  int depth_ = 0;           ///< Of host loops.
  bool is_in_open_loop_ = false;
};

/// Of an expression of the source.
double host_cycles(const ir::Expr& expr, const Machine& machine);

/// Of a statement, without those inside it.
double host_cycles(const ir::Stmt& stmt, const Machine& machine);

}  // namespace sf95c::plan
