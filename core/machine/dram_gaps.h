#pragma once

#include <algorithm>

#include "core/machine/machine.h"

namespace sf95c {

/// The DRAM cycles between two commands, as they follow from a data sheet's timings. Those of a `group` hold
/// within one bank group, besides those of the whole channel.
struct DramGaps {
  explicit DramGaps(const Machine::Memory& memory)
      : activate_to_column(memory.t_rcd),
        activate_to_precharge(memory.t_ras),
        activate_to_activate(memory.t_rrd),
        group_activate_to_activate(memory.t_rrd_l),
        precharge_to_activate(memory.t_rp),
        refresh(memory.refresh_cycles),
        read_to_end(memory.t_cas + memory.burst_cycles),
        write_to_end((memory.t_cwl > 0 ? memory.t_cwl : memory.t_cas) + memory.burst_cycles),
        column_to_column(std::max(memory.burst_cycles, memory.t_ccd_s)),
        group_column_to_column(std::max(column_to_column, memory.t_ccd_l)),
        read_to_write(std::max(read_to_end - write_to_end + memory.burst_cycles + memory.turnaround, 1)),
        write_to_read(std::max(write_to_end - memory.t_cas + memory.turnaround,
                               std::max(after_write(memory.t_wtr_s), 1))),
        group_write_to_read(after_write(memory.t_wtr_l)),
        read_to_precharge(memory.t_rtp),
        write_to_precharge(after_write(memory.t_wr)),
        is_single_data_rate(
            memory.burst_cycles == 1 &&
            std::max({memory.t_rrd_l, memory.t_faw, memory.t_ccd_s, memory.t_ccd_l, memory.t_cwl, memory.t_wr,
                      memory.t_rtp, memory.t_wtr_s, memory.t_wtr_l}) == 0) {}

  int activate_to_column;
  int activate_to_precharge;
  int activate_to_activate;
  int group_activate_to_activate;
  int precharge_to_activate;
  int refresh;
  int read_to_end;  ///< Of its data on the bus.
  int write_to_end;
  int column_to_column;  ///< In one direction.
  int group_column_to_column;
  int read_to_write;
  int write_to_read;
  int group_write_to_read;
  int read_to_precharge;
  int write_to_precharge;

  /// It has only the rules of an SDRAM, which can serve a column in every cycle.
  bool is_single_data_rate;

 private:
  int after_write(int recovery) const { return recovery > 0 ? write_to_end + recovery : 0; }
};

}  // namespace sf95c
