#include "driver/report/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/machine/words.h"
#include "driver/report/figures.h"
#include "driver/report/limit.h"
#include "driver/report/loops.h"
#include "driver/report/verdict.h"

namespace sf95c::report {
namespace {

constexpr std::size_t screen_columns = 80;
constexpr std::size_t label_columns = 27;
constexpr std::size_t listed_loops = 4;
constexpr int bar_columns = 25;

/// A speedup within this factor of 1 is none.
constexpr double no_change = 1.01;

/// The end of a place tells more than its beginning.
std::string shortened(const std::string& text, std::size_t columns) {
  if (text.size() <= columns) return text;
  std::size_t start = text.size() - columns + 3;
  while ((text[start] & 0xc0) == 0x80) ++start;  // not inside a UTF-8 character
  return "..." + text.substr(start);
}

/// The tables share their first two columns.
std::string row(const std::string& label, const std::string& count, const std::string& rest) {
  std::string line = fmt::format("{:{}}{:>14}{}", label, label_columns, count, rest);
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string measured_part(const Result& result, const sim::Measured& measured) {
  const auto times = [](std::int64_t count) { return count == 1 ? "once" : grouped(count) + " times"; };
  std::string text = fmt::format("Only the measured part is counted. It ran {}", times(measured.entries));
  if (measured.count > measured.entries) text += fmt::format(", for {} iterations", grouped(measured.count));
  if (measured.reached_limit) return text + ", and the program was stopped there.";
  return text + fmt::format(": {} of the program's cycles.", percent(result.cycles(), measured.whole_cycles));
}

std::string breakdown(const Result& result) {
  std::string text = row("Where the time went", "cycles", fmt::format("{:>8}", "share"));
  for (int cause = 0; cause < sim::cause_count; ++cause) {
    const Cycles cycles = result.statistics.total.breakdown[cause];
    const std::string bar(std::lround(bar_columns * ratio(cycles, result.cycles())), '#');
    text += row(fmt::format("  {}", cause_labels[cause]), grouped(cycles),
                fmt::format("{:>8}  {}", percent(cycles, result.cycles()), bar));
  }
  return text;
}

std::string traffic(const Result& result) {
  const Machine& machine = result.machine;
  const sim::Statistics& counted = result.statistics;
  const auto share = [&](std::int64_t words, const char* whose, double peak) {
    const double gigabytes = result.gigabytes_per_second(peak);
    return fmt::format("{:>7} of the {} {:.{}f}", percent(words, peak * result.cycles()), whose, gigabytes,
                       gigabytes < 10    ? 2
                       : gigabytes < 100 ? 1
                                         : 0);
  };
  const auto level = [&](const char* label, std::int64_t words, const std::string& rest) {
    return row(label, grouped(words),
               fmt::format("{:8.2f}{}", result.gigabytes_per_second(ratio(words, result.cycles())), rest));
  };
  const std::int64_t memory = counted.memory_words;
  return row("Data moved", "words", fmt::format("{:>8}  against the peak in GB/s", "GB/s")) +
         level("  local registers (LRF)", counted.clusters.lrf_words, "") +
         level("  stream registers (SRF)", counted.srf_words,
               share(counted.srf_words, "port's", machine.peak_srf_words_per_cycle())) +
         level("  memory", memory,
               share(result.dram_words(), "DRAM's", machine.peak_dram_words_per_cycle())) +
         row("", "",
             fmt::format("{:8}{}", "",
                         share(memory, "generators'", machine.peak_generator_words_per_cycle())));
}

std::string price(const Result& result) {
  const double mm2 = result.mm2.total();
  const double joules = result.joules.total();
  return wrapped(
      fmt::format("Without the host: {:.1f} mm2 at {} nm (SRF {:.0f}%), {}, {:.1f} W (DRAM {:.0f}%)", mm2,
                  result.machine.technology.node_nm, 100 * ratio(result.mm2.of_group("srf"), mm2),
                  energy(joules), result.watts(), 100 * ratio(result.joules[cost::Part::dram], joules)));
}

std::string loop_row(const LoopResult& loop, Cycles total) {
  const Cycles cycles = loop.activity.cycles();
  return row(
      "  " + shortened(label_of(loop), label_columns - 2), grouped(cycles),
      fmt::format("{:>8}  {:9}{:13}{:>7}", percent(cycles, total), where_it_runs(loop),
                  name_of(limit_of(loop.activity)), loop.strip ? std::to_string(loop.strip->size) : ""));
}

std::string costliest_loops(const Result& result) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(result.loops, [](const LoopResult& each) { return !each.part_of; }));
  if (count == 0) return "";
  std::string text =
      row(count > listed_loops ? fmt::format("Costliest {} of {} loops", listed_loops, count) : "Loops",
          "cycles", fmt::format("{:>8}  {:9}{:13}{:>7}", "share", "runs on", "limit", "strip"));
  for (std::size_t i = 0; i < std::min(count, listed_loops); ++i)
    text += loop_row(result.loops[i], result.cycles());
  return text;
}

std::string busy_units(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  return fmt::format("Busy, side by side: clusters {}, memory {}, host {}\n",
                     percent(clusters_busy(total), result.cycles()),
                     percent(total.memory_busy, result.cycles()), percent(total.host_busy, result.cycles()));
}

std::string experiments(const Result& result) {
  if (result.sensitivity.empty()) return "";
  std::string text =
      fmt::format("\n{:44}{:>10}{:>10}{:>16}\n", "With a resource eased", "speedup", "area", "rank by area");
  std::vector<std::string> idle;
  for (const Sensitivity& each : result.sensitivity) {
    if (std::max(each.speedup, 1 / each.speedup) < no_change) {
      idle.push_back(each.resource);
      continue;
    }
    const std::vector<std::string> settings = texts_of(each.settings);
    text += fmt::format("  {:42}{:10.2f}{:>10}{:>16}\n", settings.front(), each.speedup,
                        each.area == 1 ? "-" : fmt::format("{:+.1f}%", 100 * (each.area - 1)),
                        each.rank_by_area ? std::to_string(*each.rank_by_area) : "-");
    for (std::size_t more = 1; more < settings.size(); ++more)
      text += fmt::format("    with {}\n", settings[more]);
  }
  if (idle.empty()) return text;
  return text +
         wrapped(fmt::format("Under {:.0f}% either way: {}.", 100 * (no_change - 1), fmt::join(idle, ", ")));
}

}  // namespace

