#include "stream_xform/choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "backend/plan/footprint.h"
#include "backend/time_model/time_model.h"
#include "core/ir/affine.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/fine/edges.h"
#include "stream_xform/organise/register_tile.h"
#include "stream_xform/organise/rows.h"
#include "stream_xform/organise/wavefront.h"
#include "stream_xform/search/expected_reuse.h"

namespace sf95c::xform {
namespace {

/// A sketch is trusted to this share, and scheduling a large kernel takes far longer than all the rest.
constexpr double worth_another = 0.9;
constexpr int most_schedules = 4;

/// A mapping must serve other sizes too, so each loop of unknown length is tried at three: around the likely
/// one, or below its bound. Gives the iterations of each axis.
std::vector<std::vector<std::int64_t>> sample_trips(const Nest& nest, const Mapping& mapping,
                                                    Context& context) {
  constexpr std::array around = {1.0, 1.0 / 3, 3.0};
  constexpr std::array below = {1.0, 0.8, 0.6};
  std::vector<std::vector<std::int64_t>> samples(around.size());
  for (const int loop : mapping.axis_order(nest.depth())) {
    const ir::Expr& trips = nest.loops[loop].trips;
    const auto likely = static_cast<double>(likely_trips(nest, loop, context));
    const bool is_bounded = context.assumptions.bound(trips, nest.statements.front()).has_value();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double factor = trips.is_constant() ? 1 : (is_bounded ? below : around).at(i);
      samples[i].push_back(std::max<std::int64_t>(std::llround(factor * likely), 1));
    }
  }
  if (samples[0] == samples[1]) samples.resize(1);
  return samples;
}

double points_of(const std::vector<std::int64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<double>{});
}

}  // namespace

double Chooser::likely_cycles(const plan::StripLoop& loop, const Share& share) const {
  double sum = 0;
  for (const std::vector<std::int64_t>& trips : samples_) {
    std::vector<std::int64_t> extents = trips;
    for (std::size_t level = 0; level < extents.size(); ++level) {
      if (loop.axes[level].crosses_clusters) extents[level] = share(trips[level]);
    }
    sum += plan::demand_of(loop, extents, context_.model).cycles * points_of(samples_.front()) /
           points_of(trips);
  }
  return sum / static_cast<double>(samples_.size());
}

void Chooser::add_piece(Choice& choice, Tiled piece, const Share& share, bool is_certain) const {
  plan::StripLoop& loop = piece.loop;
  loop.asked_points = demands_.strip;
  mark_expected_reuse(loop, context_);
  if (loop.steps.empty() ||
      !strips::sketch_sizes(loop, plan::stream_capacity(context_.machine), context_.wishes, context_.model) ||
      (demands_.strip && loop.limited_by == plan::SizeLimit::srf_capacity)) {
    throw Obstacle("its strips do not fit in the SRF");
  }
  choice.condition = both(choice.condition, piece.condition);
  for (plan::Axis& axis : loop.axes) {
    if (axis.freedom != plan::Axis::Freedom::whole) continue;
    axis.least = axis.size;
    choice.condition = both(choice.condition, ir::combine(ir::Op::less_equal, axis.end, wide(axis.size)));
  }
  double cycles = likely_cycles(loop, share);
  if (runs_once_ && loop.host_loops.empty() && is_certain)
    cycles += plan::first_run_cycles(loop, context_.model);
  choice.cycles += cycles;
  choice.registers_used += piece.registers_used;
  choice.scratchpad_words = std::max(choice.scratchpad_words, piece.scratchpad_words);
  choice.loops.push_back(std::move(loop));
}

/// Fixes the sizes that a directive gives.
void Chooser::obey(const Nest& nest, const Mapping& mapping, plan::StripLoop& loop) const {
  const auto kernels = std::ranges::count_if(
      loop.steps, [](const plan::Step& step) { return std::holds_alternative<plan::KernelCall>(step); });
  if (demands_.is_one_kernel && kernels > 1) {
    throw Obstacle(
        fmt::format("the loops need {} kernels, for want of stream buffers or registers, or to pass values "
                    "between iterations",
                    kernels));
  }
  if (mapping.jammed != no_loop && demands_.unroll[mapping.jammed] > context_.machine.clusters.count) {
    throw Obstacle("no more iterations can be jammed than there are clusters");
  }
  const std::vector<int> order = mapping.axis_order(nest.depth());
  for (int level = 0; level < nest.depth(); ++level) {
    plan::Axis& axis = loop.axes[level];
    const std::int64_t asked = demands_.tile[order[level]];
    const std::int64_t size = std::min(asked, axis.extent.value_or(asked));
    if (asked == 0) continue;
    const bool is_possible = axis.freedom == plan::Axis::Freedom::any
                                 ? size >= axis.least || axis.extent == size
                             : axis.freedom == plan::Axis::Freedom::fixed ? size == axis.size
                                                                          : axis.extent == size;
    if (!is_possible) throw Obstacle("no mapping of the nest has tiles of that shape");
    axis.size = size;
    axis.freedom = plan::Axis::Freedom::fixed;
    loop.limited_by = plan::SizeLimit::user;
  }
}

