#include "driver/sweep/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <set>

#include "core/machine/machine_sources.h"
#include "driver/files.h"
#include "driver/interruption.h"
#include "driver/progress.h"
#include "driver/report/figures.h"
#include "driver/report/page/page.h"
#include "driver/report/sweep/summary.h"
#include "driver/report/text.h"
#include "driver/sweep/crew.h"
#include "driver/sweep/data_files.h"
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

std::optional<std::string> warning_of_data(const std::vector<Point>& points) {
  DataFiles files;
  for (const Point& point : points) {
    if (!point.has(report::Status::ok)) continue;
    if (const std::optional<std::string> name = files.changed_in(point.text("data_files")))
      return fmt::format(
          "the data file {} has changed during the sweep\nits points may not compare, so run it again",
          *name);
  }
  return std::nullopt;
}

class Sweep {
 public:
  Sweep(const Options& options, OutputGuard& guard, const sim::Console& console)
      : options_(options),
        guard_(guard),
        console_(console),
        study_(options, guard, console.input),
        count_(count_points(options.sweeps)),
        points_((count_ + options.shard.count - options.shard.number) / options.shard.count) {
    for (const bool is_csv : {true, false}) {
      const std::optional<std::string>& file = is_csv ? options.csv_file : options.json_file;
      if (file && *file != standard_output && !is_device(*file)) stores_.push_back({*file, is_csv});
    }
  }

  Exit run() {
    if (!translates()) return Exit::bad_input;
    spare_sources();
    if (options_.resume) read_stores();
    if (options_.dry_run) {
      print_plan();
      return Exit::done;
    }
    try {
      run_missing_points();
    } catch (const Clash& clash) {
      put_back_old_file(clash.output);
      throw;
    }
    for (const Store& store : stores_) {
      if (store.is_repeated) std::remove(store.old.c_str());
    }
    return sum_up();
  }

 private:
  std::size_t number_at(std::size_t place) const {
    return options_.shard.number - 1 + place * options_.shard.count;
  }
  std::vector<Override> settings_at(std::size_t place) const {
    return settings_of(number_at(place), options_.sweeps);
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
    for (const auto& [key, values] : options_.sweeps) {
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
    for (const auto& [key, values] : options_.sweeps) {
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
    for (const std::size_t place : missing_places()) plan.to_run[number_at(place)] = settings_at(place);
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
    return is_csv ? report::csv_layout(keys, earlier) : report::json_layout();
  }

  void open_outlets(std::ostream& output) {
    for (Store& store : stores_) {
      outlets_.push_back(file_outlet(store.path, layout_for(store.is_csv, store.earlier), store.earlier,
                                     [&] { keep_old_file(store); }));
    }
    for (const bool is_csv : {true, false}) {
      const std::optional<std::string>& file = is_csv ? options_.csv_file : options_.json_file;
      if (!file || std::ranges::count(stores_, is_csv, &Store::is_csv) > 0) continue;
      outlets_.push_back(stream_outlet(
          *file == standard_output ? output : devices_.emplace_back(*file).stream(), layout_for(is_csv)));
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
    outlets_.push_back(stream_outlet(output, report::table_layout(widest)));
  }

  void add(std::size_t place, Point point) {
    for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->add(place, point);
    point.record = {};
    points_[place] = std::move(point);
  }

  void run_missing_points() {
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
    for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->finish();
    outlets_.clear();
    if (!Interruption::has_come()) return;

    Log(console_.error, options_.verbosity)
        .note(fmt::format("interrupted after {} of {} points; {}", done, points_.size(),
                          stores_.empty() ? "with --csv FILE, --resume could go on"
                                          : "the same command with --resume goes on"));
    crew.wait_for(std::chrono::milliseconds(500));
    Interruption::end_process();
  }

  Exit sum_up() {
    std::vector<Point> points;
    points.reserve(points_.size());
    for (std::optional<Point>& point : points_) points.push_back(std::move(point).value());
    std::vector<std::string> findings =
        report::summarise(points, std::ranges::any_of(options_.run.files, is_stream_file));
    if (options_.shard.count > 1)
      findings.front() =
          fmt::format("Shard {} of {}: {}", options_.shard.number, options_.shard.count, findings.front());
    if (options_.verbosity != Verbosity::quiet) {
      console_.error << "\n";
      for (const std::string& finding : findings) console_.error << report::wrapped(finding);
    }
    for (const std::optional<std::string>& warning :
         {report::warning_of_changing_work(points), report::warning_of_versions(points),
          warning_of_data(points)}) {
      if (!warning) continue;
      warn(*warning);
      findings.push_back("Warning: " + *warning);
    }
    if (options_.html_file) {
      save_study(*options_.html_file, options_, console_.error);
      deliver(report::sweep_page(title(), points, findings), *options_.html_file, console_.output);
    }
    return std::ranges::any_of(points, [](const Point& each) { return each.has(report::Status::failed); })
               ? Exit::failed_run
               : Exit::done;
  }

  std::string title() const {
    std::vector<std::string> names(options_.run.files.size());
    std::ranges::transform(options_.run.files, names.begin(), report::base_name);
    if (names.size() > 3) names = {names.front(), "...", names.back()};
    const auto is_swept = [&](const char* key) {
      return std::ranges::count(options_.sweeps, key, &SweptKey::key) > 0;
    };
    return fmt::format("{} on {}{}",
                       is_swept("program") ? "Several programs" : fmt::to_string(fmt::join(names, ", ")),
                       is_swept("machine") ? "several machines" : report::base_name(options_.machine),
                       report::departures(options_.run));
  }

  const Options& options_;
  OutputGuard& guard_;
  const sim::Console& console_;
  Study study_;
  std::size_t count_;
  std::vector<std::optional<Point>> points_;  ///< Of this shard, by place.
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
