#include "stream_xform/lower/strips/buffers.h"

#include <algorithm>

#include "dc_matrix/layout.h"
#include "dc_matrix/over_fetch.h"
#include "stream_xform/lower/strips/scratch_layout.h"
#include "stream_xform/lower/strips/wavefront_rows.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::wide;
using isa::Dealing;

class GroupLayout {
 public:
  GroupLayout(const Group& group, Buffers& result, StripBuilder& strips)
      : group_(group),
        result_(result),
        port_(result.port),
        strips_(strips),
        schedule_(strips.schedule),
        across_(schedule_.across()),
        along_(schedule_.along()),
        access_(group.access) {
    access_.offsets[0] = access_.offsets[0] + wide(group.first_field);
  }

  void run() {
    const std::string name = strips_.name_of(schedule_.use(group_.anchor).element);
    const int level =
        schedule_.runs_rounds() || schedule_.skew > 0 ? schedule_.depth() : strips_.level_of(access_);
    if (!group_.loads.empty() && schedule_.runs_rounds()) require_corners();
    if (has_gaps())
      std::ranges::move(dc::tests_of_gaps(group_.anchor, schedule_, strips_.context.program),
                        std::back_inserter(strips_.tests));
    const bool is_loaded = !group_.loads.empty() || (schedule_.skew > 0 && group_.is_stored);
    for (const Rectangle& each : is_loaded ? rectangles(false) : std::vector<Rectangle>{}) {
      const plan::Stream stream = result_.inputs.emplace_back(add_buffer(name, each, level));
      result_.loads.push_back(
          {transfer_of(each, stream), group_.loads.empty() ? group_.values : group_.loads});
    }
    for (const Rectangle& each : group_.values.empty() ? std::vector<Rectangle>{} : rectangles(true)) {
      const bool is_in_place = is_loaded && !moves_with(along_);
      const plan::Stream stream =
          is_in_place ? result_.inputs[result_.outputs.size()] : add_buffer(name, each, level);
      result_.outputs.push_back(stream);
      if (group_.is_stored)
        result_.stores.emplace_back(Move{transfer_of(each, stream), group_.values}).transfer.is_store = true;
    }
    if (!is_loaded) result_.inputs = result_.outputs;  // for a later stage
    port_.inputs = static_cast<int>(result_.inputs.size());
    port_.outputs = static_cast<int>(result_.outputs.size());
    if (!schedule_.runs_rounds()) return;
    const int unit = group_.has_sub_streams ? strips_.context.machine.block_words() : strips_.clusters;
    result_.pitch = port_.is_dealt ? round_up(count_of(across_, false), unit) : wide(strips_.clusters);
  }

 private:
  /// A kernel that runs through rounds takes a row again where the next is the same.
  bool moves_with(int loop) const {
    return access_.moves_with(loop) || (loop != no_loop && loop == along_ && schedule_.runs_rounds());
  }

  /// Only the load of a window has its halo.
  Expr count_of(int loop, bool is_output) const {
    if (is_output && !schedule_.runs_rounds()) return strips_.length_of(loop);
    const bool is_all_passed_on = loop == along_ && !port_.reads_ahead;
    return (is_all_passed_on ? wide(0) : strips_.length_of(loop)) + wide(group_.halo.width(loop));
  }

  Run run_of(int loop, bool is_output) const {
    return moves_with(loop) ? strips_.run_of(access_, loop, count_of(loop, is_output)) : Run{};
  }

