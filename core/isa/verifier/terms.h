#pragma once

// Symbolic values, and the clusters' effects in terms of them.

#include <map>
#include <vector>

#include "core/isa/kernel_graph.h"
#include "core/machine/machine.h"

namespace sf95c::isa::verifier {

/// An expression in a kernel's inputs, kept as a 64-bit fingerprint. Expressions that differ only by copies,
/// commuted operands, fused multiply-adds or folded constants have the same one.
struct Term {
  enum class Kind : std::uint8_t { undefined, constant, expression };
  Kind kind = Kind::undefined;
  Bits bits = 0;  ///< The value of a constant.

  // An expression is another, with this fingerprint, plus a constant. Indices with one base never meet by
  // chance.
  Bits base = 0;
  Bits addend = 0;

  bool operator==(const Term&) const = default;
};

/// One value in two clusters that stand for all: the first is never masked, and the second is whenever any
/// can be.
using Terms = std::array<Term, 2>;

/// The meaning of each action on terms, for a kernel graph and for microcode alike.
class SymbolicClusters {
 public:
  /// Keeps references to all three. Accesses without an index to the words `spills` go to a place apart.
  SymbolicClusters(const std::vector<Permutation>& permutations, const std::vector<Bits>& spills,
                   const Machine& machine);

  /// Any action but `write` and `result`. `is_indexed` is for the scratchpad. A `write_if` gives what it
  /// offers.
  Terms perform(Action action, Op op, Type type, Bits immediate, const std::array<Terms, 3>& operands,
                bool is_indexed, bool is_masked);

  /// The words that have been written, by cluster and address, spills left out.
  using Words = std::map<std::pair<int, Bits>, Term>;
  const Words& scratchpad() const { return scratchpad_; }
  Term scratchpad_word(int cluster, Bits address) const;

 private:
  Term constant(Bits bits) const;
  Term compute(Op op, Type type, Term a, Term b, Term c) const;
  Terms exchange(const Permutation& permutation, const Terms& offered, bool is_masked) const;
  Terms read_conditionally(Bits stream, const Terms& conditions, bool is_masked);
  Term access_scratchpad(int cluster, Bits immediate, std::optional<Term> index, std::optional<Term> written);

  const std::vector<Permutation>& permutations_;
  const std::vector<Bits>& spills_;
  const Machine& machine_;
  std::map<Bits, Bits> rounds_read_;
  std::map<Bits, Term> conditions_so_far_;  ///< By stream.
  Words scratchpad_;
  Words spilled_;
};

}  // namespace sf95c::isa::verifier
