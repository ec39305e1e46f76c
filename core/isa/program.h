#pragma once

// A finished stream program: all that the simulator needs, and all that a .stream file holds.

#include <optional>
#include <string>
#include <vector>

#include "core/isa/bytecode.h"
#include "core/isa/kernel_graph.h"
#include "core/isa/microcode.h"

namespace sf95c::isa {

/// A stretch of static memory. Frames and allocations lie above all of these and the kernels' images.
struct Data {
  std::string name;
  Address address = 0;
  std::int64_t bytes = 0;
  std::string initial;  ///< Its first bytes; the rest are zero.
  bool operator==(const Data&) const = default;
};

struct Kernel {
  std::string name;
  Place place;
  std::optional<KernelGraph> graph;    ///< Needed until it is scheduled.
  std::optional<Microcode> microcode;  ///< Needed to run.

  // Set by `place_kernels`.
  int store_address = 0;      ///< Of its first word in the control store.
  Address image_address = 0;  ///< Of its encoded words in memory.

  bool operator==(const Kernel&) const = default;
};

/// A loop of the source, for reports. There is one for each way in which it may run.
struct SourceLoop {
  Place place;
  std::vector<Place> fused;   ///< Its neighbours that share its strips.
  std::vector<Place> inside;  ///< The loops in those and in itself, if the strips take them too.
  bool operator==(const SourceLoop&) const = default;
};

/// What the compiler has had to give up in a loop.
struct Sacrifice {
  std::string what;   ///< A clause, such as "it is cut into 3 kernels".
  std::string lacks;  ///< The key of the machine that is too small.
  bool operator==(const Sacrifice&) const = default;
};

/// One strip loop, for reports.
struct StripLoop {
  Place place;
  std::int64_t size = 0;   ///< Grid points in a full strip.
  std::int64_t words = 0;  ///< SRF words of its buffers.
  std::vector<std::int64_t> shape;
  std::string limited_by;  ///< "model", "srf_capacity", "scratchpad", "extent" or "user".
  std::vector<int> kernels;
  std::optional<int> source;  ///< In `Program::loops`.
  std::vector<Sacrifice> sacrifices;
  bool operator==(const StripLoop&) const = default;
};

/// What the steps of a loop add to a prediction, if only the run knows their number. The calls of one of its
/// kernels tell it.
struct StepRate {
  Cycles cycles = 0;
  std::int64_t calls = 1;  ///< That come with those cycles.
  int kernel = 0;
  bool operator==(const StepRate&) const = default;
};

/// A stretch of the source that is reported as one.
struct Region {
  Place place;
  int last_line = 0;
  std::optional<Cycles> predicted_cycles;
  std::vector<StripLoop> strip_loops;
  std::int64_t predicted_runs = 1;   ///< Those that `predicted_cycles` covers.
  std::vector<StepRate> step_rates;  ///< For the loops that it leaves out.
  bool operator==(const Region&) const = default;
};

struct Program {
  std::vector<std::string> files;
  std::vector<std::string> tags;
  std::vector<Data> data;
  std::vector<Kernel> kernels;
  std::vector<SourceLoop> loops;
  std::vector<Region> regions;
  std::vector<Procedure> procedures;
  int main = 0;

  /// At most one: a program without kernels that counts the real operations of this one's source. It is run
  /// afterwards, from the same input, and takes no simulated time.
  std::vector<Program> counting;

  bool operator==(const Program&) const = default;
};

/// Gives each scheduled kernel an image above the data, and a place in the control store: one after another,
/// starting again at 0 with a kernel that would not fit.
void place_kernels(Program& program, const Machine& machine);

/// The scratchpad words, from 0, that the kernels may use: all of them if any access is indexed. The
/// scratchpad keeps its contents between kernels, so none may spill below this.
int scratchpad_in_use(const Program& program, const Machine& machine);

/// The first address above the data and the kernels' images.
Address static_end(const Program& program, const Machine& machine);

}  // namespace sf95c::isa
