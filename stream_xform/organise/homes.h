#pragma once

#include "stream_xform/organise/groups.h"
#include "stream_xform/organise/rings.h"
#include "stream_xform/organise/slices.h"

namespace sf95c::xform {

/// Where the words of some references are while a kernel works on them.
struct Home {
  enum class Place { srf, ring, scratchpad, lrf, argument };

  ir::Expr element;
  Place place = Place::srf;
  bool is_loaded = false;
  bool is_stored = false;
  int references = 1;
};

/// One for each group, one for each slice, and then those of the other references. The lowering moves some
/// from the SRF to the scratchpad.
std::vector<Home> homes_of(const MappedNest& nest, const Groups& groups, const std::vector<Slice>& slices);

/// One for each field of a hull.
std::vector<Home> homes_of(const MappedNest& nest, const Rings& rings);

/// For a schedule whose homes show that it cannot pay, or would take long to schedule in vain.
std::optional<Obstacle> why_not_worth_lowering(const dc::Schedule& schedule, const Groups& groups,
                                               const std::vector<Slice>& slices, const Machine& machine);

}  // namespace sf95c::xform