std::optional<Choice> Chooser::attempt(const Nest& nest, const Mapping& mapping, Effort effort) {
  Choice choice{.mapping = mapping, .condition = nest.condition};
  try {
    const Trial trial{nest, mapping, context_, swizzles_, effort, next_register_};
    demands_ = demands_on(nest, context_.program);
    Tiled main = mapping.shape == Mapping::Shape::rows        ? map_to_rows(trial)
                 : mapping.shape == Mapping::Shape::wavefront ? map_to_wavefront(trial)
                                                              : map_to_register_tile(trial);
    obey(nest, mapping, main.loop);
    samples_ = sample_trips(nest, mapping, context_);
    const std::int64_t tile = mapping.shape == Mapping::Shape::register_tile && mapping.rounds > 1
                                  ? std::int64_t{mapping.rounds} * context_.machine.clusters.count
                                  : 1;
    add_piece(
        choice, std::move(main), [&](std::int64_t trips) { return trips / tile * tile; }, true);
    const auto crossing = [](plan::StripLoop& loop) -> plan::Axis& {
      return *std::ranges::find(loop.axes, true, &plan::Axis::crosses_clusters);
    };
    const plan::Axis wide_tiles = crossing(choice.loops.front());
    const ir::Expr rest = nest.loops[mapping.across].trips - wide_tiles.end;
    if (rest.integer() != 0) {  // the iterations that fill no wide tile take narrow ones
      Mapping narrow = mapping;
      narrow.rounds = 1;
      narrow.turns = false;
      Tiled piece = map_to_register_tile(
          {nest, narrow, context_, swizzles_, effort, next_register_ + choice.registers_used});
      plan::Axis& axis = crossing(piece.loop);
      axis.begin = wide_tiles.end;
      axis.extent = rest.is_constant() || !axis.extent ? rest.integer() : tile - 1;
      axis.likely_extent = std::max<std::int64_t>(axis.likely_extent - wide_tiles.likely_extent, 1);
      add_piece(
          choice, std::move(piece), [&](std::int64_t trips) { return trips % tile; }, rest.is_constant());
    }
  } catch (const Obstacle& obstacle) {
    if (obstacle_.empty() || std::ssize(mapping.order) > obstacle_depth_) obstacle_ = obstacle.what();
    obstacle_depth_ = std::max(obstacle_depth_, std::ssize(mapping.order));
    return std::nullopt;
  }
  if (choice.condition.integer() == 0) return std::nullopt;
  choice.nest = nest;
  return choice;
}

std::vector<Choice> Chooser::sketch(const Nest& nest) {
  std::vector<Choice> sketches;
  obstacle_.clear();
  obstacle_depth_ = 0;
  const Demands demands = demands_on(nest, context_.program);
  const auto add_mappings_of = [&](const Nest& form) {
    for (const Mapping& legal : legal_mappings(form, context_.passes)) {
      const std::optional<Mapping> mapping = unrolled(legal, demands);
      if (!mapping && obstacle_.empty())
        obstacle_ = "only a loop of at most that many iterations, or one of a register tile, can be unrolled";
      if (auto choice = mapping ? attempt(form, *mapping, Effort::sketch) : std::nullopt)
        sketches.push_back(std::move(*choice));
    }
  };
  add_mappings_of(nest);
  const auto is_strided = [&](const Choice& each) {
    return nest.loops[each.mapping.across].trips.integer() != 1;
  };
  if (nest.is_edge && !std::ranges::all_of(sketches, is_strided)) std::erase_if(sketches, is_strided);
  if (const auto longer = context_.passes.has(Pass::collapsing) && std::ranges::max(demands.tile) == 0 &&
                                  !nest.is_edge && !should_keep_rows(nest, context_)
                              ? collapse(nest, context_.program)
                              : std::nullopt)
    add_mappings_of(*longer);
  if (obstacle_.empty()) obstacle_ = "its dependences allow no loop to run across the clusters";
  std::ranges::stable_sort(sketches, {}, &Choice::cycles);
  return sketches;
}

std::optional<Choice> Chooser::schedule(const std::vector<Choice>& sketches) {
  std::optional<Choice> best;
  int scheduled = 0;
  for (const Choice& sketch : sketches) {
    if (best && (sketch.cycles > worth_another * best->cycles || scheduled >= most_schedules)) break;
    ++scheduled;
    std::optional<Choice> choice = attempt(sketch.nest, sketch.mapping, Effort::schedule);
    if (choice && (!best || choice->cycles < best->cycles)) best = std::move(choice);
  }
  if (best) next_register_ += best->registers_used;
  return best;
}

}  // namespace sf95c::xform
