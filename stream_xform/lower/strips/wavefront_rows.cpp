#include "stream_xform/lower/strips/wavefront_rows.h"

#include <algorithm>

#include "dc_matrix/layout.h"
#include "dc_matrix/over_fetch.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;

bool falls(const dc::Access& access, int loop) {
  return access.moves_with(loop) && access.matrix(access.subscript_of(loop), loop) < 0;
}

void require_own_rows(const Group& group, bool is_backward, StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const ir::Program& program = strips.context.program;
  const dc::Access& access = group.access;
  const int walked = group.fields > 1 ? access.subscript_of(schedule.along()) : 0;
  if (!access.is_separable() || access.matrix(walked, schedule.along()) != (is_backward ? -1 : 1) ||
      falls(access, schedule.across()) != is_backward || !access.symbolic.empty())
    return strips.refuse(
        {"its loops do not all run the same way through memory, the inner one along the first subscript"});
  if (dc::lies_among_others(access.array, schedule, program))
    strips.refuse({"its rows would run on into components of another type"});

  const ir::Variable& array = program.variables[access.array];
  Expr bytes = wide(isa::size_of(array.type));
  for (int d = 0; d <= access.subscript_of(schedule.across()); ++d) {
    const auto& [lower, upper, stride] = array.dimensions[d];
    strips.tests.push_back(ir::combine(Op::equal, stride, bytes));
    if (upper) bytes = stride * (upper - lower + wide(1));
  }
  const Expr room = ir::apply(Op::abs, {access.stride(schedule.across(), program)}) /
                        wide(std::int64_t{isa::size_of(array.type)} * group.fields) -
                    wide(schedule.skew);
  strips.tests.push_back(ir::combine(Op::greater_equal, room,
                                     wide(std::max<std::int64_t>(-group.halo.low[schedule.along()], 1))));
  if (!group.is_stored) return;
  plan::Axis& along = strips.axis(schedule.along());
  along.longest = ir::combine(Op::min, along.longest, room);
  along.most = std::clamp<std::int64_t>(room.integer().value_or(along.most), 1, along.most);
}

}  // namespace

bool runs_backward(const Groups& groups, const dc::Schedule& schedule) {
  return schedule.skew > 0 && falls(groups.groups.front().access, schedule.along());
}

void require_plain_rows(const Groups& groups, StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  for (const Group& group : groups.groups) {
    const bool is_rows =
        group.access.moves_with(schedule.across()) && group.access.moves_with(schedule.along());
    if (is_rows && !group.border) require_own_rows(group, runs_backward(groups, schedule), strips);
    const auto is_written = [&](Site load) {
      return std::ranges::count(schedule.dependences, load, &dc::Dependence::other) > 0;
    };
    if (!is_rows && std::ranges::any_of(group.loads, is_written))
      strips.refuse({"a reference that one loop does not move reads what the strips write"});
  }
}

Reach reach_of_strip(StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const plan::Axis& along = strips.axis(schedule.along());
  const std::int64_t delay = schedule.skew * (strips.axis(schedule.across()).size - 1);
  const Expr first = ir::combine(Op::max, along.origin - wide(delay), wide(0));
  const Expr end = ir::combine(Op::min, along.origin + along.length, schedule.trips[schedule.along()]);
  return {first, ir::combine(Op::min, along.length + wide(delay), end - first), delay + strips.clusters};
}

std::vector<Rectangle> wavefront_rectangles(const Group& group, bool is_output, StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const int across = schedule.across();
  const int along = schedule.along();
  const Expr length = strips.length_of(along);
  std::vector<Expr> first = strips.origin();
  if (!group.access.moves_with(across)) {
    const Reach reach = reach_of_strip(strips);
    first[along] = reach.first;
    Run words = strips.run_of(group.access, along, reach.count);
    words.most = strips.axis(along).length + wide(reach.halo);
    return {{first, {}, words}};
  }

  const std::int64_t behind = is_output ? 0 : -group.halo.low[along];
  const std::int64_t ahead = is_output ? 0 : group.halo.high[along];
  Run words = strips.adjacent(group.access, (length + wide(behind + ahead)) * wide(group.fields));
  words.most = (strips.axis(along).length + wide(behind + ahead)) * wide(group.fields);
  Run records = strips.run_of(group.access, across, wide(1));
  records.stride = records.stride - group.access.stride(along, strips.context.program) * wide(schedule.skew);
  records.most = wide(strips.clusters);
  first[along] = first[along] + (falls(group.access, along) ? length + wide(ahead - 1) : wide(-behind));
  const auto skip_rows = [&](const Expr& rows) {
    first[across] = first[across] + rows;
    first[along] = first[along] - rows * wide(schedule.skew);
  };
  if (group.border && group.border->side > 0) skip_rows(strips.length_of(across) - wide(1));
  if (group.border) return {{first, words, records, isa::Dealing::by_record}};

  // In a last band that does not fill the clusters, the first idle one holds the row after it.
  const Expr rows = strips.length_of(across) + wide(group.serves_the_row_before && !is_output ? 1 : 0);
  std::vector<Rectangle> by_round;
  for (int round = 0; round < schedule.copies_of(across); ++round) {
    records.count =
        ir::combine(Op::min, wide(strips.clusters), rows - wide(std::int64_t{round} * strips.clusters));
    by_round.push_back({first, words, records, isa::Dealing::by_record});
    skip_rows(wide(strips.clusters));
  }
  return by_round;
}

}  // namespace sf95c::xform
