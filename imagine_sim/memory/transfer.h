#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/isa/bytecode.h"
#include "core/isa/operation.h"
#include "core/machine/machine.h"

namespace sf95c::sim {

/// A load or a store with its registers' values. Its records come in groups of `lanes`, whose words alternate
/// in the SRF: word w of record r is at r / lanes * pitch + w * lanes + r % lanes.
struct Transfer {
  bool is_store = false;
  isa::AddressRegister access;
  isa::Descriptor data;
  isa::Descriptor indices;  ///< One word for each record, if it is indexed.
  isa::Place place;
  std::optional<isa::Type> adds;  ///< Of a store: see isa::Transfer.
  std::string_view array;         ///< For messages; may be empty.

  int lanes = 1;
  std::int64_t pitch = 1;
  std::int64_t records = 0;
  std::int64_t last_group = 0;  ///< Its first record.
  std::int64_t last_words = 0;  ///< In a record of the last group, which the stream's end may cut short.

  /// The address range, [low, high).
  isa::Address low = 0;
  isa::Address high = 0;

  std::int64_t words_in(std::int64_t record) const {
    return record < last_group ? access.record_words : last_words;
  }

  /// Without padding.
  std::int64_t words() const {
    return last_group * access.record_words + (records - last_group) * last_words;
  }

  /// Where the record of this number, or of this index, starts.
  isa::Address start_of(std::int64_t number) const { return access.base + access.stride * number; }

  /// Bytes between the elements of a run, which goes along a record if it can, or else across records.
  std::int64_t run_step() const { return lanes == 1 && pitch > 1 ? access.element_bytes : access.stride; }

  /// Whether each index gives one word, and those are adjacent in the SRF.
  bool is_word_by_index() const { return access.indexed && pitch == 1; }

  bool covers(isa::Address begin, isa::Address end) const {
    return std::max(begin, low) < std::min(end, high);
  }
};

/// Throws `RunError` if the address register makes no sense or a strided transfer leaves the memory. The
/// streams must lie in the SRF.
Transfer plan_transfer(bool is_store, const isa::AddressRegister& access, isa::Descriptor data,
                       isa::Descriptor indices, isa::Place place, const Machine& machine);

/// Throws `RunError` unless the machine can add words of that type with this store.
void make_adding(Transfer& store, isa::Type type, const Machine& machine);

/// The length of a stream of so many whole records.
std::int64_t words_for_records(std::int64_t records, const isa::AddressRegister& access,
                               const Machine& machine);

/// The index in an SRF word. Throws `RunError` if it is out of its limit or leads out of the memory.
std::int32_t checked_index(const Transfer& transfer, std::int64_t record, isa::Bits word,
                           std::int64_t memory_bytes);

/// Visits the elements of a transfer in SRF order, passing over padding.
class TransferCursor {
 public:
  TransferCursor() = default;
  explicit TransferCursor(const Transfer& transfer)
      : length_(transfer.data.length),
        record_words_(transfer.access.record_words),
        pitch_(transfer.pitch),
        records_(transfer.records),
        lanes_(transfer.lanes),
        is_indexed_(transfer.access.indexed) {}

  bool done() const { return position_ == length_; }
  std::int64_t position() const { return position_; }  ///< The stream's length, when done.
  std::int64_t record() const { return group_record_ + lane_; }
  std::int64_t word() const { return word_; }
  int lane() const { return lane_; }

  void next() {
    if (lanes_ == 1 || ++lane_ == lanes_ || record() == records_) {
      lane_ = 0;
      round_position_ += lanes_;
      if (++word_ == record_words_) {
        word_ = 0;
        group_record_ += lanes_;
        group_position_ += pitch_;
        round_position_ = group_position_;
      }
    }
    position_ = std::min(round_position_ + lane_, length_);
  }

  /// A run is a number of elements that are adjacent in the SRF and `Transfer::run_step` apart in memory.
  /// Goes to the last element of the present run, and returns how far that is.
  std::int64_t skip_run() {
    std::int64_t distance = length_ - 1 - position_;
    if (lanes_ == 1 && pitch_ > 1) {
      distance = std::min(distance, record_words_ - 1 - word_);
      word_ += distance;
      round_position_ += distance;
    } else if (is_indexed_) {
      distance = 0;
    } else if (lanes_ == 1) {
      group_record_ += distance;
      round_position_ = group_position_ += distance;
    } else {
      distance = std::min({distance, std::int64_t{lanes_ - 1 - lane_}, records_ - 1 - record()});
      lane_ += static_cast<int>(distance);
    }
    position_ += distance;
    return distance;
  }

 private:
  std::int64_t length_ = 0;
  std::int64_t record_words_ = 1;
  std::int64_t pitch_ = 1;
  std::int64_t records_ = 0;
  int lanes_ = 1;
  bool is_indexed_ = false;

  int lane_ = 0;
  std::int64_t position_ = 0;
  std::int64_t word_ = 0;
  std::int64_t group_record_ = 0;
  std::int64_t group_position_ = 0;
  std::int64_t round_position_ = 0;
};

}  // namespace sf95c::sim
