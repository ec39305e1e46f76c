#pragma once

// Perfect rectangular nests, as functions of their iteration numbers, which count from 0.

#include <optional>
#include <set>

#include "dc_matrix/dependence.h"
#include "stream_xform/body/loop_body.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

/// One number for each loop of a nest.
using Vector = std::vector<std::int64_t>;

struct Loop {
  ir::Expr counter;
  ir::Expr first;
  std::int64_t step = 1;
  ir::Expr trips;  ///< An i64, which the nest's condition holds to be at least 1.
};

/// subscripts = matrix * iteration + offsets
struct Form {
  ir::VariableId array = ir::no_variable;
  std::vector<Vector> matrix;
  std::vector<ir::Expr> offsets;

  bool moves_with(int loop) const;

  /// Each subscript moves with at most one loop, and each loop with at most one subscript.
  bool is_separable() const;

  /// All hold if it stays within its array in those loops. Each may be evaluated once those before it hold.
  std::vector<ir::Expr> tests_of_bounds(const std::vector<Loop>& loops, const ir::Program& program) const;

  /// The element at an iteration.
  ir::Expr element_at(const std::vector<ir::Expr>& iteration, const ir::Program& program) const;

  /// Bytes from one iteration of the loop to the next.
  ir::Expr stride(int loop, const ir::Program& program) const;
};

/// The d for which `other` at iteration k is the element that `base` is at k + d, if there is such a
/// constant.
std::optional<Vector> distance(const Form& base, const Form& other);

/// Whether some subscript that no loop moves differs, as for the time levels u(i,j,old) and u(i,j,new). A
/// nest that stores one of the two has this in its condition.
ir::Expr in_other_planes(const Form& a, const Form& b);

/// As `distance`, for a grid that is kept in one dimension, as in a(i + n*j). There may be several; this one
/// takes as much as it can along each of `loops` in turn.
std::optional<Vector> flat_distance(const Form& base, const Form& other, const std::vector<int>& loops);

/// An access of one of the members.
struct Site {
  int member = 0;
  int access = 0;
  auto operator<=>(const Site&) const = default;
};

/// A load takes what an earlier member would have stored, `distance` iterations on.
struct Feed {
  Site from;
  Vector distance;
};

/// One nest of the source.
struct Member {
  dc::Nest source;
  std::shared_ptr<const ir::Stmt> stand_in;  ///< Holds the loops of `source` that the program lacks.
  std::vector<Loop> loops;                   ///< In the order of the first member's.
  LoopBody body;
  std::vector<int> loop_of_counter;  ///< For each counter node.

  // For each access.
  std::vector<Form> forms;
  std::vector<std::optional<Feed>> feeds;
  std::vector<bool> is_kept;  ///< Its store goes to memory.

  std::vector<bool> live;  ///< For each node.

  bool loads(int access) const {
    return body.accesses[access].loaded != no_node && live[body.accesses[access].loaded];
  }

  /// Whether it leaves anything behind, and so must run exactly its own iterations.
  bool is_root() const { return !body.reductions.empty() || std::ranges::count(is_kept, true) > 0; }
};

/// Makes one of its loops run the other way.
void reverse(Member& member, int number);

/// A load and a store that touch the same elements.
struct Dependence {
  Site store;
  Site load;
  Vector distance;       ///< From the iteration that must come first to the other.
  bool is_flow = false;  ///< The store must come first.
};

/// One nest of the source, or several that are fused.
struct Nest {
  ir::Statements statements;
  dc::Nest host_loops;
  std::vector<Member> members;
  std::vector<Loop> loops;  ///< Those of a root.
  std::vector<Dependence> dependences;
  ir::Expr condition;  ///< Every loop runs, no reference is out of bounds, and no invariant faults.

  bool is_collapsed = false;
  bool is_edge = false;        ///< Its last loop has one iteration, and had best run across the clusters.
  bool is_kernel_set = false;  ///< Each member keeps a kernel of its own.

  int depth() const { return static_cast<int>(loops.size()); }
  const Access& access(Site site) const { return members[site.member].body.accesses[site.access]; }
  const Form& form(Site site) const { return members[site.member].forms[site.access]; }
  plan::Origin origin(Site site) const { return {access(site).element, members[site.member].source}; }
};

/// For the time model. The host loops are taken to be a third of the way from where it is longest, and a loop
/// to have no more iterations than the arrays that it walks have room for.
std::int64_t likely_trips(const Nest& nest, int loop, Context& context);

/// Throws an `Obstacle` unless the statement is such a nest, its references are affine, and its dependences
/// have constant distances.
Nest analyse_nest(const ir::Stmt& outermost, const dc::Nest& host_loops, Context& context,
                  dc::Solver& solver);

/// The same nest with one long loop in place of each two that walk contiguous memory; nothing if there are
/// none.
std::optional<Nest> collapse(Nest nest, const ir::Program& program);

}  // namespace sf95c::xform
