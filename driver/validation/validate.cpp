#include "driver/validation/validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ostream>
#include <utility>

#include "core/machine/parameters.h"
#include "core/machine/presets.h"
#include "driver/validation/benchmarks.h"
#include "driver/validation/burst_memories.h"
#include "driver/validation/cost_figures.h"
#include "driver/validation/dram_check.h"
#include "driver/validation/figures.h"

namespace sf95c::validation {
namespace {

constexpr int name_width = 32;
constexpr int policy_width = 21;
constexpr std::int64_t longest_length = 8192;

struct Pattern {
  std::string_view name;
  std::vector<Traffic> traffic;
};

/// The preset under any name, or with settings that are to be put to the test.
bool is_imagine(Machine machine) {
  const Machine imagine = preset("imagine");
  return std::exchange(machine.name, imagine.name) == imagine.name ||
         std::ranges::equal(parameters_of(machine), parameters_of(imagine), {}, &Parameter::value,
                            &Parameter::value);
}

/// Prints the text of a row, or why the machine cannot run its benchmark. Returns whether it could.
template <typename Row>
bool print_row(std::ostream& out, std::string_view name, int width, Row row) {
  out << fmt::format("  {:<{}}", name, width);
  try {
    out << row() << '\n';
    return true;
  } catch (const std::runtime_error& error) {
    const std::string_view message = error.what();
    out << "cannot run: " << message.substr(0, message.find('\n')) << '\n';
    return false;
  }
}

bool print_figures(std::ostream& out, std::string_view title, std::string_view source,
                   const std::vector<Figure>& figures, const Machine& machine) {
  const bool is_checked = is_imagine(machine);
  out << fmt::format("\n{}\n  {:<{}}{:>10}{:>11}\n", title, "", name_width, "simulated", source);
  bool all_hold = true;
  for (const Figure& figure : figures) {
    bool holds = false;
    print_row(out, figure.name, name_width, [&] {
      const double measured = figure.measure(machine);
      holds = figure.accepts(measured);
      const std::string values = fmt::format("{:>10.3f}{:>11}  ", measured, figure.published);
      if (!is_checked) return values + std::string(figure.unit);
      std::string verdict(figure.standing);
      if (figure.tolerance > 0) {
        verdict += fmt::format("{}{} {:.0f}%", verdict.empty() ? "" : ", ",
                               holds ? "within" : "OFF by more than", 100 * figure.tolerance);
      }
      return fmt::format("{}{:<12}{:+6.1f}%  {}", values, figure.unit,
                         100 * (measured / figure.published - 1), verdict);
    });
    all_hold = all_hold && holds;
  }
  return all_hold || !is_checked;
}

/// Returns whether the fitted rows hold.
bool print_srams(std::ostream& out, const Machine& machine) {
  out << fmt::format(
      "\nSRAM from 16 KiB to 4 MiB: the worst error against CACTI\n  {:<8}{:>9}{:>9}{:>9}{:>9}{:>9}\n", "",
      "area", "read", "write", "leakage", "time");
  bool all_hold = true;
  for (const SramErrors& row : sram_errors(machine)) {
    out << fmt::format("  {:<8}", fmt::format("{} nm", row.node_nm));
    for (const double error : row.worst) out << fmt::format("{:>+8.0f}%", 100 * error);
    const bool holds =
        std::ranges::all_of(row.worst, [](double error) { return std::abs(error) <= sram_tolerance; });
    out << (row.is_fitted ? fmt::format("  fitted, {} {:.0f}%\n", holds ? "within" : "OFF by more than",
                                        100 * sram_tolerance)
                          : "  interpolated, not fitted\n");
    all_hold = all_hold && (holds || !row.is_fitted);
  }
  return all_hold || !is_imagine(machine);
}

bool print_burst_memories(std::ostream& out, Audit& audit) {
  out << fmt::format(
      "\nOne channel of each memory.preset; nothing is fitted\n  {:<{}}{:>8}{:>10}{:>8}{:>10}{:>10}\n", "",
      name_width, "GB/s", "DRAMsim3", "", "nJ/burst", "DRAMsim3");
  bool all_hold = true;
  for (const BurstCase& each : burst_cases()) {
    const BurstRates ours = measure(each, audit);
    const double speed = ours.gigabytes_per_second / each.dramsim3.gigabytes_per_second - 1;
    const double energy = ours.nanojoules / each.dramsim3.nanojoules - 1;
    const bool holds = std::max(std::abs(speed), std::abs(energy)) <= burst_tolerance;
    out << fmt::format("  {:<10}{:<{}}{:>8.2f}{:>10.2f}{:>+7.1f}%{:>10.3f}{:>10.3f}{:>+7.1f}%  {} {:.0f}%\n",
                       each.preset,
                       fmt::format("{} {}", each.is_random ? "random" : "unit-stride",
                                   !each.stores ? "reads"
                                   : each.loads ? "mix"
                                                : "writes"),
                       name_width - 10, ours.gigabytes_per_second, each.dramsim3.gigabytes_per_second,
                       100 * speed, ours.nanojoules, each.dramsim3.nanojoules, 100 * energy,
                       holds ? "within" : "OFF by more than", 100 * burst_tolerance);
    all_hold = all_hold && holds;
  }
  return all_hold;
}

/// Far from word 0 and half of the banks away, so that two streams in step do not meet in a bank.
std::int64_t other_banks(const Machine& machine) {
  const std::int64_t row = round_words(machine);
  return usable_words(machine) / row / 2 * row + page_words(machine) * (pages_per_round(machine) / 2);
}

std::vector<Pattern> load_patterns(const Machine& machine) {
  const std::int64_t other = other_banks(machine);
  const auto random = [&](std::int64_t range) {
    return std::vector<Traffic>(2, {.random_range = std::min(range, usable_words(machine))});
  };
  return {
      {"unit stride", {{}, {other}}},
      {"stride 2", {{0, 2}, {other, 2}}},
      {"records of 4, stride 12", {{0, 12, 4}, {other, 12, 4}}},
      {"indexed over 16 words", random(16)},
      {"indexed over 2 Ki words", random(2 << 10)},
      {"indexed over 4 Mi words", random(4 << 20)},
  };
}

void print_bandwidths(std::ostream& out, Machine machine, int generators) {
  machine.memory.address_generators = generators;
  std::vector<std::int64_t> lengths;
  for (std::int64_t length = 8; length <= std::min(longest_length, longest_stream(machine)); length *= 4) {
    lengths.push_back(length);
  }
  out << fmt::format("\nMemory bandwidth in GB/s against stream length, {}\n  {:<{}}",
                     generators == 1 ? "one address generator" : "two address generators", "", name_width);
  for (const std::int64_t length : lengths) out << fmt::format("{:>8}", length);
  out << '\n';
  for (Pattern& pattern : load_patterns(machine)) {
    pattern.traffic.resize(generators);
    print_row(out, pattern.name, name_width, [&] {
      std::string cells;
      for (const std::int64_t length : lengths) {
        const double words = memory_words_per_cycle(machine, pattern.traffic, length);
        cells += fmt::format("{:>8.3f}", gigabytes_per_second(words, machine));
      }
      return cells;
    });
  }
}

std::vector<Pattern> scheduler_patterns(const Machine& machine) {
  const std::int64_t other = other_banks(machine);
  const std::int64_t same = other - page_words(machine) * (pages_per_round(machine) / 2);
  const std::int64_t near = std::min<std::int64_t>((64 << 10) / machine.word_bytes(), same);
  const auto random = [&](std::int64_t range) {
    return std::vector<Traffic>{{.random_range = range},
                                {.first = same, .random_range = range, .is_store = true}};
  };
  return {
      {"loads", {{}, {other}}},
      {"copy", {{}, {.first = other, .is_store = true}}},
      {"conflict", {{}, {.first = same, .is_store = true}}},
      {"near", random(near)},
      {"random", random(same)},
  };
}

struct Policy {
  std::string_view name;
  DramScheduler scheduler;
  RowPolicy rows;
  std::string_view published;
};

constexpr Policy policies[] = {
    {"in-order, open", DramScheduler::in_order, RowPolicy::open, ""},
    {"in-order, closed", DramScheduler::in_order, RowPolicy::closed, ""},
    {"first-ready, open", DramScheduler::first_ready, RowPolicy::open, "+79%"},
    {"first-ready, closed", DramScheduler::first_ready, RowPolicy::closed, ""},
    {"column-first, open", DramScheduler::column_first, RowPolicy::open, "+106% to +144%"},
    {"column-first, closed", DramScheduler::column_first, RowPolicy::closed, "+106% to +144%"},
    {"row-first, open", DramScheduler::row_first, RowPolicy::open, "+106% to +144%"},
    {"row-first, closed", DramScheduler::row_first, RowPolicy::closed, "+106% to +144%"},
};

/// In GB/s, for each pattern.
using Bandwidths = std::vector<double>;

Bandwidths audited_bandwidths(const Machine& machine, Audit& audit) {
  Bandwidths bandwidths;
  sim::DramLog log;
  for (const Pattern& pattern : scheduler_patterns(machine)) {
    log.clear();
    const std::int64_t length = std::min(longest_length, longest_stream(machine));
    bandwidths.push_back(
        gigabytes_per_second(memory_words_per_cycle(machine, pattern.traffic, length, &log), machine));
    audit.add(log, machine.memory);
  }
  return bandwidths;
}

/// The bandwidths, the mean of their gains, and the gain of their mean.
std::string scheduler_cells(const Bandwidths& bandwidths, const Bandwidths& in_order) {
  std::string cells;
  double ratios = 0;
  for (std::size_t pattern = 0; pattern < bandwidths.size(); ++pattern) {
    cells += fmt::format("{:>9.3f}", bandwidths[pattern]);
    ratios += bandwidths[pattern] / in_order[pattern];
  }
  const auto sum = [](const Bandwidths& each) { return std::accumulate(each.begin(), each.end(), 0.0); };
  return fmt::format("{}{:>+7.0f}%{:>+7.0f}%", cells,
                     100 * (ratios / static_cast<double>(in_order.size()) - 1),
                     100 * (sum(bandwidths) / sum(in_order) - 1));
}

constexpr std::string_view scheduler_notes =
    R"(  "each" is the mean of the five gains, and "sum" the gain of the summed bandwidth. They differ because in
  "conflict" a load and a store alternate word by word between two rows of a bank, so that in order every
  word costs a row cycle. Rixner et al. (ISCA 2000) ran other benchmarks, on a DRAM without t_ras.
  Here first-ready, like the aggressive policies, keeps a row open while any request wants it.
)";

void print_schedulers(std::ostream& out, Machine machine, Audit& audit) {
  out << fmt::format("\nDRAM schedulers in GB/s, and their gain over in-order (not checked)\n  {:<{}}", "",
                     policy_width);
  for (const Pattern& pattern : scheduler_patterns(machine)) out << fmt::format("{:>9}", pattern.name);
  out << "    each     sum  Rixner et al.\n";

  Bandwidths in_order;
  for (const Policy& policy : policies) {
    machine.memory.scheduler = policy.scheduler;
    machine.memory.row_policy = policy.rows;
    const bool ran = print_row(out, policy.name, policy_width, [&] {
      const Bandwidths bandwidths = audited_bandwidths(machine, audit);
      if (in_order.empty()) in_order = bandwidths;
      return fmt::format("{}{}{}", scheduler_cells(bandwidths, in_order),
                         policy.published.empty() ? "" : "  ", policy.published);
    });
    if (!ran) return;
  }
  out << scheduler_notes;
}

bool print_audit(std::ostream& out, const Audit& audit) {
  out << fmt::format("\nThe {} DRAM commands of those runs break {} timing rules.\n", audit.commands,
                     audit.violations.size());
  if (audit.violations.empty()) return true;
  const DramViolation& first = audit.violations.front();
  out << fmt::format("  The first: {}, in DRAM cycle {} of channel {}.\n", first.rule, first.command.cycle,
                     first.command.channel);
  return false;
}

}  // namespace

