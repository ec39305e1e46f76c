#pragma once

// How the loops of a nest are given to the host, the strips and the clusters.

#include "stream_xform/fine/nest.h"

namespace sf95c::xform {

constexpr int no_loop = -1;

/// The loops that have no role here run on the host, outside all strips, in the order of the source.
struct Mapping {
  enum class Shape {
    rows,           ///< A kernel runs `across` over the clusters, once for each iteration of `along`.
    register_tile,  ///< A kernel runs `along` in order, for a few rounds of `across` and iterations of
                    ///< `jammed` at once.
    wavefront,      ///< The same without `jammed`, each iteration of `across` running behind the one before.
  };
  Shape shape = Shape::rows;
  int across = 0;
  int along = no_loop;
  int jammed = no_loop;
  bool weaves = false;  ///< One row, whose records are dealt word by word, and taken apart by swizzles.
  int rounds = 1;       ///< Of a register tile or a wavefront.
  int skew = 0;         ///< Of a wavefront: by how many iterations of `along` it does.
  int jam = 8;  ///< The most iterations of `jammed`; each takes a broadcast and a row of accumulators.
  int swept = no_loop;  ///< `across` or `jammed`, if one kernel call takes many register tiles along it.
  bool turns = false;   ///< What lies along `along` is moved in whole rows, and transposed in the scratchpad.
  std::vector<int> order;  ///< The loops that have a role, as their strips are nested, outermost first.

  /// All loops, as the axes of the strips are nested.
  std::vector<int> axis_order(int depth) const;

  bool is_host(int loop) const { return loop != across && loop != along && loop != jammed; }

  /// The first of the host loops' distances that is not zero; 0 if all are.
  std::int64_t on_host(const Vector& distance) const;
};

/// The furthest that a register tile passes a value along its loop.
constexpr int longest_delay = 8;

/// Those that respect the nest's dependences, and that the passes allow. Their transfers may yet be
/// impossible.
std::vector<Mapping> legal_mappings(const Nest& nest, Passes passes);

}  // namespace sf95c::xform
