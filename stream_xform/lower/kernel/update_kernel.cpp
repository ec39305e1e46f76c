#include "stream_xform/lower/kernel/update_kernel.h"

#include <bit>
#include <map>

#include "core/isa/sum_marks.h"
#include "stream_xform/lower/kernel/scaled_sums.h"
#include "stream_xform/lower/kernel/scan_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using isa::Permutation;
using Way = BodyAccess::Way;

class UpdateWriter {
 public:
  UpdateWriter(const LoopBody& body, int number, const Expr& length, const Machine& machine)
      : flow_(body.flow),
        access_(body.accesses[number]),
        number_(number),
        type_(access_.element.type()),
        length_(length),
        kernel_(body.reductions, machine),
        clusters_(machine.clusters.count),
        is_marked_(access_.way == Way::marked),
        table_rounds_(rounds_for(is_marked_ ? length : access_.index_limit)),
        indices_(
            kernel_.add_stream({is_marked_ ? StreamKey::Kind::mark : StreamKey::Kind::index, number}, false)),
        table_in_(kernel_.add_stream({StreamKey::Kind::table, number}, false)),
        table_out_(kernel_.add_stream({is_marked_ ? StreamKey::Kind::stored : StreamKey::Kind::table, number},
                                      true)) {}

  /// The table of a sum that may overflow is followed by one of scaled terms.
  KernelDraft write_private() {
    const Fold& fold = access_.fold;
    over_table(clusters_, [&](Steps& steps, Value word) {
      const Value identity = kernel_.bring_in(identity_of(fold.op, type_));
      for (int next = 0; next < clusters_; ++next) {
        kernel_.write_scratchpad(steps, next, word, identity);
        if (fold.may_overflow) kernel_.write_scratchpad(steps, scaled_table() + next, word, identity);
      }
    });
    add_private_updates();
    over_table(clusters_, [&](Steps& steps, Value word) {
      kernel_.write(steps, table_out_, new_round_of_table(steps, word));
    });
    return kernel_.finish(std::move(loops_));
  }

  KernelDraft write_shared(bool returns_old_values) {
    over_table(1, [&](Steps& steps, Value word) {
      kernel_.write_scratchpad(steps, 0, word, kernel_.read(steps, table_in_));
    });

    // No cluster may be masked, since each holds a part of the table.
    Steps update;
    const Value position = cluster_number();
    const Value exists = integer(update, Op::less, position, kernel_.bring_in(length_));
    const Value index = kernel_.compute(update, Op::select, Type::i32,
                                        {exists, kernel_.read(update, indices_), constant(-1)});
    const std::map<NodeId, Value> inputs = read_inputs(update);
    std::vector<Value> old_values(clusters_);
    for (int source = 0; source < clusters_; ++source)
      old_values[source] = apply_update(update, source, index, inputs);
    if (returns_old_values)
      kernel_.write(update, kernel_.add_stream({StreamKey::Kind::loaded, number_}, true),
                    return_home(update, std::move(old_values)));
    kernel_.advance(update, position, ir::integer(clusters_));
    loops_.emplace_back(kernel_.loop(rounds_for(length_), false, std::move(update)));

    over_table(1, [&](Steps& steps, Value word) {
      kernel_.write(steps, table_out_, kernel_.read_scratchpad(steps, 0, word));
    });
    return kernel_.finish(std::move(loops_));
  }

 private:
  Expr rounds_for(const Expr& words) const {
    return (words + ir::integer(clusters_ - 1)) / ir::integer(clusters_);
  }
  Value constant(int value) { return kernel_.bring_in(ir::integer(value)); }
  Value cluster_number() { return kernel_.across_clusters(ir::integer(0), ir::integer(1)); }
  Value integer(Steps& steps, Op op, Value a, Value b) {
    return kernel_.compute(steps, op, Type::i32, {a, b});
  }

  /// A loop over the rounds of the table's stream, each of which takes so many words of a scratchpad.
  template <class Body>
  void over_table(int words, Body body) {
    Steps steps;
    const Value word = constant(0);
    body(steps, word);
    kernel_.advance(steps, word, ir::integer(words));
    loops_.emplace_back(kernel_.loop(table_rounds_, false, std::move(steps)));
  }

  std::map<NodeId, Value> read_inputs(Steps& steps) {
    std::map<NodeId, Value> values;
    for (int part = 0; part < std::ssize(access_.inputs) - (is_marked_ ? 1 : 0); ++part) {
      const Node& input = flow_[access_.inputs[part]];
      values[access_.inputs[part]] =
          input.is_invariant()
              ? kernel_.bring_in(input.expr)
              : kernel_.read(steps, kernel_.add_stream({StreamKey::Kind::input, number_, part}, false));
    }
    return values;
  }

  int scaled_table() const { return static_cast<int>(access_.table_words); }

  /// Of values from the table that starts at that word.
  Value fold_in(Steps& steps, int table, Value a, Value b) {
    const Value result = kernel_.compute(steps, access_.fold.op, type_, {a, b});
    if (table == 0 && rounds(access_.fold.op, type_))
      isa::mark_last(steps, {isa::sum_of_table(access_.element.variable())});
    return result;
  }

