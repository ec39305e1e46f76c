#include "driver/report/sweep/trend.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/report/figures.h"
#include "driver/report/limit.h"

namespace sf95c::report {
namespace {

// As factors of the time.
constexpr double much_more = 1.5;
constexpr double step_back = 1.03;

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
      text = fmt::format("The hottest loop's strips have {} points throughout, {}. ",
                         last->text("strip.size"), strip_cause(cause));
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

}  // namespace

std::string trend_of(const Points& points, const Point* best, std::size_t key, bool is_code_fixed) {
  return Trend(points, best, key, is_code_fixed).describe();
}

std::vector<std::string> steps_back(const Points& points) {
  const auto is_size = [](const std::string& key) { return key == "srf.size"; };
  const auto size_of = [&](const Point* point) { return settings_where(point, is_size); };
  if (size_of(points.front()).empty()) return {};
  std::vector<std::string> findings;
  for (Points& line : grouped_by(points, std::not_fn(is_size))) {
    std::ranges::stable_sort(line, {},
                             [&](const Point* each) { return number_in(size_of(each).front().value); });
    const Point* best = line.front();
    for (const Point* point : line) {
      const double factor = ratio(figure(point, "seconds"), figure(best, "seconds"));
      if (factor > step_back)
        findings.push_back(fmt::format("{} is {} slower than {}", shown(point->settings),
                                       percent(factor - 1, 1), shown(size_of(best).front())));
      if (factor < 1) best = point;
    }
  }
  return findings;
}

}  // namespace sf95c::report
