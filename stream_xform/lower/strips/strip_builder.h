// The strip loop of a schedule, while it is being made: its axes, and the buffers and transfers of
// rectangles.
#pragma once

#include "stream_xform/fine/nest.h"
#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// Elements at even distances in memory.
struct Run {
  ir::Expr count = ir::wide(1);
  ir::Expr stride = ir::wide(0);  ///< Bytes.
  std::int64_t typical_stride = 0;
  bool is_contiguous = true;
  ir::Expr most;  ///< For the size of a buffer, if `count` does not follow from the strip's sizes alone.
};

/// What one transfer moves, from the element of an access at the iteration `first`.
struct Rectangle {
  std::vector<ir::Expr> first;
  Run words;
  Run records;
  isa::Dealing dealing = isa::Dealing::by_word;
};

class StripBuilder {
 public:
  /// Its axes are those of the host and strip levels. A kernel with no loop over rounds fixes their sizes.
  /// A schedule with lags gets its axes from the layout of its rings.
  StripBuilder(const MappedNest& source, std::optional<plan::Coverage> coverage, Context& shared);

  const MappedNest& nest;
  const dc::Schedule& schedule;
  Context& context;
  const int clusters;

  plan::StripLoop loop;
  std::vector<ir::Expr> tests;  ///< That must hold at run time, beyond the nest's own condition.
  int scratchpad_words = 0;
  std::map<int, std::vector<Site>> sites;                      ///< Those that each transfer moves, by step.
  std::vector<std::pair<dc::Lattice, plan::Stream>> lattices;  ///< With the indices of a strip.
  std::optional<Obstacle> obstacle;                            ///< The first.

  void refuse(Obstacle cause) {
    if (!obstacle) obstacle = std::move(cause);
  }

  ir::Expr scalar(std::string name) const;  ///< A new i64.

  /// The host takes its iterations one at a time.
  plan::Axis& add_axis(const ir::Expr& begin, const ir::Expr& end);

  plan::Axis& axis(int number) { return loop.axes[levels_[number]]; }

  /// The iterations of a loop in the present strip; 1 for `no_loop`.
  ir::Expr length_of(int number) const;

  /// The first iteration of the present strip.
  std::vector<ir::Expr> origin() const;

  /// The level inside the last axis that moves the access, or inside all if nothing is hoisted.
  int level_of(const dc::Access& access) const;

  /// So many iterations of a loop.
  Run run_of(const dc::Access& access, int number, const ir::Expr& count) const;
  /// So many elements along the first subscript.
  Run adjacent(const dc::Access& access, const ir::Expr& count) const;

  /// The words from a stream's first to its last.
  ir::Expr words_of(const ir::Expr& record_words, const ir::Expr& records, isa::Dealing dealing) const;

  plan::Stream add_buffer(std::string name, const Rectangle& contents, int level);

  /// Lattices that differ only in their units share them.
  plan::Stream indices_of(const dc::Lattice& lattice);
  plan::Transfer transfer_of(const dc::Access& access, const Rectangle& rectangle, const plan::Stream& data);

  void add_transfer(plan::Transfer transfer, std::vector<Site> moved);

  /// The reference of the source that a stream is named after.
  std::string name_of(const ir::Expr& element) const;

 private:
  void add_axis(const dc::Level& level);
  void fix_tile();
  void skew_tile();

  std::vector<int> levels_;
};

}  // namespace sf95c::xform
