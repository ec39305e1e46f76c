#include "imagine_sim/memory/fast/generator.h"

#include <fmt/format.h>

#include <bit>

namespace sf95c::sim::fast {
namespace {

/// A bit for each four of so many bytes.
std::uint64_t mask_of(std::int64_t bytes) {
  return ~std::uint64_t{0} >> (64 - bytes / 4);
}

}  // namespace

Generator::Generator(const Machine& machine, int number, FastPort& port, Dram& dram)
    : data_(port, port.buffers().data_buffer(number), machine),
      entries_(machine.memory.reorder_entries),
      reads_(std::bit_ceil<std::size_t>(entries_)),
      ring_mask_(std::ssize(reads_) - 1),
      dram_(dram),
      sender_(number % Channel::senders),
      walk_(machine, Tap(port, port.buffers().index_buffer(number), machine)),
      width_(machine.memory.generator_words),
      has_bursts_(machine.memory.has_bursts()),
      access_bytes_(machine.access_bytes()),
      askers_(has_bursts_ ? reads_.size() : 0),
      open_reads_(has_bursts_ ? machine.memory.merge_entries : 0),
      sums_(machine.memory.scatter_add ? reads_.size() : 0),
      sum_addresses_(sums_.size()),
      integer_add_(machine.latency.int_add),
      real_add_(machine.latency.float_add) {}

void Generator::start(const Transfer& transfer, std::span<const std::int32_t> indices) {
  transfer_ = transfer;
  data_.open_data(transfer);
  walk_.start(transfer, indices);
  requested_ = bursts_asked_ = bursts_arrived_ = retired_ = sums_sent_ = 0;
  writes_ = {.column = -never};
  std::ranges::fill(open_reads_, none);
  highest_open_ = none;
}

[[gnu::flatten]] bool Generator::step(const Moment& moment) {
  if (transfer_.adds) return add_word(moment);
  if (!has_bursts_) return move_words(moment);
  if (transfer_.is_store) return store_bursts(moment);
  deliver_bursts(moment);
  return load_bursts(moment);
}

bool Generator::move_words(const Moment& moment) {
  int words = 0;
  if (transfer_.is_store) {
    while (words < width_ && store_word<true>(moment)) ++words;
  } else {
    for (int delivered = 0; delivered < width_ && deliver_word(moment);) ++delivered;
    while (words < width_ && load_word<true>(moment)) ++words;
  }
  return words > 0;
}

void Generator::deliver_bursts(const Moment& moment) {
  std::int64_t end = std::min(data_.passed() + width_, requested_);
  for (; bursts_arrived_ < bursts_asked_; ++bursts_arrived_) {
    const std::int64_t asker = askers_[bursts_arrived_ & ring_mask_];
    if (asker < end && dram_.has_arrived(read(bursts_arrived_), moment)) continue;
    end = std::min(end, asker);
    break;
  }
  if (end > data_.passed()) data_.pass(data_.passable(end - data_.passed(), moment.now), moment.now);
}

bool Generator::load_bursts(const Moment& moment) {
  const std::int64_t first = requested_;
  while (requested_ - first < width_ && walk_.has_address(moment.now)) {
    const std::int64_t most = std::min(first + width_, data_.passed() + entries_) - requested_;
    if (most == 0) break;
    const DramLocation& location = walk_.location();
    if (!is_being_read(location.access)) {
      if (!dram_.offer<false>(location, location.access * access_bytes_, sender_, moment.dram_now,
                              read(bursts_asked_)))
        break;
      askers_[bursts_asked_++ & ring_mask_] = requested_;
      if (++last_open_ == open_reads_.size()) last_open_ = 0;
      open_reads_[last_open_] = location.access;
      highest_open_ = std::max(highest_open_, location.access);
    }
    const std::int64_t words = std::min(most, walk_.adjacent_in_burst());
    requested_ += words;
    walk_.next(words);
  }
  return requested_ > first;
}

bool Generator::is_being_read(std::int64_t access) const {
  return access == open_reads_[last_open_] ||
         (access <= highest_open_ && std::ranges::find(open_reads_, access) != open_reads_.end());
}

/// For each word of its width, one burst can leave and one word can enter.
bool Generator::store_bursts(const Moment& moment) {
  std::int64_t left = width_;
  while (left > 0) {
    const int due = burst_to_write(moment.now);
    if (due != none) {
      const DramLocation& location = open_writes_[due].location;
      if (!dram_.offer<true>(location, location.access * access_bytes_, sender_, moment.dram_now, writes_))
        break;
      open_writes_.erase(open_writes_.begin() + due);
      whole_ = none;
    }
    if (has_word(moment.now)) {
      left -= fill_burst(left, moment.now);
    } else if (due != none) {
      --left;
    } else {
      break;
    }
  }
  return left < width_;
}

/// A burst is written when it is whole, when it is the oldest and its place is needed, or at the end.
int Generator::burst_to_write(Cycles now) {
  if (whole_ != none || open_writes_.empty()) return whole_;
  const bool needs_place = open_writes_.size() == open_reads_.size() && has_word(now) &&
                           open_write(walk_.location().access) == none;
  return needs_place || walk_.done() ? 0 : none;
}

int Generator::open_write(std::int64_t access) const {
  int place = static_cast<int>(open_writes_.size()) - 1;
  while (place != none && open_writes_[place].location.access != access) --place;
  return place;
}

/// Puts the next word into its burst, with those after it if only the last could make it whole. Returns how
/// many.
std::int64_t Generator::fill_burst(std::int64_t most, Cycles now) {
  int place = open_write(walk_.location().access);
  if (place == none) {
    place = static_cast<int>(open_writes_.size());
    open_writes_.push_back({walk_.location()});
  }
  std::uint64_t& mask = open_writes_[place].mask;
  const std::int64_t first_bit = (walk_.address() & (access_bytes_ - 1)) / 4;
  const std::int64_t words =
      most > 1 && mask >> first_bit == 0 ? data_.passable(std::min(most, walk_.adjacent_in_burst()), now) : 1;
  mask |= mask_of(words * transfer_.access.element_bytes) << first_bit;
  if (mask == mask_of(access_bytes_)) whole_ = place;
  take_words(words, now);
  return words;
}

/// In a cycle, one sum can leave the combining store and one word can enter it. They share one request, and
/// the write goes first.
bool Generator::add_word(const Moment& moment) {
  bool has_sent = retired_ < requested_ && retire_sum(moment);
  if (requested_ - retired_ < entries_ && has_word(moment.now)) {
    std::int64_t before = requested_ - 1;
    while (before >= retired_ && sum_addresses_[before & ring_mask_] != walk_.address()) --before;
    const bool reads = before < retired_;
    if (!reads || (!has_sent && dram_.offer<false>(walk_.location(), walk_.address(), sender_,
                                                   moment.dram_now, read(requested_)))) {
      if (!reads) sums_[before & ring_mask_].successor = requested_;
      sums_[requested_ & ring_mask_] = {walk_.location(), reads};
      sum_addresses_[requested_++ & ring_mask_] = walk_.address();
      take_words(1, moment.now);
      has_sent = has_sent || reads;
    }
  }
  sums_sent_ += has_sent ? 1 : 0;
  return has_sent;
}

/// Returns whether the oldest sum has been written.
bool Generator::retire_sum(const Moment& moment) {
  const Sum& oldest = sums_[retired_ & ring_mask_];
  const Cycles started = moment.now - (isa::is_real(transfer_.adds.value()) ? real_add_ : integer_add_);
  const bool is_added =
      oldest.reads ? dram_.has_arrived(read(retired_), {started, moment.dram_now, dram_.arrived_by(started)})
                   : oldest.passed_at <= started;
  if (!is_added) return false;
  const bool writes = oldest.successor == none;
  if (!writes) {
    sums_[oldest.successor & ring_mask_].passed_at = moment.now;
  } else if (!dram_.offer<true>(oldest.location, sum_addresses_[retired_ & ring_mask_], sender_,
                                moment.dram_now, writes_)) {
    return false;
  }
  ++retired_;
  return writes;
}

[[gnu::noinline]] bool Generator::has_drained(const Moment& moment) {
  if (!transfer_.is_store) return data_.is_finished(moment.now);
  return open_writes_.empty() && retired_ == requested_ && dram_.has_written(writes_, moment);
}

std::string Generator::waits_for() const {
  if (transfer_.adds && retired_ < requested_) return "the DRAM to read or write the words that it adds to";
  std::int64_t unserved = writes_.unserved;
  const std::int64_t end = has_bursts_ ? bursts_asked_ : requested_;
  for (std::int64_t number = has_bursts_ ? bursts_arrived_ : data_.passed(); number < end; ++number)
    unserved += reads_[number & ring_mask_].column == never ? 1 : 0;
  if (unserved > 0) return fmt::format("the DRAM to serve {} of its accesses", unserved);
  if (walk_.done()) return "the SRF's port";
  return walk_.waits_for_index() ? "its index stream" : "its stream buffer, or room in a channel's queue";
}

}  // namespace sf95c::sim::fast
