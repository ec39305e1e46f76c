#include "driver/report/advice/estimate.h"

#include <algorithm>
#include <cmath>

#include "backend/kernel_sched/bounds.h"
#include "backend/time_model/memory_model.h"
#include "core/isa/outline.h"

namespace sf95c::report {
namespace {

using sim::Cause;

/// The kinds of transfer that are modelled, and the share of the run from which a kernel is.
constexpr std::size_t modelled_kinds = 2;
constexpr double least_kernel_share = 0.03;

/// Even units that overlap well show this share of their hidden work, and the port is never busier than that.
constexpr double least_exposure = 0.1;
constexpr double busiest_port = 0.9;

/// Generators that are in use for this share of the memory's time would be joined by half of any further
/// ones.
constexpr double crowded_generators = 0.8;

/// Twice the SRF leaves this share of the strips, since some of it goes to other uses.
constexpr double strips_in_twice_the_room = 0.7;

/// With twice the clusters, a kernel's loops keep this share of their time, and so many iterations of each
/// call, and its start takes so much longer.
constexpr double loops_on_twice_the_clusters = 0.6;
constexpr double undivided_iterations = 4;
constexpr double starts_on_twice_the_clusters = 1.3;

/// A loop gains nothing by them if values pass along its clusters in turn, or if each has so few points.
constexpr double undivided_loops = 1.1;
constexpr int least_points_of_a_cluster = 4;

double real(Cycles cycles) {
  return static_cast<double>(cycles);
}

std::vector<int> key_of(int kernel, const Machine& machine) {
  const Machine::Clusters& units = machine.clusters;
  return {kernel, units.adders, units.multipliers, units.dividers, units.comm_units};
}

/// Of the innermost loops, and 1 more as for their bounds.
double intervals_of(const isa::Microcode& code) {
  double sum = 1;
  for (auto loop = code.loops.begin(); loop != code.loops.end(); ++loop) {
    if (loop + 1 == code.loops.end() || loop[1].begin >= loop->end) sum += loop->interval;
  }
  return sum;
}

}  // namespace

Estimator::Estimator(const isa::Program& program, const Result& result, const Traffic& traffic)
    : program_(program), counted_(result.statistics), machine_(result.machine), kinds_(traffic.kinds()) {
  Load outside{counted_.total, real(traffic.srf_words(isa::callers_loop))};
  for (int loop = 0; loop < std::ssize(counted_.loops); ++loop) {
    loads_.push_back({counted_.loops[loop], real(traffic.srf_words(loop))});
    accumulate(outside.activity, counted_.loops[loop], -1);
  }
  for (const isa::Region& region : program.regions) {
    for (const isa::StripLoop& strip : region.strip_loops) {
      if (strip.source) loads_[*strip.source].kernels = strip.kernels;
    }
  }
  for (const LoopResult& loop : result.loops) {
    if (!loop.strip || !loop.strip->source) continue;
    loads_[*loop.strip->source].has_full_strips = loop.strip->limited_by == "srf_capacity";
    loads_[*loop.strip->source].has_short_strips =
        loop.strip->size < least_points_of_a_cluster * machine_.clusters.count;
  }
  loads_.push_back(outside);
  std::erase_if(loads_, [](const Load& each) { return each.activity.cycles() == 0; });

  double on_generators = 0;
  for (const Traffic::Kind& kind : kinds_) on_generators += real(kind.cycles);
  transfers_at_once_ = std::max(ratio(on_generators, real(counted_.total.memory_busy)), 1.0);
  kinds_.resize(std::min(kinds_.size(), modelled_kinds));
}

double Estimator::speedup_on(const Machine& eased) {
  const auto issue = [](const Machine& each) {
    return real(std::max(each.host.cycles_per_instruction, each.controller.issue_cycles));
  };
  Factors factors{
      .sending = issue(eased) / issue(machine_),
      .scalar = scalar_factor(eased),
      .memory = memory_factor(eased),
      .port = machine_.peak_srf_words_per_cycle() / eased.peak_srf_words_per_cycle(),
      .microcode = microcode_factor(eased),
      .full_strips = eased.srf.size > machine_.srf.size ? strips_in_twice_the_room : 1,
      .starts = eased.clusters.count > machine_.clusters.count ? starts_on_twice_the_clusters : 1};
  double cycles = 0;
  for (const Load& load : loads_) {
    factors.kernel_loops = loop_factor(load, eased);
    cycles += real(load.activity.cycles()) * ratio(cycles_of(load, factors), cycles_of(load, {}));
  }
  return ratio(real(counted_.total.cycles()), cycles);
}

/// Scalar code and microcode hold up all else. Of the rest, the busiest unit counts whole, and the others for
/// the share that has shown in the run.
double Estimator::cycles_of(const Load& load, const Factors& factors) const {
  const sim::Activity& was = load.activity;
  const double alone = real(was[Cause::host_scalar]);
  const double microcode = real(was[Cause::microcode_load]);
  const auto busy = [&](const Factors& with) {
    const double strips = load.has_full_strips ? with.full_strips : 1;
    const double clusters = real(was[Cause::kernel_loop]) * with.kernel_loops +
                            real(was[Cause::kernel_startup]) * with.starts * strips +
                            real(was[Cause::srf_stall]) * with.port;
    const double memory = std::max(real(was.memory_busy) - microcode, 0.0) * with.memory;
    const double host = real(was.host_sending) * with.sending * strips +
                        (real(was.host_busy - was.host_sending) - alone) * with.scalar;
    const double longest = std::max({clusters, memory, host});
    return std::pair(longest, clusters + memory + host - longest);
  };
  const auto [longest_before, others_before] = busy({});
  const double shown = real(was.cycles()) - alone - microcode - longest_before;
  const double exposure = std::clamp(ratio(shown, others_before), least_exposure, 1.0);
  const auto [longest, others] = busy(factors);
  const double port = load.srf_words / machine_.peak_srf_words_per_cycle() * factors.port / busiest_port;
  return alone * factors.scalar + microcode * factors.microcode +
         std::max(longest + exposure * others, std::min(port, real(was.cycles())));
}

double Estimator::scalar_factor(const Machine& eased) const {
  const double all = real(counted_.total.host_busy - counted_.total.host_sending);
  const double accesses = real(counted_.host.accesses) * machine_.host.cycles_per_access;
  const double after =
      real(counted_.host.accesses) * eased.host.cycles_per_access +
      (all - accesses) * ratio(eased.host.cycles_per_operation, machine_.host.cycles_per_operation);
  return all > 0 ? after / all : 1;
}

/// No generator can make up for a data bus that is full. Requests that have merged may not meet at another
/// pace.
double Estimator::memory_factor(const Machine& eased) {
  if (kinds_.empty()) return 1;
  const std::int64_t words = (counted_.dram.reads + counted_.dram.writes) * machine_.access_words();
  const double on_the_bus = real(std::max(words, counted_.memory_words)) / eased.peak_dram_words_per_cycle();
  return std::max(memory_cycles(eased) / memory_cycles(machine_),
                  std::min(ratio(on_the_bus, real(counted_.total.memory_busy)), 1.0));
}

/// A store that holds all the kernels loads each once.
double Estimator::microcode_factor(const Machine& eased) const {
  const int store = eased.microcontroller.store_instructions;
  if (store == machine_.microcontroller.store_instructions || counted_.microcode_loads == 0) return 1;
  std::int64_t words = 0;
  for (const isa::Kernel& kernel : program_.kernels) words += std::ssize(kernel.microcode.value().words);
  const auto used = std::ranges::count_if(counted_.kernels, [](const auto& each) { return each.calls > 0; });
  return words > store ? 1 : std::min(ratio(real(used), real(counted_.microcode_loads)), 1.0);
}

/// By the compiler's model of the memory, for each kind of transfer beside the others.
double Estimator::memory_cycles(const Machine& eased) {
  const Machine::Memory& memory = eased.memory;
  const int generators = machine_.memory.address_generators;
  const double at_once = transfers_at_once_ < crowded_generators * generators
                             ? transfers_at_once_
                             : transfers_at_once_ + (memory.address_generators - generators) / 2.0;
  const auto [entry, is_new] = known_.try_emplace(
      {-1, memory.channels, memory.address_generators, memory.generator_words, memory.reorder_entries});
  if (!is_new) return entry->second;
  plan::MemoryModel model(eased);
  for (std::size_t number = 0; number < kinds_.size(); ++number) {
    const Traffic::Kind& kind = kinds_[number];
    std::vector<plan::AccessPattern> beside;
    const std::size_t first = std::lround(at_once) > 1 ? 0 : number;
    for (std::size_t other = first; std::ssize(beside) < std::lround(at_once); ++other)
      beside.push_back(kinds_[other % kinds_.size()].pattern);
    const double words = real(kind.words) / (model.speeds(beside)[number - first] * real(std::ssize(beside)));
    entry->second += words + real(kind.transfers) * model.latency(kind.pattern.is_store) / at_once;
  }
  return entry->second;
}

double Estimator::loop_factor(const Load& load, const Machine& eased) {
  double before = 0;
  double after = 0;
  for (const int kernel : load.kernels) {
    const sim::KernelCounters& counters = counted_.kernels[kernel];
    const isa::MicroLoop* main = isa::main_loop(program_.kernels[kernel].microcode.value());
    double cycles = real(counters.cycles);
    before += cycles;
    if (main != nullptr && eased.clusters.count > machine_.clusters.count) {
      const isa::Microcode& code = program_.kernels[kernel].microcode.value();
      const bool is_serial =
          !code.permutations.empty() && (main->bound == "recurrence" || main->bound.starts_with("comm"));
      cycles = is_serial || load.has_short_strips
                   ? cycles * undivided_loops
                   : std::min(cycles, cycles * loops_on_twice_the_clusters +
                                          undivided_iterations * real(counters.calls) * main->interval);
    }
    if (matters(kernel)) cycles *= interval_factor(kernel, eased);
    after += cycles;
  }
  return before > 0 ? after / before : 1;
}

bool Estimator::matters(int kernel) const {
  const isa::Kernel& code = program_.kernels[kernel];
  return code.graph && isa::main_loop(code.microcode.value()) != nullptr &&
         real(counted_.kernels[kernel].cycles) >= least_kernel_share * real(counted_.total.cycles());
}

Machine Estimator::with_units_of(const Machine& eased) const {
  Machine wider = machine_;
  wider.clusters = eased.clusters;
  wider.clusters.count = machine_.clusters.count;
  return wider;
}

/// By the bounds of its loops, until it has been scheduled.
double Estimator::interval_factor(int kernel, const Machine& eased) {
  const auto [entry, is_new] = known_.try_emplace(key_of(kernel, eased));
  if (!is_new) return entry->second;
  const auto bound_on = [&](const Machine& machine) {
    double sum = 1;
    for (const sched::IntervalBound& loop :
         sched::bound_kernel(program_.kernels[kernel].graph.value(), machine).loops)
      sum += loop.interval;
    return sum;
  };
  return entry->second = std::min(bound_on(with_units_of(eased)) / bound_on(machine_), 1.0);
}

bool Estimator::schedule_kernels(const Machine& eased, const Scheduler& schedule) {
  bool has_learnt = false;
  for (int kernel = 0; kernel < std::ssize(program_.kernels); ++kernel) {
    if (!matters(kernel) || interval_factor(kernel, eased) == 1 ||
        !scheduled_.insert(key_of(kernel, eased)).second)
      continue;
    const isa::Kernel& was = program_.kernels[kernel];
    const std::optional<isa::Microcode> wider = schedule(was.graph.value(), with_units_of(eased));
    const double factor = wider ? intervals_of(*wider) / intervals_of(was.microcode.value()) : 1;
    double& known = known_.at(key_of(kernel, eased));
    has_learnt = has_learnt || factor > known;
    known = std::max(known, factor);
  }
  return has_learnt;
}

}  // namespace sf95c::report
