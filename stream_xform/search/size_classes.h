#pragma once

// The sizes for which a region gets versions of its own, if only the run knows its extents.

#include "backend/plan/plan.h"
#include "backend/time_model/model.h"
#include "dc_matrix/region.h"

namespace sf95c::xform {

/// Each size is a value for all the region's unknown integers.
class SizeClasses {
 public:
  SizeClasses(const dc::Region& region, plan::Model& model);

  /// Whether its loops use their data many times, and the size decides how much of that fits in the SRF.
  bool are_needed() const;

  /// The largest size at which those data take at most this share of the SRF.
  std::int64_t size_at(double share) const;

  /// Forgets the arrays that a plan of the region does not move.
  void keep_arrays_of(const plan::Region& plan);

 private:
  double words_at(std::int64_t size) const;

  const dc::Region& region_;
  const ir::Program& program_;
  const Machine& machine_;
  plan::History& history_;
  std::vector<const dc::Reference*> repeated_;  ///< Those that some loop around them does not move.
};

}  // namespace sf95c::xform
