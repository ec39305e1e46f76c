#include "imagine_sim/clusters/microcontroller.h"

namespace sf95c::sim {

void Microcontroller::start(const isa::Outline& outline, std::span<const Trips> trips, int clusters,
                            Endings endings) {
  outline_ = &outline;
  trips_.assign(trips.begin(), trips.end());
  endings_ = std::move(endings);
  next_ending_ = 0;
  frames_.clear();
  enter(0, clusters);
  find_words();
}

int Microcontroller::first_word() const {
  return block().first_word(frames_.back().group);
}

bool Microcontroller::in_loop() const {
  return block().in_loop && frames_.back().group < trips().count;
}

int Microcontroller::active(int stage) const {
  const std::int64_t iteration = frames_.back().group - stage;
  const bool exists = iteration >= 0 && iteration < trips().count;
  return exists ? trips().active(iteration, frames_.back().enclosing) : 0;
}

std::int64_t Microcontroller::full_groups() const {
  const std::int64_t group = frames_.back().group;
  return group >= block().stages - 1 && group < trips().count ? trips().count - group : 0;
}

void Microcontroller::advance(std::int64_t groups) {
  frames_.back().group += groups;
  find_words();
}

void Microcontroller::end_loop() {
  Frame& loop = frames_[frames_.size() - 2];
  endings_[loop.ending] = loop.groups = loop.group + 1;
}

void Microcontroller::enter(int block, int enclosing) {
  const isa::Block& entered = (*outline_)[block];
  Frame& frame = frames_.emplace_back(Frame{block, enclosing, entered.groups(trips_[block].count)});
  if (!entered.trips.may_end) return;
  frame.ending = next_ending_++;
  if (frame.ending == endings_.size()) endings_.push_back(frame.groups);
  frame.groups = endings_[frame.ending];
}

void Microcontroller::find_words() {
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    if (frame.group == frame.groups) {
      frames_.pop_back();
    } else if (block().inner.empty()) {
      return;
    } else if (frame.next_inner == block().inner.size()) {
      frame.next_inner = 0;
      ++frame.group;
    } else {
      enter(block().inner[frame.next_inner++], active(0));
    }
  }
}

}  // namespace sf95c::sim
