#pragma once

#include <array>
#include <limits>
#include <vector>

#include "core/machine/address_map.h"
#include "imagine_sim/memory/sdram.h"

namespace sf95c::sim::fast {

constexpr DramCycles never = std::numeric_limits<DramCycles>::max();

/// Where a channel notes that it has served one read, or the writes of a store.
struct Receipt {
  DramCycles column = never;  ///< The cycle of the read's column command, or of the latest write's.
  std::int64_t unserved = 0;  ///< Writes.
};

/// One channel's controller. It lags behind the generators until one of them asks something of it, and then
/// jumps from command to command.
///
/// If a column can be served in every cycle, it also settles row hits ahead of time: under the column-first
/// scheduler the oldest legal column command always wins, so nothing that arrives later can displace it. Such
/// requests keep their places in the queue until their cycles, which follow each other up to
/// `Sdram::bus_free`.
class Channel {
 public:
  Channel(const Machine::Memory& memory, int number, DramLog* log);

  /// Simulates the cycles before `now`.
  void catch_up(DramCycles now) {
    if (sdram_.bus_free() < now && wake_ < now) advance(now);
  }

  /// It remembers what became of the last request of so many senders, and treats the next for that row alike
  /// until it issues a command. Any that share a number only lose time.
  static constexpr int senders = 2;

  /// Takes a request that can be served from cycle `now`, if the queue has room.
  template <bool is_write>
  bool offer(const DramLocation& location, int sender, DramCycles now, Receipt& receipt) {
    if (sdram_.bus_free() >= now || now < wake_) {
      const DramCycles cycle = std::max(now, sdram_.bus_free());
      if (cycle - now >= room_) return false;
      const std::int64_t row = row_of(location, is_write);
      if (settled_rows_[sender] == row && cycle < runs_end_) {
        receipt.column = is_write ? std::max(receipt.column, cycle) : cycle;
        sdram_.access_again(is_write, cycle);
        return true;
      }
      if (queued_rows_[sender] == row) {
        queue_hit(is_write, enter(is_write, location, receipt));
        return true;
      }
    }
    return offer_afresh<is_write>(location, sender, now, receipt);
  }

  /// Whether a read and a write in the queue may be for one address. They then keep their order.
  void expect_shared_addresses(bool may_share) {
    may_share_ = may_share;
    settled_rows_.fill(no_row);
  }

  const Sdram& sdram() const { return sdram_; }

 private:
  using Kind = DramCommand::Kind;
  using BankSet = std::uint64_t;

  struct Request {
    std::int64_t age = 0;  ///< A smaller number is older.
    std::int64_t access = 0;
    Receipt* receipt = nullptr;
    int bank = 0;
  };

  /// The requests in one direction whose rows are open, the oldest first.
  class Hits {
   public:
    explicit Hits(int entries)
        : slots_(4 * std::size_t{1} * entries),
          first_(slots_.data()),
          end_(first_),
          limit_(first_ + slots_.size()) {}

    bool is_empty() const { return first_ == end_; }
    Request* begin() const { return first_; }
    Request* end() const { return end_; }

    void push(const Request& request) {
      if (end_ == limit_) rewind();
      *end_++ = request;
    }
    void drop_before(Request* first) { first_ = first; }
    void drop_from(Request* end) { end_ = end; }

   private:
    void rewind();

    std::vector<Request> slots_;
    Request* first_;
    Request* end_;
    Request* limit_;
  };

  /// A request whose row is not open.
  struct Miss {
    Request request;
    std::int64_t page = 0;
    bool is_write = false;
  };

  struct Bank {
    std::vector<Miss> misses;  ///< The oldest first.
    std::array<int, 2> hits = {};
  };

  /// The next command, unless a request arrives before it.
  struct Decision {
    DramCycles cycle = never;
    std::int64_t rank = 0;  ///< Of the commands that are legal in one cycle, the lowest wins.
    Kind kind = Kind::refresh;
    int bank = 0;
    Request* hit = nullptr;
  };

  /// Whether a new row hit that is legal in the first free cycle is certain to win it.
  bool is_unopposed(bool is_write, DramCycles cycle) const {
    return hits_[is_write].is_empty() && cycle < runs_end_ &&
           (hits_[!is_write].is_empty() ||
            (cycle < sdram_.earliest(Sdram::column(!is_write)) && !may_share_));
  }

  static constexpr std::int64_t no_row = -1;
  static std::int64_t row_of(const DramLocation& location, bool is_write) {
    return 2 * location.page + (is_write ? 1 : 0);
  }

  Request enter(bool is_write, const DramLocation& location, Receipt& receipt) {
    is_write ? ++receipt.unserved : receipt.column = never;
    --room_;
    return {arrivals_++, location.access, &receipt, location.bank};
  }
  void queue_hit(bool is_write, const Request& request) {
    hits_[is_write].push(request);
    ++banks_[request.bank].hits[is_write];
  }

  template <bool is_write>
  [[gnu::noinline]] bool offer_afresh(const DramLocation& location, int sender, DramCycles now,
                                      Receipt& receipt);
  void queue_miss(const Miss& miss, DramCycles now);
  void advance(DramCycles end);

  Decision decide(DramCycles now) const;
  void consider_oldest(Decision& best, DramCycles now) const;
  void consider_hits(Decision& best, DramCycles now, bool is_write) const;
  void consider_rows(Decision& best, DramCycles now, BankSet banks) const;
  void consider(Decision& best, DramCycles cycle, Kind kind, int bank, std::int64_t age,
                Request* hit = nullptr) const;
  bool is_held(const Request& hit, bool is_write) const;

  template <bool is_write>
  void serve(Request* hit, DramCycles now);
  void activate(int number, DramCycles now);
  void close(BankSet banks);
  void refresh(DramCycles now, DramCycles end);

  Sdram sdram_;
  DramCycles wake_ = 0;      ///< No command is legal before this cycle.
  DramCycles runs_end_ = 0;  ///< No column command from this cycle on may be settled ahead of time.
  std::int64_t room_;        ///< In the queue, but for the requests that are settled ahead.
  bool may_share_ = true;
  std::int64_t arrivals_ = 0;
  std::array<std::int64_t, senders> settled_rows_ = {no_row, no_row};  ///< All in one direction.
  std::array<std::int64_t, senders> queued_rows_ = {no_row, no_row};
  bool settles_writes_ = false;
  std::array<Hits, 2> hits_;  ///< Reads, writes.
  std::vector<Bank> banks_;
  BankSet missed_ = 0;
  BankSet open_ = 0;

  int entries_;
  DramScheduler scheduler_;
  bool closes_rows_;
  bool settles_ahead_;
  bool has_turnaround_;
  int refresh_interval_;
  int refresh_cycles_;
  DramCycles refresh_due_;
  std::array<std::int64_t, Sdram::kind_count> handicaps_ = {};  ///< Added to an age, to give a rank.
};

}  // namespace sf95c::sim::fast
