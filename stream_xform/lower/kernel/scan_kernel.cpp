#include "stream_xform/lower/kernel/scan_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;
using isa::no_value;
using Kind = isa::Permutation::Kind;

/// What some adjacent clusters do to the scalar.
struct Span {
  Value term = no_value;
  Value restart = no_value;
};

class ScanWriter {
 public:
  ScanWriter(KernelWriter& kernel, Steps& steps, const ScanRound& round)
      : kernel_(kernel), steps_(steps), round_(round), identity_(identity_of(round.op, round.type)) {}

  Value write() {
    Span total = {round_.term, round_.restart};
    Span below;
    for (int distance = 1; distance < kernel_.clusters; distance *= 2) {
      const Value upper = is_upper(kernel_, distance);
      const Span other = exchange(total, {Kind::butterfly, distance});
      below = below.term == no_value ? choose(upper, other, nothing()) : extend(below, other, upper);
      total = join(total, other, upper);
    }
    const Value value =
        below.term == no_value ? kernel_.copy(steps_, round_.carry) : follow(round_.carry, below);
    kernel_.copy(steps_, follow(round_.carry, total), round_.carry);
    return value;
  }

  /// Passes the terms of so many clusters from `first`, and gives each of those the carry before its own.
  Value write_in_order(int first, int count) {
    if (count > 1) {
      const Value lower = write_in_order(first, count / 2);
      const Value upper = write_in_order(first + count / 2, count / 2);
      return select(is_upper(kernel_, count / 2), upper, lower);
    }
    const Value value = kernel_.copy(steps_, round_.carry);
    const Span term = exchange({round_.term, round_.restart}, {Kind::broadcast, first});
    kernel_.copy(steps_, follow(value, term), round_.carry);
    return value;
  }

 private:
  bool is_segmented() const { return round_.restart != no_value; }
  Value select(Value condition, Value a, Value b) {
    return kernel_.compute(steps_, Op::select, round_.type, {condition, a, b});
  }
  Value either(Value a, Value b) { return kernel_.compute(steps_, Op::bit_or, Type::i32, {a, b}); }

  Span nothing() {
    return {kernel_.bring_in(identity_), is_segmented() ? kernel_.bring_in(ir::integer(0)) : no_value};
  }

  Span choose(Value condition, Span a, Span b) {
    return {select(condition, a.term, b.term),
            is_segmented() ? select(condition, a.restart, b.restart) : no_value};
  }

  Value combine(Value earlier, Value later) {
    return round_.op == Op::copy ? earlier
                                 : kernel_.compute(steps_, round_.op, round_.type, {earlier, later});
  }

  Value follow(Value earlier, Span later) {
    const Value combined = combine(earlier, later.term);
    return is_segmented() ? select(later.restart, later.term, combined) : combined;
  }

  /// A masked cluster offers zero, so a word travels as its difference from the identity.
  Span exchange(Span span, const isa::Permutation& permutation) {
    const auto flip = [&](Value word) {
      if (identity_.bits() == 0 || round_.op == Op::copy) return word;
      const Type bits = isa::size_of(round_.type) == isa::size_of(Type::i32) ? Type::i32 : Type::i64;
      return kernel_.compute(steps_, Op::bit_xor, bits,
                             {word, kernel_.bring_in(ir::constant(bits, identity_.bits()))});
    };
    return {flip(kernel_.exchange(steps_, flip(span.term), permutation)),
            is_segmented() ? kernel_.exchange(steps_, span.restart, permutation) : no_value};
  }

  Span extend(Span below, Span other, Value upper) {
    if (!is_segmented()) return {select(upper, combine(other.term, below.term), below.term)};
    const Value stays = select(upper, below.restart, kernel_.bring_in(ir::integer(1)));
    return {select(stays, below.term, combine(other.term, below.term)),
            select(stays, below.restart, other.restart)};
  }

  /// Every `op` but `copy` commutes.
  Span join(Span own, Span other, Value upper) {
    if (!is_segmented()) return {combine(own.term, other.term)};
    const Span later = choose(upper, own, other);
    const Value unbroken =
        round_.op == Op::copy ? select(upper, other.term, own.term) : combine(own.term, other.term);
    return {select(later.restart, later.term, unbroken), either(own.restart, other.restart)};
  }

  KernelWriter& kernel_;
  Steps& steps_;
  const ScanRound& round_;
  ir::Expr identity_;
};

Value cluster_number(KernelWriter& kernel) {
  return kernel.across_clusters(ir::integer(0), ir::integer(1));
}

}  // namespace

Value write_scan(KernelWriter& kernel, Steps& steps, const ScanRound& round) {
  return ScanWriter(kernel, steps, round).write();
}

Value write_ordered_scan(KernelWriter& kernel, Steps& steps, const ScanRound& round) {
  return ScanWriter(kernel, steps, round).write_in_order(0, kernel.clusters);
}

Value write_segmented_sum(KernelWriter& kernel, Steps& steps, const ScanRound& round) {
  const auto constant = [&](int value) { return kernel.bring_in(ir::integer(value)); };
  const auto select = [&](Type type, Value condition, Value a, Value b) {
    return kernel.compute(steps, Op::select, type, {condition, a, b});
  };
  const auto add = [&](Value a, Value b) { return kernel.compute(steps, Op::add, round.type, {a, b}); };
  const auto from_below = [&](Value value, int distance) {
    return kernel.exchange(steps, value, {Kind::rotate, kernel.clusters - distance});
  };

  // What a cluster's sum has reached, if anything.
  constexpr int restart = 1;
  constexpr int first_cluster = 2;
  const Value number = cluster_number(kernel);
  Value reached = select(Type::i32, round.restart, constant(restart),
                         select(Type::i32, number, constant(0), constant(first_cluster)));
  Value sum = round.term;
  for (int distance = 1; distance < kernel.clusters; distance *= 2) {
    sum = select(round.type, reached, sum, add(from_below(sum, distance), sum));
    reached = select(Type::i32, reached, reached, from_below(reached, distance));
  }
  const Value has_restarted = kernel.compute(steps, Op::bit_and, Type::i32, {reached, constant(restart)});
  sum = select(round.type, has_restarted, sum, add(round.carry, sum));
  const Value value = select(round.type, number, from_below(sum, 1), round.carry);
  kernel.copy(steps, kernel.exchange(steps, sum, {Kind::broadcast, kernel.clusters - 1}), round.carry);
  return value;
}

Value write_shift(KernelWriter& kernel, Steps& steps, const ScanRound& round) {
  const Value neighbour =
      kernel.exchange(steps, round.term, {isa::Permutation::Kind::rotate, kernel.clusters - 1});
  const Value value =
      kernel.compute(steps, Op::select, round.type, {cluster_number(kernel), neighbour, round.carry});
  kernel.copy(steps, neighbour, round.carry);
  return value;
}

Value is_upper(KernelWriter& kernel, int distance) {
  return kernel.compute(kernel.before, Op::bit_and, Type::i32,
                        {cluster_number(kernel), kernel.bring_in(ir::integer(distance))});
}

}  // namespace sf95c::xform
