#include "stream_xform/coarse/grid/skew.h"

#include <algorithm>

#include "dc_matrix/lags.h"
#include "dc_matrix/legality.h"

namespace sf95c::xform::stencil {
namespace {

/// Over the step, and the grid's axes from the last.
dc::Use use_of(const RingStream& stream, const Stencil& stencil) {
  const Field& field = stencil.fields[stream.field];
  dc::Access access{field.array(),
                    dc::Coefficients::Zero(std::ssize(axes), std::ssize(axes) + 1),
                    {wide(stream.slices), wide(stream.rows), wide(0)}};
  access.matrix.rightCols(std::ssize(axes)).setIdentity();
  return {.element = field.element,
          .loads = !stream.is_output,
          .stores = stream.is_output,
          .access = std::move(access)};
}

/// Its inputs, and then its outputs.
std::vector<RingStream> streams_of(const Phase& phase) {
  std::vector<RingStream> streams = phase.inputs();
  std::ranges::copy_if(phase.streams, std::back_inserter(streams), &RingStream::is_output);
  return streams;
}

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

Result<Skew> find_skew(const std::vector<Phase>& phases, const Stencil& stencil, dc::Solver& solver) {
  dc::Schedule schedule{.statements = stencil.time_loop.source};
  for (const Phase& phase : phases) {
    dc::Part& part = schedule.parts.emplace_back();
    for (const RingStream& stream : streams_of(phase)) part.uses.push_back(use_of(stream, stencil));
  }
  dc::find_ring_dependences(schedule);
  schedule.lags = dc::least_lags(schedule, solver);
  if (!schedule.lags || dc::check(schedule) != nullptr)
    return Obstacle{"no skew of its statements was found"};

  const std::vector<std::int64_t> none(stencil.fields.size());
  Skew skew{schedule.lags->step, schedule.lags->parts, {none}, none};
  for (int number = 0; number < std::ssize(phases); ++number) {
    std::vector<std::int64_t> after = skew.shifts.back();
    for (dc::Site site{number, 0}; const RingStream& stream : streams_of(phases[number])) {
      const std::int64_t back = -dc::first_slice(schedule.use(site));
      if (stream.is_output) after[stream.field] += schedule.lags->shifts.at(site);
      skew.reaches[stream.field] =
          std::max(skew.reaches[stream.field], skew.lags[number] + after[stream.field] + back);
      ++site.use;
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
