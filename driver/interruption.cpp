#include "driver/interruption.h"

#include <atomic>
#include <cstdlib>

namespace sf95c::driver {
namespace {

std::atomic<int> caught = 0;

}  // namespace

Interruption::Interruption() {
  struct sigaction noting = {};
  noting.sa_handler = [](int signal) { caught = signal; };
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], nullptr, &before_[i]);
    if (before_[i].sa_handler != SIG_IGN) sigaction(signals[i], &noting, nullptr);  // as under nohup
  }
}

Interruption::~Interruption() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before_[i], nullptr);
}

bool Interruption::has_come() {
  return caught != 0;
}

void Interruption::time_passes(Cycles /*now*/) {
  if (has_come()) throw Interrupted();
}

void Interruption::end_process() {
  std::signal(caught, SIG_DFL);
  std::raise(caught);
  std::abort();
}

}  // namespace sf95c::driver
