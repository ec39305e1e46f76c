#pragma once

// The sizes that a loop's strips may have.

#include <vector>

#include "backend/plan/plan.h"
#include "core/machine/machine.h"

namespace sf95c::strips {

/// How many copies the buffers of transfers have.
struct Buffering {
  int inner = 2;    ///< Those that every strip moves.
  int hoisted = 2;  ///< Those that stay through an inner axis.
};

/// Sets the sizes of one loop, within so many words of the SRF. At most two axes are open: the last is the
/// strip's length, and any other its width.
class Shapes {
 public:
  Shapes(plan::StripLoop& loop, std::int64_t room, const Machine& machine);

  plan::Axis* length = nullptr;
  plan::Axis* width = nullptr;

  void set(Buffering buffering);
  bool fits() const;

  /// The widths that are worth a try, the widest first; just 0 if there is no such axis. With `points`, the
  /// one that comes nearest to them.
  std::vector<std::int64_t> widths(std::optional<std::int64_t> points);

  /// With the other axes as they are. 0 if no legal size fits.
  std::int64_t longest_fit(plan::Axis& axis) const;

  /// The legal length that gives the nearest to so many grid points, whether or not it fits.
  std::int64_t length_for(double points) const;

  /// The shortest legal size that needs no more strips.
  static std::int64_t balanced(std::int64_t size, const plan::Axis& axis);

  /// As many rows as the buffers hold, of the width that the run turns out to have.
  ir::Expr length_that_fills() const;

 private:
  plan::StripLoop& loop_;
  std::int64_t room_;
  const Machine& machine_;
};

}  // namespace sf95c::strips
