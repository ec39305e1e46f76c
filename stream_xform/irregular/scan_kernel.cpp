#include "stream_xform/irregular/scan_kernel.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;
using isa::no_value;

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
      const Span other = exchange(total, distance);
      below = below.term == no_value ? choose(upper, other, nothing()) : extend(below, other, upper);
      total = join(total, other, upper);
    }
    const Value value =
        below.term == no_value ? kernel_.copy(steps_, round_.carry) : follow(round_.carry, below);
    kernel_.copy(steps_, follow(round_.carry, total), round_.carry);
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
  Span exchange(Span span, int distance) {
    const isa::Permutation butterfly{isa::Permutation::Kind::butterfly, distance};
    const auto flip = [&](Value word) {
      if (identity_.bits() == 0 || round_.op == Op::copy || round_.op == Op::add) return word;
      const Type bits = isa::size_of(round_.type) == isa::size_of(Type::i32) ? Type::i32 : Type::i64;
      return kernel_.compute(steps_, Op::bit_xor, bits,
                             {word, kernel_.bring_in(ir::constant(bits, identity_.bits()))});
    };
    return {flip(kernel_.exchange(steps_, flip(span.term), butterfly)),
            is_segmented() ? kernel_.exchange(steps_, span.restart, butterfly) : no_value};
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
