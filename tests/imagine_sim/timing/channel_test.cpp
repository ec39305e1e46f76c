#include <gtest/gtest.h>

#include "driver/validation/dram_check.h"
#include "imagine_sim/memory/fast/channel.h"
#include "imagine_sim/memory/reference/channel.h"
#include "tests/imagine_sim/timing/rig.h"

namespace sf95c::sim {
namespace {

using Kind = DramCommand::Kind;

/// Accesses enter the queue in their order, each from its arrival on and when there is room.
struct Access {
  char direction = 'r';
  int bank = 0;
  int row = 0;
  int column = 0;
  DramCycles arrival = 0;
};

/// As in "A0@0 R0@3": Activate, Read, Write and Precharge with their bank, and X and F for the precharge and
/// the refresh of all banks, each at its cycle.
std::string text_of(const DramLog& log, DramCycles end) {
  std::string text;
  for (const DramCommand& command : log) {
    if (command.cycle >= end) break;
    text += (text.empty() ? "" : " ") + std::string(1, "RWAPXF"[static_cast<int>(command.kind)]);
    if (command.kind < Kind::precharge_all) text += std::to_string(command.bank);
    text += "@" + std::to_string(command.cycle);
  }
  return text;
}

std::string commands_for(const Machine& machine, const std::vector<Access>& accesses, DramCycles end,
                         Engine engine) {
  DramLog log;
  reference::Channel plain(machine.memory, 0, &log);
  reference::Receipt receipt;
  fast::Channel quick(machine.memory, 0, &log);
  fast::Receipt quick_receipt;
  const auto offer = [&](const Access& access, DramCycles now) {
    DramLocation location;
    AddressMap(machine).move(location, 4 * (access.column + 512 * (access.bank + 4 * access.row)));
    const bool is_write = access.direction == 'w';
    if (engine == Engine::fast)
      return is_write ? quick.offer<true>(location, 0, now, quick_receipt)
                      : quick.offer<false>(location, 0, now, quick_receipt);
    if (!plain.has_room()) return false;
    plain.push(location, {.receipt = &receipt, .is_write = is_write});
    return true;
  };
  auto next = accesses.begin();
  for (DramCycles now = 0; now < end; ++now) {
    while (next != accesses.end() && next->arrival <= now && offer(*next, now)) ++next;
    if (engine == Engine::reference) plain.tick(now);
  }
  if (engine == Engine::fast) quick.catch_up(end);
  return text_of(log, end);
}

TEST(Channel, IssuesEachCommandInItsFirstLegalCycle) {
  const std::vector<Access> two_rows = {{}, {'r', 0, 1}};
  const std::vector<Access> mixed = {{'r', 0, 0, 0}, {'w', 0, 0, 1}, {'r', 0, 0, 2}};
  const std::vector<Access> hit_behind_miss = {{}, {'r', 0, 1}, {'r', 0, 0, 1}};
  // A miss arrives amid a run of hits, and one more hit after it.
  const std::vector<Access> miss_among_hits = {
      {}, {'r', 0, 0, 1}, {'r', 0, 0, 2}, {'r', 1, 0, 0, 4}, {'r', 0, 0, 3, 4}};
  const struct {
    std::string settings;
    std::vector<Access> accesses;
    std::string commands;
  } cases[] = {
      {"", {{}, {'r', 0, 0, 1}}, "A0@0 R0@3 R0@4"},
      {"memory.t_rcd=5", {{'w'}}, "A0@0 W0@5"},
      {"", two_rows, "A0@0 R0@3 P0@6 A0@9 R0@12"},
      {"memory.t_ras=1", two_rows, "A0@0 R0@3 P0@4 A0@7 R0@10"},
      {"memory.t_rp=7", two_rows, "A0@0 R0@3 P0@6 A0@13 R0@16"},
      {"", {{}, {'r', 1}}, "A0@0 A1@2 R0@3 R1@5"},
      {"memory.t_rrd=6", {{}, {'r', 1}}, "A0@0 R0@3 A1@6 R1@9"},
      {"", mixed, "A0@0 R0@3 R0@4 W0@6"},
      {"memory.turnaround=0", mixed, "A0@0 R0@3 W0@4 R0@5"},
      {"memory.turnaround=4 memory.scheduler=in-order", mixed, "A0@0 R0@3 W0@8 R0@13"},
      {"memory.burst_cycles=4", {{}, {'r', 0, 0, 1}}, "A0@0 R0@3 R0@7"},
      {"memory.t_ccd_s=2 memory.t_ccd_l=5 memory.bank_groups=2",
       {{}, {'r', 0, 0, 1}, {'r', 1}},
       "A0@0 A1@2 R0@3 R1@5 R0@8"},
      {"memory.t_rrd_l=7 memory.bank_groups=2", {{}, {'r', 2}, {'r', 1}}, "A0@0 A1@2 R0@3 R1@5 A2@7 R2@10"},
      {"memory.t_faw=30 memory.scheduler=in-order",
       {{}, {'r', 1}, {'r', 2}, {'r', 3}, {'r', 0, 1}},
       "A0@0 R0@3 A1@4 R1@7 A2@8 R2@11 A3@12 R3@15 P0@16 A0@30 R0@33"},
      {"memory.t_rtp=9", two_rows, "A0@0 R0@3 P0@12 A0@15 R0@18"},
      {"memory.t_cwl=2 memory.t_wr=5", {{'w'}, {'r', 0, 1}}, "A0@0 W0@3 P0@11 A0@14 R0@17"},
      {"memory.t_cwl=1 memory.t_wtr_s=6 memory.scheduler=in-order", mixed, "A0@0 R0@3 W0@7 R0@15"},
      // Two accesses to one address keep their order.
      {"", {{}, {'w', 0, 0, 1}, {'r', 0, 0, 1}}, "A0@0 R0@3 W0@5 R0@7"},
      {"", {{'w'}, {'r', 0, 0, 1}, {'w', 0, 0, 1, 4}}, "A0@0 W0@3 R0@5 W0@7"},
      // A request leaves the queue with its column command.
      {"memory.queue_entries=1", {{}, {'r', 1}}, "A0@0 R0@3 A1@4 R1@7"},
      {"memory.refresh_interval=30", {{'r', 0, 0, 0, 28}}, "A0@28 X@34 F@37 A0@46 R0@49"},
      {"memory.refresh_interval=30 memory.refresh_cycles=4", {{'r', 0, 0, 0, 31}}, "F@30 A0@34 R0@37"},
      {"memory.row_policy=closed", {{}, {'r', 0, 0, 1, 20}}, "A0@0 R0@3 P0@6 A0@20 R0@23 P0@26"},
      {"memory.row_policy=open", {{}, {'r', 0, 0, 1, 20}}, "A0@0 R0@3 R0@20"},
      {"memory.scheduler=in-order", hit_behind_miss, "A0@0 R0@3 P0@6 A0@9 R0@12 P0@15 A0@18 R0@21"},
      {"memory.scheduler=first-ready memory.t_ras=1", hit_behind_miss, "A0@0 R0@3 R0@4 P0@5 A0@8 R0@11"},
      {"memory.scheduler=in-order", miss_among_hits, "A0@0 R0@3 R0@4 R0@5 A1@6 R1@9 R0@10"},
      {"memory.scheduler=first-ready", miss_among_hits, "A0@0 R0@3 R0@4 R0@5 A1@6 R0@7 R1@9"},
      {"memory.scheduler=column-first", miss_among_hits, "A0@0 R0@3 R0@4 R0@5 R0@6 A1@7 R1@10"},
      {"memory.scheduler=row-first", miss_among_hits, "A0@0 R0@3 A1@4 R0@5 R0@6 R1@7 R0@8"},
  };
  for (const auto& each : cases) {
    const Machine machine = imagine_with("memory.channels=1 " + each.settings);
    for (const Engine engine : both_engines) {
      EXPECT_EQ(commands_for(machine, each.accesses, 50, engine), each.commands) << each.settings;
    }
  }
}

/// The rules of a channel, word for word. It lists the commands that are wanted, the most wanted first, and
/// issues the first to which the checker of logs does not object.
class LiteralChannel {
 public:
  explicit LiteralChannel(const Machine::Memory& memory) : memory_(memory), rows_(memory.banks, closed) {}

