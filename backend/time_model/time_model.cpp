#include "backend/time_model/time_model.h"

#include <algorithm>
#include <cmath>

#include "backend/plan/footprint.h"
#include "backend/plan/register_choice.h"
#include "backend/time_model/step_cost.h"
#include "core/ir/affine.h"
#include "core/isa/outline.h"

namespace sf95c::plan {
namespace {

using ir::Expr;

/// What the host computes for each stream instruction, with its share of the loop over strips.
constexpr double typical_operand_operations = 5;

class ClosedForm {
 public:
  ClosedForm(const StripLoop& loop, const std::vector<std::int64_t>& extents, Model& model)
      : loop_(loop),
        machine_(model.machine),
        memory_(model.memory),
        value_([this](const Expr& expr) {
          return value_in_full_strip(in_first_turn(with_likely_counts(expr)));
        }),
        lacks_descriptors_(lacks_descriptors(loop, model.machine)),
        visits_{1.0},
        buffer_cycles_(loop.buffers.size()) {
    for (std::size_t level = 0; level < loop.axes.size(); ++level) {
      const Axis& axis = loop.axes[level];
      // An axis that is known to be empty has strips of no length, and may be priced for other extents.
      const std::int64_t size = std::max<std::int64_t>(value_(axis.size_when_run()).value_or(axis.size), 1);
      const std::int64_t strips = (extents[level] + size - 1) / size;
      const bool is_fixed = axis.freedom == Axis::Freedom::fixed;
      lengths_.push_back(is_fixed ? std::min(size, extents[level]) : (extents[level] + strips - 1) / strips);
      visits_.push_back(visits_.back() * static_cast<double>(strips));
    }
  }

  Demand run() {
    for (int number = 0; const Step& step : loop_.steps) {
      enter_repeats(number++);
      std::visit([&](const auto& what) { add(what, turns_ * visits_[loop_.level_of(step)]); }, step);
    }
    demand_.strips = visits_.back();
    demand_.memory = std::max(demand_.serial_memory / machine_.memory.address_generators, on_channels_);
    double steady = std::max(
        {demand_.host, demand_.memory, demand_.clusters, srf_words_ / machine_.peak_srf_words_per_cycle()});
    for (std::size_t buffer = 0; buffer < buffer_cycles_.size(); ++buffer)
      steady = std::max(steady, buffer_cycles_[buffer] / loop_.buffers[buffer].depth);

    // The memory has few buffers to load ahead into, so it idles through the strips that a resident holds.
    steady = std::max(steady, demand_.memory + resident_strips_ * std::max(demand_.clusters, demand_.host));

    // Where the pipeline fills, a strip's loads, kernels and stores take turns.
    const double memory =
        std::max(first_loads_.cycles() + first_stores_.cycles(), demand_.host / demand_.strips);
    const double fill = std::max(memory + (demand_.clusters - steady) / demand_.strips, 0.0);
    demand_.cycles = steady + fill * fills() + 2.0 * loop_.accumulators.size() * instruction_cycles();
    return demand_;
  }

 private:
  /// Transfers that run side by side.
  struct Batch {
    double longest = 0;
    double on_generators = 0;
    double on_channels = 0;
    double cycles() const { return std::max({longest, on_generators, on_channels}); }
  };

  /// Every turn of the repeats around the step is taken to be like the first.
  void enter_repeats(int step) {
    first_turn_.clear();
    turns_ = 1;
    for (const Repeat& repeat : loop_.repeats) {
      if (step < repeat.first_step || step >= repeat.end_step) continue;
      first_turn_[repeat.counter.variable()] = in_first_turn(repeat.begin);
      for (const ir::Stmt& stmt : repeat.head)
        first_turn_[ir::target_of(stmt).variable()] = in_first_turn(stmt.as<ir::Assign>()->value);
      const std::optional<std::int64_t> span = value_(ir::tidy(repeat.end - repeat.begin));
      const std::int64_t stride = std::max<std::int64_t>(value_(repeat.step).value_or(1), 1);
      if (span) turns_ *= std::max(static_cast<double>(*span) / static_cast<double>(stride), 0.0);
    }
  }

  Expr with_likely_counts(const Expr& expr) const {
    if (loop_.likely_counts.empty()) return expr;
    for (const auto& [count, likely] : loop_.likely_counts) {
      if (expr == count || expr == ir::convert(count, ir::Type::i32)) return ir::integer(likely, expr.type());
    }
    if (expr.kind() != Expr::Kind::operation) return expr;
    std::vector<Expr> operands = expr.operands();
    for (Expr& each : operands) each = with_likely_counts(each);
    return expr.with_operands(std::move(operands));
  }

