#include "driver/sweep/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <set>

#include "core/machine/machine_sources.h"
#include "driver/files.h"
#include "driver/interruption.h"
#include "driver/progress.h"
#include "driver/report/sweep/summary.h"
#include "driver/sweep/conclusions.h"
#include "driver/sweep/crew.h"
#include "driver/sweep/outlets.h"
#include "driver/sweep/resume.h"

namespace sf95c::driver {
namespace {

using report::Point;

/// A file of --csv or --json that can be read again.
struct Store {
  std::string path;
  bool is_csv = false;
  std::vector<Point> earlier;
  std::string old;           ///< Where the file that it replaces is kept, if there was one.
  bool is_repeated = false;  ///< That is needed only until the sweep has finished.
};

class Sweep {
 public:
  Sweep(const Options& options, OutputGuard& guard, const sim::Console& console)
      : options_(options),
        guard_(guard),
        console_(console),
        study_(options, guard, console.input),
        count_(count_points(options.sweeps)) {
    for (const bool is_csv : {true, false}) {
      const std::optional<std::string>& file = is_csv ? options.csv_file : options.json_file;
      if (file && *file != standard_output && !is_device(*file)) stores_.push_back({*file, is_csv});
    }
  }

  Exit run() {
    if (!translates()) return Exit::bad_input;
    spare_sources();
    choose_points();
    if (options_.resume) read_stores();
    if (options_.dry_run) {
      print_plan();
      return Exit::done;
    }
    std::vector<Point> points;
    try {
      points = run_missing_points();
    } catch (const Clash& clash) {
      put_back_old_file(clash.output);
      throw;
    }
    for (const Store& store : stores_) {
      if (store.is_repeated) std::remove(store.old.c_str());
    }
    return sum_up(points, left_out_, options_, console_);
  }

 private:
  std::vector<Override> settings_at(std::size_t place) const {
    return settings_of(numbers_[place], options_.sweeps);
  }

  /// Those of this shard that pass the tests.
  void choose_points() {
    for (std::size_t number = options_.shard.number - 1; number < count_; number += options_.shard.count) {
      const auto design = options_.conditions.empty() ? std::map<std::string, std::string>{}
                                                      : study_.design(settings_of(number, options_.sweeps));
      if (std::ranges::all_of(options_.conditions,
                              [&](const Condition& each) { return passes(each, design); })) {
        numbers_.push_back(number);
      } else {
        ++left_out_;
      }
    }
    if (left_out_ == count_ && !options_.dry_run)
      throw misuse(fmt::format(
          "--where leaves out all {} points\nease a test, or add smaller values to the keys", count_));
    points_.resize(numbers_.size());
  }

  void warn(const std::string& message) const { driver::warn(message, options_.verbosity, console_.error); }

  /// Calls `visit` on each translation that the points of any shard need, until it returns true.
  template <class Visit>
  bool any_translation(Visit&& visit) {
    std::vector<SweptKey> keys = options_.sweeps;
    std::erase_if(
        keys, [](const SweptKey& each) { return each.key == "args" || !report::changes_the_work(each.key); });
    for (std::size_t number = 0; number < count_points(keys); ++number) {
      if (visit(*study_.translation(settings_of(number, keys)))) return true;
    }
    return false;
  }

  /// A source that is wrong at every point is an error of the command.
  bool translates() {
    for (const auto& [key, values, is_listed] : options_.sweeps) {
      for (const std::string& value : key == "program" ? values : std::vector<std::string>{}) {
        for (const std::string& file : files_of_program(value)) read_file(file);
      }
    }
    std::optional<Translation> shown;
    const bool is_good = any_translation([&](const Translation& each) {
      if (!shown || !each.diagnostics.has_errors()) shown = Translation{each.sources, {}, each.diagnostics};
      return !each.diagnostics.has_errors();
    });
    if (shown) show_diagnostics(shown->diagnostics, shown->sources, options_, console_.error);
    return is_good;
  }

