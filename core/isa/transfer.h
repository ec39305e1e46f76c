#pragma once

// The stream controller's registers, and how a transfer maps SRF words to memory.

#include <cstdint>
#include <optional>

namespace sf95c::isa {

/// A byte address in memory.
using Address = std::int64_t;

/// No data lies below this address, so that address 0 can mean none.
constexpr Address first_address = 64;

/// A stream in the SRF, in words. It starts on a block boundary. Its length reaches to its last word, and so
/// includes any padding before that.
struct Descriptor {
  std::int64_t start = 0;
  std::int64_t length = 0;
  bool operator==(const Descriptor&) const = default;
};

/// How the words of records are dealt to the clusters.
enum class Dealing : std::uint8_t {
  by_word,
  padded_to_rounds,  ///< By word, each record starting at cluster 0.
  padded_to_blocks,  ///< By word, each record starting a block.
  by_record,         ///< Record r goes to cluster r mod count.
};

/// Record r starts at base + stride * r, or at base + stride * index[r] in an indexed transfer, whose index
/// stream holds one i32 for each record. The elements of a record are adjacent in memory.
struct AddressRegister {
  Address base = 0;
  std::int64_t stride = 0;  ///< Bytes; may be zero or negative.
  std::int64_t record_words = 1;
  std::int64_t index_limit = 0;  ///< If indexed: an index outside [0, index_limit) is a fault of the program.
  int element_bytes = 4;         ///< An element of 4 bytes is zero-extended to a wider word.
  bool indexed = false;
  Dealing dealing = Dealing::by_word;
  bool operator==(const AddressRegister&) const = default;
};

/// The records in a stream of `length` words that is dealt by record.
constexpr std::int64_t records_in(std::int64_t length, std::int64_t record_words, int clusters) {
  return length <= 0 ? 0 : (length - 1) / (record_words * clusters) * clusters + (length - 1) % clusters + 1;
}

struct RecordWord {
  std::int64_t record = 0;
  std::int64_t word = 0;
};

/// Which word of which record lies at `position` of a stream of `length` words. Nothing if it is padding,
/// which a load fills with zero and a store skips.
constexpr std::optional<RecordWord> record_word_at(std::int64_t position, std::int64_t length,
                                                   const AddressRegister& access, int clusters,
                                                   int block_words) {
  const std::int64_t words = access.record_words;
  if (access.dealing == Dealing::by_record) {
    const std::int64_t record = position / (words * clusters) * clusters + position % clusters;
    if (record >= records_in(length, words, clusters)) return std::nullopt;
    return RecordWord{record, position / clusters % words};
  }
  const std::int64_t unit = access.dealing == Dealing::by_word            ? 1
                            : access.dealing == Dealing::padded_to_rounds ? clusters
                                                                          : block_words;
  const std::int64_t pitch = (words + unit - 1) / unit * unit;
  if (position % pitch >= words) return std::nullopt;
  return RecordWord{position / pitch, position % pitch};
}

}  // namespace sf95c::isa
