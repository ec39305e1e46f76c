#include "stream_xform/lower/kernel/kernel_loops.h"

#include <algorithm>
#include <limits>

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

void append(Steps& steps, Steps more) {
  std::ranges::move(more, std::back_inserter(steps));
}

Expr narrowed(const Expr& value) {
  return ir::convert(value, Type::i32);
}

}  // namespace

KernelLoops::KernelLoops(const KernelShape& whole, const std::vector<Reduction>& reductions,
                         const Machine& machine)
    : shape(whole),
      kernel(reductions, machine),
      frames(whole.serial.size() + 1),
      is_masked(whole.runs_rounds() && whole.rounds == 1) {}

/// From one cluster to the next; absent if all have the same.
Expr KernelLoops::step_across(int loop, const Expr& step) const {
  if (loop == shape.across) return step;
  const bool is_skewed = shape.skew > 0 && loop == shape.serial.back().loop;
  return is_skewed ? step * ir::integer(-shape.skew, step.type()) : Expr{};
}

/// The iterations of the source in one of the kernel's.
int KernelLoops::copies_along(int loop) const {
  return loop == shape.across ? shape.rounds * kernel.clusters : loop == shape.jammed ? shape.jam : 1;
}

/// That of the first copy.
Value KernelLoops::variable_of(int loop, const Expr& first, const Expr& step) {
  for (const Counter& each : counters_) {
    if (each.loop == loop && each.first == first && each.step == step) return each.value;
  }
  const Expr lane_step = step_across(loop, step);
  Value value = lane_step ? kernel.across_clusters(first, lane_step) : kernel.bring_in(first);
  for (int level = 1; level <= innermost(); ++level) {
    if (shape.serial[level - 1].loop != loop) continue;
    value = kernel.copy(frames[level - 1].head, value);
    kernel.advance(frames[level].advance, value, step * ir::integer(copies_along(loop), step.type()));
  }
  return counters_.emplace_back(Counter{loop, first, step, value}).value;
}

Value KernelLoops::counter(int loop, const Expr& first, const Expr& step, int copy) {
  if (loop < 0) return kernel.bring_in(first);
  const Expr own_step = ir::convert(step, first.type());
  const Value variable = variable_of(loop, first, own_step);
  const Expr lane_step = step_across(loop, own_step);
  const int ahead = lane_step              ? copy % shape.rounds * kernel.clusters
                    : loop == shape.jammed ? copy / shape.rounds
                                           : 0;
  if (ahead == 0) return kernel.copy(inside(), variable);
  const Expr distance = (lane_step ? lane_step : own_step) * ir::integer(ahead, first.type());
  return kernel.compute(inside(), Op::add, first.type(), {variable, kernel.bring_in(distance)});
}

Value KernelLoops::has_iteration(int copy) {
  if (is_masked || !shape.width) return isa::no_value;
  const Value number = counter(shape.across, ir::integer(0), ir::integer(1), copy);
  const Value has_row =
      kernel.compute(inside(), Op::less, Type::i32, {number, kernel.bring_in(narrowed(shape.width))});
  if (shape.skew == 0) return has_row;
  // The sign bit makes one comparison serve for both ends of the row.
  const Expr sign = ir::wide(std::numeric_limits<std::int32_t>::min());
  const Value limit = kernel.compute(
      inside(), Op::select, Type::i32,
      {has_row, kernel.bring_in(narrowed(sign + shape.extent)), kernel.bring_in(narrowed(sign))});
  const Value along = counter(shape.serial.back().loop, narrowed(shape.origin + sign), ir::integer(1), copy);
  return kernel.compute(inside(), Op::less, Type::i32, {along, limit});
}

Value KernelLoops::cursor(int gain, bool runs_down) {
  const auto [entry, is_new] = cursors_.try_emplace({gain, runs_down});
  if (!is_new) return entry->second;
  Frame& around = frames[innermost() - 1];
  const Value start =
      kernel.bring_in(runs_down ? narrowed(shape.serial.back().count - ir::wide(1)) : ir::integer(0));
  if (gain != 0) kernel.advance(around.advance, start, ir::integer(gain));
  entry->second = kernel.copy(around.head, start);
  kernel.advance(frames.back().advance, entry->second, ir::integer(runs_down ? -1 : 1));
  return entry->second;
}

Steps& KernelLoops::spare_steps(const Expr& count) {
  const auto known = std::ranges::find(spares_, count, &std::pair<Expr, Steps>::first);
  return known != spares_.end() ? known->second : spares_.emplace_back(count, Steps{}).second;
}

void KernelLoops::offer_as_count(isa::Bits stream) {
  if (!counting_stream_) counting_stream_ = static_cast<int>(stream);
}

void KernelLoops::fill_table(isa::Bits stream, int first_word, const Expr& words) {
  Steps fill;
  const Value round = kernel.read(fill, stream);
  const Value filled = kernel.bring_in(ir::integer(0));
  for (int cluster = 0; cluster < kernel.clusters; ++cluster) {
    const Value word = kernel.exchange(fill, round, {isa::Permutation::Kind::broadcast, cluster});
    kernel.write_scratchpad(fill, first_word + cluster, filled, word);
  }
  kernel.advance(fill, filled, ir::integer(kernel.clusters));
  prologue.emplace_back(kernel.loop(parts_of(words, kernel.clusters), false, std::move(fill)));
}

isa::KernelLoop KernelLoops::close_loop(int level, Steps body) {
  const auto& [loop, count] = shape.serial[level - 1];
  if (!count && kernel.has_output()) return kernel.loop_over_output(body, shape.unrolled);
  if (!count) {
    Steps copies;
    for (int copy = 0; copy < shape.unrolled; ++copy) append(copies, body);
    return kernel.loop(shape.words / ir::wide(std::int64_t{kernel.clusters} * shape.unrolled), false,
                       std::move(copies));
  }
  if (level < innermost() || !is_masked)
    return kernel.loop(parts_of(count, copies_along(loop)), false, std::move(body));
  if (level == 1 && counting_stream_)
    return {{isa::TripCount::Source::stream, *counting_stream_, 1, true}, std::move(body)};
  return kernel.loop(count, true, std::move(body));
}

KernelDraft KernelLoops::finish() {
  Steps body;
  for (int level = innermost(); level >= 0; --level) {
    Frame& frame = frames[level];
    Steps steps = std::move(frame.head);
    if (level < innermost()) steps.emplace_back(close_loop(level + 1, std::move(body)));
    if (level + 1 == innermost()) {
      for (auto& [count, spare] : spares_) steps.emplace_back(kernel.loop(count, false, std::move(spare)));
    }
    append(steps, std::move(frame.tail));
    append(steps, std::move(frame.advance));
    body = std::move(steps);
  }
  append(prologue, std::move(body));
  append(prologue, std::move(epilogue));
  return kernel.finish(std::move(prologue));
}

}  // namespace sf95c::xform
