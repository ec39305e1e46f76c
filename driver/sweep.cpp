#include "driver/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <sstream>

#include "driver/failure.h"
#include "machine/machine_error.h"

namespace sf95c::driver {
namespace {

using report::Point;

/// Standard input, read to its end when some point first asks, so that a program without READ never waits.
class SharedInput {
 public:
  explicit SharedInput(std::istream& source) : source_(source) {}

  class Reader : public std::streambuf {
   public:
    explicit Reader(SharedInput& shared) : shared_(shared) {}

   protected:
    int_type underflow() override {
      std::string& text = shared_.text_;
      std::call_once(shared_.once_,
                     [&] { text.assign(std::istreambuf_iterator<char>(shared_.source_), {}); });
      if (eback() == nullptr) setg(text.data(), text.data(), text.data() + text.size());
      return gptr() < egptr() ? traits_type::to_int_type(*gptr()) : traits_type::eof();
    }

   private:
    SharedInput& shared_;
  };

 private:
  std::istream& source_;
  std::once_flag once_;
  std::string text_;
};

/// A message as it is printed, on one line and without the quoted source.
std::string one_line(const std::string& message) {
  constexpr std::string_view ours = "sf95c: error: ";
  std::vector<std::string> parts;
  std::istringstream lines(message.starts_with(ours) ? message.substr(ours.size()) : message);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.find_first_not_of("0123456789 ") != line.find('|')) parts.push_back(line);
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string messages_of(const ir::Diagnostics& diagnostics, const Job& job) {
  std::string text;
  for (const ir::Diagnostic& each : diagnostics.sorted()) {
    if (each.severity != ir::Severity::remark) text += ir::render(each, job.sources);
  }
  return one_line(text);
}

void run_point(Job job, const Options& options, SharedInput& shared, Point& point) {
  SharedInput::Reader reader(shared);
  std::istream input(&reader);
  std::ostringstream output;
  std::ostringstream ignored;
  try {
    point.status = Point::Status::infeasible;
    job.machine = load_machine(options.machine, options.run.overrides);
    job.options = options.run;
    job.is_isolated = true;
    ir::Diagnostics diagnostics;
    const Compilation compilation = build(job, compile_options(job), diagnostics);
    point.message = messages_of(diagnostics, job);
    if (!compilation.program || compilation.lacks_srf) return;
    point.result = run(job, *compilation.program, {input, output, ignored}, Log(ignored, Verbosity::quiet));
    point.result->output = output.str();
    point.status = point.result->stop_code == 0 ? Point::Status::ok : Point::Status::failed;
    if (point.result->stop_code != 0)
      point.message = fmt::format("it stops with code {}", point.result->stop_code);
  } catch (const MachineError& error) {
    point.message = one_line(error.what());
  } catch (const Failure& error) {
    if (error.status != Exit::bad_input) point.status = Point::Status::failed;
    point.message = one_line(error.what());
  } catch (const std::exception& error) {
    point.status = Point::Status::failed;
    point.message = fmt::format("internal error of sf95c: {}", error.what());
  }
}

std::vector<Point> combinations(const std::vector<SweptKey>& keys) {
  constexpr std::size_t most_points = 1'000'000;
  std::vector<Point> points(1);
  for (const auto& [key, values] : keys) {
    if (points.size() * values.size() > most_points)
      throw failure(Exit::usage, fmt::format("the sweep has over {} points\ngive fewer values", most_points));
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (const std::string& value : values) longer.emplace_back(point).settings.push_back({key, value});
    }
    points = std::move(longer);
  }
  return points;
}

}  // namespace

std::vector<Point> sweep(const Job& job, const Options& options, std::istream& input) {
  std::vector<Point> points = combinations(options.sweeps);
  Options fixed = options;
  fixed.sweeps.clear();
  SharedInput shared(input);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t number = next++; number < points.size(); number = next++) {
      Options own = fixed;
      for (const Override& setting : points[number].settings) apply_swept(setting, own);
      run_point(job, own, shared, points[number]);
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(options.threads, points.size()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return points;
}

}  // namespace sf95c::driver
