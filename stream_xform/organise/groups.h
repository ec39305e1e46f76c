// Which references of a schedule share a buffer in the SRF, and which parts share a kernel.
#pragma once

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

/// Along each loop: from `low` iterations after a strip's first to `high` after its last.
struct Halo {
  Vector low;
  Vector high;

  bool operator==(const Halo&) const = default;
  std::int64_t width(int loop) const { return loop == no_loop ? 0 : high[loop] - low[loop]; }
};

/// References at constant distances from one of them, the anchor. In a strip they are one rectangle.
struct Group {
  Site anchor;
  dc::Access access;
  Halo halo;                 ///< In the anchor's iterations.
  std::vector<Site> loads;   ///< From memory.
  std::vector<Site> values;  ///< The stores whose values it takes, by field.
  std::set<int> unchanged;   ///< The fields that have none, in a wavefront.
  bool is_stored = false;    ///< If not, those only pass to a later stage.

  int first_field = 0;  ///< Of a record, in elements from the anchor's.
  int fields = 1;
  int pace = 1;                  ///< Elements from one iteration to the next, if the records are woven.
  bool has_sub_streams = false;  ///< Some kernel starts at a later row, so each row must start a block.

  /// In a wavefront, it is the row beside that of another group. It holds only the row that borders on the
  /// band, since the clusters have the others and pass them on.
  struct Border {
    int of = 0;
    int side = -1;  ///< The row before, with its new values; or 1, the row after.
    bool operator==(const Border&) const = default;
  };
  std::optional<Border> border;
  bool serves_the_row_before = false;  ///< Some group is its border on side 1.
};

/// Where a load lies in a group.
struct Place {
  int group = 0;
  Vector offset;
  int field = 0;  ///< From the anchor's.
};

/// Parts that run over the same iterations, as one body.
struct Stage {
  Halo halo;
  std::vector<int> parts;
};

struct Groups {
  std::vector<Group> groups;
  std::map<Site, Place>
      places;  ///< A load that has none is an argument, is indexed, or is fed within its stage.
  std::vector<Stage> stages;
};

/// A part whose values are needed at other iterations is a stage of its own, and computes its halo again in
/// each strip.
Result<Groups> find_groups(const MappedNest& nest, const Context& context);

/// Whether the loop walks the elements one after another in memory, as far as the compiler can tell. The
/// first stride of an assumed-shape array is not known, and is nearly always that of its elements.
bool is_contiguous(const dc::Access& access, int loop, const ir::Program& program);

}  // namespace sf95c::xform
