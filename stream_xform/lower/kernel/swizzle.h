#pragma once

// Swizzle synthesis, after Swizzle Inventor (Phothilimthana et al., ASPLOS 2019), with clusters for lanes.
//
// In step k of m, cluster i takes the word that cluster (c i + (floor(i / d) + k) mod m + o) mod g offers, or
// does the inverse. Selects choose what each offers, and which step gives it each result. The search tries
// the templates on unique tokens, and keeps the cheapest that delivers them all.

#include <map>
#include <optional>

#include "stream_xform/lower/kernel/kernel_writer.h"

namespace sf95c::xform {

/// The word that a cluster holds in one of several values.
struct Token {
  int value = 0;
  int cluster = 0;
  auto operator<=>(const Token&) const = default;
};

/// For each result, the token that each cluster must get.
using Wanted = std::vector<std::vector<Token>>;

/// For each cluster, one of several values, or `anything`.
using Selection = std::vector<int>;
constexpr int anything = -1;

struct Swizzle {
  struct Step {
    Selection offers;          ///< Among the values.
    std::vector<int> sources;  ///< For each cluster, that from which it takes.
  };
  std::vector<Step> steps;
  std::vector<Selection> results;  ///< Among the steps.

  int exchanges() const;
  int selects() const;
};

/// Words `offset` + `pace` i of successive rounds of a stream, for each of the offsets.
Wanted taken_apart(const std::vector<int>& offsets, int pace, int clusters);

/// The rounds of a stream in which the words of so many values alternate.
Wanted woven_together(int values, int clusters);

class Swizzles {
 public:
  /// Nothing if no template does it.
  const std::optional<Swizzle>& find(const Wanted& wanted);

  /// The kernel is refused if no template does it.
  std::vector<Value> apply(KernelWriter& kernel, Steps& steps, const std::vector<Value>& values,
                           const Wanted& wanted);

  /// The values are words of the scratchpad, from `word` + `index`, and the results replace them. Each
  /// cluster has its own index, so no selects are needed.
  void apply_in_scratchpad(KernelWriter& kernel, Steps& steps, int word, Value index, const Wanted& wanted);

  Value broadcast(KernelWriter& kernel, Steps& steps, Value value, int cluster) {
    return apply(kernel, steps, {value}, {std::vector<Token>(kernel.clusters, {0, cluster})}).front();
  }

 private:
  std::map<Wanted, std::optional<Swizzle>> known_;
};

}  // namespace sf95c::xform
