#include "stream_xform/direct/kernel_builder.h"

#include <map>
#include <optional>

#include "stream_xform/lower/scaled_sums.h"
#include "stream_xform/lower/scan_kernel.h"
#include "stream_xform/organise/tables.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using StreamKind = isa::KernelStream::Kind;

class KernelBuilder {
 public:
  KernelBuilder(const LoopBody& body, const StripTerms& strip, const Machine& machine)
      : body_(body), strip_(strip), kernel_(body.reductions, machine) {}

  KernelDraft build(const WorkList& list, int begin, int end) {
    for (int position = begin; position < end; ++position) {
      const Work& work = list[position];
      std::vector<Value> inputs;
      inputs.reserve(work.inputs.size());
      for (const NodeId input : work.inputs) inputs.push_back(value_of(input));
      switch (work.kind) {
        case Work::Kind::compute:
          values_[work.number] = compute(work.number, inputs);
          if (list.is_read_from(work.number, end))
            write({Cargo::Kind::node, work.number}, {values_[work.number]});
          break;
        case Work::Kind::put_value: write({Cargo::Kind::stored, work.number}, inputs); break;
        case Work::Kind::put_index: write({Cargo::Kind::index, work.number}, inputs); break;
        case Work::Kind::put_input: write({Cargo::Kind::input, work.number, work.part}, inputs); break;
        case Work::Kind::reduce: reduce(work.number, inputs); break;
      }
    }
    inside_.insert(inside_.end(), advance_.begin(), advance_.end());
    if (whole_stream_ && loops_.empty()) {
      loops_.emplace_back(
          isa::KernelLoop{{isa::TripCount::Source::stream, *whole_stream_, 1, true}, std::move(inside_)});
    } else {
      loops_.emplace_back(kernel_.loop(strip_.length, true, std::move(inside_)));
    }
    return kernel_.finish(std::move(loops_));
  }

 private:
  /// first + step * (the iteration's number in the strip)
  Value count_from(const Expr& first, const Expr& step) {
    const Value value = kernel_.across_clusters(first, step);
    kernel_.advance(advance_, value, step * ir::integer(kernel_.clusters, first.type()));
    return value;
  }

  Value compute(NodeId id, const std::vector<Value>& inputs) {
    const Node& node = body_.flow[id];
    if (node.kind == Node::Kind::scan) return scan(node, inputs);
    if (node.is_lookup()) return look_up(node, inputs[0]);
    if (node.kind == Node::Kind::operation)
      return kernel_.compute(inside_, node.op, body_.flow.operation_type(id), inputs);
    return kernel_.read_if(
        inside_, kernel_.add_stream({Cargo::Kind::loaded, node.access}, false, StreamKind::conditional),
        inputs[0]);
  }

  Value scan(const Node& node, const std::vector<Value>& inputs) {
    const ScanRound round = {node.op, node.type, inputs[0], inputs.size() > 1 ? inputs[1] : isa::no_value,
                             kernel_.earlier(kernel_.before, node.offset)};
    const Reduction& reduction = body_.reductions[node.offset];
    if (rounds(node.op, node.type) && !reduction.keeps_order) return sum_segments(reduction, round);
    if (reduction.is_scanned) {
      kernel_.deliver(node.offset, [&](Value /*earlier*/) { return round.carry; });
    } else if (node.op == Op::copy && body_.flow.is_integer(node.operands[1], 1)) {
      return write_shift(kernel_, inside_, round);
    }
    return (reduction.keeps_order ? write_ordered_scan : write_scan)(kernel_, inside_, round);
  }

  Value sum_segments(const Reduction& reduction, const ScanRound& plain) {
    if (!reduction.may_overflow) return write_segmented_sum(kernel_, inside_, plain);
    ScaledSums sums(kernel_, plain.type);
    ScanRound scaled = plain;
    scaled.term = sums.scale_term(inside_, plain.term, reduction.regroups);
    scaled.carry = sums.scale(kernel_.before, plain.carry);
    const Value value = write_segmented_sum(kernel_, inside_, plain);
    return sums.choose(inside_, value, write_segmented_sum(kernel_, inside_, scaled));
  }

  Value look_up(const Node& node, Value index) {
    const Access& access = body_.accesses[node.access];
    const bool is_in_srf = access.way == Access::Way::in_srf;
    const auto [table, is_new] = tables_.try_emplace(node.access);
    if (is_new)
      table->second = kernel_.add_stream({Cargo::Kind::table, node.access}, false,
                                         is_in_srf ? StreamKind::indexed : StreamKind::sequential);
    if (is_in_srf) return kernel_.read_at(inside_, table->second, index);
    const bool is_window = access.way == Access::Way::window;
    if (is_new)
      fill_scratchpad(table->second, node.offset,
                      is_window ? window_words(access, body_, strip_.length) : access.index_limit);
    if (is_window)
      index =
          kernel_.compute(inside_, Op::subtract, Type::i32,
                          {index, kernel_.bring_in(window_subscript(access, body_, strip_.first_counter))});
    return kernel_.read_scratchpad(inside_, node.offset, index);
  }

