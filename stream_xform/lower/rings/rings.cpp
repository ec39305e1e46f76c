#include "stream_xform/lower/rings/rings.h"

#include "core/ir/conditions.h"
#include "dc_matrix/obstacle.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/lower/rings/logs.h"
#include "stream_xform/lower/rings/phase_kernels.h"
#include "stream_xform/lower/rings/ring_transfers.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

class RingPlanner {
 public:
  RingPlanner(const RingSchedule& schedule, dc::Matrix& matrix, Context& context, Effort effort)
      : schedule_(schedule),
        stencil_(schedule.stencil),
        position_(schedule.position),
        context_(context),
        machine_(context.machine),
        loop_(result_.loop),
        geometry_(result_.geometry),
        writer_(result_, context.program, matrix),
        calls_(loop_, {}, context, 0, effort),
        kernels_(schedule, result_, calls_, context, effort) {}

  Result<RingLoop> run() {
    loop_.source = stencil_.time_loop.source.data();
    loop_.time_tile.emplace();
    for (const GridStatement& statement : stencil_.time_loop.statements)
      std::ranges::copy(statement.body.approximations, std::back_inserter(loop_.approximations));
    for (Expr* part : geometry_.parts()) *part = writer_.scalar("geometry");
    geometry_.size[x] = position_.pitch;
    geometry_.slice_words = position_.slice_words;
    add_axis(geometry_.passes);
    add_axis(geometry_.strips() + wide(strips_in_a_ring - 1));
    add_rings();
    add_slots();
    if (Refusal refusal = clear_rings()) return *refusal;
    add_transfers(schedule_, writer_, machine_);
    if (Refusal refusal = add_steps()) return *refusal;
    add_log_stores(writer_, machine_);
    return std::move(result_);
  }

 private:
  void add_axis(const Expr& end) {
    loop_.axes.push_back({.begin = wide(0),
                          .end = end,
                          .origin = writer_.scalar("origin"),
                          .length = writer_.scalar("length"),
                          .full = writer_.scalar("full"),
                          .number = writer_.scalar("strip"),
                          .size = 1,
                          .freedom = plan::Axis::Freedom::fixed,
                          .crosses_clusters = false,
                          .is_parallel = false});
  }

  void add_rings() {
    const auto add = [&](int field) {
      if (!result_.ring_of.contains(field))
        result_.ring_of[field] =
            result_.add_buffer(context_.program.variables[stencil_.fields[field].array()].name);
    };
    for (const Phase& phase : schedule_.phases) {
      for (const RingStream& stream : phase.inputs()) add(stream.field);
      for (const RingStream& stream : phase.streams) {
        if (stream.is_output) add(stream.field);
      }
    }
  }

  void add_slots() {
    for (const Phase& phase : schedule_.phases) {
      if (phase.sample)
        result_.slots_of[phase.sample->log] =
            result_.add_buffer(context_.program.variables[phase.sample->log].name);
    }
  }

  /// Kernels read past the edges of the grid, and must find words that have been written.
  Refusal clear_rings() {
    const std::vector<Reduction> none;
    KernelWriter kernel(none, machine_);
    Steps inside;
    kernel.write(inside, kernel.add_stream({}, true), kernel.bring_in(ir::integer(0)));
    KernelDraft draft = kernel.finish({kernel.loop_over_output(inside)});
    draft.graph.streams[0].name = "ring";
    Result<plan::KernelCall> call = calls_.call_of(std::move(draft));
    if (!call) return call.obstacle();
    call->is_relay = true;

    const int repeat =
        writer_.open(writer_.scalar("first"), loop_.axes[0].origin + loop_.axes[1].origin, wide(1));
    for (int ring = 0; ring < result_.rings(); ++ring) {
      call->streams = {{ring, geometry_.margin + geometry_.ring_slices * geometry_.slice_words}};
      loop_.steps.emplace_back(*call);
    }
    writer_.close(repeat);
    return {};
  }

  Refusal add_steps() {
    const Strip strip = writer_.open_strip(1, stencil_.extents);
    for (const int axis : {x, y}) writer_.set(strip.repeat, position_.corner[axis], strip.corner[axis]);
    const Expr step = writer_.scalar("step");
    const int steps = writer_.open(step, wide(0), strip.depth);
    const ir::Do& source = stencil_.time_loop.loop;
    writer_.set(steps, position_.time, source.first + (strip.earlier_steps + step) * source.step);
    for (std::size_t phase = 0; phase < schedule_.phases.size(); ++phase) {
      if (Refusal refusal =
              schedule_.phases[phase].sample ? add_sample(phase, strip, step) : add_phase(phase, strip, step))
        return refusal;
    }
    writer_.close(steps);
    writer_.close(strip.repeat);
    return {};
  }

  /// The first and the end of those that a phase works on.
  std::pair<Expr, Expr> slices_of(std::size_t phase, const Strip& strip, const Expr& step) const {
    const Skew& skew = schedule_.skew;
    return writer_.slices_of(strip, wide(skew.lags[phase]) + step * wide(skew.step), stencil_.extents[z]);
  }

