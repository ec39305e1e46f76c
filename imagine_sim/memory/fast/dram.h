#pragma once

#include <vector>

#include "core/machine/dram_gaps.h"
#include "imagine_sim/audience.h"
#include "imagine_sim/memory/fast/channel.h"

namespace sf95c::sim::fast {

/// One core cycle, as the generators see it.
struct Moment {
  Cycles now = 0;
  DramCycles dram_now = 0;  ///< The first DRAM cycle in which a new request can be served.
  DramCycles arrived = 0;   ///< The last column command whose read has reached its generator.
};

/// All channels, and the delays between them and the generators. The pipeline's delay is charged after the
/// channel, which shifts every channel's time alike.
class Dram {
 public:
  Dram(const Machine& machine, DramLog* log, const Audience& audience)
      : audience_(audience),
        clocks_(machine),
        read_delay_(DramGaps(machine.memory).read_to_end),
        write_delay_(DramGaps(machine.memory).write_to_end),
        round_trip_(machine.memory.pipeline_cycles) {
    channels_.reserve(machine.memory.channels);
    for (int number = 0; number < machine.memory.channels; ++number)
      channels_.emplace_back(machine.memory, number, log);
  }

  Moment moment(Cycles now) const { return {now, clocks_.to_dram(now), arrived_by(now)}; }

  /// The last column command whose read has reached its generator by that cycle.
  DramCycles arrived_by(Cycles cycle) const { return clocks_.last_begun(cycle - round_trip_) - read_delay_; }

  /// Returns whether the channel has accepted the request. A caller may leave out observers if none watches.
  template <bool is_write, bool may_be_watched = true>
  bool offer(const DramLocation& location, isa::Address address, int sender, DramCycles now,
             Receipt& receipt) {
    if (!channels_[location.channel].offer<is_write>(location, sender, now, receipt)) return false;
    if (may_be_watched) audience_.dram_request(address, is_write, now);
    return true;
  }
  bool is_watched() const { return audience_.watches_dram(); }

  bool has_arrived(const Receipt& read, const Moment& moment) {
    if (read.column <= moment.arrived) return true;
    if (moment.arrived < simulated_) return false;
    catch_up(moment.dram_now);
    return read.column <= moment.arrived;
  }

  /// Whether the data bus has carried all the writes.
  bool has_written(const Receipt& writes, const Moment& moment) {
    const DramCycles written = clocks_.last_begun(moment.now - round_trip_ / 2) - write_delay_;
    if (writes.unserved > 0 && written >= simulated_) catch_up(moment.dram_now);
    return writes.unserved == 0 && writes.column <= written;
  }

  void expect_shared_addresses(bool may_share) {
    for (Channel& channel : channels_) channel.expect_shared_addresses(may_share);
  }

  DramCounters counters(Cycles now) {
    catch_up(clocks_.to_dram(now));
    DramCounters counters;
    for (const Channel& channel : channels_) channel.sdram().add_counters(counters, simulated_);
    return counters;
  }

 private:
  [[gnu::noinline]] void catch_up(DramCycles now) {
    for (Channel& channel : channels_) channel.catch_up(now);
    simulated_ = now;
  }

  std::vector<Channel> channels_;
  DramCycles simulated_ = 0;  ///< Every channel has simulated the cycles before this.
  const Audience& audience_;
  Clocks clocks_;
  DramCycles read_delay_;  ///< From a column command to the end of its data.
  DramCycles write_delay_;
  Cycles round_trip_;
};

}  // namespace sf95c::sim::fast
