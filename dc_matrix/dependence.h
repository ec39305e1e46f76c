#pragma once

#include <map>
#include <optional>

#include "dc_matrix/integer_set.h"
#include "dc_matrix/region.h"

namespace sf95c::dc {

/// Whether the subscripts alone show that two iterations share no element: the references pick different
/// fields, or have the counter, and nothing else that changes, as the same subscript.
bool have_own_elements(const Reference& a, const Reference& b, const ir::Expr& counter,
                       const ir::Changes& changes);

/// Of two elements at one time, by their names and subscripts. Nothing if they may or may not be the same.
std::optional<bool> are_same(const ir::Expr& a, const ir::Expr& b, const ir::Program& program);

/// Whether instances of two references of one region can touch the same element.
///
/// Each reference's instances are an integer set, bounded by its loops, with an access relation. The answer
/// is exact for affine bounds and subscripts, in which any expression that does not change counts as a
/// symbol. A bound or a subscript of another kind constrains nothing, and IFs are ignored, so "false" is
/// always a proof.
class Dependences {
 public:
  Dependences(const ir::Program& program, const Region& region, Solver& solver)
      : program_(program), region_changes_(program, region.statements), solver_(solver) {}

  /// By their names and their constant subscripts alone, which is quick.
  bool may_overlap(const Reference& a, const Reference& b) const;

  /// Unless this holds, no references to the two meet, even as whole arrays.
  bool may_share_bytes(ir::VariableId one, ir::VariableId other) const;

  /// At any two times in one run of the region.
  bool anywhere(const Reference& a, const Reference& b);

  /// In one run of some neighbouring statements, which hold both.
  bool in_one_run(ir::Statements statements, const Reference& a, const Reference& b);

  /// In one run of `loop`, which is around both: `earlier` in an earlier iteration than `later`.
  bool carried_by(const ir::Stmt& loop, const Reference& earlier, const Reference& later);

  /// The same, whatever a directive promises. That is about the elements that the source touches, and a
  /// transfer also moves those that an IF skips.
  bool may_be_carried_by(const ir::Stmt& loop, const Reference& earlier, const Reference& later);

  /// In the same iteration of `loop`.
  bool within_iteration(const ir::Stmt& loop, const Reference& a, const Reference& b);

  const ir::Changes& changes_in(const ir::Stmt& loop);
  const ir::Changes& changes_in(ir::Statements statements);

  Solver& solver() { return solver_; }

 private:
  enum class Order { any, same, counter_rises, counter_falls };
  struct Scope {
    const ir::Changes& changes;
    std::size_t depth = 0;  ///< The loops of a nest that are around it.
  };

  Scope scope_of(const ir::Stmt& loop, const Reference& inside);
  bool may_meet(Scope run, Order order, const Reference& a, const Reference& b);

  const ir::Program& program_;
  ir::Changes region_changes_;
  Solver& solver_;
  std::map<std::pair<const ir::Stmt*, std::size_t>, ir::Changes> changes_;
};

}  // namespace sf95c::dc
