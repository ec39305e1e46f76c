#pragma once

// Weighs the mappings of a nest by the time model.

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform {

/// A nest as strip loops, with their sizes.
struct Choice {
  Nest nest;
  Mapping mapping;
  std::vector<plan::StripLoop> loops;
  ir::Expr condition;
  double cycles = 0;
  int registers_used = 0;
  int scratchpad_words = 0;
};

class Chooser {
 public:
  Chooser(Context& context, bool runs_once) : context_(context), runs_once_(runs_once) {}

  /// A sketch of each mapping that can be made, the fastest first. Throws an `Obstacle` if a directive does
  /// not fit.
  std::vector<Choice> sketch(const Nest& nest);

  /// Schedules the sketches in turn, for as long as the next might be faster than the best so far.
  std::optional<Choice> schedule(const std::vector<Choice>& sketches);

  /// What stood in the way of the first of the deepest mappings that have been given up since `sketch` began.
  const std::string& obstacle() const { return obstacle_; }

 private:
  std::optional<Choice> attempt(const Nest& nest, const Mapping& mapping, Effort effort);
  /// How many of the iterations across the clusters one strip loop takes.
  using Share = std::function<std::int64_t(std::int64_t)>;

  double likely_cycles(const plan::StripLoop& loop, const Share& share) const;
  void add_piece(Choice& choice, Tiled piece, const Share& share, bool is_certain) const;
  void obey(const Nest& nest, const Mapping& mapping, plan::StripLoop& loop) const;

  Context& context_;
  bool runs_once_;
  Swizzles swizzles_;
  Demands demands_;
  std::vector<std::vector<std::int64_t>> samples_;  ///< Extents at which the present attempt is priced.  ///<
                                                    ///< On the nest of the present attempt.
  std::string obstacle_;
  std::ptrdiff_t obstacle_depth_ = 0;  ///< The loops that its mapping had in a strip.
  int next_register_ = 0;
};

}  // namespace sf95c::xform
