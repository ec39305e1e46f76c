#include "imagine_sim/controller/kernel_runner.h"

#include <fmt/format.h>

#include "imagine_sim/run_error.h"
#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {
namespace {

// A kernel that runs alone looks for a known ending a few times, at fixed places in its sequence. By then it
// has mostly forgotten the transfers that disturbed it.
constexpr Cycles recall_spacing = 128;
constexpr int recall_tries = 4;

}  // namespace

KernelRunner::KernelRunner(const isa::Program& program, const Machine& machine, Engine engine, SrfArray& srf,
                           SrfPort& port)
    : program_(program),
      engine_(engine),
      srf_(srf),
      port_(port),
      buffers_(port.cluster_buffers()),
      cluster_count_(machine.clusters.count),
      launch_cycles_(machine.microcontroller.launch_cycles),
      clusters_(program, machine),
      sequencer_(program, machine),
      irregular_(clusters_, port),
      endings_(port) {}

void KernelRunner::start(const Instruction& instruction, std::span<const isa::Bits> registers) {
  instruction_ = &instruction;
  arguments_.assign(registers.begin(), registers.end());
  unstalled_at_launch_ = unstalled_cycles();
  launch_left_ = launch_cycles_;
  is_draining_ = false;
  check_outputs();
  for (int stream = 0; stream < std::ssize(instruction.streams); ++stream) {
    declared()[stream].kind == isa::KernelStream::Kind::indexed
        ? port_.open_indexed(buffers_[stream])
        : port_.open(buffers_[stream], instruction.streams[stream], instruction.writes(stream));
  }
  irregular_.start(declared());

  const Launch launch = {instruction.command.kernel, instruction.streams, arguments_};
  if (engine_ == Engine::reference) {
    clusters_.start(launch);
  } else {
    clusters_.evaluate(launch, srf_);
    sequencer_.start(launch, clusters_.endings());
  }
}

bool KernelRunner::tick() {
  if (!is_running()) return false;
  if (launch_left_ > 0) {
    --launch_left_;
    return spend(Cause::kernel_startup);
  }
  if (clusters_.done()) return drain();

  const StreamMask demand = clusters_.demand();
  if (!can_pass(demand)) return spend(Cause::srf_stall);
  const Cause cause = clusters_.in_loop() ? Cause::kernel_loop : Cause::kernel_startup;
  clusters_.tick(*this);
  pass(demand);
  return spend(cause);
}

bool KernelRunner::step_between_stretches() {
  if (launch_left_ > 0) {
    --launch_left_;
    return spend(Cause::kernel_startup);
  }
  if (stretch_.cycles > 0) sequencer_.advance(stretch_.cycles);
  stretch_.cycles = 0;
  if (sequencer_.done()) return drain();

  stretch_ = sequencer_.stretch();
  stretch_left_ = stretch_.cycles;
  return step();
}

Cycles KernelRunner::run_alone(Cycles now, Cycles pause, Cycles end) {
  const Cycles start = now;
  const int streams = static_cast<int>(instruction_->streams.size());
  const bool is_regular = irregular_.bits() == 0 && clusters_.endings().empty();
  const int tries = is_regular && pause - now > recall_spacing ? recall_tries : 0;
  for (int tried = 0; tried < tries && is_running(); ++tried) {
    const Cycles done = unstalled_cycles() - unstalled_at_launch_;
    now = step_alone(now, pause, recall_spacing - done % recall_spacing);
    if (now == pause || is_draining_) break;
    now += recall_ending(now, end);
  }
  now = step_alone(now, pause, pause - now);
  endings_.extend(start, now);
  if (!is_running()) endings_.learn(streams, activity_);
  return now;
}

[[gnu::flatten]] Cycles KernelRunner::step_alone(Cycles now, Cycles end, Cycles most_unstalled) {
  const Cycles last = unstalled_cycles() + most_unstalled;
  for (; now < end && is_running() && unstalled_cycles() < last; ++now) {
    step();
    port_.tick(now);
  }
  return now;
}

