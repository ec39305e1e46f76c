#include "backend/plan/footprint.h"

#include <algorithm>

namespace sf95c::plan {
namespace {

/// A larger share would shorten every strip; a smaller one would cut microcode into pieces that each pay the
/// memory's latency.
constexpr int staging_share = 64;

}  // namespace

std::optional<std::int64_t> evaluate(const ir::Expr& expr, const StripLoop& loop,
                                     const std::vector<std::int64_t>& lengths) {
  if (expr.kind() != ir::Expr::Kind::operation) {
    for (std::size_t level = 0; level < lengths.size(); ++level) {
      const Axis& axis = loop.axes[level];
      if (expr.is_read() &&
          (expr.variable() == axis.length.variable() || expr.variable() == axis.full.variable()))
        return lengths[level];
    }
    return expr.integer();
  }
  std::array<isa::Bits, 3> operands = {};
  for (std::size_t i = 0; i < expr.operands().size(); ++i) {
    const std::optional<std::int64_t> operand = evaluate(expr.operands()[i], loop, lengths);
    if (!operand) return std::nullopt;
    operands.at(i) = *operand;
  }
  return isa::evaluate(expr.op(), expr.operation_type(), operands[0], operands[1], operands[2]);
}

std::int64_t whole_blocks(std::int64_t words, const Machine& machine) {
  return (words + machine.block_words() - 1) / machine.block_words() * machine.block_words();
}

std::int64_t buffer_words(const Buffer& buffer, const StripLoop& loop, const Machine& machine) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(loop.axes.size());
  for (const Axis& axis : loop.axes) sizes.push_back(axis.size);
  return whole_blocks(evaluate(buffer.words, loop, sizes).value(), machine);
}

std::int64_t srf_words(const StripLoop& loop, const Machine& machine) {
  std::int64_t words = 0;
  for (const Buffer& buffer : loop.buffers) words += buffer.depth * buffer_words(buffer, loop, machine);
  return words;
}

std::int64_t staging_words(const Machine& machine) {
  const std::int64_t blocks = machine.srf_words() / machine.block_words();
  return std::max<std::int64_t>(blocks / staging_share, 1) * machine.block_words();
}

std::int64_t stream_capacity(const Machine& machine) {
  return machine.srf_words() / machine.block_words() * machine.block_words() - staging_words(machine);
}

std::int64_t strip_points(const StripLoop& loop) {
  std::int64_t points = 1;
  for (const Axis& axis : loop.axes) points *= axis.is_parallel ? axis.size : 1;
  if (!loop.time_tile) return points;
  for (const std::int64_t size : loop.time_tile->shape) points *= size;
  return points;
}

bool has_single_buffers(const StripLoop& loop) {
  const auto is_single = [&](const Transfer* each) {
    const Buffer& buffer = loop.buffers[each->data.buffer];
    return buffer.depth == 1 && !buffer.in_resident;
  };
  const std::vector<const Transfer*> transfers = loop.transfers();
  return loop.limited_by != SizeLimit::extent && !loop.time_tile && !transfers.empty() &&
         std::ranges::all_of(transfers, is_single);
}

bool is_sized_by_host(const StripLoop& loop) {
  return std::ranges::any_of(loop.axes,
                             [](const Axis& axis) { return static_cast<bool>(axis.run_time_size); });
}

}  // namespace sf95c::plan
