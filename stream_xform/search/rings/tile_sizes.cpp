#include "stream_xform/search/rings/tile_sizes.h"

#include <fmt/format.h>

#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "dc_matrix/lags.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/search/rings/tile_time.h"

namespace sf95c::xform::stencil {
namespace {

using ir::Expr;

std::int64_t number(const Expr& expr) {
  return expr.integer().value();
}

ir::Block setup_for(const Lowered& lowered, const TileSizes& sizes, const ByAxis<Expr>& extents,
                    const Expr& steps, ir::Program& program) {
  ir::Block setup;
  ir::Builder code(program, setup, lowered.loop.source->location);
  Geometry scalars = lowered.ring_layout.geometry;
  Geometry values = lay_out(sizes, lowered.ring_layout.rings, extents, steps, code);
  for (std::size_t part = 0; part < scalars.parts().size(); ++part)
    code.assign(*scalars.parts()[part], *values.parts()[part]);
  std::ranges::copy(lowered.loop.setup, std::back_inserter(setup));
  return setup;
}

void expect(const Geometry& likely, plan::StripLoop& loop) {
  loop.axes[0].likely_extent = number(likely.passes);
  loop.axes[1].likely_extent = number(likely.strips()) + strips_in_a_ring - 1;
}

class Sizer {
 public:
  Sizer(const MappedNest& nest, const Lowered& lowered, const TileRequest& request, Context& context)
      : nest_(nest),
        stencil_(nest.grid->stencil),
        lowered_(lowered),
        rings_(lowered.ring_layout),
        request_(request),
        context_(context),
        source_(*lowered.loop.source),
        block_(context.machine.block_words()),
        steps_(stencil_.time_loop.steps()) {
    for (const Site site : nest.schedule.sites()) {
      if (nest.schedule.use(site).loads)
        rows_behind_ = std::max(rows_behind_, -dc::row_of(nest.schedule.use(site)));
    }
  }

  Result<std::vector<SizedLoop>> run(const plan::Values& guesses) {
    sample_extents(guesses);
    const std::optional<std::int64_t> most = stencil_.time_loop.most_steps();
    likely_steps_ =
        stencil_.time_loop.is_single_step
            ? 1
            : std::max<std::int64_t>(
                  guesses.known(steps_).value_or(most.value_or(
                      ir::is_optional(source_) ? source_.as<ir::Do>()->optional_trips : plan::typical_steps)),
                  2);
    for (const std::int64_t depth : plan::thresholds::tile_depths) {
      try_depth(std::min(request_.depth.value_or(depth),
                         most ? likely_steps_ : plan::thresholds::tile_depths.back()));
      if (request_.depth || depth >= likely_steps_) break;
    }
    if (candidates_.empty() && !stencil_.can_be_cut() && !request_.points)
      return Obstacle{fmt::format("whole {} of their arrays do not fit in the SRF together",
                                  stencil_.dimensions == std::ssize(axes) ? "planes" : "rows")};
    if (candidates_.empty()) {
      return Obstacle{request_.points ? "no tile with strips of that size fits in the SRF"
                                      : "its tiles do not fit in the SRF"};
    }
    std::ranges::stable_sort(candidates_, {}, &Candidate::cycles);
    std::vector<SizedLoop> best;
    for (auto each = candidates_.begin();
         each != candidates_.end() && best.size() < plan::thresholds::most_traced_tiles; ++each) {
      if (each == candidates_.begin() || each->cycles > each[-1].cycles) best.push_back(complete(*each));
    }
    return best;
  }

 private:
  struct Candidate {
    TileSizes sizes;
    double cycles = 0;
    bool fills_srf = false;
  };

