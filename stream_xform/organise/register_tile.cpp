#include "stream_xform/organise/register_tile.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "stream_xform/direct/obstacle.h"
#include "stream_xform/organise/tile_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using isa::Dealing;

/// A tile of more operations keeps the units no busier, and takes long to schedule.
constexpr std::int64_t most_operations = 256;

/// A call of fewer would hardly pay for filling the scratchpad.
constexpr int fewest_tiles = 4;

/// A kernel counts its iterations in an i32.
constexpr std::int64_t most_repeats = std::int64_t{1} << 30;

class TilePlanner {
 public:
  explicit TilePlanner(const Trial& trial)
      : trial_(trial),
        member_(trial.nest.members.front()),
        mapping_(trial.mapping),
        clusters_(trial.context.machine.clusters.count),
        tiler_(trial) {}

  Tiled run() {
    fix_axes();
    for (int access = 0; access < std::ssize(member_.forms); ++access) {
      if (member_.is_kept[access]) operands_.push_back({.loads = {}, .store = access});
    }
    for (int access = 0; access < std::ssize(member_.forms); ++access) {
      if (member_.loads(access)) add_load(access);
    }
    for (Operand& operand : operands_) find_role(operand);
    require_registers();
    if (trial_.context.passes.has(Pass::packing)) pack();
    if (mapping_.swept != no_loop || mapping_.turns) tile_for_scratchpad();
    for (std::span<Operand> rest = operands_; !rest.empty(); rest = rest.subspan(rest[0].fields))
      add_streams(rest.first(rest[0].fields));
    for (auto& [transfer, sites] : loads_) tiler_.add_transfer(std::move(transfer), sites);
    add_kernel();
    for (auto& [transfer, sites] : stores_) tiler_.add_transfer(std::move(transfer), sites);
    tiler_.order_transfers();
    return std::move(tiler_.result);
  }

 private:
  using Pending = std::vector<std::pair<plan::Transfer, std::vector<Site>>>;

  std::int64_t most_copies() const {
    if (!directives_on(trial_.context.program, trial_.nest.statements).empty())
      return std::numeric_limits<int>::max();
    std::int64_t operations = 1;
    for (NodeId id = 0; id < member_.body.flow.size(); ++id)
      operations += member_.live[id] && !member_.body.flow[id].operands.empty() ? 1 : 0;
    return std::max<std::int64_t>(most_operations / operations, 2);
  }

  void fix_axes() {
    plan::Axis& across = tiler_.axis(mapping_.across);
    across.freedom = plan::Axis::Freedom::fixed;
    across.size = std::int64_t{mapping_.rounds} * clusters_;
    if (mapping_.rounds > 1) {
      across.end = across.end / wide(across.size) * wide(across.size);
      if (across.extent) across.extent = *across.extent / across.size * across.size;
      across.likely_extent = across.likely_extent / across.size * across.size;
      if (across.extent.value_or(across.likely_extent) == 0)
        throw Obstacle("the tile is wider than the loop");
    }
    plan::Axis& along = tiler_.axis(mapping_.along);
    if (std::ranges::none_of(member_.forms,
                             [&](const Form& each) { return each.moves_with(mapping_.along); })) {
      along.freedom = plan::Axis::Freedom::fixed;  // it only repeats the work, and takes no room
      along.size = std::clamp<std::int64_t>(along.extent.value_or(most_repeats), 1, most_repeats);
      along.is_parallel = false;
    }
    if (mapping_.jammed == no_loop) return;
    if (!member_.body.reductions.empty() || clusters_ == 1) throw Obstacle("it cannot be jammed");
    plan::Axis& jammed = tiler_.axis(mapping_.jammed);
    jammed.freedom = plan::Axis::Freedom::fixed;
    jammed.size = jam_ = static_cast<int>(
        std::min<std::int64_t>({clusters_, mapping_.swept != no_loop ? clusters_ : mapping_.jam,
                                most_copies(), jammed.extent.value_or(clusters_)}));
  }

  /// How the operand's words must wait in the scratchpad, if they must.
  std::optional<ScratchTile::Order> order_in_scratchpad(const Operand& operand) const {
    using Order = ScratchTile::Order;
    if (!operand.is_along) return std::nullopt;
    const bool lies_along = tiler_.is_contiguous(form_of(operand), mapping_.along);
    if (mapping_.turns) return operand.is_across && lies_along ? std::optional(Order::turned) : std::nullopt;
    if (!form_of(operand).moves_with(mapping_.swept)) return Order::repeated;
    if (lies_along) return std::nullopt;
    if (operand.store) throw Obstacle("its results come in another order than they are stored in");
    return Order::dealt;
  }

