#include "stream_xform/organise/row_kernel.h"

#include <algorithm>

#include "stream_xform/organise/tiler.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

class RowKernel {
 public:
  RowKernel(const LoopBody& body, const RowTerms& terms, const Machine& machine, Swizzles& swizzles)
      : body_(body), terms_(terms), swizzles_(swizzles), kernel_(body.reductions, machine) {}

  KernelDraft build(const WorkList& list, int begin, int end) {
    for (int position = begin; position < end; ++position) {
      const Work& work = list[position];
      for (const NodeId input : work.inputs) note_offset(body_.flow[input]);
      if (work.kind == Work::Kind::put_value && terms_.streams[work.number].pace > 1) is_masked_ = false;
    }
    for (int position = begin; position < end; ++position) add(list, list[position], end);

    inside_.insert(inside_.end(), advance_.begin(), advance_.end());
    if (!terms_.width) {
      row_.emplace_back(kernel_.loop_over_output(inside_, terms_.copies));
      return kernel_.finish(std::move(row_));
    }
    const Expr rounds = round_up(terms_.width, kernel_.clusters) / wide(kernel_.clusters);
    row_.emplace_back(kernel_.loop(is_masked_ ? terms_.width : rounds, is_masked_, std::move(inside_)));
    if (!terms_.rows) return kernel_.finish(std::move(row_));
    for (auto& [count, steps] : spares_) row_.emplace_back(kernel_.loop(count, false, std::move(steps)));
    row_.insert(row_.end(), next_row_.begin(), next_row_.end());
    return kernel_.finish({kernel_.loop(terms_.rows, false, std::move(row_))});
  }

 private:
  void note_offset(const Node& node) {
    if (node.kind != Node::Kind::load || terms_.streams[node.access].fields > 1) return;
    const int pace = terms_.streams[node.access].pace;
    int& ahead = rounds_ahead_[node.access];
    ahead = std::max(ahead, (node.offset + pace * (kernel_.clusters - 1)) / kernel_.clusters + 1 - pace);
    int& behind = rounds_behind_[node.access];
    behind = std::max(behind, (kernel_.clusters - 1 - node.offset) / kernel_.clusters);
    offsets_[node.access][node.offset] = isa::no_value;
    is_masked_ = is_masked_ && ahead == 0 && pace == 1;
  }

  void add(const WorkList& list, const Work& work, int end) {
    std::vector<Value> inputs;
    inputs.reserve(work.inputs.size());
    for (const NodeId input : work.inputs) inputs.push_back(value_of(input));
    if (work.kind == Work::Kind::reduce) {
      kernel_.accumulate(inside_, work.number, inputs[0], is_masked_ ? isa::no_value : has_iteration());
    } else if (work.kind == Work::Kind::put_value) {
      read_before_overwriting(work.number);
      const isa::Bits stream = kernel_.add_stream({Cargo::Kind::stored, work.number}, true);
      const int pace = terms_.streams[work.number].pace;
      if (pace > 1)
        inputs = swizzles_.apply(kernel_, inside_, inputs, woven_together(pace, kernel_.clusters));
      for (const Value field : inputs) kernel_.write(inside_, stream, field);
      if (Steps* spare = spare_steps(work.number))
        kernel_.write(*spare, stream, kernel_.bring_in(ir::integer(0)));
    } else {
      const Value value = values_[work.number] = kernel_.compute(
          inside_, body_.flow[work.number].op, body_.flow.operation_type(work.number), inputs);
      if (list.is_read_from(work.number, end))
        kernel_.write(inside_, kernel_.add_stream({Cargo::Kind::node, work.number}, true), value);
    }
  }

  /// Later work may need the old words, although this output does not.
  void read_before_overwriting(int output) {
    const std::optional<int> ring = terms_.streams[output].ring;
    for (const auto& loaded : offsets_) {
      if (ring && terms_.streams[loaded.first].ring == ring) window_of(loaded.first);
    }
  }

  /// Streams with the same number of spare rounds share a loop.
  Steps* spare_steps(int access) {
    const Expr& count = terms_.streams[access].spare_rounds;
    if (!count) return nullptr;
    const auto known = std::ranges::find(spares_, count, &std::pair<Expr, Steps>::first);
    return known != spares_.end() ? &known->second : &spares_.emplace_back(count, Steps{}).second;
  }

  Value count_across(const Expr& first, const Expr& step) {
    const Value value = kernel_.copy(row_, kernel_.across_clusters(first, step));
    kernel_.advance(advance_, value, step * ir::integer(kernel_.clusters, first.type()));
    return value;
  }

