#include "kernel_reuse/window.h"

#include <fmt/format.h>

#include <numeric>

#include "backend/plan/footprint.h"
#include "backend/plan/thresholds.h"
#include "kernel_reuse/image.h"
#include "kernel_reuse/relay.h"
#include "stream_xform/conditions.h"
#include "stream_xform/search/expected_reuse.h"

namespace sf95c::reuse {
namespace {

using ir::Expr;
using ir::Op;
using xform::both;
using xform::Slide;

/// The loops in one host loop whose loads of one array all slide at one pace.
struct Window {
  const ir::Stmt* host_loop = nullptr;
  Layout layout;
  Slide slide;
  std::vector<int> loops;
  double saved_cycles = 0;
};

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

bool take(const Window& window, plan::Region& region, std::int64_t words, xform::Context& context) {
  const auto [first, span, hop] = window.slide;
  const std::int64_t block = context.machine.block_words();
  const std::int64_t in_line = block / std::gcd(hop, block);
  const std::int64_t period = ((words - span) / hop + 1) / in_line * in_line;
  const auto still_slides = [&](int id) {
    return slide_in(region.loop(id), window.layout.array, context).has_value();
  };
  const auto is_in_the_way = [&](const plan::Resident& other) {
    return other.array == window.layout.array && other.is_image && ir::holds(other.scope, *window.host_loop);
  };
  if (words < span || period < 2 || !std::ranges::all_of(window.loops, still_slides) ||
      std::ranges::any_of(region.residents, is_in_the_way))
    return false;

  const ir::Do& host = *window.host_loop->as<ir::Do>();
  const Expr trip = (ir::convert(host.counter, ir::Type::i64) - host.first) / host.step;
  const std::int64_t kept = (period - 1) * hop + span;
  const Image image{.layout = window.layout,
                    .resident = static_cast<int>(region.residents.size()),
                    .first = trip / wide(period) * wide(period * hop) + wide(first),
                    .rows = wide(kept),
                    .holds_all = true};
  region.residents.push_back(
      {.array = window.layout.array,
       .scope = {window.host_loop, 1},
       .words = words,
       .is_image = true,
       .remark = fmt::format("a window of {} slides through the SRF, and is refilled every {} iterations",
                             context.program.variables[window.layout.array].name, period)});
  Expr end = window.layout.rows;
  if (const Expr trips = ir::trip_count(host.first, host.last, host.step); trips.is_constant())
    end = ir::combine(Op::min, end, (trips - wide(1)) * wide(hop) + wide(first + span));

  const std::int64_t tail = (span - hop) / block * block;
  const Expr is_first = ir::combine(Op::equal, trip, wide(0));
  const Expr is_due = both(ir::combine(Op::equal, ir::combine(Op::remainder, trip, wide(period)), wide(0)),
                           xform::exists(context.program.variables[window.layout.array], context.program));
  for (const bool starts : {true, false}) {
    const Expr fresh = ir::combine(Op::min, end - image.first, image.rows) - wide(starts ? 0 : tail);
    const Expr condition = both(is_due, starts ? is_first : ir::logical_not(is_first));
    const ir::Stmt* at = host.body.data();
    if (!starts && tail > 0) {
      plan::StripLoop moving{.id = context.loop_count++, .source = window.host_loop};
      const RelayCopy copy{.buffer = stream_in(image.resident, wide(0), wide(tail), 0, moving),
                           .image = stream_in(image.resident, wide(period * hop), wide(tail), 0, moving),
                           .lead = wide(0),
                           .shift = 0,
                           .width = wide(tail)};
      moving.steps.emplace_back(make_relay(copy, moving, region, context));
      region.errands.push_back({.at = at,
                                .condition = both(condition, ir::combine(Op::greater, end, image.first)),
                                .loop = moving.id});
      region.loops.push_back(std::move(moving));
    }
    const int loading = add_image_transfer(image, false, wide(starts ? 0 : tail), fresh, region, context);
    region.errands.push_back(
        {.at = at, .condition = both(condition, ir::combine(Op::greater, fresh, wide(0))), .loop = loading});
  }
  for (const int id : window.loops) attach(image, ir::integer(1), region.loop(id), region, context);
  return true;
}

}  // namespace

std::vector<Candidate> window_candidates(const plan::Region& region, xform::Context& context) {
  std::vector<Window> windows;
  for (const plan::StripLoop& loop : region.loops) {
    for (const plan::Transfer* load : loop.transfers()) {
      const std::optional<Slide> slide =
          loop.is_spare || loop.time_tile ? std::nullopt : slide_in(loop, load->array(), context);
      if (!slide) continue;
      auto window = std::ranges::find_if(windows, [&](const Window& each) {
        return each.host_loop == loop.host_loops.back() && each.layout.array == load->array() &&
               each.slide.hop == slide->hop;
      });
      if (window == windows.end())
        window = windows.insert(
            window, {loop.host_loops.back(),
                     layout_of(load->array(), false, context.program, context.machine).value(), *slide});
      window->slide = together(window->slide, slide).value();
      if (std::ranges::count(window->loops, loop.id) == 0) window->loops.push_back(loop.id);
      window->saved_cycles += cycles_spent(*load, loop, {window->host_loop, 1}, context.model);
    }
  }
  std::vector<Candidate> candidates;
  for (const Window& window : windows) {
    if (window.slide.hop >= window.slide.span) continue;
    candidates.push_back(
        {.array = window.layout.array,
         .scope = {window.host_loop, 1},
         .likely_words = std::min(plan::thresholds::ample_window_spans * window.slide.span,
                                  plan::stream_capacity(context.machine)),
         .saved_cycles = window.saved_cycles *
                         (1 - static_cast<double>(window.slide.hop) / static_cast<double>(window.slide.span)),
         .take = [window, &context](plan::Region& trial, std::int64_t words) {
           return take(window, trial, words, context);
         }});
  }
  return candidates;
}

}  // namespace sf95c::reuse
