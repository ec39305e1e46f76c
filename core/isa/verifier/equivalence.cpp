#include "core/isa/verifier/equivalence.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/isa/register_map.h"
#include "core/isa/verifier/form.h"
#include "core/isa/verifier/terms.h"
#include "core/isa/verifier/trials.h"

namespace sf95c::isa::verifier {
namespace {

/// Stands for the word of a masked cluster, which is not written.
constexpr Term skipped = {Term::Kind::expression, 0};

/// A value, and the word to blame if it is wrong.
struct Traced {
  Terms terms;
  int word = 0;
  bool is_astray = false;  ///< `word` is then the first on the way here to compute what the graph never does.
};

/// What a kernel gives to streams and microcontroller registers.
struct Outputs {
  std::map<Bits, std::vector<Traced>> streams;
  std::map<Bits, Traced> results;
  std::vector<std::pair<int, Traced>> conditions;  ///< Of `while_any`, each with the depth of its loop.

  void test(int depth, Traced value, bool is_masked) {
    if (is_masked) value.terms[1] = skipped;
    conditions.emplace_back(depth, value);
  }

  void write(Bits stream, Traced value, bool is_masked) {
    if (is_masked) value.terms[1] = skipped;
    streams[stream].push_back(value);
  }
};

void assign(Terms& target, const Terms& value, bool is_masked) {
  target[0] = value[0];
  if (!is_masked) target[1] = value[1];
}

/// What both runs of one trial start from.
struct Setting {
  const Machine& machine;
  const Trial& trial;
  const std::vector<Bits>& spills;

  /// To place a fault, the trial is run again, and this gathers every value of the graph.
  std::set<Bits>* graph_values = nullptr;
};

class GraphRun {
 public:
  GraphRun(const KernelGraph& graph, const Setting& setting)
      : clusters(graph.permutations, setting.spills, setting.machine),
        setting_(setting),
        values_(graph.value_count) {
    run(graph.body, 0, false);
  }

  SymbolicClusters clusters;
  Outputs outputs;

 private:
  void run(const std::vector<KernelStep>& steps, int depth, bool is_masked) {
    const Trial& trial = setting_.trial;
    for (const KernelStep& step : steps) {
      if (const auto* op = std::get_if<KernelOp>(&step)) {
        perform(*op, depth, is_masked);
        continue;
      }
      const auto& loop = std::get<KernelLoop>(step);
      for (std::int64_t left = trial.iterations(loop.trips, depth); left > 0; --left) {
        run(loop.body, trial.depth_inside(loop.trips, depth),
            is_masked || (left == 1 && trial.masks(loop.trips)));
      }
    }
  }

  void perform(const KernelOp& op, int depth, bool is_masked) {
    std::array<Terms, 3> operands;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (op.operands[index] != no_value) operands[index] = values_.at(op.operands[index]);
    }
    if (op.action == Action::while_any) return outputs.test(depth, {operands[0]}, is_masked);
    if (op.action == Action::write) return outputs.write(op.immediate, {operands[0]}, is_masked);
    if (op.action == Action::result) {
      outputs.results[op.immediate] = {{operands[0][0], skipped}};
      return;
    }
    const Terms result = clusters.perform(op.action, op.op, op.type, op.immediate, operands,
                                          op.operands[0] != no_value, is_masked);
    if (op.action == Action::write_if) outputs.write(op.immediate, {result}, is_masked);
    if (op.result != no_value) assign(values_.at(op.result), result, is_masked);
    if (setting_.graph_values != nullptr) setting_.graph_values->insert(result[0].bits);
  }

  const Setting& setting_;
  std::vector<Terms> values_;
};

class MicrocodeRun {
 public:
  MicrocodeRun(const Microcode& microcode, const Outline& outline, const Setting& setting)
      : clusters(microcode.permutations, setting.spills, setting.machine),
        code_(microcode),
        outline_(outline),
        setting_(setting),
        map_(setting.machine),
        registers_(map_.size()) {
    run(outline[0], 0, false);
  }

  SymbolicClusters clusters;
  Outputs outputs;
  Traced scratchpad_write;  ///< The first that went astray, or else the last.

 private:
  struct InFlight {
    const MicroOp* op = nullptr;
    int cycles_left = 0;
    bool is_masked = false;
    Traced value;
  };