  void spare_sources() {
    any_translation([&](const Translation& each) {
      for (const ir::SourceFile& source : each.sources) {
        if (is_users_file(source) && sources_.insert(source.name).second) guard_.spare(source.name);
      }
      if (!each.program) return false;
      for (const ir::Variable& variable : each.program->variables) guard_.spare_if_named(variable.initial);
      return false;
    });
  }

  /// The JSON can fill in the CSV, but not the other way round.
  void read_stores() {
    std::map<std::string, const Point*> found;
    for (Store& store : stores_) {
      store.earlier = earlier_points(store.path, store.is_csv, options_.sweeps, study_);
      for (const Point& point : store.earlier) {
        if (!store.is_csv || !options_.json_file) found[report::identity_of(point.settings)] = &point;
      }
    }
    for (std::size_t place = 0; place < points_.size(); ++place) {
      const auto entry = found.find(report::identity_of(settings_at(place)));
      if (entry != found.end()) points_[place] = *entry->second;
    }
  }

  std::vector<std::size_t> missing_places() const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < points_.size(); ++place) {
      if (!points_[place]) places.push_back(place);
    }
    return places;
  }

  /// Those that the points of any shard read, with the machines' bases.
  std::set<std::string> machine_files() const {
    std::vector<std::string> machines = {options_.machine};
    for (const auto& [key, values, is_listed] : options_.sweeps) {
      if (key == "machine") machines.insert(machines.end(), values.begin(), values.end());
    }
    std::set<std::string> files;
    for (const std::string& machine : machines) {
      for (const std::string& file : machine_sources(machine).files) files.insert(file);
    }
    return files;
  }

  void print_plan() {
    report::Plan plan{.count = count_, .files = sources_, .machine_files = machine_files()};
    if (options_.points_file) plan.files.insert(*options_.points_file);
    for (const std::size_t place : missing_places()) plan.to_run[numbers_[place]] = settings_at(place);
    console_.output << report::to_json(plan);
  }

  /// Whether the file holds nothing that this command would not compute again, such as a column of notes.
  bool repeats(const Store& store) {
    std::set<std::string> ours;
    for (std::size_t place = 0; place < points_.size(); ++place)
      ours.insert(report::identity_of(settings_at(place)));
    try {
      const std::vector<Point> earlier = earlier_points(store.path, store.is_csv, options_.sweeps, study_);
      const auto is_ours = [&](const Point& each) {
        return ours.contains(report::identity_of(each.settings)) &&
               std::ranges::all_of(each.cells, [](const auto& cell) {
                 return std::ranges::count(report::cell_names(), cell.first) > 0;
               });
      };
      return earlier.size() == ours.size() && std::ranges::all_of(earlier, is_ours) &&
             !report::warning_of_versions(earlier);
    } catch (const Failure&) {
      return false;
    }
  }

  /// Forgetting --resume, or naming the file of another study or of the program's data, must lose nothing.
  void keep_old_file(Store& store) {
    if (options_.resume || std::filesystem::is_empty(store.path)) return;
    store.is_repeated = repeats(store);
    store.old = set_aside(store.path);
    if (!store.is_repeated)
      warn(fmt::format("what {} held is now in {}\n--resume adds to a file of the same study", store.path,
                       store.old));
  }

  void put_back_old_file(const std::string& path) {
    outlets_.clear();
    const auto store = std::ranges::find(stores_, path, &Store::path);
    if (store == stores_.end() || store->old.empty()) return;
    put_back(path, store->old);
    Log(console_.error, options_.verbosity).note(fmt::format("{} is as it was again", path));
  }

  report::Layout layout_for(bool is_csv, const std::vector<Point>& earlier = {}) const {
    std::vector<std::string> keys;
    for (const SweptKey& each : options_.sweeps) keys.push_back(each.key);
    return is_csv ? report::csv_layout(keys, mark_names(options_), earlier) : report::json_layout();
  }

