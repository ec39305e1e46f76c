#include "stream_xform/lower/strips/strip_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/print.h"
#include "stream_xform/organise/groups.h"

namespace sf95c::xform {
namespace {

using ir::wide;
using isa::Dealing;
using Freedom = plan::Axis::Freedom;

/// A kernel counts its iterations in an i32.
constexpr std::int64_t most_repeats = std::int64_t{1} << 30;

}  // namespace

StripBuilder::StripBuilder(const MappedNest& source, std::optional<plan::Coverage> coverage, Context& shared)
    : nest(source),
      schedule(source.schedule),
      context(shared),
      clusters(shared.machine.clusters.count),
      loop{.source = &schedule.statements.front(),
           .host_loops = schedule.host_loops,
           .coverage = std::move(coverage)},
      levels_(schedule.depth()) {
  loop.is_collapsed = !schedule.collapses.empty();
  for (const Member& member : nest.members)
    std::ranges::copy(member.body->approximations, std::back_inserter(loop.approximations));
  if (schedule.lags) return;
  for (const dc::Level& level : schedule.levels) {
    if (level.role <= Role::strip) add_axis(level);
  }
  if (!schedule.runs_rounds()) fix_tile();
  if (schedule.skew > 0) skew_tile();
}

ir::Expr StripBuilder::scalar(std::string name) const {
  ir::Program& program = context.program;
  return program.scalar(program.add({.name = std::move(name), .type = ir::Type::i64, .is_temporary = true}));
}

plan::Axis& StripBuilder::add_axis(const ir::Expr& begin, const ir::Expr& end) {
  return loop.axes.emplace_back(plan::Axis{.begin = begin,
                                           .end = end,
                                           .origin = scalar("origin"),
                                           .length = scalar("length"),
                                           .full = scalar("full"),
                                           .number = scalar("strip"),
                                           .size = 1,
                                           .freedom = Freedom::fixed,
                                           .crosses_clusters = false,
                                           .is_parallel = false});
}

void StripBuilder::add_axis(const dc::Level& level) {
  const ir::Expr& trips = schedule.trips[level.loop];
  levels_[level.loop] = static_cast<int>(loop.axes.size());
  plan::Axis& added =
      loop.coverage ? add_axis(loop.coverage->begin, loop.coverage->end) : add_axis(wide(0), trips);
  added.extent = context.assumptions.bound(trips, *loop.source);
  if (added.extent) added.extent = std::max<std::int64_t>(*added.extent, 0);
  added.likely_extent = likely_trips(schedule, level.loop, context);
  if (level.role == Role::host) return;
  added.freedom = Freedom::any;
  added.is_parallel = true;
  added.crosses_clusters = level.loop == schedule.across();
  if (added.crosses_clusters) added.unit = std::int64_t{clusters} * schedule.copies_of(level.loop);
}

void StripBuilder::fix_tile() {
  plan::Axis& across = axis(schedule.across());
  const std::int64_t width = across.unit;
  for (const int number : {schedule.across(), schedule.jammed()}) {
    if (number == no_loop) continue;
    plan::Axis& jammed = axis(number);
    jammed.size = number == schedule.across() ? width : schedule.copies_of(number);
    if (!schedule.has(number, Role::serial)) {
      jammed.freedom = Freedom::fixed;
      continue;
    }
    // The streams of a tile have a word or a record for each cluster, so tiles must be that far apart.
    if (jammed.size != clusters || jammed.extent.value_or(clusters + 1) <= clusters)
      refuse({"it has no second tile"});
    jammed.unit = clusters;
  }
  if (schedule.takes_whole_tiles()) {
    across.end = across.end / wide(width) * wide(width);
    if (across.extent) across.extent = *across.extent / width * width;
    across.likely_extent = across.likely_extent / width * width;
    if (across.extent.value_or(across.likely_extent) == 0) refuse({"the tile is wider than the loop"});
  }
  if (!schedule.has(schedule.across(), Role::serial)) across.unit = clusters;

  const auto is_moved = [&](Site site) { return schedule.use(site).access.moves_with(schedule.along()); };
  if (schedule.along() == no_loop || std::ranges::any_of(schedule.sites(), is_moved)) return;
  plan::Axis& along = axis(schedule.along());  // it only repeats the work, and takes no room
  along.freedom = Freedom::fixed;
  along.size = std::clamp<std::int64_t>(along.extent.value_or(most_repeats), 1, most_repeats);
  along.is_parallel = false;
}

/// The last cluster ends later than the first.
void StripBuilder::skew_tile() {
  const plan::Axis& across = axis(schedule.across());
  if (across.extent && across.extent <= across.size - clusters) refuse({"the band is wider than the loop"});
  const std::int64_t delay = schedule.skew * (across.size - 1);
  plan::Axis& along = axis(schedule.along());
  along.end = along.longest = along.end + wide(delay);
  along.likely_extent += delay;
  if (along.extent) *along.extent += delay;
}

ir::Expr StripBuilder::length_of(int number) const {
  if (number == no_loop) return wide(1);
  const plan::Axis& own = loop.axes[levels_[number]];
  if (schedule.skew == 0 || number != schedule.along()) return own.length;
  const ir::Expr last_start = wide(schedule.skew) * (length_of(schedule.across()) - wide(1));
  return ir::combine(ir::Op::min, own.length, schedule.trips[number] + last_start - own.origin);
}

std::vector<ir::Expr> StripBuilder::origin() const {
  std::vector<ir::Expr> iteration;
  iteration.reserve(levels_.size());
  for (const int level : levels_) iteration.push_back(loop.axes[level].origin);
  return iteration;
}

int StripBuilder::level_of(const dc::Access& access) const {
  if (!context.passes.has(Pass::hoisting)) return schedule.depth();
  int level = 0;
  for (int number = 0; number < schedule.depth(); ++number) {
    if (access.moves_with(number)) level = std::max(level, levels_[number] + 1);
  }
  return level;
}

Run StripBuilder::run_of(const dc::Access& access, int number, const ir::Expr& count) const {
  if (number == no_loop) return {};
  const ir::Variable& array = context.program.variables[access.array];
  std::int64_t typical = 0;
  std::int64_t step = isa::size_of(array.type);
  for (int d = 0; d < std::ssize(array.dimensions); ++d, step *= d < 3 ? context.model.size : 1) {
    const std::int64_t pace =
        d == access.subscript_of(number) && access.matrix(d, number) == 0 ? 1 : access.matrix(d, number);
    typical += pace * array.dimensions[d].stride.integer().value_or(step);
  }
  return {count, access.stride(number, context.program), typical,
          is_contiguous(access, number, context.program)};
}

Run StripBuilder::adjacent(const dc::Access& access, const ir::Expr& count) const {
  return {count, context.program.variables[access.array].dimensions[0].stride};
}

ir::Expr StripBuilder::words_of(const ir::Expr& record_words, const ir::Expr& records,
                                Dealing dealing) const {
  const ir::Expr last = records - wide(1);
  switch (dealing) {
    case Dealing::by_word: return records * record_words;
    case Dealing::padded_to_rounds: return last * round_up(record_words, clusters) + record_words;
    case Dealing::padded_to_blocks:
      return last * round_up(record_words, context.machine.block_words()) + record_words;
    default:
      return ((last / wide(clusters) + wide(1)) * record_words - wide(1)) * wide(clusters) +
             ir::combine(ir::Op::remainder, last, wide(clusters)) + wide(1);
  }
}

plan::Stream StripBuilder::add_buffer(std::string name, const Rectangle& contents, int level) {
  const auto& [first, words, records, dealing] = contents;
  const ir::Expr room =
      words_of(words.most ? words.most : words.count, records.most ? records.most : records.count, dealing);
  loop.buffers.push_back({.name = std::move(name), .words = room, .level = level});
  return {static_cast<int>(loop.buffers.size()) - 1, words_of(words.count, records.count, dealing)};
}

plan::Stream StripBuilder::indices_of(const dc::Lattice& lattice) {
  for (const auto& [known, stream] : lattices) {
    if (known.paces == lattice.paces) return stream;
  }
  const Rectangle contents{.records = {length_of(schedule.across())}};
  return lattices
      .emplace_back(lattice,
                    add_buffer(fmt::format("indices {}", lattices.size() + 1), contents, schedule.depth()))
      .second;
}

plan::Transfer StripBuilder::transfer_of(const dc::Access& access, const Rectangle& rectangle,
                                         const plan::Stream& data) {
  const auto& [first, words, records, dealing] = rectangle;
  const int bytes = isa::size_of(context.program.variables[access.array].type);
  if (!words.is_contiguous) refuse({"a record's words are not adjacent"});
  if (words.count.integer() != 1) tests.push_back(ir::combine(ir::Op::equal, words.stride, wide(bytes)));
  // The strips of a single loop add to an address that the host works out once.
  const ir::Expr base =
      loop.coverage ? ir::address_of(access.element_at({}, context.program)) + first[0] * records.stride
                    : ir::address_of(access.element_at(first, context.program));
  return {.data = data,
          .base = base,
          .stride = records.stride,
          .record_words = words.count,
          .element_bytes = bytes,
          .dealing = dealing,
          .records = records.count,
          .typical_stride = records.typical_stride};
}

void StripBuilder::add_transfer(plan::Transfer transfer, std::vector<Site> moved) {
  for (const Site site : moved)
    transfer.origins.push_back({schedule.use(site).element, schedule.parts[site.part].loops});
  sites[static_cast<int>(loop.steps.size())] = std::move(moved);
  loop.steps.emplace_back(std::move(transfer));
}

std::string StripBuilder::name_of(const ir::Expr& element) const {
  return ir::to_string(element, context.program);
}

}  // namespace sf95c::xform
