#pragma once

// A sum of some of the terms may overflow where the source's sums do not: of 3e38, -3e38, 3e38, ... one
// cluster gets only the positive ones. So a reordered sum is made twice, the second time of the terms times a
// power of two so small that no sum of them overflows. That one loses the smallest terms, and so serves only
// where the first is not finite.

#include <map>

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// Writes the steps of the second sum into a kernel.
class ScaledSums {
 public:
  ScaledSums(KernelWriter& kernel, ir::Type type) : kernel_(kernel), type_(type) {}

  Value scale(Steps& steps, Value value);

  /// A term that gathers several of the source's may itself overflow, so its parts are scaled.
  Value scale_term(Steps& steps, Value term, bool regroups);

  /// The plain total if it is finite, and else what the scaled one stands for.
  Value choose(Steps& steps, Value plain, Value scaled);

 private:
  KernelWriter& kernel_;
  ir::Type type_;
  std::map<Value, Value> scaled_parts_;
};

/// For the host, before a nest: its scaled total is not yet known.
ir::Assign forget_scaled_total(const Reduction& sum);

/// For the host, before each of the nest's strip loops: the first starts it, and the others go on from it.
ir::Assign start_scaled_total(const Reduction& sum);

}  // namespace sf95c::xform