  /// Gives those operands their tiles, and cuts the strips to what the scratchpad then holds.
  void tile_for_scratchpad() {
    std::vector<std::pair<ScratchTile*, int>> tiles;  // each with the words of its halo
    for (Operand& operand : operands_) {
      const std::optional<ScratchTile::Order> order = order_in_scratchpad(operand);
      if (!order || operand.field > 0) continue;
      const ScratchTile tile{.order = *order, .columns = operand.is_across ? mapping_.rounds : 1};
      if (operand.reads_ahead()) tiles.emplace_back(&operand.filled.emplace(tile), operand.window() - 1);
      if (operand.store) tiles.emplace_back(&operand.drained.emplace(tile), 0);
    }
    if (mapping_.swept != no_loop) open_swept_axis();
    if (mapping_.turns && (tiles.empty() || clusters_ == 1)) throw Obstacle("it has nothing to transpose");
    plan::Axis& along = tiler_.axis(mapping_.along);
    along.freedom = plan::Axis::Freedom::fixed;
    along.size = along.extent.value_or(along.likely_extent);
    if (tiles.empty()) return;
    if (!trial_.context.passes.has(Pass::scratchpad) || trial_.context.wishes.points ||
        demands_on(trial_.nest, trial_.context.program).strip)
      throw Obstacle("the scratchpad would set the size of its strips");

    const int capacity = trial_.context.machine.clusters.scratchpad_words;
    const int unit = mapping_.turns ? clusters_ : 1;
    const auto lay_out = [&](int length, int dealt_columns) {
      int& words = tiler_.result.scratchpad_words = 0;
      for (const auto& [tile, halo] : tiles) {
        if (tile->order == ScratchTile::Order::dealt) tile->columns = dealt_columns;
        tile->first_word = words;
        tile->depth = (length + halo + unit - 1) / unit * unit;
        tile->length = tiler_.axis(mapping_.along).length + wide(halo);
        words += tile->columns * tile->depth;
      }
      return words <= capacity;
    };
    auto length = static_cast<int>(std::min<std::int64_t>(along.extent.value_or(capacity), capacity));
    while (length > 0 && !lay_out(length, fewest_tiles)) --length;
    if (length == 0) throw Obstacle("its tiles do not fit the scratchpad");
    if (along.extent && !mapping_.turns) {
      const std::int64_t strips = (*along.extent + length - 1) / length;
      length = static_cast<int>((*along.extent + strips - 1) / strips);
    }
    along.size = length;

    int columns = fewest_tiles;
    if (std::ranges::any_of(
            tiles, [](const auto& each) { return each.first->order == ScratchTile::Order::dealt; })) {
      plan::Axis& swept = tiler_.axis(mapping_.swept);
      while (std::int64_t{columns} * clusters_ < swept.extent.value_or(swept.likely_extent) &&
             lay_out(length, columns + 1))
        ++columns;
      swept.freedom = plan::Axis::Freedom::fixed;
      swept.size = std::int64_t{columns} * clusters_;
    }
    lay_out(length, columns);
  }

  /// The streams of a tile have a word or a record for each cluster, so tiles must be that far apart.
  void open_swept_axis() {
    plan::Axis& swept = tiler_.axis(mapping_.swept);
    if (swept.size != clusters_ || swept.extent.value_or(clusters_ + 1) <= clusters_)
      throw Obstacle("it has no second tile");
    swept.freedom = plan::Axis::Freedom::any;
    swept.unit = clusters_;
  }

  const Form& form_of(const Operand& operand) const { return member_.forms[operand.anchor()]; }

  void add_load(int access) {
    for (Operand& operand : operands_) {
      std::optional<Vector> gap = distance(form_of(operand), member_.forms[access]);
      const std::int64_t ahead = gap ? std::exchange((*gap)[mapping_.along], 0) : 0;
      if (!gap || *gap != Vector(gap->size()) || std::abs(ahead) > longest_delay) continue;
      if (ahead != 0 && !trial_.context.passes.has(Pass::sharing) && !(operand.store && ahead < 0)) continue;
      operand.loads.emplace_back(access, static_cast<int>(ahead));
      return;
    }
    operands_.push_back({.loads = {{access, 0}}});
  }

