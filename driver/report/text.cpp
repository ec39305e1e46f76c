#include "driver/report/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/machine/words.h"
#include "driver/report/advice.h"
#include "driver/report/figures.h"
#include "driver/report/limit.h"

namespace sf95c::report {
namespace {

constexpr std::size_t screen_columns = 80;
constexpr std::size_t label_columns = 28;
constexpr std::size_t listed_regions = 3;
constexpr int bar_columns = 25;

/// The end of a place tells more than its beginning.
std::string shortened(const std::string& text, std::size_t columns) {
  if (text.size() <= columns) return text;
  std::size_t start = text.size() - columns + 3;
  while ((text[start] & 0xc0) == 0x80) ++start;  // not inside a UTF-8 character
  return "..." + text.substr(start);
}

/// The tables share their first two columns.
std::string row(const std::string& label, const std::string& count, const std::string& rest) {
  std::string line = fmt::format("{:{}}{:>15}{}", label, label_columns, count, rest);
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
  const auto level = [&](const char* label, std::int64_t words, std::optional<double> peak_words_per_cycle) {
    const double gigabytes = ratio(static_cast<double>(words) * machine.word_bytes(), result.seconds()) / 1e9;
    const std::string share =
        peak_words_per_cycle ? percent(words, *peak_words_per_cycle * result.cycles()) : "";
    return row(label, grouped(words), fmt::format("{:8.2f}{:>9}", gigabytes, share));
  };
  return row("Data moved", "words", fmt::format("{:>8}{:>9}", "GB/s", "of peak")) +
         level("  local registers (LRF)", counted.clusters.lrf_words, std::nullopt) +
         level("  stream registers (SRF)", counted.srf_words, machine.peak_srf_words_per_cycle()) +
         level("  memory", counted.memory_words, machine.peak_memory_words_per_cycle());
}

std::string price(const Result& result) {
  const double mm2 = result.mm2.total();
  const double joules = result.joules.total();
  return wrapped(
      fmt::format("Without the host: {:.1f} mm2 at {} nm (SRF {:.0f}%), {}, {:.1f} W (DRAM {:.0f}%)", mm2,
                  result.machine.technology.node_nm, 100 * ratio(result.mm2.of_group("srf"), mm2),
                  energy(joules), result.watts(), 100 * ratio(result.joules[cost::Part::dram], joules)));
}

std::string region_row(const RegionResult& region, Cycles total) {
  std::string place = fmt::format("{}:{}", base_name(region.file), region.line);
  if (region.last_line > region.line) place += fmt::format("-{}", region.last_line);
  const Cycles cycles = region.activity.cycles();
  std::string rest = fmt::format("{:>8}  {:13}", percent(cycles, total), name_of(limit_of(region.activity)));
  if (region.strip)
    rest += fmt::format("{:>6} {:>7}", region.strip->loop.place.line, region.strip->loop.size);
  return row("  " + shortened(place, label_columns - 2), grouped(cycles), rest);
}

std::string regions(const Result& result) {
  std::vector<const RegionResult*> ran;
  for (const RegionResult& region : result.regions) {
    if (region.activity.cycles() > 0) ran.push_back(&region);
  }
  if (ran.empty()) return "";
  std::ranges::stable_sort(ran, {}, [](const RegionResult* each) { return -each->activity.cycles(); });
  const std::size_t listed = std::min(ran.size(), listed_regions);
  const std::string title =
      listed < ran.size() ? fmt::format("Hottest {} of {} regions", listed, ran.size()) : "Regions";
  std::string text =
      row(title, "cycles", fmt::format("{:>8}  {:11}{:>8}{:>8}", "share", "limit", "hot line", "strip"));
  for (std::size_t i = 0; i < listed; ++i) text += region_row(*ran[i], result.cycles());
  return text;
}

std::string verdict(const Result& result) {
  const sim::Activity& total = result.statistics.total;
  return fmt::format("Busy, side by side: clusters {}, memory {}, host {}\n",
                     percent(clusters_busy(total), result.cycles()),
                     percent(total.memory_busy, result.cycles()), percent(total.host_busy, result.cycles())) +
         wrapped(advice(result));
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
  const double peak = static_cast<double>(machine.peak_flops_per_cycle()) * machine.clock_mhz / 1e3;
  std::vector<std::string> lines = {
      fmt::format("{} on {} ({} cluster{}, {} MHz, {} SRF){}",
                  base_name(result.main_file.value_or(result.options.files.at(0))), machine.name,
                  machine.clusters.count, machine.clusters.count == 1 ? "" : "s", machine.clock_mhz,
                  format_size(machine.srf.size), departures(result.options))};
  if (result.measured) lines.push_back(measured_part(result, *result.measured));
  lines.push_back(fmt::format("{} cycles in {}: {:.3f} GFLOPS, {} of peak", grouped(result.cycles()),
                              duration(result.seconds()), result.gflops(), percent(result.gflops(), peak)));
  if (!result.counted_flops && result.source_flops() > 0)
    lines.emplace_back("The rate is of all operations executed, not of those that a source asks for.");
  return lines;
}

std::string to_text(const Result& result) {
  std::string text;
  for (const std::string& line : headline(result)) text += wrapped(line);
  return text + "\n" + breakdown(result) + traffic(result) + regions(result) + "\n" + price(result) +
         verdict(result);
}

}  // namespace sf95c::report