bool validate(const Machine& machine, std::ostream& out) {
  out << fmt::format("Micro-benchmarks on {} at {} MHz\n", machine.name, machine.clock_mhz);
  if (!is_imagine(machine)) {
    out << "This is not the imagine preset, so the published figures do not apply and are not checked.\n";
  }
  const bool chip =
      print_figures(out, "The chip (Ahn et al., ISCA 2004)", "published", chip_figures(), machine);
  const std::string channel = fmt::format("One DRAM channel, in cycles of its clock, with a refresh every {}",
                                          one_channel(machine).memory.refresh_interval);
  const bool dram = print_figures(out, channel, "DRAMsim3", dram_figures(), machine);
  print_bandwidths(out, machine, 1);
  print_bandwidths(out, machine, 2);
  Audit audit;
  print_schedulers(out, machine, audit);
  const bool bursts = print_burst_memories(out, audit);
  const bool timing = print_audit(out, audit);
  const bool application = print_figures(out, "An application on imagine-500 (examples/fft.stream)",
                                         "Stanford", application_figures(), machine);
  const bool srams = print_srams(out, machine);
  const bool prices = print_figures(out, "Area and power, with this machine's coefficients", "published",
                                    cost_figures(), machine);
  return chip && dram && bursts && timing && application && srams && prices;
}

}  // namespace sf95c::validation
