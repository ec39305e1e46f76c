#include "imagine_sim/controller/irregular_streams.h"

#include <bit>

namespace sf95c::sim {
namespace {

template <class Visit>
void for_each_bit(StreamMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace

void IrregularStreams::start(std::span<const isa::KernelStream> streams) {
  conditional_ = indexed_ = addresses_ = 0;
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    if (streams[stream].kind == isa::KernelStream::Kind::conditional) conditional_ |= StreamMask{1} << stream;
    if (streams[stream].kind != isa::KernelStream::Kind::indexed) continue;
    indexed_ |= StreamMask{1} << stream;
    addresses_ |= StreamMask{1} << address_bit(stream);
  }
  if (bits() != 0) progress_.assign(streams.size(), {});
}

StreamMask IrregularStreams::rounds(StreamMask demand) const {
  StreamMask moved = demand & ~bits();
  for_each_bit(demand & conditional_, [&](int stream) {
    moved |= StreamMask{clusters_.log(stream).uses[progress_[stream].uses].turns} << stream;
  });
  return moved;
}

StreamMask IrregularStreams::late(StreamMask demand) const {
  StreamMask missing = 0;
  for_each_bit(demand & indexed_, [&](int stream) {
    if (!port_.cluster_buffers()[stream].can_reach(progress_[stream].awaited.front()))
      missing |= StreamMask{1} << stream;
  });
  return missing;
}

void IrregularStreams::pass(StreamMask demand) {
  for_each_bit(demand & conditional_, [&](int stream) { ++progress_[stream].uses; });
  for_each_bit(demand & indexed_, [&](int stream) { progress_[stream].awaited.pop_front(); });
  for_each_bit(demand & addresses_, [&](int bit) {
    const int stream = address_bit(bit);
    const StreamLog::Use use = clusters_.log(stream).uses[progress_[stream].uses++];
    StreamBuffer& buffer = port_.cluster_buffers()[stream];
    port_.ask(buffer, use.turns, use.words);
    progress_[stream].awaited.push_back(buffer.length());
  });
}

}  // namespace sf95c::sim
