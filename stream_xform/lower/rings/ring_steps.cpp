#include "stream_xform/lower/rings/ring_steps.h"

#include "core/ir/conditions.h"
#include "dc_matrix/lags.h"
#include "stream_xform/lower/rings/logs.h"
#include "stream_xform/lower/rings/ring_stage.h"
#include "stream_xform/lower/rings/ring_transfers.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

class RingSteps {
 public:
  RingSteps(RingLayout& layout, StripBuilder& strips, StageCalls& calls, dc::Matrix& matrix)
      : layout_(layout),
        geometry_(layout.geometry),
        strips_(strips),
        schedule_(strips.schedule),
        grid_(*strips.nest.grid),
        stencil_(grid_.stencil),
        position_(grid_.position),
        loop_(strips.loop),
        calls_(calls),
        writer_(layout, strips, matrix) {}

  void run() {
    loop_.time_tile.emplace();
    for (Expr* part : geometry_.parts()) *part = strips_.scalar("geometry");
    geometry_.size[x] = position_.pitch;
    geometry_.slice_words = position_.slice_words;
    strips_.add_axis(wide(0), geometry_.passes);
    strips_.add_axis(wide(0), geometry_.strips() + wide(strips_in_a_ring - 1));
    add_buffers();
    clear_rings();
    clear_totals();
    add_transfers(writer_);
    add_steps();
    add_log_stores(writer_);
  }

 private:
  std::vector<const Reduction*> reductions() const {
    std::vector<const Reduction*> all;
    for (const Member& member : strips_.nest.members) {
      for (const Reduction& each : member.body->reductions) all.push_back(&each);
    }
    return all;
  }

  void add_buffers() {
    const auto add = [&](ir::VariableId array) {
      loop_.buffers.push_back({.name = writer_.program.variables[array].name,
                               .depth = 1,
                               .level = static_cast<int>(loop_.axes.size())});
      return static_cast<int>(loop_.buffers.size()) - 1;
    };
    for (const auto& [field, ring] : layout_.rings.of_field)
      layout_.buffer_of[field] = add(stencil_.fields[field].array());
    for (const Phase& phase : grid_.phases) {
      if (phase.sample) layout_.slots_of[phase.sample->log] = add(phase.sample->log);
    }
    for (const Reduction* each : reductions()) layout_.slots_of[each->log.value()] = add(each->log.value());
  }

  /// Kernels read past the edges of the grid, and must find words that have been written.
  void clear_rings() {
    const int repeat =
        writer_.open(strips_.scalar("first"), loop_.axes[0].origin + loop_.axes[1].origin, wide(1));
    for (const auto& [field, buffer] : layout_.buffer_of) {
      const Expr words = geometry_.margin + geometry_.ring_slices[layout_.rings.of_field.at(field).kind()] *
                                                geometry_.slice_words;
      if (buffer == 0) calls_.add(build_filling_stage(0, words, ir::integer(0)));
      if (strips_.obstacle) break;
      auto& call = std::get<plan::KernelCall>(
          buffer == 0 ? loop_.steps.back() : loop_.steps.emplace_back(plan::Step(loop_.steps.back())));
      call.is_relay = true;
      call.streams[0].buffer = buffer;
      call.streams[0].length = words;
    }
    writer_.close(repeat);
  }

  /// At the start of each pass.
  void clear_totals() {
    if (reductions().empty()) return;
    const int repeat = writer_.open(strips_.scalar("first"), loop_.axes[1].origin, wide(1));
    const Expr words = writer_.steps_of_pass(repeat).second * wide(strips_.context.machine.block_words());
    for (const Reduction* each : reductions()) {
      calls_.add(build_filling_stage(layout_.slots_of.at(each->log.value()), words,
                                     identity_of(each->op, each->home.type())));
      if (!strips_.obstacle) std::get<plan::KernelCall>(loop_.steps.back()).is_relay = true;
    }
    writer_.close(repeat);
  }

