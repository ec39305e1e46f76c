#include "stream_xform/organise/wave_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using Kind = WaveOperand::Kind;

/// The elements from the furthest behind to the furthest ahead.
using Window = std::vector<Value>;

class WaveKernel {
 public:
  WaveKernel(const Trial& trial, const Tiler& tiler, const std::vector<WaveOperand>& operands,
             const WaveTerms& terms)
      : trial_(trial),
        tiler_(tiler),
        member_(trial.nest.members.front()),
        operands_(operands),
        terms_(terms),
        kernel_(member_.body.reductions, trial.context.machine) {}

  KernelDraft build() {
    for (const WaveOperand& operand : operands_) {
      for (std::size_t i = 0; i < operand.inputs.size() + operand.outputs.size(); ++i)
        kernel_.add_stream({}, i >= operand.inputs.size());
    }
    for (const WaveOperand& operand : operands_) fill(operand);
    if (terms_.is_reversed) cursor_ = counting(bring_in(terms_.length - wide(1)), ir::integer(-1));
    for (const WaveOperand& operand : operands_) windows_.push_back(open_windows(operand));
    for (int round = 0; round < terms_.rounds; ++round) run_round(round);
    inside_.insert(inside_.end(), advance_.begin(), advance_.end());
    call_.emplace_back(kernel_.loop(terms_.length, false, std::move(inside_)));
    for (const WaveOperand& operand : operands_) drain(operand);
    return kernel_.finish(std::move(call_));
  }

 private:
  Value bring_in(const Expr& value) { return kernel_.bring_in(ir::convert(value, Type::i32)); }

  Value counting(Value first, const Expr& step) {
    const Value value = kernel_.copy(call_, first);
    kernel_.advance(advance_, value, step);
    return value;
  }

  /// first + step * (the lane's number)
  Value by_lane(int round, const Expr& first, std::int64_t step) {
    return kernel_.across_clusters(first + ir::integer(step * round * kernel_.clusters, first.type()),
                                   ir::integer(step, first.type()));
  }

  /// The lane's iteration of its row, plus a constant.
  Value iteration(int round, const Expr& more) {
    return counting(by_lane(round, ir::convert(terms_.origin + more, Type::i32), -terms_.skew),
                    ir::integer(1));
  }

  template <class Body>
  void walk(const Expr& count, int step, Body&& body) {
    const Value index = kernel_.copy(call_, bring_in(wide(0)));
    Steps inside;
    body(inside, index);
    kernel_.advance(inside, index, ir::integer(step));
    call_.emplace_back(kernel_.loop(count, false, std::move(inside)));
  }

  /// Its outputs follow its inputs.
  int word_of(const WaveOperand& operand, std::size_t stream) const {
    return operand.first_word + static_cast<int>(stream) * terms_.depth;
  }

  void fill(const WaveOperand& operand) {
    const int clusters = kernel_.clusters;
    if (operand.kind == Kind::table) {
      walk(round_up(terms_.table_length, clusters) / wide(clusters), clusters,
           [&](Steps& inside, Value index) {
             const Value round = kernel_.read(inside, operand.inputs[0]);
             for (int i = 0; i < clusters; ++i)
               kernel_.write_scratchpad(inside, operand.first_word + i, index,
                                        trial_.swizzles.broadcast(kernel_, inside, round, i));
           });
    } else if (terms_.is_reversed && operand.kind <= Kind::border) {
      walk(terms_.length + wide(operand.behind + operand.ahead), 1, [&](Steps& inside, Value index) {
        for (std::size_t i = 0; i < operand.inputs.size(); ++i)
          kernel_.write_scratchpad(inside, word_of(operand, i), index,
                                   kernel_.read(inside, operand.inputs[i]));
      });
    }
  }

  void drain(const WaveOperand& operand) {
    if (!terms_.is_reversed || !operand.is_stored) return;
    walk(terms_.length, 1, [&](Steps& inside, Value index) {
      for (std::size_t i = 0; i < operand.outputs.size(); ++i)
        kernel_.write(inside, operand.outputs[i],
                      kernel_.read_scratchpad(inside, word_of(operand, operand.inputs.size() + i), index));
    });
  }

  /// One for each round, or for a border the first lane's.
  std::vector<Window> open_windows(const WaveOperand& operand) {
    std::vector<Window> windows(operand.kind == Kind::border ? 1 : terms_.rounds);
    const int last = operand.behind + operand.ahead;
    for (int round = 0; round < std::ssize(windows); ++round) {
      Window& window = windows[round];
      if (operand.kind == Kind::argument) window = {kernel_.bring_in(operand.value)};
      if (operand.kind == Kind::per_lane) window = {kernel_.read(call_, operand.inputs[0])};
      if (operand.kind == Kind::table)
        window = {kernel_.read_scratchpad(inside_, operand.first_word,
                                          iteration(round, wide(0) - terms_.table_origin))};
      for (int place = 0; operand.kind <= Kind::border && place <= last; ++place) {
        Steps& steps = place < last ? call_ : inside_;
        window.push_back(terms_.is_reversed
                             ? kernel_.read_scratchpad(steps, word_of(operand, round) + last - place, cursor_)
                             : kernel_.read(steps, operand.inputs[round]));
      }
      if (!operand.is_stored) slide(window);
    }
    return windows;
  }

