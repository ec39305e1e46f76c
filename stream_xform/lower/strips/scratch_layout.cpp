#include "stream_xform/lower/strips/scratch_layout.h"

#include <algorithm>

#include "backend/plan/thresholds.h"
#include "stream_xform/lower/strips/wavefront_rows.h"

namespace sf95c::xform {
namespace {

using ir::wide;
using Order = ScratchTile::Order;

class ScratchpadSharer {
 public:
  ScratchpadSharer(const Groups& groups, StripBuilder& strips)
      : groups_(groups),
        strips_(strips),
        schedule_(strips.schedule),
        along_(strips.axis(schedule_.along())),
        capacity_(strips.context.machine.clusters.scratchpad_words),
        is_transposed_(schedule_.layout == dc::Layout::transposed) {
    const std::vector<int> serial = schedule_.loops_with(Role::serial);
    if (serial.size() > 1) swept_ = serial.front();
  }

  void run(const std::vector<Port*>& ports) {
    for (std::size_t number = 0; number < ports.size(); ++number)
      add_tiles(groups_.groups[number], *ports[number]);
    if (is_transposed_ && (tiles_.empty() || strips_.clusters == 1))
      strips_.refuse({"it has nothing to transpose"});
    if (swept_ != no_loop || is_transposed_) {
      along_.freedom = plan::Axis::Freedom::fixed;
      along_.size = along_.extent.value_or(along_.likely_extent);
    }
    if (tiles_.empty() || strips_.obstacle) return;
    const Context& context = strips_.context;
    const bool is_size_asked = context.wishes.points || demands_on(schedule_, context.program)->strip;
    if (!context.passes.has(Pass::scratchpad) || (is_size_asked && schedule_.skew == 0))
      return strips_.refuse({"the scratchpad would set the size of its strips"});
    choose_sizes();
  }

 private:
  struct Tile {
    ScratchTile* tile = nullptr;
    int halo = 0;
  };

  std::optional<Order> order_of(const Group& group, const Port& port) const {
    if (!group.access.moves_with(schedule_.along())) return std::nullopt;
    if (is_looked_up(port, schedule_.skew)) return Order::repeated;
    if (runs_backward(groups_, schedule_)) return Order::reversed;
    const bool lies_along = is_contiguous(group.access, schedule_.along(), strips_.context.program);
    if (is_transposed_) return port.is_dealt && lies_along ? std::optional(Order::turned) : std::nullopt;
    if (swept_ == no_loop) return std::nullopt;
    if (!group.access.moves_with(swept_)) return Order::repeated;
    // One that is contiguous both ways, as a(i+j) is, comes a row at a time.
    if (lies_along && !is_contiguous(group.access, schedule_.across(), strips_.context.program))
      return std::nullopt;
    if (group.is_stored) strips_.refuse({"its results come in another order than they are stored in"});
    return Order::dealt;
  }

  void add_tiles(const Group& group, Port& port) {
    const std::optional<Order> order = order_of(group, port);
    if (!order) return;
    const int fields = schedule_.skew > 0 ? group.fields : 1;
    const ScratchTile tile{
        .order = *order,
        .columns = fields * (port.is_dealt && !group.border ? schedule_.copies_of(schedule_.across()) : 1),
        .fields = fields};
    const auto halo =
        is_looked_up(port, schedule_.skew) ? reach_of_strip(strips_).halo : port.behind + port.ahead;
    if (port.is_read && port.reads_ahead)
      tiles_.push_back({&port.filled.emplace(tile), static_cast<int>(halo)});
    if (group.is_stored) tiles_.push_back({&port.drained.emplace(tile), 0});
  }

  /// Tells whether they fit.
  bool place_tiles(int length, int dealt_columns) {
    const int unit = is_transposed_ ? strips_.clusters : 1;
    int& words = strips_.scratchpad_words = strips_.nest.body().table_words;
    for (const auto& [tile, halo] : tiles_) {
      if (tile->order == Order::dealt) {
        tile->columns = dealt_columns;
        tile->dealt_columns = parts_of(strips_.length_of(swept_), strips_.clusters);
      }
      tile->first_word = words;
      tile->depth = (length + halo + unit - 1) / unit * unit;
      tile->length = strips_.length_of(schedule_.along()) + wide(halo);
      words += tile->columns * tile->depth;
    }
    return words <= capacity_;
  }

  void choose_sizes() {
    int columns = plan::thresholds::fewest_swept_tiles;
    auto length = static_cast<int>(std::min<std::int64_t>(along_.extent.value_or(capacity_), capacity_));
    while (length > 0 && !place_tiles(length, columns)) --length;
    if (length <= 0) return strips_.refuse({"its tiles do not fit the scratchpad"});
    if (schedule_.skew > 0) {
      along_.longest = ir::combine(ir::Op::min, along_.longest, wide(length));
      along_.scratchpad_holds = length;
      return;
    }
    if (along_.extent && !is_transposed_) {
      const std::int64_t count = (*along_.extent + length - 1) / length;
      length = static_cast<int>((*along_.extent + count - 1) / count);
    }
    along_.size = along_.scratchpad_holds = length;
    if (std::ranges::any_of(tiles_, [](const Tile& each) { return each.tile->order == Order::dealt; })) {
      plan::Axis& swept = strips_.axis(swept_);
      while (std::int64_t{columns} * strips_.clusters < swept.extent.value_or(swept.likely_extent) &&
             place_tiles(length, columns + 1))
        ++columns;
      swept.freedom = plan::Axis::Freedom::fixed;
      swept.size = swept.scratchpad_holds = std::int64_t{columns} * strips_.clusters;
    }
    place_tiles(length, columns);
  }

  const Groups& groups_;
  StripBuilder& strips_;
  const dc::Schedule& schedule_;
  plan::Axis& along_;
  int capacity_;
  bool is_transposed_;
  int swept_ = no_loop;  ///< The loop along which one kernel call takes many register tiles.
  std::vector<Tile> tiles_;
};

}  // namespace

void share_scratchpad(const Groups& groups, const std::vector<Port*>& ports, StripBuilder& strips) {
  ScratchpadSharer(groups, strips).run(ports);
}

}  // namespace sf95c::xform