  /// A column's own points start after its low halo, and end where those of the column above start.
  void set_own_points(const Strip& strip, int axis) {
    const auto start = [&](const Expr& corner) {
      const Expr halo = geometry_.overlap[axis] - geometry_.high_halo[axis];
      return ir::select(ir::combine(Op::greater, corner, wide(0)), corner + halo, wide(0));
    };
    const Expr& extent = stencil_.extents[axis];
    const Expr above = start(writer_.corner_of(strip.tile[axis] - wide(1), axis, extent));
    const Interval& own = position_.own.at(axis);
    writer_.set(strip.repeat, own.low, start(strip.corner[axis]));
    writer_.set(strip.repeat, own.high, ir::select(is_not_zero(strip.tile[axis]), above, extent) - wide(1));
  }

  void add_steps() {
    const Strip strip = writer_.open_strip(1, stencil_.extents);
    for (const int axis : {x, y}) {
      writer_.set(strip.repeat, position_.corner[axis], strip.corner[axis]);
      if (!reductions().empty()) set_own_points(strip, axis);
    }
    const Expr step = strips_.scalar("step");
    const int steps = writer_.open(step, wide(0), strip.depth);
    const ir::Do& source = stencil_.time_loop.loop;
    writer_.set(steps, position_.time, source.first + (strip.earlier_steps + step) * source.step);
    for (int part = 0; part < std::ssize(schedule_.parts) && !strips_.obstacle; ++part)
      grid_.phases[part].sample ? add_sample(part, strip, step) : add_part(part, strip, step);
    writer_.close(steps);
    writer_.close(strip.repeat);
  }

  const Ring& ring_of(const dc::Use& use) const { return layout_.rings.of_field.at(use.ring); }

  /// The first and the end of those that a part works on.
  std::pair<Expr, Expr> slices_of(int part, const Strip& strip, const Expr& step) const {
    const dc::Lags& lags = schedule_.lags.value();
    return writer_.slices_of(strip, wide(lags.parts[part]) + step * wide(lags.step), stencil_.extents[z]);
  }

  /// Every column that would store the point takes it. As with the stores, the last of them is right.
  void add_sample(int part, const Strip& strip, const Expr& step) {
    const auto& [log, point] = grid_.phases[part].sample.value();
    const dc::Use& use = schedule_.use({part, 0});
    Expr is_in_column = ir::integer(1);
    for (int axis = x; axis < (stencil_.dimensions == std::ssize(axes) ? z : y); ++axis) {
      const Expr distance = point[axis] - strip.corner[axis];
      is_in_column =
          both(is_in_column, both(ir::combine(Op::less_equal, wide(0), distance),
                                  ir::combine(Op::less, distance, writer_.stored_size(strip, axis))));
    }
    const Expr after_point = writer_.let(strip.repeat, ir::select(is_in_column, point[z] + wide(1), wide(0)));
    const auto [begin, end] = slices_of(part, strip, step);
    const int repeat = writer_.open(strips_.scalar("slice"), ir::combine(Op::max, begin, point[z]),
                                    ir::combine(Op::min, end, after_point));
    const Expr shift = wide(ring_of(use).shifts[part]) + step * wide(ring_of(use).shifts.back());
    const Expr word = writer_.let(
        repeat, geometry_.margin +
                    writer_.place_of(strip, point[z] - shift, ring_of(use)) * geometry_.slice_words +
                    (point[y] - strip.corner[y]) * position_.pitch + point[x] - strip.corner[x]);
    copy_to_slot(layout_.buffer_of.at(use.ring), word, use.element.type(), layout_.slots_of.at(log), step,
                 calls_, strips_.context.machine);
    layout_.calls.emplace_back();
    writer_.close(repeat);
  }

