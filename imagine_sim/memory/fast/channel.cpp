#include "imagine_sim/memory/fast/channel.h"

#include <bit>

namespace sf95c::sim::fast {
namespace {

/// Added to an age, it ranks a command after all that the scheduler prefers.
constexpr std::int64_t second_class = std::int64_t{1} << 61;

/// The age of a precharge that no request asked for.
constexpr std::int64_t youngest = second_class - 1;

constexpr std::uint64_t only(int bank) {
  return std::uint64_t{1} << bank;
}

/// Moves the last element back to its place in a range that is otherwise sorted by age.
template <class Iterator, class Age>
void sink_last(Iterator first, Iterator end, Age age) {
  for (Iterator place = end - 1; place != first && age(place[-1]) > age(*place); --place)
    std::iter_swap(place, place - 1);
}

}  // namespace

Channel::Channel(const Machine::Memory& memory, int number, DramLog* log)
    : sdram_(memory, number, log),
      room_(memory.queue_entries),
      hits_{Hits(memory.queue_entries), Hits(memory.queue_entries)},
      banks_(memory.banks),
      entries_(memory.queue_entries),
      scheduler_(memory.scheduler),
      closes_rows_(memory.row_policy == RowPolicy::closed),
      settles_ahead_(scheduler_ == DramScheduler::column_first && sdram_.is_single_data_rate()),
      has_turnaround_(memory.turnaround > 0),
      refresh_interval_(memory.refresh_interval),
      refresh_cycles_(memory.refresh_cycles),
      refresh_due_(refresh_interval_) {
  for (const Kind kind : {Kind::read, Kind::write, Kind::activate, Kind::precharge}) {
    const DramScheduler prefers_others =
        Sdram::is_column(kind) ? DramScheduler::row_first : DramScheduler::column_first;
    if (scheduler_ == prefers_others) handicaps_[Sdram::index(kind)] = second_class;
  }
  runs_end_ = settles_ahead_ ? refresh_due_ : 0;
}

[[gnu::noinline]] void Channel::Hits::rewind() {
  end_ = std::copy(first_, end_, slots_.data());
  first_ = slots_.data();
}

template <bool is_write>
bool Channel::offer_afresh(const DramLocation& location, int sender, DramCycles now, Receipt& receipt) {
  catch_up(now);
  const DramCycles cycle = std::max(now, sdram_.bus_free());
  if (cycle - now >= room_) return false;
  if (sdram_.open_page(location.bank) != location.page) {
    queue_miss({enter(is_write, location, receipt), location.page, is_write}, now);
    return true;
  }
  const DramCycles legal = sdram_.earliest(Sdram::column(is_write), location.bank);
  if (legal <= cycle && is_unopposed(is_write, cycle)) {
    receipt.column = is_write ? std::max(receipt.column, cycle) : cycle;
    sdram_.access(is_write, location.bank, cycle);
    if (std::exchange(settles_writes_, is_write) != is_write) settled_rows_.fill(no_row);
    if (!sdram_.is_logged() && (has_turnaround_ || hits_[!is_write].is_empty()))
      settled_rows_[sender] = row_of(location, is_write);
    return true;
  }
  queue_hit(is_write, enter(is_write, location, receipt));
  wake_ = std::min(wake_, std::max(now, legal));
  queued_rows_[sender] = row_of(location, is_write);
  if (settles_writes_ == is_write || may_share_ || !has_turnaround_) settled_rows_.fill(no_row);
  return true;
}

template bool Channel::offer_afresh<false>(const DramLocation&, int, DramCycles, Receipt&);
template bool Channel::offer_afresh<true>(const DramLocation&, int, DramCycles, Receipt&);

inline void Channel::queue_miss(const Miss& miss, DramCycles now) {
  const int bank = miss.request.bank;
  banks_[bank].misses.push_back(miss);
  if ((missed_ & only(bank)) != 0) return;
  missed_ |= only(bank);
  const Kind kind = (open_ & only(bank)) != 0 ? Kind::precharge : Kind::activate;
  wake_ = std::min(wake_, std::max(now, sdram_.earliest(kind, bank)));
}

[[gnu::flatten, gnu::noinline]] void Channel::advance(DramCycles end) {
  for (wake_ = std::max(wake_, sdram_.bus_free()); wake_ < end; wake_ = sdram_.bus_free()) {
    const Decision next = decide(wake_);
    if (next.cycle >= end) {
      wake_ = next.cycle;
      return;
    }
    settled_rows_.fill(no_row);
    queued_rows_.fill(no_row);
    switch (next.kind) {
      case Kind::read: serve<false>(next.hit, next.cycle); break;
      case Kind::write: serve<true>(next.hit, next.cycle); break;
      case Kind::activate: activate(next.bank, next.cycle); break;
      case Kind::precharge:
        if (scheduler_ == DramScheduler::in_order) close(only(next.bank));
        open_ &= ~only(next.bank);
        sdram_.precharge(next.bank, next.cycle);
        break;
      case Kind::precharge_all:
        close(std::exchange(open_, 0));
        sdram_.precharge_all(next.cycle);
        break;
      case Kind::refresh: refresh(next.cycle, end); break;
    }
  }
}

Channel::Decision Channel::decide(DramCycles now) const {
  Decision best;
  if (scheduler_ == DramScheduler::in_order) {
    consider_oldest(best, now);
    if (closes_rows_) consider_rows(best, now, open_);
  } else {
    if (!hits_[0].is_empty()) consider_hits(best, now, false);
    if (!hits_[1].is_empty()) consider_hits(best, now, true);
    if (best.cycle > now || scheduler_ != DramScheduler::column_first)
      consider_rows(best, now, closes_rows_ ? missed_ | open_ : missed_);
  }
  if (best.cycle < refresh_due_) return best;

  // A refresh that is due stops all other commands.
  const Kind kind = open_ != 0 ? Kind::precharge_all : Kind::refresh;
  return {.cycle = std::max({now, refresh_due_, sdram_.earliest(kind)}), .kind = kind};
}

void Channel::consider_oldest(Decision& best, DramCycles now) const {
  Request oldest = {.age = youngest};
  Kind kind = Kind::refresh;
  for (const bool is_write : {false, true}) {
    if (hits_[is_write].is_empty() || hits_[is_write].begin()->age > oldest.age) continue;
    oldest = *hits_[is_write].begin();
    kind = Sdram::column(is_write);
  }
  for (BankSet banks = missed_; banks != 0; banks &= banks - 1) {
    const Request& request = banks_[std::countr_zero(banks)].misses.front().request;
    if (request.age > oldest.age) continue;
    oldest = request;
    kind = (open_ & only(request.bank)) != 0 ? Kind::precharge : Kind::activate;
  }
  if (kind == Kind::refresh) return;
  consider(best, std::max(now, sdram_.earliest(kind, oldest.bank)), kind, oldest.bank, oldest.age,
           hits_[kind == Kind::write].begin());
}

/// Those of one bank leave in their order, so only the oldest of each counts.
void Channel::consider_hits(Decision& best, DramCycles now, bool is_write) const {
  const Kind kind = Sdram::column(is_write);
  const DramCycles soonest = std::max(now, sdram_.earliest(kind));
  const Hits& hits = hits_[is_write];
  BankSet seen = 0;
  std::ptrdiff_t unseen = hits.end() - hits.begin();
  for (Request* hit = hits.begin(); unseen > 0; ++hit) {
    if ((seen & only(hit->bank)) != 0) continue;
    seen |= only(hit->bank);
    unseen -= banks_[hit->bank].hits[is_write];
    if (is_held(*hit, is_write)) continue;
    const DramCycles cycle = std::max(now, sdram_.earliest(kind, hit->bank));
    consider(best, cycle, kind, hit->bank, hit->age, hit);
    if (cycle == soonest) return;
  }
}

/// A row stays open while it has hits.
void Channel::consider_rows(Decision& best, DramCycles now, BankSet banks) const {
  for (; banks != 0; banks &= banks - 1) {
    const int number = std::countr_zero(banks);
    const Bank& bank = banks_[number];
    if (bank.hits[0] + bank.hits[1] > 0) continue;
    const Kind kind = (open_ & only(number)) != 0 ? Kind::precharge : Kind::activate;
    const bool is_asked = !bank.misses.empty() && scheduler_ != DramScheduler::in_order;
    consider(best, std::max(now, sdram_.earliest(kind, number)), kind, number,
             is_asked ? bank.misses.front().request.age : youngest);
  }
}

void Channel::consider(Decision& best, DramCycles cycle, Kind kind, int bank, std::int64_t age,
                       Request* hit) const {
  const std::int64_t rank = age + handicaps_[Sdram::index(kind)];
  if (cycle < best.cycle || (cycle == best.cycle && rank < best.rank)) best = {cycle, rank, kind, bank, hit};
}

/// Whether it waits for an older access to its address in the other direction.
bool Channel::is_held(const Request& hit, bool is_write) const {
  if (!may_share_ || banks_[hit.bank].hits[!is_write] == 0) return false;
  for (const Request& other : hits_[!is_write]) {
    if (other.age > hit.age) break;
    if (other.access == hit.access) return true;
  }
  return false;
}

/// Serves the hit, and settles the following cycles for as long as the oldest in its direction is certain to
/// win them. A turnaround keeps the other direction out.
template <bool is_write>
void Channel::serve(Request* hit, DramCycles now) {
  Hits& hits = hits_[is_write];
  if (hit != hits.begin()) std::rotate(hits.begin(), hit, hit + 1);
  const DramCycles run = has_turnaround_ || hits_[!is_write].is_empty() ? runs_end_ - now : 0;
  Request* const end = hits.begin() + std::clamp<std::int64_t>(run, 1, hits.end() - hits.begin());
  hit = hits.begin();
  do {
    const int bank = hit->bank;
    const DramCycles first = now;
    do {
      Receipt& receipt = *hit->receipt;
      receipt.column = is_write ? std::max(receipt.column, now) : now;
      if (is_write) --receipt.unserved;
      ++now;
    } while (++hit != end && hit->bank == bank && !is_held(*hit, is_write));
    const int count = static_cast<int>(now - first);
    sdram_.access(is_write, bank, first, count);
    banks_[bank].hits[is_write] -= count;
    room_ += count;
  } while (hit != end && sdram_.earliest(Sdram::column(is_write), hit->bank) <= now &&
           !is_held(*hit, is_write));
  hits.drop_before(hit);
}

/// Opens the row of the bank's oldest request. Those for that row become hits.
void Channel::activate(int number, DramCycles now) {
  Bank& bank = banks_[number];
  const std::int64_t page = bank.misses.front().page;
  auto kept = bank.misses.begin();
  for (const Miss& miss : bank.misses) {
    if (miss.page != page) {
      *kept++ = miss;
      continue;
    }
    Hits& hits = hits_[miss.is_write];
    hits.push(miss.request);
    sink_last(hits.begin(), hits.end(), [](const Request& each) { return each.age; });
    ++bank.hits[miss.is_write];
  }
  bank.misses.erase(kept, bank.misses.end());
  if (bank.misses.empty()) missed_ &= ~only(number);
  open_ |= only(number);
  sdram_.activate(number, page, now);
}

/// The hits of those banks become misses.
[[gnu::noinline]] void Channel::close(BankSet banks) {
  for (const bool is_write : {false, true}) {
    Request* kept = hits_[is_write].begin();
    for (const Request& hit : hits_[is_write]) {
      if ((banks & only(hit.bank)) == 0) {
        *kept++ = hit;
        continue;
      }
      Bank& bank = banks_[hit.bank];
      bank.misses.push_back({hit, sdram_.open_page(hit.bank), is_write});
      sink_last(bank.misses.begin(), bank.misses.end(), [](const Miss& each) { return each.request.age; });
      --bank.hits[is_write];
      missed_ |= only(hit.bank);
    }
    hits_[is_write].drop_from(kept);
  }
}

/// If an idle channel's next refresh is on time, so are all, and only the last before `end` leaves a trace.
void Channel::refresh(DramCycles now, DramCycles end) {
  sdram_.refresh(now);
  refresh_due_ += refresh_interval_;
  if (room_ == entries_ && !sdram_.is_logged() && refresh_due_ < end &&
      refresh_cycles_ <= refresh_interval_ &&
      std::max(sdram_.earliest(Kind::refresh), sdram_.bus_free()) <= refresh_due_) {
    const std::int64_t skipped = (end - 1 - refresh_due_) / refresh_interval_;
    sdram_.count_refreshes(skipped);
    refresh_due_ += skipped * refresh_interval_;
  }
  runs_end_ = settles_ahead_ ? refresh_due_ : 0;
}

}  // namespace sf95c::sim::fast
