#pragma once

#include <string>
#include <vector>

#include "imagine_sim/memory/fast/address_walk.h"
#include "imagine_sim/memory/fast/dram.h"

namespace sf95c::sim::fast {

/// The timing of an address generator, without the values. Each function that takes a `Moment` is its turn in
/// that cycle, and returns whether it has got any further with its addresses.
class Generator {
 public:
  Generator(const Machine& machine, int number, FastPort& port, Dram& dram);

  void start(const Transfer& transfer, std::span<const std::int32_t> indices);
  const Transfer& transfer() const { return transfer_; }

  bool step(const Moment& moment);

  /// Whether it moves one word a cycle, each by a request of its own that no observer hears. `step_narrow`
  /// can then stand for `step`.
  bool is_narrow() const { return width_ == 1 && !has_bursts_ && !transfer_.adds && !dram_.is_watched(); }

  template <bool is_store>
  bool step_narrow(const Moment& moment) {
    if (is_store) return store_word<false>(moment);
    deliver_word(moment);
    return load_word<false>(moment);
  }

  bool is_finished(const Moment& moment) { return data_.has_passed_all() && has_drained(moment); }

  /// The words that it has moved to or from the DRAM.
  std::int64_t words_moved() const { return transfer_.adds ? sums_sent_ : data_.passed(); }

  /// For a report of deadlock.
  std::string waits_for() const;

 private:
  /// A burst of a store that has not yet been written.
  struct OpenWrite {
    DramLocation location;
    std::uint64_t mask = 0;  ///< A bit for each four bytes that it has.
  };

  /// A word in the combining store of an adding store. Of those that are there for one address at a time,
  /// only the first reads it and only the last writes it.
  struct Sum {
    DramLocation location;
    bool reads = true;
    Cycles passed_at = 0;  ///< If not: when the sum before it was finished.
    std::int64_t successor = none;
  };

  static constexpr int none = -1;

  Receipt& read(std::int64_t number) { return reads_[number & ring_mask_]; }

  bool deliver_word(const Moment& moment) {
    if (data_.passed() == requested_ || !dram_.has_arrived(read(data_.passed()), moment) ||
        !data_.can_pass(moment.now))
      return false;
    data_.pass(1, moment.now);
    return true;
  }
  template <bool may_be_watched>
  bool load_word(const Moment& moment) {
    if (!walk_.has_address(moment.now) || requested_ - data_.passed() == entries_ ||
        !dram_.offer<false, may_be_watched>(walk_.location(), walk_.address(), sender_, moment.dram_now,
                                            read(requested_)))
      return false;
    ++requested_;
    walk_.next(1);
    return true;
  }
  template <bool may_be_watched>
  bool store_word(const Moment& moment) {
    if (!has_word(moment.now) || !dram_.offer<true, may_be_watched>(walk_.location(), walk_.address(),
                                                                    sender_, moment.dram_now, writes_))
      return false;
    take_words(1, moment.now);
    return true;
  }
  bool has_word(Cycles now) { return walk_.has_address(now) && data_.can_pass(now); }
  void take_words(std::int64_t words, Cycles now) {
    walk_.next(words);
    data_.pass(words, now);
  }

  bool move_words(const Moment& moment);

  void deliver_bursts(const Moment& moment);
  bool load_bursts(const Moment& moment);
  bool is_being_read(std::int64_t access) const;

  bool store_bursts(const Moment& moment);
  int burst_to_write(Cycles now);
  int open_write(std::int64_t access) const;
  std::int64_t fill_burst(std::int64_t most, Cycles now);

  bool add_word(const Moment& moment);
  bool retire_sum(const Moment& moment);

  bool has_drained(const Moment& moment);

  Tap data_;
  std::int64_t requested_ = 0;  ///< The words of a load, or those that have entered the combining store.
  std::int64_t entries_;
  std::vector<Receipt> reads_;  ///< A ring, by word or by burst.
  std::int64_t ring_mask_;
  Receipt writes_;
  Dram& dram_;
  int sender_;
  AddressWalk walk_;
  Transfer transfer_;
  int width_;
  bool has_bursts_;
  int access_bytes_;

  // A load's bursts. The other words of one come after the word that asked for it, so only that one waits.
  std::vector<std::int64_t> askers_;  ///< Beside `reads_`.
  std::int64_t bursts_asked_ = 0;
  std::int64_t bursts_arrived_ = 0;
  std::vector<std::int64_t> open_reads_;  ///< The last few bursts, in a ring.
  std::size_t last_open_ = 0;
  std::int64_t highest_open_ = none;  ///< Of the whole transfer.

  std::vector<OpenWrite> open_writes_;  ///< The oldest first.
  int whole_ = none;                    ///< Its place, until it is written.

  std::vector<Sum> sums_;  ///< Beside `reads_`, like their addresses.
  std::vector<isa::Address> sum_addresses_;
  std::int64_t retired_ = 0;
  std::int64_t sums_sent_ = 0;
  Cycles integer_add_;
  Cycles real_add_;
};

}  // namespace sf95c::sim::fast