  /// Every column that would store the point takes it. As with the stores, the last of them is right.
  Refusal add_sample(std::size_t number, const Strip& strip, const Expr& step) {
    const auto& [log, point] = schedule_.phases[number].sample.value();
    const int field = schedule_.phases[number].streams.front().field;
    Expr is_in_column = ir::integer(1);
    for (int axis = x; axis < (stencil_.dimensions == std::ssize(axes) ? z : y); ++axis) {
      const Expr distance = point[axis] - strip.corner[axis];
      is_in_column =
          both(is_in_column, both(ir::combine(Op::less_equal, wide(0), distance),
                                  ir::combine(Op::less, distance, writer_.stored_size(strip, axis))));
    }
    const Expr after_point = writer_.let(strip.repeat, ir::select(is_in_column, point[z] + wide(1), wide(0)));
    const auto [begin, end] = slices_of(number, strip, step);
    const int repeat = writer_.open(writer_.scalar("slice"), ir::combine(Op::max, begin, point[z]),
                                    ir::combine(Op::min, end, after_point));

    const Skew& skew = schedule_.skew;
    const Expr shift = wide(skew.shifts[number][field]) + step * wide(skew.shifts.back()[field]);
    const Expr word = writer_.let(
        repeat, geometry_.margin + writer_.place_of(strip, point[z] - shift) * geometry_.slice_words +
                    (point[y] - strip.corner[y]) * position_.pitch + point[x] - strip.corner[x]);
    const int ring = result_.ring_of.at(field);
    const int slots = result_.slots_of.at(log);
    Result<plan::KernelCall> call =
        copy_to_slot(ring, word, stencil_.fields[field].element.type(), slots, step, calls_, machine_);
    if (!call) return call.obstacle();
    loop_.steps.emplace_back(std::move(*call));
    result_.calls.emplace_back();
    writer_.close(repeat);
    return {};
  }

  /// Its part of the strip is cut into calls in which no stream wraps round, and no argument changes.
  Refusal add_phase(std::size_t number, const Strip& strip, const Expr& step) {
    const Phase& phase = schedule_.phases[number];
    const Skew& skew = schedule_.skew;
    const auto [begin, end] = slices_of(number, strip, step);
    const Expr& slice = position_.corner[z];
    const int repeat = writer_.open(slice, begin, end);

    Expr count = ir::combine(Op::min, end - slice, wide(longest_call) / geometry_.slice_words);
    for (const Expr& cut : phase.cuts)
      count = ir::combine(Op::min, count,
                          ir::select(ir::combine(Op::less, slice, cut), cut - slice, wide(longest_call)));
    std::map<std::pair<std::int64_t, std::int64_t>, Expr> places;  // by distance, and shift in each step
    std::vector<Expr> starts(phase.streams.size());
    for (std::size_t access = 0; access < phase.streams.size(); ++access) {
      const RingStream& stream = phase.streams[access];
      if (!stream.is_output && std::ranges::count(phase.inputs(), stream) == 0) continue;
      const std::int64_t ahead =
          stream.slices - skew.shifts[number + (stream.is_output ? 1 : 0)][stream.field];
      const std::int64_t shift = skew.shifts.back()[stream.field];
      Expr& place = places[{ahead, shift}];
      if (!place) {
        place = writer_.let(repeat, writer_.place_of(strip, slice + wide(ahead) - step * wide(shift)));
        count = ir::combine(Op::min, count, geometry_.ring_slices - place);
      }
      starts[access] = geometry_.margin + place * geometry_.slice_words;
    }
    count = writer_.step_by(repeat, count);

    const Expr words = count * geometry_.slice_words;
    LoopBody usual = phase.body;
    Expr is_last = wide(0);
    if (!stencil_.time_loop.is_single_step && drop_last_results(number, usual)) {
      is_last = ir::convert(ir::combine(Op::equal, strip.earlier_steps + step + wide(1), geometry_.steps),
                            ir::Type::i64);
      const int once = writer_.open(writer_.scalar("last"), wide(0), is_last);
      if (Refusal refusal = kernels_.add(phase, phase.body, starts, words)) return refusal;
      writer_.close(once);
    }
    const auto first_step = static_cast<int>(loop_.steps.size());
    if (std::ranges::max(usual.accesses, {}, &BodyAccess::stored).stored != no_node) {
      const int otherwise = writer_.open(writer_.scalar("usual"), is_last, wide(1));
      if (Refusal refusal = kernels_.add(phase, usual, starts, words)) return refusal;
      writer_.close(otherwise);
    }
    result_.calls.push_back(
        {first_step, static_cast<int>(loop_.steps.size()), static_cast<int>(places.size())});
    writer_.close(repeat);
    return {};
  }

  /// Takes out of a phase's body the outputs that only the rest of the program needs, and so only the last
  /// step need write. Tells whether there are any.
  bool drop_last_results(std::size_t number, LoopBody& body) const {
    bool has_dropped = false;
    for (std::size_t access = 0; access < body.accesses.size(); ++access) {
      const RingStream& stream = schedule_.phases[number].streams[access];
      const auto reads_it = [&](const Phase& later) {
        return std::ranges::count(later.inputs(), stream.field, &RingStream::field) > 0;
      };
      if (!stream.is_output || stencil_.fields[stream.field].is_carried ||
          schedule_.skew.shifts.back()[stream.field] != 0 ||
          std::ranges::any_of(std::span(schedule_.phases).subspan(number + 1), reads_it))
        continue;
      body.accesses[access].stored = no_node;
      has_dropped = true;
    }
    return has_dropped;
  }

  const RingSchedule& schedule_;
  const Stencil& stencil_;
  const CallPosition& position_;
  Context& context_;
  const Machine& machine_;
  RingLoop result_;
  plan::StripLoop& loop_;
  Geometry& geometry_;
  RepeatWriter writer_;
  CallBuilder calls_;
  PhaseKernels kernels_;
};

}  // namespace

Result<RingLoop> build_ring_loop(const RingSchedule& schedule, dc::Matrix& matrix, Context& context,
                                 Effort effort) {
  return RingPlanner(schedule, matrix, context, effort).run();
}

}  // namespace sf95c::xform::stencil
