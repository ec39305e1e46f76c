#include "imagine_sim/memory/transfer.h"

#include <fmt/format.h>

#include <limits>

#include "imagine_sim/run_error.h"
#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {
namespace {

/// Holds any base plus any stride times any record number.
using Wide = __int128_t;

const char* name_of(const Transfer& transfer) {
  return transfer.is_store ? "store" : "load";
}

void check_register(const Transfer& transfer, const Machine& machine) {
  const isa::AddressRegister& access = transfer.access;
  if (access.element_bytes != 4 && access.element_bytes != machine.word_bytes()) {
    throw RunError(fmt::format("this {} has elements of {} bytes, but the machine's words have {} bits\n"
                               "an element has 4 bytes, or 8 on a 64-bit machine such as ft64",
                               name_of(transfer), access.element_bytes, machine.word_bits),
                   transfer.place);
  }
  if (access.record_words < 1) {
    throw RunError(fmt::format("this {} has records of {} words\na record has at least one word",
                               name_of(transfer), access.record_words),
                   transfer.place);
  }
  if (access.base % access.element_bytes != 0 || access.stride % access.element_bytes != 0) {
    throw RunError(fmt::format("this {} has base {} and stride {}, so its elements are not aligned\n"
                               "both count bytes, and must be multiples of {}",
                               name_of(transfer), access.base, access.stride, access.element_bytes),
                   transfer.place);
  }
}

/// The words of a record that is dealt by word, with its padding.
std::int64_t padded_words(const isa::AddressRegister& access, const Machine& machine) {
  const std::int64_t unit = access.dealing == isa::Dealing::by_word            ? 1
                            : access.dealing == isa::Dealing::padded_to_rounds ? machine.clusters.count
                                                                               : machine.block_words();
  return (access.record_words + unit - 1) / unit * unit;
}

void lay_out_records(Transfer& transfer, const Machine& machine) {
  isa::AddressRegister& access = transfer.access;
  const std::int64_t length = transfer.data.length;
  const int clusters = machine.clusters.count;
  access.record_words = std::min(access.record_words, length);

  if (access.dealing == isa::Dealing::by_record && access.record_words == 1) {
    access.dealing = isa::Dealing::by_word;  // the same layout, with longer runs
  }
  if (access.dealing == isa::Dealing::by_record) {
    transfer.lanes = clusters;
    transfer.pitch = access.record_words * clusters;
  } else {
    transfer.pitch = padded_words(access, machine);
    // Records that follow each other in memory and in the SRF are one long record.
    if (!access.indexed && transfer.pitch == access.record_words &&
        access.stride == access.record_words * access.element_bytes) {
      access.record_words = transfer.pitch = length;
    }
  }
  const std::int64_t rest = (length - 1) % transfer.pitch;
  transfer.last_group = (length - 1) / transfer.pitch * transfer.lanes;
  transfer.records = transfer.last_group + rest % transfer.lanes + 1;
  transfer.last_words = std::min(access.record_words, rest / transfer.lanes + 1);
}

/// Throws unless the record, of this number or index, lies in memory.
void check_record(const Transfer& transfer, std::int64_t record, std::int64_t number,
                  std::int64_t memory_bytes) {
  const isa::AddressRegister& access = transfer.access;
  const Wide start = access.base + Wide{access.stride} * number;
  if (start >= isa::first_address &&
      start + transfer.words_in(record) * access.element_bytes <= memory_bytes) {
    return;
  }
  throw RunError(fmt::format("record {} of this {}, at {} + {} * {}, is outside the memory\n"
                             "addresses run from {} to {}; memory.size enlarges the memory",
                             record, name_of(transfer), access.base, access.stride, number,
                             isa::first_address, memory_bytes - 1),
                 transfer.place);
}

void find_strided_range(Transfer& transfer, std::int64_t memory_bytes) {
  transfer.low = memory_bytes;
  const std::int64_t last_whole = std::max<std::int64_t>(0, transfer.last_group - 1);
  for (const std::int64_t record : {std::int64_t{0}, last_whole, transfer.last_group, transfer.records - 1}) {
    check_record(transfer, record, record, memory_bytes);
    const isa::Address start = transfer.start_of(record);
    transfer.low = std::min(transfer.low, start);
    transfer.high =
        std::max(transfer.high, start + transfer.words_in(record) * transfer.access.element_bytes);
  }
}

void find_indexed_range(Transfer& transfer, std::int64_t memory_bytes) {
  const isa::AddressRegister& access = transfer.access;
  if (access.index_limit <= 0) return;
  const Wide first = access.base;
  const Wide last = first + Wide{access.stride} * (access.index_limit - 1);
  const Wide end = std::max(first, last) + access.record_words * access.element_bytes;
  transfer.low = static_cast<isa::Address>(std::clamp<Wide>(std::min(first, last), 0, memory_bytes));
  transfer.high = static_cast<isa::Address>(std::clamp<Wide>(end, 0, memory_bytes));
}

void take_indices(Transfer& transfer) {
  if (transfer.indices.length < transfer.records) {
    throw RunError(fmt::format("this {} moves {} records, but its index stream has {} words\n"
                               "an index stream holds one word for each record",
                               name_of(transfer), transfer.records, transfer.indices.length),
                   transfer.place);
  }
  transfer.indices.length = transfer.records;
  const bool trails_indices =
      transfer.pitch == transfer.lanes && transfer.data.start <= transfer.indices.start;
  if (!transfer.is_store && overlap(transfer.data, transfer.indices) && !trails_indices) {
    throw RunError(
        "this load would overwrite indices that it has not yet read\n"
        "give the data and the indices separate SRF words",
        transfer.place);
  }
}

}  // namespace

