#include "stream_xform/organise/wavefront.h"

#include <utility>

#include "core/ir/affine.h"
#include "dc_matrix/layout.h"
#include "stream_xform/conditions.h"
#include "stream_xform/direct/obstacle.h"
#include "stream_xform/organise/wave_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using Kind = WaveOperand::Kind;

class WavePlanner {
 public:
  explicit WavePlanner(const Trial& trial)
      : trial_(trial),
        member_(trial.nest.members.front()),
        mapping_(trial.mapping),
        program_(trial.context.program),
        machine_(trial.context.machine),
        tiler_(trial),
        along_(tiler_.axis(mapping_.along)) {}

  Tiled run() {
    skew_axes();
    for (int access = 0; access < std::ssize(member_.forms); ++access) {
      if (member_.is_kept[access]) operands_.push_back({.anchor = access, .is_stored = true});
    }
    for (int access = 0; access < std::ssize(member_.forms); ++access) {
      if (member_.loads(access)) add_load(access);
    }
    terms_.is_reversed = !rises(member_.forms[operands_.front().anchor], mapping_.along);
    for (const WaveOperand& operand : operands_) {
      if (operand.kind == Kind::rows) require_plain_rows(operand);
    }
    share_scratchpad();
    for (WaveOperand& operand : operands_) add_streams(operand);
    tiler_.require_few(streams_);
    tiler_.add_kernel(build_wave_kernel(trial_, tiler_, operands_, terms_), streams_);
    for (auto& [transfer, sites] : stores_) tiler_.add_transfer(std::move(transfer), sites);
    order_strips();
    return std::move(tiler_.result);
  }

 private:
  void require(const Expr& condition) { tiler_.result.condition = both(tiler_.result.condition, condition); }
  void limit_length(const Expr& longest) { along_.longest = ir::combine(Op::min, along_.longest, longest); }

  /// The last lane ends later than the first.
  void skew_axes() {
    plan::Axis& across = tiler_.axis(mapping_.across);
    across.freedom = plan::Axis::Freedom::fixed;
    across.size = std::int64_t{mapping_.rounds} * machine_.clusters.count;
    if (across.extent <= across.size - machine_.clusters.count && across.extent)
      throw Obstacle("the band is wider than the loop");
    const std::int64_t delay = mapping_.skew * (across.size - 1);
    terms_ = {.rounds = mapping_.rounds,
              .skew = mapping_.skew,
              .origin = along_.origin,
              .extent = along_.end,
              .lanes = across.length};
    terms_.length =
        ir::combine(Op::min, along_.length,
                    terms_.extent + wide(mapping_.skew) * (across.length - wide(1)) - along_.origin);
    terms_.table_origin = ir::combine(Op::max, along_.origin - wide(delay), wide(0));
    terms_.table_length =
        ir::combine(Op::min, along_.length + wide(delay),
                    ir::combine(Op::min, along_.origin + along_.length, terms_.extent) - terms_.table_origin);
    along_.end = along_.longest = along_.end + wide(delay);
    along_.likely_extent += delay;
    if (along_.extent) *along_.extent += delay;
    table_halo_ = static_cast<int>(delay) + machine_.clusters.count;
  }

  bool joins(WaveOperand& operand, int access, const Form& anchor) const {
    std::optional<Vector> gap = distance(anchor, member_.forms[access]);
    const auto ahead = static_cast<int>(gap ? std::exchange((*gap)[mapping_.along], 0) : 0);
    if (!gap || *gap != Vector(gap->size()) || std::abs(ahead) > longest_delay) return false;
    operand.loads.emplace_back(access, ahead);
    operand.behind = std::max(operand.behind, -ahead);
    operand.ahead = std::max(operand.ahead, ahead);
    return true;
  }

  /// The operand whose results the access takes from the lane before, if it does.
  std::optional<int> source_of(int access) const {
    for (const Dependence& each : trial_.nest.dependences) {
      if (each.is_flow && each.load.access == access && each.distance[mapping_.across] > 0 &&
          mapping_.on_host(each.distance) == 0)
        return std::ranges::find(operands_, each.store.access, &WaveOperand::anchor) - operands_.begin();
    }
    return std::nullopt;
  }

  /// A border counts its iterations from the element over the one that is stored.
  Form form_of(const WaveOperand& operand) const {
    if (operand.kind != Kind::border) return member_.forms[operand.anchor];
    Form form = member_.forms[operands_[operand.below].anchor];
    for (std::size_t d = 0; d < form.offsets.size(); ++d)
      form.offsets[d] = form.offsets[d] - wide(form.matrix[d][mapping_.across]);
    return form;
  }