  std::vector<Rectangle> rectangles(bool is_output) const {
    std::vector<Expr> first = strips_.origin();
    for (int loop = 0; loop < schedule_.depth() && (!is_output || schedule_.runs_rounds()); ++loop)
      first[loop] = first[loop] + wide(group_.halo.low[loop]);
    if (schedule_.skew > 0 && moves_with(along_)) return wavefront_rectangles(group_, is_output, strips_);

    const Run across = run_of(across_, is_output);
    const Run along = run_of(along_, is_output);
    const Run jammed = run_of(schedule_.jammed(), is_output);
    const Run fields = strips_.adjacent(access_, wide(group_.fields));
    const Dealing padded = group_.has_sub_streams ? Dealing::padded_to_blocks : Dealing::padded_to_rounds;
    if (group_.pace > 1)
      return {
          {first, strips_.adjacent(access_, (across.count - wide(1)) * wide(group_.pace) + fields.count)}};
    if (group_.fields > 1)
      return {port_.is_dealt ? Rectangle{first, fields, across, Dealing::by_record}
                             : Rectangle{first, fields, along, padded}};
    if (!port_.is_dealt) {
      if (!moves_with(along_)) return {{first, {}, jammed}};
      if (port_.is_jammed && along.is_contiguous) return {{first, along, jammed, Dealing::by_record}};
      return {{first, jammed, along, padded}};
    }
    if (moves_with(along_) && port_.is_jammed) strips_.refuse({"a reference moves with all three loops"});
    if (!moves_with(along_) && !port_.is_jammed) return {{first, {}, across}};
    const Run& sequence = port_.is_jammed ? jammed : along;
    const std::optional<ScratchTile>& tile = is_output ? port_.drained : port_.filled;
    if (tile && tile->order == ScratchTile::Order::turned) return {{first, along, across, padded}};
    if (across.is_contiguous || schedule_.runs_rounds()) return {{first, across, sequence, padded}};

    std::vector<Rectangle> by_round;
    for (int round = 0, rounds = schedule_.copies_of(across_); round < rounds; ++round) {
      by_round.push_back({first, sequence, across, Dealing::by_record});
      if (rounds > 1) by_round.back().records.count = wide(strips_.clusters);
      first[across_] = first[across_] + wide(strips_.clusters);
    }
    return by_round;
  }

  /// A last band of a wavefront has rounds without rows, and strips without iterations.
  Expr work_in(const Rectangle& rectangle) const {
    return ir::combine(Op::min, strips_.length_of(along_), rectangle.records.count);
  }

  plan::Stream add_buffer(const std::string& name, const Rectangle& rectangle, int level) {
    plan::Stream stream = strips_.add_buffer(name, rectangle, level);
    if (schedule_.skew > 0)
      stream.length =
          stream.length * ir::combine(Op::min, wide(1), ir::combine(Op::max, work_in(rectangle), wide(0)));
    return stream;
  }

  plan::Transfer transfer_of(Rectangle rectangle, const plan::Stream& stream) {
    const std::optional<dc::Lattice>& lattice = schedule_.use(group_.anchor).lattice;
    if (lattice) rectangle.first[across_] = wide(0);
    plan::Transfer transfer = strips_.transfer_of(access_, rectangle, stream);
    if (lattice) {
      transfer.base = transfer.base - lattice->first * lattice->unit;
      transfer.stride = lattice->unit;
      transfer.indices = strips_.indices_of(*lattice);
      transfer.index_limit = lattice->limit;
      transfer.is_in_order = true;
      transfer.role = "by index";
    }
    if (schedule_.skew == 0) return transfer;
    transfer.is_needed = ir::combine(Op::greater, work_in(rectangle), wide(0));
    if (rectangle.dealing == Dealing::by_record) transfer.reach = plan::Transfer::Reach::around;
    return transfer;
  }

  /// A stream may take in elements that no reference names: the corners of a rectangle, which lie outside the
  /// array where one subscript counts both loops, or all that lies between woven records.
  void require_corners() {
    const ir::Program& program = strips_.context.program;
    if (group_.pace > 1) strips_.tests.push_back(dc::is_contiguous(program.variables[access_.array]));
    if (group_.access.is_separable() || group_.loads.size() < 2 || schedule_.use(group_.anchor).lattice)
      return;
    std::vector<Expr> trips = schedule_.trips;
    std::vector<Expr> shift;
    for (int loop = 0; loop < schedule_.depth(); ++loop) {
      trips[loop] = trips[loop] + wide(group_.halo.width(loop));
      shift.push_back(wide(group_.halo.low[loop]));
    }
    const dc::Access corner =
        group_.access.transformed(dc::Coefficients::Identity(schedule_.depth(), schedule_.depth()), shift);
    std::ranges::move(corner.tests_of_bounds(trips, program), std::back_inserter(strips_.tests));
  }

  /// Whether its load may take in elements that none of its references reaches in any iteration.
  bool has_gaps() const {
    int wide_loops = 0;
    for (int loop = 0; loop < schedule_.depth(); ++loop) wide_loops += group_.halo.width(loop) > 0 ? 1 : 0;
    return group_.loads.size() > 1 &&
           (group_.fields > 1 || group_.pace > 1 || wide_loops > 1 || !access_.is_separable());
  }

  const Group& group_;
  Buffers& result_;
  Port& port_;
  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  int across_;
  int along_;
  dc::Access access_;  ///< Of the first field.
};

