#pragma once

#include <map>
#include <memory>
#include <span>

#include "imagine_sim/controller/stream_processor.h"
#include "imagine_sim/host/loop_ledger.h"

namespace sf95c::sim {

class StreamChecker;

/// The host's way to the stream processor and to the memory that they share. The host runs ahead of simulated
/// time, and the link lets that time pass before anything that depends on it.
class ProcessorLink {
 public:
  ProcessorLink(const isa::Program& program, const Machine& machine, const Settings& settings,
                MainMemory& memory);
  ~ProcessorLink();

  /// The host has run scalar code for so much longer.
  void charge(Cycles cycles) { ahead_ += cycles; }
  void catch_up();
  Cycles now() const { return processor_.now() + ahead_; }

  void enter_region(int region);
  void enter_loop(int loop);
  int loop() const { return ledger_.present(); }

  /// Null unless the processor is idle, so that all the host's cycles are on the ledger's clock.
  LoopLedger* open_ledger() { return processor_.is_idle() ? &ledger_ : nullptr; }
  Cycles ledger_clock() const { return processor_.lone_cycles() + ahead_; }

  isa::Bits send(const Command& command);
  void drain();

  /// The bytes, once no transfer stands in the way. Throws `RunError` if they are not all in memory.
  std::span<std::byte> access(isa::Address address, std::int64_t bytes, bool writes);

  /// While this is false, an access that is within memory may bypass `access`.
  bool watches_memory() const;

  void set_measuring(bool is_on) { processor_.set_measuring(is_on); }
  Statistics statistics() const;
  std::map<int, double> take_losses() { return processor_.take_losses(); }

 private:
  MainMemory& memory_;
  StreamProcessor processor_;
  std::unique_ptr<StreamChecker> checker_;  ///< Null unless `Settings::check_streams`.
  LoopLedger ledger_;
  Cycles ahead_ = 0;
};

}  // namespace sf95c::sim
