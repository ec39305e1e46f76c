#pragma once

#include <array>
#include <csignal>

#include "imagine_sim/observer.h"

namespace sf95c::driver {

/// Thrown through a simulation that is to stop.
struct Interrupted {};

/// While it lasts, Ctrl-C, a hang-up or a polite kill ends only the simulations that it observes, so that the
/// files can be put in order. Signals belong to the process, so there is one at a time.
class Interruption : public sim::Observer {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  ~Interruption() override;

  static bool has_come();
  void time_passes(Cycles now) override;

  /// Dies of the signal, so that a shell's loop stops too.
  [[noreturn]] static void end_process();

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> before_ = {};
};

}  // namespace sf95c::driver