  void run(const Block& block, int depth, bool is_masked) {
    const Trial& trial = setting_.trial;
    const std::int64_t trips = block.is_loop ? trial.iterations(block.trips, depth) : block.trips.value;
    const std::int64_t first_masked = is_masked ? 0 : trial.masks(block.trips) ? trips - 1 : trips;
    for (std::int64_t group = 0; group < block.groups(trips); ++group) {
      for (const int inner : block.inner) {
        run(outline_[inner], trial.depth_inside(block.trips, depth), group >= first_masked);
      }
      if (!block.inner.empty()) continue;
      depth_ = depth;
      const int first = block.first_word(group);
      for (int word = first; word < first + block.interval; ++word)
        run_word(word, group, trips, first_masked);
    }
  }

  void run_word(int word, std::int64_t group, std::int64_t trips, std::int64_t first_masked) {
    for (const bool writes_scratchpad : {false, true}) {
      for (const MicroOp& op : code_.words[word].ops) {
        const std::int64_t iteration = group - op.stage;
        if (iteration < 0 || iteration >= trips || (op.action == Action::scratch_write) != writes_scratchpad)
          continue;
        issue(op, word, iteration >= first_masked);
      }
    }
    for (InFlight& result : in_flight_) {
      if (--result.cycles_left == 0) land(result);
    }
    std::erase_if(in_flight_, [](const InFlight& result) { return result.cycles_left == 0; });
  }

  void issue(const MicroOp& op, int word, bool is_masked) {
    std::array<Terms, 3> operands;
    Traced value = {.word = word};
    for (int index = 0; index < std::ssize(operands); ++index) {
      if (op.registers[index] == no_register) continue;
      const Traced& operand = registers_[map_.of_operand(op, index)];
      operands[index] = operand.terms;
      if (operand.is_astray) value = operand;
    }
    if (op.action == Action::while_any) return outputs.test(depth_, {operands[0], value.word}, is_masked);
    if (op.action == Action::result) {
      value.terms = {operands[0][0], skipped};
      outputs.results[op.immediate] = value;
      return;
    }
    value.terms = clusters.perform(op.action, op.op, op.type, op.immediate, operands,
                                   op.registers[0] != no_register, is_masked);
    if (op.action == Action::write_if) return outputs.write(op.immediate, value, is_masked);
    if (op.action == Action::scratch_write) {
      if (!scratchpad_write.is_astray) scratchpad_write = value;
      return;
    }
    value.is_astray |=
        setting_.graph_values != nullptr && (value.terms[0].kind == Term::Kind::undefined ||
                                             !setting_.graph_values->contains(value.terms[0].bits));
    in_flight_.push_back({&op, latency(setting_.machine, op.action, op.op, op.type), is_masked, value});
  }

  void land(const InFlight& result) {
    for (const LrfRegister& place : result.op->destinations) {
      Traced& held = registers_[map_.of(place)];
      assign(held.terms, result.value.terms, result.is_masked);
      held.word = result.value.word;
      held.is_astray = result.value.is_astray;
    }
    if (result.op->output_stream != no_stream)
      outputs.write(result.op->output_stream, result.value, result.is_masked);
  }

