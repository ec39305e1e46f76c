// One iteration of a loop as a function: from what it loads to what it stores.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "backend/plan/recipe.h"
#include "core/ir/program.h"
#include "dc_matrix/obstacle.h"
#include "dc_matrix/region.h"
#include "dc_matrix/schedule.h"
#include "stream_xform/body/dataflow.h"
#include "stream_xform/body/fold.h"

namespace sf95c::xform {

using dc::Obstacle;
using dc::Result;

/// Empty if nothing is in the way.
using Refusal = std::optional<Obstacle>;

/// One distinct array reference that moves with the loop.
struct BodyAccess {
  /// The subscripts that are linear in the counter stand in closed form; the others as in the source.
  ir::Expr element;
  std::vector<NodeId> subscripts;

  NodeId loaded = no_node;
  NodeId stored = no_node;
  std::vector<NodeId> more_fields;  ///< Those that follow `stored` in its record.
  int first_write = -1;             ///< Positions in the order of the body.
  int last_read = -1;

  // Of an indexed access: the element is number `index`, below `index_limit`, counted from address `base`.
  NodeId index = no_node;
  std::vector<NodeId> more_indices;  ///< Of the gathers that share its streams, as further fields.
  ir::Expr base;
  ir::Expr index_limit;
  ir::Expr is_dense;       ///< Whether the access can reach every one of those elements.
  NodeId guard = no_node;  ///< If only some iterations make it: whether this one does.
  /// Of a gather that an inner loop repeats: how often in one iteration of the body, and the most that can
  /// be.
  ir::Expr repeats = ir::wide(1);
  std::int64_t most_repeats = 1;

  /// How its words get to the clusters and back.
  enum class Way {
    transfer,
    carried,     ///< It loads what an earlier iteration stored, which a scan passes on.
    packed,      ///< A scatter to consecutive elements, whose indices need no condition.
    added,       ///< The memory adds `stored` to the element.
    picked,      ///< It moves nothing itself. Its index tells where a slice starts.
    scratchpad,  ///< All those elements are loaded, and looked up there.
    window,      ///< Likewise, those that the strip can reach. Its subscript is a linear one, shifted right.
    in_srf,      ///< They are all loaded, and looked up as an indexed stream.
    // Updates, which have a kernel of their own. See update_kernel.h.
    private_tables,
    shared_table,
    marked,
  };
  Way way = Way::transfer;
  bool is_conditional = false;  ///< Only the iterations that pass the guard have words in its streams.
  int delay = 0;                ///< Of one that is carried.
  ir::Expr first_place;         ///< Of one that is packed into a vector: the subscript of its first word.

  /// What an update makes `stored` from, besides `loaded`.
  std::vector<NodeId> inputs;
  Fold fold;                     ///< Of one in private tables, or that is added.
  std::int64_t table_words = 0;  ///< Set aside for its table.

  bool is_update() const { return way >= Way::private_tables; }
  bool is_indexed() const { return index != no_node; }
};

/// A scalar that the body assigns, or an array element that it assigns and that does not move.
struct Scalar {
  ir::Expr home;
  NodeId initial = no_node;  ///< A `carried` node.
  NodeId final = no_node;
  bool is_needed = false;  ///< Whatever follows the loop's last iteration.
  /// Of one that the source does not have: what it holds when the iteration with this counter starts the
  /// strips.
  ir::Expr start;

  /// The terms that loops inside the body give it. `final` leaves them out.
  std::vector<std::pair<NodeId, Fold>> accumulations;
};

/// What the iterations make of a scalar that is needed after the loop.
struct Reduction {
  ir::Expr home;
  ir::Op op = ir::Op::copy;  ///< home = home op value; or for `copy`, if (condition) home = value.
  NodeId value = no_node;
  NodeId condition = no_node;
  bool initial_nan_wins =
      false;                 ///< As in `if (x > top) top = x`, which `max` matches only if top is a number.
  bool is_scanned = false;   ///< `value` is its scan, which leaves the outcome itself.
  bool keeps_order = false;  ///< It rounds, and the clusters take its terms one by one, as the source does.
  bool regroups = false;     ///< As in `Fold`, like the next.
  bool may_overflow = false;

