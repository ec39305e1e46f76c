#pragma once

#include "dc_matrix/region.h"
#include "stream_xform/context.h"
#include "stream_xform/search/size_classes.h"

namespace sf95c::xform {

/// What stays in the SRF, and in what strips, depends on the sizes. If only the run knows them, a region is
/// planned for each of a few classes of small sizes, and then for any size.
class Versions {
 public:
  Versions(const dc::Region& region, Context& context);

  /// Sets the context's assumptions for the next class. False if there is none; it then assumes nothing.
  bool assume_next_class();

  /// The plan that was made under those assumptions.
  void add(plan::Region version);

  /// Gives the plan for any size its versions, and first of all the host's.
  plan::Region finish(plan::Region general);

 private:
  bool are_allowed() const;

  const dc::Region& region_;
  Context& context_;
  SizeClasses classes_;
  std::vector<double> shares_;  ///< Of the SRF, for the classes that are left; the next is last.
  std::int64_t least_ = 0;      ///< The size above which the next class starts.
  std::vector<plan::Region> versions_;
  std::vector<std::int64_t> sizes_;
  std::size_t kernels_ = 0;

  // As they were before the versions, whose remarks are dropped.
  ir::Diagnostics remarks_;
  bool has_warned_;
};

}  // namespace sf95c::xform