  /// A loop of its own first copies the table into every cluster's scratchpad.
  void fill_scratchpad(isa::Bits stream, int first_word, const Expr& words) {
    Steps fill;
    const Value round = kernel_.read(fill, stream);
    const Value filled = kernel_.bring_in(ir::integer(0));
    for (int cluster = 0; cluster < kernel_.clusters; ++cluster) {
      const Value word = kernel_.exchange(fill, round, {isa::Permutation::Kind::broadcast, cluster});
      kernel_.write_scratchpad(fill, first_word + cluster, filled, word);
    }
    kernel_.advance(fill, filled, ir::integer(kernel_.clusters));
    const Expr rounds = (words + ir::integer(kernel_.clusters - 1)) / ir::integer(kernel_.clusters);
    loops_.emplace_back(kernel_.loop(rounds, false, std::move(fill)));
  }

  /// One with a word for each iteration.
  isa::Bits add_whole_stream(Cargo cargo, bool is_output) {
    const isa::Bits stream = kernel_.add_stream(cargo, is_output);
    if (!whole_stream_) whole_stream_ = static_cast<int>(stream);
    return stream;
  }

  /// A word, and perhaps its condition.
  void write(Cargo cargo, const std::vector<Value>& inputs) {
    if (inputs.size() == 1) return kernel_.write(inside_, add_whole_stream(cargo, true), inputs[0]);
    kernel_.write_if(inside_, kernel_.add_stream(cargo, true, StreamKind::conditional), inputs[1], inputs[0]);
  }

  Value value_of(NodeId id) {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    const Node& node = body_.flow[id];
    if (node.is_invariant()) return values_[id] = kernel_.bring_in(node.expr);
    if (node.kind == Node::Kind::counter) return values_[id] = count_from(strip_.first_counter, strip_.step);
    if (node.kind == Node::Kind::position) {
      const Value position = values_[id] = count_from(ir::integer(0), ir::integer(1));
      if (node.offset >= 0)
        kernel_.compute(kernel_.before, Op::add, Type::i32,
                        {position, kernel_.earlier(kernel_.before, node.offset)}, position);
      return position;
    }
    const bool is_loaded = !node.is_computed() && !body_.accesses[node.access].is_conditional;
    const Cargo cargo = is_loaded ? Cargo{Cargo::Kind::loaded, node.access} : Cargo{Cargo::Kind::node, id};
    return values_[id] = kernel_.read(inside_, add_whole_stream(cargo, false));
  }

  void reduce(int number, const std::vector<Value>& inputs) {
    const Reduction& reduction = body_.reductions[number];
    const Type type = reduction.home.type();
    if (reduction.op == Op::copy) {
      kernel_.deliver(number, [&](Value earlier) { return keep_last(type, inputs[0], inputs[1], earlier); });
    } else if (reduction.keeps_order) {
      const Value carry = kernel_.earlier(kernel_.before, number);
      write_ordered_scan(kernel_, inside_, {reduction.op, type, inputs[0], isa::no_value, carry});
      kernel_.deliver(number, [&](Value /*earlier*/) { return carry; });
    } else {
      kernel_.accumulate(inside_, number, inputs[0]);
    }
  }

  /// Each cluster keeps its last value with that iteration's number, counted from 1; the highest number wins.
  Value keep_last(Type type, Value value, Value condition, Value earlier) {
    Value kept = kernel_.bring_in(ir::constant(type, 0));
    Value when = kernel_.bring_in(ir::integer(0));
    kernel_.compute(inside_, Op::select, type, {condition, value, kept}, kept);
    kernel_.compute(inside_, Op::select, Type::i32,
                    {condition, count_from(ir::integer(1), ir::integer(1)), when}, when);
    Steps& after = kernel_.after;
    for (int distance = 1; distance < kernel_.clusters; distance *= 2) {
      const isa::Permutation butterfly{isa::Permutation::Kind::butterfly, distance};
      const Value other_when = kernel_.exchange(after, when, butterfly);
      const Value is_later = kernel_.compute(after, Op::greater, Type::i32, {other_when, when});
      kept = kernel_.compute(after, Op::select, type,
                             {is_later, kernel_.exchange(after, kept, butterfly), kept});
      when = kernel_.compute(after, Op::max, Type::i32, {when, other_when});
    }
    return kernel_.compute(after, Op::select, type, {when, kept, earlier});
  }

  const LoopBody& body_;
  const StripTerms& strip_;
  KernelWriter kernel_;
  std::map<NodeId, Value> values_;
  Steps loops_;
  Steps inside_;
  Steps advance_;  ///< The end of the loop's body.
  std::optional<int> whole_stream_;
  std::map<int, isa::Bits> tables_;  ///< Their streams, by access.
};

}  // namespace

KernelDraft build_kernel(const LoopBody& body, const WorkList& work, int begin, int end,
                         const StripTerms& strip, const Machine& machine) {
  return KernelBuilder(body, strip, machine).build(work, begin, end);
}

}  // namespace sf95c::xform