  /// The level inside the last axis that moves the form.
  int level_of(const Form& form) const {
    if (!trial_.context.passes.has(Pass::hoisting)) return trial_.nest.depth();
    int level = 0;
    for (int loop = 0; loop < trial_.nest.depth(); ++loop) {
      if (form.moves_with(loop)) level = std::max(level, tiler_.level_of(loop) + 1);
    }
    return level;
  }

  /// One transfer, or one for each round. `along` has the iterations of that loop from `behind` before the
  /// strip's.
  std::vector<plan::Transfer> transfers_of(const Operand& operand, const Run& along, int behind,
                                           bool is_tiled) {
    const Form& form = form_of(operand);
    std::vector<Expr> first = tiler_.origin();
    first[mapping_.along] = first[mapping_.along] - wide(behind);
    const Run jammed = operand.is_jammed ? Run{mapping_.jammed, tiler_.axis(mapping_.jammed).length} : Run{};
    const auto one = [&](const Run& words, const Run& records, Dealing dealing) {
      return std::vector{tiler_.transfer(form, first, words, records, dealing)};
    };
    const Run record{no_loop, wide(operand.fields)};
    if (operand.fields > 1 && operand.is_along) return one(record, along, Dealing::padded_to_rounds);
    if (operand.fields > 1)
      return one(record, {mapping_.across, tiler_.axis(mapping_.across).length}, Dealing::by_record);
    if (!operand.is_across) {
      if (!operand.is_along) return one({}, jammed, Dealing::by_word);
      if (operand.is_jammed && tiler_.is_contiguous(form, mapping_.along))
        return one(along, jammed, Dealing::by_record);
      return one(jammed, along, Dealing::padded_to_rounds);
    }
    if (operand.is_along && operand.is_jammed) throw Obstacle("a reference moves with all three loops");
    const Run& other = operand.is_along ? along : jammed;
    const Run across{mapping_.across, tiler_.axis(mapping_.across).length};
    if (other.loop == no_loop) return one({}, across, Dealing::by_word);
    if (mapping_.turns && is_tiled) return one(along, across, Dealing::padded_to_rounds);
    if (tiler_.is_contiguous(form, mapping_.across)) return one(across, other, Dealing::padded_to_rounds);
    std::vector<plan::Transfer> transfers;
    for (int round = 0; round < mapping_.rounds; ++round) {
      const Run records{mapping_.across, mapping_.rounds > 1 ? wide(clusters_) : across.count};
      transfers.push_back(tiler_.transfer(form, first, other, records, Dealing::by_record));
      first[mapping_.across] = first[mapping_.across] + wide(clusters_);
    }
    return transfers;
  }

  /// A tile that keeps more than a third of the adders' files full leaves too little for the values in
  /// flight. It would spill, and take long to schedule.
  void require_registers() const {
    const Machine::Clusters& cluster = trial_.context.machine.clusters;
    const int files = 2 * (cluster.adders > 0 ? cluster.adders * cluster.lrf_words
                                              : cluster.multipliers * cluster.multiplier_lrf_words);
    int kept = 0;
    for (const Operand& operand : operands_) {
      const int copies = (operand.is_across ? mapping_.rounds : 1) * (operand.is_jammed ? jam_ : 1);
      kept += copies * (operand.is_along ? operand.window() - 1 : 1);
    }
    if (std::int64_t{mapping_.rounds} * jam_ > most_copies())
      throw Obstacle("a tile of that size has too many operations");
    if (mapping_.rounds > 1 && 3 * kept > files) throw Obstacle("a tile of that size does not fit the LRFs");
  }

  /// Whether the second is the element after the first, and both have a role that takes records.
  bool is_next_field(const Operand& a, const Operand& b) const {
    Form next = form_of(a);
    next.offsets[0] = next.offsets[0] + wide(1);
    const bool is_alike = a.store.has_value() == b.store.has_value() && a.loads.empty() == b.loads.empty();
    return is_alike && a.is_across != a.is_along && !a.is_jammed && a.window() == 1 && b.window() == 1 &&
           next.matrix[0] == Vector(trial_.nest.depth()) &&
           distance(next, form_of(b)) == Vector(trial_.nest.depth());
  }

