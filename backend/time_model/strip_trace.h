#pragma once

// The stream instructions of a sample of strips, as code generation will send them, put on a timeline.

#include <map>

#include "backend/plan/plan.h"
#include "backend/plan/strip_operands.h"
#include "backend/time_model/timeline.h"
#include "backend/time_model/values.h"

namespace sf95c::plan {

/// The host and the stream processor, part of the way through a region.
struct Trace {
  Trace(Model& shared, Values start) : model(shared), timeline(shared), values(std::move(start)) {}

  Model& model;
  Timeline timeline;
  Values values;
  std::vector<std::optional<std::uint64_t>> registers;  ///< What the host last wrote to each.
  std::vector<const isa::Kernel*> control_store;        ///< The oldest first.
  std::map<std::pair<int, int>, std::int64_t> turns;    ///< By loop and level.
  std::int64_t beats = 0;                               ///< The strips so far that have gone in lockstep.
  std::map<const StripLoop*, StripOperands> operands;
  ir::ValueNumbers numbers;
  std::set<int> computed;  ///< In the present iteration of a host loop.
  double memory_words = 0;
  bool has_guessed = false;  ///< Some trip count, or whether some loop runs.

  /// Charges the host for a statement, without those inside it.
  void charge(const ir::Stmt& stmt);

  /// For an expression that the compiler has added: charges what is not among `computed`.
  void charge(const ir::Expr& expr);

  /// Follows and charges statements that have no loops.
  void run_scalar(ir::Statements statements);
};

/// One run of a loop that has its places in the SRF and its registers.
void trace_strips(const StripLoop& loop, const std::vector<Resident>& residents, Trace& trace);

/// Of an expression of the source.
double host_cycles(const ir::Expr& expr, const Machine& machine);

/// Of a statement, without those inside it.
double host_cycles(const ir::Stmt& stmt, const Machine& machine);

}  // namespace sf95c::plan