  Value has_iteration() {
    if (has_iteration_ == isa::no_value) {
      const Value width = kernel_.bring_in(ir::convert(terms_.width, Type::i32));
      has_iteration_ = kernel_.compute(inside_, Op::less, Type::i32,
                                       {count_across(ir::integer(0), ir::integer(1)), width});
    }
    return has_iteration_;
  }

  Value counter(const Node& node) {
    const auto role = static_cast<CounterRole>(node.access);
    if (role == CounterRole::across)
      return count_across(node.expr, node.slope ? node.slope : ir::integer(node.offset, node.type));
    const Value value = kernel_.bring_in(node.expr);
    if (role == CounterRole::along) kernel_.advance(next_row_, value, ir::integer(node.offset, node.type));
    return value;
  }

  Value value_of(NodeId id) {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    const Node& node = body_.flow[id];
    if (node.is_invariant()) return values_[id] = kernel_.bring_in(node.expr);
    if (node.kind == Node::Kind::counter) return values_[id] = counter(node);
    if (node.kind != Node::Kind::load)
      return values_[id] = kernel_.read(inside_, kernel_.add_stream({Cargo::Kind::node, id}, false));

    const std::vector<Value>& window = window_of(node.access);
    if (terms_.streams[node.access].fields > 1) return window[node.offset];
    std::map<int, Value>& taken = offsets_[node.access];
    if (taken[node.offset] != isa::no_value) return taken[node.offset];

    // The fields of one record come apart in one swizzle.
    const int pace = terms_.streams[node.access].pace;
    std::vector<int> together;
    for (const auto& entry : taken) {
      if (entry.first / pace == node.offset / pace) together.push_back(entry.first);
    }
    std::vector<int> places = together;
    for (int& each : places) each += rounds_behind_[node.access] * kernel_.clusters;
    const std::vector<Value> fields =
        swizzles_.apply(kernel_, inside_, window, taken_apart(places, pace, kernel_.clusters));
    for (std::size_t i = 0; i < together.size(); ++i) taken[together[i]] = fields[i];
    return taken[node.offset];
  }

  /// The rounds of the access's stream that an iteration can see.
  const std::vector<Value>& window_of(int access) {
    std::vector<Value>& window = windows_[access];
    if (!window.empty()) return window;
    const RowStream& layout = terms_.streams[access];
    const isa::Bits stream = kernel_.add_stream({Cargo::Kind::loaded, access}, false);
    if (layout.is_one_for_each_row)
      return window = {swizzles_.broadcast(kernel_, row_, kernel_.read(row_, stream), 0)};

    if (layout.first_round) {
      Steps skipping;
      kernel_.read(skipping, stream);
      kernel_.before.emplace_back(kernel_.loop(layout.first_round, false, std::move(skipping)));
    }
    const int behind = rounds_behind_[access];
    const int ahead = behind + rounds_ahead_[access];
    for (int round = 0; round < ahead; ++round)
      window.push_back(round < behind ? kernel_.bring_in(ir::integer(0))
                                      : kernel_.read(kernel_.before, stream));
    for (int field = 0; field < layout.fields * layout.pace; ++field)
      window.push_back(kernel_.read(inside_, stream));
    const auto slide = [&](Steps& steps, Value newest) {
      for (int round = 0; round < ahead; ++round)
        kernel_.copy(steps,
                     round + layout.pace + 1 < std::ssize(window) ? window[round + layout.pace] : newest,
                     window[round]);
    };
    slide(advance_, window.back());
    if (Steps* spare = spare_steps(access)) slide(*spare, kernel_.read(*spare, stream));
    return window;
  }

  const LoopBody& body_;
  const RowTerms& terms_;
  Swizzles& swizzles_;
  KernelWriter kernel_;
  bool is_masked_ = true;
  std::map<int, int> rounds_behind_;
  std::map<int, int> rounds_ahead_;
  std::map<int, std::vector<Value>> windows_;
  std::map<int, std::map<int, Value>>
      offsets_;  ///< By access: those that the kernel loads at, and their values.
  std::map<NodeId, Value> values_;
  Value has_iteration_ = isa::no_value;

  Steps row_;  ///< The start of each row.
  Steps inside_;
  Steps advance_;  ///< The end of each round.
  std::vector<std::pair<Expr, Steps>> spares_;
  Steps next_row_;
};

}  // namespace

KernelDraft build_row_kernel(const LoopBody& body, const WorkList& work, int begin, int end,
                             const RowTerms& terms, const Machine& machine, Swizzles& swizzles) {
  return RowKernel(body, terms, machine, swizzles).build(work, begin, end);
}

}  // namespace sf95c::xform
