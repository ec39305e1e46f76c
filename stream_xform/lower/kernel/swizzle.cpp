#include "stream_xform/lower/kernel/swizzle.h"

#include <algorithm>
#include <set>

#include "backend/plan/thresholds.h"
#include "dc_matrix/obstacle.h"

namespace sf95c::xform {
namespace {

using ir::Op;
using ir::Type;
using isa::Permutation;

struct Template {
  int factor = 0;
  int divisor = 1;
  int steps = 1;
  int offset = 0;
  bool is_inverse = false;
};

/// Empty if it has no inverse.
std::vector<int> sources_in(const Template& form, int step, int clusters) {
  std::vector<int> sources(clusters, anything);
  for (int i = 0; i < clusters; ++i) {
    const int other = (form.factor * i + (i / form.divisor + step) % form.steps + form.offset) % clusters;
    (form.is_inverse ? sources[other] : sources[i]) = form.is_inverse ? i : other;
  }
  return std::ranges::count(sources, anything) > 0 ? std::vector<int>{} : sources;
}

/// For each cluster, the steps that need bring it nothing.
std::vector<int> spare_steps_of(const Wanted& wanted, int steps) {
  std::vector<int> spare;
  for (std::size_t cluster = 0; cluster < wanted[0].size(); ++cluster) {
    std::set<Token> tokens;
    for (const std::vector<Token>& result : wanted) tokens.insert(result[cluster]);
    spare.push_back(steps - static_cast<int>(tokens.size()));
  }
  return spare;
}

/// Gives each token the first step that passes its cluster and can carry it.
std::optional<Swizzle> fit(const Template& form, const Wanted& wanted, std::vector<int> spare_steps) {
  const int clusters = static_cast<int>(wanted[0].size());
  Swizzle swizzle{.results = {wanted.size(), Selection(clusters, anything)}};
  for (int step = 0; step < form.steps; ++step) {
    Swizzle::Step next{Selection(clusters, anything), sources_in(form, step, clusters)};
    if (next.sources.empty()) return std::nullopt;
    for (int cluster = 0; cluster < clusters; ++cluster) {
      int& offer = next.offers[next.sources[cluster]];
      bool is_served = false;
      for (std::size_t result = 0; result < wanted.size(); ++result) {
        const Token token = wanted[result][cluster];
        int& taken = swizzle.results[result][cluster];
        if (taken != anything || token.cluster != next.sources[cluster] ||
            (offer != anything && offer != token.value))
          continue;
        offer = token.value;
        taken = static_cast<int>(swizzle.steps.size());
        is_served = true;
      }
      if (!is_served && --spare_steps[cluster] < 0) return std::nullopt;
    }
    if (std::ranges::max(next.offers) != anything) swizzle.steps.push_back(std::move(next));
  }
  const auto is_whole = [](const Selection& each) { return std::ranges::min(each) != anything; };
  return std::ranges::all_of(swizzle.results, is_whole) ? std::optional(std::move(swizzle)) : std::nullopt;
}

std::optional<Swizzle> search(const Wanted& wanted) {
  const int clusters = static_cast<int>(wanted[0].size());
  const auto cost = [](const Swizzle& each) {
    return plan::thresholds::exchange_cost * each.exchanges() + each.selects();
  };
  std::set<int> offsets = {0};  // every fan gives 0 at cluster 0
  for (const std::vector<Token>& result : wanted) offsets.insert(result[0].cluster);
  std::optional<Swizzle> best;
  const auto results = static_cast<int>(wanted.size());
  for (int steps = results; steps <= std::max(results, plan::thresholds::most_swizzle_steps) && !best;
       ++steps) {
    const std::vector<int> spare = spare_steps_of(wanted, steps);
    for (int divisor = clusters; divisor >= 1; divisor /= 2) {
      for (int factor = 0; factor < clusters; ++factor) {
        // Where the steps go all the way round, an offset only reorders them.
        for (const int offset : steps == clusters ? std::set{0} : offsets) {
          for (const bool is_inverse : {false, true}) {
            std::optional<Swizzle> found = fit({factor, divisor, steps, offset, is_inverse}, wanted, spare);
            if (found && (!best || cost(*found) < cost(*best))) best = std::move(found);
          }
        }
      }
    }
  }
  return best;
}

std::set<int> choices_of(const Selection& selection) {
  std::set<int> choices(selection.begin(), selection.end());
  choices.erase(anything);
  return choices;
}

Permutation permutation_of(const std::vector<int>& sources) {
  const int clusters = static_cast<int>(sources.size());
  for (const Permutation::Kind kind : {Permutation::Kind::rotate, Permutation::Kind::broadcast}) {
    Permutation named{kind, sources[0]};
    int cluster = 0;
    while (cluster < clusters && named.source(cluster, clusters) == sources[cluster]) ++cluster;
    if (cluster == clusters) return named;
  }
  return {Permutation::Kind::table, 0, sources};
}

bool moves_words(const Swizzle::Step& step) {
  return permutation_of(step.sources) != Permutation{};
}

/// True in the clusters that choose `choice`, and false in those that choose an earlier one: a comparison of
/// the cluster's number if one will do, or else its bit of a mask.
Value condition_for(KernelWriter& kernel, const Selection& selection, int choice) {
  const Value number = kernel.across_clusters(ir::integer(0), ir::integer(1));
  const auto compute = [&](Op op, Value a, std::int64_t b) {
    return kernel.compute(kernel.before, op, Type::i32, {a, kernel.bring_in(ir::integer(b))});
  };
  for (const Op test : {Op::less, Op::greater_equal, Op::equal}) {
    for (int limit = 0; limit < kernel.clusters; ++limit) {
      bool holds = true;
      for (int i = 0; i < kernel.clusters; ++i) {
        const bool matters = selection[i] != anything && selection[i] <= choice;
        holds = holds &&
                (!matters || (isa::evaluate(test, Type::i32, i, limit) != 0) == (selection[i] == choice));
      }
      if (holds) return compute(test, number, limit);
    }
  }
  constexpr int width = 32;
  Value bits = isa::no_value;
  for (int first = 0; first < kernel.clusters; first += width) {
    std::int64_t mask = 0;
    for (int i = first; i < std::min(first + width, kernel.clusters); ++i)
      mask |= std::int64_t{selection[i] == choice} << (i - first);
    const Value count = first == 0 ? number : compute(Op::subtract, number, first);
    const Value part = kernel.compute(kernel.before, Op::shift_right, Type::i32,
                                      {kernel.bring_in(ir::integer(mask)), count});
    bits = first == 0 ? part : kernel.compute(kernel.before, Op::bit_or, Type::i32, {bits, part});
  }
  return compute(Op::bit_and, bits, 1);
}

Value select_among(KernelWriter& kernel, Steps& steps, const std::vector<Value>& values,
                   const Selection& selection) {
  Value chosen = isa::no_value;
  for (const int choice : choices_of(selection)) {
    chosen = chosen == isa::no_value
                 ? kernel.copy(steps, values[choice])
                 : kernel.compute(steps, Op::select, Type::i32,
                                  {condition_for(kernel, selection, choice), values[choice], chosen});
  }
  return chosen;
}

/// The choice of each cluster as a number, from a line through the clusters' own numbers.
Value number_of(KernelWriter& kernel, const Selection& selection) {
  const int mask = kernel.clusters - 1;
  const int slope = (selection[1 & mask] - selection[0]) & mask;
  for (int cluster = 0; cluster < kernel.clusters; ++cluster) {
    if (selection[cluster] != ((selection[0] + slope * cluster) & mask))
      kernel.refuse({"no swizzle moves its words"});
  }
  return kernel.compute(kernel.before, Op::bit_and, Type::i32,
                        {kernel.across_clusters(ir::integer(selection[0]), ir::integer(slope)),
                         kernel.bring_in(ir::integer(mask))});
}

}  // namespace

int Swizzle::exchanges() const {
  return static_cast<int>(std::ranges::count_if(steps, moves_words));
}

int Swizzle::selects() const {
  std::size_t count = 0;
  for (const Step& step : steps) count += choices_of(step.offers).size() - 1;
  for (const Selection& result : results) count += choices_of(result).size() - 1;
  return static_cast<int>(count);
}

Wanted taken_apart(const std::vector<int>& offsets, int pace, int clusters) {
  Wanted wanted;
  for (const int offset : offsets) {
    std::vector<Token>& result = wanted.emplace_back();
    for (int word = offset; std::ssize(result) < clusters; word += pace)
      result.push_back({word / clusters, word % clusters});
  }
  return wanted;
}

Wanted woven_together(int values, int clusters) {
  Wanted wanted(values);
  for (int word = 0; word < values * clusters; ++word)
    wanted[word / clusters].push_back({word % values, word / values});
  return wanted;
}

const std::optional<Swizzle>& Swizzles::find(const Wanted& wanted) {
  const auto [entry, is_new] = known_.try_emplace(wanted);
  if (is_new) entry->second = search(wanted);
  return entry->second;
}

std::vector<Value> Swizzles::apply(KernelWriter& kernel, Steps& steps, const std::vector<Value>& values,
                                   const Wanted& wanted) {
  const std::optional<Swizzle>& swizzle = find(wanted);
  if (!swizzle) {
    kernel.refuse({"no swizzle moves its words"});
    return std::vector(wanted.size(), values.front());
  }
  std::vector<Value> taken;
  for (const Swizzle::Step& step : swizzle->steps) {
    const Value offered = select_among(kernel, steps, values, step.offers);
    taken.push_back(moves_words(step) ? kernel.exchange(steps, offered, permutation_of(step.sources))
                                      : offered);
  }
  std::vector<Value> results;
  for (const Selection& result : swizzle->results)
    results.push_back(select_among(kernel, steps, taken, result));
  return results;
}

void Swizzles::apply_in_scratchpad(KernelWriter& kernel, Steps& steps, int word, Value index,
                                   const Wanted& wanted) {
  const std::optional<Swizzle>& swizzle = find(wanted);
  if (!swizzle) return kernel.refuse({"no swizzle moves its words"});
  const auto index_of = [&](const Selection& selection) {
    return kernel.compute(steps, Op::add, Type::i32, {index, number_of(kernel, selection)});
  };
  std::vector<std::pair<Selection, Value>> taken;  // where each cluster puts a word, and the word
  for (int number = 0; number < std::ssize(swizzle->steps); ++number) {
    const Swizzle::Step& step = swizzle->steps[number];
    Selection places(kernel.clusters, anything);
    for (int result = 0; result < std::ssize(wanted); ++result) {
      for (int cluster = 0; cluster < kernel.clusters; ++cluster) {
        if (swizzle->results[result][cluster] == number) places[cluster] = result;
      }
    }
    if (!moves_words(step) && places == step.offers) continue;
    const Value offered = kernel.read_scratchpad(steps, word, index_of(step.offers));
    taken.emplace_back(std::move(places), kernel.exchange(steps, offered, permutation_of(step.sources)));
  }
  for (const auto& [places, value] : taken) kernel.write_scratchpad(steps, word, index_of(places), value);
}

}  // namespace sf95c::xform
