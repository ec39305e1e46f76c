#pragma once

#include <array>
#include <optional>
#include <vector>

#include "imagine_sim/memory/request_queue.h"
#include "imagine_sim/memory/sdram.h"

namespace sf95c::sim {

/// One channel's controller: its queue, its scheduler and row policy, and refresh.
///
/// The reference engine calls `tick` in every DRAM cycle. The fast engine calls `advance`, which sleeps until
/// the next command. If a column can be served in every cycle, it also settles runs of row hits ahead of
/// time: under the column-first scheduler the oldest legal column command always wins, so nothing that
/// arrives later can displace it. Such requests keep their places in the queue until their cycles, which
/// follow each other up to `Sdram::bus_free`.
class Channel {
 public:
  Channel(const Machine::Memory& memory, int number, DramLog* log);

  bool has_room(DramCycles now) const {
    return queue_.size() + std::max<DramCycles>(0, sdram_.bus_free() - now) < entries_;
  }

  /// Adds a request, which the caller fills in. It can be served from cycle `now`, which has not yet been
  /// simulated.
  DramRequest& push(const DramLocation& location, bool is_write, DramCycles now) {
    const std::size_t lines = queue_.lines().size();
    DramRequest& request = queue_.push(location, is_write);
    if (queue_.lines().size() > lines) notice_line(now);
    return request;
  }

  /// Returns the request that it has served in this cycle, if any.
  std::optional<DramRequest> tick(DramCycles now);

  /// No command is legal before this cycle.
  DramCycles wake() const { return std::max(next_.cycle, sdram_.bus_free()); }

  /// Simulates the cycles before `end`.
  void advance(DramCycles end);

  /// In place of `push`: serves the request in the first free cycle, if it is certain to win that one.
  bool serve_on_arrival(const DramLocation& location, bool is_write, DramCycles now, Receipt& receipt) {
    const DramCycles cycle = std::max(now, sdram_.bus_free());
    if (sdram_.open_page(location.bank) != location.page || hit_lines_[is_write] > 0 || cycle >= runs_end_ ||
        cycle < sdram_.earliest(column(is_write), location.bank)) {
      return false;
    }
    if (hit_lines_[!is_write] > 0 && may_yield(location, is_write, cycle)) return false;
    receipt.sign(cycle);
    is_decided_ = false;
    sdram_.access(is_write, location.bank, cycle);
    return true;
  }

  const Sdram& sdram() const { return sdram_; }

 private:
  using Kind = DramCommand::Kind;
  using Line = RequestQueue::Line;
  static constexpr DramCycles never = std::numeric_limits<DramCycles>::max();

  /// The next command, unless a request arrives before it.
  struct Decision {
    DramCycles cycle = 0;
    std::int64_t rank = 0;  ///< Of the commands that are legal in one cycle, the lowest wins.
    Kind kind = Kind::refresh;
    int bank = 0;
    int line = 0;
  };

  static Kind column(bool is_write) { return is_write ? Kind::write : Kind::read; }
  static bool is_column(Kind kind) { return kind == Kind::read || kind == Kind::write; }

  void count_hit_line(int bank, bool is_write, int change) {
    bank_hit_lines_[bank] += change;
    hit_lines_[is_write] += change;
  }
  void count_hit_lines(int bank, int change);
  void notice_line(DramCycles now);

  Decision decide(DramCycles now) const;
  void consider_line(Decision& best, DramCycles now, int number) const;
  void consider(Decision& best, DramCycles now, Kind kind, int bank, int line, std::int64_t age) const;
  void execute(const Decision& decision);
  void serve(int line, DramCycles now, DramCycles end);
  DramCycles run_end(const Line& line, DramCycles now) const;
  void schedule_refresh(DramCycles due);
  void skip_idle_refreshes(DramCycles end);

  /// Whether a new request may have to yield the cycle to one in the other direction.
  bool may_yield(const DramLocation& location, bool is_write, DramCycles cycle) const {
    return sdram_.earliest(column(!is_write)) <= cycle ||
           (bank_hit_lines_[location.bank] > 0 && queue_.may_hold(location.access));
  }

  Sdram sdram_;
  RequestQueue queue_;
  int entries_;
  DramScheduler scheduler_;
  RowPolicy policy_;
  int refresh_interval_;
  int refresh_cycles_;
  bool has_turnaround_;
  std::array<std::int64_t, Sdram::kind_count> handicaps_ = {};  ///< Added to an age, to give a rank.

  // The lines whose row is open, by bank and by direction.
  std::vector<int> bank_hit_lines_;
  std::array<int, 2> hit_lines_ = {};

  DramCycles refresh_due_ = never;

  // For the fast engine.
  DramCycles runs_end_ = 0;  ///< No column command from this cycle on may be settled ahead of time.
  Decision next_;
  bool is_decided_ = false;  ///< If not, `next_` tells only a cycle before which there is no command.
};

}  // namespace sf95c::sim
