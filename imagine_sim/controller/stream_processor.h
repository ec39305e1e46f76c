#pragma once

#include <map>
#include <memory>

#include "imagine_sim/command.h"
#include "imagine_sim/main_memory.h"
#include "imagine_sim/simulate.h"

namespace sf95c::sim {

/// Everything but the host, which drives it: simulated time passes only inside these calls. The host may run
/// ahead of it, but reports its scalar cycles before any other call that lets time pass. Any of them throws
/// `RunError` on a fault, a deadlock or `Settings::max_cycles`.
class StreamProcessor {
 public:
  StreamProcessor(const isa::Program& program, const Machine& machine, const Settings& settings,
                  MainMemory& memory);
  ~StreamProcessor();

  Cycles now() const;

  /// The host runs scalar code for so long.
  void host_computes(Cycles cycles);

  /// Whether every instruction is complete.
  bool is_idle() const;

  /// The cycles in which the host has computed while it was. The host knows for which loops they count.
  Cycles lone_cycles() const;

  void enter_region(int region);
  void watch_indices(IndexWatcher watcher);

  /// The host waits for a place in the scoreboard, and spends `host.cycles_per_instruction` filling it. For a
  /// read of a register it also waits for the answer, which is returned.
  isa::Bits send(const Command& command);

  /// Whether an unfinished transfer could stand in the way of the host's access: any that covers the bytes if
  /// the host writes, and any store if it reads. No time passes, so the host may ask while it is ahead.
  bool is_contended(isa::Address address, std::int64_t bytes, bool host_writes) const;

  /// Whether any transfer is unfinished. While none is, the host need not ask `is_contended`.
  bool has_transfers() const;

  /// The host waits until the access is not contended.
  void wait_for_access(isa::Address address, std::int64_t bytes, bool host_writes);

  /// The host waits until every instruction is complete.
  void drain();

  /// Once drained. While it is off, observers hear nothing, and neither the footprint nor the SRF's peak
  /// grows. It is on at first, and each call must change it.
  void set_measuring(bool is_on);

  /// All but `Statistics::host`, and the lone cycles of the loops.
  Statistics statistics() const;

  /// Once drained: as `ClusterArray::take_losses`.
  std::map<int, double> take_losses();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sf95c::sim