std::string departures(const RunOptions& options) {
  std::string text;
  const auto add = [&](const std::string& item) { text += (text.empty() ? " with " : ", ") + item; };
  for (const Override& each : options.overrides) add(fmt::format("{}={}", each.key, each.value));
  for (const std::string& each : options.source.parameters) add(each);
  if (options.direct) add("--direct");
  if (!options.disabled.empty()) add(fmt::format("--disable {}", fmt::join(options.disabled, "+")));
  if (options.strict_fp) add("--strict-fp");
  if (options.strip_size) add(fmt::format("--strip-size {}", *options.strip_size));
  if (options.measure) add("--measure " + *options.measure);
  return text;
}

std::string wrapped(std::string text) {
  for (std::size_t start = 0; text.size() - start > screen_columns;) {
    std::size_t space = text.rfind(' ', start + screen_columns);
    if (space == std::string::npos || space < start) space = text.find(' ', start);
    if (space == std::string::npos) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text + "\n";
}

std::vector<std::string> headline(const Result& result) {
  const Machine& machine = result.machine;
  std::vector<std::string> lines = {
      fmt::format("{} on {} ({} cluster{}, {} MHz, {} SRF){}",
                  base_name(result.main_file.value_or(result.options.files.at(0))), machine.name,
                  machine.clusters.count, machine.clusters.count == 1 ? "" : "s", machine.clock_mhz,
                  format_size(machine.srf.size), departures(result.options))};
  if (result.measured) lines.push_back(measured_part(result, *result.measured));
  lines.push_back(fmt::format("{} cycles in {}: {:.3f} GFLOPS, {} of peak", grouped(result.cycles()),
                              duration(result.seconds()), result.gflops(),
                              percent(result.gflops(), result.peak_gflops())));
  if (!result.counted_flops && result.source_flops() > 0)
    lines.emplace_back("The rate is of all operations executed, not of those that a source asks for.");
  return lines;
}

std::string to_text(const Result& result) {
  std::string text;
  for (const std::string& line : headline(result)) text += wrapped(line);
  text += "\n" + costliest_loops(result) + breakdown(result) + traffic(result) + experiments(result) + "\n" +
          price(result) + busy_units(result);
  for (const std::string& paragraph : verdict(result))  // Options stay on one line, to be copied.
    text += paragraph.starts_with("--") ? "  " + paragraph + "\n" : wrapped(paragraph);
  return text;
}

}  // namespace sf95c::report