  void open_outlets(std::ostream& output) {
    for (Store& store : stores_) {
      outlets_.push_back(file_outlet(store.path, layout_for(store.is_csv, store.earlier), store.earlier,
                                     [&] { keep_old_file(store); }));
    }
    for (const bool is_csv : {true, false}) {
      const std::optional<std::string>& file = is_csv ? options_.csv_file : options_.json_file;
      if (!file || std::ranges::count(stores_, is_csv, &Store::is_csv) > 0) continue;
      outlets_.push_back(
          stream_outlet(*file == standard_output ? output : devices_.emplace_back(*file).stream(),
                        layout_for(is_csv), !mark_names(options_).empty()));
    }
    if (options_.takes_standard_output() ||
        (!options_.outputs().empty() && options_.verbosity == Verbosity::quiet))
      return;
    std::vector<Override> widest;
    for (const SweptKey& each : options_.sweeps) {
      const auto width = [&](const std::string& value) {
        return report::shown(Override{each.key, value}).size();
      };
      widest.push_back({each.key, std::ranges::max(each.values, {}, width)});
    }
    const bool has_front = !options_.pareto.empty();
    outlets_.push_back(stream_outlet(output, report::table_layout(widest, has_front), has_front));
  }

  void add(std::size_t place, Point point) {
    for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->add(place, point);
    point.record = {};
    points_[place] = std::move(point);
  }

  /// Gives all the points, with their marks. An interrupted sweep has neither.
  std::vector<Point> close_outlets(bool is_complete) {
    std::vector<Point> points;
    for (std::size_t place = 0; place < points_.size() && is_complete; ++place)
      points.push_back(std::move(points_[place]).value());
    const std::vector<report::Marks> marks = mark(points, options_);
    for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->finish(marks);
    outlets_.clear();
    return points;
  }

  std::vector<Point> run_missing_points() {
    StatusLine status(console_.error, options_.verbosity);
    StatusLine::Passage passage(status, console_.output);
    std::ostream output(&passage);
    open_outlets(output);
    for (std::size_t place = 0; place < points_.size(); ++place) {
      if (const std::optional<Point>& point = points_[place]) add(place, *point);
    }
    const std::vector<std::size_t> missing = missing_places();
    const std::size_t skipped = points_.size() - missing.size();
    std::size_t done = skipped;

    const Interruption interruption;
    Crew crew(missing, options_.threads, [this](std::size_t place, sim::Observer& watcher) {
      return study_.run(settings_at(place), {&watcher});
    });
    for (bool is_last = false; done < points_.size() && !is_last;) {
      is_last = Interruption::has_come();
      for (auto& [place, point] : crew.collect()) {
        add(place, std::move(point));
        ++done;
      }
      if (status.is_due())
        status.show(fmt::format("{} of {} points", done, points_.size()), report::ratio(done, points_.size()),
                    report::ratio(skipped, points_.size()));
    }
    status.clear();
    std::vector<Point> points = close_outlets(done == points_.size());
    if (!Interruption::has_come()) return points;

    Log(console_.error, options_.verbosity)
        .note(fmt::format("interrupted after {} of {} points; {}", done, points_.size(),
                          stores_.empty() ? "with --csv FILE, --resume could go on"
                                          : "the same command with --resume goes on"));
    crew.wait_for(std::chrono::milliseconds(500));
    Interruption::end_process();
  }

  const Options& options_;
  OutputGuard& guard_;
  const sim::Console& console_;
  Study study_;
  std::size_t count_;
  std::vector<std::size_t> numbers_;  ///< Of this command's points among all, by place.
  std::size_t left_out_ = 0;
  std::vector<std::optional<Point>> points_;  ///< By place.
  std::set<std::string> sources_;             ///< The user's files, for all shards.
  std::vector<Store> stores_;
  std::list<OutputFile> devices_;
  std::vector<std::unique_ptr<Outlet>> outlets_;
};

}  // namespace

Exit sweep(const Options& options, OutputGuard& guard, const sim::Console& console) {
  return Sweep(options, guard, console).run();
}

}  // namespace sf95c::driver
