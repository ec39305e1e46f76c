// Loops of the source as a schedule that runs them in their order, which the transformations then edit.
#pragma once

#include <memory>

#include "dc_matrix/legality.h"
#include "stream_xform/body/reductions.h"
#include "stream_xform/context.h"

namespace sf95c::xform {

using dc::no_loop;
using dc::Role;
using dc::Site;
using dc::Vector;

namespace stencil {
struct Grid;
}

/// What one part of a schedule computes. Its accesses are the part's first uses.
struct Member {
  std::shared_ptr<const LoopBody> body;
  std::vector<bool> live;  ///< For each node.
};

struct MappedNest {
  /// How the loops of its parts relate to the source's.
  enum class Form {
    source,
    rectangle,    ///< They run over the hull of bounds that move.
    edge,         ///< The last has one iteration, and had best run across the clusters.
    unrolled,     ///< The loops that were inside them are unrolled.
    inner_loops,  ///< Further loops stand inside them.
    inner_loop,   ///< The loops inside them are fused into one.
    inner_nests,  ///< The outer ones are common to all parts.
    hull,         ///< They are the axes of a grid, and the steps of a time loop around it.
  };

  /// Which iterations the strips take.
  enum class Share {
    all,       ///< All, if `condition` holds, and else none.
    in_range,  ///< Of a single loop, those in which every stream is within its array.
  };

  dc::Schedule schedule;
  std::vector<Member> members;                ///< By part.
  std::shared_ptr<const stencil::Grid> grid;  ///< Of a hull.
  Form form = Form::source;
  Share share = Share::all;
  std::vector<ir::Expr> tests;  ///< That rule out dependences, or that the bodies ask for.

  /// Those tests; and that every loop runs, no reference is out of bounds, and no invariant faults.
  ir::Expr condition;
  bool has_tables_of_unknown_size = false;
  ir::Expr tables_fit;  ///< Whether those are small, if the band has assumed so. It is among the tests.

  const LoopBody& body(int part = 0) const { return *members[part].body; }
  const BodyAccess& access(Site site) const { return body(site.part).accesses[site.use]; }

  /// Whether each cluster takes whole iterations of loops that have further loops inside.
  bool has_all_inside() const {
    return form == Form::unrolled || form == Form::inner_loops || form == Form::inner_loop;
  }

  /// Whether the part leaves anything behind, and so must run exactly its own iterations.
  bool is_root(int part) const;
};

/// Perfectly nested loops, and the statements of the source that they stand for.
struct Band {
  ir::Statements source;
  dc::Nest host_loops;
  dc::Nest loops;
  MappedNest::Form form = MappedNest::Form::source;
  std::set<ir::VariableId> privates;  ///< The arrays that are private to their iterations.
  int common_loops = 0;               ///< If not all: the first so many have those iterations.
  bool assumes_small_tables = false;
  MappedNest::Share share = MappedNest::Share::all;
  dc::Overlaps overlaps = dc::Overlaps::of_parts;
  IsNeededAfter is_needed_after;  ///< For a loop that is not in the program; else liveness says.
};

/// A nest of one part, with its dependences. Its `condition` is 0 if only a share in range will do.
Result<MappedNest> analyse_nest(const Band& band, dc::Matrix& matrix, Context& context);

/// A count, where the host loops are a third of the way from where it is largest.
ir::Expr in_typical_iteration(ir::Expr count, const dc::Nest& host_loops);

/// The most iterations of a DO for which the arrays that it walks have room.
std::int64_t room_for_trips(const ir::Stmt& loop, const ir::Program& program);

/// For the time model, in that iteration. A loop is taken to have no more iterations than the arrays that it
/// walks have room for.
std::int64_t likely_trips(const dc::Schedule& schedule, int loop, Context& context);
double likely_trips(const ir::Stmt& loop, const dc::Nest& host_loops, dc::Matrix& matrix, Context& context);

}  // namespace sf95c::xform
