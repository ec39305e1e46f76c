#include "driver/report/sweep/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "driver/report/figures.h"
#include "driver/report/version.h"

namespace sf95c::report {
namespace {

using Points = std::vector<const Point*>;

// As factors of the time.
constexpr double no_effect = 1.01;
constexpr double near_best = 1.05;
constexpr double much_more = 1.5;

/// Other mappings of the same loops add some operations, for halos and partial sums.
constexpr double same_work = 1.1;

constexpr std::size_t most_listed = 8;
constexpr std::size_t longest_message = 140;

double figure(const Point* point, const std::string& name) {
  return point->number(name).value_or(0);
}

std::string count(const Point* point, const std::string& name) {
  return grouped(std::llround(figure(point, name)));
}

std::vector<Override> settings_where(const Point* point,
                                     const std::function<bool(const std::string& key)>& is_wanted) {
  std::vector<Override> settings = point->settings;
  std::erase_if(settings, [&](const Override& each) { return !is_wanted(each.key); });
  return settings;
}

/// The points that agree in those keys, in the order of their first ones.
std::vector<Points> grouped_by(const Points& points,
                               const std::function<bool(const std::string& key)>& is_wanted) {
  std::map<std::string, std::size_t> numbers;
  std::vector<Points> groups;
  for (const Point* point : points) {
    const auto [entry, is_new] =
        numbers.try_emplace(identity_of(settings_where(point, is_wanted)), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(point);
  }
  return groups;
}

/// The largest over the least; 1 if all are 0.
double spread(const Points& points, const std::string& name) {
  const auto [least, most] =
      std::ranges::minmax(points, {}, [&](const Point* each) { return figure(each, name); });
  return figure(most, name) == 0 ? 1 : figure(most, name) / figure(least, name);
}

std::string what_binds(const Point* point) {
  const std::string limit = point->text("limit");
  const auto share = [&](const char* name) { return percent(figure(point, name), figure(point, "cycles")); };
  if (limit == "memory")
    return fmt::format(
        "Memory binds, busy for {} of the time: try memory.channels with "
        "memory.address_generators.",
        share("busy.memory"));
  if (limit == "compute")
    return fmt::format("The clusters bind, busy for {} of the time: try clusters.count.",
                       share("busy.clusters"));
  if (limit == "srf_bandwidth")
    return fmt::format("The SRF's port binds, and stalls kernels for {} of the time: try srf.block_words.",
                       share("breakdown.srf_stall"));
  if (figure(point, "breakdown.host_scalar") > figure(point, "busy.host") / 2)
    return fmt::format("The host binds, running scalar code for {} of the time: --remarks says why.",
                       share("breakdown.host_scalar"));
  return fmt::format("The host binds, busy for {} of the time: try host.cycles_per_instruction.",
                     share("busy.host"));
}

/// How one key moves the time, where the others are as at the best point.
class Trend {
 public:
  Trend(const Points& group, const Point* best, std::size_t key, bool is_code_fixed)
      : key_(key), name_(best->settings[key].key), best_(best), is_code_fixed_(is_code_fixed) {
    for (const Points& line : grouped_by(group, [&](const std::string& each) { return each != name_; })) {
      widest_ = std::max(widest_, spread(line, "seconds"));
      if (std::ranges::count(line, best) > 0) line_ = line;
    }
    is_numeric_ = std::ranges::all_of(line_, [&](const Point* each) { return number(each).has_value(); });
    if (is_numeric_) std::ranges::sort(line_, {}, [&](const Point* each) { return number(each); });
  }

  /// Empty if the key has one value.
  std::string describe() const {
    if (line_.size() < 2) return "";
    const double here = spread(line_, "seconds");
    if (here < no_effect) {
      const std::string how = here == 1
                                  ? "no effect on the time"
                                  : fmt::format("almost no effect on the time ({})", percent(here - 1, 1));
      return fmt::format("{} has {}{}. {}{}", name_, how,
                         widest_ < no_effect ? "" : " at the best values of the other keys", why_not(),
                         what_binds_instead());
    }
    if (changes_the_work(name_)) return "";
    const Point* worst =
        std::ranges::max(line_, {}, [](const Point* each) { return figure(each, "seconds"); });
    const std::string elsewhere =
        widest_ > much_more * here
            ? fmt::format(" At other values of the other keys it moves the time by up to {:.2f} times.",
                          widest_)
            : "";
    if (is_numeric_ && line_.size() > 2 && here > near_best) return knee(worst) + elsewhere;
    return fmt::format("{}: {} is best, and {} takes {:.2f} times as long.{}", name_, value(best_),
                       value(worst), here, elsewhere);
  }

 private:
  std::optional<double> number(const Point* point) const { return number_in(point->settings[key_].value); }
  std::string value(const Point* point) const { return shown(point->settings[key_]); }
  double slowdown(const Point* point) const { return figure(point, "seconds") / figure(best_, "seconds"); }

  /// The least value that is nearly as good as any; or the greatest, if the least is.
  std::string knee(const Point* worst) const {
    const auto is_good = [&](const Point* each) { return slowdown(each) <= near_best; };
    Points line = line_;
    if (is_good(line.front()) && !is_good(line.back())) std::ranges::reverse(line);
    const auto found = std::ranges::find_if(line, is_good);
    const Point* last_good = *(std::find_if_not(found, line.end(), is_good) - 1);
    std::string text;
    if (*found == line.back()) {
      text = fmt::format("{} has no knee in this range: the last step, from {} to {}, still saves {}.", name_,
                         value(*(found - 1)), value(*found),
                         percent(slowdown(*(found - 1)) - 1, slowdown(*(found - 1))));
    } else {
      text = fmt::format(
          "{} has its knee at {}, which is within {:.0f}% of the best{}.", name_, value(*found),
          100 * (near_best - 1),
          last_good != *found && last_good != line.back() ? ", as is all up to " + value(last_good) : "");
    }
    text += fmt::format(" {} takes {:.2f} times as long as the best", value(worst), slowdown(worst));
    if (worst->text("limit") != best_->text("limit"))
      text += fmt::format(", limited by {}", worst->text("limit"));
    for (const Point* end : {line.front(), line.back()}) {
      if (end != worst && !is_good(end) && (end == line.back() || worst == line.back()))
        text += fmt::format(", and {} {:.2f} times", value(end), slowdown(end));
    }
    return text + ".";
  }

  std::string what_binds_instead() const {
    const std::string limit = best_->text("limit");
    return fmt::format("What binds instead is {}.", limit == "srf_bandwidth" ? "the SRF's bandwidth"
                                                    : limit == "host"        ? "the host"
                                                                             : limit);
  }

  /// What is known beside the limit. It ends with a space.
  std::string why_not() const {
    if (name_.starts_with("define.")) return "Macros reach only .F and .F90 files, or with --cpp all. ";
    if (figure(best_, "words.srf") == 0) return "No loop is streamed. ";
    if (name_ == "srf.size" && is_code_fixed_)
      return "A compiled program keeps its strips; sweep the Fortran source to let them grow. ";
    if (name_ != "srf.size" && !name_.starts_with("strip-")) return "";
    const Point* last = line_.back();
    const std::string cause = last->text("strip.limited_by");
    std::string text;
    if (spread(line_, "strip.size") == 1 && !cause.empty()) {
      text =
          fmt::format("The hottest loop's strips have {} points throughout, {}. ", last->text("strip.size"),
                      cause == "extent"         ? "which is all of it"
                      : cause == "srf_capacity" ? "the most that fit in the SRF"
                      : cause == "user"         ? "as asked"
                                                : "which the time model prefers");
    }
    if (name_ != "srf.size") return text;
    const double moves = ratio(figure(last, "words.memory"), figure(last, "footprint_words"));
    return text + fmt::format("At {}, each word crosses the memory bus {:.1f} times. ", value(last), moves);
  }

  std::size_t key_;
  std::string name_;
  const Point* best_;
  bool is_code_fixed_;
  Points line_;
  double widest_ = 1;
  bool is_numeric_ = false;
};

std::string describe(const std::string& title, const Point* point) {
  return fmt::format("{}: {}, with {} cycles and {:.3f} GFLOPS. {}", title, shown(point->settings),
                     count(point, "cycles"), figure(point, "gflops"), what_binds(point));
}

const Point* fastest(const Points& points) {
  return std::ranges::min(points, {}, [](const Point* each) {
    return std::pair(figure(each, "seconds"),
                     figure(each, "cycles"));  // a spreadsheet may have rounded the first
  });
}

void add_trends(const Points& points, const Point* best, bool of_work, bool is_code_fixed,
                std::vector<std::string>& findings) {
  for (std::size_t key = 0; key < best->settings.size(); ++key) {
    if (changes_the_work(best->settings[key].key) != of_work) continue;
    std::string text = Trend(points, best, key, is_code_fixed).describe();
    if (!text.empty()) findings.push_back(std::move(text));
  }
}

/// Nothing unless every point has a price, and the prices differ.
void add_least_energy(const Points& points, const Point* best, std::vector<std::string>& findings) {
  const std::string joules = "energy.total_joules";
  const std::string mm2 = "area.total_mm2";
  if (!std::ranges::all_of(points, [&](const Point* each) { return figure(each, joules) > 0; }) ||
      std::max(spread(points, joules), spread(points, mm2)) < no_effect)
    return;
  const Point* least = std::ranges::min(points, {}, [&](const Point* each) { return figure(each, joules); });
  const auto price = [&](const Point* point) {
    return fmt::format("{} on {:.1f} mm2", energy(figure(point, joules)), figure(point, mm2));
  };
  findings.push_back(fmt::format("Least energy: {}, with {}{}.", shown(least->settings), price(least),
                                 least == best ? "" : "; the best takes " + price(best)));
}

/// Times compare only between points that do the same work, and rates between all.
void add_findings(const Points& points, bool is_code_fixed, std::vector<std::string>& findings) {
  const std::vector<Points> problems = grouped_by(points, changes_the_work);
  if (problems.size() > 1) {
    const Point* best =
        std::ranges::max(points, {}, [](const Point* each) { return figure(each, "gflops"); });
    findings.push_back(figure(best, "gflops") > 0 ? describe("Best rate", best)
                                                  : describe("Best time", fastest(points)));
    add_trends(points, best, true, is_code_fixed, findings);
    if (problems.size() == points.size()) return;
  }
  for (std::size_t i = 0; i < std::min(problems.size(), most_listed); ++i) {
    const Point* best = fastest(problems[i]);
    findings.push_back(describe("Best", best));
    add_trends(problems[i], best, false, is_code_fixed, findings);
    add_least_energy(problems[i], best, findings);
  }
  if (problems.size() > most_listed)
    findings.push_back(fmt::format("{} more problems are not summarised.", problems.size() - most_listed));
}

/// Messages that differ only in their numbers are told once, and long ones only in part.
void add_messages(const std::vector<Point>& points, std::vector<std::string>& findings) {
  std::vector<std::pair<std::string, Points>> kinds;
  for (const Point& point : points) {
    if (point.text("message").empty()) continue;
    std::string kind = point.text("status") + point.text("message");
    std::erase_if(kind, [](unsigned char each) { return std::isalpha(each) == 0; });
    kind.resize(std::min(kind.size(), longest_message / 2));
    auto known = std::ranges::find(kinds, kind, &std::pair<std::string, Points>::first);
    if (known == kinds.end()) known = kinds.insert(known, {kind, {}});
    known->second.push_back(&point);
  }
  std::stable_partition(kinds.begin(), kinds.end(),
                        [](const auto& each) { return !each.second.front()->has(Status::ok); });
  for (const auto& [kind, where] : std::span(kinds).first(std::min(kinds.size(), most_listed))) {
    std::string text = where.front()->text("message");
    const std::size_t end = text.find("; ", longest_message);
    if (end != std::string::npos) text.replace(end, std::string::npos, "; ...");
    findings.push_back(
        fmt::format("At {}{}: {}{}", shown(where.front()->settings),
                    where.size() > 1 ? fmt::format(", and likewise at {} more", where.size() - 1) : "",
                    where.front()->has(Status::ok) ? "" : where.front()->text("status") + ": ", text));
  }
}

double work_of(const Point* point) {
  const double flops = figure(point, "flops.source");
  return flops > 0 ? flops : figure(point, "operations");
}

/// Of those that have run.
std::map<std::string, int> count_by_version(const std::vector<Point>& points) {
  std::map<std::string, int> counts;
  for (const Point& point : points) {
    if (point.number("cycles")) ++counts[point.text("version")];
  }
  return counts;
}

Points good_ones(const std::vector<Point>& points) {
  Points good;
  for (const Point& point : points) {
    if (point.has(Status::ok)) good.push_back(&point);
  }
  return good;
}

}  // namespace

std::vector<std::string> summarise(std::vector<Point> points, bool is_code_fixed) {
  const bool times_itself = warning_of_changing_work(points).has_value();
  for (Point& each : points) {
    if (times_itself)
      each.cells["seconds"] = fmt::to_string(figure(&each, "seconds") / std::max(work_of(&each), 1.0));
  }
  const Points good = good_ones(points);
  std::string tally = fmt::format("{} point{}", points.size(), points.size() == 1 ? "" : "s");
  for (const auto& [status, word] :
       {std::pair(Status::infeasible, "infeasible"), std::pair(Status::failed, "failed")}) {
    const auto number =
        std::ranges::count_if(points, [wanted = status](const Point& each) { return each.has(wanted); });
    if (number > 0) tally += fmt::format(", {} {}", number, word);
  }
  std::vector<std::string> findings = {tally + "."};
  if (const std::size_t versions = count_by_version(points).size(); versions > 1)
    findings.front() +=
        fmt::format(" They are from {} versions of sf95c, whose figures may not compare.", versions);
  if (times_itself) findings.front() += " The work changes, so times are compared for each operation.";
  if (!good.empty()) add_findings(good, is_code_fixed, findings);
  add_messages(points, findings);
  return findings;
}

std::optional<std::string> warning_of_changing_work(const std::vector<Point>& points) {
  for (const Points& problem : grouped_by(good_ones(points), changes_the_work)) {
    if (figure(problem.front(), "clock_reads") == 0) continue;

    const auto [least, most] = std::ranges::minmax(problem, {}, work_of);
    if (spread(problem, "clock_reads") == 1 && work_of(most) <= same_work * work_of(least)) continue;
    return fmt::format(
        "the program reads the clock, and its work changes from {} operations at {} to {} at {}\n"
        "if it times itself, its cycles do not compare: compare gflops, or fix the work with --measure-count",
        grouped(std::llround(work_of(least))), shown(least->settings), grouped(std::llround(work_of(most))),
        shown(most->settings));
  }
  return std::nullopt;
}

std::optional<std::string> warning_of_versions(const std::vector<Point>& points) {
  std::vector<std::string> parts;
  for (const auto& [other, number] : count_by_version(points)) {
    if (other != version()) parts.push_back(fmt::format("{} from sf95c {}", number, other));
  }
  if (parts.empty()) return std::nullopt;
  return fmt::format(
      "some points are from another version: {}, and this is {}\n"
      "versions differ in their cycles and in what gflops counts, so a best point or a knee among them may "
      "be false\n"
      "to run those points again, delete their rows or leave out --resume",
      fmt::join(parts, ", "), version());
}

}  // namespace sf95c::report
