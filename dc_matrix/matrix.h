// The Data & Computation matrix (after Jing Du's thesis): a row for each array of a region, a column for each
// group of statements under common loops, and in each cell how that column walks that array.
//
// It is built once for a region, and gains a column for each nest that a transformation makes. A schedule
// takes its access matrices from the cells, and is judged by the matrix's dependences.
#pragma once

#include <deque>
#include <map>

#include "dc_matrix/access.h"
#include "dc_matrix/dependence.h"
#include "dc_matrix/privacy.h"

namespace sf95c::dc {

/// The references of one column to one array.
struct Cell {
  /// One distinct element.
  struct Entry {
    ir::Expr element;
    Access access;
    bool is_read = false;
    bool is_written = false;
  };

  std::deque<Entry> entries;
};

/// The statements that stand directly in the last loop of a nest.
struct Column {
  Nest nest;
  std::map<ir::VariableId, Cell> cells;
};

class Matrix {
 public:
  Matrix(const ir::Program& program, Region source, Solver& solver);

  const ir::Program& program;
  const Region region;
  Dependences dependences;

  /// In the order of first use.
  const std::vector<ir::VariableId>& rows() const { return rows_; }
  /// In the order of the source.
  const std::vector<const Column*>& columns() const { return columns_; }

  /// The access matrix of an element that is named in the last loop of the nest. A nest that a transformation
  /// has made gets a column of its own when it is first asked about.
  const Access& access_of(const ir::Expr& element, const Nest& nest);

  /// Those of the region, outermost first.
  Nest loops_around(const ir::Stmt& loop) const;

  /// Those that stand anywhere inside the loop.
  std::vector<Reference> references_in(const ir::Stmt& loop) const;

  /// Whether each iteration of the loop reads only what it has itself written of the array, and nothing
  /// outside the loop reads that. The array then carries no values, whatever its addresses do.
  bool is_private(ir::VariableId array, const ir::Stmt& loop) {
    return privacy_of(array, loop).privacy == Privacy::is_private &&
           privacy_of(array, loop).condition.is_constant();
  }
  const PrivacyIf& privacy_of(ir::VariableId array, const ir::Stmt& loop) { return privacy_.of(array, loop); }

  /// Keeps loops that a transformation has made for as long as the matrix may be asked about them.
  const ir::Stmt& adopt(ir::Stmt stand_in);

 private:
  Cell::Entry& entry_of(const ir::Expr& element, const Nest& nest);

  std::vector<ir::VariableId> rows_;
  std::map<Nest, Column> by_nest_;
  std::vector<const Column*> columns_;
  PrivateArrays privacy_{program, dependences.solver()};
  std::deque<ir::Stmt> stand_ins_;
};

}  // namespace sf95c::dc