  Expr in_first_turn(const Expr& expr) const {
    if (first_turn_.empty()) return expr;
    return ir::rewrite(expr, [&](const Expr& node) {
      const auto found = first_turn_.find(node.variable());
      return found != first_turn_.end() ? ir::convert(found->second, node.type()) : node;
    });
  }

  /// What cuts a length short in the last strips is the second operand of a `min`.
  std::optional<std::int64_t> value_in_full_strip(const Expr& expr) const {
    if (const std::optional<std::int64_t> value = evaluate(expr, loop_, lengths_);
        value || loop_.axes.empty() || !loop_.axes.back().longest)
      return value;
    const auto uncut = [&](const Expr& node) {
      return node.is(ir::Op::min) && !evaluate(node, loop_, lengths_) ? node.operands()[0] : node;
    };
    return evaluate(ir::rewrite(expr, uncut), loop_, lengths_);
  }

  double instruction_cycles() const {
    const double operands = typical_operand_operations * machine_.host.cycles_per_operation;
    return std::max<double>(machine_.host.cycles_per_instruction + operands,
                            machine_.controller.issue_cycles);
  }

  /// How often a load waits for the stores before it.
  double fills() const {
    double count = loop_.host_loops.empty() || !loop_.accumulators.empty() ? 1 : 0;
    for (const Transfer* transfer : loop_.transfers()) {
      for (const Conflict& conflict : transfer->conflicts) {
        if (conflict.level) count = std::max(count, visits_[*conflict.level]);
      }
    }
    return loop_.coverage ? count : std::max(count, 1.0);
  }

  bool moves_between_visits(const Expr& expr) const {
    bool moves = false;
    ir::for_each_node(expr, [&](const Expr& node) {
      for (std::size_t level = 0; level < loop_.axes.size(); ++level) {
        moves = moves || (node == loop_.axes[level].origin && visits_[level + 1] > visits_[level]);
      }
    });
    return moves;
  }

  bool moves_between_turns(const Expr& expr) const { return turns_ > 1 && in_first_turn(expr) != expr; }

  bool moves_with_all(const Expr& expr) const {
    return std::ranges::all_of(loop_.axes, [&](const Axis& axis) {
      bool moves = false;
      ir::for_each_node(expr, [&](const Expr& node) { moves = moves || node == axis.origin; });
      return moves;
    });
  }

  double share_that_stays(const Transfer& load, double visits) const {
    const auto words = static_cast<double>(buffer_words(loop_.buffers[load.data.buffer], loop_, machine_));
    const auto spare = static_cast<double>(
        load.may_stay ? stream_capacity(machine_) - srf_words(loop_, machine_) : load.slot_words);
    return words == 0 ? 1 : std::clamp(std::floor(spare / words) / visits, 0.0, 1.0);
  }

  void add(const Transfer& transfer, double all_visits) {
    const double kept =
        all_visits * (transfer.may_stay || transfer.slot_words > 0 ? share_that_stays(transfer, all_visits)
                                                                   : transfer.kept_share);
    if (transfer.relay && value_(transfer.relay->is_out_of_line) != 0) {
      const isa::Microcode& code = transfer.relay->call.code();
      const auto words = static_cast<double>(value_(transfer.relay->image_words).value_or(typical_extent));
      const isa::MicroLoop* main = isa::main_loop(code);
      const double cycles = static_cast<double>(code.words.size()) +
                            words / machine_.clusters.count * (main != nullptr ? main->interval : 0);
      add(transfer.relay->call, {cycles, words * static_cast<double>(code.streams.size())}, kept);
    }
    if (moves_between_visits(transfer.base)) demand_.host += kept * instruction_cycles();  // its descriptor
    const double visits = all_visits - kept;
    if (visits <= 0) return;
    if (kept > 0 && moves_with_all(transfer.base))
      resident_strips_ = std::max(resident_strips_, kept / all_visits);

    const auto [pattern, words] = cost_of(transfer, value_, machine_);
    AccessPattern other = pattern;
    other.is_store = !pattern.is_store;
    const double alone = machine_.controller.issue_cycles + memory_.latency(transfer.is_store) +
                         words * memory_.cycles_per_word({pattern});
    const double shared = std::min(words * memory_.cycles_per_word({pattern, other}) / 2, alone);
    const double on_channels = std::min(shared, std::max(shared * 2 / machine_.memory.address_generators,
                                                         words / machine_.peak_memory_words_per_cycle()));
    Batch& batch = transfer.is_store ? first_stores_ : first_loads_;
    batch.longest = std::max(batch.longest, alone);
    batch.on_generators += turns_ * alone / machine_.memory.address_generators;
    batch.on_channels += turns_ * on_channels;
    demand_.serial_memory += visits * alone;
    on_channels_ += visits * on_channels;
    buffer_cycles_[transfer.data.buffer] += visits * alone;
    srf_words_ += visits * static_cast<double>(value_(transfer.data.length).value_or(typical_extent));
    demand_.host += 2 * visits * instruction_cycles();  // its address register, and itself
    if (lacks_descriptors_ || moves_between_turns(transfer.data.offset))
      demand_.host += visits * instruction_cycles();
  }