  /// Its share of the strip is cut into calls in which no stream wraps round, and no argument changes.
  void add_part(int part, const Strip& strip, const Expr& step) {
    const auto [begin, end] = slices_of(part, strip, step);
    const Expr& slice = position_.corner[z];
    const int repeat = writer_.open(slice, begin, end);
    Expr count = ir::combine(Op::min, end - slice, wide(longest_call) / geometry_.slice_words);
    for (const Expr& cut : grid_.phases[part].cuts)
      count = ir::combine(Op::min, count,
                          ir::select(ir::combine(Op::less, slice, cut), cut - slice, wide(longest_call)));
    std::map<std::pair<std::int64_t, std::int64_t>, Expr> places;  // by distance, and shift in each step
    std::vector<Expr> starts;
    for (const dc::Use& use : schedule_.parts[part].uses) {
      Expr& start = starts.emplace_back();
      if (!use.loads && !use.stores) continue;
      const std::int64_t ahead = dc::slice_of(use) - ring_of(use).shifts[part + (use.stores ? 1 : 0)];
      const std::int64_t shift = ring_of(use).shifts.back();
      Expr& place = places[{ahead, shift}];
      if (!place) {
        place = writer_.let(repeat,
                            writer_.place_of(strip, slice + wide(ahead) - step * wide(shift), ring_of(use)));
        count = ir::combine(Op::min, count, geometry_.ring_slices[ring_of(use).kind()] - place);
      }
      start = geometry_.margin + place * geometry_.slice_words;
    }
    const Expr words = writer_.step_by(repeat, count) * geometry_.slice_words;
    add_calls(part, build_ring_stage(part, starts, words, step, layout_, strips_),
              strip.earlier_steps + step);
    layout_.calls.back().wraps = static_cast<int>(places.size());
    writer_.close(repeat);
  }

  void add_calls(int part, const StageSource& whole, const Expr& earlier_steps) {
    StageSource usual = whole;
    Expr is_last = wide(0);
    if (!stencil_.time_loop.is_single_step && drop_last_results(part, usual.kernel.body)) {
      is_last = ir::convert(ir::combine(Op::equal, earlier_steps + wide(1), geometry_.steps), ir::Type::i64);
      const int once = writer_.open(strips_.scalar("last"), wide(0), is_last);
      calls_.add(whole);
      writer_.close(once);
    }
    const auto first_step = static_cast<int>(loop_.steps.size());
    if (WorkList(usual.kernel.body).size() > 0) {
      const int otherwise = writer_.open(strips_.scalar("usual"), is_last, wide(1));
      calls_.add(std::move(usual));
      writer_.close(otherwise);
    }
    layout_.calls.push_back({first_step, static_cast<int>(loop_.steps.size())});
  }

  /// Takes out of a part's body the outputs that only the rest of the program needs, and so only the last
  /// step need write. Tells whether there are any.
  bool drop_last_results(int part, LoopBody& body) const {
    bool has_dropped = false;
    for (int access = 0; access < std::ssize(body.accesses); ++access) {
      const dc::Use& use = schedule_.use({part, access});
      const auto reads_it_later = [&](Site site) {
        return site.part > part && schedule_.use(site).loads && schedule_.use(site).ring == use.ring;
      };
      if (!use.stores || stencil_.fields[use.ring].is_carried || ring_of(use).shifts.back() != 0 ||
          std::ranges::any_of(schedule_.sites(), reads_it_later))
        continue;
      body.accesses[access].stored = no_node;
      has_dropped = true;
    }
    return has_dropped;
  }

  RingLayout& layout_;
  Geometry& geometry_;
  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  const Grid& grid_;
  const Stencil& stencil_;
  const CallPosition& position_;
  plan::StripLoop& loop_;
  StageCalls& calls_;
  RepeatWriter writer_;
};

}  // namespace

void add_ring_steps(RingLayout& layout, StripBuilder& strips, StageCalls& calls, dc::Matrix& matrix) {
  RingSteps(layout, strips, calls, matrix).run();
}

}  // namespace sf95c::xform::stencil
