#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/isa/transfer.h"
#include "imagine_sim/simulate.h"
#include "imagine_sim/srf/srf_array.h"
#include "imagine_sim/srf/stream_buffer.h"

namespace sf95c::sim {

/// The SRF's one port and the stream buffers that compete for it. It moves one block at a time, for the
/// buffer that was served least recently. The client can use the block, or its room, once the move has ended.
class SrfPort {
 public:
  SrfPort(const Machine& machine, Engine engine, SrfArray& array);

  std::span<StreamBuffer> cluster_buffers() { return std::span(buffers_).first(cluster_buffers_); }
  StreamBuffer& data_buffer(int generator) { return buffers_[cluster_buffers_ + 2 * generator]; }
  StreamBuffer& index_buffer(int generator) { return buffers_[cluster_buffers_ + 2 * generator + 1]; }
  StreamBuffer& microcode_buffer() { return buffers_.back(); }

  void open(StreamBuffer& buffer, isa::Descriptor stream, bool writes_srf);

  void open_indexed(StreamBuffer& buffer);

  /// An indexed buffer needs so many more turns, for so many words. They are there once it can reach its
  /// present length.
  void ask(StreamBuffer& buffer, int turns, int words);

  /// The client has taken or given the words before `end`.
  void pass(StreamBuffer& buffer, std::int64_t end) {
    buffer.position_ = end;
    if (end >= buffer.request_at_) request(buffer);
  }

  /// The client stops, perhaps before the stream's end. What it has given still goes to the SRF.
  void close(StreamBuffer& buffer);

  /// The reference engine's cycle, which comes after the clients' turn.
  void tick(Cycles now) {
    if (!waiting_.empty() && now >= free_at_) begin_move(now);
    if (now + 1 == free_at_) end_move();
  }

  /// The words that it has read from the array, and written to it.
  using Words = std::array<std::int64_t, 2>;
  Words words_moved() const { return words_moved_; }

 private:
  friend class FastPort;

  void request(StreamBuffer& buffer) {
    buffer.request_at_ = StreamBuffer::never;
    waiting_.push_back(&buffer);
  }
  void set_limit(StreamBuffer& buffer) const {
    buffer.limit_ = buffer.writes_srf_ ? buffer.moved_ + capacity_ : buffer.moved_;
  }
  void plan_next_block(StreamBuffer& buffer);
  void begin_move(Cycles now);
  void take_up(StreamBuffer& buffer);
  void end_move();
  void copy_block(StreamBuffer& buffer);

  SrfArray& array_;
  bool moves_words_;
  int block_words_;
  int cycles_per_block_;
  int cluster_buffers_;
  std::int64_t capacity_;  ///< Of a buffer, in words.
  std::vector<StreamBuffer> buffers_;

  std::vector<StreamBuffer*> waiting_;
  StreamBuffer* moving_ = nullptr;
  std::int64_t moving_words_ = 0;
  Cycles free_at_ = 0;
  std::int64_t turns_ = 0;
  Words words_moved_ = {};
};

}  // namespace sf95c::sim
