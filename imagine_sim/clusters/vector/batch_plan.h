#pragma once

// How one block's dataflow is evaluated: a batch of iterations at a time, each node in a buffer of the
// workspace with a row for each iteration. A delay takes no step: it is its input's buffer, some rows back.

#include <vector>

#include "imagine_sim/clusters/vector/kernel_flow.h"
#include "imagine_sim/clusters/vector/routines.h"

namespace sf95c::sim {

struct NodeStep {
  Node node;
  Routine routine = nullptr;
  Operands operands;

  /// It runs this many iterations behind the batch. Where scratchpad accesses can meet, each step lags by its
  /// stage, which keeps them in the pipeline's order.
  int lag = 0;
};

/// The steps [begin, end). Those of a recurrence take turns, an iteration each; others do a batch each.
struct Segment {
  int begin = 0;
  int end = 0;
  bool is_recurrence = false;
  bool only_computes = true;  ///< Each step is just its routine, without lag.
};

/// A row before the first iteration's, which a delay or scan reads, and the register that fills it.
struct Seed {
  std::size_t row = 0;
  int number = 0;
};

/// Where a value of one of the last iterations lies, and the register that it is left in.
struct Leftover {
  std::size_t buffer = 0;
  std::size_t wrap = 0;
  int back = 0;  ///< Iterations before the last.
  int number = 0;
};

struct BatchPlan {
  std::vector<NodeStep> invariants;
  std::vector<Seed> seeds;
  std::vector<NodeStep> steps;
  std::vector<Segment> segments;

  int batch = 1;    ///< Iterations.
  int history = 0;  ///< Rows that a buffer has before the batch's first.
  int longest_lag = 0;
  std::vector<std::size_t> carried_buffers;  ///< Those whose history the next batch reads.
  std::size_t workspace_bytes = 0;

  /// For each residue of the last iteration, in order of time.
  std::vector<std::vector<Leftover>> registers;
  std::vector<Leftover> results;
  std::vector<Leftover> conditions;
};

/// The `Operands::sources` of each permutation of a kernel.
using ExchangeTables = std::vector<std::vector<std::int32_t>>;
ExchangeTables exchange_tables(const isa::Microcode& microcode, const Machine& machine);

/// Only the `observed` registers are written at the end of the block. Keeps pointers into `exchanges`.
BatchPlan plan_batches(Dataflow flow, const isa::Block& block, const RegisterSet& observed,
                       const ExchangeTables& exchanges, const Machine& machine);

}  // namespace sf95c::sim
