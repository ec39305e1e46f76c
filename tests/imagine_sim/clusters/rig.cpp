#include "tests/imagine_sim/clusters/rig.h"

#include <fmt/format.h>

#include <stdexcept>

#include "backend/kernel_sched/schedule.h"
#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "imagine_sim/clusters/state/cluster_state.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim::test {
namespace {

constexpr isa::Bits guard_word = 0x5a5a5a5a;

void require(bool holds, const char* fault, std::int64_t where = 0) {
  if (!holds) throw std::logic_error(fmt::format(fmt::runtime(fault), where));
}

/// Buffers that are never empty or full, and that note their use.
class Ports : public StreamPorts {
 public:
  Ports(const Launch& launch, SrfArray& srf)
      : streams_(launch.streams), positions_(streams_.size()), srf_(srf) {}

  void read(int stream, std::span<isa::Bits> round) override {
    used |= StreamMask{1} << stream;
    for (isa::Bits& word : round) {
      const std::int64_t position = positions_[stream]++;
      word = position < streams_[stream].length ? srf_.get(streams_[stream].start + position) : 0;
    }
  }

  void write(int stream, std::span<const isa::Bits> round, int active) override {
    used |= StreamMask{1} << stream;
    for (const isa::Bits word : round) {
      const std::int64_t position = positions_[stream]++;
      if (active-- > 0 && position < streams_[stream].length)
        srf_.set(streams_[stream].start + position, word);
    }
  }

  isa::Bits word_at(int stream, std::int64_t position) const override {
    return srf_.get(streams_[stream].start + position);
  }

  StreamMask used = 0;

 private:
  std::span<const isa::Descriptor> streams_;
  std::vector<std::int64_t> positions_;
  SrfArray& srf_;
};

bool is_output_word(std::int64_t word, const isa::Microcode& code, const Launch& launch) {
  for (std::size_t index = 0; index < code.streams.size(); ++index) {
    const isa::Descriptor& stream = launch.streams[index];
    if (code.streams[index].is_output && word >= stream.start && word < stream.start + stream.length)
      return true;
  }
  return false;
}

}  // namespace

isa::Program program_of(std::string_view kernels, const Machine& machine) {
  isa::Program program =
      isa::from_text(fmt::format("stream 1\n{}\nprocedure main\nreturn\nend\n", kernels), "test");
  for (isa::Kernel& kernel : program.kernels) {
    if (!kernel.graph) continue;
    const auto [code, misfit, lacks] =
        sched::schedule_kernel(*kernel.graph, machine, machine.clusters.scratchpad_words / 2);
    if (!code) throw std::invalid_argument(misfit);
    kernel.microcode = code;
    const std::vector<isa::Objection> objections = isa::verify(*kernel.microcode, *kernel.graph, machine);
    if (!objections.empty()) throw std::logic_error(objections.front().message);
  }
  return program;
}

Rig::Rig(isa::Program program, Machine machine)
    : program_(std::move(program)),
      machine_(std::move(machine)),
      reference_(program_, machine_),
      fast_(program_, machine_),
      sequencer_(program_, machine_) {}

Ending Rig::run(int kernel, const std::vector<Words>& streams, Words arguments) {
  Words srf;
  std::vector<isa::Descriptor> places;
  for (const Words& stream : streams) {
    places.push_back({std::ssize(srf), std::ssize(stream)});
    srf.insert(srf.end(), stream.begin(), stream.end());
    srf.resize((srf.size() / machine_.block_words() + 2) * machine_.block_words(), guard_word);
  }
  return run_in(srf, kernel, places, std::move(arguments));
}

Ending Rig::run_in(const Words& srf, int kernel, const std::vector<isa::Descriptor>& streams,
                   Words arguments) {
  machine_.srf.size = std::ssize(srf) * machine_.word_bytes();
  SrfArray before(machine_);
  for (int word = 0; word < std::ssize(srf); ++word) before.set(word, srf[word]);
  arguments.resize(machine_.microcontroller.registers);
  const Launch launch = {kernel, streams, arguments};

  Ending ending = {.registers = arguments};
  accumulate(ending.counted, reference_.counters(), -1);
  SrfArray slow = before;
  SrfArray fast = before;
  ending.took_vector_path = fast_.evaluate(launch, fast);
  try {
    ending.demand = tick_to_end(launch, slow);
  } catch (const RunError& error) {
    throw std::logic_error(fmt::format("only the reference engine fails: {}", error.what()));
  }
  accumulate(ending.counted, reference_.counters(), 1);
  reference_.deliver_results(ending.registers);

  for (int word = 0; word < std::ssize(srf); ++word) {
    require(fast.get(word) == slow.get(word), "the engines differ in SRF word {}", word);
    require(slow.get(word) == before.get(word) ||
                is_output_word(word, *program_.kernels[kernel].microcode, launch),
            "SRF word {} is in no output stream, but has changed", word);
  }
  fast_.deliver_results(arguments);
  require(arguments == ending.registers, "the engines differ in a result");
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    const auto same = [](StreamLog::Use a, StreamLog::Use b) {
      return a.turns == b.turns && a.words == b.words;
    };
    require(std::ranges::equal(fast_.log(stream).uses, reference_.log(stream).uses, same),
            "the engines differ in the uses of stream {}", stream);
  }
  require(fast_.counters() == reference_.counters(), "the engines differ in a counter");

  for (const isa::Descriptor& stream : streams) {
    Words& words = ending.streams.emplace_back();
    for (int word = 0; word < stream.length; ++word) words.push_back(slow.get(stream.start + word));
  }
  return ending;
}

std::vector<StreamMask> Rig::tick_to_end(const Launch& launch, SrfArray& srf) {
  std::vector<StreamMask> demand;
  Ports ports(launch, srf);
  StreamMask regular = 0;
  const std::vector<isa::KernelStream>& declared = program_.kernels[launch.kernel].microcode.value().streams;
  for (std::size_t stream = 0; stream < declared.size(); ++stream)
    regular |= StreamMask{declared[stream].kind == isa::KernelStream::Kind::sequential} << stream;
  reference_.start(launch);
  for (sequencer_.start(launch, fast_.endings()); !sequencer_.done();) {
    const Sequencer::Stretch stretch = sequencer_.stretch();
    for (Cycles cycle = 0; cycle < stretch.cycles; ++cycle) {
      const std::int64_t now = std::ssize(demand);
      demand.push_back(stretch.pattern[(stretch.phase + cycle) % stretch.pattern.size()]);
      require(!reference_.done(), "the sequencer runs on in cycle {}", now);
      require(reference_.demand() == demand.back(), "the engines differ in the demand of cycle {}", now);
      require(reference_.in_loop() == stretch.in_loop, "the engines differ in the cause of cycle {}", now);
      ports.used = 0;
      reference_.tick(ports);
      // Whether a conditional or an indexed stream moves a round depends on the values.
      require((ports.used & regular) == (demand.back() & regular),
              "cycle {} uses other streams than it demands", now);
    }
    sequencer_.advance(stretch.cycles);
  }
  require(reference_.done(), "the sequencer stops early, in cycle {}", std::ssize(demand));
  for (int stream = 0; stream < std::ssize(launch.streams); ++stream) reference_.flush(stream, ports);
  return demand;
}

}  // namespace sf95c::sim::test
