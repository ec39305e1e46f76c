#include "imagine_sim/memory/channel.h"

namespace sf95c::sim {
namespace {

/// Added to an age, it ranks a command after all that the scheduler prefers.
constexpr std::int64_t second_class = std::int64_t{1} << 61;

/// The age of a precharge that no request asked for.
constexpr std::int64_t youngest = second_class - 1;

}  // namespace

Channel::Channel(const Machine::Memory& memory, int number, DramLog* log)
    : sdram_(memory, number, log),
      queue_(memory.queue_entries),
      entries_(memory.queue_entries),
      scheduler_(memory.scheduler),
      policy_(memory.row_policy),
      refresh_interval_(memory.refresh_interval),
      refresh_cycles_(memory.refresh_cycles),
      has_turnaround_(memory.turnaround > 0),
      bank_hit_lines_(memory.banks) {
  for (const Kind kind : {Kind::read, Kind::write, Kind::activate, Kind::precharge}) {
    const DramScheduler prefers_others =
        is_column(kind) ? DramScheduler::row_first : DramScheduler::column_first;
    if (scheduler_ == prefers_others) handicaps_[Sdram::index(kind)] = second_class;
  }
  schedule_refresh(refresh_interval_);
}

std::optional<DramRequest> Channel::tick(DramCycles now) {
  const Decision decision = decide(now);
  if (decision.cycle > now) return std::nullopt;
  std::optional<DramRequest> served;
  if (is_column(decision.kind)) served = queue_.head(decision.line);
  execute(decision);
  return served;
}

[[gnu::flatten]] void Channel::advance(DramCycles end) {
  DramCycles now = wake();
  for (bool in_run = false;; now = sdram_.bus_free()) {
    if (!is_decided_) next_ = decide(now);
    const bool continues_run = in_run && is_column(next_.kind) && next_.cycle == now && now < runs_end_;
    is_decided_ = next_.cycle >= end && !continues_run;
    if (is_decided_) return;

    in_run = is_column(next_.kind);
    in_run ? serve(next_.line, next_.cycle, run_end(queue_.lines()[next_.line], next_.cycle))
           : execute(next_);
    if (next_.kind == Kind::refresh) skip_idle_refreshes(end);
  }
}

/// The last line is new. One whose row is closed is one more candidate, and changes nothing for the others.
[[gnu::flatten]] void Channel::notice_line(DramCycles now) {
  const Line& line = queue_.lines().back();
  const bool hits = sdram_.open_page(line.bank) == line.page;
  if (hits) count_hit_line(line.bank, line.is_write, 1);
  is_decided_ = is_decided_ && !hits && scheduler_ != DramScheduler::in_order;
  if (is_decided_) {
    consider_line(next_, std::max(now, sdram_.bus_free()), static_cast<int>(queue_.lines().size()) - 1);
  } else {
    next_.cycle = std::min(next_.cycle, now);
  }
}

Channel::Decision Channel::decide(DramCycles now) const {
  Decision best = {.cycle = never};
  const std::vector<Line>& lines = queue_.lines();
  int first = 0;
  int end = static_cast<int>(lines.size());
  if (scheduler_ == DramScheduler::in_order && end > 1) {
    first = static_cast<int>(std::ranges::min_element(lines, {}, &Line::age) - lines.begin());
    end = first + 1;
  }
  for (int number = first; number < end; ++number) consider_line(best, now, number);

  if (policy_ == RowPolicy::closed && sdram_.open_banks() > 0) {
    for (int bank = 0; bank < std::ssize(bank_hit_lines_); ++bank) {
      if (sdram_.open_page(bank) != Sdram::no_page && bank_hit_lines_[bank] == 0) {
        consider(best, now, Kind::precharge, bank, 0, youngest);
      }
    }
  }
  if (best.cycle != never) return best;

  const Kind kind = sdram_.open_banks() > 0 ? Kind::precharge_all : Kind::refresh;
  return {.cycle = std::max({now, refresh_due_, sdram_.earliest(kind)}), .kind = kind};
}

inline void Channel::consider_line(Decision& best, DramCycles now, int number) const {
  const Line& line = queue_.lines()[number];
  const std::int64_t open_page = sdram_.open_page(line.bank);
  if (open_page == line.page) {
    if (!queue_.is_held(line)) consider(best, now, column(line.is_write), line.bank, number, line.age);
  } else if (open_page == Sdram::no_page) {
    consider(best, now, Kind::activate, line.bank, number, line.age);
  } else if (bank_hit_lines_[line.bank] == 0 || scheduler_ == DramScheduler::in_order) {
    consider(best, now, Kind::precharge, line.bank, number, line.age);
  }
}

/// A refresh that is due stops all other commands.
inline void Channel::consider(Decision& best, DramCycles now, Kind kind, int bank, int line,
                              std::int64_t age) const {
  const DramCycles cycle = std::max(now, sdram_.earliest(kind, bank));
  if (cycle > best.cycle || cycle >= refresh_due_) return;
  const std::int64_t rank = age + handicaps_[Sdram::index(kind)];
  if (cycle < best.cycle || rank < best.rank) best = {cycle, rank, kind, bank, line};
}

void Channel::execute(const Decision& decision) {
  const DramCycles now = decision.cycle;
  switch (decision.kind) {
    case Kind::read:
    case Kind::write: serve(decision.line, now, now + 1); break;
    case Kind::activate:
      sdram_.activate(decision.bank, queue_.lines()[decision.line].page, now);
      count_hit_lines(decision.bank, 1);
      break;
    case Kind::precharge:
      if (bank_hit_lines_[decision.bank] > 0) count_hit_lines(decision.bank, -1);
      sdram_.precharge(decision.bank, now);
      break;
    case Kind::precharge_all:
      std::ranges::fill(bank_hit_lines_, 0);
      hit_lines_ = {};
      sdram_.precharge_all(now);
      break;
    case Kind::refresh:
      sdram_.refresh(now);
      schedule_refresh(refresh_due_ + refresh_interval_);
      break;
  }
}

void Channel::count_hit_lines(int bank, int change) {
  const std::int64_t page = sdram_.open_page(bank);
  for (const Line& line : queue_.lines()) {
    if (line.page == page) count_hit_line(bank, line.is_write, change);
  }
}

/// Serves the line's head, and those behind it in the following cycles before `end`.
void Channel::serve(int line, DramCycles now, DramCycles end) {
  const Line& own = queue_.lines()[line];
  const int bank = own.bank;
  const bool is_write = own.is_write;
  DramCycles cycle = now;
  bool is_left = true;
  do {
    queue_.head(line).receipt->sign(cycle++);
    is_left = queue_.pop(line);
  } while (is_left && cycle < end && !queue_.is_held(own));
  sdram_.access(is_write, bank, now, static_cast<int>(cycle - now));
  if (!is_left) count_hit_line(bank, is_write, -1);
}

/// A line that wins this cycle wins all before the one returned, if it has requests for them. A turnaround
/// keeps the other direction out.
DramCycles Channel::run_end(const Line& line, DramCycles now) const {
  const bool is_alone =
      hit_lines_[line.is_write] == 1 && (has_turnaround_ || hit_lines_[!line.is_write] == 0);
  return is_alone ? runs_end_ : now + 1;
}

void Channel::schedule_refresh(DramCycles due) {
  refresh_due_ = due;
  runs_end_ = scheduler_ == DramScheduler::column_first && sdram_.is_single_data_rate() ? due : 0;
}

/// After a refresh: if an idle channel's next one is on time, so are all, and only the last leaves a trace.
void Channel::skip_idle_refreshes(DramCycles end) {
  if (queue_.size() > 0 || sdram_.is_logged() || refresh_due_ >= end ||
      sdram_.earliest(Kind::refresh) > refresh_due_ || sdram_.bus_free() > refresh_due_ ||
      refresh_cycles_ > refresh_interval_) {
    return;
  }
  const std::int64_t skipped = (end - 1 - refresh_due_) / refresh_interval_;
  sdram_.count_refreshes(skipped);
  schedule_refresh(refresh_due_ + skipped * refresh_interval_);
}

}  // namespace sf95c::sim
