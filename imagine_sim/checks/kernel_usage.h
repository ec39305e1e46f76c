#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/isa/microcode.h"
#include "core/isa/transfer.h"

namespace sf95c::sim::checks {

/// What a kernel does with registers and streams, as far as its microcode tells without being run.
class KernelUsage {
 public:
  KernelUsage(const isa::Microcode& microcode, const Machine& machine);

  const std::vector<int>& arguments() const { return arguments_; }
  const std::vector<int>& results() const { return results_; }

  /// How often each loop goes round; nothing if that depends on the result of a kernel.
  using Trips = std::vector<double>;
  std::optional<Trips> trips(std::span<const isa::Descriptor> streams,
                             std::span<const std::optional<isa::Bits>> registers) const;

  /// The rounds, of a word for each cluster, that it reads or writes.
  double rounds(int stream, const Trips& trips) const;

  /// The most, at any read of `input`, by which the rounds written to `output` exceed `read_weight` times
  /// those read before. Iterations are taken one after another, as if no loop were pipelined.
  double lead(int input, int output, double read_weight, const Trips& trips) const;

 private:
  /// A use of a stream, or else an inner loop.
  struct Event {
    std::int64_t time = 0;
    bool writes = false;
    int stream = isa::no_stream;
    int loop = 0;
  };
  struct Balance {
    double total = 0;
    double peak = 0;
  };

  void add_events(const isa::MicroOp& op, std::int64_t time, std::vector<Event>& block) const;
  Balance balance(const std::vector<Event>& block, int input, int output, double read_weight,
                  const Trips& trips) const;

  const isa::Microcode& microcode_;
  const Machine& machine_;
  std::vector<int> arguments_;
  std::vector<int> results_;
  std::vector<std::vector<Event>> blocks_;  ///< One iteration of each loop, then the code outside them all.
};

}  // namespace sf95c::sim::checks
