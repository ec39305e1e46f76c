#include "strip_mining/shapes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"

namespace sf95c::strips {
namespace {

using plan::Axis;

/// A kernel counts its iterations in an i32.
constexpr std::int64_t longest_strip = std::int64_t{1} << 30;

std::int64_t most_of(const Axis& axis) {
  return std::clamp<std::int64_t>(axis.extent.value_or(longest_strip), 1, std::min(axis.most, longest_strip));
}

/// The nearest legal size that is no shorter.
std::int64_t legal(std::int64_t size, const Axis& axis) {
  const std::int64_t least =
      axis.freedom == Axis::Freedom::whole ? axis.extent.value_or(axis.least) : axis.least;
  return std::min((std::max(size, least) + axis.unit - 1) / axis.unit * axis.unit, most_of(axis));
}

}  // namespace

Shapes::Shapes(plan::StripLoop& loop, std::int64_t room, const Machine& machine)
    : loop_(loop), room_(room), machine_(machine) {
  for (Axis& axis : loop.axes) {
    if (axis.freedom != Axis::Freedom::fixed) width = std::exchange(length, &axis);
    axis.run_time_size = {};
  }
}

/// Kernels run one at a time, so a second copy of what only they use would gain nothing. One that is updated
/// in place is busy from its load to its store, and takes a copy more.
void Shapes::set(Buffering buffering) {
  std::vector<int> transfers(loop_.buffers.size());
  for (const plan::Transfer* transfer : loop_.transfers()) {
    ++transfers[transfer->data.buffer];
    if (transfer->indices) transfers[transfer->indices->buffer] = 1;
  }
  for (std::size_t number = 0; number < transfers.size(); ++number) {
    plan::Buffer& buffer = loop_.buffers[number];
    const int depth = buffer.level < std::ssize(loop_.axes) ? buffering.hoisted : buffering.inner;
    const bool is_still = transfers[number] == 0 || (buffer.level == 0 && loop_.coverage);
    buffer.depth = std::max(is_still || depth == 1 ? 1 : depth + transfers[number] - 1, buffer.least_depth);
  }
}

bool Shapes::fits() const {
  return plan::srf_words(loop_, machine_) <= room_;
}

std::int64_t Shapes::longest_fit(Axis& axis) const {
  std::int64_t fitting = 0;
  std::int64_t too_many = (most_of(axis) + axis.unit - 1) / axis.unit + 1;
  for (std::int64_t units = too_many - 1; too_many - fitting > 1;
       units = std::min((fitting + too_many) / 2, fitting + room_ + 1)) {
    axis.size = std::min(units * axis.unit, most_of(axis));
    (fits() ? fitting : too_many) = units;
  }
  const std::int64_t size = std::min(fitting * axis.unit, most_of(axis));
  return size >= legal(1, axis) ? size : 0;
}

std::vector<std::int64_t> Shapes::widths(std::optional<std::int64_t> points) {
  if (width == nullptr) return {0};
  length->size = legal(1, *length);
  const std::int64_t widest = longest_fit(*width);
  if (widest == 0) return {};
  if (width->freedom == Axis::Freedom::whole) {
    const bool is_settled = width->extent || width->least > 1;
    return {std::min(legal(is_settled ? 1 : std::max(widest / 2, width->likely_extent), *width), widest)};
  }
  std::vector<std::int64_t> sizes;
  std::int64_t size =
      std::min(widest, legal(std::min(points.value_or(widest), 2 * width->likely_extent), *width));
  for (; size >= legal(1, *width) && sizes.size() < (points ? 1 : plan::thresholds::most_widths);
       size = size / 2 / width->unit * width->unit)
    sizes.push_back(balanced(size, *width));
  return sizes;
}

std::int64_t Shapes::length_for(double points) const {
  length->size = 1;
  const auto others = static_cast<double>(plan::strip_points(loop_) * length->unit);
  return legal(std::llround(std::min(points, 1.0 * longest_strip) / others) * length->unit, *length);
}

std::int64_t Shapes::balanced(std::int64_t size, const Axis& axis) {
  size = legal(size, axis);
  if (!axis.extent) return size;
  const std::int64_t extent = std::max<std::int64_t>(*axis.extent, 1);
  const std::int64_t strips = (extent + size - 1) / size;
  return legal((extent + strips - 1) / strips, axis);
}

ir::Expr Shapes::length_that_fills() const {
  if (width == nullptr || width->extent) return ir::integer(length->size, ir::Type::i64);
  ir::Expr size = ir::wide(std::min(length->most, longest_strip));
  std::vector<ir::Expr> seen;
  for (const plan::Buffer& buffer : loop_.buffers) {
    if (std::ranges::count(seen, buffer.words) > 0 || buffer.words.is_constant()) continue;
    const ir::Expr& words = seen.emplace_back(buffer.words);
    const auto with_rows = [&](int rows) {
      return ir::rewrite(words, [&](const ir::Expr& node) {
        return node == length->length  ? ir::integer(rows, node.type())
               : node == width->length ? width->full
                                       : node;
      });
    };
    const ir::Expr room = ir::integer(plan::buffer_words(buffer, loop_, machine_)) - with_rows(0);
    size = ir::combine(ir::Op::min, size, room / (with_rows(1) - with_rows(0)));
  }
  if (length->unit == 1) return size;
  const ir::Expr unit = ir::wide(length->unit);
  return ir::combine(ir::Op::max, size / unit * unit, ir::wide(length->size));
}

}  // namespace sf95c::strips
