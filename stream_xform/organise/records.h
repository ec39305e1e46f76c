// Packing: neighbouring elements that one iteration uses are the fields of one record, and share a stream.
#pragma once

#include "stream_xform/organise/groups.h"

namespace sf95c::xform {

/// In a wavefront, the leading subscripts that are constants pick a field of the point's record.
struct Field {
  dc::Access record;  ///< Of its first field.
  int number = 0;
  int count = 1;
};

class Records {
 public:
  Records(const dc::Schedule& schedule, const Context& context) : schedule_(schedule), context_(context) {}

  /// 1 unless the records of the access can be woven.
  int pace_of(const dc::Access& access) const;

  /// Anywhere else, an element is its own record.
  Field field_at(Site site) const;

  /// The stores to the record of that one, by field. Nothing if a field that has none might have one in
  /// another iteration, since it is stored as it was loaded.
  std::optional<std::map<int, Site>> stores_to_record(Site store) const;

  // Each widens the group's record and gives the load its field, if it can.
  bool joins_record(Group& group, Site load, Place& place) const;
  bool joins_weave(Group& group, Site load, Place& place) const;

  /// The strided stores. Those of one part to adjacent elements make a record, in the order of its fields.
  std::vector<std::vector<Site>> stored_records() const;

  /// For a kernel with windows: merges the groups that are fields of a record which one loop moves.
  void pack_windows(Groups& groups) const;

 private:
  bool packs() const;
  std::optional<int> field_of(const dc::Access& first, const dc::Access& other) const;
  std::int64_t widest_record(const dc::Access& access) const;
  bool is_next_field(const Group& record, const Group& next) const;

  const dc::Schedule& schedule_;
  const Context& context_;
};

/// The gathers from one array, or from the fields of its records, share a stream of indices and one of data.
void merge_gathers(LoopBody& body, const ir::Program& program);

}  // namespace sf95c::xform
