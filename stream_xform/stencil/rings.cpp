#include "stream_xform/stencil/rings.h"

#include <fmt/format.h>

#include <cmath>

#include "isa/outline.h"
#include "kernel_sched/bounds.h"
#include "kernel_sched/schedule.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/organise/row_kernel.h"
#include "stream_xform/organise/tiler.h"
#include "stream_xform/stencil/ring_transfers.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;
using ir::Op;

/// In cycles. A longer interval loses little to rounding, and is slow to schedule.
constexpr int longest_unrolled = 16;

class RingPlanner {
 public:
  RingPlanner(const Design& design, Context& context, Effort effort)
      : design_(design),
        stencil_(design.stencil),
        where_(design.where),
        context_(context),
        machine_(context.machine),
        loop_(result_.loop),
        geometry_(result_.geometry),
        writer_(result_, context.program),
        calls_(loop_, {}, context, 0, effort),
        effort_(effort) {}

  RingLoop run() {
    loop_.source = stencil_.time_loop.source;
    loop_.time_tile.emplace();
    for (const Sweep& sweep : stencil_.time_loop.sweeps)
      std::ranges::copy(sweep.body.approximations, std::back_inserter(loop_.approximations));
    for (Expr* part : geometry_.parts()) *part = writer_.scalar("geometry");
    geometry_.size[x] = where_.pitch;
    geometry_.slice_words = where_.slice_words;
    add_axis(geometry_.passes);
    add_axis(geometry_.strips() + wide(strips_in_a_ring - 1));
    add_rings();
    clear_rings();
    add_transfers(design_, ring_of_, writer_, machine_);
    add_steps();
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

  int add_buffer(std::string name) {
    loop_.buffers.push_back(
        {.name = std::move(name), .depth = 1, .level = static_cast<int>(loop_.axes.size())});
    return static_cast<int>(loop_.buffers.size()) - 1;
  }

  void add_rings() {
    const auto add = [&](int field) {
      if (!ring_of_.contains(field))
        ring_of_[field] = add_buffer(context_.program.variables[stencil_.fields[field].array()].name);
    };
    for (const Phase& phase : design_.phases) {
      for (const NodeId load : phase.loads) add(phase.views[phase.body.flow[load].access].field);
      for (const View& view : phase.views) {
        if (view.is_output) add(view.field);
      }
    }
    result_.rings = static_cast<int>(loop_.buffers.size());
  }

  /// Kernels read past the edges of the grid, and must find words that have been written.
  void clear_rings() {
    KernelWriter kernel({}, machine_);
    Steps inside;
    kernel.write(inside, kernel.add_stream({}, true), kernel.bring_in(ir::integer(0)));
    KernelDraft draft = kernel.finish({kernel.loop_over_output(inside)});
    draft.graph.streams[0].name = "ring";
    plan::KernelCall call = calls_.call_of(std::move(draft));
    call.is_relay = true;

    const int repeat =
        writer_.open(writer_.scalar("first"), loop_.axes[0].origin + loop_.axes[1].origin, wide(1));
    for (int ring = 0; ring < result_.rings; ++ring) {
      call.streams = {{ring, geometry_.margin + geometry_.ring_slices * geometry_.slice_words}};
      loop_.steps.emplace_back(call);
    }
    writer_.close(repeat);
  }

  void add_steps() {
    const Strip strip = writer_.open_strip(1, stencil_.extents);
    for (const int axis : {x, y}) writer_.set(strip.repeat, where_.corner[axis], strip.corner[axis]);
    const Expr step = writer_.scalar("step");
    const int steps = writer_.open(step, wide(0), strip.depth);
    const ir::Do& source = stencil_.time_loop.loop();
    writer_.set(steps, where_.time, source.first + (strip.earlier_steps + step) * source.step);
    for (std::size_t phase = 0; phase < design_.phases.size(); ++phase) add_phase(phase, strip, step);
    writer_.close(steps);
    writer_.close(strip.repeat);
  }

  /// Its part of the strip is cut into calls in which no stream wraps round, and no argument changes.
  void add_phase(std::size_t number, const Strip& strip, const Expr& step) {
    const Phase& phase = design_.phases[number];
    const Skew& skew = design_.skew;
    const auto [begin, end] =
        writer_.slices_of(strip, wide(skew.lags[number]) + step * wide(skew.step), stencil_.extents[z]);
    const Expr& slice = where_.corner[z];
    const int repeat = writer_.open(slice, begin, end);

    Expr count = ir::combine(Op::min, end - slice, wide(longest_call) / geometry_.slice_words);
    for (const Expr& cut : phase.cuts)
      count = ir::combine(Op::min, count,
                          ir::select(ir::combine(Op::less, slice, cut), cut - slice, wide(longest_call)));
    std::map<std::pair<std::int64_t, std::int64_t>, Expr> places;  // by distance, and shift in each step
    std::vector<Expr> starts(phase.views.size());
    for (std::size_t access = 0; access < phase.views.size(); ++access) {
      const View& view = phase.views[access];
      const auto is_its = [&](NodeId load) {
        return phase.body.flow[load].access == static_cast<int>(access);
      };
      if (!view.is_output && std::ranges::none_of(phase.loads, is_its)) continue;
      const std::int64_t ahead = view.slices - skew.shifts[number + (view.is_output ? 1 : 0)][view.field];
      const std::int64_t shift = skew.shifts.back()[view.field];
      Expr& place = places[{ahead, shift}];
      if (!place) {
        place = writer_.let(repeat, writer_.place_of(strip, slice + wide(ahead) - step * wide(shift)));
        count = ir::combine(Op::min, count, geometry_.ring_slices - place);
      }
      starts[access] = geometry_.margin + place * geometry_.slice_words;
    }
    count = writer_.step_by(repeat, count);

    const auto first_step = static_cast<int>(loop_.steps.size());
    add_kernels(phase, starts, count * geometry_.slice_words);
    result_.calls.push_back(
        {first_step, static_cast<int>(loop_.steps.size()), static_cast<int>(places.size())});
    writer_.close(repeat);
  }

  /// From a slice's start to the block in which the view's first word lies.
  Expr block_of(const View& view) const {
    const Expr block = wide(machine_.block_words());
    return view.rows == 0
               ? wide(0)
               : (wide(view.rows) * where_.pitch + geometry_.margin) / block * block - geometry_.margin;
  }

  void add_kernels(const Phase& phase, const std::vector<Expr>& starts, const Expr& words) {
    RowTerms terms;
    for (const View& view : phase.views) {
      RowStream& stream = terms.streams.emplace_back();
      if (view.rows != 0 && result_.row_unit < machine_.block_words())
        stream.first_round =
            (wide(view.rows) * where_.pitch - block_of(view)) / wide(machine_.clusters.count);
    }
    const WorkList work(phase.body);
    std::map<NodeId, int> between;
    std::set<int> overwritten;
    split_into_kernels(work, machine_, [&](int begin, int end) {
      KernelDraft draft = best_unrolled([&](int copies) {
        terms.copies = copies;
        KernelDraft each = build_row_kernel(phase.body, work, begin, end, terms, machine_, swizzles_);
        for (std::size_t i = 0; i < each.streams.size(); ++i)
          each.graph.streams[i].name = name_of(phase, each.streams[i]);
        return each;
      });
      const std::vector<Cargo> cargoes = draft.streams;

      plan::KernelCall call = calls_.call_of(std::move(draft));
      for (const Cargo cargo : cargoes) {
        if (cargo.kind == Cargo::Kind::node) {
          if (!between.contains(cargo.number)) between[cargo.number] = add_buffer(name_of(phase, cargo));
          call.streams.push_back({between.at(cargo.number), words});
          continue;
        }
        const View& view = phase.views[cargo.number];
        if (overwritten.contains(view.field))
          throw Obstacle("a sweep needs more streams than one kernel has");
        const Expr last = words + wide(std::min<std::int64_t>(view.rows, 0)) * where_.pitch;
        call.streams.push_back(
            {ring_of_.at(view.field), last - block_of(view), starts[cargo.number] + block_of(view)});
      }
      for (const Cargo cargo : cargoes) {
        if (cargo.kind == Cargo::Kind::stored) overwritten.insert(phase.views[cargo.number].field);
      }
      loop_.steps.emplace_back(std::move(call));
    });
  }

  /// An interval is a whole number of cycles, which wastes much of a short one. Calls take whole blocks, so
  /// an iteration may take several rounds.
  KernelDraft best_unrolled(const std::function<KernelDraft(int copies)>& draft_of) {
    KernelDraft best = draft_of(1);
    const double port = static_cast<double>(std::ssize(best.streams) * machine_.clusters.count) /
                        machine_.peak_srf_words_per_cycle();
    double cycles = interval_of(best);
    for (int copies = 2; copies * machine_.clusters.count <= machine_.block_words() && cycles > port &&
                         copies * cycles <= longest_unrolled;
         copies *= 2) {
      KernelDraft draft = draft_of(copies);
      const double own = interval_of(draft) / copies;
      if (own >= cycles) continue;
      best = std::move(draft);
      cycles = own;
    }
    return best;
  }

  double interval_of(const KernelDraft& draft) {
    try {
      if (effort_ == Effort::schedule) return isa::main_loop(context_.schedules.of(draft.graph, 0))->interval;
    } catch (const sched::DoesNotFit&) {
      return HUGE_VAL;
    }
    const sched::KernelBounds bounds = sched::bound_kernel(draft.graph, machine_);
    return bounds.misfit.empty() ? bounds.loops.back().interval : HUGE_VAL;
  }

  std::string name_of(const Phase& phase, Cargo cargo) const {
    if (cargo.kind == Cargo::Kind::node) return fmt::format("value{}", cargo.number);
    const View& view = phase.views[cargo.number];
    const std::string& name = loop_.buffers[ring_of_.at(view.field)].name;
    if (view.is_output || stencil_.dimensions == 1) return view.is_output ? "new " + name : name;
    if (stencil_.dimensions == 2) return fmt::format("{} row {}", name, view.slices);
    return fmt::format("{} plane {} row {}", name, view.slices, view.rows);
  }

  const Design& design_;
  const Stencil& stencil_;
  const Whereabouts& where_;
  Context& context_;
  const Machine& machine_;
  RingLoop result_;
  plan::StripLoop& loop_;
  Geometry& geometry_;
  RepeatWriter writer_;
  CallBuilder calls_;
  Effort effort_;
  Swizzles swizzles_;
  std::map<int, int> ring_of_;  ///< By field.
};

}  // namespace

RingLoop build_ring_loop(const Design& design, Context& context, Effort effort) {
  return RingPlanner(design, context, effort).run();
}

}  // namespace sf95c::xform::stencil
