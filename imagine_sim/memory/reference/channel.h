#pragma once

#include <optional>
#include <vector>

#include "imagine_sim/memory/reference/request.h"
#include "imagine_sim/memory/sdram.h"

namespace sf95c::sim::reference {

/// One channel's controller: its queue, its scheduler and row policy, and refresh. In every DRAM cycle it
/// looks through the whole queue for the best command that is legal.
class Channel {
 public:
  Channel(const Machine::Memory& memory, int number, DramLog* log);

  bool has_room() const { return std::ssize(queue_) < memory_.queue_entries; }
  void push(const DramLocation& location, DramRequest request) {
    queue_.push_back({location, std::move(request)});
  }

  /// Returns the request that it has served in this cycle, if any.
  std::optional<DramRequest> tick(DramCycles now);

  const Sdram& sdram() const { return sdram_; }

 private:
  using Kind = DramCommand::Kind;

  struct Entry {
    DramLocation location;
    DramRequest request;
  };

  struct Command {
    Kind kind = Kind::precharge;
    int bank = 0;
    int place = 0;  ///< Of the request that asks for it.
  };

  void refresh(DramCycles now);
  std::optional<Command> choose(DramCycles now) const;
  Kind next_command(const Entry& entry) const;
  bool must_follow(int place) const;

  Machine::Memory memory_;
  Sdram sdram_;
  std::vector<Entry> queue_;  ///< The oldest first.
  DramCycles refresh_due_;
};

}  // namespace sf95c::sim::reference