  void add_load(int access) {
    const Form& form = member_.forms[access];
    const std::optional<int> below = source_of(access);
    const bool moves_across = form.moves_with(mapping_.across);
    const Kind kind = below                             ? Kind::border
                      : form.moves_with(mapping_.along) ? (moves_across ? Kind::rows : Kind::table)
                                                        : (moves_across ? Kind::per_lane : Kind::argument);
    auto operand = std::ranges::find_if(operands_, [&](WaveOperand& each) {
      return each.kind == kind && kind <= Kind::border && joins(each, access, form_of(each));
    });
    if (operand == operands_.end()) {
      operand = operands_.insert(operand, {.kind = kind, .anchor = access, .below = below.value_or(0)});
      if (!joins(*operand, access, form_of(*operand))) throw Obstacle("it reaches too far along its rows");
    }
    if (below)
      operands_[*below].behind =
          std::max(operands_[*below].behind, mapping_.skew - operand->loads.back().second);
  }

  /// The subscript that the loop moves.
  static std::size_t dimension_of(const Form& form, int loop) {
    return std::ranges::find_if(form.matrix, [&](const Vector& row) { return row[loop] != 0; }) -
           form.matrix.begin();
  }

  static bool rises(const Form& form, int loop) { return form.matrix[dimension_of(form, loop)][loop] > 0; }

  /// A lane runs on into the rows beside its own. Those must belong to the array, and no two lanes of a strip
  /// may store the same word.
  void require_plain_rows(const WaveOperand& operand) {
    const Form& form = member_.forms[operand.anchor];
    const ir::Variable& array = program_.variables[form.array];
    if (!form.is_separable() || form.matrix[0][mapping_.along] != (terms_.is_reversed ? -1 : 1) ||
        rises(form, mapping_.across) == terms_.is_reversed)
      throw Obstacle(
          "its loops do not all run the same way through memory, the inner one along the first subscript");
    const auto lies_among = [&](const Form& other) {
      return dc::are_interleaved(program_, form.array, other.array);
    };
    if (std::ranges::any_of(member_.forms, lies_among))
      throw Obstacle("its rows would run on into components of another type");
    Expr bytes = wide(isa::size_of(array.type));
    for (std::size_t d = 0; d <= dimension_of(form, mapping_.across); ++d) {
      const auto& [lower, upper, stride] = array.dimensions[d];
      require(ir::combine(Op::equal, stride, bytes));
      if (upper) bytes = stride * (upper - lower + wide(1));
    }
    const Expr room =
        ir::apply(Op::abs, {form.stride(mapping_.across, program_)}) / wide(isa::size_of(array.type)) -
        wide(mapping_.skew);
    require(ir::combine(Op::greater_equal, room, wide(std::max(operand.behind, 1))));
    if (operand.is_stored) limit_length(room);
  }

  int columns_of(const WaveOperand& operand) const {
    if (operand.kind == Kind::table) return 1;
    if (!terms_.is_reversed || operand.kind > Kind::border) return 0;
    return operand.kind == Kind::border ? 1 : mapping_.rounds * (operand.is_stored ? 2 : 1);
  }

  void share_scratchpad() {
    int columns = 0;
    int halo = 0;
    for (const WaveOperand& operand : operands_) {
      columns += columns_of(operand);
      halo = std::max(halo, operand.kind == Kind::table ? table_halo_ : operand.behind + operand.ahead);
    }
    if (columns == 0) return;
    terms_.depth = machine_.clusters.scratchpad_words / columns;
    if (terms_.depth <= halo || !trial_.context.passes.has(Pass::scratchpad))
      throw Obstacle("its tiles do not fit the scratchpad");
    limit_length(wide(terms_.depth - halo));
    for (WaveOperand& operand : operands_) {
      operand.first_word = tiler_.result.scratchpad_words;
      tiler_.result.scratchpad_words += columns_of(operand) * terms_.depth;
    }
  }

  /// So many records, for the lanes from the first on, and with so many iterations before and after the
  /// strip's.
  plan::Transfer parallelogram(const Form& form, int first_lane, const Expr& records, int behind,
                               int ahead) const {
    std::vector<Expr> first = tiler_.origin();
    first[mapping_.across] = first[mapping_.across] + wide(first_lane);
    first[mapping_.along] = first[mapping_.along] - wide(std::int64_t{mapping_.skew} * first_lane) +
                            (terms_.is_reversed ? terms_.length + wide(ahead - 1) : wide(-behind));
    const Expr words = terms_.length + wide(behind + ahead);
    const int bytes = isa::size_of(program_.variables[form.array].type);
    return {.data = {.length = tiler_.length_of(words, records, isa::Dealing::by_record)},
            .base = ir::address_of(form.element_at(first, program_)),
            .stride = form.stride(mapping_.across, program_) -
                      form.stride(mapping_.along, program_) * wide(mapping_.skew),
            .record_words = words,
            .element_bytes = bytes,
            .dealing = isa::Dealing::by_record,
            .strays = true,
            .records = records,
            .typical_stride = trial_.context.model.size * bytes};
  }

