#pragma once

#include <map>
#include <vector>

#include "imagine_sim/clusters/cluster_array.h"
#include "imagine_sim/clusters/sequencer.h"
#include "imagine_sim/controller/instruction.h"
#include "imagine_sim/srf/timetable.h"

namespace sf95c::sim {

/// Works out the timetables of launches for the fast engine. Unless the values have a say, one depends only
/// on the kernel, its trip counts and the lengths of its streams, so it is kept for later launches.
class Timetables {
 public:
  Timetables(const isa::Program& program, const Machine& machine) : program_(program), machine_(machine) {}

  /// Of a launch that the clusters have evaluated. It leaves the sequencer at the launch's first word, and
  /// lasts until the next call.
  const Timetable& of(const Instruction& instruction, const Launch& launch, const ClusterArray& clusters,
                      Sequencer& sequencer);

 private:
  const isa::Program& program_;
  const Machine& machine_;
  std::vector<std::int64_t> key_;
  std::map<std::vector<std::int64_t>, Timetable> known_;
  std::size_t known_moves_ = 0;
  Timetable irregular_;
};

}  // namespace sf95c::sim
