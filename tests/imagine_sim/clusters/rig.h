#pragma once

// Runs kernels on the clusters of both engines, without the rest of the chip.

#include <string_view>
#include <vector>

#include "core/isa/arithmetic.h"
#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/clusters/sequencer.h"

namespace sf95c::sim::test {

using Words = std::vector<isa::Bits>;
using Integers = std::vector<std::int32_t>;
using Reals = std::vector<float>;

template <class T>
Words words_of(const std::vector<T>& values) {
  Words words;
  words.reserve(values.size());
  for (const T value : values) words.push_back(isa::to_bits(value));
  return words;
}

template <class T>
std::vector<T> values_of(const Words& words) {
  std::vector<T> values;
  values.reserve(words.size());
  for (const isa::Bits word : words) values.push_back(isa::from_bits<T>(word));
  return values;
}

/// The kernels of a .stream file. Plain ones are scheduled, and verified against their graphs; they may use
/// the lower half of the scratchpad.
isa::Program program_of(std::string_view kernels, const Machine& machine);

/// What both engines agree on.
struct Ending {
  std::vector<Words> streams;
  Words registers;  ///< The microcontroller's.
  ClusterCounters counted;
  std::vector<StreamMask> demand;  ///< For each cycle.
  bool took_vector_path = false;

  Integers integers(int stream) const { return values_of<std::int32_t>(streams.at(stream)); }
  Reals reals(int stream) const { return values_of<float>(streams.at(stream)); }
};

/// Its runs throw `std::logic_error` if the engines differ in a word of the SRF, a result, a counter or the
/// demand of a cycle, or change a word outside the output streams.
class Rig {
 public:
  Rig(isa::Program program, Machine machine);
  Rig(std::string_view kernels, const Machine& machine) : Rig(program_of(kernels, machine), machine) {}

  /// Each stream, outputs too, has a place of its own and starts with the given words.
  Ending run(int kernel, const std::vector<Words>& streams, Words arguments = {});

  /// The streams lie in an SRF that starts with `srf`.
  Ending run_in(const Words& srf, int kernel, const std::vector<isa::Descriptor>& streams,
                Words arguments = {});

 private:
  std::vector<StreamMask> tick_to_end(const Launch& launch, SrfArray& srf);

  isa::Program program_;
  Machine machine_;
  ClusterArray reference_;
  ClusterArray fast_;
  Sequencer sequencer_;
};

}  // namespace sf95c::sim::test
