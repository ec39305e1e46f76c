#pragma once

// The optimisations, by the names that --disable takes.

#include <bitset>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace sf95c::xform {

enum class Pass {
  inlining,
  shapes,
  cloning,
  versions,
  blocking,
  distribution,
  expansion,
  reordering,
  fusion,
  contraction,
  splitting,
  unroll,
  triangles,
  interchange,
  collapsing,
  tiling,
  time_tiling,
  wavefronts,
  hoisting,
  scalars,
  division,
  functions,
  sharing,
  swizzle,
  packing,
  scratchpad,
  placement,
  planes,
  overlap,
  kernel_reorder,
  whole_stream_reuse,
  long_stream_reuse,
  partial_reuse,
  scans,
  conditional_streams,
  indexed_updates,
  searches,
  flatten,
};

struct PassName {
  std::string_view name;
  std::string_view family;
  std::string_view effect;
};

/// In the order of `Pass`.
std::span<const PassName> pass_names();

/// What --disable takes: the passes, their families, and "none".
std::vector<std::string_view> names_to_disable();

/// Those that are on. At first, all are.
class Passes {
 public:
  bool has(Pass pass) const { return !off_[static_cast<std::size_t>(pass)]; }

  static Passes none() {
    Passes passes;
    passes.off_.set();
    return passes;
  }

  /// Those of them that are on.
  Passes within(std::initializer_list<Pass> chosen) const {
    Passes passes = none();
    for (const Pass pass : chosen) passes.off_.set(static_cast<std::size_t>(pass), !has(pass));
    return passes;
  }

  /// Takes one of `names_to_disable`.
  void disable(std::string_view name);

 private:
  std::bitset<64> off_;
};

}  // namespace sf95c::xform