  /// Puts the fields of each record side by side in the list, if the first of them comes first.
  void pack() {
    for (auto first = operands_.begin(); first != operands_.end(); first += first->fields) {
      auto end = first + 1;
      while (first->is_across || end - first < clusters_) {
        const auto next = std::find_if(end, operands_.end(),
                                       [&](const Operand& each) { return is_next_field(end[-1], each); });
        if (next == operands_.end()) break;
        std::iter_swap(end++, next);
      }
      for (auto each = first; each != end; ++each) {
        each->field = static_cast<int>(each - first);
        each->fields = static_cast<int>(end - first);
      }
    }
  }

  void find_role(Operand& operand) const {
    const Form& form = form_of(operand);
    operand.is_across = form.moves_with(mapping_.across);
    operand.is_along = form.moves_with(mapping_.along);
    operand.is_jammed = form.moves_with(mapping_.jammed);
  }

  void add_streams(std::span<Operand> record) {
    Operand& operand = record.front();
    const Form& form = form_of(operand);
    std::vector<Site> loaded;
    std::vector<Site> stored;
    for (const Operand& field : record) {
      for (const auto& [access, ahead] : field.loads) loaded.push_back({0, access});
      if (field.store) stored.push_back({0, *field.store});
    }
    if (!operand.is_across && !operand.is_along && !operand.is_jammed) {
      if (operand.store ||
          std::ranges::count(trial_.nest.dependences, loaded.front(), &Dependence::load) > 0) {
        throw Obstacle("the host would read what the strips write");
      }
      operand.argument = form.element_at(tiler_.origin(), trial_.context.program);
      return;
    }

    const Expr length = tiler_.axis(mapping_.along).length;
    const auto add = [&](plan::Transfer& transfer, std::vector<int>& numbers,
                         std::optional<plan::Stream> same) {
      const Expr& words = transfer.data.length;
      transfer.data =
          same ? *same
               : tiler_.add_buffer(tiler_.name_of({0, operand.anchor()}), words, words, level_of(form));
      numbers.push_back(static_cast<int>(streams_.size()));
      streams_.push_back(transfer.data);
    };
    if (!loaded.empty()) {
      const Expr count = (operand.reads_ahead() ? length : wide(0)) + wide(operand.window() - 1);
      for (plan::Transfer& transfer :
           transfers_of(operand, {mapping_.along, count}, operand.behind(), operand.filled.has_value())) {
        add(transfer, operand.inputs, std::nullopt);
        loads_.emplace_back(std::move(transfer), loaded);
      }
    }
    for (plan::Transfer& transfer :
         operand.store ? transfers_of(operand, {mapping_.along, length}, 0, operand.drained.has_value())
                       : std::vector<plan::Transfer>{}) {
      const bool is_in_place = !operand.is_along && !loaded.empty();
      add(transfer, operand.outputs,
          is_in_place ? std::optional(streams_[operand.inputs[operand.outputs.size()]]) : std::nullopt);
      transfer.is_store = true;
      stores_.emplace_back(std::move(transfer), stored);
    }
    for (Operand& field : record.subspan(1)) {
      field.inputs = operand.inputs;
      field.outputs = operand.outputs;
      field.filled = operand.filled;
    }
  }

  void add_kernel() {
    const Machine& machine = trial_.context.machine;
    tiler_.require_few(streams_);
    TileTerms terms{mapping_, jam_, tiler_.axis(mapping_.across).length, tiler_.axis(mapping_.along).length};
    if (mapping_.swept != no_loop)
      terms.tiles = round_up(tiler_.axis(mapping_.swept).length, clusters_) / wide(clusters_);
    for (int loop = 0; loop < trial_.nest.depth(); ++loop)
      terms.first_counters.push_back(tiler_.counter_at(member_, loop, 0));
    tiler_.add_kernel(build_tile_kernel(member_, operands_, terms, machine, trial_.swizzles), streams_);
  }

  const Trial& trial_;
  const Member& member_;
  const Mapping& mapping_;
  int clusters_;
  int jam_ = 1;
  Tiler tiler_;
  std::vector<Operand> operands_;
  std::vector<plan::Stream> streams_;  ///< Of the kernel.
  Pending loads_;
  Pending stores_;
};

}  // namespace

Tiled map_to_register_tile(const Trial& trial) {
  return TilePlanner(trial).run();
}

}  // namespace sf95c::xform
