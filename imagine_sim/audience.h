#pragma once

#include <algorithm>
#include <vector>

#include "imagine_sim/clocks.h"
#include "imagine_sim/observer.h"

namespace sf95c::sim {

/// Passes events on to the observers while the run is being measured, and takes the other cycles out of their
/// times.
class Audience {
 public:
  Audience(std::vector<Observer*> observers, const Machine& machine)
      : observers_(std::move(observers)), clocks_(machine) {
    resume(0);
  }

  void pause(Cycles now) {
    listeners_ = dram_listeners_ = {};
    skipped_ -= now;
  }

  void resume(Cycles now) {
    listeners_ = dram_listeners_ = observers_;
    std::erase_if(dram_listeners_, [](const Observer* each) { return !each->watches_dram(); });
    skipped_ += now;
    dram_skipped_ = clocks_.to_dram(skipped_);
  }

  bool is_listening() const { return !listeners_.empty(); }
  bool watches_dram() const { return !dram_listeners_.empty(); }

  void task_ends(Task task) const {
    task.start -= skipped_;
    task.end -= skipped_;
    for (Observer* each : listeners_) each->task_ends(task);
  }

  void host_spends(HostState state, Cycles start, Cycles end, isa::Place place) const {
    for (Observer* each : listeners_) each->host_spends(state, start - skipped_, end - skipped_, place);
  }

  void dram_request(isa::Address address, bool is_write, DramCycles cycle) const {
    for (Observer* each : dram_listeners_) each->dram_request(address, is_write, cycle - dram_skipped_);
  }

  void time_passes(Cycles now) const {
    for (Observer* each : observers_) each->time_passes(now);
  }

 private:
  std::vector<Observer*> observers_;
  std::vector<Observer*> listeners_;
  std::vector<Observer*> dram_listeners_;
  Clocks clocks_;
  Cycles skipped_ = 0;
  DramCycles dram_skipped_ = 0;
};

}  // namespace sf95c::sim