  /// Of a sum that may overflow, in a nest whose strips leave the source's order: a scalar that takes the
  /// scaled total from strip to strip. See scaled_sums.h.
  ir::Expr scaled_home;
  /// The scalar of the source that gets `home` afterwards. Only the last iteration then has a term, so that
  /// the others may run in any order.
  ir::Expr last_of;
  /// Of a time tile, in which many steps are under way at once. The total then goes from call to call in a
  /// stream, and has no register. Either all reductions of a nest have this, or none.
  std::optional<ir::VariableId> log;
};

/// Scalars whose next values depend on each other in a way that no fold describes. Every cluster takes them
/// through the iterations of all, in order, and keeps what its own starts with.
struct ScalarChain {
  std::vector<int> scalars;
  std::vector<NodeId> nodes;   ///< From their `initial` to their `final`, each after its operands.
  std::vector<NodeId> inputs;  ///< The other operands of those.
};

/// The clusters never trap. A scalar of the body tells the host afterwards whether the program has a fault.
struct Watch {
  ir::Expr home;  ///< Starts at 0.
  ir::Expr has_failed;
  ir::Location location;
  std::string message;
};

/// A loop inside the body. Every cluster runs it in order, and all as often.
struct InnerLoop {
  const ir::Stmt* source = nullptr;
  int scope = whole_body;  ///< That it stands in.
  ir::Expr trips;
  NodeId counter = no_node;
  // Recurrences of a loop with an exit. Once either is false, the cluster's further iterations do nothing.
  NodeId mask = no_node;     ///< The exit has not been taken.
  NodeId goes_on = no_node;  ///< Nor has a fault occurred. Absent if the kernel must run to the bound.
  std::vector<NodeId> recurrences;
  std::vector<NodeId> effects;  ///< In their order.

  /// Its trips, but negative where its bounds are the wrong way round.
  ir::Expr span() const { return dc::part_of({source}).trips.front(); }
};

/// A reference to a slice: the part of an array that one iteration walks in its inner loops.
struct Element {
  ir::Expr element;  ///< As `BodyAccess::element`.
  std::vector<NodeId> subscripts;
  /// The access whose index picks the slice, if data decide that. The subscripts that it stands for are then
  /// those of its `base`.
  std::optional<int> pick;
  bool is_certain = false;  ///< Of a write: no condition guards it.
  // Once the slices are laid out: it is word `word` of that one, plus the node's first operand unless it has
  // none but the value that it writes.
  int slice = -1;
  std::int64_t word = 0;
  /// Where only the run knows the slice's size: the words from this one to the end, if that is a constant.
  std::optional<std::int64_t> from_end;

  std::int64_t word_among(std::int64_t words) const { return from_end ? words - *from_end : word; }
};

struct LoopBody {
  Dataflow flow;
  std::vector<BodyAccess> accesses;
  std::vector<Scalar> scalars;
  std::vector<ir::Expr> fixed_reads;  ///< The scalars and elements that invariants are made of.
  std::vector<Reduction> reductions;
  std::vector<ScalarChain> chains;
  std::vector<ir::Assign> last_values;  ///< The same in every iteration, so the host assigns them afterwards.
  std::vector<plan::Approximation> approximations;
  std::vector<Watch> watches;
  std::vector<ir::Expr> conditions;  ///< Unless they hold, the host runs the loop.
  std::vector<std::string> notes;    ///< For the remark.
  // Of a loop that may end early.
  NodeId exit = no_node;     ///< Whether it may do so in this iteration, which is then the host's.
  NodeId goes_on = no_node;  ///< Whether neither this iteration nor an earlier one of the strip is such.
  int table_words = 0;       ///< Of the scratchpad, from its first.

  std::vector<InnerLoop> loops;  ///< Each before those inside it.
  std::vector<Element> elements;
  std::vector<NodeId> effects;        ///< Those outside the inner loops, in their order.
  std::set<ir::VariableId> privates;  ///< Arrays that carry no value from one iteration to another, or out.

  std::optional<Obstacle> obstacle;  ///< The first. If there is one, the rest means nothing.

  void refuse(Obstacle cause) {
    if (!obstacle) obstacle = std::move(cause);
  }

  /// It has only strided streams and reductions, so its iterations can be taken in any company.
  bool is_regular() const;

  /// The outermost inner loop that a scope lies in.
  int outermost(int scope) const;
  /// The loops around a scope, outermost first.
  dc::Nest loops_around(int scope) const;

  /// For each node, whether something that the loop leaves behind is computed from it.
  std::vector<bool> live_nodes() const;
};

}  // namespace sf95c::xform
