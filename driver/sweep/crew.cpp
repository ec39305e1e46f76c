#include "driver/sweep/crew.h"

#include <algorithm>
#include <utility>

#include "driver/interruption.h"

namespace sf95c::driver {

Crew::Crew(std::vector<std::size_t> places, std::int64_t threads, Work work)
    : places_(std::move(places)),
      work_(std::move(work)),
      threads_(std::min<std::size_t>(threads, places_.size())) {
  for (std::future<void>& thread : threads_) thread = std::async(std::launch::async, [this] { serve(); });
}

Crew::~Crew() {
  is_dismissed_ = true;
  threads_.clear();
}

std::map<std::size_t, report::Point> Crew::collect() {
  std::unique_lock lock(mutex_);
  news_.wait_for(lock, std::chrono::milliseconds(100), [this] { return !finished_.empty() || fault_; });
  if (finished_.empty() && fault_) std::rethrow_exception(fault_);
  return std::exchange(finished_, {});
}

void Crew::wait_for(std::chrono::milliseconds time) const {
  const auto deadline = std::chrono::steady_clock::now() + time;
  for (const std::future<void>& thread : threads_) thread.wait_until(deadline);
}

void Crew::time_passes(Cycles /*now*/) {
  if (is_stopped()) throw Interrupted();
}

bool Crew::is_stopped() const {
  return is_dismissed_ || Interruption::has_come();
}

/// The signal may have cut a point's input short, or killed its preprocessor, so one that ends after it is
/// dropped.
void Crew::serve() {
  try {
    for (std::size_t number = next_++; number < places_.size() && !is_stopped(); number = next_++) {
      report::Point point = work_(places_[number], *this);
      const std::scoped_lock lock(mutex_);
      if (!is_stopped()) finished_[places_[number]] = std::move(point);
      news_.notify_one();
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!is_stopped()) fault_ = std::current_exception();
    news_.notify_one();
  }
}

}  // namespace sf95c::driver
