#include "imagine_sim/controller/kernel_runner.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "imagine_sim/run_error.h"
#include "imagine_sim/srf/srf_usage.h"

namespace sf95c::sim {

KernelRunner::KernelRunner(const isa::Program& program, const Machine& machine, Engine engine, SrfArray& srf,
                           FastPort& port)
    : program_(program),
      engine_(engine),
      srf_(srf),
      fast_port_(port),
      port_(port.buffers()),
      buffers_(port_.cluster_buffers()),
      cluster_count_(machine.clusters.count),
      launch_cycles_(machine.microcontroller.launch_cycles),
      clusters_(program, machine),
      sequencer_(program, machine),
      irregular_(clusters_, port_),
      timetables_(program, machine) {}

void KernelRunner::start(const Instruction& instruction, std::span<const isa::Bits> registers) {
  instruction_ = &instruction;
  arguments_.assign(registers.begin(), registers.end());
  launch_left_ = launch_cycles_;
  is_draining_ = false;
  check_outputs();
  for (int stream = 0; stream < std::ssize(instruction.streams); ++stream) {
    declared()[stream].kind == isa::KernelStream::Kind::indexed
        ? port_.open_indexed(buffers_[stream])
        : port_.open(buffers_[stream], instruction.streams[stream], instruction.writes(stream));
  }

  const Launch launch = {instruction.command.kernel, instruction.streams, arguments_};
  if (engine_ == Engine::reference) {
    irregular_.start(declared());
    clusters_.start(launch);
    return;
  }
  clusters_.evaluate(launch, srf_);
  const Timetable& timetable = timetables_.of(instruction, launch, clusters_, sequencer_);
  timetabled_ = timetable.cycles;
  followed_ = 0;
  fast_port_.follow(timetable);
  follow_port(0);
}

bool KernelRunner::tick() {
  if (!is_running()) return false;
  if (launch_left_ > 0) {
    --launch_left_;
    return spend(Cause::kernel_startup);
  }
  if (engine_ == Engine::fast || clusters_.done()) return drain();

  const StreamMask demand = clusters_.demand();
  if (!can_pass(demand)) return spend(Cause::srf_stall);
  const Cause cause = clusters_.in_loop() ? Cause::kernel_loop : Cause::kernel_startup;
  clusters_.tick(*this);
  pass(demand);
  return spend(cause);
}

bool KernelRunner::can_pass(StreamMask demand) const {
  if (irregular_.late(demand) != 0) return false;
  for (StreamMask rounds = irregular_.rounds(demand); rounds != 0; rounds &= rounds - 1) {
    const StreamBuffer& buffer = buffers_[std::countr_zero(rounds)];
    if (!buffer.can_reach(round_end(buffer))) return false;
  }
  return true;
}

void KernelRunner::pass(StreamMask demand) {
  StreamMask rounds = irregular_.rounds(demand);
  irregular_.pass(demand);
  for (; rounds != 0; rounds &= rounds - 1) {
    StreamBuffer& buffer = buffers_[std::countr_zero(rounds)];
    port_.pass(buffer, round_end(buffer));
  }
}

void KernelRunner::follow_port(Cycles cycles) {
  Cycles run = fast_port_.kernel_cycles() - std::exchange(followed_, fast_port_.kernel_cycles());
  activity_[Cause::srf_stall] += cycles - run;
  const int launching = static_cast<int>(std::min<Cycles>(run, launch_left_));
  activity_[Cause::kernel_startup] += launching;
  launch_left_ -= launching;
  for (run -= launching; run > 0;) {
    const Sequencer::Stretch stretch = sequencer_.stretch();
    const Cycles part = std::min(run, stretch.cycles);
    activity_[stretch.in_loop ? Cause::kernel_loop : Cause::kernel_startup] += part;
    sequencer_.advance(part);
    run -= part;
  }
  if (cycles_left() == 0) fast_port_.hand_back();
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
  if (engine_ == Engine::fast) return "the SRF's port";
  const StreamMask demand = clusters_.demand();
  for (int stream = 0; stream < std::ssize(instruction_->streams); ++stream) {
    if (can_pass(demand & StreamMask{1} << stream)) continue;
    return fmt::format("{} the buffer of stream {}", instruction_->writes(stream) ? "room in" : "words from",
                       declared()[stream].name);
  }
  return "the clusters";
}

}  // namespace sf95c::sim
