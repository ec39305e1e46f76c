#include "driver/report/page/srf_occupancy.h"

namespace sf95c::report {

void SrfOccupancy::add(const sim::Task& task) {
  for (const bool writes : {false, true}) {
    for (std::size_t number = 0; number < task.streams.size(); ++number) {
      const isa::Descriptor stream = task.streams[number];
      if (((task.written_streams >> number & 1) != 0) != writes || stream.length <= 0) continue;
      const auto first = split_at(stream.start);
      const auto end = split_at(stream.start + stream.length);
      for (auto piece = first; piece != end; ++piece) {
        if (writes) retire(*piece, task.start);
        piece->second.last_use = task.end;
      }
      if (!writes) continue;
      const std::string name = task.kind == sim::Task::Kind::microcode ? "(microcode)"
                               : number < task.arrays.size()           ? task.arrays[number]
                                                                       : "(unnamed)";
      pieces_.erase(first, end);
      pieces_[stream.start] = {stream.start + stream.length, &arrays_[name], task.start, task.end};
    }
  }
}

std::map<std::string, Bins>& SrfOccupancy::finish() {
  for (const Pieces::value_type& piece : pieces_) retire(piece, piece.second.last_use);
  pieces_.clear();
  return arrays_;
}

SrfOccupancy::Pieces::iterator SrfOccupancy::split_at(std::int64_t word) {
  const auto next = pieces_.lower_bound(word);
  if (next == pieces_.begin() || std::prev(next)->second.end <= word) return next;
  Piece& before = std::prev(next)->second;
  const auto rest = pieces_.emplace_hint(next, word, before);
  before.end = word;
  return rest;
}

void SrfOccupancy::retire(const Pieces::value_type& piece, Cycles latest) {
  const Piece& held = piece.second;
  const Cycles end = std::min(held.last_use, latest);
  if (held.written < end) held.array->add(held.written, end, static_cast<double>(held.end - piece.first));
}

}  // namespace sf95c::report
