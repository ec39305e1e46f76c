#include "imagine_sim/controller/timetables.h"

#include <algorithm>
#include <bit>

namespace sf95c::sim {
namespace {

using StreamKind = isa::KernelStream::Kind;

/// A few megabytes, so that a long run needs no more memory than a short one.
constexpr std::size_t most_known_moves = std::size_t{1} << 18;

/// Follows the uses of one stream, and notes when its moves are asked for and needed.
class StreamUses {
 public:
  StreamUses(Timetable::Stream& stream, StreamKind kind, std::int64_t length, bool writes,
             const StreamLog* log, const Machine& machine)
      : stream_(stream),
        kind_(kind),
        length_(kind == StreamKind::indexed ? 0 : length),
        writes_(writes),
        log_(log),
        round_(machine.clusters.count),
        block_shift_(std::countr_zero(static_cast<unsigned>(machine.block_words()))),
        blocks_(machine.srf.buffer_blocks),
        moves_((length_ + machine.block_words() - 1) >> block_shift_) {
    stream.moves.assign(moves_ + 1, {});
    stream.position = stream.looked_up = 0;
    for (std::int64_t move = 0; !writes && move < std::min(blocks_, moves_); ++move)
      stream.moves[move].asked = 0;
  }

  void use(Cycles cycle) {
    if (kind_ == StreamKind::indexed) return land(cycle);
    if (log_ == nullptr || log_->uses[uses_++].turns != 0) pass_round(cycle);
  }

  void look_up(Cycles cycle) {
    const StreamLog::Use use = log_->uses[uses_++];
    stream_.moves.insert(stream_.moves.end() - 1, use.turns, {.asked = cycle + 1});
    stream_.looked_up += use.words;
  }

 private:
  bool is_between_blocks() const {
    return stream_.position >> block_shift_ << block_shift_ == stream_.position;
  }

  void pass_round(Cycles cycle) {
    if (stream_.position == length_) return;
    const std::int64_t block = stream_.position >> block_shift_;
    const std::int64_t needed = writes_ ? block - blocks_ : block;
    if (is_between_blocks() && needed >= 0) stream_.moves[needed].needed = cycle;
    stream_.position = std::min(stream_.position + round_, length_);
    const std::int64_t asked = writes_ ? block : block + blocks_;
    if ((is_between_blocks() || stream_.position == length_) && asked < moves_)
      stream_.moves[asked].asked = cycle + 1;
  }

  void land(Cycles cycle) {
    for (int turn = log_->uses[landings_++].turns; turn > 0; --turn)
      stream_.moves[landed_moves_++].needed = cycle;
  }

  Timetable::Stream& stream_;
  StreamKind kind_;
  std::int64_t length_;
  bool writes_;
  const StreamLog* log_;  ///< Null for a regular stream.
  int round_;
  int block_shift_;
  std::int64_t blocks_;  ///< In its buffer.
  std::int64_t moves_;
  std::size_t uses_ = 0;
  std::size_t landings_ = 0;
  std::size_t landed_moves_ = 0;
};

bool is_irregular(const isa::KernelStream& stream) {
  return stream.kind == StreamKind::conditional || stream.kind == StreamKind::indexed;
}

/// Runs the sequencer to its end, and returns the cycle after the last.
Cycles note_uses(Sequencer& sequencer, Cycles cycle, std::span<StreamUses> streams, StreamMask addresses) {
  struct Use {
    Cycles offset = 0;
    StreamUses* stream = nullptr;
    bool is_address = false;
  };
  std::vector<Use> uses;
  while (!sequencer.done()) {
    const Sequencer::Stretch stretch = sequencer.stretch();
    uses.clear();
    for (Cycles offset = 0; offset < std::ssize(stretch.pattern); ++offset) {
      for (StreamMask demand = stretch.pattern[offset]; demand != 0; demand &= demand - 1) {
        const int bit = std::countr_zero(demand);
        const bool is_address = (addresses >> bit & 1) != 0;
        uses.push_back({offset, &streams[is_address ? address_bit(bit) : bit], is_address});
      }
    }
    const Cycles end = cycle + stretch.cycles;
    for (; !uses.empty() && cycle < end; cycle += std::ssize(stretch.pattern)) {
      for (const Use& use : uses)
        use.is_address ? use.stream->look_up(cycle + use.offset) : use.stream->use(cycle + use.offset);
    }
    cycle = end;
    sequencer.advance(stretch.cycles);
  }
  return cycle;
}

}  // namespace

const Timetable& Timetables::of(const Instruction& instruction, const Launch& launch,
                                const ClusterArray& clusters, Sequencer& sequencer) {
  const std::vector<isa::KernelStream>& declared = program_.kernels[launch.kernel].microcode.value().streams;
  sequencer.start(launch, clusters.endings());
  Timetable* timetable = &irregular_;
  if (clusters.endings().empty() && std::ranges::none_of(declared, is_irregular)) {
    key_.assign({launch.kernel});
    for (const Trips& trips : sequencer.trips()) key_.push_back(trips.count);
    for (const isa::Descriptor& stream : launch.streams) key_.push_back(stream.length);
    if (const auto found = known_.find(key_); found != known_.end()) return found->second;
    if (known_moves_ > most_known_moves) {
      known_.clear();
      known_moves_ = 0;
    }
    timetable = &known_[key_];
  }

  timetable->streams.resize(launch.streams.size());
  std::vector<StreamUses> streams;
  StreamMask addresses = 0;
  for (int stream = 0; stream < std::ssize(launch.streams); ++stream) {
    const StreamKind kind = declared[stream].kind;
    streams.emplace_back(timetable->streams[stream], kind, launch.streams[stream].length,
                         instruction.writes(stream),
                         is_irregular(declared[stream]) ? &clusters.log(stream) : nullptr, machine_);
    if (kind == StreamKind::indexed) addresses |= StreamMask{1} << address_bit(stream);
    if (timetable != &irregular_) known_moves_ += timetable->streams[stream].moves.size() + key_.size();
  }
  timetable->cycles = note_uses(sequencer, machine_.microcontroller.launch_cycles, streams, addresses);
  sequencer.start(launch, clusters.endings());
  return *timetable;
}

}  // namespace sf95c::sim
