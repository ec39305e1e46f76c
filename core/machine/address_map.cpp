#include "core/machine/address_map.h"

#include <bit>

namespace sf95c {
namespace {

using enum AddressDigit;

std::int64_t count_of(AddressDigit digit, const Machine& machine) {
  const Machine::Memory& memory = machine.memory;
  switch (digit) {
    case channel: return memory.channels;
    case column: return memory.columns / machine.access_words();
    case group: return memory.bank_groups;
    default: return memory.banks / memory.bank_groups;
  }
}

}  // namespace

AddressMap::AddressMap(const Machine& machine)
    : shift_(std::countr_zero(static_cast<unsigned>(machine.access_bytes()))),
      has_whole_pages_(machine.memory.address_map == AddressOrder{channel, column, group, bank}),
      channels_(machine.memory.channels),
      page_accesses_(count_of(channel, machine) * count_of(column, machine)),
      banks_(machine.memory.banks),
      order_(machine.memory.address_map),
      counts_{channels_, Divisor(count_of(column, machine)), Divisor(count_of(group, machine)),
              Divisor(count_of(bank, machine))} {}

void AddressMap::split(DramLocation& location, std::int64_t access) const {
  const auto place = [](AddressDigit digit) { return static_cast<std::size_t>(digit); };
  location.access = access;
  std::array<std::int64_t, 4> digits = {};
  for (const AddressDigit digit : order_) {
    const Divisor& count = counts_[place(digit)];
    digits[place(digit)] = count.remainder(access);
    access = count.quotient(access);
  }
  location.channel = static_cast<int>(digits[place(channel)]);
  location.bank =
      static_cast<int>(digits[place(bank)] * counts_[place(group)].value() + digits[place(group)]);
  location.page = access * banks_.value() + location.bank;
}

int pages_per_round(const Machine& machine) {
  const AddressOrder& order = machine.memory.address_map;
  std::int64_t pages = 1;
  for (auto digit = order.rbegin(); *digit != column; ++digit) pages *= count_of(*digit, machine);
  return static_cast<int>(pages);
}

std::int64_t round_words(const Machine& machine) {
  return std::int64_t{machine.memory.channels} * machine.memory.columns * machine.memory.banks;
}

std::int64_t page_words(const Machine& machine) {
  return round_words(machine) / pages_per_round(machine);
}

}  // namespace sf95c