  DramLog run(const std::vector<Access>& accesses, DramCycles end) {
    auto next = accesses.begin();
    for (DramCycles now = 0; now < end; ++now) {
      while (next != accesses.end() && next->arrival <= now && std::ssize(queue_) < memory_.queue_entries) {
        queue_.push_back(*next++);
      }
      for (const Wish& wish : wishes(now)) {
        if (issue(wish, now)) break;
      }
    }
    return log_;
  }

 private:
  static constexpr int closed = -1;
  struct Wish {
    Kind kind;
    int bank = 0;
    int row = 0;
    int request = 0;
  };

  bool is_wanted(int bank) const {
    return std::ranges::any_of(
        queue_, [&](const Access& each) { return each.bank == bank && each.row == rows_[bank]; });
  }

  std::vector<Wish> wishes(DramCycles now) const {
    if (now >= (refreshes_ + 1) * memory_.refresh_interval) {
      return {{std::ranges::count(rows_, closed) < memory_.banks ? Kind::precharge_all : Kind::refresh}};
    }
    const bool in_order = memory_.scheduler == DramScheduler::in_order;
    std::vector<Wish> list;
    for (int place = 0; place < std::ssize(queue_) && !(in_order && place > 0); ++place) {
      const Access& own = queue_[place];
      const bool follows = std::any_of(queue_.begin(), queue_.begin() + place, [&](const Access& older) {
        return older.bank == own.bank && older.row == own.row &&
               (older.column == own.column || older.direction == own.direction);
      });
      if (rows_[own.bank] == own.row) {
        if (!follows)
          list.push_back({own.direction == 'w' ? Kind::write : Kind::read, own.bank, own.row, place});
      } else if (rows_[own.bank] == closed) {
        list.push_back({Kind::activate, own.bank, own.row});
      } else if (in_order || !is_wanted(own.bank)) {
        list.push_back({Kind::precharge, own.bank, rows_[own.bank]});
      }
    }
    for (int bank = 0; bank < memory_.banks && memory_.row_policy == RowPolicy::closed; ++bank) {
      if (rows_[bank] != closed && !is_wanted(bank)) list.push_back({Kind::precharge, bank, rows_[bank]});
    }
    std::stable_partition(list.begin(), list.end(), [&](const Wish& wish) {
      return memory_.scheduler ==
             (wish.kind <= Kind::write ? DramScheduler::column_first : DramScheduler::row_first);
    });
    return list;
  }