/// Finishes the kernel in one step, if it is known how and that is over by `end`. Returns the cycles passed.
Cycles KernelRunner::recall_ending(Cycles now, Cycles end) {
  KnownEndings::Situation situation = {instruction_->command.kernel,
                                       unstalled_cycles() - unstalled_at_launch_};
  for (const Trips& trips : sequencer_.trips()) situation.push_back(trips.count);
  port_.describe(static_cast<int>(instruction_->streams.size()), now, situation);

  const KnownEndings::Ending* const ending = endings_.find(situation);
  if (ending == nullptr) endings_.notice(std::move(situation), now, activity_);
  if (ending == nullptr || ending->activity.cycles() > end - now) return 0;
  port_.repeat(ending->port, now);
  accumulate(activity_, ending->activity, 1);
  stretch_left_ = stretch_.cycles = 0;
  instruction_ = nullptr;
  return ending->activity.cycles();
}

/// Gives the buffers the words that fill no round of a conditional output. Returns whether all had room.
bool KernelRunner::flush() {
  bool is_flushed = true;
  for (int stream = 0; stream < std::ssize(instruction_->streams); ++stream) {
    if (!declared()[stream].sets_length()) continue;
    StreamBuffer& buffer = buffers_[stream];
    const std::int64_t end = std::min(clusters_.log(stream).words, buffer.length());
    if (buffer.position() == end) continue;
    if (!buffer.can_reach(end)) {
      is_flushed = false;
      continue;
    }
    if (engine_ == Engine::reference) clusters_.flush(stream, *this);
    port_.pass(buffer, end);
  }
  return is_flushed;
}

bool KernelRunner::drain() {
  const std::span<StreamBuffer> used = buffers_.first(instruction_->streams.size());
  if (!is_draining_) {
    if (!flush()) return spend(Cause::srf_stall);
    for (StreamBuffer& buffer : used) port_.close(buffer);
    is_draining_ = true;
  }
  if (!std::ranges::all_of(used, &StreamBuffer::is_finished)) return spend(Cause::srf_stall);
  spend(Cause::kernel_startup);
  instruction_ = nullptr;
  return true;
}

void KernelRunner::read(int stream, std::span<isa::Bits> round) {
  const StreamBuffer& buffer = buffers_[stream];
  for (int cluster = 0; cluster < cluster_count_; ++cluster) {
    const std::int64_t position = buffer.position() + cluster;
    round[cluster] = position < buffer.length() ? buffer.get(position) : 0;
  }
}

void KernelRunner::write(int stream, std::span<const isa::Bits> round, int active) {
  StreamBuffer& buffer = buffers_[stream];
  const std::int64_t first = buffer.position();
  for (std::int64_t position = first; position < round_end(buffer); ++position) {
    position - first < active ? buffer.set(position, round[position - first]) : buffer.mask(position);
  }
}

isa::Bits KernelRunner::word_at(int stream, std::int64_t position) const {
  return srf_.get(instruction_->streams[stream].start + position);
}

/// Which of two streams wrote a word last, or whether a lookup found it, would depend on the port's timing.
void KernelRunner::check_outputs() const {
  const Instruction& instruction = *instruction_;
  const std::vector<isa::Descriptor>& streams = instruction.streams;
  for (int one = 0; one < std::ssize(streams); ++one) {
    if (!instruction.writes(one)) continue;
    for (int other = 0; other < std::ssize(streams); ++other) {
      const bool is_indexed = declared()[other].kind == isa::KernelStream::Kind::indexed;
      if (!(is_indexed || (other > one && instruction.writes(other))) ||
          !overlap(streams[one], streams[other]))
        continue;
      throw RunError(fmt::format("{}streams {} and {} of kernel {} overlap in the SRF\n"
                                 "give each output stream words of its own",
                                 is_indexed ? "" : "output ", declared()[one].name, declared()[other].name,
                                 program_.kernels[instruction.command.kernel].name),
                     instruction.command.place);
    }
  }
}

const std::vector<isa::KernelStream>& KernelRunner::declared() const {
  return program_.kernels[instruction_->command.kernel].microcode.value().streams;
}

std::string KernelRunner::waits_for() const {
  if (is_draining_) return "its output buffers to drain";
  const StreamMask demand =
      engine_ == Engine::reference ? clusters_.demand() : stretch_.pattern[stretch_.phase];
  for (int stream = 0; stream < std::ssize(instruction_->streams); ++stream) {
    if (can_pass(demand & StreamMask{1} << stream)) continue;
    return fmt::format("{} the buffer of stream {}", instruction_->writes(stream) ? "room in" : "words from",
                       declared()[stream].name);
  }
  return "the clusters";
}

}  // namespace sf95c::sim
