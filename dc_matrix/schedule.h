// A schedule says which columns of the matrix run together, in which order of iterations, and which part of
// the machine runs each loop. It is a plain value: transformations edit it, `check` judges it, and one
// lowering turns it into kernels and transfers.
#pragma once

#include "dc_matrix/matrix.h"

namespace sf95c::dc {

constexpr int no_loop = -1;

/// A use of one of the parts.
struct Site {
  int part = 0;
  int use = 0;

  auto operator<=>(const Site&) const = default;
};

/// A load takes what an earlier part computes for its store, `distance` iterations on.
struct Feed {
  Site from;
  Vector distance;
};

/// Of a use that does not run on from one row of collapsed loops to the next, and so takes its places from a
/// stream of indices. Its access matrix then tells only which subscripts move.
struct Lattice {
  std::vector<ir::Expr> paces;  ///< What each loop, as it was before the collapses, adds to the index.
  ir::Expr unit;                ///< The bytes from one index to the next.
  ir::Expr first;               ///< The index of the first iteration. The lowest is 0.
  ir::Expr limit;

  bool operator==(const Lattice&) const = default;
};

/// What an iteration does with one distinct element.
struct Use {
  enum class Kind {
    plain,    ///< It is loaded before the iteration, and stored after.
    scanned,  ///< It takes what some store had `delay` iterations before, which a scan passes on.
    updated,  ///< Read and written through an index that may repeat, by a kernel that keeps the order.
    fixed,    ///< A scalar, or an element that no loop moves. It is an argument, or lives in a register.
    ordered,  ///< The same, and its value depends on the order of the iterations.
  };

  ir::Expr element;
  Kind kind = Kind::plain;
  bool loads = false;
  bool stores = false;
  bool is_indexed = false;  ///< It is gathered or scattered.
  int first_write = -1;     ///< Positions in the order of the statements.
  int last_read = -1;
  Access access;  ///< Over the schedule's loops; only of those that move.
  std::optional<Feed> feed;
  std::optional<Lattice> lattice;
  int delay = 0;
  ir::Expr first_place;  ///< Of a scatter that packs its words: the subscript of the first.
  int ring = -1;         ///< In a schedule with lags: the ring that is its home.

  bool is_fixed() const { return kind >= Kind::fixed; }
};

/// A column, with whatever loops stand inside it. Its loops are perfectly nested.
struct Part {
  Nest loops;
  Coefficients transform;        ///< Their counters = transform * the schedule's iteration + origin.
  std::vector<ir::Expr> origin;  ///< As i64, like the next.
  std::vector<ir::Expr> trips;   ///< Along each loop of the schedule.
  std::vector<Use> uses;
  ir::Expr run_time_step;  ///< Of a single loop, if it is no constant. `transform` then has 1.
};

/// Two uses that touch the same elements, of which one is a store.
struct Dependence {
  enum class Kind {
    flow,    ///< The store must come before the load.
    anti,    ///< The load must come first.
    either,  ///< Of a red-black sweep: the store puts back what the load finds, so either may come first.
    output,  ///< Both are stores.
    repeat,  ///< One store, which some loops do not move.
    feed,    ///< A flow from an earlier part, which computes the value again in each strip that needs it.
    order,   ///< One use, which needs the iterations in the order of the source.
  };

