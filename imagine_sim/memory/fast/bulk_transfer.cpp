#include "imagine_sim/memory/fast/bulk_transfer.h"

#include <cstring>
#include <limits>

namespace sf95c::sim::fast {
namespace {

template <std::size_t bytes>
void copy_strided(std::byte* to, std::int64_t to_step, const std::byte* from, std::int64_t from_step,
                  std::int64_t elements) {
  for (std::int64_t element = 0; element < elements; ++element) {
    std::memcpy(to + element * to_step, from + element * from_step, bytes);
  }
}

void copy(std::byte* to, std::int64_t to_step, const std::byte* from, std::int64_t from_step,
          std::int64_t elements, int element_bytes) {
  if (to_step == element_bytes && from_step == element_bytes && elements > 1) {
    std::memcpy(to, from, elements * element_bytes);
  } else if (element_bytes == 4) {
    copy_strided<4>(to, to_step, from, from_step, elements);
  } else {
    copy_strided<8>(to, to_step, from, from_step, elements);
  }
}

void add(std::byte* to, std::int64_t to_step, const std::byte* from, std::int64_t from_step,
         std::int64_t elements, isa::Type type) {
  const std::size_t bytes = isa::size_of(type);
  for (; elements > 0; --elements, to += to_step, from += from_step) {
    isa::Bits sum = 0;
    isa::Bits addend = 0;
    std::memcpy(&sum, to, bytes);
    std::memcpy(&addend, from, bytes);
    sum = isa::evaluate(isa::Op::add, type, sum, addend);
    std::memcpy(to, &sum, bytes);
  }
}

template <std::size_t bytes>
void move_words_by_index(const Transfer& transfer, std::span<const std::int32_t> indices, MainMemory& memory,
                         SrfArray& srf) {
  std::byte* const base = memory.at(0);
  std::byte* word = srf.at(transfer.data.start);
  const int word_bytes = srf.word_bytes();
  const isa::AddressRegister access = transfer.access;
  const bool is_store = transfer.is_store;
  for (const std::int32_t index : indices) {
    std::byte* const element = base + (access.base + access.stride * index);
    is_store ? std::memcpy(element, word, bytes) : std::memcpy(word, element, bytes);
    word += word_bytes;
  }
}

}  // namespace

void read_indices(const Transfer& transfer, const SrfArray& srf, std::int64_t memory_bytes,
                  std::vector<std::int32_t>& indices) {
  indices.resize(transfer.indices.length);
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  std::int32_t highest = 0;
  for (std::int64_t record = 0; record < std::ssize(indices); ++record) {
    indices[record] = static_cast<std::int32_t>(srf.get(transfer.indices.start + record));
    lowest = std::min(lowest, indices[record]);
    highest = std::max(highest, indices[record]);
  }
  // The transfer's range is that of all its indices, unless the memory's ends have cut it.
  if (lowest >= 0 && highest < transfer.access.index_limit && transfer.low >= isa::first_address &&
      transfer.high < memory_bytes)
    return;
  for (std::int64_t record = 0; record < std::ssize(indices); ++record)
    checked_index(transfer, record, srf.get(transfer.indices.start + record), memory_bytes);
}

void move_in_bulk(const Transfer& transfer, std::span<const std::int32_t> indices, MainMemory& memory,
                  SrfArray& srf, Footprint& footprint) {
  if (transfer.data.length == 0) return;
  const int element_bytes = transfer.access.element_bytes;
  const int word_bytes = srf.word_bytes();

  // Padding, and the upper halves of words with narrow elements, are loaded as zero.
  if (!transfer.is_store && (transfer.pitch != transfer.access.record_words || element_bytes != word_bytes)) {
    std::memset(srf.at(transfer.data.start), 0, transfer.data.length * word_bytes);
  }

  if (transfer.is_word_by_index() && !transfer.adds) {
    element_bytes == 4 ? move_words_by_index<4>(transfer, indices, memory, srf)
                       : move_words_by_index<8>(transfer, indices, memory, srf);
    footprint.add_each(std::ssize(indices),
                       [&](std::int64_t record) { return transfer.start_of(indices[record]); });
    return;
  }

  const std::int64_t step = transfer.run_step();
  for (TransferCursor cursor(transfer); !cursor.done(); cursor.next()) {
    const std::int64_t number = indices.empty() ? cursor.record() : indices[cursor.record()];
    const isa::Address address = transfer.start_of(number) + cursor.word() * element_bytes;
    std::byte* const words = srf.at(transfer.data.start + cursor.position());
    const std::int64_t elements = 1 + cursor.skip_run();
    transfer.adds       ? add(memory.at(address), step, words, word_bytes, elements, *transfer.adds)
    : transfer.is_store ? copy(memory.at(address), step, words, word_bytes, elements, element_bytes)
                        : copy(words, word_bytes, memory.at(address), step, elements, element_bytes);
    if (step == element_bytes && elements > 1) {
      footprint.add(address, elements, element_bytes);
    } else {
      footprint.add_each(elements, [=](std::int64_t element) { return address + element * step; });
    }
  }
}

}  // namespace sf95c::sim::fast
