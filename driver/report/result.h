#pragma once

// All that is known about one run. Every report is a view of this record.

#include <optional>
#include <string>
#include <vector>

#include "core/isa/program.h"
#include "core/machine/machine_file.h"
#include "imagine_sim/cost/parts.h"
#include "imagine_sim/simulate.h"
#include "sf95/options.h"

namespace sf95c::report {

/// What repeats a run, given its machine.
struct RunOptions {
  std::vector<std::string> files;
  std::vector<std::string> arguments;  ///< For the program.
  sf95::Options source;
  std::vector<Override> overrides;  ///< Already applied to the machine.
  bool direct = false;
  std::vector<std::string> disabled;  ///< Passes and families of them.
  bool strict_fp = false;
  bool check = false;
  std::optional<std::int64_t> strip_size;
  std::string strip_strategy = "optimal";
  sim::Engine engine = sim::Engine::fast;
  std::optional<Cycles> max_cycles;
  std::optional<std::string> measure;
  std::optional<std::int64_t> measure_count;
};

struct KernelResult {
  std::string name;
  int line = 0;
  sim::KernelCounters counters;

  // Of its main innermost loop, if it has a loop.
  std::optional<int> ii;
  std::optional<int> min_ii;
  std::string bound;  ///< What sets `min_ii`.
};

struct StripResult {
  isa::StripLoop loop;
  Cycles kernel_cycles = 0;
};

struct RegionResult {
  std::string file;
  int line = 0;
  int last_line = 0;
  sim::Activity activity;
  std::optional<Cycles> predicted_cycles;
  std::vector<KernelResult> kernels;
  std::optional<StripResult> strip;  ///< The strip loop whose kernels took the most cycles.
};

/// A loop of the source, with all the ways in which it ran.
struct LoopResult {
  std::string file;
  int line = 0;
  sim::Activity activity;    ///< Without the loops inside that have their own.
  bool is_streamed = false;  ///< For most of its cycles. The next three are of the costliest such way.
  std::optional<isa::StripLoop> strip;
  std::optional<KernelResult> kernel;  ///< The hottest.
  std::vector<int> fused_lines;

  /// If it has no cycles of its own: the entry whose strips run it.
  std::optional<std::size_t> part_of;
};

/// Each as KEY=VALUE.
std::vector<std::string> texts_of(const std::vector<Override>& settings);

/// Settings of the machine that would make the run faster.
struct Advice {
  static constexpr double least_gain = 1.1;
  static constexpr std::size_t most_settings = 3;

  std::vector<Override> settings;
  double area = 1;                ///< As a multiple of the machine's.
  std::optional<double> speedup;  ///< If a run has tried them.
};

/// A run on an eased machine.
struct Sensitivity {
  std::string resource;
  std::vector<Override> settings;
  double speedup = 0;
  double area = 0;                  ///< As a multiple of the machine's.
  std::optional<int> rank_by_area;  ///< By the gain for each mm2, from 1, if it has both a gain and a price.
};

struct Result {
  Machine machine;
  RunOptions options;
  std::optional<std::string> output;  ///< Present if it was captured rather than printed.
  int stop_code = 0;
  std::optional<sim::Measured> measured;
  sim::Statistics statistics;
  std::vector<LoopResult> loops;  ///< The costliest first.
  std::vector<RegionResult> regions;
  std::vector<KernelResult> kernels;
  std::optional<StripResult> strip;  ///< The hottest of all.
  /// The real operations that the source asks for. A .stream program may not say.
  std::optional<std::int64_t> counted_flops;

  cost::ByPart mm2;
  cost::ByPart joules;
  double srf_access_ns = 0;

  Advice advice;
  std::vector<Sensitivity> sensitivity;  ///< The best first.

  double wall_seconds = 0;
  std::optional<std::string> main_file;  ///< If there are several.

  Cycles cycles() const { return statistics.total.cycles(); }

  bool is_truncated() const { return measured && measured->reached_limit; }

  /// The sum over the regions; nothing if one that ran has no prediction.
  std::optional<Cycles> predicted_cycles() const;

  double seconds() const;
  double watts() const;

  /// Where nothing has counted them, those that were executed.
  std::int64_t source_flops() const;
  double gflops() const;

  /// Of so many words in each cycle.
  double gigabytes_per_second(double words) const;
  double peak_gflops() const;
  double streamed_fraction() const;
  double row_hit_rate() const;

  /// The words of memory that have crossed the DRAM's bus: at most all, and fewer where requests have merged.
  std::int64_t dram_words() const;
};

/// Joins what the compiler knew of the program with what the simulator counted.
Result make_result(const isa::Program& program, const Machine& machine, const RunOptions& options,
                   const sim::Outcome& outcome);

/// The one that took the most cycles, or null if none ran.
const KernelResult* hottest(const std::vector<KernelResult>& kernels);

/// Zero if `whole` is.
double ratio(double part, double whole);

}  // namespace sf95c::report