Transfer plan_transfer(bool is_store, const isa::AddressRegister& access, isa::Descriptor data,
                       isa::Descriptor indices, isa::Place place, const Machine& machine) {
  Transfer transfer = {.is_store = is_store, .access = access, .data = data, .place = place};
  if (data.length == 0) return transfer;
  check_register(transfer, machine);
  lay_out_records(transfer, machine);
  if (access.indexed) {
    transfer.indices = indices;
    take_indices(transfer);
    find_indexed_range(transfer, machine.memory_bytes());
  } else {
    find_strided_range(transfer, machine.memory_bytes());
  }
  return transfer;
}

void make_adding(Transfer& store, isa::Type type, const Machine& machine) {
  if (!machine.memory.scatter_add) {
    throw RunError(fmt::format("this store adds, and the memory of {} cannot\nset memory.scatter_add = true",
                               machine.name),
                   store.place);
  }
  if (isa::size_of(type) != store.access.element_bytes) {
    throw RunError(fmt::format("this store adds {} values, but its elements have {} bytes\n"
                               "give its address register 'element {}'",
                               isa::name_of(type), store.access.element_bytes, isa::size_of(type)),
                   store.place);
  }
  store.adds = type;
}

std::int64_t words_for_records(std::int64_t records, const isa::AddressRegister& access,
                               const Machine& machine) {
  if (records == 0) return 0;
  isa::AddressRegister bounded = access;
  const std::int64_t words = bounded.record_words =
      std::clamp<std::int64_t>(access.record_words, 1, machine.srf_words());
  if (access.dealing != isa::Dealing::by_record)
    return (records - 1) * padded_words(bounded, machine) + words;
  const int lanes = machine.clusters.count;
  return ((records - 1) / lanes * words + words - 1) * lanes + (records - 1) % lanes + 1;
}

std::int32_t checked_index(const Transfer& transfer, std::int64_t record, isa::Bits word,
                           std::int64_t memory_bytes) {
  const auto index = static_cast<std::int32_t>(word);
  if (index < 0 || index >= transfer.access.index_limit) {
    if (!transfer.array.empty()) {
      // The compiler gives the lowest index to an element that is outside the bounds of one dimension.
      const std::string fault =
          index == std::numeric_limits<std::int32_t>::min()
              ? "leave the bounds of a dimension"
              : fmt::format("reach element {} of {}", index + std::int64_t{1}, transfer.access.index_limit);
      throw RunError(fmt::format("a subscript of {} is out of bounds: this {} would {}\n"
                                 "keep the subscript within the bounds, or make the array larger",
                                 transfer.array, transfer.is_store ? "scatter" : "gather", fault),
                     transfer.place);
    }
    throw RunError(fmt::format("index {}, for record {} of this {}, is out of bounds\n"
                               "indices count from 0 and must be below the limit of {}",
                               index, record, name_of(transfer), transfer.access.index_limit),
                   transfer.place);
  }
  check_record(transfer, record, index, memory_bytes);
  return index;
}

}  // namespace sf95c::sim
