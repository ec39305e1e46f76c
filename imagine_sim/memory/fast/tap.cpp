#include "imagine_sim/memory/fast/tap.h"

namespace sf95c::sim::fast {

void Tap::open_data(const Transfer& transfer) {
  const bool is_dealt_by_record = transfer.lanes > 1;
  filled_ = is_dealt_by_record ? transfer.records - transfer.last_group : transfer.access.record_words;
  pitch_ = is_dealt_by_record ? transfer.lanes : transfer.pitch;
  dense_ = filled_ == pitch_    ? transfer.data.length
           : is_dealt_by_record ? transfer.last_group * transfer.access.record_words
                                : 0;
  open(transfer.data, transfer.words(), !transfer.is_store);
}

void Tap::open_indices(const Transfer& transfer) {
  dense_ = transfer.indices.length;
  open(transfer.indices, transfer.indices.length, false);
}

void Tap::open(isa::Descriptor stream, std::int64_t words, bool writes_srf) {
  port_.buffers().open(buffer_, stream, writes_srf);
  writes_srf_ = writes_srf;
  words_ = words;
  passed_ = allowed_ = 0;
  block_end_ = words_before(block_words_);
}

/// Returns how many words can pass. A word that is given takes the padding after it along.
[[gnu::noinline]] std::int64_t Tap::look_again(Cycles now) {
  port_.catch_up(now);
  const std::int64_t limit = buffer_.limit();
  allowed_ = writes_srf_ && limit < buffer_.length() ? words_before(limit + 1) - 1 : words_before(limit);
  return allowed_ - passed_;
}

[[gnu::noinline]] void Tap::tell_port(Cycles now) {
  look_again(now);
  const std::int64_t position = position_after(passed_);
  port_.buffers().pass(buffer_, position);
  block_end_ = words_before((position | (block_words_ - 1)) + 1);
}

bool Tap::is_finished(Cycles now) {
  if (!buffer_.is_finished()) port_.catch_up(now);
  return buffer_.is_finished();
}

std::int64_t Tap::position_after(std::int64_t words) const {
  if (words == words_) return buffer_.length();
  return words <= dense_ ? words : dense_ + (words - dense_) / filled_ * pitch_ + (words - dense_) % filled_;
}

std::int64_t Tap::words_before(std::int64_t position) const {
  if (position >= buffer_.length()) return words_;
  if (position <= dense_) return position;
  return dense_ + (position - dense_) / pitch_ * filled_ + std::min((position - dense_) % pitch_, filled_);
}

}  // namespace sf95c::sim::fast
