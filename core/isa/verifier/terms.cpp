#include "core/isa/verifier/terms.h"

#include <algorithm>
#include <initializer_list>
#include <tuple>

namespace sf95c::isa::verifier {
namespace {

/// The finaliser of SplitMix64.
Bits mix(Bits bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Term expression(Action action, std::initializer_list<Bits> details,
                std::initializer_list<Term> operands = {}) {
  Bits bits = mix(static_cast<Bits>(action) + 1);
  for (const Bits detail : details) bits = mix(bits + detail);
  for (const Term operand : operands) {
    if (operand.kind == Term::Kind::undefined) return {};
    bits = mix(mix(bits + static_cast<Bits>(operand.kind)) + operand.bits);
  }
  return {Term::Kind::expression, bits, bits};
}

}  // namespace

SymbolicClusters::SymbolicClusters(const std::vector<Permutation>& permutations,
                                   const std::vector<Bits>& spills, const Machine& machine)
    : permutations_(permutations), spills_(spills), machine_(machine) {}

Terms SymbolicClusters::perform(Action action, Op op, Type type, Bits immediate,
                                const std::array<Terms, 3>& operands, bool is_indexed, bool is_masked) {
  if (action == Action::exchange) return exchange(permutations_.at(immediate), operands[0], is_masked);
  if (action == Action::read_if) return read_conditionally(immediate, operands[0], is_masked);
  const Bits round = action == Action::read ? rounds_read_[immediate]++ : 0;
  Terms result;
  for (int cluster = 0; cluster < (is_masked ? 1 : 2); ++cluster) {
    const Term a = operands[0][cluster];
    const Term b = operands[1][cluster];
    const auto index = is_indexed ? std::optional(a) : std::nullopt;
    switch (action) {
      case Action::compute: result[cluster] = compute(op, type, a, b, operands[2][cluster]); break;
      case Action::constant: result[cluster] = constant(immediate); break;
      case Action::argument: result[cluster] = expression(action, {immediate}); break;
      case Action::cluster_number: result[cluster] = expression(action, {Bits(cluster)}); break;
      case Action::read: result[cluster] = expression(action, {immediate, round, Bits(cluster)}); break;
      case Action::read_at: result[cluster] = expression(action, {immediate}, {a}); break;
      case Action::write_if: result[cluster] = expression(action, {}, {a, b}); break;
      case Action::scratch_read: result[cluster] = access_scratchpad(cluster, immediate, index, {}); break;
      case Action::scratch_write: access_scratchpad(cluster, immediate, index, b); break;
      default: break;
    }
  }
  return result;
}

Term SymbolicClusters::constant(Bits bits) const {
  return {Term::Kind::constant, bits & (~Bits{0} >> (64 - machine_.word_bits))};
}

Term SymbolicClusters::compute(Op op, Type type, Term a, Term b, Term c) const {
  if (op == Op::copy || (op == Op::reinterpret && machine_.word_bits == 32)) return a;
  if (op == Op::multiply_add) return compute(Op::add, type, compute(Op::multiply, type, a, b, {}), c, {});
  if (op == Op::greater) return compute(Op::less, type, b, a, {});
  if (op == Op::greater_equal) return compute(Op::less_equal, type, b, a, {});
  if (op == Op::select) return expression(Action::compute, {Bits(op)}, {a, b, c});

  if (operand_count(op) == 1) b = constant(0);
  if (a.kind == Term::Kind::constant && b.kind == Term::Kind::constant) {
    return constant(evaluate(op, type, a.bits, b.bits));
  }
  // Adding an integer zero to a whole word is the only way to read a multiplier's addend file unchanged.
  if (op == Op::add && !is_real(type) && size_of(type) == machine_.word_bytes()) {
    if (a == constant(0)) return b;
    if (b == constant(0)) return a;
  }
  if (is_commutative(op, type) && std::tie(b.kind, b.bits) < std::tie(a.kind, a.bits)) std::swap(a, b);
  const Term result = expression(Action::compute, {Bits(op), Bits(type)}, {a, b});
  const bool adds_constant = op == Op::add && type == Type::i32 && a.kind == Term::Kind::constant &&
                             b.kind == Term::Kind::expression;
  return adds_constant ? Term{result.kind, result.bits, b.base, b.addend + a.bits} : result;
}

Terms SymbolicClusters::exchange(const Permutation& permutation, const Terms& offered, bool is_masked) const {
  const int clusters = machine_.clusters.count;
  Bits sources = 0;
  bool moves_anything = false;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    const int source = permutation.source(cluster, clusters);
    sources = mix(sources + source + 1);
    moves_anything |= source != cluster;
  }
  if (!moves_anything) return offered;
  const Term second = is_masked ? constant(0) : offered[1];
  return {expression(Action::exchange, {sources, 0}, {offered[0], second}),
          expression(Action::exchange, {sources, 1}, {offered[0], second})};
}

/// Which word a cluster gets depends on every condition so far.
Terms SymbolicClusters::read_conditionally(Bits stream, const Terms& conditions, bool is_masked) {
  Term& all = conditions_so_far_.try_emplace(stream, constant(0)).first->second;
  all = expression(Action::read_if, {stream}, {all, conditions[0], is_masked ? constant(0) : conditions[1]});
  return {expression(Action::read, {0}, {all}), expression(Action::read, {1}, {all})};
}

Term SymbolicClusters::scratchpad_word(int cluster, Bits address) const {
  const auto found = scratchpad_.find({cluster, address});
  return found != scratchpad_.end() ? found->second
                                    : expression(Action::scratch_read, {Bits(cluster), address});
}

Term SymbolicClusters::access_scratchpad(int cluster, Bits immediate, std::optional<Term> index,
                                         std::optional<Term> written) {
  if (!index && std::ranges::binary_search(spills_, immediate)) {
    Term& word = spilled_[{cluster, immediate}];
    return word = written.value_or(word);
  }
  const Term offset = index.value_or(constant(0));
  if (offset.kind == Term::Kind::constant) {
    const Bits address = immediate + normalise(Type::i32, offset.bits);
    if (written) scratchpad_[{cluster, address}] = *written;
    return scratchpad_word(cluster, address);
  }

  // An index that depends on data is given one of two values, so that accesses often meet and their order
  // shows. The index also enters the word, so that a wrong one shows.
  const Bits address = immediate + normalise(Type::i32, offset.addend) + offset.base % 2;
  if (written) scratchpad_[{cluster, address}] = expression(Action::scratch_write, {}, {*written, offset});
  return expression(Action::scratch_read, {}, {scratchpad_word(cluster, address), offset});
}

}  // namespace sf95c::isa::verifier