  void sample_extents(const plan::Values& guesses) {
    samples_.resize(2);
    for (const int axis : axes) {
      const Expr& extent = stencil_.extents[axis];
      const std::optional<std::int64_t> bound = context_.assumptions.bound(extent, source_);
      std::int64_t likely = std::max<std::int64_t>(bound.value_or(guesses.of(extent).integer()), 1);
      if (!bound && stencil_.dimensions == 1)
        likely = std::max(likely, plan::typical_extent * plan::typical_extent);
      samples_[0][axis] = wide(likely);
      samples_[1][axis] =
          wide(bound || !stencil_.can_be_cut() ? likely : plan::thresholds::larger_grid * likely);
    }
    if (samples_[0] == samples_[1]) samples_.pop_back();
  }

  Geometry geometry_at(const TileSizes& sizes, const ByAxis<Expr>& extents) const {
    ir::Block none;
    ir::Builder code(context_.program, none, {});
    return lay_out(sizes, rings_.rings, extents, wide(likely_steps_), code);
  }

  /// Without halos.
  std::vector<std::int64_t> shape_of(const Geometry& geometry) const {
    const ByAxis<Expr>& extents = samples_.front();
    std::vector<std::int64_t> shape;
    for (int axis = x; axis < (stencil_.dimensions == std::ssize(axes) ? z : y); ++axis) {
      const bool is_whole = number(geometry.tiles[axis]) == 1;
      shape.push_back(number(is_whole ? extents[axis] : geometry.size[axis] - geometry.overlap[axis]));
    }
    if (stencil_.dimensions > 1) shape.push_back(std::min(number(geometry.strip_slices), number(extents[z])));
    return shape;
  }

  /// The sizes along an axis that are worth a try, up to `most`.
  std::vector<std::int64_t> sizes_along(int axis, const TileSizes& sizes, std::int64_t most) const {
    const std::int64_t unit = sizes.unit[axis];
    const Expr& extent = stencil_.extents[axis];
    const std::int64_t whole = number(round_up(samples_.back()[axis], unit));
    const bool can_be_cut = axis == y || sizes.halos[x][1] < unit || unit == block_;  // see `keeps_pitch`
    const bool must_be_cut = !context_.assumptions.bound(extent, source_);
    if (!stencil_.can_be_cut()) {  // the wider the tile, the more grids it serves
      if (whole > most) return {};
      return {must_be_cut ? most / unit * unit : whole};
    }
    std::vector<std::int64_t> found;
    for (std::int64_t size = std::min(whole, most / unit * unit); size > 0;
         size = plan::thresholds::narrower_tile.of(size) / unit * unit) {
      if ((size == whole && !must_be_cut) || (can_be_cut && size > 2 * sizes.overlap(axis)))
        found.push_back(size);
    }
    return found;
  }

  /// The strips that the rings hold beside their windows, and one in each buffer between two kernels.
  std::int64_t strips_in_all() const {
    const auto between = std::ssize(lowered_.loop.buffers) - rings_.count() - rings_.logs();
    return strips_in_a_ring * rings_.count() + between;
  }

  std::int64_t window(const TileSizes& sizes, int kind) const {
    return number(rings_.rings.window(wide(sizes.depth), kind));
  }

  std::int64_t windows_in_all(const TileSizes& sizes) const {
    return rings_.rings.count(0) * window(sizes, 0) + rings_.rings.count(1) * window(sizes, 1);
  }

  /// For their strips and windows.
  std::int64_t room(const TileSizes& sizes) const {
    return plan::stream_capacity(context_.machine) - rings_.logs() * sizes.depth * block_ -
           rings_.count() * sizes.margin;
  }

  /// Each gets so many times what it needs, or as much more as the room allows.
  void size_rings(TileSizes& sizes, std::int64_t times) const {
    const std::int64_t slice = sizes.widest[x] * sizes.widest[y];
    const std::int64_t strip = std::max(sizes.strip_words, slice);
    const std::int64_t spare =
        (room(sizes) - strips_in_all() * strip - windows_in_all(sizes) * slice) / std::max(rings_.count(), 1);
    for (const int kind : {0, 1}) {
      const std::int64_t needed = strips_in_a_ring * strip + window(sizes, kind) * slice;
      sizes.ring_words[kind] =
          sizes.margin + needed + std::clamp<std::int64_t>(spare, 0, (times - 1) * needed) / block_ * block_;
    }
  }

