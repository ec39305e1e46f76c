#include "imagine_sim/clusters/sequencer.h"

#include <algorithm>
#include <vector>

#include "imagine_sim/clusters/microcontroller.h"

namespace sf95c::sim {
namespace sequencing {

/// A long nest of loops is laid out this many pieces at a time, to bound the memory it takes.
constexpr std::size_t pieces_at_once = 256;

/// An operation's use of a stream, `delay` cycles after it issues.
struct Demand {
  int stage = 0;
  int delay = 0;
  StreamMask stream = 0;
};

/// A stretch whose pattern is `period` masks of its timeline, from `first`.
struct Piece {
  Cycles cycles = 0;
  std::size_t first = 0;
  int period = 0;
  bool in_loop = false;
};

/// The demand of one kernel's cycles. It is kept for the next launch, which mostly has the same trip counts.
class Timeline {
 public:
  Timeline(const isa::Microcode& microcode, const Machine& machine)
      : outline_(isa::outline_of(microcode)), clusters_(machine.clusters.count) {
    for (const isa::MicroWord& word : microcode.words) {
      std::vector<Demand>& uses = uses_.emplace_back();
      for (const isa::MicroOp& op : word.ops) {
        const int lands = isa::latency(machine, op.action, op.op, op.type) - 1;
        const int stream = static_cast<int>(op.immediate);
        const auto use = [&](int bit, int delay) {
          uses.push_back({op.stage, delay, StreamMask{1} << bit});
          longest_delay_ = std::max(longest_delay_, delay);
        };
        if (op.action == isa::Action::read || isa::is_conditional(op.action)) use(stream, 0);
        if (op.action == isa::Action::read_at) {
          use(address_bit(stream), 0);
          use(stream, lands);
        }
        if (op.output_stream != isa::no_stream) use(op.output_stream, lands);
      }
    }
  }

  void start(const Launch& launch, const Endings& endings) {
    std::swap(trips_, last_trips_);
    count_trips(outline_, launch, clusters_, trips_);
    if (is_whole_ && endings == control_.endings() &&
        std::ranges::equal(trips_, last_trips_, {}, &Trips::count, &Trips::count))
      return;
    control_.start(outline_, trips_, clusters_, endings);
    in_flight_.assign(longest_delay_, 0);
    lay_out();
    is_whole_ = control_.done();
  }

  std::span<const Trips> trips() const { return trips_; }
  bool has_more() const { return !control_.done(); }

  /// Replaces the pieces by those that follow.
  void lay_out() {
    pieces_.clear();
    masks_.clear();
    while (!control_.done() && pieces_.size() < pieces_at_once) add_group();
  }

  const std::vector<Piece>& pieces() const { return pieces_; }
  std::span<const StreamMask> pattern(const Piece& piece) const {
    return std::span(masks_).subspan(piece.first, piece.period);
  }

 private:
  void add_group() {
    const int words = control_.words();
    const int first_word = control_.first_word();
    const std::size_t first = masks_.size();
    masks_.insert(masks_.end(), in_flight_.begin(), in_flight_.end());
    masks_.resize(masks_.size() + words);
    for (int word = 0; word < words; ++word) {
      for (const Demand& use : uses_[first_word + word]) {
        if (control_.active(use.stage) > 0) masks_[first + word + use.delay] |= use.stream;
      }
    }

    // A full group that leaves in flight what it found there is repeated by all the full groups after it.
    const std::span<const StreamMask> left = std::span(masks_).last(longest_delay_);
    const bool repeats = control_.full_groups() > 1 && std::ranges::equal(left, in_flight_);
    const std::int64_t groups = repeats ? control_.full_groups() : 1;
    in_flight_.assign(left.begin(), left.end());
    masks_.resize(first + words);
    add_piece({groups * words, first, words, control_.in_loop()});
    control_.advance(groups);
  }

  void add_piece(const Piece& piece) {
    const auto is_single = [](const Piece& each) { return each.cycles == each.period; };
    if (!pieces_.empty() && is_single(piece) && is_single(pieces_.back()) &&
        pieces_.back().in_loop == piece.in_loop && pieces_.back().period < std::ssize(uses_)) {
      pieces_.back().cycles += piece.cycles;
      pieces_.back().period += piece.period;
    } else {
      pieces_.push_back(piece);
    }
  }

  isa::Outline outline_;
  int clusters_;
  std::vector<std::vector<Demand>> uses_;  ///< For each word.
  int longest_delay_ = 0;

  Microcontroller control_;
  std::vector<Trips> trips_;
  std::vector<Trips> last_trips_;
  std::vector<StreamMask> in_flight_;  ///< Writes that earlier groups will make in the next cycles.
  std::vector<Piece> pieces_;
  std::vector<StreamMask> masks_;
  bool is_whole_ = false;
};

}  // namespace sequencing

using sequencing::Piece;
using sequencing::Timeline;

class Sequencer::State {
 public:
  void enter(std::size_t index) {
    if (index == timeline->pieces().size() && timeline->has_more()) {
      timeline->lay_out();
      index = 0;
    }
    piece = index;
    if (index == timeline->pieces().size()) {
      stretch = {};
      return;
    }
    const Piece& next = timeline->pieces()[index];
    stretch = {next.cycles, timeline->pattern(next), 0, next.in_loop};
  }

  std::vector<Timeline> timelines;
  Timeline* timeline = nullptr;
  std::size_t piece = 0;
  Stretch stretch;
};

Sequencer::Sequencer(const isa::Program& program, const Machine& machine)
    : state_(std::make_unique<State>()) {
  for (const isa::Kernel& kernel : program.kernels) {
    state_->timelines.emplace_back(kernel.microcode.value(), machine);
  }
}

Sequencer::~Sequencer() = default;

void Sequencer::start(const Launch& launch, const Endings& endings) {
  state_->timeline = &state_->timelines[launch.kernel];
  state_->timeline->start(launch, endings);
  state_->enter(0);
}

bool Sequencer::done() const {
  return state_->stretch.cycles == 0;
}

StreamMask Sequencer::demand() const {
  return done() ? 0 : state_->stretch.pattern[state_->stretch.phase];
}

bool Sequencer::in_loop() const {
  return state_->stretch.in_loop;
}

std::span<const Trips> Sequencer::trips() const {
  return state_->timeline->trips();
}

Sequencer::Stretch Sequencer::stretch() const {
  return state_->stretch;
}

void Sequencer::advance(Cycles cycles) {
  if (cycles == 0) return;
  Stretch& stretch = state_->stretch;
  stretch.cycles -= cycles;
  if (stretch.cycles == 0) return state_->enter(state_->piece + 1);
  const Cycles phase = stretch.phase + cycles;
  const Cycles period = std::ssize(stretch.pattern);
  stretch.phase = static_cast<int>(phase < period ? phase : phase % period);
}

}  // namespace sf95c::sim