  /// Both tables are read before either is written, so that their sums overlap.
  void add_private_updates() {
    Steps steps;
    const Value index = kernel_.read(steps, indices_);
    const Value term = read_inputs(steps).at(access_.fold.term);
    std::map<int, Value> values = {{0, term}};
    if (access_.fold.may_overflow) values[scaled_table()] = ScaledSums(kernel_, type_).scale(steps, term);
    for (auto& [table, value] : values)
      value = fold_in(steps, table, kernel_.read_scratchpad(steps, table, index), value);
    for (const auto& [table, value] : values) kernel_.write_scratchpad(steps, table, index, value);
    loops_.emplace_back(isa::KernelLoop{{isa::TripCount::Source::stream, static_cast<int>(indices_), 1, true},
                                        std::move(steps)});
  }

  Value new_round_of_table(Steps& steps, Value first) {
    const Fold& fold = access_.fold;
    const Value total = total_of_round(steps, 0, first);
    const Value old = kernel_.read(steps, table_in_);
    if (fold.initial_nan_wins) {
      const Value wins =
          kernel_.compute(steps, fold.op == Op::max ? Op::greater : Op::less, type_, {total, old});
      return kernel_.compute(steps, Op::select, type_, {wins, total, old});
    }
    const Value plain = fold_in(steps, 0, old, total);
    if (!fold.may_overflow) return plain;
    ScaledSums sums(kernel_, type_);
    const Value scaled_total = total_of_round(steps, scaled_table(), first);
    return sums.choose(steps, plain, fold_in(steps, scaled_table(), sums.scale(steps, old), scaled_total));
  }

  /// Cluster c gets the total of word `first` + c over all the clusters' copies of a table.
  Value total_of_round(Steps& steps, int table, Value first) {
    std::vector<Value> parts(clusters_);
    for (int distance = 0; distance < clusters_; ++distance) {
      const Value partner = integer(steps, Op::bit_xor, cluster_number(), constant(distance));
      parts[distance] = kernel_.read_scratchpad(steps, table, integer(steps, Op::add, first, partner));
      if (distance > 0)
        parts[distance] = kernel_.exchange(steps, parts[distance], {Permutation::Kind::butterfly, distance});
    }
    for (int half = clusters_ / 2; half > 0; half /= 2) {
      for (int part = 0; part < half; ++part)
        parts[part] = fold_in(steps, table, parts[part], parts[part + half]);
    }
    return parts.front();
  }

  /// The update of the iteration that one cluster has. Gives the old value in the cluster that holds the
  /// element, and zero in the others, whose word is out of range.
  Value apply_update(Steps& steps, int source, Value index, std::map<NodeId, Value> values) {
    const Permutation broadcast{Permutation::Kind::broadcast, source};
    const Value element = kernel_.exchange(steps, index, broadcast);
    const Value is_elsewhere = integer(
        steps, Op::bit_and, integer(steps, Op::bit_xor, element, cluster_number()), constant(clusters_ - 1));
    const Value row =
        integer(steps, Op::shift_right_signed, element, constant(std::countr_zero<unsigned>(clusters_)));
    const Value word = kernel_.compute(steps, Op::select, Type::i32, {is_elsewhere, constant(-1), row});
    for (auto& [node, value] : values) {
      if (!flow_[node].is_invariant()) value = kernel_.exchange(steps, value, broadcast);
    }
    const Value old = values[access_.loaded] = kernel_.read_scratchpad(steps, 0, word);
    kernel_.write_scratchpad(steps, 0, word, compute(steps, access_.stored, values));
    return old;
  }

  Value compute(Steps& steps, NodeId id, std::map<NodeId, Value>& values) {
    if (const auto known = values.find(id); known != values.end()) return known->second;
    std::vector<Value> operands;
    for (const NodeId operand : flow_[id].operands) operands.push_back(compute(steps, operand, values));
    return values[id] = kernel_.compute(steps, flow_[id].op, flow_.operation_type(id), operands);
  }

  /// Cluster c gets the one word c that is not zero.
  Value return_home(Steps& steps, std::vector<Value> words) {
    const Type bits = isa::size_of(type_) == isa::size_of(Type::i32) ? Type::i32 : Type::i64;
    for (int half = clusters_ / 2; half > 0; half /= 2) {
      const Value upper = is_upper(kernel_, half);
      for (int low = 0; low < half; ++low) {
        const Value kept = kernel_.compute(steps, Op::select, bits, {upper, words[low + half], words[low]});
        const Value sent = kernel_.compute(steps, Op::select, bits, {upper, words[low], words[low + half]});
        words[low] =
            kernel_.compute(steps, Op::bit_or, bits,
                            {kept, kernel_.exchange(steps, sent, {Permutation::Kind::butterfly, half})});
      }
    }
    return words.front();
  }

  const Dataflow& flow_;
  const BodyAccess& access_;
  int number_;
  Type type_;
  Expr length_;
  KernelWriter kernel_;
  int clusters_;
  bool is_marked_;
  Expr table_rounds_;
  isa::Bits indices_;
  isa::Bits table_in_;
  isa::Bits table_out_;
  Steps loops_;
};

}  // namespace

KernelDraft build_update_kernel(const LoopBody& body, int access, bool returns_old_values, const Expr& length,
                                const Machine& machine) {
  UpdateWriter writer(body, access, length, machine);
  KernelDraft draft = body.accesses[access].way == Way::private_tables
                          ? writer.write_private()
                          : writer.write_shared(returns_old_values);
  draft.scratchpad_words = machine.clusters.scratchpad_words;  // an index out of range must hit no spill
  return draft;
}

}  // namespace sf95c::xform