  void try_depth(std::int64_t depth) {
    TileSizes sizes{.depth = depth,
                    .unit = {rings_.row_unit, block_ / rings_.row_unit},
                    .halos = {halos(nest_, x, depth), halos(nest_, y, depth)},
                    .has_copies = rings_.copy_bytes.integer() != 0};

    const auto largest_slice = [&] {
      return std::min(room(sizes) / std::max<std::int64_t>(windows_in_all(sizes) + strips_in_all(), 1),
                      longest_call);
    };
    std::int64_t widest = largest_slice() / sizes.unit[y];
    if (request_.points)
      widest = std::min(widest, number(round_up(wide(*request_.points + sizes.overlap(x)), sizes.unit[x])));
    for (const std::int64_t width : sizes_along(x, sizes, widest)) {
      sizes.margin = plan::whole_blocks(rows_behind_ * width, context_.machine);
      for (const std::int64_t rows : sizes_along(y, sizes, largest_slice() / width)) {
        sizes.widest = {width, rows};
        try_strips(sizes);
      }
    }
  }

  void try_strips(TileSizes sizes) {
    const std::int64_t slice = sizes.widest[x] * sizes.widest[y];
    const std::int64_t fitting =
        (room(sizes) - windows_in_all(sizes) * slice) / std::max<std::int64_t>(strips_in_all(), 1);
    std::int64_t longest = fitting;
    if (const auto slices = context_.assumptions.bound(stencil_.extents[z], source_))
      longest = std::min(longest, (*slices + number(rings_.rings.lag(wide(sizes.depth)))) * slice);
    // A strip of one slice keeps the host busiest, so it has room for a second on a smaller grid.
    const auto shorter = [&](std::int64_t words) {
      if (words / slice > plan::thresholds::few_slices) return words / 2;
      return std::max((words / slice - 1) * slice, slice * 3 / 2);
    };
    for (sizes.strip_words = longest;; sizes.strip_words = shorter(sizes.strip_words)) {
      if (request_.points) sizes.strip_words = std::min(words_for_points(sizes), longest);
      sizes.strip_words = sizes.strip_words / block_ * block_;
      for (const int times : {plan::thresholds::roomy_ring, 1}) {
        size_rings(sizes, times);
        consider(sizes, sizes.strip_words + block_ > fitting);
      }
      if (request_.points || sizes.strip_words < 2 * slice) break;
    }
  }

  std::int64_t words_for_points(TileSizes sizes) const {
    sizes.strip_words = 0;
    size_rings(sizes, 1);
    const Geometry geometry = geometry_at(sizes, samples_.front());
    return std::llround(static_cast<double>(request_.points.value()) / points_of(geometry)) *
           number(geometry.slice_words);
  }

  double points_of(const Geometry& geometry) const {
    double points = 1;
    for (const std::int64_t size : shape_of(geometry)) points *= static_cast<double>(size);
    return points;
  }

  static double grid_points(const ByAxis<Expr>& extents) {
    return static_cast<double>(number(extents[x])) * static_cast<double>(number(extents[y] * extents[z]));
  }

  double cycles_at(const TileSizes& sizes, const ByAxis<Expr>& extents) const {
    return cycles_of(*nest_.grid, lowered_, geometry_at(sizes, extents), number(extents[z]), context_.model);
  }

  /// On the line through the smallest grid and the largest sample.
  Expr step_cycles(const TileSizes& sizes) const {
    const auto steps = static_cast<double>(likely_steps_);
    const double least = cycles_at(sizes, {wide(1), wide(1), wide(1)}) / steps;
    const double more = std::max(cycles_at(sizes, samples_.back()) / steps - least, 0.0);
    Expr cycles = ir::real(more / grid_points(samples_.back()), ir::Type::f64);
    for (const Expr& extent : stencil_.extents) cycles = cycles * extent;
    return cycles + ir::real(least, ir::Type::f64);
  }

