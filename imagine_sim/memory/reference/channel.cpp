#include "imagine_sim/memory/reference/channel.h"

#include <bitset>

namespace sf95c::sim::reference {

Channel::Channel(const Machine::Memory& memory, int number, DramLog* log)
    : memory_(memory), sdram_(memory, number, log), refresh_due_(memory.refresh_interval) {}

std::optional<DramRequest> Channel::tick(DramCycles now) {
  if (now >= refresh_due_) {
    refresh(now);
    return std::nullopt;
  }
  const std::optional<Command> command = choose(now);
  if (!command) return std::nullopt;
  if (command->kind == Kind::activate)
    sdram_.activate(command->bank, queue_[command->place].location.page, now);
  if (command->kind == Kind::precharge) sdram_.precharge(command->bank, now);
  if (!Sdram::is_column(command->kind)) return std::nullopt;

  DramRequest served = std::move(queue_[command->place].request);
  queue_.erase(queue_.begin() + command->place);
  sdram_.access(served.is_write, command->bank, now);
  served.receipt->sign(now);
  return served;
}

/// A refresh that is due stops all other commands.
void Channel::refresh(DramCycles now) {
  if (sdram_.open_banks() > 0) {
    if (sdram_.earliest(Kind::precharge_all) <= now) sdram_.precharge_all(now);
  } else if (sdram_.earliest(Kind::refresh) <= now) {
    sdram_.refresh(now);
    refresh_due_ += memory_.refresh_interval;
  }
}

/// The oldest legal command of the kind that the scheduler prefers, or else the oldest legal one.
std::optional<Channel::Command> Channel::choose(DramCycles now) const {
  std::bitset<Sdram::most_banks> is_wanted;  // the bank's open row
  for (const Entry& entry : queue_) {
    if (sdram_.open_page(entry.location.bank) == entry.location.page) is_wanted[entry.location.bank] = true;
  }

  std::optional<Command> best;
  const auto is_preferred = [&](Kind kind) {
    return memory_.scheduler ==
           (Sdram::is_column(kind) ? DramScheduler::column_first : DramScheduler::row_first);
  };
  const auto would_win = [&](Kind kind, int bank) {
    return (!best || (is_preferred(kind) && !is_preferred(best->kind))) && sdram_.earliest(kind, bank) <= now;
  };

  const bool in_order = memory_.scheduler == DramScheduler::in_order;
  for (int place = 0; place < std::ssize(queue_) && (place == 0 || !in_order); ++place) {
    const Kind kind = next_command(queue_[place]);
    const int bank = queue_[place].location.bank;
    if (kind == Kind::precharge && is_wanted[bank] && !in_order) continue;
    if (would_win(kind, bank) && !(Sdram::is_column(kind) && must_follow(place))) best = {kind, bank, place};
  }
  for (int bank = 0; memory_.row_policy == RowPolicy::closed && bank < memory_.banks; ++bank) {
    if (sdram_.open_page(bank) != Sdram::no_page && !is_wanted[bank] && would_win(Kind::precharge, bank))
      best = {Kind::precharge, bank};
  }
  return best;
}

Channel::Kind Channel::next_command(const Entry& entry) const {
  const std::int64_t open_page = sdram_.open_page(entry.location.bank);
  if (open_page == entry.location.page) return Sdram::column(entry.request.is_write);
  return open_page == Sdram::no_page ? Kind::activate : Kind::precharge;
}

/// Requests for one row in one direction keep their order, and so do those for one address.
bool Channel::must_follow(int place) const {
  const Entry& own = queue_[place];
  return std::any_of(queue_.begin(), queue_.begin() + place, [&](const Entry& older) {
    return older.location.page == own.location.page &&
           (older.request.is_write == own.request.is_write || older.location.access == own.location.access);
  });
}

}  // namespace sf95c::sim::reference
