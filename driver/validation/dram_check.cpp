#include "driver/validation/dram_check.h"

#include <optional>

namespace sf95c::validation {
namespace {

using Kind = sim::DramCommand::Kind;
using Past = std::optional<sim::DramCycles>;

class ChannelCheck {
 public:
  ChannelCheck(const Machine::Memory& memory, std::vector<DramViolation>& violations)
      : memory_(memory), violations_(violations), banks_(memory.banks) {}

  void check(const sim::DramCommand& command) {
    command_ = command;
    require_gap(last_command_, 1, "one command a cycle");
    require_gap(last_refresh_, memory_.refresh_cycles, "refresh_cycles");
    last_command_ = command.cycle;

    Bank& bank = banks_[command.bank];
    switch (command.kind) {
      case Kind::activate: activate(bank); break;
      case Kind::read: access(bank, read_data_, write_data_); break;
      case Kind::write: access(bank, write_data_, read_data_); break;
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
  struct Bank {
    std::optional<std::int64_t> row;
    Past activated;
    Past precharged;
  };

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
    require_gap(last_activate_, memory_.t_rrd, "t_rrd");
    bank.row = command_.row;
    bank.activated = last_activate_ = command_.cycle;
  }

  /// The last cycles in which the data bus carried a word in this direction, and in the other.
  void access(const Bank& bank, Past& same_way, Past other_way) {
    require(bank.row == command_.row, "row not open");
    require(!refresh_is_due(), "refresh_interval");
    require_gap(bank.activated, memory_.t_rcd, "t_rcd");
    const sim::DramCycles data = command_.cycle + memory_.t_cas;
    require(!other_way || data - *other_way - 1 >= memory_.turnaround, "turnaround");
    same_way = data;
  }

  void precharge(Bank& bank) {
    if (!bank.row) return;
    require_gap(bank.activated, memory_.t_ras, "t_ras");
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
  Past last_command_;
  Past last_activate_;
  Past last_refresh_;
  Past read_data_;
  Past write_data_;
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