Port port_of(int number, const Groups& groups, const dc::Schedule& schedule) {
  const Group& group = groups.groups[number];
  const std::vector<int> serial = schedule.loops_with(Role::serial);
  Port port{.level = 0,
            .is_dealt = group.access.moves_with(schedule.across()),
            .is_jammed = group.access.moves_with(schedule.jammed()),
            .fields = group.pace > 1 ? 1 : group.fields,
            .pace = group.pace,
            .is_read = !group.loads.empty() || schedule.runs_rounds() || schedule.skew > 0};
  for (int level = 0; level < std::ssize(serial); ++level) {
    if (group.access.moves_with(serial[level])) port.level = level + 1;
  }
  if (schedule.runs_rounds() || schedule.along() == no_loop) return port;
  port.behind = static_cast<int>(-group.halo.low[schedule.along()]);
  port.ahead = static_cast<int>(group.halo.high[schedule.along()]);
  const auto is_ahead = [&](Site load) { return groups.places.at(load).offset[schedule.along()] >= 0; };
  port.reads_ahead = !group.access.moves_with(schedule.along()) || schedule.skew > 0 ||
                     std::ranges::any_of(group.loads, is_ahead);
  return port;
}

}  // namespace

std::vector<Buffers> lay_out(const Groups& groups, StripBuilder& strips) {
  std::vector<Buffers> all(groups.groups.size());
  std::vector<Port*> ports;
  for (int number = 0; number < std::ssize(all); ++number)
    *ports.emplace_back(&all[number].port) = port_of(number, groups, strips.schedule);
  if (strips.schedule.skew > 0) require_plain_rows(groups, strips);
  if (!strips.schedule.runs_rounds() && strips.schedule.along() != no_loop)
    share_scratchpad(groups, ports, strips);
  for (std::size_t number = 0; number < all.size() && !strips.obstacle; ++number)
    GroupLayout(groups.groups[number], all[number], strips).run();
  return all;
}

Buffers lay_out(const Slice& slice, StripBuilder& strips) {
  Buffers result;
  if (slice.kind == Slice::Kind::work) return result;
  const int loop = strips.schedule.across();
  const bool is_table = slice.kind == Slice::Kind::table || slice.kind == Slice::Kind::long_table;
  const Run across =
      strips.run_of(slice.corner, loop, is_table ? wide(strips.clusters) : strips.length_of(loop));
  const std::int64_t bytes = isa::size_of(slice.element.type());
  const Run words{slice.words / wide(slice.fields), slice.stride,
                  slice.stride.integer().value_or(bytes * strips.context.model.size), true,
                  wide(slice.most_words / slice.fields)};
  const Run row =
      slice.fields > 1 ? strips.adjacent(slice.corner, across.count * wide(slice.fields)) : across;
  const Rectangle rectangle =
      slice.kind == Slice::Kind::table ? Rectangle{strips.origin(), {}, words}
      : slice.kind != Slice::Kind::column
          ? Rectangle{strips.origin(), words, across, Dealing::by_record}
          : Rectangle{strips.origin(), row, words,
                      slice.padded_rounds ? Dealing::padded_to_blocks : Dealing::padded_to_rounds};
  const int level = is_table ? strips.level_of(slice.corner) : strips.schedule.depth();
  for (const bool is_store : {false, true}) {
    if (!(is_store ? slice.is_stored : slice.is_loaded)) continue;
    const plan::Stream stream = strips.add_buffer(strips.name_of(slice.element), rectangle, level);
    if (slice.kind == Slice::Kind::long_table && level == 0) strips.loop.buffers.back().depth = 1;
    (is_store ? result.outputs : result.inputs).push_back(stream);
    plan::Transfer transfer = strips.transfer_of(slice.corner, rectangle, stream);
    transfer.is_store = is_store;
    transfer.origins = {slice.origin};
    transfer.role = slice.kind == Slice::Kind::table ? "as a table for the scratchpad"
                    : is_table                       ? "as a table for each cluster"
                                                     : "as a slice for each cluster";
    (is_store ? result.stores : result.loads).push_back({std::move(transfer)});
  }
  return result;
}

Rectangle passing_rectangle(const Halo& halo, const Run& words, const StripBuilder& strips) {
  const dc::Schedule& schedule = strips.schedule;
  const Run across{strips.length_of(schedule.across()) + wide(halo.width(schedule.across()))};
  if (schedule.along() != no_loop)
    return {{},
            across,
            {strips.length_of(schedule.along()) + wide(halo.width(schedule.along()))},
            Dealing::padded_to_rounds};
  if (words.count.integer() == 1) return {{}, {}, across};
  if (!words.most) return {{}, words, across, Dealing::by_record};
  return {{},
          words,
          {round_up(across.count, std::int64_t{strips.clusters} * schedule.copies_of(schedule.across()))}};
}

}  // namespace sf95c::xform
