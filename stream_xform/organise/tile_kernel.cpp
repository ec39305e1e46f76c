#include "stream_xform/organise/tile_kernel.h"

#include <algorithm>

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// An operand's values at one place along the loop: for each jammed iteration that moves it, one for each
/// round.
using Slice = std::vector<Value>;

class TileKernel {
 public:
  TileKernel(const Member& member, const std::vector<Operand>& operands, const TileTerms& terms,
             const Machine& machine, Swizzles& swizzles)
      : member_(member),
        flow_(member.body.flow),
        operands_(operands),
        terms_(terms),
        swizzles_(swizzles),
        kernel_(member.body.reductions, machine) {}

  KernelDraft build() {
    for (const Operand& operand : operands_) {
      for (std::size_t i = 0; operand.field == 0 && i < operand.inputs.size() + operand.outputs.size(); ++i)
        kernel_.add_stream({}, i >= operand.inputs.size());
    }
    for (const Operand& operand : operands_) {
      if (operand.filled && operand.field == 0)
        fill(*operand.filled, operand.inputs, terms_.tiles, kernel_, call_, swizzles_);
    }
    std::vector<std::vector<Slice>> windows;
    windows.reserve(operands_.size());
    for (const Operand& operand : operands_) windows.push_back(open_window(operand));
    std::vector<Slice> stored(operands_.size());
    for (int jammed = 0; jammed < terms_.jam; ++jammed) {
      for (int round = 0; round < terms_.mapping.rounds; ++round) {
        const std::vector<Value> values = evaluate(windows, jammed, round);
        for (std::size_t i = 0; i < operands_.size(); ++i) {
          if (operands_[i].store)
            stored[i].push_back(values[member_.body.accesses[*operands_[i].store].stored]);
        }
        for (int number = 0; number < std::ssize(member_.body.reductions); ++number) {
          kernel_.accumulate(inside_, number, values[member_.body.reductions[number].value], has_iteration());
        }
      }
    }
    for (std::size_t i = 0; i < operands_.size(); ++i) close_window(operands_[i], windows[i], stored[i]);
    inside_.insert(inside_.end(), advance_.begin(), advance_.end());
    tile_.emplace_back(kernel_.loop(terms_.length, false, std::move(inside_)));
    for (const Steps* part : {&tile_end_, &next_tile_}) tile_.insert(tile_.end(), part->begin(), part->end());
    if (terms_.tiles) tile_ = {kernel_.loop(terms_.tiles, false, std::move(tile_))};
    call_.insert(call_.end(), tile_.begin(), tile_.end());
    for (const Operand& operand : operands_) {
      if (operand.drained) drain(*operand.drained, operand.outputs[0], kernel_, call_, swizzles_);
    }
    return kernel_.finish(std::move(call_));
  }

 private:
  int rounds_of(const Operand& operand) const { return operand.is_across ? terms_.mapping.rounds : 1; }
  int size_of(const Operand& operand) const {
    return rounds_of(operand) * (operand.is_jammed ? terms_.jam : 1);
  }

  /// The iteration of the `along` loop, from the top of a column that all tiles share, or of the tile's own.
  Value cursor(const ScratchTile& tile) {
    const int step = tile.order == ScratchTile::Order::dealt ? tile.depth : 0;
    const auto [entry, is_new] = cursors_.try_emplace(step);
    if (is_new) {
      const Value top = kernel_.bring_in(ir::integer(0));
      if (step != 0) kernel_.advance(next_tile_, top, ir::integer(step));
      kernel_.advance(advance_, entry->second = kernel_.copy(tile_, top), ir::integer(1));
    }
    return entry->second;
  }

  /// The next word of its streams, which is word `number` of those for one place in its window.
  Value next_word(Steps& steps, const Operand& operand, int number, int place) {
    if (!operand.filled) return kernel_.read(steps, operand.inputs[number % operand.inputs.size()]);
    return kernel_.read_scratchpad(steps, operand.filled->word_of(number) + place, cursor(*operand.filled));
  }

