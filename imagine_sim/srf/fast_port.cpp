#include "imagine_sim/srf/fast_port.h"

#include <algorithm>

namespace sf95c::sim {

[[gnu::flatten]] void FastPort::catch_up(Cycles end) {
  Cycles now = now_;
  Cycles done = done_;
  while (now < end) {
    if (port_.free_at_ <= now) {
      const Cycles ready = reach(done + 1);  // with the kernel's turn in this cycle
      const auto [lane, asked] = first_to_ask(ready);
      const auto goes_first = [&, lane = lane, asked = asked](const StreamBuffer* buffer) {
        return asked > ready || buffer->last_served_ < lane->last_served;
      };
      if (std::ranges::any_of(port_.waiting_, goes_first)) {
        port_.begin_move(now);
      } else {
        const Cycles wait = std::min(asked - ready, end - now);
        now += wait;
        done += wait;  // a kernel stalls only for a move that it has asked for
        if (now == end) break;
        begin_move(lane, now);
      }
    }
    if (port_.free_at_ > end) {
      done = reach(done + end - now);
      break;
    }
    done = reach(done + port_.free_at_ - now);
    now = port_.free_at_;
    end_move();
  }
  now_ = end;
  done_ = done;
}

/// How many of so many cycles the kernel can run before another move ends.
Cycles FastPort::reach(Cycles cycles) {
  if (cycles <= stall_) return cycles;
  Cycles stall = Timetable::never;
  for (const Lane& lane : lanes_) stall = std::min(stall, lane.place->needed);
  stall_ = stall;
  if (cycles <= stall) [[likely]]
    return cycles;
  return stall;
}

/// The lane that the port would serve next, and when it asks, or `ready` if it has. Mostly it is the first,
/// and a processor that predicts so need not wait for the search.
std::pair<FastPort::Lane*, Cycles> FastPort::first_to_ask(Cycles ready) const {
  std::pair<Lane*, Cycles> first = {nullptr, Timetable::never};
  for (Lane& lane : lanes_) {
    if (lane.place->asked >= first.second) [[likely]]
      continue;
    if (lane.place->asked <= ready) return {&lane, ready};
    first = {&lane, lane.place->asked};
  }
  return first;
}

/// The lane goes to the back.
void FastPort::begin_move(Lane* lane, Cycles now) {
  const Lane served = {lane->place, port_.turns_++, lane->number};
  for (; lane != lanes_.data(); --lane) *lane = lane[-1];
  if (lanes_.data() + lanes_.size() == slots_.data() + slots_.size()) {
    std::ranges::copy(lanes_, slots_.begin());
    lanes_ = {slots_.data(), lanes_.size()};
  }
  lanes_ = {lanes_.data() + 1, lanes_.size()};
  lanes_.back() = served;
  is_moving_lane_ = true;
  port_.free_at_ = now + port_.cycles_per_block_;
}

void FastPort::end_move() {
  if (!is_moving_lane_) return port_.end_move();
  ++lanes_.back().place;
  is_moving_lane_ = false;
}

void FastPort::follow(const Timetable& timetable) {
  timetable_ = &timetable;
  lanes_ = std::span(slots_).first(timetable.streams.size());
  for (int number = 0; Lane & lane : lanes_) {
    StreamBuffer& buffer = port_.buffers_[number];
    std::erase(port_.waiting_, &buffer);
    lane = {timetable.streams[number].moves.data(), buffer.last_served_, number};
    ++number;
  }
  std::ranges::sort(lanes_, {}, &Lane::last_served);
  done_ = stall_ = 0;
}

void FastPort::hand_back() {
  for (const Lane& lane : lanes_) {
    const Timetable::Stream& stream = timetable_->streams[lane.number];
    StreamBuffer& buffer = port_.buffers_[lane.number];
    buffer.last_served_ = lane.last_served;
    buffer.position_ = stream.position;
    buffer.moved_ = std::min((lane.place - stream.moves.data()) * port_.block_words_, buffer.length_);
    port_.words_moved_[buffer.writes_srf_ ? 1 : 0] += buffer.moved_ + stream.looked_up;
    if (is_moving_lane_ && &lane == &lanes_.back()) {
      port_.set_limit(buffer);
      buffer.request_at_ = StreamBuffer::never;
      port_.take_up(buffer);
    } else {
      port_.plan_next_block(buffer);
    }
  }
  lanes_ = {};
  is_moving_lane_ = false;
  stall_ = Timetable::never;
}

}  // namespace sf95c::sim