  bool issue(const Wish& wish, DramCycles now) {
    log_.push_back({now, 0, wish.kind, wish.bank, wish.row});
    if (!validation::check_dram_log(log_, memory_).empty()) {
      log_.pop_back();
      return false;
    }
    switch (wish.kind) {
      case Kind::activate: rows_[wish.bank] = wish.row; break;
      case Kind::precharge: rows_[wish.bank] = closed; break;
      case Kind::precharge_all: std::ranges::fill(rows_, closed); break;
      case Kind::refresh: ++refreshes_; break;
      default: queue_.erase(queue_.begin() + wish.request);
    }
    return true;
  }

  Machine::Memory memory_;
  std::vector<Access> queue_;
  std::vector<int> rows_;
  int refreshes_ = 0;
  DramLog log_;
};

TEST(Channel, SchedulesRandomAccessesAsTheRulesSay) {
  constexpr DramCycles end = 150;
  for (int seed = 0; seed < 480; ++seed) {
    Dice dice(seed);
    Machine machine = imagine_with();
    Machine::Memory& memory = machine.memory;
    memory.channels = 1;
    memory.scheduler = static_cast<DramScheduler>(seed % 4);
    memory.row_policy = static_cast<RowPolicy>(seed / 4 % 2);
    for (int* time : {&memory.t_rp, &memory.t_rcd, &memory.t_ras, &memory.t_rrd}) *time = dice.between(1, 6);
    memory.turnaround = dice.between(0, 2);
    memory.refresh_interval = dice.of({45, 1000});
    memory.queue_entries = dice.of({2, 6, 16});
    if (seed >= 240) add_further_rules(memory, dice);

    const int rows = dice.between(1, 3);
    const int banks = dice.between(1, 4);
    std::vector<Access> accesses;
    for (DramCycles arrival = 0; arrival < end; arrival += dice.of({0, 0, 1, 1, 1, 2, 9})) {
      accesses.push_back({"rrw"[dice.between(0, 2)], dice.between(0, banks - 1), dice.between(0, rows - 1),
                          dice.between(0, 5), arrival});
    }
    const std::string wanted = text_of(LiteralChannel(memory).run(accesses, end), end);
    for (const Engine engine : both_engines) {
      ASSERT_EQ(commands_for(machine, accesses, end, engine), wanted) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace sf95c::sim