  Slice read(Steps& steps, const Operand& operand, int place = 0) {
    if (operand.argument) return {kernel_.bring_in(operand.argument)};
    if (operand.fields > 1 && !operand.inputs.empty()) return read_field(steps, operand);
    Slice slice;
    const Value round =
        operand.is_across || operand.inputs.empty() ? isa::no_value : next_word(steps, operand, 0, place);
    for (int i = 0; i < size_of(operand); ++i) {
      slice.push_back(operand.inputs.empty() ? kernel_.bring_in(ir::integer(0))
                      : operand.is_across    ? next_word(steps, operand, i, place)
                                             : swizzles_.broadcast(kernel_, steps, round, i));
    }
    return slice;
  }

  /// A record is a word in each cluster for each of its fields, or to be broadcast, one round.
  Slice read_field(Steps& steps, const Operand& operand) {
    if (operand.field == 0) {
      record_.resize(operand.is_across ? rounds_of(operand) * operand.fields : 1);
      for (Value& each : record_) each = next_word(steps, operand, 0, 0);
    }
    if (!operand.is_across) return {swizzles_.broadcast(kernel_, steps, record_[0], operand.field)};
    Slice slice(rounds_of(operand));
    for (int round = 0; round < std::ssize(slice); ++round)
      slice[round] = record_[round * operand.fields + operand.field];
    return slice;
  }

  void write(Steps& steps, const Operand& operand, const Slice& own) {
    record_.resize(own.size() * operand.fields);
    for (std::size_t i = 0; i < own.size(); ++i) record_[i * operand.fields + operand.field] = own[i];
    if (operand.field + 1 < operand.fields) return;
    const Slice& slice = record_;
    for (int i = 0; i < std::ssize(slice); ++i) {
      if (operand.drained) {
        kernel_.write_scratchpad(steps, operand.drained->word_of(i), cursor(*operand.drained), slice[i]);
      } else {
        kernel_.write(steps, operand.outputs[i % operand.outputs.size()], slice[i]);
      }
    }
  }

  /// From the furthest behind to the furthest ahead.
  std::vector<Slice> open_window(const Operand& operand) {
    const bool is_swept =
        terms_.mapping.swept == terms_.mapping.across ? operand.is_across : operand.is_jammed;
    if (!operand.is_along) return {read(is_swept ? tile_ : call_, operand)};
    std::vector<Slice> window;
    for (int i = 1; i < operand.window(); ++i) window.push_back(read(tile_, operand, i - 1));
    window.push_back(operand.reads_ahead() ? read(inside_, operand, operand.window() - 1) : Slice{});
    return window;
  }

  void close_window(const Operand& operand, const std::vector<Slice>& window, const Slice& stored) {
    const auto assign = [&](const Slice& to, const Slice& from) {
      for (std::size_t i = 0; i < to.size(); ++i) kernel_.copy(advance_, from[i], to[i]);
    };
    if (!operand.is_along && operand.store) {
      assign(window[0], stored);
      write(tile_end_, operand, window[0]);
    } else if (operand.store) {
      write(inside_, operand, stored);
    }
    for (int i = 1; i < std::ssize(window); ++i)
      assign(window[i - 1], operand.store && i == operand.behind() ? stored : window[i]);
  }

  /// A value that grows from one tile to the next.
  Value swept_from(Value first, const Expr& step) {
    const Value value = kernel_.copy(call_, first);
    kernel_.advance(next_tile_, value, step);
    return value;
  }

