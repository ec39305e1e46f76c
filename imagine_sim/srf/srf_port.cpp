#include "imagine_sim/srf/srf_port.h"

#include <algorithm>
#include <bit>

namespace sf95c::sim {

SrfPort::SrfPort(const Machine& machine, Engine engine, SrfArray& array)
    : array_(array),
      moves_words_(engine == Engine::reference),
      block_words_(machine.block_words()),
      cycles_per_block_(machine.cycles_per_block()),
      cluster_buffers_(machine.srf.cluster_buffers),
      capacity_(std::int64_t{machine.srf.buffer_blocks} * block_words_),
      buffers_(cluster_buffers_ + 2 * machine.memory.address_generators + 1) {
  // Before any has been served, the buffers rank in their order.
  for (StreamBuffer& buffer : buffers_) {
    buffer.last_served_ = turns_++;
    if (moves_words_) buffer.words_.resize(std::bit_ceil<std::uint64_t>(capacity_));
    buffer.ring_mask_ = std::ssize(buffer.words_) - 1;
  }
}

void SrfPort::open(StreamBuffer& buffer, isa::Descriptor stream, bool writes_srf) {
  buffer.start_ = stream.start;
  buffer.length_ = stream.length;
  buffer.writes_srf_ = writes_srf;
  buffer.is_indexed_ = false;
  buffer.position_ = 0;
  buffer.moved_ = 0;
  plan_next_block(buffer);
}

void SrfPort::open_indexed(StreamBuffer& buffer) {
  open(buffer, {}, false);
  buffer.is_indexed_ = true;
}

void SrfPort::ask(StreamBuffer& buffer, int turns, int words) {
  const bool was_idle = buffer.is_finished();
  buffer.position_ = buffer.length_ += std::int64_t{turns} * block_words_;
  words_moved_[0] += words;
  if (was_idle) plan_next_block(buffer);
}

void SrfPort::close(StreamBuffer& buffer) {
  if (buffer.writes_srf_) {
    buffer.length_ = buffer.position_;
    const bool has_asked = buffer.request_at_ == StreamBuffer::never;
    if (!has_asked) plan_next_block(buffer);
    return;
  }
  // A block that was being fetched ahead keeps the port to the end of its move, but goes nowhere.
  std::erase(waiting_, &buffer);
  if (moving_ == &buffer) moving_ = nullptr;
  buffer.request_at_ = StreamBuffer::never;
  buffer.length_ = buffer.moved_;
}

/// A buffer asks for the port when it has a block to write, or room for a block to be read.
void SrfPort::plan_next_block(StreamBuffer& buffer) {
  const std::int64_t block_end = buffer.moved_ + block_words_;
  set_limit(buffer);
  buffer.request_at_ = buffer.is_finished() ? StreamBuffer::never
                       : buffer.writes_srf_ ? std::min(block_end, buffer.length_)
                                            : block_end - capacity_;
  if (buffer.position_ >= buffer.request_at_) request(buffer);
}

void SrfPort::begin_move(Cycles now) {
  const auto chosen = std::ranges::min_element(waiting_, {}, &StreamBuffer::last_served_);
  take_up(**chosen);
  *chosen = waiting_.back();
  waiting_.pop_back();
  moving_->last_served_ = turns_++;
  free_at_ = now + cycles_per_block_;
}

void SrfPort::take_up(StreamBuffer& buffer) {
  moving_ = &buffer;
  moving_words_ = std::min<std::int64_t>(block_words_, buffer.length_ - buffer.moved_);
  if (!buffer.is_indexed_) words_moved_[buffer.writes_srf_ ? 1 : 0] += moving_words_;
}

void SrfPort::end_move() {
  if (moving_ == nullptr) return;
  StreamBuffer& buffer = *moving_;
  moving_ = nullptr;
  if (moves_words_ && !buffer.is_indexed_) copy_block(buffer);
  buffer.moved_ += moving_words_;
  plan_next_block(buffer);
}

void SrfPort::copy_block(StreamBuffer& buffer) {
  for (std::int64_t position = buffer.moved_; position < buffer.moved_ + moving_words_; ++position) {
    StreamBuffer::Word& word = buffer.words_[position & buffer.ring_mask_];
    if (!buffer.writes_srf_) {
      word.bits = array_.get(buffer.start_ + position);
    } else if (word.is_written) {
      array_.set(buffer.start_ + position, word.bits);
    }
  }
}

}  // namespace sf95c::sim
