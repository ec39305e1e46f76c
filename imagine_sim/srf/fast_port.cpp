#include "imagine_sim/srf/fast_port.h"

#include <algorithm>
#include <utility>

namespace sf95c::sim {

[[gnu::flatten]] void FastPort::catch_up(Cycles end) {
  Cycles now = now_;
  Cycles done = done_;
  const auto pass_until = [&](Cycles cycle) {
    done = std::min(done + cycle - now, stall_);
    now = cycle;
  };
  while (now < end) {
    if (port_.free_at_ <= now && !begin_move(now, std::min(done + 1, stall_))) {
      Cycles asked = Timetable::never;
      for (const Lane& lane : lanes_) asked = std::min(asked, lane.next.asked);
      pass_until(now + std::min(asked - done - 1, end - now));
      continue;
    }
    if (port_.free_at_ > end) break;
    pass_until(port_.free_at_);
    if (moving_ == no_lane) {
      port_.end_move();
    } else {
      Lane& lane = lanes_[std::exchange(moving_, no_lane)];
      lane.next = *++lane.place;
      stall_ = next_stall();
    }
  }
  pass_until(end);
  now_ = end;
  done_ = done;
}

Cycles FastPort::next_stall() const {
  Cycles stall = Timetable::never;
  for (const Lane& lane : lanes_) stall = std::min(stall, lane.next.needed);
  return stall;
}

/// `done` includes the kernel's turn in this cycle. Returns whether any buffer has asked.
bool FastPort::begin_move(Cycles now, Cycles done) {
  constexpr std::int64_t unasked = std::numeric_limits<std::int64_t>::max();
  std::int64_t best = unasked;
  for (const Lane& lane : lanes_) {
    // Arithmetic, since no branch on this could be predicted.
    const std::int64_t penalty = ((done - lane.next.asked) >> 63) & (unasked / 2);
    best = std::min(best, lane.rank + penalty);
  }
  const auto goes_first = [&](const StreamBuffer* buffer) {
    return buffer->last_served_ * most_lanes < best;
  };
  if (std::ranges::any_of(port_.waiting_, goes_first)) {
    port_.begin_move(now);
    return true;
  }
  if (best > unasked / 4) return false;
  moving_ = static_cast<int>(best & (most_lanes - 1));
  lanes_[moving_].rank = now * most_lanes + moving_;
  port_.free_at_ = now + port_.cycles_per_block_;
  return true;
}

void FastPort::follow(const Timetable& timetable) {
  timetable_ = &timetable;
  for (int number = 0; number < std::ssize(timetable.streams); ++number) {
    StreamBuffer& buffer = port_.buffers_[number];
    std::erase(port_.waiting_, &buffer);
    const Timetable::Move& first = timetable.streams[number].moves.front();
    lanes_.push_back({first, buffer.last_served_ * most_lanes + number, &first});
  }
  done_ = 0;
  stall_ = next_stall();
}

void FastPort::hand_back() {
  for (int number = 0; number < std::ssize(lanes_); ++number) {
    const Timetable::Stream& stream = timetable_->streams[number];
    StreamBuffer& buffer = port_.buffers_[number];
    const std::int64_t moves = lanes_[number].place - stream.moves.data();
    buffer.last_served_ = (lanes_[number].rank - number) / most_lanes;
    buffer.position_ = stream.position;
    buffer.moved_ = std::min(moves * port_.block_words_, buffer.length_);
    port_.words_moved_[buffer.writes_srf_ ? 1 : 0] += buffer.moved_ + stream.looked_up;
    if (number == moving_) {
      port_.set_limit(buffer);
      buffer.request_at_ = StreamBuffer::never;
      port_.take_up(buffer);
    } else {
      port_.plan_next_block(buffer);
    }
  }
  lanes_.clear();
  moving_ = no_lane;
  stall_ = Timetable::never;
}

}  // namespace sf95c::sim