  Value counter(int loop, int jammed, int round) {
    const Mapping& mapping = terms_.mapping;
    const Expr& first = terms_.first_counters[loop];
    const auto steps = [&](int count) { return ir::integer(count * member_.loops[loop].step, first.type()); };
    if (loop == mapping.along) {
      if (along_counter_ == isa::no_value)
        kernel_.advance(advance_, along_counter_ = kernel_.copy(tile_, kernel_.bring_in(first)), steps(1));
      return kernel_.copy(inside_, along_counter_);
    }
    const auto [entry, is_new] = counters_.try_emplace(loop);
    if (is_new) {
      entry->second =
          loop == mapping.across ? kernel_.across_clusters(first, steps(1)) : kernel_.bring_in(first);
      if (loop == mapping.swept) entry->second = swept_from(entry->second, steps(kernel_.clusters));
    }
    const Value base = entry->second;
    const int ahead = loop == mapping.across ? round * kernel_.clusters : loop == mapping.jammed ? jammed : 0;
    return ahead == 0
               ? base
               : kernel_.compute(inside_, Op::add, first.type(), {base, kernel_.bring_in(steps(ahead))});
  }

  /// Only a tile of one round can be partly empty.
  Value has_iteration() {
    if (terms_.mapping.rounds > 1) return isa::no_value;
    Value number = kernel_.across_clusters(ir::integer(0), ir::integer(1));
    if (terms_.tiles) number = swept_from(number, ir::integer(kernel_.clusters));
    return kernel_.compute(tile_, Op::less, Type::i32,
                           {number, kernel_.bring_in(ir::convert(terms_.width, Type::i32))});
  }

  /// One copy of the body. Loads are copied, since the windows slide before their values' last use.
  std::vector<Value> evaluate(const std::vector<std::vector<Slice>>& windows, int jammed, int round) {
    std::vector<Value> values(flow_.size(), isa::no_value);
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      const Operand& operand = operands_[i];
      const int place =
          (operand.is_jammed ? jammed : 0) * rounds_of(operand) + (operand.is_across ? round : 0);
      for (const auto& [access, ahead] : operand.loads) {
        values[member_.body.accesses[access].loaded] =
            kernel_.copy(inside_, windows[i][operand.behind() + ahead][place]);
      }
    }
    for (NodeId id = 0; id < flow_.size(); ++id) {
      const Node& node = flow_[id];
      if (!member_.live[id] || node.kind == Node::Kind::load) continue;
      std::vector<Value> inputs;
      inputs.reserve(node.operands.size());
      for (const NodeId operand : node.operands) inputs.push_back(values[operand]);
      values[id] = node.is_invariant() ? kernel_.bring_in(node.expr)
                   : node.kind == Node::Kind::counter
                       ? counter(member_.loop_of_counter[id], jammed, round)
                       : kernel_.compute(inside_, node.op, flow_.operation_type(id), inputs);
    }
    return values;
  }

  const Member& member_;
  const Dataflow& flow_;
  const std::vector<Operand>& operands_;
  const TileTerms& terms_;
  Swizzles& swizzles_;
  KernelWriter kernel_;
  // The parts of the kernel, in their order.
  Steps call_;
  Steps tile_;
  Steps inside_;
  Steps advance_;
  Steps tile_end_;
  Steps next_tile_;

  std::map<int, Value> cursors_;   ///< By what they gain from tile to tile.
  std::map<int, Value> counters_;  ///< Of the first iteration in a tile, by loop.
  Value along_counter_ = isa::no_value;
  Slice record_;  ///< While its fields are being read or written.
};

}  // namespace

int Operand::behind() const {
  int furthest = 0;
  for (const auto& [access, ahead] : loads) furthest = std::max(furthest, -ahead);
  return furthest;
}

int Operand::window() const {
  int furthest = 0;
  for (const auto& [access, ahead] : loads) furthest = std::max(furthest, ahead);
  return behind() + 1 + furthest;
}

bool Operand::reads_ahead() const {
  return std::ranges::any_of(loads, [](const auto& load) { return load.second >= 0; });
}

KernelDraft build_tile_kernel(const Member& member, const std::vector<Operand>& operands,
                              const TileTerms& terms, const Machine& machine, Swizzles& swizzles) {
  return TileKernel(member, operands, terms, machine, swizzles).build();
}

}  // namespace sf95c::xform
