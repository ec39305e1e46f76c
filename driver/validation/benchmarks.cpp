#include "driver/validation/benchmarks.h"

#include <random>

namespace sf95c::validation {
namespace {

using isa::Action;
using isa::Op;
using isa::Type;

constexpr int arithmetic_trips = 4096;
constexpr int kernel_rounds = 4;

/// A measurement of memory covers about so many words of each transfer, and so some twenty refreshes.
constexpr std::int64_t measured_words = 32768;
constexpr std::int64_t most_rounds = 64;

double per_cycle(std::int64_t amount, const Work& work) {
  return static_cast<double>(amount) / static_cast<double>(work.total.cycles());
}

std::int64_t srf_share(const Machine& machine, int streams) {
  return machine.srf_words() / machine.block_words() / streams * machine.block_words();
}

/// Every unit gets one recurrence for each cycle of its latency. All start from the input, and end in the
/// output, so that none is constant or dead.
isa::KernelGraph arithmetic_kernel(const Machine& machine) {
  isa::KernelGraph graph = {.streams = {{"seeds", false}, {"results", true}}};
  const auto read = [&graph] {
    graph.body.emplace_back(isa::KernelOp{.action = Action::read, .result = graph.value_count});
    return graph.value_count++;
  };
  const isa::Value step = read();
  const int depth = std::max(machine.latency.float_add, machine.latency.multiply);
  const int sums = machine.clusters.adders * depth;
  const int chains = sums + machine.clusters.multipliers * depth;

  isa::KernelLoop loop = {.trips = {.value = arithmetic_trips}};
  std::vector<isa::KernelStep> results;
  for (int chain = 0; chain < chains; ++chain) {
    const isa::Value value = read();
    const Op op = chain < sums ? Op::add : machine.clusters.multiply_add ? Op::multiply_add : Op::multiply;
    const isa::Value addend = op == Op::multiply_add ? step : isa::no_value;
    loop.body.emplace_back(isa::KernelOp{Action::compute, op, Type::f32, value, {value, step, addend}});
    results.emplace_back(isa::KernelOp{
        .action = Action::write, .operands = {value, isa::no_value, isa::no_value}, .immediate = 1});
  }
  graph.body.emplace_back(loop);
  graph.body.insert(graph.body.end(), results.begin(), results.end());
  return graph;
}

isa::KernelGraph copy_kernel(int pairs) {
  isa::KernelGraph graph = {.value_count = pairs};
  isa::KernelLoop loop = {.trips = {.source = isa::TripCount::Source::stream, .across_clusters = true}};
  for (int pair = 0; pair < pairs; ++pair) {
    const isa::Bits input = graph.streams.size();
    graph.streams.push_back({"in" + std::to_string(pair), false});
    graph.streams.push_back({"out" + std::to_string(pair), true});
    loop.body.emplace_back(isa::KernelOp{.action = Action::read, .result = pair, .immediate = input});
    loop.body.emplace_back(isa::KernelOp{
        .action = Action::write, .operands = {pair, isa::no_value, isa::no_value}, .immediate = input + 1});
  }
  graph.body.emplace_back(loop);
  return graph;
}

/// Each stream of the kernel gets an equal share of the SRF.
Work measure_kernel(const Machine& machine, const std::string& name, const isa::KernelGraph& graph) {
  Experiment experiment(machine);
  isa::RunKernel run = {experiment.add_kernel(name, graph)};
  const int streams = static_cast<int>(graph.streams.size());
  const std::int64_t length = srf_share(machine, streams);
  for (int stream = 0; stream < streams; ++stream) {
    experiment.describe_stream(stream, {stream * length, length});
    run.descriptors.push_back(experiment.constant(stream));
  }
  experiment.add_to_round(run);
  return experiment.measure(kernel_rounds);
}

/// Loads random indices into the stream of the given descriptor.
void load_indices(Experiment& experiment, int descriptor, isa::Descriptor stream, std::int64_t range) {
  std::mt19937 random(descriptor);  // its sequence, unlike a distribution's, is the same everywhere
  std::vector<std::int32_t> indices(stream.length);
  for (std::int32_t& index : indices) index = static_cast<std::int32_t>(random() % range);
  experiment.describe_stream(descriptor, stream);
  experiment.describe_access(0, {.base = experiment.add_indices(indices), .stride = sizeof(std::int32_t)});
  experiment.set_up(isa::Transfer{false, experiment.constant(descriptor), experiment.constant(0)});
}

/// Traffic stays in the upper half of the rows, clear of the program's own data.
std::int64_t first_usable_word(const Machine& machine) {
  return round_words(machine) * (machine.memory.rows / 2);
}

}  // namespace

Work peak_arithmetic(const Machine& machine) {
  return measure_kernel(machine, "arithmetic", arithmetic_kernel(machine));
}

double flops_per_cycle(const Machine& machine) {
  const Work work = peak_arithmetic(machine);
  return per_cycle(work.clusters.flops, work);
}

Work srf_copies(const Machine& machine) {
  return measure_kernel(machine, "copy", copy_kernel(std::min(2, machine.srf.cluster_buffers / 2)));
}

double srf_words_per_cycle(const Machine& machine) {
  const Work work = srf_copies(machine);
  return per_cycle(work.srf_words, work);
}

Work fourier_transform(const Machine& machine) {
  struct Example {
    std::string_view name;
    std::string_view text;
  };
  static constexpr std::array examples = {
#include "examples.inc"
  };
  return run_stream_program(examples.front().text, machine);
}

double instructions_per_cycle(const Machine& machine) {
  Experiment experiment(machine);
  const isa::Operand zero = experiment.constant(0);
  experiment.add_to_round(isa::WriteDescriptor{zero, zero, zero});
  const Work work = experiment.measure(most_rounds);
  return per_cycle(work.stream_instructions, work);
}

std::int64_t usable_words(const Machine& machine) {
  return machine.memory_bytes() / machine.word_bytes() - first_usable_word(machine);
}

std::int64_t longest_stream(const Machine& machine) {
  return srf_share(machine, 4);
}

Work transfers(const Machine& machine, const std::vector<Traffic>& traffic, std::int64_t length,
               sim::DramLog* log) {
  Experiment experiment(machine);
  const int count = static_cast<int>(traffic.size());
  const std::int64_t room = longest_stream(machine);
  for (int number = 0; number < count; ++number) {
    const Traffic& each = traffic[number];
    if (each.random_range == 0) continue;
    const std::int64_t records = (length + each.record - 1) / each.record;
    load_indices(experiment, count + number, {(count + number) * room, records}, each.random_range);
  }

  const int bytes = machine.word_bytes();
  for (int number = 0; number < count; ++number) {
    const Traffic& each = traffic[number];
    const bool indexed = each.random_range > 0;
    experiment.describe_stream(number, {number * room, length});
    experiment.describe_access(number, {(first_usable_word(machine) + each.first) * bytes,
                                        each.stride * bytes, each.record, each.random_range, bytes, indexed});
    experiment.add_to_round(isa::Transfer{each.is_store, experiment.constant(number),
                                          experiment.constant(number),
                                          indexed ? experiment.constant(count + number) : isa::no_operand});
  }
  const auto rounds = static_cast<int>(std::clamp<std::int64_t>(measured_words / length, 1, most_rounds));
  return experiment.measure(rounds, log);
}

double memory_words_per_cycle(const Machine& machine, const std::vector<Traffic>& traffic,
                              std::int64_t length, sim::DramLog* log) {
  const Work work = transfers(machine, traffic, length, log);
  return per_cycle(work.memory_words, work);
}

}  // namespace sf95c::validation
