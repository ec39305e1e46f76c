#pragma once

#include <map>
#include <vector>

#include "imagine_sim/srf/srf_port.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

/// The timing of a kernel that has the SRF's port to itself depends on a few numbers, and programs launch the
/// same kernel again and again. The fast engine remembers how it went on from each such situation.
class KnownEndings {
 public:
  using Situation = std::vector<std::int64_t>;

  /// From a situation until the kernel has finished.
  struct Ending {
    Activity activity;
    SrfPort::Change port;
  };

  explicit KnownEndings(const SrfPort& port) : port_(port) {}

  const Ending* find(const Situation& situation) const;

  /// The running kernel is in a new situation. `activity` is the total of all kernels so far.
  void notice(Situation situation, Cycles now, const Activity& activity);

  /// The kernel has been alone in these cycles. What was noticed before a gap is of no use.
  void extend(Cycles from, Cycles to);

  /// It has finished with the last of them.
  void learn(int streams, const Activity& activity);

 private:
  struct Noticed {
    Situation situation;
    Cycles cycle = 0;
    Activity activity;
    SrfPort::Words words_moved = {};
  };

  const SrfPort& port_;
  std::map<Situation, Ending> endings_;
  std::vector<Noticed> noticed_;
  Cycles alone_until_ = 0;
};

}  // namespace sf95c::sim
