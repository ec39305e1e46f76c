#include "driver/validation/dram_check.h"

#include <deque>
#include <optional>

namespace sf95c::validation {
namespace {

using Kind = sim::DramCommand::Kind;
using Past = std::optional<sim::DramCycles>;

class ChannelCheck {
 public:
  ChannelCheck(const Machine::Memory& memory, std::vector<DramViolation>& violations)
      : memory_(memory), violations_(violations), banks_(memory.banks), groups_(memory.bank_groups) {}

  void check(const sim::DramCommand& command) {
    command_ = command;
    require_gap(last_command_, 1, "one command a cycle");
    require_gap(last_refresh_, memory_.refresh_cycles, "refresh_cycles");
    last_command_ = command.cycle;

    Bank& bank = banks_[command.bank];
    switch (command.kind) {
      case Kind::activate: activate(bank); break;
      case Kind::read: read(bank); break;
      case Kind::write: write(bank); break;
      case Kind::precharge:
        require(bank.row == command.row, "row not open");
        precharge(bank);
        break;
      case Kind::precharge_all:
        for (Bank& each : banks_) precharge(each);
        break;
      case Kind::refresh: refresh(); break;
    }
  }

 private:
  /// The last commands in a bank, a bank group or the channel.
  struct History {
    Past activated;
    Past read;
    Past written;
  };
  struct Bank : History {
    std::optional<std::int64_t> row;
    Past precharged;
  };

  History& group() { return groups_[command_.bank % memory_.bank_groups]; }
  int write_latency() const { return memory_.t_cwl > 0 ? memory_.t_cwl : memory_.t_cas; }

  /// A recovery counts from the end of the write's data.
  void require_recovery(Past written, int cycles, const char* rule) {
    if (cycles > 0) require_gap(written, write_latency() + memory_.burst_cycles + cycles, rule);
  }

  void require(bool holds, const char* rule) {
    if (!holds) violations_.push_back({command_, rule});
  }
  void require_gap(Past since, int cycles, const char* rule) {
    require(!since || command_.cycle - *since >= cycles, rule);
  }
  bool refresh_is_due() const { return command_.cycle / memory_.refresh_interval > refreshes_; }

  void activate(Bank& bank) {
    require(!bank.row, "bank not precharged");
    require(!refresh_is_due(), "refresh_interval");
    require_gap(bank.precharged, memory_.t_rp, "t_rp");
    require_gap(channel_.activated, memory_.t_rrd, "t_rrd");
    require_gap(group().activated, memory_.t_rrd_l, "t_rrd_l");
    activates_.push_back(command_.cycle);
    if (activates_.size() > 4) {
      require_gap(activates_.front(), memory_.t_faw, "t_faw");
      activates_.pop_front();
    }
    bank.row = command_.row;
    bank.activated = group().activated = channel_.activated = command_.cycle;
  }

  void read(Bank& bank) {
    require_recovery(channel_.written, memory_.t_wtr_s, "t_wtr_s");
    require_recovery(group().written, memory_.t_wtr_l, "t_wtr_l");
    access(bank, &History::read, memory_.t_cas);
  }

  void write(Bank& bank) { access(bank, &History::written, write_latency()); }

  void access(Bank& bank, Past History::*last, int latency) {
    require(bank.row == command_.row, "row not open");
    require(!refresh_is_due(), "refresh_interval");
    require_gap(bank.activated, memory_.t_rcd, "t_rcd");
    require_gap(channel_.*last, memory_.t_ccd_s, "t_ccd_s");
    require_gap(group().*last, memory_.t_ccd_l, "t_ccd_l");
    bank.*last = group().*last = channel_.*last = command_.cycle;

    const sim::DramCycles data = command_.cycle + latency;
    const bool turns = bus_free_ && command_.kind != bus_user_;
    require(!bus_free_ || data >= *bus_free_ + (turns ? memory_.turnaround : 0),
            turns ? "turnaround" : "burst_cycles");
    bus_free_ = data + memory_.burst_cycles;
    bus_user_ = command_.kind;
  }

  void precharge(Bank& bank) {
    if (!bank.row) return;
    require_gap(bank.activated, memory_.t_ras, "t_ras");
    require_gap(bank.read, memory_.t_rtp, "t_rtp");
    require_recovery(bank.written, memory_.t_wr, "t_wr");
    bank.row.reset();
    bank.precharged = command_.cycle;
  }

  void refresh() {
    require(refresh_is_due(), "refresh_interval");
    for (const Bank& bank : banks_) {
      require(!bank.row, "bank not precharged");
      require_gap(bank.precharged, memory_.t_rp, "t_rp");
    }
    last_refresh_ = command_.cycle;
    ++refreshes_;
  }

  const Machine::Memory& memory_;
  std::vector<DramViolation>& violations_;
  sim::DramCommand command_;
  std::vector<Bank> banks_;
  std::vector<History> groups_;
  History channel_;
  std::deque<sim::DramCycles> activates_;  ///< The last four.
  Past last_command_;
  Past last_refresh_;
  Past bus_free_;  ///< The data bus.
  Kind bus_user_ = Kind::read;
  std::int64_t refreshes_ = 0;
};

bool exists(const sim::DramCommand& command, const Machine::Memory& memory) {
  return command.channel >= 0 && command.channel < memory.channels && command.bank >= 0 &&
         command.bank < memory.banks && command.row >= 0 && command.row < memory.rows;
}

}  // namespace

std::vector<DramViolation> check_dram_log(const sim::DramLog& log, const Machine::Memory& memory) {
  std::vector<DramViolation> violations;
  std::vector<ChannelCheck> channels(memory.channels, ChannelCheck(memory, violations));
  for (const sim::DramCommand& command : log) {
    if (exists(command, memory)) {
      channels[command.channel].check(command);
    } else {
      violations.push_back({command, "no such channel, bank or row"});
    }
  }
  return violations;
}

}  // namespace sf95c::validation