  void add(const KernelCall& call, double visits) { add(call, cost_of(call, value_, machine_), visits); }

  void add(const KernelCall& call, KernelCost cost, double visits) {
    const double cycles = machine_.controller.issue_cycles +
                          std::max(cost.cycles, cost.srf_words / machine_.peak_srf_words_per_cycle());
    demand_.clusters += visits * cycles;
    srf_words_ += visits * cost.srf_words;
    std::vector<bool> is_used(loop_.buffers.size());
    for (const Stream& stream : call.streams) is_used[stream.buffer] = true;
    for (std::size_t buffer = 0; buffer < is_used.size(); ++buffer)
      buffer_cycles_[buffer] += is_used[buffer] ? visits * cycles : 0;
    const auto changes = [&](const Argument& each) {
      return moves_between_visits(each.value) || moves_between_turns(each.value);
    };
    const auto moves = [&](const Stream& each) {
      return lacks_descriptors_ || moves_between_turns(each.offset);
    };
    const auto writes =
        std::ranges::count_if(call.arguments, changes) + std::ranges::count_if(call.streams, moves);
    demand_.host += visits * static_cast<double>(1 + writes) * instruction_cycles();
  }

  const StripLoop& loop_;
  const Machine& machine_;
  MemoryModel& memory_;
  Lookup value_;
  bool lacks_descriptors_;                     ///< Then each use of a stream writes one.
  std::vector<std::int64_t> lengths_;          ///< Of an average strip.
  std::vector<double> visits_;                 ///< For each level, how many strips it has in all.
  std::map<ir::VariableId, Expr> first_turn_;  ///< What the repeats around the present step set.
  double turns_ = 1;                           ///< Of that step, in one strip.

  Demand demand_;
  double resident_strips_ = 0;  ///< Their share of all.
  double on_channels_ = 0;
  double srf_words_ = 0;
  std::vector<double> buffer_cycles_;  ///< For how long some copy of each is being filled or emptied.
  Batch first_loads_;
  Batch first_stores_;
};

}  // namespace

std::vector<std::int64_t> likely_extents(const StripLoop& loop) {
  std::vector<std::int64_t> extents;
  extents.reserve(loop.axes.size());
  for (const Axis& axis : loop.axes) extents.push_back(axis.extent.value_or(axis.likely_extent));
  return extents;
}

Demand demand_of(const StripLoop& loop, const std::vector<std::int64_t>& extents, Model& model) {
  if (loop.time_tile)
    return {.strips = static_cast<double>(extents.back()), .cycles = loop.time_tile->likely_cycles};
  return std::ranges::min(extents) <= 0 ? Demand{} : ClosedForm(loop, extents, model).run();
}

double streamed_cycles(const StripLoop& loop, const std::vector<std::int64_t>& extents, const Region& region,
                       Model& model) {
  const double cycles = demand_of(loop, extents, model).cycles;
  return cycles > 0 && region.runs_once && loop.host_loops.empty() ? cycles + first_run_cycles(loop, model)
                                                                   : cycles;
}

double first_run_cycles(const StripLoop& loop, Model& model) {
  double instructions = 1.0 + loop.buffers.size();
  double microcode = 0;
  for (const Step& step : loop.steps) {
    if (const auto* call = std::get_if<KernelCall>(&step)) {
      instructions += 1.0 + call->arguments.size();
      microcode += microcode_cycles(*call, model);
    }
  }
  const double sending = instructions * model.machine.host.cycles_per_instruction;
  return sending + microcode / 2;  // they overlap in part
}

}  // namespace sf95c::plan
