#include "imagine_sim/clusters/cluster_array.h"

#include <utility>

#include "core/isa/sum_marks.h"
#include "imagine_sim/clusters/vector/vector_engine.h"
#include "imagine_sim/clusters/word_engine.h"

namespace sf95c::sim {
namespace {

/// The streams of a launch, straight from the SRF and without buffers.
class SrfPorts : public StreamPorts {
 public:
  SrfPorts(const Launch& launch, SrfArray& srf)
      : rest_(launch.streams.begin(), launch.streams.end()), srf_(srf) {}

  void read(int stream, std::span<isa::Bits> round) override {
    const isa::Descriptor rest = take(stream, std::ssize(round));
    for (int word = 0; word < std::ssize(round); ++word) {
      round[word] = word < rest.length ? srf_.get(rest.start + word) : 0;
    }
  }

  void write(int stream, std::span<const isa::Bits> round, int active) override {
    const isa::Descriptor rest = take(stream, std::ssize(round));
    for (int word = 0; word < active && word < rest.length; ++word) srf_.set(rest.start + word, round[word]);
  }

  isa::Bits word_at(int stream, std::int64_t position) const override {
    return srf_.get(rest_[stream].start + position);
  }

 private:
  isa::Descriptor take(int stream, std::int64_t words) {
    const isa::Descriptor rest = rest_[stream];
    rest_[stream] = {rest.start + words, rest.length - words};
    return rest;
  }

  std::vector<isa::Descriptor> rest_;
  SrfArray& srf_;
};

}  // namespace

class ClusterArray::State {
 public:
  State(const isa::Program& to_run, Machine to_model)
      : program(to_run), machine(std::move(to_model)), clusters(machine), words(machine, clusters) {
    for (const isa::Kernel& kernel : program.kernels) {
      outlines.push_back(isa::outline_of(kernel.microcode.value()));
      has_marks.push_back(isa::has_marks(kernel));
    }
  }

  const isa::Program& program;
  const Machine machine;
  std::vector<isa::Outline> outlines;
  std::vector<bool> has_marks;  ///< Only the word engine totals the losses of marked additions.
  ClusterState clusters;
  WordEngine words;
  std::optional<VectorEngine> vectors;  ///< Made when first wanted, as the reference engine needs none.
};

ClusterArray::ClusterArray(const isa::Program& program, const Machine& machine)
    : state_(std::make_unique<State>(program, machine)) {}

ClusterArray::~ClusterArray() = default;

void ClusterArray::start(const Launch& launch) {
  state_->words.start(state_->program.kernels[launch.kernel], state_->outlines[launch.kernel], launch);
}

bool ClusterArray::done() const {
  return state_->words.done();
}

StreamMask ClusterArray::demand() const {
  return state_->words.demand();
}

bool ClusterArray::in_loop() const {
  return state_->words.in_loop();
}

void ClusterArray::tick(StreamPorts& ports) {
  state_->words.tick(ports);
}

void ClusterArray::flush(int stream, StreamPorts& ports) {
  state_->words.flush(stream, ports);
}

bool ClusterArray::evaluate(const Launch& launch, SrfArray& srf) {
  if (!state_->vectors) state_->vectors.emplace(state_->program, state_->machine, state_->clusters);
  if (!state_->has_marks[launch.kernel] && state_->vectors->evaluate(launch, srf)) return true;
  SrfPorts ports(launch, srf);
  start(launch);
  while (!done()) tick(ports);
  for (int stream = 0; stream < std::ssize(launch.streams); ++stream) flush(stream, ports);
  state_->clusters.endings = state_->words.endings();
  return false;
}

const Endings& ClusterArray::endings() const {
  return state_->clusters.endings;
}

void ClusterArray::deliver_results(std::span<isa::Bits> registers) const {
  const auto& results = state_->clusters.results;
  for (std::size_t number = 0; number < results.size(); ++number) {
    if (const auto& result = results[number]) registers[number] = *result;
  }
}

const StreamLog& ClusterArray::log(int stream) const {
  return state_->clusters.logs[stream];
}

const ClusterCounters& ClusterArray::counters() const {
  return state_->clusters.counters;
}

std::map<int, double> ClusterArray::take_losses() {
  return std::exchange(state_->clusters.losses, {});
}

}  // namespace sf95c::sim
