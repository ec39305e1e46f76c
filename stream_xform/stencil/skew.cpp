#include "stream_xform/coarse/grid/skew.h"

#include <utility>

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform::stencil {
namespace {

/// A stream that starts at an earlier row starts in the slice before.
std::int64_t first_slice(const RingStream& stream) {
  return stream.slices - (stream.rows < 0 ? 1 : 0);
}

/// The unknowns are, in the order in which they should be small: the lag of a step, each output's shift, and
/// each phase's lag. Phases are numbered on through the steps.
class Constraints {
 public:
  explicit Constraints(const std::vector<Phase>& phases) : count_(static_cast<int>(phases.size())) {
    set.unknowns = 1;
    for (int phase = 0; phase < count_; ++phase) {
      for (const RingStream& stream : phases[phase].streams) {
        if (stream.is_output) shifts[{phase, stream.field}] = set.unknowns++;
      }
    }
    first_lag = std::exchange(set.unknowns, set.unknowns + count_);
    for (int unknown = 0; unknown < set.unknowns; ++unknown) set.inequalities.push_back({0, {{unknown, 1}}});

    for (const auto& [output, shift] : shifts)
      require(lag(writer(output.second, output.first + 1, 1)), lag(output.first), 0);
    for (int phase = 0; phase < count_; ++phase) {
      for (const RingStream& stream : phases[phase].inputs()) add_read(phase, stream);
    }
  }

  dc::IntegerSet set;
  std::map<std::pair<int, int>, int> shifts;  ///< The unknown, by phase and field.
  int first_lag = 0;

 private:
  int in_step(int phase) const { return (phase + count_) % count_; }

  dc::Row lag(int phase) const {
    return {0, {{0, (phase - in_step(phase)) / count_}, {first_lag + in_step(phase), 1}}};
  }

  /// The nearest from a phase on, or back. The field must have one.
  int writer(int field, int phase, int direction) const {
    while (!shifts.contains({in_step(phase), field})) phase += direction;
    return phase;
  }

  /// later >= earlier + gap
  void require(dc::Row later, const dc::Row& earlier, std::int64_t gap) {
    set.inequalities.push_back(later.add(earlier, -1).add({gap}, -1));
  }

  void add_read(int phase, const RingStream& stream) {
    require(lag(phase), {}, stream.slices);
    if (std::ranges::none_of(shifts, [&](const auto& each) { return each.first.second == stream.field; }))
      return;
    require(lag(phase), lag(writer(stream.field, phase - 1, -1)), stream.slices);
    const int next = writer(stream.field, phase, 1);
    require(lag(next).add({0, {{shifts.at({in_step(next), stream.field}), 1}}}, 1), lag(phase),
            -first_slice(stream));
  }

  int count_;
};

}  // namespace

ir::Expr Skew::lag(const ir::Expr& depth) const {
  return wide(std::ranges::max(lags)) + (depth - wide(1)) * wide(step);
}

ir::Expr Skew::window(const ir::Expr& depth) const {
  ir::Expr widest = wide(0);
  for (std::size_t field = 0; field < reaches.size(); ++field) {
    widest = ir::combine(ir::Op::max, widest,
                         wide(reaches[field]) + (depth - wide(1)) * wide(step + shifts.back()[field]));
  }
  return widest;
}

Result<Skew> find_skew(const std::vector<Phase>& phases, int fields, dc::Solver& solver) {
  const Constraints constraints(phases);
  const std::optional<std::vector<std::int64_t>> least = solver.least_point(constraints.set);
  if (!least) return Obstacle("no skew of its statements was found");

  const std::vector<std::int64_t> none(fields);
  Skew skew{least->front(), {least->begin() + constraints.first_lag, least->end()}, {none}, none};
  for (int number = 0; number < std::ssize(phases); ++number) {
    std::vector<std::int64_t> after = skew.shifts.back();
    const auto reach = [&](int field, std::int64_t back) {
      skew.reaches[field] = std::max(skew.reaches[field], skew.lags[number] + after[field] + back);
    };
    const Phase& phase = phases[number];
    for (const RingStream& stream : phase.inputs()) reach(stream.field, -first_slice(stream));
    for (const RingStream& stream : phase.streams) {
      if (!stream.is_output) continue;
      after[stream.field] += (*least)[constraints.shifts.at({number, stream.field})];
      reach(stream.field, 0);
    }
    skew.shifts.push_back(std::move(after));
  }
  return skew;
}

std::array<std::int64_t, 2> halos(const std::vector<Phase>& phases, int axis, std::int64_t depth) {
  std::map<int, std::array<std::int64_t, 2>> stale;  // by field
  std::array<std::int64_t, 2> widest = {};
  for (std::int64_t step = 0; step < depth; ++step) {
    for (const Phase& phase : phases) {
      std::array<std::int64_t, 2> outputs = {};
      for (const NodeId id : phase.loads) {
        const Node& load = phase.body.flow[id];
        const RingStream& stream = phase.streams[load.access];
        const std::int64_t offset = axis == x ? load.offset : stream.rows;
        outputs = {std::max(outputs[0], stale[stream.field][0] - offset),
                   std::max(outputs[1], stale[stream.field][1] + offset)};
      }
      for (const RingStream& stream : phase.streams) {
        if (stream.is_output) stale[stream.field] = outputs;
      }
      widest = {std::max(widest[0], outputs[0]), std::max(widest[1], outputs[1])};
    }
  }
  return widest;
}

}  // namespace sf95c::xform::stencil
