#include "imagine_sim/memory/sdram.h"

namespace sf95c::sim {

Sdram::Sdram(const Machine::Memory& memory, int channel, DramLog* log)
    : banks_(memory.banks),
      log_(log),
      channel_(channel),
      gaps_(memory),
      groups_(memory.bank_groups),
      window_(memory.t_faw) {}

/// An activate waits for the window of the fourth before it.
void Sdram::narrow_window(DramCycles now) {
  window_ends_[activations_ % window_ends_.size()] = now + window_;
  DramCycles& next = earliest_[index(Kind::activate)];
  next = std::max(next, window_ends_[(activations_ + 1) % window_ends_.size()]);
}

void Sdram::precharge_all(DramCycles now) {
  for (Bank& bank : banks_) close(bank);
  open_banks_ = 0;
  open_cycles_ += now;
  issue<Kind::precharge_all>(0, now);
}

void Sdram::add_counters(DramCounters& counters, DramCycles now) const {
  const std::int64_t first_accesses =
      activations_ - wasted_activations_ - std::ranges::count(banks_, true, &Bank::is_unused);
  counters.reads += accesses_[0];
  counters.writes += accesses_[1];
  counters.row_hits += accesses_[0] + accesses_[1] - first_accesses;
  counters.activations += activations_;
  counters.refreshes += refreshes_;
  counters.open_cycles += open_cycles_ + (open_banks_ > 0 ? now : 0);
  counters.cycles += now;
}

void Sdram::record(Kind kind, int bank, DramCycles first) {
  const std::int64_t page = banks_[bank].page;
  for (DramCycles cycle = first; cycle < bus_free_; ++cycle) {
    log_->push_back({cycle, channel_, kind, bank, page == no_page ? 0 : page / std::ssize(banks_)});
  }
}

}  // namespace sf95c::sim
