#pragma once

// Which rows of an array a loop's transfers reach.

#include "kernel_reuse/image.h"

namespace sf95c::reuse {

/// The rows [begin, end).
struct Rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t size() const { return end - begin; }
  bool operator==(const Rows&) const = default;
};

inline Rows hull(Rows a, Rows b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// Over all runs of the loop, if the array's shape is constant.
std::optional<Rows> rows_reached(const plan::Transfer& transfer, const plan::StripLoop& loop,
                                 const ImageShape& layout, const ir::Program& program,
                                 xform::Assumptions& assumptions);

/// Whether one run of a store writes every word of those rows.
bool fills(const plan::Transfer& store, Rows rows, const ImageShape& layout, const ir::Program& program);

}  // namespace sf95c::reuse
