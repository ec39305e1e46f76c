#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <map>

#include "driver/report/sweep/point.h"
#include "imagine_sim/observer.h"

namespace sf95c::driver {

/// Threads that take points in their order. Once it is destroyed or an interruption has come, they start no
/// more, and drop those under way.
class Crew : private sim::Observer {
 public:
  /// Computes the point at that place, under an observer that may stop it.
  using Work = std::function<report::Point(std::size_t place, sim::Observer& watcher)>;

  Crew(std::vector<std::size_t> places, std::int64_t threads, Work work);
  ~Crew() override;

  /// The points that have finished since the last call, by place. It waits a moment for one, and throws what
  /// the work has thrown.
  std::map<std::size_t, report::Point> collect();

  /// Gives stopped threads so long to remove their files. One that compiles has none, and cannot be stopped.
  void wait_for(std::chrono::milliseconds time) const;

 private:
  void time_passes(Cycles now) override;
  bool is_stopped() const;
  void serve();

  std::vector<std::size_t> places_;
  Work work_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> is_dismissed_ = false;
  std::mutex mutex_;
  std::condition_variable news_;
  std::map<std::size_t, report::Point> finished_;
  std::exception_ptr fault_;
  std::vector<std::future<void>> threads_;
};

}  // namespace sf95c::driver