  void consider(const TileSizes& sizes, bool fills_srf) {
    if (request_.points) {
      const double ratio =
          points_of(geometry_at(sizes, samples_.front())) / static_cast<double>(*request_.points);
      if (std::max(ratio, 1 / ratio) > plan::thresholds::near_asked_size) return;
    }
    double cycles = 0;
    for (const ByAxis<Expr>& extents : samples_) {
      cycles += cycles_at(sizes, extents) * grid_points(samples_.front()) / grid_points(extents);
    }
    candidates_.push_back({sizes, cycles / static_cast<double>(samples_.size()), fills_srf});
  }

  bool gains_by_length(const TileSizes& sizes) const {
    const auto cycles_with = [&](int times) {
      TileSizes other = sizes;
      other.strip_words *= times;
      size_rings(other, plan::thresholds::roomy_ring);
      return cycles_at(other, samples_.front());
    };
    return cycles_with(2) < plan::thresholds::least_strip_gain * cycles_with(1);
  }

  SizedLoop complete(const Candidate& candidate) const {
    const TileSizes& sizes = candidate.sizes;
    SizedLoop result{sizes, lowered_.loop, step_cycles(sizes), samples_.front(), likely_steps_};
    plan::StripLoop& loop = result.loop;
    for (plan::Buffer& buffer : loop.buffers)
      buffer.words = wide(std::max(sizes.strip_words, sizes.widest[x] * sizes.widest[y]));
    for (const auto& [field, ring] : rings_.buffer_of)
      loop.buffers[ring].words = wide(sizes.ring_words[rings_.rings.of_field.at(field).kind()]);
    for (const auto& [log, slots] : rings_.slots_of) loop.buffers[slots].words = wide(sizes.depth * block_);

    loop.setup = setup_for(lowered_, sizes, stencil_.extents, steps_, context_.program);

    const Geometry likely = geometry_at(sizes, samples_.front());
    expect(likely, loop);
    loop.limited_by = request_.points                                 ? plan::SizeLimit::user
                      : candidate.fills_srf && gains_by_length(sizes) ? plan::SizeLimit::srf_capacity
                                                                      : plan::SizeLimit::model;
    plan::TimeTile& tile = loop.time_tile.value();
    tile.shape = shape_of(likely);
    tile.overlaps = request_.overlaps;
    tile.likely_cycles = candidate.cycles;
    return result;
  }

  const MappedNest& nest_;
  const Stencil& stencil_;
  const Lowered& lowered_;
  const RingLayout& rings_;
  const TileRequest& request_;
  Context& context_;
  const ir::Stmt& source_;
  std::int64_t block_;
  Expr steps_;
  std::int64_t likely_steps_ = 0;
  std::int64_t rows_behind_ = 0;
  std::vector<ByAxis<Expr>> samples_;  ///< Constant extents, the likely ones first.
  std::vector<Candidate> candidates_;
};

}  // namespace

plan::StripLoop loop_on(const ByAxis<Expr>& extents, std::int64_t steps, const SizedLoop& tile,
                        const Lowered& lowered, ir::Program& program) {
  plan::StripLoop loop = tile.loop;
  loop.setup = setup_for(lowered, tile.sizes, extents, wide(steps), program);
  ir::Block none;
  ir::Builder code(program, none, {});
  expect(lay_out(tile.sizes, lowered.ring_layout.rings, extents, wide(steps), code), loop);
  return loop;
}

Result<std::vector<SizedLoop>> size_tiles(const MappedNest& nest, const Lowered& lowered,
                                          const TileRequest& request, const plan::Values& guesses,
                                          Context& context) {
  return Sizer(nest, lowered, request, context).run(guesses);
}

}  // namespace sf95c::xform::stencil