  Kind kind = Kind::flow;
  Site store;
  Site other;
  std::optional<Vector>
      distance;            ///< From the iteration that must come first to the other, if it is constant.
  bool is_tested = false;  ///< It would be a flow, but for a test when the loop starts.
};

/// Who runs the iterations of a loop. Most loops are split among several of these.
enum class Role {
  host,     ///< The host, one at a time.
  strip,    ///< The host, a strip at a time.
  serial,   ///< A loop in the kernel.
  jam,      ///< Copies of the body, interleaved.
  cluster,  ///< One for each cluster.
};

struct Level {
  int loop = 0;
  Role role = Role::host;
  int copies = 1;  ///< Of a jam; or the steps that the host takes in one strip.
};

/// How the words of the streams are dealt to the clusters.
enum class Layout {
  unshared,    ///< Each reference has a stream of its own.
  shared,      ///< Neighbouring references share one, and the address generators deal it.
  woven,       ///< The same, but records come word by word, and swizzles take them apart.
  transposed,  ///< The same, but rows along the serial loop come whole, and turn in the scratchpad.
};

/// Two loops that have become one: the `inner`, which counts on through the iterations of the `outer`.
struct Collapse {
  int inner = 0;
  int outer = 0;
  ir::Expr inner_trips;
  std::int64_t likely_trips = 0;  ///< Of all the loops that lattices span, since their arrays no longer tell.
};

/// Where the rows' homes are rings in the SRF, each part runs behind the loads, along the outermost loop of
/// the grid. The loops of such a schedule count the steps of a time loop, and then the grid's slices, rows
/// and points.
struct Lags {
  std::int64_t step = 0;  ///< The slices by which each step runs behind the one before.
  std::vector<std::int64_t> parts;
  std::map<Site, std::int64_t> shifts;  ///< How far back in its ring each store puts a slice.
};

struct Schedule {
  ir::Statements statements;  ///< That it replaces.
  Nest host_loops;            ///< Those of the region around them.
  std::vector<Part> parts;
  std::vector<ir::Expr> trips;  ///< Of its loops; a part may have a few more. A collapsed loop has 1.
  std::vector<Collapse> collapses;
  std::vector<Dependence> dependences;

  /// Outermost first. Loops inside a part come after them all, and are serial.
  std::vector<Level> levels;
  int skew =
      0;  ///< Each iteration across the clusters runs so many of the serial loop behind the one before.
  std::optional<Lags> lags;
  Layout layout = Layout::shared;
  bool cuts_between_parts = false;  ///< Each part keeps a kernel of its own.

  int depth() const { return static_cast<int>(trips.size()); }
  const Use& use(Site site) const { return parts[site.part].uses[site.use]; }
  Use& use(Site site) { return parts[site.part].uses[site.use]; }
  std::vector<Site> sites() const;

  bool has_lattices() const;
  std::vector<int> loops_with(Role role) const;
  bool has(int loop, Role role) const;

  /// How many host and strip levels stand outside the loop's own; 0 in a schedule with lags.
  int axis_of(int loop) const;

  /// The loop across the clusters.
  int across() const { return levels.back().loop; }
  /// The serial loop that is not also across the clusters or jammed, or `no_loop`.
  int along() const;
  /// The jammed loop that is not across the clusters, or `no_loop`.
  int jammed() const;
  /// The jam of the loop; 1 if it has none.
  int copies_of(int loop) const;
  /// Whether the innermost loop of the kernel goes through rounds of the clusters.
  bool runs_rounds() const;

  /// Whether the strips leave the iterations across the clusters that fill no tile to another schedule.
  bool takes_whole_tiles() const { return !runs_rounds() && skew == 0 && copies_of(across()) > 1; }

  /// The first of the host loops' distances that is not zero; 0 if all are.
  std::int64_t on_host(const Vector& distance) const;

  /// Whether the strips, the rounds and the clusters follow each other as the source's iterations do, with
  /// no cluster running an iteration that the source does not have.
  bool is_in_source_order() const;
};

/// Those of the region around a part, and then its own.
Nest nest_of(const Part& part, const Schedule& schedule);

/// The loops as the source has them, which have a constant step, or else are only one. It has no uses yet.
Part part_of(const Nest& loops);

/// Sets the access matrix of each use that moves, from its cell.
void place_uses(Part& part, const Nest& host_loops, Matrix& matrix);

/// Takes the part's iterations in another order: old iteration = change * new iteration + shift.
void transform(Part& part, const Coefficients& change, const std::vector<ir::Expr>& shift);

}  // namespace sf95c::dc