  void slide(const Window& window) {
    for (std::size_t place = 1; place < window.size(); ++place)
      kernel_.copy(advance_, window[place], window[place - 1]);
  }

  Value load(std::size_t number, int round, int ahead) {
    const WaveOperand& operand = operands_[number];
    if (operand.kind != Kind::border)
      return kernel_.copy(inside_, windows_[number][round][operand.behind + ahead]);
    const auto from_cluster_before = [&](int of_round) {
      const Value result =
          windows_[operand.below][of_round][operands_[operand.below].behind + ahead - terms_.skew];
      return kernel_.exchange(inside_, result, {isa::Permutation::Kind::rotate, kernel_.clusters - 1});
    };
    const Value for_first =
        round > 0 ? from_cluster_before(round - 1) : windows_[number][0][operand.behind + ahead];
    const Value is_first =
        kernel_.compute(call_, Op::equal, Type::i32, {by_lane(0, ir::integer(0), 1), bring_in(wide(0))});
    return kernel_.compute(inside_, Op::select, Type::i32, {is_first, for_first, from_cluster_before(round)});
  }

  Value counter(int loop, int round) {
    const Expr first = tiler_.counter_at(member_, loop, 0);
    const std::int64_t step = member_.loops[loop].step;
    if (loop == trial_.mapping.along)
      return kernel_.copy(
          inside_, counting(by_lane(round, first, -terms_.skew * step), ir::integer(step, first.type())));
    return loop == trial_.mapping.across ? by_lane(round, first, step) : kernel_.bring_in(first);
  }

  /// The sign bit makes one comparison serve for both ends of the row.
  Value has_iteration(int round) {
    const Expr sign = wide(std::numeric_limits<std::int32_t>::min());
    const Value has_row = kernel_.compute(call_, Op::less, Type::i32,
                                          {by_lane(round, ir::integer(0), 1), bring_in(terms_.lanes)});
    const Value limit = kernel_.compute(call_, Op::select, Type::i32,
                                        {has_row, bring_in(sign + terms_.extent), bring_in(sign)});
    return kernel_.compute(inside_, Op::less, Type::i32, {iteration(round, sign), limit});
  }

  std::vector<Value> evaluate(int round) {
    const Dataflow& flow = member_.body.flow;
    std::vector<Value> values(flow.size(), isa::no_value);
    for (std::size_t number = 0; number < operands_.size(); ++number) {
      for (const auto& [access, ahead] : operands_[number].loads)
        values[member_.body.accesses[access].loaded] = load(number, round, ahead);
    }
    for (NodeId id = 0; id < flow.size(); ++id) {
      const Node& node = flow[id];
      if (!member_.live[id] || node.kind == Node::Kind::load) continue;
      std::vector<Value> inputs = node.operands;
      for (Value& input : inputs) input = values[input];
      values[id] = node.is_invariant() ? kernel_.bring_in(node.expr)
                   : node.kind == Node::Kind::counter
                       ? counter(member_.loop_of_counter[id], round)
                       : kernel_.compute(inside_, node.op, flow.operation_type(id), inputs);
    }
    return values;
  }

  void run_round(int round) {
    const std::vector<Value> values = evaluate(round);
    const Value counts = has_iteration(round);
    for (int number = 0; number < std::ssize(member_.body.reductions); ++number)
      kernel_.accumulate(inside_, number, values[member_.body.reductions[number].value], counts);
    for (std::size_t number = 0; number < operands_.size(); ++number) {
      const WaveOperand& operand = operands_[number];
      if (!operand.is_stored) continue;
      Window window = windows_[number][round];
      const Value result = kernel_.compute(
          inside_, Op::select, Type::i32,
          {counts, values[member_.body.accesses[operand.anchor].stored], window[operand.behind]});
      if (terms_.is_reversed) {
        kernel_.write_scratchpad(inside_, word_of(operand, operand.inputs.size() + round), cursor_, result);
      } else {
        kernel_.write(inside_, operand.outputs[round], result);
      }
      kernel_.copy(advance_, result, window[operand.behind]);
      slide(window);
    }
  }

  const Trial& trial_;
  const Tiler& tiler_;
  const Member& member_;
  const std::vector<WaveOperand>& operands_;
  const WaveTerms& terms_;
  KernelWriter kernel_;
  std::vector<std::vector<Window>> windows_;  ///< By operand.
  Value cursor_ = isa::no_value;              ///< The iterations that are left after this one.

  Steps call_;
  Steps inside_;
  Steps advance_;  ///< The end of each iteration.
};

}  // namespace

KernelDraft build_wave_kernel(const Trial& trial, const Tiler& tiler,
                              const std::vector<WaveOperand>& operands, const WaveTerms& terms) {
  return WaveKernel(trial, tiler, operands, terms).build();
}

}  // namespace sf95c::xform
