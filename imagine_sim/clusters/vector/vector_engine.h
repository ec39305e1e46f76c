#pragma once

#include <optional>
#include <vector>

#include "core/isa/program.h"
#include "imagine_sim/clusters/vector/block_runner.h"

namespace sf95c::sim {

/// Evaluates kernels from their dataflow, many iterations at once. It leaves everything as the word engine
/// does, except the registers that no kernel of the program can read before writing them.
class VectorEngine {
 public:
  /// Keeps references to all three.
  VectorEngine(const isa::Program& program, const Machine& machine, ClusterState& state);

  /// Does nothing, and returns false, if the launch must run word by word.
  bool evaluate(const Launch& launch, SrfArray& srf);

 private:
  struct Kernel {
    std::optional<KernelFlow> flow;
    ExchangeTables exchanges;
    std::vector<BatchPlan> plans;  ///< For each block.
  };

  struct alignas(vector_bytes) Line {
    std::array<std::byte, vector_bytes> bytes;
  };

  void plan(Kernel& kernel, const isa::Microcode& microcode, RegisterSet observed);
  bool streams_keep_apart(const KernelFlow& flow, const isa::Microcode& microcode,
                          const Launch& launch) const;
  bool run(const KernelFlow& flow, const std::vector<BatchPlan>& plans, int block, int enclosing,
           const Surroundings& around) const;

  const isa::Program& program_;
  const Machine& machine_;
  ClusterState& state_;
  std::vector<Kernel> kernels_;
  std::vector<Line> workspace_;
  std::vector<Trips> trips_;
  std::vector<isa::Descriptor> streams_;
};

}  // namespace sf95c::sim
