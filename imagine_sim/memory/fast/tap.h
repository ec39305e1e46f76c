#pragma once

#include "imagine_sim/memory/transfer.h"
#include "imagine_sim/srf/fast_port.h"

namespace sf95c::sim::fast {

/// A generator's end of a stream buffer. It counts words, without the padding between them. The SRF's port
/// hears of them only at the end of each block, and is simulated only then or when the buffer seems to have
/// run out.
class Tap {
 public:
  Tap(FastPort& port, StreamBuffer& buffer, const Machine& machine)
      : port_(port), buffer_(buffer), block_words_(machine.block_words()) {}

  void open_data(const Transfer& transfer);
  void open_indices(const Transfer& transfer);

  std::int64_t passed() const { return passed_; }
  bool has_passed_all() const { return passed_ == words_; }

  /// Whether the next word is there to take, or has room to be given.
  bool can_pass(Cycles now) { return passed_ < allowed_ || look_again(now) > 0; }

  /// How many of so many are.
  std::int64_t passable(std::int64_t words, Cycles now) {
    return passed_ + words <= allowed_ ? words : std::min(words, look_again(now));
  }

  void pass(std::int64_t words, Cycles now) {
    passed_ += words;
    if (passed_ >= block_end_) tell_port(now);
  }

  /// Whether the port has moved the whole stream.
  bool is_finished(Cycles now);

 private:
  void open(isa::Descriptor stream, std::int64_t words, bool writes_srf);
  std::int64_t look_again(Cycles now);
  void tell_port(Cycles now);
  std::int64_t position_after(std::int64_t words) const;
  std::int64_t words_before(std::int64_t position) const;

  std::int64_t passed_ = 0;
  std::int64_t allowed_ = 0;    ///< As far as it knows.
  std::int64_t block_end_ = 0;  ///< In words passed.
  std::int64_t words_ = 0;

  FastPort& port_;
  StreamBuffer& buffer_;
  std::int64_t block_words_;
  bool writes_srf_ = false;

  // After the dense words, each `pitch_` positions of the stream begin with `filled_` words.
  std::int64_t dense_ = 0;
  std::int64_t filled_ = 1;
  std::int64_t pitch_ = 1;
};

}  // namespace sf95c::sim::fast