  const Microcode& code_;
  const Outline& outline_;
  const Setting& setting_;
  RegisterMap map_;
  std::vector<Traced> registers_;
  std::vector<InFlight> in_flight_;
  int depth_ = 0;  ///< Of the present word.
};

/// Where the graph reads a value that it has not assigned, anything will do.
bool agrees(Term wanted, Term given) {
  return wanted.kind == Term::Kind::undefined || wanted == given;
}

std::optional<Objection> compare_values(const Traced& wanted, const Traced& given, std::string_view what) {
  const bool first_agrees = agrees(wanted.terms[0], given.terms[0]);
  if (first_agrees && agrees(wanted.terms[1], given.terms[1])) return std::nullopt;
  return Objection{given.word, fmt::format("{} gets another value than in the graph{}", what,
                                           first_agrees ? " in a cluster that a loop has masked" : "")};
}

std::optional<Objection> compare_outputs(Outputs& wanted, Outputs& given,
                                         const std::vector<KernelStream>& streams) {
  for (Bits stream = 0; stream < streams.size(); ++stream) {
    const std::string name = fmt::format("stream '{}'", streams[stream].name);
    const std::vector<Traced>& rounds = wanted.streams[stream];
    const std::vector<Traced>& given_rounds = given.streams[stream];
    if (rounds.size() != given_rounds.size()) {
      return Objection{
          0, fmt::format("{} gets {} rounds, but {} in the graph", name, given_rounds.size(), rounds.size())};
    }
    for (std::size_t round = 0; round < rounds.size(); ++round) {
      if (auto objection = compare_values(rounds[round], given_rounds[round], name)) return objection;
    }
  }
  const auto depth_of = &std::pair<int, Traced>::first;
  if (!std::ranges::equal(wanted.conditions, given.conditions, {}, depth_of, depth_of))
    return Objection{0, "other loops may end early than in the graph"};
  for (std::size_t test = 0; test < wanted.conditions.size(); ++test) {
    if (auto objection =
            compare_values(wanted.conditions[test].second, given.conditions[test].second, "while_any"))
      return objection;
  }
  for (const auto& [number, value] : given.results) {
    if (!wanted.results.contains(number))
      return Objection{value.word, fmt::format("the graph has no result {}", number)};
  }
  for (const auto& [number, value] : wanted.results) {
    if (auto objection = compare_values(value, given.results[number], fmt::format("result {}", number)))
      return objection;
  }
  return std::nullopt;
}

std::optional<Objection> compare_scratchpads(const GraphRun& wanted, const MicrocodeRun& given) {
  for (const SymbolicClusters* writer : {&wanted.clusters, &given.clusters}) {
    for (const auto& [place, term] : writer->scratchpad()) {
      const auto [cluster, address] = place;
      if (agrees(wanted.clusters.scratchpad_word(cluster, address),
                 given.clusters.scratchpad_word(cluster, address))) {
        continue;
      }
      return Objection{given.scratchpad_write.word, "the scratchpad ends with other words than in the graph"};
    }
  }
  return std::nullopt;
}

std::optional<Objection> run_trial(const Microcode& microcode, const Outline& outline,
                                   const KernelGraph& graph, const Setting& setting) {
  GraphRun wanted(graph, setting);
  MicrocodeRun given(microcode, outline, setting);
  const std::optional<Objection> objection = compare_outputs(wanted.outputs, given.outputs, graph.streams);
  return objection ? objection : compare_scratchpads(wanted, given);
}

void erase_named_words(const std::vector<KernelStep>& steps, std::set<Bits>& words) {
  for (const KernelStep& step : steps) {
    if (const auto* loop = std::get_if<KernelLoop>(&step)) {
      erase_named_words(loop->body, words);
      continue;
    }
    const auto& op = std::get<KernelOp>(step);
    const bool is_access = op.action == Action::scratch_read || op.action == Action::scratch_write;
    if (is_access && op.operands[0] == no_value) words.erase(op.immediate);
  }
}

/// The scratchpad words that the microcode writes without an index, and the graph never names so; in order.
std::vector<Bits> spills_of(const Microcode& microcode, const KernelGraph& graph, const Machine& machine) {
  std::set<Bits> words;
  for (const MicroWord& word : microcode.words) {
    for (const MicroOp& op : word.ops) {
      const bool exists = op.immediate < static_cast<Bits>(machine.clusters.scratchpad_words);
      if (op.action == Action::scratch_write && op.registers[0] == no_register && exists)
        words.insert(op.immediate);
    }
  }
  erase_named_words(graph.body, words);
  return {words.begin(), words.end()};
}

}  // namespace

std::vector<Objection> check_equivalence(const Microcode& microcode, const KernelGraph& graph,
                                         const Machine& machine) {
  if (microcode.streams != graph.streams) return {{0, "the kernel's streams are not those of its graph"}};
  const Outline outline = outline_of(microcode);
  const std::vector<Bits> spills = spills_of(microcode, graph, machine);
  for (const Trial& trial : trials_for(outline, machine.clusters.count)) {
    if (!run_trial(microcode, outline, graph, {machine, trial, spills})) continue;
    std::set<Bits> graph_values;
    Objection objection =
        run_trial(microcode, outline, graph, {machine, trial, spills, &graph_values}).value();
    objection.message = fmt::format("with {}, {}", trial.describe(), objection.message);
    return {objection};
  }
  return {};
}

}  // namespace sf95c::isa::verifier
