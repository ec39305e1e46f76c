// The transfers of one strip loop overlap in time, so a legal schedule still needs some to wait for others.
// The axes of a strip loop are the host and strip levels of its schedule.
#pragma once

#include "dc_matrix/schedule.h"

namespace sf95c::dc {

/// What one transfer moves in each strip.
struct Moved {
  ir::VariableId array = ir::no_variable;
  std::vector<Site> sites;
  int level = 0;  ///< The axes around it.
  bool is_store = false;
  bool is_indexed = false;
  bool may_stray = false;  ///< It may touch any element of its array.
  bool is_by_record = false;
  bool spans_other_components = false;  ///< Of records, than those that its references name.
};

/// One transfer must wait for the runs of another that were sent before it. Both are numbers in the list.
struct Hazard {
  int later = 0;
  int earlier = 0;
  std::optional<int> level;  ///< If given, only for those at other places along the first so many axes.
};

std::vector<Hazard> find_hazards(std::span<const Moved> transfers, const Schedule& schedule,
                                 const ir::Program& program);

/// Whether it joins one of the loads to one of the stores, through memory and at a constant distance.
bool relates(const Dependence& dependence, const std::vector<Site>& loads, const std::vector<Site>& stores);

}  // namespace sf95c::dc