  /// A last band of few rows has rounds without any, and strips without iterations.
  void add_stream(WaveOperand& operand, plan::Transfer transfer, const Expr& words) {
    const Expr work = ir::combine(Op::min, terms_.length, transfer.records);
    transfer.is_needed = ir::combine(Op::greater, work, wide(0));
    const Expr length =
        transfer.data.length * ir::combine(Op::min, wide(1), ir::combine(Op::max, work, wide(0)));
    transfer.data =
        tiler_.add_buffer(tiler_.name_of({0, operand.anchor}), words, length, trial_.nest.depth());
    (transfer.is_store ? operand.outputs : operand.inputs).push_back(static_cast<int>(streams_.size()));
    streams_.push_back(transfer.data);
    if (transfer.is_store) {
      stores_.emplace_back(std::move(transfer), std::vector<Site>{{0, operand.anchor}});
    } else {
      tiler_.add_transfer(std::move(transfer), {{0, operand.anchor}});
    }
  }

  void add_streams(WaveOperand& operand) {
    const Form form = form_of(operand);
    const int clusters = machine_.clusters.count;
    const Expr words = (along_.length + wide(operand.behind + operand.ahead)) * wide(clusters);
    std::vector<Expr> first = tiler_.origin();
    if (operand.kind > Kind::border &&
        std::ranges::count(trial_.nest.dependences, Site{0, operand.anchor}, &Dependence::load) > 0)
      throw Obstacle("a reference that one loop does not move reads what the strips write");
    if (operand.kind == Kind::argument) {
      operand.value = form.element_at(first, program_);
    } else if (operand.kind == Kind::per_lane) {
      add_stream(operand,
                 tiler_.transfer(form, first, {}, {mapping_.across, terms_.lanes}, isa::Dealing::by_word),
                 terms_.lanes);
    } else if (operand.kind == Kind::table) {
      first[mapping_.along] = terms_.table_origin;
      add_stream(
          operand,
          tiler_.transfer(form, first, {}, {mapping_.along, terms_.table_length}, isa::Dealing::by_word),
          along_.length + wide(table_halo_));
    } else if (operand.kind == Kind::border) {
      add_stream(operand, parallelogram(form, 0, wide(1), operand.behind, operand.ahead), words);
    }
    for (const bool is_store : {false, true}) {
      for (int round = 0;
           operand.kind == Kind::rows && (operand.is_stored || !is_store) && round < mapping_.rounds;
           ++round) {
        const Expr records =
            ir::combine(Op::min, wide(clusters), terms_.lanes - wide(std::int64_t{round} * clusters));
        plan::Transfer transfer = parallelogram(form, round * clusters, records,
                                                is_store ? 0 : operand.behind, is_store ? 0 : operand.ahead);
        transfer.is_store = is_store;
        add_stream(operand, std::move(transfer), words);
      }
    }
  }

  /// The stores of one strip take different words. Any other two transfers of an array may meet.
  void order_strips() {
    std::vector<plan::Step>& steps = tiler_.result.loop.steps;
    for (plan::Step& step : steps) {
      auto* later = std::get_if<plan::Transfer>(&step);
      for (int number = 0; later != nullptr && number < std::ssize(steps); ++number) {
        const auto* earlier = std::get_if<plan::Transfer>(&steps[number]);
        if (earlier != nullptr && earlier->array() == later->array() && earlier->is_store != later->is_store)
          later->conflicts.push_back({plan::same_loop, number, trial_.nest.depth()});
      }
    }
  }

  const Trial& trial_;
  const Member& member_;
  const Mapping& mapping_;
  const ir::Program& program_;
  const Machine& machine_;
  Tiler tiler_;
  plan::Axis& along_;
  WaveTerms terms_;
  int table_halo_ = 0;  ///< The words that a table has beyond the strip's length, at most.
  std::vector<WaveOperand> operands_;
  std::vector<plan::Stream> streams_;  ///< Of the kernel.
  std::vector<std::pair<plan::Transfer, std::vector<Site>>> stores_;
};

}  // namespace

Tiled map_to_wavefront(const Trial& trial) {
  return WavePlanner(trial).run();
}

}  // namespace sf95c::xform
