#include "kernel_reuse/window.h"

#include <fmt/format.h>

#include <numeric>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "core/ir/affine.h"
#include "core/ir/conditions.h"
#include "core/ir/quote.h"
#include "kernel_reuse/image.h"
#include "kernel_reuse/relay.h"
#include "stream_xform/search/expected_reuse.h"

namespace sf95c::reuse {
namespace {

using ir::both;
using ir::Expr;
using ir::Op;
using xform::Slide;

std::optional<Slide> together(const std::optional<Slide>& a, const std::optional<Slide>& b) {
  if (!a || !b || a->hop != b->hop) return std::nullopt;
  const std::int64_t first = std::min(a->first, b->first);
  return Slide{first, std::max(a->first + a->span, b->first + b->span) - first, a->hop};
}

/// Of all the loop's loads of the array.
std::optional<Slide> slide_in(const plan::StripLoop& loop, ir::VariableId array,
                              const xform::Context& context) {
  std::optional<Slide> all;
  for (const plan::Transfer* load : loop.transfers()) {
    if (load->array() != array) continue;
    const std::optional<Slide> own = xform::slide_of(*load, loop, context);
    if (!(all = together(all ? all : own, own))) break;
  }
  return all;
}

/// Adds the load to the window that slides with it, which may be a new one.
void add_load(const plan::Transfer& load, const plan::StripLoop& loop, const Slide& slide,
              std::vector<Candidate>& candidates, xform::Context& context) {
  const ir::Statements scope(loop.host_loops.back(), 1);
  auto candidate = std::ranges::find_if(candidates, [&](const Candidate& each) {
    return each.scope.data() == scope.data() && each.array == load.array() &&
           std::get<WindowCandidate>(each.kind).slide.hop == slide.hop;
  });
  if (candidate == candidates.end()) {
    const ImageShape layout = image_shape_of(load.array(), false, context.program, context.machine).value();
    candidate = candidates.insert(candidate, {WindowCandidate{layout, slide}, load.array(), scope});
  }
  auto& window = std::get<WindowCandidate>(candidate->kind);
  window.slide = together(window.slide, slide).value();
  if (std::ranges::count(window.loops, loop.id) == 0) window.loops.push_back(loop.id);
  candidate->saved_cycles += cycles_spent(load, loop, scope, context.model);
}

/// The window moves on after every `period` iterations of its host loop.
struct SlidingImage {
  const ir::Stmt* host_loop = nullptr;
  Slide slide;
  std::int64_t period = 0;
  Expr trip;  ///< How many iterations came before the present one.
  Image image;
};

/// Adds a loop without axes that copies so many words from the window's tail to its head, and gives its `id`.
std::optional<int> add_tail_copy(const SlidingImage& window, std::int64_t tail, plan::Region& region,
                                 xform::Context& context) {
  const int resident = window.image.resident;
  plan::StripLoop loop{.id = context.loop_count++, .source = window.host_loop};
  const RelayCopy copy{
      .buffer = stream_in(resident, wide(0), wide(tail), 0, loop),
      .image = stream_in(resident, wide(window.period * window.slide.hop), wide(tail), 0, loop),
      .lead = wide(0),
      .shift = 0,
      .width = wide(tail)};
  std::optional<plan::KernelCall> call = make_relay(copy, loop, region, context);
  if (!call) return std::nullopt;
  loop.steps.emplace_back(std::move(*call));
  return region.loops.emplace_back(std::move(loop)).id;
}

/// Fills the window in the first iteration, and moves it on after each period. False if a relay does not fit.
bool add_refills(const SlidingImage& window, plan::Region& region, xform::Context& context) {
  const auto [first, span, hop] = window.slide;
  const Image& image = window.image;
  const ir::Do& host = *window.host_loop->as<ir::Do>();
  Expr end = image.layout.rows;
  if (const Expr trips = ir::trip_count(host.first, host.last, host.step); trips.is_constant())
    end = ir::combine(Op::min, end, (trips - wide(1)) * wide(hop) + wide(first + span));
  const Expr is_due =
      both(ir::combine(Op::equal, ir::combine(Op::remainder, window.trip, wide(window.period)), wide(0)),
           ir::exists(context.program.variables[image.layout.array], context.program));
  const auto load_all_but = [&](std::int64_t kept, const Expr& condition) {
    const Expr fresh = ir::combine(Op::min, end - image.first, image.rows) - wide(kept);
    const int loop = add_image_transfer(image, false, wide(kept), fresh, region, context);
    region.resident_copies.push_back({.at = host.body.data(),
                                      .condition = both(condition, ir::combine(Op::greater, fresh, wide(0))),
                                      .loop = loop});
  };
  const Expr is_first = ir::combine(Op::equal, window.trip, wide(0));
  load_all_but(0, both(is_due, is_first));

  const Expr moves_on = both(is_due, ir::logical_not(is_first));
  const std::int64_t tail = (span - hop) / context.machine.block_words() * context.machine.block_words();
  if (tail > 0) {
    const std::optional<int> loop = add_tail_copy(window, tail, region, context);
    if (!loop) return false;
    region.resident_copies.push_back({.at = host.body.data(),
                                      .condition = both(moves_on, ir::combine(Op::greater, end, image.first)),
                                      .loop = loop});
  }
  load_all_but(tail, moves_on);
  return true;
}

}  // namespace

std::vector<Candidate> window_candidates(const plan::Region& region, xform::Context& context) {
  std::vector<Candidate> candidates;
  for (const plan::StripLoop& loop : region.loops) {
    if (loop.is_spare || loop.time_tile) continue;
    for (const plan::Transfer* load : loop.transfers()) {
      const std::optional<Slide> slide = slide_in(loop, load->array(), context);
      if (slide) add_load(*load, loop, *slide, candidates, context);
    }
  }
  std::erase_if(candidates, [](const Candidate& each) {
    const Slide& slide = std::get<WindowCandidate>(each.kind).slide;
    return slide.hop >= slide.span;
  });
  for (Candidate& each : candidates) {
    const Slide& slide = std::get<WindowCandidate>(each.kind).slide;
    each.likely_words =
        std::min(plan::thresholds::ample_window_spans * slide.span, plan::stream_capacity(context.machine));
    each.saved_cycles *= 1 - static_cast<double>(slide.hop) / static_cast<double>(slide.span);
  }
  return candidates;
}

std::optional<Refusal> add_resident(const WindowCandidate& window, const Candidate& candidate,
                                    std::int64_t words, plan::Region& region, xform::Context& context) {
  const auto [first, span, hop] = window.slide;
  const ir::Stmt& host_loop = candidate.scope.front();
  const std::int64_t block = context.machine.block_words();
  const std::int64_t in_line = block / std::gcd(hop, block);
  const std::int64_t period = ((words - span) / hop + 1) / in_line * in_line;
  if (words < span || period < 2) return Refusal::too_few_words;
  const auto still_slides = [&](int id) {
    return slide_in(region.loop(id), candidate.array, context).has_value();
  };
  const auto is_in_the_way = [&](const plan::Resident& other) {
    return other.array == candidate.array && other.is_image && ir::holds(other.scope, host_loop);
  };
  if (!std::ranges::all_of(window.loops, still_slides) ||
      std::ranges::any_of(region.residents, is_in_the_way))
    return Refusal::already_kept;

  const ir::Do& host = *host_loop.as<ir::Do>();
  const Expr trip = (ir::convert(host.counter, ir::Type::i64) - host.first) / host.step;
  const Image image{.layout = window.layout,
                    .resident = static_cast<int>(region.residents.size()),
                    .first = trip / wide(period) * wide(period * hop) + wide(first),
                    .rows = wide((period - 1) * hop + span),
                    .holds_all = true};
  region.residents.push_back(
      {.array = candidate.array,
       .scope = candidate.scope,
       .words = words,
       .is_image = true,
       .remark = fmt::format("a window of {} slides through the SRF, and is refilled every {} iterations",
                             ir::name_for_user(candidate.array, context.program), period)});
  const auto attaches = [&](int id) {
    return attach(image, ir::integer(1), region.loop(id), region, context);
  };
  if (!add_refills({&host_loop, window.slide, period, trip, image}, region, context) ||
      !std::ranges::all_of(window.loops, attaches))
    return Refusal::relay_does_not_fit;
  return std::nullopt;
}

}  // namespace sf95c::reuse
