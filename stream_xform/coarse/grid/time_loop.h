#pragma once

// The body of a time loop, as statements over a grid and the scalar work beside them.

#include "stream_xform/fine/nest.h"

namespace sf95c::xform::stencil {

/// A perfect nest, one assignment to an element, or a sample: the read of one element for the host.
struct GridStatement {
  ir::Location location;
  dc::Nest loops;          ///< None unless it is a nest.
  LoopBody body;           ///< Its reductions have logs.
  std::vector<bool> live;  ///< For each node.
  ir::Expr guard;          ///< Whether it runs in a step; resolved.

  /// What the step has assigned to scalars so far.
  std::map<ir::VariableId, ir::Expr> definitions;

  /// Of a sample, whose body is one load: the array that takes its value in each step, counted from 0.
  std::optional<ir::VariableId> log;

  bool stores(int access) const { return body.accesses[access].stored != no_node; }
  bool loads(int access) const {
    return body.accesses[access].loaded != no_node && live[body.accesses[access].loaded];
  }

  /// In terms of the counters, and of what holds when the step starts.
  ir::Expr resolved(const ir::Expr& expr) const;

  /// One of its references, for a remark. That of an array statement is a section, as in u(2:99,1).
  std::string quote(const ir::Expr& element, const ir::Program& program) const;
};

/// A DO; or some statements that are not repeated, as the one step of a loop that the source does not have.
struct TimeLoop {
  ir::Statements source;
  ir::Do loop;  ///< Without its body.
  bool is_single_step = false;
  bool runs_once = false;  ///< In the whole program.

  std::vector<GridStatement> statements;

  /// The body without its grid statements, and with the logs in place of the fields. Run after all those, it
  /// leaves every live scalar, and every array that no nest touches, as the whole would.
  ir::Block scalar_work;

  /// A scalar: the address of memory that the loop has while it runs. The logs come first.
  ir::Expr scratch;
  ir::Expr log_bytes = ir::wide(0);

  // What the host must find before the statements can run out of their order.
  std::vector<ir::Expr> conditions;
  std::vector<ir::Expr> conditions_of_each_step;  ///< They read the counter.

  ir::Expr steps() const;  ///< An i64.
  std::optional<std::int64_t> most_steps() const;
};

/// Whether it is a short loop around nests that write the same elements again, as over two colours or the
/// stages of a Runge-Kutta method. A step then holds a copy of its body for each.
bool are_stages(const ir::Stmt& stmt, const ir::Program& program);

/// Reads the loops of one region. The grid statements must take from the scalar work only what follows from
/// the counter, and give it only samples and reductions.
class GridReader {
 public:
  GridReader(dc::Matrix& region, Context& shared) : matrix(region), context(shared) {}

  dc::Matrix& matrix;
  Context& context;

  Result<TimeLoop> read_time_loop(const ir::Stmt& loop);
  Result<TimeLoop> read_single_step(ir::Statements statements);

  /// Of a perfect nest. The search tries one in many runs, so it is kept.
  const Result<MappedNest>& analysis_of(const ir::Stmt& nest);

 private:
  std::map<const ir::Stmt*, Result<MappedNest>> nests_;
};

}  // namespace sf95c::xform::stencil
