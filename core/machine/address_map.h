#pragma once

// Where a byte address lies in the DRAM.

#include <array>
#include <cstdint>

#include "core/machine/divisor.h"
#include "core/machine/machine.h"

namespace sf95c {

struct DramLocation {
  std::int64_t access = 0;      ///< The number of its burst or, without bursts, of its word.
  std::int64_t page = 0;        ///< One row of one bank: row * banks + bank.
  std::int64_t page_start = 0;  ///< The first access of that page, in any channel.
  int channel = 0;
  int bank = 0;  ///< Its group is this modulo `memory.bank_groups`.
};

/// The number of an access splits into the digits of `memory.address_map`, and the rest is the row.
class AddressMap {
 public:
  explicit AddressMap(const Machine& machine);

  /// Most addresses lie in the page of the one before, which saves divisions.
  void move(DramLocation& location, std::int64_t address) const {
    const std::int64_t access = address >> shift_;
    if (!has_whole_pages_) {
      if (access != location.access) split(location, access);
      return;
    }
    location.access = access;
    location.channel = static_cast<int>(channels_.remainder(access));
    const auto offset = static_cast<std::uint64_t>(access - location.page_start);
    if (offset < static_cast<std::uint64_t>(page_accesses_.value())) return;
    location.page = page_accesses_.quotient(access);
    location.page_start = location.page * page_accesses_.value();
    location.bank = static_cast<int>(banks_.remainder(location.page));
  }

 private:
  void split(DramLocation& location, std::int64_t access) const;

  int shift_;
  bool has_whole_pages_;  ///< The order is channel, column, group, bank.
  Divisor channels_;
  Divisor page_accesses_;  ///< Over all channels.
  Divisor banks_;
  AddressOrder order_;
  std::array<Divisor, 4> counts_;  ///< By digit.
};

/// The adjacent words that open rows hold at once: a row in each of the channels and banks that the map
/// interleaves more finely than columns.
std::int64_t page_words(const Machine& machine);

/// The words from one row of a bank to its next.
std::int64_t round_words(const Machine& machine);

/// How many arrays can be walked in step with their rows in different banks.
int pages_per_round(const Machine& machine);

}  // namespace sf95c
